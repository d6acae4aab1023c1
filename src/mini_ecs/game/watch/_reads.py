"""Noting the files that a game's own code reads, so that they are watched wherever they are."""

import os
import sys
import sysconfig
from abc import ABC
from collections.abc import Callable
from contextlib import suppress
from functools import wraps
from importlib import import_module
from pathlib import Path
from traceback import walk_stack
from typing import Any

import pygame

from mini_ecs._paths import located
from mini_ecs.game.watch._messages import is_the_games

# What these open, they open for themselves.
_NOT_FOR_THE_GAME = (str(Path(__file__).parents[2]) + os.sep, "<frozen importlib")
_INSTALLED = tuple(sysconfig.get_path(name) for name in ("stdlib", "purelib", "platlib"))
# All that reads a file in pygame, where SDL opens it and so Python hears nothing of it.
_LOADERS = {
    "pygame.image": ("load", "load_animation", "load_basic", "load_extended", "load_sized_svg"),
    "pygame.mixer": ("Sound",),
    "pygame.mixer_music": ("get_metadata", "load", "queue"),
    "pygame.font": ("Font",),
    "pygame.freetype": ("Font",),
}


def note_reads() -> bool:
    """From now on, add to `located` what the game opens. Return whether that begins only now."""
    if hasattr(pygame.image.load, "__wrapped__"):
        return False
    sys.addaudithook(_on_audit)
    for module_name, names in _LOADERS.items():
        with suppress(ImportError):  # A build of pygame may lack sound or fonts.
            module = import_module(module_name)
            for name in vars(module).keys() & names:
                load = getattr(module, name)
                noting = _noting_class(load) if isinstance(load, type) else _noting(load)
                for holder in (module, pygame):
                    if getattr(holder, name, None) is load:
                        setattr(holder, name, noting)
    return True


def _noting(load: Callable[..., object]) -> Callable[..., object]:
    @wraps(load)
    def noting(*arguments: Any, **options: Any) -> object:
        for each in (*arguments, *options.values()):
            _note(each)
        return load(*arguments, **options)

    return noting


def _noting_class(real: Any) -> object:
    """Return a subclass that notes its file. pygame's own instances count as its instances too."""

    class StandIn(real, ABC):  # type: ignore[misc]
        __init__ = _noting(real.__init__)

        @classmethod
        def __subclasshook__(cls, other: type) -> Any:
            return issubclass(other, real) if cls is StandIn else NotImplemented

    StandIn.__module__ = real.__module__
    StandIn.__name__ = StandIn.__qualname__ = real.__name__
    return StandIn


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
