"""Tinting, scaling and turning pictures. Layers are composed with premultiplied alpha."""

import math
from typing import NamedTuple, TypeAlias

import pygame

Color: TypeAlias = tuple[int, int, int, int]

WHITE = (255, 255, 255, 255)


class Look(NamedTuple):
    """A premultiplied picture, to be flipped top to bottom, scaled, and turned clockwise."""

    picture: pygame.Surface
    flip: bool
    size: tuple[int, int]
    degrees: float


def with_alpha(image: pygame.Surface) -> pygame.Surface:
    """Return a copy that has an alpha channel. Unlike `convert_alpha`, it needs no window."""
    return _padded(image, 0)


def premultiplied(image: pygame.Surface, tint: Color, opacity: float) -> pygame.Surface:
    """Return a copy of an image with plain alpha, tinted and faded as Tiled does it."""
    if tint == WHITE and opacity == 1:
        return image.copy().premul_alpha()
    pixels = bytearray(pygame.image.tobytes(image, "RGBA"))
    alpha = pixels[3::4]
    if tint != WHITE:  # Tiled tints the image as it looks on white.
        on_white = pygame.Surface(image.get_size())
        on_white.fill(WHITE)
        on_white.blit(image, (0, 0))
        pixels[:] = pygame.image.tobytes(on_white, "RGBA")
        pixels[3::4] = alpha
    # Tables round as Tiled does, which pygame's own multiplying does not.
    fade = (int(opacity * 256) * 255 >> 8) / 255
    for channel, share in enumerate((*tint[:3], tint[3] * fade)):
        table = bytes(round(level * share / 255) for level in range(256))
        pixels[channel::4] = pixels[channel::4].translate(table)
    return with_alpha(pygame.image.frombuffer(pixels, image.get_size(), "RGBA")).premul_alpha()


def transformed(look: Look, *, smooth: bool) -> pygame.Surface:
    """Return the picture as it looks. Flips and quarter turns are exact."""
    image = pygame.transform.flip(look.picture, False, True) if look.flip else look.picture
    if look.size != image.get_size():
        image = _stretched(image, look.size) if smooth else pygame.transform.scale(image, look.size)
    # Whole quarters go first, since `rotozoom` drifts off centre as its angle grows.
    rest = math.remainder(look.degrees, 90)
    if quarters := round(rest - look.degrees):
        image = pygame.transform.rotate(image, quarters)
    if not rest:
        return image
    image = _padded(image, 1)  # pygame fills the corners with the colour of the first pixel.
    if smooth:
        return pygame.transform.rotozoom(image, -rest, 1)
    return pygame.transform.rotate(image, -rest)


def _stretched(image: pygame.Surface, size: tuple[int, int]) -> pygame.Surface:
    """Scale smoothly, one axis at a time."""
    for length in size:
        width, height = image.get_size()
        if length > width:
            # Enlarging, `smoothscale` runs from the middle of the first pixel to that of the last.
            # With those two repeated, the part between is the whole picture.
            wider = pygame.Surface((width + 2, height), pygame.SRCALPHA, 32)
            wider.blit(image, (0, 0), (0, 0, 1, height))
            wider.blit(image, (1, 0))
            wider.blit(image, (width + 1, 0), (width - 1, 0, 1, height))
            spare = round(length / width)
            image = pygame.transform.smoothscale(wider, (length + spare, height))
            image = image.subsurface((spare + 1) // 2, 0, length, height)
        elif length < width:
            image = pygame.transform.smoothscale(image, (length, height))
        image = transposed(image)
    return image


def transposed(image: pygame.Surface) -> pygame.Surface:
    """Return an image with its rows and columns swapped."""
    return pygame.transform.flip(pygame.transform.rotate(image, 90), False, True)


def _padded(image: pygame.Surface, border: int) -> pygame.Surface:
    size = image.width + 2 * border, image.height + 2 * border
    result = pygame.Surface(size, pygame.SRCALPHA, 32)
    result.blit(image, (border, border))  # Over clear pixels, a blit copies.
    return result
