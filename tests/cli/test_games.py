"""The commands find the game of the project in the current folder, installed or not."""

import json
import sys
from pathlib import Path

import pytest

from mini_ecs.cli import main


@pytest.fixture(autouse=True)
def project(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    assert main(["new", "fresh_game"]) == 0
    capsys.readouterr()
    monkeypatch.chdir("fresh_game")
    monkeypatch.setattr(sys, "path", list(sys.path))
    yield
    for name in [name for name in sys.modules if name.startswith("fresh_game")]:
        del sys.modules[name]


@pytest.mark.parametrize(
    "game", ["fresh_game", "Fresh-Game", "src/fresh_game/game.py", "fresh_game.game:GAME"]
)
def test_a_new_game_plays_before_it_is_installed(game, capsys):
    assert main(["play", game, "--headless", "--frames", "3"]) == 0
    assert json.loads(capsys.readouterr().out)["ticks"] == 3


def test_the_projects_game_is_played_before_an_installed_one_of_its_name(capsys):
    project = Path("pyproject.toml")
    project.write_text(project.read_text().replace("fresh_game = ", "match = "))
    assert main(["schema", "match"]) == 0
    assert "basket_speed" in capsys.readouterr().out


def test_it_is_listed_with_the_installed_games(capsys):
    assert main(["play"]) == 0
    assert capsys.readouterr().out.split()[:2] == ["Games:", "fresh_game"]


def test_its_config_is_checked_and_described(capsys):
    assert main(["check", "game.toml", "--game", "fresh_game"]) == 0
    capsys.readouterr()
    assert main(["schema", "fresh_game"]) == 0
    assert "basket_speed" in capsys.readouterr().out


def test_a_damaged_project_is_named_unless_the_game_needs_none(monkeypatch, capsys):
    Path("pyproject.toml").write_text("[")
    assert main(["play", "fresh_game"]) == 1
    assert "pyproject.toml" in capsys.readouterr().err
    assert main(["schema", "match"]) == 0
    monkeypatch.syspath_prepend("src")
    assert main(["play", "fresh_game.game:GAME", "--headless", "--frames", "3"]) == 0
