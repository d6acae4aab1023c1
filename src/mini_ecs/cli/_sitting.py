"""One sitting of a game: its runs, and the recorder and the config that span them."""

import os
import secrets
from dataclasses import replace
from pathlib import Path
from typing import Any

import pygame

from mini_ecs.cli._game import Game, Launch, Session
from mini_ecs.cli._messages import CommandError
from mini_ecs.cli._referee import Referee
from mini_ecs.cli._request import Request, find_level
from mini_ecs.data import Config, FileError, RecordedRun, Recorder, load_replay
from mini_ecs.data._errors import Place, show
from mini_ecs.data._files import locate, locate_beside
from mini_ecs.loop import Loop
from mini_ecs.pygame import Animation, Sprite


class Sitting:
    """Starts each run as the request says. `scripts` holds the runs to play, if not a person's."""

    def __init__(self, game: Game[Any], request: Request, config: Config[Any]) -> None:
        self.config = config
        self.referee: Referee | None = None
        self._game = game
        self._request = request
        self._ignore = (Sprite, Animation, *game.visual)
        self._recorder = Recorder(game.name, ignore=self._ignore) if request.record else None
        self._loop: Loop | None = None
        self.scripts = self._scripts()

    def start(
        self, screen: pygame.Surface, level: Path | None, script: RecordedRun | None = None
    ) -> Session:
        """Build a run in the current scope. A demo lends its input and seed; a replay, all."""
        request, config = self._request, self.config
        if script is not None and request.replay:
            config = script.config(config)
            level = level or self._level_of(script, locate(request.replay))
        level = level or next(iter(self._game.levels), None)
        seed = request.seed
        if seed is None:
            seed = script.seed if script else 0 if request.headless else secrets.randbits(32)
        session = self._game.start(
            Launch(screen=screen, config=config, level=level, seed=seed, headless=request.headless)
        )
        loop, playback = session.loop, None
        if script is not None:
            retune = self.retune if request.replay else None
            playback = script.play(
                loop, config, retune=retune, ignore=self._ignore, verify=retune is not None
            )
        if self._recorder:
            self._recorder.record(loop, level=self._name_of(level), seed=seed, tuning=config.tuning)
        to_outcome = not request.replay and (request.demo or request.headless)
        self.referee = Referee(session, playback, self._ignore, self._stop, to_outcome=to_outcome)
        self._loop = loop
        return session

    def retune(self, tuning: object) -> None:
        """Swap the tuning in the static data of the present run, and for the runs to come."""
        self.config = replace(self.config, tuning=tuning)
        if self._loop is None:
            return
        for registry in self._loop.scope._registries.values():
            if type(tuning) in registry.static_data:
                registry.static_data[type(tuning)] = tuning
        if self._recorder and self._recorder.recording:
            self._recorder.retune(tuning)

    def report(self) -> dict[str, object]:
        """The result of the latest run."""
        nothing: dict[str, object] = {"ticks": 0, "outcome": "playing", "score": 0}
        return self.referee.report() if self.referee else nothing | {"checksum": None}

    def save_replay(self) -> None:
        """Write the recording, if one was asked for and any run began."""
        if self._recorder and self._request.record and self._loop:
            self._recorder.save(self._request.record)

    def _stop(self) -> None:
        if self._recorder:
            self._recorder.stop()

    def _scripts(self) -> tuple[RecordedRun, ...]:
        game, request = self._game, self._request
        if request.demo:
            # A level of the player's own gets the first level's demo.
            number = min(self._number_of(request.level) or 1, len(game.demos))
            return load_replay(game.demos[number - 1]).runs[:1]
        if request.replay is None:
            return ()
        replay = load_replay(request.replay)
        if replay.game not in ("", game.name):
            problem = f"this is a replay of {show(replay.game)}, not {game.name}; play that game"
            raise FileError(request.replay, "game", problem)
        return replay.runs

    def _number_of(self, level: Path | None) -> int | None:
        own = [os.path.realpath(path) for path in self._game.levels]
        path = level and os.path.realpath(level)
        return own.index(path) + 1 if path and path in own else None

    def _name_of(self, level: Path | None) -> int | str | None:
        """A level as a replay stores it: by number, or by its path from the replay's folder."""
        if level is None or self._request.record is None:
            return None
        try:
            path = os.path.relpath(level.resolve(), self._request.record.parent.resolve())
        except ValueError:  # on another drive
            path = str(level.resolve())
        return self._number_of(level) or Path(path).as_posix()

    def _level_of(self, script: RecordedRun, replay: Path) -> Path | None:
        if script.level is None:
            return None
        place = Place(replay) / "level"
        if isinstance(script.level, int):
            try:
                return find_level(self._game, str(script.level))
            except CommandError as error:
                raise place.error(str(error)) from None
        path = locate_beside(place, script.level)
        if not os.path.isfile(path):
            raise place.error(f"the level is not at {path}; put it there, or name it with --level")
        return path
