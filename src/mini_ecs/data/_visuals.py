"""The `Visual` classes that saves can hold, though they have no plain form of their own."""

import sys
from collections.abc import Callable, Mapping
from importlib import import_module
from typing import Any, NamedTuple, TypeVar

from mini_ecs.world import Visual

V = TypeVar("V", bound=Visual)

# Starts the saved name of each, which keeps them apart from a game's own names.
PREFIX = "$"


class VisualForm(NamedTuple):
    """How one visual class is written in a save, and read from it."""

    name: str
    save: Callable[[Any], Any]
    load: Callable[[Any], object]


_FORMS: dict[type, VisualForm] = {}


def visual_forms() -> Mapping[type, VisualForm]:
    """Return every form. The kit's are loaded here, so that a sprite alone needs no pydantic."""
    if "mini_ecs.pygame" in sys.modules:
        import_module("mini_ecs.pygame.sprites._saving")
    return _FORMS


def register_visual(
    name: str, kind: type[V], save: Callable[[V], object], load: Callable[[Any], V]
) -> None:
    """Teach every `SaveFormat` to hold a visual class.

    Args:
        name: What saves call it. It must never change.
        kind: The class.
        save: Returns a component's JSON data, or None to leave that component out.
        load: Returns the component for such data, or raises `ValueError`.
    """
    for other, form in _FORMS.items():
        if form.name == PREFIX + name and other is not kind:
            raise ValueError(f"register_visual: {other.__name__} is called {name!r}. Use another.")
    _FORMS[kind] = VisualForm(PREFIX + name, save, load)
