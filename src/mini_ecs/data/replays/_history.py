"""Where a loop is in its run, and the record of its restores and loads.

A rewind that the game's own step hooks make repeats by itself, so it is not recorded. A load, and
a restore or its snapshot that is made between steps, do not. From the first of those on, every
restore is recorded, as the hooks may now hold other snapshots than they will in a playback.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import count
from typing import Protocol
from weakref import WeakKeyDictionary

from mini_ecs.data.replays._file import WHEN_ORDER, HistoryEntry, When
from mini_ecs.data.replays._packing import pack
from mini_ecs.loop import Loop, LoopSnapshot
from mini_ecs.loop._internal import keeper_of, source_of, stepper_of
from mini_ecs.world import Subscription


class Follower(Protocol):
    """What records a loop's run, or plays one into it."""

    def catch_up(self) -> None:
        """Note that a step of any fixed phase is due."""

    def on_tick(self) -> None:
        """Note the end of a step of the first fixed phase."""

    def on_snapshot(self, snapshot: LoopSnapshot) -> None:
        """Note a snapshot that the game took."""

    def on_restore(self, snapshot: LoopSnapshot) -> LoopSnapshot | None:
        """Return what to restore when the game asks for `snapshot`."""


class StepCursor:
    """Where a loop is in its run. Its owner calls `count` as each step takes its input."""

    def __init__(self, loop: Loop) -> None:
        self.steps = 0  # how many, of every fixed phase, have taken their input
        self.loop = loop
        self._awaiting_input = False

    @property
    def when(self) -> When:
        """Where the loop is, from the latest step's input to the next's."""
        if not stepper_of(self.loop).in_step:
            return "between"
        return "before" if self._awaiting_input else "after"

    @property
    def moment(self) -> tuple[int, int]:
        """The present, as `HistoryEntry.moment` gives it."""
        return self.steps, WHEN_ORDER.index(self.when)

    def follow(self, follower: Follower) -> list[Subscription]:
        """Have the loop's hooks move this cursor, and call `follower`."""

        def step_is_due() -> None:
            self._awaiting_input = True
            follower.catch_up()

        return [
            stepper_of(self.loop).watchers.add(follower.on_tick),
            stepper_of(self.loop).between_steps.add(step_is_due),
            keeper_of(self.loop).snapshot_watchers.add(follower.on_snapshot),
            keeper_of(self.loop).interceptors.add(follower.on_restore),
        ]

    def count(self) -> None:
        """Note that a step has taken its input."""
        self.steps += 1
        self._awaiting_input = False


@dataclass(slots=True)
class _Taken:
    """When a snapshot was taken. `order` counts snapshots and restores, and is its id."""

    order: int
    step: int
    when: When


class HistoryRecorder:
    """Notes each snapshot, and lists those that a playback will need, with their restores."""

    def __init__(self, cursor: StepCursor, *, carried: bool = False) -> None:
        loop = cursor.loop
        self.kept: dict[int, LoopSnapshot] | None = None  # If set, it gets each listed snapshot.
        self._carried = carried  # whether its `Rewind`s hold snapshots of an earlier loop
        self._cursor = cursor
        self._order = count()
        self._taken: WeakKeyDictionary[LoopSnapshot, _Taken] = WeakKeyDictionary()
        self._entries: dict[int, HistoryEntry] = {}
        self._saves: dict[str, int] = {}
        if (restored := keeper_of(loop).last_restored) is not None and source_of(
            restored
        ) is not None:
            self.note_restore(restored)
        self._first_tick = loop.ticks
        self._start = self._now()

    @property
    def entries(self) -> list[HistoryEntry]:
        """The run's `history`."""
        in_order = (self._entries[order] for order in sorted(self._entries))
        return sorted(in_order, key=lambda entry: entry.moment)  # A seek retakes old snapshots.

    @property
    def saves(self) -> list[str]:
        """Each save that was loaded, packed."""
        return list(self._saves)

    def resume(self, entries: Sequence[HistoryEntry], saves: Sequence[str]) -> None:
        """Go on after these entries, forgetting the snapshots of any later step."""
        self._entries = dict(enumerate(entries, -len(entries)))
        self._saves = {text: index for index, text in enumerate(saves)}
        ids = [entry.id for entry in entries] + list(self.kept or ())
        self._order = count(max(ids, default=0) + 1)
        for snapshot, taken in list(self._taken.items()):
            if taken.step > self._cursor.steps:
                del self._taken[snapshot]
        for taken in sorted([self._start, *self._taken.values()], key=lambda each: each.order):
            taken.order = next(self._order)  # so that no id has two meanings

    def note_snapshot(self, snapshot: LoopSnapshot) -> None:
        """Remember when a snapshot was taken, for as long as the game keeps it."""
        self._taken[snapshot] = self._now()

    def note_restore(self, snapshot: LoopSnapshot) -> bool:
        """List a restore or a load, if a playback needs it. Return False for another run's."""
        step, when = self._cursor.steps, self._cursor.when
        if (text := source_of(snapshot)) is not None:
            index = self._saves.setdefault(pack(text), len(self._saves))
            entry = HistoryEntry(step=step, when=when, action="load", id=index)
        else:
            # A snapshot from before the recording began is of its first moment.
            at_start = self._start if snapshot.ticks == self._first_tick else None
            if (taken := self._taken.get(snapshot, at_start)) is None:
                return self._carried and when != "between"
            if not self._entries and "between" not in (when, taken.when):
                return True
            self._entries[taken.order] = HistoryEntry(
                step=taken.step, when=taken.when, action="snapshot", id=taken.order
            )
            if self.kept is not None:
                self.kept[taken.order] = snapshot
            entry = HistoryEntry(step=step, when=when, action="restore", id=taken.order)
        self._entries[next(self._order)] = entry
        return True

    def _now(self) -> _Taken:
        return _Taken(next(self._order), self._cursor.steps, self._cursor.when)
