import json
from dataclasses import replace
from enum import Enum
from pathlib import Path

import pytest

from mini_ecs import Fixed, LifecycleError, Systems
from mini_ecs.data import DivergenceError, FileError, Recorder, load_replay
from mini_ecs.loop._internal import Edit
from tests.data.walker import CONFIG, Action, Tuning, Walker, build, record

FIXTURES = Path(__file__).parents[1] / "fixtures"


@pytest.fixture
def path(tmp_path):
    return tmp_path / "replay.json"


def replay(path, fps=60, extra=None, defaults=CONFIG):
    (run,) = load_replay(path).runs
    config = run.config(defaults)
    loop = build(run.seed, config)
    if extra:
        Systems[Fixed].add_update(extra)
    playback = run.play(loop, config, retune=Systems[Fixed].set_data)
    with loop:
        while not playback.finished:
            loop.input.press(Action.GO)  # a real key, which must not get through
            loop.advance(1 / fps)
    return loop.world


@pytest.mark.parametrize("fps", [2, 30, 59.94, 144, 1000])
def test_a_run_repeats_at_any_frame_rate(path, fps):
    checksum = record(path)
    assert replay(path, fps).checksum() == checksum


def test_the_recorded_tuning_and_rates_beat_todays_defaults(path):
    checksum = record(path)
    phases = [replace(phase, hz=phase.hz and 10) for phase in CONFIG.phases]
    today = replace(CONFIG, tuning=Tuning(9), phases=phases)
    assert replay(path, defaults=today).checksum() == checksum


def test_a_version_1_replay_plays_whole():
    file = load_replay(FIXTURES / "replay_v1.json")
    assert (file.game, file.runs[0].level, file.runs[0].seed) == ("walker", "maps/one.tmx", 5)
    with pytest.warns(UserWarning, match="checksums were not compared"):
        walker = replay(FIXTURES / "replay_v1.json").unique(Walker)
    assert (walker.x, walker.taps, walker.slow_taps) == (65.29114701194156, 9, 9)


def test_divergence_names_the_first_tick_found_to_differ(path):
    def cheat(ctx):
        ctx.world.unique(Walker).taps += ctx.tick == 70

    record(path)
    with pytest.raises(DivergenceError, match=r"diverged at tick 90.*matched at tick 60") as caught:
        replay(path, extra=cheat)
    assert caught.value.tick == 90


def test_the_input_that_causes_a_crash_is_kept(path):
    def crash(ctx):
        ctx.world.unique(Walker).taps += 100
        assert not ctx.input.pressed(Action.STOP), f"crashed at {ctx.tick}"

    recorder, loop = Recorder(), build(0)
    Systems[Fixed].add_update(crash)
    recorder.record(loop, CONFIG)
    with loop:
        loop.step(40)
        loop.input.press(Action.STOP)
        with pytest.raises(AssertionError):
            loop.step()
        recorder.save(path)
    with pytest.raises(AssertionError, match="crashed at 40"):
        replay(path, extra=crash)


def test_what_a_destroy_system_does_is_not_taken_for_the_last_step(path):
    class Sweep:
        def destroy(self, ctx):
            ctx.world.clear()

    recorder, loop = Recorder(), build(0)
    Systems[Fixed].add_call_once(Sweep())
    recorder.record(loop, CONFIG)
    with loop:
        loop.step(7)
    recorder.save(path)
    assert replay(path).unique(Walker).x == 0


def test_each_loop_is_a_run_of_its_own(path):
    recorder = Recorder()
    for level in (1, 2):
        with build(0) as loop:
            recorder.record(loop, CONFIG, level=level)
            loop.step(level - 1)
    recorder.save(path)
    empty, second = load_replay(path).runs
    assert (empty.level, second.level) == (1, 2)
    assert empty.play(build(0), CONFIG).finished


def test_misuse_is_refused(path):
    with pytest.raises(LifecycleError, match="nothing was recorded"):
        Recorder().save(path)
    record(path)
    with build(0) as loop:
        with pytest.raises(ValueError, match="Pass `retune`"):
            load_replay(path).runs[0].play(loop, CONFIG)
        Recorder().record(loop, CONFIG)
        loop.step()
        with pytest.raises(LifecycleError, match="the loop has run"):
            Recorder().record(loop, CONFIG)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda d, r: d.update(format_version=4), "format 4 is newer"),
        (lambda d, r: d.update(runs=[]), "runs: found"),
        (lambda d, r: r["input"].append({"steps": 10**8}), "over the limit of 100,000,000 steps"),
        (lambda d, r: r["input"].append({"steps": 0}), r"steps: found 0"),
        (lambda d, r: r.update(input=r["input"][:2]), "the input ends after"),
        (lambda d, r: r["input"][0].update(held={"GOO": 1}), "no action 'GOO'; did you mean 'GO'"),
        (lambda d, r: r["input"][0].update(held={"GO": 2}), r"input\[0\].held.GO: found 2"),
        (lambda d, r: r["tuning"].update(sped=1), "did you mean 'speed'"),
        (lambda d, r: r["loop"]["phases"][0].update(tag="Fxied"), "did you mean 'Fixed'"),
    ],
)
def test_a_damaged_replay_says_what_is_wrong(path, change, message):
    record(path)
    data = json.loads(path.read_text())
    change(data, data["runs"][0])
    path.write_text(json.dumps(data))
    with pytest.raises(FileError, match=rf"replay\.json: .*{message}"):
        replay(path)


def test_a_crash_in_a_hook_happens_again(path):
    def crashing(loop):
        def hook():
            if loop.ticks == 5:
                loop.world.spawn()
                raise KeyError("hook")

        loop.before_step(hook)
        return loop

    recorder = Recorder()
    with crashing(build(0)) as loop:
        recorder.record(loop, CONFIG)
        with pytest.raises(KeyError):
            loop.step(9)
        recorder.save(path)
    with crashing(build(0)) as loop:
        load_replay(path).runs[0].play(loop, CONFIG)
        with pytest.raises(KeyError):
            loop.advance(0.25)


class Cheat(Enum):
    GO = 1


def test_an_action_that_the_config_does_not_bind_plays_back(path):
    def cheat(ctx):
        ctx.world.unique(Walker).taps += 50 * ctx.input.pressed(Cheat.GO)

    recorder, loop = Recorder(), build(0)
    Systems[Fixed].add_update(cheat)
    with loop:
        recorder.record(loop, CONFIG)
        loop.input.press(Cheat.GO)
        loop.step(40)
        recorder.save(path)
    assert replay(path, extra=cheat).unique(Walker).taps == 50


@pytest.mark.parametrize("later", [0, 40])
def test_an_edit_by_hand_plays_back(path, later):
    recorder = Recorder()
    with build(0) as loop:
        recorder.record(loop, CONFIG)
        loop.step(30)
        Edit(loop.world.unique_entity(Walker), "Walker", (".taps",), 77).make(loop)
        loop.step(later)
        recorder.save(path)
    assert replay(path).unique(Walker).taps == 77
