"""Finding the game that a command names, whether or not it is installed."""

import importlib
import os
import re
import sys
from collections.abc import Collection, Iterable
from contextlib import suppress
from difflib import get_close_matches
from importlib.metadata import EntryPoint, entry_points
from pathlib import Path
from typing import Any, NamedTuple

from mini_ecs.data import FileError
from mini_ecs.game._game import Game
from mini_ecs.game._handover import GameFound, reloading
from mini_ecs.game._messages import CommandError
from mini_ecs.game._pyproject import GROUP, import_folder, project_folder, read_pyproject

# Games are looked for in the text, since importing a folder's scripts would run them.
_DEFINITION = re.compile(r"^(\w+) *(?::[^=\n]+)?= *(?:\w+\.)*Game[(\[]", re.MULTILINE)


class Found(NamedTuple):
    """A game, and where it is, as `module:attribute`."""

    game: Game[Any]
    entry_point: str


def find_game(name: str) -> Game[Any]:
    """Load the game that `resolve` finds."""
    return resolve(name).game


def resolve(name: str | None, here: Path | None = None) -> Found:
    """Load a game. Its project's folders are added to `sys.path`.

    Args:
        name: A Python file, `module:attribute`, the name of one of the project's games or of an
            installed one, or a project's folder. With None, it is the project's only game.
        here: The current folder.

    Raises:
        CommandError: If there is no such game, or there are several.
        FileError: If the game needs a `pyproject.toml` that is damaged.
    """
    here = (here or Path()).resolve()
    if name is None:
        games = _offered(here) or _defined(here)
        return _load(games[_only(games, here)], _folders(here))
    if file := re.fullmatch(r"(.+\.py)(?::(.*))?", name):
        return _load_file(here / file[1], file[2])
    if ":" in name and not os.path.isdir(here / name):
        return _load(name, [*_folders(here), here])
    installed = _installed()
    try:
        offered = _offered(here)
    except FileError:
        if _key(name) not in installed:
            raise
        offered = {}
    if target := {_key(each): offered[each] for each in offered}.get(_key(name)):
        return _load(target, _folders(here))
    if _key(name) in installed:
        return _load_installed(installed[_key(name)])
    if os.path.isdir(here / name):
        return resolve(None, here / name)
    names = [*offered, *installed, *_defined(here)]
    if nearest := get_close_matches(_key(name), names, n=1):
        raise CommandError(f"no game is called {name!r}. Did you mean {nearest[0]!r}?")
    raise CommandError(f"no game is called {name!r}. There are: {', '.join(names) or 'none'}.")


def describe_games() -> str:
    """A table of this project's games, which are not imported, and of the installed ones."""
    here = Path.cwd().resolve()
    rows = dict.fromkeys(_offered(here) or _defined(here), "(in this project)")
    for point in _installed().values():
        try:
            game = _load_installed(point).game
            rows.setdefault(point.name, game.summary or game.config.window.title)
        except Exception as error:  # One broken package must not hide the other games.
            rows.setdefault(point.name, f"(broken: {error})")
    if not rows:
        return f"No games are installed. A package offers one in the entry-point group {GROUP}."
    width = max(map(len, rows))
    lines = [f"  {name:{width}}  {summary}" for name, summary in rows.items()]
    return "\n".join(["Games:", *lines, "", "Play one with: mini-ecs play NAME"])


def is_installed(name: str) -> bool:
    """Whether an installed game has this name."""
    return _key(name) in _installed()


def _key(name: str) -> str:
    return name.casefold().replace("_", "-")


def _installed() -> dict[str, EntryPoint]:
    points = {_key(point.name): point for point in entry_points(group=GROUP)}
    return {name: points[name] for name in sorted(points)}


def _offered(here: Path) -> dict[str, str]:
    """Return the entry points in the project's `pyproject.toml`."""
    return read_pyproject(project_folder(here)).games


def _defined(here: Path) -> dict[str, str]:
    """Return the games in the project's modules, each under a name that `resolve` takes."""
    games = {}
    for root in _folders(here):
        packages = [file.parent for file in sorted(root.glob("*/__init__.py"))]
        for parent in (root, *(package for package in packages if package.name != "tests")):
            for file in sorted(parent.glob("[!.]*.py")):
                names = [] if file.name.startswith("test_") else _names_in(file)
                for name in names:
                    label = os.path.relpath(file, here) + (f":{name}" if len(names) > 1 else "")
                    games[label] = f"{_module_name(file)}:{name}"
    return games


def _names_in(file: Path) -> list[str]:
    with suppress(OSError):
        text = file.read_text("utf-8-sig", errors="replace")
        return _DEFINITION.findall(text) if "mini_ecs" in text else []
    return []


def _only(names: Collection[str], place: Path) -> str:
    if not names:
        raise CommandError(f"{place}: found no game there. Name a file that has GAME = Game(...).")
    if len(names) > 1:
        raise CommandError(f"{place}: it has several games. Name one of: {', '.join(names)}")
    return next(iter(names))


def _folders(here: Path) -> list[Path]:
    with suppress(FileError):  # A damaged project must not keep a module from playing.
        top = project_folder(here)
        return read_pyproject(top).import_folders(top)
    return [import_folder(here)]


def _module_name(file: Path) -> str:
    parts = file.relative_to(import_folder(file.parent)).with_suffix("").parts
    if "." in file.stem or parts == ("__main__",):
        raise FileError(file, "", "Python cannot import a file of this name; rename it")
    return ".".join(parts).removesuffix(".__init__")


def _load_file(file: Path, attribute: str | None) -> Found:
    if not os.path.isfile(file):
        raise FileError(file, "", "no such file")
    file = file.parent.resolve() / file.name
    if attribute is None:
        names = {f"{file.name}:{name}": name for name in _names_in(file) or ["GAME"]}
        attribute = names[_only(names, file)]
    return _load(f"{_module_name(file)}:{attribute}", _folders(file.parent))


def _load(target: str, folders: Iterable[Path]) -> Found:
    """Import `module:attribute` from these folders, or from wherever else Python finds it."""
    name, _, attribute = (part.strip() for part in target.partition(":"))
    if not all(name.split(".")) or not attribute.isidentifier():
        raise CommandError(f"{target!r} is not module:attr. Write it as in my_game.main:GAME.")
    places = list(dict.fromkeys(folders))
    sys.path[:0] = [str(folder) for folder in places if str(folder) not in sys.path]
    importlib.invalidate_caches()
    token = reloading.set(True)  # so that `run_game` does not play
    try:
        module = importlib.import_module(name)
    except GameFound:
        raise CommandError(
            f"importing {name} would play it. Put run_game under if __name__ == '__main__':"
        ) from None
    except ModuleNotFoundError as error:
        if not f"{name}.".startswith(f"{error.name}."):
            raise  # The game's own import failed, and the traceback shows where.
        raise CommandError(
            f"there is no module {name!r} in {os.getcwd()}, or installed. Run this from the "
            "folder that holds it."
        ) from None
    finally:
        reloading.reset(token)
    if isinstance(game := getattr(module, attribute, None), Game):
        return Found(game, f"{name}:{attribute}")
    file = Path(getattr(module, "__file__", None) or name)
    for own in (folder / f"{name}.py" for folder in places):
        if own.is_file() and not any(map(file.is_relative_to, places)):
            raise FileError(own, "", f"Python has another module of this name, {file}; rename it")
    games = [f"{name}:{key}" for key, value in vars(module).items() if isinstance(value, Game)]
    fix = f"Did you mean {games[0]}?" if games else "Define one there with mini_ecs.game.Game."
    raise CommandError(f"{file} has no Game called {attribute}. {fix}")


def _load_installed(point: EntryPoint) -> Found:
    try:
        game = point.load()
    except ImportError as error:
        raise CommandError(f"cannot load the game {point.name!r}: {error}") from error
    if not isinstance(game, Game):
        raise CommandError(
            f"cannot load the game {point.name!r}: its entry point, {point.value}, "
            f"must be a mini_ecs.game.Game, not a {type(game).__name__}"
        )
    return Found(game, point.value.replace(" ", ""))
