"""The checksums of format 1, computed by the rules of mini_ecs 0.1.0, which wrote them.

Those rules counted sprites, and saw less inside other values than today's do. Stored replays hold
their results, so nothing here may change.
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

# By name, since this package does not import pygame. The classes have more fields now.
_VISUAL_FIELDS = {
    "Sprite": ("image", "layer", "offset", "flip_x", "flip_y", "visible"),
    "Animation": ("clip", "time", "speed"),
}
_FLAT = {"pygame": {"Vector2", "Vector3", "Rect", "FRect", "Color"}, "numpy": {"ndarray"}}
_LIVE_PACKAGES = tuple(f"mini_ecs.{name}." for name in ("world", "systems", "loop", "pygame"))
_CONTAINERS = (tuple, set, frozenset, list, deque, dict, bytearray, array.array, random.Random)


def matches_format1(world: World, ignore: Collection[type], expected: str) -> bool:
    """Whether format 1 would have stored `expected` for this world."""
    # A game may since have dropped its sprites from `ignore`, or made a class `Visual`.
    visuals = [kind for kind in world.stats().components if issubclass(kind, Visual)]
    new_visuals = [kind for kind in visuals if _visual_base(kind) is None]
    return any(
        checksum_with(world, {*ignore, *left_out}, _text) == expected
        for left_out in dict.fromkeys([tuple(visuals), tuple(new_visuals)])
    )


def _text(value: Any, path: tuple[int, ...] = ()) -> str:
    kind = type(value)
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
    if hasattr(value, "_checksummed"):
        described: Mapping[str, object] = value._checksummed()
        return described
    names = attribute_names(value)
    if (base := _visual_base(type(value))) is not None:
        added = {field.name for field in dataclasses.fields(base)}
        added -= set(_VISUAL_FIELDS[base.__name__])
        names = [name for name in names if name not in added]
    return {name: getattr(value, name) for name in names}


@per_class
def _visual_base(kind: type) -> type | None:
    """`Sprite` or `Animation`, if this class is one of them or a game's subclass."""
    ours = (base for base in kind.__mro__ if base.__module__.startswith("mini_ecs.pygame."))
    return next((base for base in ours if base.__name__ in _VISUAL_FIELDS), None)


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
