import gc
from functools import partial

import pytest

from mini_ecs import STOP, EcsError, Entity, WorldChange
from mini_ecs.world import _dispatch
from tests.world.parts import Count, Flag, Health, Position, Spark


def test_two_despawns_of_one_entity_are_one_exit(world):
    exits = []
    world.query(Entity).having(Health).on_exit(exits.append)
    enemy = world.spawn(Health())
    world.despawn(enemy)
    world.despawn(enemy)
    assert exits == [enemy]


def test_on_exit_gets_the_removed_component(world):
    exits, health = [], Health()
    world.query(Health).on_exit(exits.append)
    world.remove(world.spawn(health), Health)
    assert exits[0] is health


def test_losing_an_excluded_component_is_an_entry(world):
    entries = []
    world.query(Health).without(Flag).on_enter(entries.append)
    entity = world.spawn(Health(), Flag())
    assert entries == []
    world.remove(entity, Flag)
    assert entries == [Health()]


def test_replace_and_touch_announce_a_change_and_a_write_does_not(world):
    seen = []
    entity = world.spawn(Health(1), Position())
    world.query(Health).on_change(lambda old, new: seen.append((old.points, new.points)))
    world.get(entity, Health).points = 2
    world.replace(entity, Position(5))
    assert seen == []
    world.replace(entity, Health(3))
    world.touch(entity, Health)
    assert seen == [(2, 3), (3, 3)]


def test_distinct_skips_an_equal_replacement_but_not_a_touch(world):
    seen = []
    entity = world.spawn(Health(1))
    world.query(Health).on_change(lambda old, new: seen.append(new.points), distinct=True)
    world.replace(entity, Health(1))
    world.replace(entity, Health(2))
    world.touch(entity, Health)
    assert seen == [2, 2]


def test_notifications_are_first_in_first_out_and_carry_the_row_as_it_was(world):
    log = []

    def on_health(row):
        world.replace(row[0], Position(1))
        world.replace(row[0], Position(2))
        log.append("handler done")

    world.query(Entity, Health).on_enter(on_health)
    world.query(Position).on_enter(log.append)
    world.query(Position).on_change(lambda old, new: log.append(new))
    world.spawn(Health())
    assert log == ["handler done", Position(1), Position(2)]


def test_a_long_chain_reaction_uses_no_stack(world):
    world.query(Health).on_enter(lambda h: h.points and world.spawn(Health(h.points - 1)))
    world.spawn(Health(5000))
    assert len(world) == 5001


def test_a_handler_that_feeds_itself_is_stopped_and_named(world, monkeypatch):
    monkeypatch.setattr(_dispatch, "CHAIN_LIMIT", 1000)

    def echo(event):
        world.emit(event)

    subscription = world.subscribe(str, echo)
    with pytest.raises(EcsError, match=r"echo.*feeding itself.*over 1,000"):
        world.emit("again")
    subscription.cancel()
    heard = []
    world.subscribe(str, heard.append)
    world.emit("once")
    assert heard == ["once"]


def test_when_handlers_raise_the_change_stands_and_the_first_error_propagates(world):
    ran = []
    world.query(Health).on_enter(lambda health: 1 / 0)
    world.query(Health).on_enter(lambda health: {}[0])
    world.query(Health).on_enter(ran.append)
    with pytest.raises(ZeroDivisionError):
        world.spawn(Health())
    assert ran == list(world.query(Health)) == [Health()]


def test_a_lambda_survives_garbage_collection(world):
    seen = []
    world.query(Health).on_enter(lambda health: seen.append(health))
    gc.collect()
    world.spawn(Health())
    assert seen == [Health()]


def test_cancel_stops_a_bound_method_even_for_what_is_queued(world):
    seen = []
    world.query(Health).on_enter(lambda health: subscription.cancel())
    subscription = world.query(Health).on_enter(seen.append)
    world.spawn(Health())
    world.spawn(Health())
    assert seen == []


def test_an_async_handler_is_refused(world):
    async def later(health):
        pass

    with pytest.raises(TypeError, match="would run nothing"):
        world.query(Health).on_enter(later)


def test_watch_reports_every_structural_change(world):
    world.despawn(world.spawn(Health()))  # so that the short cuts are already known
    log = []
    watching = world.watch(log.append)
    entity = world.spawn(Health())
    world.add(entity, Flag())
    world.replace(entity, Health(1))
    world.remove(entity, Flag)
    world.despawn(entity)
    watching.cancel()
    world.spawn(Health())
    assert log == [
        WorldChange("spawn", entity, (Health(),)),
        WorldChange("add", entity, (Flag(),)),
        WorldChange("remove", entity, (Flag(),)),
        WorldChange("despawn", entity, (Health(1),)),
    ]


@pytest.mark.parametrize("operation", ["on_enter", "on_exit", "on_change", "watch"])
def test_stop_from_a_handler_that_cannot_stop_anything_warns(world, operation):
    getattr(world if operation == "watch" else world.query(Health), operation)(lambda *_: STOP)

    def live_and_die():
        world.replace(entity := world.spawn(Health()), Health(1))
        world.despawn(entity)

    with pytest.warns(RuntimeWarning, match=f"STOP, which does nothing in {operation}"):
        live_and_die()


def test_a_handler_that_returns_a_generator_warns(world):
    world.query(Health).on_enter(lambda health: (world.spawn() for _ in range(health.points)))
    with pytest.warns(RuntimeWarning, match="a generator, which nothing will run"):
        world.spawn(Health())


def test_an_object_whose_call_would_never_run_is_refused(world):
    class Later:
        async def __call__(self, *rows): ...

    class Lazy:
        def __call__(self, *rows):
            yield

    for handler in (Later(), Lazy(), partial(Later(), 1)):
        with pytest.raises(TypeError, match="a generator or async"):
            world.query(Health).on_enter(handler)
        with pytest.raises(TypeError, match="a generator or async"):
            world.subscribe(str, handler)


def test_queued_packed_rows_keep_their_values_as_ordinary_ones_do(world):
    heard = []
    query = world.query(Spark, Count)
    query.on_enter(lambda row: heard.append((row[0].x, row[1].total)))
    query.on_change(lambda *rows: heard.append([(spark.x, count.total) for spark, count in rows]))

    def hit(_):
        entity = world.spawn(Spark(10), Count(0))
        for component in (Spark(9), Count(1), Spark(8)):
            world.replace(entity, component)

    world.subscribe(str, hit)
    world.emit("three hits")
    assert heard == [(10, 0), [(10, 0), (9, 0)], [(9, 0), (9, 1)], [(9, 1), (8, 1)]]


def test_a_handler_can_write_through_a_packed_row(world):
    world.query(Spark).on_enter(lambda spark: setattr(spark, "x", 5))
    assert world.get(world.spawn(Spark(0)), Spark).x == 5
