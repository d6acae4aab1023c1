"""A running game's config and controls: the game's own, with the player's files laid over them."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

import pygame

from mini_ecs.data import Config, ConfigWatcher, FileError, recovering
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

    def keep_rebindings(self, folder: Path) -> None:
        """Load the controls that the player has changed, and keep later changes there too."""
        with suppress(OSError):  # The game can be played without it, and a save will say why.
            folder.mkdir(parents=True, exist_ok=True)
        path = folder / "bindings.json"
        with recovering(path, lambda why: self._tell(f"{why} (using the default controls)")):
            self.bindings.persist(path)
        if not path.exists():  # so that changes are kept after a damaged file too
            self.bindings.persist(path)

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
