"""What one call of `draw_sprites` shows, and in what order."""

from collections.abc import Container, Sequence
from math import ceil, floor
from typing import Any, NamedTuple, TypeAlias

import numpy as np
import pygame
from numpy.typing import NDArray

from mini_ecs.pygame._camera import Camera
from mini_ecs.pygame.sprites._columns import Floats, Ids
from mini_ecs.pygame.sprites._transforms import CACHE, Transform, apply

Picks: TypeAlias = NDArray[np.intp]


class Blits(NamedTuple):
    """Images to draw, with their screen pixels, their layers and their order within those."""

    images: Sequence[pygame.Surface | None]
    picks: Picks
    """For each blit, the index of its image."""
    xs: Floats
    """Whole numbers, held as floats because Python makes those faster than integers."""
    ys: Floats
    layers: NDArray[Any]
    keys: NDArray[Any]


class Projection:
    """A camera's view of a surface, for the length of one call."""

    def __init__(
        self,
        size: tuple[int, int],
        camera: Camera | None,
        layers: Container[int] | None,
        y_sort: Container[int],
    ) -> None:
        points = np.array([size, camera.offset if camera else (0, 0)], float)
        self.size, self.scroll = points[..., None]  # An x above a y, to go with rows of those.
        self.zoom = camera.zoom if camera else 1.0
        # A camera that tracks a point moves when the point crosses a pixel's edge. With a
        # fractional offset, a sprite on that point would cross at other times, and so judder.
        self.whole_offsets = camera is not None and camera._tracks_a_point
        self._layers, self._y_sort = layers, y_sort
        self._refreshed: set[pygame.Surface] = set()

    def wants(self, layers: NDArray[Any]) -> NDArray[np.bool_] | bool:
        """Tell which of some sprites are in the layers to draw."""
        return self._layers is None or _among(layers, self._layers)

    def keys(self, layers: NDArray[Any], bottoms: Floats, turns: Ids) -> NDArray[Any]:
        """Return what orders sprites within a layer: sixteenths of a pixel down, or their turns."""
        by_y = _among(layers, self._y_sort)
        return turns if by_y is False else np.where(by_y, np.rint(bottoms * 16), turns)

    def copy_of(self, image: pygame.Surface, transform: Transform) -> pygame.Surface:
        """Return a transformed copy of an image as it is now."""
        if image not in self._refreshed:
            self._refreshed.add(image)
            CACHE.refresh(image)
        return CACHE.get(image, transform)

    def part_of(
        self, image: pygame.Surface, transform: Transform, left: float, top: float
    ) -> tuple[pygame.Surface, int, int]:
        """Transform only what shows of an upright image, and return it with its corner."""
        screen_width, screen_height = map(int, self.size.flat)
        x, columns, left, width = _visible_span(
            image.get_width(), int(left), transform.width, screen_width, transform.flip_x
        )
        y, rows, top, height = _visible_span(
            image.get_height(), int(top), transform.height, screen_height, transform.flip_y
        )
        if columns <= 0 or rows <= 0:
            return pygame.Surface((0, 0)), 0, 0
        part = image.subsurface(x, y, columns, rows)
        return apply(part, transform._replace(width=width, height=height)), left, top


def _among(layers: NDArray[Any], chosen: Container[int]) -> NDArray[np.bool_] | bool:
    """Tell which layers are chosen: with one answer, if they are all the same."""
    if chosen == () or not len(layers):
        return False
    names = layers[:1] if (layers == layers[0]).all() else np.unique(layers)
    answers = [(name if name % 1 else int(name)) in chosen for name in names.tolist()]
    return answers[0] if len(names) == 1 else np.array(answers)[names.searchsorted(layers)]


def _visible_span(
    pixels: int, start: int, length: int, screen: int, flipped: bool
) -> tuple[int, int, int, int]:
    """Return the first and the count of the source pixels that show, and the same on screen."""
    factor = length / pixels
    first, last = max(floor(-start / factor), 0), min(ceil((screen - start) / factor), pixels)
    begin, end = floor(first * factor), ceil(last * factor)
    if last - first <= 2:  # huge pixels, which need not be drawn far past the screen
        begin, end = max(begin, -start - screen), min(end, 2 * screen - start)
    return pixels - last if flipped else first, last - first, start + begin, end - begin
