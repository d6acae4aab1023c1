"""A map in a component counts by what it holds, so that a replay plays on another machine."""

import shutil
from dataclasses import dataclass

import pytest

from mini_ecs import Loop, Scope, World
from mini_ecs.tiled import load_map

LEVEL = """
<layer name="Walls" width="2" height="2"><data encoding="csv">1,0,0,2</data></layer>
<imagelayer name="Sky"><image source="sheet.png"/></imagelayer>
<objectgroup name="Things"><object id="1" gid="3" x="8" y="8"><properties>
 <property name="music" type="file" value="tune.ogg"/><property name="health" type="int" value="3"/>
</properties></object></objectgroup>
"""
PARTS = {
    "map": lambda level: level,
    "object": lambda level: level.objects()[0],
    "properties": lambda level: level.objects()[0].properties,
    "tile": lambda level: level.tile_layer("Walls").get(0, 0),
}


@dataclass
class Holder:
    held: object


def checksums(held):
    with Scope(), Loop(World()) as loop:
        loop.world.spawn(Holder(held))
        return loop.world.checksum(), loop.checksum()


@pytest.mark.parametrize("part", PARTS.values(), ids=PARTS)
def test_the_folder_does_not_count(folder, tmp_path_factory, part):
    here = folder.load(LEVEL)
    elsewhere = shutil.copytree(folder.path, tmp_path_factory.mktemp("player") / "game")
    assert checksums(part(load_map(elsewhere / "map.tmx"))) == checksums(part(here))


def test_looking_up_a_tile_changes_nothing(folder):
    level = folder.load(LEVEL)
    before = checksums(level)
    assert level.tilesets[0].tiles[7].id == 7
    assert checksums(level) == before


@pytest.mark.parametrize(
    "edit", [("1,0,0,2", "1,0,2,2"), ('value="3"', 'value="4"'), ("tune", "x")]
)
def test_an_edit_counts(folder, edit):
    before, after = checksums(folder.load(LEVEL)), checksums(folder.load(LEVEL.replace(*edit)))
    assert set(before).isdisjoint(after)
