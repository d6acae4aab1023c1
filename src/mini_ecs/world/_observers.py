"""The listeners behind `on_enter`, `on_exit` and `on_change`: each queues a user's handler."""

from typing import Any

from mini_ecs.world._dispatch import Dispatcher, Handler
from mini_ecs.world._entity import Entity
from mini_ecs.world._selection import RowMaker
from mini_ecs.world.packed._fields import Packed


class Observer:
    """Queues a handler with rows. By itself it ignores rows that change."""

    __slots__ = ("dispatcher", "handlers", "rows")

    def __init__(self, handler: Handler, rows: RowMaker, dispatcher: Dispatcher) -> None:
        self.handlers = (handler,)
        self.rows = rows
        self.dispatcher = dispatcher

    def post_row(self, entity: Entity) -> None:
        row = self.rows.one(entity)
        self.dispatcher.queue.append(
            (self.handlers, self._protected([row]) if self.rows.packed else (row,))
        )

    def post_change(self, *rows: Any) -> None:
        self.dispatcher.queue.append(
            (self.handlers, self._protected(list(rows)) if self.rows.packed else rows)
        )

    def _protected(self, rows: list[Any]) -> list[Any]:
        """Arrange that a `replace` before the handler runs leaves these rows as they are."""

        def swap(handle: object, copy: object) -> None:
            rows[:] = [self.rows.mapped(r, lambda v: copy if v is handle else v) for r in rows]

        for value in self.rows.values(rows[-1]):
            if isinstance(value, Packed):
                self.dispatcher.queued_handles.setdefault(id(value), []).append(swap)
        return rows

    def changed(self, entity: Entity, previous: Any, *, touched: bool) -> None:
        pass

    def restart(self) -> None:
        pass


class OnChange(Observer):
    def changed(self, entity: Entity, previous: Any, *, touched: bool) -> None:
        self.post_change(previous, self.rows.one(entity))


class OnDistinctChange(Observer):
    def changed(self, entity: Entity, previous: Any, *, touched: bool) -> None:
        current = self.rows.one(entity)
        # A touched component was edited in place, so there is no old value to compare with.
        if touched or _differs(previous, current):
            self.post_change(previous, current)


def _differs(previous: object, current: object) -> bool:
    try:
        return bool(previous != current)
    except Exception:  # as when a component holds an array; a change must not fail half made
        return True
