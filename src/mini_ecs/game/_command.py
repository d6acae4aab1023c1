"""A game as a command: from its arguments to its exit status."""

import argparse
import errno
import io
import os
import signal
import sys
import threading
import traceback
import warnings
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from typing import TYPE_CHECKING, Any, TypeVar

from mini_ecs.data import DivergenceError, FileError
from mini_ecs.game._game import Game
from mini_ecs.game._handover import GameFound, reloading
from mini_ecs.game._messages import CommandError, alert, is_frozen, say
from mini_ecs.game._options import Options, add_flags, read_options
from mini_ecs.game._outputs import save_png

if TYPE_CHECKING:
    from mini_ecs.game._runner import GameRunner

T = TypeVar("T")

_INTERRUPTED = 130  # What a shell reports for Ctrl+C.


def run_game(game: Game[T], arguments: Sequence[str] | None = None) -> int:
    """Play one game with the flags of `mini-ecs play`.

    A game's own `__main__` ends with `raise SystemExit(run_game(GAME))`.

    Args:
        game: The game.
        arguments: The flags, such as `["--demo", "--headless"]`. By default, `sys.argv[1:]`.

    Returns:
        The exit status: 0 if the game ran, 1 if a file could not be used or a replay failed, and
        130 after Ctrl+C. The reason for a 1 is printed as one line on standard error.

    Raises:
        SystemExit: For `--help` or a wrong flag. Exceptions from the game's own code pass through,
            except in a built game, which shows them to the player and returns 1.

    Example:
        >>> from mini_ecs import World
        >>> from mini_ecs.game import Game, run_game
        >>> game = Game(name="empty", start=lambda launch: launch.loop(World()))
        >>> run_game(game, ["--headless", "--frames", "10"])
        {"ticks": 10, "outcome": "playing", "score": 0, "checksum": "..."}
        0
    """
    if reloading.get():
        raise GameFound(game)
    parser = argparse.ArgumentParser(game.name, description=game.summary, allow_abbrev=False)
    add_flags(parser)
    with printable_output():
        flags = parser.parse_args(arguments)
        command = _play_built if is_frozen() else play
        return exit_status(lambda: command(game, read_options(game, flags)))


def make_runner(game: Game[Any], options: Options) -> "GameRunner":
    """Return a runner for a caller that drives the frames itself."""
    from mini_ecs.game._runner import GameRunner  # Loads pygame, which --help can do without.

    return GameRunner(game, options)


def load_to_play(load: Callable[[], Game[Any]], flags: argparse.Namespace) -> Game[Any]:
    """Import a game with `load`. With `--watch`, wait for a fix unless nobody may be there."""
    if not flags.watch:
        return load()
    from mini_ecs.game.watch._launching import import_watched  # A player never loads this.

    return import_watched(load, patient=not (flags.headless or flags.frames))


def play(game: Game[Any], options: Options) -> None:
    """Play a game to its end, and print the result unless a player decided when to stop."""
    _play_to_end(make_runner(game, options))


def _play_built(game: Game[Any], options: Options) -> None:
    """Play a built game, whose player may have no terminal in which to see why it stopped."""
    runner = None
    try:
        runner = make_runner(game, options)
        _play_to_end(runner)
    except Exception as error:
        plain = isinstance(error, CommandError | FileError | DivergenceError)
        problem = str(error) if plain else f"it crashed with {type(error).__name__}: {error}"
        if not plain:
            traceback.print_exception(error)
        if not (runner.options if runner else options).headless:
            replay = runner.crash_replay if runner else None
            advice = f"\n\nTo report this, send the replay at\n{replay}" if replay else ""
            alert(game.config.window.title, f"The game stopped: {problem}{advice}")
        raise CommandError(problem) from None  # PyInstaller would show a dialog of its own.


def _play_to_end(runner: "GameRunner") -> None:
    options = runner.options
    dev_runner = None
    with ExitStack() as cleanup:
        if options.watch:
            from mini_ecs.game.watch._launching import open_watched  # A player never loads this.

            runner, dev_runner = open_watched(runner, cleanup)
        else:
            cleanup.enter_context(runner)
        # SDL already turns SIGTERM into a QUIT event, and Windows has no SIGHUP.
        cleanup.enter_context(_on_signal(getattr(signal, "SIGHUP", None), runner.app.quit))
        interrupted = threading.Event()  # Ctrl+C lets the frame finish, so no step is half done.
        cleanup.enter_context(_on_signal(signal.SIGINT, interrupted.set))
        while runner.running:
            if dev_runner is None and runner.inspecting and not runner.director.online:
                from mini_ecs.game.watch._dev_runner import DevRunner  # nor this

                dev_runner = DevRunner(runner)
            driver = dev_runner if dev_runner and not runner.director.online else runner
            driver.frame(runner.wait())
            if interrupted.is_set():
                raise KeyboardInterrupt
        if dev_runner:
            dev_runner.finish()
        if options.screenshot:
            save_png(runner.app.screen, options.screenshot)
    if profiler := runner.director.profiler:
        print(profiler.report())
    if runner.report:
        print(runner.report)


def exit_status(command: Callable[[], object]) -> int:
    """Run a command. An error that the user can mend becomes one line and exit status 1."""
    os.environ.setdefault("PYGAME_HIDE_SUPPORT_PROMPT", "1")  # Standard output is for results.
    try:
        with warnings.catch_warnings():
            warnings.showwarning = lambda message, *where, **more: say(f"warning: {message}")
            # What a recorder or a replay has to say is a message, even where warnings are errors.
            warnings.filterwarnings("always", module=r"mini_ecs\.data\.replays\.")
            command()
        print(end="", flush=True)  # so that a closed pipe raises here
    except (CommandError, FileError, DivergenceError) as error:
        say(error)
        return 1
    except ImportError as error:
        if "pygame-ce" not in str(error):  # The advice for a wrong pygame needs no traceback.
            raise
        say(error)
        return 1
    except OSError as error:
        if error.errno == errno.ENOSPC:
            say(f"cannot write the output: {error.strerror}")
        elif error.errno != errno.EPIPE:  # A reader such as `head` may have all that it wants.
            raise
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 1
    except KeyboardInterrupt:
        return _INTERRUPTED
    return 0


@contextmanager
def printable_output() -> Iterator[None]:
    """Within the block, a character that the output's encoding lacks is printed as an escape."""
    streams = [
        (stream, stream.errors)
        for stream in (sys.stdout, sys.stderr)
        if isinstance(stream, io.TextIOWrapper) and stream.errors != "backslashreplace"
    ]
    for stream, _ in streams:
        stream.reconfigure(errors="backslashreplace")
    try:
        yield
    finally:
        for stream, errors in streams:
            stream.reconfigure(errors=errors)


@contextmanager
def _on_signal(number: int | None, act: Callable[[], object]) -> Iterator[None]:
    """Within the block, call `act` at a signal. A second Ctrl+C still ends a frame that hangs."""
    before = signal.getsignal(number) if number else None
    in_main_thread = threading.current_thread() is threading.main_thread()
    # Under nohup, or in a game that has its own handler, the signal is left alone.
    if not (number and in_main_thread and before in (signal.SIG_DFL, signal.default_int_handler)):
        yield
        return

    def handle(*details: object) -> None:
        if number == signal.SIGINT:
            signal.signal(number, before)
        act()

    signal.signal(number, handle)
    try:
        yield
    finally:
        signal.signal(number, before)
