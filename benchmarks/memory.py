"""How many bytes an entity takes, and whether churn leaves anything behind."""

import gc
import tracemalloc
from collections.abc import Callable

from benchmarks.common import Case, Flag, Position, Velocity
from mini_ecs import Base, Entity, Loop, Phase, Scope, Systems, World, reactive


def _allocated() -> int:
    gc.collect()
    return tracemalloc.get_traced_memory()[0]


def bytes_per_entity(make: Callable[[int], Case], size: int) -> float:
    """What stays allocated after spawning, and after one query over what was spawned."""
    make(1).run()  # imports and caches are not the entities' cost
    tracemalloc.start()
    try:
        case = make(size)
        case.run()
        case.result()
        return _allocated() / size
    finally:
        tracemalloc.stop()


def growth_under_churn(frames: int) -> int:
    """Bytes gained over the last nine tenths, with an idle query and a disabled reactive system."""

    def churn(ctx):
        ctx.world.despawn(ctx.world.query(Entity, Position).first()[0])
        ctx.world.add(ctx.world.spawn(Position(0.0, 0.0), Velocity(1.0, 2.0)), Flag())

    tracemalloc.start()
    try:
        with Scope():
            world = World()
            for _ in range(100):
                world.spawn(Position(0.0, 0.0), Velocity(1.0, 2.0))
            list(world.query(Velocity, Flag | None))
            loop = Loop(world, [Phase(Base)])
            Systems[Base].add_update(churn)
            Systems[Base].add_update(reactive(world.query(Position), print)).enabled = False
        with loop:
            for frame in range(frames):
                if frame == frames // 10:
                    before = _allocated()
                loop.advance(1 / 60)
            return _allocated() - before
    finally:
        tracemalloc.stop()
