import itertools
import math
import random
from dataclasses import dataclass

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from mini_ecs import Entity, World
from mini_ecs.collision import Box, OverlapBegan, OverlapEnded, Sensor, SpatialHash, detect_overlaps

seeded = settings(derandomize=True, deadline=None, max_examples=40, database=None)
places = st.integers(-50, 50) | st.floats(-50, 50)
sizes = st.integers(0, 40) | st.just(1e12)
boxes = st.builds(Box, places, places, sizes, sizes)


def test_touching_edges_do_not_overlap():
    assert not Box(0.1, 0, 0.2, 1).overlaps(Box(0.3, 0, 1, 1))
    assert Box(0.1, 0, 0.2, 1).overlaps(Box(0.299, 0, 1, 1))


@seeded
@given(st.lists(boxes, max_size=20), boxes, st.sampled_from([1e-300, 3, 16, 1000]))
def test_the_hash_finds_what_a_full_scan_finds_in_insertion_order(filed, probe, cell_size):
    grid = SpatialHash(cell_size)
    named = {f"item {-number}": box for number, box in enumerate(filed)}
    for name, box in named.items():
        grid.insert(name, box)
    assert len(grid) == len(filed)
    assert grid.query(probe) == [name for name, box in named.items() if box.overlaps(probe)]
    pairs = itertools.combinations(named, 2)
    assert grid.pairs() == [(a, b) for a, b in pairs if named[a].overlaps(named[b])]
    grid.clear()
    assert grid.query(probe) == []


def test_the_hash_refuses_a_repeat_and_unusable_numbers():
    grid = SpatialHash(8)
    grid.insert("rock", Box(0, 0, 1, 1))
    with pytest.raises(ValueError, match="'rock' is already there"):
        grid.insert("rock", Box(5, 5, 1, 1))
    with pytest.raises(ValueError, match="finite position"):
        grid.insert("ship", Box(math.nan, 0, 1, 1))
    assert len(grid) == 1
    with pytest.raises(ValueError, match="above 0"):
        SpatialHash(0)


def test_an_overlap_begins_once_and_ends_once():
    world = World()
    began, ended = world.reader(OverlapBegan), world.reader(OverlapEnded)
    player = world.spawn(box := Box(0, 0, 10, 10), Sensor())
    coin, gem = world.spawn(Box(5, 0, 4, 4)), world.spawn(Box(8, 0, 4, 4))
    detect_overlaps(world)
    detect_overlaps(world)
    assert list(began) == [OverlapBegan(player, coin), OverlapBegan(player, gem)]
    assert list(ended) == []
    world.despawn(gem)
    detect_overlaps(world)
    box.x = 100
    detect_overlaps(world)
    assert list(ended) == [OverlapEnded(player, gem), OverlapEnded(player, coin)]


def test_overlaps_rewind_with_the_world():
    world = World()
    began = world.reader(OverlapBegan)
    player = world.spawn(Box(0, 0, 10, 10), Sensor())
    coin = world.spawn(Box(5, 0, 4, 4))
    before = world.snapshot()
    detect_overlaps(world)
    world.restore(before)
    detect_overlaps(world)
    assert list(began) == [OverlapBegan(player, coin)]


@seeded
@given(st.lists(boxes, min_size=14, max_size=20))
def test_sensors_agree_with_a_full_scan(placed):
    world = World()
    entities = {world.spawn(box, Sensor()): box for box in placed}
    detect_overlaps(world)
    for entity, box in entities.items():
        expected = [e for e, other in entities.items() if e != entity and box.overlaps(other)]
        assert list(world.get(entity, Sensor).touching) == expected


@pytest.mark.parametrize("frozen", [False, True])
def test_the_hash_takes_equal_components_as_different_items(frozen):
    @dataclass(frozen=frozen)
    class Enemy:
        health: int = 3

    grid, first, second = SpatialHash(16), Enemy(), Enemy()
    for item in (first, second, (1, first)):
        grid.insert(item, Box(0, 0, 8, 8))
    assert grid.query(Box(1, 1, 1, 1)) == [first, second, (1, first)]
    with pytest.raises(ValueError, match="already there"):
        grid.insert(first, Box(0, 0, 8, 8))


@pytest.mark.parametrize("seed", range(3))
def test_sensors_and_boxes_of_very_different_sizes_agree_with_a_full_scan(seed):
    dice, world = random.Random(seed), World()
    for number in range(200):
        width, height = (dice.choice([0, 1, 1, 1, 30, 300]) for _ in "wh")
        box = Box(dice.uniform(0, 300), dice.uniform(0, 300), width, height)
        world.spawn(box, *[Sensor()] * (number % 2))
    detect_overlaps(world)
    for entity, box, sensor in world.query(Entity, Box, Sensor):
        others = [e for e, other in world.query(Entity, Box) if e != entity and box.overlaps(other)]
        assert list(sensor.touching) == others


def test_an_id_from_an_array_is_the_same_item_as_the_id():
    hashed = SpatialHash(8)
    hashed.insert(1, Box(0, 0, 1, 1))
    with pytest.raises(ValueError, match="already there"):
        hashed.insert(np.int64(1), Box(0, 0, 1, 1))
