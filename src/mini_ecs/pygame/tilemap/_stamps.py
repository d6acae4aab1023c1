"""Where each layer puts its pictures. A stamp is one tile, image or object, in place."""

import math
from abc import ABC, abstractmethod
from collections.abc import Iterator
from typing import NamedTuple, TypeAlias

import pygame

from mini_ecs.pygame.tilemap._art import Art, frame_at
from mini_ecs.pygame.tilemap._pixels import WHITE, Look, premultiplied
from mini_ecs.pygame.tilemap._text import render_text
from mini_ecs.tiled import ImageLayer, Layer, MapObject, ObjectLayer, Tile, TiledMap, TileLayer
from mini_ecs.tiled._internal import Placement, cell_box, cos_and_sin, fit, used_tiles

# A repeating image is first laid side by side up to this size, so that a tiny one costs no more.
_PATTERN_SIZE = 128
# This keeps a rectangle's edges, and the sum of two, within pygame's 32-bit integers.
_FAR = 2**29

Blit: TypeAlias = tuple[pygame.Surface, tuple[int, int]]
_Placed: TypeAlias = "list[tuple[Stamp, int, int]]"


class Stamp(NamedTuple):
    """A picture and the map pixels that it covers."""

    look: Look
    rect: pygame.Rect
    surface: pygame.Surface | None
    """All of `rect`, ready to blit, unless that would take too much memory."""


class Stamper(ABC):
    """One layer's stamps, which all lie within `bounds`."""

    def __init__(self, art: Art, bounds: pygame.Rect) -> None:
        self._art = art
        self.bounds = bounds

    def blits(self, area: pygame.Rect, time: int, animated: dict[Tile, Tile]) -> list[Blit]:
        """Return what paints `area`, from its top left, noting the frame of each animated tile."""
        left, top = area.topleft
        return [
            (surface, (rect.x + x - left, rect.y + y - top))
            if surface
            else self._art.part(look, rect.move(x, y), area)
            for (look, rect, surface), x, y in self._stamps(area, time, animated)
            if rect
        ]

    @abstractmethod
    def _stamps(self, area: pygame.Rect, time: int, animated: dict[Tile, Tile]) -> _Placed:
        """Return the stamps that may touch `area`, back to front, and how far to move each."""


def stamper_for(layer: TileLayer | ObjectLayer | ImageLayer, level: TiledMap, art: Art) -> Stamper:
    """Load what a layer needs, and return its stamper."""
    if isinstance(layer, TileLayer):
        return _Cells(layer, level, art)
    return _Objects(layer, art) if isinstance(layer, ObjectLayer) else _Backdrop(layer, art)


class _Cells(Stamper):
    def __init__(self, layer: TileLayer, level: TiledMap, art: Art) -> None:
        self._layer, self._level = layer, level
        # Each frame of each tile as it would lie in cell (0, 0); other cells only move it.
        self._first: dict[tuple[Tile, Tile], Stamp] = {}
        for tile in used_tiles(layer):
            box = cell_box(tile, (level.tile_width, level.tile_height), layer.offset)
            for frame in _frames(tile):
                picture = art.tile(frame, layer.tint, layer.opacity)
                at = fit(tile, picture.get_size(), box)
                self._first[tile, frame] = _stamp(picture, at, art)
        self._reach = reach = _union([stamp.rect for stamp in self._first.values()])
        x, y, width, height = level.box
        left, top = whole_pixels(x + reach.left), whole_pixels(y + reach.top)
        right = whole_pixels(x + width - level.tile_width + reach.right)
        bottom = whole_pixels(y + height - level.tile_height + reach.bottom)
        bounds = pygame.Rect(left, top, right - left, bottom - top)
        super().__init__(art, bounds if self._first else pygame.Rect())

    def _stamps(self, area: pygame.Rect, time: int, animated: dict[Tile, Tile]) -> _Placed:
        level, reach = self._level, self._reach
        width, height = level.tile_width, level.tile_height
        left, top = level.first_cell
        columns = range(
            max(left, (area.left - reach.right) // width + 1),
            min(left + level.columns, (area.right - 1 - reach.left) // width + 1),
        )
        rows = range(
            max(top, (area.top - reach.bottom) // height + 1),
            min(top + level.rows, (area.bottom - 1 - reach.top) // height + 1),
        )
        columns = columns[::-1] if level.render_order.startswith("left") else columns
        first, get = self._first, self._layer.get
        return [
            (
                first[tile, _frame(tile, time, animated) if tile.frames else tile],
                column * width,
                row * height,
            )
            for row in (rows[::-1] if level.render_order.endswith("up") else rows)
            for column in columns
            if (tile := get(column, row))
        ]


class _Objects(Stamper):
    def __init__(self, layer: ObjectLayer, art: Art) -> None:
        shown = [each for each in layer.objects if each.visible and (each.tile or each.text)]
        if layer.draw_order == "topdown":
            shown.sort(key=lambda each: each.pivot[1])
        self._objects = [(each.tile, dict(_object_stamps(each, layer, art))) for each in shown]
        rects = ([stamp.rect for stamp in frames.values()] for _, frames in self._objects)
        self._rects = [each[0].unionall(each) for each in rects]
        super().__init__(art, _union(self._rects))

    def _stamps(self, area: pygame.Rect, time: int, animated: dict[Tile, Tile]) -> _Placed:
        near = (self._objects[index] for index in area.collidelistall(self._rects))
        return [(frames[tile and _frame(tile, time, animated)], 0, 0) for tile, frames in near]


class _Backdrop(Stamper):
    def __init__(self, layer: ImageLayer, art: Art) -> None:
        self._layer = layer
        self._stamp = None
        bounds = pygame.Rect()
        if image := layer.image:
            picture = premultiplied(art.image(image), layer.tint, layer.opacity)
            xs = range(0, _PATTERN_SIZE if layer.repeat_x else 1, image.width)
            ys = range(0, _PATTERN_SIZE if layer.repeat_y else 1, image.height)
            size = len(xs) * image.width, len(ys) * image.height
            pattern = pygame.Surface(size, pygame.SRCALPHA, 32)
            pattern.fblits([(picture, (x, y)) for x in xs for y in ys])
            bounds = pygame.Rect([*map(whole_pixels, layer.offset), *size])
            self._stamp = Stamp(Look(pattern, False, size, 0), bounds.copy(), pattern)
            if layer.repeat_x:
                bounds.left, bounds.width = -_FAR, 2 * _FAR
            if layer.repeat_y:
                bounds.top, bounds.height = -_FAR, 2 * _FAR
        super().__init__(art, bounds)

    def _stamps(self, area: pygame.Rect, time: int, animated: dict[Tile, Tile]) -> _Placed:
        layer, stamp = self._layer, self._stamp
        if stamp is None:
            return []
        area, (width, height) = area.move(-stamp.rect.x, -stamp.rect.y), stamp.rect.size
        xs = range(area.left // width * width, area.right, width) if layer.repeat_x else (0,)
        ys = range(area.top // height * height, area.bottom, height) if layer.repeat_y else (0,)
        return [(stamp, x, y) for y in ys for x in xs]


def _union(rects: list[pygame.Rect]) -> pygame.Rect:
    return rects[0].unionall(rects) if rects else pygame.Rect()


def _frames(tile: Tile) -> list[Tile]:
    return [tile.tileset.tiles[tile_id] for tile_id, _ in tile.frames] or [tile]


def _frame(tile: Tile, time: int, animated: dict[Tile, Tile]) -> Tile:
    if tile.frames and tile not in animated:
        animated[tile] = frame_at(tile, time)
    return animated.get(tile, tile)


def _object_stamps(each: MapObject, layer: Layer, art: Art) -> Iterator[tuple[Tile | None, Stamp]]:
    opacity = layer.opacity * each.opacity
    if each.tile is not None:
        for frame in _frames(each.tile):
            picture = art.tile(frame, layer.tint, opacity)
            box = each.x, each.y, each.width, each.height
            at = fit(each.tile, picture.get_size(), box)
            yield frame, _stamp(picture, _rotate(at, each), art)
    elif each.text is not None:
        picture = premultiplied(render_text(each.text, each.width, each.height), WHITE, opacity)
        at = Placement(each.x + picture.width / 2, each.y + picture.height / 2, (1, 0), (0, 1))
        yield None, _stamp(picture, _rotate(at, each), art)


def _rotate(at: Placement, each: MapObject) -> Placement:
    if not each.rotation:
        return at
    cos, sin = cos_and_sin(each.rotation)

    def turn(x: float, y: float) -> tuple[float, float]:
        return x * cos - y * sin, x * sin + y * cos

    x, y = turn(at.x - each.pivot[0], at.y - each.pivot[1])
    return Placement(each.pivot[0] + x, each.pivot[1] + y, turn(*at.right), turn(*at.down))


def _stamp(picture: pygame.Surface, at: Placement, art: Art) -> Stamp:
    (a, b), (c, d) = at.right, at.down
    width = abs(a) * picture.width + abs(c) * picture.height
    height = abs(b) * picture.width + abs(d) * picture.height
    x, y = at.x - width / 2, at.y - height / 2
    left, top = whole_pixels(x), whole_pixels(y)
    rect = pygame.Rect(left, top, whole_pixels(x + width) - left, whole_pixels(y + height) - top)
    degrees = math.degrees(math.atan2(b, a))
    if degrees % 90:
        size = round(math.hypot(a, b) * picture.width), round(math.hypot(c, d) * picture.height)
    else:  # Neighbours round their shared edge alike, so they leave no seam.
        size = (rect.height, rect.width) if degrees % 180 else rect.size
    look = Look(picture, a * d < b * c, size, degrees)
    if not all(size):  # Squashed flat.
        return Stamp(look, pygame.Rect(left, top, 0, 0), None)
    surface = art.prepared(look, rect)
    if surface and degrees % 90:
        corner = whole_pixels(at.x - surface.width / 2), whole_pixels(at.y - surface.height / 2)
        rect = surface.get_rect(topleft=corner)
    return Stamp(look, rect, surface)


def whole_pixels(value: float) -> int:
    """Round half up."""
    return math.floor(max(-_FAR, min(value, _FAR)) + 0.5)
