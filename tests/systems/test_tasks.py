import asyncio
import gc
from dataclasses import dataclass

import pytest

from mini_ecs import Base, DeadEntityError, InvalidSystemError, LifecycleError, Systems


@dataclass
class Hit:
    damage: int


@pytest.fixture
def log():
    return []


@pytest.fixture
def ctx(scope, world):
    """The context of an initialized registry."""
    contexts = []

    class Keep:
        init = contexts.append

    Systems[Base].create(world)
    Systems[Base].add_call_once(Keep())
    Systems[Base].initialize()
    return contexts[0]


def run(updates=1):
    for _ in range(updates):
        Systems[Base].update()


async def linger(ctx, log):
    try:
        await ctx.wait(100)
        log.append("finished")
    finally:
        log.append("cleaned up")


def test_tasks_run_after_the_systems_in_the_order_started(log):
    async def task(ctx, name):
        log.append(name)
        await ctx.wait()
        log.append(name)

    def starter(ctx):
        if ctx.tick == 0:
            ctx.start(task(ctx, "a"))
            ctx.start(task(ctx, "b"))

    Systems[Base].create()
    Systems[Base].add_update(starter, lambda ctx: log.append("system"))
    Systems[Base].initialize()
    run(3)
    assert log == ["system", "a", "b", "system", "a", "b", "system"]


def test_waits_are_exact(ctx, log):
    async def task():
        for seconds in (0, 0.5, 0.001, 10):
            await ctx.wait(seconds)
            log.append(ctx.tick)

    ctx.start(task())
    run(700)
    assert log == [1, 31, 32, 632]


def test_after_counts_from_the_call_and_gives_its_result(ctx, log):
    async def task():
        log.append(await timer)

    timer = ctx.after(0.5, lambda: "rung")
    ctx.start(task())
    run(29)
    assert not timer.done
    run()
    assert log == ["rung"]


def test_an_action_that_schedules_itself_runs_once_an_update(ctx, log):
    def again():
        log.append(ctx.tick)
        ctx.after(0, again)

    ctx.after(0, again)
    run(3)
    assert log == [0, 1, 2]


def test_until_checks_from_the_next_update_on(ctx, log):
    async def task():
        await ctx.until(lambda: True)
        log.append(ctx.tick)
        await ctx.until(lambda: ctx.tick >= 4)
        log.append(ctx.tick)

    ctx.start(task())
    run(6)
    assert log == [1, 4]


def test_event_gives_the_first_one_after_the_await(ctx, world, log):
    async def task():
        log.append(await ctx.event(Hit))

    world.emit(Hit(0))
    ctx.start(task())
    run(2)
    world.emit(Hit(1))
    world.emit(Hit(2))
    run(2)
    assert log == [Hit(1)]


@pytest.mark.parametrize("how", ["cancel", "despawn", "despawn its owner", "restore", "destroy"])
def test_a_task_is_ended_at_once_and_cleans_up(ctx, world, log, how):
    parent = world.spawn()
    owner = world.spawn(owner=parent)
    task = ctx.start(linger(ctx, log), owner=owner)
    run()
    {
        "cancel": task.cancel,
        "despawn": lambda: world.despawn(owner),
        "despawn its owner": lambda: world.despawn(parent),
        "restore": lambda: world.restore(world.snapshot()),
        "destroy": Systems[Base].destroy,
    }[how]()
    assert task.done
    task.cancel()
    assert log == ["cleaned up"]


def test_a_task_that_despawns_its_owner_stops_at_its_next_await(ctx, world, log):
    async def die():
        world.despawn(owner)
        log.append("despawned")
        await linger(ctx, log)

    owner = world.spawn()
    task = ctx.start(die(), owner=owner)
    run()
    assert task.done
    assert log == ["despawned", "cleaned up"]


def test_awaiting_a_cancelled_task_ends_the_waiter(ctx, log):
    async def waiter():
        try:
            await child
            log.append("resumed")
        finally:
            log.append("waiter cleaned up")

    child = ctx.start(ctx.wait(100))
    task = ctx.start(waiter())
    run()
    child.cancel()
    run()
    assert task.done
    assert log == ["waiter cleaned up"]


def test_tasks_that_never_ran_leave_no_warning(ctx, world, log, recwarn):
    ctx.start(linger(ctx, log)).cancel()
    ctx.after(1, list).cancel()
    dead = world.spawn()
    world.despawn(dead)
    with pytest.raises(DeadEntityError):
        ctx.start(linger(ctx, log), owner=dead)
    ctx.start(linger(ctx, log))
    Systems[Base].destroy()
    with pytest.raises(LifecycleError, match="was destroyed"):
        ctx.after(1, list)
    gc.collect()
    assert not recwarn.list


def test_a_task_that_raises_names_itself_and_its_start_and_others_go_on(ctx, log):
    async def broken():
        raise KeyError

    ctx.start(broken())
    ctx.after(0, lambda: log.append("other"))
    with pytest.raises(KeyError) as caught:
        run()
    (note,) = caught.value.__notes__
    assert note.startswith(f"in task broken of Systems[Base], at tick 0; started at {__file__}:")
    run()
    assert log == ["other"]


@pytest.mark.parametrize("delay", [0, 1])
@pytest.mark.parametrize("in_event_loop", [False, True])
def test_awaiting_asyncio_gets_a_clear_error(ctx, delay, in_event_loop):
    async def game():
        run()

    ctx.start(asyncio.sleep(delay))
    with pytest.raises(InvalidSystemError, match="awaited something from asyncio"):
        asyncio.run(game()) if in_event_loop else run()


def test_waiting_in_asyncio_gets_a_clear_error(ctx):
    with pytest.raises(RuntimeError, match=r"ctx\.start"):
        asyncio.run(ctx.wait())


def test_misuses_are_refused(ctx, log):
    with pytest.raises(TypeError, match="linger is not a coroutine"):
        ctx.start(linger)
    with pytest.raises(TypeError, match="without calling it"):
        ctx.after(1, None)
    with pytest.raises(TypeError, match=r"use ctx\.start"):
        ctx.after(1, ctx.wait)
    with pytest.raises(ValueError, match="seconds must be finite"):
        ctx.after(-1, list)
    routine = linger(ctx, log)
    task = ctx.start(routine)
    with pytest.raises(LifecycleError, match="started before"):
        ctx.start(routine)
    run()
    assert not task.done


def test_a_task_cannot_await_itself(ctx):
    async def selfish():
        await task

    task = ctx.start(selfish())
    with pytest.raises(LifecycleError, match="awaits itself"):
        run()


def test_an_await_in_finally_is_explained_and_other_tasks_still_end(ctx, log):
    async def stubborn():
        try:
            await ctx.wait(100)
        finally:
            await ctx.wait()

    ctx.start(stubborn())
    ctx.start(linger(ctx, log))
    run()
    with pytest.raises(RuntimeError, match="cannot wait"):
        Systems[Base].destroy()
    assert log == ["cleaned up"]


@pytest.mark.parametrize("children", [1, 20])
def test_tasks_that_start_tasks_for_ever_are_stopped_and_named(ctx, children, monkeypatch):
    monkeypatch.setattr("mini_ecs.systems._tasks.MAX_OFFSPRING", 5000)

    async def breed():
        for _ in range(children):
            ctx.start(breed())

    ctx.start(breed())
    with pytest.raises(LifecycleError, match="in task breed"):
        run()
    run()


def test_a_task_started_by_a_finally_block_does_not_outlive_a_restore(ctx, world, log):
    async def avenge():
        try:
            await ctx.wait(100)
        finally:
            ctx.after(0, lambda: log.append("from the abandoned past"))

    ctx.start(avenge())
    run()
    world.restore(world.snapshot())
    run(2)
    assert log == []


def test_restore_is_refused_during_an_update_and_rewinds_no_clock(ctx, world):
    snapshot = world.snapshot()
    ctx.after(0, lambda: world.restore(snapshot))
    with pytest.raises(LifecycleError):
        run()
    run(2)
    before = ctx.tick, ctx.time
    world.restore(snapshot)
    assert (ctx.tick, ctx.time) == before
