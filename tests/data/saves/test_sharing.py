"""An object that is held in several places is still one object after a load."""

import json
import random
from collections import deque
from dataclasses import dataclass, field
from typing import NamedTuple

import pygame
import pytest
from hypothesis import given
from hypothesis import strategies as st

from mini_ecs import World
from mini_ecs._files import find_shared, first_difference, may_share
from mini_ecs.data import SaveError, SaveFormat
from mini_ecs.world._internal import copy_value, difference
from tests.data.parts import Boss, Cell, Health, Mood, Spark


class Pair(NamedTuple):
    left: Health
    right: list[int]


@dataclass(frozen=True)
class Sealed:
    health: Health


@dataclass
class Bag:
    one: Health | None = None
    many: deque[Health] = field(default_factory=deque)
    grid: dict[Cell, Health] = field(default_factory=dict)
    named: dict[str, list[int]] = field(default_factory=dict)
    pair: Pair | None = None
    sealed: Sealed | None = None
    rng: random.Random | None = None
    aim: pygame.Vector2 | None = None
    next: "Bag | None" = None


KINDS = {"bag": Bag, "health": Health, "boss": Boss}


def reloaded(world, path, saves=None):
    SaveFormat(KINDS).save(world, path)
    (saves or SaveFormat(KINDS)).load(later := World(), path)
    return later


def test_every_kind_of_place_holds_the_one_object(tmp_path):
    world, health, numbers = World(), Health(), []
    rng, aim = random.Random(1), pygame.Vector2()
    world.spawn(Bag(health, deque([Health(), health]), {Cell(0, 0): Health(), Cell(0, 1): health}))
    world.spawn(Bag(named={"a": numbers}, pair=Pair(health, numbers), rng=rng, aim=aim), health)
    world.spawn(Bag(sealed=Sealed(health), rng=rng, aim=aim), health)
    later = reloaded(world, tmp_path / "save.json")
    first, second, third = later.query(Bag)
    places = [first.many[1], first.grid[0, 1], second.pair.left, third.sealed.health]
    assert all(each is first.one for each in [*places, *later.query(Health)])
    assert first.many[0] is not first.one
    assert first.grid[0, 0] is not first.one
    assert second.pair.right is second.named["a"]
    assert (second.rng is third.rng, second.aim is third.aim) == (True, True)


def test_markers_and_frozen_values_add_nothing_to_the_file(tmp_path):
    world, boss, cell = World(), Boss(), Cell(1, 2)
    for _ in range(2):
        world.spawn(boss, Bag(grid={cell: Health()}))
    reloaded(world, tmp_path / "save.json")
    assert "shared" not in json.loads((tmp_path / "save.json").read_text())


def test_sharing_outlasts_a_renaming_but_not_a_change_to_one_place(tmp_path):
    def migrate(data):
        data.rename("health", "life")
        data.entities[2].components["life"]["points"] = 1

    world, health = World(), Health()
    for _ in range(3):
        world.spawn(health)
    saves = SaveFormat({"life": Health}, version=2, migrations={1: migrate})
    first, second, third = reloaded(world, tmp_path / "save.json", saves).query(Health)
    assert first is second
    assert (first.points, third.points) == (10, 1)


def test_a_path_reaches_nothing_but_the_saved_values(tmp_path):
    world, path = World(), tmp_path / "save.json"
    world.spawn(Bag(Health(1)), Health(1))
    reloaded(world, path)
    odd = [[], ["1"], ["9"], ["1", "bag", "__class__"], ["1", "bag", "one", -1], ["1", "bag", 0]]
    path.write_text(json.dumps(json.loads(path.read_text()) | {"shared": [odd, odd[::-1], []]}))
    SaveFormat(KINDS).load(later := World(), path)
    assert later.checksum() == world.checksum()


def test_a_value_that_holds_itself_is_refused_by_name(tmp_path):
    world, bag = World(), Bag()
    bag.next = bag
    world.spawn(bag)
    with pytest.raises(SaveError, match=r"Bag\.next of entity 1"):
        reloaded(world, tmp_path / "save.json")


ATOMS = st.sampled_from([None, 0, 0.0, 1, True, 1.5, float("nan"), "", "a", Mood.CALM, Spark(1)])
VALUES = st.recursive(
    ATOMS,
    lambda parts: (
        st.lists(parts, max_size=2)
        | st.tuples(parts)
        | st.dictionaries(st.sampled_from(["a", 1, True]), parts, max_size=2)
        | st.builds(Health, parts)
        | st.builds(Sealed, parts)
        | st.builds(deque, st.lists(parts, max_size=2))
    ),
    max_leaves=4,
)


@given(st.lists(VALUES, min_size=1, max_size=4), st.data())
def test_comparing_by_columns_finds_what_comparing_one_by_one_does(values, data):
    copies = copy_value(values)
    copies[data.draw(st.integers(0, len(values) - 1))] = data.draw(VALUES)
    found = [difference(*pair, handles=True) for pair in zip(values, copies, strict=True)]
    expected = next(((index, each) for index, each in enumerate(found) if each), None)
    assert first_difference(values, copies) == expected


@given(st.lists(VALUES, min_size=1, max_size=4), st.data())
def test_the_quick_search_misses_no_shared_object(values, data):
    values.append(data.draw(st.sampled_from([[], (), Sealed(values[0]), [values[-1]]])))
    assert may_share([values]) or find_shared(values) == []
