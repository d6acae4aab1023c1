"""Freezes, phases that stop or keep real time, and states."""

from dataclasses import dataclass, field
from enum import Enum, Flag, auto

import pytest

from mini_ecs import (
    Base,
    Context,
    Fixed,
    InvalidSystemError,
    Late,
    LifecycleError,
    Loop,
    Phase,
    Rewind,
    Scope,
    Systems,
    SystemsType,
    Unique,
    World,
    in_state,
    on_event,
    on_state,
)
from mini_ecs.data import Config, FileError, Recorder, SaveFormat, load_replay


class Mode(Enum):
    PLAY = auto()
    BAG = auto()


class Action(Enum):
    JUMP = auto()
    BAG = auto()
    HIT = auto()


class Menus(SystemsType): ...


@dataclass
class Log(Unique):
    lines: list[str] = field(default_factory=list)


@dataclass
class Ping: ...


def note(text):
    def write(ctx):
        ctx.world.unique(Log).lines.append(f"{ctx.loop.ticks} {text}")

    return write


def toggle(ctx):
    if ctx.input.pressed(Action.BAG):
        ctx.set_state(Mode.BAG if ctx.state(Mode) is Mode.PLAY else Mode.PLAY)


def act(ctx):
    if ctx.input.pressed(Action.HIT):
        ctx.freeze(0.1)
    if ctx.input.pressed(Action.JUMP):
        note(f"jump at {ctx.tick}")(ctx)


def game():
    """A loop in a scope of its own, whose rules stop while the bag is open."""
    with Scope():
        world = World()
        world.spawn(Log())
        rules = Phase(Fixed, hz=60, run_if=in_state(Mode.PLAY))
        loop = Loop(world, [Phase(Menus, hz=60), rules, Phase(Base)])
        Systems[Menus].add_update(
            toggle,
            on_state(Mode.PLAY, enter=note("+play"), exit=note("-play")),
            on_state(Mode.BAG, enter=note("+bag"), exit=note("-bag")),
        )
        Systems[Fixed].add_update(act)
    return loop


def tap(loop, *actions):
    for action in actions:
        loop.input.press(action)
        loop.input.release(action)


def play(loop, script, until):
    while loop.ticks < until:
        tap(loop, *script.get(loop.ticks, ()))
        loop.advance(1 / 60)


def lines(loop):
    return loop.world.unique(Log).lines


SCRIPT = {2: [Action.HIT], 4: [Action.JUMP], 12: [Action.BAG], 14: [Action.JUMP], 16: [Action.BAG]}


def test_presses_wait_out_a_freeze_but_not_a_stopped_phase():
    with game() as loop:
        play(loop, SCRIPT, 20)
        assert lines(loop) == [
            *("0 +play", "10 jump at 3"),
            *("13 -play", "13 +bag", "17 -bag", "17 +play"),
        ]


def test_the_key_that_closes_a_menu_is_not_the_games_too():
    with game() as loop:
        play(loop, {1: [Action.BAG], 3: [Action.BAG, Action.JUMP]}, 6)
        assert not any("jump" in line for line in lines(loop))


@pytest.mark.parametrize("how", ["restore", "another loop", "save"])
@pytest.mark.parametrize("moment", [0, 3, 5, 9, 13, 14, 17])
def test_a_run_goes_on_exactly_from_any_moment(how, moment, tmp_path):
    saves = SaveFormat({"log": Log})
    with game() as loop, game() as other:
        play(loop, SCRIPT, moment)
        snapshot, digest = loop.snapshot(), loop.checksum()
        saves.save(loop, tmp_path / "save.json")
        play(loop, SCRIPT, 20)
        expected = list(lines(loop)), loop.checksum()
        again = loop if how == "restore" else other
        if how == "save":
            saves.load(again, tmp_path / "save.json")
        else:
            again.restore(snapshot)
        assert again.checksum() == digest
        play(again, SCRIPT, 20)
        assert (lines(again), again.checksum()) == expected


def test_a_rewind_goes_back_into_a_freeze():
    with game() as loop:
        rewind = Rewind(loop, 60)
        play(loop, SCRIPT, 20)
        expected = loop.checksum()
        rewind.back(14)
        assert (loop.frozen, loop.state(Mode)) == (True, Mode.PLAY)
        play(loop, SCRIPT, 20)
        assert loop.checksum() == expected


@pytest.mark.parametrize(
    "change", [lambda ctx: ctx.freeze(0.1), lambda ctx: ctx.set_state(Mode.BAG)]
)
def test_states_and_freezes_count_in_the_checksum(change):
    def checksum(system):
        with Scope():
            loop = Loop(World())
            Systems[Fixed].add_update(system)
        with loop:
            loop.step()
            return loop.checksum()

    assert checksum(change) != checksum(lambda ctx: None)


def test_a_save_in_a_state_that_has_gone_is_refused(tmp_path):
    path = tmp_path / "save.json"
    with game() as loop:
        play(loop, SCRIPT, 15)
        SaveFormat({"log": Log}).save(loop, path)

    def rename(data):
        data.loop["flow"]["visits"] = {"Mode.SACK": 1}

    with game() as loop, pytest.raises(FileError, match=r"no longer has the state .Mode\.SACK"):
        SaveFormat({"log": Log}, version=2, migrations={1: rename}).load(loop, path)


@pytest.mark.parametrize(("seconds", "steps"), [(0, 0), (0.001, 1), (0.04, 3), (0.1, 6), (1, 60)])
def test_a_freeze_lasts_whole_steps_and_frames_go_on(seconds, steps):
    loop, ran, frames = Loop(World()), [], []
    Systems[Fixed].add_update(lambda ctx: ran.append(loop.ticks) or ctx.tick or ctx.freeze(seconds))
    Systems[Late].add_update(lambda ctx: frames.append((ctx.dt, loop.frozen)))
    with loop:
        play(loop, {}, steps + 2)
    assert ran == [0, steps + 1]
    assert frames == [(1 / 60, False), *[(1 / 60, True)] * steps, (1 / 60, False)]


def test_a_stopped_phases_time_and_delays_stand_still_and_its_events_wait():
    on, heard = [True], []
    loop = Loop(World(), [Phase(Fixed, hz=10, run_if=lambda ctx: on[0])])
    Systems[Fixed].add_update(lambda ctx: ctx.tick or ctx.emit_after(0.2, Ping()))
    Systems[Fixed].add_update(on_event(Ping, lambda ctx, _: heard.append((ctx.tick, ctx.time))))
    with loop:
        loop.step()
        on[0] = False
        loop.send(Ping())
        loop.step(50)
        on[0] = True
        loop.step(3)
    assert heard == [(1, 0.2), (3, 0.4)]
    assert loop.ticks == 54


def test_a_phases_condition_sees_the_steps_input():
    loop = Loop(World(), [Phase(Fixed, hz=60, run_if=lambda ctx: ctx.input.pressed(Action.JUMP))])
    turns = []
    Systems[Fixed].add_update(lambda ctx: turns.append((ctx.tick, loop.ticks)))
    with loop:
        play(loop, {3: [Action.JUMP], 7: [Action.JUMP]}, 10)
    assert turns == [(0, 3), (1, 7)]


def test_a_real_time_phase_goes_on_through_pause_and_slow_motion():
    loop, seen = Loop(World(), [Phase(Fixed, hz=60), Phase(Base, real_time=True), Phase(Late)]), []
    Systems[Base].add_update(lambda ctx: seen.append(ctx.dt))
    Systems[Late].add_update(lambda ctx: seen.append(ctx.dt))
    with loop:
        loop.time_scale = 0.5
        loop.advance(0.1)
        loop.paused = True
        loop.advance(0.9)
    assert seen == [0.1, 0.05, 0.25, 0]


def test_a_frame_phase_sets_a_state_as_input():
    loop, events = Loop(World()), []
    Systems[Base].add_update(toggle)
    loop.intercept_input(lambda state: events.extend(state.events) or state)
    with loop:
        before = loop.checksum()
        tap(loop, Action.BAG)
        loop.advance(0)
        assert loop.checksum() == before
        loop.step()
        assert (loop.state(Mode), len(events)) == (Mode.BAG, 1)


def test_a_loop_with_no_fixed_phase_changes_state_each_frame():
    loop = Loop(World(), [Phase(Base)])
    Systems[Base].add_update(toggle)
    with loop:
        tap(loop, Action.BAG)
        loop.advance(0.1)
        loop.advance(0.1)
        assert loop.state(Mode) is Mode.BAG


def watched(heard):
    loop = Loop(World())
    Systems[Fixed].add_update(toggle)
    for mode in Mode:
        Systems[Base].add_update(
            on_state(
                mode,
                enter=lambda ctx, name=mode.name: heard.append(f"+{name}"),
                exit=lambda ctx, name=mode.name: heard.append(f"-{name}"),
            )
        )
    return loop


def test_a_state_that_came_and_went_between_frames_is_heard_in_order():
    with watched(heard := []) as loop:
        loop.advance(0)
        for _ in range(2):
            tap(loop, Action.BAG)
            loop.step(2)
        loop.advance(0)
    assert heard == ["+PLAY", "-PLAY", "+BAG", "-BAG", "+PLAY"]


def test_after_a_restore_the_view_hears_only_the_difference():
    with watched(heard := []) as loop:
        play(loop, {1: [Action.BAG]}, 4)
        in_bag = loop.snapshot()
        play(loop, {4: [Action.BAG]}, 8)
        later = loop.snapshot()
        heard.clear()
        loop.restore(in_bag)
        loop.advance(0)
    assert heard == ["-PLAY", "+BAG"]
    with watched(heard := []) as loop:
        loop.restore(later)
        loop.advance(0)
    assert heard == ["+PLAY"]


def test_setting_the_present_state_changes_nothing():
    loop, entered = Loop(World()), []
    Systems[Fixed].add_update(
        lambda ctx: ctx.set_state(Mode.BAG),
        lambda ctx: ctx.set_state(Mode.PLAY),
        on_state(Mode.PLAY, enter=entered.append),
    )
    with loop:
        loop.step(5)
    assert len(entered) == 1


def test_describe_says_when_a_phase_runs():
    Loop(World(), [Phase(Base, run_if=in_state(*Mode), real_time=True)])
    Systems[Base].add_update(on_state(Mode.BAG, enter=print))
    title, _, row = Systems[Base].describe().splitlines()
    assert title == "Systems[Base], if in_state(Mode.PLAY, Mode.BAG), on real time"
    assert "on_state(Mode.BAG)" in row


def late(ctx: Context[Late]) -> bool:
    return True


Bits = Flag("Bits", "A B")


@pytest.mark.parametrize(
    ("mistake", "error", "message"),
    [
        (lambda: in_state(Mode), TypeError, "not a state"),
        (lambda: in_state(Bits.A | Bits.B), TypeError, "not a state"),
        (lambda: on_state(Mode.BAG), TypeError, "enter="),
        (lambda: Phase(Fixed, hz=60, real_time=True), ValueError, "cannot run on real time"),
        (lambda: Phase(Base, run_if=True), InvalidSystemError, "must be a function"),
        (lambda: Phase(Base, run_if=late), InvalidSystemError, r"Context\[Late\]"),
        (lambda: Loop(World(), [Phase(Fixed)]), ValueError, "hz = 60"),
        (lambda: Loop(World()).state(Mode.BAG), TypeError, "Pass the class"),
        (lambda: list(map(Loop(World()).state, [Mode, Enum("Mode", "A")])), ValueError, "Rename"),
    ],
)
def test_mistakes_are_refused(mistake, error, message):
    with pytest.raises(error, match=message):
        mistake()


def test_a_freeze_needs_a_fixed_phase():
    loop = Loop(World(), [Phase(Base)])
    Systems[Base].add_update(lambda ctx: ctx.freeze(1))
    with loop, pytest.raises(LifecycleError, match="no fixed phase"):
        loop.advance(0)


def test_time_scale_zero_stops_the_frames_remaining_steps():
    loop = Loop(World())
    Systems[Fixed].add_update(lambda ctx: setattr(ctx.loop, "time_scale", 0))
    with loop:
        loop.advance(0.1)
        assert loop.ticks == 1


def test_a_slow_server_keeps_time_with_uneven_frames():
    with Loop(World(), [Phase(Fixed, hz=1)]) as loop:
        for seconds in [1.25, 0.75] * 5:
            loop.advance(seconds)
        assert loop.ticks == 10


def test_milliseconds_are_reported_once_and_a_stall_is_not():
    with Loop(World()) as loop:
        for seconds in [30, 0.016] * 6:
            loop.advance(seconds)
        with pytest.warns(RuntimeWarning, match="milliseconds") as heard:
            [loop.advance(16) for _ in range(20)]
    assert len(heard) == 1


def test_a_replay_and_a_save_hold_what_a_frame_phase_asked_for(tmp_path):
    config, saves = Config(bindings={Action.BAG: "b"}), SaveFormat({"log": Log})

    def build():
        with Scope():
            loop = config.loop(World())
            loop.world.spawn(Log())
            Systems[Fixed].add_update(on_state(Mode.BAG, enter=note("+bag")), act)
            Systems[Base].add_update(
                toggle, lambda ctx: ctx.input.pressed(Action.BAG) and ctx.freeze(0.1)
            )
        return loop

    recorder = Recorder("bag")
    with build() as live:
        recorder.record(live, config, seed=0)
        play(live, {2: [Action.BAG]}, 3)
        saves.save(live, tmp_path / "save.json")
        play(live, {4: [Action.JUMP]}, 20)
        recorder.save(tmp_path / "run.json")
        assert lines(live) == ["9 +bag", "9 jump at 3"]
    with build() as again:
        playback = load_replay(tmp_path / "run.json").runs[0].play(again, config)
        while not playback.finished:
            again.advance(1 / 144)
        assert lines(again) == lines(live)
    with build() as loaded:
        saves.load(loaded, tmp_path / "save.json")
        play(loaded, {4: [Action.JUMP]}, 20)
        assert lines(loaded) == lines(live)


def test_a_freeze_that_is_asked_for_during_another_lets_no_step_through():
    loop, ran = Loop(World()), []

    class Hits:
        def init(self, ctx):
            ctx.world.subscribe(str, lambda _: ctx.freeze(0.1))

        def update(self, ctx):
            ran.append(loop.ticks)

    Systems[Fixed].add_update(Hits())
    with loop:
        for _ in range(2):
            loop.send("hit")
            loop.step(3)
        loop.step(5)
    assert ran == [0, 10]
