import array
import asyncio
import builtins
import ctypes
import io
import itertools
import queue
import random
import sys
import weakref
from argparse import Namespace
from collections import (
    ChainMap,
    Counter,
    OrderedDict,
    UserDict,
    UserList,
    UserString,
    defaultdict,
    deque,
)
from dataclasses import dataclass, field
from functools import cached_property, partial
from types import MappingProxyType, ModuleType

import numpy as np
import pydantic
import pygame
import pygame.geometry
import pytest

from mini_ecs import Loop, Scope, Unique, World
from mini_ecs.collision import Box, Space, SpatialHash, TileGrid
from mini_ecs.data import Prefab, SaveFormat
from mini_ecs.pygame import Clip
from mini_ecs.state import copies, difference, layout
from tests.state.values import Holder, Spark, Wrapper, nested, samples


def labelled(base, *arguments):
    value = type("Labelled", (base,), {})(*arguments)
    value.label = [1]
    return value


class SlottedList(list):
    __slots__ = ("label",)

    def __init__(self):
        self.label = [1]


@dataclass(frozen=True)
class Frozen:
    value: object


class Wallet(pydantic.BaseModel):
    _coins: int = 0


class DefeatError(Exception):
    def __init__(self, lives):
        super().__init__("defeated", "again")
        self.lives = lives


def relabel(value):
    value.label.append(2)


@pytest.mark.parametrize(
    ("make", "change"),
    [
        (lambda: UserDict(a=[1]), lambda value: value["a"].clear()),
        (lambda: UserList([1]), UserList.clear),
        (lambda: UserString("a"), lambda value: setattr(value, "data", "b")),
        (lambda: ChainMap({"a": 1}), ChainMap.clear),
        (lambda: Namespace(a=1), lambda value: setattr(value, "a", 2)),
        (lambda: MappingProxyType({"a": [1]}), lambda value: value["a"].clear()),
        (lambda: np.random.PCG64(1), lambda value: value.random_raw()),
        (lambda: np.array([[1], None], object), lambda value: value[0].clear()),
        (lambda: np.polynomial.Polynomial([1, 2]), lambda value: value.coef.fill(0)),
        (lambda: pygame.Mask((3, 3)), lambda value: value.set_at((1, 2))),
        (lambda: pygame.geometry.Circle(1, 2, 3), lambda value: value.move_ip(1, 1)),
        (lambda: labelled(list), relabel),
        (lambda: labelled(dict), relabel),
        (lambda: labelled(set), relabel),
        (lambda: labelled(frozenset), relabel),
        (lambda: labelled(tuple), relabel),
        (lambda: labelled(array.array, "i"), relabel),
        (lambda: labelled(random.Random, 1), relabel),
        (lambda: labelled(pygame.Vector2), relabel),
        (SlottedList, relabel),
        (lambda: OrderedDict(a=1, b=2), lambda value: value.move_to_end("a")),
        (lambda: Counter("ab"), lambda value: value.update("a")),
        (lambda: defaultdict(list), lambda value: setattr(value, "default_factory", set)),
        (lambda: deque([1, 2], 2), lambda value: value.append(3)),
        (lambda: bytearray(2), lambda value: value.append(1)),
        (lambda: np.zeros((2, 3))[:, 1], lambda value: value.fill(1)),
        (lambda: np.random.default_rng(1), lambda value: value.random()),
        (lambda: np.random.RandomState(1), lambda value: value.normal()),
        (lambda: np.random.default_rng(1), lambda value: value.spawn(1)),
        (lambda: np.random.PCG64(1), lambda value: value.spawn(1)),
        (lambda: np.random.SeedSequence([1, 2]), lambda value: value.spawn(1)),
        (lambda: ValueError([1]), lambda value: value.args[0].clear()),
        (lambda: ValueError(1), lambda value: setattr(value, "args", (2,))),
        (lambda: DefeatError(3), lambda value: setattr(value, "lives", 0)),
        (lambda: random.Random(1), lambda value: value.gauss()),
        (lambda: pygame.Color(1, 2, 3), lambda value: setattr(value, "a", 0)),
        (Wallet, lambda value: setattr(value, "_coins", 5)),
        (lambda: Frozen(1), lambda value: object.__setattr__(value, "value", 2)),
        (lambda: SpatialHash(8), lambda value: value.insert(1, Box(0, 0, 1, 1))),
    ],
)
def test_a_mutable_value_is_checksummed_and_rewound(world, make, change):
    entity = world.spawn(Holder(make()))
    snapshot, before = world.snapshot(), world.checksum()
    value, twin = world.get(entity, Holder).value, copies("test", [make()])[0]
    for _ in range(2):
        change(value)
        assert difference(value, twin) is not None
        assert world.checksum() != before
        world.restore(snapshot)
        assert world.get(entity, Holder).value is value
        assert (world.checksum(), difference(value, twin, exact=True)) == (before, None)


@pytest.mark.parametrize(
    ("make", "remedy"),
    [
        (itertools.count, "Keep a counter"),
        (lambda: itertools.cycle([1]), "Keep a counter"),
        (lambda: iter([1]), "Keep a counter"),
        (lambda: (n for n in [1]), "Keep a counter"),
        (lambda: map(str, [1]), "Keep a counter"),
        (queue.Queue, "collections.deque"),
        (queue.PriorityQueue, "collections.deque"),
        (queue.SimpleQueue, "collections.deque"),
        (asyncio.Queue, "collections.deque"),
        (io.StringIO, "a str or a bytearray"),
        (io.BytesIO, "a str or a bytearray"),
        (weakref.WeakSet, "entity ids"),
        (weakref.WeakValueDictionary, "entity ids"),
        (lambda: {}.keys(), "a list, a dict"),
        (lambda: memoryview(bytearray(1)), "a list, a dict"),
        (ctypes.c_int, "a list, a dict"),
    ],
)
def test_a_value_whose_state_cannot_be_read_is_refused_by_name(world, make, remedy):
    world.spawn(Holder(1))
    entity = world.spawn(Holder({"a": [0, make()]}))
    field = r"Holder\.value\['a'\]\[1\] holds a value of type .*" + remedy
    for call in (world.snapshot, world.checksum):
        with pytest.raises(TypeError, match=f"entity 2's {field}"):
            call()
    for call in (lambda: world.clone(entity), lambda: Prefab(world.get(entity, Holder))):
        with pytest.raises(TypeError, match=field):
            call()
    assert len(world) == 2
    world.get(entity, Holder).value = wrapper = Wrapper(make())
    before = world.checksum()
    world.restore(world.snapshot())
    assert (world.get(entity, Holder).value, world.checksum()) == (wrapper, before)


def test_what_bulk_entities_share_is_rewound_or_refused(world):
    world.spawn_many(2, Spark(0, 0), Frozen([1]))
    snapshot = world.snapshot()
    for _ in range(2):
        world.get(1, Frozen).value.append(2)
        world.restore(snapshot)
        assert world.get(1, Frozen) is world.get(2, Frozen) == Frozen([1])
    world.spawn_many(2, Spark(0, 0), Frozen(iter([])))
    for call in (world.snapshot, world.checksum):
        with pytest.raises(TypeError, match=r"entity 3's Frozen\.value"):
            call()


def test_handles_and_what_is_set_up_once_are_shared(world, tmp_path):
    class Level(World):
        pass

    services = [Space(world), TileGrid(1, 1), Prefab(), SaveFormat({}), Level(), sys.__stdout__]
    with (tmp_path / "log").open("w") as file:
        values = [*services, file, Clip([pygame.Surface((1, 1))]), weakref.ref(world)]
        values += [part for name in ("resources", "live") for part in samples()[name]]
        assert [value for value in values if not layout(type(value)).is_leaf] == []
        values += samples()["code"]
        assert [*map(id, copies("test", values))] == [*map(id, values)]


def test_a_games_own_classes_are_state():
    class Score(Unique):
        pass

    class Levelled(Prefab):
        pass

    values = [[], Score(), Levelled(), Box(0, 0, 1, 1), SpatialHash(8)]
    assert {layout(type(value)).role for value in values} == {"object"}


@pytest.mark.parametrize("name", ["wave", "string", "uuid"])
def test_a_class_is_state_though_its_file_has_a_standard_modules_name(name, monkeypatch):
    monkeypatch.setitem(sys.modules, name, ModuleType(name))
    assert layout(type("Wave", (), {"__module__": name})).role == "object"


@pytest.mark.skipif(not hasattr(builtins, "frozendict"), reason="needs Python 3.15")
def test_a_restore_reaches_inside_a_frozendict(world):
    world.spawn(Holder(held := builtins.frozendict(bag=[])))
    snapshot, before = world.snapshot(), world.checksum()
    held["bag"].append(1)
    assert world.checksum() != before
    world.restore(snapshot)
    assert (held["bag"], copies("test", [held])) == ([], [held])


class Guard:
    def __init__(self):
        self.steps, self.state = 0, self.patrol

    def patrol(self):
        self.steps += 1


def test_a_components_own_method_follows_its_copy(world):
    entity = world.spawn(guard := Guard())
    world.get(world.clone(entity), Guard).state()
    assert [each.steps for each in world.query(Guard)] == [0, 1]
    assert guard.state == guard.patrol


def test_a_clones_callbacks_follow_what_was_copied_and_no_more(world):
    own, other = Guard(), Guard()
    calls = [lambda: own.patrol(), partial(Guard.patrol, own), other.patrol, lambda: other.patrol()]
    twin = world.clone(world.spawn(own, Holder(calls)))
    for call in world.get(twin, Holder).value:
        call()
    assert (own.steps, world.get(twin, Guard).steps, other.steps) == (0, 2, 2)


def test_a_clone_calls_a_classes_own_deepcopy(world):
    class Ticket:
        def __init__(self, number):
            self.number = number

        def __deepcopy__(self, memo):
            return Ticket(self.number + 1)

    entity = world.spawn(Holder([ticket := Ticket(1)]))
    assert world.get(world.clone(entity), Holder).value[0].number == 2
    snapshot = world.snapshot()
    ticket.number = 9
    world.restore(snapshot)
    assert ticket.number == 1


def test_a_cached_property_goes_back_with_its_fields_but_does_not_count(world):
    @dataclass
    class Route:
        points: list

        @cached_property
        def length(self):
            return sum(self.points)

    world.spawn(route := Route([1]))
    snapshot, before = world.snapshot(), world.checksum()
    assert (route.length, world.checksum()) == (1, before)
    route.points.append(2)
    del route.length
    assert route.length == 3
    world.restore(snapshot)
    assert route.length == 1


@dataclass(eq=False)
class Waypoint:
    near: list = field(default_factory=list)
    cost: int = 0


def grid(side, container=list):
    nodes = {(x, y): Waypoint() for x in range(side) for y in range(side)}
    for (x, y), node in nodes.items():
        around = ((x + 1, y), (x - 1, y), (x, y + 1), (x, y - 1))
        node.near = container(nodes[place] for place in around if place in nodes)
    return list(nodes.values())


@pytest.mark.parametrize("container", [list, tuple, set, frozenset, dict.fromkeys])
def test_a_graph_is_rewound_with_its_links(world, container):
    for node in grid(20, container):
        world.spawn(node)
    snapshot, before = world.snapshot(), world.checksum()
    world.get(400, Waypoint).cost = 1
    assert world.checksum() != before
    world.restore(snapshot)
    assert world.checksum() == before
    assert {*world.get(1, Waypoint).near} == {world.get(2, Waypoint), world.get(21, Waypoint)}


def test_the_checksum_sees_a_move_along_a_ring_of_alike_nodes(world):
    ring = [Waypoint() for _ in range(30)]
    for index, node in enumerate(ring):
        node.near = [ring[index - 1], ring[(index + 1) % 30]]
    ring[0].cost = 1
    holder, seen = Holder(None), set()
    world.spawn(holder)
    for holder.value in ring:
        seen.add(world.checksum())
    assert len(seen) == 30


@pytest.mark.parametrize(
    ("depth", "wrap"),
    [
        (3000, Holder),
        (3000, lambda inner: (1, inner)),
        (3000, lambda inner: {"next": inner}),
        (100, lambda inner: [inner, inner]),
        (100, lambda inner: (inner, inner)),
    ],
)
def test_deep_and_much_shared_structures_need_no_recursion(world, depth, wrap):
    value = nested(depth, wrap)
    entity = world.spawn(Holder(value))
    before = world.checksum()
    world.restore(world.snapshot())
    assert world.checksum() == before
    assert difference(value, world.get(world.clone(entity), Holder).value) is None
    assert difference(value, nested(depth, wrap)) is None
    world.replace(entity, Holder(wrap(value)))
    assert world.checksum() != before


def test_a_difference_is_found_in_a_graph():
    first, second = grid(30), grid(30)
    assert difference(first[0], second[0]) is None
    second[-1].cost = 2
    found = difference(first[0], second[0])
    assert (found.path.endswith(".cost"), found.first, found.second) == (True, 0, 2)


def test_a_graph_is_cloned(world):
    nodes = grid(30)
    twin = world.get(world.clone(world.spawn(nodes[0])), Waypoint)
    assert twin is not nodes[0]
    assert difference(twin, nodes[0]) is None


def test_a_refused_value_does_not_stop_a_save_that_skips_it(world, tmp_path):
    world.spawn(Holder(itertools.count()), Box(1, 2, 3, 4))
    saves = SaveFormat({"box": Box}, skip=[Holder])
    with Scope(), Loop(world) as loop:
        for source in (world, loop):
            saves.save(source, tmp_path / "save.json")
            other = World()
            saves.load(other, tmp_path / "save.json")
            assert other.components(1) == (Box(1, 2, 3, 4),)


def test_a_slot_may_have_a_name_that_python_code_could_not_spell():
    names = "from", "\N{MICRO SIGN}"
    letter = type("Letter", (), {"__slots__": names})()
    for name in names:
        setattr(letter, name, 2)
    assert layout(type(letter)).split([letter]) == dict.fromkeys(names, (2,))


def test_a_generator_spawns_the_same_children_after_a_restore_and_in_a_copy(world):
    world.spawn(Holder(dice := np.random.default_rng()))
    dice.spawn(2)
    snapshot, (twin,) = world.snapshot(), copies("test", [dice])
    first = dice.spawn(1)[0].random()
    world.restore(snapshot)
    assert dice.spawn(1)[0].random() == twin.spawn(1)[0].random() == first


def test_a_generator_that_has_jumped_has_the_same_checksum_in_every_run():
    one, other = (np.random.PCG64(1).jumped() for _ in range(2))
    assert difference(one, other) is None


@pytest.mark.parametrize(
    "error",
    [DefeatError(3), OSError(2, "No such file", "a.tmx"), ExceptionGroup("two", [KeyError(1)])],
    ids=repr,
)
def test_an_exception_is_copied_whole(error):
    (twin,) = copies("test", [error])
    assert twin is not error
    assert (type(twin), str(twin), vars(twin)) == (type(error), str(error), vars(error))
