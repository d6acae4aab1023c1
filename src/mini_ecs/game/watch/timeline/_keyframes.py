"""The sparse snapshots that a timeline simulates forward from."""

from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass

from mini_ecs.data._internal import Mark
from mini_ecs.loop import LoopSnapshot

LIMIT = 96


@dataclass(slots=True)
class Keyframe:
    """The state at a moment of the timeline.

    Attributes:
        mark: The moment.
        snapshot: The state.
        pinned: Whether other code or tuning led to it. The input alone may no longer do so, and so
            it is restored whenever the timeline passes it. At most one is.
    """

    mark: Mark
    snapshot: LoopSnapshot
    pinned: bool = False


class Keyframes:
    """At most `LIMIT` keyframes by position: close together where the user is, sparse elsewhere.

    Args:
        near: Within this many ticks of the user, they are kept evenly spaced.
    """

    def __init__(self, near: int) -> None:
        self._near = near
        self._frames: dict[int, Keyframe] = {}

    def __iter__(self) -> Iterator[Keyframe]:
        return (self._frames[position] for position in sorted(self._frames))

    def __len__(self) -> int:
        return len(self._frames)

    def at(self, position: int) -> Keyframe | None:
        """Return the keyframe at a position, if there is one."""
        return self._frames.get(position)

    def back_from(self, position: int) -> list[Keyframe]:
        """Return those at or before a position, the latest first."""
        return [
            self._frames[each] for each in sorted(self._frames, reverse=True) if each <= position
        ]

    def add(self, keyframe: Keyframe, foci: Collection[int]) -> None:
        """Add one. If that is too many, drop the one that seeks near `foci` will miss least."""
        self._frames[keyframe.mark.ticks] = keyframe
        if len(self._frames) > LIMIT:
            positions = sorted(self._frames)

            def loss(index: int) -> float:
                distance = min(abs(positions[index] - focus) for focus in foci)
                gap = positions[index + 1] - positions[index - 1]
                needed = distance == 0 or self._frames[positions[index]].pinned
                return float("inf") if needed else gap / max(distance, self._near) ** 2

            del self._frames[positions[min(range(1, len(positions) - 1), key=loss)]]

    def keep(self, wanted: Callable[[int], bool]) -> None:
        """Drop those whose positions are not wanted."""
        self._frames = {
            position: each for position, each in self._frames.items() if wanted(position)
        }
