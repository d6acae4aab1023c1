"""Records the demos of match and asteroids, with a simple player for each."""

import itertools
import math
from collections.abc import Callable
from typing import TypeVar

import pygame

import mini_asteroids
import mini_match
from mini_asteroids.rocks import Rock
from mini_asteroids.ship import Action, Ship, Tuning
from mini_asteroids.space import Body, offset
from mini_ecs import Entity, Loop, Scope
from mini_ecs.data import Recorder
from mini_ecs.game import Button, Game, Launch
from mini_ecs.motion import Position
from mini_match import rules
from mini_match.board import CELL_SIZE, Cell, corner_of

T = TypeVar("T")

_LONGEST = 60 * 120  # steps
_CLICK_EVERY = 45


def click_the_largest_group(loop: Loop) -> None:
    loop.input.release_all()
    if loop.ticks % _CLICK_EVERY == _CLICK_EVERY - 1:
        world = loop.world
        board = world.query(Entity).index(Cell, lambda cell: cell)
        x, y = corner_of(max(world.query(Cell), key=lambda c: len(rules.group_at(world, board, c))))
        loop.input.point(x + CELL_SIZE // 2, y + CELL_SIZE // 2)
        loop.input.press(Button.CLICK)


def shoot_the_nearest_rock(loop: Loop) -> None:
    ship = loop.world.query(Position, Body).having(Ship).first()
    rocks = loop.world.query(Position, Body).having(Rock)
    if ship is None or not len(rocks):
        return
    at, body = ship
    target, motion = min(rocks, key=lambda rock: math.hypot(*offset(at, rock[0])))
    dx, dy = offset(at, target)
    flight = math.hypot(dx, dy) / Tuning().bullet_speed
    aim = math.atan2(dy + (motion.vy - body.vy) * flight, dx + (motion.vx - body.vx) * flight)
    error = math.remainder(aim - body.angle, math.tau)
    loop.input.press(Action.LEFT, float(error < -0.05))
    loop.input.press(Action.RIGHT, float(error > 0.05))
    loop.input.press(Action.FIRE, float(abs(error) < 0.25))
    loop.input.press(Action.THRUST, float(abs(error) < 0.3 and flight > 0.45))


def record(game: Game[T], player: Callable[[Loop], None]) -> None:
    """Save the first seed's run that the player wins."""
    screen = pygame.Surface(game.config.window.size)
    for seed in itertools.count():
        with Scope():
            session = game.start(Launch(screen=screen, config=game.config, seed=seed))
            recorder = Recorder(game.name, version=game.version, every=600)
            recorder.record(session.loop, game.config, seed=seed)
            with session.loop as loop:
                while session.status().outcome == "playing" and loop.ticks < _LONGEST:
                    player(loop)
                    loop.step()
                if session.status().outcome == "won":
                    recorder.save(game.demos[0])
                    print(f"{game.name}: won from seed {seed} in {loop.ticks / 60:.1f} s")
                    return


if __name__ == "__main__":
    record(mini_match.GAME, click_the_largest_group)
    record(mini_asteroids.GAME, shoot_the_nearest_rock)
