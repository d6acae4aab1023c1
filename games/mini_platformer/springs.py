"""Springs."""

from dataclasses import dataclass
from typing import Annotated

from pydantic import Field

from mini_ecs import Context
from mini_ecs.collision import Box, Touch
from mini_platformer.cues import Moment, cue
from mini_platformer.jumping import launch
from mini_platformer.physics import Body, count_down
from mini_platformer.player import Player
from mini_platformer.tags import Rules

_RECOIL_TIME = 0.25


@dataclass(slots=True)
class Spring:
    """Throws the player up at `speed`; the default reaches nearly eight tiles."""

    speed: Annotated[float, Field(ge=0, le=2000)] = 500.0
    recoil: float = 0.0
    """Seconds left of its wobble."""


def bounce(ctx: Context[Rules], touch: Touch[Player, Spring]) -> None:
    if body := ctx.world.try_get(touch.first_entity, Body):
        launch(touch.first, body, touch.second.speed, cuttable=False)
        touch.second.recoil = _RECOIL_TIME
        cue(ctx.world, Moment.SPRING, ctx.world.get(touch.second_entity, Box))


def settle_springs(ctx: Context[Rules]) -> None:
    for spring in ctx.world.query(Spring):
        spring.recoil = count_down(spring.recoil, ctx.dt)
