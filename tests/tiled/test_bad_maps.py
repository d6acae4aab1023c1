import base64
import contextlib
import json
import random
import re
import tracemalloc
import unicodedata
import zlib

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from mini_ecs.data import FileError
from mini_ecs.tiled import load_map
from tests.tiled.contents import contents

reusing_the_folder = settings(
    max_examples=250, suppress_health_check=[HealthCheck.function_scoped_fixture]
)


def layer(text, encoding="csv", compression=""):
    data = f'<data encoding="{encoding}" compression="{compression}">{text}</data>'
    return f'<layer name="A">{data}</layer>'


def packed(data):
    return layer(base64.b64encode(data).decode(), "base64", "zlib")


def things(xml):
    return f'<objectgroup name="Things">{xml}</objectgroup>'


def tileset(inside, more=""):
    return (
        f'<tileset firstgid="900" name="T" tilewidth="8" tileheight="8" {more}>{inside}</tileset>'
    )


IMAGE = '<image source="sheet.png"/>'
BROKEN = {
    layer("AAAA", "base64", "zstd"): "layer 'A': Zstandard.*set Tile Layer Format to CSV",
    layer("1,2,3"): "layer 'A': the data has 3 cells, but width times height is 4",
    layer("1,2,x,4"): "layer 'A', cell 3: found 'x'",
    layer("1,2,-3,4"): "cell 3: found '-3'",
    layer("1,2,3,401"): "layer 'A', column 1, row 1: tile 401 .* 'sheet', which has no such tile",
    layer("!!!!", "base64"): "not valid base64",
    layer("AAAA", "base64"): "ends in the middle of a cell",
    layer("1", "cvs"): "layer 'A', encoding: 'cvs' is not allowed; did you mean 'csv'",
    packed(b"nonsense"): "compressed tile data is damaged",
    packed(zlib.compress(bytes(16))[:-3]): "cut short",
    packed(zlib.compress(bytes(10**7))): "unpacks to more than the 4 cells",
    '<layer name="A"/>': "layer 'A': found None in place of the tile data",
    '<layer width="90000" height="90000"/>': "over the limit of 16,777,216 cells",
    '<layer width="1" height="9000000"/>': "over the limit of 16,777,216 cells",
    '<imagelayer name="A" opactiy="1"/>': "unknown key 'opactiy'; did you mean 'opacity'",
    '<imagelayer name="A" opacity="0,5"/>': "layer 'A', opacity: found '0,5'.* number",
    '<imagelayer tintcolor="red"/>': "tintcolor: found 'red'; write a colour as #RRGGBB",
    '<imagelayer mode="add"/>': "blend mode 'add' .* Normal",
    '<imagelayer><image source="Sheet.pgn"/></imagelayer>': "did you mean 'sheet.png'",
    '<imagelayer><image source="map.tmx"/></imagelayer>': "cannot be read as an image",
    "<imagelayer><image><data>AAAA</data></image></imagelayer>": "embedded images",
    "<objectgrop/>": "line 3: unknown element <objectgrop>; did you mean <objectgroup>",
    "<group>": r"line 4, column \d+: not valid XML \(mismatched tag\)",
    "<group>" * 5000 + "</group>" * 5000: "line 3: nested more than 100 levels",
    things('<object id="4" name="a&#10;b" x="nan"/>'): r"object 4 'a\\nb', x: .*finite",
    things('<object template="gone.tx"/>'): "the template 'gone.tx' is not at",
    things('<object template="map.tmx"/>'): "holds a 'map'; name a Tiled template",
    things('<object><polygon points="0,0 4"/></object>'): r"polygon\[1\]\.y",
    '<properties><property name="n" type="int" value="x"/></properties>': "property 'n': found 'x'",
    '<tileset firstgid="900" source="gone.tsx"/>': "the tileset 'gone.tsx' is not at",
    '<tileset firstgid="1" source="gone.tsx"/>': "another tileset has firstgid 1",
    tileset(f'<tile id="0" x="319" width="2">{IMAGE}</tile>'): "tile 0: its rectangle leaves",
    tileset('<tile id="0"/>'): "tileset 'T', tile 0: it has no image",
    tileset(
        f'{IMAGE}<tile id="0"><animation><frame tileid="9999" duration="1"/></animation></tile>'
    ): "its animation shows tile 9999",
}


@pytest.mark.parametrize("body", BROKEN, ids=BROKEN.values())
def test_an_error_names_the_file_the_place_and_the_fix(folder, body):
    with pytest.raises(FileError, match=rf"map\.tmx: .*{BROKEN[body]}") as caught:
        folder.load(body)
    assert "\n" not in str(caught.value)


@pytest.mark.parametrize("orientation", ["isometric", "hexagonal", "staggered"])
def test_another_orientation_names_the_setting_to_change(folder, orientation):
    with pytest.raises(FileError, match=f"{orientation} maps .* set Orientation to Orthogonal"):
        folder.load(orientation=orientation)


def test_entities_are_refused_but_a_plain_doctype_is_not(folder):
    text = folder.tmx().read_text()
    assert load_map(folder.write("a.tmx", f'<!DOCTYPE map SYSTEM "map.dtd">{text}')).columns == 2
    with pytest.raises(FileError, match="line 1: XML entities are not read"):
        load_map(folder.write("a.tmx", f'<!DOCTYPE map [<!ENTITY a "aaaa">]>{text}'))


def test_templates_cannot_form_a_cycle(folder):
    folder.write("a.tx", '<template><object template="a.tx"/></template>')
    with pytest.raises(FileError, match=r"a\.tx: object: a template cannot use the template"):
        folder.object('<object template="a.tx"/>')
    folder.write(
        "a.tx", '<template><tileset firstgid="1" source="a.tsx"/><object gid="1"/></template>'
    )
    shape = '<tile id="0"><objectgroup><object template="a.tx"/></objectgroup></tile>'
    folder.write("a.tsx", tileset(IMAGE + shape))
    with pytest.raises(FileError, match=r"a\.tsx: tile 0.*collision shape cannot be a tile"):
        folder.object('<object template="a.tx"/>')


def test_what_a_later_tiled_may_add_is_ignored(folder):
    assert len(folder.load('<weather/><objectgroup locked="1" mood="calm"/>', skewx=0).layers) == 1


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "utf-16-be"])
def test_a_map_saved_on_windows_reads_the_same(rich_map, encoding):
    clean = contents(rich_map)
    text = rich_map.read_bytes().decode().replace("art/", "art\\").replace("\n", "\r\n")
    rich_map.write_bytes(f'<?xml version="1.0" encoding="UTF-8"?>{text}'.encode(encoding))
    assert contents(str(rich_map).replace("/", "\\")) == clean


@pytest.mark.parametrize(("stored", "written"), [("NFC", "NFD"), ("NFD", "NFC")])
def test_accents_in_a_path_match_in_either_form(folder, stored, written):
    folder.image(unicodedata.normalize(stored, "forêt/été.png"), 5, 6)
    source = unicodedata.normalize(written, "forêt/été.png")
    assert (
        folder.load(f'<imagelayer><image source="{source}"/></imagelayer>').layers[0].image.width
        == 5
    )


def test_a_file_cut_short_anywhere_is_refused(rich_map):
    for path in (rich_map, rich_map.parent / "oak.tx", rich_map.parent / "art" / "trees.tsx"):
        whole = path.read_bytes()
        for length in range(0, len(whole), 7):
            path.write_bytes(whole[:length])
            with pytest.raises(FileError, match=re.escape(path.name)):
                load_map(rich_map)
        path.write_bytes(whole)


def loads_or_is_refused(path):
    with contextlib.suppress(FileError):
        contents(path)


ODD = ["", "0", "-1", "1.5", "1e400", "nan", "9" * 30, "9" * 5000, "x", "..", "class", "list", "é"]


@reusing_the_folder
@given(st.data())
def test_a_changed_tmx_loads_or_is_refused(rich_map, data):
    path = rich_map.parent / data.draw(st.sampled_from(["map.tmx", "oak.tx", "art/trees.tsx"]))
    whole = path.read_bytes()
    words = list(re.finditer(rb'(?<==")[^"]*|\w+', whole))
    word = data.draw(st.sampled_from(words))
    new = data.draw(
        st.sampled_from(ODD).map(str.encode)
        | st.sampled_from(words).map(re.Match.group)
        | st.binary(max_size=3)
    )
    path.write_bytes(whole[: word.start()] + new + whole[word.end() :])
    try:
        loads_or_is_refused(rich_map)
    finally:
        path.write_bytes(whole)


def json_map():
    properties = [
        {"name": "a", "type": "class", "value": {"b": 1.5}},
        {"name": "c", "type": "list", "value": [{"type": "file", "value": "x"}]},
        {"name": "d", "type": "int", "value": 1},
    ]
    tile = {"id": 0, "animation": [{"tileid": 1, "duration": 5}], "objectgroup": {"objects": [{}]}}
    sheet = {
        "firstgid": 1,
        "image": "sheet.png",
        "tilewidth": 16,
        "tileheight": 16,
        "tiles": [tile],
    }
    objects = [{"id": 1, "gid": 1}, {"polygon": [{"x": 1, "y": 2}]}, {"text": {"text": "a"}}]
    chunk = {"x": 0, "y": 0, "width": 1, "height": 1, "data": [1]}
    layers = [
        {"type": "tilelayer", "name": "A", "data": [1, 2]},
        {"type": "group", "layers": [{"type": "tilelayer", "chunks": [chunk]}]},
        {"type": "objectgroup", "objects": objects},
    ]
    size = {"width": 2, "height": 1, "tilewidth": 16, "tileheight": 16}
    return size | {"properties": properties, "tilesets": [sheet], "layers": layers}


def test_the_json_map_loads_unchanged(folder):
    assert len(load_map(folder.write("map.json", json.dumps(json_map()))).layers) == 3


def slots(node):
    for key, child in node.items() if isinstance(node, dict) else enumerate(node):
        yield node, key
        if isinstance(child, dict | list):
            yield from slots(child)


@reusing_the_folder
@given(
    st.sampled_from(range(len(list(slots(json_map()))))),
    st.sampled_from([*ODD, None, True, -1, 10**400, float("inf"), "\0", "\ud800", [], {}, [[]]])
    | st.integers()
    | st.dictionaries(st.sampled_from(["x", "type", "value", "id"]), st.sampled_from(ODD)),
)
def test_a_changed_json_map_loads_or_is_refused(folder, index, value):
    document = json_map()
    parent, key = list(slots(document))[index]
    parent[key] = value
    loads_or_is_refused(folder.write("map.json", json.dumps(document)))


def test_noise_in_place_of_a_layer_takes_no_more_memory_than_tiles(folder):
    def peak(data):
        path = folder.tmx(layer(base64.b64encode(data).decode(), "base64"), width=600, height=600)
        tracemalloc.start()
        try:
            with contextlib.suppress(FileError):
                load_map(path)
            return tracemalloc.get_traced_memory()[1]
        finally:
            tracemalloc.stop()

    folder.load()  # Builds the schemas, which would count against the first.
    assert peak(random.Random(1).randbytes(4 * 600**2)) < 2 * peak(b"\1\0\0\0" * 600**2)
