import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from mini_ecs import (
    Base,
    Fixed,
    Late,
    LifecycleError,
    Loop,
    Phase,
    Scope,
    Systems,
    SystemsType,
    World,
    systems_for,
)


class Other(SystemsType):
    pass


def logged(loop, read=lambda ctx: ctx.dt):
    """Start the loop, with a system in each phase that logs its tag and what `read` gives."""
    log = []
    for phase in loop.phases:
        systems_for(phase.tag).add_update(lambda ctx, tag=phase.tag: log.append((tag, read(ctx))))
    loop.start()
    return log


def test_phases_run_as_listed(world):
    loop = Loop(world, [Phase(Other), Phase(Fixed, hz=50), Phase(Late)])
    log = logged(loop)
    loop.advance(0.045)
    assert log == [(Other, 0.045), (Fixed, 1 / 50), (Fixed, 1 / 50), (Late, 0.045)]


@pytest.mark.parametrize("hz", [60, 144, 59.94, 7])
def test_36000_frames_are_36000_steps_one_in_each(world, hz):
    loop = Loop(world, [Phase(Fixed, hz=hz)])
    with loop:
        for frame in range(1, 36_001):
            loop.advance(1 / hz)
            assert loop.ticks == frame
        assert loop.alpha() == 0


def test_steps_of_several_rates_run_by_end_time_with_ties_as_listed(world):
    loop = Loop(world, [Phase(Other, hz=20), Phase(Fixed, hz=60)])
    log = logged(loop)
    for _ in range(600):
        loop.advance(0.1)
    assert [tag for tag, _ in log] == [Fixed, Fixed, Other, Fixed] * 1200


@settings(derandomize=True, deadline=None, max_examples=60)
@given(
    rates=st.lists(st.sampled_from([7, 20, 30, 59.94, 60, 120]), min_size=2, max_size=2),
    moves=st.lists(st.floats(0, 0.3) | st.sampled_from(["step", "pause in a step"]), max_size=30),
)
def test_steps_come_in_one_order_however_time_is_cut(rates, moves):
    phases = [Phase(Fixed, hz=rates[0]), Phase(Other, hz=rates[1])]
    with Scope():
        loop = Loop(World(), phases)
        log = logged(loop)
    for move in moves:
        before = loop.ticks
        if move == "step":
            loop.step()
            assert loop.ticks == before + 1
        elif move == "pause in a step":
            pausing = loop.after_step(lambda: setattr(loop, "paused", True))
            loop.advance(0.25)
            pausing.cancel()
            loop.paused = False
            assert loop.ticks == before + 1
        else:
            loop.advance(move)
        assert 0 <= loop.alpha(Fixed) < 1
        assert 0 <= loop.alpha(Other) < 1
    with Scope():
        steady = Loop(World(), phases)
        expected = logged(steady)
    steady.step(loop.ticks + 1)
    assert log == expected[: len(log)]


def test_a_5_second_frame_is_cut_and_the_next_is_normal(world):
    loop = Loop(world)
    log = logged(loop, lambda ctx: (ctx.dt, ctx.real_dt))
    loop.advance(5)
    assert loop.ticks == 15
    assert log[-1] == (Late, (0.25, 5))
    loop.advance(1 / 60)
    assert loop.ticks == 16


def test_time_scale_applies_after_the_cut_and_keeps_the_step_size(world):
    loop = Loop(world, max_frame_time=0.1)
    log = logged(loop)
    loop.time_scale = 2
    loop.advance(1)
    assert log == [(Fixed, 1 / 60)] * 12 + [(Base, 0.2), (Late, 0.2)]


def test_the_first_frame_may_run_no_step_and_alpha_says_how_far_it_got(world):
    loop = Loop(world)
    log = logged(loop, lambda ctx: round(ctx.alpha, 9))
    loop.advance(1 / 120)
    loop.advance(1 / 80)
    assert log == [(Base, 0.5), (Late, 0.5), (Fixed, 0), (Base, 0.25), (Late, 0.25)]


def test_pausing_takes_effect_before_the_next_step_and_leaves_no_backlog(world):
    loop = Loop(world)
    Systems[Fixed].add_update(lambda ctx: setattr(ctx.loop, "paused", ctx.tick == 1))
    log = logged(loop, lambda ctx: (ctx.dt, ctx.real_dt))
    loop.advance(0.2)
    loop.advance(0.1)
    assert loop.ticks == 2
    assert log[2:] == [(Base, (0, 0.2)), (Late, (0, 0.2)), (Base, (0, 0.1)), (Late, (0, 0.1))]
    loop.paused = False
    loop.advance(1 / 60)
    assert loop.ticks == 3


def test_step_runs_only_fixed_phases_while_paused_and_keeps_alpha(world):
    loop = Loop(world, [Phase(Fixed, hz=60), Phase(Other, hz=120), Phase(Late)])
    log = logged(loop)
    loop.advance(1 / 240)
    log.clear()
    loop.paused = True
    loop.step()
    assert [tag for tag, _ in log] == [Other, Fixed, Other]
    assert (loop.alpha(), loop.alpha(Other)) == pytest.approx((0.25, 0.5))
    assert loop.paused


def test_an_error_in_a_step_leaves_the_loop_usable_with_no_backlog(world):
    divisors = iter([1, 0, 1, 1])
    loop = Loop(world)
    Systems[Fixed].add_update(lambda ctx: 1 / next(divisors))
    with loop:
        with pytest.raises(ZeroDivisionError):
            loop.advance(0.2)
        loop.advance(1 / 60)
        assert loop.ticks == 2


@pytest.mark.parametrize("bad", [-0.001, float("nan"), float("inf")])
def test_negative_and_non_finite_numbers_are_refused(world, bad):
    with pytest.raises(ValueError, match="max_frame_time"):
        Loop(world, max_frame_time=bad)
    with pytest.raises(ValueError, match="hz"):
        Phase(Fixed, hz=bad)
    with Loop(world) as loop:
        with pytest.raises(ValueError, match="seconds"):
            loop.advance(bad)
        with pytest.raises(ValueError, match="time_scale"):
            loop.time_scale = bad
        loop.advance(1 / 60)
        assert loop.ticks == 1


@pytest.mark.parametrize(
    ("phases", "message"),
    [
        (lambda: [], "no phases"),
        (lambda: [Base], "Wrap each tag"),
        (lambda: [Phase(int)], "not a tag"),
        (lambda: [Phase(Fixed, hz=0)], "above 0"),
        (lambda: [Phase(Fixed, hz=1e9)], "at most"),
        (lambda: [Phase(Base), Phase(Base)], "Base is listed twice"),
        (lambda: [Phase(Fixed, 60), Phase(Base), Phase(Other, 10)], "between fixed phases"),
    ],
)
def test_bad_phases_are_refused(world, phases, message):
    with pytest.raises((TypeError, ValueError), match=message):
        Loop(world, phases())


def test_what_needs_a_fixed_phase_says_so(world):
    loop = Loop(world, [Phase(Base)])
    log = logged(loop, lambda ctx: ctx.alpha)
    loop.advance(0.1)
    assert log == [(Base, 0)]
    for call in (loop.step, lambda: loop.after_step(list)):
        with pytest.raises(LifecycleError, match="no fixed phase"):
            call()
    with pytest.raises(ValueError, match="Base is not a fixed phase"):
        loop.alpha(Base)
