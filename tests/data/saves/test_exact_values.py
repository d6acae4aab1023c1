"""A value comes back as it was, whatever its annotation says."""

import datetime
import json
import random
import re
from collections import Counter, OrderedDict, defaultdict, deque
from collections.abc import Sequence
from dataclasses import dataclass, make_dataclass
from decimal import Decimal
from enum import IntFlag
from fractions import Fraction
from functools import cached_property
from pathlib import Path
from types import SimpleNamespace
from typing import Annotated, Any

import numpy as np
import pydantic
import pygame
import pytest
from hypothesis import given
from hypothesis import strategies as st

from mini_ecs import World
from mini_ecs.data import FileError, SaveFormat
from mini_ecs.motion import Position
from tests.data.parts import Cell, Health, Mood

Bits = IntFlag("Bits", "ONE TWO")


class Labelled(list):
    pass


def labelled():
    items = Labelled([1, (2,)])
    items.label = "kept"
    return items


def reloaded(component, path):
    saves, world, later = SaveFormat({"it": type(component), "cell": Cell}), World(), World()
    world.spawn(component)
    saves.save(world, path / "save.json")
    saves.load(later, path / "save.json")
    return later.get(1, type(component))


def holder(hint):
    return make_dataclass("Holder", [("value", hint)])


Hex = Annotated[
    int, pydantic.PlainSerializer(hex), pydantic.BeforeValidator(lambda text: int(text, 16))
]


@pytest.mark.parametrize(
    ("hint", "value"),
    [
        (float, 100),
        (list[float], [1, 2.0]),
        (Annotated[float, pydantic.Field(ge=0)], 100),
        (int, 2.0),
        (int, True),
        (int, None),
        (int, "3"),
        (str, "\udce9"),
        (float, np.float32(0.1)),
        (dict, Counter("aab")),
        (dict[str, int], Counter("aab")),
        (dict[str, int], {1: 2, "$type": 3}),
        (dict[str, list[int]], defaultdict(list, a=[1])),
        (Sequence[int], (1, 2)),
        (tuple[int, int], [1, 2]),
        (tuple[int, int], (1, 2, 3)),
        (tuple[float, float], pygame.Vector2(1, 2)),
        (list[int] | list[str], ["a"]),
        (Bits, Bits(9)),
        (Hex, 255),
        ("Nowhere", (1, Mood.CALM)),
        (Any, {(1, 2): {Mood.CALM}, None: frozenset({1}), 1.5: deque([b"a"], 3)}),
        (
            Any,
            [OrderedDict(b=1, a=2), range(3), 1j, Cell(1, 2), Position(1, 2), Health, labelled()],
        ),
        (Any, [Path("a"), Decimal("1.50"), Fraction(1, 3), datetime.date(2000, 1, 2)]),
        (Any, [SimpleNamespace(a=(1,)), pygame.Rect(1, 2, 3, 4), np.arange(2), {"$ref": 0}]),
    ],
)
def test_a_value_keeps_its_class_and_its_contents(tmp_path, hint, value):
    loaded = reloaded(holder(hint)(value), tmp_path).value
    assert (type(loaded), repr(loaded)) == (type(value), repr(value))


def test_a_subclass_of_a_container_keeps_its_attributes(tmp_path):
    assert reloaded(holder(list)(labelled()), tmp_path).value.label == "kept"


def test_numpys_usual_numbers_load_as_pythons(tmp_path):
    loaded = reloaded(holder(list[float])([np.int64(1), np.float64(0.5)]), tmp_path)
    assert repr(loaded.value) == "[1, 0.5]"


ATOMS = st.sampled_from([None, 0, 0.0, -0.0, 1, True, float("inf"), "", "$value", Mood.CALM])
VALUES = st.recursive(
    ATOMS,
    lambda parts: (
        st.lists(parts, max_size=2)
        | st.tuples(parts, parts)
        | st.dictionaries(ATOMS, parts, max_size=2)
        | st.builds(deque, st.lists(parts, max_size=2))
    ),
    max_leaves=4,
)
HINTS = [Any, float, Mood | None, list[int], dict[int, Mood], tuple[str, float], int | list[Mood]]
HOLDERS = list(map(holder, HINTS))


@given(st.sampled_from(HOLDERS), VALUES)
def test_any_value_under_any_annotation_makes_the_round_trip(tmp_path_factory, kind, value):
    assert repr(reloaded(kind(value), tmp_path_factory.getbasetemp()).value) == repr(value)


@dataclass
class Doubling:
    size: int

    def __post_init__(self):
        self.size *= 2


class Timer:
    def __init__(self, seconds):
        self._left = seconds
        self.secret = random.random()


class Guard:
    def __init__(self, state: str):
        self.state = getattr(self, state)

    def chase(self):
        pass


class Wallet(pydantic.BaseModel):
    _coins: int = pydantic.PrivateAttr(0)


def test_what_a_constructor_would_change_or_leave_out_comes_back(tmp_path):
    timer, wallet = Timer(3), Wallet()
    wallet._coins = 5
    assert reloaded(Doubling(2), tmp_path).size == 4
    assert vars(reloaded(timer, tmp_path)) == vars(timer)
    assert reloaded(wallet, tmp_path)._coins == 5
    guard = reloaded(Guard("chase"), tmp_path)
    assert guard.state == guard.chase


@dataclass
class Route:
    points: list[int]

    @cached_property
    def first_look(self):
        return [len(self.points), self.points]

    @cached_property
    def finder(self):
        return re.compile("a")


def test_a_cached_value_is_kept_if_a_file_can_hold_it(tmp_path):
    route = Route([])
    assert (route.first_look, route.finder.pattern) == ([0, []], "a")
    route.points.append(1)
    loaded = reloaded(route, tmp_path)
    assert vars(loaded) == {"points": [1], "first_look": [0, [1]]}
    assert loaded.first_look[1] is loaded.points


def test_a_plain_class_gains_the_attributes_of_its_newer_constructor(tmp_path):
    class Old:
        def __init__(self, size):
            self.size, self.wear = size, 0

    class New:
        def __init__(self, size):
            self.size, self.wear, self.owner = size, 0, "nobody"

    old = Old(2)
    old.wear = 7
    reloaded(old, tmp_path)
    SaveFormat({"it": New}).load(world := World(), tmp_path / "save.json")
    assert vars(world.get(1, New)) == {"size": 2, "wear": 7, "owner": "nobody"}


class Logger:
    def __init__(self, name):
        pytest.fail("a file has called a constructor that no annotation leads to")


def loaded_from(value, tmp_path):
    kind = holder(Any)
    reloaded(kind(None), tmp_path)
    path = tmp_path / "save.json"
    path.write_text(path.read_text().replace("null", json.dumps(value)))
    SaveFormat({"it": kind, "timer": Timer}).load(world := World(), path)
    return world.get(1, kind).value


@pytest.mark.parametrize(
    "name", ["subprocess:Popen", "os:system", "this:Nothing", "pytest:Config", "mini_ecs:World"]
)
def test_a_file_can_name_no_class_but_the_games_own_and_plain_values(tmp_path, name):
    with pytest.raises(FileError, match="is not a class that it can hold"):
        loaded_from({"$type": name}, tmp_path)


def test_a_file_cannot_have_a_plain_class_called(tmp_path):
    assert loaded_from({"$type": f"{__name__}:Logger", "name": "a"}, tmp_path).name == "a"


def test_a_class_is_found_after_its_module_has_moved(tmp_path):
    assert loaded_from({"$type": "gone.away:Doubling", "size": 3}, tmp_path).size == 3
