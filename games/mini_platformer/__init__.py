"""Foxtrail, the platformer sample. Start reading at `schedule.py`, which lists every system."""

from mini_platformer.game import GAME

__all__ = ["GAME"]
