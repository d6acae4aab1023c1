"""Geometry of slopes: where a box rests on one, and when a box or a ray first meets one.

A gradient is the change in y for each pixel to the right. The y axis points down, so a floor that
climbs to the right has a negative gradient.
"""

from collections.abc import Iterable
from math import inf, sqrt
from typing import Final, NamedTuple

from mini_ecs.collision._box import SKIN, AnyBox
from mini_ecs.collision._sweep import Obstacle, RayHit

# Two in one, with room for rounding. A steeper slope is a wall.
STEEPEST_FLOOR: Final = 2.000001
# A corner this close to the end of a slope has reached it.
_REACHED: Final = SKIN / 8
# A box this far above a surface still stands on it: the skin, seen along the steepest floor.
_STANDING: Final = 4 * SKIN


class Slope(NamedTuple):
    """An obstacle whose top edge, bottom edge or both are slanted. `bounds` encloses it."""

    bounds: Obstacle
    top_left: float
    top_gradient: float
    bottom_left: float
    bottom_gradient: float

    @property
    def one_way(self) -> bool:
        return self.bounds.one_way


class Face(NamedTuple):
    """An edge of an obstacle. (x, y) points out of it, and y is 1 or -1 unless it is upright."""

    x: float
    y: float

    @property
    def steep(self) -> bool:
        """Whether it acts as a wall, not as a floor or a ceiling."""
        return self.y == 0 or abs(self.x) > STEEPEST_FLOOR

    @property
    def walkable(self) -> bool:
        return self.y < 0 and not self.steep


class SlopeImpact(NamedTuple):
    """The fraction of a motion at which a box meets a face."""

    time: float
    face: Face
    obstacle: Obstacle


class Footing(NamedTuple):
    """Ground under a box, which goes `drop` down for each pixel of the next `length` ahead."""

    slope: Slope
    drop: float
    length: float


_LEFT, _RIGHT, _TOP, _BOTTOM = Face(-1, 0), Face(1, 0), Face(0, -1), Face(0, 1)


def as_slope(piece: Obstacle | Slope) -> Slope:
    """Treat a rectangle as a slope with level edges."""
    return piece if isinstance(piece, Slope) else Slope(piece, piece.top, 0.0, piece.bottom, 0.0)


def rest_height(slope: Slope, left: float, right: float) -> float:
    """Return the y of the bottom of a box that spans left to right and stands on the slope."""
    bounds, gradient = slope.bounds, slope.top_gradient
    if gradient > 0:
        return bounds.top + gradient * max(min(left, bounds.right) - bounds.left, 0.0)
    return bounds.top - gradient * max(bounds.right - max(right, bounds.left), 0.0)


def penetrates(box: AnyBox, slope: Slope) -> bool:
    """Return whether the box is inside the slope by more than the skin."""
    gaps = _gaps(slope, box.x, box.y, box.right, box.bottom)
    return all(gap < -SKIN * (abs(face.x) + abs(face.y)) for face, gap in gaps)


def ground_under(box: AnyBox, slopes: Iterable[Slope]) -> Obstacle | None:
    """Return what the box stands on, preferring what is not one-way."""
    left, right = box.x, box.right
    under = [
        slope.bounds
        for slope in slopes
        if right - SKIN > slope.bounds.left
        and slope.bounds.right - SKIN > left
        and _touches_top(box, slope)
        and (
            abs(slope.top_gradient) <= STEEPEST_FLOOR
            or box.bottom <= slope.bounds.top + _STANDING  # on the tip of a steep slope
        )
    ]
    return min(under, key=lambda obstacle: obstacle.one_way, default=None)


def footing_ahead(box: AnyBox, direction: float, slopes: Iterable[Slope]) -> Footing | None:
    """Return the ground that a box follows to the left (-1) or right (1): the one rising most."""
    found = []
    for slope in slopes:
        bounds, gradient = slope.bounds, slope.top_gradient
        width = bounds.right - bounds.left
        to_leave = bounds.right - box.x if direction > 0 else box.right - bounds.left
        if not SKIN < to_leave <= width + box.width + SKIN or not _touches_top(box, slope):
            continue
        # The box stands on its uphill corner. While that is past the top, it goes on level.
        corner = box.x if gradient > 0 else box.right
        to_start = bounds.left - corner if direction > 0 else corner - bounds.right
        if gradient == 0 or to_start + width <= _REACHED:
            found.append(Footing(slope, 0.0, to_leave))
        elif to_start > _REACHED:
            found.append(Footing(slope, 0.0, to_start))
        elif abs(gradient) <= STEEPEST_FLOOR:
            found.append(Footing(slope, gradient * direction, to_start + width))
    return min(found, key=lambda footing: (footing.drop, footing.slope.one_way), default=None)


def first_slope_impact(
    box: AnyBox, dx: float, dy: float, slopes: Iterable[Slope]
) -> SlopeImpact | None:
    """Find the first face in the box's way. An obstacle that it is already inside lets it go.

    A box that follows a slope grazes the corners of the tiles beneath it. So only an obstacle
    that it would enter by half the skin counts, and it then stops flush against that one.
    """
    edges = box.x, box.y, box.right, box.bottom
    first: SlopeImpact | None = None
    first_rank = (1.0, False, False)
    for slope in slopes:
        enter, leave, corner = -inf, inf, False
        impact = None
        for face, gap in _gaps(slope, *edges):
            closing = -(face.x * dx + face.y * dy)
            skin = SKIN * (abs(face.x) + abs(face.y))
            if gap < -skin:
                if closing < 0:
                    leave = min(leave, (gap + skin / 2) / closing)
            elif closing <= 0:
                break
            elif (time := max(gap + skin / 2, 0.0) / closing) > enter:
                enter, corner = time, False
                impact = SlopeImpact(max(gap, 0.0) / closing, face, slope.bounds)
            elif time == enter:
                corner = True
        else:
            if impact is None or enter >= leave or (slope.one_way and not impact.face.walkable):
                continue
            # A face wins over a corner met at the same time, so that seams never snag a box.
            rank = (enter, corner, slope.one_way)
            if rank < first_rank:
                first, first_rank = impact, rank
    return first


def first_ray_hit(
    x: float, y: float, dx: float, dy: float, pieces: Iterable[Obstacle | Slope]
) -> RayHit | None:
    """Find the first hit on a segment. In a tie a slope wins, and then the piece listed first."""
    queue = []
    for place, piece in enumerate(pieces):
        bounds = piece.bounds if isinstance(piece, Slope) else piece
        left, top, right, bottom, _, _ = bounds
        across = ((left if dx > 0 else right) - x) / dx if dx else 0.0
        down = ((top if dy > 0 else bottom) - y) / dy if dy else 0.0
        queue.append((across if across > down else down, (bounds is piece, place), piece))
    first, first_rank = None, (1.0, (True, inf))
    for soonest, order, piece in sorted(queue):
        if soonest > first_rank[0]:  # The ray has stopped before it reaches the rest.
            break
        hit = _ray_hit(x, y, dx, dy, as_slope(piece))
        if hit and (hit.fraction, order) < first_rank:
            first, first_rank = hit, (hit.fraction, order)
    return first


def _ray_hit(x: float, y: float, dx: float, dy: float, slope: Slope) -> RayHit | None:
    """Find where the segment from (x, y) to (x + dx, y + dy) enters the slope."""
    enter, leave, entered = -inf, inf, _TOP
    for face, gap in _gaps(slope, x, y, x, y):
        closing = -(face.x * dx + face.y * dy)
        if closing > 0:
            if gap / closing > enter:
                enter, entered = gap / closing, face
        elif closing < 0:
            leave = min(leave, gap / closing)
        elif gap > 0 or (gap == 0 and face in (_RIGHT, _BOTTOM)):  # a seam has one owner
            return None
    # The skin keeps a ray from slipping between the thin ends of two slopes.
    if enter > 1 or leave <= 0 or (enter > leave and (enter - leave) * (abs(dx) + abs(dy)) > SKIN):
        return None
    if slope.one_way and (enter < 0 or not entered.walkable):
        return None
    if enter < 0:
        return RayHit(slope.bounds, x, y, 0.0, (0, 0))
    length, bounds = sqrt(entered.x * entered.x + entered.y * entered.y), slope.bounds
    across, down = entered.x / length, entered.y / length
    normal = (1 if across > 0 else -1, 0) if abs(across) > abs(down) else (0, 1 if down > 0 else -1)
    # On a level or upright face, the obstacle's edge is exact; the time is not.
    x = x + dx * enter if down else bounds.right if across > 0 else bounds.left
    y = y + dy * enter if across else bounds.bottom if down > 0 else bounds.top
    return RayHit(bounds, x, y, enter, normal, (across, down) if across and down else None)


def _touches_top(box: AnyBox, slope: Slope) -> bool:
    gap = rest_height(slope, box.x, box.right) - box.bottom
    return -SKIN * (1 + abs(slope.top_gradient)) <= gap <= _STANDING


def _gaps(
    slope: Slope, left: float, top: float, right: float, bottom: float
) -> list[tuple[Face, float]]:
    """List how far a box is outside each face. It overlaps the slope if all are negative.

    Floors come first, so that they win ties.
    """
    bounds, top_left, floor, bottom_left, ceiling = slope
    gaps = []
    if floor:
        corner = left if floor > 0 else right
        gaps.append((Face(floor, -1), top_left + floor * (corner - bounds.left) - bottom))
    gaps.append((_TOP, bounds.top - bottom))
    if ceiling:
        corner = right if ceiling > 0 else left
        gaps.append((Face(-ceiling, 1), top - bottom_left - ceiling * (corner - bounds.left)))
    gaps.append((_BOTTOM, top - bounds.bottom))
    gaps.append((_LEFT, bounds.left - right))
    gaps.append((_RIGHT, left - bounds.right))
    return gaps
