"""A game's own modules: which they are, and importing them afresh."""

import importlib
import linecache
import os
import sys
import sysconfig
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import cache
from importlib.machinery import ModuleSpec, SourceFileLoader
from pathlib import Path
from types import CodeType, ModuleType
from typing import Any

from mini_ecs.game._game import Game
from mini_ecs.game._handover import GameFound, reloading
from mini_ecs.game._messages import CommandError

_LIBRARY = Path(__file__).parents[2]


@dataclass(frozen=True, slots=True)
class Code:
    """One import of a game: each module by name and, if it may be edited, its text and code."""

    modules: Mapping[str, ModuleType]
    sources: Mapping[str, tuple[bytes, CodeType]]


class OwnModules:
    """The modules that a user may edit, and a way to import them afresh.

    Args:
        roots: The folders that hold them. Installed libraries in these are left out.
        home: A package's folder or a module's file that counts even among installed libraries.
        script: Whether `__main__` is one of them.
    """

    def __init__(
        self, roots: Sequence[Path], home: Path | None = None, *, script: bool = False
    ) -> None:
        self._roots = tuple(map(_as_prefix, roots))
        self._home = (_as_prefix(home),) if home else ()
        self._script = script
        names = ("stdlib", "platstdlib", "purelib", "platlib", "scripts")
        self._foreign = tuple(map(_as_prefix, [_LIBRARY, *map(sysconfig.get_path, names)]))
        self._compiled: dict[str, tuple[bytes, CodeType]] = {}  # by file

    def owns(self, file: str) -> bool:
        """Whether a Python file or a package's folder is the game's."""
        path = _as_prefix(file)
        installed = path.startswith(self._foreign) or "site-packages" in path.split(os.sep)
        inside = path.startswith(self._home) or (path.startswith(self._roots) and not installed)
        return inside and (file.endswith(".py") or os.path.isdir(file))

    def modules(self) -> dict[str, ModuleType]:
        """Return the game's modules that are imported now."""
        return {
            name: module
            for name, module in sys.modules.copy().items()
            if (name != "__main__" or self._script)
            and (place := _place_of(module))
            and self.owns(place)
        }

    def files(self) -> list[str]:
        """Return their files."""
        return [
            file for module in self.modules().values() if (file := vars(module).get("__file__"))
        ]

    def code(self) -> Code:
        """Return the present import."""
        modules, sources = self.modules(), {}
        for name, module in modules.items():
            file = vars(module).get("__file__")
            with suppress(OSError, SyntaxError, ValueError):
                if file:
                    if file not in self._compiled:
                        self.compile(file)
                    sources[name] = self._compiled[file]
        return Code(modules, sources)

    def compile(self, file: str) -> CodeType:
        """Compile a file as it is now. A `.pyc` cannot tell two saves in one second apart."""
        text = Path(file).read_bytes()
        if file not in self._compiled or self._compiled[file][0] != text:
            self._compiled[file] = text, compile(text, file, "exec", dont_inherit=True)
        return self._compiled[file][1]

    @contextmanager
    def forgotten(self) -> Iterator[Mapping[str, ModuleType]]:
        """Yield the old modules, and have the block import new ones. If it raises, undo that."""
        old, compiled, finder = self.modules(), dict(self._compiled), _Finder(self)
        for name in old:
            del sys.modules[name]
        importlib.invalidate_caches()
        for file in (*self._compiled, *(vars(each).get("__file__") for each in old.values())):
            linecache.cache.pop(file or "", None)
        sys.meta_path.insert(0, finder)
        try:
            yield old
        except BaseException:
            for name in self.modules():
                del sys.modules[name]
            sys.modules.update(old)
            self._compiled = compiled
            raise
        finally:
            sys.meta_path.remove(finder)


class GameSource(OwnModules):
    """Finds a game's modules, and imports them again.

    They are those in the game's package and, unless that is installed among other people's, those
    in the folder around it.

    Attributes:
        folder: The game's package, or the folder of its one file.
    """

    def __init__(self, game: Game[Any]) -> None:
        self._entry = _entry_of(game)
        module = sys.modules.get(_module_of_start(game)) or sys.modules[self._entry[0]]
        top = sys.modules[(module.__package__ or module.__name__).partition(".")[0]]
        package = next(iter(getattr(top, "__path__", ())), None)
        if not (place := package or getattr(top, "__file__", None)):
            raise CommandError(f"{game.name} is in no file, so --watch cannot reload it.")
        home, script = Path(place).resolve(), self._entry[0] == "__main__"
        self.folder = home if package else Path(place).parent.resolve()
        roots = [home.parent if package else self.folder]
        if script:
            roots.append(Path(sys.modules["__main__"].__file__ or "").resolve().parent)
        super().__init__(roots, home, script=script)

    @contextmanager
    def reimported(self) -> Iterator[Game[Any]]:
        """Import every module afresh, and yield the game. If the block raises, undo that."""
        with self.forgotten() as old:
            yield self._import(old)

    def _import(self, old: Mapping[str, ModuleType]) -> Game[Any]:
        name, attribute = self._entry
        token = reloading.set(True)
        try:
            if name == "__main__":
                self._run_script(old[name])
                raise CommandError(f"{old[name].__file__} no longer calls run_game.")
            game = getattr(importlib.import_module(name), attribute, None)
        except GameFound as found:
            game = found.args[0]
        finally:
            reloading.reset(token)
        if not isinstance(game, Game):
            raise CommandError(f"{name} no longer has a Game called {attribute}.")
        # Those that the game imports later on, so that they too are read from source.
        for other in old:
            if os.path.exists(_place_of(old[other])):
                with suppress(Exception):  # The game may have no more use for it.
                    importlib.import_module(other)
        return game

    def _run_script(self, old: ModuleType) -> None:
        script = sys.modules["__main__"] = ModuleType("__main__")
        for name in ("__file__", "__package__", "__spec__"):
            setattr(script, name, getattr(old, name, None))
        exec(self.compile(old.__file__ or ""), vars(script))


class _Finder:
    """Has the game's modules compiled from their source."""

    def __init__(self, source: OwnModules) -> None:
        self._source = source

    def find_spec(
        self, name: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        others = [each for each in sys.meta_path if each is not self]
        spec = next(filter(None, (each.find_spec(name, path, target) for each in others)), None)
        if spec and spec.origin and spec.has_location and self._source.owns(spec.origin):
            spec.loader = _Loader(name, spec.origin, self._source)
        return spec


class _Loader(SourceFileLoader):
    def __init__(self, name: str, path: str, source: OwnModules) -> None:
        super().__init__(name, path)
        self._source = source

    def get_code(self, fullname: str) -> CodeType:
        return self._source.compile(self.path)


@cache
def _as_prefix(path: str | Path) -> str:
    """Return a path in the form with which those of all that it holds begin."""
    return os.path.join(os.path.normcase(os.path.realpath(path)), "")


def _place_of(module: object) -> str:
    """Return a module's file, a namespace package's folder or "", without running its hooks."""
    names = getattr(module, "__dict__", {}) if isinstance(module, ModuleType) else {}
    if file := names.get("__file__"):
        return file if isinstance(file, str) else ""
    with suppress(KeyError):  # Its parent may be out of `sys.modules`.
        return next(iter(names.get("__path__") or ()), "")
    return ""


def _module_of_start(game: Game[Any]) -> str:
    return str(getattr(game.start, "__module__", ""))


def _entry_of(game: Game[Any]) -> tuple[str, str]:
    """Return the module and the name that hold the game, or else `__main__`, which passed it."""
    package = _module_of_start(game).partition(".")[0]
    holders = [
        (name, attribute)
        for name, module in list(sys.modules.items())
        if name != "__main__" and isinstance(module, ModuleType)
        for attribute, value in vars(module).items()
        if value is game
    ]
    if holders:
        return min(holders, key=lambda each: (each[0].partition(".")[0] != package, len(each[0])))
    if not getattr(sys.modules["__main__"], "__file__", None):
        raise CommandError(f"{game.name} is in no file, so --watch cannot reload it.")
    return "__main__", ""
