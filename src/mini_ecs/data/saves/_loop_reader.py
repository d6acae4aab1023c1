"""A save's loop, read for today's systems."""

import warnings
from collections.abc import Iterator, Mapping
from enum import Enum
from itertools import chain, repeat
from typing import Any

from mini_ecs._files import Place, from_data, is_table, may_have, reading_at, show
from mini_ecs.data.saves._paths import root_of
from mini_ecs.data.saves._reader import SaveReader, method_of
from mini_ecs.data.saves._schema import (
    START,
    ActionTable,
    ChangesTable,
    EventTable,
    FieldTable,
    LoopTable,
    PhaseTable,
    RowTable,
    SystemsTable,
    TimerTable,
)
from mini_ecs.data.saves._set_up import is_tuning
from mini_ecs.data.saves._systems import QUEUE, Systems, field_hints_of
from mini_ecs.data.saves._view import View
from mini_ecs.loop._internal import FlowState, RunState, Sent, kind_name, latest, match_systems
from mini_ecs.state import UNSET
from mini_ecs.systems._internal import BatchState, Delay, PhaseState, Timer
from mini_ecs.world import Collector, Entity, Reader, Snapshot
from mini_ecs.world._internal import Attachment, PendingChanges, Queue, queue_classes


class LoopReader:
    """Matches a save's systems with a loop's, or raises `FileError`. Call `read`, then `state`.

    Attributes:
        values: Each field, event and component that it has read, under a label such as
            "Fixed, Spawner.count". The paths of an older save's shared objects start with those.
        pending: What each queue is to have waiting, by its place.
        sent: The events from `Loop.send` that wait.
        phases: The state of each of today's phases that the save has something for.
    """

    def __init__(
        self, systems: Systems, reader: SaveReader, table: LoopTable, place: Place
    ) -> None:
        self._systems = systems
        self._reader = reader
        self._table = table
        self._place = place / "loop"
        self.values: dict[str, object] = {}
        self.pending: dict[str, object] = {}
        self.sent: list[Sent] = []
        self.phases: dict[str, PhaseState] = {}
        self._phases = {old: new for new, old in systems.keeper.match(table["phases"]).items()}
        self._groups: dict[str, SystemsTable] = {f"{n}, ": t for n, t in table["phases"].items()}
        if "subscribers" in table:
            self._groups[""] = table["subscribers"]
        self._fields = {
            prefix + name: fields
            for prefix, group in self._groups.items()
            for name, fields in group["fields"].items()
        }
        # Places start with the name that a system had before any migration.
        self._roots = {
            fields.get(START, {}).get("at", name): name for name, fields in self._fields.items()
        }
        self._paired = self._pair()
        # An object may have lost the method under whose name it was saved, and kept another.
        others = (
            (self._fields[old].get(START, {}).get("same_as"), new)
            for old, new in self._paired.items()
        )
        self._matched = {
            self._roots[at]: new for at, new in others if at in self._roots
        } | self._paired
        self._require_claimed()
        reader.renamed = self._renamed
        self._flow = self._read_flow()

    # ---- today's names

    def _pair(self) -> dict[str, str]:
        outlines = {name: _outline(fields) for name, fields in self._fields.items()}
        saved = {self._in_todays_phase(name): name for name in outlines}
        pairs = match_systems(
            {new: outlines[old] for new, old in saved.items()}, self._systems.outlines
        )
        return {saved[old]: new for old, new in pairs.items()}

    def _require_claimed(self) -> None:
        for name, fields in self._fields.items():
            if name not in self._matched and fields.get(START, {}).get("changed", bool(fields)):
                own = name.partition(", ")[2] or name
                error = (self._place / name).error(
                    "the game has no such system to take its progress; raise the SaveFormat's "
                    f"version, and give it the migration `lambda data: data.remove_system({own!r})`"
                    f", or `lambda data: data.rename_system({own.partition(' #')[0]!r}, 'NewName')`"
                )
                if self._reader.exact:
                    raise error
                warnings.warn(str(error), stacklevel=1)  # An older format promised to open.

    def _in_todays_phase(self, name: str) -> str:
        phase, _, rest = name.partition(", ")
        return f"{self._phases[phase]}, {rest}" if phase in self._phases else name

    def _today(self, name: str) -> str:
        """Return today's name of a system, or of a part of one; "" if it has none."""
        if (root := root_of(name, self._fields)) is None:
            return self._in_todays_phase(name)
        today = self._paired if name == root else self._matched
        return today[root] + name[len(root) :] if root in today else ""

    def _renamed(self, path: str) -> str:
        if (root := root_of(path, self._roots)) is not None:
            name = self._matched.get(self._roots[root])
            first = name and self._reader.set_up.state.path_of(self._systems.holders[name])
            return first + path[len(root) :] if first else ""
        # It is not in a system that the save still has, so it is in none of today's either.
        path = self._in_todays_phase(path)
        return "" if root_of(path, self._systems.saved) else path

    def _queues(self) -> Iterator[tuple[str, Queue, SystemsTable, str]]:
        """Yield each queue that the game still has, with its saved name, table and key."""
        set_up = self._reader.set_up
        for prefix, group in self._groups.items():
            for key, kind in (
                dict.fromkeys(group["events"], Reader) | dict.fromkeys(group["changes"], Collector)
            ).items():
                name = self._today(prefix + key)
                phase, own = self._systems.split(name)
                places = [f"{phase}, {QUEUE}{own}", name]
                if (root := root_of(name, self._systems.holders)) is not None:
                    places.append(
                        f"{set_up.state.path_of(self._systems.holders[root])}{name[len(root) :]}"
                    )
                queue = next((q for q in map(set_up.at, places) if isinstance(q, kind)), None)
                if queue is not None:
                    yield prefix + key, queue, group, key

    def fields(self) -> Iterator[tuple[str, object, str, FieldTable]]:
        """Yield the label, the system and the name of each field that is to be given its value."""
        set_up = self._reader.set_up
        for saved, present in self._matched.items():
            system = self._systems.holders[present]
            start = set_up.entries(system) or {}
            for name, field in self._fields[saved].items() if is_table(type(system)) else ():
                is_new = field.get("undeclared") or name in field_hints_of(system)
                is_retuned = field.get("changed") is False and is_tuning(system, name)
                if (name in start or (is_new and may_have(type(system), name))) and not is_retuned:
                    yield f"{saved}.{name}", self._reader.stand_in(system), name, field

    # ---- reading

    def read(self) -> None:
        """Read it all, and tell the reader what each system and each queue is to hold."""
        self._read_systems()
        self._read_queues()
        self._read_phases()
        senders = chain(self._table.get("senders", ()), repeat(1))
        events = self._events("sent", self._table.get("sent", []))
        self.sent += (Sent(e, n) for e, n in zip(events, senders, strict=False) if e is not UNSET)

    def state(self, world: Snapshot) -> RunState:
        """Return the state of the run, around this world."""
        table = self._table
        cancelled = map(self._reader.set_up.at, table.get("cancelled", ()))
        return RunState(
            world,
            table["ticks"],
            table["last_step_ended"],
            {new: table["phases"][old]["step_ends"] for old, new in self._phases.items()},
            self.phases,
            {each: False for each in cancelled if isinstance(each, Attachment)},
            table.get("time_scale"),
            tuple(self.sent),
            self._reader.tables(),
            self._flow,
        )

    def _read_systems(self) -> None:
        given: dict[int, tuple[object, dict[str, object]]] = {}
        for label, system, name, field in self.fields():
            if "value" in field:
                value = self._read(label, field_hints_of(system).get(name, Any), field["value"])
            elif "method" in field:
                with reading_at(self._place / label, field):
                    value = method_of(system, field["method"])
            elif {"entity", "component"} <= field.keys():
                value = self._component(field["entity"], field["component"])
            else:
                raise (self._place / label).error("give a 'value'")
            given.setdefault(id(system), (system, {}))[1][name] = value
        for system, entries in given.values():
            self._reader.give(system, entries)

    def _read_queues(self) -> None:
        for name, queue, group, key in self._queues():
            entries: dict[str, object] = {"_open": key not in group.get("closed", ())}
            if isinstance(queue, Reader):
                events = self._events(name, group["events"][key], queue_classes(queue))
                entries["_pending"] = tuple(each for each in events if each is not UNSET)
            else:
                entries["active"] = key not in group.get("inactive", ())
                entries["_pending"] = self._changes(name, queue, group["changes"][key])
            self.pending[self._reader.set_up.state.path_of(queue) or name] = entries["_pending"]
            self._reader.give(queue, entries)

    def _read_phases(self) -> None:
        batches: dict[str, dict[str, BatchState]] = {}
        for old, phase in self._table["phases"].items():
            for name, batch in phase["batches"].items():
                new, own = self._systems.split(self._today(f"{old}, {name}"))
                timer = self._timer(batch.get("timer"))
                batches.setdefault(new, {})[own] = BatchState(batch["enabled"], timer)
        self.phases |= {name: PhaseState(batches=each) for name, each in batches.items() if name}
        for old, new in self._phases.items():
            phase = self._table["phases"][old]
            delays, waiting = tuple(self._delays(old, phase)), self._timer(phase.get("waiting"))
            self.phases[new] = PhaseState(
                phase["tick"], phase["time"], batches.get(new, {}), delays, waiting
            )

    def _read_flow(self) -> FlowState:
        if (table := self._table.get("flow")) is None:
            return FlowState()
        used = self._systems.keeper.flow.kinds
        for state in (*latest(table["visits"]).values(), *table["coming"]):
            name = kind_name(state)
            module = table["modules"].get(name)
            kind = used.get(name) or (module and self._reader.find(f"{module}:{name}"))
            members = getattr(kind, "__members__", ())
            if (kind or module) and state.removeprefix(f"{name}.") not in members:
                raise (self._place / "flow").error(
                    f"the game no longer has the state {show(state)}; raise the SaveFormat's "
                    'version, and give it a migration that renames it in data.loop["flow"]'
                )
        freeze = table.get("freeze")
        times = None if freeze is None else (freeze[0], freeze[1])
        return FlowState(
            dict(table["visits"]), tuple(table["coming"]), times, tuple(table["called"])
        )

    def _read(self, label: str, hint: Any, data: object) -> object:
        self.values[label] = from_data(hint, data, self._place / label)
        return self.values[label]

    def _component(self, entity: int, name: str) -> object:
        return self._reader.component and self._reader.component(entity, name)

    def _events(
        self, queue: str, events: list[EventTable], among: tuple[type, ...] = ()
    ) -> Iterator[object]:
        """Yield each event, or `UNSET` for one whose class has gone."""
        for number, event in enumerate(events, 1):
            if (kind := self._reader.event_class(event["type"], among)) is not None:
                yield self._read(f"{queue}, event {number}, {event['type']}", kind, event["value"])
            else:
                warnings.warn(
                    f"{self._place.path}: a waiting {show(event['type'])} event is left out, as "
                    "the game has no such class. If it was renamed, add a migration.",
                    stacklevel=1,
                )
                yield UNSET

    def _delays(self, name: str, phase: PhaseTable) -> Iterator[Delay[Any]]:
        tasks = self._systems.keeper.phases[self._phases[name]].registry.tasks
        events = self._events(f"{name}, delays", [each["event"] for each in phase["delays"]])
        for event, delay in zip(events, phase["delays"], strict=True):
            if event is not UNSET:
                owner = Entity(delay["owner"]) if "owner" in delay else None
                yield Delay(tasks, delay["due"], None, event, owner)

    def _changes(self, name: str, queue: Queue, changes: ChangesTable) -> PendingChanges:
        return PendingChanges(
            tuple(map(Entity, changes.get("entered", ()))),
            tuple(self._row(f"{name}, previous", queue, r) for r in changes.get("previous", ())),
            tuple(self._row(f"{name}, exited", queue, r) for r in changes.get("exited", ())),
        )

    def _row(self, label: str, queue: Queue, row: RowTable) -> tuple[Entity, tuple[object, ...]]:
        names = self._reader.set_up.names
        kinds = {names.name_of(kind): kind for kind in queue_classes(queue)}
        shown = [self._component(row["id"], name) for name in row.get("current", ())]
        for name, data in row["components"].items():
            if (kind := kinds.get(name)) is not None and names.has_form(kind):
                shown.append(View({}).read(kind, data, {}, self._place))
            elif kind is not None:
                shown.append(self._read(f"{label} entity {row['id']}, {name}", kind, data))
        return Entity(row["id"]), tuple(each for each in shown if each is not None)

    def _timer(self, timer: TimerTable | None) -> Timer | None:
        if timer is None:
            return None
        pressed, released = self._actions(timer["pressed"]), self._actions(timer["released"])
        times = timer["progress"], timer["span"], timer["real_dt"]
        others = tuple(self._timer(each) or Timer() for each in timer.get("others", ()))
        return Timer(*times, pressed, released, timer["text"], others)

    def _actions(self, tables: list[ActionTable]) -> tuple[Enum, ...]:
        """Return the actions that the game still has."""
        actions = []
        for table in tables:
            kind = self._reader.find(f"{table['module']}:{table['type']}")
            if kind is not None and issubclass(kind, Enum) and table["name"] in kind.__members__:
                actions.append(kind[table["name"]])
        return tuple(dict.fromkeys(actions))


def _outline(fields: Mapping[str, FieldTable]) -> dict[str, str]:
    values = fields.get(START, {}).get("value")
    return {path: str(text) for path, text in values.items()} if isinstance(values, dict) else {}
