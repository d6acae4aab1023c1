"""Events: pushed to handlers at once, or kept for readers to pull."""

from collections import Counter, deque
from collections.abc import Callable, Iterator
from itertools import count
from typing import Any, Generic, NamedTuple, TypeVar

from mini_ecs.state import Fixture
from mini_ecs.world._checks import (
    require_class,
    require_handler,
    require_handles,
    require_instance,
    union_members,
)
from mini_ecs.world._dispatch import Dispatcher, Handler, Subscription
from mini_ecs.world._subscriptions import Subscriptions

A = TypeVar("A")

# The queues of the readers of one set of classes, by reader.
_Queues = dict[int, deque[Any]]


class Reader(Fixture, Generic[A]):
    """A private queue of events. Keep a reference: the world holds it weakly."""

    __slots__ = ("__weakref__", "_kinds", "_queues", "_unread")
    _state_names = ("_open", "_pending")

    def __init__(self, queues: _Queues, kinds: tuple[type, ...], maxlen: int | None) -> None:
        self._queues = queues
        self._kinds = kinds
        self._unread: deque[A] = deque(maxlen=maxlen)
        queues[id(self)] = self._unread

    def __del__(self) -> None:
        self._queues.pop(id(self), None)

    def __iter__(self) -> Iterator[A]:
        """Take the unread events, oldest first. Those emitted meanwhile wait for the next loop."""
        unread = self._unread
        for _ in range(len(unread)):
            if unread:
                yield unread.popleft()

    def __len__(self) -> int:
        """How many events are unread."""
        return len(self._unread)

    def close(self) -> None:
        """Drop the unread events, and receive no more."""
        self._pending, self._open = (), False

    @property
    def _open(self) -> bool:
        return id(self) in self._queues

    @_open.setter
    def _open(self, is_open: bool) -> None:
        if is_open:
            self._queues[id(self)] = self._unread
        else:
            self._queues.pop(id(self), None)

    @property
    def _pending(self) -> tuple[A, ...]:
        return tuple(self._unread)

    @_pending.setter
    def _pending(self, events: tuple[A, ...]) -> None:
        self._unread.clear()
        # A save may come from a game in which it heard other classes.
        self._unread.extend(event for event in events if isinstance(event, self._kinds))


class _Route(NamedTuple):
    """Who gets one class of event."""

    readers: tuple[_Queues, ...]
    handlers: tuple[Handler, ...]


class EventBus:
    def __init__(self, dispatcher: Dispatcher, subscriptions: Subscriptions) -> None:
        self.emitted: Counter[type] = Counter()
        # If set, it is asked whether a reader's queue, or a handler's function, gets an event.
        self.gate: Callable[[object, object], bool] | None = None
        self._dispatcher = dispatcher
        self._subscriptions = subscriptions
        self._serials = count()
        self._readers: dict[tuple[type, ...], _Queues] = {}
        self._handlers: dict[Handler, tuple[tuple[int, int], tuple[type, ...]]] = {}
        self.tap: Callable[[object], object] | None = None  # is told of every event, at once
        self.tapped: dict[type, None] = {}  # the classes that it has ever wanted
        self._routes: dict[type, _Route] = {}

    def emit(self, event: object) -> None:
        kind = type(event)
        route = self._routes.get(kind) or self._route(event)
        self.emitted[kind] += 1
        if (gate := self.gate) is not None:
            readers = [
                {n: q for n, q in qs.copy().items() if gate(q, event)} for qs in route.readers
            ]
            route = _Route(tuple(readers), tuple(h for h in route.handlers if gate(h.call, event)))
        for queues in route.readers:
            for queue in queues.copy().values():  # the garbage collector may drop a reader
                queue.append(event)
        if self.tap is not None:
            self.tap(event)
        if route.handlers:
            self._dispatcher.post(route.handlers, event)
            self._dispatcher.drain()

    def reader(self, kind: object, maxlen: int | None) -> Reader[Any]:
        if maxlen is not None and maxlen < 1:
            raise ValueError(f"reader: maxlen is {maxlen}. Pass 1 or more, or None for no limit.")
        kinds = classes_of_events("reader", kind)
        if kinds not in self._readers:
            self._readers[kinds] = {}
            self._routes.clear()
        return Reader(self._readers[kinds], kinds, maxlen)

    def classes(self) -> list[type]:
        """Return the classes that readers or the tap have ever asked for, or handlers do now."""
        asked = [*self._readers, *(kinds for _, kinds in self._handlers.values()), self.tapped]
        return list(dict.fromkeys(kind for kinds in asked for kind in kinds))

    def subscribe(self, kind: object, call: Callable[[Any], object], order: int) -> Subscription:
        kinds = classes_of_events("subscribe", kind)
        require_handler("subscribe", call)
        require_handles("subscribe", call, 0, kind)
        if not isinstance(order, int):
            raise TypeError(f"subscribe: order is {order!r}. Pass an int; lower runs first.")
        handler, rank = Handler(call), (order, next(self._serials))

        def switch(on: bool) -> None:
            handler.active = on
            if on:
                self._handlers[handler] = rank, kinds
            else:
                del self._handlers[handler]
            self._routes.clear()

        return self._subscriptions.add(call, switch)

    def queues(self) -> list[deque[Any]]:
        """Return the queue of each open reader."""
        return [queue for queues in self._readers.values() for queue in queues.copy().values()]

    def empty_readers(self) -> None:
        for queue in self.queues():
            queue.clear()

    def _route(self, event: object) -> _Route:
        require_instance("emit", "event", event)
        readers = [queues for kinds, queues in self._readers.items() if isinstance(event, kinds)]
        handlers = [h for h, (_, kinds) in self._handlers.items() if isinstance(event, kinds)]
        handlers.sort(key=lambda handler: self._handlers[handler][0])
        route = self._routes[type(event)] = _Route(tuple(readers), tuple(handlers))
        return route


def classes_of_events(operation: str, form: object) -> tuple[type, ...]:
    kinds = tuple(require_class(operation, member) for member in union_members(form))
    # A protocol that is not runtime-checkable fails here, rather than in some later `emit`.
    isinstance(None, kinds)
    return kinds
