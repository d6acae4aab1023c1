import gc
import random
import shutil
import sys
from collections import Counter
from dataclasses import replace
from pathlib import Path

import pytest

from mini_ecs import Loop, World
from mini_ecs.collision import Box
from mini_ecs.data import user_data_folder
from mini_ecs.pygame import _text
from mini_platformer import GAME
from mini_platformer.actions import Action
from mini_platformer.player import Player
from mini_platformer.progress import Goal, Progress
from mini_platformer.records import Records


class WholeGame:
    """The whole game, from the title on. It reads the screen by noting each text drawn."""

    def __init__(self, ecs, monkeypatch):
        self.texts, render = [], _text._render

        def spy(font, text, color, align):
            if self.texts[-1:] != [text]:  # Its shadow is drawn first.
                self.texts.append(text)
            return render(font, text, color, align)

        monkeypatch.setattr(_text, "_render", spy)
        self.start_over = lambda: setattr(self, "scenes", ecs.load_menus(GAME))
        self.start_over()

    def wait(self, seconds=0.25):
        for _ in range(int(seconds * 4)):
            self.texts.clear()
            if self.scenes:
                self.scenes.advance(0.25)
        return self.texts

    def tap(self, *actions):
        for action in actions:
            self.scenes.input.press(action)
            self.wait()
            self.scenes.input.release(action)
        return self.wait()

    def reach_the_goal(self):
        world = self.scenes.top.world
        goal, fox = (world.query(Box).having(kind).single() for kind in (Goal, Player))
        fox.x, fox.y = goal.x, goal.y


@pytest.fixture
def game(ecs, monkeypatch):
    return WholeGame(ecs, monkeypatch)


def test_the_title_leads_through_four_levels_to_the_end_and_back(game):
    assert "Level 2" not in game.wait()
    game.tap(Action.CONFIRM)
    for name in ("Clover Meadow", "Sunset Canyon", "Moonlit Ruins", "Snowdrop Hills"):
        assert name in game.tap(Action.REWIND)  # a rewind must not stop the level from ending
        game.reach_the_goal()
        assert "Level complete!" in game.wait()
        game.wait(3.25)
    ending = game.wait()
    assert {"Time", "Coins", "Deaths", "Level 4", "Total", "best!"} <= set(ending)
    assert sum("best 0:00." in text for text in game.tap(Action.CONFIRM)) == 4


def test_pausing_freezes_the_level_and_the_menu_resumes_restarts_and_quits(game):
    game.tap(Action.CONFIRM)
    level = game.scenes.top
    assert "Paused" in game.tap(Action.PAUSE)
    ticks = level.ticks
    assert "Clover Meadow" in game.wait(1)
    assert level.ticks == ticks
    assert "Paused" not in game.tap(Action.PAUSE)
    game.tap(Action.PAUSE, Action.DOWN, Action.CONFIRM)
    assert (game.scenes.top is level, len(game.scenes)) == (False, 1)
    assert "Foxtrail" in game.tap(Action.PAUSE, Action.UP, Action.CONFIRM)
    game.tap(Action.UP, Action.CONFIRM)
    assert not game.scenes


def test_only_a_better_time_is_kept_for_the_next_time(tmp_path):
    records = Records(tmp_path, pytest.fail)
    assert [records.finish(1, seconds) for seconds in (50, 60, 40)] == [True, False, True]
    assert Records(tmp_path, pytest.fail).best.seconds == {1: 40}


def test_two_windows_keep_each_others_best_times(tmp_path):
    older, newer = Records(tmp_path, pytest.fail), Records(tmp_path, pytest.fail)
    newer.finish(1, 30), newer.finish(2, 40)
    assert (older.finish(1, 35), older.finish(3, 50)) == (False, True)
    assert Records(tmp_path, pytest.fail).best.seconds == {1: 30, 2: 40, 3: 50}


def test_best_times_from_0_1_0_are_kept_for_the_player_and_hidden_from_a_test(ecs, monkeypatch):
    old, folder = Path(__file__).with_name("from_0_1_0"), user_data_folder("platformer")
    shutil.copytree(old, user_data_folder("foxtrail"))
    assert "Level 2" not in "".join(WholeGame(ecs, monkeypatch).wait())
    ecs.data_folder = folder
    assert {"Level 2   best 0:51.5", "Level 4"} <= set(WholeGame(ecs, monkeypatch).wait())
    Records(folder, pytest.fail).finish(2, 50)
    assert Records(folder, pytest.fail).best.seconds == {1: 39.35, 2: 50, 3: 60.25}
    kept = user_data_folder("foxtrail") / "progress.json"
    assert kept.read_bytes() == (old / "progress.json").read_bytes()


def test_a_damaged_save_from_0_1_0_is_reported_and_left_alone(tmp_path):
    (old := tmp_path / "foxtrail" / "progress.json").parent.mkdir()
    old.write_text("{")
    told = []
    Records(tmp_path / "platformer", told.append)
    assert "0.1 is damaged" in told[0]
    assert old.read_text() == "{"


def test_the_hints_name_the_controls_that_are_bound(game, ecs, monkeypatch):
    assert "← → run   ·   Space jump   ·   R rewind   ·   Esc pause" in game.wait()
    bindings = {**GAME.config.bindings, Action.JUMP: ("physical w",)}
    config = replace(GAME.config, bindings=bindings)
    game.scenes = ecs.load_menus(replace(GAME, config=config, config_file=None))
    assert any("W jump" in text for text in game.wait())


def test_a_damaged_save_is_set_aside_and_reported(ecs, monkeypatch, capsys):
    folder, name = ecs.data_folder, "best_times.json"
    (folder / name).write_text('{"format": "mini_')
    game = WholeGame(ecs, monkeypatch)
    assert f"It was kept as {name}.damaged-1." in capsys.readouterr().err
    game.tap(Action.CONFIRM)
    game.reach_the_goal()
    game.wait()
    assert (folder / f"{name}.damaged-1").read_text() == '{"format": "mini_'
    assert list(Records(ecs.data_folder, pytest.fail).best.seconds) == [1]


def test_a_save_that_cannot_be_written_is_reported_and_play_goes_on(tmp_path):
    (tmp_path / "file").touch()
    told = []
    assert Records(tmp_path / "file" / "data", told.append).finish(1, 9)
    assert told[0].startswith("Your progress could not be saved.")


def test_two_minutes_of_random_input_raise_nothing_and_leak_nothing(game):
    def census():
        game.start_over()
        game.wait()
        gc.collect()
        kinds = Counter(type(each) for each in gc.get_objects())
        return kinds[World], kinds[Loop], sys.getallocatedblocks()

    dice, seen, censuses = random.Random(1), set(), []
    for frame in range(1, 2 * 60 * 4 + 1):
        for action in Action:
            rare = action in (Action.PAUSE, Action.CLICK, Action.REWIND)
            game.scenes.input.press(action, float(dice.random() < (0.03 if rare else 0.4)))
        game.scenes.input.point(dice.uniform(0, 384), dice.uniform(0, 216))
        if game.scenes.top.world.try_unique(Progress) and dice.random() < 0.08:
            game.reach_the_goal()
        seen.update(game.wait())
        if not game.scenes:  # it chose Quit
            game.start_over()
        if frame % 240 == 0:
            censuses.append(census())
    assert {"Foxtrail", "Paused", "Moonlit Ruins", "Home at last!", "←← rewinding"} <= seen
    half, end = censuses
    assert end[:2] == half[:2]
    assert end[2] - half[2] < 1000
