"""Noticing that a game's files have been saved."""

import os
import time
from collections.abc import Callable, Collection, Iterable, Iterator
from itertools import islice
from pathlib import Path
from typing import Any

from mini_ecs._paths import located

_POLL_SECONDS = 0.05
_RESCAN_SECONDS = 2.0
# An editor may empty or remove a file before it writes it. It gets this long to finish.
_PATIENCE_SECONDS = 1.0
_MAX_ENTRIES = 5000  # The folder of a one-file game may be a home folder.
# A data file that changes this many times running, just as it is reloaded, is the game's output.
_MAX_ECHOES = 2
_WRITTEN_BY_HAND = (
    *(".png", ".jpg", ".jpeg", ".gif", ".bmp", ".webp", ".svg", ".tga", ".qoi", ".ttf", ".otf"),
    *(".wav", ".ogg", ".mp3", ".flac", ".opus"),
    *(".tmx", ".tsx", ".tx", ".tmj", ".tsj", ".tj", ".toml", ".py"),
)
_SUFFIXES = (*_WRITTEN_BY_HAND, ".json", ".csv", ".txt")
_SKIPPED = ("__pycache__", "node_modules", "site-packages", "build", "dist", "venv")


class FileWatcher:
    """Watches a game's modules, the assets in its folders, and the files that it has asked for.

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
        self._located: set[Path] = set()
        self._files: set[str] = set()
        self._watched: set[str] = set()  # their folders
        self._events: Iterator[set[tuple[Any, str]]] = iter(())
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
        if now - self._scanned >= _RESCAN_SECONDS or len(located) != len(self._located):
            self.rescan(report=any_python)
        self._take_events()
        self._reported = []
        unwritten = not all(map(_has_content, self._changed))
        if now - self._last_change < (_PATIENCE_SECONDS if unwritten else _POLL_SECONDS):
            return []
        changed, self._changed = self._changed, {}
        self._reported = [
            file
            for file in changed
            if (any_python or file in self._imported or not file.endswith(".py"))
            and self._echoes.get(file, 0) < _MAX_ECHOES
            and not _is_written_by_a_game(file)
        ]
        return self._reported

    def rescan(self, *, report: bool) -> None:
        """Look for new files. With `report`, each counts as saved."""
        self._scanned = time.monotonic()
        self._imported = set(map(os.path.realpath, self._modules()))
        found = set(self._imported)
        for folder in dict.fromkeys(map(os.path.realpath, self._folders())):
            found.update(filter(None, islice(self._walk(folder), _MAX_ENTRIES)))
        if report:
            self._changed |= dict.fromkeys(sorted(found - self._files))
        asked_for = located - self._located
        self._located |= asked_for
        self._files |= found | set(filter(self._may_be_an_asset, map(os.path.realpath, asked_for)))
        folders = set(filter(os.path.isdir, set(map(os.path.dirname, self._files))))
        if folders and folders != self._watched:
            self._watch(folders)

    def _watch(self, folders: set[str]) -> None:
        import watchfiles  # The inspector loads this module too, in builds that lack it.

        # Not recursive: that would walk all of a home folder. Each `next` waits a millisecond.
        events = watchfiles.watch(
            *folders,
            watch_filter=None,
            debounce=0,
            step=1,
            rust_timeout=1,
            yield_on_timeout=True,
            recursive=False,
            ignore_permission_denied=True,
        )
        first = next(events)  # This starts it before the old one stops, so that no save is missed.
        self._take_events(first)
        self._events, self._watched = events, folders

    def _take_events(self, earlier: Iterable[tuple[Any, str]] = ()) -> None:
        for path in sorted({path for _, path in (*earlier, *next(self._events, ()))}):
            self._watched.discard(path)  # A folder that was replaced must be watched anew.
            if path in self._files:
                self._last_change = time.monotonic()
                if path not in self._changed:
                    echo = path in self._reported and not path.lower().endswith(_WRITTEN_BY_HAND)
                    self._echoes[path] = self._echoes.get(path, 0) + 1 if echo else 0
                self._changed[path] = None

    def _may_be_an_asset(self, path: str) -> bool:
        around = (path, *map(str, Path(path).parents))
        return self._ignored.isdisjoint(around) and not os.path.isdir(path)

    def _walk(self, folder: str) -> Iterator[str]:
        """Yield each asset, nearest first, and "" for any other entry, so that those count too."""
        folders = [folder]
        for current in folders:
            try:
                entries = list(os.scandir(current))
            except OSError:
                continue
            for entry in entries:
                path = os.path.realpath(entry) if entry.is_symlink() else entry.path
                wanted = not entry.name.startswith(".") and path not in self._ignored
                is_folder = entry.is_dir(follow_symlinks=False) or (
                    entry.is_symlink() and os.path.isdir(path) and path not in folders
                )
                if wanted and is_folder and entry.name not in _SKIPPED:
                    folders.append(path)
                yield path if wanted and entry.name.lower().endswith(_SUFFIXES) else ""


def _has_content(file: str) -> bool:
    try:
        return os.path.getsize(file) > 0
    except OSError:
        return False


def _is_written_by_a_game(file: str) -> bool:
    """Whether it is a save, a replay or a value file, which the running game may have written."""
    try:
        with open(file, "rb") as stream:
            return b'"format": "mini_ecs ' in stream.read(100)
    except OSError:
        return False
