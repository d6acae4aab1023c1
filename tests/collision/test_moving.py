import math

import pytest

from mini_ecs import MissingComponentError, World
from mini_ecs.collision import Actor, Box, Contacts, PackedBox, Solid, Space, TileGrid


def space_of(*rows):
    return Space(World(), TileGrid.from_text(rows, 16))


def test_a_free_move_goes_the_whole_way():
    box = Box(1, 2, 10, 10)
    assert Space(World()).move(box, 3.5, -4) == Contacts()
    assert box == Box(4.5, -2, 10, 10)


@pytest.mark.parametrize("speed", [20, 1e4, 1e300])
@pytest.mark.parametrize(
    ("dx", "dy", "side", "end"),
    [(1, 0, "right", (22, 19)), (-1, 0, "left", (16, 19)),
     (0, 1, "below", (19, 22)), (0, -1, "above", (19, 16))],
)  # fmt: skip
def test_a_box_stops_flush_against_a_wall_at_any_speed(speed, dx, dy, side, end):
    box = Box(19, 19, 10, 10)
    contacts = space_of("###", "#.#", "###").move(box, dx * speed, dy * speed)
    assert (box.x, box.y) == end
    assert [name for name, hit in contacts._asdict().items() if hit] == [side]


def test_a_diagonal_move_meets_what_lies_on_the_diagonal():
    box = Box(0, 0, 8, 8)
    contacts = space_of("....", "....", "..#.").move(box, 60, 60)
    assert contacts.below.top == 32
    assert (box.x, box.y) == (60, 24)


def test_seams_snag_neither_a_run_nor_a_slide():
    runner, slider = Box(6, 6, 10, 10), Box(6, 6, 10, 10)
    assert space_of("...", "###").move(runner, 5, 5).right is None
    assert space_of(".#", ".#").move(slider, 5, 5).below is None
    assert (runner.x, runner.y, slider.x, slider.y) == (11, 6, 6, 11)


def test_a_box_fits_a_gap_of_its_own_width():
    box = Box(16, -16, 16, 16)
    assert space_of("#.#").move(box, 0, 50) == Contacts()


def test_a_one_way_tile_stops_only_a_fall_from_above():
    space = space_of("...", ".-.")
    for x, y, dx, dy in [(19, 40, 0, -40), (0, 18, 40, 0), (19, 7, 0, 20)]:
        assert space.move(Box(x, y, 10, 10), dx, dy) == Contacts()
    box = Box(19, -500, 10, 10)
    assert space.move(box, 0, 1000).below.one_way
    assert box.bottom == 16
    assert space.move(box, 0, 1, drop=True) == Contacts()


def test_ground_is_one_way_only_if_all_of_it_is():
    space = space_of("..", "-#")
    assert space.ground(Box(0, 6, 10, 10)).one_way
    assert not space.ground(Box(10, 6, 10, 10)).one_way
    assert space.ground(Box(10, 5.9, 10, 10)) is None
    assert space.ground(Box(32, 6, 10, 10)) is None


def test_a_box_inside_a_wall_can_leave():
    space, box = space_of("#"), Box(2, 2, 10, 10)
    assert space.blocked(box)
    space.move(box, 14, 0)
    assert not space.blocked(box)


def test_a_solid_blocks_until_it_is_despawned_and_never_blocks_itself():
    world = World()
    space, box = Space(world), Box(0, 0, 10, 10)
    world.spawn(box, Solid())
    door = world.spawn(Box(20, 0, 1, 10), Solid())
    assert space.move(box, 50, 0).right.entity == door
    assert not space.blocked(box)
    world.despawn(door)
    assert space.move(box, 50, 0) == Contacts()


@pytest.mark.parametrize("one_way", [False, True])
@pytest.mark.parametrize(("dx", "dy"), [(300, 0), (0, -300), (0, 300), (-7.25, 2.5)])
def test_a_moving_solid_carries_its_rider(one_way, dx, dy):
    world = World()
    lift = world.spawn(Box(0, 10, 32, 8), Solid(one_way))
    rider, bystander = Box(4, 0, 10, 10), Box(4, -400, 10, 10)
    world.spawn(rider, Actor())
    world.spawn(bystander, Actor())
    assert Space(world).move_solid(lift, dx, dy) == []
    assert (rider.x, rider.y, bystander.x, bystander.y) == (4 + dx, dy, 4, -400)


def test_a_rider_of_two_solids_is_carried_once():
    world = World()
    lifts = [world.spawn(Box(x, 10, 16, 8), Solid()) for x in (0, 16)]
    world.spawn(rider := Box(11, 0, 10, 10), Actor())
    for lift in lifts:
        Space(world).move_solid(lift, 2, 0)
    assert rider.x == 13


def test_a_solid_pushes_then_crushes():
    world = World()
    space = Space(world, TileGrid.from_text(["....#"], 16))
    ram = world.spawn(Box(0, 0, 16, 16), Solid())
    victim = world.spawn(box := Box(20, 0, 10, 10), Actor())
    assert space.move_solid(ram, 38, 0) == []
    assert box.x == 54
    assert space.move_solid(ram, 500, 0) == [victim]
    assert box.x == 54


def test_a_one_way_lift_passes_through_a_rider_under_a_ceiling():
    world = World()
    space = Space(world, TileGrid.from_text(["#"], 16))
    lift = world.spawn(Box(0, 40, 16, 4), Solid(one_way=True))
    world.spawn(rider := Box(0, 30, 10, 10), Actor())
    assert space.move_solid(lift, 0, -20) == []
    assert rider.y == 16


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda space: space.move(Box(0, 0, 1, 1), math.nan, 0), "Space.move: the motion"),
        (lambda space: space.move(Box(math.inf, 0, 1, 1), 0, 0), "finite position"),
        (lambda space: space.move(Box(0, 0, 0, 1), 1, 0), "too thin"),
        (lambda space: space.blocked(Box(0, 0, -1, 1)), "size of 0 or more"),
        (lambda space: space.raycast(0, 0, math.inf, 0), "Space.raycast: the direction"),
        (lambda space: TileGrid(0, 16), "sizes above 0"),
        (lambda space: TileGrid.from_text(["#x"], 16), "'x' at column 1, row 0"),
        (lambda space: TileGrid.from_text(["#@"], 16), r"pass shapes=\{'@': \[\]\}"),
    ],
)
def test_unusable_numbers_are_refused(call, message):
    with pytest.raises(ValueError, match=message):
        call(Space(World()))


def test_only_a_solid_moves_as_one():
    world = World()
    with pytest.raises(MissingComponentError, match="Solid"):
        Space(world).move_solid(world.spawn(Box(0, 0, 1, 1)), 1, 0)


def test_a_ray_reports_the_nearest_face():
    world = World()
    space = Space(world, TileGrid.from_text(["...#"], 16))
    assert space.raycast(0, 8, 96, 0)[1:5] == (48, 8, 0.5, (-1, 0))
    assert space.raycast(0, 8, 47, 0) is None
    crate = world.spawn(Box(24, 0, 4, 16), Solid())
    assert space.raycast(0, 8, 96, 0).obstacle.entity == crate


def test_a_ray_slips_through_no_seam_or_corner():
    assert space_of("..", "##").raycast(16, 0, 0, 50).y == 16
    assert space_of(".#", "#.").raycast(0, 0, 32, 32).fraction == 0.5


def test_a_ray_hits_at_once_from_inside_but_not_when_leaving_a_face():
    space = space_of("#")
    assert space.raycast(8, 8, 50, 0)[1:5] == (8, 8, 0, (0, 0))
    assert space.raycast(8, 0, 0, -50) is None


def test_a_ray_meets_a_one_way_tile_only_from_above():
    space = space_of("-")
    assert space.raycast(8, -8, 0, 50).normal == (0, -1)
    assert space.raycast(8, 30, 0, -50) is None
    assert space.raycast(-8, 8, 50, 0) is None


def test_tiles_that_are_not_a_grid_are_refused():
    with pytest.raises(TypeError, match="the tiles are a list, not a TileGrid"):
        Space(World(), ["##"])


@pytest.mark.parametrize("kind", [Box, PackedBox])
def test_chosen_solids_are_passed_through(kind):
    world = World()
    space, doors = Space(world), world.query(str)
    door = world.spawn(kind(20, 0, 4, 16), Solid(), "door")
    wall = world.spawn(kind(50, 0, 4, 16), Solid())
    assert space.move(Box(0, 0, 4, 4), 99, 0).right.entity == door
    assert space.move(Box(0, 0, 4, 4), 99, 0, through=doors).right.entity == wall
    assert space.raycast(0, 1, 99, 0, through={door}).obstacle.entity == wall
    inside, on_top = Box(20, 0, 4, 4), Box(20, -4, 4, 4)
    assert (space.blocked(inside), space.blocked(inside, through=doors)) == (True, False)
    assert (space.ground(on_top).entity, space.ground(on_top, through=doors)) == (door, None)
