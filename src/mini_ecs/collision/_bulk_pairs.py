"""Overlapping pairs among many boxes, in numpy.

Boxes are sorted by horizontal strip, and by x within each strip. The boxes that another may
overlap then form a few runs of that order, which a binary search finds.
"""

from collections.abc import Iterable, Iterator
from itertools import chain
from typing import Final, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from mini_ecs.collision._box import SKIN, THINNEST

Floats: TypeAlias = NDArray[np.float64]
Rows: TypeAlias = NDArray[np.intp]
Mask: TypeAlias = NDArray[np.bool_]

# Candidates are tested this many at a time, so that a dense pile cannot fill the memory.
_BATCH: Final = 1 << 16
# Strips and columns are numbered within this bound, so that both fit in one 64-bit key.
FARTHEST: Final = 1 << 30
# Up to this many possible pairs, testing them all is quicker than sorting.
_FEW_PAIRS: Final = 1 << 16


class Edges(NamedTuple):
    """The edges of many rectangles."""

    left: Floats
    top: Floats
    right: Floats
    bottom: Floats

    def take(self, rows: Rows) -> "Edges":
        return Edges(self.left[rows], self.top[rows], self.right[rows], self.bottom[rows])


def edges_of(rectangles: Iterable[Iterable[float]]) -> Edges:
    """Turn rows of left, top, right and bottom into columns."""
    return Edges(*np.fromiter(chain.from_iterable(rectangles), np.float64).reshape(-1, 4).T.copy())


def overlapping_pairs(a: Edges, b: Edges | None, limit: int | None = None) -> tuple[Rows, Rows]:
    """Return the rows of each box of `a` and box of `b` that overlap, sorted.

    With no `b`, return each pair within `a` once, with the lower row first. With a `limit`, keep
    only that many pairs for each first row.
    """
    batches = [np.empty(0, np.int64)]
    for first, second in overlap_batches(a, b, None):
        if b is None:
            keys = np.minimum(first, second).astype(np.int64) << 32 | np.maximum(first, second)
        else:
            keys = first.astype(np.int64) << 32 | second
        batches.append(keys if limit is None else _sorted(keys, limit))
    keys = _sorted(np.concatenate(batches), limit)
    return (keys >> 32).astype(np.intp, copy=False), (keys & 0xFFFFFFFF).astype(np.intp, copy=False)


def expand(starts: Rows, counts: Rows) -> tuple[Rows, Rows]:
    """Flatten runs of consecutive integers. Return each member's run, and the member."""
    runs = np.arange(len(counts)).repeat(counts)
    return runs, np.arange(len(runs)) + (starts - (counts.cumsum() - counts))[runs]


def _sorted(keys: NDArray[np.int64], limit: int | None) -> NDArray[np.int64]:
    keys.sort()
    if limit is None or len(keys) <= limit:
        return keys
    keep = np.ones(len(keys), np.bool_)
    keep[limit:] = keys[limit:] >> 32 != keys[:-limit] >> 32
    return keys[keep]


def overlap_batches(a: Edges, b: Edges | None, sample: int | None) -> Iterator[tuple[Rows, Rows]]:
    """Yield overlapping rows in batches: all, or those among `sample` candidates of each run.

    Boxes of very different sizes are searched separately, so one large box slows no others.
    """
    if sample is None and len(a.left) * len((a if b is None else b).left) <= _FEW_PAIRS:
        yield _compare_all(a, b)
        return
    groups = _by_size(a)
    others = groups if b is None else _by_size(b)
    for number, (size, rows, boxes) in enumerate(groups):
        if b is None:
            for first, second in _search(boxes, None, size, sample):
                yield rows[first], rows[second]
        for other_size, other_rows, other_boxes in others[number + 1 :] if b is None else others:
            # Small boxes look for large ones, which takes a few strips; the reverse takes many.
            if size <= 2 * other_size:
                for first, second in _search(boxes, other_boxes, other_size, sample):
                    yield rows[first], other_rows[second]
            else:
                for second, first in _search(other_boxes, boxes, size, sample):
                    yield rows[first], other_rows[second]


def _compare_all(a: Edges, b: Edges | None) -> tuple[Rows, Rows]:
    other = a if b is None else b
    if len(a.left) > len(other.left):  # numpy is quickest along the longer axis
        return _compare_all(other, a)[::-1]
    across = (a.right - SKIN)[:, None] > other.left
    across &= other.right - SKIN > a.left[:, None]
    first, second = np.divmod(across.ravel().nonzero()[0], len(other.left))
    hit = (a.bottom[first] - SKIN > other.top[second]) & (
        other.bottom[second] - SKIN > a.top[first]
    )
    if b is None:
        hit &= first < second
    return first[hit], second[hit]


def _by_size(boxes: Edges) -> list[tuple[float, Rows, Edges]]:
    """Group boxes within a factor of four in size: the largest size, the rows and the boxes."""
    if not len(boxes.left):
        return []
    sizes = np.maximum(np.maximum(boxes.right - boxes.left, boxes.bottom - boxes.top), THINNEST)
    largest = float(sizes.max())
    if largest <= 4 * sizes.min():
        return [(largest, np.arange(len(sizes)), boxes)]
    classes = (np.frexp(largest / sizes)[1] - 1) // 2
    groups = [np.flatnonzero(classes == each) for each in np.unique(classes)[::-1]]
    return [(float(sizes[rows].max()), rows, boxes.take(rows)) for rows in groups]


def _search(
    a: Edges, b: Edges | None, size: float, sample: int | None
) -> Iterator[tuple[Rows, Rows]]:
    """Yield the overlaps of `a` with `b`, or with itself. No box of `b` is larger than `size`."""
    filed = a if b is None else b
    width = max(float((filed.right - filed.left).max()), size / 16)
    height = max(float((filed.bottom - filed.top).max()), size / 16)
    step = width / 16
    keys = cell_of(filed.top, height) << 32 | cell_of(filed.left, step)
    order = _stable_order(keys)  # A sample depends on the order of equal keys.
    keys, filed = keys[order], filed.take(order)

    if b is None:  # Each box looks onwards in its own strip, and in the strip below.
        a, a_order, first_strips = filed, order, keys >> 32
    else:
        a_order, first_strips = np.arange(len(a.left)), cell_of(a.top - height, height)
    owners, strips = expand(first_strips, cell_of(a.bottom, height) - first_strips + 1)
    strips = strips.astype(np.int64, copy=False) << 32
    starts = keys.searchsorted(strips | cell_of(a.left - width, step)[owners])
    ends = keys.searchsorted(strips | cell_of(a.right, step)[owners], side="right")
    if b is None:
        starts = np.maximum(starts, owners + 1)

    for runs, places in _candidates(starts, np.maximum(ends - starts, 0), sample):
        rows = owners[runs]
        hit = (a.bottom - SKIN)[rows] > filed.top[places]
        hit &= (filed.bottom - SKIN)[places] > a.top[rows]
        hit &= (a.right - SKIN)[rows] > filed.left[places]
        hit &= (filed.right - SKIN)[places] > a.left[rows]
        hits = hit.nonzero()[0]
        yield a_order[rows[hits]], order[places[hits]]


def _stable_order(keys: NDArray[np.int64]) -> Rows:
    """Return a stable argsort. A plain sort is faster, where a key and its row fit in 63 bits."""
    strips, columns = keys >> 32, keys & 0xFFFFFFFF
    strips -= strips.min()
    columns -= columns.min()
    if max(strips.max(), columns.max(), len(keys)) >= 1 << 21:
        return keys.argsort(kind="stable")
    packed = strips << 42 | columns << 21 | np.arange(len(keys))
    packed.sort()
    return (packed & (1 << 21) - 1).astype(np.intp, copy=False)


def _candidates(starts: Rows, counts: Rows, sample: int | None) -> Iterator[tuple[Rows, Rows]]:
    """Yield the members of runs in batches: all, or a sample spread evenly over each run."""
    taken = counts if sample is None else np.minimum(counts, sample)
    totals = taken.cumsum()
    first = 0
    while first < len(counts):
        last = int(totals.searchsorted(totals[first] + _BATCH, side="right"))
        runs, places = expand(starts[first:last], taken[first:last])
        runs += first
        if sample is not None and counts[first:last].max() > sample:
            # Each run begins its sample at a different offset, so that no box is always skipped.
            start, count = starts[runs], counts[runs]
            places = start + ((places - start) * count + runs % count) // taken[runs]
        yield runs, places
        first = last


def cell_of(values: Floats, size: float) -> NDArray[np.int64]:
    """Number the cell of each value, from 0 up. Far cells share a number, which loses no pair."""
    cells = np.floor(values / size)
    np.maximum(np.minimum(cells, FARTHEST - 1, out=cells), -FARTHEST, out=cells)
    return cells.astype(np.int64) + FARTHEST
