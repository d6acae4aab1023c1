"""keelpy. Its changes wait for `flush`, which is called once for each lot of them."""

import numpy as np
from keel.core import World, component

from benchmarks.common import DT, LOOKUPS, PASSES, Case, churn_plan, churn_tags, shuffled


@component
class Position:
    x: np.float32
    y: np.float32


@component
class Velocity:
    x: np.float32
    y: np.float32


Flag, *TAGS = (component(type(f"Tag{number}", (), {})) for number in range(27))


def _world(size, extras=lambda number: ()):
    world = World()
    ids = [world.spawn(Position(0.0, 0.0), Velocity(1.0, 2.0), *extras(n)) for n in range(size)]
    world.flush()
    return world, ids


def _total(world):
    def total():
        sums = [
            float(at["x"].sum(dtype=float) + at["y"].sum(dtype=float))
            for (at,) in world.query(Position)
        ]
        return len(world._location), sum(sums)

    return total


def _moving(world, passes):
    def run():
        for _ in range(passes):
            for at, speed in world.query(Position, Velocity):
                at["x"] += speed["x"] * DT
                at["y"] += speed["y"] * DT

    return Case(run, _total(world))


def move(size):
    return _moving(_world(size)[0], PASSES)


packed_pass = move


def move_shapes(size):
    return _moving(_world(size, lambda number: [TAGS[number % 26]()])[0], PASSES)


def five_rows(size):
    world, _ = _world(5)
    for _ in range(size):
        world.spawn(Flag())
    world.flush()
    return _moving(world, LOOKUPS)


def spawn(size):
    world = World()

    def run():
        for _ in range(size):
            world.spawn(Position(1.0, 0.0), Velocity(1.0, 2.0))
        world.flush()

    return Case(run, _total(world))


def spawn_despawn(size):
    world = World()

    def run():
        ids = [world.spawn(Position(1.0, 0.0), Velocity(1.0, 2.0)) for _ in range(size)]
        world.flush()
        for entity in ids:
            world.despawn(entity)
        world.flush()

    return Case(run, _total(world))


def add_remove(size):
    world, ids = _world(size)

    def run():
        for entity in ids:
            world.add_component(entity, Flag())
        world.flush()
        for entity in ids[1:]:
            world.remove_component(entity, Flag)
        world.flush()

    return Case(run, lambda: world.query(Flag).count())


def get(size):
    world, ids = _world(size)
    order, found = shuffled(ids), []

    def run():
        total = 0.0
        for entity in order:
            total += world.get_component(entity, Velocity).y
        found.append(total)

    return Case(run, found.pop)


def churn(size):
    def tags(number):
        return [TAGS[tag]() for tag in churn_tags(number)]

    (world, ids), plan = _world(size, tags), churn_plan(size)

    def run():
        for step, changes in enumerate(plan):
            for at, speed, _ in world.query(Position, Velocity, TAGS[step % 10]):
                at["x"] += speed["x"] * DT
                at["y"] += speed["y"] * DT
            for victim, toggled, on in changes:
                world.despawn(ids[victim])
                ids[victim] = world.spawn(Position(0.0, 0.0), Velocity(1.0, 2.0), *tags(victim))
                if on:
                    world.add_component(ids[toggled], Flag())
                else:
                    world.remove_component(ids[toggled], Flag)
            world.flush()

    return Case(run, lambda: (_total(world)(), world.query(Flag).count()))
