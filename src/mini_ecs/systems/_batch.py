"""A batch: the systems of one `add_update` call, and the rules for when they run."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from enum import Enum
from itertools import zip_longest
from typing import Any, Final, NamedTuple, TypeAlias

from mini_ecs.systems._admission import Member
from mini_ecs.systems._callables import name_of
from mini_ecs.systems._fuse import Call, failed_call, fuse
from mini_ecs.systems._input import NO_INPUT, InputState, give_input
from mini_ecs.systems._reacting import Listener
from mini_ecs.systems._tags import SystemsType
from mini_ecs.systems._time import SECOND, TOLERANCE, UpdateClock, to_units

# Given a system's tag, name and update, a probe returns what to call in its place.
Probe: TypeAlias = Callable[[type[SystemsType], str, Call], Call]
SCRIPTS: Final = "(scripts)"  # the name of a phase's scripts, as one system
CONDITION: Final = "run_if"  # the name of a phase's condition; a batch's is "run_if of move"


class Batch:
    """The systems of one `add_update` call. They run one after another, or not at all."""

    __slots__ = {
        "_after": None,
        "_before": None,
        "_condition": None,
        "_fused": None,
        "_interval": None,
        "_listeners": None,
        "_members": None,
        "_order": None,
        "_run": None,
        "_run_if": None,
        "_tag": None,
        "_updates": None,
        "enabled": "Set it to False to skip the batch's updates. `init` and `destroy` still run.",
    }

    def __init__(
        self,
        tag: type[SystemsType],
        members: Sequence[Member],
        order: int,
        before: Sequence[object],
        after: Sequence[object],
        run_if: Call | None,
        interval: "Interval | None",
    ) -> None:
        self.enabled: bool = True
        self._tag = tag
        self._members = members
        self._updates = "update" in members[0].methods  # as those of `add_call_once` do not
        self._listeners = [each.system for each in members if isinstance(each.system, Listener)]
        self._order, self._before, self._after = order, before, after
        self._run_if = run_if
        self._interval = interval

    def __repr__(self) -> str:
        return f"<Batch of Systems[{self._tag.__name__}]: {', '.join(self.names)}>"

    @property
    def tag(self) -> type[SystemsType]:
        """The tag of the batch's registry."""
        return self._tag

    @property
    def names(self) -> tuple[str, ...]:
        """The names of its systems, in running order. No two in a registry are the same."""
        return tuple(member.name for member in self._members)

    @property
    def order(self) -> int:
        """The `order` that it was added with."""
        return self._order

    def _fuse(self, probes: Sequence[Probe]) -> None:
        tag = self._tag
        calls = [probed(probes, tag, each.name, each.methods["update"]) for each in self._members]
        self._fused = fuse(f"Systems[{tag.__name__}]", self.names, calls)
        name = f"{CONDITION} of {self._members[0].name}"
        self._condition = None if self._run_if is None else probed(probes, tag, name, self._run_if)
        # A batch with no conditions is called directly, and pays nothing for them.
        plain = self._run_if is None and self._interval is None
        self._run: Call = self._fused if plain else self._run_if_due

    def _run_if_due(self, ctx: object) -> None:
        if self._condition is not None and not self._condition(ctx):
            self._skip()
        elif self._interval is None:
            self._fused(ctx)
        else:
            self._interval.run(ctx, self._fused)

    def _skip(self) -> None:
        for listener in self._listeners:
            listener.skip()

    def _culprit(self, error: BaseException) -> str:
        """Name what raised `error` while this batch ran."""
        index = failed_call(error)
        if index is not None and index < len(self._members):
            return f"system {self._members[index].name}"
        part = "batch" if self._run_if is None else "run_if"
        return f"the {part} of {', '.join(self.names)}"

    def _conditions(self) -> list[str]:
        conditions = [] if self.enabled else ["disabled"]
        if self._run_if is not None:
            conditions.append(f"if {name_of(self._run_if)}")
        if self._interval is not None:
            conditions.append(f"every {self._interval.period / SECOND:g} s")
        return conditions


def probed(probes: Sequence[Probe], tag: type[SystemsType], name: str, call: Call) -> Call:
    """Return `call` inside the probes: itself, when nothing is measuring."""
    for probe in probes:
        call = probe(tag, name, call)
    return call


class Timer(NamedTuple):
    """What an `every` batch, or a frozen phase, has gathered. Times are in exact units."""

    progress: int = 0  # towards the next run; it keeps the remainder, so the rate is exact
    span: int = 0
    real_dt: float = 0.0
    pressed: tuple[Enum, ...] = ()
    released: tuple[Enum, ...] = ()
    text: str = ""
    others: tuple["Timer", ...] = ()  # the presses, releases and text of players 2 and up

    def gathering(self, state: InputState, span: int = 0, real_dt: float = 0.0) -> "Timer":
        """Return it with one more update's time, presses, releases and text."""
        return Timer(
            self.progress + span,
            self.span + span,
            self.real_dt + real_dt,
            _joined(self.pressed, state.pressed),
            _joined(self.released, state.released),
            self.text + state.text,
            tuple(timer.gathering(theirs) for timer, theirs in self._with(state)),
        )

    def given(self, state: InputState) -> InputState:
        """Return an input with the presses, releases and text that were gathered."""
        others = tuple(timer.given(theirs) for timer, theirs in self._with(state))
        return replace(
            state, pressed=self.pressed, released=self.released, text=self.text, others=others
        )

    def _with(self, state: InputState) -> list[tuple["Timer", InputState]]:
        pairs = zip_longest(self.others, state.others)
        return [(timer or Timer(), theirs or NO_INPUT) for timer, theirs in pairs]


class Interval:
    """What is behind `every`. It gathers time and input for the update that is due."""

    __slots__ = ("_clock", "period", "timer")

    def __init__(self, seconds: float, clock: UpdateClock) -> None:
        self.period = max(to_units(seconds), 1)
        self.timer = Timer()
        self._clock = clock

    def run(self, ctx: Any, call: Call) -> None:
        """Count the running update, and make `call` if it is due."""
        clock, state = self._clock, ctx.input._all
        self.timer = timer = self.timer.gathering(state, clock.span, clock.real_dt)
        if timer.progress + TOLERANCE < self.period:
            return
        # Whole periods that a long frame jumped over are not made up: `dt` covers them.
        self.timer = Timer((timer.progress + TOLERANCE) % self.period - TOLERANCE)

        usual = ctx.dt, clock.real_dt
        ctx.dt = timer.span / SECOND
        clock.real_dt = timer.real_dt
        give_input(ctx.input, timer.given(state))
        try:
            call(ctx)
        finally:
            ctx.dt, clock.real_dt = usual
            give_input(ctx.input, state)


def _joined(earlier: tuple[Enum, ...], later: tuple[Enum, ...]) -> tuple[Enum, ...]:
    return tuple(dict.fromkeys(earlier + later)) if later else earlier


def constraints_of(batch: Batch) -> str:
    """Return a batch's `before` and `after` as text, such as "after move", or "" if it has none."""
    wishes = ("after", batch._after), ("before", batch._before)
    return ", ".join(f"{role} {title_of(each)}" for role, listed in wishes for each in listed)


def title_of(target: object) -> str:
    """Return what a message calls a system or a batch."""
    return " + ".join(target.names) if isinstance(target, Batch) else name_of(target)
