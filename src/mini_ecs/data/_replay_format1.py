"""The checksums of format 1, computed by the rules of mini_ecs 0.1.0, which wrote them.

Those rules counted sprites, and saw less inside other values than today's do. Stored replays hold
their results, so nothing here may change them.
"""

import array
import dataclasses
import random
import sys
from collections import deque
from collections.abc import Collection, Mapping
from hashlib import blake2b
from types import SimpleNamespace
from typing import Any

from mini_ecs.world import Visual, World
from mini_ecs.world._internal import (
    attribute_names,
    checksum_with,
    fingerprint,
    is_textual,
    nature,
    per_class,
)

# What has changed in the library's classes since. By name, as this package does not import pygame.
_ADDED = {
    "Camera": {"_tracks_a_point", "_zoom"},
    "InputState": {"aim", "events", "text"},
    "MapObject": {"layer_name"},
    "Phase": {"static"},
    "Sprite": {"anchor", "angle", "flash", "flash_color", "opacity", "scale", "teleported", "tint"},
    "TileLayer": {"_cell_size"},
    "_Tiles": {"missing"},
}
_OLD_NAMES = {"Camera": {"_remainder_x": "_spare_x", "_remainder_y": "_spare_y"}}
# Their `_checksummed` gives the attributes that they had.
_DESCRIBED = {"Clip", "Space", "SpatialHash", "TileGrid"}
# Their private parts counted, and those no longer exist. `World` counted only if subclassed.
_REBUILT = {"SaveFormat", "Snapshot", "World"}
_FLAT = {"pygame": {"Vector2", "Vector3", "Rect", "FRect", "Color"}, "numpy": {"ndarray"}}
_LIVE_PACKAGES = tuple(f"mini_ecs.{name}." for name in ("world", "systems", "loop", "pygame"))
_CONTAINERS = (tuple, set, frozenset, list, deque, dict, bytearray, array.array, random.Random)


class UnverifiableError(Exception):
    """The world holds a value whose format 1 checksum cannot be computed. It names the class."""


def matches_format1(world: World, ignore: Collection[type], expected: str) -> bool:
    """Whether format 1 would have stored `expected` for this world.

    Raises:
        UnverifiableError: It cannot be known.
    """
    # A game may since have dropped its sprites from `ignore`, or made a class `Visual`.
    visuals = [kind for kind in world.stats().components if issubclass(kind, Visual)]
    new_visuals = [kind for kind in visuals if not _our_bases(kind) & {"Sprite", "Animation"}]
    return any(
        checksum_with(world, {*ignore, *left_out}, _text) == expected
        for left_out in dict.fromkeys([tuple(visuals), tuple(new_visuals)])
    )


def _text(value: Any, path: tuple[int, ...] = ()) -> str:
    kind = type(value)
    if kind is not World and _our_bases(kind) & _REBUILT:
        raise UnverifiableError(kind.__name__)
    found = _nature(kind)
    if found == "atom":
        return fingerprint(value)
    if id(value) in path:
        return f"^{path.index(id(value))}"
    path += (id(value),)
    if found == "object":
        fields = (f"{name}={_text(part, path)}" for name, part in _attributes(value).items())
        return f"{kind.__name__}({','.join(sorted(fields))})"
    if found in ("list", "tuple"):
        return f"[{','.join([_text(item, path) for item in value])}]"
    if found == "set":
        return f"{{{','.join(sorted(_text(item, path) for item in value))}}}"
    if found == "dict":
        pairs = (f"{_text(key, path)}:{_text(item, path)}" for key, item in value.items())
        return f"{{{','.join(sorted(pairs))}}}"
    if found == "handle":
        return ascii(str(value)) if is_textual(kind) else f"<{kind.__name__}>"
    if found == "packed":
        return fingerprint(value)
    return kind.__name__ + _text(_contents(value, found), path)


@per_class
def _nature(kind: type) -> str:
    """Like `nature`, but far more classes are handles, and none is refused."""
    today = nature(kind)
    bases = [(base.__module__.partition(".")[0], base.__name__) for base in kind.__mro__]
    packages = [package for package, _ in bases]
    if today in ("atom", "packed", "model") or "BitGenerator" in (name for _, name in bases):
        return "handle" if today == "random" else today
    for package, values in _FLAT.items():
        if package in packages:
            known = today == "random" or any(name in values for _, name in bases)
            return today if known else "handle"
    if issubclass(kind, (*_CONTAINERS, type)):
        return today
    if dataclasses.is_dataclass(kind) or kind is SimpleNamespace:
        return "object"
    foreign = packages[0] in sys.stdlib_module_names or kind.__module__.startswith(_LIVE_PACKAGES)
    in_c = any(hasattr(vars(base).get("__new__"), "__self__") for base in kind.__mro__[:-1])
    return "handle" if foreign or in_c or not kind.__flags__ & (1 << 9) else "object"


def _attributes(value: Any) -> Mapping[str, object]:
    if _our_bases(type(value)) & _DESCRIBED:
        described: Mapping[str, object] = value._checksummed()
        return described
    found = {name: getattr(value, name) for name in attribute_names(value)}
    for base in _our_bases(type(value)):
        added, old_names = _ADDED.get(base, ()), _OLD_NAMES.get(base, {})
        found = {old_names.get(n, n): part for n, part in found.items() if n not in added}
    return found


@per_class
def _our_bases(kind: type) -> frozenset[str]:
    """The names of the library's classes that this one is, or derives from."""
    return frozenset(b.__name__ for b in kind.__mro__ if b.__module__.startswith("mini_ecs."))


def _contents(value: Any, found: str) -> object:
    if found == "model":
        return {**vars(value), **(value.__pydantic_extra__ or {})}
    if found == "random":
        if hasattr(value, "getstate"):
            return repr(value.getstate())
        return value.get_state() if hasattr(value, "get_state") else value.bit_generator.state
    if hasattr(value, "dtype") and not value.dtype.hasobject:
        return value.dtype.str, value.shape, blake2b(value.tobytes()).hexdigest()
    return value.tolist() if hasattr(value, "tolist") else list(value)
