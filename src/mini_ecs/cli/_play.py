"""The arguments of `mini-ecs play`."""

import argparse
from enum import Enum
from pathlib import Path

from mini_ecs.cli._catalog import describe_games, find_game
from mini_ecs.cli._game import Game
from mini_ecs.cli._messages import CommandError

_EPILOG = """\
examples:
  mini-ecs play                                 list the games
  mini-ecs play platformer                      play in a window; F11 for fullscreen
  mini-ecs play platformer --level mine.tmx     play a level of your own
  mini-ecs play platformer --demo --headless    check that the demo still wins

With no display, the demo is run headless."""

# Beyond these, a frame is either many seconds long or too short to get anywhere.
_SLOWEST, _FASTEST = 0.1, 10_000


def add_command(commands: "argparse._SubParsersAction[argparse.ArgumentParser]") -> None:
    """Add `play` to the command line."""
    parser = commands.add_parser(
        "play",
        help="play a game, or list the games",
        description="Play a game, or list the games.",
        epilog=_EPILOG,
        formatter_class=argparse.RawDescriptionHelpFormatter,
        allow_abbrev=False,  # Or a flag added later could break someone's script.
    )
    parser.set_defaults(run=_run)
    add = parser.add_argument
    add("game", nargs="?", metavar="GAME", help="the game's name; leave it out for a list")
    add("--level", metavar="NUMBER|FILE", help="one of the game's levels, from 1, or a map file")
    add("--demo", action="store_true", help="watch the game's own winning run")
    add(
        "--headless",
        action="store_true",
        help="run with no window and no waiting, then print ticks, outcome and score as JSON",
    )
    add("--frames", type=_frames, metavar="N", help="stop after N frames")
    add("--fps", type=_fps, default=60.0, metavar="N", help="frames a second (default: 60)")
    add("--screenshot", type=Path, metavar="PNG", help="save the last frame to this file")


def _run(options: argparse.Namespace) -> None:
    if options.game is None:
        files = options.level, options.screenshot
        if options.demo or options.headless or options.frames or any(files):
            raise CommandError("name the game to play. 'mini-ecs play' lists them.")
        print(describe_games())
        return
    game = find_game(options.game)
    level = None if options.level is None else _find_level(game, options.level)
    if options.demo and game.demo is None:
        raise CommandError(f"{game.title} has no demo. Leave out --demo.")
    if options.screenshot and not options.screenshot.parent.is_dir():
        raise CommandError(f"{options.screenshot}: cannot save there, as there is no such folder")

    from mini_ecs.cli._runner import Request, play  # Loads pygame, which --help can do without.

    request = Request(
        level=level,
        demo=options.demo,
        headless=options.headless,
        frames=options.frames,
        fps=options.fps,
        screenshot=options.screenshot,
    )
    play(game, request)


def _find_level(game: Game[Enum], text: str) -> Path:
    if not game.levels:
        raise CommandError(f"{game.title} has no levels. Leave out --level.")
    try:
        number = int(text)
    except ValueError:
        return _level_file(Path(text))
    if not 1 <= number <= len(game.levels):
        known = f"levels 1 to {len(game.levels)}" if len(game.levels) > 1 else "only level 1"
        raise CommandError(f"there is no level {number}: {game.title} has {known}")
    return game.levels[number - 1]


def _level_file(path: Path) -> Path:
    try:
        if path.is_dir():
            raise CommandError(f"{path}: is a folder; --level takes a number or a map file")
        if not path.exists():
            raise CommandError(f"{path}: no such file; --level takes a number or a map file")
    except OSError as error:
        raise CommandError(f"{path}: {error.strerror}") from error
    return path


def _frames(text: str) -> int:
    if not text.isdecimal() or int(text) < 1:
        raise argparse.ArgumentTypeError(f"must be a whole number above 0, not {text!r}")
    return int(text)


def _fps(text: str) -> float:
    try:
        if _SLOWEST <= float(text) <= _FASTEST:
            return float(text)
    except ValueError:
        pass
    raise argparse.ArgumentTypeError(f"must be from {_SLOWEST} to {_FASTEST}, not {text!r}")
