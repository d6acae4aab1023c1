"""The rows of a snapshot, which can be stored as their difference from the next snapshot's.

The newest rows are whole, and those before them become a delta against them. So the oldest
snapshot can be dropped at no cost, and going back one step applies one delta.

A rewind holds thousands of deltas. Each is one flat tuple, since every further container would
lengthen the garbage collector's pauses.
"""

from array import array
from bisect import bisect_right
from collections import deque
from collections.abc import Iterable, Sequence
from itertools import accumulate, chain, compress, count, islice, repeat
from operator import and_, eq, is_, is_not, ne, sub
from typing import Any, Self, TypeAlias

# After this many deltas in a row, rows stay whole. That bounds the time to read an old snapshot,
# and how many later ones it keeps alive.
_LONGEST_CHAIN = 100
# A column with no more changes than this is not worth making smaller.
_FEW = 16
# How many levels of tuples are compared item by item.
_DEPTH = 3

Runs: TypeAlias = bytes | None
"""Where old rows are among new ones, after some have come and gone; or None, if none moved.

They are C ints in pairs: a first row, or -1 for rows that went, and a length.
"""
Patch: TypeAlias = tuple[bytes | None, Any]
"""The rows in which a column differed, as C ints, and its values there. None means every row."""


class Rows:
    """Columns whose rows go by the objects in `keys`. They never change: do not write to them."""

    __slots__ = ("_chain", "_columns", "_delta", "_keys", "_later")

    def __init__(self, keys: Any, columns: dict[Any, Any]) -> None:
        self._keys, self._columns = keys, columns
        # In a delta, these stand for those: the runs, then each patch's name, rows and values.
        # The patch of the keys goes by the name None.
        self._later: Rows | None = None
        self._delta: tuple[Any, ...] = ()
        self._chain = 0  # how many deltas in a row lead to these rows

    @property
    def keys(self) -> Any:
        """What each row goes by."""
        if self._later is not None:
            self._make_whole()
        return self._keys

    @property
    def columns(self) -> dict[Any, Any]:
        """Each column, by its name."""
        if self._later is not None:
            self._make_whole()
        return self._columns

    def following(self, old: Self | None) -> Self:
        """Return `old` if nothing changed, or else these, having made `old` a delta on them."""
        if old is None or old.columns.keys() != self._columns.keys():
            return self
        patches: list[Any] = []
        if (runs := self._runs(old._keys)) is None:
            self._keys = old._keys
        elif patch := self._patch(old._keys, self._keys, runs):
            patches += (None, *patch)
        for name, before in old._columns.items():
            if patch := self._patch(before, self._columns[name], runs, name):
                patches += (name, *patch)
            elif runs is None:
                self._columns[name] = before
        if runs is None and not patches:
            return old  # most rows, in most steps
        if old._chain < _LONGEST_CHAIN:
            self._chain = old._chain + 1
            old._later, old._delta = self, (runs, *patches)
            del old._keys, old._columns
        return self

    def _make_whole(self) -> None:
        deltas, rows = [], self
        while rows._later is not None:
            runs, *flat = rows._delta
            deltas.append((runs, _by_name(flat)))
            rows = rows._later
        columns = {None: rows._keys, **rows._columns}
        for name, values in columns.items():
            steps = [(runs, patches.get(name)) for runs, patches in reversed(deltas)]
            if steps := [step for step in steps if step[0] is not None or step[1]]:
                columns[name] = self._patched(values, steps)
        self._keys, self._columns = columns.pop(None), columns
        self._later, self._delta = None, ()

    # ---- what differs for columns that are arrays

    def _runs(self, old_keys: Any) -> Runs:
        return runs_between(old_keys, self._keys)

    def _patch(self, old: Any, new: Any, runs: Runs, name: Any = "") -> Patch | None:
        """Return what turns the new column, once it is aligned, into the old one."""
        if runs is not None:
            new = aligned(new, runs)
        elif all(map(is_, old, new)) or (name[:1] == "[" and same_items(old, new)):
            return None
        rows = list(compress(count(), map(is_not, old, new)))
        # Contents are read anew each time, so even one that is large may not have changed.
        if len(rows) > _FEW or (rows and (name[:1] == "[" or type(old[rows[0]]) in (bytes, str))):
            rows = _unequal(old, new, rows)
        if 2 * len(rows) > len(old):
            return None, old
        changed: Any = tuple(map(old.__getitem__, rows))
        if len(rows) > _FEW and {*map(type, changed)} == {float}:
            changed = array("d", changed).tobytes()  # 8 bytes each, where a tuple takes 32
        return (array("i", rows).tobytes(), changed) if rows else None

    def _patched(self, values: Any, steps: Iterable[tuple[Runs, Patch | None]]) -> Any:
        values = list(values)
        for runs, patch in steps:
            values, (rows, changed) = aligned(values, runs), patch or (b"", ())
            if rows is None:
                values = list(changed)
            else:
                entries = array("d", changed) if type(changed) is bytes else changed
                deque(map(values.__setitem__, array("i", rows), entries), maxlen=0)
        return tuple(values)


def _by_name(flat: Sequence[Any]) -> dict[Any, Patch]:
    return {flat[i]: (flat[i + 1], flat[i + 2]) for i in range(0, len(flat), 3)}


def runs_between(old: Sequence[object], new: Sequence[object]) -> Runs:
    """Return where the objects of one list are in another, by their identities."""
    if len(old) == len(new) and all(map(is_, old, new)):
        return None
    # -2, so that the row after one that has gone never seems to continue its run.
    rows = list(map(dict(zip(map(id, new), count())).get, map(id, old), repeat(-2)))
    steps = map(sub, islice(rows, 1, None), rows)
    starts = [0, *compress(count(1), map(ne, steps, repeat(1)))] if rows else []
    runs = array("i")
    for start, end in zip(starts, [*starts[1:], len(rows)], strict=False):
        runs.extend((max(rows[start], -1), end - start))
    return runs.tobytes()


def aligned(values: Sequence[Any], runs: Runs) -> Sequence[Any]:
    """Return a new column's values in the old one's rows, with None for any that has gone."""
    if runs is None:
        return values
    result: list[Any] = []
    numbers = array("i", runs)
    for start, length in zip(numbers[::2], numbers[1::2], strict=True):
        result += values[start : start + length] if start >= 0 else [None] * length
    return result


def take(values: Sequence[Any], rows: Iterable[int]) -> list[Any]:
    """Return the values in these rows."""
    return list(map(values.__getitem__, rows))


def same_items(old: Sequence[Any], new: Sequence[Any]) -> bool:
    """Whether each tuple in one column holds the very same objects as its row of another."""
    same_lengths = all(map(eq, map(len, old), map(len, new)))
    return same_lengths and all(map(is_, chain.from_iterable(old), chain.from_iterable(new)))


def changed_rows(old: Sequence[Any], new: Sequence[Any], depth: int = _DEPTH) -> list[int]:
    """Return the rows in which one value cannot stand for the other, as 1 cannot for 1.0."""
    if all(map(is_, old, new)):
        return []
    return _unequal(old, new, list(compress(count(), map(is_not, old, new))), depth)


def _unequal(
    old: Sequence[Any], new: Sequence[Any], rows: list[int], depth: int = _DEPTH
) -> list[int]:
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
