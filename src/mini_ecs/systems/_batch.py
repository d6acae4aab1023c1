"""A batch: the systems of one `add_update` call, and the rules for when they run."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from enum import Enum
from typing import TYPE_CHECKING

from mini_ecs.systems._callables import name_of
from mini_ecs.systems._fuse import Call, failed_call, fuse
from mini_ecs.systems._reacting import Listener
from mini_ecs.systems._time import SECOND, TOLERANCE, to_units

if TYPE_CHECKING:
    from mini_ecs.systems._admission import Member
    from mini_ecs.systems._registry import Registry
    from mini_ecs.systems._tags import SystemsType


class Batch:
    """The systems of one `add_update` call. They run one after another, or not at all."""

    __slots__ = {
        "_fused": None,
        "_interval": None,
        "_listeners": None,
        "_members": None,
        "_registry": None,
        "_run": None,
        "_run_if": None,
        "enabled": "Set it to False to skip the batch's updates. `init` and `destroy` still run.",
    }

    def __init__(
        self,
        registry: Registry,
        members: Sequence[Member],
        run_if: Call | None,
        every: float | None,
    ) -> None:
        self.enabled: bool = True
        self._registry = registry
        self._members = members
        self._listeners = [each.system for each in members if isinstance(each.system, Listener)]
        self._run_if = run_if
        self._interval = None if every is None else _Interval(every)
        self._fuse()

    def __repr__(self) -> str:
        return f"<Batch of {self._registry}: {', '.join(self.names)}>"

    @property
    def tag(self) -> type[SystemsType]:
        """The tag of the batch's registry."""
        return self._registry.tag

    @property
    def names(self) -> tuple[str, ...]:
        """The names of its systems, in running order. No two in a registry are the same."""
        return tuple(member.name for member in self._members)

    @property
    def order(self) -> int:
        """The `order` that it was added with."""
        return self._members[0].order

    def _fuse(self) -> None:
        registry = self._registry
        calls = [registry.probed(each.name, each.methods["update"]) for each in self._members]
        self._fused = fuse(str(registry), self.names, calls)
        # A batch with no conditions is called directly, and pays nothing for them.
        plain = self._run_if is None and self._interval is None
        self._run: Call = self._fused if plain else self._run_if_due

    def _run_if_due(self, ctx: object) -> None:
        if self._run_if is not None and not self._run_if(ctx):
            self._skip()
        elif self._interval is None:
            self._fused(ctx)
        else:
            self._interval.run(self._registry, self._fused)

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


class _Interval:
    """The timer behind `every`. It saves up time and input edges for the update that is due."""

    __slots__ = ("_pressed", "_progress", "_real_dt", "_released", "_span", "period")

    def __init__(self, seconds: float) -> None:
        self.period = max(to_units(seconds), 1)
        self._progress = 0  # towards the next run; it keeps the remainder, so the rate is exact
        self._start_over()

    def _start_over(self) -> None:
        self._span = 0
        self._real_dt = 0.0
        self._pressed: dict[Enum, None] = {}
        self._released: dict[Enum, None] = {}

    def run(self, registry: Registry, call: Call) -> None:
        """Count the running update, and make `call` if it is due."""
        ctx = registry.writable_ctx
        state = ctx.input._state
        self._progress += registry.span
        self._span += registry.span
        self._real_dt += registry.real_dt
        self._pressed.update(dict.fromkeys(state.pressed))
        self._released.update(dict.fromkeys(state.released))
        if self._progress + TOLERANCE < self.period:
            return
        # Whole periods that a long frame jumped over are not made up: `dt` covers them.
        self._progress = (self._progress + TOLERANCE) % self.period - TOLERANCE

        usual = ctx.dt, registry.real_dt, state
        ctx.dt = self._span / SECOND
        registry.real_dt = self._real_dt
        ctx.input._state = replace(
            state, pressed=tuple(self._pressed), released=tuple(self._released)
        )
        self._start_over()
        try:
            call(ctx)
        finally:
            ctx.dt, registry.real_dt, ctx.input._state = usual
