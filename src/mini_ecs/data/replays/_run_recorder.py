"""Following one run: noting its input, its checksums and its restores."""

import warnings
from collections.abc import Collection
from enum import Enum
from typing import Any

from mini_ecs._files import full_name
from mini_ecs.data.replays._file import Checkpoint, EditEntry, Retuning, Run
from mini_ecs.data.replays._history import HistoryRecorder, StepCursor
from mini_ecs.data.replays._input import InputSpan, controls_of, pack_spans
from mini_ecs.data.replays._player import RunPlayer
from mini_ecs.loop import Loop, LoopSnapshot
from mini_ecs.loop._internal import Edit, State, edit_watchers, event_classes, lifecycle, stepper_of
from mini_ecs.systems import InputState
from mini_ecs.systems._internal import anyone
from mini_ecs.world import Subscription
from mini_ecs.world._internal import attached

# A moving pointer makes a span of a kilobyte at every step, so older spans are compressed.
_PACK_SIZE = 256


class RunRecorder:
    """One run that is being recorded."""

    def __init__(
        self,
        run: Run,
        loop: Loop,
        names: dict[Enum, str],
        every: int,
        ignore: Collection[type],
        *,
        quiet: bool,
    ) -> None:
        self._run = run
        self._quiet = quiet
        self._warned = False  # that checksums are missing
        self._packed = 0  # how many spans, from the first, are not to be packed again
        self._every = every
        self._ignore = ignore
        self._subscriptions: list[Subscription] = []
        self.player: RunPlayer | None = None  # While there is one, nothing is recorded.
        self.attach(loop, names)

    def attach(self, loop: Loop, names: dict[Enum, str], *, carried: bool = False) -> None:
        """Follow a loop from its start. `carried` says that it takes over another's snapshots."""
        self.detach()
        self.names = names
        self.cursor = StepCursor(loop)
        self.ticks = 0  # Unlike `loop.ticks`, a restore does not turn it back.
        self.history = HistoryRecorder(self.cursor, carried=carried)
        self._unrecorded = 0  # the loop's steps that the recording has gone back over
        self._between_ticks = False  # whether the state is as the latest tick left it
        self._previous: InputState | None = None
        self._subscriptions = [loop.intercept_input(self._on_input), *self.cursor.follow(self)]
        self._subscriptions.append(attached(loop.world, edit_watchers).add(self._on_edit))

    @property
    def cut_short(self) -> str:
        """Why recording stopped, if it did."""
        return self._run.cut_short

    def resume(self, run: Run) -> None:
        """Go on recording after `run`, which ends where the cursor is."""
        self._run, self._packed, self.player = run, len(run.input), None
        self._previous, self._between_ticks = None, False
        self._unrecorded = stepper_of(self.cursor.loop).steps_begun - self.cursor.steps
        self.history.resume(run.history, run.saves)

    def retune(self, table: dict[str, Any]) -> None:
        if not (self._run.cut_short or self.player):
            self._run.retunings.append(Retuning(step=self.cursor.steps, tuning=table))

    def detach(self) -> None:
        for subscription in self._subscriptions:
            subscription.cancel()

    def so_far(self) -> Run:
        """Return a copy of the run that can be played to its end."""
        run, loop = self._run, self.cursor.loop
        if self.player:
            return self.player.run
        spans, checksums = list(run.input), list(run.checksums)
        if spans:
            spans[-1] = spans[-1].model_copy()  # The last one may yet grow.
            if not (stepper_of(loop).in_step or stepper_of(loop).aim_was_read):
                spans[-1] = spans[-1].without_aim()
        checked = bool(checksums) and checksums[-1].step == self.cursor.steps
        if (
            self.cursor.steps < stepper_of(loop).steps_begun - self._unrecorded
            and not run.cut_short
        ):
            spans.append(InputSpan(steps=1))  # A hook raised before the step took its input.
        elif self._between_ticks and not checked and lifecycle(loop) is not State.CLOSED:
            checksums += self._checkpoint()
        copies = {"input": spans, "checksums": checksums, "retunings": list(run.retunings)}
        # A hook may have restored before a step that has no input yet.
        unplayed = (sum(span.steps for span in spans), "before")
        entries = [each for each in self.history.entries if (each.step, each.when) != unplayed]
        history = {"history": entries, "saves": self.history.saves}
        return run.model_copy(update=copies | history | {"edits": list(run.edits)})

    def _on_input(self, state: InputState) -> InputState:
        if self.player:
            return self.player.next_input()
        # Noted before the step runs, so that the input which causes a crash is kept.
        self._between_ticks = False
        spans = self._run.input
        if state == self._previous:
            spans[-1].steps += 1
        elif (span := self._span(state)) is not None:
            self._drop_unread_aim()
            spans.append(span)
            if len(spans) - self._packed > _PACK_SIZE + 2:  # The last two may yet change.
                spans[self._packed : -2] = [pack_spans(spans[self._packed : -2])]
                self._packed += 1
        else:
            return state
        self._previous = None if anyone(state).events else state
        self.cursor.count()
        return state

    def _span(self, state: InputState) -> InputSpan | None:
        try:
            return self._span_of(state)
        except Exception as error:
            if not self._quiet:
                raise
            self._cut_short(f"its input could not be recorded: {error}")
            return None

    def _span_of(self, state: InputState) -> InputSpan | None:
        everyone, sent = (state, *state.others), anyone(state).events
        for each in everyone:  # so that a clash of names is not taken for a fault of an event
            for action in (*each.held, *each.leaning, *each.pressed, *each.released):
                self._name(action)
        heard = event_classes(self.cursor.loop.world) if sent else ()
        try:
            first, *others = (controls_of(each, self._name, heard) for each in everyone)
        except ValueError as error:
            self._cut_short(f"a sent event could not be recorded: {error}")
            return None
        return InputSpan(steps=1, players=others, **vars(first))

    def _drop_unread_aim(self) -> None:
        """A moving camera changes the aim at every step, so keep it only if the game reads it."""
        spans = self._run.input
        aimed = spans and any(each.aim for each in spans[-1].everyone)
        if aimed and not stepper_of(self.cursor.loop).aim_was_read:
            spans[-1] = spans[-1].without_aim()
            if len(spans) > 1 and vars(spans[-1]) | {"steps": 0} == vars(spans[-2]) | {"steps": 0}:
                steps = spans.pop().steps
                spans[-1] = spans[-1].model_copy(update={"steps": spans[-1].steps + steps})

    def _on_edit(self, edit: Edit) -> None:
        run, step = self.player.run if self.player else self._run, self.cursor.steps
        owner, name, path, value = edit
        entry = EditEntry(step=step, owner=owner, name=name, path=list(path), value=value)
        run.edits = [*run.edits, entry]
        # An edit in the past changes all that followed.
        run.checksums = [each for each in run.checksums if (each.step or 0) <= step]
        self._between_ticks = False

    def on_tick(self) -> None:
        self.ticks += 1
        self._between_ticks = True
        if self.player:
            self.player.on_tick()
        elif self.ticks == 1 or self.ticks % self._every == 0:
            self._run.checksums += self._checkpoint()

    def catch_up(self) -> None:
        if self.player:
            self.player.catch_up()

    def on_snapshot(self, snapshot: LoopSnapshot) -> None:
        self.history.note_snapshot(snapshot)
        if self.player:
            self.player.on_snapshot(snapshot)

    def on_restore(self, snapshot: LoopSnapshot) -> LoopSnapshot | None:
        if self.player:
            return self.player.on_restore(snapshot)
        self._between_ticks = False
        # A playback makes a step's edits last, and the restore has undone these.
        if self.cursor.when == "between":
            self._run.edits = [each for each in self._run.edits if each.step != self.cursor.steps]
        if not self.history.note_restore(snapshot):
            self._cut_short("a snapshot of another loop was restored; load a save in its place")
        return snapshot

    def _cut_short(self, reason: str) -> None:
        """Stop recording with a warning: the player's game matters more than its replay."""
        self._run.cut_short = reason
        self.detach()
        if not self._quiet:
            warnings.warn(f"Recorder: recording stopped, as {reason}", stacklevel=1)

    def _checkpoint(self) -> list[Checkpoint]:
        """Return the present checksum, or nothing if the state has none. Its input still plays."""
        try:
            checksum = self.cursor.loop.checksum(ignore=self._ignore)
        except Exception as error:
            if not (self._quiet or isinstance(error, TypeError)):
                raise
            if not (self._quiet or self._warned):
                self._warned = True
                warnings.warn(f"Recorder: the replay will lack checksums. {error}", stacklevel=1)
            return []
        return [Checkpoint(step=self.cursor.steps, checksum=checksum)]

    def _name(self, action: Enum) -> str:
        if action not in self.names:  # Its enum is not in the config's bindings.
            self.names[action] = f"{full_name(type(action))}.{action.name}"
        return self.names[action]
