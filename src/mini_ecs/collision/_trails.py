"""The ways that boxes have gone since the sensors last looked, and whether two of them met."""

from collections import deque
from collections.abc import Iterator, Sequence
from itertools import product
from typing import TYPE_CHECKING, Final, NamedTuple, TypeAlias

from mini_ecs.collision._box import SKIN, AnyBox, Box
from mini_ecs.collision._packed_box import PackedBox
from mini_ecs.collision._sweep import Obstacle, first_impact
from mini_ecs.world import Entity, World
from mini_ecs.world._internal import components_of

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

Leg: TypeAlias = Sequence[float]
"""A straight part of a move: the x and y of the box's corner before it, and after it."""

# These bound the memory of a world whose sensors never look.
_MOST_LEGS: Final = 1 << 17
_MOST_CROWD_LEGS: Final = 1 << 8


class Trails:
    """The legs of recent moves, in order."""

    def __init__(self) -> None:
        self.legs: deque[tuple[AnyBox, Leg]] = deque(maxlen=_MOST_LEGS)
        self.crowd_legs: deque[NDArray[np.float64]] = deque(maxlen=_MOST_CROWD_LEGS)
        """Each has five rows: the entities, and their legs."""

    def __bool__(self) -> bool:
        return bool(self.legs or self.crowd_legs)

    def legs_by_entity(self, world: World) -> dict[Entity, list[Leg]]:
        """Return the legs that are not a crowd's. A box that no entity holds is left out."""
        by_box: dict[int, list[Leg]] = {}
        for box, leg in self.legs:
            by_box.setdefault(id(box), []).append(leg)
        return {
            entity: by_box[id(box)]
            for kind in ((Box, PackedBox) if by_box else ())
            for entity, box in components_of(world, kind).items()
            if id(box) in by_box
        }

    def clear(self) -> None:
        self.legs.clear()
        self.crowd_legs.clear()


class Way(NamedTuple):
    """An entity's box as it is now, and the legs that it has gone."""

    entity: Entity
    box: Box
    legs: Sequence[Leg]

    def area(self) -> Box:
        """Return a box around the whole way, with a pixel to spare for rounding."""
        xs, ys = [self.box.x], [self.box.y]
        for x, y, end_x, end_y in self.legs:
            xs += x, end_x
            ys += y, end_y
        left, top = min(xs), min(ys)
        width, height = max(xs) - left + self.box.width, max(ys) - top + self.box.height
        return Box(left, top, width + 1, height + 1)


def met_on_the_way(way: Way, other_way: Way) -> bool:
    """Return whether two boxes came to overlap, each going at an even pace for the same time.

    So one that follows another never meets it, though it goes where the other has just been.
    """
    box, other = way.box, other_way.box
    for ours, theirs in product(_timed(box, way.legs), _timed(other, other_way.legs)):
        start, end = max(ours[0], theirs[0]), min(ours[1], theirs[1])
        if start < end:
            x, y, dx, dy = _part(ours, start, end)
            left, top, other_dx, other_dy = _part(theirs, start, end)
            # It is shrunk, because a box that stops flush against another has not entered it.
            right, bottom = left + other.width - 2 * SKIN, top + other.height - 2 * SKIN
            obstacle = Obstacle(left + 2 * SKIN, top + 2 * SKIN, right, bottom, False, None)
            moving = Box(x, y, box.width, box.height)
            if first_impact(moving, dx - other_dx, dy - other_dy, [obstacle]):
                return True
    return False


def _timed(box: Box, legs: Sequence[Leg]) -> Iterator[tuple[float, float, Leg]]:
    """Yield the times, from 0 to 1, at which each leg starts and ends, with the leg."""
    lengths = [abs(end_x - x) + abs(end_y - y) for x, y, end_x, end_y in legs]
    total, done = sum(lengths), 0.0
    if not total:
        yield 0.0, 1.0, (box.x, box.y, box.x, box.y)
        return
    for leg, length in zip(legs, lengths, strict=True):
        yield done / total, (done + length) / total, leg
        done += length


def _part(
    timed: tuple[float, float, Leg], start: float, end: float
) -> tuple[float, float, float, float]:
    """Return where a box is at `start`, and how far it goes until `end`."""
    begins, ends, (x, y, end_x, end_y) = timed
    speed_x, speed_y = (end_x - x) / (ends - begins), (end_y - y) / (ends - begins)
    before, during = start - begins, end - start
    return x + speed_x * before, y + speed_y * before, speed_x * during, speed_y * during
