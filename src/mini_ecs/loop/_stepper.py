"""Running the fixed phases: each step that is due, with its input and its hooks."""

from collections import deque
from collections.abc import Callable, Hashable, Sequence
from contextvars import ContextVar
from dataclasses import dataclass, replace
from enum import Enum
from itertools import chain
from typing import NamedTuple, Protocol

from mini_ecs.loop._callbacks import Callbacks
from mini_ecs.loop._clock import Clock
from mini_ecs.loop._feed import InputView, Viewpoint
from mini_ecs.loop._flow import REQUESTS, Flow
from mini_ecs.systems import InputState
from mini_ecs.systems._internal import (
    NO_INPUT,
    TOLERANCE,
    Registry,
    aim_was_read,
    anyone,
    joined,
    name_of,
)
from mini_ecs.world import World
from mini_ecs.world._internal import attached, editor_of

Hooks = Callbacks[Callable[[], object]]


def step_closers(_: World) -> list[Callable[[], object]]:
    """Attached to a world: what to call at the end of each fixed update of it, as a part of it."""
    return []


seen_before: ContextVar[Callable[[Hashable], bool]] = ContextVar(
    "seen_before", default=lambda _: False
)
"""Says whether an earlier run of this very step has shown a thing, such as a sound."""


class Pilot(Protocol):
    """What decides when the steps run and what they see, in place of the frames and the feed."""

    @property
    def delay(self) -> int:
        """How many steps pass between a press and the step that sees it."""

    @property
    def depth(self) -> int:
        """How many steps the latest rollback went back over."""

    @property
    def ping(self) -> float:
        """The seconds of a round trip."""

    def update(self) -> None:
        """Run this frame's steps."""

    def input_for(self, index: int) -> InputState:
        """Return the input for the step that a fixed phase is about to take."""


class Sent(NamedTuple):
    """An event that was given to `Loop.send`, and waits for a step."""

    event: object
    player: int = 1


@dataclass(frozen=True, slots=True)
class RunningPhase:
    """A phase of a loop. `dt` is 0 for one that runs once a frame."""

    registry: Registry
    view: InputView
    dt: float


class Stepper:
    """The fixed phases of one loop. The first of them counts the ticks, and has the hooks."""

    def __init__(
        self, world: World, phases: Sequence[RunningPhase], rates: Sequence[float]
    ) -> None:
        self.phases = phases
        self.clock = Clock(rates)
        self.flow = Flow(min(self.clock.spans, default=1))
        self.closers = attached(world, step_closers)
        self._editor = editor_of(world)
        self.camera: Viewpoint | None = None
        self.ticks = 0
        self.ruled_scale: float | None = None  # the `time_scale` that a fixed system has set
        self.steps_begun = 0  # of every fixed phase, those that raised included
        self.step_input = NO_INPUT
        self.step_input_was_read = False  # if so, a replay must hold the aim
        self.sent: deque[Sent] = deque()  # another thread may append to it
        self.pilot: Pilot | None = None
        self.guessing = False  # inside a step that the pilot will run again
        self.rewind_actions: set[Enum] = set()
        self.running = False  # inside `run`
        self.in_step = False  # inside a step, or its `before_step` or `after_step`
        # With True as `Loop.advance` or `Loop.step` begins, and with False as it ends.
        self.frame_watchers: Callbacks[Callable[[bool], object]] = Callbacks()
        self.between_steps = Hooks()  # when a step of any phase is due, before its phase is chosen
        self.before_step = Hooks()
        self.after_step = Hooks()
        self.watchers = Hooks()  # after `after_step`, which may still change the state
        self.phase_watchers: Callbacks[Callable[[int], object]] = Callbacks()  # after any step
        self.run_watchers = Hooks()  # on entering and on leaving `run`
        self.interceptors: Callbacks[Callable[[InputState], InputState]] = Callbacks()
        # Each may do something else in place of a step, and then returns true.
        self.replacers: Callbacks[Callable[[InputState], bool]] = Callbacks()

    @property
    def aim_was_read(self) -> bool:
        """Whether a fixed system has ever read `ctx.input.aim`, or a hook `Loop.step_input`."""
        inputs = (phase.registry.ctx.input for phase in self.phases)
        return self.step_input_was_read or any(map(aim_was_read, inputs))

    def drop_hooks(self) -> None:
        """Let go of every hook. One may hold a whole rewind buffer."""
        for value in vars(self).values():
            if isinstance(value, Callbacks):
                value.clear()

    def run(self, span: int, stop: Callable[[], bool]) -> None:
        """Add `span` to the time, and take the steps that are due, unless told to `stop`."""
        clock = self.clock
        clock.now += span
        self.running = True
        try:
            _call(self.run_watchers)
            while not stop() and clock.is_due():
                _call(self.between_steps)
                self.in_step = True
                index = clock.next_phase()
                if index == 0 and self.before_step:
                    self._call_before_step()
                self._step(index)
                if self.phase_watchers:
                    for watcher in self.phase_watchers:
                        watcher(index)
                self.in_step = False
        finally:
            self.running = self.in_step = False
            clock.drop_backlog()  # left by a pause or an error
            _call(self.run_watchers)

    def _call_before_step(self) -> None:
        try:
            _call(self.before_step)
        except BaseException:
            self.steps_begun += 1  # so that a replay gets as far as the error
            self.clock.take_step(0)
            raise
        # A restore may have gone back to a moment when other phases had steps to take first.
        while (index := self.clock.next_phase()) != 0:
            self._step(index)

    def _step(self, index: int) -> None:
        self.steps_begun += 1
        if self.pilot:
            state = self.pilot.input_for(index)
        else:
            state = self.phases[index].view.take(self.camera)
            if index == 0 and self.sent:
                state = self.with_sent(state)
        if self.interceptors:
            state = self._intercepted(state)
        before = self.clock.reached
        self.clock.take_step(index)
        if index != 0:
            self._update(index, state, before)
            return
        self.step_input = state
        if self.replacers and any(replacer(state) for replacer in self.replacers):
            players = enumerate((state, *state.others), 1)  # Their events wait for a real step.
            self.sent.extendleft([Sent(e, n) for n, each in players for e in each.events][::-1])
        else:
            self._update(0, state, before)
            self.ticks += 1
        if self.after_step or self.watchers:
            for callback in chain(self.after_step, self.watchers):
                callback()

    def with_sent(self, state: InputState) -> InputState:
        """Take the events that wait, and return `state` with each as its sender's."""
        sent = [self.sent.popleft() for _ in range(len(self.sent))]
        players = [state, *state.others]
        players += [NO_INPUT] * (max(each.player for each in sent) - len(players))
        for index, each in enumerate(players):
            events = tuple(event for event, player in sent if player == index + 1)
            players[index] = replace(each, events=events)
        return joined(players)

    def _update(self, index: int, state: InputState, before: int) -> None:
        """Run a step that has been taken. `before` is when the last one, of any phase, ended."""
        phase, flow, now = self.phases[index], self.flow, self.clock.reached
        editor, subscriptions = self._editor, self._editor.subscriptions
        actor, subscriptions.actor, editor.half_done = subscriptions.actor, "rules", True
        events = anyone(state).events
        try:
            for event in events:
                if isinstance(event, REQUESTS):
                    flow.grant(event, before)
            # Steps that end together see the same states, so a menu's key is not the game's too.
            if flow.state.coming and now > before + TOLERANCE:
                flow.change_states()
            for event in events:
                if not isinstance(event, REQUESTS):
                    phase.registry.ctx.world.emit(event)
            if flow.state.freeze and flow.still_frozen(now):
                phase.registry.hold_input(state)
            else:
                phase.registry.update(phase.dt, self.clock.spans[index], phase.dt, 0.0, state)
            for closer in self.closers:
                closer()
        finally:
            subscriptions.actor = actor
        editor.half_done = False

    def _intercepted(self, state: InputState) -> InputState:
        for callback in self.interceptors:
            state = callback(state)
            if not isinstance(state, InputState):
                raise TypeError(
                    f"Loop.intercept_input: {name_of(callback)} returned {state!r}. Return an "
                    "InputState: the one given, to leave the input as it is."
                )
        return state


def _call(hooks: Hooks) -> None:
    if hooks:
        for callback in hooks:
            callback()
