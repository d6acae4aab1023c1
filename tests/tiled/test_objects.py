import enum
import json

import pytest

from mini_ecs.data import FileError
from mini_ecs.tiled import load_map


def properties(*entries):
    return f"<properties>{''.join(f'<property {entry}/>' for entry in entries)}</properties>"


@pytest.mark.parametrize("attribute", ["class", "type"])
def test_class_and_type_are_the_same(folder, attribute):
    level = folder.load(f'<objectgroup><object {attribute}="coin"/><object/></objectgroup>')
    assert [each.class_name for each in level.objects("coin")] == ["coin"]


def test_the_flags_of_a_gid_are_flips(folder):
    tile = folder.object('<object gid="2147483930"/>').tile
    assert (tile.gid, tile.flip_x, tile.flip_y, tile.flip_diagonal) == (282, True, False, False)


def test_a_tile_object_stands_on_its_position(folder):
    found = folder.object('<object gid="1" x="8" y="32"/>')
    assert (found.box, found.pivot, found.center) == ((8, 16, 16, 16), (8, 32), (16, 24))


@pytest.mark.parametrize("shape", ["ellipse", "capsule", "point"])
def test_shapes_are_told_apart(folder, shape):
    assert folder.object(f"<object><{shape}/></object>").shape == shape


@pytest.mark.parametrize("shape", ["polygon", "polyline"])
def test_points_are_on_the_map_and_rotated(folder, shape):
    found = folder.object(
        f'<object x="10" y="20" rotation="90"><{shape} points="0,0 4,-2"/></object>'
    )
    assert (found.shape, found.points, found.box) == (shape, ((10, 20), (12, 24)), (10, 20, 2, 4))


def test_a_box_follows_a_rotation(folder):
    found = folder.object('<object gid="1" x="8" y="32" width="16" height="4" rotation="90"/>')
    assert found.box == (8, 32, 4, 16)


def test_text_has_its_words_and_style(folder):
    text = folder.object('<object><text bold="1" halign="right">a &amp; b</text></object>').text
    assert (text.text, text.bold, text.halign, text.size) == ("a & b", True, "right", 16)


TEMPLATES = {
    "t/coin.tx": '<template><tileset firstgid="1" source="../coins.tsx"/>'
    '<object name="gold" type="coin" gid="2" width="8" height="8">'
    + properties('name="a" type="int" value="1"', 'name="b" type="int" value="2"')
    + "</object></template>",
    "t/coin.tj": json.dumps(
        {
            "type": "template",
            "tileset": {"firstgid": 1, "source": "../coins.tsx"},
            "object": {"name": "gold", "type": "coin", "gid": 2, "width": 8, "height": 8}
            | {"properties": [{"name": "a", "value": 1}, {"name": "b", "value": 2}]},
        }
    ),
}


@pytest.mark.parametrize("listed", [True, False])
@pytest.mark.parametrize("template", TEMPLATES)
def test_an_instance_overrides_its_template_and_shows_its_tile(folder, template, listed):
    image = folder.image("coins.png", 16, 8)
    folder.write(
        "coins.tsx",
        '<tileset tilewidth="8" tileheight="8"><image source="coins.png"/><tile id="1">'
        + properties('name="a" value="tile"', 'name="c" value="tile"')
        + "</tile></tileset>",
    )
    folder.write(template, TEMPLATES[template])
    own = properties('name="b" type="int" value="3"')
    found = folder.object(
        f'<object template="{template}" x="5" y="20" width="4">{own}</object>',
        tilesets='<tileset firstgid="50" source="coins.tsx"/>' * listed,
    )
    assert dict(found.properties) == {"a": 1, "b": 3, "c": "tile"}
    assert (found.name, found.class_name, found.box) == ("gold", "coin", (5, 12, 4, 8))
    assert (found.tile.gid, found.tile.area) == (51 if listed else 2, (8, 0, 8, 8))
    assert found.tile.image.path.samefile(image)


def test_an_instance_keeps_its_templates_shape(folder):
    folder.write("a.tx", '<template><object><polyline points="0,0 3,4"/></object></template>')
    assert folder.object('<object template="a.tx" x="1" y="1"/>').points == ((1, 1), (4, 5))


def test_every_type_of_property_loads(rich_map):
    assert dict(load_map(rich_map).properties) == {
        "title": "Forêt",
        "tone": (16, 32, 48, 128),
        "unset": None,
        "gravity": 9.0,
        "next": rich_map.parent / "art" / "tree.png",
        "boss": 2,
        "dark": True,
        "story": "one\ntwo",
    }


def test_a_property_called_name_is_not_the_name(folder):
    found = folder.object(f'<object name="a">{properties("""name="name" value="b" """)}</object>')
    assert (found.name, found.properties["name"]) == ("a", "b")


def test_class_and_list_properties_are_the_same_in_both_formats(folder):
    members = properties(
        'name="hp" type="int" value="3"', 'name="c" type="color" value="#ff000000"'
    )
    from_tmx = folder.load(
        f'<properties><property name="stats" type="class" propertytype="S">{members}</property>'
        '<property name="none" type="class"/><property name="drops" type="list">'
        '<item type="int" value="1"/><item value="key"/></property></properties>'
    )
    entries = [
        {"name": "stats", "type": "class", "value": {"hp": 3, "c": "#ff000000"}},
        {"name": "none", "type": "class", "value": {}},
        {"name": "drops", "type": "list", "value": [{"type": "int", "value": 1}, {"value": "key"}]},
    ]
    size = {"width": 1, "height": 1, "tilewidth": 1, "tileheight": 1}
    path = folder.write("map.json", json.dumps(size | {"layers": [], "properties": entries}))
    expected = {"stats": {"hp": 3, "c": "#ff000000"}, "none": {}, "drops": (1, "key")}
    assert from_tmx.properties == load_map(path).properties == expected


def test_reading_a_property_checks_its_type_and_names_its_owner(folder):
    class Side(enum.Enum):
        LEFT = "left"

    given = properties('name="speed" type="int" value="3"', 'name="side" value="left"')
    read = folder.object(f'<object id="7">{given}</object>').properties.read
    assert (repr(read("speed", float)), read("side", Side), read("x", int, 5)) == (
        "3.0",
        Side.LEFT,
        5,
    )
    with pytest.raises(
        FileError, match=r"'Things', object 7, property 'side': found 'left'.*number"
    ):
        read("side", float)
    with pytest.raises(FileError, match="'sped' is missing; is 'speed' a misspelling"):
        read("sped", float)
