"""One line of text that the player edits."""

import unicodedata
from collections.abc import Callable
from enum import Enum
from itertools import accumulate

import pygame
from pygame.typing import ColorLike, RectLike

from mini_ecs.loop._internal import new_boxes, view_of
from mini_ecs.pygame._text import Font, PixelFont, draw_text, line_height, stroke_width
from mini_ecs.pygame._wrapping import signs
from mini_ecs.pygame.input import _text_entry as keys
from mini_ecs.systems import Context, SystemsType

_BLINK_SECONDS = 0.5


class TextBox:
    """One line of editable text, with a cursor, pasting and input methods.

    While it is focused, the keyboard types into it and fires no action. Enter and Escape end that.
    Fixed phases do not see what is typed, so no recording holds it.

    It holds the keyboard only while it is updated. Pads and the mouse still fire actions, but fixed
    phases do not see a `click` on the box. The arrows, Home, End, Backspace and Delete go by whole
    signs, such as an emoji, while `max_length` counts as `len` does. Ctrl+V or Cmd+V pastes one
    line.

    There is no selection, undo or right-to-left text. On X11, Fcitx works, but the SDL in
    pygame-ce's Linux wheels has no support for IBus.

    Args:
        area: Where it is on the screen. Longer text scrolls.
        text: The text at first.
        submit: Called with the text when the player presses Enter.
        cancel: Called when the player presses Escape.
        click: The action that focuses the box under the pointer, and unfocuses it elsewhere.
            Without one, the mouse is ignored.
        max_length: The most characters that the player can enter.
        font: A `PixelFont` or a `pygame.font.Font`. By default, the smallest `PixelFont`.
        focused: Whether typing starts at once.

    Example:
        >>> from mini_ecs import Base, Loop, Systems, World
        >>> from mini_ecs.pygame import TextBox
        >>> loop, box = Loop(World()), TextBox((10, 10, 100, 14), submit=print)
        >>> _ = Systems[Base].add_update(box.update)
        >>> with loop:
        ...     loop.input.type("Zoe_1!\\n")
        ...     loop.advance(1 / 60)
        Zoe_1!
    """

    def __init__(
        self,
        area: RectLike,
        text: str = "",
        *,
        submit: Callable[[str], object] | None = None,
        cancel: Callable[[], object] | None = None,
        click: Enum | None = None,
        max_length: int = 256,
        font: Font | None = None,
        focused: bool = True,
    ) -> None:
        if not (isinstance(max_length, int) and max_length > 0):
            raise ValueError(
                f"TextBox: max_length must be a whole number above 0, not {max_length!r}"
            )
        self.area: pygame.Rect = pygame.Rect(area)
        """Where the box is on the screen."""
        self._submit, self._cancel, self._click = submit, cancel, click
        self._max_length = max_length
        self._font = font or PixelFont()
        self._focused = focused
        self._newly_focused = False
        self._composition = ""
        self._scroll = 0
        self._idle_seconds = 0.0
        self.text = text
        new_boxes.add(self)

    @property
    def text(self) -> str:
        """The text so far. Setting it puts the cursor at the end."""
        return self._text

    @text.setter
    def text(self, text: str) -> None:
        if not _fits(text, self._max_length):
            raise ValueError(
                f"TextBox.text: {text!r} is not one line of at most {self._max_length} characters. "
                "Shorten it, or raise max_length."
            )
        self._text, self._cursor = text, len(text)

    @property
    def focused(self) -> bool:
        """Whether the keyboard types into this box. Set it to start or stop."""
        return self._focused

    @focused.setter
    def focused(self, on: bool) -> None:
        self._newly_focused = on and (self._newly_focused or not self._focused)
        self._focused = on
        if not on:
            self._composition = ""

    def update(self, ctx: Context[SystemsType]) -> None:
        """Take this frame's typing. Call it from a frame phase, or add it to one as a system."""
        view = view_of(ctx.input)
        new_boxes.discard(self)
        self._idle_seconds += ctx.dt
        if self._click is not None and ctx.input.pressed(self._click):
            self._click_at(*ctx.input.pointer)
            if view and self._focused:
                view.take_press(self._click)
        if view:
            view.claims.append(self._takes)
            if self._focused:
                view.take_keyboard(self._typing_area)
        typed = ctx.input.text
        if self._newly_focused:  # The key that left another box is not meant for this one.
            typed = typed[max(map(typed.rfind, (keys.ENTER, keys.ESCAPE))) + 1 :]
            self._newly_focused = False
        # By whole signs, so that `max_length` cuts none in half.
        for sign in signs(typed.replace("\r", "")):
            if self._focused:
                self._type(sign)
        if typed:  # An edit may have joined the signs on either side of the cursor.
            self._cursor = next(stop for stop in self._stops() if stop >= self._cursor)
        if self._focused:
            self._composition = ctx.loop.input.composition

    def draw(
        self,
        surface: pygame.Surface,
        color: ColorLike = "white",
        background: ColorLike | None = "gray15",
    ) -> None:
        """Draw the text and, while focused, a border, the cursor and the underlined composition."""
        stroke, height = stroke_width(self._font), line_height(self._font)
        if background is not None:
            pygame.draw.rect(surface, background, self.area)
        if self._focused:
            pygame.draw.rect(surface, color, self.area, stroke)
        before, after = self._text[: self._cursor], self._text[self._cursor :]
        inner = self._inner()
        left, top = inner.x - self._scroll_to_cursor(), inner.centery - height // 2
        start = left + self._width(before)
        end = left + self._width(before + self._composition)
        clip = surface.get_clip()
        surface.set_clip(inner.clip(clip))
        shown = before + self._composition + after
        draw_text(surface, shown, (left, inner.centery), color, font=self._font, anchor="midleft")
        if self._composition:
            pygame.draw.rect(surface, color, (start, top + height - stroke, end - start, stroke))
        if self._focused and self._idle_seconds % (2 * _BLINK_SECONDS) < _BLINK_SECONDS:
            pygame.draw.rect(surface, color, (end, top, stroke, height))
        surface.set_clip(clip)

    def _type(self, sign: str) -> None:
        self._idle_seconds = 0.0
        match sign:
            case keys.ENTER:
                self.focused = False
                if self._submit is not None:
                    self._submit(self._text)
            case keys.ESCAPE:
                self.focused = False
                if self._cancel is not None:
                    self._cancel()
            case keys.LEFT | keys.RIGHT:
                self._cursor = self._next_stop(-1 if sign == keys.LEFT else 1)
            case keys.HOME | keys.END:
                self._cursor = 0 if sign == keys.HOME else len(self._text)
            case keys.BACKSPACE:
                self._replace(self._next_stop(-1), self._cursor, "")
            case keys.DELETE:
                self._replace(self._cursor, self._next_stop(1), "")
            case _ if _fits(sign, self._max_length - len(self._text)):
                self._replace(self._cursor, self._cursor, sign)

    def _replace(self, start: int, end: int, text: str) -> None:
        self._text = self._text[:start] + text + self._text[end:]
        self._cursor = start + len(text)

    def _stops(self) -> list[int]:
        """Return where the cursor may be: between whole signs, such as a letter with its accent."""
        return [0, *accumulate(map(len, signs(self._text)))]

    def _next_stop(self, direction: int) -> int:
        stops = self._stops()[::direction]
        return next((i for i in stops if (i - self._cursor) * direction > 0), self._cursor)

    def _takes(self, action: Enum, pointer: tuple[float, float]) -> bool:
        return action is self._click and self.area.collidepoint(pointer)

    def _typing_area(self) -> tuple[int, int, int, int] | None:
        """Return the part of the box from the cursor on, where an input method's list belongs."""
        if not self._focused:
            return None
        x = self._inner().x + self._width(self._text[: self._cursor]) - self._scroll_to_cursor()
        x = max(self.area.x, x)
        return x, self.area.y, self.area.right - x, self.area.h

    def _click_at(self, x: float, y: float) -> None:
        self.focused = self.area.collidepoint(x, y)
        if self._focused:
            x += self._scroll - self._inner().x
            self._cursor = min(self._stops(), key=lambda i: abs(self._width(self._text[:i]) - x))
            self._idle_seconds = 0.0

    def _scroll_to_cursor(self) -> int:
        """Scroll as little as keeps the cursor in view, and return the pixels scrolled."""
        room = self._inner().w - stroke_width(self._font)
        before = self._text[: self._cursor] + self._composition
        cursor, whole = self._width(before), self._width(before + self._text[self._cursor :])
        self._scroll = max(0, cursor - room, min(self._scroll, cursor, whole - room))
        return self._scroll

    def _inner(self) -> pygame.Rect:
        stroke = stroke_width(self._font)
        return self.area.inflate(-6 * stroke, -2 * stroke)

    def _width(self, text: str) -> int:
        return self._font.size(text)[0]


def _fits(text: str, room: int) -> bool:
    """Whether text is that short, and has no control characters."""
    return len(text) <= room and all(unicodedata.category(c) not in ("Cc", "Cs") for c in text)
