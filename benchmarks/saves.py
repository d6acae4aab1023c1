"""Saving and loading a world, beside `pickle` and hand-written `json` code.

Run it with `python -m benchmarks.saves`. Every contender writes a real file and flushes it to the
disk. The peers keep their entities in a plain dict, and check nothing.
"""

import gc
import json
import os
import pickle
import random
import tempfile
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from benchmarks.common import Position, Velocity
from mini_ecs import F32, Packed, World
from mini_ecs.data import SaveFormat

ENTITIES = 10_000
ROUNDS = 5


@dataclass(slots=True)
class Health:
    points: int
    most: int


class Spark(Packed):
    x: F32
    y: F32
    life: F32


KINDS = {"position": Position, "velocity": Velocity, "health": Health, "spark": Spark}
FIELDS = {Position: ("x", "y"), Velocity: ("x", "y"), Health: ("points", "most")}
FIELDS |= {Spark: ("x", "y", "life")}
NAMES = {kind: name for name, kind in KINDS.items()}
SAVES = SaveFormat(KINDS)


def dataclass_world() -> World:
    world, rng = World(), random.Random(1)
    for _ in range(ENTITIES):
        position = Position(rng.uniform(0, 640), rng.uniform(0, 360))
        world.spawn(position, Velocity(rng.random(), rng.random()), Health(rng.randrange(100), 100))
    return world


def packed_world() -> World:
    world, rng = World(), random.Random(1)
    chunk = world.spawn_many(ENTITIES, Spark(0, 0, 0))
    for field in (Spark.x, Spark.y, Spark.life):
        chunk[field] = [rng.random() for _ in range(ENTITIES)]
    return world


def entities_of(world: World) -> dict[int, list[object]]:
    """Return each entity's components as plain values, in one order."""
    return {
        entity: [
            kind(*(getattr(world.get(entity, kind), name) for name in names))
            for kind, names in FIELDS.items()
            if world.has(entity, kind)
        ]
        for entity in range(1, ENTITIES + 1)
    }


def write(path: Path, content: bytes) -> None:
    with path.open("wb") as file:
        file.write(content)
        file.flush()
        os.fsync(file.fileno())


def save_json(entities: dict[int, list[object]], path: Path) -> None:
    tables = {
        entity: {NAMES[type(c)]: {name: getattr(c, name) for name in FIELDS[type(c)]} for c in held}
        for entity, held in entities.items()
    }
    write(path, json.dumps(tables).encode())


def load_json(path: Path) -> dict[int, list[object]]:
    return {
        int(entity): [KINDS[name](**fields) for name, fields in held.items()]
        for entity, held in json.loads(path.read_bytes()).items()
    }


def load_world(path: Path) -> World:
    world = World()
    SAVES.load(world, path)
    return world


def seconds(action: Callable[[Path], object], path: Path) -> float:
    gc.collect()
    start = time.perf_counter()
    result = action(path)
    elapsed = time.perf_counter() - start
    del result  # Freeing what was loaded is no part of loading it.
    return elapsed


def measure(make: Callable[[], World], folder: Path) -> dict[str, tuple[float, float, int]]:
    """Return each contender's best times to save and to load, and the size of its file."""
    world, entities = make(), entities_of(make())
    contenders = {
        "mini_ecs": (lambda path: SAVES.save(world, path), load_world),
        "pickle": (
            lambda path: write(path, pickle.dumps(entities)),
            lambda path: pickle.loads(path.read_bytes()),
        ),
        "json": (lambda path: save_json(entities, path), load_json),
    }
    times = {name: ([], []) for name in contenders}
    for _ in range(ROUNDS):
        for name, actions in contenders.items():
            for action, taken in zip(actions, times[name], strict=True):
                taken.append(seconds(action, folder / name))
    for name, (_, load) in contenders.items():
        loaded = load(folder / name)
        if (entities_of(loaded) if isinstance(loaded, World) else loaded) != entities:
            raise AssertionError(f"{name} did not load what it saved")
    return {n: (min(s), min(ls), (folder / n).stat().st_size) for n, (s, ls) in times.items()}


def parsing_seconds(path: Path) -> float:
    """Return the best time for `json.loads` alone, which builds no components."""
    return min(seconds(lambda path: json.loads(path.read_bytes()), path) for _ in range(ROUNDS))


def main() -> None:
    """Print the figures as a Markdown table."""
    print(f"| {ENTITIES:,} entities | Work | mini_ecs | `pickle` | `json`, by hand | Speed |")
    print("|---|---|--:|--:|--:|---|")
    workloads = {"three dataclasses": dataclass_world, "one packed class": packed_world}
    with tempfile.TemporaryDirectory() as folder:
        for title, make in workloads.items():
            saves, loads, sizes = zip(*measure(make, Path(folder)).values(), strict=True)
            saving = f"{saves[-1] / saves[0]:.2f} of `json` by hand"
            loading = f"{parsing_seconds(Path(folder) / 'json') / loads[0]:.2f} of `json.loads`"
            for work, cells, speed in (
                ("save", [f"{each * 1000:.0f} ms" for each in saves], saving),
                ("load", [f"{each * 1000:.0f} ms" for each in loads], loading),
                ("file", [f"{each / 1e6:.2f} MB" for each in sizes], ""),
            ):
                print(f"| {title} | {work} | {' | '.join(cells)} | {speed} |")


if __name__ == "__main__":
    main()
