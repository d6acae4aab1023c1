"""Random sequences of changes, loops and handlers, checked against a brute-force model."""

from contextlib import contextmanager
from dataclasses import dataclass, field

import numpy as np
import pytest
from hypothesis import HealthCheck, settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, precondition, rule

from mini_ecs import DeadEntityError, DuplicateComponentError, Entity, MissingComponentError, World
from tests.world.model import (
    KINDS,
    Ask,
    Column,
    Falsy,
    Frozen,
    Model,
    Other,
    Plain,
    Shade,
    Shine,
    Single,
    numbers,
)

ASKS = [
    Ask((Entity,)),
    Ask((Plain,)),
    Ask((Falsy,)),
    Ask((Column,)),
    Ask((Entity, Plain, Frozen)),
    Ask((Entity, Plain), optional=(Falsy, Column)),
    Ask((Entity, Column), without=(Plain,)),
    Ask((Entity, Column, Other), optional=(Frozen,)),
    Ask((Entity,), having=(Frozen,), without=(Falsy,)),
    Ask((Entity,), optional=(Single,), any_of=(Plain, Other)),
    Ask((Entity, Shade)),
    Ask((Entity, Plain), disabled_too=True),
    Ask((Entity, Column), disabled_too=True),
    Ask((Entity, Column), having=(Shine,)),
    Ask((Entity, Column), optional=(Shade,), without=(Shine,)),
    Ask((Entity, Other), any_of=(Shine, Shade, Frozen)),
]
CHUNKED = [Ask((Entity, Column)), *(a for a in ASKS if {Column, Other, Shade} & {*a.terms[1:]})]
asks = st.sampled_from(ASKS)
kinds = st.sampled_from(KINDS)
values = st.integers(0, 3)
picks = st.integers(0, 200)
holdings = st.dictionaries(kinds, values, max_size=4)
shareable = st.dictionaries(
    st.sampled_from([Frozen, Column, Other, Shine, Shade]), values, min_size=1
)
changes = st.one_of(
    st.tuples(st.just("spawn"), holdings, st.none() | picks),
    st.tuples(st.just("spawn_many"), st.integers(0, 20), shareable),
    st.tuples(st.just("despawn"), picks),
    st.tuples(st.just("add"), picks, kinds, values),
    st.tuples(st.just("replace"), picks, kinds, values),
    st.tuples(st.just("touch"), picks, kinds),
    st.tuples(st.just("remove"), picks, kinds),
    st.tuples(st.just("set_owner"), picks, st.none() | picks),
    st.tuples(st.just("switch"), picks, st.sampled_from(["disable", "enable"])),
    st.tuples(st.just("clone"), picks),
    st.sampled_from([("compact",)] * 3 + [("clear",)]),
)
scripts = st.lists(changes, max_size=6)


@dataclass(eq=False)  # so that `probes.remove` takes out that very one
class Probe:
    """Listens to one query in every way, beside what the model says it should hear."""

    ask: Ask
    heard: list = field(default_factory=list)
    expected: list = field(default_factory=list)
    entered: set = field(default_factory=set)
    changed: set = field(default_factory=set)
    exited: set = field(default_factory=set)

    def listen(self, world, then):
        query = self.ask.of(world)

        def hear(what):
            # A packed handle shows today's values, so handlers are compared by entity alone.
            return lambda *rows: (self.heard.append((what, numbers(rows[0])[0])), then())

        self.subscriptions = [
            query.on_enter(hear("enter")),
            query.on_exit(hear("exit")),
            query.on_change(hear("change")),
        ]
        self.collector = query.collect()

    def note(self, entity, before, after, announced):
        if before is None and after is not None:
            self.expected.append(("enter", entity))
            self.entered.add(entity)
        elif before is not None and after is None:
            self.expected.append(("exit", entity))
            self.changed.discard(entity)
            if entity in self.entered:
                self.entered.remove(entity)
            else:
                self.exited.add(entity)
        elif before is not None and announced in self.ask.terms + self.ask.optional:
            self.expected.append(("change", entity))
            if entity not in self.entered:
                self.changed.add(entity)

    def forget(self):
        self.entered, self.changed, self.exited = set(), set(), set()


class WorldAgainstModel(RuleBasedStateMachine):
    """Each change goes to the model first, since the world's handlers may make further ones."""

    def __init__(self):
        super().__init__()
        self.world, self.model = World(), Model()
        self.probes, self.indexes, self.snapshots = [], [], []
        self.reactions = []  # changes that the next handlers will make

    # ---- changes

    def apply(self, change):
        getattr(self, f"do_{change[0]}")(*change[1:])

    def pick(self, number):
        """Mostly a live entity; now and then a dead or unborn one."""
        alive = sorted(self.model.entities)
        if not alive or number % 10 == 9:
            return 1 + number % (self.model.last_id + 1)
        return alive[number % len(alive)]

    def put(self, entity, held, announced=None):
        before = [self.model.row(probe.ask, entity) for probe in self.probes]
        self.model.entities[entity] = held
        if held is None:
            del self.model.entities[entity]
            self.model.owners.pop(entity, None)
        for probe, row in zip(self.probes, before, strict=True):
            probe.note(entity, row, self.model.row(probe.ask, entity), announced)

    def born(self, held, owner=None):
        entity = self.model.last_id = self.model.last_id + 1
        self.model.owners[entity] = owner
        self.put(entity, dict(held))
        return entity

    @contextmanager
    def switching(self, root):
        """Around a change to the model that may disable or enable some of a tree."""
        pairs = [(probe, entity) for entity in self.model.tree(root) for probe in self.probes]
        before = [self.model.row(probe.ask, entity) for probe, entity in pairs]
        yield
        for (probe, entity), row in zip(pairs, before, strict=True):
            probe.note(entity, row, self.model.row(probe.ask, entity), None)

    def kill(self, root):
        for entity in self.model.tree(root) if root in self.model.entities else ():
            self.put(entity, None)

    def refused(self, error, call, *arguments, **named):
        with pytest.raises(error):
            call(*arguments, **named)

    def do_spawn(self, held, owner):
        owner = owner if owner is None else self.pick(owner)
        components = [kind(value) for kind, value in held.items()]
        if Single in held and self.model.holds_single():
            self.refused(DuplicateComponentError, self.world.spawn, *components, owner=owner)
        elif owner is not None and owner not in self.model.entities:
            self.refused(DeadEntityError, self.world.spawn, *components, owner=owner)
        else:
            entity = self.born(held, owner)
            assert self.world.spawn(*components, owner=owner) == entity

    def do_spawn_many(self, count, held):
        for _ in range(count):
            self.born(held)
        self.world.spawn_many(count, *(kind(value) for kind, value in held.items()))

    def do_despawn(self, number):
        entity = self.pick(number)
        alive = entity in self.model.entities
        self.kill(entity)
        assert self.world.despawn(entity) is alive

    def do_add(self, number, kind, value, operation="add"):
        entity, call = self.pick(number), getattr(self.world, operation)
        held = self.model.entities.get(entity)
        if held is None:
            self.refused(DeadEntityError, call, entity, kind(value))
        elif operation == "add" if kind in held else kind is Single and self.model.holds_single():
            self.refused(DuplicateComponentError, call, entity, kind(value))
        else:
            self.put(entity, held | {kind: value}, kind)
            call(entity, kind(value))

    def do_replace(self, number, kind, value):
        self.do_add(number, kind, value, "replace")

    def holding(self, call, entity, kind):
        held = self.model.entities.get(entity)
        if held is None or kind not in held:
            self.refused(
                DeadEntityError if held is None else MissingComponentError, call, entity, kind
            )
            return None
        return held

    def do_touch(self, number, kind):
        entity = self.pick(number)
        if held := self.holding(self.world.touch, entity, kind):
            self.put(entity, held, kind)
            self.world.touch(entity, kind)

    def do_remove(self, number, kind):
        entity = self.pick(number)
        if held := self.holding(self.world.remove, entity, kind):
            self.put(entity, {k: v for k, v in held.items() if k is not kind}, kind)
            assert self.world.remove(entity, kind) == kind(held[kind])

    def do_set_owner(self, number, owner):
        entity, owner = self.pick(number), owner if owner is None else self.pick(owner)
        if not {entity, owner or entity} <= self.model.entities.keys():
            self.refused(DeadEntityError, self.world.set_owner, entity, owner)
        elif owner in self.model.tree(entity):
            self.refused(ValueError, self.world.set_owner, entity, owner)
        else:
            with self.switching(entity):
                self.model.owners[entity] = owner
            self.world.set_owner(entity, owner)

    def do_switch(self, number, operation):
        entity, call = self.pick(number), getattr(self.world, operation)
        if entity not in self.model.entities:
            self.refused(DeadEntityError, call, entity)
            return
        with self.switching(entity):
            self.model.disabled.discard(entity)
            self.model.disabled |= {entity} if operation == "disable" else set()
        call(entity)

    def do_clone(self, number):
        root, model = self.pick(number), self.model
        if root not in model.entities:
            self.refused(DeadEntityError, self.world.clone, root)
        elif any(Single in model.entities[entity] for entity in model.tree(root)):
            self.refused(DuplicateComponentError, self.world.clone, root)
        else:
            originals = [root, *sorted(model.tree(root)[:-1])]
            copies = {entity: model.last_id + n for n, entity in enumerate(originals, start=1)}
            for entity, twin in copies.items():
                model.owners[twin] = copies.get(model.owners[entity], model.owners[entity])
                model.disabled |= {twin} if entity in model.disabled else set()
            for entity, twin in copies.items():
                self.born(model.entities[entity], model.owners[twin])
            assert self.world.clone(root) == copies[root]

    def do_clear(self):
        for entity in sorted(self.model.entities):
            if self.model.owners.get(entity) is None:
                self.kill(entity)
        self.world.clear()

    def do_compact(self):
        self.world.compact()

    def react(self):
        if self.reactions:
            self.apply(self.reactions.pop())

    # ---- rules

    @initialize(crowd=st.lists(holdings, max_size=3), copies=st.sampled_from([1, 4, 15]))
    def populate(self, crowd, copies):
        # Enough entities that a few changes are spliced into a query, not rebuilt.
        for held in crowd * copies:
            self.do_spawn(held, None)

    @rule(script=scripts, reactions=scripts)
    def change(self, script, reactions):
        self.reactions = reactions
        for change in script:
            self.apply(change)
        self.reactions = []

    @rule(ask=asks, inner=asks, steps=st.lists(scripts, max_size=5), nested=scripts)
    def change_inside_loops(self, ask, inner, steps, nested):
        for step, _ in enumerate(self.checked_loop(ask)):
            for change in steps[step] if step < len(steps) else ():
                self.apply(change)
            if step == 1:
                for change, _ in zip(nested, self.checked_loop(inner), strict=False):
                    self.apply(change)

    def checked_loop(self, ask):
        rows = iter(ask.of(self.world))
        for entity in self.model.rows(ask):
            if (expected := self.model.row(ask, entity)) is not None:
                assert numbers(next(rows)) == expected
                yield
        assert list(rows) == []

    @rule(ask=asks, number=picks)
    def peek_without_looping(self, ask, number):
        query, rows, entity = ask.of(self.world), self.model.rows(ask), self.pick(number)
        assert len(query) == len(rows)
        assert (entity in query) == (entity in rows)
        for found, expected in [
            (query.get(entity), rows.get(entity)),
            (query.first(), next(iter(rows.values()), None)),
        ]:
            assert (None if found is None else numbers(found)) == expected

    @rule(ask=st.sampled_from(CHUNKED), doomed=values)
    def use_chunks(self, ask, doomed):
        kind = ask.terms[1]
        chunks = [
            (c.entities.tolist(), c[kind.value].tolist()) for c in ask.of(self.world).chunks()
        ]
        assert chunks == sorted(chunks)
        assert all(ids == sorted(ids) for ids, _ in chunks)
        found = sorted(row for ids, column in chunks for row in zip(ids, column, strict=True))
        assert found == [row[:2] for row in self.model.rows(ask).values()]
        if not {Shine, Shade} & {*ask.terms, *ask.optional, *ask.having, *ask.without, *ask.any_of}:
            by_state = {}
            for entity in self.model.rows(ask):
                state = frozenset(self.model.entities[entity]) - {Shine, Shade}
                by_state.setdefault((state, self.model.is_enabled(entity)), []).append(entity)
            assert [ids for ids, _ in chunks] == list(by_state.values())
        for chunk in ask.of(self.world).chunks():
            assert all(self.model.row(ask, entity) for entity in chunk.entities.tolist())
            mask = (chunk.entities % 4 == doomed) & (chunk[kind.value] != doomed)
            for entity in chunk.entities[mask].tolist():
                self.kill(entity)
            chunk.despawn(mask)

    @rule(amount=values)
    def write_columns(self, amount):
        for chunk in self.world.query(Other).chunks():
            chunk[Other.value] = chunk[Other.value] + amount + np.arange(len(chunk)) % 2
            for row, entity in enumerate(chunk.entities.tolist()):
                self.model.entities[entity][Other] += amount + row % 2

    @rule(ask=st.sampled_from([ask for ask in ASKS if ask.terms[0] is Entity]))
    def listen(self, ask):
        self.probes.append(Probe(ask))
        self.probes[-1].listen(self.world, self.react)

    @precondition(lambda self: self.probes)
    @rule(number=picks, stop=st.booleans())
    def check_probe(self, number, stop):
        probe = self.probes[number % len(self.probes)]
        assert probe.heard == probe.expected
        net, rows = probe.collector.drain(), self.model.rows(probe.ask)
        assert [*map(numbers, net.entered)] == [rows[entity] for entity in sorted(probe.entered)]
        assert [*map(numbers, net.changed)] == [rows[entity] for entity in sorted(probe.changed)]
        assert [numbers(row)[0] for row in net.previous] == sorted(probe.changed)
        assert [numbers(row)[0] for row in net.exited] == sorted(probe.exited)
        probe.forget()
        if stop:
            self.probes.remove(probe)
            for subscription in probe.subscriptions:
                subscription.cancel()

    @rule(ask=asks, kind=st.sampled_from([Plain, Frozen, Column]))
    def index(self, ask, kind):
        index = ask.of(self.world).index(kind, lambda component: component.value)
        self.indexes = [*self.indexes[-1:], (ask, kind, index)]

    @rule()
    def snapshot(self):
        self.snapshots.append((self.world.snapshot(), self.model.copy(), self.world.checksum()))

    @precondition(lambda self: self.snapshots)
    @rule(number=picks)
    def restore(self, number):
        snapshot, model, checksum = self.snapshots[number % len(self.snapshots)]
        self.world.restore(snapshot)
        for probe in self.probes:
            known = (self.model.rows(probe.ask).keys() - probe.entered) | probe.exited
            now = model.rows(probe.ask).keys()
            probe.entered, probe.changed, probe.exited = now - known, set(), known - now
        self.model = model.copy()
        assert self.world.checksum() == checksum

    # Reading brings a query up to date and unpacks bulk rows. As a rule rather than an invariant,
    # this leaves the world in its lazy states for the other rules to meet.
    @rule()
    def compare_everything(self):
        world, model = self.world, self.model
        assert len(world) == len(model.entities)
        assert list(world) == sorted(model.entities)
        checksum = world.checksum()
        for ask in ASKS:
            assert len(ask.of(world)) == len(model.rows(ask))
            assert [*map(numbers, ask.of(world))] == list(model.rows(ask).values())
        for entity, held in model.entities.items():
            assert {type(c): c.value for c in world.components(entity) if type(c) in KINDS} == held
            assert world.is_enabled(entity) == model.is_enabled(entity)
            assert world.owner(entity) == model.owners.get(entity)
            assert world.owned(entity) == tuple(model.owned(entity))
        for ask, kind, index in self.indexes:
            for key in range(4):
                matches = [e for e in model.rows(ask) if model.entities[e].get(kind) == key]
                assert index[key] == tuple(matches)
        for probe in self.probes:
            assert probe.heard == probe.expected
        assert world.checksum() == checksum

    def teardown(self):
        self.compare_everything()


TestWorldAgainstModel = WorldAgainstModel.TestCase
TestWorldAgainstModel.settings = settings(
    max_examples=150,
    stateful_step_count=30,
    derandomize=True,
    database=None,
    deadline=None,
    suppress_health_check=list(HealthCheck),
)
