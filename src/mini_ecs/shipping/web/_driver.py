"""The Python half of the page. It runs in the browser, which calls it once for each refresh.

It is bundled as a module of its own, so it may not import from `mini_ecs.shipping`.
"""

import argparse
import time
import traceback
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from typing import TYPE_CHECKING, NoReturn

from mini_ecs.data import FileError
from mini_ecs.game._internal import CommandError, add_flags, find_game, make_runner, read_options

if TYPE_CHECKING:
    from mini_ecs.game._internal import GameRunner

_HEADLESS_SLICE = 0.1  # seconds of work between the browser's turns
_JITTER = 1.1  # Browsers round their timestamps, and a "60 Hz" display is not exact.


class FramePacer:
    """Chooses which of a display's refreshes get a frame.

    It takes every nth one, at the lowest rate that reaches the cap. An exact 60 on a 144 Hz
    display would be uneven, so that gets 72.
    """

    def __init__(self, fps: float) -> None:
        self._period = 1 / fps if fps else 0.0
        self._last_refresh = 0.0
        self._last_frame: float | None = None

    def seconds(self, now: float) -> float | None:
        """Return the seconds to play at a refresh, or None to skip it."""
        refresh, self._last_refresh = now - self._last_refresh, now
        if self._last_frame is None:
            self._last_frame = now
            return 0.0
        waited = now - self._last_frame
        if waited + refresh <= self._period * _JITTER:
            return None
        self._last_frame = now
        return waited


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise CommandError(f"the page's address is wrong: {message}")


class Driver:
    """Plays a game without ever blocking, and without raising the game's errors.

    Attributes:
        runner: What plays the game, once `open` has found it.
        running: Whether there is another frame to run.
        error: What stopped the game, as text for the page, or "".
        replay: The text of a replay that leads to the error, or "".
        result: The JSON line that `mini-ecs play` would print at the end, or "".
    """

    runner: "GameRunner"
    _pacer: FramePacer

    def __init__(self) -> None:
        self.running = False
        self.error = self.replay = self.result = ""
        self._cleanup = ExitStack()

    def open(self, target: str, arguments: Sequence[str]) -> None:
        """Import the game at `module:attr`, and start it with flags of `mini-ecs play`."""
        with self._reporting():
            game = find_game(target)
            parser = _Parser(allow_abbrev=False)
            add_flags(parser)
            options = read_options(game, parser.parse_args(arguments))
            self.runner = make_runner(game, replace(options, inspector=False))
            self._pacer = FramePacer(self.runner.director.settings.config.window.fps)
            self._cleanup.enter_context(self.runner)
            self.running = True

    @property
    def pixel_perfect(self) -> bool:
        """Whether the page should prefer to scale by a whole number."""
        return self.runner.director.settings.config.window.pixel_perfect

    @property
    def fullscreen(self) -> bool:
        """What the game has asked for. The page sets it to what the browser has done."""
        return self.runner.app.fullscreen

    @fullscreen.setter
    def fullscreen(self, on: bool) -> None:
        self.runner.app.fullscreen = on

    def binds(self, key: str) -> bool:
        """Whether one of the game's actions has this control."""
        settings = self.runner.director.settings
        return any(key in settings.bindings.controls(each) for each in settings.config.bindings)

    def frame(self, now: float) -> None:
        """Handle a refresh of the display at `now`, in seconds."""
        if not self.running:
            return
        runner = self.runner
        with self._reporting():
            if runner.options.headless:
                end = time.perf_counter() + _HEADLESS_SLICE
                while runner.running and time.perf_counter() < end:
                    runner.frame(runner.wait())
            elif (seconds := self._pacer.seconds(now)) is not None:
                runner.frame(seconds)
            if not runner.running:
                self.running = False
                self._cleanup.close()
                self.result = runner.report

    @contextmanager
    def _reporting(self) -> Iterator[None]:
        """Close the game at an exception, and keep what the page should show."""
        try:
            with ExitStack() as on_error:
                on_error.push(self._cleanup)  # The runner sees the error, and saves a replay.
                yield
                on_error.pop_all()
        except BaseException as error:
            self.running = False
            if isinstance(error, SystemExit) and not error.code:
                return
            traceback.print_exception(error)  # to the browser's console
            mendable = isinstance(error, CommandError | FileError)
            self.error = str(error) if mendable else "".join(traceback.format_exception(error))
            if hasattr(self, "runner") and self.runner.crash_replay:
                self.replay = self.runner.crash_replay.read_text(encoding="utf-8")
