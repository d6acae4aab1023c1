"""A snapshot's copy of one packed table, as arrays. Importing this module imports numpy."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import repeat
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from mini_ecs.state import Copier, Patch, Rows, Runs
from mini_ecs.world._entity import Entity
from mini_ecs.world._shapes import Shape, in_order
from mini_ecs.world._storage import Storage
from mini_ecs.world.packed._fields import Packed, plain_value, values_of
from mini_ecs.world.packed._table import Holds, Table

_Shared = tuple[object, ...] | None  # the ordinary components of bulk rows; None for other rows


class _ArrayRows(Rows):
    """Rows whose columns are arrays, and whose keys are ascending ids."""

    __slots__ = ()

    def _runs(self, old_keys: Any) -> Runs:
        if np.array_equal(old_keys, self._keys):
            return None
        # An entity that has gone is matched with its neighbour, and so differs in its id.
        rows = np.searchsorted(self._keys, old_keys).clip(max=len(self._keys) - 1)
        starts = np.append(0, np.flatnonzero(np.diff(rows) != 1) + 1)
        runs: Any = np.column_stack([rows[starts], np.diff(starts, append=len(old_keys))])
        return bytes(runs.astype(np.int32))

    def _patch(self, old: Any, new: Any, runs: Runs, name: Any = "") -> Patch | None:
        bits = f"u{old.itemsize}"  # so that -0.0 differs from 0.0, and a NaN equals itself
        rows = np.flatnonzero(old.view(bits) != _aligned(new, runs).view(bits))
        if 2 * len(rows) > len(old):
            return None, old
        return (rows.astype(np.int32).tobytes(), old[rows]) if len(rows) else None

    def _patched(self, values: Any, steps: Iterable[tuple[Runs, Patch | None]]) -> Any:
        values = values.copy()
        for runs, patch in steps:
            values, (rows, changed) = _aligned(values, runs), patch or (b"", ())
            if rows is None:
                values = np.array(changed)
            else:
                values[np.frombuffer(rows, np.int32)] = changed
        return values


class PackedRows(NamedTuple):
    """The rows of a table that is not empty, in spawn order."""

    kinds: frozenset[type]
    rows: Rows  # an array of ids, one for each field, and one to mark the holders of each extra
    shared: tuple[_Shared, ...]  # one for each run of rows
    lengths: NDArray[np.int32]  # of those runs

    def following(self, old: "PackedRows | None") -> Self:
        """Return the same rows, sharing what they can with those of an earlier snapshot."""
        return self._replace(rows=self.rows.following(old and old.rows))

    def moved(self, copier: Copier) -> Self:
        """Return the same rows, with the counterparts of what they share."""
        return self._replace(shared=tuple(s and tuple(copier.values(s)) for s in self.shared))

    def extras(self) -> list[type]:
        """Return the classes that only some of the rows may hold."""
        return [key.kind for key in self.rows.columns if isinstance(key, Holds)]

    def bulk_runs(self) -> Iterator[tuple[list[Entity], tuple[object, ...]]]:
        """Yield each run of bulk entities that share some components, and those components."""
        ids = self.rows.keys
        for shared, end, length in zip(
            self.shared, self.lengths.cumsum(), self.lengths, strict=True
        ):
            if shared:
                yield ids[end - length : end].tolist(), shared

    def bulk_among(
        self, entities: list[Entity]
    ) -> Iterator[tuple[Entity, frozenset[type], tuple[object, ...]]]:
        """Yield the entities that are bulk rows here, with their classes and what they share."""
        if entities and self.shared != (None,):
            ids = self.rows.keys
            rows = np.flatnonzero(np.isin(ids, entities))
            runs = np.searchsorted(self.lengths.cumsum(), rows, side="right")
            marks = {extra: self.rows.columns[Holds(extra)] for extra in self.extras()}
            for row, run in zip(rows.tolist(), runs.tolist(), strict=True):
                if (shared := self.shared[run]) is not None:
                    extras = [extra for extra, held in marks.items() if held[row]]
                    yield ids.item(row), self.kinds.union(extras), shared

    def bulk_components(self) -> Iterator[tuple[Entity, tuple[object, ...]]]:
        """Yield each bulk entity with its components, the packed ones as plain values."""
        ids = self.rows.keys
        row_of = dict(zip(ids.tolist(), range(len(ids)), strict=True))
        cells = {field: column.tolist() for field, column in self.rows.columns.items()}
        for entity, kinds, shared in self.bulk_among(list(row_of)):
            held = {type(each): each for each in shared}
            for kind in kinds - held.keys():
                assert issubclass(kind, Packed)
                held[kind] = plain_value(kind, [cells[f][row_of[entity]] for f in kind._fields])
            yield entity, tuple(map(held.__getitem__, in_order(kinds)))


def put_tables(
    storage: Storage,
    tables: Sequence[PackedRows],
    arrived: Mapping[Entity, Shape],
    unpacked: list[Entity],
) -> None:
    """Fill a world's tables, and tie the handles of the entities that have `arrived` to them.

    Any of the `unpacked` entities that is a bulk row in `tables` has its objects already.
    """
    columns = storage.packed()
    shape_of = storage.graph.shape
    filled = {columns.table(shape_of(each.kinds.union(each.extras()))): each for each in tables}
    for table in columns.tables.values():
        if (each := filled.get(table)) is None:
            table.clear()
            continue
        ids, shared = each.rows.keys, None
        if each.shared != (None,):
            shared = np.fromiter(each.shared, object, len(each.shared)).repeat(each.lengths)
            shared[np.isin(ids, unpacked)] = None
        table.load(ids, each.rows.columns, shared)
    for entity, shape in arrived.items():
        if shape.packed:
            columns.attach(entity, shape)
    columns.moves += 1


def tabulate(
    shapes: Mapping[Entity, Shape], stores: Mapping[type, Mapping[Entity, Any]]
) -> list[PackedRows]:
    """Return the tables for entities whose packed components are plain values."""
    members: dict[Shape, list[Entity]] = {}
    for entity in sorted(shapes):
        if shapes[entity].packed:
            members.setdefault(shapes[entity].tabled, []).append(entity)
    tables = []
    for shape, entities in members.items():
        columns: dict[object, NDArray[Any]] = {}
        for kind in frozenset().union(*(each.kinds for each in {shapes[e] for e in entities})):
            store = stores[kind]
            if kind not in shape.kinds:
                columns[Holds(kind)] = np.array([e in store for e in entities])
            if issubclass(kind, Packed):
                held = map(store.get, entities, repeat(kind._blank()))
                cells = zip(*map(values_of, held), strict=True)
                for field, values in zip(kind._fields, cells, strict=True):
                    columns[field] = np.array(values, field._code)
        rows = _ArrayRows(np.array(entities, np.int64), columns)
        tables.append(PackedRows(shape.kinds, rows, (None,), np.array([len(entities)], np.int32)))
    return tables


def merged(kind: type[Packed], tables: Sequence[PackedRows]) -> tuple[Any, dict[str, Any]]:
    """Return the ids of all that hold a packed class, in order, and each field's values."""
    holding = [each.rows for each in tables if kind in each.kinds]
    ids = np.concatenate([rows.keys for rows in holding])
    order = np.argsort(ids, kind="stable")
    return ids[order], {
        field._name: np.concatenate([rows.columns[field] for rows in holding])[order]
        for field in kind._fields
    }


def read_table(table: Table) -> PackedRows:
    """Return a copy of the table's arrays."""
    # The table is not settled, as that would move rows under a running chunk loop.
    rows: Any = slice(table.size)
    if table.holes or table.ordered < table.size:
        rows = np.delete(np.arange(table.size), table.holes)
        rows = rows[np.argsort(table.ids[rows], kind="stable")]
    ids = table.ids[rows].copy()
    columns = {field: array[rows].copy() for field, array in table.columns.items()}
    shared, starts = [None], np.zeros(1, np.intp)
    if table.shared is not None:
        objects = table.shared[rows]
        addresses = np.frombuffer(objects.tobytes(), np.uintp)
        starts = np.append(0, np.flatnonzero(addresses[1:] != addresses[:-1]) + 1)
        shared = objects[starts].tolist()
    lengths = np.diff(starts, append=len(ids)).astype(np.int32)
    return PackedRows(table.shape.kinds, _ArrayRows(ids, columns), tuple(shared), lengths)


def _aligned(values: NDArray[Any], runs: Runs) -> NDArray[Any]:
    if runs is None:
        return values
    firsts, lengths = np.frombuffer(runs, np.int32).reshape(-1, 2).T
    ends = lengths.cumsum()
    aligned: NDArray[Any] = values[
        np.repeat(firsts - (ends - lengths), lengths) + np.arange(ends[-1])
    ]
    return aligned
