"""Running systems in a state, and as it begins and ends."""

from collections.abc import Callable
from dataclasses import dataclass
from enum import Enum
from typing import Any, Final, TypeVar

from mini_ecs.loop._flow import Flow, require_state, state_name
from mini_ecs.state import Handle
from mini_ecs.systems import Context, SystemsType, UpdateSystem
from mini_ecs.systems._internal import Registry, check_call

Tag = TypeVar("Tag", bound=SystemsType)


def in_state(state: Enum, *others: Enum) -> Callable[[Context], bool]:
    """Return a `run_if`, for a batch or a phase, that is true in any one of these states.

    Example:
        >>> from enum import Enum
        >>> from mini_ecs import Fixed, Loop, Systems, World, in_state
        >>> Mode = Enum("Mode", "PLAY BAG")
        >>> def play(ctx):
        ...     print("playing")
        ...     ctx.set_state(Mode.BAG)
        >>> loop = Loop(World())
        >>> _ = Systems[Fixed].add_update(play, run_if=in_state(Mode.PLAY))
        >>> with loop:
        ...     loop.step(5)
        playing
    """
    return _InState((state, *others))


def on_state(
    state: Enum,
    *,
    enter: Callable[[Context[Tag]], object] | None = None,
    exit: Callable[[Context[Tag]], object] | None = None,
) -> UpdateSystem[Tag]:
    """Return a system that calls `enter(ctx)` when a state has begun, and `exit(ctx)` once it ends.

    The state that a game starts in is entered too. Within a phase, the old state's `exit` comes
    before the new one's `enter`. A state that came and went between two updates gets both, once.
    """
    require_state("on_state", state)
    given = [each for each in (enter, exit) if each is not None]
    if not given or not all(map(callable, given)):
        raise TypeError("on_state: give a function as enter= or as exit=, without calling it.")
    return OnState(state, enter, exit)


class _InState(Handle):
    def __init__(self, states: tuple[Enum, ...]) -> None:
        for state in states:
            require_state("in_state", state)
        self._states = states
        self.__qualname__ = f"in_state({', '.join(map(state_name, states))})"

    def __call__(self, ctx: Context) -> bool:
        return any(ctx.state(type(state)) is state for state in self._states)


@dataclass(eq=False)
class OnState:
    """What `on_state` returns. In a fixed phase its fields are state, as any system's are."""

    state: Final[Enum]
    enter: Final[Callable[[Any], object] | None]
    exit: Final[Callable[[Any], object] | None]
    inside: bool = False
    seen: int = 0  # the number of the latest visit that it has entered

    def __getattr__(self, name: str) -> str:
        if name != "__qualname__":
            raise AttributeError(name)
        return f"on_state({state_name(self.state)})"

    def init(self, ctx: Context[Any]) -> None:
        """Check the handlers, now that the tag is known."""
        for role, handler in (("enter", self.enter), ("exit", self.exit)):
            if handler is not None:
                check_call(self.__qualname__, _registry(ctx).tag, role, handler)

    def update(self, ctx: Context[Any]) -> None:
        """Catch up with the state, after the others of its enum that have older news."""
        flow = ctx.loop._stepper.flow
        self._leave(ctx, flow)
        if self._is_due(flow):
            others = [e for e in _watching(_registry(ctx)) if type(e.state) is type(self.state)]
            for each in others:
                each._leave(ctx, flow)
            for each in sorted(others, key=lambda each: flow.visit(each.state)):
                if each is not self and flow.visit(each.state) < flow.visit(self.state):
                    each._arrive(ctx, flow)
            self._arrive(ctx, flow)

    def _is_on(self, flow: Flow) -> bool:
        return flow.current("on_state", type(self.state)) is self.state

    def _is_due(self, flow: Flow) -> bool:
        return not self.inside and (self._is_on(flow) or flow.visit(self.state) > self.seen)

    def _leave(self, ctx: Context[Any], flow: Flow) -> None:
        if self.inside and (not self._is_on(flow) or flow.visit(self.state) > self.seen):
            self.inside = False
            if self.exit is not None:
                self.exit(ctx)

    def _arrive(self, ctx: Context[Any], flow: Flow) -> None:
        if self._is_due(flow):
            self.inside, self.seen = True, max(self.seen, flow.visit(self.state))
            if self.enter is not None:
                self.enter(ctx)
            self._leave(ctx, flow)


def skip_visits(frame_phase: Registry, flow: Flow) -> None:
    """After a restore, leave the view to hear the difference, and not the past that led there."""
    for each in _watching(frame_phase):
        each.seen = max(each.seen, flow.visit(each.state))


def _watching(registry: Registry) -> list[OnState]:
    return [each for each in registry.enabled_systems() if isinstance(each, OnState)]


def _registry(ctx: Context[Any]) -> Registry:
    return next(phase.registry for phase in ctx.loop._running if phase.registry.ctx is ctx)
