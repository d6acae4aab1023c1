"""Components and events for the world's tests."""

from dataclasses import dataclass

from mini_ecs import F32, I32, U8, Packed, Unique, Visual, default


@dataclass(slots=True)
class Position:
    x: float = 0.0
    y: float = 0.0


@dataclass(slots=True)
class Velocity:
    x: float = 0.0
    y: float = 0.0


@dataclass(slots=True)
class Health:
    points: int = 3


@dataclass(frozen=True, slots=True)
class Flag:
    pass


@dataclass(frozen=True, slots=True)
class Glow(Visual):
    pass


@dataclass(slots=True)
class Score(Unique):
    points: int = 0


@dataclass(frozen=True)
class Hit:
    damage: int = 1


@dataclass(frozen=True)
class Critical(Hit):
    pass


class Spark(Packed):
    x: F32
    life: F32 = default(1.0)


class Count(Packed):
    total: I32 = default(0)
    small: U8 = default(0)
