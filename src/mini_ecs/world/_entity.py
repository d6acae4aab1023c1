"""What an entity is, and the one rule that a component class can opt into."""

from typing import NewType

Entity = NewType("Entity", int)
"""The id of a thing in a world: never 0, never reused, and ascending in spawn order."""


class Unique:
    """Base of a component that at most one entity in a world holds."""

    __slots__ = ()


def plain_id(entity: Entity) -> Entity:
    """The id as a Python int. One taken from `Chunk.entities` is a numpy integer."""
    return Entity(int(entity))
