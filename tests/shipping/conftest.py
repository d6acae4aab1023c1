import json
import sys

import pytest

from mini_ecs.cli import main

GAME = """\
from pathlib import Path

from mini_ecs import World
from mini_ecs.data import Config, Window
from mini_ecs.game import Game, Session, Status

HERE = Path(__file__).parent

def start(launch):
    {start}
    return Session(launch.config.loop(World()), lambda: Status("playing"))

GAME = Game(name={name!r}, config=Config(window=Window(title="Solo")), start=start, {fields})
{code}
"""


def game_source(code="", *, name="solo", fields='version="1.2"', start="pass"):
    return GAME.format(code=code, name=name, fields=fields, start=start)


@pytest.fixture
def folder(tmp_path, monkeypatch):
    """The current folder. What a test imports from it is forgotten afterwards."""
    folder = tmp_path.resolve() / "my games"
    folder.mkdir()
    monkeypatch.chdir(folder)
    monkeypatch.setattr(sys, "path", list(sys.path))
    yield folder
    for name, module in list(sys.modules.items()):
        if str(folder) in str(getattr(module, "__dict__", {}).get("__spec__")).replace(
            "\\\\", "\\"
        ):
            del sys.modules[name]


@pytest.fixture
def files(folder):
    def files(contents):
        for name, text in contents.items():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).write_text(text, encoding="utf-8")

    return files


@pytest.fixture
def template(folder):
    assert main(["new", "comet"]) == 0
    return folder / "comet"


@pytest.fixture
def install(tmp_path, monkeypatch):
    site = tmp_path / "site"
    site.mkdir()
    monkeypatch.syspath_prepend(site)

    def install(name, *requires, files=None, editable=False):
        info = f"{name}-1.0.dist-info"
        metadata = [f"Name: {name}", "Version: 1.0", *(f"Requires-Dist: {r}" for r in requires)]
        contents = dict.fromkeys(files or [f"{name}/__init__.py"], "")
        contents[f"{info}/METADATA"] = "\n".join(metadata)
        origin = {"url": "file:///private", "dir_info": {"editable": editable}}
        contents[f"{info}/direct_url.json"] = json.dumps(origin, separators=(",", ":"))
        contents[f"{info}/RECORD"] = "\n".join(f"{path},," for path in contents)
        for path, text in contents.items():
            (site / path).parent.mkdir(parents=True, exist_ok=True)
            (site / path).write_text(text)

    return install
