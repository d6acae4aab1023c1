import linecache
from enum import Enum

import pytest

from mini_ecs import Base, Fixed, Loop, Systems


class Action(Enum):
    JUMP = 1


def idle(ctx):
    pass


def test_run_if_is_asked_once_for_the_batch_and_enabled_switches_it_off():
    log = []

    def even(ctx):
        log.append("asked")
        return ctx.tick % 2 == 0

    Systems[Base].create()
    batch = Systems[Base].add_update(
        lambda ctx: log.append("a"), lambda ctx: log.append("b"), run_if=even
    )
    Systems[Base].initialize()
    for enabled in (True, True, False, False, True):
        batch.enabled = enabled
        Systems[Base].update()
    assert log == ["asked", "a", "b", "asked", "asked", "a", "b"]


def test_an_error_in_run_if_is_blamed_on_it():
    Systems[Base].create()
    Systems[Base].add_update(idle, run_if=lambda ctx: 1 / 0)
    Systems[Base].initialize()
    with pytest.raises(ZeroDivisionError) as caught:
        Systems[Base].update()
    assert caught.value.__notes__ == ["in the run_if of idle of Systems[Base], at tick 0"]


@pytest.mark.parametrize(("every", "runs"), [(0.1, 600), (0.025, 2400), (1 / 60, 3600), (7, 8)])
def test_every_keeps_its_rate_exactly(every, runs):
    seen = []
    Systems[Base].create()
    Systems[Base].add_update(lambda ctx: seen.append((ctx.dt, ctx.time)), every=every)
    Systems[Base].initialize()
    for _ in range(3600):
        Systems[Base].update(1 / 60)
    assert len(seen) == runs
    assert sum(dt for dt, _ in seen) == pytest.approx(seen[-1][1])


def test_every_runs_once_after_a_long_update_and_does_not_catch_up():
    seen = []
    Systems[Base].create()
    Systems[Base].add_update(lambda ctx: seen.append(ctx.dt), every=1)
    Systems[Base].initialize()
    for dt in (5, 0.5, 0.25, 0.25):
        Systems[Base].update(dt)
    assert seen == [5, 1]


def test_every_does_not_count_time_while_switched_off():
    seen = []
    Systems[Base].create()
    batch = Systems[Base].add_update(lambda ctx: seen.append((ctx.time, ctx.dt)), every=2)
    Systems[Base].initialize()
    for enabled in (True, False, False, True):
        batch.enabled = enabled
        Systems[Base].update(1)
    assert seen == [(4, 2)]


def test_every_sees_the_edges_since_it_last_ran_and_other_batches_do_not(world):
    slow, usual = [], []

    def watch(log):
        return lambda ctx: log.append(
            (ctx.dt, ctx.input.pressed(Action.JUMP), ctx.input.released(Action.JUMP))
        )

    loop = Loop(world)
    Systems[Fixed].add_update(watch(slow), every=0.05)
    Systems[Fixed].add_update(watch(usual))
    with loop:
        loop.input.press(Action.JUMP)
        loop.step()
        loop.input.release(Action.JUMP)
        loop.step(5)
    assert slow == [(0.05, True, True), (0.05, False, False)]
    assert usual[2] == (1 / 60, False, False)


def test_describe_shows_what_runs_in_which_order_and_when():
    class Load:
        def init(self, ctx):
            pass

    class Think(Load):
        def update(self, ctx):
            pass

    def awake(ctx):
        return True

    Systems[Base].create()
    Systems[Base].add_update(Think(), order=5, run_if=awake, every=0.5)
    Systems[Base].add_update(idle).enabled = False
    Systems[Base].add_call_once(Load(), order=-1)
    assert Systems[Base].describe().splitlines() == [
        "Systems[Base]",
        "order  batch  system  methods       when",
        "-1     -      Load    init",
        "0      1      idle    update        disabled",
        "5      2      Think   init, update  if awake, every 0.5 s",
    ]


def test_recreating_a_batch_reuses_its_source_entry():
    sizes = []
    for _ in range(3):
        Systems[Base].create()
        Systems[Base].add_update(idle)
        Systems[Base].destroy()
        sizes.append(len(linecache.cache))
    assert sizes == [sizes[0]] * 3
