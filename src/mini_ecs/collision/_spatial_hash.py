"""Finding the boxes that overlap, without testing every pair."""

from math import inf, isfinite
from numbers import Real
from typing import Generic, TypeVar

from mini_ecs.collision._box import AnyBox, Box, require_box
from mini_ecs.collision._grid import Grid, overlap
from mini_ecs.state import Stateful

T = TypeVar("T")
_State = tuple[float, tuple[T, ...], tuple[tuple[float, float, float, float], ...]]


class SpatialHash(Stateful, Generic[T]):
    """Items, such as entities, filed by their boxes. Results come in the order of insertion.

    It is scratch space, not game state: `clear` and refill it in each step that needs it. For
    thousands of boxes, a `Crowd` is faster.

    Args:
        cell_size: The side of a cell. About twice the size of a common box is fastest.
    """

    __slots__ = ("_boxes", "_cell_size", "_grid", "_identities", "_items", "_values")
    _state_names = ("_contents",)

    def __init__(self, cell_size: float) -> None:
        if not 0 < cell_size < inf:
            raise ValueError(f"SpatialHash: cell_size is {cell_size}; pass a finite size above 0.")
        self._cell_size = cell_size
        self.clear()

    def __len__(self) -> int:
        return len(self._items)

    def insert(self, item: T, box: AnyBox) -> None:
        """File the item under a copy of the box.

        Raises:
            ValueError: The item is already there. Two equal components are different items.
        """
        x, y, width, height = box.x, box.y, box.width, box.height
        if not (width >= 0 and height >= 0 and isfinite(x + y + width + height)):
            require_box("SpatialHash.insert", box)
        seen: set[object]
        key: object
        if type(item) is int or _is_plain_value(item):
            seen, key = self._values, item
        else:
            seen, key = self._identities, id(item)
        if key in seen:
            raise ValueError(
                f"SpatialHash.insert: {item!r} is already there; call clear() before refilling."
            )
        seen.add(key)
        # Items go by their number in order of insertion, so that sorting gives that order.
        self._grid.add(len(self._items), (x, y, x + width, y + height))
        self._items.append(item)
        self._boxes.append((x, y, width, height))

    def clear(self) -> None:
        """Forget every item."""
        self._grid: Grid[int] = Grid(self._cell_size)
        self._items: list[T] = []
        self._boxes: list[tuple[float, float, float, float]] = []
        self._values: set[object] = set()
        self._identities: set[object] = set()

    def query(self, box: AnyBox) -> list[T]:
        """Return the items whose boxes overlap this one."""
        require_box("SpatialHash.query", box)
        edges, filed = (box.x, box.y, box.right, box.bottom), self._grid.edges
        numbers = [number for number in self._grid.near(edges) if overlap(edges, filed[number])]
        return [self._items[number] for number in sorted(numbers)]

    def pairs(self) -> list[tuple[T, T]]:
        """Return each two items that overlap, once, with the earlier one first."""
        from mini_ecs.collision._bulk_pairs import edges_of, overlapping_pairs  # it loads numpy

        first, second = overlapping_pairs(edges_of(self._grid.edges.values()), None)
        items = self._items
        return [(items[a], items[b]) for a, b in zip(first.tolist(), second.tolist(), strict=True)]

    def __getstate__(self) -> _State[T]:
        return self._cell_size, tuple(self._items), tuple(self._boxes)

    def __setstate__(self, state: _State[T]) -> None:
        # A copy is filled afresh, because its items have new identities.
        self._cell_size, items, boxes = state
        self.clear()
        for item, box in zip(items, boxes, strict=True):
            self.insert(item, Box(*box))

    _contents = property(__getstate__, __setstate__)


def _is_plain_value(item: object) -> bool:
    """Return whether an equal item is the same item, as for a name, but not for a component."""
    if isinstance(item, tuple):  # a query's row may hold components
        return all(map(_is_plain_value, item))
    return isinstance(item, Real | str | bytes | frozenset)
