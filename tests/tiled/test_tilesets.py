import json

import pygame
import pytest

from mini_ecs.data import FileError
from mini_ecs.tiled import load_map


def embedded(inside, more=""):
    return f'<tileset firstgid="1" tilewidth="16" tileheight="16" {more}>{inside}</tileset>'


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.tsx", '<tileset tilewidth="8" tileheight="8"><image source="img/a.png"/></tileset>'),
        ("a.tsj", '{"type": "tileset", "tilewidth": 8, "tileheight": 8, "image": "img/a.png"}'),
    ],
)
def test_an_external_tilesets_paths_are_relative_to_its_own_file(folder, name, content):
    image = folder.image("sets/img/a.png", 24, 8)
    folder.write(f"sets/{name}", content)
    (tileset,) = folder.load(tilesets=f'<tileset firstgid="1" source="sets/{name}"/>').tilesets
    assert [tile.image.path for tile in tileset.tiles.values()] == [image] * 3


@pytest.mark.parametrize("suffix", ["png", "bmp", "jpg", "tga"])
def test_an_image_is_measured_when_the_file_gives_no_size_or_a_stale_one(folder, suffix):
    pygame.image.save(pygame.Surface((48, 32)), folder.path / f"a.{suffix}")
    for size in ("", 'width="16" height="16"'):
        (tileset,) = folder.load(tilesets=embedded(f'<image source="a.{suffix}" {size}/>')).tilesets
        assert (len(tileset.tiles), tileset.tiles[4].area) == (6, (16, 16, 16, 16))


def test_an_image_that_was_edited_is_measured_again(folder):
    for width in (32, 48):
        folder.image("sheet.png", width, 16)
        assert len(folder.load().tilesets[0].tiles) == width // 16


def test_margin_and_spacing_move_the_tiles(folder):
    folder.image("a.png", 37, 37)
    tilesets = embedded('<image source="a.png" trans="ff00ff"/>', 'margin="3" spacing="2"')
    tiles = folder.load(tilesets=tilesets).tilesets[0].tiles
    assert [tile.area[:2] for tile in tiles.values()] == [(3, 3), (21, 3), (3, 21), (21, 21)]
    assert tiles[0].image.color_key == (255, 0, 255, 255)


def test_a_collection_has_gaps_and_cut_tiles(folder):
    image = '<image source="sheet.png"/>'
    tiles = (
        f'<tile id="9" x="1" y="2" width="3" height="4">{image}</tile><tile id="2">{image}</tile>'
    )
    (tileset,) = folder.load(tilesets=embedded(tiles)).tilesets
    areas = {tile_id: tile.area for tile_id, tile in tileset.tiles.items()}
    assert areas == {2: (0, 0, 320, 320), 9: (1, 2, 3, 4)}


def test_a_tile_has_its_class_properties_frames_and_shapes(rich_map):
    level = load_map(rich_map)
    tile = level.tile_layer("Ground").get(1, 1)
    assert (tile.class_name, dict(tile.properties), tile.frames) == (
        "tree",
        {"age": 9},
        ((3, 100),),
    )
    assert [shape.box for shape in tile.shapes] == [(5, 30, 10, 10)]
    oak = level.objects("tree")[0]
    assert (oak.tile, oak.box) == (tile, (0, 10, 20, 40))


def test_json_from_before_tiled_1_2_loads(folder):
    tileset = {"firstgid": 1, "image": "sheet.png", "tilewidth": 16, "tileheight": 16} | {
        "tiles": {"1": {"type": "lava"}},
        "tileproperties": {"1": {"heat": "2"}, "2": {"solid": True}},
        "tilepropertytypes": {"1": {"heat": "int"}},
    }
    size = {"width": 1, "height": 1, "tilewidth": 16, "tileheight": 16}
    old = {"tilesets": [tileset], "layers": [], "properties": {"title": "Old"}}
    level = load_map(folder.write("map.json", json.dumps(size | old)))
    tiles = level.tilesets[0].tiles
    assert (tiles[1].class_name, tiles[1].properties["heat"]) == ("lava", 2)
    assert (tiles[2].properties["solid"], level.properties["title"]) == (True, "Old")


def one_tile(gid):
    return f'<layer name="A"><data encoding="csv">{gid},0,0,0</data></layer>'


def test_an_empty_tileset_shares_its_firstgid_with_the_next(folder):
    tilesets = (
        '<tileset firstgid="1" name="empty"/><tileset firstgid="1" name="full" tilewidth="16" '
        'tileheight="16"><image source="sheet.png"/></tileset>'
    )
    assert folder.load(one_tile(1), tilesets).tile_layer("A").get(0, 0).tileset.name == "full"


@pytest.mark.parametrize("gid", [2, 3, 9])
def test_a_missing_image_stops_only_a_map_that_uses_it(folder, gid):
    tilesets = (
        '<tileset firstgid="1"><tile id="0"><image source="sheet.png"/></tile>'
        '<tile id="1"><image source="gone.png"/></tile><tile id="2"><image source="sheet.png"/>'
        '<animation><frame tileid="1" duration="9"/></animation></tile></tileset>'
        '<tileset firstgid="9" tilewidth="8" tileheight="8"><image source="gone.png"/>'
        '<tile id="0" type="rock"/></tileset>'
    )
    with pytest.warns(UserWarning, match=r"'gone\.png' is not at .*does not use it.*1 more"):
        level = folder.load(one_tile(1), tilesets)
    assert [list(each.tiles) for each in level.tilesets] == [[0], []]
    with pytest.raises(FileError, match=r"'gone\.png' is not at"):
        folder.load(one_tile(gid), tilesets)


def test_a_tile_takes_the_properties_of_its_group_of_shapes(folder):
    tilesets = (
        '<tileset firstgid="1"><tile id="0"><image source="sheet.png"/><objectgroup><properties>'
        '<property name="a" value="b"/></properties></objectgroup></tile></tileset>'
    )
    assert folder.load(one_tile(1), tilesets).tile_layer("A").get(0, 0).properties == {"a": "b"}
