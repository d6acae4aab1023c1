"""What the library's other packages need from `loop`, and users do not."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from enum import Enum

from mini_ecs.loop._callbacks import Callbacks
from mini_ecs.loop._feed import InputFeed, report_unbound, view_of
from mini_ecs.loop._loop import Loop, State
from mini_ecs.loop._matching import match_systems
from mini_ecs.loop._phase import DEFAULT_PHASES, MAX_HZ, check_phases, with_statics
from mini_ecs.loop._scenes import SceneStack
from mini_ecs.loop._start import Start
from mini_ecs.loop._state import DeferredSnapshot, LoopSnapshot, RunState, StateKeeper
from mini_ecs.loop._stepper import step_closers
from mini_ecs.systems import _internal as systems
from mini_ecs.world import Reader, Snapshot, Subscription
from mini_ecs.world._internal import event_classes as world_event_classes

__all__ = [
    "DEFAULT_PHASES",
    "MAX_HZ",
    "DeferredSnapshot",
    "RunState",
    "Start",
    "State",
    "StateKeeper",
    "active_feed",
    "aim_was_read",
    "between_steps",
    "capture_for_save",
    "check_phases",
    "drop_waiting_events",
    "event_classes",
    "has_started",
    "held_actions",
    "histories_of",
    "in_step",
    "input_checkpoint",
    "intercept_restores",
    "keeper_of",
    "last_restored",
    "lifecycle",
    "match_systems",
    "max_frame_time",
    "private_restore",
    "private_snapshot",
    "replace_static",
    "report_unbound",
    "require_fixed",
    "snapshot_from",
    "source_of",
    "state_of",
    "static_values",
    "step_closers",
    "steps_begun",
    "view_of",
    "watch_frames",
    "watch_phases",
    "watch_snapshots",
    "watch_stepping",
    "watch_steps",
    "with_statics",
]

Histories = list[tuple[LoopSnapshot, ...]]


def lifecycle(loop: Loop | SceneStack) -> State:
    """Return whether it is new, idle, busy or closed."""
    return loop._state


def has_started(loop: Loop) -> bool:
    """Whether every `init` of the loop has run, even if it has closed since."""
    return loop._keeper.started


def max_frame_time(loop: Loop) -> float:
    """Return the seconds to which the loop cuts a long frame."""
    return loop._max_frame_time


def static_values(loop: Loop) -> Iterator[object]:
    """Yield, phase by phase, each field of the tag's instance and each value of `set_data`."""
    return systems.static_values(loop.scope)


def replace_static(loop: Loop, old: object, new: object) -> None:
    """Put `new` wherever the static data holds `old`, as when the tuning is reloaded."""
    systems.replace_static(loop.scope, old, new)


# ---- following a run, as recorders and tools do


def steps_begun(loop: Loop) -> int:
    """Count the steps of every fixed phase, those that raised too. No restore turns it back."""
    return loop._stepper.steps_begun


def in_step(loop: Loop) -> bool:
    """Whether a fixed step, or one of its `before_step` or `after_step` hooks, is running."""
    return loop._stepper.in_step


def aim_was_read(loop: Loop) -> bool:
    """Whether any fixed system has ever read `ctx.input.aim`, or a hook `loop.step_input`."""
    inputs = (phase.registry.ctx.input for phase in loop._fixed)
    return loop._stepper.step_input_was_read or any(map(systems.aim_was_read, inputs))


def require_fixed(loop: Loop, operation: str) -> None:
    """Raise `LifecycleError` unless the loop has a fixed phase."""
    loop._require_fixed(operation)


def watch_steps(loop: Loop, callback: Callable[[], object]) -> Subscription:
    """Like `Loop.after_step`, but after all of those, which may still change the state."""
    loop._require_fixed("Loop.after_step")
    return loop._stepper.watchers.add("watch_steps", callback)


def between_steps(loop: Loop, callback: Callable[[], object]) -> Subscription:
    """Call `callback` when a step of any fixed phase is due, before its phase is chosen."""
    return loop._stepper.between_steps.add("between_steps", callback)


def watch_phases(loop: Loop, callback: Callable[[int], object]) -> Subscription:
    """Call `callback` after a step of any fixed phase and its hooks, with the phase's index."""
    return loop._stepper.phase_watchers.add("watch_phases", callback)


def watch_stepping(loop: Loop, callback: Callable[[], object]) -> Subscription:
    """Call `callback` once before a frame's fixed steps, and once after them."""
    return loop._stepper.run_watchers.add("watch_stepping", callback)


def watch_frames(loop: Loop, callback: Callable[[bool], object]) -> Subscription:
    """Call `callback(True)` as `advance` or `step` begins, and `callback(False)` as it ends."""
    return loop._frame_watchers.add("watch_frames", callback)


def watch_snapshots(loop: Loop, callback: Callable[[LoopSnapshot], object]) -> Subscription:
    """Call `callback` with each snapshot that is taken, by a `Rewind` too."""
    return loop._keeper.snapshot_watchers.add("watch_snapshots", callback)


def intercept_restores(
    loop: Loop, callback: Callable[[LoopSnapshot], LoopSnapshot | None]
) -> Subscription:
    """Pass each restore and load through `callback`. None leaves the loop as it is."""
    return loop._keeper.interceptors.add("intercept_restores", callback)


def last_restored(loop: Loop) -> LoopSnapshot | None:
    """Return the snapshot that the loop last went back to."""
    return loop._keeper.last_restored


def input_checkpoint(loop: Loop) -> Callable[[], None]:
    """Return a function that puts the live input back as it is now, so as to give it again."""
    sent, put_back = list(loop._stepper.sent), loop._feed._checkpoint()

    def give_again() -> None:
        put_back()
        loop._stepper.sent.clear()
        loop._stepper.sent.extend(sent)

    return give_again


def active_feed(feed: InputFeed) -> InputFeed:
    """Return the feed that input reaches now: `feed`, or the top scene's if it is a stack's."""
    return feed._active()


def held_actions(feed: InputFeed) -> list[Enum]:
    """Return the actions that are down."""
    return list(feed._held)


# ---- the state as plain parts, for saves and tools


def event_classes(loop: Loop) -> list[type]:
    """Return the classes of the events that anything in the loop's world has listened for."""
    return world_event_classes(loop.world)


def state_of(snapshot: LoopSnapshot) -> RunState:
    """Return a snapshot's parts. They are its own: do not change them."""
    return snapshot._state


def source_of(snapshot: LoopSnapshot) -> str | None:
    """Return the text of the save that a snapshot was read from, if it was."""
    return snapshot._source


def snapshot_from(state: RunState, source: str | None = None) -> LoopSnapshot:
    """Return a snapshot of a state that was built for a loop. What it lacks is as at the start."""
    return LoopSnapshot(state, None, source)


def keeper_of(loop: Loop) -> StateKeeper:
    """Return what knows the loop's state. Before the loop starts, it looks at the schedule anew."""
    if loop._state is State.NEW:
        loop._keeper.note_start()
    return loop._keeper


def capture_for_save(loop: Loop, operation: str, world: Snapshot) -> RunState:
    """Return the state around `world`, or raise `LifecycleError` if a task would be lost."""
    loop._state.require(operation, State.IDLE, State.BUSY)
    keeper = loop._keeper
    keeper.require_between_steps(operation)
    for phase in keeper.phases.values():
        phase.require_capturable(operation, saving=True)
    return replace(keeper.around(world), sent=tuple(loop._stepper.sent))


def private_snapshot(loop: Loop) -> LoopSnapshot | None:
    """Return a snapshot that no watcher hears of, or None while a task would be lost."""
    keeper = loop._keeper
    if keeper.has_obstacles():
        return None
    snapshot = keeper.capture("Loop.snapshot")
    snapshot._histories = [tuple(each) for each in keeper.histories]
    return snapshot


def private_restore(loop: Loop, snapshot: LoopSnapshot) -> None:
    """Restore a snapshot, and let no interceptor hear of it."""
    keeper = loop._keeper
    interceptors, keeper.interceptors = keeper.interceptors, Callbacks()
    try:
        with loop.scope:
            loop.restore(snapshot)
    finally:
        keeper.interceptors = interceptors


def histories_of(snapshot: LoopSnapshot) -> Histories | None:
    """Return what each `Rewind` held at a snapshot, or None if a `Rewind` took it."""
    return snapshot._histories


def drop_waiting_events(loop: Loop) -> None:
    """Forget the events that were sent, and those that frame phases have yet to read."""
    loop._stepper.sent.clear()
    for phase in loop._running:
        for queue in () if phase.dt else systems.PhaseKeeper("", phase.registry).queues.values():
            for _ in queue if isinstance(queue, Reader) else ():
                pass
