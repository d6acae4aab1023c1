"""The page's Python half, without a browser."""

import json
import sys
from dataclasses import replace
from itertools import pairwise

import pygame
import pytest

from mini_ecs.shipping.web._driver import Driver, FramePacer
from tests.web import probe

TARGET = "tests.web.probe:GAME"


@pytest.fixture
def driver(monkeypatch, tmp_path):
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path))
    monkeypatch.setattr("mini_ecs.game._runner.has_display", lambda: True)
    monkeypatch.setattr(sys, "path", list(sys.path))
    pygame.quit()
    driver = Driver()
    yield driver
    if driver.running:
        driver.runner.close()


@pytest.mark.parametrize(
    ("cap", "display", "every"),
    [(60, 59.94, 1), (60, 60.05, 1), (60, 75, 1), (60, 90, 1), (60, 120, 2), (60, 144, 2),
     (60, 240, 4), (30, 60, 2), (60, 30, 1), (0, 240, 1)],
)  # fmt: skip
def test_frames_are_evenly_spaced_and_lose_no_time(cap, display, every):
    pacer = FramePacer(cap)
    times = [round(5 + number / display, 3) for number in range(600)]  # as Firefox rounds them
    played = {n: s for n, now in enumerate(times) if (s := pacer.seconds(now)) is not None}
    assert {b - a for a, b in pairwise(played)} == {every}
    assert sum(played.values()) == pytest.approx(times[max(played)] - times[0])


def test_it_plays_the_time_between_refreshes_with_no_inspector(driver):
    driver.open(TARGET, [])
    pygame.event.post(pygame.Event(pygame.KEYDOWN, key=pygame.K_F3, scancode=0, mod=0))
    for number in range(31):
        driver.frame(100 + number / 30)
    assert driver.runner.director.run.session.loop.ticks in (59, 60)
    assert driver.runner.app._inspected is None


def test_it_knows_which_keys_the_game_binds(driver):
    driver.open(TARGET, [])
    assert (driver.binds("space"), driver.binds("f5")) == (True, False)


def test_a_headless_run_ends_with_its_result(driver):
    driver.open(TARGET, ["--headless", "--frames=7"])
    while driver.running:
        driver.frame(0)
    assert (json.loads(driver.result)["ticks"], driver.error) == (7, "")


def test_a_crash_closes_the_game_and_keeps_a_replay(driver):
    driver.open(TARGET, [])
    driver.runner.director.loop.input.press(probe.Action.CRASH)
    for now in (0, 0.1, 0.2):
        driver.frame(now)
    assert "ZeroDivisionError" in driver.error
    assert json.loads(driver.replay)["game"] == "probe"
    assert not driver.running
    assert not pygame.display.get_init()


@pytest.mark.parametrize(
    ("flags", "message"),
    [(["--seed=x"], "address is wrong: argument --seed"), (["--demo"], "probe has no demo")],
)
def test_a_wrong_flag_is_one_line(driver, flags, message):
    driver.open(TARGET, flags)
    assert message in driver.error
    assert "Traceback" not in driver.error
    assert not driver.running


@pytest.mark.parametrize(("status", "failed"), [(None, False), (0, False), ("no map", True)])
def test_sys_exit_ends_the_game(driver, monkeypatch, status, failed):
    monkeypatch.setattr(probe, "GAME", replace(probe.GAME, start=lambda launch: sys.exit(status)))
    driver.open(TARGET, [])
    assert not driver.running
    assert bool(driver.error) == failed
