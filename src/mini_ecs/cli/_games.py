"""Finding the game that a command names, even if its project is here and not installed."""

import sys
from pathlib import Path
from typing import Any

from mini_ecs.data import FileError
from mini_ecs.game import Game
from mini_ecs.game._internal import find_game, installed_names


def load_game(name: str) -> Game[Any]:
    """Load a game of this folder's project, or else an installed one, or that at `module:attr`."""
    # Here, since a game may import this package, and a web page has no builders.
    from mini_ecs.shipping._internal import read_pyproject

    try:
        project = read_pyproject(Path.cwd())
    except FileError:
        if ":" in name or name.casefold() in installed_names():  # These need no project.
            return find_game(name)
        raise
    games = {key.casefold(): target for key, target in project.games.items()}
    target = games.get(name.casefold(), name)
    if ":" in target:
        folders = map(str, project.import_folders(Path.cwd()))
        sys.path[:0] = [folder for folder in folders if folder not in sys.path]
    return find_game(target)
