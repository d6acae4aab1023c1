"""The three phases. The fields of each tag are what its systems read as `ctx.static`."""

from dataclasses import dataclass, field
from random import Random

import pygame

from mini_ecs import Base, Fixed, Late, ReadOnly
from mini_ecs.collision import Space
from mini_ecs.pygame import Bindings, Camera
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


@dataclass
class Drawing(Late, ReadOnly):
    screen: pygame.Surface
    camera: Camera
    bindings: Bindings
