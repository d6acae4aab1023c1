"""A game that is won by ten taps."""

import itertools
import json
from dataclasses import dataclass
from enum import Enum
from pathlib import Path

from mini_ecs import Fixed, Late, Systems, Unique, World
from mini_ecs.data import Config, FileError, Window
from mini_ecs.game import Session, Status

Action = Enum("Action", "TAP")
DOWN, UP = {"held": {"TAP": 1}, "pressed": ["TAP"]}, {}
_numbers = itertools.count()


@dataclass(frozen=True)
class Tuning:
    worth: int = 1


@dataclass
class Tally(Unique):
    seed: int
    level: str
    taps: int = 0


CONFIG = Config(
    window=Window(title="Tapper", size=(200, 60)), bindings={Action.TAP: "space"}, tuning=Tuning()
)


def script(*steps):
    """Write a demo into the current folder."""
    path = Path(f"demo{next(_numbers)}.json")
    run = {"input": [{"steps": 1, **step} for step in steps]}
    path.write_text(json.dumps({"format": "mini_ecs replay", "format_version": 1, "runs": [run]}))
    return [path]


class Rules:
    """Reaches the tapper through static data, which is no part of the run's state."""

    def init(self, ctx):
        ctx.data(Tapper).init(ctx)

    def update(self, ctx):
        ctx.data(Tapper).update(ctx)

    def destroy(self, ctx):
        ctx.data(Tapper).closed = True


class Tapper:
    """Starts the game, and notes what the tests look at."""

    launch: object = None
    tally: Tally = None
    frames: int = 0
    closed: bool = False
    pointer: tuple = ()
    each_frame: object = None
    each_step: object = None

    def start(self, launch):
        self.launch = launch
        if launch.level.suffix == ".bad":
            raise FileError(launch.level, "line 3", "not a level")
        self.tally = tally = Tally(launch.seed, launch.level.name)
        world = World()
        world.set_unique(tally)
        loop = launch.config.loop(world)
        Systems[Fixed].set_data(launch.config.tuning)
        Systems[Fixed].set_data(self)
        Systems[Fixed].add_update(Rules())
        Systems[Late].add_update(self.draw)
        return Session(loop, lambda: Status("won" if tally.taps >= 10 else "playing", tally.taps))

    def init(self, ctx): ...

    def update(self, ctx):
        if ctx.input.pressed(Action.TAP):
            self.tally.taps += ctx.data(Tuning).worth
            self.pointer = ctx.input.pointer
        if self.each_step:
            self.each_step(ctx)

    def draw(self, ctx):
        self.frames += 1
        self.launch.screen.fill((self.tally.taps, 0, 0))
        if self.each_frame:
            self.each_frame(ctx)
