"""The one palette, and a picture whose pixels are its letters."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path
from textwrap import dedent

import pygame

PALETTE = {
    "k": "#1b1528", "n": "#2b2450", "N": "#433a78", "v": "#6a56a0", "V": "#9d84c8",  # night
    "p": "#7c3563", "P": "#c4557a", "q": "#f29a9a", "e": "#ffc78f", "c": "#fff1cf",  # dusk
    "R": "#922a43", "r": "#dc3f45", "O": "#bd4f28", "o": "#f2812f",  # fire
    "Y": "#e9a23b", "y": "#ffd04a",  # gold
    "d": "#402734", "B": "#633a3a", "b": "#94583e", "t": "#c98d5a",  # earth
    "f": "#22564f", "G": "#2f8553", "g": "#62b84c", "l": "#b5e05a",  # leaves
    "T": "#3a8683", "A": "#54aaa0", "a": "#86cfc0",  # distance
    "u": "#3b6bbf", "S": "#6ab4ec", "s": "#9bd8f4", "i": "#d3f0f7", "w": "#ffffff",  # sky
    "z": "#4e5278", "M": "#7c83a6", "m": "#b4bcd4",  # stone
}  # fmt: skip

_SIDES = ((1, 0), (-1, 0), (0, 1), (0, -1))


class Canvas:
    """A small picture. What is drawn outside is cut off, or comes round again if it wraps."""

    def __init__(self, width: int, height: int, *, wraps: bool = False) -> None:
        self.width, self.height, self.wraps = width, height, wraps
        self.pixels: dict[tuple[int, int], str] = {}

    def dot(self, x: int, y: int, colour: str) -> None:
        x = x % self.width if self.wraps else x
        if 0 <= x < self.width and 0 <= y < self.height:
            self.pixels[x, y] = colour

    def rect(self, x: int, y: int, width: int, height: int, colour: str) -> Canvas:
        for row in range(y, y + height):
            for column in range(x, x + width):
                self.dot(column, row, colour)
        return self

    def oval(self, x: float, y: float, across: float, down: float, colour: str) -> Canvas:
        """Fill an ellipse, given its centre and its two radii."""
        for row in range(int(y - down) - 1, int(y + down) + 2):
            for column in range(int(x - across) - 1, int(x + across) + 2):
                if ((column + 0.5 - x) / across) ** 2 + ((row + 0.5 - y) / down) ** 2 <= 1:
                    self.dot(column, row, colour)
        return self

    def paste(self, other: Canvas, x: int = 0, y: int = 0) -> Canvas:
        for (column, row), colour in other.pixels.items():
            self.dot(x + column, y + row, colour)
        return self

    def outlined(self, colour: str = "k") -> Canvas:
        result = Canvas(self.width, self.height)
        for x, y in self.pixels:
            for dx, dy in _SIDES:
                result.dot(x + dx, y + dy, colour)
        return result.paste(self)

    def recoloured(self, old: str, new: str) -> Canvas:
        """Swap each letter of `old` for the one at the same place in `new`."""
        table = str.maketrans(old, new)
        result = Canvas(self.width, self.height)
        result.pixels = {at: colour.translate(table) for at, colour in self.pixels.items()}
        return result

    def cut(self, x: int, y: int, width: int, height: int) -> Canvas:
        return Canvas(width, height).paste(self, -x, -y)

    def save(self, path: Path, palette: dict[str, str] = PALETTE) -> None:
        surface = pygame.Surface((self.width, self.height), pygame.SRCALPHA)
        for at, colour in self.pixels.items():
            surface.set_at(at, palette[colour])
        path.parent.mkdir(parents=True, exist_ok=True)
        pygame.image.save(surface, path)


def sketch(text: str) -> Canvas:
    """Read a picture from rows of palette letters; a dot is clear."""
    rows = dedent(text).split()
    canvas = Canvas(max(map(len, rows)), len(rows))
    for y, row in enumerate(rows):
        for x, colour in enumerate(row):
            if colour != ".":
                canvas.dot(x, y, colour)
    return canvas


def window_icon(picture: Canvas) -> Canvas:
    """Centre a picture in a square of 96 pixels, enlarged so that a desktop does not blur it."""
    xs, ys = zip(*picture.pixels, strict=True)
    scale = 96 // (max(max(xs) - min(xs), max(ys) - min(ys)) + 1)
    left, top = (48 - (min(each) + max(each) + 1) * scale // 2 for each in (xs, ys))
    result = Canvas(96, 96)
    for (x, y), colour in picture.pixels.items():
        result.rect(left + x * scale, top + y * scale, scale, scale, colour)
    return result


def sheet(frames: Sequence[Canvas], columns: int | None = None) -> Canvas:
    """Lay frames of one size out in rows; in one row unless `columns` is given."""
    columns = columns or len(frames)
    width, height = frames[0].width, frames[0].height
    result = Canvas(width * columns, height * -(-len(frames) // columns))
    for number, frame in enumerate(frames):
        result.paste(frame, number % columns * width, number // columns * height)
    return result
