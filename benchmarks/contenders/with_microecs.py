"""microecs. Its changes wait for `update`, which is called once for each lot of them."""

from itertools import batched

import numpy as np
from microecs import Component, World, f32

from benchmarks.common import DT, LOOKUPS, PASSES, Case, churn_plan, churn_tags, shuffled


class Position(Component):
    at: np.ndarray = f32(shape=(2,), default=[0, 0])


class Velocity(Component):
    speed: np.ndarray = f32(shape=(2,), default=[1, 2])


Flag, *TAGS = (type(f"Tag{number}", (Component,), {}) for number in range(27))
_ONE_ACROSS = np.float32([1, 0])


def _world(size, extras=lambda number: ()):
    world = World(components=[Position, Velocity, Flag, *TAGS])
    ids = [world.add_entity([Position, Velocity, *extras(number)]) for number in range(size)]
    world.update()
    return world, ids


def _total(world):
    def total():
        found = world.query(Position)
        return len(world), float(found.at.numpy().sum(dtype=float)) if len(found) else 0

    return total


def _moving(world, passes):
    def run():
        for _ in range(passes):
            found = world.query(Position, Velocity)
            found.at += found.speed * DT

    return Case(run, _total(world))


def move(size):
    return _moving(_world(size)[0], PASSES)


packed_pass = move


def move_shapes(size):
    return _moving(_world(size, lambda number: [TAGS[number % 26]])[0], PASSES)


def five_rows(size):
    world, _ = _world(5)
    for _ in range(size):
        world.add_entity([Flag])
    world.update()
    return _moving(world, LOOKUPS)


def spawn(size):
    world, _ = _world(0)

    def run():
        for _ in range(size):
            world.add_entity([Position, Velocity], at=_ONE_ACROSS)
        world.update()

    return Case(run, _total(world))


def spawn_despawn(size):
    world, _ = _world(0)

    def run():
        ids = [world.add_entity([Position, Velocity], at=_ONE_ACROSS) for _ in range(size)]
        world.update()
        for entity in ids:
            world.remove_entity(entity)
        world.update()

    return Case(run, _total(world))


def add_remove(size):
    world, ids = _world(size)
    entities = [world.get_entity(entity) for entity in ids]

    def run():
        # Each call looks through those that wait, so small lots are far faster than one.
        for lot in batched(entities, 20):
            for entity in lot:
                entity.add_component(Flag)
            world.update()
        for lot in batched(entities[1:], 20):
            for entity in lot:
                entity.remove_component(Flag)
            world.update()

    return Case(run, lambda: len(world.query(Flag)))


def get(size):
    world, ids = _world(size)
    order, found = shuffled([world.get_entity(entity) for entity in ids]), []

    def run():
        total = 0.0
        for entity in order:
            total += entity.speed[1]
        found.append(total)

    return Case(run, found.pop)


def churn(size):
    def tags(number):
        return [TAGS[tag] for tag in churn_tags(number)]

    (world, ids), plan = _world(size, tags), churn_plan(size)

    def run():
        for step, changes in enumerate(plan):
            found = world.query(Position, Velocity, TAGS[step % 10])
            found.at += found.speed * DT
            for victim, toggled, on in changes:
                world.remove_entity(ids[victim])
                ids[victim] = world.add_entity([Position, Velocity, *tags(victim)])
                if on:
                    world.get_entity(ids[toggled]).add_component(Flag)
                else:
                    world.get_entity(ids[toggled]).remove_component(Flag)
            world.update()

    return Case(run, lambda: (_total(world)(), len(world.query(Flag))))
