"""Whole frames of the sample games, as their demos play."""

import gc
import time
from statistics import mean, median

import pygame

import mini_asteroids
import mini_platformer
from mini_ecs import Scope
from mini_ecs.data import load_replay
from mini_ecs.game import Launch
from mini_ecs.loop._internal import guard_of
from mini_ecs.pygame import App, show_inspector

BUDGET = 1 / 60


def _demo(game, number, screen):
    """Return the loop of a demo, in a scope of its own, and its playback. No sound is played."""
    (run,) = load_replay(game.demos[number]).runs
    level = game.levels[number] if game.levels else None
    launch = Launch(screen=screen, config=game.config, level=level, seed=run.seed, headless=True)
    with Scope():
        loop = game.start(launch).loop
    return loop, run.play(loop, game.config, verify=False)


def _time_frame(app, loop):
    start = time.perf_counter()
    app.events()
    loop.advance(BUDGET)
    app.present()
    return time.perf_counter() - start


def _play(game, number, frames, after):
    """Time frames of a demo, with scaling to a window three times the size."""
    seconds = []
    gc.collect()  # what earlier benchmarks left is not the game's cost
    with App("", game.config.window.size, scale=3, fps=None) as app:
        loop, playback = _demo(game, number, app.screen)
        with loop:
            while not playback.finished and len(seconds) != frames:
                seconds.append(_time_frame(app, loop))
                after(loop)
    return seconds


def _guards_row(game, frames):
    """Play a demo with and without the checks made while playing, a frame of each in turn."""
    with App("", game.config.window.size, scale=3, fps=None) as app:
        (guarded, playback), (plain, _) = (_demo(game, 0, app.screen) for _ in range(2))
        guard_of(plain).close()
        seconds = {guarded: [], plain: []}
        with guarded, plain:
            while not playback.finished and len(seconds[plain]) != frames:
                for loop in (guarded, plain) if len(seconds[plain]) % 2 else (plain, guarded):
                    seconds[loop].append(_time_frame(app, loop))
    cost = mean(seconds[guarded]) - mean(seconds[plain])
    return "Checks while playing", max(cost, 0), f"{cost / mean(seconds[plain]):.1%} of that frame"


def _frame_row(title, levels):
    seconds = sorted(frame for level in levels for frame in level)
    slow, worst = seconds[len(seconds) * 99 // 100], seconds[-1]
    later = max(frame for level in levels for frame in level[1:])
    spread = (
        f"99% under {slow * 1e3:.1f} ms; worst {worst * 1e3:.0f} ms, "
        f"or {later * 1e3:.0f} after a level's first"
    )
    return title, mean(seconds), spread


def measure(frames=None):
    """Yield a title, its seconds, and a remark."""
    snapshots, closed, specks, screen = [], [], [], pygame.Surface((1, 1))

    def time_tools(loop):
        for times, call in (
            (snapshots, loop.snapshot),
            (closed, lambda: show_inspector(loop, screen, ())),
        ):
            start = time.perf_counter()
            call()
            times.append(time.perf_counter() - start)

    game = mini_platformer.GAME
    levels = [_play(game, number, frames, time_tools) for number in range(len(game.levels))]
    yield _frame_row("Platformer frame", levels)
    yield _guards_row(game, frames)
    yield "Platformer snapshot", median(snapshots), ""
    yield "Inspector, closed", median(closed), ""

    def count_specks(loop):
        specks.append(len(loop.effects))

    *row, spread = _frame_row(
        "Asteroids frame", [_play(mini_asteroids.GAME, 0, frames, count_specks)]
    )
    yield *row, f"{spread}; {mean(specks):,.0f} particles on average, {max(specks):,} at most"
