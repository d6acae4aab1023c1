"""What the player can do, and the controls that do it. Systems see only the actions."""

from enum import Enum, auto


class Action(Enum):
    LEFT = auto()
    RIGHT = auto()
    DOWN = auto()
    JUMP = auto()
    REWIND = auto()
    # For the menus.
    PAUSE = auto()
    UP = auto()
    CONFIRM = auto()
    CLICK = auto()


BINDINGS = {
    Action.LEFT: ("left", "a", "pad left", "left stick left"),
    Action.RIGHT: ("right", "d", "pad right", "left stick right"),
    Action.DOWN: ("down", "s", "pad down", "left stick down"),
    Action.JUMP: ("space", "up", "w", "z", "pad a"),
    Action.REWIND: ("r", "x", "pad x", "left shoulder"),
    Action.PAUSE: ("escape", "p", "pad start"),
    Action.UP: ("up", "w", "pad up", "left stick up"),
    Action.CONFIRM: ("enter", "space", "z", "pad a"),
    Action.CLICK: ("mouse left",),
}
