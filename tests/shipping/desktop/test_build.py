import json
import os
import shutil
import subprocess
import sys
from importlib.util import find_spec
from zipfile import ZipFile

import pytest

from mini_ecs.cli import main
from mini_ecs.shipping.desktop import _build
from tests.shipping.conftest import game_source

NAME = f"solo-1.2-{_build.platform_name()}"
needs_shell = pytest.mark.skipif(sys.platform == "win32", reason="the stand-in is a shell script")


@pytest.fixture
def stand_in(monkeypatch):
    """Replaces PyInstaller with what writes a shell script, which runs the game after a command."""

    def stand_in(command=":"):
        def freeze(project, contents, script, work):
            program = work / "dist" / "solo"
            program.parent.mkdir()
            program.write_text(f'#!/bin/sh\n{command}\nexec "{sys.executable}" "{script}" "$@"\n')
            program.chmod(0o755)
            return program.parent, program

        monkeypatch.setattr(_build, "require_pyinstaller", lambda project: None)
        monkeypatch.setattr(_build, "freeze", freeze)

    return stand_in


@needs_shell
@pytest.mark.parametrize(
    ("start", "command", "messages"),
    [
        ("open('beside.txt').close()", ":", ["FileNotFoundError", "in a trial run"]),
        ("pass", "echo broken; exit 3", ["broken", "the built game ended early, with status 3"]),
        ("pass", "exit 0", ["the built game ended early"]),
        ("pass", "echo 'raise ImportError' > wave.py; export PYTHONPATH=.", ["cannot import wave"]),
    ],
)
def test_a_game_that_fails_leaves_the_older_zip_as_it_was(
    files, folder, stand_in, capsys, start, command, messages
):
    files({"solo.py": game_source("def later():\n    import wave", start=start)})
    files({"beside.txt": "", f"dist/{NAME}.zip": "older"})
    stand_in(command)
    assert main(["build"]) == 1
    out, err = capsys.readouterr()
    assert [message for message in messages if message not in err] == []
    assert (out, os.listdir(folder / "dist")) == ("", [f"{NAME}.zip"])
    assert (folder / f"dist/{NAME}.zip").read_text() == "older"


@needs_shell
def test_a_build_that_passes_replaces_the_older_zip(files, stand_in):
    files({"solo.py": game_source(), f"dist/{NAME}.zip": "older"})
    stand_in()
    assert main(["build"]) == 0
    with ZipFile(f"dist/{NAME}.zip") as zipped:
        assert f"{NAME}/solo" in zipped.namelist()


@needs_shell
def test_an_optional_import_that_is_not_installed_is_no_failure(files, folder, stand_in, capsys):
    files({"solo.py": game_source("def later():\n    import steam, os.gone")})
    stand_in()
    assert main(["build", "--output", "a/b"]) == 0
    assert capsys.readouterr().out == f"a/b/{NAME}.zip\n"
    with ZipFile(f"a/b/{NAME}.zip") as zipped:
        assert zipped.namelist() == [f"{NAME}/", f"{NAME}/solo"]


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux builds are stripped")
def test_stripping_is_undone_if_it_breaks_the_game(files, stand_in, monkeypatch):
    def strip(folder, backup):
        (folder / "solo").rename(backup)
        (folder / "solo").write_text("corrupt")
        return {folder / "solo": backup}

    files({"solo.py": game_source()})
    stand_in()
    monkeypatch.setattr(_build, "strip_python", strip)
    assert main(["build"]) == 0
    with ZipFile(f"dist/{NAME}.zip") as zipped:
        assert zipped.read(f"{NAME}/solo").startswith(b"#!/bin/sh")


def test_an_output_that_is_a_file_is_explained_and_kept(files, folder, stand_in, capsys):
    files({"solo.py": game_source(), "dist": "mine"})
    stand_in()
    assert main(["build"]) == 1
    assert "dist: cannot write the build" in capsys.readouterr().err
    assert (folder / "dist").read_text() == "mine"


LATER = """\
from importlib import import_module
import numpy as np

def score():
    rows = import_module("sqlite3").connect(":memory:").execute("select 40").fetchall()
    return rows[0][0] + int(np.fft.fft([1, 1])[0].real) + len(np.random.default_rng().random(1))
"""


@pytest.mark.skipif(find_spec("PyInstaller") is None, reason="needs PyInstaller")
@pytest.mark.skipif(sys.platform != "linux" or not shutil.which("unzip"), reason="needs unzip")
def test_a_real_build_plays_without_python_and_reaches_what_its_check_did_not(
    files, folder, tmp_path, install, monkeypatch
):
    install("helper", files=["helper/__init__.py", "helper/.env", "helper/words.dat"])
    monkeypatch.setenv("PYTHONPATH", os.pathsep.join(filter(None, sys.path)))
    start = (
        "if launch.seed: print(__import__((HERE / 'assets/next.txt').read_text()).score(), end=' ')"
    )
    files(
        {
            "solo.py": game_source("import helper", start=start),
            "later.py": LATER,
            "assets/next.txt": "later",
            "pyproject.toml": '[tool.mini-ecs]\ninclude = ["later.py"]\n',
        }
    )
    assert main(["build"]) == 0
    subprocess.run(["unzip", "-q", f"dist/{NAME}.zip", "-d", tmp_path], check=True)
    for name in ("solo.py", "later.py", "assets/next.txt"):
        (folder / name).unlink()
    command = [tmp_path / NAME / "solo", "--headless", "--frames", "5", "--seed", "1"]
    output = subprocess.check_output(command, env={"PATH": ""}, text=True)
    score, result = output.split(" ", 1)
    assert (score, json.loads(result)["ticks"]) == ("43", 5)
    names = [path.name for path in (tmp_path / NAME).rglob("*")]
    unwanted = ("mypy", "PIL", "libstdc", ".env", "direct_url.json")
    assert [name for name in names if name.startswith(unwanted)] == []
    assert "words.dat" in names
