"""The pixel arithmetic of drawing a map, rounded the way Tiled's own painter rounds it.

Pixels are arrays of rows, columns and RGBA, with the colour premultiplied by alpha.
"""

from dataclasses import dataclass
from typing import TypeAlias

import numpy as np
import pygame
from numpy.typing import NDArray

Pixels: TypeAlias = NDArray[np.uint8]
# The same, but with the fractions that scaling leaves, which are only rounded once blended.
FinePixels: TypeAlias = NDArray[np.float32]
Color: TypeAlias = tuple[int, int, int, int]


@dataclass(frozen=True, slots=True)
class Placement:
    """Where a picture goes: its middle, and the map vectors of one step right and one step down."""

    x: float
    y: float
    right: tuple[float, float]
    down: tuple[float, float]


def premultiplied(surface: pygame.Surface, color_key: Color | None = None) -> Pixels:
    """Return the pixels of a surface in any format."""
    # Blitting applies a palette's transparency, and needs no display as `convert_alpha` would.
    rgba = pygame.Surface(surface.get_size(), pygame.SRCALPHA, 32)
    rgba.blit(surface, (0, 0))
    pixels = np.frombuffer(pygame.image.tobytes(rgba, "RGBA"), np.uint8)
    pixels = pixels.reshape(rgba.height, rgba.width, 4).copy()
    if color_key is not None:
        pixels[(pixels == color_key).all(axis=2)] = 0
    pixels[..., :3] = _times(pixels[..., :3], pixels[..., 3:])
    return pixels


def tinted(pixels: Pixels, tint: Color) -> Pixels:
    """Multiply by a colour. As in Tiled, a translucent pixel also leans towards that colour."""
    if tint == (255, 255, 255, 255):
        return pixels
    alpha = pixels[..., 3:]
    opaque = _times(pixels + (255 - alpha), np.array((*tint[:3], 255), np.uint8))
    return _times(_times(opaque, alpha), np.array(tint[3], np.uint8))


def faded(pixels: Pixels | FinePixels, opacity: float) -> FinePixels:
    """Scale by an opacity, which Tiled first cuts down to one of 256 levels."""
    level = int(opacity * 256) * 255 >> 8
    return pixels.astype(np.float32) * np.float32(level / 255)


def resampled(pixels: Pixels, at: Placement, area: pygame.Rect, *, smooth: bool) -> FinePixels:
    """Return one area of the map, with the picture scaled, flipped and turned into place."""
    height, width = pixels.shape[:2]
    (a, b), (c, d) = at.right, at.down
    xs = np.arange(area.left, area.right)[None, :] + 0.5 - at.x
    ys = np.arange(area.top, area.bottom)[:, None] + 0.5 - at.y
    determinant = a * d - b * c
    u = (d * xs - c * ys) / determinant + width / 2
    v = (a * ys - b * xs) / determinant + height / 2

    def fetch(columns: NDArray[np.float64], rows: NDArray[np.float64]) -> FinePixels:
        across = columns.clip(0, width - 1).astype(np.intp)
        return pixels[rows.clip(0, height - 1).astype(np.intp), across].astype(np.float32)

    if smooth:
        left, top = np.floor(u - 0.5), np.floor(v - 0.5)
        across = (u - 0.5 - left).astype(np.float32)[..., None]
        down = (v - 0.5 - top).astype(np.float32)[..., None]
        upper = fetch(left, top) * (1 - across) + fetch(left + 1, top) * across
        lower = fetch(left, top + 1) * (1 - across) + fetch(left + 1, top + 1) * across
        result = upper * (1 - down) + lower * down
    else:
        result = fetch(np.floor(u), np.floor(v))
    if a * b or c * d:  # An upright picture fills its area; a slanted one leaves the corners.
        result[(u < 0) | (u > width) | (v < 0) | (v > height)] = 0
    return result


def blend(under: Pixels, over: FinePixels) -> None:
    """Lay premultiplied pixels over plain ones, in place."""
    mixed = under.astype(np.float32)
    mixed[..., :3] *= mixed[..., 3:] / 255
    mixed = over + mixed * (1 - over[..., 3:] / 255)
    mixed[..., :3] *= 255 / np.maximum(mixed[..., 3:], 1e-6)
    under[...] = (mixed + 0.5).clip(0, 255)


def to_surface(pixels: Pixels | FinePixels) -> pygame.Surface:
    """Return a surface with these very values, in the channel order that blits fastest."""
    rounded = (pixels[..., (2, 1, 0, 3)] + 0.5).astype(np.uint8)
    return pygame.image.frombytes(rounded.tobytes(), (pixels.shape[1], pixels.shape[0]), "BGRA")


def _times(first: Pixels, second: Pixels) -> Pixels:
    product = first.astype(np.uint16) * second
    return ((product + (product >> 8) + 128) >> 8).astype(np.uint8)
