"""Flipped, scaled, turned and coloured copies of images, cached within a bound on memory."""

from typing import Any, Final, NamedTuple
from weakref import WeakKeyDictionary

import pygame

from mini_ecs.pygame.sprites._sprite import WHITE, Color

MAX_CACHE_BYTES: Final = 64 * 2**20
_BYTES_PER_ENTRY: Final = 600  # a surface's header and its key
OPAQUE: Final = 51  # Opacity has this many steps.

Rgb = tuple[int, int, int]


class Transform(NamedTuple):
    """What to do to an image. The fields are whole or coarse, so that copies can be reused."""

    width: int
    height: int
    flip_x: bool = False
    flip_y: bool = False
    angle: float = 0
    tint: Rgb = WHITE
    flash: Rgb | None = None
    opacity: int = OPAQUE


def rgb(color: Color) -> Rgb:
    """Return any colour in a form that can be hashed."""
    if color is WHITE:
        return WHITE
    if isinstance(color, tuple):  # a tween leaves fractions, and may overshoot
        color = tuple(min(max(round(part), 0), 255) for part in color)
    try:
        parsed = pygame.Color(color)
    except ValueError:
        raise ValueError(
            f'Sprite: {color!r} is not a colour. Use a name, "#RRGGBB", or (red, green, blue).'
        ) from None
    return parsed.r, parsed.g, parsed.b


def apply(image: pygame.Surface, transform: Transform) -> pygame.Surface:
    """Return a new, transformed copy of an image."""
    width, height, flip_x, flip_y, angle, tint, flash, opacity = transform
    own_alpha = image.get_alpha()
    alpha = opacity * (255 if own_alpha is None else own_alpha) // OPAQUE
    image = pygame.transform.flip(image, flip_x, flip_y)
    if angle or flash or tint != WHITE or alpha != 255:
        # These need an alpha channel: for the corners, and to leave a colour key's pixels clear.
        image.set_alpha(255)
        source, image = image, pygame.Surface(image.get_size(), pygame.SRCALPHA)
        image.blit(source, (0, 0))
    if flash:
        image.fill("black", special_flags=pygame.BLEND_RGB_MULT)
        image.fill(flash, special_flags=pygame.BLEND_RGB_ADD)
    elif tint != WHITE:
        image.fill(tint, special_flags=pygame.BLEND_RGB_MULT)
    if (width, height) != image.get_size():
        image = pygame.transform.scale(image, (width, height))
    if angle:
        image = pygame.transform.rotate(image, -angle)
    if alpha != 255:
        image.set_alpha(alpha)
    return image


_Copies = WeakKeyDictionary[pygame.Surface, dict[Transform, pygame.Surface]]


class TransformCache:
    """Keeps the copies in recent use. It does not keep their source images alive.

    It has two generations of half the bound each. When the newer is full, the older is dropped,
    so a hit costs no bookkeeping.
    """

    def __init__(self, max_bytes: int) -> None:
        self._generation_bytes = max_bytes // 2
        self._new: _Copies = WeakKeyDictionary()
        self._old: _Copies = WeakKeyDictionary()
        self._new_bytes = 0
        self._sources: WeakKeyDictionary[pygame.Surface, tuple[bytearray, object]] = (
            WeakKeyDictionary()
        )

    def refresh(self, image: pygame.Surface) -> None:
        """Drop an image's copies if it has changed. pygame does not say, so its pixels are kept."""
        # A subsurface's buffer would span its neighbours too.
        pixels: Any = (image if image.get_parent() is None else image.copy()).get_buffer()
        palette = image.get_bitsize() == 8 and image.get_palette()
        settings = image.get_alpha(), image.get_colorkey(), palette
        if self._sources.get(image) != (pixels, settings):
            self._sources[image] = bytearray(pixels), settings
            self._new.pop(image, None)
            self._old.pop(image, None)

    def get(self, image: pygame.Surface, transform: Transform) -> pygame.Surface:
        """Return the transformed image, which the caller must not change."""
        try:
            return self._new[image][transform]
        except KeyError:
            copy = self._old.get(image, {}).pop(transform, None)
        if copy is None:
            copy = apply(image, transform)
        size = copy.get_pitch() * copy.get_height() + _BYTES_PER_ENTRY
        if size <= self._generation_bytes:
            if self._new_bytes + size > self._generation_bytes:
                self._old, self._new, self._new_bytes = self._new, WeakKeyDictionary(), 0
            self._new.setdefault(image, {})[transform] = copy
            self._new_bytes += size
        return copy


CACHE: Final = TransformCache(MAX_CACHE_BYTES)
