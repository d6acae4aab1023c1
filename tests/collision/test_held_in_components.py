"""A grid, a space or a hash may sit in a component, so checksums and snapshots must handle them."""

import pickle
from dataclasses import dataclass

import pytest

from mini_ecs import World
from mini_ecs.collision import Box, Solid, Space, SpatialHash, TileGrid


@dataclass
class Enemy:
    health: int = 3


def checksum_of(value):
    world = World()
    world.spawn(value)
    return world.checksum()


def test_checksums_are_the_same_however_things_were_used():
    world, hashed = World(), SpatialHash(8)
    grid = TileGrid(8, 8, solid=[(1, 1), (2, 1)], one_way=[(0, 3)])
    space = Space(world, grid)
    hashed.insert(1, Box(0, 0, 1, 1))
    before = [checksum_of(each) for each in (grid, space, hashed)]
    for _ in range(2):
        for number in range(100):
            world.spawn(Box(20 * number, 100, 8, 8), Solid())
            space.move(Box(8, 0, 4, 4), 0, 50)
        assert [checksum_of(each) for each in (grid, space, hashed)] == before


def test_a_checksum_tells_slopes_apart():
    assert len({checksum_of(TileGrid.from_text([mark], 16)) for mark in "#/\\"}) == 3


def test_a_restored_or_unpickled_hash_knows_its_items():
    world, hashed = World(), SpatialHash(8)
    hashed.insert(Enemy(), Box(0, 0, 4, 4))
    entity = world.spawn(hashed)
    before, saved = world.checksum(), world.snapshot()
    hashed.clear()
    world.restore(saved)
    assert world.checksum() == before
    restored = world.get(entity, SpatialHash)
    for copy in (restored, pickle.loads(pickle.dumps(restored))):
        (enemy,) = copy.query(Box(1, 1, 1, 1))
        with pytest.raises(ValueError, match="already there"):
            copy.insert(enemy, Box(0, 0, 4, 4))
