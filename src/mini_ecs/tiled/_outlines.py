"""Collision shapes as people draw them, made into polygons that meet."""

import math
from bisect import bisect_left, bisect_right, insort
from collections.abc import Iterable
from itertools import pairwise

from mini_ecs.tiled._model import Point

_QUARTER_STEPS = 4  # the straight edges that stand for a quarter of a circle


class Guides:
    """The places along one side of a cell to which the corners of a layer's shapes are drawn.

    Shapes that were drawn without snapping miss each other by part of a pixel, which would stop a
    walker. The cell's edges and whole pixels were meant, and other places gather near them.
    """

    def __init__(self, places: Iterable[float], side: int) -> None:
        self._side = side
        self._reach = reach = max(1, side / 32)
        drawn = sorted(place % side for place in places)
        self._guides = sorted({0.0, float(side), *(each for each in drawn if each % 1 == 0)})

        def neighbours(place: float) -> int:
            return bisect_left(drawn, place + reach) - bisect_right(drawn, place - reach)

        for place in sorted(drawn, key=neighbours, reverse=True):
            if abs(self._nearest(place) - place) >= reach:
                insort(self._guides, place)

    def snap(self, place: float) -> float:
        """Return the guide for one of the places that it was made from."""
        cells, within = divmod(place, self._side)
        edge = round(within / self._side) * self._side
        at_edge = within % 1 and abs(edge - within) < self._reach
        return cells * self._side + (edge if at_edge else self._nearest(within))

    def _nearest(self, place: float) -> float:
        at = bisect_left(self._guides, place)
        return min(self._guides[max(0, at - 1) : at + 1], key=lambda guide: abs(guide - place))


def rounded(corners: list[Point], *, capsule: bool) -> list[Point]:
    """Return the ellipse, or the capsule, that fills a rectangle with these corners."""
    radius = min(math.dist(*side) for side in pairwise([*corners, corners[0]])) / 2
    points = []
    for at, (x, y) in enumerate(corners):
        # From the corner to where the curve leaves each of its two sides.
        arms = [(end[0] - x, end[1] - y) for end in (corners[at - 1], corners[at - 3])]
        shares = [radius / math.hypot(*arm) if capsule and radius else 0.5 for arm in arms]
        for step in range(_QUARTER_STEPS + 1):
            angle = math.pi / 2 * step / _QUARTER_STEPS
            back, on = shares[0] * (1 - math.sin(angle)), shares[1] * (1 - math.cos(angle))
            across, down = (back * one + on * other for one, other in zip(*arms, strict=True))
            points.append((round(x + across, 9), round(y + down, 9)))
    return points


def strokes(line: list[Point]) -> list[list[Point]]:
    """Return a wall a pixel thick for each part of a line: below it, or beside a steep one."""
    walls = []
    for (x, y), (end_x, end_y) in pairwise(line):
        right, down = (0, 1) if abs(end_y - y) <= 2 * abs(end_x - x) else (1, 0)
        if (x, y) != (end_x, end_y):
            far = [(end_x + right, end_y + down), (x + right, y + down)]
            walls.append([(x, y), (end_x, end_y), *far])
    return walls
