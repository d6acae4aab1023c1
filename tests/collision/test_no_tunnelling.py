"""Random rooms, boxes and speeds, checked against geometry that shares no code with the sweep."""

import itertools
import math
import random

from hypothesis import given, settings
from hypothesis import strategies as st

from mini_ecs import World
from mini_ecs.collision import Actor, Box, Solid, Space, TileGrid, TileShape

seeded = settings(derandomize=True, deadline=None, max_examples=150, database=None)
SIDE = 8
AWKWARD = [0, 5e-324, 1e-300, 2e-16, 5e-7, 1e-6, 2e-6, 1e-5, 0.5, 40, 1e12]


def some_motions(seed):
    """Drawing each number from Hypothesis would take longer than the moves."""
    dice = random.Random(f"motions {seed}")

    def speed():
        sizes = [dice.uniform(0, most) for most in (1e-5, 1, 40, 1e12)]
        return dice.choice([-1, 1]) * dice.choice(
            [*sizes, dice.randint(0, 40), dice.choice(AWKWARD)]
        )

    return [(speed(), speed()) for _ in range(dice.randint(1, 12))]


class Room:
    """A closed room with scattered blocks, and a box in a free cell of it."""

    def __init__(self, seed):
        self.dice = dice = random.Random(seed)
        self.tile = tile = dice.choice([16, 0.1, 7.3])
        shift = dice.choice([0, -5, 1_000_000])
        cells = [(x, y) for x in range(SIDE) for y in range(SIDE)]
        start = dice.randrange(1, SIDE - 1), dice.randrange(1, SIDE - 1)
        solid = [
            (x + shift, y + shift)
            for x, y in cells
            if (x, y) != start and ({x, y} & {0, SIDE - 1} or dice.random() < 0.25)
        ]
        self.walls = [Box(x * tile, y * tile, tile, tile) for x, y in solid]
        self.inside = Box((shift + 1) * tile, (shift + 1) * tile, 6 * tile, 6 * tile)
        width, height = (tile * dice.choice([1, 0.5, dice.uniform(0.02, 1)]) for _ in "wh")
        self.box = Box((start[0] + shift) * tile, (start[1] + shift) * tile, width, height)
        self.world = World()
        self.space = Space(self.world, TileGrid(tile, tile, solid=solid))

    def is_clear(self, box):
        return box.overlaps(self.inside) and not any(box.overlaps(wall) for wall in self.walls)


@seeded
@given(st.integers())
def test_no_move_ends_in_a_wall_or_outside_the_room(seed):
    room = Room(seed)
    for dx, dy in some_motions(seed):
        room.space.move(room.box, dx, dy)
        assert room.is_clear(room.box)
        assert not room.space.blocked(room.box)


@seeded
@given(st.integers())
def test_a_move_stops_only_at_a_wall_and_skips_none(seed):
    room = Room(seed)
    box = room.box
    for dx, dy in some_motions(seed):
        start = box.moved(0, 0)
        left, right, above, below = contacts = room.space.move(box, dx, dy)
        assert left or right or abs(box.x - start.x - dx) < 1e-6
        assert above or below or abs(box.y - start.y - dy) < 1e-6
        assert not right or abs(box.right - right.left) < 2e-6
        assert not below or abs(box.bottom - below.top) < 2e-6
        # The path is the straight line, with each axis held once it has been stopped.
        for step in range(1, 12) if any(contacts) or dx or dy else ():
            for reach in {abs((box.x - start.x) / (dx or 1)), abs((box.y - start.y) / (dy or 1))}:
                time = min(reach, 1) * step / 12
                x = sorted([0, dx * time, box.x - start.x])[1]
                y = sorted([0, dy * time, box.y - start.y])[1]
                core = Box(
                    start.x + x + 1e-5, start.y + y + 1e-5, box.width - 2e-5, box.height - 2e-5
                )
                assert room.is_clear(core)


@seeded
@given(st.integers(), st.booleans())
def test_a_solid_never_pushes_an_actor_into_a_wall_or_swallows_it_unreported(seed, one_way):
    room = Room(seed)
    box, tile = room.box, room.tile
    room.world.spawn(box, Actor())
    x, y = room.dice.choice([(box.x, box.bottom), (box.right, box.y), (box.x, box.y - tile)])
    ram = room.world.spawn(ram_box := Box(x, y, tile, tile), Solid(one_way))
    for dx, dy in some_motions(seed):
        crushed = room.space.move_solid(ram, max(-1e6, min(dx, 1e6)), max(-1e6, min(dy, 1e6)))
        assert room.is_clear(box)
        if crushed:
            assert not one_way
            break
        assert one_way or not box.overlaps(ram_box)


@seeded
@given(st.floats(0.001, 50), st.floats(60, 1e9), st.floats(-9, 9))
def test_a_thin_fast_solid_takes_the_actor_with_it(thickness, speed, offset):
    world = World()
    ram = world.spawn(ram_box := Box(-thickness, offset, thickness, 10), Solid())
    world.spawn(box := Box(30, 0, 10, 10), Actor())
    assert Space(world).move_solid(ram, speed, 0) == []
    assert abs(box.x - ram_box.right) < 1e-6


@seeded
@given(st.integers(), st.floats(-1, 1), st.floats(-1, 1), st.sampled_from([1e3, 1e9]))
def test_a_ray_stops_at_the_first_wall(seed, dx, dy, length):
    room = Room(seed)
    x, y = room.box.center
    dx = dx if max(abs(dx), abs(dy)) > 0.2 else 1
    hit = room.space.raycast(x, y, dx * length, dy * length)
    assert any(Box(hit.x - 1e-5, hit.y - 1e-5, 2e-5, 2e-5).overlaps(wall) for wall in room.walls)
    for step in range(30):
        assert room.is_clear(Box(x + (hit.x - x) * step / 30, y + (hit.y - y) * step / 30, 0, 0))


class SlopedRoom:
    """A closed room, with a sloping barrier across it and convex shapes scattered about.

    The barrier is one triangle thick, so its tiles meet only at their corners.
    """

    def __init__(self, seed):
        self.dice = dice = random.Random(seed)
        self.tile = tile = dice.choice([16, 0.1, 7.3])
        self.shift = shift = dice.choice([0, -5, 100_000])
        square = [(0, 0), (1, 0), (1, 1), (0, 1)]
        start = dice.choice([(1, 1), (2, 3), (4, 1), (6, 6), (5, 4)])
        self.polygons, shapes = [], {}
        for x, y in itertools.product(range(SIDE), repeat=2):
            if {x, y} & {0, SIDE - 1}:
                points = square
            elif x + y == SIDE - 1:
                points = [(0, 1), (1, 0), dice.choice([(0, 0), (1, 1)])]
            elif (x, y) != start and dice.random() < 0.4:
                points = self._convex()
            else:
                continue
            shapes[x + shift, y + shift] = [TileShape([(u * tile, v * tile) for u, v in points])]
            self.polygons.append([((x + u) * tile, (y + v) * tile) for u, v in points])
        width, height = (tile * dice.choice([1, 0.5, dice.uniform(0.02, 1)]) for _ in "wh")
        self.box = Box((start[0] + shift) * tile, (start[1] + shift) * tile, width, height)
        self.space = Space(World(), TileGrid(tile, tile, shapes=shapes))

    def _convex(self):
        dice = self.dice
        if dice.random() < 0.3:
            return [(dice.random(), dice.random()) for _ in range(3)]
        low, high = dice.choice([0, 0.25, 0.5, 1]), dice.choice([0.25, 0.5, 1])
        points = [(0, 0), (1, 0), (1, high), (0, low)]
        across, down, turn = (dice.random() < 0.5 for _ in range(3))
        points = [(1 - u if across else u, 1 - v if down else v) for u, v in points]
        return [(v, u) if turn else (u, v) for u, v in points]

    def corners(self, box, inset):
        xs = box.x + inset - self.shift * self.tile, box.right - inset - self.shift * self.tile
        ys = box.y + inset - self.shift * self.tile, box.bottom - inset - self.shift * self.tile
        return list(itertools.product(xs, ys))

    def is_clear(self, box, inset=2e-6):
        corners = self.corners(box, inset)
        inside = all(0 < value < SIDE * self.tile for corner in corners for value in corner)
        return inside and all(apart(corners, polygon) for polygon in self.polygons)

    def is_above_barrier(self, box):
        return sum(box.center) - 2 * self.shift * self.tile < SIDE * self.tile


def apart(corners, polygon):
    """Whether some axis separates an upright box from a convex polygon."""
    edges = zip(polygon, polygon[1:] + polygon[:1], strict=True)
    for nx, ny in [(1, 0), (0, 1), *((b[1] - a[1], a[0] - b[0]) for a, b in edges if a != b)]:
        ours, theirs = ([x * nx + y * ny for x, y in points] for points in (corners, polygon))
        if max(ours) <= min(theirs) or max(theirs) <= min(ours):
            return True
    return False


@seeded
@given(st.integers())
def test_no_move_ends_in_a_slope_or_crosses_a_sloping_barrier(seed):
    room = SlopedRoom(seed)
    box = room.box
    side = room.is_above_barrier(box)
    for dx, dy in some_motions(seed):
        start = box.moved(0, 0)
        contacts = room.space.move(box, dx, dy)
        assert room.is_clear(box)
        assert not room.space.blocked(box)
        assert room.is_above_barrier(box) == side
        assert any(contacts) or abs(box.y - start.y - dy) < 1e-6
        # Only something on its left or right may cut a move's horizontal part short.
        shortfall = (dx - (box.x - start.x)) * math.copysign(1, dx)
        assert contacts.left or contacts.right or not dx or shortfall < 1e-5


@seeded
@given(st.integers(), st.floats(0, 7), st.floats(0, 7), st.floats(0.01, 1))
def test_blocked_agrees_with_separating_axes(seed, x, y, size):
    room = SlopedRoom(seed)
    box = Box(*(n * room.tile for n in (x + room.shift, y + room.shift, size, size)))
    if room.space.blocked(box):
        assert not room.is_clear(box, inset=5e-7)
    else:
        assert room.is_clear(box)


@seeded
@given(st.integers(), st.floats(-1, 1), st.floats(-1, 1), st.sampled_from([1e3, 1e9]))
def test_a_ray_stops_at_the_first_slope(seed, dx, dy, length):
    room = SlopedRoom(seed)
    x, y = room.box.center
    dx = dx if max(abs(dx), abs(dy)) > 0.2 else 1
    hit = room.space.raycast(x, y, dx * length, dy * length)
    assert not room.is_clear(Box(hit.x, hit.y, 0, 0), inset=-1e-5)
    for step in range(30):
        point = Box(x + (hit.x - x) * step / 30, y + (hit.y - y) * step / 30, 0, 0)
        assert not room.space.blocked(point)
        assert room.is_above_barrier(point) == room.is_above_barrier(room.box)
