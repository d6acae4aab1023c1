import os
from dataclasses import dataclass

import pytest

from mini_ecs import Unique, World
from mini_ecs.data import SaveFormat, recovering


@dataclass
class Gold(Unique):
    coins: int


class Window:
    def __init__(self, path, saves=None):
        self.saves, self.world, self.path = saves or SaveFormat({"gold": Gold}), World(), path
        with recovering(path):
            self.saves.load(self.world, path)

    def save(self, coins):
        self.world.set_unique(Gold(coins))
        self.saves.save(self.world, self.path)


def coins_in(folder):
    found = {}
    for path in folder.iterdir():
        found[path.name] = Window(path).world.query(Gold).single().coins
    return found


@pytest.mark.parametrize("saves", [None, SaveFormat({"gold": Gold})], ids=["apart", "one format"])
@pytest.mark.parametrize("continued", [False, True])
def test_a_save_keeps_what_another_window_saved_meanwhile(tmp_path, saves, continued):
    if continued:
        Window(tmp_path / "slot").save(1)
    first, second = Window(tmp_path / "slot", saves), Window(tmp_path / "slot", saves)
    first.save(10)
    second.save(20)
    assert coins_in(tmp_path) == {"slot": 20, "slot.other-1": 10}


def test_windows_that_autosave_in_turn_keep_one_file_each(tmp_path):
    windows = [Window(tmp_path / "slot") for _ in range(3)]
    for coins in range(30):
        windows[coins % 3].save(coins)
    assert sorted(coins_in(tmp_path).values()) == [27, 28, 29]


@pytest.mark.parametrize(("seconds_later", "kept"), [(-5, [2]), (5, [1, 2])])
def test_a_new_game_replaces_only_a_save_from_before_it_opened(tmp_path, seconds_later, kept):
    Window(tmp_path / "slot").save(1)
    saved_at = (tmp_path / "slot").stat().st_mtime + seconds_later
    os.utime(tmp_path / "slot", (saved_at, saved_at))
    saves = SaveFormat({"gold": Gold})
    for _ in range(2):  # as with a world for each level
        world = World()
        world.spawn(Gold(2))
        saves.save(world, tmp_path / "slot")
    assert sorted(coins_in(tmp_path).values()) == kept


@pytest.mark.parametrize(("deleter", "left"), [(0, 20), (1, 10)])
def test_deleting_a_save_leaves_the_other_windows_in_the_slot(tmp_path, deleter, left):
    windows = Window(tmp_path / "slot"), Window(tmp_path / "slot")
    windows[0].save(10)
    windows[1].save(20)
    for _ in range(2):
        windows[deleter].saves.delete(tmp_path / "slot")
    assert coins_in(tmp_path) == {"slot": left}
    Window(tmp_path / "slot").saves.delete(tmp_path / "slot")
    assert coins_in(tmp_path) == {}
