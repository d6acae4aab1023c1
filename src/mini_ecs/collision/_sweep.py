"""Geometry: when a moving box first meets an upright obstacle."""

from collections.abc import Iterable
from math import inf
from typing import NamedTuple

from mini_ecs.collision._box import SKIN, AnyBox
from mini_ecs.world import Entity


class Obstacle(NamedTuple):
    """The edges of a tile, or of a solid entity when it was met. `entity` is None for a tile.

    For a slope, the edges are those of the rectangle around it.
    """

    left: float
    top: float
    right: float
    bottom: float
    one_way: bool
    entity: Entity | None


class Contacts(NamedTuple):
    """What stopped a move, on each side of the box; None where nothing did."""

    left: Obstacle | None = None
    right: Obstacle | None = None
    above: Obstacle | None = None
    below: Obstacle | None = None


class RayHit(NamedTuple):
    """Where a ray stopped, after `fraction` of its length.

    `normal` points out of the face that it met, along an axis: (0, -1) for a floor. For a slope it
    is the nearer axis, and the vertical one at 45 degrees. It is (0, 0) if the ray began inside.
    """

    obstacle: Obstacle
    x: float
    y: float
    fraction: float
    normal: tuple[int, int]
    direction: tuple[float, float] | None = None
    """The exact normal of a slope, and otherwise None."""

    @property
    def exact_normal(self) -> tuple[float, float]:
        """The unit vector at right angles to the face. It differs from `normal` on a slope."""
        return self.direction or self.normal


class Impact(NamedTuple):
    """The fraction of a motion at which a box meets an obstacle, and whether on a side face."""

    time: float
    sideways: bool
    obstacle: Obstacle


def first_impact(box: AnyBox, dx: float, dy: float, obstacles: Iterable[Obstacle]) -> Impact | None:
    """Find the first obstacle in the box's way. One that it is already inside lets it go."""
    x, y, right, bottom = box.x, box.y, box.right, box.bottom
    first: Impact | None = None
    first_rank = (1.0, False, False)
    for obstacle in obstacles:
        enter_x, leave_x = _box_window(x, right, dx, obstacle.left, obstacle.right)
        enter_y, leave_y = _box_window(y, bottom, dy, obstacle.top, obstacle.bottom)
        sideways = enter_x > enter_y
        time = enter_x if sideways else enter_y
        if time < 0 or time >= leave_x or time >= leave_y:
            continue
        if obstacle.one_way and (sideways or dy < 0):
            continue
        # A face wins over a corner met at the same time, so that seams never snag a box.
        rank = (time, enter_x == enter_y, obstacle.one_way)
        if rank < first_rank:
            first, first_rank = Impact(time, sideways, obstacle), rank
    return first


def _box_window(
    low: float, high: float, delta: float, start: float, end: float
) -> tuple[float, float]:
    """Return the times between which low..high, moving by delta, overlaps start..end."""
    if high - SKIN <= start:
        return (max(start - high, 0.0) / delta, (end - low) / delta) if delta > 0 else (inf, -inf)
    if end - SKIN <= low:
        return (max(low - end, 0.0) / -delta, (start - high) / delta) if delta < 0 else (inf, -inf)
    if delta == 0:
        return -inf, inf
    return -inf, (end - low if delta > 0 else start - high) / delta
