from dataclasses import dataclass
from functools import partial
from pathlib import Path

import pygame
import pytest

from mini_ecs import Base, Systems
from mini_ecs.data import load_replay


def tap_every_third_frame(tapper):
    def tap(ctx):
        kind = pygame.KEYUP if tapper.frames % 3 else pygame.KEYDOWN
        pygame.event.post(pygame.event.Event(kind, key=pygame.K_SPACE))

    tapper.each_frame = tap


@pytest.mark.parametrize("fps", [3, 60, 500])
def test_a_recorded_demo_replays_to_the_same_line_at_any_frame_rate(play, fps):
    recorded = play("tapper --demo --headless --fps 7 --level 2 --seed 9 --record run.json")
    assert play(f"tapper --replay run.json --headless --fps {fps}").out == recorded.out
    assert play("tapper --demo --headless --level 2 --seed 8").checksum != recorded.checksum


@pytest.mark.usefixtures("_window")
def test_live_play_replays_with_its_own_seed_and_past_the_win(play, tapper):
    tap_every_third_frame(tapper)
    live = play("tapper --frames 50 --record run.json")
    tapper.each_frame = None
    assert play("tapper --replay run.json --headless").out == live.out
    assert live.result == {"ticks": 50, "outcome": "won", "score": 16}


@dataclass
class Serials:
    counter: object


def test_a_game_whose_state_has_no_checksum_still_ends_records_and_replays(play, tapper):
    tapper.each_step = lambda ctx: ctx.tick == 1 and ctx.world.spawn(Serials(n for n in [1]))
    recorded = play("tapper --demo --headless --record run.json")
    assert (recorded.status, recorded.result["outcome"], recorded.checksum) == (0, "won", None)
    assert recorded.err.count("the replay will lack checksums") == 1
    assert recorded.err.count("the result has no checksum") == 1
    assert "entity 2's Serials.counter" in recorded.err
    assert play("tapper --replay run.json --headless").out == recorded.out


def test_a_crash_is_recorded_and_happens_again(play, tapper):
    tapper.each_step = lambda ctx: 1 / (tapper.tally.taps - 4)
    with pytest.raises(ZeroDivisionError):
        play("tapper --demo --headless --record crash.json")
    with pytest.raises(ZeroDivisionError) as caught:
        play("tapper --replay crash.json --headless")
    assert "at tick 6" in caught.value.__notes__[0]


def test_a_replay_that_diverges_fails_in_one_line(play, tapper):
    play("tapper --headless --frames 100 --record run.json")
    tapper.each_step = lambda ctx: ctx.tick == 40 and ctx.world.spawn()
    run = play("tapper --replay run.json --headless")
    assert (run.status, len(run.err.splitlines())) == (1, 1)
    assert "run.json: the run diverged at tick 60" in run.err


def test_a_level_of_ones_own_is_found_beside_the_replay(play, monkeypatch):
    Path("bug").mkdir()
    Path("bug/mine.lvl").touch()
    recorded = play("tapper --headless --frames 5 --level bug/mine.lvl --record bug/run.json")
    Path("bug").rename("report")
    assert play("tapper --replay report/run.json --headless").out == recorded.out
    Path("report/mine.lvl").rename("mine.lvl")
    assert "name it with --level" in play("tapper --replay report/run.json --headless").err
    assert play("tapper --replay report/run.json --headless --level mine.lvl").out == recorded.out


def test_another_games_replay_is_refused(play):
    play("tapper --headless --frames 1 --record run.json")
    assert "a replay of 'tapper', not chess" in play("tapper --replay run.json", name="chess").err


def test_recording_overwrites_nothing_but_a_replay(play):
    Path("notes.txt").write_text("precious")
    assert "is no replay" in play("tapper --headless --frames 1 --record notes.txt").err
    assert "is no replay" in play("tapper --headless --frames 1 --record .\\notes.txt").err
    assert Path("notes.txt").read_text() == "precious"
    statuses = [play("tapper --headless --frames 1 --record run.json").status for _ in range(2)]
    assert statuses == [0, 0]


@pytest.mark.usefixtures("_window")
def test_every_run_that_the_menus_start_is_recorded_and_replayed(play, tapper):
    def level(host, number, scenes):
        def move_on(ctx):
            if ctx.tick == 9 and number == 1:
                scenes.replace(partial(level, host, 2))

        loop = host.start(number).loop
        Systems[Base].add_update(move_on)
        return loop

    tap_every_third_frame(tapper)
    live = play("tapper --frames 30 --record run.json", menus=lambda h: partial(level, h, 1))
    tapper.each_frame, tapper.frames = None, 0
    assert [run.level for run in load_replay("run.json").runs] == [1, 2]
    assert play("tapper --replay run.json --headless").out == live.out
    assert tapper.frames == 30


def test_a_crash_in_an_init_is_recorded(play, tapper):
    tapper.init = lambda ctx: 1 / 0
    with pytest.raises(ZeroDivisionError):
        play("tapper --headless --seed 4 --record crash.json")
    assert load_replay("crash.json").runs[0].seed == 4


def test_a_replay_has_the_screen_size_that_it_was_recorded_at(play, tapper):
    Path("game.toml").write_text("window.size = [33, 44]")
    play("tapper --headless --frames 1 --config game.toml --record run.json")
    play("tapper --headless --replay run.json")
    assert tapper.launch.screen.get_size() == tapper.launch.config.window.size == (33, 44)
