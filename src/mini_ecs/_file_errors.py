"""The one error that every file reader raises, and the pieces of its message."""

import difflib
import os
import reprlib
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from mini_ecs._errors import EcsError

# More choices than this are no help in a one-line message.
_MOST_CHOICES = 12

_brief = reprlib.Repr()
_brief.maxstring = _brief.maxother = 60
_brief.maxlevel = 2


class FileError(EcsError):
    """A file cannot be used. The message is one line: the file, the place, and what to do.

    `path`, `place` and `problem` hold the three parts; `place` is empty for the file as a whole.
    """

    def __init__(self, path: str | os.PathLike[str], place: str, problem: str) -> None:
        super().__init__(path, place, problem)
        self.path = Path(path)
        self.place = place
        self.problem = problem

    def __str__(self) -> str:
        text = ": ".join(part for part in (str(self.path), self.place, self.problem) if part)
        # Names come from the file, so they may hold line breaks or terminal escapes.
        return "".join(char if char.isprintable() else repr(char)[1:-1] for char in text)


@dataclass(frozen=True, slots=True)
class Place:
    """Where a reader is in a file. `place / "layer 'Sky'"` is one step further in."""

    path: Path
    steps: tuple[str, ...] = ()

    def __truediv__(self, step: str) -> "Place":
        return Place(self.path, (*self.steps, step)) if step else self

    def error(self, problem: str) -> FileError:
        """Return the error to raise for a problem here."""
        return FileError(self.path, ", ".join(self.steps), problem)


def show(value: object) -> str:
    """Quote a value from a file, cut short enough for a message."""
    try:
        return _brief.repr(value)
    except ValueError:  # Python refuses to print an integer of thousands of digits.
        return "a huge number"


def nearest(name: str, choices: Iterable[str], cutoff: float = 0.6) -> str | None:
    """Return the choice that `name` is most likely a misspelling of, ignoring letter case."""
    folded = {choice.casefold(): choice for choice in choices}
    matches = difflib.get_close_matches(name[:100].casefold(), folded, 1, cutoff)
    return folded[matches[0]] if matches else None


def suggest(name: str, choices: Iterable[str]) -> str:
    """Return the end of a message about an unknown name: the nearest choice, or else the list."""
    names = list(dict.fromkeys(choices))
    match = nearest(name, names)
    if match is not None:
        return f"did you mean {show(match)}?"
    if not names:
        return "there are none to choose from"
    more = ", ..." if len(names) > _MOST_CHOICES else ""
    return f"choose from {', '.join(map(show, names[:_MOST_CHOICES]))}{more}"
