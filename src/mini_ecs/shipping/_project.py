"""Finding a game's project: the game itself, its version, its files and its dependencies."""

import os
import re
import sys
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from importlib import import_module, invalidate_caches
from importlib.metadata import entry_points
from importlib.util import find_spec
from pathlib import Path, PurePosixPath
from typing import Any

from mini_ecs._files import suggest
from mini_ecs.data import FileError, load_config
from mini_ecs.game import Game
from mini_ecs.game._internal import CommandError
from mini_ecs.shipping._game_files import find_source, game_files
from mini_ecs.shipping._pyproject import PyProject, read_pyproject
from mini_ecs.shipping._source import games_defined, plays_on_import


@dataclass(frozen=True, kw_only=True)
class Project:
    """What a build of a game is made from.

    Attributes:
        game: The game.
        name: Its name, made safe for a file's.
        version: The project's version, or else the game's, made safe likewise.
        title: The window's title, after the config file is read.
        icon: The picture for its window, if it has one.
        entry_point: Where the game is, as `module:attribute`.
        files: Its code, assets and config, each under its path from a folder on `sys.path`.
        dependencies: The requirements that the project declares, mini-ecs among them.
    """

    game: Game[Any]
    name: str
    version: str
    title: str
    icon: Path | None
    entry_point: str
    files: Mapping[str, Path]
    dependencies: tuple[str, ...]


def find_project(
    folder: Path,
    game: str | None = None,
    *,
    output: Path | None = None,
    include: Sequence[str] = (),
) -> Project:
    """Load a game, and gather what a build needs. The project's folders are added to `sys.path`.

    Args:
        folder: The current folder.
        game: The name of one of the folder's games or of an installed one, `module:attribute`, a
            Python file, or a project's folder. By default, the only game in `folder`.
        output: Where the build will be written, so that it is not taken for part of the game.
        include: Modules that the game imports without naming them. The project's own go in.

    Raises:
        CommandError: If there is no such game, or there are several.
        FileError: If one of its files is missing or damaged, or would not be in the build.
    """
    folder, project, entry_point = _choose(folder.resolve(), game)
    folders = project.import_folders(folder)
    top = entry_point.partition(":")[0].partition(".")[0]
    source = find_source(top, folders)
    if source is None:
        source = _installed_source(top)
        folder = _project_folder(source.parent)  # An editable install is still in its project.
        project = read_pyproject(folder)
        folders = project.import_folders(folder)
        if entry_point not in project.games.values():
            project, folders = _installed_project(entry_point), []
    loaded = _load(entry_point, source, folders)
    name = _file_name(loaded.name) or "game"
    files = game_files(
        source,
        build_name=name,
        siblings=folders,
        extra={_inside(new, folder): folder / old for old, new in project.force_include.items()},
        output=output and output.resolve(),
        include=include,
    )
    _require_included([loaded.config_file, loaded.icon, *loaded.levels, *loaded.demos], files)
    config = load_config(loaded.config_file, loaded.config) if loaded.config_file else loaded.config
    return Project(
        game=loaded,
        name=name,
        version=_file_name(project.version or loaded.version) or "0",
        title=config.window.title,
        icon=loaded.icon,
        entry_point=entry_point,
        files=files,
        dependencies=tuple(project.dependencies),
    )


def _choose(folder: Path, game: str | None) -> tuple[Path, PyProject, str]:
    """Return the project's folder, its settings, and the game's entry point."""
    start, folder = folder, _project_folder(folder)
    project = read_pyproject(folder)
    if game is None:
        return folder, project, _only(project.games or _defined_games(folder, project), folder)
    games = {point.name: point.value for point in entry_points(group="mini_ecs.games")}
    games = {name.casefold(): value for name, value in (games | project.games).items()}
    if game.casefold() in games:
        return folder, project, games[game.casefold()]
    if file := re.fullmatch(r"(.+\.py)(?::(\w+))?", game):
        return _choose_in_file((start / file[1]).resolve(), file[2])
    if os.path.isdir(start / game):
        return _choose((start / game).resolve(), None)
    if ":" in game:
        return folder, project, game
    hint = suggest(game, sorted(games)) if games else "name its Python file or its folder"
    raise CommandError(f"no game is called {game!r}; {hint}")


def _choose_in_file(file: Path, attribute: str | None) -> tuple[Path, PyProject, str]:
    names = [attribute] if attribute else games_defined(file)
    root, folder = _import_folder(file.parent), _project_folder(file.parent)
    games = {f"{file.name}:{name}": f"{_module_name(file, root)}:{name}" for name in names}
    return folder, read_pyproject(folder), _only(games, file)


def _import_folder(folder: Path) -> Path:
    """Return the nearest folder, from this one up, that is not a package."""
    return next((f for f in (folder, *folder.parents) if not (f / "__init__.py").exists()), folder)


def _project_folder(folder: Path) -> Path:
    """Return the top of the project, from its top, its `src` or one of its packages."""
    root = _import_folder(folder)
    if (root / "pyproject.toml").exists():
        return root
    above = root.parent
    return above if root in read_pyproject(above).import_folders(above) else root


def _defined_games(folder: Path, project: PyProject) -> dict[str, str]:
    """Return the games that modules assign to a global, for a project with no entry point."""
    games = {}
    for root in project.import_folders(folder):
        packages = [file.parent for file in sorted(root.glob("*/__init__.py"))]
        for parent in (root, *(package for package in packages if package.name != "tests")):
            for file in sorted(parent.glob("[!.]*.py")):
                for name in [] if file.name.startswith("test_") else games_defined(file):
                    entry_point = f"{_module_name(file, root)}:{name}"
                    games[entry_point] = entry_point
    return games


def _only(games: Mapping[str, str], place: Path) -> str:
    if not games:
        raise CommandError(
            f"{place}: found no game there. Run this in a game's folder, where a file has "
            "GAME = Game(...), or name the game: mini-ecs build MODULE:ATTRIBUTE"
        )
    if len(games) > 1:
        raise CommandError(f"{place}: it has several games. Name one of: {', '.join(games)}")
    return next(iter(games.values()))


def _module_name(file: Path, root: Path) -> str:
    if "." in file.stem or file == root / "__main__.py":
        raise FileError(file, "", "Python cannot import a file of this name; rename it")
    return ".".join(file.relative_to(root).with_suffix("").parts).removesuffix(".__init__")


def _installed_project(entry_point: str) -> PyProject:
    for point in entry_points(group="mini_ecs.games"):
        if point.value == entry_point and point.dist:
            required = [each for each in point.dist.requires or () if "extra ==" not in each]
            table = {"version": point.dist.version, "dependencies": required}
            return PyProject.model_validate({"project": table})
    return PyProject.model_validate({})


def _installed_source(name: str) -> Path:
    spec = find_spec(name) if name.isidentifier() else None
    if spec is None or not spec.has_location or spec.origin is None:
        raise CommandError(f"cannot load the game: no package or Python file is called {name!r}")
    file = Path(spec.origin)
    return file.parent if spec.submodule_search_locations else file


def _load(entry_point: str, source: Path, folders: list[Path]) -> Game[Any]:
    name, _, attribute = (part.strip() for part in entry_point.partition(":"))
    path = source.parent.joinpath(*name.split("."))
    for file in (path.with_name(f"{path.name}.py"), path / "__init__.py"):
        if file.is_file() and plays_on_import(file):
            problem = "importing it would play it; put run_game under if __name__ == '__main__':"
            raise FileError(file, "", problem)
    sys.path[:0] = [str(folder) for folder in folders if str(folder) not in sys.path]
    invalidate_caches()
    try:
        found = getattr(import_module(source.stem), "__file__", None)
        if (source.is_file() or found) and not Path(found or "").is_relative_to(source):
            raise FileError(source, "", f"Python has another module of this name: {found}")
        game = getattr(import_module(name), attribute, None)
    except ImportError as error:
        raise CommandError(
            f"cannot load the game {entry_point}: {error}. Are its dependencies installed?"
        ) from error
    if not isinstance(game, Game):
        raise CommandError(f"cannot load the game {entry_point}: it is not a mini_ecs.game.Game")
    return game


def _inside(name: str, folder: Path) -> str:
    path = PurePosixPath(name.lstrip("/"))
    if ".." in path.parts or not path.parts:
        problem = f"{name!r} is not a place in the game; give one such as 'PACKAGE/game.toml'"
        raise FileError(folder / "pyproject.toml", "force-include", problem)
    return str(path)


def _require_included(paths: list[Path | None], files: Mapping[str, Path]) -> None:
    included = {os.path.realpath(file) for file in files.values()}
    for path in filter(None, paths):
        if not os.path.isfile(path):
            raise FileError(path, "", "no such file, though the game names it")
        if os.path.realpath(path) not in included:
            problem = "it is outside the game's package, so a build would lack it; move it inside"
            raise FileError(path, "", problem)


def _file_name(text: str) -> str:
    return re.sub(r"[^\w.+-]+", "-", text).strip(".-")
