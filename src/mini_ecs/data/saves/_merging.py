"""Joining the changes that two copies of a game have made to the same plain data."""

from typing import Any

_ABSENT = object()


def merge(base: Any, ours: Any, theirs: Any) -> tuple[Any, bool]:
    """Return `base` with both sides' changes, and whether all fitted. In a clash, ours win."""
    if _same(theirs, base) or _same(theirs, ours):
        return ours, True
    if _same(ours, base):
        return theirs, True
    sides = (ours, theirs) if base is _ABSENT else (base, ours, theirs)
    if all(isinstance(side, dict) for side in sides) and ours.get("$type") == theirs.get("$type"):
        base = {} if base is _ABSENT else base
        parts = {
            key: merge(base.get(key, _ABSENT), ours.get(key, _ABSENT), theirs.get(key, _ABSENT))
            for key in ours | theirs
        }
        table = {key: value for key, (value, _) in parts.items() if value is not _ABSENT}
        return table, all(whole for _, whole in parts.values())
    if _grew(base, ours) and _grew(base, theirs):
        return [*ours, *_beyond(ours, theirs)], True
    return ours, False


def _same(one: object, other: object) -> bool:
    return one == other or repr(one) == repr(other)  # NaN differs from itself.


def _grew(before: object, after: object) -> bool:
    """Whether a list, or a set, has only been added to."""
    if not (isinstance(before, list) and isinstance(after, list)):
        return False
    return len(after) > len(before) and not _beyond(after, before)


def _beyond(have: list[Any], items: list[Any]) -> list[Any]:
    """Return the items that `have` lacks. One that is there twice counts twice."""
    rest = list(items)
    for item in have:
        if item in rest:
            rest.remove(item)
    return rest
