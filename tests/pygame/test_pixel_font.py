import string

import pygame
import pytest

from mini_ecs.pygame import PixelFont


def pixels(surface):
    return surface.get_size(), pygame.image.tobytes(surface, "RGBA")


def colors(surface):
    width, height = surface.get_size()
    found = (surface.get_at((x, y)) for x in range(width) for y in range(height))
    return {tuple(color) for color in found if color.a}


def test_every_printable_character_has_a_shape_of_its_own():
    characters = string.ascii_letters + string.digits + string.punctuation + " ←→↑↓♥▶·" + "語"
    assert len({pixels(PixelFont().render(each)) for each in characters}) == len(characters)


def test_digits_are_equally_wide():
    assert len({PixelFont().size(digit) for digit in string.digits}) == 1


def test_accents_are_dropped():
    assert pixels(PixelFont().render("Café")) == pixels(PixelFont().render("Cafe"))


@pytest.mark.parametrize("text", ["Score 10", "two\nlines here", "", "\n"])
def test_text_is_the_size_it_says_and_has_no_soft_edges(text):
    font = PixelFont(3)
    picture = font.render(text, (200, 100, 50))
    assert picture.get_size() == font.size(text)
    assert colors(picture) == ({(200, 100, 50, 255)} if text.strip() else set())


@pytest.mark.parametrize("anchor", ["topleft", "midtop", "midright", "center", "bottomright"])
def test_the_anchor_lands_on_the_point(anchor):
    screen = pygame.Surface((64, 64), pygame.SRCALPHA)
    area = PixelFont().draw(screen, "Hg", (30, 30), anchor=anchor)
    assert getattr(area, anchor) == (30, 30)
    assert screen.get_bounding_rect() == area


def test_a_shadow_falls_one_pixel_down_and_right():
    screen = pygame.Surface((9, 9), pygame.SRCALPHA)
    PixelFont().draw(screen, "'", (0, 0), "white", shadow="blue")
    assert (screen.get_at((0, 0)), screen.get_at((1, 1))) == ((255,) * 4, (0, 0, 255, 255))


def test_painting_on_rendered_text_does_not_spoil_the_next():
    PixelFont().render("A").fill("red")
    assert colors(PixelFont().render("A")) == {(255, 255, 255, 255)}


def test_mistakes_are_refused():
    with pytest.raises(ValueError, match="scale must be"):
        PixelFont(1.5)
    with pytest.raises(ValueError, match="anchor 'centre'"):
        PixelFont().draw(pygame.Surface((1, 1)), "", (0, 0), anchor="centre")
