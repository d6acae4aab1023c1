"""Enemies: a beetle is an `Enemy` with a `Patrol`, and a wasp is one with a `Route`."""

from dataclasses import dataclass
from typing import Annotated, Literal

from pydantic import Field

from mini_ecs import Context
from mini_ecs.collision import Box, RayHit, Space, Touch
from mini_platformer.actions import Action
from mini_platformer.cues import Moment, cue
from mini_platformer.jumping import launch
from mini_platformer.lives import kill
from mini_platformer.physics import Body
from mini_platformer.player import Player
from mini_platformer.tags import Rules


@dataclass(frozen=True, slots=True)
class Enemy:
    """Deadly from the side or from below, and squashed from above."""


@dataclass(slots=True)
class Patrol:
    """Walks until a wall or a ledge, then turns round."""

    speed: Annotated[float, Field(ge=0, le=1000)] = 28.0
    direction: Literal[-1, 1] = -1


def patrol(ctx: Context[Rules]) -> None:
    space = ctx.static.space
    for walk, body, box in ctx.world.query(Patrol, Body, Box):
        nose = box.right + 1 if walk.direction > 0 else box.x - 1
        # A ray straight down past its nose starts inside a wall, or misses over a ledge.
        floor = space.raycast(nose, box.bottom - 2, 0, 4) or _downhill(space, box, nose)
        if body.grounded and (floor is None or floor.fraction == 0):
            walk.direction = -1 if walk.direction > 0 else 1
        body.vx = walk.direction * walk.speed


def _downhill(space: Space, box: Box, nose: float) -> RayHit | None:
    """A box stands on its uphill corner, so on a slope the floor at its nose is further down."""
    tail = box.x + box.right - nose
    rays = [space.raycast(x, box.bottom - 2, 0, box.width + 4) for x in (nose, tail)]
    return rays[0] if any(ray and ray.exact_normal[0] for ray in rays) else None


def remember_feet(ctx: Context[Rules]) -> None:
    for player, box in ctx.world.query(Player, Box):
        player.last_bottom = box.bottom


def meet_enemy(ctx: Context[Rules], touch: Touch[Player, Enemy]) -> None:
    world, tuning = ctx.world, ctx.static.tuning
    player, body = touch.first, world.try_get(touch.first_entity, Body)
    if body is None:  # The player is dying.
        return
    enemy = world.get(touch.second_entity, Box)
    # Judged by where the feet came from, not by speed, so one landing can squash two enemies.
    if player.last_bottom > enemy.center[1]:
        kill(ctx, touch.first_entity)
        return
    held = ctx.input.held(Action.JUMP)
    launch(player, body, tuning.jump_speed if held else tuning.stomp_speed, cuttable=held)
    cue(world, Moment.STOMP, enemy)
    world.despawn(touch.second_entity)
