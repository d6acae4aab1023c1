"""Spikes and pits, dying, and coming back at a checkpoint."""

from dataclasses import dataclass

from mini_ecs import Context, Entity, Fixed, Unique
from mini_ecs.collision import Actor, Box, OverlapBegan, Sensor
from mini_ecs.pygame import Position
from mini_platformer.cues import Moment, cue
from mini_platformer.physics import Body, count_down, feet, stand
from mini_platformer.player import Player
from mini_platformer.progress import Progress
from mini_platformer.tuning import Tuning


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


@dataclass(frozen=True, slots=True)
class Abyss:
    """Static data: whatever falls below this height is lost."""

    y: float


@dataclass(slots=True)
class Dying:
    seconds_left: float


def kill(ctx: Context[Fixed], entity: Entity) -> None:
    """End an enemy, or the player's life. With no `Body`, every movement system passes it by."""
    world = ctx.world
    if not world.has(entity, Player):
        world.despawn(entity)
    elif not world.has(entity, Dying):
        for kind in (Body, Sensor, Actor):
            world.remove(entity, kind)
        world.add(entity, Dying(ctx.data(Tuning).respawn_time))
        world.unique(Progress).deaths += 1
        cue(world, Moment.HURT, world.get(entity, Box))


def touch_hazard(ctx: Context[Fixed], touch: OverlapBegan) -> None:
    if ctx.world.has(touch.other, Hazard):
        kill(ctx, touch.sensor)


def fall_out(ctx: Context[Fixed]) -> None:
    for entity, box in ctx.world.query(Entity, Box).having(Body):
        if box.y > ctx.data(Abyss).y:
            kill(ctx, entity)


def touch_checkpoint(ctx: Context[Fixed], touch: OverlapBegan) -> None:
    world = ctx.world
    if world.has(touch.other, Checkpoint):
        box = world.get(touch.other, Box)
        if (home := Home(*feet(box))) != world.unique(Home):
            world.set_unique(home)
            cue(world, Moment.CHECKPOINT, box)


def respawn(ctx: Context[Fixed]) -> None:
    world = ctx.world
    for entity, dying, box, position in world.query(Entity, Dying, Box, Position):
        dying.seconds_left = count_down(dying.seconds_left, ctx.dt)
        if not dying.seconds_left:
            home = world.unique(Home)
            stand(box, home.x, home.y)
            position.teleport(home.x, home.y)
            world.remove(entity, Dying)
            for fresh in (Player(), Body(), Sensor(), Actor()):
                world.replace(entity, fresh)
