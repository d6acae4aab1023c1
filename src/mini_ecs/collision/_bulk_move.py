"""`Space.move` for many boxes at once, with the same results to the last bit.

Each formula here repeats one in `_space.py` or `_sweep.py`, with its operations in the same
order. A box near a slope, or on a long move, is left for `Space.move` itself.
"""

from collections.abc import Container
from itertools import chain
from typing import Final, NamedTuple
from weakref import WeakKeyDictionary

import numpy as np
from numpy.typing import NDArray

from mini_ecs.collision._box import SKIN, Box
from mini_ecs.collision._bulk_pairs import (
    FARTHEST,
    Edges,
    Floats,
    Mask,
    Rows,
    cell_of,
    expand,
    overlapping_pairs,
)
from mini_ecs.collision._members import Members
from mini_ecs.collision._overlaps import Sensing
from mini_ecs.collision._packed_box import PackedBox
from mini_ecs.collision._solid import Solid
from mini_ecs.collision._space import Space
from mini_ecs.collision._tiles import MARGIN, TileGrid
from mini_ecs.world import Entity, World
from mini_ecs.world._internal import attached

_LEFT, _RIGHT, _ABOVE, _BELOW = range(4)
# A grid that spans at most this many cells gets a table of where it is empty, of up to 4 MiB.
_MOST_CELLS: Final = 1 << 20


class _Obstacles(NamedTuple):
    """Obstacles as columns."""

    edges: Edges
    one_way: Mask
    slanted: Mask


class _TileTable:
    """Every part of a grid's tiles, in the order in which `TileGrid` lists them."""

    def __init__(self, grid: TileGrid) -> None:
        self._width, self._height = grid._width, grid._height
        lines = grid._rows.values()
        rows = np.repeat(np.array(list(grid._rows), np.int64), [len(cells) for cells in lines] or 0)
        columns = np.fromiter(chain.from_iterable(lines), np.int64)
        if len(rows) and max(np.abs(rows).max(), np.abs(columns).max()) >= FARTHEST - 1:
            raise ValueError("Crowd: the TileGrid has a cell over a billion cells from (0, 0).")
        # Cells that are alike share one tuple, so each distinct tuple is read only once.
        tiles = list(chain.from_iterable(cells.values() for cells in lines))
        identities = np.fromiter(map(id, tiles), np.uintp)
        _, examples, kinds = np.unique(identities, return_index=True, return_inverse=True)
        distinct = [tiles[example] for example in examples]
        sizes = np.array([len(tile) for tile in distinct], np.intp)
        parts = list(chain.from_iterable(distinct))

        keys = (rows + FARTHEST) << 32 | (columns + FARTHEST)
        order = np.argsort(keys, kind="stable")
        runs, self._parts = expand((np.cumsum(sizes) - sizes)[kinds[order]], sizes[kinds[order]])
        self._keys: NDArray[np.int64] = keys[order[runs]]
        edges = np.array([part[:4] for part in parts], np.float64).reshape(-1, 4, 2)
        self._cells, self._pixels = edges[:, :, 0].T.copy(), edges[:, :, 1].T.copy()
        self._one_way = np.array([part.one_way for part in parts], np.bool_)
        self._slanted = np.array([part.slanted is not None for part in parts], np.bool_)
        self._totals: NDArray[np.int32] | None = None
        if len(rows):
            self._corner = int(columns.min()), int(rows.min())
            across, down = columns - self._corner[0] + 1, rows - self._corner[1] + 1
            if int(across.max()) * int(down.max()) <= _MOST_CELLS:
                # A summed-area table: how many tiles are above and to the left of each corner.
                filled = np.zeros((down.max() + 1, across.max() + 1), np.int32)
                filled[down, across] = 1
                self._totals = filled.cumsum(0, np.int32).cumsum(1, np.int32)

    def may_touch(self, areas: Edges) -> Mask:
        """Tell which areas may have a tile in a cell under them. The others have none."""
        if self._totals is None:
            return np.full(len(areas.left), len(self._keys) > 0)
        (column, row), (height, width) = self._corner, self._totals.shape
        cells = np.array(areas)
        cells /= np.array([[self._width], [self._height]] * 2)
        np.floor(cells, out=cells)
        cells -= np.array([[column], [row], [column - 1], [row - 1]], np.float64)
        np.minimum(cells, np.array([[width - 1.0], [height - 1.0]] * 2), out=cells)
        np.maximum(cells, 0.0, out=cells)
        cells[1::2] *= width
        left, top, right, bottom = cells.astype(np.intp)
        total = self._totals.ravel().take
        under = total(bottom + right) - total(bottom + left)
        touching: Mask = under != total(top + right) - total(top + left)
        return touching

    def within(self, areas: Edges) -> tuple[Rows, _Obstacles]:
        """List the tiles in the cells under each area: the area's row, and the tile."""
        first_rows = cell_of(areas.top, self._height)
        owners, rows = expand(first_rows, cell_of(areas.bottom, self._height) - first_rows + 1)
        lines = rows.astype(np.int64, copy=False) << 32
        starts = self._keys.searchsorted(lines | cell_of(areas.left, self._width)[owners])
        ends = self._keys.searchsorted(lines | cell_of(areas.right, self._width)[owners], "right")
        runs, places = expand(starts, ends - starts)
        parts, keys = self._parts[places], self._keys[places]
        axes = [
            ((keys & 0xFFFFFFFF) - FARTHEST, self._width),
            ((keys >> 32) - FARTHEST, self._height),
        ]
        edges = [
            (cell + self._cells[side][parts]) * size + self._pixels[side][parts]
            for side, (cell, size) in enumerate(axes * 2)
        ]
        return owners[runs], _Obstacles(Edges(*edges), self._one_way[parts], self._slanted[parts])


_tables: WeakKeyDictionary[TileGrid, _TileTable] = WeakKeyDictionary()


def note_legs(world: World, entities: NDArray[np.int64], *legs: Floats) -> None:
    """Let the sensors know of a straight move by each entity: its x and y before, and after."""
    sensing = attached(world, Sensing)
    if sensing.sensors:
        sensing.trails.crowd_legs.append(np.array([entities, *legs], np.float64))


def move_all(
    space: Space,
    entities: NDArray[np.int64],
    rectangles: Floats,
    dx: Floats,
    dy: Floats,
    drop: Mask,
    through: Container[Entity],
) -> tuple[Mask, list[int]]:
    """Move boxes that are not solids, changing the x and y of `rectangles` in place.

    Returns:
        Four rows of flags: whether each box was stopped on its left, right, top and bottom.
        And the rows of the boxes that have not been moved, which are for `Space.move`.
    """
    if space._tiles not in _tables:
        _tables[space._tiles] = _TileTable(space._tiles)
    tiles, solids = _tables[space._tiles], _solids_of(space._world, through)
    x, y, width, height = rectangles
    contacts = np.zeros((4, len(x)), np.bool_)
    start_x, start_y = x.copy(), y.copy()
    bend_x, bend_y = x.copy(), y.copy()  # where each first met something, if it went on
    one_by_one = np.zeros(len(x), np.bool_)
    moving = (dx != 0) | (dy != 0)
    if solids is None:  # Most of a crowd is usually in the open.
        near = tiles.may_touch(_swept(Edges(x, y, x + width, y + height), dx, dy))
        free = moving & ~near
        x[:], y[:] = np.where(free, x + dx, x), np.where(free, y + dy, y)
        moving &= near
    rows = moving.nonzero()[0]
    rest_x, rest_y = dx[rows], dy[rows]
    while len(rows):  # Each impact ends the motion on one axis, so this runs at most twice.
        left, top = x[rows], y[rows]
        boxes = Edges(left, top, left + width[rows], top + height[rows])
        areas = _swept(boxes, rest_x, rest_y)
        short = (areas.right - areas.left < space._short_x) & (
            areas.bottom - areas.top < space._short_y
        )
        if not short.all():
            one_by_one[rows[~short]] = True
            rows, rest_x, rest_y = rows[short], rest_x[short], rest_y[short]
            continue
        owners, nearby = _nearby(areas, tiles, solids)
        one_by_one[rows[owners[nearby.slanted]]] = True
        x[rows], y[rows] = left + rest_x, top + rest_y
        if not len(owners):
            break

        usable = ~(one_by_one[rows[owners]] | (nearby.one_way & drop[rows[owners]]))
        firsts, time, sideways = _first_impacts(boxes, rest_x, rest_y, owners, nearby, usable)
        if not len(firsts):
            break
        hit, met = owners[firsts], nearby.edges.take(firsts)
        rows, left, top, rest_x, rest_y = rows[hit], left[hit], top[hit], rest_x[hit], rest_y[hit]
        flush_x = _flush(left, width[rows], rest_x, met.left, met.right)
        flush_y = _flush(top, height[rows], rest_y, met.top, met.bottom)
        x[rows] = np.where(sideways, flush_x, left + rest_x * time)
        y[rows] = np.where(sideways, top + rest_y * time, flush_y)
        across, down = np.where(rest_x > 0, _RIGHT, _LEFT), np.where(rest_y > 0, _BELOW, _ABOVE)
        contacts[np.where(sideways, across, down), rows] = True
        rest_x = np.where(sideways, 0.0, rest_x * (1 - time))
        rest_y = np.where(sideways, rest_y * (1 - time), 0.0)
        moving = (rest_x != 0) | (rest_y != 0)
        rows, rest_x, rest_y = rows[moving], rest_x[moving], rest_y[moving]
        bend_x[rows], bend_y[rows] = x[rows], y[rows]

    if space._sensing.sensors:
        legs = np.array([start_x, start_y, bend_x, bend_y, x, y])[:, ~one_by_one]
        note_legs(space._world, entities[~one_by_one], *legs[:4])
        note_legs(space._world, entities[~one_by_one], *legs[2:])
    x[one_by_one], y[one_by_one] = start_x[one_by_one], start_y[one_by_one]
    return contacts, one_by_one.nonzero()[0].tolist()


def _solids_of(world: World, through: Container[Entity]) -> _Obstacles | None:
    solids = world.query(Entity, Solid).any_of(Box, PackedBox)
    if not len(solids):
        return None
    chosen = np.array([entity not in through for entity, _ in solids])
    one_way = np.array([solid.one_way for _, solid in solids], np.bool_)[chosen]
    members = Members(world, world.query(Entity).having(Solid))
    x, y, width, height = members.unchecked_boxes("Crowd.move")[:, chosen]
    return _Obstacles(Edges(x, y, x + width, y + height), one_way, np.zeros_like(one_way))


def _swept(boxes: Edges, dx: Floats, dy: Floats) -> Edges:
    return Edges(
        boxes.left + np.minimum(dx, 0.0) - MARGIN,
        boxes.top + np.minimum(dy, 0.0) - MARGIN,
        boxes.right + np.maximum(dx, 0.0) + MARGIN,
        boxes.bottom + np.maximum(dy, 0.0) + MARGIN,
    )


def _nearby(areas: Edges, tiles: _TileTable, solids: _Obstacles | None) -> tuple[Rows, _Obstacles]:
    """List what each area touches: its row, and the obstacle. Tiles come before solids."""
    owners, found = tiles.within(areas)
    if solids is None:
        return owners, found
    more, rows = overlapping_pairs(areas, solids.edges)
    sides = zip(found.edges, solids.edges.take(rows), strict=True)
    return np.concatenate([owners, more]), _Obstacles(
        Edges(*map(np.concatenate, sides)),
        np.concatenate([found.one_way, solids.one_way[rows]]),
        np.concatenate([found.slanted, solids.slanted[rows]]),
    )


def _first_impacts(
    boxes: Edges, dx: Floats, dy: Floats, owners: Rows, nearby: _Obstacles, usable: Mask
) -> tuple[Rows, Floats, Mask]:
    """For each box that hits something: the obstacle's row, the time, and whether on a side."""
    box, other, dx, dy = boxes.take(owners), nearby.edges, dx[owners], dy[owners]
    enter_x, leave_x = _windows(box.left, box.right, dx, other.left, other.right)
    enter_y, leave_y = _windows(box.top, box.bottom, dy, other.top, other.bottom)
    sideways = enter_x > enter_y
    time = np.where(sideways, enter_x, enter_y)
    hit = usable & (time >= 0) & (time < 1) & (time < leave_x) & (time < leave_y)
    hits = np.flatnonzero(hit & ~(nearby.one_way & (sideways | (dy < 0))))
    ranks = nearby.one_way[hits], (enter_x == enter_y)[hits], time[hits], owners[hits]
    hits = hits[np.lexsort(ranks)]
    earliest = np.ones(len(hits), np.bool_)
    earliest[1:] = owners[hits[1:]] != owners[hits[:-1]]
    firsts = hits[earliest]
    return firsts, time[firsts], sideways[firsts]


def _windows(
    low: Floats, high: Floats, delta: Floats, start: Floats, end: Floats
) -> tuple[Floats, Floats]:
    """Return the times between which low..high, moving by delta, overlaps start..end."""
    before = high - SKIN <= start
    after = ~before & (end - SKIN <= low)
    apart, forwards = before | after, delta > 0
    with np.errstate(all="ignore"):  # what is divided by zero is not used
        enter = np.maximum(np.where(before, start - high, low - end), 0.0) / np.abs(delta)
        leave = np.where(forwards, end - low, start - high) / delta
    closing = np.where(before, forwards, delta < 0)
    enter = np.where(apart, np.where(closing, enter, np.inf), -np.inf)
    return enter, np.where(delta == 0, np.inf, leave)


def _flush(at: Floats, size: Floats, delta: Floats, start: Floats, end: Floats) -> Floats:
    """Return where boxes stop on one axis, against obstacles that span start..end."""
    return np.where(delta > 0, np.maximum(at, start - size), np.minimum(at, end))
