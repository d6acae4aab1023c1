"""The state of one fixed phase: all that it remembers, outside the world, between two steps."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from types import FunctionType, MethodType
from typing import Any

from mini_ecs._errors import LifecycleError
from mini_ecs.state import Root, attributes, is_inert, layout
from mini_ecs.systems._batch import CONDITION, Batch, Timer
from mini_ecs.systems._callables import name_of
from mini_ecs.systems._reacting import Listener
from mini_ecs.systems._registry import Registry
from mini_ecs.systems._tasks import Delay, Task
from mini_ecs.world import Collector, Reader
from mini_ecs.world._internal import Queue


@dataclass(frozen=True, slots=True)
class BatchState:
    """Whether a batch is on, and its `every` timer if it has one."""

    enabled: bool = True
    timer: Timer | None = None


@dataclass(frozen=True, slots=True)
class PhaseState:
    """What a snapshot holds of a fixed phase, beside the image of what its systems hold.

    Attributes:
        tick: `ctx.tick`.
        now: `ctx.time`, in exact units.
        batches: Under the name of each of their systems, those that are not as at the start.
        delays: What `ctx.emit_after` and `ctx.after` have waiting, in the order started.
        waiting: The presses that are waiting out a freeze.
    """

    tick: int = 0
    now: int = 0
    batches: Mapping[str, BatchState] = field(default_factory=dict)
    delays: tuple[Delay[Any], ...] = ()
    waiting: Timer | None = None


class PhaseKeeper:
    """Finds, captures and restores the state of one registry, as its schedule stands now.

    Attributes:
        name: What the phase goes by.
        systems: Each system's object or function, and each `run_if`'s, under one name.
        queues: The readers and collectors of its `on_event` and `reactive`, and of its static data.
    """

    def __init__(self, name: str, registry: Registry) -> None:
        self.name = name
        self.registry = registry
        self.systems = holders(registry)
        self.queues = dict(_queues(registry))
        self._held = self.systems | {f"queue of {name}": q for name, q in self.queues.items()}
        self._start = {batch: _batch_state(batch) for batch in registry.batches}
        # A function that holds nothing is passed over once, and not at every checksum.
        self._counted = {n: each for n, each in self.systems.items() if not _is_bare(each)}

    def named(self) -> dict[str, object]:
        """Return the systems and the queues, each under the path that starts the places in it."""
        return {f"{self.name}, {name}": each for name, each in self._held.items()}

    # ---- capturing

    def obstacles(self, *, saving: bool) -> list[Task[Any]]:
        """Return the live tasks that a snapshot, or a save, cannot hold and may not drop."""
        return [
            task
            for task in self.registry.tasks.live.values()
            if not task._droppable
            and (not isinstance(task, Delay) or (saving and task._action is not None))
        ]

    def has_coroutines(self) -> bool:
        """Whether a restore would cancel a task for good."""
        return not all(isinstance(task, Delay) for task in self.registry.tasks.live.values())

    def require_capturable(self, operation: str, *, saving: bool) -> None:
        """Raise `LifecycleError` for a task that would be lost."""
        for task in self.obstacles(saving=saving):
            if isinstance(task, Delay):
                problem = f"ctx.after is waiting to call {task._name}, and a file cannot hold that"
                fix = "Use ctx.emit_after with an event"
            else:
                problem = f"the task {task._name} is running, and Python cannot copy a coroutine"
                fix = "Write it as a script for ctx.play, wait until it ends"
            raise LifecycleError(
                f"{operation}: in {self.registry}, {problem} (started at {task._origin}). {fix}, "
                "or pass droppable=True if the game can do without it."
            )

    def capture(self) -> PhaseState:
        """Return the state, less any coroutines."""
        batches = {
            name: state
            for batch, start in self._start.items()
            if (state := _batch_state(batch)) != start
            for name in batch.names
        }
        clock = self.registry.clock
        return PhaseState(clock.tick, clock.now, batches, self._delays(), self.registry.waiting)

    def root(self) -> Root:
        """Return what a snapshot walks from."""
        return self._root(self._held | {"delayed": self._delays()})

    def counted_root(self) -> Root:
        """Return what a checksum walks from. A system that holds nothing may come and go."""
        clock = self.registry.clock
        held: dict[str, object] = {"clock": (clock.tick, clock.now)}
        if self.registry.waiting is not None:
            held["waiting input"] = self.registry.waiting
        for batch in self.registry.batches:
            if not batch.enabled or batch._interval:
                held[f"batch of {batch.names[0]}"] = _batch_state(batch)
        held |= {name: each for name, each in self._counted.items() if not is_inert(each)}
        held |= {f"queue of {n}": queue for n, queue in self.queues.items() if any_waiting(queue)}
        held["delayed"] = tuple(each for each in self._delays() if not each._droppable)
        return self._root(held)

    def _root(self, held: Mapping[str, object]) -> Root:
        return Root(tuple(held.values()), tuple(held), f"{self.name}'s {{}}")

    def _delays(self) -> tuple[Delay[Any], ...]:
        return tuple(task for task in self.registry.tasks.live.values() if isinstance(task, Delay))

    # ---- restoring

    def restore(self, state: PhaseState) -> None:
        """Put back what the image does not, once that is back and no task is left."""
        registry = self.registry
        registry.clock.tick, registry.clock.now = state.tick, state.now
        registry.waiting = state.waiting
        for batch, start in self._start.items():
            saved = next((state.batches[n] for n in batch.names if n in state.batches), start)
            batch.enabled = saved.enabled
            if batch._interval is not None:
                batch._interval.timer = saved.timer or Timer()
        world = registry.ctx.world
        registry.tasks.revive(d for d in state.delays if d._owner is None or d._owner in world)


def holders(registry: Registry) -> dict[str, object]:
    """Return the objects and the functions that a registry calls, each under one name."""
    found: dict[int, tuple[str, object]] = {}
    for name, system in callees(registry):
        found.setdefault(id(system), (name, system))
    return dict(found.values())


def callees(registry: Registry) -> Iterator[tuple[str, object]]:
    """Yield the object or the function behind each name in a registry, unless it is a handle."""
    called: list[tuple[str, object]] = [(CONDITION, registry.run_if)]
    for batch in registry.arranged():
        called += [(each.name, each.system) for each in batch._members]
        called += [(f"{each.name}()", each.methods.get("update")) for each in batch._members]
        called.append((f"{CONDITION} of {batch.names[0]}", batch._run_if))
    for name, system in called:
        system = system.handler if isinstance(system, Listener) else system
        if isinstance(system, MethodType):  # A decorator may have given its function variables.
            system = system.__func__ if name.endswith("()") else system.__self__
        if not layout(type(system)).is_leaf:
            yield name, system


def any_waiting(queue: Queue) -> bool:
    """Whether a reader has events, or a collector has changes."""
    return bool(len(queue) if isinstance(queue, Reader) else queue.pending)


def _queues(registry: Registry) -> Iterator[tuple[str, Queue]]:
    for member in registry.members:
        if isinstance(member.system, Listener):
            for index, queue in enumerate(member.system.queues):
                yield f"{member.name}[{index}]" if index else member.name, queue
    static = {f"static.{name}": each for name, each in attributes(registry.static).items()}
    static |= {f"data.{name_of(key)}": each for key, each in registry.static_data.items()}
    yield from ((n, each) for n, each in static.items() if isinstance(each, Reader | Collector))


def _is_bare(system: object) -> bool:
    return isinstance(system, FunctionType) and not system.__closure__ and is_inert(system)


def _batch_state(batch: Batch) -> BatchState:
    return BatchState(bool(batch.enabled), batch._interval.timer if batch._interval else None)
