"""Chunks: runs of packed rows, handed out as numpy arrays."""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any, NamedTuple, TypeVar

from mini_ecs._errors import MissingComponentError, StaleChunkError
from mini_ecs.world._editor import Editor
from mini_ecs.world._selection import Selection
from mini_ecs.world.packed._fields import Field

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import ArrayLike, NDArray

    from mini_ecs.world.packed._table import Table

Scalar = TypeVar("Scalar", bound="np.generic")


class Chunk:
    """Entities with like components, in spawn order. `chunk[Position.x]` is one of its columns.

    It expires when its loop advances or its table changes. Its arrays must not outlive it.
    """

    __slots__ = ("_after", "_arrays", "_count", "_editor", "_table", "_version")
    # Without this, Python would loop over a chunk by trying 0, 1, 2 ...
    __iter__ = None

    def __init__(self, editor: Editor, table: Table, count: int, after: int = 0) -> None:
        self._editor = editor
        self._table = table
        # Its rows are counted from the table's end, so that new rows stay its own through a sort.
        self._after = after
        self._count = count
        self._version = table.version
        self._arrays: dict[Field[Any, Any], NDArray[Any]] = {}

    def __len__(self) -> int:
        self._require_fresh("len(chunk)")
        return self._count

    def __getitem__(self, field: Field[Any, Scalar]) -> NDArray[Scalar]:
        """The field's column: a contiguous view, so writing to it writes to the entities."""
        table, arrays = self._table, self._arrays
        if self._version != table.version:
            self._require_fresh(f"chunk[{field}]")
        if field in arrays:
            return arrays[field]
        column = table.columns.get(field)
        if column is None or (table.marks and field._owner in table.marks):
            column = self._column(field)
        if self._count == table.size:
            array = arrays[field] = column[: self._count]
        else:
            table.settle()  # now, so that the rows do not move from under the array
            array = arrays[field] = column[self._rows()]
        return array

    def __setitem__(self, field: Field[Any, Any], values: ArrayLike) -> None:
        """Fill the column from one value, or from one for each row."""
        if self._arrays.get(field, self) is values and self._version == self._table.version:
            return  # `chunk[f] += ...` has already written it
        from mini_ecs.world.packed._arrays import fill

        self._require_fresh(f"chunk[{field}]")
        fill(field, self._column(field)[self._rows()], values)

    @property
    def entities(self) -> NDArray[np.int64]:
        """The id of each row. It is a copy, so it stays good after the chunk expires."""
        self._require_fresh("chunk.entities")
        return self._table.ids[self._rows()].copy()

    def despawn(self, where: NDArray[np.bool_]) -> None:
        """Despawn the rows where the mask is true. If there are any, the chunk expires."""
        from mini_ecs.world.packed._arrays import despawn_rows

        self._require_fresh("chunk.despawn")
        despawn_rows(self._editor, self._table, self._rows(), where)

    def _rows(self) -> slice:
        stop = self._table.size - self._after
        return slice(stop - self._count, stop)

    def _require_fresh(self, operation: str) -> None:
        if self._version != self._table.version:
            raise StaleChunkError(
                f"{operation}: this chunk has expired, as its loop moved on or its entities "
                "changed. Use a chunk before despawning from it, and get new ones from chunks()."
            )

    def _column(self, field: object) -> NDArray[Any]:
        """The table's whole column, for a field that every row of the chunk holds."""
        if not isinstance(field, Field):
            raise TypeError(
                f"chunk[{field!r}]: the key is a field of a packed class, as in chunk[Position.x]."
            )
        table, kind = self._table, field._owner
        if kind not in table.shape.kinds and not table.all_hold(kind, self._rows()):
            raise MissingComponentError(
                f"chunk[{field}]: not all of these entities hold a {kind.__name__}. "
                "Add it to the query."
            )
        return table.columns[field]


class Gathered(Chunk):
    """Rows from all over a table. Its arrays are copies, so only assigning a column writes."""

    __slots__ = ("_picked",)

    def __init__(self, editor: Editor, table: Table, rows: NDArray[np.intp]) -> None:
        super().__init__(editor, table, len(rows))
        self._picked = rows

    def __setitem__(self, field: Field[Any, Any], values: ArrayLike) -> None:
        self._arrays.pop(field, None)
        self._column(field)[self._picked] = values

    def _rows(self) -> Any:
        return self._picked


def gathered_chunks(editor: Editor, selection: Selection) -> Iterator[Chunk]:
    """One chunk for each table that holds matches, wherever in it they lie."""
    columns = editor.storage.columns
    for table in columns.matching(selection) if columns else ():
        table.settle()
        rows = table.where(selection, slice(0, table.size)).nonzero()[0]
        if 0 < len(rows) < table.size:
            yield Gathered(editor, table, rows)
        elif len(rows):
            yield Chunk(editor, table, table.size)


def chunks_of(editor: Editor, selection: Selection) -> Iterator[Chunk]:
    if (columns := editor.storage.columns) is None:
        return
    tables = columns.matching(selection)
    changes = 0
    queue: list[tuple[int, Table, _Run | None]] = []
    for table in tables:
        if table.holes or table.ordered < table.size:
            table.settle()
        changes += table.version - table.allowed_changes
        if table.marks and not selection.named.isdisjoint(table.marks):
            queue += _runs(table, selection, range(editor.storage.last_id + 1), columns.moves)
        elif table.size:
            queue.append((table.id_cells[0], table, None))
    queue.sort()  # no two share their first id, so tables are never compared
    queue.reverse()
    while queue:
        _, table, run = queue.pop()
        if table.holes or table.ordered < table.size:  # handlers may have run since
            table.settle()
        moves = columns.moves
        if run and run.moves != moves:
            queue += reversed(_runs(table, selection, run.ids, moves))
            continue
        if not table.size:
            continue
        chunk = Chunk(editor, table, run.size if run else table.size, run.after if run else 0)
        yield chunk
        chunk._version = -1
        if columns.moves != moves and changes != sum(
            [t.version - t.allowed_changes for t in tables]
        ):
            raise StaleChunkError(
                f"{selection}.chunks(): entities came, went or changed shape inside the loop. "
                "Use chunk.despawn() there, or note the ids and make the change after the loop."
            )


class _Run(NamedTuple):
    """Matching rows that lie together in a table, as of some count of `Columns.moves`."""

    ids: range
    size: int
    after: int
    moves: int


def _runs(
    table: Table, selection: Selection, ids: range, moves: int
) -> list[tuple[int, Table, _Run]]:
    """The runs among these ids in a settled table, each behind its first id."""
    cells, size = table.id_cells, table.size
    low, high = bisect_left(cells, ids.start, 0, size), bisect_left(cells, ids.stop, 0, size)
    return [
        (cells[a], table, _Run(range(cells[a], cells[b - 1] + 1), b - a, size - b, moves))
        for a, b in (table.runs(selection, low, high) if low < high else ())
    ]
