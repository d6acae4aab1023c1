from enum import Enum

import pygame
import pytest

from mini_ecs import Base, Fixed, Loop, Systems, World
from mini_ecs.data import Config, Recorder
from mini_ecs.pygame import PixelFont, TextBox

CLICK = Enum("Action", "CLICK").CLICK
AREA = pygame.Rect(10, 10, 60, 16)
LEFT, RIGHT, HOME, END, DELETE = "\x02", "\x06", "\x01", "\x05", "\x7f"


class Form:
    def __init__(self, *boxes):
        self.loop = Loop(World())
        Systems[Base].add_update(*(box.update for box in boxes))
        self.loop.start()

    def type(self, text):
        self.loop.input.type(text)
        self.loop.advance(1 / 60)

    def click(self, x, y):
        self.loop.input.point(x, y)
        self.loop.input.press(CLICK)
        self.loop.input.release(CLICK)
        self.loop.advance(1 / 60)


def picture(box):
    screen = pygame.Surface((100, 40), pygame.SRCALPHA)
    box.draw(screen, background=None)
    assert AREA.contains(screen.get_bounding_rect())
    assert screen.get_clip() == screen.get_rect()
    return pygame.image.tobytes(screen, "RGBA")


@pytest.mark.parametrize(
    ("typed", "result"),
    [
        ("Zoe_1!", "Zoe_1!"),
        ("\bab\bc", "ac"),
        (f"ac{LEFT}b{RIGHT}{RIGHT}d", "abcd"),
        (f"abc{HOME}{LEFT}{DELETE}{END}{DELETE}!", "bc!"),
        ("ae\u0301\b", "a"),
        ("a\t\0b", "ab"),
        ("1234567e\u0301", "1234567"),
        ("a\r\nb", "a"),
        ("123456789\b0", "12345670"),
    ],
)
def test_editing(typed, result):
    box = TextBox(AREA, max_length=8)
    Form(box).type(typed)
    assert box.text == result


@pytest.mark.parametrize(("key", "call"), [("\n", "Zoe"), ("\x1b", None)])
def test_enter_and_escape_give_the_keyboard_back(key, call):
    calls = []
    box = TextBox(AREA, "Zo", submit=calls.append, cancel=lambda: calls.append(None))
    form = Form(box)
    form.type("e")
    assert form.loop.input.text_area is not None
    form.type(f"{key}more{key}")
    assert (calls, box.text, box.focused, form.loop.input.text_area) == ([call], "Zoe", False, None)


def test_the_enter_that_leaves_one_box_does_not_submit_the_next():
    second = TextBox(AREA, focused=False)
    first = TextBox(AREA, submit=lambda text: setattr(second, "focused", True))
    Form(first, second).type("a\nb")
    assert (first.text, second.text, second.focused) == ("a", "b", True)


def test_a_click_moves_the_focus_and_the_cursor():
    upper = TextBox(AREA, "abc", click=CLICK, focused=False)
    lower = TextBox(AREA.move(0, 20), click=CLICK)
    form = Form(upper, lower)
    form.type("x")
    form.click(13 + PixelFont().size("a")[0], 15)
    assert form.loop.input.text_area[1] == AREA.y
    form.type("-")
    assert (upper.text, lower.text) == ("a-bc", "x")


@pytest.mark.parametrize("kind", ["pixel", "file"])
def test_long_text_scrolls_to_show_its_end_and_a_composition_is_shown_but_not_kept(kind):
    pygame.font.init()
    box = TextBox(AREA, "w" * 40, font=pygame.Font(size=14) if kind == "file" else None)
    form, pictures = Form(box), {picture(box)}
    form.type("!")
    pictures.add(picture(box))
    form.loop.input.composition = "ni"
    form.type("")
    assert len(pictures | {picture(box)}) == 3
    assert box.text == "w" * 40 + "!"


def test_mistakes_are_refused():
    with pytest.raises(ValueError, match="max_length must be"):
        TextBox(AREA, max_length=0)
    for text in ("two\nlines", "x" * 11):
        with pytest.raises(ValueError, match="not one line of at most 10"):
            TextBox(AREA, text, max_length=10)


@pytest.mark.parametrize("sign", ["น้ำ", "क्षि", "❤️", "👨‍👩‍👧", "🇯🇵", "\u1112\u1161\u11ab"])
def test_the_cursor_steps_over_and_deletes_whole_signs(sign):
    box = TextBox(AREA, sign * 3)
    Form(box).type(f"{LEFT}-\b\b{HOME}{RIGHT}+{DELETE}")
    assert box.text == f"{sign}+"


@pytest.mark.parametrize("fps", [20, 60, 144])
@pytest.mark.parametrize("ending", ["\x1b", "\n", ""])
def test_no_recording_holds_what_is_typed_into_a_box(fps, ending, tmp_path):
    loop, box, recorder, seen = Loop(World()), TextBox(AREA), Recorder(), []
    Systems[Fixed].add_update(lambda ctx: seen.append(ctx.input.text))
    shown = Systems[Base].add_update(box.update)
    with loop:
        recorder.record(loop, Config())
        loop.advance(1 / fps)
        loop.input.type("ЖЖ")
        loop.advance(1 / fps)
        loop.input.type(f"Ж{ending}")
        shown.enabled = bool(ending)
        loop.advance(1 / fps)
        loop.input.type("play")
        loop.advance(0.1)
        recorder.save(tmp_path / "run.json")
    assert "".join(seen) == "play"
    stored = (tmp_path / "run.json").read_text(encoding="utf-8")
    assert ("play" in stored, "Ж" in stored, "u0416" in stored) == (True, False, False)


def test_a_box_that_is_no_longer_updated_lets_go_of_the_keyboard():
    loop, held = Loop(World()), []
    shown = Systems[Base].add_update(TextBox(AREA).update)
    with loop:
        for shown.enabled in (True, False, True):
            loop.advance(1 / 60)
            held.append(loop.input.text_area is not None)
    assert held == [True, False, True]


@pytest.mark.parametrize("shown", [True, False])
def test_text_before_a_boxs_first_update_reaches_it_or_else_the_game(shown):
    loop, box, seen = Loop(World()), TextBox(AREA), []
    Systems[Fixed].add_update(lambda ctx: seen.append(ctx.input.text))
    Systems[Base].add_update(box.update).enabled = shown
    with loop:
        loop.input.type("word")
        loop.advance(0.1)
        loop.advance(0.1)
    assert (box.text, "".join(seen)) == (("word", "") if shown else ("", "word"))
