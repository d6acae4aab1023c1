"""Seeking, taking over, looping and asking who changed a field."""

import json
import random
import subprocess
import sys
from itertools import count
from pathlib import Path
from types import SimpleNamespace

import pygame
import pytest

from mini_ecs.cli import main
from mini_ecs.data import DivergenceError
from mini_ecs.game.watch.timeline import _controls, _keyframes
from mini_ecs.loop._internal import Edit
from tests.game.watch.test_carrying import TASK

RIGHT = pygame.K_RIGHT
QUICKSAVE = """
class QuickSave:
    def update(self, ctx):
        if ctx.input.pressed(Action.BACK):
            if hasattr(self, "saved"):
                ctx.loop.restore(self.saved)
            else:
                self.saved = ctx.loop.snapshot()
"""
GAMES = {
    "plain": (),
    "task": ("# definitions", TASK, "# setup", "Systems[Fixed].add_call_once(Director())"),
    "rewind": ("# setup", "Rewind(loop, action=Action.BACK)"),
    "quicksave": ("# definitions", QUICKSAVE, "# setup", "Systems[Base].add_update(QuickSave())"),
    "two rates": (
        *("class Action", "class Slow(SystemsType): ...\n\nclass Action"),
        *(
            "tuning=Tuning(),",
            "tuning=Tuning(), phases=[Phase(Fixed, 60), Phase(Slow, 25), Phase(Late)],",
        ),
        *("# setup", "Systems[Slow].add_update(Counter(random.Random(1)))"),
    ),
}


def wander(bench, turns, seed=1):
    """Play at random, and return the checksum after each frame."""
    dice, checksums = random.Random(seed), []
    for _ in range(turns):
        key = dice.choice([RIGHT, RIGHT, pygame.K_r, pygame.K_z])
        for frames in range(dice.randint(3, 20), 0, -1):
            bench.key(key) if frames % 5 == 0 or key == RIGHT else bench.frames()
            checksums.append(bench.loop.checksum())
    return checksums


@pytest.mark.parametrize("game", GAMES)
@pytest.mark.parametrize("watch", [False, True])
def test_every_seek_finds_the_state_that_was_played(bench, game, watch):
    bench.write(*GAMES[game])
    played = wander(bench.open(watch=watch), 12)
    bench.key(pygame.K_F3, 2)
    for position in random.Random(2).sample(range(1, len(played)), 10):
        bench.seek(position)
        assert (position, bench.loop.checksum()) == (position, played[position - 1])


@pytest.mark.parametrize("game", GAMES)
def test_a_recording_that_was_taken_over_still_verifies(bench, game, capsys):
    bench.write(*GAMES[game])
    wander(bench.open(record=Path("../run.json")), 10)
    bench.seek(70)
    bench.controls.take_over()
    frames = len(wander(bench, 5, seed=3))
    checksum = bench.runner.director.run.result()["checksum"]
    assert bench.timeline.tape.length == 70 + frames
    bench.close()
    assert main(["play", "hopper:GAME", "--headless", "--replay", "../run.json"]) == 0
    assert json.loads(capsys.readouterr().out)["checksum"] == checksum


def test_a_player_loads_no_tool():
    code = (
        "import sys; from mini_ecs.cli import main; main('play platformer --headless --frames 2'"
        ".split()); sys.exit(any('game.watch' in name for name in sys.modules))"
    )
    subprocess.run([sys.executable, "-c", code], check=True, capture_output=True)


def test_the_keys_step_both_ways_play_and_take_over(bench):
    bench.open().key(RIGHT, 20)
    bench.key(pygame.K_F3)
    for _ in range(6):
        bench.key(pygame.K_F6, 2, mod=pygame.KMOD_SHIFT)
    end = bench.timeline.tape.length
    bench.key(pygame.K_F6, 2)
    assert bench.timeline.position == end - 5
    bench.key(pygame.K_F5, 20)
    assert (bench.timeline.position, bench.x) == (end, 20)
    bench.seek(4)
    bench.key(pygame.K_F8, 10)
    assert (bench.x, bench.controls.live, bench.timeline.tape.length) == (4, True, 14)


def test_dragging_scrubs_and_the_right_button_marks_a_loop(bench):
    bench.open().key(RIGHT, 99)
    bench.key(pygame.K_F3)
    bench.controls.toggle()
    track = bench.dev_runner._bar._track
    quarter = track.x + track.w // 4, track.centery
    bench.mouse(pygame.MOUSEBUTTONDOWN, track.center)
    bench.mouse(pygame.MOUSEMOTION, quarter)
    bench.mouse(pygame.MOUSEBUTTONUP, quarter)
    bench.frames()
    assert bench.x == 25
    bench.mouse(pygame.MOUSEBUTTONDOWN, track.center, 3)
    bench.mouse(pygame.MOUSEBUTTONUP, quarter, 3)
    seen = [bench.frames() or bench.x for _ in range(80)]
    assert (min(seen), max(seen), seen.count(40) >= 3) == (26, 50, True)


@pytest.mark.parametrize("edit", ["code", "config"])
def test_an_edit_changes_the_looped_stretch_from_its_start_and_the_trail_shows_it(bench, edit):
    Path("game.toml").write_text("")
    bench.open(config=Path("game.toml")).key(RIGHT, 100)
    bench.key(pygame.K_F3)
    bench.inspector.selection.pick(1)
    bench.controls.loop(70, 80)
    bench.frames(15)
    if edit == "code":
        bench.save("SPEED = 1", "SPEED = 3")
    else:
        Path("game.toml").write_text("[tuning]\nboost = 2")
        bench.frames()
    trail = bench.controls.trail
    assert [x - 5 for x, _ in trail.before] == list(range(70, 81))
    assert [x - 5 for x, _ in trail.path] == list(range(70, 101, 3))
    assert {bench.frames() or bench.x for _ in range(30)} == set(range(73, 101, 3))


def test_a_retuning_at_the_end_of_a_long_loop_leaves_nothing_of_the_old_lap(bench):
    Path("game.toml").write_text("")
    bench.open(config=Path("game.toml")).key(RIGHT, 90)
    bench.controls.loop(10, 80)
    bench.frames()
    bench.seek(80)
    Path("game.toml").write_text("[tuning]\nboost = 2")
    bench.frames()
    assert bench.x == 10 + 70 * 3


def test_a_retuning_in_the_past_outlasts_a_seek_to_before_it_without_watch(bench):
    Path("game.toml").write_text("")
    bench.open(watch=False, config=Path("game.toml")).key(RIGHT, 40)
    bench.key(pygame.K_F3, 2)
    bench.seek(35)
    bench.seek(30)
    Path("game.toml").write_text("[tuning]\nboost = 2")
    bench.frames(2)
    assert [bench.seek(position) or bench.x for position in (35, 10, 35)] == [45, 30, 45]


def test_a_seek_uses_the_tuning_of_that_moment(bench):
    Path("game.toml").write_text("")
    bench.open(config=Path("game.toml")).key(RIGHT, 10)
    Path("game.toml").write_text("[tuning]\nboost = 2")
    bench.key(RIGHT, 10)
    assert [bench.seek(position) or bench.x for position in (5, 15, 9)] == [5, 25, 9]
    bench.controls.take_over()
    bench.key(RIGHT, 1)
    assert bench.x == 12


def test_the_time_before_a_reload_plays_with_the_new_code_and_still_leads_to_the_present(bench):
    bench.open().key(RIGHT, 100)
    bench.save("SPEED = 1", "SPEED = 2")
    assert [each.mark.ticks for each in bench.timeline.keyframes] == [0, 100]
    bench.key(RIGHT, 10)
    bench.seek(60)
    assert bench.x == 120
    bench.controls.toggle()
    bench.frames(49)
    assert bench.x == 118


def test_a_long_seek_draws_short_frames_and_gives_way_to_another(bench, monkeypatch):
    bench.open().key(RIGHT, 100)
    bench.save("SPEED = 1", "SPEED = 2")
    clock = count(step=0.011)  # so that each tick takes that long
    monkeypatch.setattr(_controls, "time", SimpleNamespace(perf_counter=clock.__next__))
    bench.controls.seek(99)
    reached = [bench.dev_runner.frame(0) or bench.timeline.position for _ in range(4)]
    assert reached == [14, 18, 22, 26]
    bench.seek(30)
    assert bench.x == 60


def test_the_last_seconds_are_looped_only_back_to_a_reload(bench):
    bench.open().key(RIGHT, 20)
    bench.save("SPEED = 1", "SPEED = 2")
    bench.key(RIGHT, 10)
    bench.controls.toggle_loop()
    assert bench.timeline.looped == (20, 30)


def test_a_reload_outlasts_a_seek_that_starts_the_game_again(bench):
    nap = "class Nap:\n    def init(self, ctx):\n        ctx.start(nap(ctx))\n"
    nap += "async def nap(ctx):\n    await ctx.wait(0.2)"
    bench.write("# definitions", nap, "# setup", "Systems[Fixed].add_call_once(Nap())")
    bench.open().key(RIGHT, 40)
    bench.save("SPEED = 1", "SPEED = 2")
    bench.key(RIGHT, 5)
    assert [bench.seek(position) or bench.x for position in (5, 45)] == [10, 50]


def test_a_looped_stretch_that_loads_an_earlier_quicksave_still_does_after_a_reload(bench):
    bench.write(*GAMES["quicksave"])
    bench.open().key(RIGHT, 10)
    bench.key(pygame.K_r)
    bench.key(RIGHT, 30)
    bench.key(pygame.K_r)
    bench.key(RIGHT, 10)
    bench.controls.loop(30, 50)
    bench.frames()
    bench.save("SPEED = 1", "SPEED = 2")
    bench.seek(52)
    assert bench.x == 10 + 2 * 10


@pytest.mark.parametrize("game", ["plain", "task"])
def test_a_field_names_the_system_that_last_changed_it_and_jumps_there(bench, game):
    bench.write(*GAMES[game])
    bench.open(watch=False).key(RIGHT, 30)
    bench.frames(150)
    bench.key(pygame.K_F3, 2)
    bench.click("1  Box Hero")
    bench.click("y")
    assert "Unchanged since the start" in bench.rows
    bench.click("x")
    assert "Set by walk" in bench.rows
    assert bench.timeline.position > 180
    bench.click("▶ Go to tick 30")
    assert (bench.timeline.position, "Set by walk" in bench.rows) == (30, True)


def test_a_typed_number_is_part_of_the_past(bench):
    bench.open().key(RIGHT, 30)
    bench.key(pygame.K_F3, 2)
    bench.click("1  Box Hero")
    bench.click("x")
    bench.click("▶ Edit")
    for key in (pygame.K_MINUS, pygame.K_RETURN):
        bench.key(key)
    assert "That is not a number" in bench.rows
    for key in (pygame.K_7, pygame.K_PERIOD, pygame.K_5, pygame.K_RETURN, pygame.K_F5):
        bench.key(key)
    bench.key(RIGHT, 10)
    end = bench.timeline.position
    assert bench.x == 2.5
    bench.seek(20)
    bench.controls.toggle()
    bench.frames(end)
    assert bench.x == 2.5


def test_a_recording_holds_what_was_edited_in_its_past_and_at_its_end(bench):
    bench.open(record=Path("../run.json")).key(RIGHT, 70)
    bench.controls.edit(Edit(bench.hero, "Box", (".y",), 9))
    bench.frames(40)
    bench.seek(20)
    bench.controls.edit(Edit(bench.hero, "Box", (".x",), 500))
    bench.seek(110)
    expected = bench.loop.checksum()
    bench.close()
    bench.open(replay=Path("../run.json")).frames(120)
    assert (bench.x, bench.loop.checksum()) == (550, expected)
    assert not bench.timeline.tape.divergences


def test_a_replay_can_be_scrubbed_and_shows_where_it_diverged(bench):
    bench.open(record=Path("../run.json")).frames(40)
    bench.key(RIGHT, 60)
    bench.close()
    bench.write("SPEED = 1", "SPEED = 22")
    del sys.modules["hopper"]
    bench.open(watch=False, replay=Path("../run.json")).key(pygame.K_F3, 2)
    bench.seek(90)
    assert (bench.x, min(bench.timeline.tape.divergences)) == (50 * 22, 60)
    bench.seek(45)
    bench.key(pygame.K_F5, 190)
    assert (bench.runner.running, bench.timeline.position) == (True, 100)
    bench.key(pygame.K_F3)
    with pytest.raises(DivergenceError):
        bench.frames()


def test_a_replay_ends_as_usual_once_the_inspector_is_closed(bench):
    bench.open(record=Path("../run.json")).key(RIGHT, 30)
    bench.close()
    bench.open(watch=False, replay=Path("../run.json")).key(pygame.K_F3, 5)
    bench.key(pygame.K_F3)
    for _ in range(200):
        bench.frames(int(bench.runner.running))
    assert (bench.runner.running, bench.runner.result["ticks"]) == (False, 30)


def test_keyframes_are_bounded_and_close_together_in_the_last_minute():
    keyframes, hour = _keyframes.Keyframes(3600), 216_000
    for position in range(0, hour + 1, 60):
        mark = _keyframes.Mark(position, position)
        keyframes.add(_keyframes.Keyframe(mark, None, pinned=position == 60), [position])
    positions = [each.mark.ticks for each in keyframes]
    assert (len(positions), positions[:2]) == (96, [0, 60])
    gaps = [b - a for a, b in zip(positions, positions[1:], strict=False) if b > hour - 3600]  # noqa: RUF007
    assert max(gaps) <= 120
