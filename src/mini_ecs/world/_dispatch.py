"""The queue that runs a world's handlers, first in, first out, without using the stack."""

import warnings
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from enum import Enum
from types import GeneratorType
from typing import Final

from mini_ecs._errors import EcsError
from mini_ecs.world._checks import name_of

# How many notifications and events handlers may cause from one call: far more than any chain
# reaction in a game, and reached in a second or two.
CHAIN_LIMIT: Final = 1_000_000
# A call that itself changes many entities, such as `clear`, earns this many more for each.
CHAIN_LIMIT_PER_CAUSE: Final = 10


class Propagation(Enum):
    """What an event handler can return to steer the event."""

    STOP = 1


STOP: Final = Propagation.STOP
"""Return this from an event handler to hide the event from later handlers."""


class Subscription:
    """A handler's registration. The handler runs until `cancel`, even if this is dropped."""

    __slots__ = ("_undo",)

    def __init__(self, undo: Callable[[], object] | None) -> None:
        self._undo = undo

    def cancel(self) -> None:
        """Stop the handler at once, even for what is already queued. Safe to repeat."""
        undo, self._undo = self._undo, None
        if undo is not None:
            undo()


@dataclass(slots=True, eq=False)
class Handler:
    call: Callable[..., object]
    active: bool = True
    # The call that registered a handler for which STOP means nothing, such as "on_enter".
    unstoppable: str = ""


class Dispatcher:
    def __init__(self) -> None:
        self.queue: deque[tuple[Sequence[Handler], Sequence[object]]] = deque()
        self.busy = False
        # For the id() of each packed handle in a queued row: calls that put a copy in its place.
        self.queued_handles: dict[int, list[Callable[[object, object], None]]] = {}

    def post(self, handlers: Sequence[Handler], *arguments: object) -> None:
        self.queue.append((handlers, arguments))

    @contextmanager
    def held(self) -> Iterator[None]:
        """Make several changes count as one call: no handler runs until the last is made."""
        was_busy, self.busy = self.busy, True
        try:
            yield
        finally:
            self.busy = was_busy
            self.drain()

    def drain(self) -> None:
        """Run what is queued, unless an outer call will."""
        queue = self.queue
        if self.busy or not queue:
            return
        causes, done = len(queue), 0
        failure: Exception | None = None
        try:
            self.busy = True
            while queue:
                handlers, arguments = queue.popleft()
                done += 1
                for handler in handlers:
                    result = None
                    try:
                        if handler.active and (result := handler.call(*arguments)) is not None:
                            _check_result(handler, result)
                    except Exception as error:
                        if failure is None:
                            error.add_note(f"in the handler {name_of(handler.call)}")
                            failure = error
                    if queue and done + len(queue) - causes > (
                        CHAIN_LIMIT + CHAIN_LIMIT_PER_CAUSE * causes
                    ):
                        queue.clear()
                        raise _endless(handler) from failure
                    if result is STOP:
                        break
        finally:
            self.busy = False
            if self.queued_handles and not queue:
                self.queued_handles.clear()
        if failure is not None:
            raise failure


def _endless(handler: Handler) -> EcsError:
    return EcsError(
        f"The handler {name_of(handler.call)} keeps feeding itself: one call led to over "
        f"{CHAIN_LIMIT:,} notifications and events, and the rest were dropped. Give it a condition "
        "under which it changes and emits nothing."
    )


def _check_result(handler: Handler, result: object) -> None:
    """Warn of a return value that was meant to do something, and cannot."""
    if result is STOP and handler.unstoppable:
        fault = (
            f"STOP, which does nothing in {handler.unstoppable}(). Only a handler given to "
            "World.subscribe() can stop an event. To stop listening, cancel the subscription."
        )
    elif type(result) is GeneratorType:
        fault = "a generator, which nothing will run. Do the work in the handler itself."
    else:
        return
    warnings.warn(
        f"The handler {name_of(handler.call)} returned {fault}", RuntimeWarning, stacklevel=1
    )
