"""The actions that most games and every menu need."""

from collections.abc import Sequence
from enum import Enum, auto


class Button(Enum):
    """Ready-made actions. A `Game` whose config binds nothing gets these.

    Attributes:
        UP: The arrow key, W, the pad's arrow or its left stick; and so for the other three ways.
        CONFIRM: Space, Enter or the pad's A.
        BACK: Escape, or the pad's Start or B.
        CLICK: The left mouse button.
    """

    UP = auto()
    DOWN = auto()
    LEFT = auto()
    RIGHT = auto()
    CONFIRM = auto()
    BACK = auto()
    CLICK = auto()

    @classmethod
    def bindings(cls) -> dict[Enum, Sequence[str]]:
        """Return their controls. To add actions: `Button.bindings() | {Action.FIRE: "x"}`."""
        ways = {cls.UP: "w", cls.DOWN: "s", cls.LEFT: "a", cls.RIGHT: "d"}
        bindings: dict[Enum, Sequence[str]] = {}
        for button, letter in ways.items():
            way = button.name.lower()
            bindings[button] = way, f"physical {letter}", f"pad {way}", f"left stick {way}"
        return bindings | {
            cls.CONFIRM: ("space", "enter", "pad a"),
            cls.BACK: ("escape", "pad start", "pad b"),
            cls.CLICK: ("mouse left",),
        }
