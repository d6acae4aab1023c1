"""A running game's config and controls: the game's own, with the player's files laid over them."""

import textwrap
from dataclasses import replace
from typing import Any

import pygame

from mini_ecs.data import Config, ConfigWatcher, FileError
from mini_ecs.game._game import Game
from mini_ecs.game._messages import say
from mini_ecs.game._options import Options
from mini_ecs.pygame import Bindings, PixelFont

_NOTICE_SECONDS = 2.5
_LETTER_WIDTH = 6


class Settings:
    """Follows the config file, except in a replay. An error stays on screen until it is mended."""

    def __init__(self, game: Game[Any], options: Options) -> None:
        """Read the config file, or raise `FileError`."""
        watcher = ConfigWatcher(options.config, game.config) if options.config else None
        self.config: Config[Any] = watcher.config if watcher else game.config
        self.bindings = Bindings(self.config.bindings)
        self._watcher = None if options.replay else watcher
        self._notice = ""
        self._seconds = 0.0

    def poll(self, seconds: float) -> bool:
        """Take the tuning and bindings of a file that was saved, and return whether one was."""
        self._seconds -= seconds
        if not (self._watcher and self._watcher.poll()):
            return False
        if error := self._watcher.error:
            say(f"{error} (keeping the old values)")
            self._notice = str(FileError(error.path.name, error.place, error.problem))
            return False
        saved = self._watcher.config
        self.bindings.set_defaults(saved.bindings)
        self.config = replace(self.config, tuning=saved.tuning, bindings=saved.bindings)
        rest = "" if self.config == saved else "; restart for the window and the loop"
        self._notice, self._seconds = f"config reloaded{rest}", _NOTICE_SECONDS
        say(self._notice)
        return True

    def draw(self, screen: pygame.Surface) -> None:
        """Show the latest notice along the bottom of the screen."""
        if self._watcher and (self._watcher.error or self._seconds > 0):
            width, height = screen.get_size()
            text = textwrap.fill(self._notice, max(10, width // _LETTER_WIDTH))
            top = height - PixelFont().size(text)[1] - 6
            screen.fill("#8c1f2e" if self._watcher.error else "#1f5c45", (0, top, width, height))
            PixelFont().draw(screen, text, (4, top + 3))
