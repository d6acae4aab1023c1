"""What an entity is, and the rules that a component class can opt into."""

from dataclasses import dataclass
from typing import NewType

Entity = NewType("Entity", int)
"""The id of a thing in a world: never 0, never reused, and ascending in spawn order."""


class Unique:
    """Base of a component that at most one entity in a world holds."""

    __slots__ = ()


class Visual:
    """Base of a component that is only for show, such as a sprite.

    Any phase may add, change or remove one. A restore brings it back with its entity, but no
    checksum sees it, and a save leaves it out unless it knows how to hold it.
    """

    __slots__ = ()


class Bookkeeping:
    """Base of a private component of the library. No game queries it, so it splits no chunk."""

    __slots__ = ()


@dataclass(frozen=True, slots=True)
class Disabled:
    """The private component of an entity that queries pass over."""

    itself: bool  # rather than only through an owner


def plain_id(entity: Entity) -> Entity:
    """The id as a Python int. One taken from `Chunk.entities` is a numpy integer."""
    return Entity(int(entity))
