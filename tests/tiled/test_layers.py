import base64
import gzip
import json
import struct
import zlib

import pytest

from mini_ecs.data import FileError
from mini_ecs.tiled import load_map

NUMBERS = [1, 0, 2147483930, 7]
RAW = struct.pack("<4I", *NUMBERS)


def b64(data):
    return base64.b64encode(data).decode()


def grid(layer):
    return [(column, row, tile.gid, tile.flip_x) for column, row, tile in layer.cells()]


ENCODED = [
    ("csv", "", "\n1,0,\n2147483930,7\n"),
    ("base64", "", b64(RAW)),
    ("base64", "zlib", b64(zlib.compress(RAW))),
    ("base64", "gzip", b64(gzip.compress(RAW, mtime=0))),
]
EXPECTED = [(0, 0, 1, False), (0, 1, 282, True), (1, 1, 7, False)]


@pytest.mark.parametrize(
    "data",
    [
        *(f'<data encoding="{e}" compression="{c}">\n {text}\n</data>' for e, c, text in ENCODED),
        '<data><tile gid="1"/><tile/><tile gid="2147483930"/><tile gid="7"/></data>',
    ],
)
def test_every_tmx_encoding_gives_the_same_cells(folder, data):
    assert grid(folder.load(f'<layer name="A">{data}</layer>').tile_layer("A")) == EXPECTED


@pytest.mark.parametrize(("encoding", "compression", "data"), [("csv", "", NUMBERS), *ENCODED[1:]])
def test_every_json_encoding_gives_the_same_cells(folder, encoding, compression, data):
    size = {"width": 2, "height": 2, "tilewidth": 16, "tileheight": 16}
    layer = {"type": "tilelayer", "encoding": encoding, "compression": compression, "data": data}
    tileset = {"firstgid": 1, "image": "sheet.png", "tilewidth": 16, "tileheight": 16}
    path = folder.write("map.tmj", json.dumps(size | {"tilesets": [tileset], "layers": [layer]}))
    assert grid(load_map(path).layers[0]) == EXPECTED


def test_cells_come_row_by_row_and_agree_with_get(folder):
    numbers = [(index * 7) % 5 for index in range(37 * 19)]
    data = f'<data encoding="csv">{",".join(map(str, numbers))}</data>'
    layer = folder.load(f"<layer>{data}</layer>", width=37, height=19).layers[0]
    assert grid(layer) == [(i % 37, i // 37, n, False) for i, n in enumerate(numbers) if n]
    assert all(layer.get(column, row) is tile for column, row, tile in layer.cells())
    assert [layer.get(0, 0), layer.get(-1, 1), layer.get(37, 1), layer.get(1, 19)] == [None] * 4


def test_groups_keep_their_place_and_pass_on_their_settings(folder):
    level = folder.load(
        """<objectgroup name="A"/><imagelayer name="B"/>
        <group name="G" visible="0" offsetx="8" opacity="0.5" parallaxx="0.5" tintcolor="#ff0080">
         <properties><property name="depth" type="int" value="2"/></properties>
         <objectgroup name="C" offsetx="1"><object x="2" y="3"/></objectgroup>
         <imagelayer name="D" opacity="0.5" parallaxx="0.5" tintcolor="#80ffff"/>
        </group><objectgroup name="E"/>"""
    )
    assert [(each.name, each.visible, each.offset[0]) for each in level.layers] == [
        ("A", True, 0),
        ("B", True, 0),
        ("C", False, 9),
        ("D", False, 8),
        ("E", True, 0),
    ]
    inner = level.layers[3]
    assert (inner.opacity, inner.parallax, inner.tint) == (0.25, (0.25, 1), (128, 0, 128, 255))
    assert (inner.group.name, inner.group.properties["depth"]) == ("G", 2)
    assert level.objects()[0].box == (11, 3, 0, 0)


def test_a_chunk_of_an_infinite_map_is_placed_where_it_says(folder):
    chunk = f'<chunk x="-16" y="-16" width="16" height="16">5{",0" * 254},6</chunk>'
    empty = '<layer><data encoding="csv"/></layer>'
    level = folder.load(f'<layer><data encoding="csv">{chunk}</data></layer>{empty}', infinite=1)
    assert grid(level.layers[0]) == [(-16, -16, 5, False), (-1, -1, 6, False)]
    assert grid(level.layers[1]) == []
    assert level.box == (-256, -256, 256, 256)


def test_chunks_far_apart_cost_only_what_they_hold(folder):
    chunks = "".join(f'<chunk x="{x}" y="{x}" width="1" height="1">1</chunk>' for x in (-3, 10**7))
    level = folder.load(f'<layer><data encoding="csv">{chunks}</data></layer>', infinite=1)
    assert grid(level.layers[0]) == [(-3, -3, 1, False), (10**7, 10**7, 1, False)]


def test_an_old_image_layer_is_placed_by_x_and_y(folder):
    level = folder.load('<imagelayer x="4" y="5"><image source="sheet.png"/></imagelayer>')
    assert level.layers[0].offset == (4, 5)


def test_asking_for_a_layer_suggests_the_nearest_and_refuses_a_repeated_name(folder):
    level = folder.load(
        '<objectgroup name="Things"/><objectgroup name="B"/><objectgroup name="B"/>'
    )
    assert level.object_layer("Things") is level.layers[0]
    with pytest.raises(FileError, match=r"map\.tmx: no object layer .* did you mean 'Things'"):
        level.object_layer("things")
    with pytest.raises(FileError, match="no tile layer is called 'Things'; add one"):
        level.tile_layer("Things")
    with pytest.raises(FileError, match="2 object layers are called 'B'"):
        level.object_layer("B")
