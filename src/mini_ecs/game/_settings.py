"""A running game's config and controls: the game's own, with the player's files laid over them."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import pygame

from mini_ecs.data import Config, ConfigWatcher, FileError
from mini_ecs.game._banner import draw_banner
from mini_ecs.game._game import Game
from mini_ecs.game._messages import say
from mini_ecs.game._options import Options
from mini_ecs.pygame import Bindings


class Settings:
    """Follows the config file, except in a replay. An error stays on screen until it is mended."""

    def __init__(self, game: Game[Any], options: Options, tell: Callable[[str], None]) -> None:
        """Read the config file, or raise `FileError`."""
        watcher = ConfigWatcher(options.config, game.config) if options.config else None
        self.config: Config[Any] = watcher.config if watcher else game.config
        self.bindings = Bindings(self.config.bindings, players=game.players)
        self._watcher = None if options.replay else watcher
        self._tell = tell

    def poll(self) -> bool:
        """Take the tuning and bindings of a file that was saved, and return whether one was."""
        if not (self._watcher and self._watcher.poll()):
            return False
        if error := self._watcher.error:
            say(f"{error} (keeping the old values)")
            return False
        saved = self._watcher.config
        self.bindings.set_defaults(saved.bindings)
        self.config = replace(self.config, tuning=saved.tuning, bindings=saved.bindings)
        rest = "" if self.config == saved else "; restart for the window and the loop"
        self._tell(f"config reloaded{rest}")
        return True

    def draw(self, screen: pygame.Surface) -> None:
        """Show what is wrong with the config file, if anything."""
        if self._watcher and (error := self._watcher.error):
            problem = FileError(error.path.name, error.place, error.problem)
            draw_banner(screen, str(problem), "#8c1f2e")
