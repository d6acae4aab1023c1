"""The paths by which a save names places, such as `Fixed, Spawner.dice` or `items:RACK[1]`."""

import re
from collections.abc import Container

from mini_ecs.state import Places

_STEP = re.compile(r"[.\[']|$")
_MODULE = re.compile(r"^[\w.-]+:")


def root_of(path: str, names: Container[str]) -> str | None:
    """Return the name of the system that a place is in."""
    cuts = reversed([step.start() for step in _STEP.finditer(path[:1000])])
    return next((path[:cut] for cut in cuts if path[:cut] in names), None)


def without_module(path: str) -> str:
    """Return the path that a module's object has wherever it is defined."""
    return _MODULE.sub("", path)


def has_index(path: str) -> bool:
    """Whether a place is in a list, where another item may come to be."""
    return re.search(r"\[#?\d+\]", path) is not None


def follow(places: Places, path: str) -> object:
    """Find a place whose holder may have come to be known by another path first."""
    if (found := places.by_path.get(path)) is not None:
        return found
    if (holder := root_of(path, places.by_path)) is None:
        return None
    first = f"{places.path_of(places.by_path[holder])}{path[len(holder) :]}"
    return None if first == path else follow(places, first)
