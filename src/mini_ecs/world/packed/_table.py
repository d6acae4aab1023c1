"""The packed columns of the entities whose state has the same classes, in spawn order.

A change only appends a row or marks a hole, so its cost does not grow with the table.
`settle` restores the order when someone wants the arrays.

A class that is only for show, or for the library's own use, must not split a fixed system's chunks.
So it is an extra of the table, with a column that marks the rows which hold it.
"""

from bisect import bisect_left, insort
from collections.abc import Iterator, Mapping, Sequence
from functools import reduce
from itertools import pairwise, product
from operator import or_
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from mini_ecs.world._entity import Entity
from mini_ecs.world._selection import Selection
from mini_ecs.world._shapes import Shape
from mini_ecs.world.packed._fields import Field, Packed, values_of

AnyField = Field[Any, Any]

# Up to this many holes and unsorted rows, one memory move for each beats a pass through numpy.
_FEW = 12
# Below this many rows, holes are not worth settling just for their memory.
_SMALL = 64


class Holds(NamedTuple):
    """The key of the column that marks the rows which hold an extra."""

    kind: type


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
        self.columns: dict[AnyField | Holds, NDArray[Any]] = {
            field: np.empty(0, field._code) for kind in shape.packed for field in kind._fields
        }
        self._resize(0)

    def __len__(self) -> int:
        return self.size - len(self.holes)

    def admit(self, extra: type) -> None:
        """Add the columns of an extra, which no row holds yet. The other arrays stay good."""
        fields = extra._fields if issubclass(extra, Packed) else ()
        codes: dict[AnyField | Holds, str] = {Holds(extra): "?", **{f: f._code for f in fields}}
        added = {key: np.zeros(len(self.ids), code) for key, code in codes.items()}
        self._use(self.ids, added | self.columns, self.shared)

    def append(self, entity: Entity, shape: Shape) -> int:
        """Add a row, whose fields the caller fills."""
        row = self.size
        if row == len(self.id_cells):
            self._resize(max(2 * row, 8))
        self.id_cells[row] = entity
        if self.marks:
            self.mark(row, shape)
        if self.ordered == row and (row == 0 or self.id_cells[row - 1] < entity):
            self.ordered += 1
        self.size += 1
        self.version += 1
        return row

    def mark(self, row: int, shape: Shape) -> None:
        """Note which extras a row holds."""
        for extra, cells in self.marks.items():
            cells[row] = extra in shape.kinds

    def kinds_at(self, row: int) -> frozenset[type]:
        return self.shape.kinds.union([extra for extra, cells in self.marks.items() if cells[row]])

    def all_hold(self, extra: type, rows: slice) -> bool:
        return extra in self.marks and bool(self.columns[Holds(extra)][rows].all())

    def where(self, selection: Selection, span: slice) -> NDArray[np.bool_]:
        """Which of these rows match."""

        def holds(kind: type) -> Any:
            column = self.columns.get(Holds(kind))
            return np.bool_(kind in self.shape.kinds) if column is None else column[span]

        mask = np.ones(span.stop - span.start, np.bool_)
        for kind in selection.required:
            mask &= holds(kind)
        for kind in selection.excluded:
            mask &= ~holds(kind)
        for choice in selection.choices:
            mask &= reduce(or_, map(holds, choice))
        return mask

    def runs(self, selection: Selection, start: int, stop: int) -> list[tuple[int, int]]:
        """Cut some rows wherever an extra that is named comes or goes, and keep the matches."""
        cuts = np.zeros(stop - start - 1, np.bool_)
        for extra in selection.named & self.marks.keys():
            held = self.columns[Holds(extra)][start:stop]
            cuts |= held[1:] != held[:-1]
        bounds = [start, *(cuts.nonzero()[0] + (start + 1)).tolist(), stop]
        return [run for run in pairwise(bounds) if selection.accepts(self.kinds_at(run[0]))]

    def append_bulk(self, ids: NDArray[np.int64], components: Sequence[object]) -> None:
        """Add bulk rows with equal components. Their ids ascend from above every other."""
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
        for extra in self.marks:
            self.columns[Holds(extra)][rows] = extra in map(type, components)
        for component in components:
            if isinstance(component, Packed):
                for field, value in zip(component._fields, values_of(component), strict=True):
                    self.columns[field][rows] = value
        try:
            self.shared[rows].fill(tuple([c for c in components if not isinstance(c, Packed)]))
        except BaseException:
            self.shared[rows] = None  # or, after Ctrl+C, the next rows added would count as bulk
            raise
        self.size = self.ordered = rows.stop
        self.bulk += rows.stop - rows.start
        self.version += 1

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
        return np.not_equal(self.shared[rows], np.array(None))  # type: ignore[no-any-return]

    def bulk_rows(self, selection: Selection | None = None) -> NDArray[np.intp]:
        """The bulk rows that match, or all of them."""
        span = slice(self._first_bulk if self.bulk else self.size, self.size)
        if selection is None:
            rows = np.arange(span.start, span.stop)
        else:
            rows = self.where(selection, span).nonzero()[0] + span.start
        return rows[self.is_bulk(rows)]

    def bulk_count(self, selection: Selection) -> int:
        """How many bulk rows match, in a table that may match."""
        if not self.bulk or selection.named.isdisjoint(self.marks):
            return self.bulk
        return len(self.bulk_rows(selection))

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
        insertions: Iterator[Any] = iter(())
        if out_of_place <= _FEW and self.shared is None:
            holes = sorted(self.holes)
            copies = product(self._closings(holes), self._views)
            if self.ordered < self.size:
                insertions = product(self._insertions(holes), self._views)
        else:
            shared = () if self.shared is None else (self.shared,)
            arrays = self.ids, *self.columns.values(), *shared
            copies = product([(self._order(), slice(self.size))], arrays)
        self._first_bulk = max(0, self._first_bulk - len(self.holes))
        self.size = self.ordered = self.size - len(self.holes)
        self.holes = []
        self.epoch += 1
        try:
            _move(copies, insertions)
        finally:  # Whatever Ctrl+C has left is finished, or rows would stay torn.
            _move(copies, insertions)

    def clear(self) -> None:
        self.size = self.ordered = self.bulk = 0
        self.shared = None
        self.holes.clear()
        self.version += 1

    def load(
        self,
        ids: NDArray[np.int64],
        columns: Mapping[AnyField | Holds, NDArray[Any]],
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
        for key, column in self.columns.items():
            column[:size] = columns.get(key, 0)  # an extra may have been admitted since
        self.bulk = 0 if shared is None else size - shared.tolist().count(None)
        self.shared, self._first_bulk = np.empty(len(self.ids), object) if self.bulk else None, 0
        if self.shared is not None:
            self.shared[:size] = shared

    def compact(self) -> None:
        self.settle()
        if self.size < len(self.ids):
            self._resize(self.size)
            self.version += 1

    def _closings(self, holes: list[int]) -> list[tuple[Any, slice]]:
        """Where the rows after each hole are, and where they go."""
        runs = enumerate(pairwise([*holes, self.size]), 1)
        return [
            (slice(hole + 1, stop), slice(hole + 1 - shift, stop - shift))
            for shift, (hole, stop) in runs
        ]

    def _insertions(self, holes: list[int]) -> list[tuple[slice, slice, int, int]]:
        """For each unsorted row once the holes are closed: the rows that make way, and itself."""
        ids, moves = self.id_cells, []
        row = self.ordered - bisect_left(holes, self.ordered)
        placed: list[Entity] = []
        for old_row in range(self.ordered, self.size):
            if old_row not in holes:
                entity = ids[old_row]
                place = bisect_left(ids, entity, 0, self.ordered)
                place += bisect_left(placed, entity) - bisect_left(holes, place)
                insort(placed, entity)
                moves.append((slice(place, row), slice(place + 1, row + 1), row, place))
                row += 1
        return moves

    def _order(self) -> NDArray[np.intp]:
        """The rows by id, and then the holes."""
        keep = np.ones(self.size, np.bool_)
        keep[self.holes] = False
        order = np.flatnonzero(keep)
        if self.ordered < self.size:
            order = order[np.argsort(self.ids[order], kind="stable")]
        return np.append(order, np.array(self.holes, np.intp))

    def _resize(self, capacity: int) -> None:
        def resized(array: NDArray[Any]) -> NDArray[Any]:
            new = np.empty(capacity, array.dtype)
            new[: self.size] = array[: self.size]
            return new

        columns = {key: resized(array) for key, array in self.columns.items()}
        self._use(resized(self.ids), columns, None if self.shared is None else resized(self.shared))

    def _use(
        self,
        ids: NDArray[np.int64],
        columns: dict[AnyField | Holds, NDArray[Any]],
        shared: NDArray[np.object_] | None,
    ) -> None:
        # A memoryview reads and writes one cell several times faster than numpy does.
        every: dict[AnyField | Holds, Any] = {key: array.data for key, array in columns.items()}
        views: tuple[Any, ...] = (ids.data, *every.values())
        cells = {key: view for key, view in every.items() if isinstance(key, Field)}
        marks = {key.kind: view for key, view in every.items() if isinstance(key, Holds)}
        packed = [kind for kind in (*self.shape.packed, *marks) if issubclass(kind, Packed)]
        layout = {kind: [cells[field] for field in kind._fields] for kind in packed}
        # Nothing is called from here on, so Ctrl+C cannot leave views of the old arrays.
        self.ids, self.columns, self.shared, self._spare_shared = ids, columns, shared, None
        self.id_cells, self._views = views[0], views
        self.cells, self.marks, self.layout = cells, marks, layout


def _move(copies: Iterator[Any], insertions: Iterator[Any]) -> None:
    for (source, onto), array in copies:
        array[onto] = array[source]
    for (source, onto, row, place), array in insertions:
        array[onto], array[place] = array[source], array[row]
