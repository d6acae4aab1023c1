"""Scatter 2,000 fish with the mouse. It adds packed components, which numpy moves all at once."""

import numpy as np
import pygame

from mini_ecs import F64, Context, Fixed, Loop, Packed, Systems, World
from mini_ecs.collision import PackedBox
from mini_ecs.game import Draw, Game, Launch, run_game
from mini_ecs.pygame import Clip, PackedSprite, draw_sprites

FISH = 2000


class Fish(Packed):
    speed: F64


def swimming(color: str) -> Clip:
    frames = [pygame.Surface((10, 5), pygame.SRCALPHA) for _ in range(3)]
    for flick, frame in enumerate(frames):
        pygame.draw.polygon(frame, color, ((0, flick), (4, 2), (0, 2 + flick)))
        pygame.draw.ellipse(frame, color, (3, 0, 7, 5))
        frame.set_at((8, 1), "black")
    return Clip(frames, fps=8)


CLIPS = [swimming(color) for color in ("coral", "gold", "skyblue")]


def swim(ctx: Context[Fixed]) -> None:
    pointer_x, pointer_y = ctx.input.pointer
    for chunk in ctx.world.query(Fish, PackedBox).chunks():
        x, speed = chunk[PackedBox.x], chunk[Fish.speed]
        near = (x - pointer_x) ** 2 + (chunk[PackedBox.y] - pointer_y) ** 2 < 70**2
        leaving = np.where(speed < 0, x < 0, x > 630)
        speed[np.where(near, (x - pointer_x) * speed < 0, leaving)] *= -1
        x += speed * ctx.dt * np.where(near, 5, 1)


def draw(ctx: Context[Draw]) -> None:
    for chunk in ctx.world.query(Fish, PackedSprite).chunks():
        chunk[PackedSprite.flip_x] = chunk[Fish.speed] < 0
    ctx.static.screen.fill("#0b2239")
    draw_sprites(ctx, ctx.static.screen, clips=CLIPS)


def start(launch: Launch) -> Loop:
    loop, dice = launch.loop(World()), np.random.default_rng(launch.seed)
    fish = loop.world.spawn_many(FISH, Fish(0), PackedBox(0, 0, 10, 5), PackedSprite())
    fish[PackedBox.x], fish[PackedBox.y] = dice.uniform(0, 630, FISH), dice.uniform(0, 355, FISH)
    fish[Fish.speed] = dice.uniform(15, 60, FISH) * dice.choice([-1, 1], FISH)
    fish[PackedSprite.clip] = dice.integers(len(CLIPS), size=FISH)
    fish[PackedSprite.time] = dice.random(FISH)
    Systems[Fixed].add_update(swim)
    Systems[Draw].add_update(draw)
    return loop


GAME = Game(name="shoal", start=start)

if __name__ == "__main__":
    raise SystemExit(run_game(GAME))
