"""Collectors: the net change to a query's matches since someone last asked."""

from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, Generic, NamedTuple, TypeVar

from mini_ecs._errors import LifecycleError
from mini_ecs.world._editor import Editor
from mini_ecs.world._entity import Entity
from mini_ecs.world._follower import Follower
from mini_ecs.world._selection import RowMaker

Row = TypeVar("Row")


@dataclass(frozen=True)
class Changes(Generic[Row]):
    """What happened to a query's matches: each entity at most once a list, in spawn order.

    It is the net change. An entity that entered and then exited is in no list, and one that exited
    and then entered is in both.
    """

    entered: Sequence[Row]
    """The current rows of entities that began to match."""
    changed: Sequence[Row]
    """The current rows of entities that matched throughout, and had a change announced."""
    previous: Sequence[Row]
    """Beside `changed`: each row as it was before its first change."""
    exited: Sequence[Row]
    """The last rows of entities that ceased to match."""

    def __bool__(self) -> bool:
        return bool(self.entered or self.changed or self.exited)


class ChangeLog:
    """The listener behind a collector. It holds no more entries than there were or are matches."""

    def __init__(self, rows: RowMaker, start: Callable[[], Sequence[Entity]]) -> None:
        self.active = True
        self._rows = rows
        self._start = start
        self.came: set[Entity] = set(start())
        self.previous: dict[Entity, Any] = {}
        self.went: dict[Entity, Any] = {}

    def __bool__(self) -> bool:
        return bool(self.came or self.previous or self.went)

    def entered(self, entity: Entity) -> None:
        if self.active:
            self.came.add(entity)

    def exiting(self, entity: Entity) -> None:
        if entity in self.came:
            self.came.remove(entity)
        elif self.active:
            self.previous.pop(entity, None)
            self.went[entity] = self._rows.one(entity)

    def changed(self, entity: Entity, previous: Any, *, touched: bool) -> None:
        if self.active and entity not in self.came:
            self.previous.setdefault(entity, previous)

    def row(self, entity: Entity) -> Any:
        """Return the row of an entity that matches."""
        return self._rows.one(entity)

    def restart(self) -> None:
        self.clear()
        if self.active:
            self.came.update(self._start())

    def known_rows(self, matches: Iterable[Entity]) -> dict[Entity, Any]:
        """Return the rows as of the last `take`, given the entities that match now."""
        stayed = [entity for entity in matches if entity not in self.came]
        return dict(zip(stayed, self._rows.many(stayed), strict=True)) | self.previous | self.went

    def compare(
        self, known: dict[Entity, Any], matches: Iterable[Entity], *, rest_changed: bool
    ) -> None:
        """After a restore, gather the difference between the `known` rows and the matches."""
        if rest_changed:
            self.clear()
        self.went = dict(known)
        for entity in matches:
            if entity not in known:
                self.came.add(entity)
            elif rest_changed:
                self.previous[entity] = self.went.pop(entity)
            else:
                del self.went[entity]

    def take(self) -> Changes[Any]:
        changed = sorted(self.previous)
        changes = Changes(
            entered=self._rows.many(sorted(self.came)),
            changed=self._rows.many(changed),
            previous=[self.previous[entity] for entity in changed],
            exited=[self.went[entity] for entity in sorted(self.went)],
        )
        self.clear()
        return changes

    def clear(self) -> None:
        self.came.clear()
        self.previous.clear()
        self.went.clear()


class PendingChanges(NamedTuple):
    """What a collector has gathered. Each row is an entity, and the components that it showed."""

    entered: tuple[Entity, ...] = ()
    previous: tuple[tuple[Entity, tuple[object, ...]], ...] = ()
    exited: tuple[tuple[Entity, tuple[object, ...]], ...] = ()


class Collector(Follower, Generic[Row]):
    """Gathers a query's changes until `drain`. Keep a reference: the world holds it weakly."""

    __slots__ = ("_log", "_rows")
    _state_names = ("_open", "active", "_pending")

    def __init__(self, editor: Editor, rows: RowMaker, log: ChangeLog) -> None:
        self._rows = rows
        self._log = log
        super().__init__(editor, rows, log)

    @property
    def active(self) -> bool:
        """Whether changes are gathered. Turning it off also drops those gathered so far."""
        return self._log.active

    @active.setter
    def active(self, active: bool) -> None:
        if active and not self._is_open:
            raise LifecycleError("active: this collector is closed. Call collect() for a new one.")
        self._log.active = active
        if not active:
            self._log.clear()

    @property
    def pending(self) -> bool:
        """Whether `drain` would report anything."""
        return bool(self._log)

    def drain(self) -> Changes[Row]:
        """Take the net change since the last drain."""
        return self._log.take()

    def close(self) -> None:
        """Stop gathering for good."""
        self.active = self._open = False

    # ---- its state

    @property
    def _pending(self) -> PendingChanges:
        log = self._log
        previous, exited = (
            tuple((e, tuple(self._rows.values(rows[e]))) for e in sorted(rows))
            for rows in (log.previous, log.went)
        )
        return PendingChanges(tuple(sorted(log.came)), previous, exited)

    @_pending.setter
    def _pending(self, changes: PendingChanges) -> None:
        # A save may lack some components, or come from a game with another query.
        log = self._log
        log.clear()
        log.came.update(filter(self._matches, changes.entered))
        for entity, shown in changes.previous:
            if self._matches(entity):
                log.previous[entity] = self._rows.showing(entity, shown)
        for entity, shown in changes.exited:
            with suppress(KeyError):
                log.went[entity] = self._rows.showing(entity, shown)

    def _matches(self, entity: Entity) -> bool:
        shape = self._editor.storage.find(entity)
        return shape is not None and self._rows.selection.accepts(shape.kinds)
