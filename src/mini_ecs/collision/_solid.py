"""The components that say how an entity takes part in moves."""

from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class Solid:
    """Makes an entity's box an obstacle. A one-way solid stops only what comes from above."""

    one_way: bool = False


@dataclass(frozen=True, slots=True)
class Actor:
    """Marks an entity whose box moving solids carry and push."""
