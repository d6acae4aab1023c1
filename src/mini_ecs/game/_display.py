"""Detecting a display, and opening a game's window on it or without one."""

import os
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any

import pygame

from mini_ecs.data import Config, FileError
from mini_ecs.game._environment import environment, silence
from mini_ecs.game._options import Options
from mini_ecs.pygame import App, Assets
from mini_ecs.pygame._internal import INVISIBLE_DRIVERS

_NO_DEVICES = {
    "SDL_VIDEODRIVER": "dummy",
    "SDL_GAMECONTROLLER_IGNORE_DEVICES_EXCEPT": "0x0000/0x0000",  # every real pad
}


def has_display() -> bool:
    """Whether a window would be seen."""
    # Where this is unset, Wayland's library prints an error of its own as SDL tries it.
    quiet = {"XDG_RUNTIME_DIR": os.environ.get("XDG_RUNTIME_DIR") or os.devnull}
    try:
        with environment(quiet):
            pygame.display.init()
        return pygame.display.get_driver() not in INVISIBLE_DRIVERS
    except pygame.error:
        return False
    finally:
        pygame.display.quit()


@contextmanager
def open_window(config: Config[Any], icon: Path | None, options: Options) -> Iterator[App]:
    """Open the window that the config and the flags ask for. Headless, nobody sees or hears it."""
    window = config.window.model_copy(update={"fps": options.fps or config.window.fps})
    with ExitStack() as cleanup:
        if options.headless:
            cleanup.enter_context(environment(_NO_DEVICES))
            cleanup.enter_context(silence())
            window = window.model_copy(update={"scale": 1, "fullscreen": False, "vsync": False})
        cleanup.callback(pygame.quit)
        try:
            app = cleanup.enter_context(App.from_config(window))
        except pygame.error as error:
            if (source := options.replay or options.config) is None:
                raise
            problem = f"the window cannot be opened ({error}); try a smaller size or scale"
            raise FileError(source, "window", problem) from error
        if icon and not options.headless:
            pygame.display.set_icon(Assets(icon.parent, "").image(icon.name))
        yield app
