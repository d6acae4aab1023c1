"""`ctx`: all that a system can reach."""

from __future__ import annotations

from collections.abc import Callable, Coroutine
from typing import TYPE_CHECKING, Any, Generic, TypeVar

from mini_ecs._errors import LifecycleError
from mini_ecs.systems._callables import is_resumable, name_of
from mini_ecs.systems._input import Input
from mini_ecs.systems._tags import Tag_co
from mini_ecs.systems._tasks import Task, next_update
from mini_ecs.systems._time import SECOND, TOLERANCE, require_number, to_units

if TYPE_CHECKING:
    from typing_extensions import TypeForm

    from mini_ecs.loop import Loop
    from mini_ecs.systems._registry import Registry
    from mini_ecs.world import Entity, World

A = TypeVar("A")


class Context(Generic[Tag_co]):
    """The one argument of a system. A registry has one context, which is always current.

    The tag says where the system belongs: `Context[Fixed]` in `Systems[Fixed]`, and a bare
    `Context` in any registry.
    """

    # Systems read these inside their hottest loops, so they are plain slots at run time, and
    # read-only properties to a type checker.
    if TYPE_CHECKING:

        @property
        def world(self) -> World:
            """The registry's world."""

        @property
        def dt(self) -> float:
            """The seconds of game time that this update covers."""

        @property
        def input(self) -> Input:
            """The player's input, as this phase sees it."""

    else:
        __slots__ = {
            "_registry": None,
            "dt": "The seconds of game time that this update covers.",
            "input": "The player's input, as this phase sees it.",
            "world": "The registry's world.",
        }

    def __init__(self, registry: Registry, world: World) -> None:
        self._registry = registry
        for name, value in (("world", world), ("dt", 0.0), ("input", Input())):
            setattr(self, name, value)

    def __repr__(self) -> str:
        return f"<Context of {self._registry}, tick {self.tick}>"

    @property
    def real_dt(self) -> float:
        """The frame's true length: not cut, scaled or paused. In a fixed phase it equals `dt`."""
        return self._registry.real_dt

    @property
    def time(self) -> float:
        """The sum of every `dt` so far, this update's included. It does not drift."""
        return self._registry.now / SECOND

    @property
    def tick(self) -> int:
        """How many updates this registry has finished: 0 during the first."""
        return self._registry.tick

    @property
    def alpha(self) -> float:
        """How much of the next fixed step has passed, in [0, 1). It is 0 in a fixed phase."""
        return self._registry.alpha

    @property
    def loop(self) -> Loop:
        """The loop that runs this registry, for pausing or slowing the game."""
        loop = self._registry.loop
        if loop is None:
            raise LifecycleError(
                f"ctx.loop: no loop runs {self._registry}. List its tag among a Loop's phases, "
                "in place of calling create()."
            )
        return loop

    def data(self, kind: TypeForm[A]) -> A:
        """Return the static data that `set_data` gave this tag under `kind`."""
        return self._registry.data(kind)

    def start(self, routine: Coroutine[Any, Any, A], *, owner: Entity | None = None) -> Task[A]:
        """Run a coroutine as a task, which ends early if `owner` is despawned.

        It takes its first step after this update's systems.
        """
        return self._registry.tasks.start("ctx.start", routine, name_of(routine), owner)

    def after(
        self, seconds: float, action: Callable[[], A], *, owner: Entity | None = None
    ) -> Task[A]:
        """Call `action` when `seconds` have passed, in the next update at the earliest."""
        _require_function("ctx.after", "action", action)
        due = self._timer("ctx.after", seconds)

        async def call_when_due() -> A:
            while not due():
                await next_update()
            return action()

        return self._registry.tasks.start("ctx.after", call_when_due(), name_of(action), owner)

    async def wait(self, seconds: float = 0.0) -> None:
        """In a task, wait for `seconds` of this registry's time, and for one update at least."""
        await self.until(self._timer("ctx.wait", seconds))

    async def until(self, condition: Callable[[], object]) -> None:
        """In a task, wait until `condition()` is true. It is checked from the next update on."""
        _require_function("ctx.until", "condition", condition)
        await next_update()
        while not condition():
            await next_update()

    async def event(self, kind: TypeForm[A]) -> A:
        """In a task, wait for the first event of class `kind` from now on, and return it."""
        reader = self.world.reader(kind)
        try:
            while True:
                await next_update()
                for event in reader:
                    return event
        finally:
            reader.close()

    def _timer(self, operation: str, seconds: float) -> Callable[[], bool]:
        """Return a test of whether `seconds`, and one update at least, have passed since now."""
        registry = self._registry
        end = registry.now + to_units(require_number(operation, "seconds", seconds)) - TOLERANCE
        begun = registry.updates_begun
        return lambda: registry.now >= end and registry.updates_begun > begun


def _require_function(operation: str, role: str, value: object) -> None:
    if not callable(value):
        raise TypeError(
            f"{operation}: the {role} must be a function, not {value!r}. Pass it without calling "
            "it, or write `lambda: ...`."
        )
    if is_resumable(value):
        raise TypeError(
            f"{operation}: the {role} {name_of(value)} is a generator or async function, so "
            "calling it would run nothing. Pass a plain function, or use ctx.start."
        )
