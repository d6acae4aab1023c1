"""A game for two that plays itself: each machine presses at random, and the first to 40 wins."""

import os
import random
from dataclasses import dataclass, field
from enum import Enum

from mini_ecs import Base, Fixed, Systems, Unique, World
from mini_ecs.data import Config
from mini_ecs.game import Game, Session, Status, run_game

Action = Enum("Action", "RUN")


@dataclass
class Tuning:
    goal: int = 40


@dataclass
class Race(Unique):
    dice: random.Random
    metres: list[int] = field(default_factory=lambda: [0, 0])


def start(launch):
    world, fingers = World(), random.Random(launch.player)
    world.set_unique(race := Race(random.Random(launch.seed)))
    loop = launch.loop(world)

    def run(ctx):
        for index in (0, 1):
            race.metres[index] += ctx.input.player(index + 1).held(Action.RUN) * race.dice.randint(
                0, 1
            )
        if ctx.tick == int(os.environ.get("RACER_CHEATS", "-1")):
            race.dice.random()

    def status():
        won = max(race.metres) >= launch.config.tuning.goal
        return Status("won" if won else "playing", race.metres[0] * 1000 + race.metres[1])

    Systems[Fixed].add_update(run)
    Systems[Base].add_update(lambda ctx: loop.input.press(Action.RUN, int(fingers.random() < 0.8)))
    return Session(loop, status)


CONFIG = Config(bindings={Action.RUN: ["space"]}, tuning=Tuning())
GAME = Game(name="racer", version="1", players=2, config=CONFIG, start=start)

if __name__ == "__main__":
    raise SystemExit(run_game(GAME))
