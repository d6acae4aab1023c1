"""A sensor hears what passes through it between two looks, and nothing that did not."""

import random

import pytest

from mini_ecs import Fixed, Loop, Systems, World, on_event
from mini_ecs.collision import (
    Actor,
    Box,
    Crowd,
    OverlapBegan,
    OverlapEnded,
    PackedBox,
    Sensor,
    Solid,
    Space,
    TileGrid,
    detect_overlaps,
)


@pytest.fixture(autouse=True, params=["pair by pair", "in bulk"])
def either_search(request, monkeypatch):
    if request.param == "in bulk":
        monkeypatch.setattr("mini_ecs.collision._touches._FEW_PAIRS", -1)


def heard(world):
    began = world.reader(OverlapBegan)
    detect_overlaps(world)
    return [(event.sensor, event.other) for event in began]


@pytest.mark.parametrize("kind", [Box, PackedBox])
@pytest.mark.parametrize(
    "moves", [[(30, 0)], [(1, 0)] * 30, [(30, 0), (-30, 0)], [(30, 0), (0, 90)]]
)
def test_a_pass_begins_at_one_look_and_ends_at_the_next(kind, moves):
    world = World()
    space, ended = Space(world), world.reader(OverlapEnded)
    gate, bullet = world.spawn(Box(10, 0, 4, 16), Sensor()), world.spawn(kind(0, 4, 2, 2))
    for move in moves:
        space.move(world.get(bullet, kind), *move)
    assert (heard(world), list(ended)) == ([(gate, bullet)], [])
    assert (heard(world), list(ended)) == ([], [OverlapEnded(gate, bullet)])


def test_a_fast_sensor_hears_what_it_passes_as_far_as_the_wall():
    world = World()
    space = Space(world, TileGrid.from_text(["..#."], 16))
    bullet = world.spawn(box := Box(0, 4, 2, 2), Sensor())
    near, _ = world.spawn(Box(10, 0, 4, 16)), world.spawn(Box(50, 0, 4, 16))
    space.move(box, 100, 0)
    assert heard(world) == [(bullet, near)]


def test_a_jump_a_probe_and_an_undone_move_are_not_heard():
    world = World()
    space = Space(world)
    world.spawn(Box(10, 0, 4, 16), Sensor())
    world.spawn(box := Box(0, 4, 2, 2))
    before = world.snapshot()
    space.move(box.moved(0, 0), 30, 0)
    space.move(box, 1, 0)
    box.x = 30
    space.move(box, 1, 0)
    assert heard(world) == []
    space.move(box, -30, 0)
    world.restore(before)
    assert heard(world) == []


@pytest.mark.parametrize(("speed", "meet"), [(50, False), (-50, True)])
def test_boxes_that_both_move_meet_head_on_but_not_in_a_chase(speed, meet):
    world = World()
    space, first, second = Space(world), Box(0, 0, 2, 2), Box(20, 0, 2, 2)
    world.spawn(first, Sensor())
    world.spawn(second)
    space.move(first, 50, 0)
    space.move(second, speed, 0)
    assert bool(heard(world)) == meet


def test_a_rider_does_not_touch_its_lift_nor_a_runner_the_solid_that_stops_it():
    world = World()
    space, dice = Space(world), random.Random(1)
    lift = world.spawn(Box(0, 10.1, 500, 4), Solid())
    world.spawn(Box(60.3, -100, 4, 200), Solid(), Sensor())
    world.spawn(rider := Box(20, 0, 4.1, 4.1), Sensor(), Actor())
    heard(world)
    for _ in range(40):
        space.move_solid(lift, 0, dice.uniform(-2, 2))
        space.move(rider, dice.uniform(-9, 15), 3)
        assert heard(world) == []


def test_a_solid_is_heard_on_its_way():
    world = World()
    gate, crusher = world.spawn(Box(10, 0, 4, 4), Sensor()), world.spawn(Box(0, 0, 4, 4), Solid())
    Space(world).move_solid(crusher, 50, 0)
    assert heard(world) == [(gate, crusher)]


@pytest.mark.parametrize("row", ["....", "../#"])
def test_the_way_follows_the_ground_and_not_the_straight_line(row):
    world = World()
    space = Space(world, TileGrid.from_text(["....", row, "####"], 16))
    walker = world.spawn(box := Box(0, 20, 2, 2))
    on_the_floor = world.spawn(Box(20, 31, 1, 1), Sensor())
    world.spawn(Box(20, 15, 4, 12), Sensor())
    space.move(box, 56, 100)
    assert heard(world) == [(on_the_floor, walker)]


@pytest.mark.parametrize("rows", [None, ["#...-...", "..#.....", "", "#../..#.", "########"]])
def test_a_crowd_is_heard_as_its_members_would_be_one_by_one(rows):
    def run(together):
        world, dice = World(), random.Random(2)
        space = Space(world, rows and TileGrid.from_text(rows, 16))
        for _ in range(20):
            world.spawn(Box(dice.uniform(0, 128), dice.uniform(0, 64), 2, 2), Sensor())
        for _ in range(200):
            world.spawn(PackedBox(dice.uniform(0, 128), dice.uniform(0, 64), 2, 2), "bullet")
        dx, dy = ([dice.uniform(-25, 25) for _ in range(200)] for _ in "xy")
        if together:
            Crowd(world, str).move(rows and space, dx, dy)
        else:
            for box, *move in zip(world.query(PackedBox), dx, dy, strict=True):
                space.move(box, *move)
        return heard(world)

    assert len(run(together=True)) > 20
    assert run(together=True) == run(together=False)


@pytest.mark.parametrize("seed", range(3))
def test_a_few_boxes_are_heard_the_same_with_a_packed_box_far_away(seed):
    def run(*far_away):
        world, dice = World(), random.Random(seed)
        space, log = Space(world, TileGrid.from_text(["#...", "../#", "####"], 16)), []
        for number in range(30):
            box = Box(dice.uniform(0, 64), dice.uniform(0, 32), dice.choice([1, 6]), 2)
            world.spawn(box, *[Sensor()] * (number % 2))
        world.spawn("far away", *far_away)
        for _ in range(5):
            for box in dice.choices(list(world.query(Box)), k=20):
                space.move(box, dice.uniform(-25, 25), dice.uniform(-25, 25))
            log += heard(world)
        return log

    assert len(run()) > 20
    assert run() == run(PackedBox(1000, 0, 1, 1))


def test_a_move_made_after_the_sensors_looked_survives_a_restore():
    loop, log = Loop(World()), []
    space = Space(loop.world)
    loop.world.spawn(Box(10, 0, 4, 16), Sensor())
    bullet = loop.world.spawn(Box(0, 4, 2, 2))
    Systems[Fixed].add_update(
        detect_overlaps,
        on_event(OverlapBegan, lambda ctx, _: log.append(ctx.tick)),
        lambda ctx: space.move(ctx.world.get(bullet, Box), 30, 0),
    )
    with loop:
        loop.step()
        snapshot = loop.snapshot()
        loop.step(2)
        assert log == [1]
        loop.restore(snapshot)
        assert log == []
        loop.step(2)
        assert log == [1]
