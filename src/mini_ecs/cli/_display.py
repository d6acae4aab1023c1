"""Telling whether there is a display, and doing without one."""

import os
from collections.abc import Iterator
from contextlib import contextmanager

import pygame

# With no display SDL does not fail: it falls back on one of these, which show nothing.
_BLIND_DRIVERS = ("offscreen", "dummy", "evdev")


def has_display() -> bool:
    """Whether a window would be seen."""
    try:
        pygame.display.init()
        return pygame.display.get_driver() not in _BLIND_DRIVERS
    except pygame.error:
        return False
    finally:
        pygame.display.quit()


@contextmanager
def no_devices() -> Iterator[None]:
    """Within the block, SDL opens no window and plays no sound."""
    before = {name: os.environ.get(name) for name in ("SDL_VIDEODRIVER", "SDL_AUDIODRIVER")}
    os.environ.update(dict.fromkeys(before, "dummy"))
    try:
        yield
    finally:
        for name, value in before.items():
            if value is None:
                del os.environ[name]
            else:
                os.environ[name] = value
