"""An error or a Ctrl+C leaves every entity and tree whole, or absent."""

import itertools
import sys
from dataclasses import dataclass

import pytest

from mini_ecs import Entity, World
from tests.world.parts import Count, Flag, Glow, Health, Position, Spark, Velocity

CHANGES = {
    "spawn": lambda world: world.spawn(Health(), Position()),
    "spawn of a new shape": lambda world: world.spawn(Velocity(), Health(), owner=1),
    "owned spawn": lambda world: world.spawn(Health(), Position(), owner=1),
    "despawn": lambda world: world.despawn(3),
    "owned despawn": lambda world: world.despawn(2),
    "despawn of a tree": lambda world: world.despawn(1),
    "add": lambda world: world.add(3, Flag()),
    "first add": lambda world: world.add(3, Velocity()),
    "remove": lambda world: world.remove(4, Flag),
    "replace": lambda world: world.replace(3, Health(9)),
    "clone": lambda world: world.clone(1),
    "packed spawn": lambda world: world.spawn(Health(), Spark(7)),
    "packed spawn of a new shape": lambda world: world.spawn(Velocity(), Spark(7)),
    "spawn_many": lambda world: world.spawn_many(3, Flag(), Spark(7)),
    "packed despawn": lambda world: world.despawn(5),
    "add beside a packed one": lambda world: world.add(5, Flag()),
    "add of a first packed one": lambda world: world.add(3, Spark(7)),
    "add of a second packed one": lambda world: world.add(5, Count(7)),
    "remove of a packed one": lambda world: world.remove(5, Spark),
    "add of a first visual": lambda world: world.add(5, Glow()),
    "chunks after a few changes": lambda world: list(world.query(Spark).chunks()),
    "loop after changes": lambda world: list(world.query(Entity, Health)),
}


def busy_world():
    world = World()
    for owner in (None, 1, None, None):
        world.spawn(Health(), Position(), owner=owner)
    for number in range(16):  # enough to fill a table, and for queries to change in place
        world.spawn(Health(), Spark(number))
    state(world)
    world.add(5, Flag())
    world.remove(5, Flag)
    world.add(3, Flag())
    world.remove(3, Flag)
    world.add(4, Flag())
    world.replace(3, Health())
    state(world)
    world.replace(4, Health(1))  # changes that the next loop has yet to apply
    world.remove(20, Health)
    world.add(7, Flag())
    world.remove(7, Flag)
    return world


def state(world):
    """What the world holds, read in every way."""
    kinds = (Health, Position, Velocity, Flag, Spark, Count, Glow)
    return (
        [len(world.query(Entity, kind)) for kind in kinds],
        [(e, world.components(e), world.owner(e), world.owned(e)) for e in world],
        [list(world.query(Entity, kind)) for kind in kinds],
        list(world.query(Entity).without(Flag)),
        [(c.entities.tolist(), c[Spark.x].tolist()) for c in world.query(Spark).chunks()],
        world.stats().components,
    )


def interrupted(change, world, moment):
    """Raise KeyboardInterrupt at a function's start or a built-in's end, where Python does."""
    moments = itertools.count()

    def profile(frame, event, argument):
        ours = "mini_ecs" in frame.f_code.co_filename
        if ours and event in ("call", "c_return") and next(moments) == moment:
            raise KeyboardInterrupt

    sys.setprofile(profile)
    try:
        change(world)
    except KeyboardInterrupt:
        return True
    finally:
        sys.setprofile(None)
    return False


@pytest.mark.filterwarnings("ignore::pytest.PytestUnraisableExceptionWarning")
@pytest.mark.parametrize("change", CHANGES.values(), ids=CHANGES)
def test_ctrl_c_at_any_moment_leaves_a_change_made_or_not_made(change):
    before, world = state(busy_world()), busy_world()
    change(world)
    after = state(world)
    for moment in itertools.count():
        world = busy_world()
        if not interrupted(change, world, moment):
            break
        assert state(world) in (before, after), moment
    assert moment > 0


def test_a_restore_drops_the_notifications_that_ctrl_c_left(world):
    def interrupt(_):
        raise KeyboardInterrupt

    empty = world.snapshot()
    world.query(Health).on_enter(interrupt)
    world.query(Health).on_enter(lambda _: world.spawn())
    with pytest.raises(KeyboardInterrupt):
        world.spawn(Health())
    world.restore(empty)
    world.spawn(Flag())
    assert len(world) == 1


def test_spawn_many_leaves_none_when_a_decoration_fails_part_way(world):
    @dataclass
    class Trail:
        length: float

    divisors = iter([2, 1, 0])
    world.decorate(Spark, Trail, lambda spark: Trail(1 / next(divisors)))
    with pytest.raises(ZeroDivisionError):
        world.spawn_many(5, Spark(0))
    assert len(world) == 0


def test_a_raising_handler_leaves_the_whole_clone(world):
    root = world.spawn(Health())
    world.spawn(Flag(), owner=root)
    world.query(Health).on_enter(lambda _: 1 / 0)
    with pytest.raises(ZeroDivisionError):
        world.clone(root)
    assert world.owned(3) == (4,)
