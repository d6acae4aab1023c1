"""Finding the fixed systems that read the wall clock or the `random` module."""

import random
import sys
from math import inf
from types import BuiltinFunctionType, FrameType, MethodType
from typing import Any, Final

from mini_ecs.loop._stepper import Stepper
from mini_ecs.loop.guards._code import is_the_games, reach
from mini_ecs.loop.guards._frames import Report
from mini_ecs.systems._internal import SECOND, Call, Registry

_SHARED_DICE: Final = random.random.__self__  # type: ignore[attr-defined]
_TIMERS: Final = ("time", "monotonic", "perf_counter", "process_time", "thread_time")
_CLOCKS: Final = frozenset(
    {f"time.{name}{unit}" for name in _TIMERS for unit in ("", "_ns")}
    | {"datetime.now", "datetime.utcnow", "datetime.today", "date.today", "pygame.time.get_ticks"}
)

_HARM: Final = "so the game will not rewind, save or replay exactly"
_CLOCK_REMEDY: Final = "Use ctx.time, ctx.dt or ctx.emit_after."
_DICE_REMEDY: Final = "Keep a random.Random(seed) in the system or in a component, and use that."

_BETWEEN_SAMPLES: Final = 1.6  # seconds
# Following a call slows it. These are the calls and returns that are allowed for each step.
_EVENTS: Final = 3
_SUSPECTS_EVENTS: Final = 300


class StepGuard:
    """Follows some calls of one fixed system with `sys.setprofile`, which changes no result.

    A system whose code mentions a clock or the module is followed at every call, if it is quick,
    since a spawner may roll once a minute. Any other is followed now and then.
    """

    __slots__ = ("_call", "_due", "_name", "_pace", "_registry", "_report", "_stepper")

    def __init__(
        self, stepper: Stepper, registry: Registry, name: str, call: Call, report: Report
    ) -> None:
        self._stepper = stepper
        self._registry = registry
        self._name = name
        self._call = call
        self._report = report
        self._due = 0.0  # the step from which the next call is followed
        self._pace: tuple[float, int] | None = None  # the steps between those, and their events

    def call(self, ctx: object) -> object:
        """Call the system."""
        return self._call(ctx) if self._stepper.steps_begun < self._due else self._examine(ctx)

    def _examine(self, ctx: object) -> object:
        now = self._stepper.steps_begun
        if self._pace is None:  # It is chosen this late so that the system's `init` has run.
            rate = sum(SECOND / span for span in self._stepper.clock.spans)
            suspect = any(map(_source_of, reach(self._registry, self._name).values))
            self._pace = (0, _SUSPECTS_EVENTS) if suspect else (_BETWEEN_SAMPLES * rate, _EVENTS)
            self._due = now + self._pace[0] / 3
        if now < self._due or sys.getprofile() is not None:
            return self._call(ctx)
        result, events, problem = _follow(self._call, ctx)
        interval, allowed = self._pace
        self._due = inf if problem else now + max(interval, events / allowed)
        if problem:
            self._report(f"{self._name} in {self._registry.tag.__name__}, a fixed phase,", problem)
        return result


def _follow(call: Call, ctx: object) -> tuple[object, int, str | None]:
    """Make a call. Return its result, how much it did, and what it should not have done."""
    events, problem = 0, None

    def on_event(frame: FrameType, event: str, function: object) -> None:
        nonlocal events, problem
        events += 1
        if event == "c_call" and problem is None and (source := _source_of(function)):
            while frame.f_globals is vars(random) and frame.f_back:
                frame = frame.f_back
            if is_the_games(frame.f_code.co_filename):  # A logger may read the clock.
                what, remedy = source
                place = f"{frame.f_code.co_filename}, line {frame.f_lineno}"
                problem = f"uses {what} ({place}), {_HARM}. {remedy}"

    sys.setprofile(on_event)
    try:
        result = call(ctx)
    finally:
        if sys.getprofile() is on_event:  # The system may have started a profiler.
            sys.setprofile(None)
    return result, events, problem


def _source_of(function: Any) -> tuple[str, str] | None:
    """Return what to call a function whose results differ from run to run, and the remedy."""
    if not issubclass(type(function), BuiltinFunctionType | MethodType):
        return None
    if function.__self__ is _SHARED_DICE:
        return "the random module", _DICE_REMEDY
    if type(function) is MethodType:
        return None
    name = ".".join(filter(None, (function.__module__, function.__qualname__)))
    return (f"the wall clock, by {name}", _CLOCK_REMEDY) if name in _CLOCKS else None
