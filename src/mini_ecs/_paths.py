"""Finding the files that a game names, however the user's system and editor spelt them."""

import os
import unicodedata
from pathlib import Path
from typing import TypeAlias

from mini_ecs._file_errors import Place, nearest, show

StrPath: TypeAlias = str | os.PathLike[str]

# Every path that was asked for, found or not, so that `--watch` can follow them wherever they are.
located: set[Path] = set()


def locate(path: StrPath, folder: Path = Path()) -> Path:
    """Return the path as this system spells it: backslashes and accents may be another's."""
    given = os.fspath(path)
    slashed = given.replace("\\", "/")
    # macOS stores an accent apart from its letter; other systems keep what they were given.
    composed, apart = unicodedata.normalize("NFC", slashed), unicodedata.normalize("NFD", slashed)
    paths = (folder / spelling for spelling in (given, slashed, composed, apart))
    found = next(filter(os.path.exists, paths), folder / slashed)
    located.add(found)
    return found


def locate_beside(place: Place, reference: str) -> Path:
    """Return the path that a file refers to, which is relative to that file's folder."""
    return locate(reference, place.path.parent)


def require_beside(place: Place, reference: str, role: str) -> Path:
    """Like `locate_beside`, for a file that must exist; the error blames the referring file."""
    path = locate_beside(place, reference)
    if not os.path.isfile(path):
        fix = similar_file(path) or "put it there, or correct the path"
        raise place.error(f"the {role} {show(reference)} is not at {path}; {fix}")
    return path


def similar_file(path: Path) -> str | None:
    """Return the end of a message that suggests a file beside a missing one, if any is like it."""
    try:
        names = sorted(os.listdir(path.parent))
    except (OSError, ValueError):
        return None
    match = nearest(path.name, (name for name in names if name != path.name), cutoff=0.8)
    return None if match is None else f"did you mean {show(match)}?"
