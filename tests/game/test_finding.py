import subprocess
import sys
from pathlib import Path

import pytest

SOURCE = """
from mini_ecs import World
from mini_ecs.data import Config
from mini_ecs.game import Game, Session, Status
def start(launch):
    return Session(launch.config.loop(World()), lambda: Status("playing", 7))
GAME = Game(name="lone", config=Config(), start=start)
"""


@pytest.fixture(autouse=True)
def _lone_game(games, monkeypatch):
    monkeypatch.setattr(sys, "path", list(sys.path))
    Path("lone.py").write_text(SOURCE)
    yield
    sys.modules.pop("lone", None)


@pytest.mark.parametrize("name", ["lone:GAME", "lone.py:GAME", "lone.py", "./lone.py", "."])
def test_a_game_in_the_current_folder_needs_no_install(play, name):
    assert play(f"{name} --headless --frames 3").result["score"] == 7


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("lone:game", "has no Game called game. Did you mean lone:GAME?"),
        ("lone:start", "has no Game called start"),
        ("lonely.main:GAME", "there is no module 'lonely.main' in"),
        ("lone:", "is not module:attr"),
        ("gone.py", "no such file"),
        ("lone", "Did you mean 'lone.py'?"),
    ],
)
def test_a_wrong_name_is_one_line(play, name, message):
    run = play(f"{name} --headless")
    assert (run.status, run.err.count("\n")) == (1, 1)
    assert message in run.err


def test_a_failed_import_inside_the_game_keeps_its_traceback(play):
    Path("lone.py").write_text("import no_such_library")
    with pytest.raises(ModuleNotFoundError, match="no_such_library"):
        play("lone:GAME --headless")


def test_the_list_has_the_folders_games_and_runs_none_of_its_scripts(play):
    Path("lone.py").write_text(SOURCE + "raise SystemExit")
    Path("other.py").write_text("game = Game()")
    assert [line.split()[0] for line in play("").out.splitlines()[1:-2]] == ["lone.py", "tapper"]


def test_playing_loads_no_builder():
    code = "import sys, mini_ecs.cli as c; c.main('play lone.py --headless --frames 1'.split());"
    code += "sys.exit('mini_ecs.shipping' in sys.modules)"
    subprocess.run([sys.executable, "-c", code], check=True)
