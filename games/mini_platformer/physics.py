"""Falling and colliding, for the player and for whatever else has a body."""

from dataclasses import dataclass

from mini_ecs import Context
from mini_ecs.collision import Box
from mini_platformer.cues import Moment, cue
from mini_platformer.tags import Rules

_HARD_LANDING = 150  # A slower landing raises no dust.


@dataclass(slots=True)
class Body:
    """Moves the entity's `Box`, in pixels a second."""

    vx: float = 0.0
    vy: float = 0.0
    grounded: bool = False
    weight: float = 1.0
    """The share of gravity that it feels."""
    dropping: float = 0.0
    """Seconds left in which it falls through planks."""


def feet(box: Box) -> tuple[float, float]:
    """Return the middle of a box's bottom edge: the point by which things are placed and drawn."""
    return box.x + box.width / 2, box.bottom


def stand(box: Box, x: float, y: float) -> None:
    """Put a box's feet at a point."""
    box.teleport(x - box.width / 2, y - box.height)


def count_down(seconds: float, dt: float) -> float:
    """Return what is left of a timer. A rounding error must not make it last one more step."""
    return seconds - dt if seconds - dt > 1e-9 else 0.0


def fall(ctx: Context[Rules]) -> None:
    tuning = ctx.static.tuning
    for body in ctx.world.query(Body):
        body.vy = min(body.vy + tuning.gravity * body.weight * ctx.dt, tuning.max_fall_speed)


def move_bodies(ctx: Context[Rules]) -> None:
    space = ctx.static.space
    for box, body in ctx.world.query(Box, Body):
        hit = space.move(box, body.vx * ctx.dt, body.vy * ctx.dt, drop=body.dropping > 0)
        if hit.below and body.vy > _HARD_LANDING:
            cue(ctx.world, Moment.LAND, box)
        if hit.left or hit.right:
            body.vx = 0.0
        if hit.above or hit.below:
            body.vy = 0.0
        body.grounded = hit.below is not None
        body.dropping = count_down(body.dropping, ctx.dt)
