"""A map's images, cut into the pictures that its layers show."""

import math
from functools import lru_cache, partial

import pygame

from mini_ecs._file_errors import FileError
from mini_ecs.pygame._images import load_image
from mini_ecs.pygame.tilemap._pixels import Color, Look, premultiplied, transformed, with_alpha
from mini_ecs.tiled import Image, Tile

# The pixels of scaled and turned pictures that are prepared in advance: 128 MiB.
_MOST_PREPARED = 2**25
# A picture that is stretched beyond this many pixels is kept smaller, and enlarged part by part.
_LARGEST = 2**22
_LONGEST = 2**15  # pygame scales with 16 bits for the whole part of a position
_MOST_RECENT = 16


class Art:
    """Loads each image once, and cuts, tints and scales each tile once."""

    def __init__(self, *, smooth: bool) -> None:
        self._transformed = partial(transformed, smooth=smooth)
        self._recent = lru_cache(_MOST_RECENT)(self._transformed)
        self._prepared: dict[Look, pygame.Surface] = {}
        self._room = _MOST_PREPARED
        self._images: dict[Image, pygame.Surface] = {}
        self._pictures: dict[tuple[Tile, Color, float], pygame.Surface] = {}

    def image(self, image: Image) -> pygame.Surface:
        """Return a whole image with plain alpha, or raise `FileError`."""
        if image not in self._images:
            surface = with_alpha(load_image(image.path))
            if surface.get_size() != (image.width, image.height):
                raise FileError(image.path, "", "its size has changed; load the map again")
            if image.color_key is not None:
                with pygame.PixelArray(surface) as pixels:
                    pixels.replace(image.color_key, (0, 0, 0, 0))
            self._images[image] = surface
        return self._images[image]

    def tile(self, tile: Tile, tint: Color, opacity: float) -> pygame.Surface:
        """Return the premultiplied picture of a tile, unflipped."""
        key = tile, tint, opacity
        if key not in self._pictures:
            image = self.image(tile.image).subsurface(tile.area)
            self._pictures[key] = premultiplied(image, tint, opacity)
        return self._pictures[key]

    def prepared(self, look: Look, rect: pygame.Rect) -> pygame.Surface | None:
        """Return a picture that about fills `rect`, or None if there is no room to keep it."""
        if look not in self._prepared:
            plain = look == (look.picture, False, look.picture.get_size(), 0)
            pixels = 0 if plain else rect.width * rect.height
            if pixels > self._room or _coarseness(look, rect) > 1:
                return None
            self._room -= pixels
            self._prepared[look] = self._transformed(look)
        return self._prepared[look]

    def part(
        self, look: Look, rect: pygame.Rect, area: pygame.Rect
    ) -> tuple[pygame.Surface, tuple[int, int]]:
        """Return what falls in `area` of a picture that was not prepared, and where in `area`."""
        step = _coarseness(look, rect)
        width, height = (math.ceil(side / step) for side in look.size)
        image = self._recent(look._replace(size=(width, height)))
        left = rect.left + (rect.width - image.width * step) // 2 - area.left
        top = rect.top + (rect.height - image.height * step) // 2 - area.top
        needed = (-left // step, -top // step, area.width // step + 2, area.height // step + 2)
        part = image.get_rect().clip(needed)
        covered = pygame.Rect([each * step for each in part]).move(left, top)
        if step > area.width:  # One pixel may be larger than a screen.
            covered = covered.clip((0, 0), area.size)
        return pygame.transform.scale(image.subsurface(part), covered.size), covered.topleft


def _coarseness(look: Look, rect: pygame.Rect) -> int:
    """Return how many of the map's pixels each pixel of the kept picture is across."""
    most = max(_LARGEST, 4 * look.picture.width * look.picture.height)
    area, side = rect.width * rect.height, max(*rect.size, *look.size)
    return max(1, math.ceil(math.sqrt(area / most)), math.ceil(side / _LONGEST))


def frame_at(tile: Tile, milliseconds: int) -> Tile:
    """Return the tile that an animation shows at a time. As in Tiled, a frame of 0 ms stops it."""
    if not tile.frames:
        return tile
    # Tiled moves on once a frame's time is exceeded, not when it is reached.
    left = max(0, milliseconds - 1)
    if all(duration for _, duration in tile.frames):
        left %= sum(duration for _, duration in tile.frames)
    for tile_id, duration in tile.frames:
        if left < duration or not duration:
            return tile.tileset.tiles[tile_id]
        left -= duration
    return tile
