import random

import pygame
import pytest

from mini_ecs import World
from mini_ecs.collision import Box, Space
from mini_ecs.data import FileError
from mini_ecs.pygame import MapRenderer

HALF = '<object id="1" y="8" width="16" height="8" {}/>'
NOT_ONE_WAY = '<properties><property name="one_way" type="bool" value="false"/></properties>'


def level_of(folder, tile="", *, gid=1, layer="", tileset="", size=(16, 16)):
    return folder.load(
        f'<layer name="ground" {layer}><data encoding="csv">0,0,0,0,{gid},0,0,0,0</data></layer>',
        f'<tileset firstgid="1" name="rock" tilewidth="{size[0]}" tileheight="{size[1]}">'
        f'<image source="sheet.png"/>{tileset}{tile}</tileset>',
        width=3,
        height=3,
    )


def shaped(shapes, more=""):
    return f'<tile id="0" {more}><objectgroup>{shapes}</objectgroup></tile>'


def stops(level, **options):
    """Where a falling box's feet and a rising box's head stop in the middle column."""
    space = Space(World(), level.tile_layer("ground").walls(**options))
    falling, rising = Box(22, -4, 4, 4), Box(22, 48, 4, 4)
    space.move(falling, 0, 48)
    space.move(rising, 0, -48)
    return falling.y + 4, rising.y


@pytest.mark.parametrize(
    ("tile", "layer", "expected"),
    [
        ("", "", (16, 32)),
        ("", 'offsety="-3"', (13, 29)),
        ("", 'offsetx="32"', (48, 0)),
        ("", 'class="one_way"', (16, 0)),
        ('<tile id="0" type="one_way"/>', "", (16, 0)),
        (f'<tile id="0">{NOT_ONE_WAY}</tile>', 'class="one_way"', (16, 32)),
        (shaped(HALF.format("")), "", (24, 32)),
        (shaped(HALF.format('type="one_way"')), "", (24, 0)),
        (shaped(HALF.format(""), 'type="one_way"'), "", (24, 0)),
        (shaped('<object y="16"><polygon points="0,0 16,-16 16,0"/></object>'), "", (22, 32)),
        (shaped('<object y="4" width="16" height="8"><ellipse/></object>'), "", (20, 28)),
        (shaped('<object x="6" y="4" width="40" height="4"><capsule/></object>'), "", (20, 24)),
        (shaped('<object><polyline points="0,2 4,6 16,6"/></object>'), "", (22, 23)),
        (shaped('<object><polyline points="0,2 16,2 16,9 0,9 0.2,2.1"/></object>'), "", (18, 25)),
        (shaped('<object y="5" width="16"/>'), "", (21, 22)),
        (shaped('<object y="7.5" width="16" height="8.5"/>'), "", (23.5, 32)),
        (shaped(HALF.format("") + '<object x="8" y="2" width="0.2" height="0.1"/>'), "", (24, 32)),
        (shaped(HALF.format("") + '<object x="8" y="2"><point/></object>'), "", (24, 32)),
        (shaped('<object x="8" y="2"/>'), "", (16, 32)),
    ],
)
def test_tiles_stop_boxes_at_their_shapes(folder, tile, layer, expected):
    assert stops(level_of(folder, tile, layer=layer)) == pytest.approx(expected, abs=1e-3)


@pytest.mark.parametrize(
    ("tops", "passes"),
    [
        ((0.125, 0.0625, -0.3), True),
        ((0.6, 0.4, 0), True),
        ((8.55, 8.45, 8.2), True),
        ((8.2, 7.9, 7.1), True),
        ((8.4, 8, 7.6), True),
        ((8, 7, 7), False),
    ],
)
def test_shapes_drawn_without_snapping_make_one_floor_but_a_step_stays(folder, tops, passes):
    tiles = "".join(
        f'<tile id="{number}"><objectgroup><object x="0.2" y="{top}" width="15.7" height="7"/>'
        "</objectgroup></tile>"
        for number, top in enumerate(tops)
    )
    level = folder.load(
        '<layer name="ground"><data encoding="csv">1,2,3</data></layer>',
        f'<tileset firstgid="1" tilewidth="16" tileheight="16"><image source="sheet.png"/>{tiles}'
        "</tileset>",
        width=3,
        height=1,
    )
    space, walker = Space(World(), level.tile_layer("ground").walls()), Box(1, -11, 10, 10)
    space.move(walker, 0, 20)
    for _ in range(18):
        space.move(walker, 2, 0.25)
    assert walker.x == (37 if passes else 6)
    assert walker.bottom == pytest.approx(tops[0], abs=0.99)


@pytest.mark.parametrize("kind", ["", "<ellipse/>", "<capsule/>"])
def test_a_shape_of_any_size_and_angle_stays_a_wall_when_its_corners_move(folder, kind):
    dice = random.Random(1)
    for _ in range(60):
        x, y, width, height = (dice.uniform(1, 8) for _ in range(4))
        angle = dice.choice([dice.uniform(-2, 2), dice.uniform(0, 360)])
        box = f'x="{x}" y="{y}" width="{width}" height="{height}" rotation="{angle}"'
        layer = level_of(folder, shaped(f"<object {box}>{kind}</object>")).tile_layer("ground")
        middle_x, middle_y = layer.get(1, 1).shapes[0].center
        assert Space(World(), layer.walls()).blocked(Box(15 + middle_x, 15 + middle_y, 2, 2))


def test_tiles_without_shapes_can_be_scenery(folder):
    assert stops(level_of(folder), shapeless="empty") == (48, 0)
    assert stops(level_of(folder, shaped(HALF.format(""))), shapeless="empty") == (24, 32)


@pytest.mark.parametrize("flips", range(8))
@pytest.mark.parametrize("size", [(16, 16), (12, 24)])
def test_a_shape_is_where_its_tile_is_drawn(folder, flips, size):
    sheet = pygame.Surface(size, pygame.SRCALPHA)
    sheet.fill("red", (1, 2, 4, 9))
    sheet.fill("red", (1, 2, 9, 3))
    pygame.image.save(sheet, folder.path / "sheet.png")
    level = level_of(
        folder,
        shaped('<object x="1" y="2"><polygon points="0,0 9,0 9,3 4,3 4,9 0,9"/></object>'),
        gid=1 + (flips << 29),
        layer='offsetx="-5" offsety="3"',
        tileset='<tileoffset x="2" y="-1"/>',
        size=size,
    )
    screen = pygame.Surface((48, 48))
    MapRenderer(level).draw(screen)
    space = Space(World(), level.tile_layer("ground").walls())
    pixels = [(x, y) for x in range(48) for y in range(48)]
    blocked = [(x, y) for x, y in pixels if space.blocked(Box(x + 0.25, y + 0.25, 0.5, 0.5))]
    assert len(blocked) == 51
    assert blocked == [at for at in pixels if screen.get_at(at).r]


@pytest.mark.parametrize(
    ("shape", "message"),
    [
        ('<object id="3"><polygon points="0,0 8,8 8,0 0,8"/></object>', "has edges that cross"),
        ('<object id="3" x="9000" width="4" height="4"/>', "reaches over 64 cells"),
    ],
)
def test_a_shape_that_cannot_be_a_wall_names_its_tile(folder, shape, message):
    where = "layer 'ground', column 1, row 1, tile 0 of the tileset 'rock': its collision shape 3"
    with pytest.raises(FileError, match=f"{where} {message}"):
        stops(level_of(folder, shaped(shape)))


def test_a_layer_with_parallax_has_no_walls(folder):
    with pytest.raises(FileError, match="layer 'ground': a layer with parallax"):
        stops(level_of(folder, layer='parallaxx="0.5"'))
