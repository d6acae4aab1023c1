import os
import signal
import subprocess
import sys

import pygame
import pytest

from mini_ecs.data import load_replay
from mini_ecs.game._options import Options
from mini_ecs.game._runner import GameRunner


def test_importing_loads_no_pygame():
    code = "import sys, mini_ecs.cli, mini_ecs.game._internal; sys.exit('pygame' in sys.modules)"
    subprocess.run([sys.executable, "-c", code], check=True)


@pytest.mark.usefixtures("_window")
def test_a_caller_can_drive_the_frames_and_the_runner_never_waits(games, tapper, monkeypatch):
    monkeypatch.delattr("mini_ecs.pygame.FrameClock.tick")
    with GameRunner(games["tapper"], Options(demo=True)) as runner:
        runner.frame(0.1)
        assert runner.director.run.session.loop.ticks == 6
        while runner.running:
            runner.frame(0.1)
    assert (runner.result["outcome"], tapper.closed) == ("won", True)
    assert pygame.display.get_surface() is None


def test_a_headless_run_takes_posted_events(play, tapper):
    def tap(ctx):
        for kind in (pygame.KEYDOWN, pygame.KEYUP):
            pygame.event.post(pygame.Event(kind, key=pygame.K_SPACE))

    tapper.each_frame = tap
    live = play("tapper --headless --record run.json")
    assert live.result == {"ticks": 11, "outcome": "won", "score": 10}
    assert play("tapper --headless --replay run.json").out == live.out


@pytest.mark.parametrize(("presses", "finished"), [(1, [0, 1, 2]), (2, [0, 1])])
def test_ctrl_c_lets_the_step_finish_and_a_second_does_not(play, tapper, presses, finished):
    def step(ctx):
        for _ in range(presses if ctx.tick == 2 else 0):
            signal.raise_signal(signal.SIGINT)
        steps.append(ctx.tick)

    steps, tapper.each_step = [], step
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        assert play("tapper --headless --record run.json").status == 130
        assert signal.getsignal(signal.SIGINT) is signal.default_int_handler
    finally:
        signal.signal(signal.SIGINT, before)
    assert (steps, tapper.closed, len(load_replay("run.json").runs)) == (finished, True, 1)


def test_a_headless_run_ends_with_the_frame_that_quits(play, tapper):
    tapper.each_frame = lambda ctx: ctx.tick == 4 and pygame.event.post(pygame.Event(pygame.QUIT))
    assert play("tapper --headless").result["ticks"] == 5


@pytest.mark.skipif(not hasattr(signal, "SIGHUP"), reason="Windows has no SIGHUP")
def test_closing_the_terminal_leaves_a_replay(play, tapper):
    before = signal.signal(signal.SIGHUP, signal.SIG_DFL)
    tapper.each_frame = lambda ctx: ctx.tick == 4 and os.kill(os.getpid(), signal.SIGHUP)
    try:
        assert play("tapper --headless --seed 3 --record run.json").result["ticks"] == 5
        assert signal.getsignal(signal.SIGHUP) is signal.SIG_DFL
    finally:
        signal.signal(signal.SIGHUP, before)
    assert load_replay("run.json").runs[0].seed == 3
