"""What `mini-ecs play asteroids` runs: every system, in its phase and in its order."""

import random

import numpy as np

from mini_asteroids import debris, drawing, hits, rocks, ship, space
from mini_asteroids.debris import Effects
from mini_asteroids.ship import Action, Mode, Rules, Tuning
from mini_asteroids.tally import Blast, Tally
from mini_ecs import Base, Context, Entity, Fixed, Late, Phase, Systems, World, in_state, on_event
from mini_ecs.data import Config, Window
from mini_ecs.game import Draw, Game, Launch, Session, Status
from mini_ecs.pygame import Assets


def restart(ctx: Context[Rules]) -> None:
    if ctx.input.pressed(Action.RESTART) and ctx.world.unique(Tally).outcome != "playing":
        for entity in ctx.world.query(Entity).having(space.Body):
            ctx.world.despawn(entity)
        ctx.world.set_unique(Tally())


def pause(ctx: Context[Draw]) -> None:
    """It is in the one phase that goes on while the game is paused."""
    if ctx.input.pressed(Action.PAUSE):
        ctx.set_state(Mode.PAUSED if ctx.state(Mode) is Mode.PLAY else Mode.PLAY)


def start(launch: Launch[Tuning]) -> Session:
    world = World()
    world.set_unique(Tally())
    world.set_unique(space.Dice(random.Random(launch.seed)))
    loop = launch.loop(world, Rules(launch.config.tuning), Effects(np.random.default_rng(0)))

    Systems[Rules].add_update(restart, ship.respawn, rocks.next_wave)
    Systems[Rules].add_update(ship.steer, ship.fire, before=space.drift)
    Systems[Rules].add_update(space.drift)
    Systems[Rules].add_update(hits.collide, ship.age_bullets, after=space.drift)
    Systems[Effects].add_update(on_event(Blast, debris.burst), debris.exhaust, debris.fly)
    Systems[Draw].add_update(pause, drawing.draw_sky, drawing.draw_bodies, drawing.draw_tally)
    Systems[Draw].add_update(drawing.draw_pause, run_if=in_state(Mode.PAUSED))
    return Session(loop, lambda: Status(world.unique(Tally).outcome, world.unique(Tally).score))


GAME = Game(
    name="asteroids",
    summary="Rockdust: shoot rocks into thousands of packed particles.",
    config=Config(
        window=Window(title="Rockdust", size=(space.WIDTH, space.HEIGHT)),
        phases=[
            Phase(Fixed, hz=60, run_if=in_state(Mode.PLAY)),
            Phase(Base, run_if=in_state(Mode.PLAY)),
            Phase(Late),
        ],
        bindings={
            Action.LEFT: ("physical a", "left", "pad left", "left stick left"),
            Action.RIGHT: ("physical d", "right", "pad right", "left stick right"),
            Action.THRUST: ("physical w", "up", "pad b", "right trigger"),
            Action.FIRE: ("space", "pad a"),
            Action.RESTART: ("enter", "pad start"),
            Action.PAUSE: ("p", "pad back"),
        },
        tuning=Tuning(),
    ),
    start=start,
    demos=[Assets(__name__).path("demo.json")],
)
