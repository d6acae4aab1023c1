"""Looking inside the value of a system's field: what it holds, and whether it has changed."""

import inspect
from collections.abc import Collection, Iterator, Sequence
from functools import partial
from types import MethodType
from typing import Any, Final

from mini_ecs.systems._static import attributes
from mini_ecs.world import Query
from mini_ecs.world._internal import field_digest, fingerprint, is_service, is_service_class, nature

_PLAIN: Final = frozenset({type(None), bool, int, float, str})
# Paths grow with depth, so a linked list must not be followed to its end.
_MAX_DEPTH: Final = 8


def is_code(value: object) -> bool:
    """Whether this is a function, a method or a class."""
    return inspect.isroutine(value) or isinstance(value, type | partial)


def nested_objects(value: object, systems: Collection[int]) -> dict[str, object]:
    """Return what attributes and tuples lead to, under paths such as "stats.best.0"."""
    found: dict[str, object] = {}
    seen = {id(value)}
    waiting = [] if id(value) in systems else [("", value)]
    for prefix, holder in waiting:  # grows as it goes
        parts: dict[Any, object] = {}
        if isinstance(holder, tuple):
            parts = {} if _PLAIN.issuperset(map(type, holder)) else dict(enumerate(holder))
        elif nature(type(holder)) == "object" and not is_service(holder):
            parts = attributes(holder)
        for step, part in parts.items():
            if nature(type(part)) not in ("atom", "handle") and id(part) not in seen:
                seen.add(id(part))
                if not isinstance(part, tuple):
                    found[f"{prefix}{step}"] = part
                if prefix.count(".") + 1 < _MAX_DEPTH and id(part) not in systems:
                    waiting.append((f"{prefix}{step}.", part))
    return found


def follow(value: object, path: str) -> object:
    """Return what a path from `nested_objects` leads to, or None."""
    for step in path.split("."):
        if isinstance(value, tuple) and step.isdecimal():
            value = value[int(step)] if int(step) < len(value) else None
        else:
            value = getattr(value, step, None)
    return value


def mutable_parts(value: object, systems: Collection[int]) -> dict[int, object]:
    """Return, by id, a value and the objects inside it, less handles and frozen ones.

    It does not look inside a system, whose fields are saved under its own name.
    """
    found: dict[int, object] = {}
    waiting = [value]
    while waiting:
        each = waiting.pop()
        key = id(each)
        if not (nature(type(each)) == "atom" or key in found or is_service(each)):
            found[key] = each
            parts = None if key in systems else _parts(each)
            if parts and not _PLAIN.issuperset(map(type, parts)):
                waiting += parts
    return {key: each for key, each in found.items() if key in systems or not _is_frozen(each)}


def is_unchanged(before: object, after: object) -> bool:
    """Whether two copies hold the same data and code, in the same order. Handles are all alike."""
    return all(_alike(old, new) for old, new in _differences(before, after))


def switched_service(before: object, after: object) -> object | None:
    """Return a query, tile grid or the like in `after` that has taken the place of another."""
    for old, new in _differences(before, after):
        if isinstance(old, Query) and isinstance(new, Query):
            return new
        if _decides_state(old) and _decides_state(new) and fingerprint(old) != fingerprint(new):
            return new
    return None


def _differences(before: object, after: object) -> Iterator[tuple[object, object]]:
    """Yield the parts that stand in one place in two values, and are not one object."""
    seen: set[tuple[int, int]] = set()
    waiting = [(before, after)]
    while waiting:
        old, new = waiting.pop()
        if old is new or (id(old), id(new)) in seen:
            continue
        seen.add((id(old), id(new)))
        parts = None if is_code(old) else _parts(old)
        others = _parts(new) if parts is not None and type(old) is type(new) else None
        if parts is None or others is None or len(parts) != len(others):
            yield old, new
        elif not (_PLAIN.issuperset(map(type, parts)) and parts == others):
            waiting += zip(parts, others, strict=True)


def _alike(old: object, new: object) -> bool:
    """Whether a pair from `_differences` still counts as unchanged."""
    if is_code(old) or is_code(new):
        return _function(old) == _function(new)
    if type(old) is type(new) and _parts(old) is not None:
        return False  # Their sizes differ, so neither needs a digest.
    return field_digest(old) == field_digest(new)


def _decides_state(value: object) -> bool:
    kind = type(value)
    return is_service_class(kind) and not kind.__module__.startswith("mini_ecs.pygame.")


def _is_frozen(value: object) -> bool:
    frozen = getattr(getattr(type(value), "__dataclass_params__", None), "frozen", False)
    return frozen or isinstance(value, tuple | frozenset)


def _function(value: object) -> object:
    if isinstance(value, MethodType):  # each copy is bound to its own copy of the object
        return value.__func__
    return value if is_code(value) else None


def _parts(value: Any) -> Sequence[object] | None:
    """Return the items of a container, then the names and values of its attributes."""
    if type(value) in (list, tuple):
        return list(value)
    found = nature(type(value))
    if found not in ("list", "tuple", "dict", "object") or is_service(value):
        return None
    items = [] if found == "object" else [*value, *(value.values() if found == "dict" else ())]
    named = attributes(value)
    return [*items, *named, *named.values()]
