"""The ways that boxes have gone since the sensors last looked, and whether two of them met."""

from collections import deque
from collections.abc import Iterator, Sequence
from itertools import product
from typing import TYPE_CHECKING, Final, TypeAlias

from mini_ecs.collision._box import SKIN, AnyBox, Box
from mini_ecs.collision._sweep import Obstacle, first_impact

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
        self.legs: deque[tuple[AnyBox | int, float, float, float, float]] = deque(maxlen=_MOST_LEGS)
        """Each has the box that moved, or its entity, and the leg."""
        self.crowd_legs: deque[NDArray[np.float64]] = deque(maxlen=_MOST_CROWD_LEGS)
        """Each has five rows: the entities, and their legs."""

    def __bool__(self) -> bool:
        return bool(self.legs or self.crowd_legs)

    def credit(self, stand_in: Box, entity: int) -> None:
        """Count the latest move, which a copy of an entity's box made, as the entity's own."""
        latest = []
        while self.legs and self.legs[-1][0] is stand_in:
            latest.append((entity, *self.legs.pop()[1:]))
        self.legs.extend(reversed(latest))

    def clear(self) -> None:
        self.legs.clear()
        self.crowd_legs.clear()


def met_on_the_way(box: Box, legs: Sequence[Leg], other: Box, other_legs: Sequence[Leg]) -> bool:
    """Return whether two boxes came to overlap, each going at an even pace for the same time.

    So one that follows another never meets it, though it goes where the other has just been.
    """
    for ours, theirs in product(_timed(box, legs), _timed(other, other_legs)):
        start, end = max(ours[0], theirs[0]), min(ours[1], theirs[1])
        if start < end:
            (x, y, dx, dy), (left, top, *motion) = (
                _part(ours, start, end),
                _part(theirs, start, end),
            )
            # It is shrunk, because a box that stops flush against another has not entered it.
            right, bottom = left + other.width - 2 * SKIN, top + other.height - 2 * SKIN
            obstacle = Obstacle(left + 2 * SKIN, top + 2 * SKIN, right, bottom, False, None)
            moving = Box(x, y, box.width, box.height)
            if first_impact(moving, dx - motion[0], dy - motion[1], [obstacle]):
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
