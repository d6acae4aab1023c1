"""Every example runs to its end, from any folder."""

import subprocess
import sys
from pathlib import Path

import pytest

EXAMPLES = sorted((Path(__file__).parent.parent / "examples").glob("*.py"))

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


@pytest.mark.parametrize("example", EXAMPLES, ids=lambda path: path.name)
def test_the_example_runs_without_errors_or_warnings(example, tmp_path):
    command = [sys.executable, "-W", "error", "-c", RUN_AND_CLOSE, str(example)]
    run = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, timeout=60)
    assert (run.returncode, run.stderr) == (0, "")


def test_embedding_takes_under_sixty_lines():
    [example] = [path for path in EXAMPLES if path.name == "embed_in_pygame.py"]
    assert len(example.read_text(encoding="utf-8").splitlines()) < 60
