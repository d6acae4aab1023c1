"""A `Visual` splits and reorders only the chunks of a query that names it."""

import pytest

from mini_ecs import F32, MissingComponentError, Packed, Visual, World
from mini_ecs.world._internal import editor_of, gathered, records, snapshot_of
from tests.world.parts import Glow, Spark


class Shade(Packed, Visual):
    depth: F32


@pytest.fixture
def world():
    """Six sparks, of which the second, third and fifth have a shade."""
    world = World()
    world.spawn_many(1, Spark(1))
    world.spawn_many(2, Spark(2), Shade(2))
    world.spawn_many(3, Spark(4))
    world.add(5, Shade(5))
    return world


def ids(chunks):
    return [chunk.entities.tolist() for chunk in chunks]


def test_a_visual_leaves_the_chunks_of_other_queries_whole(world):
    world.add(4, Glow())
    assert ids(world.query(Spark).chunks()) == [[1, 2, 3, 4, 5, 6]]


def test_a_query_that_names_a_visual_gets_each_run_of_rows(world):
    assert ids(world.query(Shade).chunks()) == [[2, 3], [5]]
    assert ids(world.query(Spark).without(Shade).chunks()) == [[1], [4], [6]]
    assert ids(world.query(Spark, Shade | None).chunks()) == [[1], [2, 3], [4], [5], [6]]
    assert (len(world.query(Shade)), world.stats().components) == (3, {Shade: 3, Spark: 6})


def test_the_arrays_of_a_run_are_views(world):
    for chunk in world.query(Shade).chunks():
        chunk[Shade.depth][0] = chunk[Spark.x][0] * 10
    assert [shade.depth for shade in world.query(Shade)] == [20, 2, 40]


def test_a_column_that_some_rows_lack_is_refused(world):
    for chunk in world.query(Spark).chunks():
        with pytest.raises(MissingComponentError, match="not all of these entities hold a Shade"):
            chunk[Shade.depth]


def test_the_first_visual_can_be_added_inside_a_chunk_loop(world):
    class Tint(Packed, Visual):
        red: F32

    for chunk in world.query(Spark).chunks():
        xs = chunk[Spark.x]
        world.add(1, Tint(1))
        xs[0] = 9
    assert world.components(1) == (Spark(9), Tint(1))


def test_a_loop_skips_the_rows_that_cease_to_match_before_their_turn(world):
    seen = []
    for chunk in world.query(Spark).without(Shade).chunks():
        seen += chunk.entities.tolist()
        world.replace(4, Shade(0))
    assert seen == [1, 6]


def test_scattered_rows_can_be_gathered_into_one_chunk(world):
    for chunk in gathered(world.query(Shade)):
        assert chunk.entities.tolist() == [2, 3, 5]
        chunk[Shade.depth] += 1
    assert [shade.depth for shade in world.query(Shade)] == [3, 3, 6]


def test_visuals_reach_another_world_by_a_snapshot_or_by_records(world):
    restored, loaded = World(), World()
    restored.restore(world.snapshot())
    loaded.restore(snapshot_of(editor_of(loaded), 6, records(restored)))
    for twin in (restored, loaded):
        assert ids(twin.query(Shade).chunks()) == [[2, 3], [5]]
        assert [*map(twin.components, twin)] == [*map(world.components, world)]
