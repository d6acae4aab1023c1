"""The template and the samples, played in Chromium."""

import json
import subprocess
import sys

import pytest

from mini_ecs.cli import main
from mini_ecs.game import run_game
from mini_ecs.game._internal import find_game
from mini_ecs.shipping import build_web, find_project
from tests.web.browser import opened, python, samples, screenshot, wait_for, wait_until

WORLD = "driver.runner.director.run.session.loop.world"


def build(name, folder, runtime):
    return build_web(find_project(folder, samples()[name]), folder, runtime=runtime).folder


def hold(page, key, until):
    page.keyboard.down(key)
    wait_until(page, until)
    page.keyboard.up(key)


def test_the_template_plays_and_its_save_and_controls_survive_a_reload(browser, runtime, tmp_path):
    project = tmp_path / "catcher"
    assert main(["new", str(project)]) == 0
    command = [sys.executable, "-m", "mini_ecs", "build", "--web", "--runtime", str(runtime)]
    subprocess.run(command, cwd=project, check=True)
    imports = "from catcher.rules import Action, Basket; from mini_ecs.motion import Position"
    x = f"{WORLD}.query(Basket, Position).single()[1].x"

    with opened(browser, project / "dist" / "catcher-0.1.0-web") as page:
        wait_for(page, "playing")
        python(page, imports)
        page.mouse.click(480, 270)
        hold(page, "ArrowRight", until=f"{x} == 300")  # the right edge
        page.keyboard.press("Enter")
        wait_until(page, "(driver.runner.director.data_folder / 'save.json').exists()")
        python(page, "driver.runner.director.settings.bindings.rebind(Action.LEFT, 'j')")

        page.reload()
        wait_for(page, "playing")
        python(page, imports)
        assert python(page, x) == 300
        hold(page, "j", until=f"{x} < 250")


def test_the_platformer_plays_and_its_best_time_survives_a_reload(browser, runtime, tmp_path):
    fox = f"{WORLD}.query(Player, Box).single()[1]"
    imports = """
from mini_ecs.collision import Box
from mini_platformer.player import Player
from mini_platformer.progress import Goal
"""

    def click(x, y):
        """The screen of 384x216 is doubled, in the middle of 960x540."""
        page.mouse.click(96 + 2 * x, 54 + 2 * y)

    with opened(browser, build("platformer", tmp_path, runtime)) as page:
        wait_for(page, "playing")
        sky = screenshot(page).get_at((100, 58))
        assert sky.r < sky.g < sky.b
        python(page, imports)
        click(192, 140)  # "Level 1", above "Quit"
        wait_until(page, "driver.runner.director.run")
        wait_until(page, "driver.runner.director.run.session.loop.ticks > 30")
        x, y = python(page, f"{fox}.x, {fox}.y")
        hold(page, "Space", until=f"{fox}.y < {y - 8}")
        hold(page, "ArrowRight", until=f"{fox}.x > {x + 16}")
        python(page, f"goal = {WORLD}.query(Goal, Box).single()[1]; fox = {fox}")
        python(page, "fox.x, fox.y = goal.x, goal.y")
        wait_until(page, "(driver.runner.director.data_folder / 'best_times.json').exists()")

        page.reload()
        wait_for(page, "playing")
        page.keyboard.press("Enter")  # The menu starts at the furthest level reached.
        wait_until(page, "driver.runner.director.run")
        assert python(page, "driver.runner.director.run.launch.level.stem") == "2"


@pytest.mark.parametrize("name", list(samples()))
def test_every_demo_ends_with_the_native_checksum(browser, runtime, tmp_path, capsys, name):
    game = find_game(samples()[name])
    others = [[f"--level={number}"] for number in range(2, len(game.demos) + 1)]
    native = []
    for flags in [[], *others]:
        assert run_game(game, ["--demo", "--headless", *flags]) == 0
        native.append(json.loads(capsys.readouterr().out))
    assert all(result["checksum"] and result["ticks"] for result in native)

    with opened(browser, build(name, tmp_path, runtime), "?demo&headless") as page:
        wait_for(page, "ended")
        results = [page.inner_text("#result")]
        for flags in others:  # in the same page, which spares loading it again
            code = f"""
again = type(driver)()
again.open({samples()[name]!r}, ["--demo", "--headless", *{flags}])
while again.running:
    again.frame(0)
again.result or again.error"""
            results.append(python(page, code))
    assert results == list(map(json.dumps, native))
