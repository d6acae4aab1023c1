"""The ship and its gun."""

import math
from dataclasses import dataclass
from enum import Enum, auto
from typing import Annotated

from pydantic import Field

from mini_asteroids.rocks import Rock
from mini_asteroids.space import HEIGHT, WIDTH, Body, heading, within
from mini_asteroids.tally import Tally
from mini_ecs import Context, Entity, Fixed, Unique
from mini_ecs.motion import Position

Amount = Annotated[float, Field(ge=0, le=10_000)]

ROOM = 70  # between a new ship and the nearest rock
_RADIUS = 6
# The middle is tried first.
_SPAWN_POINTS = [(WIDTH * x / 6, HEIGHT * y / 4) for x in (3, 2, 4, 1, 5) for y in (2, 1, 3)]


class Action(Enum):
    LEFT = auto()
    RIGHT = auto()
    THRUST = auto()
    FIRE = auto()
    RESTART = auto()
    PAUSE = auto()


class Mode(Enum):
    PLAY = auto()
    PAUSED = auto()


@dataclass(frozen=True, slots=True)
class Tuning:
    """Lengths are pixels, times are seconds and angles are radians."""

    turn_speed: Amount = 4.2
    thrust: Amount = 260
    drag: Annotated[float, Field(ge=0, le=10)] = 0.6
    cooldown: Amount = 0.18
    bullet_speed: Amount = 380
    bullet_time: Amount = 0.8
    respawn_time: Amount = 1.5


@dataclass
class Rules(Fixed):
    tuning: Tuning


@dataclass(slots=True)
class Ship(Unique):
    thrusting: bool = False
    cooldown: float = 0.0


@dataclass(slots=True)
class Bullet:
    seconds_left: float


def steer(ctx: Context[Rules]) -> None:
    tuning = ctx.static.tuning
    for ship, body in ctx.world.query(Ship, Body):
        body.spin = tuning.turn_speed * ctx.input.axis(Action.LEFT, Action.RIGHT)
        ship.thrusting = ctx.input.held(Action.THRUST)
        ax, ay = heading(body.angle, tuning.thrust * ctx.input.strength(Action.THRUST))
        body.vx += (ax - body.vx * tuning.drag) * ctx.dt
        body.vy += (ay - body.vy * tuning.drag) * ctx.dt


def fire(ctx: Context[Rules]) -> None:
    tuning = ctx.static.tuning
    for ship, body, at in ctx.world.query(Ship, Body, Position):
        ship.cooldown = max(0.0, ship.cooldown - ctx.dt)
        if not ship.cooldown and (ctx.input.held(Action.FIRE) or ctx.input.pressed(Action.FIRE)):
            ship.cooldown = tuning.cooldown
            x, y = heading(body.angle, 1)
            shot = Body(2, body.vx + x * tuning.bullet_speed, body.vy + y * tuning.bullet_speed)
            ctx.world.spawn(Position(at.x + 9 * x, at.y + 9 * y), shot, Bullet(tuning.bullet_time))


def age_bullets(ctx: Context[Rules]) -> None:
    for entity, bullet in ctx.world.query(Entity, Bullet):
        bullet.seconds_left -= ctx.dt
        if bullet.seconds_left <= 0:
            ctx.world.despawn(entity)


def respawn(ctx: Context[Rules]) -> None:
    """Bring the ship back where there is room, or wait until there is."""
    world = ctx.world
    tally = world.unique(Tally)
    tally.respawn_in = max(0.0, tally.respawn_in - ctx.dt)
    if world.try_unique(Ship) or tally.respawn_in or not tally.lives:
        return
    rocks = world.query(Position, Body).having(Rock)
    for point in (Position(x, y) for x, y in _SPAWN_POINTS):
        if not any(within(ROOM + body.radius, point, at) for at, body in rocks):
            world.spawn(point, Body(_RADIUS, angle=-math.pi / 2), Ship())
            return
