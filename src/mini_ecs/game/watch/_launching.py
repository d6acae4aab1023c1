"""Starting a watched game, and waiting for a fix if its own code keeps it from starting."""

import time
import traceback
from collections.abc import Callable
from contextlib import ExitStack
from pathlib import Path
from typing import Any, TypeVar

from mini_ecs.game._display import has_display
from mini_ecs.game._game import Game
from mini_ecs.game._messages import CommandError, say
from mini_ecs.game._runner import GameRunner
from mini_ecs.game.watch._dev_runner import DevRunner
from mini_ecs.game.watch._file_watcher import FileWatcher
from mini_ecs.game.watch._messages import is_the_games, print_error
from mini_ecs.game.watch._reads import note_reads
from mini_ecs.game.watch._source import GameSource, OwnModules
from mini_ecs.pygame._internal import asset_folders

T = TypeVar("T")

_PAUSE_SECONDS = 0.05


def import_watched(load: Callable[[], Game[Any]], *, patient: bool) -> Game[Any]:
    """Return what `load` imports: at once or, after a mistake in the game, when that is mended.

    Unless `patient`, or with no display, the run may be unattended, so the error is raised.
    """
    note_reads()
    try:
        return load()
    except Exception as error:
        files = [file for file in _files_of(_cause(error)) if is_the_games(file)]
        roots = _folders_around(Path(files[0]).resolve()) if files else []
        modules = OwnModules(roots)
        if not (files := list(filter(modules.owns, files))) or not (patient and has_display()):
            raise
        saves = FileWatcher(
            lambda: [*files, *modules.files()], lambda: [*asset_folders(), *roots], []
        )
        print_error(_cause(error))

    def attempt() -> Game[Any]:
        with modules.forgotten():
            return load()

    return _once_mended(attempt, saves)


def open_watched(runner: GameRunner, cleanup: ExitStack) -> tuple[GameRunner, DevRunner]:
    """Open `runner` or, after a mistake in the game, a runner of the first save that starts.

    A headless run, or one with `--frames`, may be unattended, so there the error is raised.
    """
    options, source = runner.options, GameSource(runner.director.game)
    if note_reads():  # The game has read files before anything could note them.
        with source.reimported() as game:
            runner = GameRunner(game, options)
    dev_runner = DevRunner(runner)
    try:
        return cleanup.enter_context(runner), dev_runner
    except Exception as error:
        if options.headless or options.frames or not any(map(source.owns, _files_of(error))):
            raise
        folders = [source.folder, *([options.level.parent] if options.level else [])]
        configs = [str(options.config)] if options.config else []
        saves = FileWatcher(
            lambda: [*source.files(), *configs],
            lambda: [*asset_folders(), *folders],
            [runner.director.data_folder, *options.outputs],
        )
        print_error(error)

    def attempt() -> tuple[GameRunner, DevRunner]:
        with source.reimported() as game:
            runner = GameRunner(game, options)
            dev_runner = DevRunner(runner)
            return cleanup.enter_context(runner), dev_runner

    return _once_mended(attempt, saves)


def _once_mended(attempt: Callable[[], T], saves: FileWatcher) -> T:
    """Try again after each save."""
    while True:
        say("The game did not start. Save a fix to go on, or press Ctrl+C.")
        while not saves.poll(any_python=True):
            time.sleep(_PAUSE_SECONDS)
        try:
            return attempt()
        except (Exception, SystemExit) as error:
            print_error(_cause(error))


def _cause(error: BaseException) -> BaseException:
    """Return the game's own error, where the command has put it in one line."""
    return (error.__cause__ or error) if isinstance(error, CommandError) else error


def _files_of(error: BaseException) -> list[str]:
    """Return the files that an error came through, the outermost first."""
    files = [frame.filename for frame in traceback.extract_tb(error.__traceback__)]
    return [*files, error.filename] if isinstance(error, SyntaxError) and error.filename else files


def _folders_around(module: Path) -> list[Path]:
    """Return the folder that holds a module's package, and the current one if that is above it."""
    plain = (folder for folder in module.parents if not (folder / "__init__.py").exists())
    root, here = next(plain, module.parent), Path.cwd().resolve()
    return [root, here] if here in root.parents else [root]
