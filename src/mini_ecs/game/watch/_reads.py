"""Noting the files that a game's own code reads, so that they are watched wherever they are."""

import os
import sys
import sysconfig
from collections.abc import Callable
from functools import wraps
from pathlib import Path
from traceback import walk_stack
from typing import Any

import pygame

from mini_ecs._paths import located
from mini_ecs.game.watch._messages import is_the_games

# What these open, they open for themselves.
_NOT_FOR_THE_GAME = (str(Path(__file__).parents[2]) + os.sep, "<frozen importlib")
_INSTALLED = tuple(sysconfig.get_path(name) for name in ("stdlib", "purelib", "platlib"))


def note_reads() -> None:
    """From now on, add to `located` what the game opens, itself or through pygame's loaders."""
    if hasattr(pygame.image.load, "__wrapped__"):
        return
    sys.addaudithook(_on_audit)
    # SDL opens these files, so Python hears nothing of it.
    for module, name in ((pygame.image, "load"), (pygame.mixer.music, "load")):
        setattr(module, name, _noting(getattr(module, name)))


def _noting(load: Callable[..., object]) -> Callable[..., object]:
    @wraps(load)
    def noting(*arguments: Any, **options: Any) -> object:
        for file in (*arguments, *options.values())[:1]:
            _note(file)
        return load(*arguments, **options)

    return noting


def _on_audit(event: str, details: tuple[Any, ...]) -> None:
    if event == "open" and not details[2] & os.O_WRONLY:
        _note(details[0])


def _note(file: object) -> None:
    if not isinstance(file, str | os.PathLike) or "\0" in (name := os.fsdecode(file)):
        return
    for frame, _ in walk_stack(sys._getframe(2)):
        code = frame.f_code.co_filename
        if code.startswith(_NOT_FOR_THE_GAME):
            return
        if is_the_games(code) and not code.startswith(_INSTALLED):
            if os.path.isfile(name) or not os.path.exists(name):  # and so no device
                located.add(Path(name).absolute())
            return
