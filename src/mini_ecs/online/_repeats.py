"""Keeping a step that runs again from showing again what the player has seen and heard."""

from collections import Counter, deque
from collections.abc import Hashable, Iterator
from contextlib import contextmanager
from enum import Enum
from typing import Any

from mini_ecs.loop import Loop, LoopSnapshot
from mini_ecs.loop._internal import keeper_of, seen_before, state_of
from mini_ecs.state import parts
from mini_ecs.world import Entity
from mini_ecs.world._internal import ChangeLog, editor_of, events_of, next_entity, onlookers


class Repeats:
    """Remembers what each unconfirmed step gave the view: events, changes, effects and sounds."""

    def __init__(self, loop: Loop) -> None:
        self._loop = loop
        self._storage = editor_of(loop.world).storage
        self._shown: dict[int, Counter[Hashable]] = {}
        self._changes: dict[int, set[tuple[ChangeLog, Entity, Hashable]]] = {}
        self._corrected: set[tuple[ChangeLog, Entity, Hashable]] = set()
        # The readers' queues, the handlers and the collectors that are no part of the state.
        self._queues: list[deque[Any]] = []
        self._listeners: dict[int, object] = {}
        self._logs: dict[ChangeLog, Any] = {}

    def find_onlookers(self, snapshot: LoopSnapshot) -> None:
        """Tell the view from the state, by a snapshot that has just been taken."""
        self._queues, self._logs = onlookers(self._loop.world, state_of(snapshot).world)
        calls = [each.call for each in keeper_of(self._loop).view_subscribers()]
        self._listeners = {id(each): each for each in (*self._queues, *calls)}

    def forget(self, step: int) -> None:
        """Let go of a step that will not run again."""
        self._shown.pop(step, None)
        self._changes.pop(step, None)

    @contextmanager
    def step(self, number: int, *, guess: bool) -> Iterator[None]:
        """Within the block, the view gets only what no earlier run of this step gave it."""
        if not guess and number not in self._shown:
            yield
            return
        earlier, shown = self._shown.setdefault(number, Counter()), Counter[Hashable]()

        def seen(thing: Hashable) -> bool:
            shown[thing] += 1
            return shown[thing] <= earlier[thing]

        def gate(listener: object, event: object) -> bool:
            return id(listener) not in self._listeners or not seen((id(listener), _likeness(event)))

        effects, events = self._loop.effects, events_of(self._loop.world)
        first, waiting = next_entity(effects), {log: log.previous for log in self._logs}
        for log in waiting:
            log.previous = {}
        events.gate, token = gate, seen_before.set(seen)
        try:
            yield
        finally:
            events.gate = None
            seen_before.reset(token)
            for entity in map(Entity, range(first, next_entity(effects))):
                if (shape := editor_of(effects).storage.find(entity)) and seen(shape.kinds):
                    effects.despawn(entity)
            earlier |= shown
            changes = {
                (log, entity, _likeness(log.row(entity), exact=True))
                for log in waiting
                for entity in log.previous
            }
            self._corrected |= changes ^ self._changes.get(number, set())
            self._changes[number] = changes
            for log, previous in waiting.items():
                log.previous |= {e: row for e, row in previous.items() if e not in log.went}

    @contextmanager
    def restoring(self) -> Iterator[None]:
        """Keep the events that the view has yet to read, which a restore would drop."""
        unread = [(queue, list(queue)) for queue in self._queues]
        yield
        for queue, events in unread:
            queue.extend(events)
        for log in self._logs:
            log.previous.clear()  # A restore says that everything has changed.

    @contextmanager
    def going_over(self) -> Iterator[None]:
        """Have the view's collectors hear only how the block's end differs from its start."""
        matches, logs = self._storage.matches, self._logs
        before = [
            (log, log.known_rows(matches(selection)), set(log.previous))
            for log, selection in logs.items()
            if log.active
        ]
        self._corrected = set()
        yield
        for log, known, changed in before:
            changed |= {entity for each, entity, _ in self._corrected if each is log}
            log.compare(known, matches(logs[log]), rest_changed=True)
            log.previous = {e: row for e, row in log.previous.items() if e in changed}


def _likeness(value: object, depth: int = 3, *, exact: bool = False) -> Hashable:
    """Return what tells one thing from another. A hit that a correction moved is the same hit."""
    if isinstance(value, str | int | Enum | type | None) or (exact and isinstance(value, float)):
        return value
    held = parts(value).values() if depth else ()
    return type(value), *(_likeness(each, depth - 1, exact=exact) for each in held)
