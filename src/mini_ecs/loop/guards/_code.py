"""A rough reading of what a system's code mentions, to choose which calls are worth watching."""

import os
from collections.abc import Iterator
from functools import cache, partial
from pathlib import Path
from types import CodeType, FunctionType, MethodType
from typing import Final, NamedTuple, TypeGuard

from mini_ecs.state import attributes, parts
from mini_ecs.systems._internal import SCRIPTS, Registry, callees

_NOT_THE_GAME: Final = (
    "<frozen ",
    os.path.dirname(os.__file__) + os.sep,
    f"{Path(__file__).parents[2]}{os.sep}",
)


class Reach(NamedTuple):
    """The names in a system's code and in the game's code that it names, and their values."""

    names: set[str]
    values: list[object]


@cache
def is_the_games(filename: str) -> bool:
    """Whether a file is the game's own source, and not Python's or an installed package's."""
    return not filename.startswith(_NOT_THE_GAME) and f"-packages{os.sep}" not in filename


def reach(registry: Registry, name: str) -> Reach:
    """Return what the system of this name may use. It can say too much, or too little."""
    waiting = [each for called, each in callees(registry) if called in (name, f"{name}()")]
    waiting += [registry.static, *(registry.script_functions.values() if name == SCRIPTS else ())]
    names, found = {"update", "__call__", "__wrapped__"}, dict[int, object]()
    while waiting:
        for value in waiting:
            found[id(value)] = value
        known = len(names)
        for function in (each for each in waiting if _is_the_games_function(each)):
            names.update(_names_in(function.__code__))
        # A new name may be that of a member of what was found earlier, so all are asked again.
        asked = found.values() if len(names) > known else waiting
        members = {id(each): each for value in asked for each in _members(value, names)}
        waiting = [each for key, each in members.items() if key not in found]
    return Reach(names, list(found.values()))


def _is_the_games_function(value: object) -> TypeGuard[FunctionType]:
    return type(value) is FunctionType and is_the_games(value.__code__.co_filename)


def _names_in(code: CodeType) -> set[str]:
    inner = [_names_in(each) for each in code.co_consts if isinstance(each, CodeType)]
    return {*code.co_names, *code.co_freevars}.union(*inner)


def _members(value: object, names: set[str]) -> Iterator[object]:
    """Yield what `value` holds under these names."""
    if _is_the_games_function(value):
        used = value.__globals__.keys() & _names_in(value.__code__)
        yield from (value.__globals__[name] for name in used)
        yield from (each for cell in value.__closure__ or () for each in parts(cell).values())
    if isinstance(value, partial):
        yield from (value.func, *value.args, *value.keywords.values())
    elif isinstance(value, MethodType):
        yield from (value.__self__, value.__func__)
    elif isinstance(value, staticmethod | classmethod | property):
        yield value.fget if isinstance(value, property) else value.__func__
    elif isinstance(value, type):
        yield from (vars(base)[n] for base in value.__mro__ for n in vars(base).keys() & names)
    elif not type(value).__module__.startswith("mini_ecs."):  # Asking for a __dict__ slows it.
        yield type(value)
        yield from (each for name, each in attributes(value).items() if name in names)
