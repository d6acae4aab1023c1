"""Scopes: where the state behind `Systems[Tag]` lives."""

from __future__ import annotations

from collections.abc import Callable
from contextvars import ContextVar
from typing import TYPE_CHECKING, Self, TypeAlias

from mini_ecs._errors import LifecycleError
from mini_ecs.systems._fuse import Call
from mini_ecs.systems._tags import SystemsType

if TYPE_CHECKING:
    from mini_ecs.systems._batch import Batch
    from mini_ecs.systems._registry import Registry

# Given a system's tag, name and update, a probe returns what to call in its place.
Probe: TypeAlias = Callable[[type[SystemsType], str, Call], Call]


class Scope:
    """A separate set of registries, current inside `with`, for this thread or asyncio task.

    Outside any `with`, one process-wide scope is current. Leaving a scope destroys nothing, and
    it can be entered again.
    """

    def __init__(self) -> None:
        self._registries: dict[type[SystemsType] | None, Registry] = {}
        self._probes: list[Probe] = []

    def __enter__(self) -> Self:
        entered.set((*entered.get(), self))
        return self

    def __exit__(self, *exc: object) -> None:
        scopes = entered.get()
        if len(scopes) == 1 or scopes[-1] is not self:
            raise LifecycleError("Scope: left a scope that is not current. Enter it by `with`.")
        entered.set(scopes[:-1])

    def batches(self) -> tuple[Batch, ...]:
        """Return every batch: registries in the order created, and each in running order."""
        return tuple(batch for each in self._registries.values() for batch in each.batches)

    def _set_probes(self, probes: list[Probe]) -> None:
        self._probes = probes
        for registry in self._registries.values():
            registry.apply_probes()


# The stack is in the variable, not in the scope, so that threads can enter one scope at once.
entered: ContextVar[tuple[Scope, ...]] = ContextVar("mini_ecs.scopes", default=(Scope(),))


def current_scope() -> Scope:
    """Return the scope that `Systems[Tag]` refers to here."""
    return entered.get()[-1]
