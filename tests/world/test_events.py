import pytest

from mini_ecs import STOP
from tests.world.parts import Critical, Hit


def test_each_reader_sees_each_later_event_once(world):
    world.emit(Hit(0))
    one, other = world.reader(Hit), world.reader(Hit)
    world.emit(Hit(1))
    assert (list(one), list(one)) == ([Hit(1)], [])
    world.emit(Hit(2))
    assert (list(one), list(other)) == ([Hit(2)], [Hit(1), Hit(2)])


def test_a_class_covers_its_subclasses_and_a_union_its_members(world):
    readers = [world.reader(kind) for kind in (Critical, Hit, Critical | str, object)]
    for event in (Hit(), Critical(), "text"):
        world.emit(event)
    assert [list(reader) for reader in readers] == [
        [Critical()],
        [Hit(), Critical()],
        [Critical(), "text"],
        [Hit(), Critical(), "text"],
    ]


def test_breaking_out_of_a_reader_loses_nothing(world):
    reader = world.reader(Hit)
    world.emit(Hit(1))
    world.emit(Hit(2))
    assert next(iter(reader)) == Hit(1)
    assert list(reader) == [Hit(2)]


def test_events_emitted_while_reading_wait_for_the_next_loop(world):
    reader = world.reader(Hit)
    world.emit(Hit())
    for hit in reader:
        world.emit(hit)
    assert len(reader) == 1


def test_maxlen_drops_the_oldest(world):
    reader = world.reader(Hit, maxlen=2)
    for damage in range(4):
        world.emit(Hit(damage))
    assert list(reader) == [Hit(2), Hit(3)]
    with pytest.raises(ValueError, match="maxlen is 0"):
        world.reader(Hit, maxlen=0)


def test_a_closed_reader_gets_nothing(world):
    reader = world.reader(Hit)
    world.emit(Hit())
    reader.close()
    world.emit(Hit())
    assert list(reader) == []


def test_handlers_run_by_order_and_stop_hides_the_event_from_later_ones(world):
    log, reader = [], world.reader(Hit)
    world.subscribe(Hit, lambda hit: log.append("late"), order=1)
    world.subscribe(Hit, lambda hit: log.append("first"))
    world.subscribe(Critical, lambda hit: STOP)
    world.emit(Hit())
    world.emit(Critical())
    assert log == ["first", "late", "first"]
    assert len(reader) == 2


def test_an_event_emitted_by_a_handler_waits_for_the_other_handlers(world):
    log = []
    world.subscribe(Hit, lambda hit: world.emit("echo"))
    world.subscribe(Hit | str, log.append)
    world.emit(Hit())
    assert log == [Hit(), "echo"]
