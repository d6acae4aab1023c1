"""The states that a game is in, and its freeze."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from enum import Enum
from typing import Any, Final, TypeAlias, TypeVar

from mini_ecs.systems._internal import TOLERANCE, name_of, require_number, to_units

E = TypeVar("E", bound=Enum)


@dataclass(frozen=True, slots=True)
class FlowState:
    """A state goes by its name, such as "Mode.BAG", which means the same in a file or a reload.

    Attributes:
        visits: For each state that was ever set, the number of the latest change to it. An enum is
            in the one with the highest.
        coming: The states that were set for the next step.
        freeze: The steps that end after the first time, and by the second, run no system.
        called: The automatic systems that the game has called, and so taken over.
    """

    visits: Mapping[str, int] = field(default_factory=dict)
    coming: tuple[str, ...] = ()
    freeze: tuple[int, int] | None = None
    called: tuple[str, ...] = ()


@dataclass(frozen=True, slots=True)
class SetStateCall:
    """A call of `ctx.set_state`. A frame phase sends it as input, so replays hold this name."""

    name: str
    is_first: bool


@dataclass(frozen=True, slots=True)
class FreezeCall:
    """The same, for `ctx.freeze`."""

    seconds: float

    def __post_init__(self) -> None:
        require_number("ctx.freeze", "seconds", self.seconds)  # A file or a packet may hold one.


Request: TypeAlias = SetStateCall | FreezeCall
REQUESTS: Final = (SetStateCall, FreezeCall)


class Flow:
    """One loop's states and freeze. `step` is the length of its shortest step."""

    def __init__(self, step: int) -> None:
        self.kinds: dict[str, type[Enum]] = {}  # the enums that have been used so far
        self._step = step
        self.go_to(FlowState())

    def go_to(self, state: FlowState) -> None:
        """Take on another state."""
        self.state = state
        self._current: dict[type[Enum], Any] = {}

    def current(self, operation: str, kind: type[E]) -> E:
        """Return the member that an enum is at."""
        if not (isinstance(kind, type) and kind in self._current):
            self._admit(operation, kind)
            self._current[kind] = max(kind, key=self.visit)
        member: E = self._current[kind]
        return member

    def visit(self, state: Enum) -> int:
        """Return the number of the latest change to a state, or 0."""
        return self.state.visits.get(state_name(state), 0)

    def to_state(self, operation: str, state: Enum) -> SetStateCall:
        """Return the request for a state."""
        require_state(operation, state)
        self._admit(operation, type(state))
        return SetStateCall(state_name(state), state is next(iter(type(state))))

    def grant(self, request: Request, now: int) -> None:
        """Have a request take effect in the steps that end after `now`."""
        state = self.state
        if isinstance(request, FreezeCall):
            steps = -((TOLERANCE - to_units(request.seconds)) // self._step)  # rounded up
            start = state.freeze[0] if state.freeze and self.is_frozen(now) else now
            end = max(now + steps * self._step, state.freeze[1] if state.freeze else 0)
            self.state = replace(state, freeze=(start, end) if end > now else state.freeze)
            return
        kind = kind_name(request.name)
        coming = [name for name in state.coming if kind_name(name) != kind]
        present = latest(state.visits).get(kind)
        if present != request.name and (present is not None or not request.is_first):
            coming.append(request.name)
        self.state = replace(state, coming=tuple(coming))

    def change_states(self) -> None:
        """Enter the states that were set."""
        state = self.state
        first = max(state.visits.values(), default=0) + 1
        visits = {name: number for number, name in enumerate(state.coming, first)}
        self.go_to(replace(state, visits={**state.visits, **visits}, coming=()))

    def is_frozen(self, end: int) -> bool:
        """Whether a step that ends at this time runs no system."""
        freeze = self.state.freeze
        return freeze is not None and freeze[0] + TOLERANCE < end <= freeze[1] + TOLERANCE

    def still_frozen(self, now: int) -> bool:
        """Like `is_frozen`, for the step that is running. It drops a freeze that is over."""
        if self.state.freeze is not None and now > self.state.freeze[1] + TOLERANCE:
            self.state = replace(self.state, freeze=None)
        return self.is_frozen(now)

    def counted(self, now: int) -> dict[str, object]:
        """Return, by name, what a checksum reads. A game that uses none of this has nothing."""
        state = self.state
        parts = {
            "states": tuple(sorted(state.visits.items())),
            "next states": state.coming,
            "freeze": tuple(time - now for time in state.freeze or ()),
            "systems that the game calls": state.called,
        }
        return {name: part for name, part in parts.items() if part}

    def _admit(self, operation: str, kind: object) -> None:
        if not (isinstance(kind, type) and issubclass(kind, Enum) and len(kind)):
            raise TypeError(
                f"{operation}: {kind!r} is not an Enum with members. Pass the class, such as Mode."
            )
        if self.kinds.setdefault(name_of(kind), kind) is not kind:
            raise ValueError(
                f"{operation}: two enums are called {name_of(kind)}, and a save could not tell "
                "their states apart. Rename one."
            )


def require_state(operation: str, state: object) -> None:
    """Raise `TypeError` unless `state` is one member of an enum."""
    if not (isinstance(state, Enum) and state in list(type(state))):
        raise TypeError(
            f"{operation}: {state!r} is not a state. Pass one member of your own Enum, such as "
            "Mode.PLAY."
        )


def state_name(state: Enum) -> str:
    """Return what a state goes by."""
    return f"{name_of(type(state))}.{state.name}"


def kind_name(state: str) -> str:
    """Return the name of a state's enum."""
    return state.rpartition(".")[0]


def latest(visits: Mapping[str, int]) -> dict[str, str]:
    """Return the name of the state of each enum that has been set."""
    return {kind_name(name): name for name in sorted(visits, key=visits.__getitem__)}
