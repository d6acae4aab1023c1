from dataclasses import dataclass

import pytest

from mini_ecs import World
from mini_ecs.data import FileError, Prefab
from mini_ecs.tiled import spawn_object


@dataclass
class Walk:
    speed: float = 1.0
    turns: bool = False


@dataclass
class Spin:
    speed: float = 2.0


PREFABS = {"crab": Prefab(Walk(), Spin())}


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
    entity = spawn_object(world, PREFABS, source, Walk(speed=3), ignore=["note"])
    assert world.components(entity) == (Spin(5), Walk(3, True))
    assert world.components(spawn_object(world, PREFABS, crab(folder))) == (Spin(), Walk())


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
        spawn_object(world, PREFABS, crab(folder, *properties, class_name=class_name))
    assert len(world) == 0
