"""Drawing and wrapping text, in the built-in pixel font or any `pygame.font.Font`."""

import unicodedata
from dataclasses import dataclass
from functools import cache, lru_cache
from math import floor
from typing import TypeAlias

import pygame
from pygame.typing import ColorLike

from mini_ecs.pygame._anchors import HALVES, Anchor
from mini_ecs.pygame._glyphs import GLYPHS, HEIGHT, MISSING
from mini_ecs.pygame._wrapping import wrap

_LINE_HEIGHT = HEIGHT + 1


@dataclass(frozen=True)
class PixelFont:
    """The built-in font: printable ASCII and `←→↑↓♥▶·`, with capitals 7 pixels tall.

    Accented letters lose their accents, and other characters become boxes; for those, use a
    `pygame.font.Font`. It needs no file, no window and no `pygame.init`.

    Attributes:
        scale: Screen pixels for each of the font's.
    """

    scale: int = 1

    def __post_init__(self) -> None:
        if not (isinstance(self.scale, int) and self.scale > 0):
            raise ValueError(f"PixelFont: scale must be a whole number above 0, not {self.scale!r}")

    @property
    def line_height(self) -> int:
        """Pixels from the top of one line to the top of the next."""
        return _LINE_HEIGHT * self.scale

    def size(self, text: str) -> tuple[int, int]:
        """The width and height that `text` takes, without a shadow."""
        lines = text.split("\n")
        return max(map(_width, lines)) * self.scale, len(lines) * self.line_height - self.scale

    def render(self, text: str, color: ColorLike = "white") -> pygame.Surface:
        """`text` on a new, transparent surface, as for a `Sprite`."""
        return _picture(text, int(pygame.Color(color)), self.scale, 0).copy()

    def draw(
        self,
        surface: pygame.Surface,
        text: str,
        at: tuple[float, float],
        color: ColorLike = "white",
        *,
        anchor: Anchor = "topleft",
        shadow: ColorLike | None = None,
        width: int | None = None,
    ) -> pygame.Rect:
        """Short for `draw_text` with this font."""
        return draw_text(
            surface, text, at, color, font=self, anchor=anchor, shadow=shadow, width=width
        )


Font: TypeAlias = PixelFont | pygame.font.Font


def draw_text(
    surface: pygame.Surface,
    text: str,
    at: tuple[float, float],
    color: ColorLike = "white",
    *,
    font: Font | None = None,
    anchor: Anchor = "topleft",
    shadow: ColorLike | None = None,
    width: int | None = None,
) -> pygame.Rect:
    """Draw one or more lines of text.

    Args:
        surface: What to draw on.
        text: The text. Its lines, split at `\\n`, line up on the anchor's side.
        at: Where the anchor goes.
        color: The text's colour.
        font: A `PixelFont` or a `pygame.font.Font`. By default, the smallest `PixelFont`.
        anchor: Which point of the text goes at `at`, named as on a `pygame.Rect`.
        shadow: The colour of a drop shadow, which keeps text legible over scenery.
        width: Wrap lines to this many pixels, as `wrap_text` does.

    Returns:
        The area that the text takes, without its shadow.

    Example:
        >>> import pygame
        >>> from mini_ecs.pygame import draw_text
        >>> screen = pygame.Surface((320, 180))
        >>> draw_text(screen, "Paused", (160, 40), "gold", anchor="midtop").midtop
        (160, 40)
    """
    font = font or PixelFont()
    if width is not None:
        text = "\n".join(wrap_text(text, width, font))
    if anchor not in HALVES:
        raise ValueError(f"draw_text: anchor {anchor!r} is none of {', '.join(HALVES)}")
    across, down = HALVES[anchor]
    picture = _render(font, text, color, across)
    area = picture.get_rect()
    area.topleft = floor(at[0]) - area.w * across // 2, floor(at[1]) - area.h * down // 2
    if shadow is not None:
        offset = stroke_width(font)
        surface.blit(_render(font, text, shadow, across), area.move(offset, offset))
    surface.blit(picture, area)
    return area


def wrap_text(text: str, width: int, font: Font | None = None) -> list[str]:
    """Split text into lines that fit a width.

    Lines break at `\\n`, at spaces, after hyphens, and between Chinese or Japanese characters, but
    not before closing punctuation. A word wider than a whole line is cut.

    Thai and Khmer need a zero-width space (U+200B) between words.

    Args:
        text: The text.
        width: The most pixels that a line may take.
        font: The font to measure in. By default, the smallest `PixelFont`.

    Raises:
        ValueError: The width is not above 0.

    Example:
        >>> from mini_ecs.pygame import wrap_text
        >>> wrap_text("It is dark, and you hear wings.", 80)
        ['It is dark, and', 'you hear wings.']
    """
    if not width > 0:
        raise ValueError(f"wrap_text: width must be a number of pixels above 0, not {width!r}")
    if isinstance(font, pygame.font.Font):  # Not cached, since its sizes can change.
        return list(wrap(text, lambda line: font.size(line)[0] <= width))
    return list(_wrap_pixels(text, width // (font.scale if font else 1)))


def line_height(font: Font) -> int:
    """Return the pixels from the top of one line to the top of the next."""
    return font.get_linesize() if isinstance(font, pygame.font.Font) else font.line_height


def stroke_width(font: Font) -> int:
    """Return about how thick the font's strokes are, to size a shadow or a cursor."""
    return max(1, font.get_height() // 20) if isinstance(font, pygame.font.Font) else font.scale


@lru_cache(maxsize=128)
def _wrap_pixels(text: str, width: int) -> tuple[str, ...]:
    return wrap(text, lambda line: _width(line) <= width)


def _render(font: Font, text: str, color: ColorLike, align: int) -> pygame.Surface:
    if not isinstance(font, pygame.font.Font):
        return _picture(text, int(pygame.Color(color)), font.scale, align)
    lines = [line.expandtabs(4).rstrip("\r") for line in text.split("\n")]
    # SDL_ttf refuses text of no width, such as a lone zero-width space.
    blank = pygame.Surface((0, font.get_height()), pygame.SRCALPHA, 32)
    rows = [font.render(line, True, color) if font.size(line)[0] else blank for line in lines]
    if len(rows) == 1:
        return rows[0]
    width, step = max(row.get_width() for row in rows), font.get_linesize()
    height = step * (len(rows) - 1) + rows[-1].get_height()
    picture = pygame.Surface((width, height), pygame.SRCALPHA, 32)
    for index, row in enumerate(rows):
        picture.blit(row, ((width - row.get_width()) * align // 2, index * step))
    return picture


@lru_cache(maxsize=512)  # Enough for several screens of labels, and a bound on memory.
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


@lru_cache(maxsize=512)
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
