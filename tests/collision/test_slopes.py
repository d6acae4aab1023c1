import itertools
import json
import math
import random
from dataclasses import dataclass

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from mini_ecs import World
from mini_ecs.collision import Actor, Box, Contacts, RayHit, Solid, Space, TileGrid, TileShape
from mini_ecs.data import SaveFormat

seeded = settings(derandomize=True, deadline=None, max_examples=100, database=None)
UP = TileShape([(0, 16), (16, 0), (16, 16)])
LEGEND = {
    "_": [TileShape.box(0, 8, 16, 8)],
    "7": [TileShape([(0, 0), (16, 0), (16, 16)])],  # a ceiling that drops to the right
    "J": [TileShape([(12, 16), (16, 0), (16, 16)])],  # too steep to walk on
    "L": [TileShape([(0, 0), (4, 16), (0, 16)])],
    "r": [TileShape(UP.points, one_way=True)],
}


def space_of(*rows, world=None):
    return Space(world or World(), TileGrid.from_text(rows, 16, shapes=LEGEND))


class Hills:
    """Random ground, cut into tiles as a tileset would, with whole tiles beneath it."""

    def __init__(self, seed):
        dice = random.Random(seed)
        self.tile = tile = dice.choice([16, 7.3, 0.1])
        self.shift = shift = dice.choice([0, -9, 100_000])
        self.heights = heights = [0.0]
        solid, shapes = [], {}
        for column in range(shift, shift + 24):
            left = heights[-1]
            right = left + dice.choice([0, 0, 0.25, 0.5, 1, 2, -0.25, -0.5, -1, -2])
            heights.append(right)
            first, last = math.floor(min(left, right)), math.ceil(max(left, right))
            solid += [(column, row) for row in range(last, last + 3)]
            for row in range(first, last):
                ends = (left - row, right - row)
                bends = [(y - ends[0]) / (right - left) for y in (0, 1) if right != left]
                xs = sorted({0, 1, *(x for x in bends if 0 < x < 1)})
                top = [(x, min(max(ends[0] + (right - left) * x, 0), 1)) for x in xs]
                points = [(x * tile, y * tile) for x, y in [*top, (1, 1), (0, 1)]]
                shapes[column, row] = [TileShape(points)]
        self.space = Space(World(), TileGrid(tile, tile, solid=solid, shapes=shapes))
        self.size = tile * dice.choice([1, 0.5, 2, dice.uniform(0.05, 2)]), tile

    def surface(self, box):
        """The highest ground under a box, from the heights alone."""
        left, right = box.x / self.tile - self.shift, box.right / self.tile - self.shift
        places = [left, right, *range(math.ceil(left), math.floor(right) + 1)]
        h = self.heights
        return self.tile * min(h[int(x)] + (h[int(x) + 1] - h[int(x)]) * (x % 1) for x in places)

    def standing(self, column):
        box = Box((self.shift + column) * self.tile, -60 * self.tile, *self.size)
        assert self.space.move(box, 0, 1e6).below
        return box


@seeded
@given(
    st.integers(),
    st.sampled_from([0.125, 0.25, 1, 3]) | st.floats(0.1, 5),
    st.sampled_from([1, -1]),
    st.sampled_from([1e-4, 0.02, 5]),
)
def test_a_box_walks_over_hills_at_full_speed_and_never_leaves_the_ground(seed, pace, way, fall):
    hills = Hills(seed)
    box, dx = hills.standing(1 if way > 0 else 21), way * pace * hills.tile
    for _ in range(int(20 / pace)):
        x = box.x
        left, right, above, below = hills.space.move(box, dx, fall * hills.tile)
        assert below
        assert not left
        assert not right
        assert not above
        assert abs(box.x - x - dx) <= 1e-6
        assert abs(box.bottom - hills.surface(box)) <= 1e-6
        assert hills.space.ground(box)
        assert not hills.space.blocked(box)


@seeded
@given(st.integers(), st.integers(1, 20) | st.floats(1, 20), st.sampled_from([-1, 0, 1]))
def test_a_box_rests_on_a_slope_and_can_jump_from_it(seed, column, way):
    hills = Hills(seed)
    box = hills.standing(column)
    start = box.moved(0, 0)
    for _ in range(3):
        assert hills.space.move(box, 0, 0.3).below
    assert box == start
    assert hills.space.move(box, way * 0.1 * hills.tile, -0.3 * hills.tile) == Contacts()
    assert hills.space.ground(box) is None


@seeded
@given(st.integers(), st.integers(1, 22) | st.floats(1, 22))
def test_a_ray_finds_the_surface_of_hills_even_at_seams(seed, column):
    hills = Hills(seed)
    x = (hills.shift + column) * hills.tile
    hit = hills.space.raycast(x, -60 * hills.tile, 0, 200 * hills.tile)
    assert hit.y == pytest.approx(hills.surface(Box(x, 0, 0, 0)), abs=1e-6, rel=0)
    assert hit.exact_normal[1] < 0


def test_a_ray_reports_a_slopes_normal():
    half = math.sqrt(0.5)
    hit = space_of("/").raycast(-4, 12, 16, 0)
    assert (hit.x, hit.y, hit.fraction) == (4, 12, 0.5)
    assert hit.exact_normal == pytest.approx((-half, -half))
    assert hit.normal == (0, -1)
    assert space_of("7").raycast(4, 20, 0, -20).exact_normal == pytest.approx((-half, half))
    assert space_of("/").raycast(0, 4, 8, 0) is None
    assert space_of("/").raycast(12, 12, 8, 0).normal == (0, 0)
    assert space_of("/").raycast(24, 12, -16, 0).normal == (1, 0)


def test_a_box_that_nothing_presses_down_climbs_but_does_not_follow_the_ground_down():
    box = Box(0, 8, 8, 8)
    assert space_of("./\\.", "####").move(box, 56, 0).below
    assert (box.x, box.bottom) == (56, 0)


def test_a_box_walks_off_the_top_of_a_ramp_into_the_air():
    space, box = space_of("./..", "####"), Box(0, 8, 8, 8)
    space.move(box, 40, 1)
    assert (box.x, box.bottom) == (40, 0)
    assert space.move(box, 1, 1) == Contacts()


def test_the_upright_side_of_a_slope_and_a_half_tile_are_walls():
    for mark in "\\_":
        box = Box(0, 8, 8, 8)
        assert space_of(f".{mark}", "##").move(box, 20, 1).right.left == 16
        assert (box.right, box.bottom) == (16, 16)


def test_a_half_tile_blocks_only_its_half():
    space, box = space_of("_"), Box(2, -20, 8, 8)
    assert space.move(box, 0, 50).below[:4] == (0, 8, 16, 16)
    assert space.move(box, 30, 0) == Contacts()


def test_a_wall_on_a_slope_stops_the_climb():
    box = Box(0, 24, 8, 8)
    contacts = space_of("..#", "./#", "###").move(box, 100, 1)
    assert contacts.right
    assert contacts.below
    assert (box.right, box.bottom) == (32, 16)


def test_a_ceiling_over_a_slope_stops_the_climb():
    box = Box(0, 24, 8, 8)
    contacts = space_of("###", "./#", "###").move(box, 100, 1)
    assert contacts.right
    assert contacts.above
    assert contacts.below
    assert (box.right, box.y) == (24, 16)


def test_a_ceiling_that_drops_faster_than_the_floor_stops_the_box():
    shapes = {(0, 0): LEGEND["7"], (0, 1): [TileShape([(0, 0), (16, 4), (16, 16), (0, 16)])]}
    box = Box(-6, 7, 8, 8)
    contacts = Space(World(), TileGrid(16, 16, shapes=shapes)).move(box, 30, 0)
    assert contacts.right
    assert contacts.above
    assert contacts.below
    assert (box.x, box.y) == pytest.approx((0, 8))


def test_a_seam_in_a_wall_beside_a_slope_is_no_ledge():
    box = Box(24, 8, 8, 8)
    assert space_of("..#", "..#", "./#").move(box, 20, 15).below is None
    box = Box(24, 8, 8, 8)
    assert space_of("..#", ".7#").move(box, 0, 1).below.left == 16


def test_a_sloping_ceiling_stops_a_jump_and_turns_a_flight_aside():
    space, box = space_of("7."), Box(0, 30, 8, 8)
    assert space.move(box, 0, -50).above
    assert (box.x, box.y) == (0, 8)
    assert space.move(box, 20, 0).above
    assert (box.x, box.y) == (20, 16)


def test_a_steep_slope_is_a_wall_that_a_box_slides_down():
    space, box = space_of(".J", "##"), Box(0, 8, 8, 8)
    assert space.move(box, 50, 1).right
    assert (box.right, box.bottom) == (28, 16)
    box = Box(23, -20, 8, 8)
    assert space.move(box, 0, 100).below.top == 16
    assert (box.right, box.bottom) == pytest.approx((28, 16))


def test_a_box_wedged_between_steep_slopes_counts_as_landed():
    box = Box(3, -20, 28, 8)
    assert space_of("LJ").move(box, 0, 100).below
    assert (box.x, box.bottom) == pytest.approx((2, 8))


def test_a_one_way_slope_is_climbed_from_its_foot_and_passed_from_behind():
    space, box = space_of(".r.", "###"), Box(0, 8, 8, 8)
    assert space.move(box, 16, 1).below.one_way
    assert box.bottom == 8
    assert not space.move(box, 0, 20, drop=True).below.one_way
    assert space.move(box, 0, -30) == Contacts()
    box = Box(40, 8, 8, 8)
    assert not space.move(box, -40, 1).left
    assert (box.x, box.bottom) == (0, 16)
    assert space.raycast(24, 15, 0, -20) is None
    assert space.raycast(24, -4, 0, 20).y == 8


def test_a_solid_pushes_an_actor_up_a_slope_without_crushing_it():
    world = World()
    space = space_of("./#", "###", world=world)
    ram = world.spawn(Box(-8, -16, 8, 32), Solid())
    world.spawn(box := Box(2, 8, 8, 8), Actor())
    assert space.move_solid(ram, 16, 0) == []
    assert (box.x, box.bottom) == (16, 8)


def test_a_concave_shape_that_leaves_its_cell_blocks_only_where_it_is():
    arch = [(0, -16), (32, -16), (32, 16), (24, 16), (24, 0), (8, 0), (8, 16), (0, 16)]
    space = Space(World(), TileGrid(16, 16, shapes={(0, 0): [TileShape(arch)]}))
    for x, y in itertools.product(range(-8, 40, 4), range(-24, 24, 4)):
        inside = 0 <= x < 32 and -16 <= y < 16 and not (8 <= x < 24 and y >= 0)
        assert space.blocked(Box(x, y, 4, 4)) == inside


def test_a_shape_that_fills_its_cell_is_a_whole_tile():
    shaped = TileGrid(7.3, 0.1, shapes={(3, 7): [TileShape.box(0, 0, 7.3, 0.1)]})
    whole = TileGrid(7.3, 0.1, solid=[(3, 7)])
    first, second = (Space(World(), grid).raycast(25, 0, 0, 9) for grid in (shaped, whole))
    assert first
    assert first == second


@pytest.mark.parametrize(
    ("make", "error", "message"),
    [
        (lambda: TileShape([(0, 0), (8, 8), (16, 16)]), ValueError, "no area"),
        (lambda: TileShape([]), ValueError, "no area"),
        (lambda: TileShape.box(0, 0, 0, 8), ValueError, "no area"),
        (lambda: TileShape([(0, 0), (8, 8), (8, 0), (0, 8)]), ValueError, "cross"),
        (lambda: TileShape([(0, 0), (8, math.nan), (8, 0)]), ValueError, "finite"),
        (lambda: TileGrid(1, 1, shapes={(0, 0): [TileShape.box(0, 0, 99, 1)]}), ValueError, "64"),
        (lambda: TileGrid(16, 16, shapes={(0, 0): UP}), TypeError, "in a list"),
        (lambda: TileGrid(16, 16, shapes={(0, 0): [Box(0, 0, 1, 1)]}), TypeError, "TileShape"),
    ],
)
def test_unusable_shapes_are_refused(make, error, message):
    with pytest.raises(error, match=message):
        make()


@dataclass
class Sight:
    latest: RayHit | None
    earlier: list[RayHit]


def test_a_hit_on_a_slope_is_saved_and_restored_with_its_direction(tmp_path):
    world, saves = World(), SaveFormat({"sight": Sight})
    space = Space(world, TileGrid.from_text(["/#"], 16))
    hits = [space.raycast(x, -5, 0, 30) for x in (8, 4, 24)]
    entity = world.spawn(Sight(hits[0], hits[1:]))
    before = world.checksum()
    saves.save(world, tmp_path / "save.json")
    saves.load(world, tmp_path / "save.json")
    world.restore(world.snapshot())
    sight = world.get(entity, Sight)
    normals = [hit.exact_normal for hit in (sight.latest, *sight.earlier)]
    assert normals == [pytest.approx((-(0.5**0.5), -(0.5**0.5)))] * 2 + [(0, -1)]
    assert world.checksum() == before


def test_a_hit_on_a_slope_opens_from_a_save_of_format_2(tmp_path):
    obstacle = {"left": 0, "top": 0, "right": 16, "bottom": 16, "one_way": False, "entity": None}
    flat = {"obstacle": obstacle, "x": 8, "y": 8, "fraction": 0.4, "normal": [0, -1]}
    sight = {"latest": {"$type": "SlopeHit", **flat, "direction": [-0.6, -0.8]}, "earlier": [flat]}
    header = {"format": "mini_ecs save", "format_version": 2, "version": 1, "last_id": 1}
    path, world = tmp_path / "save.json", World()
    path.write_text(json.dumps({**header, "entities": [{"id": 1, "components": {"s": sight}}]}))
    SaveFormat({"s": Sight}).load(world, path)
    loaded = world.query(Sight).single()
    assert (loaded.latest.exact_normal, loaded.earlier[0].exact_normal) == ((-0.6, -0.8), (0, -1))


def test_a_mistake_in_a_legend_is_explained():
    with pytest.raises(TypeError, match="'r' has a bare TileShape; put it in a list"):
        TileGrid.from_text(["r"], 16, shapes={"r": UP})
    with pytest.raises(ValueError, match="has '#r'; use one character"):
        TileGrid.from_text(["#"], 16, shapes={"#r": [UP]})
