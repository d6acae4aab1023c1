import shutil
import time

import pytest

from mini_ecs.game.watch import _file_watcher
from mini_ecs.game.watch._file_watcher import FileWatcher
from mini_ecs.pygame import Assets


@pytest.fixture
def game(tmp_path):
    for name in ("game/main.py", "game/data/notes.json", "art/hero.png", "art/level.dat"):
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text("old")
    return tmp_path.resolve() / "game"


def watcher_of(game):
    return FileWatcher(lambda: [str(game / "main.py")], lambda: [game], [game / "data"])


def saved(watcher, *files):
    """Write these files, and return what is reported next."""
    for file in files:
        file.write_text("new")
    deadline = time.monotonic() + 10
    while not (reported := watcher.poll(any_python=False)):
        assert time.monotonic() < deadline
        time.sleep(0.01)
    return reported


def test_a_file_that_was_asked_for_is_watched_wherever_it_is(game):
    watcher, assets = watcher_of(game), Assets(game, ".")
    level, notes = assets.path("../art/level.dat"), assets.path("data/notes.json")
    watcher.rescan(report=False)
    unused = game.parent / "art/hero.png"
    assert saved(watcher, unused, notes, level) == [str(level.resolve())]


@pytest.mark.parametrize("target", ["art", "art/hero.png"])
def test_links_are_followed(game, target):
    (game / target.rpartition("/")[2]).symlink_to(game.parent / target)
    (game / "loop").symlink_to(game)
    hero = game.parent / "art/hero.png"
    assert saved(watcher_of(game), hero) == [str(hero)]


def test_a_folder_that_an_exporter_replaces_is_still_watched(game, monkeypatch):
    monkeypatch.setattr(_file_watcher, "_RESCAN_SECONDS", 0)
    shutil.copytree(game.parent / "art", game / "art")
    watcher, hero = watcher_of(game), game / "art/hero.png"
    shutil.rmtree(game / "art")
    shutil.copytree(game.parent / "art", game / "art")
    assert saved(watcher) == [str(hero)]
    assert saved(watcher, hero) == [str(hero)]
