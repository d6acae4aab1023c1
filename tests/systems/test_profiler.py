import json
import traceback

import pytest

from mini_ecs import Base, Fixed, Late, Loop, Profiler, Systems, Timing


class Stopwatch:
    now = 10.0
    reads = 0

    def __call__(self):
        self.reads += 1
        return self.now


@pytest.fixture
def clock():
    return Stopwatch()


@pytest.fixture
def loop(scope, world, clock):
    def think(ctx):
        clock.now += 0.25 * (ctx.tick + 1)

    def draw(ctx):
        clock.now += 1

    loop = Loop(world)
    Systems[Late].add_update(draw)
    Systems[Fixed].add_update(think, order=3)
    return loop


def test_timings_come_slowest_first(loop, clock):
    profiler = Profiler(clock=clock)
    profiler.watch(loop.scope)
    with loop:
        loop.advance(2 / 60)
    assert profiler.timings() == [
        Timing(Late, "draw", 1, 1, 1),
        Timing(Fixed, "think", 2, 0.75, 0.5),
    ]
    assert profiler.timings()[1].mean == 0.375
    assert profiler.report(1).splitlines()[1:] == [
        "   1000.00  1000.000  1000.000       1  Late: draw"
    ]


def test_profilers_watch_reset_and_stop_independently(loop, clock):
    first, second = Profiler(clock=clock), Profiler(clock=clock)
    watching = first.watch(loop.scope)
    second.watch(loop.scope)
    with pytest.raises(ValueError, match="already watches"):
        second.watch(loop.scope)
    with loop:
        loop.step()
        watching.cancel()
        second.reset()
        assert second.timings() == []
        loop.step(2)
    assert [timing.calls for timing in first.timings() + second.timings()] == [1, 2]


def test_nothing_stays_in_the_call_path_after_cancelling(loop, clock):
    depths = []
    Systems[Fixed].add_update(lambda ctx: depths.append(len(traceback.extract_stack())))
    with loop:
        loop.step()
        watching = Profiler(clock=clock).watch(loop.scope)
        loop.step()
        watching.cancel()
        reads = clock.reads
        loop.step()
    assert depths[0] == depths[2] < depths[1]
    assert clock.reads == reads


def test_later_registries_and_tasks_are_timed_and_errors_keep_their_note(scope, clock):
    def starter(ctx):
        ctx.after(0, list)
        return 1 / (1 - ctx.tick)

    profiler = Profiler(clock=clock)
    profiler.watch(scope)
    Systems[Base].create()
    Systems[Base].add_update(starter)
    Systems[Base].initialize()
    Systems[Base].update()
    with pytest.raises(ZeroDivisionError, match="in system starter"):
        Systems[Base].update()
    Systems[Base].destroy()
    assert {each.name: each.calls for each in profiler.timings()} == {"starter": 2, "(tasks)": 1}


def test_the_trace_holds_the_latest_calls_in_microseconds(loop, clock, tmp_path):
    profiler = Profiler(clock=clock, trace_limit=2)
    profiler.watch(loop.scope)
    with loop:
        loop.advance(2 / 60)
    profiler.write_trace(tmp_path / "trace.json")
    common = {"ph": "X", "pid": 1, "tid": 1}
    assert json.loads((tmp_path / "trace.json").read_text())["traceEvents"] == [
        {"name": "think", "cat": "Fixed", "ts": 0, "dur": 500_000, **common},
        {"name": "draw", "cat": "Late", "ts": 500_000, "dur": 1_000_000, **common},
    ]


def test_a_scope_lists_its_batches_in_running_order_to_be_switched_off(loop, clock):
    batches = loop.scope.batches()
    assert [(batch.tag, batch.order, batch.names) for batch in batches] == [
        (Fixed, 3, ("think",)),
        (Late, 0, ("draw",)),
    ]
    batches[0].enabled = False
    with loop:
        loop.advance(1 / 60)
    assert clock.now == 11
