"""Moving a box near slopes, as a series of straight segments that are each swept."""

from collections.abc import Callable, Iterable
from math import copysign
from typing import Final

from mini_ecs.collision._box import SKIN, AnyBox
from mini_ecs.collision._slopes import (
    Slope,
    SlopeImpact,
    as_slope,
    first_slope_impact,
    footing_ahead,
    ground_under,
    rest_height,
)
from mini_ecs.collision._sweep import Contacts, Obstacle

# A box that gets nowhere in this many segments in a row is wedged.
_MOST_STALLS: Final = 8


class SlopeMove:
    """The rest of one move: the motion that is left, and the contacts so far.

    `along(dx, dy)` lists what the box may touch on that motion. `note(x, y)` is told where
    each segment began.
    """

    def __init__(
        self,
        box: AnyBox,
        dx: float,
        dy: float,
        contacts: Contacts,
        along: Callable[[float, float], Iterable[Obstacle | Slope]],
        note: Callable[[float, float], None],
    ) -> None:
        self._box = box
        self._dx, self._dy = dx, dy
        self._left, self._right, self._above, self._below = contacts
        self._along = along
        self._note = note
        # Only a box that is pressed downwards follows the ground downhill.
        self._pressed = dy > 0 or contacts.below is not None
        # The slanted ceiling or wall that the next segment slides along.
        self._deflection: SlopeImpact | None = None

    def run(self) -> Contacts:
        """Move the box, and return what it met."""
        box = self._box
        if self._dy > 0 and (ground := ground_under(box, self._near(0.0, 4 * SKIN))):
            self._below, self._dy = ground, 0.0
        stalls = 0
        while (self._dx or self._dy) and stalls < _MOST_STALLS:
            x, y = box.x, box.y
            deflection, self._deflection = self._deflection, None
            if deflection is None:
                if not (self._below and self._walk()):
                    self._go_straight()
            elif deflection.face.steep:
                self._slide_along_wall(deflection)
            else:
                self._slide_along_ceiling(deflection)
            self._note(x, y)
            stalls = stalls + 1 if abs(box.x - x) + abs(box.y - y) < SKIN else 0
        return Contacts(self._left, self._right, self._above, self._below)

    def _walk(self) -> bool:
        """Follow the ground as far as its next bend. Return False if there is none to follow."""
        box, direction = self._box, copysign(1.0, self._dx)
        footing = footing_ahead(box, direction, self._near(0.0, 4 * SKIN))
        if footing is None or (footing.drop > 0 and not self._pressed):
            return False
        dx = direction * min(abs(self._dx), footing.length)
        # Aiming at the surface, not along it, keeps rounding errors from adding up.
        y = rest_height(footing.slope, box.x + dx, box.x + dx + box.width) - box.height
        impact = self._advance(dx, y - box.y)
        if impact is None or impact.time > 0:
            self._below = footing.slope.bounds
        if impact is None:
            box.y = y
        elif impact.face.y > 0 and not impact.face.steep:  # between the floor and a ceiling
            self._above = impact.obstacle
            self._stop_sideways(direction, impact.obstacle)
        else:
            self._meet(impact)
        return True

    def _go_straight(self) -> None:
        if impact := self._advance(self._dx, self._dy):
            self._meet(impact)

    def _slide_along_ceiling(self, ceiling: SlopeImpact) -> None:
        box, bounds = self._box, ceiling.obstacle
        length = bounds.right - box.right if self._dx > 0 else box.x - bounds.left
        dx = copysign(min(abs(self._dx), max(length, 0.0)), self._dx)
        if impact := self._advance(dx, -ceiling.face.x * dx):
            self._meet(impact)
            if impact.face.walkable:  # between the ceiling and a floor
                self._stop_sideways(dx, bounds)

    def _slide_along_wall(self, wall: SlopeImpact) -> None:
        box, bounds, face = self._box, wall.obstacle, wall.face
        length = bounds.right - box.x if face.x > 0 else box.right - bounds.left
        dy = copysign(min(abs(self._dy), max(length, 0.0) * abs(face.x)), self._dy)
        impact = self._advance(abs(dy) / face.x, dy)
        if impact is None:
            return
        if not (impact.face.steep and impact.face.x * face.x < 0):
            self._meet(impact)
            return
        # It is wedged between two walls. That counts as ground, so that it can jump out.
        self._stop_sideways(face.x, impact.obstacle)
        self._dy = 0.0
        if dy > 0:
            self._below = bounds
        else:
            self._above = bounds

    def _meet(self, impact: SlopeImpact) -> None:
        """Note a contact, and cut the motion that is left to what the face allows."""
        _, face, obstacle = impact
        if face.steep:
            if face.x * self._dx <= 0:
                self._stop_sideways(-face.x, obstacle)
        elif face.y < 0:
            self._below, self._dy = obstacle, 0.0
            return
        else:
            self._above, self._dy = obstacle, max(self._dy, 0.0)
        if face.x * self._dx + face.y * self._dy < 0:
            self._deflection = impact

    def _stop_sideways(self, direction: float, obstacle: Obstacle) -> None:
        self._dx = 0.0
        if direction > 0:
            self._right = obstacle
        else:
            self._left = obstacle

    def _advance(self, dx: float, dy: float) -> SlopeImpact | None:
        """Move along a segment as far as the first impact, and take that off the motion left."""
        box = self._box
        impact = first_slope_impact(box, dx, dy, self._near(dx, dy))
        if impact is not None:
            dx, dy = dx * impact.time, dy * impact.time
        x, y = box.x + dx, box.y + dy
        if impact is not None:
            # Against a level or upright face, the obstacle's edge is exact; the time is not.
            _, face, obstacle = impact
            if face.y == 0:
                x = (
                    min(box.x, obstacle.right)
                    if face.x > 0
                    else max(box.x, obstacle.left - box.width)
                )
            elif face.x == 0:
                y = (
                    min(box.y, obstacle.bottom)
                    if face.y > 0
                    else max(box.y, obstacle.top - box.height)
                )
        box.x, box.y = x, y
        self._dx, self._dy = _remainder(self._dx, dx), _remainder(self._dy, dy)
        return impact

    def _near(self, dx: float, dy: float) -> list[Slope]:
        return [as_slope(piece) for piece in self._along(dx, dy)]


def _remainder(wanted: float, moved: float) -> float:
    """Return what is left of a motion on one axis. It never grows or changes sign."""
    if wanted > 0:
        return max(wanted - max(moved, 0.0), 0.0)
    return min(wanted - min(moved, 0.0), 0.0)
