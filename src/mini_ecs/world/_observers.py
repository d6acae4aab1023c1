"""The listeners behind `on_enter`, `on_exit` and `on_change`: each queues a user's handler."""

from dataclasses import dataclass
from typing import Any

from mini_ecs.world._dispatch import Dispatcher, Handler
from mini_ecs.world._entity import Entity
from mini_ecs.world._selection import RowMaker


@dataclass(slots=True)
class Observer:
    """Hears nothing. Each subclass hears one kind of change."""

    handler: Handler
    rows: RowMaker
    dispatcher: Dispatcher

    def entered(self, entity: Entity) -> None:
        pass

    def exiting(self, entity: Entity) -> None:
        pass

    def changed(self, entity: Entity, previous: Any, *, touched: bool) -> None:
        pass

    def restart(self) -> None:
        pass


class OnEnter(Observer):
    def entered(self, entity: Entity) -> None:
        self.dispatcher.post((self.handler,), self.rows.one(entity))


class OnExit(Observer):
    def exiting(self, entity: Entity) -> None:
        self.dispatcher.post((self.handler,), self.rows.one(entity))


class OnChange(Observer):
    def changed(self, entity: Entity, previous: Any, *, touched: bool) -> None:
        self.dispatcher.post((self.handler,), previous, self.rows.one(entity))


class OnDistinctChange(Observer):
    def changed(self, entity: Entity, previous: Any, *, touched: bool) -> None:
        current = self.rows.one(entity)
        # A touched component was edited in place, so there is no old value to compare with.
        if touched or _differs(previous, current):
            self.dispatcher.post((self.handler,), previous, current)


def _differs(previous: object, current: object) -> bool:
    try:
        return bool(previous != current)
    except Exception:  # as when a component holds an array; a change must not fail half made
        return True
