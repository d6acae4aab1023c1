"""What messages and snapshots call users' functions and systems."""

from functools import partial


def name_of(thing: object) -> str:
    """Return the name that a system, function, coroutine or class goes by in its user's code."""
    if isinstance(thing, partial):
        return name_of(thing.func)
    name = getattr(thing, "__qualname__", None)
    if not isinstance(name, str):
        name = type(thing).__qualname__
    return name.rpartition("<locals>.")[2]
