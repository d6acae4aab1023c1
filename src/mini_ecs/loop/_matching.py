"""Telling which of today's systems is which of an earlier version's."""

import re
from collections.abc import Mapping, Sized
from itertools import islice
from typing import Final, TypeAlias

from mini_ecs.state import layout, parts

Outline: TypeAlias = Mapping[str, str]
"""Some of the plain values that a system was set up with, as text, by their paths in it."""

_MOST_VALUES: Final = 24
_MOST_PARTS: Final = 200
_NOT_ITS_KIND = re.compile(r"^\w+'*, | #\d+")  # its phase, and its number among its like


def outline(system: object) -> Outline:
    """Return the first few plain values in a system, the nearest first."""
    found: dict[str, str] = {}
    waiting = [("", system)]
    for path, value in islice(waiting, _MOST_PARTS):  # grows as it goes
        role = layout(type(value)).role
        if role == "atom" and len(found) < _MOST_VALUES:
            found[path.removeprefix(".")] = ascii(value)[:60]
        elif role in ("object", "value", "code") and not _is_long(value):
            held = parts(value)
            if role == "code":
                held = {step: each for step, each in held.items() if step not in _OF_ANY_FUNCTION}
            waiting += [
                (path + step, each) for step, each in held.items() if type(each) is not bytes
            ]
    return found


_OF_ANY_FUNCTION = (".name", ".keywords")


def match_systems(earlier: Mapping[str, Outline], present: Mapping[str, Outline]) -> dict[str, str]:
    """Return the present name of each earlier system that still has one.

    Names are such as "Fixed, Spawner #2". Among systems of one class, those that were set up most
    alike are paired first. A number may have been retuned, but other values say what a system is
    for, so two that differ in one are paired only if they have one name.
    """
    by_kind: dict[str, list[str]] = {}
    for name in present:
        by_kind.setdefault(_NOT_ITS_KIND.sub("", name), []).append(name)
    ranked = []
    for old, values in earlier.items():
        for new in by_kind.get(_NOT_ITS_KIND.sub("", old), ()):
            pairs = [
                (text, present[new][path]) for path, text in values.items() if path in present[new]
            ]
            differing = [was for was, now in pairs if was != now]
            words = sum(text[0] not in "-0123456789" for text in differing if text)
            if old == new or not words:
                ranked.append(((words, len(differing), old != new), old, new))
    matched: dict[str, str] = {}
    taken = set()
    for _, old, new in sorted(ranked, key=lambda each: each[0]):
        if old not in matched and new not in taken:
            matched[old] = new
            taken.add(new)
    return matched


def _is_long(value: object) -> bool:
    contents = layout(type(value)).contents
    return (
        contents is not None
        and isinstance(value, Sized)
        and getattr(value, "size", len(value)) > _MOST_PARTS
    )
