"""What the inspector asks of a timeline, which the game's runner supplies."""

from collections.abc import Iterable
from typing import Protocol

import pygame

from mini_ecs.loop import Loop
from mini_ecs.loop._internal import Edit
from mini_ecs.pygame._panel import Row
from mini_ecs.pygame.inspector._shapes import View


class Tool(Protocol):
    """A bar under the game, and messages over it. Sizes are in the font's pixels."""

    bar_height: int

    @property
    def has_message(self) -> bool:
        """Whether it has something to show even while the inspector is closed."""

    def drives(self, loop: Loop) -> bool:
        """Whether pausing and stepping this loop are its job."""

    def handle(self, event: pygame.event.Event) -> bool:
        """Act on an event, and return whether it was the tool's."""

    def edit(self, loop: Loop, change: Edit) -> None:
        """Make a change to the state, and keep it in the run's past."""

    def field_rows(self, loop: Loop) -> Iterable[Row]:
        """Return what it knows of the picked field."""

    def draw_bar(
        self,
        loop: Loop,
        surface: pygame.Surface,
        area: pygame.Rect,
        scale: int,
        pointer: tuple[int, int],
    ) -> None:
        """Draw the bar."""

    def draw_trail(self, loop: Loop, picture: pygame.Surface, view: View, scale: int) -> None:
        """Draw over the subsurface that shows the game."""

    def draw_message(self, surface: pygame.Surface, area: pygame.Rect, scale: int) -> None:
        """Draw its message, if it has one."""
