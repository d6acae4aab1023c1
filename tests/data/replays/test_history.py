"""Replays of runs with aim, text, events, pauses, rewinds and loads."""

import json
import random
from dataclasses import dataclass
from pathlib import Path

import pytest

from mini_ecs import Base, Fixed, Scope, Systems, on_event
from mini_ecs.data import DivergenceError, FileError, Recorder, load_replay
from tests.data.trader import CONFIG, SAVES, Action, Buy, Purse, build

FIXTURES = Path(__file__).parents[1] / "fixtures"


@pytest.fixture(autouse=True)
def _in_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def record(play, extend=lambda loop: None, version="1"):
    with Scope():
        recorder, (loop, history, lens) = Recorder("trader", version=version, every=7), build()
        extend(loop)
        recorder.record(loop, CONFIG)
        with loop:
            play(loop, history, lens)
            recorder.save("run.json")
            return loop.checksum()


def replay(path="run.json", fps=60, extend=lambda loop: None):
    (run,) = load_replay(path).runs
    with Scope():
        loop, _, _ = build()
        extend(loop)
        playback = run.play(loop, CONFIG, saves=SAVES)
        with loop:
            for _ in range(100_000):
                loop.send(Buy(1000))  # live input, which must not get through
                loop.advance(1 / fps)
                if playback.finished:
                    return loop.checksum(), loop.world.unique(Purse)
    raise AssertionError("it never finished")


def stored():
    return json.loads(Path("run.json").read_text())["runs"][0]


def play_at_random(seed, frames=150):
    def play(loop, history, lens):
        dice, kept = random.Random(seed), [loop.snapshot()]
        SAVES.save(loop, "save.json")
        moves = [
            lambda: loop.input.press(Action.WORK, dice.choice([0, 1, 1])),
            lambda: loop.input.press(Action.BACK, dice.choice([0, 0, 1])),
            lambda: loop.input.point(dice.randrange(99), 1),
            lambda: loop.input.type(dice.choice("aЖ\b")),
            lambda: loop.send(Buy(dice.randrange(5))),
            lambda: kept.append(loop.snapshot()),
            lambda: loop.restore(dice.choice(kept)),
            history.back,
            lambda: SAVES.save(loop, "save.json"),
            lambda: SAVES.load(loop, "save.json"),
        ]
        for _ in range(frames):
            lens.x += 0.5
            loop.advance(dice.random() / 20)
            while dice.random() < 0.4:
                dice.choice(moves)()
        Path("save.json").unlink()

    return play


@pytest.mark.parametrize("seed", range(12))
def test_any_mix_of_input_rewinds_restores_and_loads_replays_at_any_frame_rate(seed):
    checksum = record(play_at_random(seed))
    assert replay(fps=[4, 60, 200][seed % 3])[0] == checksum


def test_a_format_2_replay_plays_whole():
    with pytest.warns(UserWarning, match="checksums were not compared"):
        _, purse = replay(FIXTURES / "replay_v2.json")
    assert (purse.coins, purse.name, purse.place, purse.price) == (147, "\u0416\b", 120.0, 3)


def rewind_by_key(loop, history, lens):
    for action, steps in ((Action.WORK, 40), (Action.BACK, 20), (Action.WORK, 10)):
        loop.input.release_all()
        loop.input.press(action)
        loop.step(steps)


def test_a_rewind_that_the_games_hooks_make_needs_no_entry():
    checksum = record(rewind_by_key)
    assert "history" not in stored()
    steps = [each["step"] for each in stored()["checksums"]]
    assert steps == sorted(set(steps))
    assert replay()[0] == checksum


@pytest.mark.parametrize("version", ["", "1"])
def test_checksums_see_more_than_the_world(version):
    @dataclass
    class Count:
        by: int
        total: int = 0

        def update(self, ctx):
            self.total += self.by

    record(rewind_by_key, lambda loop: Systems[Fixed].add_update(Count(1)), version)
    with pytest.raises(DivergenceError, match="at tick 1,"):
        replay(extend=lambda loop: Systems[Fixed].add_update(Count(2)))


def test_a_frame_system_that_restores_by_itself_does_so_on_the_recorded_step():
    def respawn(loop):
        kept = []

        def check(ctx):
            if not kept and loop.ticks > 5:
                kept.append(loop.snapshot())
            if loop.world.unique(Purse).coins > 90:
                loop.restore(kept[0])

        Systems[Base].add_update(check)

    def play(loop, history, lens):
        loop.input.press(Action.WORK)
        for _ in range(50):
            loop.advance(1 / 23)

    checksum = record(play, respawn)
    assert len(stored()["history"]) > 3
    assert [replay(fps=fps, extend=respawn)[0] for fps in (5, 144)] == [checksum] * 2


@pytest.mark.parametrize("hook", ["before_step", "after_step"])
def test_a_hook_that_loads_gets_the_recorded_save_whatever_is_on_disk(hook):
    def quick_load(loop):
        done = []

        def load():
            if loop.ticks == 30 and not done and Path("save.json").exists():
                done.append(True)
                SAVES.load(loop, "save.json")

        getattr(loop, hook)(load)

    def play(loop, history, lens):
        loop.input.press(Action.WORK)
        loop.step(10)
        SAVES.save(loop, "save.json")
        loop.step(50)

    checksum = record(play, quick_load)
    with Scope(), build(seed=9)[0] as other:
        SAVES.save(other, "save.json")
    assert replay(extend=quick_load)[0] == checksum
    Path("save.json").unlink()
    assert replay(extend=quick_load)[0] == checksum


def test_recording_can_begin_after_a_load():
    with Scope(), build(seed=4)[0] as earlier:
        earlier.input.press(Action.WORK)
        earlier.step(33)
        SAVES.save(earlier, "save.json")
    recorder = Recorder()
    with build()[0] as loop:
        SAVES.load(loop, "save.json")
        recorder.record(loop, CONFIG)
        loop.input.press(Action.WORK)
        loop.step(20)
        recorder.save("run.json")
        assert replay()[0] == loop.checksum()
    with Scope(), pytest.raises(ValueError, match="Pass `saves`"):
        load_replay("run.json").runs[0].play(build()[0], CONFIG)


@pytest.mark.parametrize("tag", [Fixed, Base])
@pytest.mark.parametrize(("name", "stop", "go"), [("paused", True, False), ("time_scale", 0, 1)])
def test_it_plays_through_a_pause_that_the_game_makes(tag, name, stop, go):
    def level_up(loop):
        Systems[tag].add_update(lambda ctx: loop.ticks % 10 or setattr(loop, name, stop))

    def play(loop, history, lens):
        for _ in range(40):
            loop.advance(1 / 60)
            if getattr(loop, name) == stop:
                loop.send(Buy(2))
                setattr(loop, name, go)

    checksum = record(play, level_up)
    checksum_again, purse = replay(extend=level_up)
    assert (checksum_again, purse.coins < 0) == (checksum, True)


def test_a_pause_between_frames_holds_and_restores_work_again_at_the_end():
    record(rewind_by_key)
    loop, _, _ = build()
    playback = load_replay("run.json").runs[0].play(loop, CONFIG)
    with loop:
        loop.advance(0.1)
        snapshot, loop.paused = loop.snapshot(), True
        loop.advance(0.1)
        loop.advance(0.1)
        assert (loop.ticks, playback.steps < playback.length) == (6, True)
        loop.paused = False
        while not playback.finished:
            loop.advance(0.1)
        loop.restore(snapshot)
        assert loop.ticks == 6


def test_an_aim_that_nothing_reads_is_left_out():
    def pan(loop, history, lens):
        for _ in range(50):
            lens.x += 1
            loop.advance(1 / 60)

    record(pan)
    assert len(stored()["input"]) <= 2
    assert "aim" not in Path("run.json").read_text()


def test_an_aim_that_only_a_step_hook_reads_is_kept():
    aims = []

    def hook(loop):
        loop.after_step(lambda: aims.append(loop.step_input.aim))

    def pan(loop, history, lens):
        for _ in range(5):
            lens.x += 1
            loop.step()

    record(pan, hook)
    replay(extend=hook)
    assert aims[5:] == aims[:5]
    assert len(set(aims)) == 5


def test_an_event_that_no_file_can_hold_ends_the_recording_but_not_the_game():
    @dataclass
    class Call:
        back: object

    def listen(loop):
        Systems[Fixed].add_update(on_event(Call, lambda ctx, event: None))

    def play(loop, history, lens):
        loop.step(3)
        loop.send(Call(print))
        with pytest.warns(UserWarning, match="recording stopped"):
            loop.step(3)
        assert loop.ticks == 6

    record(play, listen)
    with pytest.raises(FileError, match=r"ends early.*Call\.back"):
        replay(extend=listen)


def test_a_recording_plays_without_a_file_and_goes_on():
    recorder, (loop, _, _) = Recorder(), build()
    recorder.record(loop, CONFIG)
    with loop:
        loop.step(1)
        early = recorder.replay().runs[0]
        loop.step(1)
    with Scope():
        assert early.play(build()[0], CONFIG).length == 1
    with Scope():
        assert recorder.replay().runs[0].play(build()[0], CONFIG).length == 2


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda run: run["history"].reverse(), r"history\[\d+\]"),
        (lambda run: run["history"][-1].update(step=10**6), "the input ends before it"),
        (lambda run: run["history"][-1].update(action="restore", id=999), "snapshot 999"),
        (lambda run: run.update(saves=[]), "saves have no item 0"),
        (lambda run: run.update(saves=["{"] * 99), r"saves\[0\].*not valid JSON"),
        (lambda run: run["checksums"][0].update(tick=1), "not both"),
        (lambda run: run["input"][0].update(events=[{"type": "Bye", "value": {}}]), "'Buy'"),
        (lambda run: run["input"][0].update(aim=[1]), r"input\[0\].aim"),
    ],
)
@pytest.mark.filterwarnings("ignore:.*checksums were not compared")
def test_a_damaged_replay_says_what_is_wrong(change, message):
    data = json.loads((FIXTURES / "replay_v2.json").read_text())
    change(data["runs"][0])
    Path("run.json").write_text(json.dumps(data))
    with pytest.raises(FileError, match=rf"run\.json: .*{message}"):
        replay()


def test_rewinding_to_just_after_a_load_replays():
    def play(loop, history, lens):
        loop.input.press(Action.WORK)
        loop.step(9)
        SAVES.save(loop, "save.json")
        loop.step(9)
        SAVES.load(loop, "save.json")
        loop.step(3)
        loop.input.press(Action.BACK)
        loop.step(8)
        assert loop.ticks == 9

    checksum = record(play)
    assert replay()[0] == checksum


def test_restoring_another_loops_snapshot_ends_the_recording():
    with Scope(), build()[0] as other:
        other.step(5)
        snapshot = other.snapshot()
    with pytest.warns(UserWarning, match="another loop"):
        record(lambda loop, history, lens: (loop.step(2), loop.restore(snapshot), loop.step(2)))
    with pytest.raises(FileError, match="ends early"):
        replay()
