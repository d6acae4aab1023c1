"""`ctx`: all that a system can reach."""

from __future__ import annotations

from collections.abc import Callable, Coroutine
from enum import Enum
from typing import TYPE_CHECKING, Any, Generic, Never, TypeVar, TypeVarTuple, cast, overload

from mini_ecs._errors import LifecycleError, MissingDataError
from mini_ecs.systems._callables import name_of
from mini_ecs.systems._input import Input
from mini_ecs.systems._tags import Tag_co
from mini_ecs.systems._tasks import Delay, Task, Tasks, next_update
from mini_ecs.systems._time import SECOND
from mini_ecs.systems.scripts._playing import ScriptStage
from mini_ecs.systems.scripts._script import Script
from mini_ecs.world import Entity, World
from mini_ecs.world._internal import attached, require_handler, require_instance

if TYPE_CHECKING:
    from typing_extensions import TypeForm

    from mini_ecs.loop import Loop
    from mini_ecs.systems._read_only import ReadOnlyWorld
    from mini_ecs.systems._tags import ReadOnly

    class _world_property:  # noqa: N801
        """A read-only property whose type depends on the context's tag."""

        def __init__(self, getter: Callable[[Any], World]) -> None: ...
        @overload  # Some checkers take the first that fits, and `Context[Any]` fits them all.
        def __get__(self, ctx: Context[Never], owner: object = None, /) -> World: ...
        @overload
        def __get__(self, ctx: Context[ReadOnly], owner: object = None, /) -> ReadOnlyWorld: ...
        @overload
        def __get__(self, ctx: object, owner: object = None, /) -> World: ...
        def __get__(self, ctx: object, owner: object = None, /) -> World: ...
        def __set__(self, ctx: object, read_only: Never, /) -> None: ...


A = TypeVar("A")
E = TypeVar("E", bound=Enum)
Ts = TypeVarTuple("Ts")


class Context(Generic[Tag_co]):
    """The one argument of a system. A registry has one context, which is always current.

    The tag says where the system belongs: `Context[Fixed]` in `Systems[Fixed]` or in the registry
    of a tag that derives from `Fixed`, and a bare `Context` in any registry.

    Example:
        >>> from mini_ecs import Context, Fixed, Loop, Systems, World
        >>> def report(ctx: Context[Fixed]) -> None:
        ...     print(ctx.tick, round(ctx.time, 3), len(ctx.world))
        >>> loop = Loop(World())
        >>> _ = Systems[Fixed].add_update(report)
        >>> with loop:
        ...     loop.step(2)
        0 0.017 0
        1 0.033 0
    """

    # Systems read these inside their hottest loops, so they are plain slots at run time, and
    # read-only properties to a type checker.
    if TYPE_CHECKING:

        @_world_property
        def world(self) -> World:
            """The registry's world. Under a `ReadOnly` tag, a type checker limits its use."""

        @property
        def static(self) -> Tag_co:
            """The instance of the tag, whose fields are this phase's static data."""

        @property
        def dt(self) -> float:
            """The seconds of game time that this update covers."""

        @property
        def input(self) -> Input:
            """The player's input, as this phase sees it."""

    else:
        __slots__ = {
            "_clock": None,
            "_data": None,
            "_loop": None,
            "_phase": None,
            "_tasks": None,
            "dt": "The seconds of game time that this update covers.",
            "input": "The player's input, as this phase sees it.",
            "static": "The instance of the tag, whose fields are this phase's static data.",
            "world": "The registry's world.",
        }

    def __init__(
        self, tasks: Tasks, static: object, data: dict[object, object], loop: Any, phase: str
    ) -> None:
        self._tasks = tasks
        self._phase = phase
        self._clock = tasks.clock
        self._data = data
        self._loop: Loop | None = loop
        fields = {"world": tasks.world, "static": static, "dt": 0.0, "input": Input()}
        for name, value in fields.items():
            setattr(self, name, value)

    def __repr__(self) -> str:
        return f"<Context of {self._tasks.title}, tick {self.tick}>"

    @property
    def real_dt(self) -> float:
        """The frame's true length: not cut, scaled or paused. In a fixed phase it equals `dt`."""
        return self._clock.real_dt

    @property
    def time(self) -> float:
        """The sum of every `dt` so far, this update's included. It does not drift."""
        return self._clock.now / SECOND

    @property
    def tick(self) -> int:
        """How many updates this registry has finished: 0 during the first."""
        return self._clock.tick

    @property
    def alpha(self) -> float:
        """How much of the next fixed step has passed, in [0, 1). It is 0 in a fixed phase."""
        return self._clock.alpha

    @property
    def loop(self) -> Loop:
        """The loop that runs this registry, for pausing or slowing the game.

        Raises:
            LifecycleError: No loop runs the registry.
        """
        return self._require_loop("ctx.loop")

    @property
    def effects(self) -> World:
        """The loop's second world, for entities that are only for show. See `Loop.effects`.

        Raises:
            LifecycleError: No loop runs the registry.
        """
        return self._require_loop("ctx.effects").effects

    def data(self, kind: TypeForm[A]) -> A:
        """Return what `set_data` gave this tag under `kind`.

        It is for reusable systems, which cannot know the game's tag. A game's own systems read
        `ctx.static`, which the type checker verifies.

        Raises:
            MissingDataError: Nothing is set under exactly that type.
        """
        try:
            return cast(A, self._data[kind])
        except KeyError:
            title = self._tasks.title
            name = name_of(kind) if isinstance(kind, type) else repr(kind)
            held = ", ".join(map(name_of, self._data)) or "nothing"
            raise MissingDataError(
                f"{title} has no {name} data (it has {held}). Data is private to its tag and keyed "
                f"by exact type: call {title}.set_data(value), with key={name} for a subclass. "
                "The tag's own fields are in ctx.static."
            ) from None

    def state(self, kind: type[E]) -> E:
        """Return the member of an enum that the game is in: its first, until `set_state`.

        Raises:
            LifecycleError: No loop runs the registry.
        """
        return self._require_loop("ctx.state").state(kind)

    def set_state(self, state: Enum) -> None:
        """Put the game in a state, from the next step on. Of two for one enum, the later wins.

        From a frame phase it counts as input, as `Loop.send` does, so replays hold it.

        Raises:
            LifecycleError: No loop runs the registry.
        """
        self._require_loop("ctx.set_state")._set_state(self, state)

    def freeze(self, seconds: float) -> None:
        """Hit-stop: run no fixed system for `seconds`, rounded up to whole steps.

        Presses wait until it is over, and frame phases go on. Of two freezes, the one that ends
        later wins. From a frame phase it counts as input, as `set_state` does.

        Raises:
            LifecycleError: No loop with a fixed phase runs the registry.

        Example:
            >>> from mini_ecs import Fixed, Loop, Systems, World
            >>> def hit(ctx):
            ...     print(ctx.tick, ctx.loop.ticks)
            ...     ctx.freeze(0.1)
            >>> loop = Loop(World())
            >>> _ = Systems[Fixed].add_update(hit)
            >>> with loop:
            ...     loop.step(8)
            0 0
            1 7
        """
        self._require_loop("ctx.freeze")._freeze(self, seconds)

    def emit_after(self, seconds: float, event: object, owner: Entity | None = None) -> None:
        """Emit `event` when `seconds` have passed. This is the delay that rewinds and saves.

        It is emitted after the systems of the update in which it is due, the next at the earliest.

        Args:
            seconds: How long to wait, in this phase's time.
            event: What to emit.
            owner: An entity whose despawning cancels it.

        Raises:
            DeadEntityError: `owner` is not alive.

        Example:
            >>> from mini_ecs import Fixed, Loop, Systems, World, on_event
            >>> class Boom: ...
            >>> class LightFuse:
            ...     def init(self, ctx):
            ...         ctx.emit_after(0.5, Boom())
            >>> loop = Loop(World())
            >>> Systems[Fixed].add_call_once(LightFuse())
            >>> _ = Systems[Fixed].add_update(on_event(Boom, lambda ctx, boom: print(ctx.tick)))
            >>> with loop:
            ...     loop.step(60)
            30
        """
        due = self._clock.due_time("ctx.emit_after", seconds)
        require_instance("ctx.emit_after", "event", event)
        self._tasks.start("ctx.emit_after", Delay(self._tasks, due, None, event, owner))

    def after(
        self,
        seconds: float,
        action: Callable[[], A],
        *,
        owner: Entity | None = None,
        droppable: bool = False,
    ) -> Task[A]:
        """Call `action` when `seconds` have passed, in the next update at the earliest.

        It survives a restore. A function cannot be saved, so in a fixed phase prefer `emit_after`.

        Args:
            seconds: How long to wait, in this phase's time.
            action: What to call, with no arguments.
            owner: An entity whose despawning cancels it.
            droppable: Whether a save may leave it out, rather than refuse.

        Returns:
            A task, to cancel or to await.

        Raises:
            DeadEntityError: `owner` is not alive.
        """
        require_handler("ctx.after", action, "the action")
        due = self._clock.due_time("ctx.after", seconds)
        return self._tasks.start(
            "ctx.after", Delay(self._tasks, due, action, None, owner, droppable)
        )

    def play(
        self,
        script: Callable[[Script, *Ts], Coroutine[Any, Any, object]],
        /,
        *arguments: *Ts,
        owner: Entity | None = None,
    ) -> Entity:
        """Play a `Script`, which rewinds and saves. It begins after this update's systems.

        Args:
            script: The function, which is called with a `Script` and copies of `arguments`.
            *arguments: Values that a save can hold.
            owner: An entity whose despawning ends it, and whose disabling holds it.

        Returns:
            The script's own entity. It is in the world while the script runs, and despawning it
            cancels the script, whose `finally` blocks may still `do` things.

        Raises:
            LifecycleError: This is a frame phase, which must not change the state.
            DeadEntityError: `owner` is not alive.
        """
        self._tasks._require_alive("ctx.play")
        return attached(self.world, ScriptStage).play(self._phase, script, arguments, owner)

    def start(
        self,
        routine: Coroutine[Any, Any, A],
        *,
        owner: Entity | None = None,
        droppable: bool = False,
    ) -> Task[A]:
        """Run a coroutine as a task. It takes its first step after this update's systems.

        Python cannot copy a coroutine, so a loop refuses snapshots and saves while a fixed phase
        has one that is not `droppable`. There, `play` a script instead.

        Args:
            routine: The coroutine, such as `blink(ctx)`.
            owner: An entity whose despawning cancels it.
            droppable: Whether a snapshot or a save may leave it out. A restore cancels it.

        Returns:
            The task, to cancel or to await.

        Raises:
            DeadEntityError: `owner` is not alive.

        Example:
            >>> from mini_ecs import Base, Loop, Systems, World
            >>> async def count_down(ctx):
            ...     for number in (3, 2, 1):
            ...         print(number)
            ...         await ctx.wait(0.25)
            >>> class Intro:
            ...     def init(self, ctx):
            ...         ctx.start(count_down(ctx))
            >>> loop = Loop(World())
            >>> Systems[Base].add_call_once(Intro())
            >>> with loop:
            ...     loop.advance(0.25)
            ...     loop.advance(0.25)
            3
            2
        """
        return self._tasks.start("ctx.start", self._tasks.coroutine_task(routine, owner, droppable))

    async def wait(self, seconds: float = 0.0) -> None:
        """In a task, wait for `seconds` of this registry's time, and for one update at least."""
        clock = self._clock
        left = clock.due_time("ctx.wait", seconds) - clock.now
        while True:  # It counts only the updates that resume it, so a disabled owner holds it.
            await next_update()
            if (left := left - clock.span) <= 0:
                return

    async def until(self, condition: Callable[[], object]) -> None:
        """In a task, wait until `condition()` is true. It is checked from the next update on."""
        require_handler("ctx.until", condition, "the condition")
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

    def _require_loop(self, operation: str) -> Loop:
        if self._loop is None:
            raise LifecycleError(
                f"{operation}: no loop runs {self._tasks.title}. List its tag among a Loop's "
                "phases, in place of calling create()."
            )
        return self._loop
