import gc
import tracemalloc
import weakref
from collections import deque

from mini_ecs import Base, Entity, Scope, Systems, reactive
from tests.world.parts import Flag, Health, Hit, Position, Spark


def growth(repeat, warm_up, times):
    """The bytes that `times` more calls leave behind, once `warm_up` calls have been made."""
    tracemalloc.start()
    try:
        sizes = []
        for count in (warm_up, times):
            for _ in range(count):
                repeat()
            gc.collect()
            sizes.append(tracemalloc.get_traced_memory()[0])
    finally:
        tracemalloc.stop()
    return sizes[1] - sizes[0]


def test_churn_beside_an_idle_query_and_a_disabled_reactive_system_keeps_memory_flat(world):
    alive = deque(world.spawn(Health(), Spark(0)) for _ in range(20))
    list(world.query(Entity, Health))
    world.query(Health).first()

    def frame():
        alive.append(world.spawn(Health(), Spark(0)))
        world.replace(alive[0], Health(1))
        world.add(alive[0], Flag())
        world.despawn(alive.popleft())
        Systems[Base].update()

    with Scope():
        Systems[Base].create(world)
        Systems[Base].add_update(reactive(world.query(Health), lambda ctx, _: None)).enabled = False
        Systems[Base].initialize()
        assert growth(frame, 1000, 4000) < 16_000  # a leak of one pointer a frame is 32,000


def test_restarting_a_level_100_times_fires_nothing_twice_and_keeps_memory_flat(world):
    def level():
        fired = []
        subscriptions = [
            world.query(Health).on_enter(fired.append),
            world.subscribe(Hit, fired.append),
        ]
        query = world.query(Position)
        dropped = [query.collect(), query.index(Position, lambda p: p.x), world.reader(Hit)]
        world.spawn(Position(), owner=world.spawn(Health()))
        world.emit(Hit())
        assert (fired, len(dropped[2])) == ([Health(), Hit()], 1)
        for subscription in subscriptions:
            subscription.cancel()
        world.clear()

    assert growth(level, 150, 100) < 800


def test_compact_lets_go_of_despawned_components(world):
    class Texture:
        pass

    entities = [world.spawn(Texture()) for _ in range(3)]
    reference = weakref.ref(world.query(Texture).get(entities[0]))
    list(world.query(Texture))
    world.despawn(entities[0])
    world.compact()
    assert reference() is None


def test_compact_gives_memory_back(world):
    def crowd_then_compact():
        for entity in [world.spawn(Health(), Spark(0)) for _ in range(3000)]:
            world.despawn(entity)
        world.compact()

    world.spawn(Health(), Spark(0))
    assert growth(crowd_then_compact, 0, 1) < 10_000
