"""The `mini-ecs` command, and the types through which a game joins it."""

from mini_ecs.cli._game import Game, Launch, Session, Status
from mini_ecs.cli._main import main

__all__ = ["Game", "Launch", "Session", "Status", "main"]
