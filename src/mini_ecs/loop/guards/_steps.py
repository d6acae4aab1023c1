"""Finding the fixed systems that read the wall clock or the `random` module."""

import random
import sys
from collections import defaultdict
from dataclasses import dataclass
from functools import partial
from math import ceil, inf
from types import BuiltinFunctionType, FrameType, MethodType
from typing import Any, Final

from mini_ecs.loop._stepper import Stepper
from mini_ecs.loop.guards._code import is_the_games, reach
from mini_ecs.loop.guards._frames import Report
from mini_ecs.systems import SystemsType
from mini_ecs.systems._internal import SCRIPTS, SECOND, Call, Registry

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


@dataclass(slots=True)
class _Turn:
    """When one system is next followed."""

    due: float = 0  # a step
    suspect: bool | None = None  # not known until its `init` has run


class StepGuard:
    """Follows some calls of each fixed system with `sys.setprofile`, which changes no result.

    A system whose code mentions a clock or the module is followed at every call, if it is quick,
    since a spawner may roll once a minute. Any other is followed now and then, and in between is
    called directly, as even a wrapper that did nothing would cost 1% of a frame.
    """

    def __init__(self, stepper: Stepper, report: Report) -> None:
        self._stepper = stepper
        self._registries = {phase.registry.tag: phase.registry for phase in stepper.phases}
        self._report = report
        self._interval = ceil(_BETWEEN_SAMPLES * sum(SECOND / each for each in stepper.clock.spans))
        self._turns: defaultdict[tuple[type, str], _Turn] = defaultdict(_Turn)
        self._rewrap = inf  # the step at which other systems need wrappers than have them
        self._scripts = stepper.phases[0].registry.script_functions
        self._scripts_read = 0

    def before_step(self) -> None:
        """Wrap the systems whose turn has come, and unwrap those that have had theirs."""
        if len(self._scripts) > self._scripts_read:  # There is more code to read.
            self._scripts_read, self._rewrap = len(self._scripts), 0
            self._turns.update({(tag, SCRIPTS): _Turn() for tag in self._registries})
        if (now := self._stepper.steps_begun) >= self._rewrap:
            resting = (each.due for each in self._turns.values() if not each.suspect)
            self._rewrap = min((due for due in resting if due > now), default=inf)
            for registry in self._registries.values():
                registry.probe_again()

    def guarded(self, tag: type[SystemsType], name: str, call: Call) -> Call:
        """A probe, which leaves the systems of other phases as they are."""
        if tag not in self._registries:
            return call
        turn = self._turns[tag, name]
        if turn.suspect or turn.due <= self._stepper.steps_begun:
            return partial(self._examine, self._registries[tag], name, call, turn)
        return call

    def _examine(
        self, registry: Registry, name: str, call: Call, turn: _Turn, ctx: object
    ) -> object:
        now = self._stepper.steps_begun
        if turn.suspect is None:
            turn.suspect = any(map(_source_of, reach(registry, name).values))
            if not turn.suspect:
                turn.due, self._rewrap = now + self._interval // 3, now
        if now < turn.due or sys.getprofile() is not None:
            return call(ctx)
        result, events, problem = _follow(call, ctx)
        if turn.suspect:
            turn.due = now + events / _SUSPECTS_EVENTS
        else:  # Whole intervals, so that many systems are wrapped at once.
            intervals = ceil(events / _EVENTS / self._interval)
            turn.due, self._rewrap = now + intervals * self._interval, now
        if problem:
            turn.due = inf
            self._report(f"{name} in {registry.tag.__name__}, a fixed phase,", problem)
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
