"""A watched game that cannot start waits for a save that can."""

import sys
from contextlib import ExitStack
from importlib.metadata import EntryPoint
from pathlib import Path
from types import SimpleNamespace

import pytest

from mini_ecs.cli import _play
from mini_ecs.cli._main import main
from mini_ecs.game import _catalog
from mini_ecs.game._internal import Options, find_game
from mini_ecs.game._runner import GameRunner
from mini_ecs.game.watch import _launching


def launch(cleanup, **options):
    runner = GameRunner(find_game("hopper:GAME"), Options(watch=True, **options))
    return _launching.open_watched(runner, cleanup)


def test_it_waits_through_bad_saves_and_then_plays_and_reloads(bench, monkeypatch, capsys):
    bench.write("World()", "Wrold()")
    edits = [("Wrold()", "World(("), ("World((", "World()")]

    def say(text):
        assert "did not start" in text
        bench.write(*edits.pop(0))

    monkeypatch.setattr(_launching, "say", say)
    with ExitStack() as cleanup:
        bench.runner, bench.dev_runner = launch(cleanup)
        errors = capsys.readouterr().err
        assert ("NameError" in errors, "SyntaxError" in errors, edits) == (True, True, [])
        bench.frames(5)
        bench.save("self.total += self.by", "self.total += 10")
        bench.frames(2)
        assert bench.score == 25


@pytest.mark.parametrize("options", [{"headless": True}, {"frames": 3}])
def test_a_run_that_nobody_may_be_watching_ends(bench, monkeypatch, options):
    bench.write("World()", "Wrold()")
    monkeypatch.setattr(_launching, "time", SimpleNamespace(sleep=lambda _: pytest.fail("waited")))
    with ExitStack() as cleanup, pytest.raises(NameError):
        launch(cleanup, **options)


class PlayedError(Exception):
    """Ends the command where it would open the window."""


@pytest.fixture
def command(bench, monkeypatch):
    """Runs `mini-ecs play`, with one of `saves` at each wait, and returns the game it came to."""

    def play(game, options):
        raise PlayedError(game)

    def command(*arguments, saves=()):
        saves = iter(saves)
        monkeypatch.setattr(_launching, "say", lambda text: next(saves)())
        with pytest.raises(PlayedError) as played:
            main(["play", *arguments])
        assert next(saves, None) is None
        return played.value.args[0]

    monkeypatch.setattr(_play, "play", play)
    monkeypatch.setattr(_launching, "has_display", lambda: True)
    monkeypatch.setattr(sys, "dont_write_bytecode", False)
    return command


@pytest.mark.parametrize(
    ("mistake", "message"),
    [("SPEED = = 1", "SyntaxError"), ("SPEED = x", "NameError"), ("import nothing", "'nothing'")],
)
def test_a_first_import_that_fails_is_shown_and_tried_again(
    bench, command, capsys, mistake, message
):
    bench.write("SPEED = 1", mistake)
    saves = [
        lambda: bench.write(mistake, "SPEED = y"),
        lambda: bench.write("SPEED = y", "SPEED = 2"),
    ]
    game = command("hopper:GAME", "--watch", saves=saves)
    assert (game, bench.module.SPEED) == (bench.module.GAME, 2)
    errors = capsys.readouterr().err
    assert [text in errors for text in (message, "'y'", "importlib")] == [True, True, False]
    bench.open().frames()
    bench.save("SPEED = 2", "SPEED = 3")
    assert bench.module.SPEED == 3


@pytest.mark.parametrize("installed", [False, True])
def test_the_fix_may_be_in_a_module_that_did_import(bench, command, monkeypatch, capsys, installed):
    package = Path("src/hop")
    package.mkdir(parents=True)
    (package / "__init__.py").touch()
    (package / "speeds.py").write_text("SPEDE = 4")
    bench.write("SPEED = 1", "from hop.speeds import SPEED")
    bench.file.rename(package / "game.py")
    points = '[project.entry-points."mini_ecs.games"]\nhop = "hop.game:GAME"'
    Path("pyproject.toml").write_text(points)
    if installed:
        monkeypatch.syspath_prepend("src")
        point = EntryPoint("hop", "hop.game:GAME", _catalog.GROUP)
        monkeypatch.setattr(_catalog, "entry_points", lambda group: [point])
    command("hop", "--watch", saves=[lambda: (package / "speeds.py").write_text("SPEED = 4")])
    assert sys.modules["hop.game"].SPEED == 4
    assert 'game.py", line' in capsys.readouterr().err


def test_a_module_that_is_missing_at_launch_is_mended_by_writing_it(bench, command):
    bench.write("SPEED = 1", "from speeds import SPEED")
    command("hopper:GAME", "--watch", saves=[lambda: Path("speeds.py").write_text("SPEED = 4")])
    assert bench.module.SPEED == 4


@pytest.mark.parametrize("flags", ["", "--watch --headless", "--watch --frames 3"])
def test_a_failed_import_ends_a_command_that_is_not_attended(bench, command, flags):
    bench.write("SPEED = 1", "SPEED = = 1")
    with pytest.raises(SyntaxError):
        command("hopper:GAME", *flags.split())


def test_a_failed_import_ends_the_command_where_there_is_no_display(bench, command, monkeypatch):
    monkeypatch.setattr(_launching, "has_display", lambda: False)
    bench.write("SPEED = 1", "SPEED = = 1")
    with pytest.raises(SyntaxError):
        command("hopper:GAME", "--watch")


@pytest.mark.parametrize("name", ["hoper:GAME", "hopper:GAEM", "hoper"])
def test_a_mistake_in_the_command_is_not_waited_for(command, monkeypatch, name):
    monkeypatch.setattr(_launching, "say", pytest.fail)
    assert main(["play", name, "--watch"]) == 1
