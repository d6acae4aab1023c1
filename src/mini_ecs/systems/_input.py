"""What one update sees of the player's input."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import Enum
from types import MappingProxyType
from typing import Final


@dataclass(frozen=True, slots=True)
class InputState:
    """All the input of one update, as a value that can be recorded and replayed.

    `held` maps each action that is down to its strength, in (0, 1]. `pressed` and `released` list
    the actions that went down and up since the phase's last update, in the order they first did.
    """

    held: Mapping[Enum, float] = field(default_factory=dict, hash=False)
    pressed: tuple[Enum, ...] = ()
    released: tuple[Enum, ...] = ()
    pointer: tuple[float, float] = (0.0, 0.0)

    def __post_init__(self) -> None:
        object.__setattr__(self, "held", MappingProxyType(dict(self.held)))
        object.__setattr__(self, "pressed", tuple(self.pressed))
        object.__setattr__(self, "released", tuple(self.released))
        object.__setattr__(self, "pointer", tuple(self.pointer))
        for action in (*self.held, *self.pressed, *self.released):
            require_action("InputState", action)
        for action, strength in self.held.items():
            if not 0 < strength <= 1:
                raise ValueError(
                    f"InputState: the strength of {action} must be above 0 and at most 1, not "
                    f"{strength!r}. Leave out an action that is up."
                )

    def __reduce__(self) -> tuple[object, ...]:
        # A read-only mapping cannot be copied or pickled as it is.
        return InputState, (dict(self.held), self.pressed, self.released, self.pointer)


NO_INPUT: Final = InputState()


def require_action(operation: str, action: object) -> None:
    """Raise `TypeError` unless `action` is a member of an enum."""
    if not isinstance(action, Enum):
        raise TypeError(
            f"{operation}: {action!r} is not an action. Pass a member of your own Enum, such as "
            "Action.JUMP."
        )


class Input:
    """`ctx.input`: the input of the update that is running. It never changes during an update."""

    __slots__ = ("_state",)

    def __init__(self) -> None:
        self._state = NO_INPUT

    def held(self, action: Enum) -> bool:
        """Whether the action is down."""
        require_action("input.held", action)
        return action in self._state.held

    def pressed(self, action: Enum) -> bool:
        """Whether the action went down since this phase last ran, even if it is up again."""
        require_action("input.pressed", action)
        return action in self._state.pressed

    def released(self, action: Enum) -> bool:
        """Whether the action went up since this phase last ran."""
        require_action("input.released", action)
        return action in self._state.released

    def strength(self, action: Enum) -> float:
        """How far the action is down: 0 or 1 for a key, anything between for a stick."""
        require_action("input.strength", action)
        return self._state.held.get(action, 0.0)

    def axis(self, negative: Enum, positive: Enum) -> float:
        """The strength of `positive` less that of `negative`, from -1 to 1."""
        return self.strength(positive) - self.strength(negative)

    @property
    def pointer(self) -> tuple[float, float]:
        """Where the mouse or finger last pointed."""
        return self._state.pointer
