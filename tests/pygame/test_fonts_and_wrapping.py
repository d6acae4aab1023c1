# ruff: noqa: RUF001
from enum import Enum

import pygame
import pytest
from hypothesis import given
from hypothesis import strategies as st

from mini_ecs.pygame import Menu, PixelFont, draw_text, wrap_text
from mini_ecs.pygame._wrapping import wrap


@pytest.fixture
def font():
    pygame.font.init()
    return pygame.Font(size=20)


@pytest.mark.parametrize(
    ("text", "letters", "lines"),
    [
        ("one two three", 7, ("one two", "three")),
        ("one\n\n  two\r\n", 9, ("one", "", "  two", "")),
        ("a half-seen -5", 7, ("a half-", "seen -5")),
        ("a b -5", 5, ("a b", "-5")),
        ("a abcdefg b", 3, ("a", "abc", "def", "g b")),
        ("go 10\xa0km", 6, ("go", "10\xa0km")),
        ("四周一片漆黑", 4, ("四周一片", "漆黑")),
        ("四周一片。漆黑", 4, ("四周一", "片。漆黑")),
        ("四周一（片）", 4, ("四周一", "（片）")),
        ("四周pygame黑", 7, ("四周", "pygame黑")),
        ("안녕 하세요", 4, ("안녕", "하세요")),
        ("e\u0301e\u0301", 1, ("e\u0301", "e\u0301")),
    ],
)
def test_where_lines_break(text, letters, lines):
    assert wrap(text, lambda line: len(line) <= letters) == lines


@given(st.text("ab -。（語\n", max_size=40), st.integers(12, 80))
def test_every_line_fits_and_only_spaces_are_lost(text, width):
    lines = wrap_text(text, width, PixelFont(2))
    assert all(PixelFont(2).size(line)[0] <= width for line in lines)
    assert "".join("".join(lines).split()) == "".join(text.split())


def test_one_line_in_a_font_is_what_the_font_renders(font):
    drawn, expected = pygame.Surface((99, 40)), pygame.Surface((99, 40))
    area = draw_text(drawn, "Играть", (50, 20), "gold", font=font, anchor="center")
    expected.blit(font.render("Играть", True, "gold"), area)
    assert area.center == (50, 20)
    assert pygame.image.tobytes(drawn, "RGB") == pygame.image.tobytes(expected, "RGB")


def test_wrapped_lines_line_up_on_the_anchors_side(font):
    screen = pygame.Surface((200, 99), pygame.SRCALPHA)
    width = font.size("Longest")[0]
    area = draw_text(screen, "Longest I", (150, 0), font=font, anchor="topright", width=width)
    assert area.width == width
    assert screen.subsurface(0, font.get_linesize() + 2, 200, 30).get_bounding_rect().left > 140


@pytest.mark.parametrize("text", ["", "\n"])
def test_blank_text_draws_nothing(font, text):
    screen = pygame.Surface((30, 30), pygame.SRCALPHA)
    draw_text(screen, text, (0, 0), font=font, shadow="black")
    assert screen.get_bounding_rect().size == (0, 0)


def test_a_menu_is_sized_by_its_font(font):
    up, down, confirm = Enum("Action", "UP DOWN CONFIRM")
    items = {"Играть": print, "Настройки": print}
    menu = Menu(items, (100, 50), up=up, down=down, confirm=confirm, font=font)
    screen = pygame.Surface((200, 100), pygame.SRCALPHA)
    menu.draw(screen)
    assert menu.area.contains(screen.get_bounding_rect())
    assert screen.get_bounding_rect().width > font.size("Настройки")[0]


def test_a_width_of_nothing_is_refused():
    with pytest.raises(ValueError, match="width must be"):
        PixelFont().draw(pygame.Surface((1, 1)), "text", (0, 0), width=0)


@pytest.mark.parametrize("sign", ["น้ำ", "क्षि", "👨‍👩‍👧", "🇯🇵"])
def test_no_line_ends_inside_a_sign(sign):
    assert wrap_text(sign * 3, 1) == [sign] * 3
