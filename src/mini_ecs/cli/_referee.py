"""Watches a session step by step, so that its result does not depend on the frame rate."""

from collections.abc import Iterable
from enum import Enum

from mini_ecs.cli._game import Session, Status
from mini_ecs.loop import Loop, SceneStack
from mini_ecs.systems import InputState


class Referee:
    """Counts a session's fixed steps, feeds it a script if there is one, and calls the result."""

    def __init__(self, session: Session, script: Iterable[InputState] | None) -> None:
        self._session = session
        self._scripted = script is not None
        self._script = iter(script or ())
        self._next: InputState | None = None
        self._down: tuple[Enum, ...] = ()
        self._result: tuple[int, Status] | None = None
        self.ticks = 0
        if isinstance(session.loop, SceneStack):
            session.loop.on_open(self._watch)
        else:
            self._watch(session.loop)

    @property
    def over(self) -> bool:
        """Whether the run was won or lost, or its script ran out."""
        return self._result is not None

    def report(self) -> dict[str, object]:
        """The result as of the step that ended the run, though its frame may have run more."""
        ticks, status = self._result or (self.ticks, self._session.status())
        return {"ticks": ticks, "outcome": status.outcome, "score": status.score}

    def _watch(self, loop: Loop) -> None:
        if any(phase.hz for phase in loop.phases):
            if self._scripted:
                loop.before_step(self._feed)
            loop.after_step(self._judge)

    def _feed(self) -> None:
        if self.ticks == 0:
            self._next = next(self._script, None)
        state = InputState() if self.over else self._next or InputState()
        feed = self._session.loop.input
        if not self.over:
            feed.point(*state.pointer)
        for action in state.pressed:  # A tap, or a fresh press of something held already.
            feed.release(action)
            feed.press(action)
        for action in (*self._down, *state.pressed):
            if action not in state.held:
                feed.release(action)
        for action, strength in state.held.items():
            feed.press(action, strength)
        self._down = tuple(state.held)

    def _judge(self) -> None:
        self.ticks += 1
        if not self.over:
            status = self._session.status()
            self._next = next(self._script, None)
            if status.outcome != "playing" or (self._scripted and self._next is None):
                self._result = self.ticks, status
