"""Finding the boxes that overlap, without testing every pair."""

from collections.abc import Hashable
from math import inf
from typing import Final, Generic, TypeVar

from mini_ecs.collision._box import Box, require_box

T = TypeVar("T", bound=Hashable)

# A box over more cells than this is tested directly, so that a huge one cannot fill the memory.
_MOST_CELLS: Final = 256


class SpatialHash(Generic[T]):
    """Items, such as entities, filed by their boxes. Results come in the order of insertion.

    It is scratch space, not game state: `clear` and refill it in each step that needs it. It is
    fastest when `cell_size` is about twice the size of a common box.
    """

    __slots__ = ("_boxes", "_cell_size", "_cells", "_items", "_large", "_numbers")

    def __init__(self, cell_size: float) -> None:
        if not 0 < cell_size < inf:
            raise ValueError(f"SpatialHash: cell_size is {cell_size}; pass a finite size above 0.")
        self._cell_size = cell_size
        # Items go by their number in order of insertion, so that sorting gives that order.
        self._numbers: dict[T, int] = {}
        self._items: list[T] = []
        self._boxes: list[Box] = []
        self._cells: dict[tuple[int, int], list[int]] = {}
        self._large: list[int] = []

    def __len__(self) -> int:
        return len(self._items)

    def insert(self, item: T, box: Box) -> None:
        """File the item under a copy of the box."""
        require_box("SpatialHash.insert", box)
        if item in self._numbers:
            raise ValueError(
                f"SpatialHash.insert: {item!r} is already there; call clear() before refilling."
            )
        number = self._numbers[item] = len(self._items)
        self._items.append(item)
        self._boxes.append(Box(box.x, box.y, box.width, box.height))
        cells = self._cells_under(box)
        if cells is None:
            self._large.append(number)
            return
        for cell in cells:
            self._cells.setdefault(cell, []).append(number)

    def clear(self) -> None:
        """Forget every item."""
        for store in (self._numbers, self._items, self._boxes, self._cells, self._large):
            store.clear()

    def query(self, box: Box) -> list[T]:
        """Return the items whose boxes overlap this one."""
        require_box("SpatialHash.query", box)
        return [self._items[number] for number in self._overlapping(box, -1)]

    def pairs(self) -> list[tuple[T, T]]:
        """Return each two items that overlap, once, with the earlier one first."""
        items = self._items
        return [
            (items[number], items[other])
            for number, box in enumerate(self._boxes)
            for other in self._overlapping(box, number)
        ]

    def _overlapping(self, box: Box, after: int) -> list[int]:
        boxes = self._boxes
        cells = self._cells_under(box)
        if cells is None:
            return [n for n in range(after + 1, len(boxes)) if box.overlaps(boxes[n])]
        near = set(self._large)
        for cell in cells:
            near.update(self._cells.get(cell, ()))
        return sorted([n for n in near if n > after and box.overlaps(boxes[n])])

    def _cells_under(self, box: Box) -> list[tuple[int, int]] | None:
        """List the cells that the box covers, or return None if they are too many."""
        size = self._cell_size
        left, right = box.x // size, box.right // size
        top, bottom = box.y // size, box.bottom // size
        if not (right - left + 1) * (bottom - top + 1) <= _MOST_CELLS:  # NaN after an overflow
            return None
        rows = range(int(top), int(bottom) + 1)
        return [(column, row) for column in range(int(left), int(right) + 1) for row in rows]
