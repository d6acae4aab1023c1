"""Text that stays sharp on a small screen."""

import unicodedata
from functools import cache, lru_cache
from math import floor
from typing import Literal

import pygame
from pygame.typing import ColorLike

from mini_ecs.pygame._glyphs import GLYPHS, HEIGHT, MISSING

Anchor = Literal[
    "topleft",
    "midtop",
    "topright",
    "midleft",
    "center",
    "midright",
    "bottomleft",
    "midbottom",
    "bottomright",
]

# Each anchor's place across and down the text, in halves.
_HALVES: dict[Anchor, tuple[int, int]] = {
    "topleft": (0, 0),
    "midtop": (1, 0),
    "topright": (2, 0),
    "midleft": (0, 1),
    "center": (1, 1),
    "midright": (2, 1),
    "bottomleft": (0, 2),
    "midbottom": (1, 2),
    "bottomright": (2, 2),
}
_LINE_HEIGHT = HEIGHT + 1


class PixelFont:
    """The built-in font: printable ASCII and `←→↑↓♥▶·`, with capitals 7 pixels tall.

    Accented letters lose their accents, and other characters become boxes; for those, use
    `pygame.font`. It needs no file, no window and no `pygame.init`.

    Args:
        scale: Screen pixels for each of the font's.
    """

    def __init__(self, scale: int = 1) -> None:
        if not (isinstance(scale, int) and scale > 0):
            raise ValueError(f"PixelFont: scale must be a whole number above 0, not {scale!r}")
        self._scale = scale

    @property
    def line_height(self) -> int:
        """Pixels from the top of one line to the top of the next."""
        return _LINE_HEIGHT * self._scale

    def size(self, text: str) -> tuple[int, int]:
        """The width and height that `text` takes, without a shadow."""
        lines = text.split("\n")
        return max(map(_width, lines)) * self._scale, len(lines) * self.line_height - self._scale

    def render(self, text: str, color: ColorLike = "white") -> pygame.Surface:
        """`text` on a new, transparent surface, as for a `Sprite`."""
        return _picture(text, int(pygame.Color(color)), self._scale, 0).copy()

    def draw(
        self,
        surface: pygame.Surface,
        text: str,
        at: tuple[float, float],
        color: ColorLike = "white",
        *,
        anchor: Anchor = "topleft",
        shadow: ColorLike | None = None,
    ) -> pygame.Rect:
        """Draw `text` with its `anchor` at a point, and return the area it takes.

        Lines, split at `\\n`, line up on the anchor's side. A `shadow` colour keeps text legible
        over scenery. Recent texts are remembered, so drawing one again is a single blit.
        """
        if anchor not in _HALVES:
            raise ValueError(f"PixelFont.draw: anchor {anchor!r} is none of {', '.join(_HALVES)}")
        across, down = _HALVES[anchor]
        picture = _picture(text, int(pygame.Color(color)), self._scale, across)
        area = picture.get_rect()
        area.topleft = floor(at[0]) - area.w * across // 2, floor(at[1]) - area.h * down // 2
        if shadow is not None:
            dark = _picture(text, int(pygame.Color(shadow)), self._scale, across)
            surface.blit(dark, area.move(self._scale, self._scale))
        surface.blit(picture, area)
        return area


@lru_cache(maxsize=512)  # Several screens full of labels, yet a ticking timer cannot pile up.
def _picture(text: str, color: int, scale: int, align: int) -> pygame.Surface:
    lines = text.split("\n")
    width = max(map(_width, lines))
    picture = pygame.Surface((width, len(lines) * _LINE_HEIGHT - 1), pygame.SRCALPHA, 32)
    for row, line in enumerate(lines):
        x = (width - _width(line)) * align // 2
        for letter in _letters(line):
            picture.blit(letter, (x, row * _LINE_HEIGHT))
            x += letter.get_width() + 1
    picture.fill(pygame.Color(color), special_flags=pygame.BLEND_RGBA_MULT)
    return pygame.transform.scale_by(picture, scale)


def _width(line: str) -> int:
    return max(0, sum(letter.get_width() + 1 for letter in _letters(line)) - 1)


def _letters(line: str) -> list[pygame.Surface]:
    return [
        _letter(GLYPHS.get(character, MISSING))
        for character in unicodedata.normalize("NFKD", line.expandtabs(4).rstrip("\r"))
        if not unicodedata.combining(character)
    ]


@cache
def _letter(glyph: str) -> pygame.Surface:
    rows = glyph.split()
    letter = pygame.Surface((len(rows[0]), HEIGHT), pygame.SRCALPHA, 32)
    for y, row in enumerate(rows):
        for x, pixel in enumerate(row):
            if pixel == "#":
                letter.set_at((x, y), "white")
    return letter
