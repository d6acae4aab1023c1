"""A run's whole past: seeking in it, playing it, changing it, and taking over from it."""

import sys
from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import Any

from mini_ecs.data import Recorder
from mini_ecs.data._internal import Tape
from mini_ecs.game._game import Game
from mini_ecs.game._run import Run
from mini_ecs.game.watch._keyframes import Keyframe, Keyframes
from mini_ecs.game.watch._unpickling import CarryError
from mini_ecs.loop import Loop, LoopSnapshot
from mini_ecs.loop._internal import (
    between_steps,
    drop_waiting_events,
    intercept_restores,
    private_restore,
    private_snapshot,
    state_of,
    watch_stepping,
    watch_steps,
)

Edit = Callable[[Loop], object]
"""A change made by hand. It finds what it changes by name, so that it outlives a reload."""

Carry = Callable[[LoopSnapshot, bool], LoopSnapshot]
"""Returns a snapshot of the old loop for the new, with or without what its `Rewind`s held."""

_KEYFRAME_SECONDS = 0.5
_NEAR_SECONDS = 60


class Timeline:
    """Moves a run through its recorded input. A position counts ticks, and no rewind lowers it.

    Attributes:
        run: The run, which a reload or a seek with no keyframe replaces.
        tape: Its input.
        keyframes: Its snapshots.
        looped: The first and last position of the stretch that is being looped.
        spoiled: Whether the state is wrong for the position, as after an exception in a step. A
            seek mends that.
        active: Whether keyframes are taken.
        on_tick: Functions that are called whenever the position has changed.
        on_loop: Functions that are called with the loop that replaces the run's.
    """

    def __init__(
        self, run: Run, game: Game[Any], recorder: Recorder, restart: Callable[[], object]
    ) -> None:
        """Follow a run that has started. `restart` must build it again, and call `move`."""
        self.run = run
        self.tape = Tape(recorder, run.playback, run.launch.config, game.saves, run.retune)
        run.playback = None
        self.keyframes = Keyframes(round(_NEAR_SECONDS * self.hz))
        self.looped: tuple[int, int] | None = None
        self.active = True
        self.on_tick: list[Callable[[], object]] = []
        self.on_loop: list[Callable[[Loop], object]] = []
        self._restart = restart
        self._edits: dict[int, list[Edit]] = {}
        self._arrived = False  # whether this position's keyframe and edits have been seen to
        self.spoiled = False
        self._next_try = 0  # for a keyframe, after a state that could not be copied
        self._attach()

    @property
    def loop(self) -> Loop:
        """The run's loop."""
        return self.run.session.loop

    @property
    def hz(self) -> float:
        """Positions a second."""
        return next(phase.hz for phase in self.loop.phases if phase.hz)

    @property
    def position(self) -> int:
        """How many ticks have been played."""
        return self.tape.mark.ticks

    @property
    def at_end(self) -> bool:
        """Whether there is no more input, in the run or in the looped stretch."""
        end = self.looped[1] if self.looped else self.tape.length
        return self.position >= end or self.tape.finished

    def _attach(self) -> None:
        between_steps(self.loop, self.arrive)
        watch_steps(self.loop, self._after_tick)
        intercept_restores(self.loop, self._on_restore)
        watch_stepping(self.loop, self._notice_exception)

    def _notice_exception(self) -> None:
        self.spoiled |= sys.exc_info()[1] is not None  # one is on its way out of a step

    # ---- following

    def arrive(self) -> None:
        """See to the present position, once: its pinned keyframe, its edits, or a new keyframe."""
        if self._arrived or self.tape.broken:
            return
        self._arrived, position = True, self.position
        if self.tape.playing:
            self.tape.catch_up()
        keyframe = self.keyframes.at(position)
        if keyframe and keyframe.pinned and self.tape.playing and self._restore(keyframe):
            return
        for edit in self._edits.get(position, ()):
            edit(self.loop)
        if self.active and keyframe is None and position >= self._next_try:
            earlier = next(iter(self.keyframes.back_from(position)), None)
            interval = _KEYFRAME_SECONDS * self.hz
            begins_loop = self.looped is not None and self.looped[0] == position
            if earlier is None or position - earlier.mark.ticks >= interval or begins_loop:
                self._add_keyframe()

    def _after_tick(self) -> None:
        self._arrived = False
        for callback in self.on_tick:
            callback()
        if self.tape.playing and self.at_end:
            self.loop.paused = True

    def _on_restore(self, snapshot: LoopSnapshot) -> LoopSnapshot:
        if not self.tape.playing and self._arrived:  # A keyframe here is of before this restore.
            self.keyframes.keep(lambda position: position != self.position)
        return snapshot

    def _add_keyframe(self, *, pinned: bool = False) -> Keyframe | None:
        try:
            snapshot = private_snapshot(self.loop)
        except TypeError:
            snapshot, self._next_try = None, self.position + round(self.hz)
        if snapshot is None:
            return None
        keyframe = Keyframe(self.tape.mark, snapshot, pinned)
        self.keyframes.add(keyframe, [self.position, self.tape.length, *(self.looped or ())])
        return keyframe

    # ---- seeking

    def seek(self, target: int) -> Iterator[None]:
        """Go to a position, and pause there. It yields after each tick that it simulates."""
        if self.tape.broken:
            return
        self.loop.paused = True
        if not self.spoiled:
            self.arrive()
        self.tape.play()
        target = max(0, min(target, self.tape.length))
        reachable = self.position if not self.spoiled and self.position <= target else -1
        nearer = (each for each in self.keyframes.back_from(target) if each.mark.ticks > reachable)
        if not any(map(self._restore, nearer)) and reachable < 0:
            self._restart()
            self.loop.paused = True
        self._next_try = 0
        yield from self.play_to(target)

    def play_to(self, target: int) -> Iterator[None]:
        """After a seek: simulate every tick up to a later position."""
        while self.position < target and not self.tape.finished:
            self.loop.step()
            drop_waiting_events(self.loop)  # or a seek would play every sound on its way
            yield
        self.arrive()

    def _restore(self, keyframe: Keyframe) -> bool:
        """Go to a keyframe, and return whether that was possible."""
        if not self.tape.can_go_to(keyframe.mark):
            return False
        try:
            state_of(keyframe.snapshot)
        except CarryError:
            self.keyframes.keep(lambda position: position != keyframe.mark.ticks)
            return False
        self.spoiled = True  # until it has worked
        private_restore(self.loop, keyframe.snapshot)
        drop_waiting_events(self.loop)
        self.tape.go_to(keyframe.mark)
        self.tape.catch_up()
        self._arrived, self.spoiled = True, False
        for callback in self.on_tick:
            callback()
        return True

    def take_over(self, tuning: object) -> None:
        """Erase the future, and give the player the controls from here, with this tuning."""
        position = self.position
        self.looped = None
        self.keyframes.keep(lambda each: each <= position)
        self._edits = {each: edits for each, edits in self._edits.items() if each <= position}
        self.tape.record()
        self.run.hand_to_player()
        if tuning != self.run.tuning:
            self.run.retune(tuning)

    # ---- changing

    def edit(self, edit: Edit) -> None:
        """Change the state by hand, now and whenever this position is played again."""
        self.arrive()
        edit(self.loop)
        position, replaced = self.position, self.keyframes.at(self.position)
        self._edits.setdefault(position, []).append(edit)
        self.keyframes.keep(lambda each: each < position)
        self._add_keyframe(pinned=replaced is not None and replaced.pinned)
        self.tape.stop_verifying()

    def branch(self) -> str:
        """Note that the rules change here: the past stays as it was, and the future follows them.

        While a stretch is looped, they change at its start.

        Returns:
            Why the state at that point cannot be kept, or "" if it can.
        """
        point = min(self.looped[0], self.position) if self.looped else self.position
        if point == self.position and not self.spoiled:
            self.arrive()
            self.keyframes.keep(lambda position: position != point)
            self._add_keyframe()
        self.keyframes.keep(lambda position: position <= point)
        self.tape.stop_verifying()
        for keyframe in self.keyframes:
            keyframe.pinned = True
        if self.keyframes.at(point):
            return ""
        return "an exception left a step half done" if self.spoiled else _obstacle(self.loop)

    def retuned(self) -> None:
        """Note that the present tuning replaces the recorded one, as `branch` describes."""
        self.tape.retunes = False
        self.branch()
        self.spoiled |= self.looped is not None  # The old tuning led to the present state.

    def carry_problem(self, position: int) -> str:
        """After a reload at `position`: return why its state does not fit the new code, or ""."""
        keyframe = self.keyframes.at(min(self.looped[0], position) if self.looped else position)
        try:
            if keyframe:
                state_of(keyframe.snapshot)
        except CarryError as error:
            return str(error)
        return ""

    def move(self, run: Run, game: Game[Any], carry: Carry) -> None:
        """Go to the start of a run that has been built again, and take the keyframes along."""
        frames = list(self.keyframes)
        for keyframe, following in zip(frames, [*frames[1:], None], strict=False):
            # A `Rewind`'s buffer is large, so it is kept only where it is likely to be used.
            rewinds = following is None or _rewinds_between(keyframe, following)
            keyframe.snapshot = carry(keyframe.snapshot, rewinds or not keyframe.pinned)
        for number, snapshot in self.tape.snapshots.items():
            self.tape.snapshots[number] = carry(snapshot, True)
        self.run = run
        self.tape.move(self.loop, run.launch.config, game.saves, run.retune)
        self._arrived = self.spoiled = False
        self._attach()
        for callback in self.on_loop:
            callback(self.loop)


def _rewinds_between(first: Keyframe, second: Keyframe) -> bool:
    return second.snapshot.ticks - first.snapshot.ticks != second.mark.ticks - first.mark.ticks


def _obstacle(loop: Loop) -> str:
    with suppress(TypeError):
        private_snapshot(loop)
        return "a task was running, and Python cannot copy a coroutine"
    return "something in it cannot be copied"
