"""Starts one import of a game: its menus, its runs and its matches."""

import secrets
from collections.abc import Callable
from copy import copy
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

import pygame

from mini_ecs.data import Config, Recorder
from mini_ecs.game._folders import crash_folder, player_folder, temporary_folder
from mini_ecs.game._game import Game, Host, Launch, Session, first_scene, launch_from, level_file
from mini_ecs.game._options import Options
from mini_ecs.game._replays import Recording, stored_level
from mini_ecs.game._run import Run
from mini_ecs.game._scenes import TrackedScenes
from mini_ecs.game._settings import Settings
from mini_ecs.loop import Loop, SceneStack
from mini_ecs.loop._internal import guard_of
from mini_ecs.systems import Profiler, Scope

if TYPE_CHECKING:
    from mini_ecs.game._matches import Matches
    from mini_ecs.game._online import Online

_CHECKSUM_TICKS = 30
_BACKGROUND_CHECKSUM_TICKS = 300  # Every game pays for these, so they are few.


class Director:
    """Builds what a `GameRunner` plays. A reload makes another beside it, with `successor`.

    Attributes:
        data_folder: The player's own folder if a player is at the window, or a temporary one.
        recorder: Holds every run so far with `--record`, and otherwise the latest.
        profiler: Times every run's systems, with `--profile`.
        host: What the game's menus are given, once there is a screen.
        loop: A run's loop, or the menus' scenes. None before the start and after the end.
        run: The latest run.
        matches: Made when the game first goes online.
        repeating: A run whose seed and recording the next one of its level takes, and its config.
        on_run: Called with each new run, before its loop starts.
    """

    def __init__(self, game: Game[Any], options: Options, tell: Callable[[str], None]) -> None:
        """Read the config, or raise `FileError`."""
        self.game = game
        self.options = options
        self.settings = Settings(game, options, tell)
        self.data_folder = player_folder(game.name) if options.live else temporary_folder()
        self.recorder = Recorder(
            game.name,
            version=game.version,
            every=_CHECKSUM_TICKS if options.record else _BACKGROUND_CHECKSUM_TICKS,
            ignore=game.visual,
            background=not options.record,
        )
        self.profiler = Profiler() if options.profile else None
        self.loop: Loop | SceneStack | None = None
        self.run: Run | None = None
        self.matches: Matches | None = None
        self.repeating: tuple[Run, Config[Any]] | None = None
        self.on_run: Callable[[Run], object] = lambda run: None
        self._tell = tell

    @property
    def online(self) -> "Online | None":
        """The match that is being gathered or played, if any."""
        return self.matches.current if self.matches else None

    def successor(self, game: Game[Any]) -> Self:
        """Return one that has started nothing, with the same screen, folder and recorder."""
        new = copy(self)
        new.game, new.loop, new.run, new.matches = game, None, None, None
        if game is not self.game:
            new.settings = Settings(game, self.options, self._tell)
        new.set_up(self.host.screen)
        return new

    def set_up(self, screen: pygame.Surface) -> None:
        """Make `host`, now that the window is open."""
        if self.options.live:
            self.settings.keep_rebindings(self.data_folder)
        self.host: Host[Any] = Host(
            screen=screen,
            config=self.settings.config,
            bindings=self.settings.bindings,
            data_folder=self.data_folder,
            saves=self.game.saves,
            tell=self._tell,
            level=self.options.level,
            start=self._build_run,
            invite=self._invite,
            join=self._join,
        )

    def reload_config(self) -> None:
        """Apply the config file, if it has been saved since the last call."""
        if not self.online and self.settings.poll() and self.run:
            self.run.retune(self.settings.config.tuning)

    # ---- starting

    def start(self, recording: Recording | None) -> None:
        """Start what the flags ask for: a match, the menus or a run."""
        if self.options.online:
            self.start_loop(TrackedScenes(self._go_online().from_flags))
        elif self.game.menus and self.options.live:
            self.start_loop(TrackedScenes(first_scene(self.game, self.host)))
        else:
            self.start_run(self.options.level, recording)

    def start_run(self, level: Path | None, recording: Recording | None = None) -> None:
        """Start a run with no menus."""
        with Scope():
            session = self._build_run(level, recording)
        self.start_loop(session.loop)

    def start_loop(self, loop: Loop | SceneStack) -> None:
        """Make this `loop`, and start it."""
        if profiler := self.profiler:
            if isinstance(loop, SceneStack):
                loop.on_open(lambda opened: profiler.watch(opened.scope))
            else:
                profiler.watch(loop.scope)
        self.loop = loop
        loop.start()

    def _build_run(self, level: int | Path | None, recording: Recording | None = None) -> Session:
        """Call the game's `start` in the current scope, and attach the playback and recorder."""
        game, options, earlier = self.game, self.options, None
        online = self.online if self.online and self.online.is_due else None
        launch = self._launch(recording.level(game) if recording and not level else level)
        if online:
            launch = online.agreed(launch)
        elif recording:
            seed = recording.run.seed if options.seed is None else options.seed
            launch = replace(launch, config=recording.config(game, launch.config), seed=seed)
        elif self.repeating and self.repeating[0].launch.level == launch.level:
            earlier, config = self.repeating
            launch = replace(launch, config=config, seed=earlier.launch.seed)
        run = Run(game, launch, game.start(launch))
        if self.profiler:  # Its times are to be the game's own.
            guard_of(run.session.loop).close()
        if earlier:
            run.succeed(earlier)
        else:
            self._attach(run, recording)
        self.run = run
        if online:
            online.play(run)
        else:
            self.on_run(run)
        return run.session

    def _launch(self, level: int | Path | None) -> Launch[Any]:
        """Return the terms of a run that this machine's player has the say in."""
        seed, headless = self.options.seed, self.options.headless
        if seed is None:
            seed = 0 if headless else secrets.randbits(32)
        launch = launch_from(self.host, level_file(self.game, level), seed, headless=headless)
        return replace(launch, config=self.settings.config)

    def _attach(self, run: Run, recording: Recording | None) -> None:
        options = self.options
        if recording:
            run.play(recording)
        if options.record or run.rate:
            folder = options.record.parent if options.record else crash_folder(self.game.name)
            level = stored_level(self.game, run.launch.level, folder)
            run.record(self.recorder, level, to_end=options.record is not None)
        if (options.demo or options.headless) and not (options.replay or options.watch):
            run.end_at_outcome()

    # ---- going online

    def _invite(self, scenes: SceneStack) -> Loop:
        return self._go_online().invite(scenes)

    def _join(self, scenes: SceneStack) -> Loop:
        return self._go_online().join(scenes)

    def _go_online(self) -> "Matches":
        from mini_ecs.game._matches import Matches  # An offline game never loads this.

        self.matches = self.matches or Matches(self.game, self.options, self.host, self._launch)
        return self.matches
