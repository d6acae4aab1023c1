import json
from dataclasses import dataclass, field
from enum import Enum, Flag, auto

import pytest

from mini_ecs import I32, DuplicateComponentError, Entity, Packed, Unique, World
from mini_ecs.data import FileError, Prefab
from mini_ecs.tiled import load_map, spawn_objects


@dataclass
class Walk:
    speed: float = 1.0
    turns: bool = False


@dataclass
class Spin:
    speed: float = 2.0


PREFABS = {"crab": Prefab(Walk(), Spin())}


def spawn_one(world, prefabs, source, **options):
    return spawn_objects(world, prefabs, [source], **options)[source]


def crab(folder, *properties, class_name="crab"):
    inside = "".join(f"<property {each}/>" for each in properties)
    return folder.object(
        f'<object id="7" type="{class_name}"><properties>{inside}</properties></object>'
    )


def test_properties_override_fields_for_that_object_alone(folder):
    world = World()
    source = crab(
        folder,
        'name="turns" type="bool" value="true"',
        'name="Spin.speed" type="int" value="5"',
        'name="note" value="for the designer"',
    )
    entity = spawn_one(
        world, PREFABS, source, components=lambda _: [Walk(speed=3)], ignore=["note"]
    )
    assert world.components(entity) == (Spin(5), Walk(3, True))
    assert world.components(spawn_one(world, PREFABS, crab(folder))) == (Spin(), Walk())


@pytest.mark.parametrize(
    ("properties", "class_name", "message"),
    [
        ([], "carb", "no prefab is called 'carb'; did you mean 'crab'"),
        ([], "", "it has no class"),
        (['name="turn" value="1"'], "crab", "property 'turn': .*did you mean 'turns'"),
        (['name="speed" value="1"'], "crab", r"call it 'Walk\.speed' or 'Spin\.speed'"),
        (['name="Walk.speed" value="fast"'], "crab", "component Walk, speed: found 'fast'"),
    ],
)
def test_a_mistake_names_the_object_and_spawns_nothing(folder, properties, class_name, message):
    world = World()
    with pytest.raises(FileError, match=rf"map\.tmx: layer 'Things', object 7.*{message}"):
        spawn_one(world, PREFABS, crab(folder, *properties, class_name=class_name))
    assert len(world) == 0


@dataclass
class Wiring:
    to: Entity | None = None


@dataclass
class Lever:
    opens: Entity | None = None
    also: list[Entity] = field(default_factory=list)
    wiring: Wiring = field(default_factory=Wiring)
    opens_id: int = 0


class Untyped:
    def __init__(self, target=None):
        self.target = target


class Boss(Unique):
    pass


class Facing(Enum):
    LEFT = auto()
    RIGHT = auto()


class Element(Flag):
    FIRE = auto()
    ICE = auto()


@dataclass
class Spell:
    facing: Facing = Facing.LEFT
    elements: Element = Element.FIRE


THINGS = {
    "gate": Prefab(Walk(), children=[Prefab(Spin(), children=[Prefab(Spin())])]),
    "lever": Prefab(Lever()),
    "untyped": Prefab(Untyped()),
    "boss": Prefab(Boss()),
    "spell": Prefab(Spell()),
}


def thing(number, class_name, properties=""):
    return (
        f'<object id="{number}" type="{class_name}"><properties>{properties}</properties></object>'
    )


def link(name, number):
    return f'<property name="{name}" type="object" value="{number}"/>'


def objects_of(folder, *things):
    return folder.load(f'<objectgroup name="Things">{"".join(things)}</objectgroup>').objects()


def test_prefabs_are_chosen_by_class_name_layer_or_function(folder):
    level = folder.load(
        '<objectgroup name="a"><object id="1" type="b" name="c" x="3"/></objectgroup>'
        '<group name="g"><objectgroup name="b"><object id="2" type="c" name="a"/></objectgroup>'
        "</group>"
    )
    prefabs = {name: Prefab(Walk(speed)) for speed, name in enumerate("abc")}

    def speeds(objects, **options):
        world = World()
        spawned = spawn_objects(world, prefabs, objects, **options)
        return {each.id: world.get(entity, Walk).speed for each, entity in spawned.items()}

    assert speeds(level.objects()) == {1: 1, 2: 2}
    assert speeds(level.objects(), by="name") == {1: 2, 2: 0}
    assert speeds(level.objects(), by="layer") == {1: 0, 2: 1}
    assert speeds(level.objects(), by=lambda each: "c" if each.x else None) == {1: 2}
    assert speeds(level.objects(layer="g")) == speeds(level.objects(layer="b")) == {2: 2}
    assert speeds(level.objects(layer="a"), components=lambda each: [Walk(each.x)]) == {1: 3}
    with pytest.raises(FileError, match="no object layer is called 'gg'; did you mean 'g'"):
        level.objects(layer="gg")
    with pytest.raises(ValueError, match="by is 'type'"):
        speeds(level.objects(), by="type")


def test_references_become_entities_in_either_direction(folder):
    many = '<item type="object" value="1"/><item type="object" value="4"/>'
    properties = (
        f"{link('opens', 4)}{link('opens_id', 4)}"
        f'<property name="also" type="list">{many}</property>'
        f'<property name="wiring" type="class"><properties>{link("to", 2)}</properties></property>'
    )
    objects = objects_of(
        folder,
        thing(1, "gate"),
        thing(2, "lever", properties),
        thing(3, "lever", link("opens", 0)),
        thing(4, "gate"),
        thing(5, "untyped", link("target", 3)),
    )
    world, heard = World(), []
    world.despawn(world.spawn())
    player = world.spawn()
    world.query(Lever).on_enter(lambda lever: heard.append(lever.opens and lever.opens in world))
    first, lever, unset, last, untyped = spawn_objects(
        world, THINGS, objects, owner=player
    ).values()
    assert world.get(lever, Lever) == Lever(last, [first, last], Wiring(lever), last)
    assert world.get(unset, Lever).opens is None
    assert world.get(untyped, Untyped).target == unset
    assert heard == [True, None]
    world.despawn(player)
    assert len(world) == 0


@pytest.mark.parametrize("kind", ["object", "int", "float", "string"])
def test_one_object_alone_never_gets_a_wrong_entity(folder, kind):
    opens = f'<property name="opens" type="{kind}" value="1"/>'
    lever, unset = objects_of(folder, thing(2, "lever", opens), thing(3, "lever", link("opens", 0)))
    world = World()
    with pytest.raises(FileError, match=r"property 'opens': .*object 1.*spawn_objects"):
        spawn_one(world, THINGS, lever)
    with pytest.raises(FileError, match="not an entity"):
        lever.properties.read("opens", Entity)
    assert lever.properties.read("opens", int) == 1
    assert world.get(spawn_one(world, THINGS, unset), Lever).opens is None


@pytest.mark.parametrize(
    ("last", "error", "message"),
    [
        (thing(3, "lever", link("opens", 9)), FileError, "object 9, which is not among"),
        (thing(1, "lever", link("opens", 1)), FileError, "2 objects have that id"),
        (
            thing(3, "lever", '<property name="also" type="list"><item type="object"/></property>'),
            FileError,
            "property 'also': it refers to no object",
        ),
        (thing(3, ""), FileError, "no class.*by='name'"),
        (thing(3, "boss"), DuplicateComponentError, "Boss"),
    ],
)
def test_a_failure_leaves_nothing_spawned(folder, last, error, message):
    world = World()
    with pytest.raises(error, match=message):
        spawn_objects(world, THINGS, objects_of(folder, thing(1, "gate"), thing(2, "boss"), last))
    assert len(world) == 0


def test_references_are_refused_if_something_else_takes_an_id(folder):
    world = World()
    world.decorate(Lever, Spin, lambda lever: Spin(world.spawn()))
    objects = objects_of(folder, thing(1, "lever", link("opens", 2)), thing(2, "gate"))
    with pytest.raises(RuntimeError, match="references would be wrong"):
        spawn_objects(world, THINGS, objects)
    assert len(world) == 0


def test_enums_and_flags_are_read_by_name(folder):
    properties = (
        '<property name="facing" value="RIGHT"/><property name="elements" value="FIRE,ICE"/>'
    )
    (source,) = objects_of(folder, thing(1, "spell", properties))
    world, both = World(), Element.FIRE | Element.ICE
    assert world.get(spawn_objects(world, THINGS, [source])[source], Spell) == Spell(
        Facing.RIGHT, both
    )
    assert source.properties.read("facing", Facing) is Facing.RIGHT
    assert source.properties.read("elements", Element) == both


class Numbered(Enum):
    RIGHT = 1
    LEFT = 0


def test_an_enum_saved_as_a_number_counts_from_zero(folder):
    def spell(facing):
        return objects_of(
            folder,
            thing(
                1,
                "spell",
                f'<property name="facing" type="int" {facing}/>'
                '<property name="elements" type="int" propertytype="Element" value="2"/>',
            ),
        )[0]

    world, source = World(), spell('propertytype="Facing" value="1"')
    assert world.get(spawn_one(world, THINGS, source), Spell) == Spell(Facing.RIGHT, Element.ICE)
    assert source.properties.read("facing", Facing | None) is Facing.RIGHT
    assert source.properties.read("facing", Numbered) is Numbered.RIGHT
    assert type(source.properties.read("facing", int)) is int
    assert spell('value="1"').properties.read("facing", Facing) is Facing(1)  # a plain number
    with pytest.raises(FileError, match="Facing has 2 members; save the enum as a string"):
        spell('propertytype="Facing" value="2"').properties.read("facing", Facing)


def test_an_enum_in_a_class_counts_from_zero_in_json_too(folder):
    spell = {"name": "spell", "type": "class", "value": {"facing": 1}}
    level = {"width": 1, "height": 1, "tilewidth": 1, "tileheight": 1, "layers": []}
    path = folder.write("map.tmj", json.dumps(level | {"properties": [spell]}))
    assert load_map(path).properties.read("spell", Spell) == Spell(Facing.RIGHT)


def test_a_packed_column_holds_a_reference(folder):
    class Target(Packed):
        entity: I32

    objects = objects_of(folder, thing(8, "a", link("entity", 9)), thing(9, "a", link("entity", 0)))
    world = World()
    first, second = spawn_objects(world, {"a": Prefab(Target(entity=5))}, objects).values()
    assert [world.get(each, Target).entity for each in (first, second)] == [second, 0]
