"""What a collector and an index share: each follows a query until it is closed or dropped."""

from collections.abc import Callable
from typing import Any
from weakref import ref

from mini_ecs.state import Fixture
from mini_ecs.world._editor import Editor
from mini_ecs.world._entity import Entity
from mini_ecs.world._selection import RowMaker
from mini_ecs.world._shapes import Registration


class Follower(Fixture):
    """Connects a listener, which the subclass keeps alive, for as long as it is open."""

    __slots__ = ("__weakref__", "_editor", "_is_open", "_registration")

    def __init__(self, editor: Editor, rows: RowMaker, listener: object) -> None:
        weak: Callable[[], Any] = ref(listener)
        graph = editor.graph

        def entered(entity: Entity) -> None:
            if (alive := weak()) is None:
                graph.unregister(None)
            else:
                alive.entered(entity)

        def exiting(entity: Entity) -> None:
            if (alive := weak()) is None:
                graph.unregister(None)
            else:
                alive.exiting(entity)

        self._editor = editor
        self._registration = Registration(rows, weak, entered, exiting)
        self._is_open = False
        self._open = True

    @property
    def _open(self) -> bool:
        return self._is_open

    @_open.setter
    def _open(self, is_open: bool) -> None:
        if is_open != self._is_open:
            self._is_open = is_open
            self._editor.listen(self._registration, is_open)
