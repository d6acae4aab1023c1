"""A whole game: how it describes itself, and how it is run. Importing this loads no pygame."""

from mini_ecs.game._button import Button
from mini_ecs.game._command import run_game
from mini_ecs.game._draw import Draw
from mini_ecs.game._game import Game, Host, Launch, Session, Status
from mini_ecs.game._save_slot import SaveSlot

__all__ = ["Button", "Draw", "Game", "Host", "Launch", "SaveSlot", "Session", "Status", "run_game"]
