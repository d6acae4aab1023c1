import json

import pygame
import pytest

from mini_ecs import DuplicateComponentError, MissingComponentError, World
from mini_ecs.data import FileError, Prefab, load_prefabs
from tests.data.parts import KINDS, Boss, Cell, Dice, Health, Mood, Motion, Picture, Spark, Squad

FILE = """
[grunt]
Health = { points = 3, regen = 0.5 }
Squad = { mood = "angry", powers = ["fly", "swim"] }
Cell = [1, 2]

[boss]
extends = "grunt"
without = ["Cell"]
Health.points = 30
Boss = {}
Motion = { velocity = [1, 2], area = [0, 0, 4, 4], tint = "red" }
children = ["grunt", { Spark = { x = 1.5 } }]
"""


def test_spawns_share_no_mutable_state_but_do_share_handles():
    world, squad, image = World(), Squad(), pygame.Surface((1, 1))
    prefab = Prefab(squad, Picture(image))
    squad.members.append(7)
    first, second = prefab.spawn(world), prefab.spawn(world)
    world.get(first, Squad).members.append(8)
    prefab.get(Squad).members.append(9)
    assert world.get(second, Squad).members == prefab.get(Squad).members == []
    assert world.get(second, Picture).image is image


def test_overrides_replace_or_add_for_one_spawn():
    world, prefab = World(), Prefab(Health(1), Cell(0, 0))
    assert world.components(prefab.spawn(world, Health(5), Mood.CALM)) == (
        Cell(0, 0),
        Health(5),
        Mood.CALM,
    )
    assert world.get(prefab.spawn(world), Health) == Health(1)


def test_deriving_leaves_the_base_alone():
    base = Prefab(Health(1), Cell(0, 0))
    derived = base.derive(Health(2), Mood.CALM, without=[Cell])
    assert (derived.kinds, derived.get(Health)) == ((Health, Mood), Health(2))
    assert (base.kinds, base.get(Health)) == ((Health, Cell), Health(1))


def test_children_are_owned_and_spawned_depth_first():
    world = World()
    root = Prefab(children=[Prefab(1, children=[Prefab(2)]), Prefab(3)]).spawn(world)
    assert (list(world.query(int)), world.owned(root)) == ([1, 2, 3], (2, 4))


def test_a_child_that_cannot_be_spawned_leaves_no_half_tree():
    world = World()
    world.set_unique(Dice(None, None))
    with pytest.raises(DuplicateComponentError):
        Prefab(children=[Prefab(), Prefab(Dice(None, None))]).spawn(world)
    assert len(world) == 1


@pytest.mark.parametrize("error", [ZeroDivisionError, KeyboardInterrupt])
@pytest.mark.parametrize("failing", [1, 2, 3])
def test_a_handlers_error_or_an_interrupt_leaves_no_half_tree(error, failing):
    def handler(number):
        if number == failing:
            raise error

    world = World()
    world.query(int).on_enter(handler)
    with pytest.raises(error):
        Prefab(1, children=[Prefab(2, children=[Prefab(3)]), Prefab(4)]).spawn(world)
    assert len(world) == 0


def test_each_entitys_handlers_run_before_the_next_is_spawned():
    world = World()
    world.query(int).on_enter(lambda number: world.spawn(str(number)))
    Prefab(1, children=[Prefab(2)]).spawn(world)
    assert [world.try_get(entity, str) for entity in range(1, 5)] == [None, "1", None, "2"]


@pytest.mark.parametrize(
    ("call", "error", "message"),
    [
        (lambda: Prefab(Health), TypeError, r"Write Health\(\)"),
        (lambda: Prefab(Health(), Health()), DuplicateComponentError, "given twice"),
        (lambda: Prefab(Prefab()), TypeError, "not a component"),
        (lambda: World().spawn(Prefab()), TypeError, "not a component. Call its spawn"),
        (lambda: Prefab(children=[Health()]), TypeError, "must be a Prefab"),
        (lambda: Prefab().spawn(Health()), TypeError, "pass the world first"),
        (lambda: Prefab().derive(without=[Health]), MissingComponentError, "has no Health"),
    ],
)
def test_misuse_is_refused(call, error, message):
    with pytest.raises(error, match=message):
        call()


def test_a_file_extends_field_by_field_and_lists_children(write):
    world = World()
    boss = load_prefabs(write(FILE), KINDS)["boss"].spawn(world)
    assert [type(each) for each in world.components(boss)] == [Boss, Health, Motion, Squad]
    assert world.get(boss, Health) == Health(30, 0.5)
    assert world.get(boss, Motion).tint == pygame.Color("red")
    assert world.get(boss, Squad).mood is Mood.ANGRY
    grunt, spark = world.owned(boss)
    assert (world.get(grunt, Cell), world.get(spark, Spark)) == (Cell(1, 2), Spark(1.5, 3))


def test_json_gives_the_same(write):
    path = write(json.dumps({"a": {"Health": {"points": 2}}}), "prefabs.json")
    assert load_prefabs(path, KINDS)["a"].get(Health) == Health(2)


def chain(length):
    return "".join(f"[p{n}]\nextends = 'p{n + 1}'\n" for n in range(length)) + f"[p{length}]"


def doubling(levels):
    return "[p0]\n" + "".join(f"[p{n + 1}]\nchildren = ['p{n}', 'p{n}']\n" for n in range(levels))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("a.Helth = {}", "prefab 'a': unknown component 'Helth'; did you mean 'Health'"),
        ("a.Picture = {}", "unknown component 'Picture'"),
        ("a.Health.pionts = 1", "prefab 'a', component Health: .*did you mean 'points'"),
        ("a.Health.points = 'x'", "prefab 'a', component Health, points: found 'x'"),
        ("a.Health.points = -1", "points: found -1"),
        ("a.Squad.mood = 'angyr'", "did you mean 'ANGRY'"),
        ("a.Spark = {}", "component Spark: 'x' is missing"),
        ("a.Spark = {x = 1, haet = 1}", "did you mean 'heat'"),
        ("a.Motion = {velocity = [1]}", r"velocity: .*write a Vector2 as the numbers \[x, y\]"),
        ("a.extend = 'b'", "did you mean 'extends'"),
        ("a.extends = 'bee'\n[be]", "no prefab is called 'bee'; did you mean 'be'"),
        ("a.extends = 'b'\nb.children = ['a']", r"made from itself \(a -> b -> a\)"),
        ("a.without = ['Health']", "does not inherit Health"),
        ("a = 3", "it should be a table"),
        (chain(500), "more than 100 deep"),
        ("[p0]\n" + "".join(f"[p{n + 1}]\nextends = 'p{n}'\n" for n in range(100)), "100 deep"),
        ("[p0]\n" + "".join(f"[p{n + 1}]\nchildren = ['p{n}']\n" for n in range(100)), "100 deep"),
        (doubling(40), "spawns over 10,000 entities"),
    ],
    ids=lambda text: text[:30],
)
def test_a_mistake_names_the_file_prefab_component_and_field(write, text, message):
    with pytest.raises(FileError, match=rf"file\.toml: .*{message}"):
        load_prefabs(write(text), KINDS)


def test_asking_for_a_missing_prefab_suggests_the_nearest(write):
    with pytest.raises(KeyError, match="did you mean 'grunt'"):
        load_prefabs(write(FILE), KINDS)["grnut"]


def test_a_handle_in_a_file_points_at_decorating(write):
    with pytest.raises(FileError, match=r"a Surface has no plain form; .*World\.decorate"):
        load_prefabs(write("a.Picture.image = 'a.png'"), [Picture])


def test_the_checksum_of_loaded_prefabs_does_not_depend_on_their_folder(write, tmp_path):
    def checksum(folder):
        (tmp_path / folder).mkdir()
        world = World()
        world.spawn(load_prefabs(write(FILE, f"{folder}/prefabs.toml"), KINDS))
        return world.checksum()

    assert checksum("here") == checksum("there")
