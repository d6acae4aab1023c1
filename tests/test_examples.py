"""Every example runs, from any folder."""

import importlib
import subprocess
import sys
from pathlib import Path

import pytest

from mini_ecs.game import Button
from mini_ecs.testing import check_determinism

ROOT = Path(__file__).parent.parent
EMBEDDING = ROOT / "examples" / "embed_in_pygame.py"
LADDER = sorted(set(EMBEDDING.parent.glob("*.py")) - {EMBEDDING})

# An example with a window runs until it is closed, so close it after a few frames.
RUN_AND_CLOSE = """
import itertools, runpy, sys
import pygame

flip, frames = pygame.display.flip, itertools.count()

def flip_and_close():
    flip()
    if next(frames) == 10:
        pygame.event.post(pygame.event.Event(pygame.QUIT))

pygame.display.flip = flip_and_close
runpy.run_path(sys.argv.pop(), run_name="__main__")
"""


def python(folder, *arguments):
    command = [sys.executable, "-W", "error", *arguments]
    run = subprocess.run(command, cwd=folder, capture_output=True, text=True, timeout=60)
    assert (run.returncode, run.stderr) == (0, "")
    return run.stdout


def game_of(number):
    [example] = [path for path in LADDER if path.name.startswith(number)]
    return importlib.import_module(f"examples.{example.stem}").GAME


@pytest.mark.parametrize("example", LADDER, ids=lambda path: path.stem)
def test_a_game_runs_without_errors_or_warnings(example, tmp_path):
    assert '"ticks": 120' in python(tmp_path, example, "--headless", "--frames", "120")


@pytest.mark.parametrize("number", [path.name[:2] for path in LADDER if path.name[0].isdigit()])
def test_every_step_of_a_game_repeats(ecs, number):
    check_determinism(ecs.load(game_of(number)).loop, ticks=120, input={5: Button.RIGHT})


def test_the_tutorial_begins_with_the_first_game():
    block = (ROOT / "docs" / "tutorial.md").read_text("utf-8").split("```")[1]
    assert LADDER[0].read_text("utf-8").endswith(block.removeprefix("python"))


def test_the_dodger_continues_from_its_save(ecs):
    game = game_of("04")
    [save] = [action for action in game.config.bindings if action.name == "SAVE"]
    ecs.load(game, seed=1)
    ecs.run(ticks=200, input={199: save})
    saved = ecs.loop.checksum()
    ecs.load(game, seed=2)
    ecs.frame()
    assert ecs.loop.checksum() == saved


def test_a_lost_rally_leads_to_a_menu_that_quits(ecs):
    scenes = ecs.load_menus(game_of("05"))
    ecs.run(ticks=200, input={0: Button.CONFIRM, 1: Button.LEFT})
    ecs.run(ticks=2, input={0: Button.DOWN, 1: Button.CONFIRM})
    assert not scenes


def test_embedding_runs_and_takes_under_sixty_lines(tmp_path):
    python(tmp_path, "-c", RUN_AND_CLOSE, EMBEDDING)
    assert len(EMBEDDING.read_text(encoding="utf-8").splitlines()) < 60
