"""Running steps several times, to find what would not rewind, save or replay."""

import warnings
from collections.abc import Callable, Collection
from contextlib import ExitStack
from enum import Enum
from typing import Final, NamedTuple

from mini_ecs.loop import Loop, LoopSnapshot
from mini_ecs.loop._internal import (
    FRAME_REMEDY,
    Reading,
    State,
    guard_of,
    input_checkpoint,
    keeper_of,
    lifecycle,
    require_fixed,
    stepper_of,
)
from mini_ecs.systems import InputState
from mini_ecs.testing._script import Script, checked, hold

# Frames for each step: one rate is below the steps' and one above, and neither divides it.
_FRAME_RATIOS: Final = (0.41, 2.4)
# Watching each frame system takes a checksum for each call. After this many ticks it is done only
# to explain a difference.
_WATCHED_TICKS: Final = 120

_OUTSIDE: Final = (
    "A fixed system uses something outside the state, such as the `random` module, the clock, a "
    "global variable or static data that changes. Keep that in a component, or in the system."
)
_REPLACED: Final = (
    "It differs once the loop has been restored. A fixed system keeps something outside the state, "
    "such as a flag in a global variable or in static data. Keep that in the system."
)
_READS_VIEW: Final = (
    "A fixed system reads something that frame phases change, such as the camera or a Visual, or "
    "keeps something outside the state. To aim, read ctx.input.aim; to tell the simulation "
    "anything else, use loop.send."
)


class NondeterminismError(AssertionError):
    """A run would not rewind, save or replay exactly. The message says what differed."""


def check_determinism(
    loop: Loop,
    ticks: int = 120,
    *,
    input: Script | None = None,
    window: int = 8,
    ignore: Collection[type] = (),
) -> None:
    """Check that a run repeats: after a restore, and at other frame rates.

    It runs a few steps with no frames, and goes back with `Loop.restore`. It runs them again with
    no frames, under slow ones and under fast ones, and then moves on to the next few. A loop that
    has not started is started.

    Steps that begin while a fixed phase has a live coroutine cannot be gone back over. They are run
    once, with a warning.

    Args:
        loop: The loop to check.
        ticks: How many steps to check. The default is two seconds of the default loop.
        input: For a tick, counted from 0, the actions held from then on.
        window: How many steps each restore spans. The default lets a fault take a few steps to
            reach the state.
        ignore: Component classes to leave out of the comparison, as every `Visual` is.

    Raises:
        NondeterminismError: A step gave two results, or a frame phase changed the state.
    """
    if not isinstance(loop, Loop):
        raise TypeError(f"check_determinism: {loop!r} is not a Loop. Pass one, such as ecs.loop.")
    require_fixed(loop, "check_determinism")
    script = checked("check_determinism", input, ticks)
    if not isinstance(window, int) or window < 1:
        raise ValueError(f"check_determinism: window must be 1 or more, not {window!r}.")
    if lifecycle(loop) is State.NEW:
        loop.start()
    unchecked: dict[str, None] = {}
    with guard_of(loop).suspended():  # This check is the stricter one.
        for first in range(0, ticks, window):
            held = [script.get(tick) for tick in range(first, min(first + window, ticks))]
            phases = keeper_of(loop).phases.values()
            if tasks := [task for phase in phases for task in phase.obstacles(saving=False)]:
                unchecked |= dict.fromkeys(f"the task {task._name}" for task in tasks)
                for actions in held:
                    hold(loop.input, actions)
                    loop.step()
            else:
                _Window(loop, held, ignore).check(watch=first < _WATCHED_TICKS)
    if unchecked:
        warnings.warn(
            f"check_determinism: a restore would have lost {', '.join(unchecked)}, so the steps "
            "during it were not checked. A rewind or a save would refuse it too; keep its progress "
            "in a component, or use ctx.emit_after.",
            RuntimeWarning,
            stacklevel=2,
        )


class _Result(NamedTuple):
    ticks: int
    state: Reading


class _Window:
    """A few steps, to be run again and again from the same state with the same input."""

    def __init__(
        self, loop: Loop, held: list[tuple[Enum, ...] | None], ignore: Collection[type]
    ) -> None:
        self._loop = loop
        self._held = held
        self._ignore = ignore
        self._start = loop.snapshot()
        self._speed = loop.paused, loop.time_scale
        self._give_input_again = input_checkpoint(loop)
        self._inputs: list[InputState] = []  # what each step saw the first time, as a replay holds

    def check(self, *, watch: bool) -> None:
        # The first run is unbroken, unless a restore would drop a task from the later ones.
        phases = keeper_of(self._loop).phases.values()
        expected = self._run(None, restore=any(phase.has_coroutines() for phase in phases))
        if fault := self._compare(expected, self._run(None)):
            raise NondeterminismError(f"{fault}. {self._advice(_REPLACED)}")
        for ratio in (*_FRAME_RATIOS, None):
            if fault := self._compare(expected, self._run(ratio, watch=watch)):
                self._run(ratio, watch=True)  # raises, if a frame system is the cause
                raise NondeterminismError(f"{fault}. {self._advice(_READS_VIEW)}")

    def _compare(self, first: list[_Result], second: list[_Result]) -> str | None:
        for ours, theirs in zip(first, second, strict=True):
            if change := ours.state.change(theirs.state):
                return f"Tick {theirs.ticks} did not repeat: {change}"
        return None

    def _advice(self, otherwise: str) -> str:
        return _OUTSIDE if self._compare(self._run(None), self._run(None)) else otherwise

    def _run(
        self, frames_per_step: float | None, *, watch: bool = False, restore: bool = True
    ) -> list[_Result]:
        """Go back to the start, run the steps, and return the result of each."""
        loop, results = self._loop, list[_Result]()
        if restore:
            loop.restore(self._start)
        loop.paused, loop.time_scale = self._speed
        self._give_input_again()
        recorded, first_time = iter(self._inputs.copy()), not self._inputs

        def same_input(state: InputState) -> InputState:
            if first_time:
                self._inputs.append(state)
            return next(recorded, state)

        def after_step() -> None:
            results.append(self._result())
            if len(results) < len(self._held):
                hold(loop.input, self._held[len(results)])
            elif frames_per_step:
                loop.paused = True  # or the rest of the frame would run more steps

        def own_restores_only(snapshot: LoopSnapshot) -> LoopSnapshot | None:
            return (
                snapshot if stepper_of(loop).in_step else None
            )  # a menu's load is input, as in a replay

        with ExitStack() as hooks:
            hooks.callback(loop.intercept_input(same_input).cancel)
            hooks.callback(stepper_of(loop).watchers.add(after_step).cancel)
            hold(loop.input, self._held[0])
            if frames_per_step is None:
                loop.step(len(self._held))
            else:
                hooks.callback(keeper_of(loop).interceptors.add(own_restores_only).cancel)
                if watch:
                    guard = guard_of(loop)
                    hooks.enter_context(
                        guard.watching_frames(self._blame, self._ignore, always=True)
                    )
                self._run_frames(frames_per_step, lambda: len(results) == len(self._held))
        return results

    def _run_frames(self, frames_per_step: float, done: Callable[[], bool]) -> None:
        loop = self._loop
        rate = frames_per_step * next(phase.hz for phase in loop.phases if phase.hz)
        while not done():
            loop.paused, loop.time_scale = False, 1.0
            loop.advance(1 / rate)
            if loop.paused and not done():  # the game may pause itself in every frame
                loop.step()

    def _blame(self, culprit: str, change: str) -> None:
        raise NondeterminismError(
            f"{culprit} changed the state at tick {self._loop.ticks}: {change}. {FRAME_REMEDY}"
        )

    def _result(self) -> _Result:
        state = keeper_of(self._loop).fingerprint("check_determinism", self._ignore)
        return _Result(self._loop.ticks, Reading(*state))
