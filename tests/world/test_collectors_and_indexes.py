import gc
import weakref

import pytest

from mini_ecs import Changes, LifecycleError
from tests.world.parts import Flag, Health, Position


def test_entering_then_exiting_is_no_change(world):
    collector = world.query(Health).collect()
    world.despawn(world.spawn(Health()))
    assert not collector.pending
    assert not collector.drain()


def test_exiting_then_entering_is_in_both_lists_and_not_changed(world):
    entity = world.spawn(Health(1))
    collector = world.query(Health).collect()
    world.touch(entity, Health)
    world.remove(entity, Health)
    world.add(entity, Health(2))
    world.replace(entity, Health(3))
    assert collector.drain() == Changes([Health(3)], [], [], [Health(1)])


def test_many_changes_are_one_from_the_first_row_to_the_last(world):
    first, second = world.spawn(Health(1)), world.spawn(Health(10))
    collector = world.query(Health).collect()
    for entity, points in [(second, 11), (first, 2), (first, 3)]:
        world.replace(entity, Health(points))
    assert collector.drain() == Changes([], [Health(3), Health(11)], [Health(1), Health(10)], [])
    assert not collector.drain()


def test_existing_matches_count_as_entered_only_on_request(world):
    world.spawn(Health())
    assert world.query(Health).collect().drain().entered == []
    assert world.query(Health).collect(existing=True).drain().entered == [Health()]


def test_an_inactive_collector_forgets_and_ignores(world):
    collector = world.query(Health).collect()
    world.spawn(Health(1))
    collector.active = False
    world.spawn(Health(2))
    collector.active = True
    world.spawn(Health(3))
    assert collector.drain().entered == [Health(3)]


def test_a_closed_collector_cannot_be_reactivated(world):
    collector = world.query(Health).collect()
    collector.close()
    with pytest.raises(LifecycleError, match="closed"):
        collector.active = True


def test_collectors_indexes_and_readers_are_held_weakly(world):
    query = world.query(Health)
    made = [query.collect(), query.index(Health, lambda h: h.points), world.reader(str)]
    references = [weakref.ref(each) for each in made]
    del made
    gc.collect()
    assert [reference() for reference in references] == [None] * 3


def test_an_index_follows_announced_changes_only(world):
    first = world.spawn(Health(1))
    index = world.query(Health).without(Flag).index(Health, lambda health: health.points)
    second = world.spawn(Health(2))
    world.get(first, Health).points = 2
    assert (index[1], index[2]) == ((first,), (second,))
    world.touch(first, Health)
    assert (index[1], index[2]) == ((), (first, second))
    world.add(first, Flag())
    assert index.one(2) == second
    assert (1 in index, 2 in index, index.one(1)) == (False, True, None)


def test_an_index_is_current_inside_a_handler(world):
    seen = []
    world.query(Health).on_enter(lambda health: seen.append(index[3]))
    index = world.query(Health).index(Health, lambda health: health.points)
    entity = world.spawn(Health(3))
    assert seen == [(entity,)]


def test_one_refuses_a_key_that_several_have(world):
    index = world.query(Health).index(Health, lambda health: health.points)
    world.spawn(Health())
    world.spawn(Health())
    with pytest.raises(ValueError, match="2 entities have this key"):
        index.one(3)


def test_a_failing_key_lets_the_change_stand(world):
    index = world.query(Position).index(Position, lambda position: 1 / position.x)
    with pytest.raises(ZeroDivisionError):
        world.spawn(Position(0))
    world.replace(next(iter(world)), Position(1))
    assert index[1] == tuple(world)


def test_a_closed_index_gives_no_stale_answer(world):
    index = world.query(Health).index(Health, lambda health: health.points)
    index.close()
    with pytest.raises(LifecycleError, match="closed"):
        index[3]
