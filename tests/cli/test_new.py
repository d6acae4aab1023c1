import io
import json
import os
import subprocess
import sys
import tomllib
from pathlib import Path
from types import SimpleNamespace

import pytest

from mini_ecs.cli import _new


def python(line, folder):
    command = [sys.executable, "-m", *line.split()]
    paths = filter(None, ["src", os.environ.get("PYTHONPATH")])
    env = os.environ | {"PYTHONPATH": os.pathsep.join(paths)}
    return subprocess.run(command, cwd=folder, env=env, capture_output=True, text=True)


def installed_from(monkeypatch, origin):
    package = SimpleNamespace(read_text=lambda name: origin and json.dumps(origin))
    monkeypatch.setattr(_new, "distribution", lambda name: package)


@pytest.mark.parametrize("check", ["mypy --strict --cache-dir={} src tests", "pytest -q"])
def test_the_new_game_passes_its_own_checks(command, check):
    assert command("new games/Star-Catcher").status == 0
    run = python(check.format(os.devnull), "games/Star-Catcher")
    assert run.returncode == 0, run.stdout + run.stderr


def test_the_new_game_plays(command):
    assert command("new games/Star-Catcher").status == 0
    run = python("star_catcher --headless --frames 900", "games/Star-Catcher")
    assert json.loads(run.stdout.splitlines()[-1])["score"] > 0


@pytest.mark.parametrize("name", ["a", "zebra", "x" * 30])
def test_ruff_passes_whatever_the_name(command, name):
    Path(name).mkdir()  # an empty folder is fine
    assert command(f"new {name}").status == 0
    for line in ("ruff check --extend-select I,E501", "ruff format --check"):
        run = python(line, name)
        assert run.returncode == 0, run.stdout


@pytest.mark.parametrize(
    ("origin", "source"),
    [
        ({"url": "file:///a%20b", "dir_info": {}}, "file:///a%20b"),
        (
            {
                "url": "file:///r",
                "vcs_info": {"vcs": "git", "commit_id": "f0"},
                "subdirectory": "s",
            },
            "git+file:///r@f0#subdirectory=s",
        ),
    ],
)
def test_it_depends_on_mini_ecs_by_where_it_came_from(command, monkeypatch, origin, source):
    installed_from(monkeypatch, origin)
    command("new pong")
    project = tomllib.loads(Path("pong/pyproject.toml").read_text())["project"]
    assert project["dependencies"] == [f"mini-ecs @ {source}"]


def test_it_never_falls_back_on_the_bare_name(command, monkeypatch):
    installed_from(monkeypatch, None)
    assert "cannot tell where mini-ecs was installed from" in command("new pong").err
    assert not Path("pong").exists()


@pytest.mark.parametrize(
    "name", ["2048", "a.b", "été", "x" * 31, "a_", "class", "random", "pygame", "mini-ecs", "nul"]
)
def test_an_unusable_name_is_refused(command, name):
    run = command(f"new {name}")
    assert (run.status, len(run.err.splitlines()), name in os.listdir()) == (1, 1, False)


def test_a_path_that_the_console_cannot_encode_is_printed_with_escapes(command, monkeypatch):
    console = io.TextIOWrapper(io.BytesIO(), encoding="cp1252")
    monkeypatch.setattr(sys, "stdout", console)
    assert command("new \u0416\xe9/pong").status == 0
    assert console.buffer.getvalue().startswith(b"Wrote \\u0416\xe9")
    assert console.errors == "strict"


def test_the_name_of_an_installed_game_is_refused(command):
    assert "taken, by an installed game" in command("new tapper").err


@pytest.mark.parametrize("taken", ["pong", "pong/.hidden"])
def test_a_file_or_a_folder_with_something_in_it_is_left_alone(command, taken):
    Path(taken).parent.mkdir(exist_ok=True)
    Path(taken).write_text("mine")
    assert "is not an empty folder" in command("new pong").err
    assert Path(taken).read_text() == "mine"


def test_a_file_that_cannot_be_written_is_one_line_and_leaves_nothing(command, monkeypatch):
    def refuse(source, target):
        raise PermissionError(13, "Permission denied", str(target))

    monkeypatch.setattr(_new.shutil, "copyfile", refuse)
    result = command("new zebra")
    assert result.status == 1
    assert ".png: Permission denied" in result.err
    assert list(Path("zebra").iterdir()) == []
