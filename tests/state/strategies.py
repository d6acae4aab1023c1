"""Random component values, and an exact description to compare them by."""

from dataclasses import dataclass

import pygame
from hypothesis import strategies as st

from mini_ecs import Packed
from mini_ecs.state import attributes
from tests.state.values import Holder, Mood, Pair, Slotted, Team


@dataclass(frozen=True, slots=True)
class Sealed:
    value: object


def irregular(value, how):
    """An object with an extra attribute, or without one of its own."""
    result = Slotted(value, value) if how == "unset" else Holder(value)
    if how in ("extra", "renamed"):
        result.extra = 1
    if how != "extra":
        delattr(result, "a1" if how == "unset" else "value")
    return result


SURFACES = [pygame.Surface((1, 1)), pygame.Surface((1, 1))]
NUMBERS = st.sampled_from([0, 0.0, -0.0, 1, 1.0, True, 0.5, float("nan"), 2**60 + 1, 2.0**60])
ATOMS = NUMBERS | st.sampled_from([None, "", "a", *Mood, *SURFACES])
LEAVES = [
    NUMBERS,
    ATOMS,
    st.none() | st.tuples(NUMBERS, NUMBERS),
    st.builds(pygame.Vector2, NUMBERS, NUMBERS),
    st.builds(pygame.Color, *[st.integers(0, 1)] * 4),
    st.builds(pygame.FRect, *[st.sampled_from([0, 0.1])] * 4),
    st.sets(st.integers(0, 3)),
]
WRAPPERS = [
    lambda inner: st.lists(inner, max_size=2),
    lambda inner: st.dictionaries(st.sampled_from("ab"), inner),
    lambda inner: st.none() | inner,
    lambda inner: st.builds(Pair, inner, ATOMS),
    lambda inner: st.builds(Slotted, inner, NUMBERS),
    lambda inner: st.builds(Holder, inner),
    lambda inner: st.builds(Sealed, inner),
    lambda inner: st.builds(Team, inner),
    lambda inner: (
        st.builds(Holder, inner)
        | st.builds(irregular, inner, st.sampled_from(["extra", "missing", "renamed", "unset"]))
    ),
]


@st.composite
def kinds_of_value(draw):
    """A strategy for values that are alike, as those of one field are."""
    strategy = draw(st.sampled_from(LEAVES))
    for wrap in draw(st.lists(st.sampled_from(WRAPPERS), max_size=3)):
        strategy = wrap(strategy)
    return strategy


VALUES = kinds_of_value().flatmap(lambda strategy: strategy)


def columns():
    return kinds_of_value().flatmap(lambda each: st.lists(each, min_size=1, max_size=5))


def describe(value, seen):
    """The exact types and bits of a value, and which of its mutable parts are the same object."""
    kind = type(value)
    if kind is pygame.Surface:
        return id(value)
    if kind in (int, float, bool, str, Mood) or value is None or isinstance(value, Packed):
        return repr(value)
    if not isinstance(value, tuple | Sealed):
        if id(value) in seen:
            return f"object {seen[id(value)]}"
        seen[id(value)] = len(seen)
    if kind is dict:
        return [(key, describe(item, seen)) for key, item in value.items()]
    if hasattr(value, "__len__"):
        return kind, [describe(item, seen) for item in (sorted(value) if kind is set else value)]
    return kind, [(n, describe(getattr(value, n), seen)) for n in sorted(attributes(value))]


def describe_world(world):
    seen = {}
    return [
        (entity, world.owner(entity), [describe(each, seen) for each in world.components(entity)])
        for entity in world
    ]
