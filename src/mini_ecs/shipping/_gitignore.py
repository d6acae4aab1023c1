"""Which of a project's files git ignores. It works with no repository, and no git."""

import os
from codecs import BOM_UTF8
from io import BytesIO
from pathlib import Path

from dulwich import ignore
from dulwich.config import StackedConfig

from mini_ecs.data import FileError


class GitIgnore:
    """The `.gitignore` files in and above a project's folder, and git's other excludes."""

    def __init__(self, folder: Path) -> None:
        self._open(next((f for f in (folder, *folder.parents) if (f / ".git").exists()), folder))
        if self._top != folder and self.ignores(folder):  # That says nothing about its parts.
            self._open(folder)

    def ignores(self, path: Path) -> bool:
        """Whether a file is ignored, itself or with a folder that holds it."""
        relative = path.relative_to(self._top)
        for folder in relative.parents[:-1]:
            if _read(file := self._top / folder / ".gitignore").startswith(BOM_UTF8):
                raise FileError(file, "", "it starts with a byte order mark; save it without one")
        return bool(self._manager.is_ignored(relative.as_posix()))

    def _open(self, top: Path) -> None:
        users = os.path.expanduser(ignore.default_user_ignore_filter_path(StackedConfig.default()))
        # The manager reads the last too, but loses its first line to a byte order mark.
        files = (Path(users), top / ".git" / "info" / "exclude", top / ".gitignore")
        text = b"\n".join(_read(file).removeprefix(BOM_UTF8) for file in files)
        patterns = ignore.IgnoreFilter(ignore.read_ignore_patterns(BytesIO(text)))
        self._top = top
        self._manager = ignore.IgnoreFilterManager(str(top), [patterns], os.name == "nt")


def _read(file: Path) -> bytes:
    content = file.read_bytes() if os.path.isfile(file) else b""
    if b"\0" in content:
        raise FileError(file, "", "it is not UTF-8, so git cannot read it either; save it as that")
    if b"\r" in content and b"\n" not in content:
        raise FileError(file, "", "its lines end in CR alone, which git cannot read; use LF")
    return content
