"""The game's own phases. The fields of each tag are what its systems read as `ctx.static`."""

from dataclasses import dataclass, field
from random import Random

from mini_ecs import Base, Fixed
from mini_ecs.collision import Space
from mini_ecs.pygame import Camera
from mini_platformer.tuning import Tuning


@dataclass
class Rules(Fixed):
    tuning: Tuning
    space: Space
    bottom: float
    """Whatever falls below this y dies."""


@dataclass
class View(Base):
    camera: Camera
    space: Space
    dice: Random = field(default_factory=lambda: Random(0))
