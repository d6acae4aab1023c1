"""Collision, beside what a game would write by hand: `python -m benchmarks.collision`.

The contenders in a row start from the same boxes, and must end with the same result.
"""

import gc
import math
import random
import time
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from pathfinding.core.diagonal_movement import DiagonalMovement
from pathfinding.core.grid import Grid
from pathfinding.finder.a_star import AStarFinder

from mini_ecs import F64, Packed, World
from mini_ecs.collision import Box, Crowd, PackedBox, Solid, Space, SpatialHash, TileGrid

COUNT = 2000
SIZE = 12
TILE = 16
CELLS = 60
ROUNDS = 7

# Sets a contender up, and returns the work to time and a function that gives its result.
Setup = Callable[[], tuple[Callable[[], object], Callable[[object], object]]]


class Chaser(Packed):
    speed: F64


@dataclass(frozen=True)
class Bullet:
    pass


def walls() -> set[tuple[int, int]]:
    return {(x, y) for x in range(CELLS) for y in range(CELLS) if x % 6 == 0 and y % 6 < 3}


def scattered(count: int = COUNT, seed: int = 1) -> list[Box]:
    """Boxes spread over the map, outside its walls."""
    dice, space = random.Random(seed), Space(World(), TileGrid(TILE, TILE, solid=walls()))
    boxes: list[Box] = []
    while len(boxes) < count:
        box = Box(dice.uniform(0, CELLS * TILE), dice.uniform(0, CELLS * TILE), SIZE, SIZE)
        if not space.blocked(box):
            boxes.append(box)
    return boxes


def crowded_world(kind: type = PackedBox) -> World:
    """Enemies of three kinds, so in three chunks, and a tenth as many bullets."""
    world = World()
    for number, box in enumerate(scattered()):
        world.spawn(kind(box.x, box.y, SIZE, SIZE), Chaser(1.5), (1, "a", 1.0)[number % 3])
    for box in scattered(COUNT // 10, seed=2):
        world.spawn(kind(box.x, box.y, 4, 4), Bullet())
    return world


def corners(boxes: list[Box]) -> tuple[np.ndarray, np.ndarray]:
    return np.array([box.x for box in boxes]), np.array([box.y for box in boxes])


def as_pairs(rows) -> list[tuple[int, int]]:
    return sorted(zip(rows[0].tolist(), rows[1].tolist(), strict=True))


# ---- pairs


def hash_pairs():
    boxes = scattered()

    def run():
        grid = SpatialHash[int](2 * SIZE)
        for number, box in enumerate(boxes):
            grid.insert(number, box)
        return grid.pairs()

    return run, sorted


def dict_pairs():
    """A dict of cells, which works only because the boxes are all one size."""
    boxes = scattered()

    def run():
        cells, pairs = defaultdict(list), []
        for number, box in enumerate(boxes):
            column, row = int(box.x // SIZE), int(box.y // SIZE)
            for x in (column - 1, column, column + 1):
                for y in (row - 1, row, row + 1):
                    for other, near in cells.get((x, y), ()):
                        if abs(near.x - box.x) < SIZE and abs(near.y - box.y) < SIZE:
                            pairs.append((other, number))
            cells[column, row].append((number, box))
        return pairs

    return run, sorted


def crowd_pairs(kind: type):
    world = crowded_world(kind)
    return lambda: Crowd(world, Chaser).pairs(), as_pairs


def numpy_pairs():
    """Sort by x and sweep, on bare arrays of boxes of one size."""
    x, y = corners(scattered())

    def run():
        order = np.argsort(x)
        xs, ys, rows = x[order], y[order], np.arange(len(x))
        counts = np.searchsorted(xs, xs + SIZE) - rows - 1
        a = np.repeat(rows, counts)
        b = np.arange(len(a)) - np.repeat(np.cumsum(counts) - counts, counts) + a + 1
        hit = np.abs(ys[a] - ys[b]) < SIZE
        a, b = order[a[hit]], order[b[hit]]
        return np.minimum(a, b), np.maximum(a, b)

    return run, as_pairs


def crowd_hits():
    world = crowded_world()
    return lambda: Crowd(world, Bullet).pairs(Crowd(world, Chaser)), as_pairs


def numpy_hits():
    """Every bullet against every enemy, by broadcasting."""
    (x, y), (bx, by) = corners(scattered()), corners(scattered(COUNT // 10, seed=2))
    bx, by = bx[:, None], by[:, None]
    return lambda: np.nonzero(
        (bx + 4 > x) & (x + SIZE > bx) & (by + 4 > y) & (y + SIZE > by)
    ), as_pairs


# ---- moving


def places(boxes) -> list[tuple[float, float]]:
    return [(round(box.x, 6), round(box.y, 6)) for box in boxes]


def space_moves(tiles: set[tuple[int, int]]):
    boxes, space = scattered(), Space(World(), TileGrid(TILE, TILE, solid=tiles))

    def run():
        for box in boxes:
            space.move(box, 1.5, 0.0)

    for box in boxes:  # A running game has met these tiles before.
        space.blocked(box.moved(1.5, 0.0))
    return run, lambda _: places(boxes)


def set_moves(tiles: set[tuple[int, int]]):
    """Step, then look the leading corners up in a set. It tunnels at speed."""
    boxes = scattered()

    def move(box, dx, dy):
        box.x += dx
        column = int((box.x + box.width * (dx > 0)) // TILE)
        if (column, int(box.y // TILE)) in tiles or (column, int(box.bottom // TILE)) in tiles:
            box.x = column * TILE - box.width if dx > 0 else (column + 1) * TILE
        box.y += dy
        row = int((box.y + box.height * (dy > 0)) // TILE)
        if ((int(box.x // TILE), row) in tiles or (int(box.right // TILE), row) in tiles) and dy:
            box.y = row * TILE - box.height if dy > 0 else (row + 1) * TILE

    def run():
        for box in boxes:
            move(box, 1.5, 0.0)

    return run, lambda _: places(boxes)


def crowd_moves():
    world = crowded_world()
    space = Space(world, TileGrid(TILE, TILE, solid=walls()))
    Crowd(world, Bullet).move(space, 1.0, 0.0)  # A running game has prepared the grid already.
    return (
        lambda: Crowd(world, Chaser).move(space, 1.5, 0.0),
        lambda _: places(world.query(PackedBox).having(Chaser)),
    )


def among_solids(move):
    world, boxes, solids = World(), scattered(700), scattered(500, seed=3)
    for solid in solids:
        world.spawn(solid, Solid())
    space = Space(world)
    boxes = [box for box in boxes if not space.blocked(box)][:500]

    def run():
        for box in boxes:
            move(space, solids, box)

    return run, lambda _: places(boxes)


def scan_solids(_, solids: list[Box], box: Box) -> None:
    box.x += 1.5
    for solid in solids:
        if -SIZE < solid.x - box.x < SIZE and -SIZE < solid.y - box.y < SIZE:
            box.x = solid.x - SIZE


def large_map(build):
    cells = [(x, y) for y in range(1000) for x in range(1000) if (x + y) % 2]
    return lambda: build(cells), lambda _: None


def whole_step():
    """Chase, keep apart and find bullets' hits, in a crowd that has closed in on its target."""
    world = crowded_world()
    space = Space(world, TileGrid(TILE, TILE, solid=walls()))

    def run():
        enemies = Crowd(world, Chaser)
        x, y = enemies.centers()
        dx, dy = 500 - x, 500 - y
        pace = enemies[Chaser.speed] / np.maximum(np.sqrt(dx * dx + dy * dy), 1)
        enemies.move(space, dx * pace, dy * pace, keep_apart=True)
        Crowd(world, Bullet).pairs(enemies, limit=1)

    for _ in range(200):
        run()
    return run, lambda _: None


# ---- paths

MAZE = 101
ENDS = (1, 1), (MAZE - 2, MAZE - 2)


def maze(holes: int) -> set[tuple[int, int]]:
    """The walls of a maze with one way between any two rooms, less some that are knocked out."""
    dice, trail = random.Random(4), [(1, 1)]
    cells = {(x, y) for x in range(MAZE) for y in range(MAZE)} - {(1, 1)}
    while trail:
        x, y = trail[-1]
        rooms = [room for room in ((x + 2, y), (x - 2, y), (x, y + 2), (x, y - 2)) if room in cells]
        if rooms:
            trail.append(room := dice.choice(rooms))
            cells -= {room, ((x + room[0]) // 2, (y + room[1]) // 2)}
        else:
            trail.pop()
    inner = sorted(cell for cell in cells if min(cell) > 0 and max(cell) < MAZE - 1)
    return cells - set(dice.sample(inner, holes))


def length_of(path) -> float:
    return round(sum(math.dist(*step) for step in pairwise(path)), 6)


def our_path(holes: int, diagonal: bool):
    grid = TileGrid(TILE, TILE, solid=maze(holes))
    grid.find_path(ENDS[0], ENDS[0])  # Neither contender is timed while it prepares its grid.
    return lambda: grid.find_path(*ENDS, diagonal=diagonal), length_of


def package_path(holes: int, diagonal: bool):
    cells = maze(holes)
    grid = Grid(matrix=[[(x, y) not in cells for x in range(MAZE)] for y in range(MAZE)])
    rule = DiagonalMovement.only_when_no_obstacle if diagonal else DiagonalMovement.never
    finder = AStarFinder(diagonal_movement=rule)
    return (
        lambda: finder.find_path(grid.node(*ENDS[0]), grid.node(*ENDS[1]), grid)[0],
        lambda path: length_of((node.x, node.y) for node in path),
    )


ROWS: list[tuple[str, Setup, str, Setup, int]] = [
    ("`SpatialHash`: fill it and find pairs", hash_pairs, "a dict of cells", dict_pairs, ROUNDS),
    ("`Crowd.pairs`, packed", lambda: crowd_pairs(PackedBox), "a numpy sweep", numpy_pairs, ROUNDS),
    ("`Crowd.pairs`, of `Box`", lambda: crowd_pairs(Box), "a dict of cells", dict_pairs, ROUNDS),
    (
        "`Crowd.pairs`, 200 bullets against them",
        crowd_hits,
        "numpy broadcasting",
        numpy_hits,
        ROUNDS,
    ),
    (
        "`Space.move` in open space",
        lambda: space_moves({(0, 0), (CELLS + 9, CELLS + 9)}),
        "a set of cells, not swept",
        lambda: set_moves({(0, 0), (CELLS + 9, CELLS + 9)}),
        ROUNDS,
    ),
    (
        "`Space.move` among walls",
        lambda: space_moves(walls()),
        "a set of cells, not swept",
        lambda: set_moves(walls()),
        ROUNDS,
    ),
    (
        "`Crowd.move` among walls",
        crowd_moves,
        "a set of cells, not swept",
        lambda: set_moves(walls()),
        ROUNDS,
    ),
    (
        "`Space.move`, 500 boxes among 500 solids",
        lambda: among_solids(lambda space, _, box: space.move(box, 1.5, 0.0)),
        "a loop over the solids",
        lambda: among_solids(scan_solids),
        ROUNDS,
    ),
    (
        "`TileGrid` of a half-full 1000x1000 map",
        lambda: large_map(lambda cells: TileGrid(TILE, TILE, solid=cells)),
        "a set of cells",
        lambda: large_map(set),
        3,
    ),
    (
        "`find_path` across a 101x101 maze",
        lambda: our_path(0, False),
        "`pathfinding`",
        lambda: package_path(0, False),
        ROUNDS,
    ),
    (
        "The same with 1,500 walls knocked out, and diagonals",
        lambda: our_path(1500, True),
        "`pathfinding`",
        lambda: package_path(1500, True),
        ROUNDS,
    ),
]


def fastest(setups: list[Setup], rounds: int) -> list[float]:
    """Run contenders in turn, and return the least time of each, in milliseconds."""
    best = [float("inf")] * len(setups)
    for _ in range(rounds):
        results = []
        for number, setup in enumerate(setups):
            run, result_of = setup()
            gc.collect()
            start = time.perf_counter()
            output = run()
            best[number] = min(best[number], 1000 * (time.perf_counter() - start))
            results.append(result_of(output))
        if any(result != results[0] for result in results):
            raise AssertionError("the contenders did different work")
    return best


def main() -> None:
    print(f"| Work, for {COUNT:,} boxes unless stated | mini_ecs | Peer | Its time | Our speed |")
    print("|---|--:|---|--:|--:|")
    for title, ours, name, peer, rounds in ROWS:
        our_time, peer_time = fastest([ours, peer], rounds)
        ratio = peer_time / our_time
        print(f"| {title} | {our_time:.2f} ms | {name} | {peer_time:.2f} ms | {ratio:.2f}x |")
    (step,) = fastest([whole_step], 3)
    print(f"| A step of a chasing crowd, with bullets | {step:.2f} ms | | | |")


if __name__ == "__main__":
    main()
