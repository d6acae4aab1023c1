"""`mini-ecs play`: play a game, or list them."""

import argparse

from mini_ecs.game._internal import (
    CommandError,
    add_flags,
    describe_games,
    find_game,
    has_flags,
    load_to_play,
    play,
    read_options,
)

SUMMARY = "Play a game, or list the games."
EPILOG = """\
examples:
  mini-ecs play                                 list the games
  mini-ecs play platformer                      play; F3 inspects, F11 fills the screen
  mini-ecs play pong.py --watch                 play the game in pong.py, and reload it when saved
  mini-ecs play platformer --level mine.tmx     play a level of your own
  mini-ecs play platformer --record bug.json    keep a replay, even of a crash
  mini-ecs play platformer --demo --headless    check that the demo still wins

With no display, the demo is run headless."""


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Add the game's name, and the flags."""
    parser.add_argument(
        "game", nargs="?", metavar="GAME", help="a name, Python file, folder or module:attr"
    )
    add_flags(parser)


def run(options: argparse.Namespace) -> None:
    """List the games, or play the one named."""
    if options.game is not None:
        game = load_to_play(lambda: find_game(options.game), options)
        play(game, read_options(game, options))
    elif has_flags(options):
        raise CommandError("name the game to play. 'mini-ecs play' lists them.")
    else:
        print(describe_games())
