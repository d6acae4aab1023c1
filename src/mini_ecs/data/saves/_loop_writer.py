"""A loop's clock, its systems and all that waits for them, as the plain data of a save."""

from enum import Enum
from typing import Any

from mini_ecs._files import is_table, other_attributes
from mini_ecs.data.saves._errors import SaveError
from mini_ecs.data.saves._paths import root_of
from mini_ecs.data.saves._schema import (
    START,
    ActionTable,
    BatchTable,
    ChangesTable,
    DelayTable,
    EventTable,
    FieldTable,
    FlowTable,
    LoopTable,
    PhaseTable,
    RowTable,
    SystemsTable,
    TimerTable,
)
from mini_ecs.data.saves._systems import (
    QUEUE,
    Systems,
    delay_parts,
    entries_of,
    field_hints_of,
    is_event,
)
from mini_ecs.data.saves._view import View
from mini_ecs.data.saves._writer import SaveWriter
from mini_ecs.loop._internal import FlowState, RunState, kind_name
from mini_ecs.state import layout
from mini_ecs.systems._internal import BatchState, Delay, Timer, name_of
from mini_ecs.world import Entity, Reader
from mini_ecs.world._internal import PendingChanges, Queue, queue_classes


class LoopWriter:
    """Writes one loop. `write` raises `SaveError` for what a file cannot hold."""

    def __init__(self, systems: Systems, writer: SaveWriter) -> None:
        self._systems = systems
        self._writer = writer
        self._set_up = writer.set_up
        changed = (e for e in self._set_up.changed.values() if layout(type(e)).role != "fixture")
        paths = filter(None, map(self._set_up.state.path_of, changed))
        self._progress = {root_of(path, systems.saved) for path in paths}

    def write(self, state: RunState) -> LoopTable:
        """Return the plain data."""
        table: LoopTable = {
            "ticks": state.ticks,
            "last_step_ended": state.reached,
            "phases": {name: self._phase(name, state) for name in state.phases},
        }
        if any((subscribers := self._held_by("")).values()):
            table["subscribers"] = subscribers
        if state.subscriptions:
            table["cancelled"] = [self._cancelled(each) for each in state.subscriptions]
        if state.sent:
            table["sent"] = [self._event("a sent", each.event) for each in state.sent]
            table["senders"] = [each.player for each in state.sent]
        if state.time_scale is not None:
            table["time_scale"] = float(state.time_scale)
        if state.flow is not None and state.flow != FlowState():
            table["flow"] = self._flow(state.flow)
        return table

    def _flow(self, flow: FlowState) -> FlowTable:
        kinds = self._systems.keeper.flow.kinds.items()
        set_kinds = set(map(kind_name, [*flow.visits, *flow.coming]))
        table: FlowTable = {
            "visits": dict(flow.visits),
            "coming": list(flow.coming),
            "called": list(flow.called),
            "modules": {
                name: kind.__module__
                for name, kind in sorted(kinds)
                if name in set_kinds
                and self._writer.listing.find(f"{kind.__module__}:{name}") is kind
            },
        }
        return table if flow.freeze is None else table | {"freeze": list(flow.freeze)}

    def _phase(self, name: str, state: RunState) -> PhaseTable:
        phase = state.phases[name]
        table: PhaseTable = {
            "tick": phase.tick,
            "time": phase.now,
            "step_ends": state.ends[name],
            "batches": {system: _batch(each) for system, each in phase.batches.items()},
            **self._held_by(name),  # type: ignore[typeddict-item]  # it has no "waiting"
            "delays": [self._delay(each) for each in phase.delays if is_event(each)],
        }
        if phase.waiting is not None:
            table["waiting"] = _timer(phase.waiting)
        return table

    def _held_by(self, phase: str) -> SystemsTable:
        """Return what the systems of a phase hold, or with "" what the subscribers do."""
        table: SystemsTable = {"fields": {}, "events": {}, "changes": {}}
        for name, path, system in self._systems.within(phase, self._systems.saved):
            with self._writer.labelled(path):
                table["fields"][name] = self._fields(path, system)
        for name, path, queue in self._systems.within(phase, self._systems.queues):
            key, entries = name.removeprefix(QUEUE), entries_of(queue)
            if isinstance(queue, Reader):
                table["events"][key] = [self._event("a waiting", e) for e in entries["_pending"]]
            else:
                with self._writer.labelled(path):
                    table["changes"][key] = self._changes(queue, entries["_pending"])
            if not entries["_open"]:
                table.setdefault("closed", []).append(key)
            if not entries.get("active", True):
                table.setdefault("inactive", []).append(key)
        return table

    def _fields(self, path: str, system: object) -> dict[str, FieldTable]:
        writer, set_up = self._writer, self._set_up
        outline = self._systems.outlines[path]
        table: dict[str, FieldTable] = {
            START: {"at": path, "value": outline, "changed": path in self._progress}
        }
        if not is_table(type(system)):
            writer.enter(system)
        elif (first := self._systems.first_name(system)) != path:
            table[START]["same_as"] = first
        else:
            start, held = set_up.entries(system) or {}, other_attributes(system, ())
            kept = {name: each for name, each in held.items() if writer.keeps(system, name, each)}
            for name, data in writer.fields(kept, field_hints_of(system)).items():
                table[name] = {"value": data}
                if name not in start:
                    table[name]["undeclared"] = True
                elif start[name] is held[name] and set_up.is_as_set_up(held[name]):
                    table[name]["changed"] = False
        return table

    def _event(self, which: str, event: object) -> EventTable:
        writer, kind = self._writer, type(event)
        with writer.labelled(f"{which} {kind.__name__}"):
            return {"type": writer.listing.name_of(kind, Any), "value": writer.write(event, kind)}

    def _delay(self, delay: Delay[Any]) -> DelayTable:
        due, event, owner = delay_parts(delay)
        table: DelayTable = {"due": due, "event": self._event("a delayed", event)}
        return table if owner is None else table | {"owner": owner}

    def _changes(self, queue: Queue, changes: PendingChanges) -> ChangesTable:
        if not any(changes):
            return {}
        return {
            "entered": list(changes.entered),
            "previous": [self._row(queue, *row) for row in changes.previous],
            "exited": [self._row(queue, *row) for row in changes.exited],
        }

    def _row(self, queue: Queue, entity: Entity, shown: tuple[object, ...]) -> RowTable:
        names = self._set_up.names
        row: RowTable = {"id": entity, "components": {}}
        for part in shown:
            kind, name = type(part), names.name_of(type(part))
            if kind not in queue_classes(queue):
                continue
            if self._set_up.world.try_get(entity, kind) is part:
                row.setdefault("current", []).append(name)
            elif names.has_form(kind):
                row["components"][name] = View({}).write(part, {}, self._writer)
            elif not names.is_apart(kind):
                row["components"][name] = self._writer.write(part, kind)
        return row

    def _cancelled(self, subscription: Any) -> str:
        if (place := self._set_up.place_of(subscription)) is None:
            raise SaveError(
                f"save: a fixed system has subscribed {name_of(subscription.call)}, or has "
                "cancelled a subscription that was made after the loop started, and a load could "
                "not do the same. Subscribe in a system's init, or use on_event or reactive."
            )
        return place


def _batch(batch: BatchState) -> BatchTable:
    table: BatchTable = {"enabled": batch.enabled}
    return table if batch.timer is None else table | {"timer": _timer(batch.timer)}


def _timer(timer: Timer) -> TimerTable:
    return {
        "progress": timer.progress,
        "span": timer.span,
        "real_dt": timer.real_dt,
        "pressed": list(map(_action, timer.pressed)),
        "released": list(map(_action, timer.released)),
        "text": timer.text,
        "others": list(map(_timer, timer.others)),
    }


def _action(action: Enum) -> ActionTable:
    kind = type(action)
    return {"module": kind.__module__, "type": kind.__qualname__, "name": action.name}
