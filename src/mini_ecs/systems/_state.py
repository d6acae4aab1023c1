"""The state of one fixed phase: all that it remembers, outside the world, between two steps."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from mini_ecs.systems._batch import Timer
from mini_ecs.systems._fields import FieldState
from mini_ecs.systems._tasks import Delay
from mini_ecs.world import Entity
from mini_ecs.world._internal import Pending


@dataclass(frozen=True, slots=True)
class BatchState:
    """Whether a batch is on, and its `every` timer if it has one."""

    enabled: bool = True
    timer: Timer | None = None


@dataclass(frozen=True, slots=True)
class DelayState:
    """An event to emit once the phase's time reaches `due`, or else the `call` of `ctx.after`."""

    due: int
    event: object
    owner: Entity | None = None
    call: Delay[Any] | None = None


@dataclass(frozen=True, slots=True)
class PhaseState:
    """A fixed phase's state. Its parts go by name, so that they fit a schedule that has changed.

    Attributes:
        tick: `ctx.tick`.
        now: `ctx.time`, in exact units.
        batches: Under the name of each of their systems, those that are not as at the start.
        fields: For each dataclass system, its fields. One that is missing is as at the start.
        pending: For each reader and collector, its unread events or its changes.
        delays: What `ctx.emit_after` and `ctx.after` have waiting, in the order started.
        systems: The dataclass systems themselves, which values in `fields` may refer to.
    """

    tick: int = 0
    now: int = 0
    batches: Mapping[str, BatchState] = field(default_factory=dict)
    fields: Mapping[str, Mapping[str, FieldState]] = field(default_factory=dict)
    pending: Mapping[str, Pending] = field(default_factory=dict)
    delays: tuple[DelayState, ...] = ()
    systems: Mapping[str, object] = field(default_factory=dict)
