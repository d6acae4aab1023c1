"""What a script can await, and the record from which it is rebuilt."""

from __future__ import annotations

import sys
from collections.abc import Callable, Coroutine, Generator
from contextlib import suppress
from dataclasses import dataclass, replace
from types import FrameType, FunctionType, coroutine
from typing import (
    TYPE_CHECKING,
    Any,
    Concatenate,
    Final,
    NamedTuple,
    ParamSpec,
    Protocol,
    TypeVar,
    cast,
)

from mini_ecs._errors import InvalidSystemError, LifecycleError
from mini_ecs.state import Fingerprint, RefusedValueError, Root, SetUp, layout, parts
from mini_ecs.systems._callables import name_of
from mini_ecs.systems._time import require_number
from mini_ecs.world import Entity, World
from mini_ecs.world._internal import classes_of_events, require_handler, require_instance

if TYPE_CHECKING:
    from typing_extensions import TypeForm

    from mini_ecs.systems._context import Context

A = TypeVar("A")
P = ParamSpec("P")

# Far more than a cutscene does at once, and reached in well under a second.
_MOST_IN_AN_UPDATE: Final = 100_000


@dataclass(frozen=True, slots=True, eq=False)
class Record(SetUp):
    """All that a script has been told. Nothing in it is ever changed, or handed out.

    Attributes:
        function: The `async def`.
        arguments: What it was called with, after its `Script`.
        awaits: What it has awaited, such as "do pay". It is still waiting for the last.
        answers: What each of the others gave.
    """

    function: Callable[..., Coroutine[Any, Any, object]]
    arguments: tuple[object, ...] = ()
    awaits: tuple[str, ...] = ()
    answers: tuple[object, ...] = ()

    _counted = ("name", "arguments", "awaits", "answers")

    @property
    def name(self) -> str:
        """The name of its function."""
        return name_of(self.function)

    def restarted(self) -> Record:
        """Return the record of the same script before its first line."""
        return replace(self, awaits=(), answers=())


class Wait(NamedTuple):
    """What a script yields: the seconds to sleep for, or else the events that end its sleep."""

    seconds: float | None = 0.0
    events: tuple[type, ...] = ()
    held_by: Entity | None = None  # The seconds do not pass while it is disabled.


class MisfitError(BaseException):
    """A script that is being rebuilt has left its record. It is no `Exception`, for it to catch."""


class Playable(Protocol):
    """A `Tween`, which this package cannot name."""

    @property
    def seconds(self) -> float:
        """How long it takes."""

    def start(self, world: World, entity: Entity, /) -> None:
        """Start it on an entity."""


_NEXT_UPDATE: Final = Wait()


class Script:
    """The first argument of a script: an `async def` that rewinds and saves in any await.

    A script has no world. It acts only through what it awaits, so it can be rebuilt by calling it
    again and giving it the same answers. Values are copied on their way in and out.

    Example:
        >>> from mini_ecs import Fixed, Loop, Script, Systems, World
        >>> def say(ctx, line):
        ...     print(ctx.tick, line)
        >>> async def count(s: Script, last: int) -> None:
        ...     for number in range(1, last + 1):
        ...         await s.do(say, number)
        ...         await s.wait(0.5)
        >>> loop = Loop(World())
        >>> _ = Systems[Fixed].add_update(lambda ctx: ctx.tick == 0 and ctx.play(count, 2))
        >>> with loop:
        ...     loop.step(10)
        ...     halfway = loop.snapshot()
        ...     loop.step(60)
        ...     loop.restore(halfway)
        ...     loop.step(60)
        0 1
        30 2
        30 2
    """

    __slots__ = ("_actions", "_answers", "_awaits", "_budget", "_copy", "_ctx", "_done", "_end")

    def __init__(self, record: Record, copy: Callable[[Any], Any]) -> None:
        self._awaits = list(record.awaits)
        self._answers = list(record.answers)
        self._copy = copy
        self._done = 0  # how many awaits have ended
        self._ctx: Context[Any] | None = None  # None while it is being rebuilt
        self._budget = _MOST_IN_AN_UPDATE
        self._end: BaseException | None = None  # what every further await raises
        self._actions: list[object] = []  # while it is rebuilt: what gave each answer

    async def wait(self, seconds: float = 0.0) -> None:
        """Wait for `seconds` of the phase's time, and for one update at least."""
        seconds = require_number("Script.wait", "seconds", seconds)
        if not self._recalls("wait"):
            await self._sleep(Wait(seconds))
            self._note(None)
        self._answer()

    async def event(self, kind: TypeForm[A]) -> A:
        """Wait for the first event of class `kind` from now on, and return it."""
        kinds = classes_of_events("Script.event", kind)
        if not self._recalls(f"event {' | '.join(each.__name__ for each in kinds)}"):
            self._note(await self._sleep(Wait(None, kinds)))
        return cast("A", self._answer())

    async def until(
        self,
        condition: Callable[Concatenate[Context[Any], P], object],
        /,
        *arguments: P.args,
        **keywords: P.kwargs,
    ) -> None:
        """Wait until `condition(ctx, ...)` is true. It is asked in each update from the next on."""
        require_handler("Script.until", condition, error=InvalidSystemError)
        if not self._recalls(f"until {name_of(condition)}"):
            before = _shared(condition, sys._getframe(1))
            await self._sleep(_NEXT_UPDATE)
            while not self._call(condition, arguments, keywords):
                await self._sleep(_NEXT_UPDATE)
            self._require_unchanged(condition, before, sys._getframe(1))
            self._note(None)
        self._answer()

    async def do(
        self,
        action: Callable[Concatenate[Context[Any], P], A],
        /,
        *arguments: P.args,
        **keywords: P.kwargs,
    ) -> A:
        """Call `action(ctx, ...)` now, and just this once, and return a copy of what it returns.

        If it raises, the script ends, and cannot catch that.
        """
        require_handler("Script.do", action, error=InvalidSystemError)
        if not self._recalls(f"do {name_of(action)}", action):
            before = _shared(action, sys._getframe(1))
            answer = self._call(action, arguments, keywords)
            self._require_unchanged(action, before, sys._getframe(1))
            self._note(self._copy(answer))
        return cast("A", self._answer())

    async def emit(self, event: object) -> None:
        """Emit an event in the world."""
        require_instance("Script.emit", "event", event)
        await self.do(emit, event)

    async def tween(self, tween: Playable, entity: Entity) -> None:
        """Start a `Tween` on an entity, and wait for as long as it takes. Disabling holds both."""
        await self.do(start_tween, tween, entity)
        if not self._recalls("tween"):
            await self._sleep(Wait(tween.seconds, held_by=entity))
            self._note(None)
        self._answer()

    # ---- the record

    def _recalls(self, label: str, action: object = None) -> bool:
        """Begin an await, and return whether the record has its answer."""
        if self._end is not None:
            raise self._end
        if self._ctx is not None:
            self._awaits.append(label)
            self._budget -= 1
            if self._budget < 0:
                raise LifecycleError(
                    f"A script has awaited {_MOST_IN_AN_UPDATE:,} things in one update. Put "
                    "`await s.wait()` in its loop."
                )
            return False
        if self._awaits[self._done] != label:
            self._end = MisfitError(
                f"its await number {self._done + 1} was `{self._awaits[self._done]}`, and is now "
                f"`{label}`"
            )
            raise self._end
        self._actions.append(action)
        return self._done < len(self._answers)

    def _note(self, answer: object) -> None:
        self._answers.append(answer)

    def _answer(self) -> object:
        self._done += 1
        return self._copy(self._answers[self._done - 1])

    def _call(self, function: Any, arguments: Any, keywords: Any) -> object:
        if not all(layout(type(each)).is_leaf for each in (*arguments, *keywords.values())):
            arguments, keywords = self._copy((arguments, keywords))
        try:
            return function(self._ctx, *arguments, **keywords)
        except BaseException as error:
            self._end = error  # A rebuilt script would not be told of it, so none may carry on.
            raise

    def _require_unchanged(self, function: object, before: str | None, script: FrameType) -> None:
        if before is not None and before != _shared(function, script):
            self._end = InvalidSystemError(
                f"{name_of(function)} changed a variable of the script {script.f_code.co_name}, "
                "which a restore or a load would lose. Return the value: `x = await s.do(...)`."
            )
            raise self._end

    @coroutine
    def _sleep(self, wait: Wait) -> Generator[Wait, object, object]:
        try:
            return (yield wait)
        except GeneratorExit as error:
            self._end = error  # A restore has dropped it, so its `finally` must not act.
            raise


def _shared(function: object, script: FrameType) -> str | None:
    """Return a digest of the script's own variables that a function closes over, if it has any."""
    if isinstance(function, FunctionType) and (own := script.f_code.co_cellvars):
        cells = zip(function.__code__.co_freevars, function.__closure__ or (), strict=True)
        if values := [parts(cell) for name, cell in cells if name in own]:
            with suppress(RefusedValueError):
                return Fingerprint("script").digest([Root(values)])
    return None


def emit(ctx: Context[Any], event: object) -> None:
    ctx.world.emit(event)


def start_tween(ctx: Context[Any], tween: Playable, entity: Entity) -> None:
    tween.start(ctx.world, entity)
