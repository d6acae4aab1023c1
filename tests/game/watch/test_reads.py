import subprocess
import sys

import pygame
import pytest

GAME = """
from pathlib import Path

import pygame

from mini_ecs import Base, Systems, World
from mini_ecs.data import Config
from mini_ecs.game import Game, Session, Status, run_game

FILE = Path(__file__).parent.parent / "art" / {name!r}
{read}

def edit(ctx):
    if ctx.tick == 5 and FILE.with_name("new").exists():
        FILE.with_name("edited").touch()
        FILE.with_name("new").replace(FILE)

def start(launch):
    loop = launch.config.loop(World())
    Systems[Base].add_update(edit)
    return Session(loop, lambda: Status("playing"))

if FILE.with_name("edited").exists():
    print("reloaded")
    pygame.event.post(pygame.event.Event(pygame.QUIT))
GAME = Game(name="reader", config=Config(), start=start)
if __name__ == "__main__":
    run_game(GAME)
"""


@pytest.mark.parametrize(
    ("command", "name", "read"),
    [
        ("-m mini_ecs play reader.py", "level.dat", "FILE.read_bytes()"),
        ("reader.py", "hero.bmp", "pygame.image.load(FILE)"),
    ],
)
def test_a_file_that_the_game_opened_itself_is_watched(tmp_path, command, name, read):
    for folder in ("art", "game"):
        (tmp_path / folder).mkdir()
    for file in (name, "new"):
        with open(tmp_path / "art" / file, "wb") as stream:
            pygame.image.save(pygame.Surface((1, 1)), stream, "bmp")
    (tmp_path / "game/reader.py").write_text(GAME.format(name=name, read=read))
    arguments = [sys.executable, *command.split(), "--watch", "--headless", "--frames", "300"]
    done = subprocess.run(arguments, cwd=tmp_path / "game", capture_output=True, text=True)
    assert "reloaded" in done.stdout, done.stderr
