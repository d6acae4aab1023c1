"""What a build is made from: a game, with its version, its files and its requirements."""

import os
import re
import sys
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from importlib.metadata import distributions
from itertools import filterfalse
from pathlib import Path, PurePosixPath
from typing import Any

from mini_ecs.data import FileError, load_config
from mini_ecs.game import Game
from mini_ecs.game._internal import (
    CommandError,
    PyProject,
    project_folder,
    read_pyproject,
    resolve,
    say,
)
from mini_ecs.shipping._game_files import GameFiles, find_source
from mini_ecs.shipping._listing import say_files
from mini_ecs.shipping._rule import Reason, Rule


@dataclass(frozen=True, kw_only=True)
class Project:
    """What a build of a game is made from.

    Attributes:
        game: The game.
        name: Its name, made safe for a file's.
        version: The project's version, or else the game's, made safe likewise.
        title: The window's title, after the config file is read.
        entry_point: Where the game is, as `module:attribute`.
        folder: The top of the project.
        settings: Its `pyproject.toml`, or the like from an installed game's metadata.
        files: Its code, assets and config, each under its path from a folder on `sys.path`.
        left_out: What lies among those and does not ship, with the reason.
    """

    game: Game[Any]
    name: str
    version: str
    title: str
    entry_point: str
    folder: Path
    settings: PyProject
    files: Mapping[str, Path]
    left_out: Mapping[Path, Reason]

    def describe(self) -> None:
        """Print what goes in, and what is left out."""
        say_files(f"in {self.name} {self.version}", self.files)
        for reason in Reason:
            paths = [path for path, why in self.left_out.items() if why is reason]
            say_files(f"left out ({reason})", map(self.relative, paths))

    @property
    def withheld(self) -> list[str]:
        """The top-level modules that are left out. An editable install could still supply them."""
        roots = self.settings.import_folders(self.folder)
        code = [path for path in self.left_out if path.suffix == ".py"]
        modules = (path.parent if path.stem == "__init__" else path for path in code)
        names = [path.stem for path in modules if path.parent in roots]
        return [name for name in names if name not in sys.stdlib_module_names]

    def relative(self, path: Path) -> str:
        """Return a file's path from the top of the project."""
        return Path(os.path.relpath(path, self.folder)).as_posix()


def find_project(here: Path, name: str | None = None, *, include: Sequence[str] = ()) -> Project:
    """Load a game, and gather what a build needs. The project's folders are added to `sys.path`.

    Args:
        here: The current folder.
        name: The game, as any command takes it. By default, the only one in `here`.
        include: Modules that the game imports without naming them. The project's own go in.

    Raises:
        CommandError: If there is no such game, or there are several.
        FileError: If one of its files is missing or damaged, or would not be in the build.
    """
    try:
        game, entry_point = resolve(name, here)
    except ImportError as error:
        problem = f"cannot load the game: {error}. Are its dependencies installed?"
        raise CommandError(problem) from error
    except SyntaxError as error:
        raise FileError(error.filename or here, f"line {error.lineno}", error.msg) from error
    module = sys.modules[re.split("[.:]", entry_point)[0]]
    source = Path(next(iter(getattr(module, "__path__", [module.__file__]))))
    named = [path for path in (game.config_file, game.icon, *game.levels, *game.demos) if path]
    installed = _installed_settings(source)
    folder = source.parent if installed else project_folder(source.parent)
    settings = installed or read_pyproject(folder)
    if settings.name == "mini-ecs":  # A sample has no need of what the library's tools require.
        settings.dependencies = []
    rule = Rule(folder, settings.include)
    files = GameFiles(rule, named)
    files.add(source, source.name, listed=bool(installed) or source.is_file())
    if not installed:
        _add_project(files, source, folder, settings, include)
    _require_included(named, files)
    for pattern in filterfalse(rule.has_matched, settings.include):
        say(f"warning: {pattern!r} in include has no effect on the game's package or folder")
    config = load_config(game.config_file, game.config) if game.config_file else game.config
    return Project(
        game=game,
        name=_file_name(game.name) or "game",
        version=_file_name(settings.version or game.version) or "0",
        title=config.window.title,
        entry_point=entry_point,
        folder=folder,
        settings=settings,
        files=dict(sorted(files.shipped.items())),
        left_out=files.left_out,
    )


def _installed_settings(source: Path) -> PyProject | None:
    """Return the settings of the wheel that a package or module came from, if it came from one."""
    for each in distributions(path=[str(source.parent)]):
        if each.read_text("RECORD") and any(f.parts[0] == source.name for f in each.files or ()):
            needs = each.requires or []
            return PyProject.model_construct(
                name=each.name, version=each.version, dependencies=needs
            )
    return None


def _add_project(
    files: GameFiles, source: Path, folder: Path, settings: PyProject, modules: Sequence[str]
) -> None:
    folders = settings.import_folders(folder)
    if source.is_file():
        files.add_beside(source.parent, folders, modules)
    files.add_imported(folders, modules)
    tops = {name.partition("/")[0] for name in files.shipped}
    for old, new in settings.force_include.items():
        place = PurePosixPath(new.lstrip("/"))
        if ".." in place.parts or not place.parts:
            problem = f"{new!r} is not a place in the game; give one such as 'PACKAGE/game.toml'"
            raise FileError(folder / "pyproject.toml", "force-include", problem)
        if place.parts[0] in tops or not find_source(place.parts[0], folders):  # not another game's
            files.add(folder / old, str(place), listed=True)


def _require_included(paths: list[Path], files: GameFiles) -> None:
    shipped = set(map(os.path.realpath, files.shipped.values()))
    reasons = {os.path.realpath(path): reason for path, reason in files.left_out.items()}
    for path in paths:
        if not os.path.isfile(path):
            raise FileError(path, "", "no such file, though the game names it")
        if (real := os.path.realpath(path)) in reasons:
            raise FileError(path, "", f"the game names it, but it is {reasons[real]}; replace it")
        if real not in shipped:
            problem = "it is outside the game's package, so a build would lack it; move it inside"
            raise FileError(path, "", problem)


def _file_name(text: str) -> str:
    return re.sub(r"[^\w.+-]+", "-", text).strip(".-")
