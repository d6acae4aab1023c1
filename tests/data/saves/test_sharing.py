"""An object that is held in several places is still one object after a load."""

import json
import random
from collections import deque
from dataclasses import dataclass, field
from typing import NamedTuple

import pygame
import pytest

from mini_ecs import World
from mini_ecs.data import FileError, SaveFormat
from tests.data.parts import Boss, Cell, Health, Spark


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


def test_a_shared_object_is_written_once_and_a_small_value_where_it_is_held(tmp_path):
    world, numbers, cell = World(), [123456], Cell(1, 2)
    for _ in range(3):
        world.spawn(Bag(named={"a": numbers}, grid={cell: Health()}))
    reloaded(world, tmp_path / "save.json")
    text = (tmp_path / "save.json").read_text()
    assert (text.count("123456"), len(json.loads(text)["objects"])) == (1, 1)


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
    older = {"format_version": 2, "shared": [odd, odd[::-1], []]}
    path.write_text(json.dumps(json.loads(path.read_text()) | older))
    SaveFormat(KINDS).load(later := World(), path)
    assert later.checksum() == world.checksum()


def test_a_value_that_holds_itself_does_so_again(tmp_path):
    world, bag = World(), Bag()
    bag.next = Bag(next=bag)
    world.spawn(bag)
    loaded = reloaded(world, tmp_path / "save.json").get(1, Bag)
    assert loaded.next.next is loaded is not loaded.next


def test_a_long_chain_comes_back_whole_and_outlasts_a_migration(tmp_path):
    world, bag = World(), None
    for number in range(1500):
        bag = Bag(Health(number), next=bag)
    world.spawn(bag)
    saves = SaveFormat(KINDS, version=2, migrations={1: lambda data: None})
    bag, points = reloaded(world, tmp_path / "save.json", saves).get(1, Bag), []
    while bag is not None:
        points.append(bag.one.points)
        bag = bag.next
    assert points == list(range(1499, -1, -1))


def test_a_migration_edits_each_place_once_and_they_are_one_again(tmp_path):
    def migrate(data):
        for fields in data.fields("bag"):
            fields["one"]["points"] *= 100
            fields["named"]["a"].append(2)

    world, health, numbers = World(), Health(3), [1]
    for _ in range(2):
        world.spawn(Bag(health, named={"a": numbers}))
    saves = SaveFormat(KINDS, version=2, migrations={1: migrate})
    first, second = reloaded(world, tmp_path / "save.json", saves).query(Bag)
    assert (first.one.points, first.named["a"]) == (300, [1, 2])
    assert (first.one is second.one, first.named["a"] is second.named["a"]) == (True, True)


def test_whatever_holds_a_component_follows_its_migration(tmp_path):
    def migrate(data):
        for fields in data.fields("health"):
            fields["points"] += 1

    world, health = World(), Health(3)
    world.spawn(Bag(health), health)
    saves = SaveFormat(KINDS, version=2, migrations={1: migrate})
    later = reloaded(world, tmp_path / "save.json", saves)
    assert later.get(1, Bag).one is later.get(1, Health) == Health(4)


@dataclass
class Loose:
    thing: object


def test_an_object_reads_the_same_under_two_annotations(tmp_path):
    world, moods = World(), deque([Health(1)])
    world.spawn(Bag(many=moods), Loose(moods))
    saves = SaveFormat({"z": Bag, "a": Loose})
    saves.save(world, tmp_path / "save.json")
    saves.load(later := World(), tmp_path / "save.json")
    assert later.get(1, Bag).many is later.get(1, Loose).thing == moods


def test_a_packed_component_is_held_as_itself(tmp_path):
    world, saves = World(), SaveFormat({"spark": Spark, "loose": Loose})
    world.spawn(Loose(world.get(world.spawn(Spark(1)), Spark)))
    saves.save(world, tmp_path / "save.json")
    saves.load(later := World(), tmp_path / "save.json")
    for chunk in later.query(Spark).chunks():
        chunk[Spark.x] += 1
    assert later.get(2, Loose).thing.x == 2


@pytest.mark.parametrize(
    ("objects", "message"),
    [
        ([], "no such object"),
        ([{"value": {"$ref": 0}}], "only a reference"),
        ([{"value": {"$value": 3}}], "it should be a Bag"),
        ([{"at": "Fixed, Gone"}], "no longer set up with 'Fixed, Gone'"),
        ([{"method": "unlink", "value": {"$type": "pathlib:Path", "$value": "a"}}], "no method"),
    ],
)
def test_a_damaged_reference_is_refused(write, objects, message):
    body = {"format": "mini_ecs save", "format_version": 3, "version": 1, "last_id": 1}
    body |= {"entities": [{"id": 1, "components": {"bag": {"$ref": 0}}}], "objects": objects}
    with pytest.raises(FileError, match=message):
        SaveFormat(KINDS).load(World(), write(json.dumps(body), "save.json"))
