"""A fixed phase's state to and from the plain data of a save.

Each field, event and component in it has a label, such as "Fixed, Spawner.count". Labels name the
place in an error, pair a value with its loaded copy, and start the paths of shared objects.
"""

import enum
import sys
import warnings
from collections.abc import Callable, Iterator, Mapping
from functools import cached_property, partial
from types import MethodType
from typing import Any

from mini_ecs._files import (
    NO_PLAIN_FORM,
    UNWRITABLE,
    Place,
    field_hints,
    from_data,
    is_record,
    is_standard,
    show,
    to_data,
    with_subclasses,
)
from mini_ecs.data._save_batches import read_batch, write_batch
from mini_ecs.data._save_entities import EntityCodec, read_component
from mini_ecs.data._save_errors import SaveError
from mini_ecs.data._save_fields import SystemField
from mini_ecs.data._save_schema import (
    ChangesTable,
    DelayTable,
    EventTable,
    FieldTable,
    PhaseTable,
    RowTable,
)
from mini_ecs.data._visuals import visual_forms
from mini_ecs.loop import Loop
from mini_ecs.loop._internal import event_classes
from mini_ecs.systems._internal import (
    ComponentRef,
    DelayState,
    FieldState,
    Listener,
    PhaseKeeper,
    PhaseState,
)
from mini_ecs.world import Entity
from mini_ecs.world._internal import CURRENT, Pending, PendingChanges, queue_classes

Values = dict[str, object]


class _PhaseNames:
    """Finds the classes that a save names, among those that a phase could mean."""

    def __init__(
        self, loop: Loop, name: str, keeper: PhaseKeeper, codec: EntityCodec, values: Values
    ) -> None:
        self._values = values
        self._loop = loop
        self._name = name
        self._keeper = keeper
        self._codec = codec
        self._queues = keeper.queues()
        self._tiers: dict[str | None, list[Mapping[str, list[type]]]] = {}

    def _label(self, *parts: object) -> str:
        return ", ".join(map(str, (self._name, *parts)))

    def _event_label(self, queue: str | None, index: int, name: str) -> str:
        return self._label(queue or "delays", f"event {index + 1}", name)

    def _row_label(self, queue: str, group: str, entity: int, name: str) -> str:
        return self._label(queue, f"{group} entity {entity}", name)

    def _system_field(self, system: str, name: str) -> SystemField:
        return SystemField(self._keeper.systems[system], name)

    def _event_class(self, name: str, queue: str | None) -> type | None:
        if queue not in self._tiers:
            own = () if queue is None else queue_classes(self._loop.world, self._queues[queue])
            self._tiers[queue] = [with_subclasses(own), self._listened_for, self._in_reach]
        return next((t[name][0] for t in self._tiers[queue] if len(t.get(name, ())) == 1), None)

    def _row_classes(self, queue: str) -> dict[str, type]:
        kinds = queue_classes(self._loop.world, self._queues[queue])
        return {self._codec.name_of(kind): kind for kind in kinds}

    @cached_property
    def _listened_for(self) -> dict[str, list[type]]:
        return with_subclasses(event_classes(self._loop))

    @cached_property
    def _in_reach(self) -> dict[str, list[type]]:
        """The listed classes and those in the systems' modules, which may have no listener yet."""
        kinds = list(self._codec.kinds.values())
        for member in self._keeper.registry.members:
            system: Any = member.system
            system = system.handler if isinstance(system, Listener) else system
            while isinstance(system, partial):
                system = system.func
            module = sys.modules.get(getattr(system, "__module__", ""))
            found = (each for each in getattr(module, "__dict__", {}).values())
            kinds += [kind for kind in found if isinstance(kind, type) and _may_be_event(kind)]
        return with_subclasses(kinds)


class PhaseWriter(_PhaseNames):
    """Writes one phase, and notes each value in it under its label."""

    def write(self, state: PhaseState, step_ends: int) -> PhaseTable:
        """Return the plain data, or raise `SaveError`."""
        waiting = state.pending.items()
        return {
            "tick": state.tick,
            "time": state.now,
            "step_ends": step_ends,
            "batches": {name: write_batch(batch) for name, batch in state.batches.items()},
            "fields": {
                system: {name: self._field(system, name, each) for name, each in fields.items()}
                for system, fields in state.fields.items()
            },
            "events": {
                queue: [self._event(event, queue, index) for index, event in enumerate(events)]
                for queue, events in waiting
                if isinstance(events, tuple)
            },
            "changes": {
                queue: self._changes(queue, changes)
                for queue, changes in waiting
                if isinstance(changes, PendingChanges)
            },
            "delays": [self._delay(index, delay) for index, delay in enumerate(state.delays)],
        }

    def _plain(self, label: str, value: object, write: Callable[[object], object]) -> object:
        self._values[label] = value
        try:
            return write(value)
        except UNWRITABLE as error:
            reason = str(error) if type(error) is TypeError else NO_PLAIN_FORM
            raise unsavable(label, reason) from error

    def _field(self, system: str, name: str, state: FieldState) -> FieldTable:
        field, value = self._system_field(system, name), state.value
        table: FieldTable = {} if field.declared else {"undeclared": True}
        if isinstance(value, ComponentRef):
            return {**table, "entity": value.entity, "component": self._codec.name_of(value.kind)}
        if state.method is not None:
            return {**table, "method": state.method}
        if state.kept:
            table["kept"] = list(state.kept)
        table["value"] = self._plain(self._label(f"{system}.{name}"), value, field.write)
        if not state.original:
            table["replaced"] = True
        return table

    def _event(self, event: object, queue: str | None, index: int) -> EventTable:
        name = type(event).__name__
        label = self._event_label(queue, index, name)
        if self._event_class(name, queue) is not type(event):
            raise SaveError(
                f"save: {label} cannot be saved, as a load could not tell its class by that name. "
                "Add a system that listens for it, or rename it if two events have that name."
            )
        return {"type": name, "value": self._plain(label, event, to_data)}

    def _delay(self, index: int, delay: DelayState) -> DelayTable:
        table: DelayTable = {"due": delay.due, "event": self._event(delay.event, None, index)}
        if delay.owner is not None:
            table["owner"] = delay.owner
        return table

    def _changes(self, queue: str, changes: PendingChanges) -> ChangesTable:
        if not changes:
            return {}
        return {
            "entered": list(changes.entered),
            "previous": [self._row(queue, "previous", *row) for row in changes.previous.items()],
            "exited": [self._row(queue, "exited", *row) for row in changes.exited.items()],
        }

    def _row(self, queue: str, group: str, entity: int, parts: Mapping[type, object]) -> RowTable:
        row: RowTable = {"id": entity, "components": {}}
        for kind, part in parts.items():
            name = self._codec.name_of(kind)
            if part is CURRENT:
                row.setdefault("current", []).append(name)
            elif self._codec.leaves_out(kind):
                continue
            elif kind not in visual_forms():
                label = self._row_label(queue, group, entity, name)
                row["components"][name] = self._plain(label, part, to_data)
            elif (data := visual_forms()[kind].save(part)) is not None:
                row["components"][name] = data
        return row


class PhaseReader(_PhaseNames):
    """Reads one phase. What belongs to a system that the game no longer has is left out."""

    def read_values(self, table: PhaseTable, place: Place) -> None:
        """Note each value under its label, or raise `FileError`."""
        self._values.update(self._read(table, place))

    def _read(self, table: PhaseTable, place: Place) -> Iterator[tuple[str, object]]:
        for system, name, field in self._fields(table):
            label = self._label(f"{system}.{name}")
            if "value" in field:
                yield label, self._system_field(system, name).read(field["value"], place / label)
            elif "method" in field:
                method = getattr(self._keeper.systems[system], field["method"], None)
                if not isinstance(method, MethodType) or field["method"].startswith("__"):
                    raise (place / label).error(f"the system has no method {show(field['method'])}")
                yield label, None
            elif "entity" in field and field.get("component") is not None:
                kind = self._codec.class_named(field["component"])
                yield label, kind and ComponentRef(Entity(field["entity"]), kind)
            else:
                raise (place / label).error("give a 'value', or an 'entity' and a 'component'")
        queues: dict[str | None, list[EventTable]] = {None: [d["event"] for d in table["delays"]]}
        queues |= {name: each for name, each in table["events"].items() if name in self._queues}
        for queue, events in queues.items():
            for index, event in enumerate(events):
                if (kind := self._event_class(event["type"], queue)) is not None:
                    label = self._event_label(queue, index, event["type"])
                    yield label, from_data(kind, event["value"], place / label)
                else:
                    warnings.warn(
                        f"{place.path}: a waiting {show(event['type'])} event is left out, as the "
                        "game has no such class. If it was renamed, add a migration.",
                        stacklevel=1,
                    )
        for queue, changes in table["changes"].items():
            kinds = self._row_classes(queue) if queue in self._queues else {}
            for group, row in _rows(changes):
                for name, data in row["components"].items():
                    if name in kinds:
                        label = self._row_label(queue, group, row["id"], name)
                        yield label, read_component(kinds[name], data, place / label)

    def state(self, table: PhaseTable) -> PhaseState:
        """Return the state that holds the values that were read."""
        values = self._values
        fields: dict[str, dict[str, FieldState]] = {}
        for system, name, field in self._fields(table):
            value = values[self._label(f"{system}.{name}")]
            if "value" in field:
                kept = dict.fromkeys(field.get("kept", ()))
                state = FieldState(value, not field.get("replaced"), kept=kept)
            elif "method" in field or value is not None:
                state = FieldState(value, method=field.get("method"))
            else:
                continue  # The game no longer has the component that it referred to.
            fields.setdefault(system, {})[name] = state
        pending: dict[str, Pending] = {}
        for queue, events in table["events"].items():
            labels = (self._event_label(queue, i, event["type"]) for i, event in enumerate(events))
            pending[queue] = tuple(values[label] for label in labels if label in values)
        for queue, changes in table["changes"].items():
            if queue in self._queues:
                pending[queue] = self._changes(queue, changes)
        delays = tuple(
            DelayState(
                delay["due"], values[label], Entity(delay["owner"]) if "owner" in delay else None
            )
            for index, delay in enumerate(table["delays"])
            if (label := self._event_label(None, index, delay["event"]["type"])) in values
        )
        batches = {name: read_batch(batch) for name, batch in table["batches"].items()}
        return PhaseState(table["tick"], table["time"], batches, fields, pending, delays)

    def _fields(self, table: PhaseTable) -> Iterator[tuple[str, str, FieldTable]]:
        for system, fields in table["fields"].items():
            if (owner := self._keeper.systems.get(system)) is not None:
                declared = field_hints(type(owner))
                for name, field in fields.items():
                    if name in declared or (field.get("undeclared") and _may_have(owner, name)):
                        yield system, name, field

    def _changes(self, queue: str, changes: ChangesTable) -> PendingChanges:
        kinds = self._row_classes(queue)
        rows: dict[str, dict[Entity, dict[type, object]]] = {"previous": {}, "exited": {}}
        for group, row in _rows(changes):
            parts = {name: CURRENT for name in row.get("current", ()) if name in kinds} | {
                name: self._values[self._row_label(queue, group, row["id"], name)]
                for name in row["components"]
                if name in kinds
            }
            rows[group][Entity(row["id"])] = {kinds[name]: part for name, part in parts.items()}
        entered = tuple(map(Entity, changes.get("entered", ())))
        return PendingChanges(entered, rows["previous"], rows["exited"])


def unsavable(label: str, reason: str) -> SaveError:
    """Return the error for a field, an event or a component that a phase holds."""
    return SaveError(
        f"save: {label} cannot be saved: {reason}. Make it an annotated field of a type that can "
        "be, or keep what is not state in the phase's static data."
    )


def _may_have(system: object, name: str) -> bool:
    """Tell whether a system can take an attribute, without hiding a method of its class."""
    hidden = getattr(type(system), name, None)
    if isinstance(hidden, cached_property):
        return True
    if callable(hidden) or hasattr(hidden, "__get__") or name.startswith("__"):
        return False
    return hasattr(system, "__dict__") and name.isidentifier()


def _rows(changes: ChangesTable) -> Iterator[tuple[str, RowTable]]:
    yield from (("previous", row) for row in changes.get("previous", ()))
    yield from (("exited", row) for row in changes.get("exited", ()))


def _may_be_event(kind: type) -> bool:
    own = not is_standard(kind) and kind.__module__.partition(".")[0] not in (
        "mini_ecs",
        "pydantic",
    )
    return own and (is_record(kind) or issubclass(kind, enum.Enum))
