import itertools
import random
from dataclasses import dataclass, field
from enum import Enum

import pytest

from mini_ecs import F64, Fixed, Packed, Phase, Systems, SystemsType, on_event
from mini_ecs.testing import Harness, NondeterminismError, check_determinism

Action = Enum("Action", "JUMP")


class Slow(SystemsType):
    pass


@dataclass
class Walker:
    dice: random.Random = field(default_factory=lambda: random.Random(1))
    path: list[float] = field(default_factory=list)


class Spark(Packed):
    x: F64


def test_it_catches_the_global_random_and_names_the_field(ecs):
    def wander(ctx):
        ctx.world.get(2, Walker).path.append(random.random() if ctx.tick == 20 else 0)

    ecs.world.spawn()
    ecs.world.spawn(Walker())
    Systems[Fixed].add_update(wander)
    message = r"Tick 21 did not repeat: Walker\.path\[20\] of entity 2 was 0\.\d+, then 0\.\d+"
    with pytest.raises(NondeterminismError, match=message):
        check_determinism(ecs.loop)


def test_world_state_input_time_and_several_rates_all_pass():
    def wander(ctx):
        for walker in ctx.world.query(Walker):
            walker.path += [
                walker.dice.random(),
                ctx.time,
                ctx.tick,
                ctx.input.pressed(Action.JUMP),
            ]

    with Harness([Phase(Fixed, 60), Phase(Slow, 7)]) as ecs:
        ecs.world.spawn(Walker())
        Systems[Fixed].add_update(lambda ctx: wander(ctx), every=0.05)
        Systems[Slow].add_update(wander)
        check_determinism(ecs.loop, 60, input={3: Action.JUMP, 9: [], 30: Action.JUMP})
        path = ecs.world.get(1, Walker).path
        assert (ecs.loop.ticks, len(path), sum(path[3::4])) == (60, 4 * (20 + 7), 4)


def write_column(world, number):
    next(world.query(Spark).chunks())[Spark.x] = number


@pytest.mark.parametrize(
    ("leak", "message"),
    [
        (write_column, r"Spark\.x of entity 1 was 0\.0, then 8\.0"),
        (lambda world, n: n or world.spawn(), "entity 3 was alive only the first time"),
        (lambda world, n: n or world.add(2, "flag"), "str of entity 2 was 'flag', then None"),
        (lambda world, n: n or world.set_owner(2, 1), "owner of entity 2 was 1, then None"),
        (lambda world, n: n or world.despawn(world.spawn()), "last id given out was 3, then 2"),
    ],
)
def test_it_catches_state_that_a_system_keeps_to_itself(ecs, leak, message):
    ecs.world.spawn(Spark(0))
    ecs.world.spawn()
    calls = itertools.count()
    Systems[Fixed].add_update(lambda ctx: leak(ctx.world, next(calls)))
    with pytest.raises(NondeterminismError, match=message):
        check_determinism(ecs.loop)


def test_ignored_classes_may_differ(ecs):
    ecs.world.spawn(Spark(0))
    Systems[Fixed].add_update(lambda ctx: write_column(ctx.world, random.random()))
    check_determinism(ecs.loop, 10, ignore=[Spark])
    assert ecs.loop.ticks == 10


def test_it_warns_of_the_tasks_and_events_that_a_rollback_lost(ecs):
    def hear(ctx, event): ...

    def start_and_emit(ctx):
        ctx.after(9, print)
        ctx.world.emit(1)

    Systems[Fixed].add_update(on_event(int, hear), start_and_emit)
    with pytest.warns(RuntimeWarning, match=r"lost the task print, events for on_event\(hear\)"):
        check_determinism(ecs.loop, 20)
