import gc
from dataclasses import dataclass
from enum import Enum

import pytest

from mini_ecs import Fixed, LifecycleError, Loop, Rewind, Systems

Action = Enum("Action", "BACK")


@dataclass(slots=True)
class Count:
    value: int = 0


@dataclass(frozen=True, slots=True)
class Frozen:
    item: object


def run(world, rewind, steps):
    for _ in range(steps):
        world.query(Count).single().value += 1
        rewind.record()


def test_it_goes_back_step_by_step_and_then_on_another_way(world):
    world.spawn(Count())
    rewind = Rewind(world)
    run(world, rewind, 5)
    assert (rewind.back(), rewind.back(2), world.get(1, Count), len(rewind)) == (1, 2, Count(2), 2)
    run(world, rewind, 1)
    assert (rewind.back(99), rewind.back(), world.get(1, Count)) == (3, 0, Count(0))


def test_it_forgets_what_is_beyond_its_capacity(world):
    world.spawn(Count())
    rewind = Rewind(world, capacity=3)
    run(world, rewind, 10)
    assert (rewind.back(10), world.get(1, Count)) == (3, Count(7))


def test_a_refused_rewind_loses_no_history(world):
    world.spawn(Count())
    rewind = Rewind(world)
    run(world, rewind, 2)
    world.subscribe(int, lambda event: rewind.back())
    with pytest.raises(LifecycleError):
        world.emit(1)
    assert len(rewind) == 2


def test_a_frozen_component_is_shared_only_if_all_of_it_is_immutable(world):
    sealed, holder = world.spawn(Frozen(1)), world.spawn(Frozen([1]))
    before, rewind = world.get(sealed, Frozen), Rewind(world)
    world.get(holder, Frozen).item.append(2)
    rewind.back()
    assert world.get(sealed, Frozen) is before
    assert world.get(holder, Frozen) == Frozen([1])


def test_history_gives_the_garbage_collector_little_to_walk(world):
    for number in range(100):
        world.spawn(Frozen(number))
    rewind, before = Rewind(world), len(gc.get_objects())
    for _ in range(100):
        rewind.record()
    assert len(gc.get_objects()) - before < 100 * 20


def test_bad_numbers_are_refused(world):
    with pytest.raises(ValueError, match="capacity"):
        Rewind(world, 0)
    with pytest.raises(ValueError, match="steps"):
        Rewind(world).back(-1)


@pytest.mark.parametrize("by_key", [False, True])
def test_it_passes_over_the_steps_in_which_a_task_is_live(world, by_key):
    async def cutscene(ctx):
        await ctx.wait(5 / 60)

    def count(ctx):
        ctx.world.get(1, Count).value += 1
        if ctx.tick == 2:
            ctx.start(cutscene(ctx))

    def back():
        if by_key:
            loop.input.press(Action.BACK)
            loop.step()
            loop.input.release(Action.BACK)
        else:
            assert rewind.back() == 1
        return world.get(1, Count).value

    world.spawn(Count())
    loop = Loop(world)
    Systems[Fixed].add_update(count)
    rewind = Rewind(loop, action=Action.BACK)
    with loop:
        loop.step(5)
        assert (len(rewind), back(), back()) == (3, 2, 1)
        loop.step(8)
        assert [back() for _ in range(3)] == [8, 2, 1]
