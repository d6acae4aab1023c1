"""Drawing a Tiled map."""

import math
from collections.abc import Sequence
from itertools import product

import pygame

from mini_ecs._file_errors import FileError, show, suggest
from mini_ecs.pygame._browser import premultiplied_flags, unpremultiply
from mini_ecs.pygame._camera import Camera
from mini_ecs.pygame.tilemap._art import Art
from mini_ecs.pygame.tilemap._blocks import BlockCache
from mini_ecs.pygame.tilemap._pixels import transposed
from mini_ecs.pygame.tilemap._stamps import Stamper, stamper_for, whole_pixels
from mini_ecs.systems._internal import require_number
from mini_ecs.tiled import Layer, Tile, TiledMap
from mini_ecs.tiled._internal import layer_and_groups

# The largest picture that `render` makes: 16384 x 8192, which takes 512 MiB.
_MAX_RENDER_PIXELS = 2**27
_SQUARE = 512  # It is painted in parts, so that the work takes little more.


class MapRenderer:
    """Draws a Tiled map's tiles, images, tile objects and text. Other shapes are not drawn.

    It loads and scales the map's images at once, so make one for each map and keep it.

    Scaled and rotated pictures are kept up to 128 MiB, and the rest are resampled as they come into
    view. One stretched past 4 million pixels is kept coarser. Each layer is cached in blocks of 128
    pixels a side: twice those around the view plus 16 MiB, and at most 128 MiB. Blocks are kept for
    two zooms, such as a game's and its minimap's.

    Args:
        level: The map, from `mini_ecs.tiled.load_map`.
        smooth: Whether scaled and rotated tiles are blended, as when Tiled exports an image.
            Turn it off to keep the hard edges of pixel art.

    Raises:
        FileError: pygame cannot read one of the images.
    """

    def __init__(self, level: TiledMap, *, smooth: bool = True) -> None:
        if not isinstance(level, TiledMap):
            raise TypeError(f"MapRenderer needs a map, not {show(level)}; pass load_map(path)")
        self._level = level
        self._art = Art(smooth=smooth)
        self._stampers: dict[Layer, Stamper] = {
            layer: stamper_for(layer, level, self._art) for layer in level.layers
        }
        self._blocks = {layer: BlockCache(each) for layer, each in self._stampers.items()}
        self._choices: dict[tuple[str, ...] | None, list[Layer]] = {
            None: [layer for layer in level.layers if layer.visible]
        }

    def draw(
        self,
        surface: pygame.Surface,
        camera: Camera | None = None,
        *,
        time: float = 0.0,
        layers: Sequence[str] | None = None,
    ) -> None:
        """Draw what the camera sees over what is on `surface`. The background is not filled.

        Args:
            surface: The screen, or another surface that is opaque by now.
            camera: The view and zoom. Without one, the surface's top left is the map's (0, 0).
            time: Seconds that tile animations have run, such as `ctx.time`.
            layers: The names of the layers or groups to draw, hidden or not, in the map's order.
                By default, every visible layer.
        """
        now = _milliseconds("MapRenderer.draw", time)
        (width, height), (left, top), zoom = (
            (surface.get_size(), (0, 0), 1.0)
            if camera is None
            else (camera.size, camera.offset, camera.zoom)
        )
        origin_x, origin_y = self._level.parallax_origin
        for layer in self._choose(layers):
            # Layers line up when the middle of the view is at the parallax origin.
            lag_x = whole_pixels((1 - layer.parallax[0]) * (left + width / 2 - origin_x * zoom))
            lag_y = whole_pixels((1 - layer.parallax[1]) * (top + height / 2 - origin_y * zoom))
            blocks = self._blocks[layer]
            blits = blocks.blits(surface.get_clip(), left - lag_x, top - lag_y, zoom, now)
            surface.fblits(blits, premultiplied_flags())

    def render(self, *, time: float = 0.0, layers: Sequence[str] | None = None) -> pygame.Surface:
        """Return the whole map as Tiled's `tmxrasterizer` draws it: no parallax, no background.

        The picture grows to hold layers that have an offset. Raises `FileError` for a map too
        large for one picture.

        Translucent content is within 3 of 255 of Tiled's in each channel, and scaled or rotated
        objects within a pixel. Text is set in the nearest font that the machine has.
        """
        now = _milliseconds("MapRenderer.render", time)
        whole = self._whole_area()
        canvas = pygame.Surface(whole.size, pygame.SRCALPHA, 32)
        chosen = [self._stampers[layer] for layer in self._choose(layers)]
        for x, y in product(range(0, whole.width, _SQUARE), range(0, whole.height, _SQUARE)):
            area = whole.clip(whole.x + x, whole.y + y, _SQUARE, _SQUARE)
            square = canvas.subsurface((x, y), area.size)
            for stamper in chosen:
                square.fblits(stamper.blits(area, now, {}), pygame.BLEND_PREMULTIPLIED)
            unpremultiply(square)
        return canvas

    def tile_image(self, tile: Tile) -> pygame.Surface:
        """Return a new surface with a tile's image, flipped as it was placed, for a sprite."""
        image = self._art.image(tile.image).subsurface(tile.area)
        image = transposed(image) if tile.flip_diagonal else image
        return pygame.transform.flip(image, tile.flip_x, tile.flip_y)

    def _choose(self, names: Sequence[str] | None) -> list[Layer]:
        key = None if names is None else (names,) if isinstance(names, str) else tuple(names)
        if key is not None and key not in self._choices:
            known = [each.name for layer in self._level.layers for each in layer_and_groups(layer)]
            for name in key:
                if name not in known:
                    problem = f"no layer is called {show(name)}; {suggest(str(name), known)}"
                    raise FileError(self._level.path, "", problem)
            self._choices[key] = [
                layer
                for layer in self._level.layers
                # A layer that is hidden inside a visible group stays hidden when that is named.
                if any(
                    e.name in key and e.visible == layer.visible for e in layer_and_groups(layer)
                )
            ]
        return self._choices[key]

    def _whole_area(self) -> pygame.Rect:
        left, top, width, height = self._level.box
        xs, ys = zip((0.0, 0.0), *(layer.offset for layer in self._level.layers), strict=True)
        left, width = left + math.floor(min(xs)), width + math.ceil(max(xs)) - math.floor(min(xs))
        top, height = top + math.floor(min(ys)), height + math.ceil(max(ys)) - math.floor(min(ys))
        width, height = max(1, width), max(1, height)
        if width * height > _MAX_RENDER_PIXELS or max(abs(left), abs(top)) > 2**29:
            raise FileError(
                self._level.path,
                "",
                f"{width} x {height} pixels at ({left}, {top}) are over the limit of "
                f"{_MAX_RENDER_PIXELS:,} for one picture; draw a part of the map through a camera",
            )
        return pygame.Rect(left, top, width, height)


def _milliseconds(operation: str, seconds: float) -> int:
    return round(require_number(operation, "time", seconds) * 1000)
