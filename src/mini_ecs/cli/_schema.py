"""`mini-ecs schema`: print the JSON Schema of a config file."""

import argparse
import json

from mini_ecs.data import config_schema
from mini_ecs.game._internal import find_game

SUMMARY = "Print the JSON Schema of game.toml, for an editor."
EPILOG = """\
example:
  mini-ecs schema platformer > game.schema.json

Then make '#:schema game.schema.json' the first line of game.toml."""


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Add the game's name."""
    parser.add_argument("game", nargs="?", metavar="GAME", help="add this game's own names")


def run(options: argparse.Namespace) -> None:
    """Print the schema."""
    defaults = find_game(options.game).config if options.game else None
    print(json.dumps(config_schema(defaults), indent=1))
