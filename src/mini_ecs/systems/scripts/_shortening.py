"""Keeping the record of a script that repeats short.

A stretch of the record can go if the script reaches the same point, with the same variables,
without it. That is simply tried.
"""

import gc
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import cache
from types import CodeType, CoroutineType, FrameType
from typing import Any, Final

from mini_ecs.state import Fingerprint, RefusedValueError, Root, layout
from mini_ecs.systems.scripts._run import Run
from mini_ecs.systems.scripts._script import MisfitError, Record, Script

_SHORTEST: Final = 48  # A record is first looked at about here, and again each time it doubles.
_BUDGET: Final = 20_000  # how many awaits one look may run again


def is_due(before: int, after: int, seed: int) -> bool:
    """Whether a record that has grown so is to be looked at. `seed` spreads a crowd's looks out."""
    first = _SHORTEST + seed % _SHORTEST
    return (before // first).bit_length() < (after // first).bit_length()


def shortened(record: Record, copy: Callable[[Any], Any]) -> Record:
    """Return a record that leads to the same point, and that is shorter if one can be found."""
    awaits, answers = record.awaits, record.answers
    if not _loops_can_be_seen() or (goal := _point(record, copy)) is None:
        return record
    end = len(answers) * 3 // 4  # The latest answers are the likeliest to be in its variables.
    starts = [index for index in range(end) if awaits[index] == awaits[end]]
    for start in starts[: _BUDGET // len(awaits)]:
        cut = awaits[:start] + awaits[end:], answers[:start] + answers[end:]
        if _point(shorter := replace(record, awaits=cut[0], answers=cut[1]), copy) == goal:
            return shorter
    return record


def _point(record: Record, copy: Callable[[Any], Any]) -> str | None:
    """Return a digest of where a record leads, or None if that cannot be told."""
    try:
        run = Run(record, copy)
        return Fingerprint("script", exact=True).digest([Root(list(_held(run.coroutine)))])
    except (MisfitError, RefusedValueError):
        return None


def _held(routine: Any) -> Iterator[object]:
    """Yield the place, the variables and the `for` loops of a coroutine and those it awaits."""
    while isinstance(routine, CoroutineType):
        values = gc.get_referents(routine)  # `f_locals` would lack the loops' iterators
        yield routine.cr_frame and routine.cr_frame.f_lasti
        for value in values:
            if value is not routine.cr_await and not isinstance(
                value, CodeType | FrameType | Script
            ):
                yield _readable(value)
        routine = routine.cr_await
    if getattr(routine, "gi_code", None) is not Script._sleep.__code__:
        raise MisfitError("it waits inside an object whose variables cannot be seen")


def _readable(value: Any) -> object:
    """Return how far an iterator has got, if it can say."""
    if layout(type(value)).role != "refused":
        return value
    try:
        _, sources, *position = value.__reduce__()
    except (TypeError, DeprecationWarning):
        return value
    return tuple(map(_readable, sources)), position


@cache
def _loops_can_be_seen() -> bool:
    """Whether this Python shows how far a loop over a list has got. If not, records just grow."""

    async def probe(s: Script) -> None:
        for _ in [0, 0]:
            await s.wait()

    records = (Record(probe, (), ("wait",) * n, (None,) * (n - 1)) for n in (1, 2))
    return len({_point(each, lambda value: value) for each in records}) == 2
