"""The systems, subscribers and queues of a loop that a save holds, by the names that it uses."""

from collections.abc import Callable, Iterator, Mapping
from types import NoneType
from typing import Any, Final, TypeVar

from mini_ecs._files import attribute_hints, field_hints, is_record, is_table
from mini_ecs.data.saves._schema import ObjectTable
from mini_ecs.loop._internal import RunState, StateKeeper
from mini_ecs.state import Root, is_inert, layout
from mini_ecs.systems._internal import Delay
from mini_ecs.world import Collector, Entity, Reader
from mini_ecs.world._internal import PendingChanges, Queue

A = TypeVar("A")

QUEUE: Final = "queue of "  # starts the name of one that is not in a system's field


class Systems:
    """Names are such as "Fixed, Spawner #2" and "subscriber Score.on_hit".

    Attributes:
        holders: The object or function behind each name. One may have several names.
        saved: Those of them that have something to save.
        outlines: How each was set up.
        queues: The readers and collectors that they were set up with, by their places.
    """

    def __init__(self, keeper: StateKeeper) -> None:
        start = keeper.start
        self.keeper = keeper
        self.holders = start.holders
        self.outlines = start.outlines
        self.saved = {
            name: each
            for name, each in self.holders.items()
            if not keeper.is_view(each) and (is_table(type(each)) or not is_inert(each))
        }
        self.queues: dict[str, Queue] = {
            path: each
            for path, each in start.state.by_path.items()
            if isinstance(each, Reader | Collector) and start.state.path_of(each) == path
        }
        self._first = {id(each): name for name, each in reversed(self.saved.items())}

    def first_name(self, system: object) -> str:
        """Return the name under which a system's fields are saved."""
        return self._first[id(system)]

    def within(self, phase: str, named: Mapping[str, A]) -> Iterator[tuple[str, str, A]]:
        """Yield the short name, the full name and the value of each in a phase; "" is in none."""
        for path, each in named.items():
            if (parts := self.split(path))[0] == phase:
                yield parts[1], path, each

    def split(self, path: str) -> tuple[str, str]:
        """Return the phase that a name starts with, or "", and the rest of it."""
        phase, _, rest = path.partition(", ")
        return (phase, rest) if phase in self.keeper.phases else ("", path)

    def with_fields(self) -> dict[int, ObjectTable]:
        """Return, by id, what stands for each system whose fields are saved under its name."""
        saved = (each for each in self.saved.values() if is_table(type(each)))
        return {id(each): {"at": self.first_name(each)} for each in saved}

    def roots(
        self,
        systems: list[object],
        state: RunState,
        pending: Mapping[str, object],
        is_apart: Callable[[type], bool],
    ) -> list[Root]:
        """Return what must load as it is, given the systems and what each queue has waiting."""
        waiting: dict[str, object] = {"the sent events": tuple(state.sent or ())}
        for name in self.keeper.phases:
            phase = state.phases[name]
            waiting[f"{name}, batches"] = tuple(sorted(phase.batches.items()))
            waiting[f"{name}, waiting input"] = phase.waiting
            waiting[f"{name}, delays"] = tuple(delay_parts(d) for d in phase.delays if is_event(d))
        for path in self.queues:
            waiting[path] = _comparable(pending[path], is_apart)
        return [Root(systems, list(self.saved)), Root(list(waiting.values()), list(waiting))]


def entries_of(value: object) -> dict[str, Any]:
    """Return what one object holds now, by column."""
    return {name: entry for name, (entry,) in layout(type(value)).split([value]).items()}


def field_hints_of(system: object) -> dict[str, Any]:
    """Return the annotations of a system's attributes."""
    kind: Any = type(system)
    return attribute_hints(kind) | (field_hints(kind) if is_record(kind) else {})


def is_event(delay: Delay[Any]) -> bool:
    """Whether it is of `ctx.emit_after`. A call that may be dropped is, and no other gets here."""
    return entries_of(delay)["_action"] is None


def delay_parts(delay: Delay[Any]) -> tuple[int, object, Entity | None]:
    """Return when a delay is due, its event and its owner."""
    entries = entries_of(delay)
    return entries["_due"], entries["_event"], entries["_owner"]


def _comparable(pending: object, is_apart: Callable[[type], bool]) -> object:
    """A loaded row has its components in another order, and none of the rest."""
    if not isinstance(pending, PendingChanges):
        return pending
    rows = [(entity, part) for entity, shown in pending.previous + pending.exited for part in shown]
    kept = [row for row in rows if not (type(row[1]) in (NoneType, int) or is_apart(type(row[1])))]
    return pending.entered, tuple(sorted(kept, key=lambda row: (row[0], type(row[1]).__name__)))
