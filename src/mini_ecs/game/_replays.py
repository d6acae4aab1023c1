"""Loading a game's demos and replays, and matching their runs to its levels."""

import os
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from mini_ecs._files import Place, locate_beside, show
from mini_ecs.data import Config, FileError, Playback, RecordedRun, load_replay
from mini_ecs.data._internal import OLD_FORMAT_NOTICE
from mini_ecs.game._game import Game, level_file
from mini_ecs.loop import Loop


@dataclass(frozen=True, slots=True)
class Recording:
    """A run to play back, and how closely to follow it.

    Attributes:
        run: The run.
        path: Its file.
        demo: Whether only its input and seed are used, with the game's present config.
        version: The version of the game that recorded it.
    """

    run: RecordedRun
    path: Path
    demo: bool = False
    version: str = ""

    def config(self, game: Game[Any], defaults: Config[Any]) -> Config[Any]:
        """Return the config to play it with."""
        return defaults if self.demo else self.run.config(defaults, verify=self.verified(game))

    def level(self, game: Game[Any]) -> Path | None:
        """Return the file of the level that it was recorded on. A demo does not choose one."""
        level, place = self.run.level, Place(self.path) / "level"
        if self.demo:
            return None
        if not isinstance(level, str):
            try:
                return level_file(game, level)
            except ValueError as error:
                raise place.error(str(error)) from None
        path = locate_beside(place, level)
        if not os.path.isfile(path):
            raise place.error(f"the level is not at {path}; put it there, or name it with --level")
        return path

    def verified(self, game: Game[Any]) -> bool:
        """Whether its checksums are compared."""
        return not (self.demo or self.run.old_format) and self.version == game.version

    def play(
        self,
        game: Game[Any],
        loop: Loop,
        config: Config[Any],
        retune: Callable[[Any], object],
    ) -> Playback:
        """Attach it to a loop."""
        if self.run.loads_a_save and game.saves is None:
            problem = f"it loads a save, which {game.name} cannot read; set Game.saves"
            raise FileError(self.path, "saves", problem)
        return self.run.play(
            loop,
            config,
            retune=None if self.demo else retune,
            ignore=game.visual,
            verify=self.verified(game),
            saves=game.saves,
        )


def load_demo(game: Game[Any], level: Path | None) -> Recording:
    """Return a level's demo. A level of the player's own gets the first level's."""
    path = game.demos[min(level_number(game, level) or 1, len(game.demos)) - 1]
    return Recording(load_replay(path).runs[0], path, demo=True)


def load_runs(game: Game[Any], path: Path) -> list[Recording]:
    """Return a replay's runs, or raise `FileError` if it is of another game."""
    replay = load_replay(path)
    if replay.game not in ("", game.name):
        problem = f"this is a replay of {show(replay.game)}, not {game.name}; play that game"
        raise FileError(path, "game", problem)
    return [Recording(run, path, version=replay.version) for run in replay.runs]


def version_notice(game: Game[Any], recording: Recording) -> str:
    """Return what to tell the user about a replay whose checksums are not compared, or ""."""
    if recording.demo or recording.verified(game):
        return ""
    if recording.run.old_format:
        return f"{recording.path}: {OLD_FORMAT_NOTICE}"
    then, now = (
        f"version {show(v)}" if v else "no version" for v in (recording.version, game.version)
    )
    return (
        f"{recording.path}: checksums were not compared: it has {then}, and {game.name} has {now}"
    )


def stored_level(game: Game[Any], level: Path, folder: Path) -> int | str | None:
    """Return a level as a replay stores it: by number, or by its path from the replay's folder."""
    if level == Path():
        return None
    try:
        path = os.path.relpath(level.resolve(), folder.resolve())
    except ValueError:  # on another drive
        path = str(level.resolve())
    return level_number(game, level) or Path(path).as_posix()


def level_number(game: Game[Any], level: Path | None) -> int | None:
    """Return the number of one of the game's own levels, or None for another file."""
    own = [os.path.realpath(path) for path in game.levels]
    path = level and os.path.realpath(level)
    return own.index(path) + 1 if path and path in own else None
