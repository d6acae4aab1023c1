"""The inspector's one widget: a scrolling column of rows that can be clicked."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import pygame

from mini_ecs.pygame._text import PixelFont, draw_text

TEXT, DIM, HEADING, ALERT, ACCENT = "#e8e8f0", "#8c8ca4", "#ffd04a", "#ff7a6b", "#6be3c4"
BACKGROUND, BAR, HOVER = "#100e1c", "#33507c", "#35324e"
_TILE = "#242138"
_OPACITY = 232
_MARGIN = 4
_GRAPH_ROWS = 3


@dataclass(frozen=True, slots=True)
class Row:
    """A line of a panel. `bar` fills that share of it; `graph` holds heights from 0 to 1."""

    text: str = ""
    value: str = ""
    color: str = TEXT
    click: Callable[[], object] | None = None
    bar: float = 0.0
    graph: Sequence[float] | None = None
    tabs: Sequence[tuple[str, bool, Callable[[], object]]] = ()  # label, whether chosen, action


class Panel:
    """Draws rows, and remembers where, to tell what a click hits."""

    def __init__(self) -> None:
        self.area = pygame.Rect(0, 0, 0, 0)
        self.scroll = 0
        self._targets: list[tuple[pygame.Rect, Callable[[], object]]] = []

    def click(self, point: tuple[int, int]) -> None:
        for area, action in self._targets:
            if area.collidepoint(point):
                action()
                return

    def draw(
        self,
        surface: pygame.Surface,
        area: pygame.Rect,
        rows: Sequence[Row],
        scale: int,
        pointer: tuple[int, int],
    ) -> None:
        """Draw as many rows as fit in `area`, on a backdrop no taller than they are."""
        font = PixelFont(scale)
        step, margin = font.line_height + scale, _MARGIN * scale
        heights = [step * (1 if row.graph is None else _GRAPH_ROWS) for row in rows]
        hidden = -(-(sum(heights) + 2 * margin - area.height) // step)
        self.scroll = max(0, min(self.scroll, hidden, len(rows) - 1))
        self.area = area.clip(area.x, area.y, area.width, sum(heights) + 2 * margin)
        backdrop = pygame.Surface(self.area.size)
        backdrop.fill(BACKGROUND)
        backdrop.set_alpha(_OPACITY)
        surface.blit(backdrop, self.area)
        self._targets = []
        y = area.y + margin
        for row, height in zip(rows[self.scroll :], heights[self.scroll :], strict=True):
            line = pygame.Rect(area.x + margin, y, area.width - 2 * margin, height)
            if line.bottom > area.bottom:
                break
            if row.click is not None:
                self._targets.append((line, row.click))
                if line.collidepoint(pointer):
                    surface.fill(HOVER, line)
            for index, (label, chosen, action) in enumerate(row.tabs):
                across = line.width // len(row.tabs)
                tab = pygame.Rect(
                    line.x + index * across, y - 2 * scale, across - scale, step + 2 * scale
                )
                self._targets.append((tab, action))
                draw_button(surface, tab, label, font, chosen=chosen, pointer=pointer)
            _draw_row(surface, line, row, font)
            y += height
        if hidden > 0:
            top = area.y + area.height * self.scroll // len(rows)
            length = area.height * (len(rows) - hidden) // len(rows)
            surface.fill(DIM, (area.right - 2 * scale, top, 2 * scale, max(length, step)))


def draw_button(
    surface: pygame.Surface,
    area: pygame.Rect,
    label: str,
    font: PixelFont,
    *,
    chosen: bool,
    pointer: tuple[int, int],
) -> None:
    """Draw a label on a tile, which is lit if it is chosen or under the pointer."""
    surface.fill(BAR if chosen else HOVER if area.collidepoint(pointer) else _TILE, area)
    draw_text(
        surface,
        label,
        (area.centerx, area.centery + font.line_height // 9),
        TEXT,
        font=font,
        anchor="center",
    )


def _draw_row(surface: pygame.Surface, line: pygame.Rect, row: Row, font: PixelFont) -> None:
    if row.bar:
        surface.fill(BAR, (line.x, line.y, line.width * min(row.bar, 1), line.height - 1))
    if row.graph is not None:
        width = max(1, line.width // 120)
        for age, share in enumerate(reversed(row.graph[-(line.width // width) :])):
            height = max(1, round(min(share, 1) * (line.height - 2)))
            column = line.right - (age + 1) * width, line.bottom - 1 - height, width, height
            surface.fill(ALERT if share > 0.75 else BAR, column)
        surface.fill(DIM, (line.x, line.centery, line.width, 1))
    value = row.value
    while (
        value
        and font.size(value)[0] > line.width - min(font.size(row.text)[0], line.width // 2) - 4
    ):
        value = value[:-2] + "·" if len(value) > 2 else ""
    taken = draw_text(
        surface, value, line.move(0, 1).topright, row.color, font=font, anchor="topright"
    )
    text = row.text[:100]
    while text and font.size(text)[0] > line.width - taken.width - 4:
        text = text[:-3] + "·" if len(text) > 3 else ""
    draw_text(surface, text, line.move(0, 1).topleft, row.color, font=font)
