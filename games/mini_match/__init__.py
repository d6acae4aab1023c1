"""Gemfall, the match sample. Nothing in it polls: start at `game.py`, which lists its systems."""

from mini_match.game import GAME

__all__ = ["GAME"]
