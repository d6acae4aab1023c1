"""A hierarchical grid: numbered rectangles, filed in cells that suit their sizes."""

from math import floor, inf
from typing import Final, Generic, TypeVar

from mini_ecs.collision._box import SKIN

Edges = tuple[float, float, float, float]
"""Left, top, right and bottom."""
Cell = tuple[int, int]
N = TypeVar("N", bound=int)

# A rectangle goes in the finest layer in which it covers no more cells than this.
_MOST_CELLS: Final = 16
# Each layer's cells are this many times as wide as those of the layer below.
_GROWTH: Final = 4


class Grid(Generic[N]):
    """Finds the rectangles near another. Its cost does not depend on their sizes being alike."""

    __slots__ = ("_cell_size", "_layers", "edges")

    def __init__(self, cell_size: float) -> None:
        self._cell_size = cell_size
        # By cell size. Infinity is the size of one cell that holds what fits nowhere else.
        self._layers: dict[float, dict[Cell, list[N]]] = {}
        self.edges: dict[N, Edges] = {}

    def add(self, number: N, edges: Edges) -> None:
        self.edges[number] = edges
        size, cells = self._fit(edges)
        layer = self._layers.setdefault(size, {})
        for cell in cells:
            layer.setdefault(cell, []).append(number)

    def remove(self, number: N) -> None:
        size, cells = self._fit(self.edges.pop(number))
        layer = self._layers[size]
        for cell in cells:
            layer[cell].remove(number)
            if not layer[cell]:
                del layer[cell]

    def near(self, edges: Edges) -> set[N]:
        """Return the numbers that share a cell with the rectangle."""
        found: set[N] = set()
        for size, layer in self._layers.items():
            cells = _cells_under(edges, size, len(layer) + _MOST_CELLS)
            for cell in layer if cells is None else cells:
                if cell in layer:
                    found.update(layer[cell])
        return found

    def _fit(self, edges: Edges) -> tuple[float, list[Cell]]:
        size = self._cell_size
        while (cells := _cells_under(edges, size, _MOST_CELLS)) is None:
            size *= _GROWTH
        return size, cells


def overlap(a: Edges, b: Edges) -> bool:
    """Return whether two rectangles overlap, by the rule of `Box.overlaps`."""
    return a[2] - SKIN > b[0] and b[2] - SKIN > a[0] and a[3] - SKIN > b[1] and b[3] - SKIN > a[1]


def typical_cell_size(sizes: list[float]) -> float:
    """Choose the finest cells for boxes of these sizes. Larger boxes go in coarser layers."""
    usable = sorted(size for size in sizes if 0 < size < inf)
    return 2 * usable[len(usable) // 10] if usable else 1.0


def _cells_under(edges: Edges, size: float, most: int) -> list[Cell] | None:
    """List the cells that a rectangle covers, or return None if they are more than `most`."""
    if size == inf:
        return [(0, 0)]
    try:
        left, top = floor(edges[0] / size), floor(edges[1] / size)
        right, bottom = floor(edges[2] / size), floor(edges[3] / size)
    except (OverflowError, ValueError):  # an infinity or a NaN
        return None
    # Nearly every box is one of these four cases, which need no loop.
    if left == right:
        if top == bottom:
            return [(left, top)]
        if top + 1 == bottom:
            return [(left, top), (left, bottom)]
    elif left + 1 == right:
        if top == bottom:
            return [(left, top), (right, top)]
        if top + 1 == bottom:
            return [(left, top), (left, bottom), (right, top), (right, bottom)]
    if not (left <= right and top <= bottom and (right - left + 1) * (bottom - top + 1) <= most):
        return None
    return [(column, row) for column in range(left, right + 1) for row in range(top, bottom + 1)]
