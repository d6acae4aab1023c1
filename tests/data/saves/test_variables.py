"""What the state shares with a module's variables is the same object after a load."""

import sys
from types import ModuleType

import pygame
import pytest

from mini_ecs import World
from mini_ecs.data import SaveFormat

SOURCE = """
from dataclasses import dataclass

@dataclass
class Bag:
    items: list

@dataclass
class Weapon:
    wear: int = 0

@dataclass(frozen=True)
class Cell:
    x: int

class Idle:
    pass

class Score:
    _instance = None
    points = 0

    @classmethod
    def get(cls):
        cls._instance = cls._instance or cls()
        return cls._instance

selected = None
sword, axe, idle, start = Weapon(1), Weapon(2), Idle(), Cell(1)
armoury, rack = {"bow": Weapon(3)}, [Weapon(4)]
backpack, satchel = Bag([1]), Bag([2])
"""


@pytest.fixture
def launch(monkeypatch):
    """Return what runs the game's module afresh, as a new process would."""

    def launch(name="armoury_game"):
        game = ModuleType(name)
        monkeypatch.setitem(sys.modules, name, game)
        exec(SOURCE, vars(game))
        return game

    return launch


def saves(game):
    return SaveFormat({"bag": game.Bag, "weapon": game.Weapon})


def saved(game, *items):
    world = World()
    world.spawn(game.Bag(list(items)))
    return saves(game).to_bytes(world)


def loaded(game, data):
    saves(game).load_bytes(world := World(), data)
    return world.get(1, game.Bag).items


@pytest.mark.parametrize(
    "name", ["sword", "idle", "start", "armoury", "armoury['bow']", "rack[0]", "Score.get()"]
)
def test_a_variables_object_loads_as_itself(launch, name):
    old = launch()
    data = saved(old, eval(name, vars(old)))
    new = launch()
    own = eval(name, vars(new))
    assert loaded(new, data)[0] is own


def test_it_gets_the_saved_contents_even_if_its_module_has_moved(launch, monkeypatch):
    old = launch()
    old.sword.wear = 9
    data = saved(old, old.sword)
    monkeypatch.delitem(sys.modules, old.__name__)
    new = launch("moved_game")
    assert (loaded(new, data)[0] is new.sword, new.sword.wear) == (True, 9)


def test_a_variable_that_names_another_object_by_now_does_not_get_that_overwritten(launch):
    game = launch()
    game.selected, game.sword.wear = game.sword, 9
    data = saved(game, game.sword)
    game.selected, game.sword.wear = game.axe, 0
    assert loaded(game, data)[0] is game.sword
    assert (game.sword.wear, game.axe.wear) == (9, 2)


def test_a_vector_is_overwritten_only_under_its_own_name(launch):
    game = launch()
    game.home, game.aim = pygame.Vector2(1, 1), pygame.Vector2(5, 5)
    data = saved(game, game.aim)
    game.aim.x = 0
    assert loaded(game, data)[0] is game.aim == (5, 5)
    game.aim = game.home
    assert (loaded(game, data), game.home) == ([(5, 5)], (1, 1))


def test_what_is_inside_another_object_by_now_is_not_overwritten(launch):
    game = launch()
    game.selected = game.backpack
    data = saved(game, game.backpack.items)
    game.selected = game.satchel
    assert (loaded(game, data), game.satchel.items) == ([[1]], [2])


def test_a_frozen_value_that_has_been_replaced_loads_as_it_was(launch):
    game = launch()
    data = saved(game, game.start)
    game.start = game.Cell(2)
    assert (loaded(game, data), game.start) == ([game.Cell(1)], game.Cell(2))


def test_a_component_stays_itself_in_its_world_and_is_copied_into_another(launch):
    game, world, other = launch(), World(), World()
    world.spawn(game.backpack)
    data = saves(game).to_bytes(world)
    game.backpack.items.append(5)
    saves(game).load_bytes(other, data)
    assert (other.get(1, game.Bag).items, game.backpack.items) == ([1], [1, 5])
    saves(game).load_bytes(world, data)
    assert (world.get(1, game.Bag) is game.backpack, game.backpack.items) == (True, [1])


def test_a_ring_of_objects_in_a_variables_list_loads_whole(launch):
    game = launch()
    game.rooms = [game.Bag([]) for _ in range(300)]
    for number, room in enumerate(game.rooms):
        room.items += [game.rooms[number - 1]]
    first = room = loaded(game, saved(game, game.rooms[0]))[0]
    seen = {id(room := room.items[0]) for _ in range(300)}
    assert (len(seen), room is first) == (300, True)
