"""Text on a band across the screen, such as a line of news."""

from collections.abc import Iterable

import pygame

from mini_ecs.game._messages import say
from mini_ecs.pygame import PixelFont, draw_text, wrap_text

_SECONDS = 2
_LETTERS_A_SECOND = 20  # a slow reader's

Line = tuple[str, str]  # text and colour


class Banner:
    """Shows the latest message for long enough to read it."""

    def __init__(self) -> None:
        self._text = ""
        self._seconds = 0.0

    def tell(self, message: str) -> None:
        """Show a message, and print it."""
        say(message)
        self._text, self._seconds = message, _SECONDS + len(message) / _LETTERS_A_SECOND

    def advance(self, seconds: float) -> None:
        self._seconds -= seconds

    def draw(self, screen: pygame.Surface) -> None:
        if self._seconds > 0:
            draw_banner(screen, self._text, "#33507c")


def draw_banner(screen: pygame.Surface, text: str, color: str) -> None:
    """Draw a message along the bottom of the screen."""
    draw_band(screen, screen.get_rect(), [(text, "white")], color)


def draw_band(
    surface: pygame.Surface,
    area: pygame.Rect,
    lines: Iterable[Line],
    background: str,
    scale: int = 1,
    *,
    at_top: bool = False,
) -> pygame.Rect:
    """Draw what fits of some wrapped lines along the bottom of an area, and return their band."""
    font, side, above = PixelFont(scale), 4 * scale, 3 * scale
    rows = []
    for text, color in lines:
        indent = side + font.size(text.removesuffix(text.lstrip()))[0]
        width = max(area.width - indent - side, 60 * scale)
        rows += [(part, indent, color) for part in wrap_text(text.strip(), width, font)]
    rows = rows[: max(1, (area.height - 2 * above) // font.line_height)]
    height = len(rows) * font.line_height - scale + 2 * above
    band = pygame.Rect(area.x, area.top if at_top else area.bottom - height, area.width, height)
    surface.fill(background, band)
    for row, (text, indent, color) in enumerate(rows):
        at = band.x + indent, band.y + above + row * font.line_height
        draw_text(surface, text, at, color, font=font)
    return band
