"""What the `DevRunner` says in the window: a passing notice, or an error with its traceback."""

import contextlib
import importlib
import os
import time
import traceback
from itertools import dropwhile
from pathlib import Path

import pygame

from mini_ecs.data import FileError
from mini_ecs.game._banner import Line, draw_band
from mini_ecs.game._messages import CommandError, say
from mini_ecs.pygame._internal import ALERT, BACKGROUND, DIM, HEADING, TEXT

_NOTICE_SECONDS = 2.5
_GOOD, _BAD = "#1f5c45", "#8c1f2e"
_LIBRARY = str(Path(__file__).parents[2]) + os.sep
_IMPORTLIB = str(Path(importlib.__file__).parent) + os.sep
_RELOADING = ("<frozen ", str(Path(__file__).parent), _IMPORTLIB, contextlib.__file__)
_MAX_FRAMES = 6


class Messages:
    """Shows each message in the window, and prints it.

    Attributes:
        status: A line to show for as long as there is no other.
    """

    def __init__(self) -> None:
        self.status = ""
        self._notice, self._until = "", 0.0
        self._title = ""
        self._lines: list[Line] = []

    def __bool__(self) -> bool:
        return bool(self._title or self.status or time.monotonic() < self._until)

    def notify(self, text: str) -> None:
        """Show a line for a few seconds."""
        say(text)
        self._notice = text
        self._until = time.monotonic() + _NOTICE_SECONDS * max(1, len(text) / 50)

    def report(self, title: str, error: BaseException) -> None:
        """Show an error until `clear`. Only text is kept, as a traceback holds the old code."""
        print_error(error)
        say(title)
        self._title, self._lines, self._until = title, _describe(error), 0.0

    def clear(self) -> None:
        """Stop showing the error."""
        self._title, self._lines = "", []

    def draw(self, surface: pygame.Surface, area: pygame.Rect, scale: int) -> None:
        """Draw the error along the bottom of `area`, and a notice along its top."""
        if notice := self._notice if time.monotonic() < self._until else self.status:
            draw_band(surface, area, [(notice, "white")], _GOOD, scale, at_top=True)
        if self._title:
            room = area.clip(area.move(0, area.height // 3))
            body = draw_band(surface, room, self._lines, BACKGROUND, scale)
            above = area.move(0, -body.height)
            draw_band(surface, above, [(self._title, "white")], _BAD, scale)


def is_the_games(file: str) -> bool:
    """Whether a traceback's file is outside the library, and outside what imports for it."""
    return not file.startswith((_LIBRARY, "<", *_RELOADING))


def print_error(error: BaseException) -> None:
    """Print a traceback from the game's outermost frame on, less the frames that only import."""
    if isinstance(error, FileError | CommandError):
        say(error)
        return
    summary = traceback.TracebackException.from_exception(error)
    if isinstance(error, SyntaxError) or any(is_the_games(f.filename) for f in summary.stack):
        frames = dropwhile(lambda frame: not is_the_games(frame.filename), summary.stack)
        summary.stack[:] = [each for each in frames if not each.filename.startswith(_RELOADING)]
    summary.print()


def _describe(error: BaseException) -> list[Line]:
    """Return the error, and then the game's own frames, the innermost first."""
    if isinstance(error, FileError | CommandError):
        return [(str(error), ALERT)]
    frames = traceback.extract_tb(error.__traceback__)
    own = [frame for frame in frames if is_the_games(frame.filename)]
    places = [(f.filename, f.lineno, f", in {f.name}", f.line) for f in own[::-1][:_MAX_FRAMES]]
    if isinstance(error, SyntaxError):
        summary = f"{type(error).__name__}: {error.msg}"
        places.insert(0, (error.filename or "", error.lineno, "", error.text))
    else:
        summary = traceback.format_exception_only(error)[0].strip()
    lines = [(summary[:1000], ALERT), *((note, DIM) for note in getattr(error, "__notes__", ()))]
    lines.append(("", TEXT))
    for file, number, function, source in places:
        lines.append((f"{'/'.join(Path(file).parts[-2:])}, line {number}{function}", HEADING))
        lines.append((f"    {(source or '').strip()}", TEXT))
    return lines
