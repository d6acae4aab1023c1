"""The files of a game that go into a build, laid out as an installed game has them."""

import glob
import os
import re
from collections.abc import Callable, Collection, Sequence
from fnmatch import fnmatch
from importlib.util import find_spec
from pathlib import Path

from mini_ecs.shipping._mentions import paths_in_data
from mini_ecs.shipping._rule import Reason, Rule, is_asset
from mini_ecs.shipping._source import read_usage

WEB_PARTS = f"game-{'[0-9a-f]' * 12}.zip"
"""The pattern of the archives in which a web page has the game."""

_LITTER = ("__pycache__", "*.pyc", "*~", "Thumbs.db")
_WORKING_FOLDERS = ("build", "dist", "*.egg-info", "tests", "test")
_SHARED_FOLDERS = ("Desktop", "Documents", "Downloads", "Dropbox", "OneDrive", "Pictures", "Music")
_BUILD_ZIP = re.compile(r".+-.+-(web|(linux|macos|windows)-\w+)\.zip")
# A folder that holds one of these is an environment or a build.
_MARKS = ("pyvenv.cfg", "conda-meta", WEB_PARTS, "_internal/base_library.zip", "Contents/MacOS")


class GameFiles:
    """Sorts a game's files into those that ship and those that do not.

    Args:
        rule: The project's rule.
        named: Files that the `Game` itself names, which counts as listing them.

    Attributes:
        shipped: Each file under its path from a folder on `sys.path`.
        left_out: The reason for each other file, or whole folder.
    """

    def __init__(self, rule: Rule, named: Collection[Path]) -> None:
        self.shipped: dict[str, Path] = {}
        self.left_out: dict[Path, Reason] = {}
        self._rule = rule
        self._named = set(map(os.path.realpath, named))

    def add(
        self,
        path: Path,
        name: str,
        *,
        listed: bool = False,
        wanted: Callable[[Path], bool] = lambda path: True,
    ) -> None:
        """Add the files at or under a path. Links are followed, as a player lacks their targets."""
        real = os.path.realpath(path)
        if (name in self.shipped and not listed) or _matches(path, _LITTER):
            return
        if _never_ships(path):
            self.left_out[path] = Reason.NEVER
        elif os.path.isdir(path):
            self.left_out.pop(path, None)
            for child in (
                () if real in map(os.path.realpath, path.parents) else sorted(path.iterdir())
            ):
                self.add(child, f"{name}/{child.name}", listed=listed, wanted=wanted)
        elif os.path.isfile(path) or not os.path.exists(path):
            listed = listed or real in self._named
            reason = self._rule.judge(path, listed=listed, stray=not wanted(path))
            if reason is None:
                self.shipped[name] = path
                self.left_out.pop(path, None)
            elif name not in self.shipped:
                self.left_out[path] = reason

    def add_beside(self, folder: Path, folders: list[Path], modules: Sequence[str]) -> None:
        """Add what a one-file game imports or names and, in a folder of its own, the assets."""
        home = Path.home().resolve()
        shared = home.is_relative_to(folder) or (
            home in folder.parents[:2] and folder.name in _SHARED_FOLDERS
        )
        for path in sorted(folder.iterdir()):
            if not (shared or _matches(path, _WORKING_FOLDERS)):
                self.add(path, path.name, wanted=is_asset)
            elif not os.path.isdir(path) or self._is_asked_for(path):
                self.add(path, path.name, wanted=lambda path: False)
            else:
                self.left_out[path] = Reason.UNUSED
        read: set[Path] = set()
        while new := set(self.shipped.values()) - read:
            read |= new
            self.add_imported([folder, *folders], modules)
            for path in _mentioned(new, folder):
                name = path.relative_to(folder)
                if not any(_never_ships(folder / above) for above in name.parents[:-1]):
                    self.add(path, name.as_posix())

    def _is_asked_for(self, folder: Path) -> bool:
        """Whether `include` or the `Game` may want something in a folder."""
        real = os.path.realpath(folder)
        return any(folder.name in pattern.split("/") for pattern in self._rule.include) or any(
            Path(path).is_relative_to(real) for path in self._named
        )

    def add_imported(self, folders: list[Path], modules: Sequence[str]) -> None:
        """Add the packages in these folders that the game imports, or that `modules` names."""
        seen = {"mini_ecs"}
        asked_for = {name.partition(".")[0] for name in modules}
        while new := sorted({*read_usage(self.shipped.values()).packages, *asked_for} - seen):
            seen.update(new)
            for found in filter(None, (find_source(name, folders) for name in new)):
                self.add(found, found.name)


def find_source(name: str, folders: list[Path]) -> Path | None:
    """Return the package or module of a top-level name in the first folder that has it."""
    for folder in folders:
        if (folder / name / "__init__.py").is_file():
            return folder / name
        if (folder / f"{name}.py").is_file():
            return folder / f"{name}.py"
    # Python takes a folder with no __init__.py for a package only if nothing else has its name.
    bare = next((folder / name for folder in folders if any((folder / name).glob("*.py"))), None)
    spec = find_spec(name) if bare and name.isidentifier() else None
    return None if spec and spec.origin else bare


def _mentioned(files: Collection[Path], folder: Path) -> list[Path]:
    """Return what these files name in a folder. A pattern such as `*.json` is too wide to count."""
    patterns = [each for each in read_usage(files).paths if not each.startswith(("*", "?", ".."))]
    paths = [folder / name for each in patterns for name in glob.glob(each, root_dir=folder)]
    paths += filter(os.path.isfile, (path for file in files for path in paths_in_data(file)))
    return sorted(
        path for path in map(Path, map(os.path.normpath, paths)) if folder in path.parents
    )


def _never_ships(path: Path) -> bool:
    if _matches(path, (".*", "node_modules")) or _BUILD_ZIP.fullmatch(path.name):
        return True
    return os.path.isdir(path) and any(any(path.glob(mark)) for mark in _MARKS)


def _matches(path: Path, patterns: tuple[str, ...]) -> bool:
    return any(fnmatch(path.name, pattern) for pattern in patterns)
