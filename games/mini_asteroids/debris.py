"""Tens of thousands of packed specks. They are only for show, so they have their own world."""

from dataclasses import dataclass, field

import numpy as np
import pygame

from mini_asteroids.ship import Ship
from mini_asteroids.space import HEIGHT, WIDTH, Body, heading
from mini_asteroids.tally import Blast
from mini_ecs import F32, Base, Context, Late, Packed, World, default
from mini_ecs.pygame import Position, draw_particles

_DUST = ("#151226", "#201b3c", "#2b2450", "#433a78", "#6a56a0", "#9d84c8", "#d3f0f7", "#ffffff")
_FIRE = ("#24121f", "#402734", "#922a43", "#dc3f45", "#f2812f", "#e9a23b", "#ffd04a", "#fff1cf")
_SPECKS_PER_PIXEL = 250  # of a blast's radius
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


@dataclass(slots=True)
class Debris:
    world: World = field(default_factory=World)
    dice: np.random.Generator = field(default_factory=lambda: np.random.default_rng(0))

    def scatter(self, count: int, source: Speck, speed: float, *marks: Hot) -> None:
        """Throw specks in every direction from a source, which gives their drift and their fade."""
        chunk = self.world.spawn_many(count, source, *marks)
        angle = self.dice.uniform(0, 2 * np.pi, count)
        pace = speed * self.dice.random(count) ** 1.5
        chunk[Speck.vx] = source.vx + pace * np.cos(angle)
        chunk[Speck.vy] = source.vy + pace * np.sin(angle)
        chunk[Speck.fade] = source.fade * self.dice.uniform(1, 5, count)


def burst(ctx: Context[Base], blast: Blast) -> None:
    debris, count = ctx.data(Debris), int(blast.radius * _SPECKS_PER_PIXEL)
    source = Speck(blast.x, blast.y, blast.vx, blast.vy, fade=0.7)
    debris.scatter(count, source, 60 + 3 * blast.radius, *([Hot()] if blast.hot else []))
    source.fade = 5
    debris.scatter(count // 8, source, 6 * blast.radius, Hot())


def exhaust(ctx: Context[Base]) -> None:
    for ship, body, at in ctx.world.query(Ship, Body, Position):
        if ship.thrusting:
            x, y = heading(body.angle, -1)
            source = Speck(at.x + 6 * x, at.y + 6 * y, body.vx + 170 * x, body.vy + 170 * y, fade=9)
            ctx.data(Debris).scatter(int(_EXHAUST_PER_SECOND * ctx.dt), source, 45, Hot())


def fly(ctx: Context[Base]) -> None:
    for chunk in ctx.data(Debris).world.query(Speck).chunks():
        for place, speed, size in ((Speck.x, Speck.vx, WIDTH), (Speck.y, Speck.vy, HEIGHT)):
            chunk[place] += chunk[speed] * ctx.dt
            chunk[place] -= size * np.floor(chunk[place] / size)  # several times faster than %
            chunk[speed] *= 0.6**ctx.dt
        chunk[Speck.glow] -= chunk[Speck.fade] * ctx.dt
        chunk.despawn(chunk[Speck.glow] <= 0)


def draw_debris(ctx: Context[Late]) -> None:
    specks, screen = ctx.data(Debris).world.query(Speck), ctx.data(pygame.Surface)
    for query, palette in ((specks.without(Hot), _DUST), (specks.having(Hot), _FIRE)):
        draw_particles(query, screen, Speck.x, Speck.y, palette=palette, shade=Speck.glow)
