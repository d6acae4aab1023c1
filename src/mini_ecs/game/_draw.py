"""The tag of a game's drawing systems."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

from mini_ecs.systems import Late, ReadOnly

if TYPE_CHECKING:
    import pygame

    from mini_ecs.pygame import Bindings


@dataclass
class Draw(Late, ReadOnly):
    """The phase that draws, last in each frame. `Launch.loop` puts it in the place of `Late`.

    For more static data, such as a camera, derive a dataclass from it.

    Attributes:
        screen: The surface to draw on.
        bindings: The controls in use, for hints.
    """

    screen: "pygame.Surface"
    bindings: "Bindings"
