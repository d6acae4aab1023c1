"""Records the samples' demos again from their own input, so that their checksums are today's."""

import sys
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

if __name__ == "__main__":
    for game in GAMES:
        for number, path in enumerate(game.demos, 1):
            level = ["--level", str(number)] if game.levels else []
            flags = ["--demo", "--headless", "--fps", "4", "--record", str(path), *level]
            if status := run_game(game, flags):
                sys.exit(status)
