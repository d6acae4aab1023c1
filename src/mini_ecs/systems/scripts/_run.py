"""One script's coroutine, rebuilt from its record."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from typing import Any, Final

from mini_ecs._errors import InvalidSystemError
from mini_ecs.systems.scripts._script import _MOST_IN_AN_UPDATE, MisfitError, Record, Script, Wait

_MOST_CLEAN_UPS: Final = 100  # A bare `except` in a loop would go on for ever.


class _Cancelled(BaseException):
    """Unwinds a script whose entity has gone."""


class Run:
    """A script at the point that its record describes. A `MisfitError` says that it cannot be.

    Attributes:
        record: Where it is.
        wait: What it is waiting for.
    """

    def __init__(self, record: Record, copy: Callable[[Any], Any]) -> None:
        self.record = record
        self.wait = Wait()
        self._script = script = Script(record, copy)
        self._arguments = copy(record.arguments)
        self.coroutine: Any = None
        if not record.awaits:
            return
        try:
            self.wait = self._send(None)
        except StopIteration:
            raise script._end or MisfitError(f"it now ends before `{record.awaits[-1]}`") from None
        except Exception as error:
            raise MisfitError(f"it now raises {error!r} on its way there") from error

    @property
    def actions(self) -> list[Any]:
        """For each await so far, the function that `do` called, or None."""
        return self._script._actions

    def resume(self, ctx: Any, heard: object) -> bool:
        """Run to the next wait, and return whether there is one."""
        script = self._script
        script._ctx, script._budget = ctx, _MOST_IN_AN_UPDATE
        try:
            self.wait = self._send(heard)
        except StopIteration:
            if script._end is not None:
                raise script._end from None
            return False
        if len(script._awaits) != len(self.record.awaits):
            awaits, answers = tuple(script._awaits), tuple(script._answers)
            self.record = replace(self.record, awaits=awaits, answers=answers)
        return True

    def forget(self, record: Record) -> None:
        """Take a shorter record that leads to the same point."""
        script, self.record = self._script, record
        script._awaits, script._answers = list(record.awaits), list(record.answers)
        script._done = len(record.answers)

    def cancel(self, ctx: Any) -> None:
        """End it, letting each `finally` block act until it would have to wait."""
        if self.coroutine is not None:
            script = self._script
            script._ctx = ctx
            script._done = len(script._answers)
            with suppress(_Cancelled, StopIteration):
                for _ in range(_MOST_CLEAN_UPS):
                    self.coroutine.throw(_Cancelled())
                self.coroutine.close()

    def _send(self, value: object) -> Wait:
        if self.coroutine is None:
            self.coroutine = self.record.function(self._script, *self._arguments)
        awaited = self.coroutine.send(value)
        if not isinstance(awaited, Wait):
            self._script._end = error = InvalidSystemError(
                f"The script {self.record.name} awaited something that is not a part of its "
                "Script. Await s.wait, s.event, s.until, s.do, or another script."
            )
            self.coroutine.throw(error)
        return awaited  # type: ignore[no-any-return]
