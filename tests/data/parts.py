"""Components of every kind that a file can hold. Old fixtures name them, so only add to them."""

import random
from collections import deque
from dataclasses import dataclass, field
from enum import Enum, Flag, auto
from typing import Annotated, NamedTuple

import numpy as np
import pydantic
import pygame
from numpy.typing import NDArray

from mini_ecs import F32, U8, Entity, Packed, Unique, World, default
from mini_ecs.data import SaveFormat


class Mood(Enum):
    CALM = auto()
    ANGRY = auto()


class Powers(Flag):
    FLY = auto()
    SWIM = auto()


class Cell(NamedTuple):
    x: int
    y: int


@dataclass(slots=True)
class Health:
    points: Annotated[int, pydantic.Field(ge=0)] = 10
    regen: float = 0.0


@dataclass
class Squad:
    members: list[Entity] = field(default_factory=list)
    posts: dict[Cell, Entity] = field(default_factory=dict)
    mood: Mood = Mood.CALM
    powers: Powers = Powers.FLY


@dataclass
class Motion:
    velocity: pygame.Vector2
    area: pygame.Rect
    tint: pygame.Color


@dataclass
class Dice(Unique):
    plain: random.Random
    fast: np.random.Generator


@dataclass
class Odds:
    grid: NDArray[np.int16]
    blob: bytes
    seen: set[str]
    trail: deque[tuple[float, float]]
    backup: Health | None
    total: int = field(init=False, default=0)


class Name(pydantic.BaseModel):
    text: str


class Spark(Packed):
    x: F32
    heat: U8 = default(3)


class Boss:
    pass


@dataclass
class Picture:
    image: pygame.Surface


KINDS = (Health, Squad, Motion, Dice, Odds, Name, Spark, Boss, Mood, Cell)
FORMAT = SaveFormat({kind.__name__.lower(): kind for kind in KINDS}, skip=[Picture])


def rich_world():
    world = World()
    world.despawn(world.spawn())
    scout = world.spawn(Health(3, float("inf")), Name(text="Zoë"), Mood.ANGRY, Cell(1, -2))
    guard = world.spawn(Health(regen=-0.0), Spark(float("nan")), owner=scout)
    world.spawn(Boss(), Squad([guard, scout], {Cell(0, 1): guard}, Mood.ANGRY, ~Powers(0)))
    velocity = pygame.Vector2(0.1, float("-inf"))
    world.spawn(Motion(velocity, pygame.Rect(1, 2, 3, 4), pygame.Color(5, 6, 7, 8)), owner=guard)
    odds = Odds(np.array([[1, 2], [3, 4]], np.int16), b"\xff\0", {"a"}, deque([(1.5, 2)]), Health())
    odds.total = 9
    world.spawn(odds)
    world.set_unique(Dice(random.Random(7), np.random.default_rng(7)))
    world.spawn_many(3, Spark(0), Boss())[Spark.x] = [0.1, 0.2, 0.3]
    world.despawn(world.spawn())
    return world
