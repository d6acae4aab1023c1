"""What `mini-ecs play asteroids` runs: every system, in its phase and in its order."""

import random

from mini_asteroids import debris, drawing, hits, rocks, ship, space
from mini_asteroids.ship import Action, Tuning
from mini_asteroids.tally import Blast, Tally
from mini_ecs import Base, Context, Entity, Fixed, Late, Systems, World, on_event
from mini_ecs.cli import Game, Launch, Session, Status
from mini_ecs.data import Config, Window
from mini_ecs.pygame import Assets, remember_positions


def restart(ctx: Context[Fixed]) -> None:
    if ctx.input.pressed(Action.RESTART) and ctx.world.unique(Tally).outcome != "playing":
        for entity in ctx.world.query(Entity).having(space.Body):
            ctx.world.despawn(entity)
        ctx.world.set_unique(Tally())


def start(launch: Launch[Tuning]) -> Session:
    world = World()
    world.set_unique(Tally())
    world.set_unique(space.Dice(random.Random(launch.seed)))
    loop = launch.config.loop(world)

    Systems[Fixed].set_data(launch.config.tuning)
    Systems[Fixed].add_update(
        remember_positions,
        restart,
        ship.respawn,
        rocks.next_wave,
        ship.steer,
        ship.fire,
        space.drift,
        hits.collide,
        ship.age_bullets,
    )

    specks = debris.Debris()
    Systems[Base].set_data(specks)
    Systems[Base].add_update(on_event(Blast, debris.burst), debris.exhaust, debris.fly)

    Systems[Late].set_data(specks)
    Systems[Late].set_data(launch.screen)
    Systems[Late].add_update(
        drawing.clear, debris.draw_debris, drawing.draw_bodies, drawing.draw_tally
    )

    def status() -> Status:
        tally = world.unique(Tally)
        return Status(tally.outcome, tally.score)

    return Session(loop, status)


GAME = Game(
    name="asteroids",
    summary="Rockdust: shoot rocks into tens of thousands of packed particles.",
    config=Config(
        window=Window(title="Rockdust", size=(space.WIDTH, space.HEIGHT)),
        bindings={
            Action.LEFT: ("left", "a", "pad left", "left stick left"),
            Action.RIGHT: ("right", "d", "pad right", "left stick right"),
            Action.THRUST: ("up", "w", "pad b", "right trigger"),
            Action.FIRE: ("space", "pad a"),
            Action.RESTART: ("enter", "pad start"),
        },
        tuning=Tuning(),
    ),
    start=start,
    demos=[Assets(__name__).path("demo.json")],
)
