"""The components and the events: all that a save holds, and all that the rules tell the view."""

import random
from dataclasses import dataclass, field
from enum import Enum
from typing import Literal

from mini_ecs import F64, I32, Packed, Unique
from mini_ecs.collision import Box, PackedBox
from mini_ecs.data import SaveFormat

DAWN = 180  # seconds


class Upgrade(Enum):
    POWER = "Bolts hit harder"
    HASTE = "Shoot more often"
    FAN = "One more bolt in each shot"
    PIERCE = "Bolts strike more monsters"
    FLARE = "A wider ring of fire, every three seconds"
    BOOTS = "Run faster"
    MAGNET = "Draw gems from further away"
    HEART = "One more heart, and heal them all"


@dataclass(slots=True)
class Night(Unique):
    dice: random.Random
    outcome: Literal["playing", "won", "lost"] = "playing"
    seconds: float = 0
    kills: int = 0
    gems: int = 0
    taken: list[Upgrade] = field(default_factory=list)
    offers: list[Upgrade] = field(default_factory=list)  # the choice that the player owes

    def gems_needed(self) -> int:
        return 4 + 4 * len(self.taken) + len(self.taken) ** 2 // 2

    def hearts(self) -> int:
        return 5 + self.taken.count(Upgrade.HEART)


@dataclass(slots=True)
class Hero:
    player: int
    devices: list[int]  # indices into DEVICES
    health: int
    heading: tuple[float, float] = (0, 0)
    aim: tuple[float, float] = (1, 0)
    stick_took_over_at: tuple[float, float] | None = (0, 0)  # the pointer; None while it aims
    next_shot: float = 0  # this and the next two are times of the night
    dashed_at: float = -9
    safe_until: float = 0
    apart: bool = False  # whether its player has a machine to themselves, and so every device


class Monster(Packed):
    speed: F64
    health: I32


class Bolt(Packed):
    dx: F64
    dy: F64
    strikes: I32


class Gem(Packed):
    dropped_at: F64


@dataclass(frozen=True)
class Choose:
    upgrade: Upgrade


@dataclass(frozen=True)
class Arrive:
    """A second player, who has a keyboard and pads of their own."""


@dataclass(frozen=True)
class Flare:
    at: tuple[float, float]
    radius: int


@dataclass(frozen=True)
class Hit:
    at: tuple[float, float]
    damage: int
    fatal: bool


@dataclass(frozen=True)
class Sound:
    name: str


SAVES = SaveFormat(
    {"night": Night, "hero": Hero, "monster": Monster, "bolt": Bolt, "gem": Gem}
    | {"box": Box, "packed_box": PackedBox}
)
