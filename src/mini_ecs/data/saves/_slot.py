"""One save's file, which several copies of a game may write."""

import os
from contextlib import suppress
from pathlib import Path
from weakref import WeakKeyDictionary

from mini_ecs._files import FileError, free_name, locked, read_text, write_atomically


class SlotFile:
    """Replaces a file only as this copy of the game knew it, and keeps any other beside it.

    Args:
        path: The file.
        since: When this copy started, in nanoseconds. What was saved before then is no news.
    """

    def __init__(self, path: Path, since: int) -> None:
        self._path = path
        self._since: int | None = since  # until it has read or written the file
        self._known: int | None = None  # the hash of that text
        self._known_to: WeakKeyDictionary[object, int | None] = WeakKeyDictionary()  # each run

    def read(self, run: object) -> str:
        self._since = self._known = self._known_to[run] = None
        text = read_text(self._path)
        self._known = self._known_to[run] = hash(text)
        return text

    def write(self, run: object, text: str) -> None:
        self._known = self._known_to.get(run, self._known)
        with locked(self._path):
            if self._is_news():
                write_atomically(free_name(self._path, "other"), read_text(self._path))
            write_atomically(self._path, text)
            self._drop_superseded()
        self._since = None
        self._known = self._known_to[run] = hash(text)

    def delete(self) -> None:
        with locked(self._path):
            self._drop_superseded()
            if self._is_news():
                return
            try:
                if others := self._others():
                    max(others, key=os.path.getmtime).replace(self._path)
                else:
                    self._path.unlink(missing_ok=True)
            except OSError as error:
                problem = f"cannot be deleted ({error.strerror}); check its permissions"
                raise FileError(self._path, "", problem) from error
            self._since = self._known = None

    def _is_news(self) -> bool:
        """Whether the file holds what another copy has saved meanwhile."""
        with suppress(OSError, FileError):  # It is missing, or holds no save.
            if self._since is not None:
                return self._path.is_file() and self._path.stat().st_mtime_ns >= self._since
            return hash(read_text(self._path)) != self._known
        return False

    def _drop_superseded(self) -> None:
        """Delete what others kept of this copy's last save, or autosaves would fill the disk."""
        for other in self._others():
            with suppress(OSError, FileError):
                if hash(read_text(other)) == self._known:
                    other.unlink()

    def _others(self) -> list[Path]:
        start = f"{self._path.name}.other-"
        with suppress(OSError):
            return [each for each in self._path.parent.iterdir() if each.name.startswith(start)]
        return []
