"""Systems that run only when something has happened: `reactive` and `on_event`."""

from __future__ import annotations

import warnings
from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import TYPE_CHECKING, Any, TypeVar, overload

from mini_ecs._errors import InvalidSystemError, LifecycleError
from mini_ecs.systems._callables import name_of
from mini_ecs.systems._context import Context
from mini_ecs.systems._protocols import UpdateSystem
from mini_ecs.systems._tags import Tag
from mini_ecs.world import STOP, Query
from mini_ecs.world._internal import require_handles

if TYPE_CHECKING:
    from typing_extensions import TypeForm

    from mini_ecs.world import Changes, World

A = TypeVar("A")
B = TypeVar("B")
C = TypeVar("C")
D = TypeVar("D")


class Listener(ABC):
    """A system that listens from the moment it is added, so it hears what any `init` does.

    Attributes:
        queues: The reader or the collectors where it gathers, while it belongs to a registry.
    """

    def __init__(self, kind: str, handler: Callable[..., object], *parameters: str) -> None:
        self.__qualname__ = f"{kind}({name_of(handler)})"
        self.handler = handler
        self.parameters = ("ctx", *parameters)
        self.queues: list[Any] = []

    @abstractmethod
    def listen(self, operation: str, world: World) -> None:
        """Start gathering."""

    @abstractmethod
    def skip(self) -> None:
        """Skip an update, without letting memory grow."""

    def close(self) -> None:
        """Stop gathering, and let go of what was gathered."""
        while self.queues:
            self.queues.pop().close()

    def _warn_of_stop(self) -> None:
        warnings.warn(
            f"{name_of(self)} returned STOP, which has no effect here, as each system has a queue "
            "of its own. Only a handler given to world.subscribe can stop an event.",
            RuntimeWarning,
            stacklevel=1,
        )

    def _not_added(self) -> LifecycleError:
        return LifecycleError(f"{name_of(self)} is in no registry. Pass it to add_update.")


class _Reactive(Listener):
    def __init__(self, queries: tuple[Query[Any], ...], react: Callable[..., object]) -> None:
        super().__init__("reactive", react, *["changes"] * len(queries))
        self._queries = queries

    def listen(self, operation: str, world: World) -> None:
        self.queues = [query.collect(existing=True) for query in self._queries]

    def skip(self) -> None:
        """Keep gathering: a net change is never larger than the world before plus the world now."""

    def update(self, ctx: Context[Any]) -> None:
        if not self.queues:
            raise self._not_added()
        for collector in self.queues:
            if collector.pending:
                if self.handler(ctx, *[each.drain() for each in self.queues]) is STOP:
                    self._warn_of_stop()
                return


class OnEvent(Listener):
    """What `on_event` returns."""

    def __init__(self, kind: TypeForm[Any], handle: Callable[..., object]) -> None:
        super().__init__("on_event", handle, "event")
        self._kind = kind

    def listen(self, operation: str, world: World) -> None:
        require_handles(operation, self.handler, 1, self._kind, InvalidSystemError)
        self.queues = [world.reader(self._kind)]

    def skip(self) -> None:
        for _ in self.queues[0]:
            pass

    def update(self, ctx: Context[Any]) -> None:
        if not self.queues:
            raise self._not_added()
        for event in self.queues[0]:
            if self.handler(ctx, event) is STOP:
                self._warn_of_stop()


@overload
def reactive(
    query: Query[A], react: Callable[[Context[Tag], Changes[A]], object]
) -> UpdateSystem[Tag]: ...
@overload
def reactive(
    query: tuple[Query[A], Query[B]],
    react: Callable[[Context[Tag], Changes[A], Changes[B]], object],
) -> UpdateSystem[Tag]: ...
@overload
def reactive(
    query: tuple[Query[A], Query[B], Query[C]],
    react: Callable[[Context[Tag], Changes[A], Changes[B], Changes[C]], object],
) -> UpdateSystem[Tag]: ...
@overload
def reactive(
    query: tuple[Query[A], Query[B], Query[C], Query[D]],
    react: Callable[[Context[Tag], Changes[A], Changes[B], Changes[C], Changes[D]], object],
) -> UpdateSystem[Tag]: ...
def reactive(query: object, react: Callable[..., object]) -> UpdateSystem[Any]:
    """Return a system that calls `react(ctx, changes)` in updates where `query` has changed.

    The entities that already match count as entered, and the changes that `react` makes come in
    its next run. Given a tuple of queries, it runs when any has changed, with a `Changes` for each.

    Example:
        >>> from mini_ecs import Fixed, Loop, Systems, World, reactive
        >>> class Boss: ...
        >>> def greet(ctx, changes):
        ...     print(len(changes.entered), "came,", len(changes.exited), "went")
        >>> loop = Loop(World())
        >>> _ = Systems[Fixed].add_update(reactive(loop.world.query(Boss), greet))
        >>> boss = loop.world.spawn(Boss())
        >>> with loop:
        ...     loop.step(10)
        1 came, 0 went
    """
    queries = query if isinstance(query, tuple) else (query,)
    if not queries or not all(isinstance(each, Query) for each in queries):
        raise TypeError(
            f"reactive: {query!r} is not a query. Pass world.query(...), or a tuple of them."
        )
    return _Reactive(queries, react)


def on_event(kind: TypeForm[A], handle: Callable[[Context[Tag], A], object]) -> UpdateSystem[Tag]:
    """Return a system that calls `handle(ctx, event)` for each event of class `kind`, in order.

    Events are dropped while its batch is switched off by `enabled` or `run_if`.

    Example:
        >>> from dataclasses import dataclass
        >>> from mini_ecs import Fixed, Loop, Systems, World, on_event
        >>> @dataclass
        ... class Hit:
        ...     damage: int
        >>> loop = Loop(World())
        >>> _ = Systems[Fixed].add_update(on_event(Hit, lambda ctx, hit: print(hit)))
        >>> loop.world.emit(Hit(3))
        >>> with loop:
        ...     loop.step()
        Hit(damage=3)
    """
    return OnEvent(kind, handle)
