"""Snapshots, restores, checksums and the memory of a rewind, beside `pickle`.

Run it with `python -m benchmarks.state`. It prints Markdown.
"""

import gc
import pickle
import random
import time
import tracemalloc
from collections.abc import Callable
from dataclasses import dataclass
from enum import Enum
from hashlib import blake2b

from pygame.math import Vector2

from benchmarks import common
from mini_ecs import F32, Context, Fixed, Loop, Packed, Rewind, Scope, Systems, World
from mini_ecs.collision import TileGrid
from mini_ecs.motion import Position, Tween

SIZE, ROUNDS = 10_000, 5
REWIND_SIZE, REWIND_STEPS = 1_000, 600
Maker = Callable[[random.Random], tuple]


@dataclass
class Place:
    x: float
    y: float


@dataclass
class Speed:
    x: float
    y: float


@dataclass
class Health:
    points: int
    limit: int


@dataclass(slots=True)
class SlottedHealth:
    points: int
    limit: int


class Mood(Enum):
    IDLE = 1
    CHASING = 2


@dataclass
class Enemy:
    name: str
    mood: Mood
    heading: Vector2


@dataclass
class Bag:
    items: list[str]


@dataclass
class Route:
    stops: list[Place]


@dataclass
class Landmarks:
    places: dict[str, Place]


@dataclass
class Level:
    walls: TileGrid


class Spark(Packed):
    x: F32
    y: F32


def plain(dice: random.Random) -> tuple:
    x, y = dice.random(), dice.random()
    return Place(x * 900, y * 900), Speed(x - 0.5, y - 0.5), Health(dice.randrange(99), 99)


def slotted(dice: random.Random) -> tuple:
    x, y = dice.random(), dice.random()
    health = SlottedHealth(dice.randrange(99), 99)
    return common.Position(x * 900, y * 900), common.Velocity(x - 0.5, y - 0.5), health


def varied(dice: random.Random) -> tuple:
    x, y = dice.random(), dice.random()
    enemy = Enemy(dice.choice(["bat", "rat"]), dice.choice(list(Mood)), Vector2(x, y))
    bag = Bag(["key", "coin"][: dice.randrange(3)])
    return Position(x, y, previous=dice.choice([None, (x, y)])), enemy, bag


def packed(dice: random.Random) -> tuple:
    return Spark(dice.random(), dice.random()), SlottedHealth(dice.randrange(99), 99)


def listed(dice: random.Random) -> tuple:
    return Place(dice.random(), 0.0), Route([Place(dice.random(), 0.0) for _ in range(2)])


def mapped(dice: random.Random) -> tuple:
    return Place(dice.random(), 0.0), Landmarks({"home": Place(dice.random(), 0.0)})


WORLDS: dict[str, Maker] = {
    "Three dataclasses": plain,
    "Three slotted dataclasses": slotted,
    "`Position`, a string, an enum, a `Vector2` and a list": varied,
    "A packed component and a dataclass": packed,
    "A list of dataclasses": listed,
    "A dict of dataclasses": mapped,
}


def populated(make: Maker, size: int) -> tuple[World, list[tuple]]:
    """A world with one query, and the same components in a list for `pickle`."""
    world, dice = World(), random.Random(1)
    rows = [make(dice) for _ in range(size)]
    for row in rows:
        world.spawn(*row)
    world.query(*map(type, rows[0]))
    return world, rows


def fastest(calls: list[Callable[[], object]]) -> list[float]:
    """The best time of each call, in milliseconds. They take turns."""
    times: list[list[float]] = [[] for _ in calls]
    for _ in range(ROUNDS):
        for call, taken in zip(calls, times, strict=True):
            gc.collect()
            start = time.process_time()
            call()
            taken.append((time.process_time() - start) * 1000)
    return [min(taken) for taken in times]


def timing_row(title: str, make: Maker) -> str:
    world, rows = populated(make, SIZE)
    with Scope(), Loop(world) as loop:
        before, snapshot, pickled = loop.checksum(), loop.snapshot(), pickle.dumps(rows)
        times = fastest(
            [
                loop.snapshot,
                lambda: pickle.dumps(rows),
                lambda: loop.restore(snapshot),
                lambda: pickle.loads(pickled),
                loop.checksum,
                lambda: blake2b(pickle.dumps(rows)).digest(),
            ]
        )
        if loop.checksum() != before:
            raise AssertionError(f"{title}: a restore changed the state")
    pairs = zip(times[::2], times[1::2], strict=True)
    return f"| {title} | " + " | ".join(f"{ours:.1f} ({peer:.0f})" for ours, peer in pairs) + " |"


def tweened(world: World) -> None:
    slide = Tween.by(Position, lambda position: position.x, 5, seconds=9)
    for entity in world:
        slide.start(world, entity)


def with_level(world: World) -> None:
    cells = [(column, row) for column in range(200) for row in range(200)]
    world.spawn(Level(TileGrid(16, 16, solid=cells)))


EXTRAS: dict[str, Callable[[World], object]] = {
    "Nothing else": lambda world: None,
    "A running tween on each": tweened,
    "A `TileGrid` of 40,000 cells in a component": with_level,
}


def extras_row(title: str, add: Callable[[World], object]) -> str:
    world, _ = populated(lambda dice: (Position(dice.random(), 0.0),), REWIND_SIZE)
    add(world)
    with Scope(), Loop(world) as loop:
        loop.step()
        snapshot = loop.snapshot()
        times = fastest([loop.snapshot, lambda: loop.restore(snapshot), loop.checksum])
    return f"| {title} | " + " | ".join(f"{each:.2f}" for each in times) + " |"


def rewind_row(title: str, make: Maker) -> str:
    world, rows = populated(make, REWIND_SIZE)
    dice = random.Random(2)

    def move(ctx: Context[Fixed]) -> None:
        for place, *_ in dice.sample(rows, REWIND_SIZE // 10):
            place.x += 1.5
            place.y += 0.5

    with Scope():
        loop = Loop(world)
        Systems[Fixed].add_update(move)
        rewind = Rewind(loop, REWIND_STEPS)
        with loop:
            tracemalloc.start()
            loop.step(REWIND_STEPS)
            gc.collect()
            size = tracemalloc.get_traced_memory()[0]
            tracemalloc.stop()
            if rewind.back(REWIND_STEPS) != REWIND_STEPS:
                raise AssertionError(f"{title}: the rewind lost steps")
    return f"| {title} | {size / 1e6:.1f} ({len(pickle.dumps(rows)) * REWIND_STEPS / 1e6:.0f}) |"


def main() -> None:
    print(f"| {SIZE:,} entities: ms (and `pickle`'s) | Snapshot | Restore | Checksum |")
    print("|---|---|---|---|")
    for title, make in WORLDS.items():
        print(timing_row(title, make))
    print(f"\n| {REWIND_SIZE:,} positions: ms | Snapshot | Restore | Checksum |\n|---|---|---|---|")
    for title, add in EXTRAS.items():
        print(extras_row(title, add))
    print(
        f"\n| A rewind of {REWIND_STEPS} steps: {REWIND_SIZE:,} entities, a tenth moving "
        "| MB (and a pickle for each step) |\n|---|---|"
    )
    print(rewind_row("Three slotted dataclasses", slotted))


if __name__ == "__main__":
    main()
