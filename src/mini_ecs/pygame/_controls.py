"""The names of keys, mouse buttons and pad controls."""

from typing import Literal, NamedTuple

import pygame

from mini_ecs.data._errors import nearest


class Control(NamedTuple):
    """Something a player can press. Each direction of a pad's axis is a control of its own."""

    kind: Literal["key", "mouse", "pad button", "pad axis-", "pad axis+"]
    code: int


def _key_names() -> dict[str, int]:
    # From the constants, as `pygame.key.key_code` needs a display and a config file has none.
    names = {
        name[2:].lower().replace("_", " "): code
        for name, code in vars(pygame.constants).items()
        if name.startswith("K_") and code != pygame.K_UNKNOWN
    }
    for key in ("shift", "ctrl", "alt", "meta"):
        names[f"left {key}"] = names.pop(f"l{key}")
        names[f"right {key}"] = names.pop(f"r{key}")
    return names | {"enter": pygame.K_RETURN, "esc": pygame.K_ESCAPE}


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
    **{name: Control("key", code) for name, code in _key_names().items()},
    **{name: Control("mouse", code) for name, code in _MOUSE.items()},
    **{name: Control("pad button", code) for name, code in _PAD_BUTTONS.items()},
    **_PAD_AXES,
}


def plain(name: str) -> str:
    """A name without its letter case, spaces, hyphens and underscores."""
    return "".join(name.casefold().replace("-", " ").replace("_", " ").split())


_BY_PLAIN_NAME = {plain(name): control for name, control in CONTROLS.items()}


def find_control(name: str | int) -> Control:
    """The control with this name, or the key with this `pygame.K_` code."""
    if isinstance(name, int):
        return Control("key", name)
    if plain(name) in _BY_PLAIN_NAME:
        return _BY_PLAIN_NAME[plain(name)]
    if len(name) == 1 and name.isprintable():
        return Control("key", ord(name.lower()[0]))  # A character key's code is its character.
    match = nearest(name, CONTROLS)
    hint = f"did you mean {match!r}?" if match else "names look like 'w', 'mouse left' and 'pad a'"
    raise ValueError(f"no key, mouse button or pad control is called {name!r}; {hint}")
