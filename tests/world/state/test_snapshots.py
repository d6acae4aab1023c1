import os
import random
import subprocess
import sys
from dataclasses import dataclass
from enum import Enum, Flag

import numpy as np
import pygame
import pytest

from mini_ecs import F64, LifecycleError, Packed, World
from tests.world.parts import Health, Hit, Position, Score, Spark


@dataclass
class Holder:
    value: object


Mood = Enum("Mood", "CALM CROSS")
Sides = Flag("Sides", "LEFT RIGHT TOP")


def checksum_of(value):
    world = World()
    world.spawn(Holder(value))
    return world.checksum()


def test_a_snapshot_can_be_restored_many_times(world):
    entity = world.spawn(Holder([1]), Spark(1))
    world.spawn(Score(2), owner=entity)
    world.spawn_many(3, Spark(2))
    snapshot, before = world.snapshot(), world.checksum()
    for _ in range(3):
        world.get(entity, Holder).value.append(2)
        for chunk in world.query(Spark).chunks():
            chunk[Spark.x] += 1
        assert world.spawn() == 6
        world.restore(snapshot)
        assert world.checksum() == before
        assert (world.get(entity, Holder), world.owned(entity)) == (Holder([1]), (2,))
        assert [spark.x for spark in world.query(Spark)] == [1, 2, 2, 2]


def test_a_snapshot_restores_into_another_world(world):
    world.spawn(Health(1), Spark(2))
    other = World()
    other.restore(world.snapshot())
    assert list(other.query(Health, Spark)) == [(Health(1), Spark(2))]


def test_restore_fires_nothing_empties_readers_and_restarts_the_rest(world):
    entity = world.spawn(Health(1))
    snapshot, fired = world.snapshot(), []
    query = world.query(Health)
    index, collector = query.index(Health, lambda health: health.points), query.collect()
    reader = world.reader(Hit)
    world.replace(entity, Health(2))
    world.spawn(Health(2))
    world.emit(Hit())
    for listen in (query.on_enter, query.on_exit, world.watch):
        listen(fired.append)
    world.restore(snapshot)
    assert (fired, list(reader), collector.pending) == ([], [], False)
    assert (index[1], index[2]) == ((entity,), ())


def test_restore_is_refused_inside_a_handler(world):
    snapshot = world.snapshot()
    world.query(Health).on_enter(lambda health: world.restore(snapshot))
    with pytest.raises(LifecycleError, match="between updates"):
        world.spawn(Health())
    assert len(world) == 1


def test_a_decoration_made_after_a_snapshot_applies_to_it(world):
    entity = world.spawn(Health(4))
    snapshot = world.snapshot()
    world.decorate(Health, Position, lambda health: Position(health.points))
    world.restore(snapshot)
    assert world.get(entity, Position) == Position(4)


def test_the_checksum_tells_different_values_apart():
    values = [
        *(None, 0, 1, 0.1, 0.1 + 1e-17 * 2, True, "1", b"1", "", float("nan"), 1j),
        *([], [1], [1, 2], [2, 1], [[1], 2], ["1,2"], {1}, {1: 2}, {2: 1}),
        *(Mood.CALM, Mood.CROSS, Sides(0), Sides.LEFT, Sides.LEFT | Sides.TOP),
        *(Position(1, 2), Position(2, 1), Spark(1), Spark(2), random.Random(1), random.Random(2)),
        *(np.zeros(2), np.ones(2), np.random.default_rng(1), np.random.default_rng(2)),
        *(pygame.Vector2(1, 2), pygame.Vector2(1, 2 + 1e-9), pygame.Rect(1, 2, 3, 4)),
    ]
    assert len(set(map(checksum_of, values))) == len(values)


def test_the_checksum_covers_ids_ownership_and_columns(world):
    first, second = world.spawn(Spark(0)), world.spawn()
    seen = [world.checksum()]
    for change in (
        lambda: world.despawn(world.spawn()),
        lambda: world.set_owner(second, first),
        lambda: setattr(world.get(first, Spark), "life", 0),
    ):
        change()
        seen.append(world.checksum())
    assert len(set(seen)) == 4


def test_the_checksum_can_ignore_a_class(world):
    entity = world.spawn(Health(1))
    before = world.checksum(ignore=[Health])
    world.replace(entity, Health(2))
    assert world.checksum(ignore=[Health]) == before


def test_the_checksum_is_the_same_in_any_process_and_release():
    program = """
from dataclasses import dataclass
from random import Random
from mini_ecs import F32, Packed, World
@dataclass
class Bag:
    names: set
    handle: object
class Spark(Packed):
    x: F32
world = World()
world.spawn(Random(1), 0.1, owner=world.spawn(Bag({"a", "b", "c", "é"}, object()), Spark(0.5)))
print(world.checksum())
"""
    for seed in ("1", "2"):
        environment = os.environ | {"PYTHONHASHSEED": seed}
        found = subprocess.check_output([sys.executable, "-c", program], env=environment, text=True)
        # Replays store checksums, so this value is part of their format.
        assert found.strip() == "b0d144761623e7fad7f5a2b54154b5b8"


def test_the_sign_of_zero_does_not_count_since_an_int_has_none():
    class Speed(Packed):
        y: F64

    sums = []
    for jump in (300, 300.0):
        world = World()
        world.spawn(Health(-jump * 0), Speed(-jump * 0))
        sums.append(world.checksum())
    assert sums[0] == sums[1]


def test_a_loop_kept_across_a_restore_yields_entities_from_spawn_many(world):
    world.spawn_many(3, Spark(1))
    snapshot = world.snapshot()
    rows = iter(world.query(Spark))
    next(rows).x = 5
    world.restore(snapshot)
    assert list(rows) == [Spark(1), Spark(1)]
