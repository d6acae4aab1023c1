import itertools
import math
import random
import subprocess
import sys
import tracemalloc
from dataclasses import dataclass

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from mini_ecs import F32, U8, Entity, MissingComponentError, Packed, StaleChunkError, World
from mini_ecs.collision import (
    Actor,
    Box,
    Crowd,
    OverlapBegan,
    PackedBox,
    Sensor,
    Solid,
    Space,
    TileGrid,
    TileShape,
    detect_overlaps,
)
from mini_ecs.data import SaveFormat

seeded = settings(derandomize=True, deadline=None, max_examples=60, database=None)
places = st.integers(-50, 50) | st.floats(-50, 50) | st.sampled_from([-1e11, 1e11])
sizes = st.integers(0, 40) | st.floats(0, 40) | st.just(1e12)
boxes = st.lists(st.builds(Box, places, places, sizes, sizes), max_size=25)


class Enemy(Packed):
    speed: F32
    health: U8


@dataclass(frozen=True)
class Bullet: ...


@dataclass(frozen=True)
class Elite: ...


def spawn_mixed(world, placed, *components):
    """Spread boxes over two chunks and plain components."""
    for number, box in enumerate(placed):
        kind = Box if number % 3 == 1 else PackedBox
        extra = [Elite()] if number % 3 == 2 else []
        world.spawn(kind(box.x, box.y, box.width, box.height), *components, *extra)


def boxes_of(world, crowd):
    found = [world.try_get(e, PackedBox) or world.get(e, Box) for e in crowd.entities.tolist()]
    return [Box(box.x, box.y, box.width, box.height) for box in found]


def listed(pairs):
    return list(zip(*(rows.tolist() for rows in pairs), strict=True))


def limited(pairs, limit):
    groups = itertools.groupby(pairs, key=lambda pair: pair[0])
    return [pair for _, group in groups for pair in itertools.islice(group, limit)]


def test_a_small_game_loads_no_numpy():
    code = (
        "import sys, mini_ecs, mini_ecs.collision as c\n"
        "world = mini_ecs.World()\n"
        "lift = world.spawn(c.Box(0, 0, 1, 1), c.Solid(), c.Sensor())\n"
        "c.Space(world).move_solid(lift, 1, 1)\n"
        "c.detect_overlaps(world)\n"
        "assert 'numpy' not in sys.modules"
    )
    subprocess.run([sys.executable, "-c", code], check=True)


@pytest.fixture(scope="module", params=["as shipped", "with no shortcut for a few"])
def either_path(request):
    with pytest.MonkeyPatch.context() as patch:
        if request.param != "as shipped":
            patch.setattr("mini_ecs.collision._bulk_pairs._FEW_PAIRS", -1)
        yield


@pytest.mark.usefixtures("either_path")
@seeded
@given(boxes, boxes, st.sampled_from([None, 1, 3]))
def test_pairs_are_those_of_a_full_scan_in_spawn_order(ours, theirs, limit):
    world = World()
    spawn_mixed(world, ours, Bullet())
    spawn_mixed(world, theirs, Enemy(1, 1))
    bullets, enemies = Crowd(world, Bullet), Crowd(world, Enemy)
    within = itertools.combinations(range(len(ours)), 2)
    expected = [(a, b) for a, b in within if ours[a].overlaps(ours[b])]
    assert listed(bullets.pairs(limit=limit)) == limited(expected, limit)
    between = itertools.product(range(len(ours)), range(len(theirs)))
    expected = [(a, b) for a, b in between if ours[a].overlaps(theirs[b])]
    assert listed(bullets.pairs(enemies, limit=limit)) == limited(expected, limit)
    for box in theirs[:2]:
        assert bullets.overlaps(box).tolist() == [each.overlaps(box) for each in ours]


@pytest.mark.parametrize("limit", [None, 2])
def test_a_pile_larger_than_one_batch_gives_every_pair(limit):
    world = World()
    world.spawn_many(500, PackedBox(0, 0, 8, 8))
    expected = list(itertools.combinations(range(500), 2))
    assert listed(Crowd(world).pairs(limit=limit)) == limited(expected, limit)


@settings(seeded, max_examples=80)
@given(st.integers(), st.booleans(), st.booleans())
def test_a_crowd_moves_exactly_as_its_members_would_one_by_one(seed, slopes, solids):
    dice, world = random.Random(seed), World()
    tile, shift = dice.choice([16, 7.3, 0.1]), dice.choice([0, -5, 1_000_000])
    kinds = [
        [TileShape.box(0, tile / 2, tile, tile / 2)],
        [TileShape.box(0, 0, tile, tile / 4, one_way=True), TileShape.box(0, 0, tile / 4, tile)],
        [TileShape.box(-tile / 2, -tile, tile, tile * 1.5)],
        *[[TileShape([(0, tile), (tile, 0), (tile, tile)])]] * slopes,
    ]
    cells = list(itertools.product(range(shift, shift + 12), repeat=2))
    shapes = {cell: dice.choice(kinds) for cell in dice.sample(cells, 15)}
    whole = {"solid": dice.sample(cells, 25), "one_way": dice.sample(cells, 15)}
    space = Space(world, TileGrid(tile, tile, shapes=shapes, **whole))

    def some_box():
        x, y = (shift + dice.choice([dice.randrange(12), dice.uniform(-2, 14)]) for _ in "xy")
        width, height = (dice.choice([1, 0.5, dice.uniform(0.02, 2)]) for _ in "wh")
        return Box(x * tile, y * tile, width * tile, height * tile)

    def some_motion():
        return tile * dice.choice([0, 1, -1, 0.5, dice.uniform(-2, 2), dice.uniform(-20, 20), 1e-7])

    for _ in range(6 * solids):
        world.spawn(some_box(), Solid(dice.random() < 0.3))
    expected = [some_box() for _ in range(40)]
    spawn_mixed(world, expected, Bullet())
    crowd = Crowd(world, Bullet)
    for _ in range(5):
        moves = [(some_motion(), some_motion(), dice.random() < 0.2) for _ in expected]
        dx, dy, drop = zip(*moves, strict=True)
        contacts = crowd.move(space, dx, dy, drop=drop)
        stopped = [
            [side is not None for side in space.move(box, across, down, drop=through)]
            for box, (across, down, through) in zip(expected, moves, strict=True)
        ]
        assert boxes_of(world, crowd) == expected
        assert np.transpose(contacts).tolist() == stopped
        assert contacts.any_side.tolist() == [any(sides) for sides in stopped]


@pytest.mark.parametrize("cells", [[], [(1, 0)], [(1, 0), (50_000, 50_000)]])
def test_a_crowd_is_stopped_on_a_grid_of_any_span(cells):
    world = World()
    world.spawn_many(40, PackedBox(0, 0, 8, 8))
    contacts = Crowd(world).move(Space(world, TileGrid(16, 16, solid=cells)), 12, 0)
    assert contacts.right.tolist() == [bool(cells)] * 40
    assert Crowd(world)[PackedBox.x].tolist() == [8 if cells else 12] * 40


def test_members_that_are_solid_move_in_turn():
    world = World()
    front, back = Box(10, 0, 8, 8), Box(0, 0, 8, 8)
    world.spawn(back, Solid())
    world.spawn(front, Solid())
    assert Crowd(world).move(Space(world), 5, 0).right.tolist() == [True, False]
    assert (back.x, front.x) == (2, 15)


def test_two_boxes_are_pushed_equally_apart_and_a_third_stays():
    world = World()
    spawn_mixed(world, [Box(0, 0, 8, 8), Box(6, 0, 8, 8), Box(50, 0, 8, 8)])
    crowd = Crowd(world)
    crowd.push_apart(None, strength=0.5)
    assert [box.x for box in boxes_of(world, crowd)] == pytest.approx([-0.5, 6.5, 50], abs=0.01)


def test_a_pile_on_one_spot_spreads_out_and_stays_inside_the_walls():
    world = World()
    space = Space(world, TileGrid.from_text(["#####", "#...#", "#...#", "#...#", "#####"], 64))
    world.spawn_many(60, PackedBox(64, 64, 8, 8))
    crowd = Crowd(world)
    for _ in range(500):
        before = np.array(crowd.centers())
        crowd.push_apart(space)
        assert np.hypot(*(crowd.centers() - before)).max() <= 4 + 1e-9
    placed = boxes_of(world, crowd)
    assert all(64 <= box.x <= 248 and 64 <= box.y <= 248 for box in placed)
    cores = [Box(box.x + 0.5, box.y + 0.5, 7, 7) for box in placed]
    assert not any(a.overlaps(b) for a, b in itertools.combinations(cores, 2))


def test_a_crowd_that_chases_one_point_gathers_there_without_collapsing():
    world, dice = World(), np.random.default_rng(1)
    new = world.spawn_many(600, PackedBox(0, 0, 10, 10))
    new[PackedBox.x], new[PackedBox.y] = dice.uniform(-250, 250, (2, 600))
    crowd = Crowd(world)
    for _ in range(300):
        x, y = crowd.centers()
        pace = 1.5 / np.maximum(np.hypot(x, y), 1)
        crowd.move(None, -x * pace, -y * pace, keep_apart=True)
    # Side by side, they would fill a circle of radius 138.
    assert 105 < np.hypot(*crowd.centers()).max() < 160
    assert len(crowd.pairs()[0]) < 5 * 600


def test_keeping_apart_does_not_slow_a_member_that_overlaps_nobody():
    world = World()
    crowd = enemies_in(world, 2)
    crowd.move(Space(world), [3, 0], 1, keep_apart=True)
    assert boxes_of(world, crowd) == [Box(3, 1, 8, 8), Box(20, 1, 8, 8)]


def test_pushing_a_huge_pile_takes_little_memory():
    world = World()
    world.spawn_many(20_000, PackedBox(0, 0, 8, 8))  # 200 million pairs
    crowd = Crowd(world)
    tracemalloc.start()
    crowd.push_apart(None)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 30e6
    assert np.count_nonzero(crowd[PackedBox.x]) == 20_000


def test_results_depend_neither_on_chunks_nor_on_a_restore():
    dice = random.Random(1)
    placed = [Box(dice.uniform(0, 30), dice.uniform(0, 30), 8, 8) for _ in range(300)]
    mixed, uniform = World(), World()
    spawn_mixed(mixed, placed)
    for box in placed:
        uniform.spawn(PackedBox(box.x, box.y, 8, 8))

    def run(world):
        crowd = Crowd(world)
        for _ in range(5):
            crowd.push_apart(None)
        return boxes_of(world, crowd), listed(crowd.pairs())

    start = mixed.snapshot()
    first = run(mixed)
    mixed.restore(start)
    assert run(mixed) == first == run(uniform)


def test_a_crowd_goes_on_the_same_after_a_save_and_a_load(tmp_path):
    saves = SaveFormat({"packed": PackedBox, "box": Box, "elite": Elite})
    world, loaded = World(), World()
    spawn_mixed(world, [Box(number % 7, number % 5, 8, 8) for number in range(60)])
    Crowd(world).push_apart(None)
    saves.save(world, tmp_path / "crowd.json")
    saves.load(loaded, tmp_path / "crowd.json")
    for each in (world, loaded):
        Crowd(each).move(Space(each), 1, 0, keep_apart=True)
    assert loaded.checksum() == world.checksum()


def enemies_in(world, count=6):
    spawn_mixed(world, [Box(20 * number, 0, 8, 8) for number in range(count)], Enemy(1, 10))
    return Crowd(world, Enemy)


def test_fields_are_read_and_written_in_spawn_order_across_chunks():
    world = World()
    crowd = enemies_in(world)
    crowd[Enemy.health] -= np.arange(6)
    assert [enemy.health for enemy in world.query(Enemy)] == [10, 9, 8, 7, 6, 5]
    crowd[Enemy.speed] = 3
    assert crowd[Enemy.speed].tolist() == [3] * 6
    assert crowd[Enemy.speed].dtype == np.float32
    assert type(crowd[Enemy.speed] * 2) is type(crowd[Enemy.speed].copy()) is np.ndarray
    assert Crowd(world, Enemy, without=[Elite]).entities.tolist() == [1, 2, 4, 5]


def test_a_field_needs_every_member_to_hold_its_class_but_not_to_be_named():
    world = World()
    enemies_in(world)
    assert Crowd(world)[Enemy.health].tolist() == [10] * 6
    world.spawn(PackedBox(0, 0, 1, 1))
    with pytest.raises(MissingComponentError, match="some members have no Enemy"):
        Crowd(world)[Enemy.health] = 0
    assert [enemy.health for enemy in world.query(Enemy)] == [10] * 6


def test_a_write_to_some_rows_reaches_the_field():
    crowd = enemies_in(World())
    crowd[Enemy.health][[0, 1]] = 0
    crowd[Enemy.health][crowd[Enemy.health] == 0] += 2
    np.subtract.at(crowd[Enemy.health], [2, 2], 1)
    assert crowd[Enemy.health].tolist() == [2, 2, 8, 10, 10, 10]
    with pytest.raises(ValueError, match="cannot hold -1"):
        np.subtract.at(crowd[Enemy.health], [0], 3)
    with pytest.raises(TypeError, match="Round or convert"):
        crowd[Enemy.health][0] = 1.5
    with pytest.raises(ValueError, match="read-only"):
        crowd[Enemy.health].fill(0)


def test_a_field_works_as_an_array_and_arithmetic_on_a_variable_leaves_it_alone():
    crowd = enemies_in(World())
    speed, health = crowd[Enemy.speed], crowd[Enemy.health]
    speed *= 3
    speed += health
    assert np.where(speed == 13, health, 0).sum() == sum(health) == np.mean(health) * len(health)
    assert np.arange(11)[health].tolist() == np.clip(health, 0, 99).tolist() == [10] * 6
    assert np.stack([health, crowd[Enemy.speed]]).tolist() == [[10] * 6, [1] * 6]


def test_a_write_that_does_not_fit_is_refused_whole():
    crowd = enemies_in(World())
    with pytest.raises(ValueError, match="cannot hold -1"):
        crowd[Enemy.health] = [1, 1, 1, 1, 1, -1]
    assert crowd[Enemy.health].tolist() == [10] * 6


def test_despawning_takes_a_mask_or_repeated_rows_and_owned_members():
    world = World()
    enemies_in(world)
    world.spawn(PackedBox(0, 0, 1, 1), Enemy(1, 1), owner=Entity(1))
    crowd = Crowd(world, Enemy)
    crowd.despawn(np.array([6, 0, 0]))
    crowd.despawn(crowd.centers()[0] > 70)
    assert crowd.entities.tolist() == list(world.query(Entity)) == [2, 3, 4]


@pytest.mark.parametrize("gone", [1, 2, 3])
@pytest.mark.parametrize("replaced", [False, True])
def test_a_crowd_whose_members_changed_is_refused(gone, replaced):
    world = World()
    crowd = enemies_in(world)
    world.despawn(Entity(gone))
    if replaced:
        world.spawn(PackedBox(0, 0, 1, 1), Enemy(1, 1))
    for use in (crowd.pairs, lambda: crowd[Enemy.speed], lambda: crowd.move(None, 1, 1)):
        with pytest.raises(StaleChunkError, match="Make a new Crowd"):
            use()


def test_an_empty_crowd_does_nothing():
    world = World()
    crowd = Crowd(world, Enemy)
    crowd[Enemy.health] -= 1
    crowd.push_apart(Space(world))
    crowd.despawn(crowd.pairs(crowd)[0])
    assert crowd.move(Space(world), 1, crowd[Enemy.speed]).any_side.tolist() == []


@pytest.mark.parametrize(
    ("call", "error", "message"),
    [
        (lambda c: c.move(None, [1, 2], 0), ValueError, "one for each of the 6"),
        (lambda c: c.move(None, 1, [0, 0, math.nan, 0, 0, 0]), ValueError, "motion of entity 3"),
        (lambda c: c.push_apart(None, strength=2), ValueError, "0 to 1"),
        (lambda c: c.pairs(limit=0), ValueError, "1 or more"),
        (lambda c: c.despawn(np.array([6])), ValueError, "row numbers below"),
        (lambda c: c.despawn(np.array([True])), ValueError, "one bool for each"),
        (lambda c: c["speed"], TypeError, "field of a packed class"),
        (lambda c: c[PackedBox.x], MissingComponentError, "PackedBox"),
        (lambda c: Crowd(c), TypeError, "not a World"),
    ],
)
def test_unusable_arguments_are_refused_and_change_nothing(call, error, message):
    world = World()
    crowd = enemies_in(world)
    before = world.checksum()
    with pytest.raises(error, match=message):
        call(crowd)
    assert world.checksum() == before


def test_an_unusable_box_is_named():
    world = World()
    world.spawn(box := Box(0, 0, 0, 1))
    with pytest.raises(ValueError, match=r"entity 1: .* too thin"):
        Crowd(world).move(None, 1, 1)
    box.x = math.inf
    with pytest.raises(ValueError, match=r"entity 1: .*finite position"):
        Crowd(world).pairs()


def test_packed_boxes_are_sensed_and_carried():
    world = World()
    began = world.reader(OverlapBegan)
    rider = world.spawn(PackedBox(0, 0, 8, 8), Actor(), Sensor())
    lift = world.spawn(Box(0, 8, 16, 4), Solid())
    zone = world.spawn(Box(0, -9, 8, 8), Sensor())
    Space(world).move_solid(lift, 0, -2)
    detect_overlaps(world)
    assert list(began) == [OverlapBegan(rider, zone), OverlapBegan(zone, rider)]


@pytest.mark.parametrize("count", [2, 40])
def test_a_packed_solid_stops_a_crowd_and_carries_an_actor(count):
    world = World()
    space = Space(world)
    wall = Entity(int(world.spawn_many(1, PackedBox(20, 0, 10, 10), Solid()).entities[0]))
    world.spawn_many(count, PackedBox(0, 0, 4, 4), Bullet())
    bullets = Crowd(world, Bullet)
    assert bullets.move(space, 30, 0).right.all()
    assert not bullets.move(space, 30, 0, through={wall}).right.any()
    assert bullets[PackedBox.x].tolist() == [46] * count
    world.spawn(rider := Box(20, -4, 4, 4), Actor())
    space.move_solid(wall, 3, -2)
    assert (rider.x, rider.y, world.get(wall, PackedBox).x) == (23, -6, 23)


def test_a_box_for_a_crowd_or_a_grid_for_a_space_is_explained():
    crowd = Crowd(World())
    with pytest.raises(TypeError, match="For one box, use overlaps"):
        crowd.pairs(Box(0, 0, 1, 1))
    with pytest.raises(TypeError, match=r"Crowd\.move: .* is not a Space"):
        crowd.move(TileGrid(8, 8), 1, 1)
