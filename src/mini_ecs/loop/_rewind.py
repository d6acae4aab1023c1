"""A buffer of recent snapshots, for turning time back."""

from collections import deque
from collections.abc import Callable
from enum import Enum
from typing import Any

from mini_ecs.loop._loop import Loop, State
from mini_ecs.systems import InputState
from mini_ecs.systems._internal import anyone, require_action
from mini_ecs.world import World
from mini_ecs.world._internal import editor_of, take


class Rewind:
    """The recent past of a loop, or of a world alone.

    Given a loop, it records the whole state after each step, by itself. Given a world, it records
    only that, starting with the present: call `record` after each step, and `back` in place of one.
    It passes over the steps in which a fixed phase has a live task, as no snapshot can hold that.

    Args:
        world: The loop, or the world.
        capacity: How many steps it can go back. The default is ten seconds of the default loop.
        action: For a loop: while this action is held, each step goes one back, not forward.
        allow: With `action`: asked before each such step whether rewinding is allowed now.

    Example:
        >>> from mini_ecs import Fixed, Loop, Rewind, Systems, World
        >>> loop = Loop(World())
        >>> _ = Systems[Fixed].add_update(lambda ctx: ctx.world.spawn(), every=0.5)
        >>> rewind = Rewind(loop)
        >>> with loop:
        ...     loop.step(60)
        ...     print(len(loop.world), rewind.back(20), len(loop.world), loop.ticks)
        2 20 1 40
    """

    def __init__(
        self,
        world: World | Loop,
        capacity: int = 600,
        *,
        action: Enum | None = None,
        allow: Callable[[], object] | None = None,
    ) -> None:
        if not isinstance(capacity, int) or capacity < 1:
            raise ValueError(f"Rewind: capacity must be a whole number above 0, not {capacity!r}.")
        if allow is not None and (action is None or not callable(allow)):
            raise TypeError("Rewind: allow must be a function, and goes with an action.")
        if not isinstance(world, World | Loop):
            raise TypeError(f"Rewind: {world!r} is not a loop or a world. Pass the loop.")
        if action is not None and isinstance(world, World):
            raise TypeError("Rewind: a world has no input. To use an action, pass the loop.")
        self._source = world
        self._states: deque[Any] = deque(maxlen=capacity + 1)
        self._action = action
        self._allow = allow
        self._rewinding = False
        if isinstance(world, Loop):
            self._follow(world)
        else:
            self.record()

    def __len__(self) -> int:
        """How many steps it can go back."""
        return max(len(self._states) - (not self._is_behind()), 0)

    @property
    def rewinding(self) -> bool:
        """Whether the loop's latest step went back, because `action` was held."""
        return self._rewinding

    def record(self) -> None:
        """Remember the present state, forgetting the oldest if the buffer is full.

        A loop's `Rewind` needs no such call. There it renews the record of the latest step.
        """
        source, states = self._source, self._states
        latest = states[-1] if states else None
        if isinstance(source, World):
            states.append(take(editor_of(source), "Rewind", latest))
        elif not source._keeper.has_obstacles():
            snapshot = source._keeper.snapshot("Rewind", latest)
            while states and states[-1].ticks >= snapshot.ticks:
                states.pop()
            states.append(snapshot)

    def back(self, steps: int = 1) -> int:
        """Undo the last `steps` records, or all there are, and return how many that was.

        Raises:
            LifecycleError: The loop or the world cannot be restored now, as inside a fixed system.
        """
        if not isinstance(steps, int) or steps < 0:
            raise ValueError(f"Rewind.back: steps must be a whole number from 0, not {steps!r}.")
        steps = min(steps, len(self))
        if self._states and (steps or not self._is_behind()):
            kept = len(self) + 1 - steps
            self._source.restore(self._states[kept - 1])  # first, as it may be refused
            while len(self._states) > kept:
                self._states.pop()
        return steps

    def _is_behind(self) -> bool:
        """Whether steps have been passed over since the latest record."""
        source, states = self._source, self._states
        return isinstance(source, Loop) and bool(states) and states[-1].ticks < source.ticks

    def _follow(self, loop: Loop) -> None:
        loop._require_fixed("Rewind")
        loop._state.require("Rewind", State.NEW, State.IDLE, State.BUSY)
        loop._guard.arm()
        stepper = loop._stepper
        if self._action is not None:
            require_action("Rewind", self._action)
            stepper.rewind_actions.add(self._action)
            stepper.replacers.add(self._go_back_if_held)

        def record_the_start() -> None:
            self.record()
            first.cancel()

        if loop._keeper.started:
            self.record()
        else:
            first = stepper.between_steps.add(record_the_start)
        stepper.watchers.add(lambda: None if self._rewinding else self.record())
        loop._keeper.histories.append(self._states)

    def _go_back_if_held(self, state: InputState) -> bool:
        held = self._action in anyone(state).held and bool(self._states)
        self._rewinding = held and bool(not self._allow or self._allow())
        if self._rewinding:
            self.back()
        return self._rewinding
