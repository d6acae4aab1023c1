"""Running steps on guessed input, and again once the input is known.

Every step runs once for good, on known input, and only that run calls the loop's hooks. So a
recorder or a test for the outcome needs no knowledge of guesses. It also takes just one snapshot,
of the latest such step, and none while the input comes in time.
"""

from collections import deque
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from statistics import median_low

from mini_ecs.loop import Loop, LoopSnapshot
from mini_ecs.loop._internal import keeper_of, restore_unheard, stepper_of
from mini_ecs.online._inputs import Inputs
from mini_ecs.online._repeats import Repeats
from mini_ecs.online._visuals import VisualEdits
from mini_ecs.systems import InputState
from mini_ecs.systems._internal import NO_INPUT, SECOND, joined, merged, steady

MAX_DEPTH = 8
_BUDGET = 0.012  # seconds for going back and catching up, which leaves a 60 Hz frame time to draw
_OVERHEADS = "keep", "restore", "look"
_HOOKS = "before_step", "after_step", "watchers", "interceptors"


class Rollback:
    """Steps a loop. A step here is one of its fastest fixed phase, with any others that are due.

    Attributes:
        now: How many steps the loop has run.
        confirmed: How many of those ran for good.
        depth: How many the latest rollback went back over.
        fastest: The index of that phase.
        seconds: The length of a step.
    """

    def __init__(
        self, loop: Loop, inputs: Inputs, clock: Callable[[], float], on_confirm: Callable[[], None]
    ) -> None:
        self.now = self.confirmed = self.depth = 0
        self._loop, self._stepper = loop, stepper_of(loop)
        spans = self._stepper.clock.spans
        self.fastest = spans.index(min(spans))
        self.seconds = min(spans) / SECOND
        self._inputs = inputs
        self._clock = clock
        self._on_confirm = on_confirm
        self._repeats, self._visuals = Repeats(loop), VisualEdits(loop)
        self._unseen = [NO_INPUT] * len(spans)  # what each phase is to get next
        self._guesses: list[InputState] = []  # of the steps from `confirmed` to `now`
        self._checkpoint: tuple[LoopSnapshot, list[InputState]] | None = None
        self._failed = -1  # a step that raised on a guess
        # The seconds that a step, a snapshot, a restore and a look at the view have lately taken.
        self._costs = {name: deque([0.0] * 5, maxlen=15) for name in ("step", *_OVERHEADS)}

    @property
    def affordable(self) -> int:
        """How many steps can be guessed, given the time that running them again would take."""
        if self.confirmed <= self._failed or self._has_tasks():
            return 0
        step, keep, restore, look = map(median_low, self._costs.values())
        spare = _BUDGET - keep - restore - 2 * look
        return max(0, min(MAX_DEPTH, int(spare / max(step, 1e-9)) - 1))

    def input_for(self, index: int) -> InputState:
        """Return the input for a step of one fixed phase."""
        state = self._unseen[index]
        self._unseen[index] = steady(state)
        return state

    def run_to(self, target: int, known: int, window: int) -> None:
        """Reach a step, given how many are `known`. No more than `window` stay unconfirmed."""
        guesses = enumerate(self._guesses, self.confirmed)
        due = known > self.confirmed and (known >= target or target - self.confirmed >= window)
        again = self._guesses and (due or any(self._inputs.at(n) != each for n, each in guesses))
        if not again and target <= self.now:
            return
        if self._guesses:
            with self._timed("look"):
                self._visuals.note_edits(self.now)
        if again:
            end = self.now
            self.depth = len(self._guesses)
            with self._repeats.going_over():
                self._go_back()
                self._run(end, known)
        self._run(target, known)
        if self._guesses:
            self._visuals.look()

    def settle(self) -> None:
        """Undo the steps that ran on a guess."""
        if self._guesses:
            self._go_back()

    def _run(self, target: int, known: int) -> None:
        while self.now < target:
            if self.now < known and not self._guesses:
                self._step(self._inputs.at(self.now), guess=False)
                self._forget(self.confirmed)
                self.confirmed += 1
                self._on_confirm()
            elif not self._guess():
                return
            self._visuals.redo(self.now)

    def _guess(self) -> bool:
        """Run a step that will be run again, and return whether that could be done."""
        if self.confirmed <= self._failed or (not self._guesses and self._has_tasks()):
            return False
        if self._checkpoint is None:
            with self._timed("keep"):
                self._checkpoint = keeper_of(self._loop).capture("Match"), list(self._unseen)
            self._repeats.find_onlookers(self._checkpoint[0])
            self._visuals.note_checkpoint()
        self._guesses.append(self._inputs.at(self.now))
        try:
            with self._unheard():
                self._step(self._inputs.at(self.now), guess=True)
        except Exception:  # If the true input raises it too, every machine's replay will hold it.
            self._failed = self.now
            self._go_back()
            return False
        return True

    def _step(self, state: InputState, *, guess: bool) -> None:
        for index, unseen in enumerate(self._unseen):
            if index == 1:  # Events are for the first phase alone.
                state = joined([replace(each, events=()) for each in (state, *state.others)])
            self._unseen[index] = merged(unseen, state)
        clock = self._stepper.clock
        clock.now = clock.ends[self.fastest]
        with self._timed("step"), self._repeats.step(self.now, guess=guess):
            self._stepper.run(0, bool)
        self.now += 1

    def _go_back(self) -> None:
        assert self._checkpoint is not None
        snapshot, unseen = self._checkpoint
        with self._timed("restore"), self._repeats.restoring():
            restore_unheard(self._loop, snapshot)
        self._unseen, self._guesses, self.now = list(unseen), [], self.confirmed

    def _forget(self, step: int) -> None:
        self._checkpoint = None
        self._inputs.forget(step)
        self._repeats.forget(step)
        self._visuals.forget(step)
        if step % 60 == 0:  # A game that stopped guessing may have become cheaper since.
            for name in _OVERHEADS:
                self._costs[name].append(0.0)

    def _has_tasks(self) -> bool:
        """Whether a coroutine is running, which no snapshot can hold."""
        return any(each.has_coroutines() for each in keeper_of(self._loop).phases.values())

    @contextmanager
    def _unheard(self) -> Iterator[None]:
        """Within the block, a step calls no hook, and cannot pause or change the scene."""
        stepper = self._stepper
        kept = {name: getattr(stepper, name) for name in (*_HOOKS, "steps_begun", "guessing")}
        vars(stepper).update({name: type(kept[name])() for name in _HOOKS}, guessing=True)
        paused = self._loop.paused
        try:
            yield
        finally:
            vars(stepper).update(kept)
            self._loop.paused = paused

    @contextmanager
    def _timed(self, name: str) -> Iterator[None]:
        start = self._clock()
        yield
        self._costs[name].append(self._clock() - start)
