"""Reading a config file again whenever it is saved."""

from pathlib import Path
from typing import Generic, TypeVar

from mini_ecs._files import FileError, StrPath, locate
from mini_ecs.data.configs._config import Config
from mini_ecs.data.configs._file import load_config

T = TypeVar("T")


class ConfigWatcher(Generic[T]):
    """A config file that is read again whenever it is saved. The first reading must succeed.

    Call `poll` once a frame. When it returns True, show any `error`, and put `config.tuning` in the
    place of the old tuning.

    Attributes:
        config: The last good reading.
        error: Why the file as it stands cannot be used, or None if it can.
    """

    def __init__(self, path: StrPath, defaults: Config[T]) -> None:
        self._path = locate(path)
        self._defaults = defaults
        self._stamp = _stamp(self._path)
        self.config: Config[T] = load_config(self._path, defaults)
        self.error: FileError | None = None

    def poll(self) -> bool:
        """Return whether the file was saved since the last call; if so, update both attributes."""
        stamp = _stamp(self._path)
        if stamp == self._stamp:
            return False
        self._stamp = stamp
        try:
            self.config, self.error = load_config(self._path, self._defaults), None
        except FileError as error:
            self.error = error
        return True


def _stamp(path: Path) -> tuple[int, ...]:
    try:
        status = path.stat()
    except (OSError, ValueError):
        return ()
    return status.st_mtime_ns, status.st_ctime_ns, status.st_size, status.st_ino
