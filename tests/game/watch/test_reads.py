import subprocess
import sys
import wave
from pathlib import Path

import pygame
import pytest

from mini_ecs.game.watch._reads import note_reads
from mini_ecs.pygame import draw_text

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
        ("-c __import__('reader').run_game(__import__('reader').GAME)", "a.dat", "open(FILE)"),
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


def write_sound(path):
    with wave.open(str(path), "wb") as sound:
        sound.setparams((1, 2, 22050, 0, "NONE", ""))
        sound.writeframes(bytes(100))


def write_font(path):
    path.write_bytes(Path(pygame.__file__).with_name(pygame.font.get_default_font()).read_bytes())


@pytest.mark.parametrize(
    ("write", "read"),
    [
        (write_sound, "pygame.mixer.Sound(FILE)"),
        (write_sound, "pygame.Sound(file=FILE)"),
        (write_sound, "pygame.mixer.music.queue(FILE)"),
        (write_font, "pygame.font.Font(size=9, filename=FILE)"),
        (write_font, "pygame.freetype.Font(FILE)"),
        (write_font, "type('Own', (pygame.Font,), {})(FILE)"),
    ],
)
def test_a_file_that_sdl_opened_for_the_game_is_watched(bench, tmp_path, write, read):
    note_reads()
    (tmp_path / "art").mkdir()
    write(file := tmp_path / "art" / "asset")
    setup = f"pygame.init(); pygame.freetype.init(); FILE = {str(file)!r}; {read}"
    bench.write("# setup", setup)
    bench.open().frames()
    bench.dev_runner._saves.rescan(report=False)
    before = bench.module
    write(file)
    bench.wait_for_reload()
    assert bench.module is not before


def test_a_font_that_pygame_made_is_still_a_font():
    note_reads()
    pygame.font.init()
    font, own = pygame.font.SysFont(None, 20), type("Own", (pygame.Font,), {})
    assert (isinstance(font, pygame.Font), isinstance(font, own)) == (True, False)
    assert draw_text(pygame.Surface((50, 50)), "a", (0, 0), font=font).height > 10
