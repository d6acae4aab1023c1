"""A query's rows, kept in spawn order and brought up to date only when someone asks.

A change costs one set operation per affected query, and the next loop splices the changes in.
A loop is a C iterator over a plain list, with no Python call per row. A change made while loops
are running blanks or rewrites its row in their lists, and the iterator skips the blanks.
"""

from bisect import bisect_left
from collections.abc import Callable, Iterator
from functools import partial
from heapq import heappop, heappush
from itertools import compress, filterfalse
from sys import getrefcount
from typing import Any

from mini_ecs.world._entity import Entity
from mini_ecs.world._selection import RowMaker, Selection

# Splicing one change in costs about as much as building this many rows in bulk.
_SPLICE_COST = 4


class Loopable:
    """Something whose `__iter__` can be swapped, so that starting a loop runs no Python code."""

    __slots__ = ("__iter__",)


class _Listing:
    """The matches at one moment. Its lists never change length, so loops keep their place."""

    __slots__ = ("ids", "present", "rows")

    def __init__(self, ids: list[Entity], rows: list[Any], *, bare: bool) -> None:
        self.ids = ids
        self.rows = rows
        # A tuple is always true, so it is its own flag. A bare component may be falsy.
        self.present = [True] * len(rows) if bare else None

    def starter(self) -> Callable[[], Iterator[Any]]:
        if self.present is None:
            return partial(filter, None, self.rows)
        return partial(compress, self.rows, self.present)

    def holders(self) -> int:
        """The reference count of the rows. Each running loop adds one, and needs no sign-in."""
        return getrefcount(self.rows)

    def put(self, entity: Entity, row: object) -> None:
        """Rewrite the entity's row if it is listed, or blank it with None."""
        index = bisect_left(self.ids, entity)
        if index < len(self.ids) and self.ids[index] == entity:
            self.rows[index] = row
            if self.present is not None:
                self.present[index] = row is not None


_NO_LOOPS = _Listing([], [], bare=False).holders()


class RowCache:
    """The matches of one query: those listed, less `_exited`, plus `_entered`."""

    __slots__ = (
        "_entered",
        "_exited",
        "_front",
        "_listing",
        "_looped",
        "_maker",
        "_on_expiry",
        "_owner",
        "_skip",
        "_up_to_date",
        "_watched",
        "admit",
        "selection",
    )

    def __init__(
        self, selection: Selection, maker: RowMaker, owner: Any, matches: list[Entity]
    ) -> None:
        self.selection = selection
        self._maker = maker
        self._owner = owner  # a Loopable
        self._on_expiry = self._owner.__iter__
        self._listing = _Listing([], [], bare=maker.bare)
        self._entered = set(matches)
        self._exited: set[Entity] = set()
        self._up_to_date = False  # whether the owner's loops go straight to the listing
        self._looped: list[_Listing] = []  # outdated listings that loops may still be reading
        self._front: list[Entity] | None = None  # a heap over `_entered`, kept for `first`
        self._skip = 0  # how many listed ids, from the start, are known to have exited
        self._watch(False)

    def __len__(self) -> int:
        return len(self._listing.ids) - len(self._exited) + len(self._entered)

    def enter(self, entity: Entity) -> None:
        self._entered.add(entity)
        if self._watched:
            self._follow(entity, matches=True)

    def exit(self, entity: Entity) -> None:
        # An entity that came and went leaves no trace, so an idle query does not grow.
        if entity in self._entered:
            self._entered.remove(entity)
        else:
            self._exited.add(entity)
        if self._watched:
            self._follow(entity, matches=False)

    def renew(self, entity: Entity) -> None:
        """Note that the entity still matches, with another row."""
        if entity not in self._entered:
            self._exited.add(entity)
        self.enter(entity)

    def start(self) -> Iterator[Any]:
        """Begin a loop, and let the next ones begin without Python until something changes."""
        self._catch_up()
        starter = self._owner.__iter__ = self._listing.starter()
        self._up_to_date = True
        self._watch(True)
        return starter()

    def expire(self) -> None:
        """Make the next loop come through `start`."""
        if self._up_to_date:
            self._up_to_date = False
            self._owner.__iter__ = self._on_expiry
            if self._listing not in self._looped:
                self._looped.append(self._listing)

    def first(self) -> Entity | None:
        """The oldest match, found without catching up, which would cost a pass each time."""
        ids, entered = self._listing.ids, self._entered
        while self._skip < len(ids) and ids[self._skip] in self._exited:
            self._skip += 1
        listed = ids[self._skip] if self._skip < len(ids) else None
        if not entered:
            return listed
        if self._front is None:
            self._front = sorted(entered)
            self._watch(True)
        while self._front[0] not in entered:
            heappop(self._front)
        return self._front[0] if listed is None else min(listed, self._front[0])

    def empty(self) -> None:
        """Note that every match has exited."""
        self.expire()
        for listing in self._running():
            for entity in listing.ids:
                listing.put(entity, None)
        self._list([], [])

    def compact(self) -> None:
        """Let go of the components of entities that have exited."""
        self._catch_up()
        self._running()

    def _follow(self, entity: Entity, *, matches: bool) -> None:
        self.expire()
        for listing in self._running():
            listing.put(entity, self._maker.one(entity) if matches else None)
        if matches and self._front is not None:
            heappush(self._front, entity)
            if len(self._front) > 2 * len(self._entered):
                self._front = None  # mostly leftovers: `first` builds a new one if it is called
        self._watch(bool(self._looped) or self._front is not None)

    def _watch(self, watched: bool) -> None:
        """Say whether a change has more to do than note itself."""
        self._watched = watched
        # The same as `enter`, but with no Python call where none is needed.
        self.admit: Callable[[Entity], None] = self.enter if watched else self._entered.add

    def _running(self) -> list[_Listing]:
        if self._looped:
            self._looped = [listing for listing in self._looped if listing.holders() > _NO_LOOPS]
        return self._looped

    def _catch_up(self) -> None:
        changes = len(self._entered) + len(self._exited)
        if changes == 0:
            return
        if changes * _SPLICE_COST < len(self._listing.ids):
            self._splice()
            return
        ids = list(filterfalse(self._exited.__contains__, self._listing.ids))
        ids += self._entered
        ids.sort()
        self._list(ids, self._maker.many(ids))

    def _splice(self) -> None:
        ids, rows = self._listing.ids, self._listing.rows
        entered, exited, row_of = self._entered, self._exited, self._maker.one
        new_ids: list[Entity] = []
        new_rows: list[Any] = []
        done = 0
        for entity in sorted(entered | exited):
            index = bisect_left(ids, entity, done)
            new_ids += ids[done:index]
            new_rows += rows[done:index]
            done = index + 1 if entity in exited else index
            if entity in entered:
                new_ids.append(entity)
                new_rows.append(row_of(entity))
        new_ids += ids[done:]
        new_rows += rows[done:]
        self._list(new_ids, new_rows)

    def _list(self, ids: list[Entity], rows: list[Any]) -> None:
        self._listing = _Listing(ids, rows, bare=self._maker.bare)
        self._entered.clear()
        self._exited.clear()
        self._front = None
        self._skip = 0
