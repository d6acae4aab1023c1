"""Rockdust, the asteroids sample. Start at `game.py`, which lists its systems."""

from mini_asteroids.game import GAME

__all__ = ["GAME"]
