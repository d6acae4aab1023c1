"""Coins, keys, and the doors that keys open."""

from dataclasses import dataclass

from mini_ecs import Context, Entity
from mini_ecs.collision import Box, Touch
from mini_platformer.cues import Moment, cue
from mini_platformer.player import Player
from mini_platformer.progress import Progress
from mini_platformer.tags import Rules


@dataclass(frozen=True, slots=True)
class Coin:
    """Adds one to the score."""


@dataclass(frozen=True, slots=True)
class Key:
    """Opens any one door."""


@dataclass(frozen=True, slots=True)
class Door:
    """Vanishes when the player comes up to it with a key."""


def take_coin(ctx: Context[Rules], touch: Touch[Player, Coin]) -> None:
    ctx.world.unique(Progress).coins += 1
    cue(ctx.world, Moment.COIN, ctx.world.get(touch.second_entity, Box))
    ctx.world.despawn(touch.second_entity)


def take_key(ctx: Context[Rules], touch: Touch[Player, Key]) -> None:
    ctx.world.unique(Progress).keys += 1
    cue(ctx.world, Moment.KEY, ctx.world.get(touch.second_entity, Box))
    ctx.world.despawn(touch.second_entity)


def open_doors(ctx: Context[Rules]) -> None:
    """A door is solid, so nothing ever overlaps it: the player reaches out a little."""
    world = ctx.world
    progress = world.unique(Progress)
    box = world.get(world.unique_entity(Player), Box)
    reach = Box(box.x - 2, box.y - 2, box.width + 4, box.height + 4)
    for door, frame in world.query(Entity, Box).having(Door):
        if progress.keys and reach.overlaps(frame):
            progress.keys -= 1
            cue(world, Moment.DOOR, frame)
            world.despawn(door)
