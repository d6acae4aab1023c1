import gc
import itertools
import json
import math
import random
from collections import defaultdict, deque
from dataclasses import dataclass, make_dataclass
from pathlib import Path

import pygame
import pytest
from hypothesis import given
from hypothesis import strategies as st

from mini_ecs import Entity, World
from mini_ecs.data import FileError, SavedEntity, SaveError, SaveFormat
from mini_ecs.motion import Lifetime, Position, Tween
from tests.data.parts import (
    FORMAT,
    Boss,
    Cell,
    Dice,
    Health,
    Name,
    Picture,
    Spark,
    Squad,
    rich_world,
)

FIXTURES = Path(__file__).parents[1] / "fixtures"


@pytest.fixture
def path(tmp_path):
    FORMAT.save(rich_world(), tmp_path / "save.json")
    return tmp_path / "save.json"


def loaded(path, format=FORMAT):
    world = World()
    format.load(world, path)
    return world


def edit(path, change):
    data = json.loads(path.read_text())
    change(data)
    path.write_text(json.dumps(data))


def test_a_world_comes_back_whole(path):
    world = loaded(path)
    assert world.checksum() == rich_world().checksum()
    assert world.get(2, Health) == Health(3, math.inf)
    assert math.isnan(world.get(3, Spark).x)
    assert (world.owner(3), world.owned(3)) == (2, (5,))


def test_the_file_is_strict_json(path):
    assert json.loads(path.read_text(), parse_constant=pytest.fail)["format_version"] == 3


def test_a_version_1_save_opens_whole():
    assert loaded(FIXTURES / "save_v1.json").checksum() == rich_world().checksum()


def test_a_list_of_entities_points_at_the_same_entities(path):
    world = loaded(path)
    squad = world.query(Squad).single()
    assert world.get(squad.members[1], Name).text == "Zoë"
    assert world.has(squad.posts[Cell(0, 1)], Spark)


def test_run_save_load_run_is_an_unbroken_run(tmp_path):
    def run(world):
        for _ in range(20):
            dice = world.unique(Dice)
            world.spawn(Health(int(dice.fast.integers(9)), dice.plain.gauss(0, 1)))
            world.despawn(dice.plain.choice(list(world.query(Entity).having(Health))))
        dice.plain.gauss(0, 1)  # leaves the second of a pair waiting
        return world

    FORMAT.save(run(rich_world()), tmp_path / "save.json")
    assert run(loaded(tmp_path / "save.json")).checksum() == run(run(rich_world())).checksum()


@given(st.lists(st.tuples(st.integers(0), st.floats(), st.text(), st.floats(width=32)), max_size=5))
def test_any_values_make_the_round_trip(tmp_path_factory, rows):
    world, path = World(), tmp_path_factory.getbasetemp() / "round.json"
    for points, regen, text, x in rows:
        world.spawn(Health(points, regen), Name(text=text), Spark(x))
    FORMAT.save(world, path)
    assert loaded(path).checksum() == world.checksum()


def test_skipped_components_are_left_out_and_a_decoration_brings_them_back(tmp_path):
    world = World()
    world.spawn(Boss(), Picture(pygame.Surface((1, 1))))
    FORMAT.save(world, tmp_path / "save.json")
    assert not loaded(tmp_path / "save.json").has(1, Picture)
    world.decorate(Boss, Picture, lambda boss: Picture(pygame.Surface((2, 2))))
    FORMAT.load(world, tmp_path / "save.json")
    assert world.get(1, Picture).image.get_size() == (2, 2)


class Hidden:
    def __init__(self):
        self.secret = random.random()


class Counting:
    def __init__(self):
        self.next_id = itertools.count()


def ring():
    items = deque()
    items.append(items)
    return items


def holding(hint, value):
    return make_dataclass("Holder", [("ok", int), ("item", hint)])(1, value)


@pytest.mark.parametrize(
    ("component", "message"),
    [
        (holding(pygame.Mask, pygame.Mask((1, 1))), r"Holder\.item of entity 1 .*no plain form"),
        (holding(object, print), r"Holder\.item of entity 1 .* a function that the game was not"),
        (holding(object, [World()]), r"Holder\.item of entity 1 .* a World that the game was not"),
        (holding(object, make_dataclass("Local", [])()), "could not find the class Local; list it"),
        (holding(defaultdict[str, int], defaultdict(lambda: 5)), r"item\.default_factory"),
        pytest.param(holding(int, 10**5000), "thousands of digits", id="a huge number"),
        (holding(object, ring()), "a deque holds itself"),
        (Counting(), r"Counting\.next_id"),
        (Health(-1), "would not load .*entity 1, component it, points"),
    ],
)
def test_what_would_not_load_as_it_is_fails_at_save_time_by_name(path, component, message):
    world, before = World(), path.read_bytes()
    world.spawn(component)
    with pytest.raises(SaveError, match=message):
        SaveFormat({"it": type(component)}).save(world, path)
    assert path.read_bytes() == before


def test_one_wrong_component_among_many_is_named(path):
    world = World()
    for number in range(50):
        world.spawn(Health(-1 if number == 30 else number))
    with pytest.raises(SaveError, match=r"entity 31"):
        FORMAT.save(world, path)


def test_a_skipped_class_may_hold_anything(path):
    world = World()
    world.spawn(Counting(), Boss())
    SaveFormat({"boss": Boss}, skip=[Counting]).save(world, path)
    assert loaded(path).has(1, Boss)


def test_tweens_and_lifetimes_need_no_listing_and_may_get_one_later(path):
    world = World()
    slide = Tween.by(Position, lambda position: position.x, 9, seconds=1)
    slide.start(world, world.spawn(Position(0, 0), Lifetime(2)))
    SaveFormat({"position": Position}).save(world, path)
    later = SaveFormat({"position": Position, "life": Lifetime})
    assert loaded(path, later).checksum() == world.checksum()


def test_the_garbage_collector_is_left_as_it_was(path):
    with pytest.raises(FileError):
        loaded(path, SaveFormat({}))
    assert gc.isenabled()


def test_a_class_that_is_not_listed_fails_at_save_time(path):
    world = World()
    world.spawn(Hidden())
    with pytest.raises(SaveError, match="entity 1 holds a Hidden, which the SaveFormat does not"):
        FORMAT.save(world, path)


def test_a_save_too_large_to_load_is_not_written(path, monkeypatch):
    monkeypatch.setattr("mini_ecs.data.saves._errors.MAX_FILE_BYTES", 100)
    with pytest.raises(SaveError, match="over the limit"):
        FORMAT.save(rich_world(), path)


def first(data):
    return data["entities"][0]


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda d: d.update(format_version=4), "format 4 is newer than this mini_ecs"),
        (lambda d: d.update(version=2), r"version 2 is newer than this game reads \(1\)"),
        (lambda d: d.update(format="mini_ecs replay"), "not a save: found a replay"),
        (lambda d: d.update(last_id=3), "entity 4 is outside 1 to the id counter"),
        (lambda d: d.update(lastid=d.pop("last_id")), "did you mean 'last_id'"),
        (lambda d: first(d).update(owner=5), "owns itself"),
        (lambda d: first(d).update(owner=1), "entity 1 is named as an owner"),
        (lambda d: d["entities"].append(first(d)), "listed twice"),
        (lambda d: first(d)["components"].update(helth={}), "entity 2: .*did you mean 'health'"),
        (lambda d: first(d)["components"].update({"os.system": {}}), "unknown component"),
        (lambda d: first(d)["components"]["health"].update(points="x"), "health, points: found"),
        (lambda d: first(d)["components"].update(spark={"x": 0, "heat": 300}), "0 to 255"),
        (lambda d: first(d)["components"].update(dice={"plain": 1, "fast": 1}), "the unique Dice"),
    ],
)
def test_a_failed_load_says_why_and_leaves_the_world_untouched(path, change, message):
    edit(path, change)
    world = World()
    world.spawn(Health())
    before = world.checksum()
    with pytest.raises(FileError, match=rf"save\.json: .*{message}"):
        FORMAT.load(world, path)
    assert world.checksum() == before


@dataclass
class Life:
    now: int
    most: int = 99


def rename_health(data):
    data.rename("health", "life")


def rename_points(data):
    for fields in data.fields("life"):
        fields["now"] = fields.pop("points")
        del fields["regen"]
    data.last_id += 1
    data.entities.append(SavedEntity(data.last_id, None, {"life": {"now": 1}}))


def test_migrations_run_in_order_from_the_saves_version(tmp_path):
    world = World()
    world.spawn(Health(4))
    FORMAT.save(world, tmp_path / "old.json")
    third = SaveFormat({"life": Life}, version=3, migrations={2: rename_points, 1: rename_health})
    world = loaded(tmp_path / "old.json", third)
    assert list(world.query(Life)) == [Life(4), Life(1)]
    third.save(world, tmp_path / "new.json")
    assert loaded(tmp_path / "new.json", third).checksum() == world.checksum()


def test_a_missing_or_failing_migration_is_named(path):
    with pytest.raises(FileError, match="version 1 is too old"):
        loaded(path, SaveFormat({}, version=3, migrations={2: rename_points}))
    with pytest.raises(FileError, match="the migration from version 1 failed with ZeroDivision"):
        loaded(path, SaveFormat({}, version=2, migrations={1: lambda data: 1 / 0}))


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: SaveFormat([Health]), "give each class a name"),
        (lambda: SaveFormat({"a": Health()}), "list component classes"),
        (lambda: SaveFormat({"a": Health}, skip=[Health]), "Health is listed twice"),
        (lambda: SaveFormat({}, version=0), "version must be"),
        (lambda: SaveFormat({}, version=3, migrations={1: print}), "with no gap"),
        (lambda: SaveFormat({}, migrations={1: print}), "with no gap"),
    ],
)
def test_a_mistaken_format_is_refused(make, message):
    with pytest.raises((TypeError, ValueError), match=message):
        make()


def test_a_migration_that_uses_the_classs_name_for_the_saved_one_is_told(path):
    format = SaveFormat({}, version=2, migrations={1: lambda data: list(data.fields("Health"))})
    with pytest.raises(FileError, match="nothing is saved as 'Health'; did you mean 'health'"):
        loaded(path, format)


def test_whatever_a_class_raises_at_a_saved_value_is_a_file_error(tmp_path):
    @dataclass
    class Weapon:
        name: str

        def __post_init__(self):
            {"sword": 1}[self.name]

    world, format = World(), SaveFormat({"weapon": Weapon})
    world.spawn(Weapon("sword"))
    format.save(world, tmp_path / "save.json")
    edit(tmp_path / "save.json", lambda d: first(d)["components"]["weapon"].update(name="spoon"))
    with pytest.raises(FileError, match="Weapon refuses it: KeyError: 'spoon'"):
        loaded(tmp_path / "save.json", format)
