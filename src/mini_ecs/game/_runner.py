"""Runs a `Game` one frame at a time, in a window or headless."""

import secrets
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

from mini_ecs._errors import EcsError
from mini_ecs.data import Config, Recorder, recovering
from mini_ecs.game._banner import Banner
from mini_ecs.game._display import has_display, open_window
from mini_ecs.game._folders import crash_folder, player_folder, save_crash, temporary_folder
from mini_ecs.game._game import Game, Host, Launch, Session, first_scene, level_file
from mini_ecs.game._messages import CommandError, is_frozen, say
from mini_ecs.game._options import Options
from mini_ecs.game._outputs import write_trace
from mini_ecs.game._replays import Recording, load_demo, load_runs, stored_level, version_notice
from mini_ecs.game._run import NO_RESULT, Result, Run
from mini_ecs.game._scenes import TrackedScenes
from mini_ecs.game._settings import Settings
from mini_ecs.loop import Loop, Scene, SceneStack
from mini_ecs.loop._internal import guard_of
from mini_ecs.pygame import App
from mini_ecs.pygame._internal import inspector_of
from mini_ecs.systems import Profiler, Scope
from mini_ecs.systems._internal import run_all

if TYPE_CHECKING:
    from mini_ecs.game._matches import Matches
    from mini_ecs.game._online import Online

_HEADLESS_FPS = 60  # where the config asks for no frame cap
# A demo or replay in a window stays up this long after it ends, so that the ending can be seen.
_LINGER_SECONDS = 2
_CHECKSUM_TICKS = 30
_BACKGROUND_CHECKSUM_TICKS = 300  # Every game pays for these, so they are few.


class GameRunner:
    """Opens a game's window, starts its menus or its runs, and plays them frame by frame.

    In its `with` block, call `frame` for as long as `running` is true. Only `wait` blocks, so a
    browser can call `frame` from `requestAnimationFrame`.

    Attributes:
        options: The flags, changed to headless if there is no display.
        data_folder: The player's own folder if a player is at the window, or a temporary one.
        loop: What `frame` advances: a run's loop, or the menus' scenes. None after the end.
        run: The latest run.
        host: What the game's menus were given, if they are in use.
        result: How the latest run stood when its loop was closed.
        recorder: Holds every run so far with `--record`, and otherwise the latest.
        crash_replay: The replay that a crash left, if any.
        profiler: Times every run's systems, with `--profile`.
        on_run: Called with each new run, before its loop starts.
    """

    app: App

    def __init__(self, game: Game[Any], options: Options) -> None:
        """Read the config and the replay, or raise `FileError`. No window opens yet."""
        self._banner = Banner()
        self.settings = Settings(game, options, self._banner.tell)
        self._notices: list[str] = []
        if not options.headless and not has_display():
            demo = bool(game.demos) and not (options.replay or options.watch or options.online)
            options = replace(options, headless=True, demo=demo)
            self._notices.append(
                f"no display found, so running {'the demo ' if demo else ''}headless"
            )
        self.game = game
        self.options = options
        self.loop: Loop | SceneStack | None = None
        self.run: Run | None = None
        self.host: Host[Any] | None = None
        self.result: Result = NO_RESULT
        self.recorder = Recorder(
            game.name,
            version=game.version,
            every=_CHECKSUM_TICKS if options.record else _BACKGROUND_CHECKSUM_TICKS,
            ignore=game.visual,
            background=not options.record,
        )
        self.crash_replay: Path | None = None
        self.profiler = Profiler() if options.profile else None
        self.on_run: Callable[[Run], object] = lambda run: None
        self._repeated: tuple[Run, Config[Any]] | None = None  # see `replacing`
        self._queue = deque(load_runs(game, options.replay) if options.replay else ())
        if options.demo:
            self._queue.append(load_demo(game, options.level))
        if self._queue:
            self._notices.append(version_notice(game, self._queue[0]))
        self._with_player = not (options.headless or self._queue)
        self.data_folder = player_folder(game.name) if self._with_player else temporary_folder()
        self._fps = options.fps or self.config.window.fps or _HEADLESS_FPS
        self._frames = 0
        self._matches: Matches | None = None  # made when the game first goes online
        self._cleanup = ExitStack()

    @property
    def config(self) -> Config[Any]:
        """The game's config with the player's file laid over it, as last reloaded."""
        return self.settings.config

    @property
    def running(self) -> bool:
        """Whether there is another frame to run."""
        return self.loop is not None

    @property
    def told_to_stop(self) -> bool:
        """Whether the player has quit, or `--frames` has run out."""
        counted = self._frames == self.options.frames and not self.options.online
        return not self.app.running or counted

    @property
    def online(self) -> "Online | None":
        """The match that is being gathered or played, if any."""
        return self._matches.current if self._matches else None

    @property
    def playing_back(self) -> bool:
        """Whether the latest run takes its input from a demo or a replay."""
        return self.run is not None and self.run.recording is not None

    @property
    def inspecting(self) -> bool:
        """Whether the player has the inspector open."""
        inspector = inspector_of(self.app)
        return inspector is not None and inspector.has_panels

    @property
    def more_runs(self) -> bool:
        """Whether the replay has a run after this one."""
        return bool(self._queue)

    # ---- opening

    def __enter__(self) -> Self:
        """Open the window, and start the menus or the first run. A failure closes it again."""
        options, recording = self.options, self._queue.popleft() if self._queue else None
        try:
            config = recording.config(self.game, self.config) if recording else self.config
            self.app = self._cleanup.enter_context(open_window(config, self.game.icon, options))
            if self.profiler and options.profile:
                self._cleanup.callback(write_trace, self.profiler, options.profile)
            self._load_rebindings()
            if options.online:
                self.start_loop(self.new_scenes(self._go_online().from_flags))
            elif self.game.menus and self._with_player:
                self.start_loop(self.new_scenes(first_scene(self.game, self.new_host())))
            else:
                self.open_run(options.level, recording)
            for notice in filter(None, self._notices):  # now, so that an error's line is alone
                say(notice)
            self.close_if_finished()
        except BaseException as error:
            self.close(error)
        return self

    def _load_rebindings(self) -> None:
        if self._with_player:
            with suppress(OSError):  # The game can be played without it, and a save will say why.
                self.data_folder.mkdir(parents=True, exist_ok=True)
            path = self.data_folder / "bindings.json"
            with recovering(
                path, lambda why: self._banner.tell(f"{why} (using the default controls)")
            ):
                self.settings.bindings.persist(path)
            if not path.exists():  # so that changes are kept after a damaged file too
                self.settings.bindings.persist(path)

    def new_host(self) -> Host[Any]:
        """Make the `Host` for the game's menus."""
        self.host = Host(
            screen=self.app.screen,
            config=self.config,
            bindings=self.settings.bindings,
            data_folder=self.data_folder,
            saves=self.game.saves,
            tell=self._banner.tell,
            level=self.options.level,
            start=self._build_run,
            invite=lambda scenes: self._go_online().invite(scenes),
            join=lambda scenes: self._go_online().join(scenes),
        )
        return self.host

    def _go_online(self) -> "Matches":
        from mini_ecs.game._matches import Matches  # An offline game never loads this.

        host = self.host or self.new_host()
        self._matches = self._matches or Matches(self.game, self.options, host, self._own_terms)
        return self._matches

    def _own_terms(self) -> tuple[Config[Any], Path, int]:
        return self.config, level_file(self.game, self.options.level), self._seed()

    def _seed(self) -> int:
        if self.options.seed is not None:
            return self.options.seed
        return 0 if self.options.headless else secrets.randbits(32)

    def new_scenes(self, first: Scene | None) -> TrackedScenes:
        """Make the stack for the game's menus."""
        scenes = TrackedScenes(first)
        if profiler := self.profiler:
            scenes.on_open(lambda loop: profiler.watch(loop.scope))
        return scenes

    def open_run(self, level: Path | None, recording: Recording | None) -> None:
        """Start a run with no menus."""
        with Scope() as scope:
            if self.profiler:
                self.profiler.watch(scope)
            session = self._build_run(level, recording)
        self.start_loop(session.loop)

    def _build_run(self, level: int | Path | None, recording: Recording | None = None) -> Session:
        """Call the game's `start` in the current scope, and attach the playback and recorder."""
        game, options, config = self.game, self.options, self.config
        earlier, seed = None, self._seed()
        online = self.online if self.online and self.online.is_due else None
        if online:
            config, level, seed = online.terms(config)
        elif recording:
            config, seed = recording.config(game, config), recording.run.seed
            level = level or recording.level(game)
        elif self._repeated and level_file(game, level) == self._repeated[0].launch.level:
            earlier, config = self._repeated
            seed = earlier.launch.seed
        launch = Launch(
            screen=self.app.screen,
            config=config,
            bindings=self.settings.bindings,
            data_folder=self.data_folder,
            saves=game.saves,
            tell=self._banner.tell,
            level=level_file(game, level),
            seed=seed if options.seed is None or online else options.seed,
            player=online.lobby.player if online else None,
            headless=options.headless,
        )
        run = Run(game, launch, game.start(launch))
        if self.profiler:  # Its times are to be the game's own.
            guard_of(run.session.loop).close()
        if recording:
            run.play(recording)
        if earlier:
            run.succeed(earlier)
        elif options.record or run.rate:
            folder = options.record.parent if options.record else crash_folder(game.name)
            stored = stored_level(game, launch.level, folder)
            run.record(self.recorder, stored, to_end=options.record is not None)
        if not (options.replay or options.watch or earlier) and (options.demo or options.headless):
            run.end_at_outcome()
        self.run = run
        if online:
            online.play(run.session.loop, config)
            if options.frames and options.online:
                run.end_at_tick(options.frames)
        else:
            self.on_run(run)
        return run.session

    def start_loop(self, loop: Loop | SceneStack) -> None:
        """Make this the loop that `frame` advances, and start it."""
        self.loop = loop
        loop.start()
        self._inspect()

    def _inspect(self) -> None:
        inspectable = not is_frozen() if self.options.inspector is None else self.options.inspector
        if inspectable and not self.options.headless and self.loop is not None:
            self.app.inspect(self.loop)

    @contextmanager
    def replacing(self, game: Game[Any]) -> Iterator[None]:
        """Within the block, a tool builds a new loop for `game` beside the running one.

        If the block raises, the new loop is closed and all is as it was. Otherwise the caller
        closes the old one.
        """
        before = dict(vars(self))
        try:
            if game is not self.game:
                self.game, self.settings = game, Settings(game, self.options, self._banner.tell)
                self._load_rebindings()
            self.loop = self.run = None
            yield
        except BaseException:
            failed = self.loop
            vars(self).update(before)
            self._inspect()
            if failed is not None:
                with suppress(Exception):  # The first error is the one to show.
                    failed.close()
            raise
        finally:
            self._repeated = None

    def repeat(self, run: Run, config: Config[Any]) -> None:
        """Inside `replacing`: give the next run of this level the seed and recording of `run`."""
        self._repeated = run, config

    # ---- playing

    def wait(self) -> float:
        """Wait until the next frame is due, and return its seconds. Headless and alone, do not."""
        hurry = self.options.headless and not (self.options.watch or self.online)
        return 1 / self._fps if hurry else self.app.clock.tick()

    def frame(self, seconds: float) -> None:
        """Run one frame. A tool may call its three parts itself."""
        self.reload_config()
        self.advance(seconds)
        self.close_if_finished()

    def reload_config(self) -> None:
        """Apply the config file, if it was saved since the last frame."""
        if not self.online and self.settings.poll() and self.run:
            self.run.retune(self.config.tuning)

    def advance(self, seconds: float) -> None:
        """Take the events, advance the loop, and show the screen."""
        if self.loop is None:
            return
        self._frames += 1
        self._banner.advance(seconds)
        if self.run:
            self.run.count_frame(seconds)
        bindings = None if self.run and self.run.playback else self.settings.bindings
        overlays, headless = [self._banner.draw, self.settings.draw], self.options.headless
        overlays += [self.online.draw] if self.online else []
        try:
            self.app.frame(self.loop, seconds, bindings, overlays=overlays, headless=headless)
            if self._matches and isinstance(self.loop, SceneStack):
                self._matches.keep_up(self.loop)
        except EcsError as error:
            if not (self._matches and isinstance(self.loop, SceneStack)):
                raise
            self._matches.fail(error, self.loop, self.run, self.recorder)

    def close_if_finished(self) -> None:
        """Close the loop if the game or the run is over, and start a replay's next run."""
        while self.loop is not None and (self._run_is_over() or self.told_to_stop or not self.loop):
            if not self.app.running:
                self._report_early_quit()
            self._leave_match()
            self.result = self.run.result() if self.run else NO_RESULT
            self._close_loop()
            if self._queue and not self.told_to_stop:
                self.open_run(self.options.level, self._queue.popleft())

    def _run_is_over(self) -> bool:
        run, headless = self.run, self.options.headless
        if run and run.check_ended():
            if self.online and not self.online.agrees_on(run.result()["ticks"]):
                return False
            lingers = not (headless or self._queue or self.options.online)
            return not lingers or run.seconds_since_end >= _LINGER_SECONDS
        if self.online and not self.online.is_alone:
            return False
        return bool(run and headless and not self.options.frames and run.check_idle(self._fps))

    def _report_early_quit(self) -> None:
        """A replay that is cut off has failed, unless a person may have closed its window."""
        problem = self.run.unfinished("the game quit") if self.run else ""
        if self._queue and not problem:
            problem = f"{self._queue[0].path}: stopped before its last run, as the game quit"
        if problem and self.options.replay:
            if self.options.headless:
                raise CommandError(problem)
            say(problem)

    # ---- closing

    def __exit__(self, kind: object, error: BaseException | None, traceback: object) -> None:
        self.close(error)

    def close(self, error: BaseException | None = None) -> None:
        """Write the replay, close the loop and the window, and raise the error that ended it."""
        keep_replay = partial(self._keep_replay, error)
        run_all([self._leave_match, keep_replay, self._close_loop, self._cleanup.close], error)

    def _leave_match(self) -> None:
        if self._matches:
            self._matches.leave()

    def _close_loop(self) -> None:
        loop, self.loop = self.loop, None
        if loop is not None:
            run_all([self.recorder.stop, loop.close])  # `destroy` systems may change the world.

    def _keep_replay(self, error: BaseException | None) -> None:
        path, crash = self.options.record, error if isinstance(error, Exception) else None
        if isinstance(crash, CommandError) or self.options.replay:
            crash = None
        if not (self.run and self.run.recorded):
            return
        try:
            if path:
                self.recorder.save(path)
            if crash:
                self.crash_replay = path or save_crash(self.recorder, self.game.name, crash)
                say(f"a replay of this crash is at {self.crash_replay}; play it with --replay")
        except Exception as problem:
            if error is None:
                raise
            say(f"no replay {'of the crash ' if crash else ''}could be kept: {problem}")
