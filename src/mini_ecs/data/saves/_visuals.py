"""What saves can hold of the view, which the pygame layer teaches them."""

import sys
from collections.abc import Callable
from importlib import import_module
from typing import Any, NamedTuple

# Starts the saved name of each of the library's components, to keep it apart from a game's names.
PREFIX = "$"


class VisualForm(NamedTuple):
    """How one `Visual` class is written in a save, and read from it.

    Attributes:
        name: What saves call it, after the prefix. It must never change.
        record: The dataclass whose fields are saved. Those at their defaults are left out.
        fields: Returns those fields of a component.
        make: Returns a component, given the saved fields and those of the entity's decoration.
            It raises `ValueError` or `TypeError` if they make none.
    """

    name: str
    record: type
    fields: Callable[[Any], dict[str, Any]]
    make: Callable[[dict[str, Any], dict[str, Any]], object]


class ImageForm(NamedTuple):
    """How an image is written. `load` is also given what the game has in its place, or None."""

    save: Callable[[Any], dict[str, Any]]
    load: Callable[[Any, object], object]
    alike: Callable[[Any, Any], bool]


VISUAL_FORMS: dict[type, VisualForm] = {}
IMAGE_FORMS: dict[type, ImageForm] = {}


def load_forms() -> None:
    """Fill those in if the game draws. Doing so only now lets a sprite load without pydantic."""
    if "mini_ecs.pygame" in sys.modules:
        import_module("mini_ecs.pygame.sprites._saving")
