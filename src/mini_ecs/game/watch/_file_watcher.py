"""Noticing that a game's files have been saved."""

import os
import time
from collections.abc import Callable, Collection, Iterable, Iterator
from itertools import islice
from pathlib import Path

_POLL_SECONDS = 0.05
_RESCAN_SECONDS = 2.0
# An editor may empty or remove a file before it writes it. It gets this long to finish.
_PATIENCE_SECONDS = 1.0
_MAX_ENTRIES = 5000  # The folder of a one-file game may be a home folder.
_TEXT = (".json", ".csv", ".txt")
# A text file that changes this many times running, just as it is reloaded, is the game's output.
_MAX_ECHOES = 2
_SUFFIXES = (
    *(".png", ".jpg", ".jpeg", ".gif", ".bmp", ".webp", ".svg", ".tga", ".qoi", ".ttf", ".otf"),
    *(".wav", ".ogg", ".mp3", ".flac", ".opus"),
    *(".tmx", ".tsx", ".tx", ".tmj", ".tsj", ".tj", ".toml", ".py", *_TEXT),
)
_SKIPPED = ("__pycache__", "node_modules", "site-packages", "build", "dist", "venv")

Stamp = tuple[int, ...]


class FileWatcher:
    """Polls a game's modules, and the assets in its folders.

    Args:
        modules: Returns the files of the modules.
        folders: Returns the folders to look for assets in.
        ignored: Files and folders that the game or the command writes, or watches itself.
    """

    def __init__(
        self,
        modules: Callable[[], Iterable[str]],
        folders: Callable[[], Iterable[Path]],
        ignored: Collection[Path],
    ) -> None:
        self._modules = modules
        self._folders = folders
        self._ignored = {os.path.realpath(path) for path in ignored}
        self._stamps: dict[str, Stamp] = {}
        self._imported: set[str] = set()
        self._changed: dict[str, None] = {}
        self._reported: list[str] = []  # by the latest poll
        self._echoes: dict[str, int] = {}
        self._polled = self._scanned = self._last_change = time.monotonic()
        self.rescan(report=False)

    def poll(self, *, any_python: bool) -> list[str]:
        """Return the files that were saved, once they have stopped changing.

        A Python file that the game has not imported counts only with `any_python`.
        """
        now = time.monotonic()
        if now - self._polled < _POLL_SECONDS:
            return []
        self._polled = now
        if now - self._scanned >= _RESCAN_SECONDS:
            self.rescan(report=any_python)
        for file, known in self._stamps.items():
            if (stamp := _stamp(file)) != known:
                self._stamps[file], self._changed[file], self._last_change = stamp, None, now
                echo = file in self._reported and file.lower().endswith(_TEXT)
                self._echoes[file] = self._echoes.get(file, 0) + 1 if echo else 0
        self._reported = []
        unwritten = any(self._stamps[file][:1] in ((), (0,)) for file in self._changed)
        if now - self._last_change < (_PATIENCE_SECONDS if unwritten else _POLL_SECONDS):
            return []
        changed, self._changed = self._changed, {}
        self._reported = [
            file
            for file in changed
            if (any_python or file in self._imported or not file.endswith(".py"))
            and self._echoes[file] < _MAX_ECHOES
            and not _is_written_by_a_game(file)
        ]
        return self._reported

    def rescan(self, *, report: bool) -> None:
        """Look for new files. With `report`, each counts as saved."""
        self._scanned = time.monotonic()
        self._imported = set(map(os.path.realpath, self._modules()))
        found = list(self._imported)
        for folder in dict.fromkeys(map(os.path.realpath, self._folders())):
            found += filter(None, islice(self._walk(folder), _MAX_ENTRIES))
        for file in found:
            if file not in self._stamps:
                self._stamps[file] = () if report else _stamp(file)

    def _walk(self, folder: str) -> Iterator[str]:
        """Yield each asset, nearest first, and "" for any other entry, so that those count too."""
        folders = [folder]
        for current in folders:
            try:
                entries = list(os.scandir(current))
            except OSError:
                continue
            for entry in entries:
                wanted = not entry.name.startswith(".") and entry.path not in self._ignored
                if wanted and entry.is_dir(follow_symlinks=False) and entry.name not in _SKIPPED:
                    folders.append(entry.path)
                yield entry.path if wanted and entry.name.lower().endswith(_SUFFIXES) else ""


def _stamp(file: str) -> Stamp:
    try:
        status = os.stat(file)
    except OSError:
        return ()
    return status.st_size, status.st_mtime_ns, status.st_ctime_ns, status.st_ino


def _is_written_by_a_game(file: str) -> bool:
    """Whether it is a save, a replay or a value file, which the running game may have written."""
    try:
        with open(file, "rb") as stream:
            return b'"format": "mini_ecs ' in stream.read(100)
    except OSError:
        return False
