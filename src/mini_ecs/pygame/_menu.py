"""A column of choices."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field
from enum import Enum
from typing import NewType, TypeAlias

import pygame
from pygame.typing import ColorLike

from mini_ecs.loop._internal import view_of
from mini_ecs.pygame._text import Font, PixelFont, draw_text, line_height
from mini_ecs.systems import Input
from mini_ecs.systems._internal import action_name, pressed_among, require_action

_MARKER = "▶"

# A menu keeps its actions by name, since a save cannot hold a member of just any enum.
ActionName = NewType("ActionName", str)
Actions: TypeAlias = Enum | Sequence[Enum] | tuple[ActionName, ...]
Pick: TypeAlias = Callable[[], object]


@dataclass(eq=False)
class Menu:
    """A column of choices. It reads the game's own actions, so keys, pads and the mouse all work.

    A menu of labels alone, in a `PixelFont`, is plain data: as a component or in a system's field
    it rewinds and saves.

    Over a running game, fixed phases still see `up`, `down` and clicks outside the menu.

    Attributes:
        items: The labels, or each label with what to call when it is picked: as a dict, or as a
            list of pairs, in which labels may repeat.
        center: The middle of the menu on the screen.
        up: The action, or a list of actions, that moves the selection up, wrapping round.
        down: Those that move it down.
        confirm: Those that pick the selected item.
        click: Those that pick the item under the pointer. Without any, the mouse is ignored.
        font: A `PixelFont` or a `pygame.font.Font`. By default, the smallest `PixelFont`.
        exclusive: Whether, in a frame phase, the key or click that picks an item is kept from the
            fixed phases, so that clicking "Resume" does not also fire.
        index: The place of the selected item, from 0.
    """

    items: Mapping[str, Pick] | Sequence[str | tuple[str, Pick]]
    center: tuple[int, int]
    _: KW_ONLY
    up: Actions
    down: Actions
    confirm: Actions
    click: Actions | None = None
    font: Font | None = None
    exclusive: bool = True
    index: int = 0
    _pointer: tuple[float, float] | None = field(init=False, repr=False)

    def __post_init__(self) -> None:
        if not self.items or isinstance(self.items, str):
            raise ValueError(f"Menu: items must list at least one label, not be {self.items!r}")
        self.items = self._entries()
        for item in self.items:
            match item:
                case str():
                    pass
                case (str(), pick) if callable(pick):
                    pass
                case _:
                    raise TypeError(f"Menu: {item!r} is no label, nor a label and a function")
        self.up, self.down, self.confirm = _names(self.up), _names(self.down), _names(self.confirm)
        self.click = _names(self.click)
        self.index = self._index_of("Menu.index", self.index)
        self._pointer = None

    @property
    def selected(self) -> str:
        """The label of the selected item. Set it to select the first item that has a label."""
        return self._labels()[self.index]

    @selected.setter
    def selected(self, label: str) -> None:
        if label != self.selected:
            self.index = self._index_of("Menu.selected", label)

    @property
    def area(self) -> pygame.Rect:
        """The part of the screen that the menu covers, as for a panel behind it."""
        rows = self._rows()
        return rows[0].union(rows[-1])

    def area_of(self, label: str | int) -> pygame.Rect:
        """Return the part of the screen that one item covers, as for an icon or a value beside it.

        Raises:
            ValueError: If no item has that label, or that index.
        """
        return self._rows()[self._index_of("Menu.area_of", label)]

    def update(self, input: Input) -> bool:
        """Move the selection by `ctx.input`, and return whether the selected item was picked.

        A picked item's function is called, if it has one.
        """
        up, down, confirms, clicks = (
            pressed_among(input, _names(actions))
            for actions in (self.up, self.down, self.confirm, self.click)
        )
        self.index = (self.index + bool(down) - bool(up)) % len(self.items)
        if self.click:
            # Only a pointer that moves or clicks selects, or it would undo what the keys select.
            if clicks or self._pointer not in (None, input.pointer):
                rows = enumerate(self._rows())
                self.index = next((i for i, r in rows if r.collidepoint(input.pointer)), self.index)
            self._pointer = input.pointer
        picks = [action for action in (*confirms, *clicks) if self._picks(action, input.pointer)]
        if self.exclusive and (view := view_of(input)):
            view.claims.append(self._picks)
            for action in picks:
                view.take_press(action)
        if picks and not isinstance(item := self._entries()[self.index], str):
            item[1]()
        return bool(picks)

    def draw(
        self,
        surface: pygame.Surface,
        color: ColorLike = "gray70",
        highlight: ColorLike = "white",
        *,
        shadow: ColorLike | None = None,
    ) -> None:
        """Draw the labels, the selected one in `highlight` and with a marker beside it."""
        font, rows = self.font, self._rows()
        for index, (label, row) in enumerate(zip(self._labels(), rows, strict=True)):
            ink = highlight if index == self.index else color
            draw_text(surface, label, row.center, ink, font=font, anchor="center", shadow=shadow)
        (x, y), half = rows[self.index].midleft, rows[self.index].height // 5
        if isinstance(font, pygame.font.Font):  # Most font files lack the marker's character.
            pygame.draw.polygon(surface, highlight, [(x, y - half), (x + half, y), (x, y + half)])
        else:
            draw_text(
                surface, _MARKER, (x, y), highlight, font=font, anchor="midleft", shadow=shadow
            )

    def _picks(self, action: Enum, pointer: tuple[float, float]) -> bool:
        """Whether an action picks an item while the pointer is there."""
        name = action_name(action)
        clicks = name in _names(self.click) and self.area.collidepoint(pointer)
        return clicks or name in _names(self.confirm)

    def _entries(self) -> list[str | tuple[str, Pick]]:
        return list(self.items.items() if isinstance(self.items, Mapping) else self.items)

    def _labels(self) -> list[str]:
        return [item if isinstance(item, str) else item[0] for item in self.items]

    def _index_of(self, operation: str, item: str | int) -> int:
        labels = self._labels()
        if item not in (*labels, *range(len(labels))):
            raise ValueError(f"{operation}: {item!r} is not one of {labels}, nor an index of one")
        return labels.index(item) if isinstance(item, str) else item

    def _rows(self) -> list[pygame.Rect]:
        # Rows are 1.5 times as tall as their text, with room for the marker on either side.
        font, labels = self.font or PixelFont(), self._labels()
        height = line_height(font) * 3 // 2
        width = max(font.size(label)[0] for label in labels) + 2 * height
        left, top = self.center[0] - width // 2, self.center[1] - height * len(labels) // 2
        return [pygame.Rect(left, top + i * height, width, height) for i in range(len(labels))]


def _names(actions: Actions | None) -> tuple[ActionName, ...]:
    names = []
    for action in [actions] if isinstance(actions, Enum | str) else actions or ():
        if isinstance(action, Enum) or "." not in str(action):
            require_action("Menu", action)
        names.append(ActionName(action_name(action) if isinstance(action, Enum) else action))
    return tuple(names)
