"""Carrying a loop's snapshots into the loop that replaces it, with what an edit has changed."""

import re
from collections.abc import Callable, Iterable
from dataclasses import replace
from functools import cache, partial
from types import CellType
from typing import Any

from mini_ecs.game.watch.carrying._carrier import Carrier, fitting, variables_of
from mini_ecs.game.watch.carrying._merging import (
    REMOVED,
    Ids,
    Merge,
    Moment,
    has_identity,
    match_entities,
    side_by_side,
)
from mini_ecs.game.watch.carrying._origin import Origin
from mini_ecs.game.watch.carrying._redecorating import redecorate, untouched_fields
from mini_ecs.game.watch.carrying._renaming import CarryError, Renaming
from mini_ecs.loop import LoopSnapshot
from mini_ecs.loop._internal import (
    DeferredSnapshot,
    RunState,
    histories_of,
    keeper_of,
    match_systems,
    state_of,
)
from mini_ecs.state import Table, layout
from mini_ecs.systems._internal import Delay, PhaseState, Playing, misfit
from mini_ecs.world import Collector, Entity, Reader
from mini_ecs.world._internal import (
    PendingChanges,
    Record,
    editor_of,
    records_in,
    snapshot_of,
    with_tables,
)

Components = dict[Any, Any]  # by class
Histories = list[tuple[LoopSnapshot, ...]]


class Migration:
    """From the start of one run to the start of another: which object has become which.

    Attributes:
        ids: The entities' new ids.
        pairs: By the id of each object of the old start, the one in its place in the new.
        restarted: The names of the scripts that start again, as their awaits have changed.
    """

    def __init__(self, old: Origin, new: Origin) -> None:
        self._old, self._new = old, new
        self._names = Renaming(old.code, new.code)
        self._merges = old.began and new.began
        self._phases = keeper_of(new.loop).match(old.phases)
        self._systems = match_systems(old.start.outlines, new.start.outlines)
        records = (old.records, new.records) if self._merges else ([], [])
        matched = match_entities(*records, old.moment, new.moment)
        self.ids = Ids(matched, *((old.last_id, new.last_id) if self._merges else (0, 0)))
        self._before, self._now = ({r.entity: _by_kind(r) for r in each} for each in records)
        kept = set(matched.values())
        self._added = [each for each in records[1] if each.entity not in kept]
        self.pairs: dict[int, Any] = {}
        self.restarted: set[str] = set()
        self._cells: dict[str, CellType] = {}
        self._pair_objects()

    def _pair_objects(self) -> None:
        old, new = self._old, self._new
        roots = [
            (component, self._now.get(self.ids.of(entity), {}).get(self._names.kind(kind)))
            for entity, held in self._before.items()
            for kind, component in held.items()
        ]
        systems = new.start.state.named | new.start.holders
        for name, each in (old.start.state.named | old.start.holders).items():
            roots.append((each, systems.get(self._renamed(name))))
        given = new.set_up.named
        set_up = [(each, given.get(self._renamed(n))) for n, each in old.set_up.named.items()]
        constants, state = (
            list(side_by_side(each, old.moment, new.moment, self._names.kind))
            for each in (set_up, roots)
        )
        self._constants = {id(each) for each, _ in constants} - {id(each) for each, _ in roots}
        # An entity's value that an edit replaces says nothing of others that held the same value.
        state = [pair for pair in state if layout(type(pair[0])).role != "value"]
        rooted = {id(first) for first, _ in roots}
        first = [pair for pair in state if id(pair[0]) in rooted]
        taken = set()
        for ours, theirs in (*first, *constants, *state):
            if id(ours) not in self.pairs and id(theirs) not in taken and has_identity(ours):
                self.pairs[id(ours)] = theirs
                taken.add(id(theirs))
            self._cells |= variables_of(theirs)

    def _renamed(self, name: str) -> str:
        """Return the new name of a system, of its queue, or of anything else in a phase."""
        if name in self._old.start.holders:
            return self._systems.get(name, "")
        if queue := re.fullmatch(r"(.*), queue of (.*?)(\[\d+])?", name):
            phase, _, system = self._renamed(f"{queue[1]}, {queue[2]}").partition(", ")
            return f"{phase}, queue of {system}{queue[3] or ''}"
        phases = (ours for ours, theirs in self._phases.items() if re.match(rf"{theirs}\b", name))
        return re.sub(r"^\w+", next(phases, r"\g<0>"), name)

    # ---- a state

    def state(self, old: RunState) -> RunState:
        """Return a state of the old loop as one of the new, or raise `CarryError`."""
        if any(old.subscriptions.values()):
            raise CarryError("a fixed system has made a subscription since the start")
        records, tables, last_id = records_in(old.world)
        moment = Moment(tables)
        moment.add(self._without_gone_classes(moment))
        merge = self._merge(records, moment)
        carrier = Carrier(self._names, moment, self.ids, merge if self._merges else None)
        carrier.memo, carrier.cells = dict(self.pairs), self._cells
        for ours, theirs in merge.counterparts():
            carrier.pair(ours, theirs)
        phases = self._carry_phases(old, carrier)
        held = {r.entity: self._components(r, carrier, merge) for r in records}
        tables = [*self._new.tables, *map(self._told_of_added, carrier.finish())]
        for record in records:
            script = held[record.entity].get(Playing)
            if isinstance(script, Playing) and misfit(script.record):
                held[record.entity][Playing] = Playing(script.record.restarted(), script.phase)
                self.restarted.add(script.record.name)
            if record.entity not in self._before:
                tables += self._redecorated(_by_kind(record), held[record.entity], moment)
        new_id = self.ids.of
        records = [Record(new_id(e), o and new_id(o), (*held[e].values(),)) for e, o, _ in records]
        world = snapshot_of(
            editor_of(self._new.loop.world),
            last_id + self.ids.shift,
            _without_removed([*records, *self._added]),
            self._taken_off(records),
        )
        ended = (self.pairs[id(each)] for each in old.subscriptions if id(each) in self.pairs)
        return replace(
            old,
            world=with_tables(world, tables),
            ends={ours: old.ends[theirs] for ours, theirs in self._phases.items()},
            phases=phases,
            subscriptions=dict.fromkeys(ended, False),
        )

    def _merge(self, records: Iterable[Record], moment: Moment) -> Merge:
        roots = [
            (each, self._before.get(record.entity, {}).get(type(each)))
            for record in records
            for each in record.components
        ]
        roots += [(each, each) for each in self._old.start.state.named.values()]
        return Merge(moment, self._old.moment, self._new.moment, self.pairs, roots, self._constants)

    def _components(self, record: Record, carrier: Carrier, merge: Merge) -> Components:
        """Return what an entity holds now, less what the edit took and with what it gave."""
        entity, kind_of = self.ids.of(record.entity), self._names.kind
        before, now = self._before.get(record.entity, {}), self._now.get(entity, {})
        held: Components = {}
        for old, component in _by_kind(record).items():
            if (
                entity == REMOVED
                or not (kind := kind_of(old))
                or (old in before and kind not in now)
            ):
                continue
            untouched = old in before and merge.same(component, before[old])
            held[kind] = now[kind] if untouched else carrier.value(component)
        had = set(map(kind_of, before))
        return {kind: each for kind, each in now.items() if kind not in had} | held

    def _carry_phases(self, old: RunState, carrier: Carrier) -> dict[str, PhaseState]:
        keepers, phases = keeper_of(self._new.loop).phases, {}
        waiting = {id(d): name for name, phase in old.phases.items() for d in phase.delays}
        delays = [each for each in carrier.moment.objects.values() if isinstance(each, Delay)]
        for ours, theirs in self._phases.items():
            for delay in delays:
                # A field may hold one that is over, and any phase will do for that.
                is_here = id(delay) not in carrier.memo and waiting.get(id(delay), theirs) == theirs
                if is_here and self._exists(carrier.moment.row(delay)["_event"]):
                    carrier.pair(delay, delay.for_tasks(keepers[ours].registry.tasks))
            phase = old.phases[theirs]
            batches = {
                self._renamed(f"{theirs}, {name}").partition(", ")[2]: carrier.value(each)
                for name, each in phase.batches.items()
            }
            phases[ours] = replace(
                phase,
                batches=batches,
                waiting=carrier.value(phase.waiting),
                delays=tuple(carrier.memo[id(d)] for d in phase.delays if id(d) in carrier.memo),
            )
        return phases

    # ---- queues

    def _exists(self, value: object) -> bool:
        return self._names.kind(type(value)) is not None

    def _without_gone_classes(self, moment: Moment) -> list[Table]:
        """Return what each queue holds, less the events and components whose classes are gone."""

        def kept(values: Iterable[object]) -> tuple[object, ...]:
            return tuple(filter(self._exists, values))

        tables = []
        for queue in moment.objects.values():
            if isinstance(queue, Reader | Collector):
                row = moment.row(queue)
                if isinstance(queue, Reader):
                    pending = kept(row["_pending"])
                else:
                    entered, *others = row["_pending"]
                    shown = (tuple((e, kept(held)) for e, held in rows) for rows in others)
                    pending = PendingChanges(entered, *shown)
                tables.append(Table.of(queue, row | {"_pending": pending}))
        return tables

    def _told_of_added(self, table: Table) -> Table:
        if table.kind is not Collector:
            return table
        added, columns = tuple(each.entity for each in self._added), table.columns
        told = [each._replace(entered=each.entered + added) for each in columns["_pending"]]
        return Table(Collector, table.objects, {**columns, "_pending": told})

    # ---- decorations

    def _redecorated(self, old: Components, new: Components, moment: Moment) -> list[Table]:
        untouched = untouched_fields(old, self._old.rules, moment)
        return redecorate(
            new, self._new.rules, {self._names.kind(k): v for k, v in untouched.items()}
        )

    def _taken_off(self, records: Iterable[Record]) -> list[tuple[Entity, type]]:
        """Return the extras that no rule is to add, as the old code had the same rule."""
        known = {tuple(map(self._names.kind, pair)) for pair in self._old.rules}
        rules = [pair for pair in self._new.rules if pair in known]
        return [(r.entity, extra) for r in records for kind, extra in rules if kind in _by_kind(r)]


class Move:
    """Carries snapshots from one run to the one that replaces it.

    A `Rewind` holds hundreds, so each of those is carried when it is first needed. Each goes
    straight from the code that it was taken in, however many edits have come since.
    """

    def __init__(self, old: Origin, new: Origin) -> None:
        self._old, self._new = old, new
        self._migrations: dict[Origin, Callable[[], Migration]] = {}

    def migration(self) -> Migration:
        """Return the one between the two runs, or raise `CarryError`."""
        with fitting():
            return self._from(self._old)()

    def carry(self, snapshot: LoopSnapshot) -> LoopSnapshot:
        """Return a snapshot of the old loop as one of the new, or raise `CarryError`."""
        state = self._loader(snapshot, None)()
        if (histories := histories_of(snapshot)) is not None:
            histories = [
                tuple(self._snapshot(each, self._loader(each, state), None) for each in past)
                for past in histories
            ]
        return self._snapshot(snapshot, lambda: state, histories)

    def _from(self, origin: Origin) -> Callable[[], Migration]:
        return self._migrations.setdefault(origin, cache(partial(Migration, origin, self._new)))

    def _source(self, snapshot: LoopSnapshot) -> tuple[RunState, Origin]:
        return self._old.sources.get(snapshot) or (state_of(snapshot), self._old)

    def _loader(self, snapshot: LoopSnapshot, fallback: RunState | None) -> Callable[[], RunState]:
        state, origin = self._source(snapshot)
        migration = self._from(origin)

        def load() -> RunState:
            try:
                with fitting():
                    return migration().state(state)
            except CarryError:
                if fallback is None:
                    raise
                return fallback  # The game is rewinding, and must be given something.

        return load

    def _snapshot(
        self, old: LoopSnapshot, load: Callable[[], RunState], histories: Histories | None
    ) -> LoopSnapshot:
        new = DeferredSnapshot(self._new.start, old.ticks, load, histories)
        self._new.sources[new] = self._source(old)
        return new


def _by_kind(record: Record) -> Components:
    return {type(component): component for component in record.components}


def _without_removed(records: list[Record]) -> list[Record]:
    """Leave out the entities that the new start lacks, and all that they own."""
    gone = {REMOVED}
    while orphans := {each.entity for each in records if each.owner in gone} - gone:
        gone |= orphans
    return sorted((each for each in records if each.entity not in gone), key=lambda r: r.entity)
