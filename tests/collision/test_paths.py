import itertools
import math
import random

import pytest

from mini_ecs.collision import TileGrid


def test_whole_and_partial_tiles_are_solid_and_one_way_tiles_are_not():
    grid = TileGrid.from_text(["#/-."], 16)
    assert [grid.is_solid((x, 0)) for x in range(-1, 4)] == [False, True, True, False, False]
    assert grid.cell_at(-0.5, 16) == (-1, 1)


def steps_from(cell, walls, diagonal):
    x, y = cell
    for dx, dy in itertools.product((-1, 0, 1), repeat=2):
        if (diagonal or not dx * dy) and not walls & {(x + dx, y + dy), (x + dx, y), (x, y + dy)}:
            yield x + dx, y + dy


def distances_from(start, walls, diagonal):
    """By plain relaxation, within a ring of open cells around the level."""
    best, changed = {start: 0.0}, [start]
    while changed:
        cell = changed.pop(0)
        for beside in steps_from(cell, walls, diagonal):
            length = best[cell] + math.dist(cell, beside)
            if min(beside) >= -1 and max(beside) <= 10 and length < best.get(beside, 1e9) - 1e-9:
                best[beside] = length
                changed.append(beside)
    return best


@pytest.mark.parametrize("diagonal", [False, True])
@pytest.mark.parametrize("seed", range(8))
def test_a_path_is_shortest_and_cuts_no_corner_or_there_is_none(seed, diagonal):
    cells = list(itertools.product(range(10), repeat=2))
    start, *listed = random.Random(seed).sample(cells, 40)
    walls, grid, twin = (
        set(listed),
        TileGrid(8, 8, solid=listed),
        TileGrid(8, 8, solid=listed[::-1]),
    )
    best = distances_from(start, walls, diagonal)
    for goal in cells:
        path = grid.find_path(start, goal, diagonal=diagonal)
        assert path == twin.find_path(start, goal, diagonal=diagonal)
        assert bool(path) == (goal in best)
        if path:
            steps = list(itertools.pairwise(path))
            assert (path[0], path[-1]) == (start, goal)
            assert all(b in steps_from(a, walls, diagonal) for a, b in steps)
            assert sum(math.dist(*step) for step in steps) == pytest.approx(best[goal])


def test_a_walled_in_cell_is_given_up_at_once_however_far_away():
    grid, far = TileGrid.from_text([".#.", "#.#", ".#."], 16), (10**9, 10**9)
    assert grid.find_path(far, (1, 1)) == grid.find_path((1, 1), far, diagonal=True) == []


@pytest.mark.parametrize("point", [(3.5, 2), (math.nan, 0)])
def test_a_point_in_place_of_a_cell_is_refused(point):
    with pytest.raises(ValueError, match="is not a cell"):
        TileGrid(8, 8).find_path((0, 0), point)
