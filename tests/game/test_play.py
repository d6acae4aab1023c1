import json
import subprocess
import sys
from dataclasses import replace
from importlib.metadata import version
from pathlib import Path

import pygame
import pytest

from mini_ecs.cli import main
from mini_ecs.game import Status, run_game
from tests.game.tapper import DOWN, UP, script

WON = {"ticks": 19, "outcome": "won", "score": 10}


@pytest.mark.parametrize("fps", [1, 7, 30, 59.94, 60, 144, 1000])
def test_the_demo_wins_on_the_same_tick_at_any_frame_rate(play, tapper, fps):
    run = play(f"tapper --demo --headless --fps {fps}")
    assert (run.status, run.result, run.err) == (0, WON, "")
    assert (tapper.launch.level, tapper.closed) == (Path("one.lvl"), True)


def test_frames_and_fps_set_how_much_is_simulated(play, tapper):
    run = play("tapper --headless --frames 10 --fps 20")
    assert (run.result, tapper.frames) == ({"ticks": 30, "outcome": "playing", "score": 0}, 10)


def test_a_demo_that_runs_out_ends_the_run(play):
    run = play("tapper --demo --headless --fps 5", demos=script(DOWN, UP, UP))
    assert run.result == {"ticks": 3, "outcome": "playing", "score": 1}


def test_a_demo_can_point_and_click_within_one_step(play, tapper):
    clicks = [{"pressed": ["TAP"], "pointer": [x, 5]} for x in range(20)]
    assert play("tapper --demo --headless", demos=script(*clicks)).result["ticks"] == 10
    assert tapper.pointer == (9, 5)


def test_a_headless_run_with_nobody_playing_ends(play):
    run = play("tapper --headless --fps 4")
    assert run.result == {"ticks": 3600, "outcome": "playing", "score": 0}
    assert "stopped after 60 s" in run.err


def test_a_demo_plays_through_the_games_pauses(play, tapper):
    tapper.each_frame = lambda ctx: setattr(ctx.loop, "paused", True)
    run = play("tapper --demo --headless --fps 4", demos=script(*[UP] * 99))
    assert (run.status, run.result["ticks"]) == (0, 99)


@pytest.mark.parametrize("driver", ["dummy", "offscreen", "no-such-driver"])
def test_with_no_display_it_says_so_and_runs_the_demo(play, monkeypatch, driver):
    monkeypatch.setenv("SDL_VIDEODRIVER", driver)
    run = play("Tapper")
    assert (run.status, run.result) == (0, WON)
    assert run.err == "mini-ecs: no display found, so running the demo headless\n"


def test_the_screenshot_is_the_last_frame(play):
    play("tapper --demo --headless --screenshot end.png")
    picture = pygame.image.load("end.png")
    assert (picture.get_size(), picture.get_at((0, 0)).r) == ((200, 60), 10)


def test_a_level_is_a_number_or_a_file(play, tapper):
    play("tapper --headless --frames 1 --level 2")
    assert tapper.launch.level == Path("two.lvl")
    Path("mine.lvl").touch()
    play("tapper --headless --frames 1 --level mine.lvl")
    assert tapper.launch.level == Path("mine.lvl")


@pytest.mark.usefixtures("_window")
def test_in_a_window_the_keys_play_until_it_is_closed(play, tapper):
    def press_and_then_close(ctx):
        kind = pygame.KEYDOWN if tapper.frames < 5 else pygame.QUIT
        pygame.event.post(pygame.event.Event(kind, key=pygame.K_SPACE))

    tapper.each_frame = press_and_then_close
    assert play("tapper").out == ""
    assert (tapper.tally.taps, tapper.launch.level, tapper.closed) == (1, Path("one.lvl"), True)


@pytest.mark.usefixtures("_window")
def test_in_a_window_a_demo_ignores_the_keys_and_lingers_on_its_ending(play, tapper):
    press = pygame.event.Event(pygame.KEYDOWN, key=pygame.K_SPACE)
    tapper.each_frame = lambda ctx: pygame.event.post(press)
    assert play("tapper --demo").result == WON
    assert tapper.frames == pytest.approx(19 + 120, abs=1)


@pytest.mark.parametrize(
    ("flags", "changes", "message"),
    [
        ("taper", {}, "Did you mean 'tapper'?"),
        ("chess", {}, "There are: tapper"),
        ("--demo", {}, "name the game"),
        ("tapper --level 3", {}, "no level 3: tapper has levels 1 to 2"),
        ("tapper --level 0", {}, "no level 0"),
        ("tapper --level gone.lvl", {}, "gone.lvl: no such file"),
        ("tapper --level .", {}, "is a folder"),
        ("tapper --level cut.bad", {}, "cut.bad: line 3: not a level"),
        ("tapper --level 1", {"levels": ()}, "has no levels"),
        ("tapper --demo", {"demos": ()}, "has no demo"),
        ("tapper --screenshot gone/end.png", {}, "no such folder"),
        ("tapper --headless --frames 1 --screenshot .", {}, "it is a folder"),
        ("tapper --level cut.bad --screenshot cut.bad", {}, "it is named twice"),
        ("tapper --config gone.toml", {}, "gone.toml: no such file"),
        ("tapper --replay cut.bad", {}, "cut.bad: the file is empty"),
        ("tapper --replay cut.bad --demo", {}, "Leave out --demo"),
    ],
)
def test_a_mistake_gets_one_line_and_a_failing_exit(play, flags, changes, message):
    Path("cut.bad").touch()
    run = play(flags, **changes)
    assert (run.status, len(run.err.splitlines())) == (1, 1)
    assert message in run.err


@pytest.mark.parametrize("flag", ["--fps 0", "--fps nan", "--fps x", "--frames 0", "--seed x"])
def test_a_bad_number_is_a_usage_error(play, capsys, flag):
    with pytest.raises(SystemExit, match="2"):
        play(f"tapper {flag}")
    assert "must be" in capsys.readouterr().err


def test_a_bug_in_a_game_keeps_its_traceback_and_the_game_is_closed(play, tapper):
    tapper.each_frame = lambda ctx: 1 / 0
    with pytest.raises(ZeroDivisionError):
        play("tapper --headless")
    assert tapper.closed
    assert pygame.display.get_surface() is None


def test_with_no_name_it_lists_the_games_even_if_one_is_broken(play, games):
    games["oops"] = "not a game"
    listing = play("").out
    assert "tapper  Tap ten times." in listing
    assert "must be a mini_ecs.game.Game, not a str" in listing


def test_with_no_command_it_prints_help(capsys):
    assert main([]) == 0
    assert "play a game, or list the games" in capsys.readouterr().out


def test_the_module_runs_and_prints_only_its_version():
    command = [sys.executable, "-X", "importtime", "-m", "mini_ecs", "--version"]
    run = subprocess.run(command, capture_output=True, text=True, check=True)
    assert run.stdout == f"mini-ecs {version('mini-ecs')}\n"
    assert "pygame" not in run.stderr


def test_profiling_writes_a_trace_and_lists_the_slowest_systems(play):
    run = play("tapper --demo --headless --profile trace.json")
    events = json.loads(Path("trace.json").read_text())["traceEvents"]
    assert sum(event["cat"] == "Fixed" for event in events) == 19
    assert "Fixed: Rules" in run.out
    assert run.result == WON


def test_a_game_can_be_its_own_command(games, capsys):
    Path("game.toml").write_text("tuning.worth = 5")
    game = replace(games["tapper"], config_file=Path("game.toml"))
    assert run_game(game, ["--demo", "--headless"]) == 0
    assert json.loads(capsys.readouterr().out)["ticks"] == 3


@pytest.mark.usefixtures("_window")
def test_a_games_own_slips_are_named(play, tapper):
    with pytest.raises(ValueError, match="not 'win'"):
        Status("win")
    with pytest.raises(TypeError, match="menus must take the host alone"):
        play("tapper", menus=lambda host, scenes: None)
    with pytest.raises(TypeError, match=r"Return its Loop, or a Session"):
        play("tapper --headless", start=lambda launch: None)


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs a device that is always full")
def test_output_that_cannot_be_written_gets_one_line():
    with open("/dev/full", "w") as full:
        command = [sys.executable, "-m", "mini_ecs", "schema"]
        run = subprocess.run(command, stdout=full, stderr=subprocess.PIPE, text=True)
    assert (run.returncode, len(run.stderr.splitlines())) == (1, 1)
