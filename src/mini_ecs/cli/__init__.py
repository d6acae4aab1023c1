"""The `mini-ecs` command."""

from mini_ecs.cli._main import main

__all__ = ["main"]
