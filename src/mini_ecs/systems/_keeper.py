"""Capturing, digesting and restoring the state of one fixed phase."""

from collections.abc import Collection, Iterator
from dataclasses import is_dataclass, replace
from functools import partial
from typing import Any

from mini_ecs._errors import LifecycleError
from mini_ecs.systems._batch import Batch, Timer
from mini_ecs.systems._callables import name_of
from mini_ecs.systems._fields import (
    Copy,
    FieldState,
    Memo,
    adopt_fields,
    as_saved,
    capture_field,
    digest_field,
    needs_saving,
)
from mini_ecs.systems._inspection import (
    is_unchanged,
    mutable_parts,
    nested_objects,
    switched_service,
)
from mini_ecs.systems._reacting import Listener
from mini_ecs.systems._registry import Registry
from mini_ecs.systems._state import BatchState, DelayState, PhaseState
from mini_ecs.systems._static import attributes
from mini_ecs.systems._tasks import Delay, Task
from mini_ecs.world import Collector, Reader, Visual
from mini_ecs.world._internal import (
    Pending,
    PendingChanges,
    Queue,
    RefusedValueError,
    copy_value,
    nature,
    pending,
    refusal,
    set_pending,
)

Fields = dict[str, dict[str, FieldState]]  # by the names of the system and of the field


class PhaseKeeper:
    """Captures, digests and restores one registry's state.

    Call `note_set_up` before any `init` runs, if one will, and `note_start` after them all.
    """

    def __init__(self, registry: Registry) -> None:
        self.registry = registry
        self._world = registry.ctx.world
        self._objects = _user_objects(registry)
        self.systems = {name: each for name, each in self._objects.items() if is_dataclass(each)}
        self._set_up_fields: Fields | None = None
        self._start_fields: Fields = {}
        self._start_batches: dict[Batch, BatchState] = {}
        self._start_queues: Collection[str] = ()
        self._all_systems: Collection[int] = ()  # the ids of those of every fixed phase
        self._uncopied: set[tuple[str, str]] = set()

    def note_set_up(self, memo: Memo) -> None:
        """Remember the fields as they were constructed, since a save holds what `init` changes."""
        self._set_up_fields = self._first_fields(memo)

    def note_start(self, memo: Memo, systems: Collection[int]) -> None:
        """Remember the state that a save tells its differences from."""
        self._all_systems = systems
        self._start_queues = self.queues().keys()
        self._start_batches = {batch: _batch_state(batch) for batch in self.registry.batches}
        self._start_fields = {
            system: {
                name: replace(state, kept=nested_objects(state.target, systems))
                for name, state in states.items()
            }
            for system, states in self._first_fields(memo).items()
        }

    def _first_fields(self, memo: Memo) -> Fields:
        copy = partial(copy_value, memo=memo)
        fields: Fields = {name: {} for name in self.systems}
        for system_name, system in self.systems.items():
            for name, value in attributes(system).items():
                try:
                    fields[system_name][name] = capture_field(self._world, value, None, copy)
                except Exception:  # It is refused at a snapshot, which this game may never take.
                    fields[system_name][name] = FieldState(value, True, value)
                    self._uncopied.add((system_name, name))
        return fields

    def queues(self) -> dict[str, Queue]:
        """Return the readers and collectors that the phase's systems and static data hold."""
        queues: dict[str, Queue] = {}
        for member in self.registry.members:
            if isinstance(member.system, Listener):
                for index, queue in enumerate(member.system.queues):
                    queues[f"{member.name}[{index}]" if index else member.name] = queue
        for owner, thing in [*self._objects.items(), ("static", self.registry.static)]:
            for name, value in attributes(thing).items():
                if isinstance(value, Reader | Collector):
                    queues[f"{owner}.{name}"] = value
        for key, value in self.registry.static_data.items():
            if isinstance(value, Reader | Collector):
                queues[f"data.{name_of(key)}"] = value
        return queues

    # ---- capturing

    def obstacles(self, *, saving: bool) -> list[Task[Any]]:
        """Return the live tasks that a snapshot, or a save, cannot hold and may not drop."""
        return [
            task
            for task in self.registry.tasks.live.values()
            if not task._droppable
            and (not isinstance(task, Delay) or (saving and task._action is not None))
        ]

    def has_coroutines(self) -> bool:
        """Whether a restore would cancel a task for good."""
        return not all(isinstance(task, Delay) for task in self.registry.tasks.live.values())

    def require_capturable(self, operation: str, *, saving: bool) -> None:
        """Raise `LifecycleError` for a task that would be lost."""
        for task in self.obstacles(saving=saving):
            if isinstance(task, Delay):
                problem = f"ctx.after is waiting to call {task._name}, and a file cannot hold that"
                fix = "Use ctx.emit_after with an event"
            else:
                problem = f"the task {task._name} is running, and Python cannot copy a coroutine"
                fix = "Keep its progress in a component or use ctx.emit_after, wait until it ends"
            raise LifecycleError(
                f"{operation}: in {self.registry}, {problem} (started at {task._origin}). {fix}, "
                "or pass droppable=True if the game can do without it."
            )

    def capture(self, operation: str, copy: Copy) -> PhaseState:
        """Return the state, whose values have been through `copy`. Coroutines are left out."""
        registry, world = self.registry, self._world

        fields: Fields = {}
        for system_name, system in self.systems.items():
            start, states = self._start_fields[system_name], fields.setdefault(system_name, {})
            for name, value in attributes(system).items():
                try:
                    states[name] = capture_field(world, value, start.get(name, _UNSET), copy)
                except RefusedValueError:
                    raise refusal(value, f"{operation}: {system_name}.{name}") from None
        try:
            queued = {n: _copied(pending(world, q), copy) for n, q in self.queues().items()}
            delays = tuple(
                DelayState(d._due, copy(d._event), d._owner, d._action and d)
                for d in self._delays()
            )
        except RefusedValueError as error:
            raise TypeError(f"{operation}: waiting in {registry}, {error}") from None
        batches = {
            name: state
            for batch, start_state in self._start_batches.items()
            if (state := _batch_state(batch)) != start_state
            for name in batch.names
        }
        tick, now = registry.clock.tick, registry.clock.now
        return PhaseState(tick, now, batches, fields, queued, delays, self.systems)

    def changed_fields(self, state: PhaseState) -> set[tuple[str, str]]:
        """Return the fields of a state just captured that are no longer as they were set up."""
        earlier = [self._start_fields, *filter(None, [self._set_up_fields])]
        return {
            (system, name)
            for system, states in state.fields.items()
            for name, each in states.items()
            if (system, name) in self._uncopied
            or not all(
                name in old[system] and is_unchanged(old[system][name].value, each.value)
                for old in earlier
            )
        }

    def objects_in(self, state: PhaseState, fields: Collection[tuple[str, str]]) -> set[int]:
        """Return the ids of the mutable objects in these fields of a state just captured."""
        values = tuple(state.fields[system][name].value for system, name in fields)
        return mutable_parts(values, self._all_systems).keys() - self._all_systems

    def for_save(
        self, state: PhaseState, changed: Collection[tuple[str, str]], saved: Collection[int]
    ) -> PhaseState:
        """Return the state just captured, less what a save leaves as the game sets it up.

        `saved` has the ids of the objects that the save holds in any case.
        """
        self._require_as_set_up(state)
        fields: Fields = {}
        for system, states in state.fields.items():
            for name, each in states.items():
                if (system, name) in changed or needs_saving(each.value, saved, self._all_systems):
                    label = f"save: {system}.{name}"
                    field_state = as_saved(label, self.systems[system], each, self._all_systems)
                    if field_state is not None:
                        fields.setdefault(system, {})[name] = field_state
        delays = tuple(delay for delay in state.delays if delay.call is None)
        return replace(state, fields=fields, delays=delays, systems={})

    def _require_as_set_up(self, state: PhaseState) -> None:
        """Raise `TypeError` if a load would be without a queue, or use another service."""
        for queue in state.pending:
            if queue not in self._start_queues:
                raise TypeError(
                    f"save: {queue} was made after the loop started, so a load would miss what it "
                    "hears. Make it in the system's init, or use on_event or reactive."
                )
        for system, start in self._start_fields.items():
            for name, each in state.fields[system].items():
                before = start.get(name, _UNSET).value
                if (service := switched_service(before, each.value)) is not None:
                    raise TypeError(
                        f"save: {system}.{name} has switched to another {type(service).__name__}, "
                        "and would load with the one that it was set up with. Keep them all in a "
                        "field that does not change, and an index or a name in another."
                    )

    def digest(self, ignore: Collection[type]) -> Iterator[str]:
        """Yield text for each part of the state. It has no names, so systems can be renamed."""
        registry, world = self.registry, self._world
        yield f"{registry.clock.tick} {registry.clock.now}"
        for batch in registry.batches:
            if not batch.enabled or batch._interval:
                yield digest_field(world, _batch_state(batch))
        for system in self.systems.values():
            values = (value for _, value in sorted(attributes(system).items()))
            yield from filter(None, (digest_field(world, value) for value in values))
        for queue in self.queues().values():
            if content := pending(world, queue):
                yield digest_field(world, _without(content, ignore))
        for delay in self._delays():
            if not delay._droppable:
                yield digest_field(world, (delay._due, delay._event, delay._owner))

    # ---- restoring

    def adopt(self, state: PhaseState | None) -> PhaseState:
        """Return a state from a save or another loop as this phase's own."""
        if state is None:  # it had no such phase, so nothing was waiting
            nothing = {
                n: () if isinstance(q, Reader) else PendingChanges()
                for n, q in self.queues().items()
            }
            state = PhaseState(pending=nothing)
        for delay in state.delays:
            if delay.call is not None and not delay.call._droppable:
                raise LifecycleError(
                    f"Loop.restore: the snapshot is of another loop, whose ctx.after was waiting "
                    f"to call {delay.call._name}. Use ctx.emit_after with an event."
                )
        fields = {
            name: adopt_fields(state.fields.get(name, {}), start)
            for name, start in self._start_fields.items()
        }
        delays = tuple(delay for delay in state.delays if delay.call is None)
        return replace(state, fields=fields, delays=delays)

    def restore(self, state: PhaseState, memo: Memo) -> None:
        """Put back all but the fields, after the world and the fields, with no task left."""
        registry, tasks, world = self.registry, self.registry.tasks, self._world
        copy = partial(copy_value, memo=memo)
        registry.clock.tick, registry.clock.now = state.tick, state.now
        for batch, start in self._start_batches.items():
            saved = next((state.batches[n] for n in batch.names if n in state.batches), start)
            batch.enabled = saved.enabled
            if batch._interval is not None:
                batch._interval.timer = saved.timer or Timer()
        for name, queue in self.queues().items():
            content = state.pending.get(name)
            set_pending(world, queue, None if content is None else _copied(content, copy))
        tasks.revive(
            each.call or Delay(tasks, each.due, None, copy(each.event), each.owner)
            for each in state.delays
            if each.owner is None or each.owner in world
        )

    def _delays(self) -> list[Delay[Any]]:
        return [task for task in self.registry.tasks.live.values() if isinstance(task, Delay)]


_UNSET = FieldState(None, target=object())  # the start of a field that did not exist then


def _user_objects(registry: Registry) -> dict[str, object]:
    """Return the objects whose methods the registry calls, each under one name."""
    found: dict[int, tuple[str, object]] = {}
    for group in registry.arranged():
        called = [(each.name, each.system) for each in group.members]
        if group.batch is not None and group.batch._run_if is not None:
            called.append((f"run_if of {group.members[0].name}", group.batch._run_if))
        for name, system in called:
            function = system.handler if isinstance(system, Listener) else system
            while isinstance(function, partial):
                function = function.func
            owner = getattr(function, "__self__", function)
            if not isinstance(owner, type) and nature(type(owner)) != "handle":
                found.setdefault(id(owner), (name, owner))
    return dict(found.values())


def _batch_state(batch: Batch) -> BatchState:
    return BatchState(bool(batch.enabled), batch._interval.timer if batch._interval else None)


def _copied(content: Pending, copy: Copy) -> Pending:
    if not content:
        return content
    if isinstance(content, tuple):
        return tuple(map(copy, content))
    previous, exited = (
        {e: {kind: copy(c) for kind, c in parts.items()} for e, parts in rows.items()}
        for rows in (content.previous, content.exited)
    )
    return PendingChanges(content.entered, previous, exited)


def _without(content: Pending, ignore: Collection[type]) -> object:
    """Return plain data for what is pending, less the components that no checksum sees."""
    if isinstance(content, tuple):
        return content
    return content.entered, *(
        [
            (entity, [c for k, c in parts.items() if k not in ignore and not issubclass(k, Visual)])
            for entity, parts in rows.items()
        ]
        for rows in (content.previous, content.exited)
    )
