"""Spikes and pits, dying, and coming back at a checkpoint."""

from dataclasses import dataclass

from mini_ecs import Context, Entity, Unique
from mini_ecs.collision import Actor, Box, Sensor, Touch
from mini_platformer.cues import Moment, cue
from mini_platformer.physics import Body, count_down, feet, stand
from mini_platformer.player import Player
from mini_platformer.progress import Progress
from mini_platformer.tags import Rules


@dataclass(frozen=True, slots=True)
class Hazard:
    """Deadly from every side."""


@dataclass(frozen=True, slots=True)
class Checkpoint:
    """Becomes the player's `Home` when touched."""


@dataclass(frozen=True, slots=True)
class Home(Unique):
    """Where the player's feet return to."""

    x: float
    y: float


@dataclass(slots=True)
class Dying:
    seconds_left: float


def kill(ctx: Context[Rules], entity: Entity) -> None:
    """Despawn an enemy, or start the player's death. Without a `Body`, nothing moves it."""
    world = ctx.world
    if not world.has(entity, Player):
        world.despawn(entity)
    elif not world.has(entity, Dying):
        for kind in (Body, Sensor, Actor):
            world.remove(entity, kind)
        world.add(entity, Dying(ctx.static.tuning.respawn_time))
        world.unique(Progress).deaths += 1
        cue(world, Moment.HURT, world.get(entity, Box))


def touch_hazard(ctx: Context[Rules], touch: Touch[Player, Hazard]) -> None:
    kill(ctx, touch.first_entity)


def fall_out(ctx: Context[Rules]) -> None:
    for entity, box in ctx.world.query(Entity, Box).having(Body):
        if box.y > ctx.static.bottom:
            kill(ctx, entity)


def touch_checkpoint(ctx: Context[Rules], touch: Touch[Player, Checkpoint]) -> None:
    world = ctx.world
    box = world.get(touch.second_entity, Box)
    if (home := Home(*feet(box))) != world.unique(Home):
        world.set_unique(home)
        cue(world, Moment.CHECKPOINT, box)


def respawn(ctx: Context[Rules]) -> None:
    world = ctx.world
    for entity, dying, box in world.query(Entity, Dying, Box):
        dying.seconds_left = count_down(dying.seconds_left, ctx.dt)
        if not dying.seconds_left:
            home = world.unique(Home)
            stand(box, home.x, home.y)
            world.remove(entity, Dying)
            for fresh in (Player(), Body(), Sensor(), Actor()):
                world.replace(entity, fresh)
