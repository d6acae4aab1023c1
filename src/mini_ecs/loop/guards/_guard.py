"""Switching a loop's guards on, once the game shows that it relies on repeating exactly."""

import sys
import warnings
from collections.abc import Collection, Iterator, Sequence
from contextlib import ExitStack, contextmanager

from mini_ecs.loop._state import StateKeeper
from mini_ecs.loop._stepper import Stepper
from mini_ecs.loop.guards._frames import FRAME_REMEDY, FrameGuard, Report
from mini_ecs.loop.guards._steps import StepGuard
from mini_ecs.systems import Scope
from mini_ecs.systems._internal import Registry, probe


class Guard:
    """Warns of frame phases that change the state, and of steps that read what is outside it.

    Attributes:
        ignored: Component classes that count as `Visual`.
    """

    def __init__(
        self, scope: Scope, stepper: Stepper, keeper: StateKeeper, registries: Sequence[Registry]
    ) -> None:
        self.ignored: set[type] = set()
        self._world = registries[0].ctx.world
        self._scope = scope
        self._stepper = stepper
        self._keeper = keeper
        self._fixed = [phase.registry for phase in stepper.phases]
        self._frames = [each for each in registries if each not in self._fixed]
        self._steps_first = registries[0] in self._fixed
        self._hooks = ExitStack()
        self._on = False
        is_built = getattr(sys, "frozen", False) or sys.platform == "emscripten"
        self._allowed = bool(self._fixed) and not is_built
        self._reported: set[str] = set()

    def arm(self) -> None:
        """Watch from now on. Whatever rewinds, saves, records or goes online calls this."""
        if self._allowed and not self._on:
            self._on = True
            steps = StepGuard(self._stepper, self._warn)
            self._hooks.callback(self._stepper.between_steps.add(steps.before_step).cancel)
            self._hooks.callback(probe(self._scope, steps.guarded).cancel)
            self._hooks.enter_context(self.watching_frames(self._warn_of_change, self.ignored))

    def close(self) -> None:
        """Stop watching, for good."""
        self._allowed = self._on = False
        self._hooks.close()

    @contextmanager
    def suspended(self) -> Iterator[None]:
        """Within the block, do not watch, and let nothing arm it."""
        allowed, on = self._allowed, self._on
        self.close()
        try:
            yield
        finally:
            self._allowed = allowed
            if on:
                self.arm()

    @contextmanager
    def watching_frames(
        self, report: Report, ignore: Collection[type], *, always: bool = False
    ) -> Iterator[None]:
        """Within the block, report the frame systems that change the state. See `FrameGuard`."""
        frames = FrameGuard(self._world, self._keeper, self._frames, report, ignore, always=always)
        with ExitStack() as hooks:
            hooks.callback(self._stepper.frame_watchers.add(frames.on_frame).cancel)
            if not self._steps_first:
                hooks.callback(self._stepper.run_watchers.add(frames.on_steps).cancel)
            hooks.callback(self._keeper.interceptors.add(frames.on_restore).cancel)
            hooks.callback(probe(self._scope, frames.guarded).cancel)
            yield

    def _warn_of_change(self, culprit: str, change: str) -> None:
        self._warn(culprit, f"changed the state: {change}. {FRAME_REMEDY}")

    def _warn(self, culprit: str, problem: str) -> None:
        if culprit not in self._reported:
            self._reported.add(culprit)
            warnings.warn(f"{culprit} {problem}", RuntimeWarning, stacklevel=1)
