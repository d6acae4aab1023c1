"""A query's matches, in spawn order, brought up to date only when they are read.

A change notes the entity, and the next loop applies the notes to the `RowList`. A change made
while loops are running also patches the row lists that they are reading.
"""

from collections.abc import Callable, Iterator
from typing import Any

from mini_ecs.world._entity import Entity
from mini_ecs.world._row_list import Ids, RowList
from mini_ecs.world._selection import RowMaker

# Each change patches every row list that a loop is reading. So that iterators which are kept
# cannot make changes ever slower, there are at most this many; further loops check their rows.
_MOST_PATCHED = 16
# `first` looks through up to this many new matches, rather than update the row list for them.
_MOST_SEARCHED = 16


class Loopable:
    """Something whose `__iter__` can be swapped, so that starting a loop runs no Python code."""

    __slots__ = ("__iter__",)


class RowCache:
    """The matches of one query: those listed, less `exited`, plus `entered`.

    An entity that is in both is listed, and matches, but its row is out of date.

    After `start`, loops go straight to the row list and the cache is `watched`. The first change
    calls `expire`, and from then on it stays watched only while a loop is running.

    `World` repeats `enter` and `exit` inline, so keep those in step with these.
    """

    __slots__ = (
        "_direct",
        "_list",
        "_query",
        "_reading",
        "_revision",
        "_scan",
        "_sole",
        "_start",
        "entered",
        "exited",
        "selection",
        "watched",
    )

    def __init__(self, maker: RowMaker, query: Any, scan: Callable[[], list[Entity]]) -> None:
        self.selection = maker.selection
        self.entered: Ids = dict.fromkeys(scan())
        self.exited: Ids = {}
        self.watched = False  # whether a change must call `show` or `blank` as well as note itself
        self._list = RowList(maker, [], [])
        self._revision = 0
        self._scan = scan  # finds the matches by a pass over the world
        self._query = query  # a Loopable
        self._start = query.__iter__
        self._direct = False  # whether the query's loops go straight to `_list`
        self._reading: list[RowList] = []  # the row lists that loops may still be reading
        self._sole: RowList | None = None  # the only one of those, if there is just one

    def __len__(self) -> int:
        return self._list.count() - len(self.exited) + len(self.entered)

    # ---- noting changes

    def enter(self, entity: Entity) -> None:
        self.entered[entity] = None
        if self.watched:
            self.show(entity)

    def exit(self, entity: Entity) -> None:
        # An entity that came and went leaves no trace, so an idle query does not grow.
        if self.entered.pop(entity, True):  # which is None if it was there
            self.exited[entity] = None
        if self.watched:
            self.blank(entity)

    def renew(self, entity: Entity) -> None:
        """Note that the entity still matches, with another row."""
        if entity not in self.entered:
            self.exited[entity] = self.entered[entity] = None
        if self.watched:
            self.show(entity)

    def empty(self) -> None:
        """Note that every match has exited."""
        self.expire()
        for row_list in self._reading:
            row_list.blank_all()
        self._take(RowList(self._list.maker, [], []))

    def repair(self) -> None:
        """Find the matches anew, after Ctrl+C has cut a change or an update short."""
        self.empty()
        for entity in self._scan():
            self.enter(entity)

    # ---- patching the running loops
    # A loop often changes one row after another. `blank` and `show` try the row after the last
    # patch first, which saves a search and two calls.

    def blank(self, entity: Entity) -> None:
        """Hide an entity that has exited from the running loops."""
        sole = self._sole
        if sole is None or sole.ids[index := sole.cursor] != entity:
            self._patch(entity, matches=False)
        else:
            sole.rows[index] = None
            sole.cursor = index + 1 if index < sole.last else index

    def show(self, entity: Entity) -> None:
        """Show the entity's present row to the running loops that listed it."""
        sole = self._sole
        if sole is None or sole.ids[index := sole.cursor] != entity:
            self._patch(entity, matches=True)
        elif entity not in sole.dropped:
            sole.rows[index] = sole.maker.one(entity)
            sole.cursor = index + 1 if index < sole.last else index

    def _patch(self, entity: Entity, matches: bool) -> None:
        if self._sole is None or not self._sole.is_read():
            self.expire()
        for row_list in self._reading:
            row_list.patch(entity, matches)

    def expire(self) -> None:
        """Make the next loop come through `start`, and find out which loops are running."""
        if self._direct:
            self._query.__iter__ = self._start
            if self._list.ids and self._list not in self._reading:
                self._reading.append(self._list)
            self._direct = False
        if self._reading:
            self._reading = [*filter(RowList.is_read, self._reading)]
        self._sole = self._reading[0] if len(self._reading) == 1 else None
        self.watched = bool(self._reading)

    # ---- reading

    def start(self) -> Iterator[Any]:
        """Begin a loop, and let the next ones begin without Python until something changes."""
        self._catch_up()
        if len(self._reading) >= _MOST_PATCHED:
            return self._list.checked_loop(self._query.get)
        self._direct = self.watched = True
        self._sole = None  # so that the next change calls `expire`
        self._query.__iter__ = self._list.begin
        return self._list.begin()

    def first(self) -> Entity | None:
        """The oldest match."""
        if len(self.entered) > _MOST_SEARCHED:
            self._catch_up()
        listed = self._list.first_not_in(self.exited)
        if not self.entered:
            return listed
        return min(self.entered) if listed is None else min(listed, *self.entered)

    def revision(self) -> int:
        """A number that differs whenever the rows do."""
        if self.entered or self.exited:
            self._catch_up()
        return self._revision

    def compact(self) -> None:
        """Let go of the components of entities that have exited."""
        self._catch_up()
        if self._list.dropped:
            self._list = self._list.without(self._list.dropped)

    def _catch_up(self) -> None:
        self.expire()
        if self.entered or self.exited:
            try:
                self._take(self._list.updated(self.entered, self.exited))
            except BaseException:
                self.repair()
                raise

    def _take(self, row_list: RowList) -> None:
        self._list = row_list
        self._revision += 1
        self.entered.clear()
        self.exited.clear()
