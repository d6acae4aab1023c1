"""The packed columns of one shape, in spawn order.

A change only appends a row or marks a hole, so its cost does not grow with the table.
`settle` restores the order when someone wants the arrays.
"""

from bisect import bisect_left
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from mini_ecs.world._entity import Entity
from mini_ecs.world._shapes import Shape
from mini_ecs.world.packed._fields import Field

AnyField = Field[Any, Any]

# Up to this many holes and unsorted rows, one memory move for each beats a pass through numpy.
_FEW = 12
# Below this many rows, holes are not worth settling just for their memory.
_SMALL = 64


class Location:
    """Where one entity's packed values are. Its handles share it."""

    __slots__ = ("entity", "epoch", "row", "table")

    def __init__(self, entity: Entity, table: "Table", row: int) -> None:
        self.entity = entity
        self.table = table
        self.row = row
        self.epoch = table.epoch

    def find(self) -> int:
        """The entity's row. It is looked up again if `settle` has moved rows since."""
        table = self.table
        if self.epoch != table.epoch:
            self.row = bisect_left(table.id_cells, self.entity, 0, table.ordered)
            self.epoch = table.epoch
        return self.row


class Table:
    def __init__(self, shape: Shape) -> None:
        self.shape = shape
        self.size = 0  # rows in use, holes included
        self.ordered = 0  # the rows before this one ascend by id; the rest are unsorted rows
        self.holes: list[int] = []
        self.epoch = 0  # counts the times that rows have moved
        self.version = 0  # counts the times that rows have come or gone
        self.allowed_changes = 0  # those made by `Chunk.despawn`, which a chunk loop allows
        # Bulk rows have no Python objects yet. Each points at the tuple of ordinary components
        # that its `spawn_many` shares; other rows hold None.
        self.bulk = 0
        self.shared: NDArray[np.object_] | None = None
        # These two keep a few bulk rows in a large table from costing a pass over all of it.
        self._first_bulk = 0  # no row before this one is bulk
        self._spare_shared: NDArray[np.object_] | None = None
        self.ids: NDArray[np.int64] = np.empty(0, np.int64)
        self.columns: dict[AnyField, NDArray[Any]] = {
            field: np.empty(0, field._code) for kind in shape.packed for field in kind._fields
        }
        self._resize(0)

    def __len__(self) -> int:
        return self.size - len(self.holes)

    def append(self, entity: Entity) -> int:
        """Add a row, whose cells the caller fills."""
        row = self.size
        if row == len(self.id_cells):
            self._resize(max(2 * row, 8))
        self.id_cells[row] = entity
        if self.ordered == row and (row == 0 or self.id_cells[row - 1] < entity):
            self.ordered += 1
        self.size += 1
        self.version += 1
        return row

    def append_bulk(
        self, ids: NDArray[np.int64], shared: object, values: Iterable[tuple[AnyField, Any]] = ()
    ) -> slice:
        """Add bulk rows whose ids ascend from above every other.

        The caller fills the columns that `values` does not name.
        """
        if self.ordered < self.size:  # bulk rows are found by bisection
            self.settle()
        rows = slice(self.size, self.size + len(ids))
        if rows.stop > len(self.ids):
            self._resize(max(rows.stop, 2 * self.size))
        if self.shared is None:
            spare, self._spare_shared = self._spare_shared, None
            self.shared = np.empty(len(self.ids), object) if spare is None else spare
            self._first_bulk = rows.start
        self.ids[rows] = ids
        for field, value in values:
            self.columns[field][rows] = value
        try:
            if isinstance(shared, np.ndarray):
                self.shared[rows] = shared
            else:
                self.shared[rows].fill(shared)
        except BaseException:
            self.shared[rows] = None  # or, after Ctrl+C, the next rows added would count as bulk
            raise
        self.size = self.ordered = rows.stop
        self.bulk += rows.stop - rows.start
        self.version += 1
        return rows

    def remove(self, rows: Sequence[int]) -> None:
        self.holes += rows
        self.version += 1
        if len(self.holes) > self.size // 2 > _SMALL:
            self.settle()

    def rows_of(self, entity: Entity) -> list[int]:
        """The rows in use that have this id, found by a pass over the table."""
        rows = np.flatnonzero(self.ids[: self.size] == entity).tolist()
        return [row for row in rows if row not in self.holes]

    def bulk_row(self, entity: Entity) -> int | None:
        """The entity's row, if it is a bulk row here."""
        row = bisect_left(self.id_cells, entity, 0, self.ordered)
        if self.shared is None or row == self.ordered or self.id_cells[row] != entity:
            return None
        return None if self.shared[row] is None else row

    def is_bulk(self, rows: NDArray[np.intp]) -> NDArray[np.bool_]:
        if self.shared is None or self.bulk == self.size:
            return np.full(len(rows), self.shared is not None)
        return np.fromiter((s is not None for s in self.shared[rows]), np.bool_, len(rows))

    def bulk_rows(self) -> NDArray[np.intp]:
        rows = np.arange(self._first_bulk if self.bulk else self.size, self.size)
        return rows[self.is_bulk(rows)]

    def claim(self, rows: list[int]) -> list[Any]:
        """Make these bulk rows ordinary ones, and return the components that each shared."""
        if self.shared is None:
            return []
        shared: list[Any] = self.shared[rows].tolist()
        self.shared[rows] = None
        self.bulk -= len(rows)
        if self.bulk == 0:
            self._spare_shared, self.shared = self.shared, None
        return shared

    def settle(self) -> None:
        """Close the holes, and put the unsorted rows in their places."""
        out_of_place = len(self.holes) + self.size - self.ordered
        if out_of_place == 0:
            return
        if out_of_place <= _FEW and self.shared is None:
            self._slide()
        else:
            self._gather()
        self._first_bulk = max(0, self._first_bulk - len(self.holes))
        self.ordered = self.size
        self.holes.clear()
        self.epoch += 1

    def clear(self) -> None:
        self.size = self.ordered = self.bulk = 0
        self.shared = None
        self.holes.clear()
        self.version += 1

    def load(
        self,
        ids: NDArray[np.int64],
        columns: Mapping[AnyField, NDArray[Any]],
        shared: NDArray[np.object_] | None,
    ) -> None:
        """Hold these rows and no others. If they are the same ones, arrays of them stay good."""
        size = len(ids)
        if self.holes or not np.array_equal(self.ids[: self.size], ids):
            self.clear()
            if size > len(self.ids):
                self._resize(size)
            self.ids[:size] = ids
            self.size = self.ordered = size
            self.epoch += 1
        for field, values in columns.items():
            self.columns[field][:size] = values
        self.bulk = 0 if shared is None else size - shared.tolist().count(None)
        self.shared, self._first_bulk = np.empty(len(self.ids), object) if self.bulk else None, 0
        if self.shared is not None:
            self.shared[:size] = shared

    def compact(self) -> None:
        self.settle()
        if self.size < len(self.ids):
            self._resize(self.size)
            self.version += 1

    def _slide(self) -> None:
        ids, size, ordered = self.id_cells, self.size, self.ordered
        views = (ids, *self.views)
        for hole in sorted(self.holes, reverse=True):
            after, onto = slice(hole + 1, size), slice(hole, size - 1)
            for view in views:
                view[onto] = view[after]
            size -= 1
            ordered -= hole < ordered
        for row in range(ordered, size):
            place = bisect_left(ids, ids[row], 0, row)
            before, onto = slice(place, row), slice(place + 1, row + 1)
            for view in views:
                value = view[row]
                view[onto] = view[before]
                view[place] = value
        self.size = size

    def _gather(self) -> None:
        keep = np.ones(self.size, np.bool_)
        keep[self.holes] = False
        order = np.flatnonzero(keep)
        if self.ordered < self.size:
            order = order[np.argsort(self.ids[order], kind="stable")]
        kept = len(order)
        for array in (self.ids, *self.columns.values()):
            array[:kept] = array.take(order)
        if self.shared is not None:
            self.shared[:kept] = self.shared.take(order)
            self.shared[kept : self.size] = None
        self.size = kept

    def _resize(self, capacity: int) -> None:
        def resized(array: NDArray[Any]) -> NDArray[Any]:
            new = np.empty(capacity, array.dtype)
            new[: self.size] = array[: self.size]
            return new

        ids = resized(self.ids)
        columns = {field: resized(array) for field, array in self.columns.items()}
        shared = None if self.shared is None else resized(self.shared)
        # A memoryview reads and writes one cell several times faster than numpy does.
        cells: dict[AnyField, Any] = {field: array.data for field, array in columns.items()}
        views = tuple(cells.values())
        layout = [(kind, [cells[field] for field in kind._fields]) for kind in self.shape.packed]
        # Nothing is called from here on, so Ctrl+C cannot leave views of the old arrays.
        self.ids, self.columns, self.shared, self._spare_shared = ids, columns, shared, None
        self.id_cells: Any = ids.data
        self.cells, self.views, self.layout = cells, views, layout
