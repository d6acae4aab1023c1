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
from mini_ecs.game._messages import CommandError, say
from mini_ecs.pygame import PixelFont, wrap_text
from mini_ecs.pygame._internal import ALERT, BACKGROUND, DIM, HEADING, TEXT

_NOTICE_SECONDS = 2.5
_GOOD, _BAD = "#1f5c45", "#8c1f2e"
_LIBRARY = str(Path(__file__).parents[2]) + os.sep
_IMPORTLIB = str(Path(importlib.__file__).parent) + os.sep
_RELOADING = ("<frozen ", str(Path(__file__).parent), _IMPORTLIB, contextlib.__file__)
_MAX_FRAMES = 6

Line = tuple[str, str]  # text and colour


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
        font, margin = PixelFont(scale), 5 * scale
        width, step = max(area.width - 2 * margin, 20 * scale), font.line_height + scale
        notice = self._notice if time.monotonic() < self._until else self.status
        if notice:
            lines = wrap_text(notice, width, font)
            surface.fill(_GOOD, (*area.topleft, area.width, len(lines) * step + margin))
            for row, text in enumerate(lines):
                font.draw(surface, text, (area.x + margin, area.y + 3 * scale + row * step))
        if not self._title:
            return
        title = wrap_text(self._title, width, font)
        body = [
            (part, color) for text, color in self._lines for part in _wrapped(text, width, font)
        ]
        room = max(1, (area.height * 3 // 4 - 3 * margin) // step - len(title))
        body = body[:room]
        head = pygame.Rect(area.x, 0, area.width, len(title) * step + margin)
        box = pygame.Rect(area.x, 0, area.width, len(body) * step + 2 * margin)
        box.bottom = area.bottom
        head.bottom = box.top
        surface.fill(_BAD, head)
        surface.fill(BACKGROUND, box)
        for row, text in enumerate(title):
            font.draw(surface, text, (head.x + margin, head.y + 3 * scale + row * step))
        for row, (text, color) in enumerate(body):
            font.draw(surface, text, (box.x + margin, box.y + margin + row * step), color)


def _wrapped(text: str, width: int, font: PixelFont) -> list[str]:
    indent = text[: len(text) - len(text.lstrip())]
    return [indent + part for part in wrap_text(text.strip(), width - font.size(indent)[0], font)]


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
