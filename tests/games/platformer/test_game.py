import json
import os
import subprocess
import sys
from dataclasses import asdict

import pytest

from mini_ecs.data import Config, Recorder, Window, load_config, load_replay
from mini_ecs.testing import check_determinism
from mini_platformer import GAME
from mini_platformer.actions import Action
from mini_platformer.progress import Progress
from mini_platformer.tuning import Tuning


def play(*flags, hash_seed="0"):
    command = [sys.executable, "-m", "mini_ecs", "play", "platformer", "--headless", *flags]
    env = os.environ | {"PYTHONHASHSEED": hash_seed}
    return subprocess.run(command, capture_output=True, text=True, env=env, timeout=120)


def play_demo(ecs, number, tuning=None, verify=True):
    (run,) = load_replay(GAME.demos[number - 1]).runs
    session = ecs.load(GAME, level=GAME.levels[number - 1], tuning=tuning)
    playback = run.play(session.loop, GAME.config, verify=verify)
    ecs.run()
    while not playback.finished:
        ecs.loop.step()
    return session.status().outcome, ecs.world.unique(Progress).deaths


@pytest.mark.parametrize("number", [1, 2, 3, 4])
@pytest.mark.parametrize("exact", [True, False])
def test_each_demo_wins_even_where_floats_differ(ecs, number, exact):
    error = 0 if exact else 1e-12 * (-1) ** number
    numbers = {
        n: v * (1 + error) for n, v in asdict(Tuning()).items() if n.endswith(("speed", "y"))
    }
    assert play_demo(ecs, number, Tuning(**numbers), verify=exact) == ("won", 0)


def test_the_command_gives_one_result_at_any_frame_rate_and_hash_seed():
    slow, fast = play("--demo", "--fps", "4"), play("--demo", "--fps", "23.7", hash_seed="7")
    assert (json.loads(slow.stdout)["outcome"], slow.stderr) == ("won", "")
    assert slow.stdout == fast.stdout


def test_a_run_with_rewinds_records_and_replays(ecs, tmp_path):
    recorder = Recorder("platformer", version=GAME.version)
    recorder.record(ecs.load(GAME).loop, GAME.config, level=1)
    forward, back = [Action.RIGHT, Action.JUMP], [Action.REWIND]
    ecs.run(ticks=400, input={0: Action.RIGHT, 50: forward, 120: back, 170: forward, 300: back})
    recorder.save(tmp_path / "run.json")
    result = json.loads(play("--replay", str(tmp_path / "run.json"), "--fps", "11").stdout)
    assert (result["ticks"], result["checksum"]) == (100, ecs.world.checksum())
    assert ecs.world.unique(Progress).seconds == pytest.approx((120 - 50 + 130 - 100) / 60)


@pytest.mark.parametrize("level", [1, 4])
def test_a_run_with_rewinds_is_deterministic(ecs, level):
    script = {t: [Action.RIGHT, Action.JUMP][: 1 + t % 2] for t in range(0, 150, 25)}
    script |= {110: [Action.REWIND], 58: [Action.REWIND]}
    check_determinism(ecs.load(GAME, level=level).loop, 150, input=script)
    assert ecs.world.unique(Progress).seconds == pytest.approx((150 - 2 * (15 + 17)) / 60)


def test_the_config_file_lists_every_default():
    zeros = Tuning(**dict.fromkeys(asdict(Tuning()), 0))
    blank = Config(window=Window(), bindings=dict.fromkeys(Action, ()), tuning=zeros)
    assert load_config(GAME.config_file, blank) == GAME.config


@pytest.mark.parametrize("content", [None, "", "<map", "<map width='1'/>", "\0\1\2"])
def test_a_missing_or_broken_level_gets_one_line(tmp_path, content):
    if content is not None:
        (tmp_path / "bad.tmx").write_text(content)
    run = play("--level", str(tmp_path / "bad.tmx"))
    assert (run.returncode, run.stdout, len(run.stderr.splitlines())) == (1, "", 1)
    assert "bad.tmx: " in run.stderr


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux can be without a display")
def test_looking_for_a_display_adds_no_line_of_its_own(tmp_path):
    (tmp_path / "bad.tmx").touch()
    unset = ("DISPLAY", "WAYLAND_DISPLAY", "XDG_RUNTIME_DIR", "SDL_VIDEODRIVER")
    env = {name: value for name, value in os.environ.items() if name not in unset}
    command = [sys.executable, "-m", "mini_platformer", "--demo", "--level", tmp_path / "bad.tmx"]
    run = subprocess.run(command, capture_output=True, text=True, env=env, timeout=60)
    assert (run.returncode, len(run.stderr.splitlines())) == (1, 1)
