"""Choosing SDL's drivers for a while, through the variables that it reads."""

import os
from collections.abc import Iterator
from contextlib import contextmanager

NO_SOUND = {"SDL_AUDIODRIVER": "dummy"}


@contextmanager
def silence() -> Iterator[None]:
    """A mixer that is opened within the block plays to no device, and closes with it."""
    import pygame  # Here, so that importing `Game` loads no pygame.

    was_closed = pygame.mixer and not pygame.mixer.get_init()
    try:
        with environment(NO_SOUND):
            yield
    finally:
        if was_closed:
            pygame.mixer.quit()


@contextmanager
def environment(values: dict[str, str]) -> Iterator[None]:
    """Set environment variables within the block."""
    before = {name: os.environ.get(name) for name in values}
    os.environ.update(values)
    try:
        yield
    finally:
        for name, value in before.items():
            if value is None:
                del os.environ[name]
            else:
                os.environ[name] = value
