"""Turning ordinary sprites into images and screen pixels, a column at a time."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import chain
from typing import NamedTuple

import numpy as np
import pygame

from mini_ecs.collision import Box
from mini_ecs.motion import Position
from mini_ecs.pygame.sprites._columns import (
    Floats,
    Ids,
    floats,
    ids_of,
    listed,
    points_of,
    transposed,
)
from mini_ecs.pygame.sprites._looks import Looks
from mini_ecs.pygame.sprites._placement import ROUNDING, WorldView
from mini_ecs.pygame.sprites._projection import Blits, Picks, Projection
from mini_ecs.pygame.sprites._sprite import Sprite
from mini_ecs.world import Entity, World
from mini_ecs.world._internal import attached


class _Group(NamedTuple):
    """Some sprites of one world, which are placed in one way."""

    sprites: Iterable[Sprite]
    turns: Ids
    at: Floats
    """Rows of x and y: the points that they are on, or the top left corners of their boxes."""
    bottoms: Floats
    sizes: Floats | None = None


class _Groups:
    """Finds a world's sprites, and where they are."""

    def __init__(self, world: World) -> None:
        query = world.query
        self._on_positions = listed(query(Sprite).having(Position), tuple)
        self._position_ids = listed(query(Entity).having(Position, Sprite), ids_of)
        self._positions = listed(query(Position).having(Sprite), tuple)
        self._on_boxes = listed(query(Sprite).having(Box).without(Position), tuple)
        self._box_ids = listed(query(Entity).having(Box, Sprite).without(Position), ids_of)
        self._boxes = listed(query(Box).having(Sprite).without(Position), tuple)
        # Children, and sprites on packed boxes.
        self._elsewhere = query(Entity, Sprite).without(Position, Box)

    def find(self, view: WorldView) -> Iterator[_Group]:
        if sprites := self._on_positions():
            ids, positions = self._position_ids(), self._positions()
            at = points_of(positions)
            if view.alpha == 1.0:
                at = view.between_steps(Position, ids, at)
            else:  # `Position.at`, without a call for each
                starts = [each.previous or (each.x, each.y) for each in positions]
                at = at - (at - transposed(starts)) * (1.0 - view.alpha)
            yield _Group(sprites, view.turns(ids), at, at[1])
        if sprites := self._on_boxes():
            ids, boxes = self._box_ids(), self._boxes()
            at = view.between_steps(Box, ids, points_of(boxes)) + ROUNDING
            sizes = floats([box.width for box in boxes], [box.height for box in boxes])
            yield _Group(sprites, view.turns(ids), at, at[1] + sizes[1], sizes)
        if found := [
            (e, *view.locate(e, sprite)) for e, sprite in self._elsewhere if sprite.visible
        ]:
            entities, sprites, *numbers = zip(*found, strict=True)
            places = floats(*numbers)
            yield _Group(sprites, view.turns(ids_of(entities)), places[:2], places[2])


def sprite_blits(views: Sequence[WorldView], projection: Projection) -> Blits | None:
    """Return the ordinary sprites that show."""
    groups = [group for view in views for group in attached(view.world, _Groups).find(view)]
    turns = np.concatenate([group.turns for group in groups] or [ids_of([])])
    looks = attached(views[0].world, Looks)
    looks.update(turns, chain.from_iterable([group.sprites for group in groups]))
    if not groups:
        return None
    picks, columns, zoom = looks.picks, looks.columns, projection.zoom
    places = _anchored(groups, columns[2:4])
    at, pivots, layers = places[:2], columns[:2] * zoom, columns[5]
    at *= zoom
    at -= projection.scroll

    half = projection.size / 2
    inside = abs(at + pivots - half) - columns[4] * zoom < half + 2
    rows = (inside[0] & inside[1] & projection.wants(layers)).nonzero()[0]
    if len(groups) > 1:  # Ties in y keep this order.
        rows = rows.take(turns.take(rows).argsort(kind="stable"))
    if len(groups) > 1 or len(rows) < len(turns):
        picks, turns, layers = picks.take(rows), turns.take(rows), layers.take(rows)
        places, pivots = places.take(rows, axis=1), pivots.take(rows, axis=1)
    images, picks, xs, ys = _rendered(looks, picks, places[:2], pivots, projection)
    return Blits(images, picks, xs, ys, layers, projection.keys(layers, places[2], turns))


def _anchored(groups: list[_Group], anchors: Floats) -> Floats:
    """Return three rows: the x and y of each sprite's anchor, and the y that it sorts by."""
    places, end = np.empty((3, anchors.shape[1])), 0
    for _, turns, at, bottoms, sizes in groups:
        rows = slice(end, end := end + len(turns))
        places[:2, rows] = at if sizes is None else at + anchors[:, rows] * sizes
        places[2, rows] = bottoms
    return places


def _rendered(
    looks: Looks, picks: Picks, at: Floats, pivots: Floats, projection: Projection
) -> tuple[list[pygame.Surface | None], Picks, Floats, Floats]:
    """Return the images, which of them each sprite shows, and the x and y of its corner."""
    images: list[pygame.Surface | None] = [None] * len(looks.distinct)
    lefts, tops, large = [0.0] * len(images), [0.0] * len(images), []
    for number in np.bincount(picks).nonzero()[0].tolist():
        look = looks.distinct[number]
        images[number], lefts[number], tops[number] = look.render(projection)
        if look.large:
            large += [(row, look) for row in (picks == number).nonzero()[0]]
    pivots += floats(lefts, tops).take(picks, axis=1)
    at += np.floor(pivots + ROUNDING) if projection.whole_offsets else pivots
    xs, ys = np.floor(at, out=at)
    picks = picks.copy() if large else picks
    for row, look in large:
        part, xs[row], ys[row] = projection.part_of(look.source, look.transform, xs[row], ys[row])
        picks[row] = len(images)
        images.append(part)
    return images, picks, xs, ys
