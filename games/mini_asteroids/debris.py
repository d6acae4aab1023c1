"""Thousands of packed specks. They are only for show, so they live in `ctx.effects`."""

from dataclasses import dataclass

import numpy as np

from mini_asteroids.ship import Ship
from mini_asteroids.space import HEIGHT, WIDTH, Body, heading
from mini_asteroids.tally import Blast
from mini_ecs import F32, Base, Context, Packed, default
from mini_ecs.motion import Position

_SPECKS_PER_PIXEL = 100  # of a blast's radius
_EXHAUST_PER_SECOND = 2400


class Speck(Packed):
    """`glow` indexes a palette, and falls by `fade` each second."""

    x: F32
    y: F32
    vx: F32 = default(0.0)
    vy: F32 = default(0.0)
    glow: F32 = default(8.0)
    fade: F32 = default(1.0)


class Hot:
    """Marks a speck of fire."""


@dataclass
class Effects(Base):
    dice: np.random.Generator


def scatter(ctx: Context[Effects], count: int, source: Speck, speed: float, *marks: Hot) -> None:
    """Throw specks in every direction from a source, which gives their drift and their fade."""
    chunk, dice = ctx.effects.spawn_many(count, source, *marks), ctx.static.dice
    angle = dice.uniform(0, 2 * np.pi, count)
    pace = speed * dice.random(count) ** 1.5
    chunk[Speck.vx] = source.vx + pace * np.cos(angle)
    chunk[Speck.vy] = source.vy + pace * np.sin(angle)
    chunk[Speck.fade] = source.fade * dice.uniform(1, 5, count)


def burst(ctx: Context[Effects], blast: Blast) -> None:
    count = int(blast.radius * _SPECKS_PER_PIXEL)
    source = Speck(blast.x, blast.y, blast.vx, blast.vy, fade=1.5)
    scatter(ctx, count, source, 60 + 3 * blast.radius, *([Hot()] if blast.hot else []))
    source.fade = 5
    scatter(ctx, count // 8, source, 6 * blast.radius, Hot())


def exhaust(ctx: Context[Effects]) -> None:
    for ship, body, at in ctx.world.query(Ship, Body, Position):
        if ship.thrusting:
            x, y = heading(body.angle, -1)
            source = Speck(at.x + 6 * x, at.y + 6 * y, body.vx + 170 * x, body.vy + 170 * y, fade=9)
            scatter(ctx, int(_EXHAUST_PER_SECOND * ctx.dt), source, 45, Hot())


def fly(ctx: Context[Effects]) -> None:
    for chunk in ctx.effects.query(Speck).chunks():
        for place, speed, size in ((Speck.x, Speck.vx, WIDTH), (Speck.y, Speck.vy, HEIGHT)):
            chunk[place] += chunk[speed] * ctx.dt
            chunk[place] -= size * np.floor(chunk[place] / size)  # several times faster than %
            chunk[speed] *= 0.6**ctx.dt
        chunk[Speck.glow] -= chunk[Speck.fade] * ctx.dt
        chunk.despawn(chunk[Speck.glow] <= 0)
