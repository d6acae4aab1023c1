"""Records the samples' demos again from their own input, so that their checksums are today's."""

import io
import json
import shutil
import sys
from contextlib import redirect_stdout
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import mini_asteroids
import mini_match
import mini_platformer
import mini_swarm
from mini_ecs.game import Game, run_game

GAMES: list[Game[Any]] = [
    mini_match.GAME,
    mini_asteroids.GAME,
    mini_platformer.GAME,
    mini_swarm.GAME,
]


def renew(game: Game[Any], number: int, path: Path) -> None:
    """Replace a demo, unless it was cut off or no longer wins."""
    level = ["--level", str(number)] if game.levels else []
    with TemporaryDirectory() as folder, redirect_stdout(io.StringIO()) as output:
        new = f"{folder}/demo.json"
        status = run_game(game, ["--demo", "--headless", "--fps", "4", "--record", new, *level])
        if status or json.loads(output.getvalue().splitlines()[-1])["outcome"] != "won":
            sys.exit(f"{path}: left as it was, since it did not win. {output.getvalue()}")
        shutil.copyfile(new, path)
    print(f"renewed {path}")


if __name__ == "__main__":
    for game in GAMES:
        for number, path in enumerate(game.demos, 1):
            renew(game, number, path)
