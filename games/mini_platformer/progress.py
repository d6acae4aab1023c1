"""The tally of a run, and the goal that ends it."""

from dataclasses import dataclass

from mini_ecs import Context, Unique, World
from mini_ecs.collision import Box, Touch
from mini_platformer.cues import Moment, cue
from mini_platformer.physics import Body
from mini_platformer.player import Player
from mini_platformer.tags import Rules


@dataclass(slots=True)
class Progress(Unique):
    all_coins: int
    coins: int = 0
    keys: int = 0
    deaths: int = 0
    seconds: float = 0.0
    won: bool = False


@dataclass(frozen=True, slots=True)
class Goal:
    """Wins the level."""


def playing(world: World) -> bool:
    return not world.unique(Progress).won


def keep_time(ctx: Context[Rules]) -> None:
    ctx.world.unique(Progress).seconds += ctx.dt


def reach_goal(ctx: Context[Rules], touch: Touch[Player, Goal]) -> None:
    world = ctx.world
    if world.has(touch.first_entity, Body):
        world.unique(Progress).won = True
        cue(world, Moment.WIN, world.get(touch.second_entity, Box))
