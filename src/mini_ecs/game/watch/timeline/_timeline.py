"""A run's whole past: seeking in it, playing it, changing it, and taking over from it."""

import sys
from collections.abc import Callable, Iterator

from mini_ecs.data import Recorder
from mini_ecs.data._internal import Tape
from mini_ecs.game._run import Run
from mini_ecs.game.watch.carrying._renaming import CarryError
from mini_ecs.game.watch.timeline._keyframes import Keyframe, Keyframes
from mini_ecs.loop import Loop, LoopSnapshot
from mini_ecs.loop._internal import Edit, keeper_of, restore_unheard, stepper_of

Carry = Callable[[LoopSnapshot], LoopSnapshot]
"""Returns a snapshot of the old loop as one of the new, or raises `CarryError`."""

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

    def __init__(self, run: Run, recorder: Recorder, restart: Callable[[], object]) -> None:
        """Follow a run that has started. `restart` must build it again, and call `move`."""
        self.run = run
        self.tape = Tape(recorder, run.playback, run.launch.config, run.game.saves, run.retune)
        run.playback = None
        self.keyframes = Keyframes(round(_NEAR_SECONDS * self.hz))
        self.looped: tuple[int, int] | None = None
        self.active = True
        self.on_tick: list[Callable[[], object]] = []
        self.on_loop: list[Callable[[Loop], object]] = []
        self._restart = restart
        self._arrived = False  # whether this position's keyframe and edits have been seen to
        self.spoiled = False
        self._next_try = 0  # for a keyframe, after a state that could not be copied
        self._obstacle = "the loop's start had not been played"  # to the latest keyframe tried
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
        stepper_of(self.loop).between_steps.add(self.arrive)
        stepper_of(self.loop).watchers.add(self._after_tick)
        keeper_of(self.loop).interceptors.add(self._on_restore)
        stepper_of(self.loop).run_watchers.add(self._notice_exception)

    def _notice_exception(self) -> None:
        self.spoiled |= sys.exc_info()[1] is not None  # one is on its way out of a step

    # ---- following

    def arrive(self) -> None:
        """See to the present position, once: its edits, and its pinned keyframe or a new one."""
        if self._arrived or self.tape.broken:
            return
        self._arrived, position = True, self.position
        if self.tape.playing:
            self.tape.catch_up()
        keyframe = self.keyframes.at(position)
        if keyframe and keyframe.pinned and self.tape.playing and self._restore(keyframe):
            return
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

    def _add_keyframe(self, *, pinned: bool = False) -> None:
        try:
            snapshot = keeper_of(self.loop).snapshot_unheard()
        except TypeError as refusal:
            self._obstacle = f"it cannot be copied ({refusal})"
            self._next_try = self.position + round(self.hz)
            return
        if snapshot is None:
            self._obstacle = "a task was running, and Python cannot copy a coroutine"
            return
        keyframe = Keyframe(self.tape.mark, snapshot, pinned)
        self.keyframes.add(keyframe, [self.position, self.tape.length, *(self.looped or ())])

    def _retake_keyframe(self) -> None:
        replaced = self.keyframes.at(self.position)
        self.keyframes.keep(lambda position: position != self.position)
        self._add_keyframe(pinned=replaced is not None and replaced.pinned)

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
            keeper_of(self.loop).drop_waiting_events()  # or each sound on its way would play
            yield
        self.arrive()

    def _restore(self, keyframe: Keyframe) -> bool:
        """Go to a keyframe, and return whether that was possible."""
        if not self.tape.needed_from(keyframe.mark) <= self.tape.snapshots.keys():
            return False
        self.spoiled = True  # until it has worked
        restore_unheard(self.loop, keyframe.snapshot)
        keeper_of(self.loop).drop_waiting_events()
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
        self.tape.record()
        self.run.hand_to_player()
        if tuning != self.run.tuning:
            self.run.retune(tuning)

    # ---- changing

    def edit(self, edit: Edit) -> None:
        """Change the state by hand, now and whenever this position is played again."""
        self.arrive()
        edit.make(self.loop)
        self.keyframes.keep(lambda each: each <= self.position)
        self._retake_keyframe()
        self.tape.stop_verifying()

    def branch(self) -> str:
        """Note that the rules are to change here or, while a stretch is looped, at its start.

        Returns:
            Why the state at that point cannot be kept, or "" if it can.
        """
        point = min(self.looped[0], self.position) if self.looped else self.position
        if point == self.position and not self.spoiled:
            self.arrive()
            self._retake_keyframe()
        self.keyframes.keep(lambda position: position <= point)
        self.tape.stop_verifying()
        if self.keyframes.at(point):
            return ""
        return "an exception left a step half done" if self.spoiled else self._obstacle

    def retuned(self) -> None:
        """Note that the present tuning replaces the recorded one, from where `branch` says."""
        self.tape.retunes = False
        self.branch()
        self._pin(next(iter(self.keyframes.back_from(self.position)), None))
        self.spoiled |= self.looped is not None  # The old tuning led to the present state.

    def move(self, run: Run, carry: Carry, *, edited: bool) -> str:
        """Go to the start of a run that has been built again, and take one keyframe along.

        After an edit that is the latest which fits the new code, and otherwise the pinned one.

        Returns:
            Why a later one did not fit, or "".
        """
        problem, kept, restored = "", None, {}
        for keyframe in self.keyframes.back_from(self.tape.length):
            needed = self.tape.needed_from(keyframe.mark) & self.tape.snapshots.keys()
            try:
                if edited or keyframe.pinned:
                    restored = {each: carry(self.tape.snapshots[each]) for each in needed}
                    kept = Keyframe(keyframe.mark, carry(keyframe.snapshot))
                    break
            except CarryError as error:
                problem = problem or str(error)
        self._pin(kept)
        self.tape.snapshots.clear()
        self.tape.snapshots.update(restored)
        self.run = run
        self.tape.move(self.loop, run.launch.config, run.game.saves, run.retune)
        self._arrived = self.spoiled = False
        self._attach()
        for callback in self.on_loop:
            callback(self.loop)
        return problem

    def _pin(self, keyframe: Keyframe | None) -> None:
        """Keep no other keyframe, as the rules that led to them are gone."""
        self.keyframes.keep(lambda position: False)
        if keyframe:
            keyframe.pinned = True
            self.keyframes.add(keyframe, ())
