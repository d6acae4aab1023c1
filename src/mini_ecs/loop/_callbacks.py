"""A list of callbacks that can change while it is being called."""

from collections.abc import Iterator
from typing import Generic, TypeVar

from mini_ecs.world import Subscription

F = TypeVar("F")


class Callbacks(Generic[F]):
    """Callbacks in the order added. One that is cancelled is not called again, even this round."""

    __slots__ = ("_entries",)

    def __init__(self) -> None:
        self._entries: dict[object, F] = {}

    def __iter__(self) -> Iterator[F]:
        for key, callback in list(self._entries.items()):
            if key in self._entries:
                yield callback

    def __bool__(self) -> bool:
        return bool(self._entries)

    def clear(self) -> None:
        """Drop every callback."""
        self._entries.clear()

    def add(self, callback: F, operation: str = "add") -> Subscription:
        """Add a callback, until the subscription is cancelled."""
        if not callable(callback):
            raise TypeError(f"{operation}: {callback!r} is not a function. Pass it uncalled.")
        key = object()
        self._entries[key] = callback

        def cancel() -> None:
            self._entries.pop(key, None)

        return Subscription(cancel)
