"""A load overwrites a module's constants, and none of its other objects."""

import sys
from types import ModuleType

import pytest

from mini_ecs import World
from mini_ecs.data import SaveFormat

SOURCE = """
from dataclasses import dataclass
from enum import Enum

@dataclass
class Bag:
    items: list

@dataclass
class Weapon:
    wear: int = 0

class Kind(Enum):
    SWORD = Weapon(1)
"""


@pytest.fixture
def game(monkeypatch):
    game = ModuleType("armoury_game")
    monkeypatch.setitem(sys.modules, game.__name__, game)
    exec(SOURCE, vars(game))
    return game


def saved(game, *items):
    world = World()
    world.spawn(game.Bag(list(items)))
    return SaveFormat({"bag": game.Bag}).to_bytes(world)


def loaded(game, data):
    SaveFormat({"bag": game.Bag}).load_bytes(world := World(), data)
    return world.get(1, game.Bag).items


def test_a_look_at_a_save_leaves_the_games_variables_alone(game):
    game.selected = game.Weapon(5)
    data = saved(game, game.selected)
    game.selected.wear = 900
    assert (loaded(game, data), game.selected.wear) == ([game.Weapon(5)], 900)


def test_an_enum_member_and_its_value_load_as_themselves(game):
    member, value = loaded(game, saved(game, game.Kind.SWORD, game.Kind.SWORD.value))
    assert member is game.Kind.SWORD
    assert value is member.value


def test_a_ring_of_objects_in_a_constants_list_loads_whole(game):
    game.ROOMS = [game.Bag([]) for _ in range(300)]
    for number, room in enumerate(game.ROOMS):
        room.items += [game.ROOMS[number - 1]]
    first = room = loaded(game, saved(game, game.ROOMS[0]))[0]
    seen = {id(room := room.items[0]) for _ in range(300)}
    assert (len(seen), room is first) == (300, True)


@pytest.mark.parametrize("launcher", ["armoury_game", "other"])
def test_an_unlisted_class_is_found_whatever_started_the_game(game, monkeypatch, launcher):
    main = ModuleType("__main__")
    main.__file__ = f"bin/{launcher}"
    del main.__spec__  # as under pdb
    monkeypatch.setitem(sys.modules, "__main__", main)
    assert loaded(game, saved(game, game.Weapon(2))) == [game.Weapon(2)]
