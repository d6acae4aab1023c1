"""Drawing moving sprites, beside a bare `fblits` of the same images at the same pixels.

Run it with `python -m benchmarks.sprites`.
"""

import time
from collections.abc import Callable
from itertools import islice

import numpy as np
import pygame

from mini_ecs import Entity, Fixed, Loop, Scope, Systems, World
from mini_ecs.collision import Box, PackedBox
from mini_ecs.motion import Position
from mini_ecs.pygame import Animation, Camera, Clip, PackedSprite, Sprite, draw_sprites

COUNT = 5_000
SCREEN = 1280, 720
SIDE = 16
ROUNDS = 60


def make_clip(color: str) -> Clip:
    frames = [pygame.Surface((SIDE, SIDE), pygame.SRCALPHA) for _ in range(4)]
    for number, frame in enumerate(frames):
        pygame.draw.circle(frame, color, (SIDE / 2, SIDE / 2), SIDE / 2 - number / 2)
    return Clip(frames)


CLIPS = [make_clip(color) for color in ("tomato", "gold", "skyblue")]
IMAGE = CLIPS[0].frames[0]


def places(zoom: float) -> list[list[float]]:
    """Points from which every sprite is wholly on screen, so that nothing is skipped."""
    room = np.array(SCREEN) / zoom - 2 * SIDE
    return (np.random.default_rng(1).random((COUNT, 2)) * room + SIDE / 2).tolist()


def on_positions(world: World, zoom: float) -> None:
    for x, y in places(zoom):
        world.spawn(Position(x, y), Sprite(IMAGE))


def on_boxes(world: World, zoom: float) -> None:
    for x, y in places(zoom):
        world.spawn(Box(x, y, 10, 10), Sprite(IMAGE, anchor="midbottom"))


def turned(world: World, zoom: float) -> None:
    for number, (x, y) in enumerate(places(zoom)):
        world.spawn(Position(x, y), Sprite(IMAGE, angle=number % 360))


def quarter_turned(world: World, zoom: float) -> None:
    for number, (x, y) in enumerate(places(zoom)):
        world.spawn(Position(x, y), Sprite(IMAGE, anchor="center", angle=90 * (number % 4)))


def busy(world: World, zoom: float) -> None:
    """Each plays a clip, and in each step the oldest 20 give way to new ones."""

    def spawn(x: float, y: float) -> None:
        world.spawn(Position(x, y), Sprite(IMAGE), Animation(CLIPS[int(x) % 3], time=y))

    def renew(ctx) -> None:
        for entity, at in list(islice(world.query(Entity, Position), 20)):
            world.despawn(entity)
            spawn(at.x, at.y)

    for place in places(zoom):
        spawn(*place)
    Systems[Fixed].add_update(renew)


def crowd(world: World, zoom: float) -> None:
    dice = np.random.default_rng(2)
    chunk = world.spawn_many(COUNT, PackedBox(0, 0, SIDE, SIDE), PackedSprite())
    chunk[PackedBox.x], chunk[PackedBox.y] = np.array(places(zoom)).T
    chunk[PackedSprite.clip] = dice.integers(len(CLIPS), size=COUNT)
    chunk[PackedSprite.time] = dice.random(COUNT)
    chunk[PackedSprite.flip_x] = dice.random(COUNT) < 0.5
    chunk[PackedSprite.flash] = dice.random(COUNT) < 0.05


def crowd_and_sprites(world: World, zoom: float) -> None:
    crowd(world, zoom)
    for x, y in places(zoom)[:20]:
        world.spawn(Box(x, y, 10, 10), Sprite(IMAGE, anchor="midbottom"))


# The title, what to spawn, the zoom, and whether to sort by y.
WORKLOADS = [
    ("`Sprite` on a `Position`", on_positions, 1, False),
    ("`Sprite` with an anchor, on a `Box`", on_boxes, 1, False),
    ("`Sprite`, turned by quarters", quarter_turned, 1, False),
    ("`Sprite`, turned every way", turned, 1, False),
    ("`Sprite`, animated, with 20 replaced in each step", busy, 1, False),
    ("`PackedSprite`, animated, flipped and flashing", crowd, 1, False),
    ("The same, sorted by y among 20 ordinary sprites", crowd_and_sprites, 1, True),
    ("The same, at zoom 2", crowd_and_sprites, 2, True),
]


def drift(ctx) -> None:
    """Move everything a little, so that each frame is drawn between two places."""
    for kind in (Position, Box):
        for place in ctx.world.query(kind):
            place.x += 0.1
    for chunk in ctx.world.query(PackedBox).chunks():
        chunk[PackedBox.x] += 0.1


class RecordingSurface(pygame.Surface):
    """Keeps what it is asked to draw, for the bare `fblits` to draw again."""

    def fblits(self, blits):
        self.recorded = [(image, (int(x), int(y))) for image, (x, y) in blits]


def measure(
    spawn: Callable[[World, float], None], zoom: float, by_y: bool, rounds: int = ROUNDS
) -> tuple[float, float]:
    """Return the fastest seconds of `draw_sprites`, and of the bare `fblits`."""
    world, screen = World(), pygame.Surface(SCREEN)
    options = {"camera": Camera(SCREEN, zoom=zoom), "clips": CLIPS, "y_sort": {0} if by_y else ()}
    with Scope():
        loop = Loop(world)
        spawn(world, zoom)
        Systems[Fixed].add_update(drift)
    with loop:
        recorder = RecordingSurface(SCREEN)
        draw_sprites(loop, recorder, **options)
        if len(recorder.recorded) != len(world):
            raise AssertionError("some sprites were not drawn")
        ours, bare = [], []
        for _ in range(rounds):
            loop.advance(1 / 50)
            screen.fill("black")  # as a game would, and so that neither finds the screen cold
            start = time.process_time()
            draw_sprites(loop, screen, **options)
            middle = time.process_time()
            screen.fblits(recorder.recorded)
            bare.append(time.process_time() - middle)
            ours.append(middle - start)
    return min(ours), min(bare)


def main() -> None:
    print(f"| {COUNT:,} sprites of {SIDE}x{SIDE} | `draw_sprites` | Bare `fblits` | Ratio |")
    print("|---|---|---|---|")
    for title, *workload in WORKLOADS:
        ours, bare = measure(*workload)
        print(f"| {title} | {ours * 1e3:.2f} ms | {bare * 1e3:.2f} ms | {ours / bare:.2f} |")


if __name__ == "__main__":
    main()
