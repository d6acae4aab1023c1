"""Comparing a loop with a replay's checksums."""

import warnings
from collections.abc import Collection
from pathlib import Path

from mini_ecs._errors import EcsError
from mini_ecs.data._replay_file import Run
from mini_ecs.data._replay_format1 import UnverifiableError, matches_format1
from mini_ecs.loop import Loop

_WORLD_DIGITS = 16  # `Loop.checksum` digests the world, and then the fixed phases.
_PHASES = "the fixed phases' timers, system fields or pending events"


class DivergenceError(EcsError):
    """A replay's state differs from the recorded one. `tick` is the first found to differ."""

    def __init__(self, message: str, tick: int) -> None:
        super().__init__(message, tick)
        self.tick = tick

    def __str__(self) -> str:
        return str(self.args[0])


class Verifier:
    """Raises `DivergenceError` where a loop differs from the recorded checksums.

    Without `strict`, a difference outside the world is only a warning. A game from before those
    were compared may have a system with a field that a frame phase changes, such as a sound queue.
    """

    def __init__(
        self, loop: Loop, run: Run, path: Path, ignore: Collection[type], *, strict: bool
    ) -> None:
        self._loop = loop
        self._path = path
        self._ignore = ignore
        self._strict = strict
        self._by_step = {c.step: c.checksum for c in run.checksums if c.step is not None}
        self._by_tick = {c.tick: c.checksum for c in run.checksums if c.tick is not None}
        self._ticks = 0  # as format 1 counted them: a restore does not turn them back
        self._matched: int | None = None
        self._warned = False

    def go_to(self, loop: Loop, ticks: int) -> None:
        """Note that the playback has jumped, to after this many steps of the first fixed phase."""
        self._loop, self._ticks, self._matched = loop, ticks, None

    def check(self, step: int) -> None:
        """Compare the state after a step of the first fixed phase, if it has a checksum."""
        self._ticks += 1
        if step in self._by_step:
            self._compare(self._loop.checksum(ignore=self._ignore), self._by_step[step])
        elif self._ticks not in self._by_tick:
            return
        else:
            self._compare_format1(self._by_tick[self._ticks])
        self._matched = self._loop.ticks

    def _compare_format1(self, expected: str) -> None:
        try:
            if not matches_format1(self._loop.world, self._ignore, expected):
                raise self._error("the world")
        except UnverifiableError as kind:
            self._warn(f"0.1.0's checksums are not compared, as the world holds a {kind}")

    def _compare(self, found: str, expected: str) -> None:
        if found[:_WORLD_DIGITS] != expected[:_WORLD_DIGITS]:
            raise self._error("the world")
        if found != expected and self._strict:
            raise self._error(_PHASES)
        if found != expected:
            self._warn(f"the world matches, but {_PHASES} differ")

    def _warn(self, message: str) -> None:
        if not self._warned:
            self._warned = True
            warnings.warn(f"{self._path}: at tick {self._loop.ticks} {message}", stacklevel=1)

    def _error(self, part: str) -> DivergenceError:
        tick = self._loop.ticks
        since = "none matched" if self._matched is None else f"it matched at tick {self._matched}"
        return DivergenceError(
            f"{self._path}: the run diverged at tick {tick}, the first found to differ ({since}), "
            f"in {part}. Has the game or the level changed, or does a frame phase change the "
            "state? mini_ecs.testing.check_determinism names the field.",
            tick,
        )
