"""The fixed-step clock: which step is due next, in exact time."""

import math
from collections.abc import Sequence
from fractions import Fraction
from typing import Final

from mini_ecs.systems._internal import SECOND, TOLERANCE

_ALMOST_ONE: Final = math.nextafter(1.0, 0.0)


class Clock:
    """Game time, and when each fixed phase's next step ends. A phase is known by its index."""

    __slots__ = ("ends", "now", "reached", "spans")

    def __init__(self, rates: Sequence[float]) -> None:
        self.spans = [round(SECOND / Fraction(float(hz))) for hz in rates]
        self.now = 0
        self.ends = list(self.spans)
        self.reached = 0  # the end of the latest step taken

    def next_phase(self) -> int:
        """Return the phase whose step ends first, ties as listed.

        The choice ignores `now`, so steps come in one order however time is cut into frames.
        """
        if len(self.ends) == 1:
            return 0
        earliest = min(self.ends) + TOLERANCE
        return next(phase for phase, end in enumerate(self.ends) if end <= earliest)

    def is_due(self) -> bool:
        """Whether the time for a step has passed."""
        return bool(self.ends) and self.ends[self.next_phase()] <= self.now + TOLERANCE

    def take_step(self, phase: int) -> None:
        """Count a step of that phase as taken."""
        self.reached = self.ends[phase]
        self.ends[phase] += self.spans[phase]

    def drop_backlog(self) -> None:
        """Give up the time for steps that are due and will not be taken."""
        if self.is_due():
            self.now = min(self.now, self.reached)

    def go_to(self, reached: int, ends: Sequence[int | None]) -> None:
        """Jump to another time. The frame keeps its leftover time, and the steps that are due.

        A phase that is new (None) or has become faster starts a step afresh.
        """
        new_ends = [
            end if end is not None and 0 <= end - reached + TOLERANCE <= span + 2 * TOLERANCE
            else reached + span
            for end, span in zip(ends, self.spans, strict=True)
        ]  # fmt: skip
        self.now += new_ends[0] - self.ends[0] if new_ends else 0
        self.ends, self.reached = new_ends, reached

    def alpha(self, phase: int) -> float:
        """Return how much of a phase's next step has passed."""
        span = self.spans[phase]
        passed = self.now - (self.ends[phase] - span)
        return 0.0 if passed <= TOLERANCE else min(passed / span, _ALMOST_ONE)
