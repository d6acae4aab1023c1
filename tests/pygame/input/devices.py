"""Events as SDL sends them, and a loop that keeps what its systems saw of them."""

import ctypes
from enum import Enum

import pygame
import pytest

from mini_ecs import Base, Loop, Systems, World
from mini_ecs.pygame import Bindings

Action = Enum("Action", "UP JUMP FIRE SPARE")


class Player:
    def __init__(self, controls):
        self.bindings = Bindings({action: [] for action in Action} | controls)
        self.loop = Loop(World())
        Systems[Base].add_update(self)
        self.loop.start()

    def update(self, ctx):
        self.held = {action.name for action in Action if ctx.input.held(action)}
        self.pressed = {action.name for action in Action if ctx.input.pressed(action)}
        self.text = ctx.input.text

    def frame(self, *events):
        self.bindings.feed(events, self.loop.input)
        self.loop.advance(1 / 60)
        return self


def key(code, scancode=0, *, down=True, mod=0):
    kind = pygame.KEYDOWN if down else pygame.KEYUP
    code = ord(code) if isinstance(code, str) else code
    return pygame.Event(kind, key=code, scancode=scancode, mod=mod)


def tap(code, scancode=0, mod=0):
    return key(code, scancode, mod=mod), key(code, scancode, down=False)


def button(pad, code=pygame.CONTROLLER_BUTTON_A, *, down=True):
    kind = pygame.CONTROLLERBUTTONDOWN if down else pygame.CONTROLLERBUTTONUP
    return pygame.Event(kind, instance_id=pad, button=code)


def text(typed):
    return pygame.Event(pygame.TEXTINPUT, text=typed)


def sdl():
    """SDL's own functions, for what pygame does not wrap."""
    library = ctypes.CDLL(pygame.base.__file__)
    if not hasattr(library, "SDL_JoystickAttachVirtualEx"):
        pytest.skip("SDL's functions cannot be reached through pygame on this system")
    return library
