"""What each ordinary sprite looks like, worked out again only when one of its fields changes."""

from collections.abc import Hashable, Iterable
from itertools import compress
from math import ceil, inf, isfinite
from operator import length_hint
from typing import Any, Final, TypeAlias

import numpy as np
import pygame

from mini_ecs.pygame.sprites._columns import Ids, ids_of, transposed
from mini_ecs.pygame.sprites._placement import ROUNDING, turned
from mini_ecs.pygame.sprites._projection import Projection
from mini_ecs.pygame.sprites._sprite import Sprite, anchor_fractions
from mini_ecs.pygame.sprites._transforms import OPAQUE, Transform, rgb
from mini_ecs.world import World

# Above this many pixels, only the part of an upright image that is on screen is scaled.
_LARGE: Final = 2048 * 2048
_LARGEST_TURNED: Final = 8192 * 8192

_Fields: TypeAlias = tuple[Any, ...]


class Look:
    """An image as some sprites show it. Its copy is made only if one of them is on screen."""

    def __init__(self, fields: _Fields) -> None:
        self.fields = fields
        self.source, _, _, visible, anchor, angle, scale, tint, opacity, flash = fields
        self._colors = rgb(tint), None if flash is None else rgb(flash)  # checked off screen too
        self._zoom: float | None = None
        self.anchor = anchor_fractions(anchor) if anchor else (0.0, 0.0)
        self._scale = across, down = scale if isinstance(scale, tuple) else (scale, scale)
        width, height = self.source.get_size()
        self.pivot = (0.0, 0.0) if anchor else (width / 2, height / 2)
        """The point that it turns about, from the sprite's offset."""
        x, y = self._pin = self.anchor if anchor else (0.5, 0.5)
        reach = (abs(x - 0.5) + 0.5) * abs(across) * width
        reach += (abs(y - 0.5) + 0.5) * abs(down) * height
        if visible and not isfinite(angle + reach + opacity):
            raise ValueError(
                f"draw_sprites: a sprite has angle {angle}, scale {scale} and opacity {opacity}. "
                "Give it and its owners finite numbers."
            )
        self.reach = reach if visible and opacity > 0 and width * height * across * down else -inf
        """No pixel is further than this from the pivot."""

    def render(self, projection: Projection) -> tuple[pygame.Surface, float, float]:
        """Return the image to draw, and how far its top left corner is from the pivot."""
        if self._zoom != projection.zoom:
            self._fit(projection.zoom)
        image, transform, (x, y) = self.source, self.transform, self._corner
        if not (self._unchanged or self.large):
            image = projection.copy_of(image, transform)
            if transform.angle:
                x, y = x - image.get_width() / 2, y - image.get_height() / 2
        return image, x, y

    def _fit(self, zoom: float) -> None:
        _, flip_x, flip_y, _, _, angle, _, _, opacity, _ = self.fields
        size, (across, down), (pin_x, pin_y) = self.source.get_size(), self._scale, self._pin
        width, height = size[0] * abs(across * zoom), size[1] * abs(down * zoom)
        flip_x, flip_y = bool(flip_x) != (across < 0), bool(flip_y) != (down < 0)
        # From the pivot to the middle; for an upright image, on to the top left corner.
        x = (pin_x - 0.5 if flip_x else 0.5 - pin_x) * width
        y = (pin_y - 0.5 if flip_y else 0.5 - pin_y) * height
        if angle:
            x, y = turned(x, y, angle)
            steps = 1 if width + height <= 256 else 4  # in a degree; a large image shows more
            angle = round(angle * steps) / steps % 360
        self._corner = (x, y) if angle else (x - width / 2, y - height / 2)

        whole = ceil(width - ROUNDING), ceil(height - ROUNDING)
        if angle and whole[0] * whole[1] > _LARGEST_TURNED:
            raise ValueError(
                f"draw_sprites: cannot turn an image of {whole[0]}x{whole[1]} pixels. "
                "Lower the sprite's scale or the camera's zoom, or cut the image up."
            )
        opacity = round(min(opacity, 1) * OPAQUE)
        self.transform = Transform(*whole, flip_x, flip_y, angle, *self._colors, opacity)
        self._unchanged = self.transform == Transform(*size)
        self.large = whole[0] * whole[1] > _LARGE and not angle and whole != size
        self._zoom = zoom


class Looks:
    """The looks of the sprites that were last drawn, with a column of numbers for each sprite."""

    def __init__(self, _: World) -> None:
        self._ids = np.empty(0, np.int64)
        self._fields: list[_Fields | None] = []
        self._numbers: dict[_Fields, int] = {}
        self.distinct: list[Look] = []
        self.picks = np.empty(0, np.intp)
        """For each sprite, which of the distinct looks it has."""
        self.columns = np.empty((6, 0))
        """The x and y of its pivot, those of its anchor, its reach, and its layer."""

    def update(self, ids: Ids, sprites: Iterable[Sprite]) -> None:
        """Take these sprites in place of the last."""
        if others := ids.tobytes() != self._ids.tobytes():
            self._rearrange(ids)
        changes, waiting, last = {}, iter(self._fields), len(ids) - 1
        for sprite, before in zip(sprites, waiting, strict=True):
            fields = (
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
            if fields != before:
                changes[last - length_hint(waiting)] = fields  # cheaper than counting all
        if changes:
            self._change(changes)
        if changes or others:
            self._forget_unused()

    def _rearrange(self, ids: Ids) -> None:
        """Give each sprite its old column. A new one borrows another's, until it is checked."""
        if not self._fields:
            self._ids, self._fields = np.zeros(1, np.int64), [None]
            self.picks, self.columns = np.zeros(1, np.intp), np.zeros((6, 1))
        order = self._ids.argsort(kind="stable")
        rows = order.take(self._ids.take(order).searchsorted(ids), mode="clip")
        self._ids, self._fields = ids, [*map(self._fields.__getitem__, rows.tolist())]
        self.picks, self.columns = self.picks.take(rows), self.columns.take(rows, axis=1)

    def _change(self, changes: dict[int, _Fields]) -> None:
        numbers: dict[_Fields, int] = {}
        which = []
        for fields in changes.values():
            try:
                which.append(numbers.setdefault(fields, len(numbers)))
            except TypeError:  # A `Color` or a `Vector2` can be changed in place.
                fields = tuple(part if isinstance(part, Hashable) else (*part,) for part in fields)
                which.append(numbers.setdefault(fields, len(numbers)))
        distinct, rows = list(numbers), ids_of(list(changes))
        values = transposed([*map(self._column, distinct)], 7).take(ids_of(which), axis=1)
        self.picks[rows], self.columns[:, rows] = values[0], values[1:]
        for row, number in zip(changes, which, strict=True):
            self._fields[row] = distinct[number]  # Sprites that share a tuple are quicker to check.

    def _column(self, fields: _Fields) -> tuple[float, ...]:
        layer, (x, y), own = fields[0], fields[1], fields[2:]
        number = self._numbers.get(own)
        if number is None:
            self.distinct.append(Look(own))
            number = self._numbers[own] = len(self.distinct) - 1
        look = self.distinct[number]
        return number, x + look.pivot[0], y + look.pivot[1], *look.anchor, look.reach, layer

    def _forget_unused(self) -> None:
        used = np.bincount(self.picks).astype(np.bool_)
        kept = list(compress(self.distinct, used.tolist()))
        if len(kept) < len(self.distinct):
            self.distinct, self.picks = kept, used.cumsum().take(self.picks) - 1
            self._numbers = {look.fields: number for number, look in enumerate(kept)}
