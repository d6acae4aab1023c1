"""Slowing a game down when its fixed steps cannot keep up."""

from collections import deque
from collections.abc import Callable

from mini_ecs.loop import Loop, SceneStack
from mini_ecs.loop._internal import stepper_of

# Steps that take this share of the time they cover already make a frame ten times its drawing.
_MAX_LOAD = 0.9


class OverloadGuard:
    """Advances a game, and shortens its frames while its steps cost more than they cover.

    Catching up would then only make each frame longer than the last. Slow drawing is no overload:
    only the steps are timed.
    """

    def __init__(self) -> None:
        # The cost of a step in each of the last two frames. One slow step is no overload.
        self._costs = deque([0.0, 0.0], maxlen=2)
        self._stepping = 0.0  # how long the last frame's steps took

    def advance(self, game: Loop | SceneStack, seconds: float, now: Callable[[], float]) -> None:
        """Run a frame of at most `seconds`, timing its steps with the clock `now`."""
        loop = game.top if isinstance(game, SceneStack) and game else game
        hz = next((p.hz for p in loop.phases if p.hz), None) if isinstance(loop, Loop) else None
        if not isinstance(loop, Loop) or hz is None or loop.paused or not loop.time_scale:
            game.advance(seconds)
            return
        seconds = self._limit(seconds, 1 / hz / loop.time_scale)
        marks: list[float] = []  # the time before the frame's steps, and after them
        ticks: list[None] = []
        hooks = (
            stepper_of(loop).run_watchers.add(lambda: marks.append(now())),
            stepper_of(loop).watchers.add(lambda: ticks.append(None)),
        )
        try:
            game.advance(seconds)
        finally:
            for hook in hooks:
                hook.cancel()
        self._stepping = marks[-1] - marks[0] if marks else 0.0
        if ticks:
            self._costs.append(self._stepping / len(ticks))

    def _limit(self, seconds: float, step: float) -> float:
        """Under overload, allow one step, or as many as take no longer than the rest of a frame."""
        cost = min(self._costs)
        if cost <= _MAX_LOAD * step:
            return seconds
        return min(seconds, step * max(1, (seconds - self._stepping) // cost))
