"""Turning ordinary sprites into images and screen pixels, a column at a time.

Sprites whose fields are equal share a look. Each sprite keeps its look from frame to frame until a
field differs, so a frame costs one comparison for each.
"""

from collections.abc import Hashable, Sequence
from math import ceil, inf, isfinite
from operator import length_hint
from typing import Any, Final

import numpy as np
import pygame

from mini_ecs.collision import Box
from mini_ecs.motion import Position
from mini_ecs.pygame.sprites._history import Floats, Ids, floats, ids_of, pairs
from mini_ecs.pygame.sprites._placement import ROUNDING, WorldView, own_pose, turned
from mini_ecs.pygame.sprites._projection import Blits, Projection
from mini_ecs.pygame.sprites._sprite import Sprite, anchor_fractions
from mini_ecs.pygame.sprites._transforms import OPAQUE, Transform, rgb
from mini_ecs.world import Entity, World
from mini_ecs.world._internal import attached

# Above this many pixels, only the part of an upright image that is on screen is scaled.
_LARGE: Final = 2048 * 2048
_LARGEST_TURNED: Final = 8192 * 8192


class _Look:
    """An image as some sprites show it. The copy is made only if one of them is on screen."""

    __slots__ = ("_corner", "_unchanged", "key", "large", "numbers", "source", "transform")

    def __init__(self, key: tuple[Any, ...], sprite: Sprite, zoom: float) -> None:
        self.key, self.source = key, sprite.image
        self.numbers: Sequence[float] = 0, 0, 0, 0, 0, 0, -inf
        """In x and y: the anchor, the pivot from the offset, and a point near it; then a reach."""
        if not sprite.visible:
            return
        _, _, angle, across, down = own_pose(sprite)
        size = sprite.image.get_size()
        width, height = size[0] * abs(across * zoom), size[1] * abs(down * zoom)
        if not isfinite(angle + width + height + sprite.opacity):
            raise ValueError(
                f"draw_sprites: a sprite has angle {sprite.angle}, scale {sprite.scale} and "
                f"opacity {sprite.opacity}. Give it and its owners finite numbers."
            )
        flip_x, flip_y = bool(sprite.flip_x) != (across < 0), bool(sprite.flip_y) != (down < 0)
        anchor = anchor_fractions(sprite.anchor) if sprite.anchor else None
        anchor_x, anchor_y = anchor or (0.5, 0.5)
        # From the anchor to the middle; for an upright image, on to the top left corner.
        x = (anchor_x - 0.5 if flip_x else 0.5 - anchor_x) * width
        y = (anchor_y - 0.5 if flip_y else 0.5 - anchor_y) * height
        if angle:
            x, y = turned(x, y, angle)
            steps = 1 if width + height <= 256 else 4  # in a degree; a large image shows more
            angle = round(angle * steps) / steps % 360
        if not angle:
            x, y = x - width / 2, y - height / 2
        self._corner = x, y

        whole = ceil(width - ROUNDING), ceil(height - ROUNDING)
        flash = rgb(sprite.flash_color) if sprite.flash > 0 else None
        opacity = round(min(sprite.opacity, 1) * OPAQUE)
        self.transform = Transform(*whole, flip_x, flip_y, angle, rgb(sprite.tint), flash, opacity)
        self._unchanged = self.transform == Transform(*size)
        self.large = whole[0] * whole[1] > _LARGE and not angle and whole != size
        if min(*whole, opacity) > 0:
            reach = (width + height) / 2 + 2 if angle else max(width, height) + 2
            pivot = (0, 0) if anchor else (size[0] / 2, size[1] / 2)
            self.numbers = *(anchor or (0, 0)), *pivot, x, y, reach

    def render(self, projection: Projection) -> tuple[pygame.Surface, float, float]:
        """Return the image to draw, and how far its top left corner is from the pivot."""
        image, transform, (x, y) = self.source, self.transform, self._corner
        if not (self._unchanged or self.large):
            if transform.width * transform.height > _LARGEST_TURNED:
                raise ValueError(
                    f"draw_sprites: cannot turn an image of {transform.width}x{transform.height} "
                    "pixels. Lower the sprite's scale or the camera's zoom, or cut the image up."
                )
            image = projection.copy_of(image, transform)
            if transform.angle:
                x, y = x - image.get_width() / 2, y - image.get_height() / 2
        return image, x, y


class _Looks:
    """The looks of a world's sprites, as they were last drawn."""

    def __init__(self, _: World) -> None:
        self._zoom = 1.0
        self._stale = False
        self._each: list[Any] = []
        self._keys: list[Any] = []
        self.distinct: list[_Look] = []
        self.picks = np.empty(0, np.intp)
        """For each sprite, which of the distinct looks it has."""
        self.layers = self.anchors = self.pivots = self.near = self.reach = np.empty(0)

    def update(self, sprites: list[Sprite], zoom: float) -> None:
        if zoom != self._zoom:
            self._zoom, self._each, self._keys, self.distinct = zoom, [], [], []
        known = {look.key[2:]: look for look in self.distinct}
        looks, keys, count = self._each, self._keys, len(sprites)
        if len(keys) != count:
            self._stale = True
            for each in (looks, keys):
                each[:] = each[:count] + [None] * (count - len(each))
        # A look is checked by its fields alone, so it does not matter whose it was.
        waiting = iter(sprites)
        for sprite, old_key in zip(waiting, keys, strict=True):
            key: tuple[Any, ...] = (
                sprite.layer,  # These two are not part of the look.
                sprite.offset,
                sprite.image,
                sprite.flip_x,
                sprite.flip_y,
                sprite.visible,
                sprite.anchor,
                sprite.angle,
                sprite.scale,
                sprite.tint,
                sprite.opacity,
                sprite.flash_color if sprite.flash > 0.0 else None,
            )
            if key != old_key:
                try:
                    hash(key)
                except TypeError:  # A `Color` or a `Vector2` can be changed in place.
                    key = tuple(part if isinstance(part, Hashable) else (*part,) for part in key)
                look = known.get(key[2:])
                if look is None:
                    look = known[key[2:]] = _Look(key, sprite, zoom)
                row = count - 1 - length_hint(waiting)  # cheaper than counting every sprite
                looks[row], self._stale = look, True
                keys[row] = look.key if key == look.key else key  # A shared key is quicker to read.
        if self._stale:
            self._make_columns()

    def _make_columns(self) -> None:
        self.distinct = list(dict.fromkeys(self._each))
        number = {look: number for number, look in enumerate(self.distinct)}
        self.picks = ids_of([number[look] for look in self._each]).astype(np.intp)
        numbers = np.array([look.numbers for look in self.distinct], np.float64)
        numbers = numbers.reshape(-1, 7).T.take(self.picks, axis=1)
        self.layers = floats([key[0] for key in self._keys])[0]
        self.anchors, self.reach = numbers[:2], numbers[6]
        self.pivots = (numbers[2:4] + pairs([key[1] for key in self._keys])) * self._zoom
        self.near = self.pivots + numbers[4:6]
        self._stale = False


def sprite_blits(view: WorldView, projection: Projection) -> Blits | None:
    """Return a world's ordinary sprites that show."""
    looks = attached(view.world, _Looks)
    groups = [group for find in (_on_positions, _on_boxes, _elsewhere) if (group := find(view))]
    if not groups:
        looks.update([], projection.zoom)
        return None
    sprites, ids, places = groups[0]
    for more, more_ids, more_places in groups[1:]:
        sprites += more
        ids, places = np.append(ids, more_ids), np.append(places, more_places, axis=1)
    looks.update(sprites, projection.zoom)
    layers, pivots = looks.layers, looks.pivots
    with np.errstate(invalid="ignore", over="ignore"):  # what is not finite is not shown
        at = looks.anchors * places[2:4]
        at += places[:2]
        at *= projection.zoom
        at -= projection.scroll
        from_middle = at + looks.near
        from_middle -= projection.size / 2
        inside = np.abs(from_middle, out=from_middle) - looks.reach < projection.size / 2
    rows = (inside[0] & inside[1] & projection.wants(layers)).nonzero()[0]
    if len(groups) > 1:
        rows = rows[ids[rows].argsort(kind="stable")]
    picks, bottoms = looks.picks.copy(), places[4]
    if len(groups) > 1 or len(rows) < len(ids):
        picks, ids, layers, bottoms = picks[rows], ids[rows], layers[rows], bottoms[rows]
        at, pivots = at.take(rows, axis=1), pivots.take(rows, axis=1)

    images: list[pygame.Surface | None] = [None] * len(looks.distinct)
    lefts, tops, large = [0.0] * len(images), [0.0] * len(images), []
    for number in np.bincount(picks).nonzero()[0].tolist():
        look = looks.distinct[number]
        images[number], lefts[number], tops[number] = look.render(projection)
        if look.large:
            large += [(row, look) for row in (picks == number).nonzero()[0]]
    corners = pivots + floats(lefts, tops).take(picks, axis=1)
    at += np.floor(corners + ROUNDING) if projection.whole_offsets else corners
    xs, ys = np.floor(at, out=at)
    for row, look in large:
        part, xs[row], ys[row] = projection.part_of(look.source, look.transform, xs[row], ys[row])
        picks[row] = len(images)
        images.append(part)
    return Blits(images, picks, xs, ys, layers, projection.keys(layers, bottoms, ids, view))


# Some sprites, their entities, and five rows: the x, y, width and height of the area that each is
# anchored on, and the y that it sorts by.
_Group = tuple[list[Sprite], Ids, Floats]


def _on_positions(view: WorldView) -> _Group | None:
    query = view.world.query
    sprites = list(query(Sprite).having(Position))
    if not sprites:
        return None
    ids = ids_of(list(query(Entity).having(Position, Sprite)))
    positions, places = list(query(Position).having(Sprite)), np.zeros((5, len(ids)))
    at = floats([each.x for each in positions], [each.y for each in positions])
    lags = view.lags(Position, ids, at)
    if view.alpha != 1.0:  # `Position.at`, without a call for each
        starts = pairs([each.previous or (each.x, each.y) for each in positions])
        with np.errstate(invalid="ignore", over="ignore"):
            lags = (at - starts) * (1.0 - view.alpha)
    np.subtract(at, lags, out=places[:2])
    places[4] = places[1]
    return sprites, ids, places


def _on_boxes(view: WorldView) -> _Group | None:
    query = view.world.query
    sprites = list(query(Sprite).having(Box).without(Position))
    if not sprites:
        return None
    ids = ids_of(list(query(Entity).having(Box, Sprite).without(Position)))
    boxes = list(query(Box).having(Sprite).without(Position))
    at = floats([box.x for box in boxes], [box.y for box in boxes])
    sizes = floats([box.width for box in boxes], [box.height for box in boxes])
    at = at + ROUNDING - view.lags(Box, ids, at)
    return sprites, ids, np.concatenate([at, sizes, at[1:] + sizes[1:]])


def _elsewhere(view: WorldView) -> _Group | None:
    """Children, and sprites on packed boxes."""
    rows = view.world.query(Entity, Sprite).without(Position, Box)
    found = [(entity, *view.locate(entity, sprite)) for entity, sprite in rows if sprite.visible]
    if not found:
        return None
    entities, sprites, xs, ys, bottoms = zip(*found, strict=True)
    sizes = [0.0] * len(found)
    return list(sprites), ids_of(entities), floats(xs, ys, sizes, sizes, bottoms)
