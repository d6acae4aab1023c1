"""Snapshots keep columns and deltas. These tests compare them with their worlds."""

import gc
import random
import tracemalloc
from collections import Counter, deque

import numpy as np
import pygame
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from mini_ecs import Entity, World
from mini_ecs.motion import Position
from mini_ecs.state import copies
from mini_ecs.state._walk import _has_repeats
from mini_ecs.world._internal import records, snapshot_of, take
from tests.state import strategies
from tests.state.strategies import Sealed, describe, describe_world
from tests.state.values import Holder, Mood, Slotted, Spark, Team
from tests.world.parts import Health, Velocity


def spoil(value, seen):
    """Empty every mutable part, which a snapshot must not notice."""
    if id(value) in seen:
        return
    seen[id(value)] = value
    parts = [*value.values()] if isinstance(value, dict) else []
    if isinstance(value, list | tuple):
        parts += value
    parts += [getattr(value, name, None) for name in ("value", "a", "number")]
    for part in parts:
        spoil(part, seen)
    if isinstance(value, list | dict | set):
        value.clear()
    elif isinstance(value, pygame.Vector2 | pygame.FRect | pygame.Color):
        value[0] = 9
    elif isinstance(value, Holder | Slotted):
        value.a = 9


@settings(max_examples=200, deadline=None)
@given(st.data())
def test_restores_and_copies_are_exact(data):
    world, made = World(), []
    wrappers = (Holder, Sealed, lambda value: Slotted(value, 1), lambda value: value)
    for wrap in data.draw(st.lists(st.sampled_from(wrappers), min_size=1, max_size=3)):
        column = data.draw(strategies.columns())
        column += data.draw(st.lists(st.sampled_from(made + column), max_size=2))
        components = [wrap(value) for value in column]
        made += column + components
        for component in components:
            if type(component) not in (list, tuple, set, dict, type(None)):
                world.spawn(component)
    expected, snapshot = describe_world(world), world.snapshot()
    before, seen = [world.components(entity) for entity in world], {}
    plain = copies("test", before)
    assert [[describe(each, seen) for each in row] for row in plain] == [e[2] for e in expected]
    for _ in range(2):
        spoil([world.components(entity) for entity in world], {})
        world.restore(snapshot)
        assert describe_world(world) == expected
    assert [[*map(id, world.components(e))] for e in world] == [[*map(id, row)] for row in before]
    assert described(snapshot) == expected
    other = World()
    other.restore(snapshot_of(other._editor, len(world), records(world)))
    assert describe_world(other) == expected


@settings(max_examples=100, deadline=None)
@given(st.data())
def test_snapshots_that_share_keep_their_exact_values(data):
    world, values, history = World(), data.draw(strategies.kinds_of_value()), []
    holders = [Holder(data.draw(values)) for _ in range(6)]
    for holder in holders:
        world.spawn(holder)
    for _ in range(4):
        snapshot = take(world._editor, "test", history[-1][0] if history else None)
        history.append((snapshot, describe_world(world)))
        data.draw(st.sampled_from(holders)).value = data.draw(values)
    for snapshot, expected in history:
        world.restore(snapshot)
        assert describe_world(world) == expected


def change(world, dice):
    number = dice.choice([0, 0.0, -0.0, 1, 1.0, float("nan")])
    entity = dice.choice([*world] or [world.spawn()])
    match dice.randrange(10):
        case 0:
            world.spawn(Position(number), Holder([Mood.CALM]), owner=entity)
        case 1:
            world.spawn_many(3, Spark(number, 1), Team(dice.randrange(2)))
        case 2:
            world.despawn(entity)
        case 3:
            world.discard(entity, dice.choice([Position, Spark, Holder]))
        case 4:
            world.replace(entity, Spark(number, 2))
        case 5:
            world.replace(entity, Position(number, previous=(number, 1.0)))
        case 6:
            world.replace(entity, Holder([dice.choice([number, Mood.CROSS])]))
        case 7:
            for chunk in world.query(Spark).chunks():
                chunk[Spark.x][0] = number
        case 8:
            for position in world.query(Position):
                position.previous = position.x * 1, position.y * 1


def described(snapshot):
    world = World()
    world.restore(snapshot)
    return describe_world(world)


@pytest.mark.parametrize("seed", range(6))
def test_any_snapshot_of_a_branching_history_can_be_restored(seed):
    world, dice, history, previous = World(), random.Random(seed), [], None
    query = world.query(Entity, Position)
    world.spawn_many(8, Spark(0, 0))
    for _ in range(8):
        world.spawn(Position(), Holder([1]))
    for _ in range(130):
        for _ in range(dice.randrange(3)):
            change(world, dice)
        previous = take(world._editor, "test", previous)
        history.append((previous, described(world.snapshot()), world.checksum()))
        if dice.random() < 0.02 * seed:
            previous, _, checksum = dice.choice(history)
            world.restore(previous)
            assert world.checksum() == checksum
            assert [e for e, _ in query] == [e for e in world if world.has(e, Position)]
    for snapshot, expected, checksum in dice.sample(history, len(history)):
        world.restore(snapshot)
        assert (world.checksum(), described(snapshot)) == (checksum, expected)
        if dice.random() < 0.5:  # which gives objects to the bulk entities
            assert describe_world(world) == expected


def test_packed_handles_and_arrays_stay_good(world):
    world.spawn_many(2, Spark(0, 1))
    gone, snapshot = world.get(1, Spark), world.snapshot()
    kept, counts = world.get(2, Spark), next(world.query(Spark).chunks())[Spark.count]
    counts += 5
    world.restore(snapshot)
    assert counts.tolist() == [1, 1]
    world.despawn(1)
    world.restore(snapshot)
    next(world.query(Spark).chunks())[Spark.count] = [7, 8]
    assert (gone.count, kept.count) == (7, 8)


def test_a_restore_leaves_alone_what_is_the_same(world):
    world.spawn(Holder(same := {"a": 1, "b": 2}), health := Health(1))
    snapshot, keys = world.snapshot(), iter(same)
    next(keys)
    health.points = 2
    world.restore(snapshot)
    assert (list(keys), health.points) == (["b"], 1)


def test_a_snapshot_in_a_chunk_loop_moves_no_rows(world):
    world.spawn_many(4, Spark(0, 0))[Spark.count] = [1, 2, 3, 4]
    for chunk in world.query(Spark).chunks():
        counts = chunk[Spark.count]
        chunk.despawn(counts == 1)
        snapshot = world.snapshot()
        assert counts.tolist() == [1, 2, 3, 4]
    world.restore(snapshot)
    assert [spark.count for spark in world.query(Spark)] == [2, 3, 4]


def test_a_history_takes_memory_for_what_changes():
    world, dice = World(), random.Random(1)
    level = world.spawn()

    def spawn():
        world.spawn(Position(dice.random()), Velocity(), Health(), Spark(0, 0), owner=level)

    for _ in range(1000):
        spawn()
    history = deque([world.snapshot()])
    tracemalloc.start()
    for _ in range(20):
        for position in dice.sample(list(world.query(Position)), 100):
            position.x += 1.0
        world.despawn(dice.choice(world.owned(level)))
        spawn()
        history.append(take(world._editor, "test", history[-1]))
    gc.collect()
    before = tracemalloc.get_traced_memory()[0]
    while len(history) > 1:
        history.popleft()
    gc.collect()
    freed = before - tracemalloc.get_traced_memory()[0]
    tracemalloc.stop()
    assert 0 < freed / 20 < 15_000_000 / 600


@pytest.mark.parametrize("kind", [list, bytearray, np.array, Counter])
def test_a_history_keeps_one_copy_of_a_large_value_beside_a_small_one_that_changes(world, kind):
    large, small = kind([0] * 20_000 if kind is not Counter else range(5_000)), kind([0])
    world.spawn(Holder(large))
    world.spawn(Holder(small))
    history = [world.snapshot()]
    tracemalloc.start()
    for step in range(50):
        small[0] = step
        history.append(take(world._editor, "test", history[-1]))
    size = tracemalloc.get_traced_memory()[0]
    tracemalloc.stop()
    assert size < 400_000


def test_an_extra_that_was_removed_is_not_added_again(world):
    rows = [(1, None, (Health(1),)), (2, None, (Health(2),))]
    world.decorate(Health, Team, lambda health: Team(health.points))
    world.decorate(Team, Holder, Holder)
    world.restore(
        snapshot_of(world._editor, 3, [*rows, (3, None, (Health(3),))], [(1, Team), (2, Holder)])
    )
    assert [len(world.components(entity)) for entity in world] == [1, 2, 3]


@given(st.lists(st.integers(0, 999), min_size=25, max_size=50), st.sampled_from([list, tuple]))
def test_repeats_are_found_as_a_set_of_ids_finds_them(indexes, container):
    objects = [Holder(0) for _ in range(1000)]
    values = container(objects[index] for index in indexes)
    assert _has_repeats(values) == (len(set(indexes)) < len(indexes))
