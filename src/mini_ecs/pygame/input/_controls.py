"""pygame's code for each named key, mouse button and pad control."""

import sys
from typing import Literal, NamedTuple

import pygame

from mini_ecs._control_names import KEYS, control_name, plain


class Control(NamedTuple):
    """Something a player can press. Each direction of a pad's axis is a control of its own."""

    kind: Literal["key", "physical key", "mouse", "pad button", "pad axis-", "pad axis+"]
    code: int  # For a physical key, the code that it has in the US layout.
    pad: int = 0  # The pad's number from 1, or 0 for any pad.
    player: int = 0  # Whose it is, or 0 if its name does not say.

    @property
    def on_pad(self) -> bool:
        return self.kind.startswith("pad")

    @property
    def device(self) -> "Control":
        """The same control, whoever's it is."""
        return self._replace(player=0)

    def serves(self, player: int) -> bool:
        """Whether it is among a player's controls. One for any pad is among everyone's."""
        if self.player:
            return self.player == player
        return player == 1 or (self.on_pad and self.pad in (0, player))


def _key_codes() -> dict[str, int]:
    # From the constants, as `pygame.key.key_code` needs a display.
    codes = {plain(n[2:]): code for n, code in vars(pygame.constants).items() if n[:2] == "K_"}
    for key in ("shift", "ctrl", "alt", "meta"):
        codes |= {f"left{key}": codes[f"l{key}"], f"right{key}": codes[f"r{key}"]}
    codes |= {"enter": pygame.K_RETURN, "esc": pygame.K_ESCAPE}
    return {name: codes[plain(name)] for name in KEYS}


_MOUSE = {
    "mouse left": pygame.BUTTON_LEFT,
    "mouse middle": pygame.BUTTON_MIDDLE,
    "mouse right": pygame.BUTTON_RIGHT,
    "mouse back": pygame.BUTTON_X1,
    "mouse forward": pygame.BUTTON_X2,
    "wheel up": pygame.BUTTON_WHEELUP,
    "wheel down": pygame.BUTTON_WHEELDOWN,
}

_PAD_BUTTONS = {
    "pad a": pygame.CONTROLLER_BUTTON_A,
    "pad b": pygame.CONTROLLER_BUTTON_B,
    "pad x": pygame.CONTROLLER_BUTTON_X,
    "pad y": pygame.CONTROLLER_BUTTON_Y,
    "pad back": pygame.CONTROLLER_BUTTON_BACK,
    "pad guide": pygame.CONTROLLER_BUTTON_GUIDE,
    "pad start": pygame.CONTROLLER_BUTTON_START,
    "pad up": pygame.CONTROLLER_BUTTON_DPAD_UP,
    "pad down": pygame.CONTROLLER_BUTTON_DPAD_DOWN,
    "pad left": pygame.CONTROLLER_BUTTON_DPAD_LEFT,
    "pad right": pygame.CONTROLLER_BUTTON_DPAD_RIGHT,
    "left shoulder": pygame.CONTROLLER_BUTTON_LEFTSHOULDER,
    "right shoulder": pygame.CONTROLLER_BUTTON_RIGHTSHOULDER,
    "left stick click": pygame.CONTROLLER_BUTTON_LEFTSTICK,
    "right stick click": pygame.CONTROLLER_BUTTON_RIGHTSTICK,
}

_PAD_AXES = {
    "left stick left": Control("pad axis-", pygame.CONTROLLER_AXIS_LEFTX),
    "left stick right": Control("pad axis+", pygame.CONTROLLER_AXIS_LEFTX),
    "left stick up": Control("pad axis-", pygame.CONTROLLER_AXIS_LEFTY),
    "left stick down": Control("pad axis+", pygame.CONTROLLER_AXIS_LEFTY),
    "right stick left": Control("pad axis-", pygame.CONTROLLER_AXIS_RIGHTX),
    "right stick right": Control("pad axis+", pygame.CONTROLLER_AXIS_RIGHTX),
    "right stick up": Control("pad axis-", pygame.CONTROLLER_AXIS_RIGHTY),
    "right stick down": Control("pad axis+", pygame.CONTROLLER_AXIS_RIGHTY),
    "left trigger": Control("pad axis+", pygame.CONTROLLER_AXIS_TRIGGERLEFT),
    "right trigger": Control("pad axis+", pygame.CONTROLLER_AXIS_TRIGGERRIGHT),
}

CONTROLS: dict[str, Control] = {
    **{name: Control("key", code) for name, code in _key_codes().items()},
    **{name: Control("mouse", code) for name, code in _MOUSE.items()},
    **{name: Control("pad button", code) for name, code in _PAD_BUTTONS.items()},
    **_PAD_AXES,
}
# Where a control has several names, the first is kept.
_NAMES = {control: name for name, control in reversed(CONTROLS.items())}


def find_control(name: str | int) -> Control:
    """Return the control with this name, or the key with this `pygame.K_` code."""
    if isinstance(name, int):
        return Control("key", name)
    known = control_name(name)
    if known in CONTROLS:
        return CONTROLS[known]
    match known.split(" ", 2):
        case ["player", number, control]:
            return find_control(control)._replace(player=int(number))
        case ["physical", *key]:
            return Control("physical key", CONTROLS[" ".join(key)].code)
        case ["pad", number, control]:
            return (CONTROLS.get(f"pad {control}") or CONTROLS[control])._replace(pad=int(number))
        case ["key", code]:
            return Control("key", int(code))
    return Control("key", ord(known))  # A character key's code is its character.


def has_name(control: Control) -> bool:
    """Whether a control can be named. A pad's paddles and a mouse's extra buttons cannot."""
    if control.kind in ("key", "physical key"):
        return control.code > 0
    return control._replace(pad=0) in _NAMES


def name_of(control: Control) -> str:
    """Return the name that `find_control` turns back into this control."""
    if control.player:
        return f"player {control.player} {name_of(control._replace(player=0))}"
    if control.pad:
        return f"pad {control.pad} {_NAMES[control._replace(pad=0)].removeprefix('pad ')}"
    if control.kind == "physical key":
        return f"physical {_NAMES[Control('key', control.code)]}"
    if control in _NAMES:
        return _NAMES[control]
    character = character_of(control.code)
    return (
        character if character and control_name(character) == character else f"key {control.code}"
    )


def character_of(key: int) -> str:
    """Return the character of the key with this code, or "" for a key such as Space or F1."""
    return chr(key) if pygame.K_SPACE < key <= sys.maxunicode and chr(key).isprintable() else ""
