"""The whole state of a run: the world, the clock and every fixed phase."""

import warnings
from collections import deque
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from mini_ecs._errors import LifecycleError
from mini_ecs.loop._callbacks import Callbacks
from mini_ecs.loop._flow import FlowState
from mini_ecs.loop._start import Start, holder_of
from mini_ecs.loop._states import skip_visits
from mini_ecs.loop._stepper import Sent, Stepper
from mini_ecs.state import Copier, Fingerprint, Root, Table, attributes, is_inert
from mini_ecs.systems._internal import Delay, PhaseKeeper, PhaseState, Registry, holders, name_of
from mini_ecs.world import Reader, Snapshot, World
from mini_ecs.world._internal import (
    Attachment,
    editor_of,
    fingerprint,
    moved,
    require_restorable,
    restore_for_loop,
    tables_of,
    take,
    with_tables,
)


@dataclass(frozen=True, slots=True)
class RunState:
    """A run's state. Times are in exact units, and phases go by their tags' names.

    With only a `world`, it stands for that world at the start of a run.

    Attributes:
        world: The world, whose image has what the systems hold too if the loop took it.
        ticks: `Loop.ticks`.
        reached: When the latest step ended.
        ends: When each fixed phase's next step ends.
        phases: The rest of the state of each fixed phase.
        subscriptions: True for each that the rules have made, and False for each that they ended.
        time_scale: What the rules have set it to, unless something else has set it since.
        sent: In a save, the events from `Loop.send` that wait. A load replaces those.
        tables: In a save, what the loop's own objects hold, where that is not as at its start.
        flow: The states and the freeze; None stands for those at the start.
    """

    world: Snapshot
    ticks: int = 0
    reached: int = 0
    ends: Mapping[str, int] = field(default_factory=dict)
    phases: Mapping[str, PhaseState] = field(default_factory=dict)
    subscriptions: Mapping[Attachment, bool] = field(default_factory=dict)
    time_scale: float | None = None
    sent: Sequence[Sent] | None = None
    tables: Sequence[Table] = ()
    flow: FlowState | None = None


class LoopSnapshot:
    """The whole state of a loop at one moment, for `Loop.restore`. It never changes."""

    __slots__ = ("__weakref__", "_histories", "_origin", "_source", "_state")

    def __init__(self, state: RunState, origin: Start | None, source: str | None = None) -> None:
        self._state = state
        self._origin = origin  # of the loop that took it; None if it was built for a loop
        self._source = source  # the text of the save that it was read from
        self._histories: list[tuple[LoopSnapshot, ...]] | None = None  # those of its `Rewind`s

    def __repr__(self) -> str:
        return f"<LoopSnapshot at tick {self.ticks}>"

    @property
    def ticks(self) -> int:
        """What `Loop.ticks` was."""
        return self._state.ticks


class DeferredSnapshot(LoopSnapshot):
    """A snapshot of a loop whose state is worked out when it is first needed."""

    __slots__ = ("_load", "_ticks")

    def __init__(
        self,
        origin: Start,
        ticks: int,
        load: Callable[[], RunState],
        histories: list[tuple[LoopSnapshot, ...]] | None,
    ) -> None:
        self._origin, self._source, self._histories = origin, None, histories
        self._ticks, self._load = ticks, load

    def __getattr__(self, name: str) -> RunState:
        if name != "_state":
            raise AttributeError(name)
        self._state = self._load()
        return self._state

    @property
    def ticks(self) -> int:
        """What `Loop.ticks` was."""
        return self._ticks


class StateKeeper:
    """Takes, digests and restores one loop's snapshots.

    Attributes:
        phases: The fixed phases, by name.
        start: What the loop was set up with, as `note_start` last saw it.
        started: Whether every `init` has run, even if the loop has closed since.
        snapshot_watchers: Each is called with every snapshot that is taken, by a `Rewind` too.
        interceptors: Each restore and load passes through these. None leaves the loop as it is.
    """

    start: Start

    def __init__(self, world: World, stepper: Stepper, registries: Sequence[Registry]) -> None:
        self.phases: dict[str, PhaseKeeper] = {}
        self.started = False
        self.histories: list[deque[LoopSnapshot]] = []  # the buffer of each `Rewind`
        self.last_restored: LoopSnapshot | None = None
        self.snapshot_watchers: Callbacks[Callable[[LoopSnapshot], object]] = Callbacks()
        self.interceptors: Callbacks[Callable[[LoopSnapshot], LoopSnapshot | None]] = Callbacks()
        self.flow = stepper.flow
        self._world = world
        self._editor = editor_of(world)
        self._stepper = stepper
        self._registries = registries
        self._static: dict[int, object] = {}
        self._view: dict[int, object] = {}

    def note_start(self) -> None:
        """Look at the systems as they are: after every `init`, or to check a save before that."""
        self.phases = {}
        for phase in self._stepper.phases:
            name = phase.registry.tag.__name__
            while name in self.phases:
                name += "'"
            self.phases[name] = PhaseKeeper(name, phase.registry)
        fixed = [each.registry for each in self.phases.values()]
        frames = [holders(each) for each in self._registries if each not in fixed]
        self._view = {id(each): each for systems in frames for each in systems.values()}
        self._static = {
            id(each): each
            for registry in self._registries
            for each in (*attributes(registry.static).values(), *registry.static_data.values())
        }
        self._first_flow = self._stepper.flow.state
        self.start = Start(self._world, self.phases.values(), self._registries)
        self.note_subscribers()

    def note_subscribers(self) -> None:
        """Give places to the subscribers that the game has set up so far."""
        self.start.add(self._editor.subscriptions.set_up(), self.subscribers())

    def close(self) -> None:
        """Let go of all that is kept."""
        self.phases, self.histories, self.last_restored = {}, [], None
        self._static, self._view = {}, {}
        vars(self).pop("start", None)
        self.snapshot_watchers.clear()
        self.interceptors.clear()

    def require_between_steps(self, operation: str) -> None:
        """Raise `LifecycleError` unless the loop has started, and no fixed system is running."""
        if not self.started:
            raise LifecycleError(f"{operation}: the loop is still starting. Call it afterwards.")
        if any(phase.registry.updating for phase in self._stepper.phases):
            raise LifecycleError(
                f"{operation}: a fixed system is running, so the step is half done. Make the call "
                "between updates: from a frame phase, a step hook, or outside the loop."
            )

    def has_obstacles(self) -> bool:
        """Whether a live task stands in the way of a snapshot."""
        return any(phase.obstacles(saving=False) for phase in self.phases.values())

    def subscribers(self) -> list[Attachment]:
        """Return those whose objects are state: not a frame phase's, and not static data."""
        subscriptions = self._editor.subscriptions
        listed = [*subscriptions.set_up(), *(s for s, made in subscriptions.ruled.items() if made)]
        return [each for each in listed if id(holder_of(each)) not in self._static]

    def view_subscribers(self) -> list[Attachment]:
        """Return those that a frame phase made, or whose object is a frame phase's system."""
        live = self._editor.subscriptions.live
        return [each for each in live if each._maker == "view" or self.is_view(holder_of(each))]

    def is_view(self, holder: object) -> bool:
        """Whether a subscriber's object is a frame phase's system, and not also a fixed one."""
        fixed = (each for keeper in self.phases.values() for each in keeper.systems.values())
        return id(holder) in self._view and all(each is not holder for each in fixed)

    # ---- reading

    def snapshot(self, operation: str, previous: LoopSnapshot | None = None) -> LoopSnapshot:
        """Return a snapshot, or raise if a task would be lost."""
        self.require_between_steps(operation)
        for keeper in self.phases.values():
            keeper.require_capturable(operation, saving=False)
        snapshot = self.capture(operation, previous)
        for watcher in self.snapshot_watchers:
            watcher(snapshot)
        return snapshot

    def snapshot_unheard(self) -> LoopSnapshot | None:
        """Return a snapshot that no watcher hears of, or None while a task would be lost."""
        if self.has_obstacles():
            return None
        snapshot = self.capture("Loop.snapshot")
        snapshot._histories = [tuple(each) for each in self.histories]
        return snapshot

    def capture(self, operation: str, previous: LoopSnapshot | None = None) -> LoopSnapshot:
        """Return a snapshot that leaves out any coroutines, and that no watcher hears of."""
        self.note_subscribers()
        roots = [*(each.root() for each in self.phases.values()), _root(self.subscribers())]
        world = take(self._editor, operation, previous._state.world if previous else None, roots)
        return LoopSnapshot(self.around(world), self.start)

    def around(self, world: Snapshot) -> RunState:
        """Return the present state of the run, around a snapshot of its world."""
        stepper = self._stepper
        return RunState(
            world,
            stepper.ticks,
            stepper.clock.reached,
            dict(zip(self.phases, stepper.clock.ends, strict=True)),
            {name: keeper.capture() for name, keeper in self.phases.items()},
            dict(self._editor.subscriptions.ruled),
            stepper.ruled_scale,
            flow=stepper.flow.state,
        )

    def fingerprint(self, operation: str, ignore: Collection[type]) -> tuple[Fingerprint, str]:
        """Return a walk of the state, and its checksum, whose first half covers the world."""
        walk, world = fingerprint(self._editor.storage, operation, ignore)
        ruled = self._editor.subscriptions.ruled
        # A frame phase's system changes itself, so like a Visual it comes back but does not count.
        counted = [
            each
            for each in self.subscribers()
            if each not in ruled
            and id(holder_of(each)) not in self._view
            and not is_inert(holder_of(each))
        ]
        changes = sorted(ruled, key=lambda each: (ruled[each], each.serial))
        roots = [each.counted_root() for each in self.phases.values()]
        roots += [_root(counted), Root([each.call for each in changes], (), "a subscription's {}")]
        if flow := self._stepper.flow.counted(self._stepper.clock.reached):
            roots.append(Root(list(flow.values()), list(flow), "the loop's {}"))
        # A snapshot refuses what cannot be read, but a game that takes none must still be checked.
        return walk, world[:16] + walk.digest(roots, lenient=True)[:16]

    # ---- restoring

    def match(self, names: Iterable[str]) -> dict[str, str]:
        """Return, for each of our phases that has one, the name that it goes by among `names`.

        That is its own, or else that of a tag which it derives from, or else the one in its place.
        """
        listed = list(names)
        matched = {name: name for name in self.phases if name in listed}
        for by_position in (False, True):
            for index, (name, keeper) in enumerate(self.phases.items()):
                fitting = [base.__name__ for base in keeper.registry.tag.__mro__]
                if by_position:
                    fitting = listed[index : index + 1] if len(listed) == len(self.phases) else []
                for other in fitting:
                    if name not in matched and other in listed and other not in matched.values():
                        matched[name] = other
        return matched

    def restore(self, operation: str, snapshot: LoopSnapshot, *, heard: bool = True) -> None:
        """Go back to a snapshot: the one that the interceptors choose, if it is `heard`."""
        self.require_between_steps(operation)
        require_restorable(self._world, operation, self._registries)
        if heard and self._stepper.pilot:  # No error, as a key for quick loading must not end it.
            warnings.warn("An online match cannot go back or load, so it goes on.", stacklevel=3)
            return
        for interceptor in self.interceptors if heard else ():
            if (chosen := interceptor(snapshot)) is None:
                return
            snapshot = chosen
        state, origin = snapshot._state, snapshot._origin
        if origin is not None and origin is not self.start:
            kinds = (table.kind for table in tables_of(state.world))
            self.note_subscribers()
            state = self.adopt(operation, state, Copier(origin.counterparts(self.start, kinds)))
        world = state.world
        if origin is not self.start:
            world = with_tables(world, [*self.start.state.image.tables, *state.tables])
        keepers, stepper = self.phases, self._stepper
        cancel = [keeper.registry.tasks.cancel_all for keeper in keepers.values()]
        restore_for_loop(self._world, world, self._registries, cancel)
        self._editor.subscriptions.go_back_to(state.subscriptions)
        for name, keeper in keepers.items():
            keeper.restore(state.phases.get(name) or PhaseState())
        stepper.ticks = state.ticks
        stepper.clock.go_to(state.reached, [state.ends.get(name) for name in keepers])
        stepper.ruled_scale = state.time_scale
        stepper.flow.go_to(state.flow or self._first_flow)
        if state.sent is not None:
            stepper.sent.clear()
            stepper.sent.extend(state.sent)
        self._restore_histories(snapshot)
        self.last_restored = snapshot
        fixed = [keeper.registry for keeper in keepers.values()]
        for registry in self._registries:
            if registry not in fixed:
                registry.tasks.follow_owners()
                skip_visits(registry, stepper.flow)

    def drop_waiting_events(self) -> None:
        """Forget the events that were sent, and those that frame phases have yet to read."""
        self._stepper.sent.clear()
        fixed = [keeper.registry for keeper in self.phases.values()]
        for registry in self._registries:
            for queue in () if registry in fixed else PhaseKeeper("", registry).queues.values():
                if isinstance(queue, Reader):
                    deque(queue, maxlen=0)

    def adopt(self, operation: str, state: RunState, copier: Copier) -> RunState:
        """Return another loop's state as this one's, with the counterparts of its objects."""
        names = self.match(state.phases)
        phases = {ours: state.phases[theirs] for ours, theirs in names.items()}
        for name, phase in phases.items():
            tasks = self.phases[name].registry.tasks
            copier.memo |= {id(each): each.for_tasks(tasks) for each in phase.delays}
        world = moved(self._editor, state.world, copier)
        tied: list[Any] = [each for each in copier.stranded if not isinstance(each, Delay)]
        tied += [each for each, made in state.subscriptions.items() if made]
        for each in tied:
            raise LifecycleError(
                f"{operation}: the snapshot is of another loop, which made a "
                f"{'subscription' if isinstance(each, Attachment) else type(each).__name__} after "
                "it started. Make that in a system's init, or use on_event or reactive."
            )
        return replace(
            state,
            world=world,
            ends={ours: state.ends[theirs] for ours, theirs in names.items()},
            phases={
                name: replace(
                    phase,
                    batches=dict(
                        zip(phase.batches, copier.values([*phase.batches.values()]), strict=True)
                    ),
                    delays=tuple(copier.values(phase.delays)),
                )
                for name, phase in phases.items()
            },
            subscriptions={
                copier.memo[id(s)]: False for s in state.subscriptions if id(s) in copier.memo
            },
            tables=tables_of(world),
        )

    def _restore_histories(self, snapshot: LoopSnapshot) -> None:
        """Leave each `Rewind` with the past that led to the snapshot."""
        own = snapshot._origin is self.start
        for index, history in enumerate(self.histories):
            if own and snapshot._histories is None:  # a Rewind took it
                while history and history[-1].ticks > snapshot.ticks:
                    history.pop()
            else:
                past = snapshot._histories if own and snapshot._histories else []
                history.clear()
                history.extend(past[index] if index < len(past) else ())
            if not history:
                history.append(self.snapshot("Rewind"))


def _root(subscribers: Sequence[Attachment]) -> Root:
    names = [name_of(each.call) for each in subscribers]
    return Root(list(map(holder_of, subscribers)), names, "the subscriber {}")
