"""A tiny game to record. A fixture holds a run of it, so its rules must never change."""

import random
from dataclasses import dataclass
from enum import Enum

from mini_ecs import Base, Fixed, Phase, Systems, SystemsType, Unique, World
from mini_ecs.data import Config, Recorder

Action = Enum("Action", "GO STOP")


class Slow(SystemsType):
    pass


@dataclass(frozen=True)
class Tuning:
    speed: float = 1.0


@dataclass
class Walker(Unique):
    dice: random.Random
    x: float = 0.0
    taps: int = 0
    slow_taps: int = 0


CONFIG = Config(
    phases=[Phase(Fixed, 60), Phase(Slow, 25), Phase(Base)],
    bindings={Action.GO: "right"},
    tuning=Tuning(),
)


def walk(ctx):
    walker = ctx.world.unique(Walker)
    walker.x += ctx.input.strength(Action.GO) * ctx.data(Tuning).speed * walker.dice.random()
    walker.x += ctx.input.pointer[0] * ctx.input.released(Action.STOP)
    walker.taps += ctx.input.pressed(Action.STOP)


def count(ctx):
    ctx.world.unique(Walker).slow_taps += ctx.input.pressed(Action.STOP)


def build(seed, config=CONFIG):
    world = World()
    world.set_unique(Walker(random.Random(seed)))
    loop = config.loop(world)
    Systems[Fixed].set_data(config.tuning)
    Systems[Fixed].add_update(walk)
    Systems[Slow].add_update(count)
    return loop


def record(path, frames=200):
    """Play at an uneven frame rate, retuning on the way, and return the last checksum."""
    dice, recorder = random.Random(1), Recorder("walker")
    with build(5) as loop:
        recorder.record(loop, CONFIG, level="maps/one.tmx", seed=5)
        for frame in range(frames):
            if dice.random() < 0.2:
                loop.input.press(Action.GO, dice.random())
            if dice.random() < 0.1:
                loop.input.point(dice.random(), 2)
                loop.input.press(Action.STOP)
                loop.input.release(Action.STOP)
            if frame == frames // 2:
                Systems[Fixed].set_data(Tuning(3))
                recorder.retune(Tuning(3))
            loop.advance(dice.random() / 20)
        recorder.save(path)
        return loop.world.checksum()
