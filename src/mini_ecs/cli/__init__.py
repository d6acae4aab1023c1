"""The `mini-ecs` command, and the types through which a game joins it."""

from mini_ecs.cli._game import Game, Host, Launch, Session, Status
from mini_ecs.cli._main import main, run_game

__all__ = ["Game", "Host", "Launch", "Session", "Status", "main", "run_game"]
