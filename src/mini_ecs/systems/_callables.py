"""Looking at users' functions and systems, to name them in messages and to refuse misfits."""

import inspect
from collections.abc import Callable
from functools import partial


def name_of(thing: object) -> str:
    """Return the name that a system, function, coroutine or class goes by in its user's code."""
    if isinstance(thing, partial):
        return name_of(thing.func)
    name = getattr(thing, "__qualname__", None)
    if not isinstance(name, str):
        name = type(thing).__qualname__
    return name.rpartition("<locals>.")[2]


def underlying(function: Callable[..., object]) -> Callable[..., object]:
    """Return the function whose code runs when `function` is called."""
    while isinstance(function, partial):
        function = function.func
    return function if inspect.isroutine(function) else type(function).__call__


def is_resumable(function: Callable[..., object]) -> bool:
    """Whether calling `function` makes a generator or coroutine, and runs none of its body."""
    function = underlying(function)
    return (
        inspect.isgeneratorfunction(function)
        or inspect.iscoroutinefunction(function)
        or inspect.isasyncgenfunction(function)
    )
