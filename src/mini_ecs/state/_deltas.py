"""Columns of a snapshot, which can be stored as their difference from the next snapshot's.

The newest column is whole, and the one before it becomes a delta against it. So the oldest
snapshot can be dropped at no cost, and going back one step applies one delta.

A rewind holds thousands of deltas. Their numbers are kept as bytes, since any other container
would lengthen the garbage collector's pauses.
"""

from array import array
from bisect import bisect_right
from collections import deque
from collections.abc import Iterable, Mapping, Sequence
from itertools import accumulate, chain, compress, count, islice, repeat
from operator import and_, eq, is_, is_not, ne, sub
from typing import Any, NamedTuple

# After this many deltas in a row a column stays whole. That bounds the time to read an old
# snapshot, and how many later ones it keeps alive.
_LONGEST_CHAIN = 100
# How many levels of tuples are compared item by item.
_DEPTH = 3


class Alignment(NamedTuple):
    """Where the rows of an old column are in a new one, after some have come and gone."""

    runs: bytes | None
    """C ints in pairs: a first row, or -1 for rows that went, and a length. None if none moved."""

    @classmethod
    def between(cls, old: Sequence[object], new: Sequence[object]) -> "Alignment":
        """Return the alignment of two lists of objects, by their identities."""
        if same_objects(old, new):
            return _UNMOVED
        # -2, so that the row after one that has gone never seems to continue its run.
        rows = list(map(dict(zip(map(id, new), count())).get, map(id, old), repeat(-2)))
        steps = map(sub, islice(rows, 1, None), rows)
        starts = [0, *compress(count(1), map(ne, steps, repeat(1)))] if rows else []
        runs = array("i")
        for start, end in zip(starts, [*starts[1:], len(rows)], strict=False):
            runs.extend((max(rows[start], -1), end - start))
        return cls(runs.tobytes())

    def apply(self, values: Sequence[Any]) -> list[Any]:
        """Return a new column's values in the old one's rows, with None for any that has gone."""
        if self.runs is None:
            return list(values)
        aligned: list[Any] = []
        runs = array("i", self.runs)
        for start, length in zip(runs[::2], runs[1::2], strict=True):
            aligned += values[start : start + length] if start >= 0 else [None] * length
        return aligned


_UNMOVED = Alignment(None)


class Column:
    """Values that never change, held whole or as a delta against a later column."""

    __slots__ = ("_chain", "_later", "_rows", "_runs", "_values")

    def __init__(self, values: Any) -> None:
        # The garbage collector stops walking a tuple of atoms, but never a list.
        self._values: Any = tuple(values) if type(values) is list else values
        # In a delta, `_values` are only those of the `_rows` that differ from the later column's.
        self._later: Column | None = None
        self._rows = b""
        self._runs: bytes | None = None
        self._chain = 0  # how many deltas in a row lead to this column

    def values(self) -> Any:
        """Return the values, which it holds whole from now on. Do not change them."""
        if self._later is not None:
            deltas, column = [], self
            while column._later is not None:
                deltas.append((Alignment(column._runs), column._rows, column._values))
                column = column._later
            self._values = self._patched(column._values, deltas[::-1])
            self._later, self._rows, self._runs = None, b"", None
        return self._values

    def following(self, old: "Column", alignment: Alignment) -> "Column":
        """Return `old` if nothing changed, or else this, having made `old` a delta on it."""
        rows, changed = self._changes(old.values(), alignment)
        if alignment.runs is None and len(rows) == 0:
            return old  # most columns, in most steps
        if old._chain < _LONGEST_CHAIN and 2 * len(rows) <= len(old._values):
            self._chain = old._chain + 1
            old._runs, old._rows = alignment.runs, rows.tobytes()
            old._later, old._values = self, changed
        return self

    def _changes(self, old: Any, alignment: Alignment) -> tuple[Any, Any]:
        """Return an array of the rows in which `old` differs from this, and its values there."""
        rows = changed_rows(
            old, self._values if alignment.runs is None else alignment.apply(self._values)
        )
        changed = tuple(take(old, rows)) if rows else ()
        if changed and {*map(type, changed)} == {float}:  # 8 bytes each, where a tuple takes 32
            return array("i", rows), array("d", changed).tobytes()
        return array("i", rows), changed

    def _patched(self, values: Any, deltas: list[Any]) -> Any:
        values = list(values)
        for alignment, rows, changed in deltas:
            if alignment.runs is not None:
                values = alignment.apply(values)
            entries = array("d", changed) if type(changed) is bytes else changed
            deque(map(values.__setitem__, array("i", rows), entries), maxlen=0)
        return tuple(values)


class Rows(NamedTuple):
    """Columns whose rows go by the objects in `keys`."""

    keys: Column
    columns: Mapping[Any, Column]

    @classmethod
    def of(
        cls,
        keys: Sequence[object],
        columns: Mapping[Any, Sequence[object]],
        old: "Rows | None" = None,
    ) -> "Rows":
        """Return rows that hold these sequences, sharing what they can with `old`."""
        if old is None or not same_objects(old.keys.values(), keys):
            rows = cls(Column(keys), {name: Column(each) for name, each in columns.items()})
            return rows.following(old)
        shared = {}
        for name, values in columns.items():  # Most are as they were, and cost just this look.
            column = old.columns.get(name)
            if column is None:
                column = Column(values)
            elif not (same_items if name[:1] == "[" else same_objects)(column.values(), values):
                column = Column(values).following(column, _UNMOVED)
            shared[name] = column
        return old if shared == old.columns else cls(old.keys, shared)

    def following(self, old: "Rows | None", alignment: Alignment | None = None) -> "Rows":
        """Return the same rows, sharing what they can with those of an earlier snapshot."""
        if old is None:
            return self
        alignment = alignment or Alignment.between(old.keys.values(), self.keys.values())
        rows = Rows(
            old.keys if alignment.runs is None else self.keys.following(old.keys, alignment),
            {
                name: column.following(old.columns[name], alignment)
                if name in old.columns
                else column
                for name, column in self.columns.items()
            },
        )
        return old if rows == old else rows


def take(values: Sequence[Any], rows: Iterable[int]) -> list[Any]:
    """Return the values in these rows."""
    return list(map(values.__getitem__, rows))


def same_objects(old: Sequence[object], new: Sequence[object]) -> bool:
    """Whether two sequences hold the very same objects."""
    return len(old) == len(new) and all(map(is_, old, new))


def same_items(old: Sequence[Any], new: Sequence[Any]) -> bool:
    """Whether each tuple in one column holds the very same objects as its row of another."""
    same_lengths = all(map(eq, map(len, old), map(len, new)))
    return same_lengths and all(map(is_, chain.from_iterable(old), chain.from_iterable(new)))


def changed_rows(old: Sequence[Any], new: Sequence[Any], depth: int = _DEPTH) -> list[int]:
    """Return the rows in which one value cannot stand for the other, as 1 cannot for 1.0."""
    if all(map(is_, old, new)):
        return []
    rows = list(compress(count(), map(is_not, old, new)))
    olds, news = take(old, rows), take(new, rows)
    # `x += 0.0` and `previous = x, y` make equal objects anew. Those are not changes.
    kinds = {*map(type, olds), *map(type, news)}
    same: set[int] = set()
    for kind in kinds & {int, float, str, bytes, tuple if depth else int}:
        alike, ours, theirs = rows, olds, news
        if len(kinds) > 1:
            both = list(
                map(and_, *(map(is_, map(type, each), repeat(kind)) for each in (olds, news)))
            )
            alike, ours, theirs = (list(compress(each, both)) for each in (rows, olds, news))
        same.update(compress(alike, _are_equal(kind, ours, theirs, depth)))
    return [row for row in rows if row not in same] if same else rows


def _are_equal(kind: type, olds: list[Any], news: list[Any], depth: int) -> Iterable[bool]:
    if kind is float:  # by their bits, so that -0.0 differs from 0.0
        return map(eq, *(array("q", array("d", each).tobytes()) for each in (olds, news)))
    if kind is not tuple:
        return map(eq, olds, news)
    equal = list(map(eq, map(len, olds), map(len, news)))
    items = (list(chain.from_iterable(compress(each, equal))) for each in (olds, news))
    if differing := changed_rows(next(items), next(items), depth - 1):
        rows = list(compress(count(), equal))
        ends = list(accumulate(map(len, take(olds, rows))))
        for index in set(map(bisect_right, repeat(ends), differing)):
            equal[rows[index]] = False
    return equal
