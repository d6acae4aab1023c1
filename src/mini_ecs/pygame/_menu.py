"""A column of choices."""

from collections.abc import Callable, Mapping
from enum import Enum

import pygame
from pygame.typing import ColorLike

from mini_ecs.loop._internal import claim_presses, take_press
from mini_ecs.pygame._text import Font, PixelFont, draw_text, line_height
from mini_ecs.systems import Input

_MARKER = "▶"


class Menu:
    """A column of choices. It reads the game's own actions, so keys, pads and the mouse all work.

    Args:
        items: Each label, and what to call when it is picked.
        center: The middle of the menu on the screen.
        up: The action that moves the selection up, wrapping round.
        down: The action that moves it down.
        confirm: The action that picks the selected item.
        click: The action that picks the item under the pointer. Without one, the mouse is ignored.
        font: A `PixelFont` or a `pygame.font.Font`. By default, the smallest `PixelFont`.
        exclusive: Whether the key or click that picks an item is kept from the fixed phases, so
            that clicking "Resume" does not also fire. By default, every phase sees every press.
    """

    def __init__(
        self,
        items: Mapping[str, Callable[[], object]],
        center: tuple[int, int],
        *,
        up: Enum,
        down: Enum,
        confirm: Enum,
        click: Enum | None = None,
        font: Font | None = None,
        exclusive: bool = False,
    ) -> None:
        if not items:
            raise ValueError("Menu: items is empty; give it at least one label and its function")
        for label, pick in items.items():
            if not callable(pick):
                raise TypeError(f"Menu: {label!r} needs a function to call, not {pick!r}")
        self._items = dict(items)
        self._up, self._down, self._confirm, self._click = up, down, confirm, click
        self._font = font or PixelFont()
        self._exclusive = exclusive
        self._labels = list(items)
        self._index = 0
        self._pointer: tuple[float, float] | None = None
        # Rows are 1.5 times as tall as their text, with room for the marker on either side.
        height = line_height(self._font) * 3 // 2
        width = max(self._font.size(label)[0] for label in items) + 2 * height
        left, top = center[0] - width // 2, center[1] - height * len(items) // 2
        self._rows = [pygame.Rect(left, top + i * height, width, height) for i in range(len(items))]

    @property
    def selected(self) -> str:
        """The label of the selected item. Set it to select another."""
        return self._labels[self._index]

    @selected.setter
    def selected(self, label: str) -> None:
        if label not in self._items:
            raise ValueError(f"Menu.selected: {label!r} is not one of {self._labels}")
        self._index = self._labels.index(label)

    @property
    def area(self) -> pygame.Rect:
        """The part of the screen that the menu covers, as for a panel behind it."""
        return self._rows[0].union(self._rows[-1])

    def area_of(self, label: str) -> pygame.Rect:
        """Return the part of the screen that one item covers, as for an icon or a value beside it.

        Raises:
            ValueError: If no item has that label.
        """
        if label not in self._items:
            raise ValueError(f"Menu.area_of: {label!r} is not one of {self._labels}")
        return self._rows[self._labels.index(label)].copy()

    def update(self, input: Input) -> None:
        """Move the selection and call what is picked. Pass `ctx.input`, from a frame phase."""
        step = input.pressed(self._down) - input.pressed(self._up)
        self._index = (self._index + step) % len(self._labels)
        if self._click is not None:
            # Only a pointer that moves or clicks selects, or it would undo what the keys select.
            moved = self._pointer not in (None, input.pointer)
            self._pointer = input.pointer
            clicked = input.pressed(self._click)
            for index, row in enumerate(self._rows):
                if (moved or clicked) and row.collidepoint(input.pointer):
                    self._index = index
        picks = list(filter(input.pressed, self._picking(input.pointer)))
        if self._exclusive:
            for action in picks:
                take_press(input, action)
            claim_presses(input, self._picking)
        if picks:
            self._items[self.selected]()

    def _picking(self, pointer: tuple[float, float]) -> list[Enum]:
        """Return the actions that pick an item while the pointer is there."""
        if self._click is not None and self.area.collidepoint(pointer):
            return [self._confirm, self._click]
        return [self._confirm]

    def draw(
        self,
        surface: pygame.Surface,
        color: ColorLike = "gray70",
        highlight: ColorLike = "white",
        *,
        shadow: ColorLike | None = None,
    ) -> None:
        """Draw the labels, the selected one in `highlight` and with a marker beside it."""
        for label, row in zip(self._labels, self._rows, strict=True):
            ink = highlight if label == self.selected else color
            font = self._font
            draw_text(surface, label, row.center, ink, font=font, anchor="center", shadow=shadow)
            if label != self.selected:
                continue
            if isinstance(font, pygame.font.Font):  # Most font files lack the marker's character.
                (x, y), half = row.midleft, row.height // 5
                pygame.draw.polygon(surface, ink, [(x, y - half), (x + half, y), (x, y + half)])
            else:
                font.draw(surface, _MARKER, row.midleft, ink, anchor="midleft", shadow=shadow)
