"""Shortest paths through the open cells of a grid that has no edge."""

from collections.abc import Container, Iterator
from heapq import heappop, heappush
from itertools import islice
from typing import Final

from mini_ecs.collision._grid import Cell

# Whole numbers, so that paths of one length tie exactly.
_STRAIGHT: Final = 1_000_000
_DIAGONAL: Final = 1_414_214
_SIDES: Final = ((1, 0, _STRAIGHT), (-1, 0, _STRAIGHT), (0, 1, _STRAIGHT), (0, -1, _STRAIGHT))
_CORNERS: Final = ((1, 1, _DIAGONAL), (-1, 1, _DIAGONAL), (1, -1, _DIAGONAL), (-1, -1, _DIAGONAL))


def shortest_path(walls: Container[Cell], start: Cell, goal: Cell, diagonal: bool) -> list[Cell]:
    """Return the cells from start to goal, or none if there is no way.

    With no way, one of the two is walled in. So a slower search from the goal runs as well.
    """
    if start in walls or goal in walls:
        return []
    came_from: dict[Cell, Cell] = {}
    from_goal: dict[Cell, Cell] = {}
    backwards = _search(walls, goal, start, diagonal, from_goal)
    for _ in islice(_search(walls, start, goal, diagonal, came_from), 0, None, 8):
        if next(backwards, None) is None and start not in from_goal:
            return []
    path = [goal] if goal in came_from else []
    while path and path[-1] != start:
        path.append(came_from[path[-1]])
    return path[::-1]


def _search(
    walls: Container[Cell], start: Cell, goal: Cell, diagonal: bool, came_from: dict[Cell, Cell]
) -> Iterator[Cell]:
    """A*, which notes in `came_from` each cell that it settles, and yields it."""
    steps = _SIDES + _CORNERS if diagonal else _SIDES
    saving = 2 * _STRAIGHT - _DIAGONAL if diagonal else 0
    goal_x, goal_y = goal
    # By estimated length; of equals, the one that has come farthest.
    waiting = [(0, 0, start, start)]
    while waiting:
        _, negated, cell, previous = heappop(waiting)
        if cell in came_from:
            continue
        came_from[cell] = previous
        if cell == goal:
            return
        x, y = cell
        for dx, dy, cost in steps:
            beside = x + dx, y + dy
            if beside in walls or beside in came_from:
                continue
            if dx and dy and ((x + dx, y) in walls or (x, y + dy) in walls):
                continue
            across, down = abs(goal_x - x - dx), abs(goal_y - y - dy)
            rest = (across + down) * _STRAIGHT - (across if across < down else down) * saving
            heappush(waiting, (cost - negated + rest, negated - cost, beside, cell))
        yield cell
