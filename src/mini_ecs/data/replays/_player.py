"""Giving a loop what a run recorded, and comparing its state with the checksums."""

from bisect import bisect_right
from collections import Counter, deque
from collections.abc import Callable, Collection, Mapping
from contextlib import suppress
from dataclasses import dataclass
from enum import Enum
from typing import Any

from mini_ecs._errors import EcsError
from mini_ecs._files import FileError, Place, event_from_data
from mini_ecs.data.replays._file import HistoryEntry, Run
from mini_ecs.data.replays._history import StepCursor
from mini_ecs.data.replays._input import Controls, InputReader, InputSpan, input_of
from mini_ecs.data.saves._format import SaveFormat, read_snapshot
from mini_ecs.loop import LoopSnapshot
from mini_ecs.loop._internal import Edit, event_classes
from mini_ecs.systems import InputState
from mini_ecs.systems._internal import NO_INPUT, joined


class DivergenceError(EcsError):
    """A replay's state differs from the recorded one. `tick` is the first found to differ."""

    def __init__(self, message: str, tick: int) -> None:
        super().__init__(message, tick)
        self.tick = tick

    def __str__(self) -> str:
        return str(self.args[0])


@dataclass
class RunPlayer:
    """Stands in for the player, from where the cursor is. Its owner calls it from the loop's hooks.

    Attributes:
        retune: Called with the table of each recorded tuning, as it comes into force.
        ignore: What the checksums leave out, or None if they are not compared.
        snapshots: Those that the recorded restores go back to, by id.
        edited: The step up to which the edits have been made.
        played: How many entries of the history are behind the cursor.
        seekable: Whether the run may be played again, so that no snapshot is dropped.
    """

    run: Run
    place: Place
    cursor: StepCursor
    actions: Mapping[str, Enum]
    saves: SaveFormat | None
    retune: Callable[[dict[str, Any]], object] | None
    ignore: Collection[type] | None
    snapshots: dict[int, LoopSnapshot]
    played: int = 0
    edited: int = -1
    seekable: bool = False

    def __post_init__(self) -> None:
        run = self.run
        self.input = InputReader(run.input, self.place)
        self._entries = deque(run.history[self.played :])
        edits = sorted(run.edits, key=lambda each: each.step)
        self._edits = deque(each for each in edits if each.step > self.edited)
        self._uses = Counter(entry.id for entry in run.history if entry.action == "restore")
        # Whether the recording lists every restore from here on.
        self._replacing = any(entry.action != "snapshot" for entry in run.history[: self.played])
        self._acting = False  # whether a snapshot or a restore is this object's own
        self._retunings = sorted(run.retunings, key=lambda each: each.step)
        self._tuning = None if self.seekable else run.tuning  # the table in force, if known
        self._checksums = {each.step: each.checksum for each in run.checksums}
        self._matched = "none matched"

    @property
    def finished(self) -> bool:
        """Whether all that was recorded has been played."""
        return self.cursor.steps >= self.input.length and not (self._entries or self._edits)

    def next_input(self) -> InputState:
        """Return the input for the step that is beginning."""
        step = self.cursor.steps
        if step >= self.input.length:
            return NO_INPUT
        self.cursor.count()
        return self._state(self.input.at(step))

    def _state(self, span: InputSpan) -> InputState:
        return joined([input_of(each, self.actions, self._events(each)) for each in span.everyone])

    def _events(self, controls: Controls) -> list[object]:
        place = self.place / f"input at step {self.cursor.steps}"
        return [
            event_from_data(e, event_classes(self.cursor.loop.world), place)
            for e in controls.events
        ]

    def on_tick(self) -> None:
        """After a step of the first fixed phase, compare the state if it has a checksum."""
        self._play_history()
        loop, expected = self.cursor.loop, self._checksums.get(self.cursor.steps)
        if expected is None or self.ignore is None:
            return
        if loop.checksum(ignore=self.ignore) != expected:
            raise DivergenceError(
                f"{self.place.path}: the run diverged at tick {loop.ticks}, the first found to "
                f"differ ({self._matched}). Has the game or the level changed, or does a frame "
                "phase change the state? mini_ecs.testing.check_determinism names the field.",
                loop.ticks,
            )
        self._matched = f"it matched at tick {loop.ticks}"

    def catch_up(self) -> None:
        """Make the restores, loads, edits and retunings up to this moment."""
        self._play_history()
        while self._edits and self._edits[0].step <= self.cursor.steps:
            entry = self._edits.popleft()
            edit = Edit(entry.owner, entry.name, tuple(entry.path), entry.value)
            with suppress(TypeError, ValueError):  # The field has changed, as a checksum will say.
                (edit.apply if self.seekable else edit.make)(self.cursor.loop)
        if self.retune and self._retunings:
            done = bisect_right(self._retunings, self.cursor.steps, key=lambda each: each.step)
            table = self._retunings[done - 1].tuning if done else self.run.tuning
            if table is not self._tuning:
                self._tuning = table
                self.retune(table)

    # ---- the recorded restores and loads, in place of those that the game asks for

    def on_snapshot(self, snapshot: LoopSnapshot) -> None:
        """Keep a snapshot that a hook took, if it is one that the recording restores later."""
        if not self._acting and self.cursor.when != "between" and self._next_is("snapshot"):
            self.snapshots[self._entries.popleft().id] = snapshot

    def on_restore(self, snapshot: LoopSnapshot) -> LoopSnapshot | None:
        """Return what to restore when the game asks for `snapshot`, or None for nothing."""
        if self._acting:
            return snapshot
        if self.cursor.when == "between":  # As with live input, the recorded ones take its place.
            return None
        while self._next_is("snapshot"):
            self._play_next()
        if self._next_is("restore", "load"):
            return self._target(self._entries.popleft())
        return None if self._replacing else snapshot

    def _next_is(self, *actions: str) -> bool:
        entry = self._entries[0] if self._entries else None
        return entry is not None and entry.moment == self.cursor.moment and entry.action in actions

    def _play_history(self) -> None:
        while self._entries and self._entries[0].moment <= self.cursor.moment:
            self._play_next()

    def _play_next(self) -> None:
        entry = self._entries.popleft()
        self._acting = True
        try:
            if entry.action == "snapshot":
                self.snapshots[entry.id] = self.cursor.loop.snapshot()
            elif target := self._target(entry):
                self.cursor.loop.restore(target)
        finally:
            self._acting = False

    def _target(self, entry: HistoryEntry) -> LoopSnapshot | None:
        self._replacing = True
        if entry.action == "load":
            return self._read_save(entry.id)
        self._uses[entry.id] -= 1
        needed = self.seekable or self._uses[entry.id]
        return self.snapshots.get(entry.id) if needed else self.snapshots.pop(entry.id)

    def _read_save(self, index: int) -> LoopSnapshot:
        place = self.place / f"saves[{index}]"
        if self.saves is None:
            raise place.error("the game cannot read the save that this run loads; set Game.saves")
        text = self.run.save_text(index, place)
        try:
            return read_snapshot(self.saves, self.cursor.loop, text, place.path)
        except FileError as error:
            raise (place / error.place).error(error.problem) from None
