"""Tasks: coroutines and delayed calls, which a registry resumes after its systems."""

import inspect
import sys
import types
from collections.abc import Callable, Coroutine, Generator, Iterable
from typing import Any, Final, Generic, TypeVar

from mini_ecs._errors import InvalidSystemError, LifecycleError
from mini_ecs.state import Fixture
from mini_ecs.systems._callables import name_of
from mini_ecs.systems._cleanup import run_all
from mini_ecs.systems._time import UpdateClock
from mini_ecs.world import Entity, Subscription, World
from mini_ecs.world._internal import Disabled, components_of, on_despawn

A = TypeVar("A")

# Tasks that start tasks that start tasks, all in one update. No game nests this deep on purpose.
MAX_GENERATIONS: Final = 1000
# The same for tasks that each start several, whose number would exhaust memory first.
MAX_OFFSPRING: Final = 100_000

# What a waiting task yields. It is a sentence because asyncio quotes whatever it cannot await.
_WAITING: Final = "mini_ecs can only be awaited in a task that ctx.start runs, not in asyncio"
_NOT_ASYNCIO: Final = (
    "A task awaited something from asyncio, but its registry drives it, not an event loop. Await "
    "ctx.wait, ctx.until, ctx.event or another task; for a future, ctx.until(future.done)."
)


@types.coroutine
def next_update() -> Generator[str, None, None]:
    """Suspend the running task until the next update. Every kind of waiting is built on this."""
    yield _WAITING


class _NoResult(BaseException):
    """Unwinds a task that awaits another which will never return."""


class Task(Generic[A]):
    """Work that goes on over several updates, from `ctx.start` or `ctx.after`.

    Another task can await its result.
    """

    __slots__ = (
        "_done",
        "_droppable",
        "_name",
        "_origin",
        "_owner",
        "_owner_watch",
        "_result",
        "_running",
        "_tasks",
    )
    _owner: Entity | None  # annotated, so that it follows an entity whose id changes

    def __init__(self, tasks: "Tasks", name: str, owner: Entity | None, droppable: bool) -> None:
        self._tasks = tasks
        self._name = name
        self._owner = owner
        self._droppable = droppable
        self._origin = "a save"
        self._owner_watch: Subscription | None = None
        self._result: tuple[A] | None = None
        self._running = False
        self._done = False

    def __repr__(self) -> str:
        return f"<Task {self._name}, {'done' if self._done else 'waiting'}>"

    @property
    def done(self) -> bool:
        """Whether the task has returned, raised or been cancelled."""
        return self._done

    def cancel(self) -> None:
        """End the task and run its `finally` blocks, unless it is done.

        A task that cancels itself, or despawns its owner, runs on to its next `await`.
        """
        if self._done:
            return
        self._finish()
        if not self._running:
            self._close()

    def __await__(self) -> Generator[Any, None, A]:
        if self._running:
            raise LifecycleError(f"Task {self._name} awaits itself, so it would never end.")
        while not self._done:
            yield _WAITING
        if self._result is None:
            raise _NoResult
        return self._result[0]

    def _resume(self) -> None:
        raise NotImplementedError

    def _hold(self) -> None:
        """Let an update pass uncounted, since the owner is disabled."""

    def _close(self) -> None:
        """Let go of what an unfinished task holds."""

    def _key(self) -> object:
        return self

    def _finish(self) -> None:
        self._done = True
        self._tasks.live.pop(self._key(), None)
        if self._owner_watch is not None:
            self._owner_watch.cancel()

    def _noted(self, error: BaseException) -> BaseException:
        tasks = self._tasks
        error.add_note(
            f"in task {self._name} of {tasks.title}, at tick {tasks.clock.tick}; "
            f"started at {self._origin}"
        )
        return error


class _CoroutineTask(Task[A]):
    __slots__ = ("_routine",)
    _routine: Coroutine[Any, Any, A]

    def _key(self) -> object:
        return self._routine  # so that one coroutine cannot be started twice

    def _resume(self) -> None:
        self._running = True
        try:
            awaited = self._routine.send(None)
            while awaited is not _WAITING:
                awaited = self._routine.throw(InvalidSystemError(_NOT_ASYNCIO))
        except StopIteration as returned:
            self._result = (returned.value,)
            self._finish()
        except _NoResult:
            self._finish()
        except BaseException as error:
            self._finish()
            if isinstance(error, RuntimeError) and str(error) == "no running event loop":
                raise self._noted(InvalidSystemError(_NOT_ASYNCIO)) from error
            self._noted(error)
            raise
        else:
            if self._done:  # cancelled while it ran
                self._close()
        finally:
            self._running = False

    def _close(self) -> None:
        try:
            self._routine.close()
        except BaseException as error:
            if isinstance(error, RuntimeError) and "ignored GeneratorExit" in str(error):
                error.add_note("A cancelled task cannot wait: take the await out of its finally.")
            self._noted(error)
            raise


class Delay(Task[A], Fixture):
    """A call to make, or else an event to emit, once it is due. It can be restored."""

    __slots__ = ("_action", "_due", "_event", "_update")
    _state_names = ("_due", "_action", "_event", "_owner", "_done", "_result")

    def __init__(
        self,
        tasks: "Tasks",
        due: int,
        action: Callable[[], A] | None,
        event: object,
        owner: Entity | None,
        droppable: bool = False,
    ) -> None:
        super().__init__(
            tasks, name_of(type(event) if action is None else action), owner, droppable
        )
        self._due = due
        self._action: Callable[[], Any] | None = action
        self._event = event
        self._update = tasks.clock.updates_begun  # it waits for a later one

    def for_tasks(self, tasks: "Tasks") -> "Delay[A]":
        """Return one like this for another registry."""
        return Delay(tasks, self._due, self._action, self._event, self._owner, self._droppable)

    def _hold(self) -> None:
        clock = self._tasks.clock
        if clock.updates_begun > self._update:
            self._due += clock.span

    def _resume(self) -> None:
        tasks = self._tasks
        if tasks.clock.now < self._due or tasks.clock.updates_begun <= self._update:
            return
        try:
            result: Any = None
            if self._action is None:
                tasks.world.emit(self._event)
            else:
                result = self._action()
            self._result = (result,)
        except BaseException as error:
            self._noted(error)
            raise
        finally:
            self._finish()


class Tasks:
    """The tasks of one registry, in the order started."""

    __slots__ = ("_disabled", "_newcomers", "_require_alive", "clock", "live", "title", "world")

    def __init__(
        self, title: str, world: World, clock: UpdateClock, require_alive: Callable[[str], None]
    ) -> None:
        self.title = title
        self.world = world
        self.clock = clock
        self.live: dict[object, Task[Any]] = {}
        self._disabled = components_of(world, Disabled)
        self._require_alive = require_alive
        self._newcomers: list[Task[Any]] | None = None  # those started while `resume_all` runs

    def coroutine_task(
        self, routine: Coroutine[Any, Any, A], owner: Entity | None, droppable: bool
    ) -> Task[A]:
        """Return a task for a coroutine, ready for `start`."""
        name = name_of(routine)
        if not inspect.iscoroutine(routine):
            raise TypeError(
                f"ctx.start: {name} is not a coroutine. Define it with `async def`, and call "
                "it: ctx.start(blink(ctx))."
            )
        if routine in self.live or inspect.getcoroutinestate(routine) != inspect.CORO_CREATED:
            raise LifecycleError(
                f"ctx.start: this {name} coroutine was started before. Call its function again."
            )
        task: _CoroutineTask[A] = _CoroutineTask(self, name, owner, droppable)
        task._routine = routine
        return task

    def start(self, operation: str, task: Task[A]) -> Task[A]:
        """Take on a task, on behalf of the code that called `operation`."""
        caller = sys._getframe(2)
        task._origin = f"{caller.f_code.co_filename}:{caller.f_lineno}"
        try:
            self._require_alive(operation)
            self._enter(task)
        except BaseException:
            task._close()  # or Python warns that it was never awaited
            raise
        if self._newcomers is not None:
            self._newcomers.append(task)
        return task

    def resume_all(self, _ctx: object) -> None:
        """Run each task to its next `await`, and then those that they started."""
        generation, disabled = list(self.live.values()), self._disabled
        offspring = 0
        try:
            for _ in range(MAX_GENERATIONS):
                newcomers = self._newcomers = []
                for task in generation:
                    if task._owner in disabled:
                        task._hold()
                    elif not task._done:
                        task._resume()
                if not newcomers:
                    return
                generation = newcomers
                offspring += len(newcomers)
                if offspring > MAX_OFFSPRING:
                    break
        finally:
            self._newcomers = None
        runaway = LifecycleError(
            f"Tasks keep starting tasks within one update (the limits are {MAX_GENERATIONS:,} deep "
            f"and {MAX_OFFSPRING:,} in all). Put `await ctx.wait()` before ctx.start."
        )
        run_all([task.cancel for task in generation], generation[0]._noted(runaway))

    def cancel_all(self) -> None:
        """Cancel every task, even if a `finally` block raises or starts another."""
        run_all(task.cancel for _ in range(2) for task in list(self.live.values()))

    def revive(self, delays: Iterable[Delay[Any]]) -> None:
        """Make delays wait again, after a restore."""
        for delay in delays:
            delay._done, delay._result, delay._update = False, None, -1
            self._enter(delay)

    def follow_owners(self) -> None:
        """After a restore, end the tasks whose owners are gone."""
        owners = [(task, task._owner) for task in self.live.values() if task._owner is not None]
        run_all([task.cancel for task, owner in owners if owner not in self.world])

    def _enter(self, task: Task[Any]) -> None:
        if task._owner is not None:
            task._owner_watch = on_despawn(self.world, task._owner, task.cancel)
        self.live[task._key()] = task
