"""Runs a `Game` one frame at a time, in a window or headless."""

import json
from collections import deque
from contextlib import ExitStack
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any, Self

from mini_ecs._errors import EcsError
from mini_ecs.game._banner import Banner
from mini_ecs.game._director import Director
from mini_ecs.game._display import has_display, open_window
from mini_ecs.game._folders import save_crash
from mini_ecs.game._game import Game
from mini_ecs.game._messages import CommandError, is_frozen, say
from mini_ecs.game._options import Options
from mini_ecs.game._outputs import write_trace
from mini_ecs.game._replays import load_demo, load_runs, version_notice
from mini_ecs.game._run import NO_RESULT, Result
from mini_ecs.loop import SceneStack
from mini_ecs.pygame import App
from mini_ecs.pygame._internal import inspector_of
from mini_ecs.systems._internal import run_all

_HEADLESS_FPS = 60  # where the config asks for no frame cap
# A demo or replay in a window stays up this long after it ends, so that the ending can be seen.
_LINGER_SECONDS = 2


class GameRunner:
    """Opens a game's window, plays what its director starts, and decides when that is over.

    In its `with` block, call `frame` for as long as `running` is true. Only `wait` blocks, so a
    browser can call `frame` from `requestAnimationFrame`.

    Attributes:
        options: The flags, changed to headless if there is no display.
        director: Has the loop that `frame` advances. A reload gives `direct` another.
        queue: The runs of the replay that are still to be played.
        result: How the latest run stood when its loop was closed.
        crash_replay: The replay that a crash left, if any.
    """

    app: App

    def __init__(self, game: Game[Any], options: Options) -> None:
        """Read the config and the replay, or raise `FileError`. No window opens yet."""
        self._notices: list[str] = []
        if not options.headless and not has_display():
            demo = bool(game.demos) and not (options.replay or options.watch or options.online)
            options = replace(options, headless=True, demo=demo)
            self._notices.append(
                f"no display found, so running {'the demo ' if demo else ''}headless"
            )
        self._banner = Banner()
        self.options = options
        self.director = Director(game, options, self._banner.tell)
        self.queue = deque(load_runs(game, options.replay) if options.replay else ())
        if options.demo:
            self.queue.append(load_demo(game, options.level))
        if self.queue:
            self._notices.append(version_notice(game, self.queue[0]))
        self.result: Result = NO_RESULT
        self.crash_replay: Path | None = None
        self._fps = options.fps or self.director.settings.config.window.fps or _HEADLESS_FPS
        self._frames = 0
        self._cleanup = ExitStack()

    @property
    def running(self) -> bool:
        """Whether there is another frame to run."""
        return self.director.loop is not None

    @property
    def told_to_stop(self) -> bool:
        """Whether the player has quit, or `--frames` has run out."""
        counted = self._frames == self.options.frames and not self.options.online
        return not self.app.running or counted

    @property
    def inspecting(self) -> bool:
        """Whether the player has the inspector open."""
        inspector = inspector_of(self.app)
        return inspector is not None and inspector.has_panels

    @property
    def report(self) -> str:
        """The result as a line of JSON, or "" if it was a player who decided when to stop."""
        run = self.director.run
        wanted = self.options.headless or self.options.frames or (run and run.recording)
        return json.dumps(self.result) if wanted else ""

    def __enter__(self) -> Self:
        """Open the window, and start the menus or the first run. A failure closes it again."""
        director, options = self.director, self.options
        game, config = director.game, director.settings.config
        recording = self.queue.popleft() if self.queue else None
        try:
            config = recording.config(game, config) if recording else config
            self.app = self._cleanup.enter_context(open_window(config, game.icon, options))
            if director.profiler and options.profile:
                self._cleanup.callback(write_trace, director.profiler, options.profile)
            director.set_up(self.app.screen)
            director.start(recording)
            self.direct(director)
            for notice in filter(None, self._notices):  # now, so that an error's line is alone
                say(notice)
            self.close_if_finished()
        except BaseException as error:
            self.close(error)
        return self

    def direct(self, director: Director) -> None:
        """Play the loop that a director has just started, and let F3 show it."""
        self.director = director
        wanted = not is_frozen() if self.options.inspector is None else self.options.inspector
        if wanted and not self.options.headless and director.loop is not None:
            self.app.inspect(director.loop)

    # ---- playing

    def wait(self) -> float:
        """Wait until the next frame is due, and return its seconds. Headless and alone, do not."""
        hurry = self.options.headless and not (self.options.watch or self.director.online)
        return 1 / self._fps if hurry else self.app.clock.tick()

    def frame(self, seconds: float) -> None:
        """Run one frame. A tool may call its three parts itself."""
        self.director.reload_config()
        self.advance(seconds)
        self.close_if_finished()

    def advance(self, seconds: float) -> None:
        """Take the events, advance the loop, and show the screen."""
        director, headless = self.director, self.options.headless
        loop, run, settings = director.loop, director.run, director.settings
        if loop is None:
            return
        self._frames += 1
        self._banner.advance(seconds)
        if run:
            run.count_frame(seconds)
        bindings = None if run and run.playback else settings.bindings
        overlays = [self._banner.draw, settings.draw]
        overlays += [director.online.draw] if director.online else []
        try:
            self.app.frame(loop, seconds, bindings, overlays=overlays, headless=headless)
            if director.matches and isinstance(loop, SceneStack):
                director.matches.keep_up(loop)
        except EcsError as error:
            if not (director.matches and isinstance(loop, SceneStack)):
                raise
            director.matches.fail(error, loop, director.run, director.recorder)

    def close_if_finished(self) -> None:
        """Close the loop if the game or the run is over, and start a replay's next run."""
        director = self.director
        while self.running and (self._run_is_over() or self.told_to_stop or not director.loop):
            if not self.app.running:
                self._report_early_quit()
            self._leave_match()
            self.result = director.run.result() if director.run else NO_RESULT
            self._close_loop()
            if self.queue and not self.told_to_stop:
                director.start_run(self.options.level, self.queue.popleft())
                self.direct(director)

    def _run_is_over(self) -> bool:
        run, online, headless = self.director.run, self.director.online, self.options.headless
        if run and run.check_ended():
            if online and not online.agrees_on(run.result()["ticks"]):
                return False
            lingers = not (headless or self.queue or self.options.online)
            return not lingers or run.seconds_since_end >= _LINGER_SECONDS
        if online and not online.is_alone:
            return False
        return bool(run and headless and not self.options.frames and run.check_idle(self._fps))

    def _report_early_quit(self) -> None:
        """A replay that is cut off has failed, unless a person may have closed its window."""
        problem = self.director.run.unfinished("the game quit") if self.director.run else ""
        if self.queue and not problem:
            problem = f"{self.queue[0].path}: stopped before its last run, as the game quit"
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
        if self.director.matches:
            self.director.matches.leave()

    def _close_loop(self) -> None:
        loop, self.director.loop = self.director.loop, None
        if loop is not None:  # Its `destroy` systems may change the world.
            run_all([self.director.recorder.stop, loop.close])

    def _keep_replay(self, error: BaseException | None) -> None:
        director, path = self.director, self.options.record
        crash = error if isinstance(error, Exception) else None
        if isinstance(crash, CommandError) or self.options.replay:
            crash = None
        if not (director.run and director.run.recorded):
            return
        try:
            if path:
                director.recorder.save(path)
            if crash:
                self.crash_replay = path or save_crash(director.recorder, director.game.name, crash)
                say(f"a replay of this crash is at {self.crash_replay}; play it with --replay")
        except Exception as problem:
            if error is None:
                raise
            say(f"no replay {'of the crash ' if crash else ''}could be kept: {problem}")
