"""The paths by which a save names places, such as `Fixed, Spawner.dice` or `items:RACK[1]`."""

import re
from collections.abc import Container, Iterator

from mini_ecs.state import Places

_STEP = re.compile(r"[.\[']|$")
_MODULE = re.compile(r"^[\w.-]+:")


def beginnings(path: str) -> Iterator[str]:
    """Yield the path, and then that of each object on the way to it, the nearest first."""
    for step in reversed(list(_STEP.finditer(path[:1000]))):
        yield path[: step.start()]


def root_of(path: str, names: Container[str]) -> str | None:
    """Return the name of the system that a place is in."""
    return next((each for each in beginnings(path) if each in names), None)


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
