import errno
import os
import queue
import sys
from dataclasses import dataclass
from pathlib import Path

import pygame
import pytest

from mini_ecs import Fixed, Systems, World, on_event
from mini_ecs.data import Config, Recorder, load_replay
from mini_ecs.game import run_game
from mini_ecs.pygame import App

CRASHES = Path("data/tapper/crashes")


def crash_at_three_taps(tapper):
    tapper.each_step = lambda ctx: 1 / (3 - tapper.tally.taps)


@pytest.mark.usefixtures("_window")
@pytest.mark.parametrize("flags", ["--demo", "--demo --headless --level 2"])
def test_a_crash_leaves_a_replay_that_crashes_alike(play, tapper, capsys, flags):
    crash_at_three_taps(tapper)
    with pytest.raises(ZeroDivisionError) as first:
        play(f"tapper {flags}")
    path = (CRASHES / "crash-1.json").absolute()
    assert f"a replay of this crash is at {path}" in capsys.readouterr().err
    level = tapper.tally.level
    with pytest.raises(ZeroDivisionError) as second:
        play(f"tapper --headless --replay {path}")
    assert (second.value.__notes__, tapper.tally.level) == (first.value.__notes__, level)
    assert sorted(path.name for path in CRASHES.iterdir()) == ["crash-1.json", "crash-1.txt"]
    assert "ZeroDivisionError" in path.with_suffix(".txt").read_text()


def test_only_the_last_five_are_kept_and_other_files_stay(play, tapper):
    crash_at_three_taps(tapper)
    CRASHES.mkdir(parents=True)
    (CRASHES / "crash-notes.json").write_text("mine")
    for _ in range(11):
        with pytest.raises(ZeroDivisionError):
            play("tapper --demo --headless")
    names = {f"crash-{name}.json" for name in (7, 8, 9, 10, 11, "notes")}
    names |= {f"crash-{number}.txt" for number in range(7, 12)}
    assert {path.name for path in CRASHES.iterdir()} == names


def test_a_folder_that_cannot_be_written_does_not_hide_the_crash(play, tapper, capsys):
    crash_at_three_taps(tapper)
    Path("data").write_text("a file")
    with pytest.raises(ZeroDivisionError):
        play("tapper --demo --headless")
    assert "no replay of the crash could be kept" in capsys.readouterr().err


def test_a_recording_that_cannot_be_written_is_not_named_and_hides_no_crash(
    play, tapper, capsys, monkeypatch
):
    def disk_is_full(descriptor):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(os, "fsync", disk_is_full)
    run = play("tapper --demo --headless --record run.json")
    assert (run.status, "run.json: cannot be written (No space" in run.err) == (1, True)
    crash_at_three_taps(tapper)
    with pytest.raises(ZeroDivisionError):
        play("tapper --demo --headless --record run.json")
    (line,) = capsys.readouterr().err.splitlines()
    assert "no replay of the crash could be kept: run.json: cannot be written" in line


def test_a_game_that_ends_well_or_is_interrupted_leaves_nothing(play, tapper):
    assert play("tapper --demo --headless").status == 0

    def interrupt(ctx):
        raise KeyboardInterrupt

    tapper.each_step = interrupt
    assert play("tapper --demo --headless").status == 130
    assert not Path("data").exists()


@pytest.mark.usefixtures("_window")
@pytest.mark.parametrize(("flags", "boxes"), [(["--demo"], 1), (["--demo", "--headless"], 0)])
def test_a_built_game_shows_where_the_replay_is(games, tapper, monkeypatch, flags, boxes):
    shown = []
    monkeypatch.setattr(sys, "frozen", True, raising=False)
    monkeypatch.setattr(sys, "__stderr__", None)
    monkeypatch.setattr(pygame.display, "message_box", lambda title, text, **_: shown.append(text))
    crash_at_three_taps(tapper)
    assert run_game(games["tapper"], flags) == 1
    assert [str((CRASHES / "crash-1.json").absolute()) in text for text in shown] == [True] * boxes


@pytest.mark.usefixtures("_window")
@pytest.mark.parametrize(
    ("frozen", "flags", "on"),
    [(False, "", 1), (False, "--no-inspector", 0), (True, "", 0), (True, "--inspector", 1)],
)
def test_the_inspector_is_off_in_a_built_game(play, monkeypatch, frozen, flags, on):
    inspected = []
    monkeypatch.setattr(sys, "frozen", frozen, raising=False)
    monkeypatch.setattr(App, "inspect", lambda app, loop: inspected.append(loop))
    play(f"tapper --frames 1 {flags}")
    assert len(inspected) == on


@pytest.mark.usefixtures("_window")
def test_the_window_gets_the_games_icon(play, monkeypatch):
    icons = []
    monkeypatch.setattr(pygame.display, "set_icon", icons.append)
    pygame.image.save(pygame.Surface((5, 7)), "icon.png")
    play("tapper --frames 1", icon=Path("icon.png"))
    assert [icon.get_size() for icon in icons] == [(5, 7)]
    assert "lost.png: no such file" in play("tapper --frames 1", icon=Path("lost.png")).err


@dataclass
class Order:
    call: object


def test_a_background_recording_never_stops_a_game():
    config, recorder, heard = Config(), Recorder(background=True), []
    loop = config.loop(World())
    loop.world.spawn(Order(queue.Queue()))  # no checksum can read it
    Systems[Fixed].add_update(on_event(Order, lambda ctx, order: heard.append(order)))
    recorder.record(loop, config)
    with loop:
        loop.step(40)
        loop.send(Order(print))  # no file can hold it
        loop.step(2)
        recorder.replay()
    assert heard == [Order(print)]


def test_a_long_run_of_pointer_moves_is_kept_whole(tmp_path):
    config, recorder, seen = Config(), Recorder(), []
    with config.loop(World()) as loop:
        recorder.record(loop, config)
        for x in range(700):
            loop.input.point(x, 1)
            loop.step()
        recorder.save(tmp_path / "run.json")
    with config.loop(World()) as loop:
        load_replay(tmp_path / "run.json").runs[0].play(loop, config)
        loop.after_step(lambda: seen.append(loop.step_input.pointer[0]))
        loop.step(700)
    assert seen == list(range(700))
