"""What the library's other packages need from `loop`, and users do not."""

# mypy: implicit-reexport

from collections.abc import Callable
from dataclasses import replace
from enum import Enum

from mini_ecs.loop._automatic import automatic
from mini_ecs.loop._edits import Edit, Field, edit_watchers, is_number, parts
from mini_ecs.loop._feed import InputFeed, new_boxes, report_unbound, view_of
from mini_ecs.loop._flow import REQUESTS, FlowState, kind_name, latest
from mini_ecs.loop._loop import Loop, State
from mini_ecs.loop._matching import match_systems
from mini_ecs.loop._phase import DEFAULT_PHASES, MAX_HZ, check_phases, with_statics
from mini_ecs.loop._scenes import SceneStack
from mini_ecs.loop._start import holder_of
from mini_ecs.loop._state import DeferredSnapshot, LoopSnapshot, RunState, StateKeeper
from mini_ecs.loop._stepper import Sent, Stepper, seen_before, step_closers
from mini_ecs.loop.guards._frames import FRAME_REMEDY, Reading
from mini_ecs.loop.guards._guard import Guard
from mini_ecs.world import Snapshot, World
from mini_ecs.world._internal import event_classes as classes_heard


def stepper_of(loop: Loop) -> Stepper:
    """Return what runs the loop's fixed steps, with the hooks that recorders and tools follow."""
    return loop._stepper


def keeper_of(loop: Loop) -> StateKeeper:
    """Return what takes and restores the loop's snapshots."""
    return loop._keeper


def guard_of(loop: Loop) -> Guard:
    """Return what warns of systems that would keep the loop from repeating exactly."""
    return loop._guard


def lifecycle(loop: Loop | SceneStack) -> State:
    """Return whether it is new, idle, busy or closed."""
    return loop._state


def is_overlay(scenes: SceneStack, loop: Loop) -> bool:
    """Return whether another scene is drawn beneath this one."""
    return any(entry.overlay and entry.loop is loop for entry in scenes._entries[1:])


def max_frame_time(loop: Loop) -> float:
    """Return the seconds to which the loop cuts a long frame."""
    return loop._max_frame_time


def require_fixed(loop: Loop, operation: str) -> None:
    """Raise `LifecycleError` unless the loop has a fixed phase."""
    loop._require_fixed(operation)


def run_as_frame(loop: Loop, operation: str, work: Callable[[], None]) -> None:
    """Do `work` as a part of the loop's frame or, between frames, as a call of its own."""
    if loop._state is State.BUSY:
        work()
    else:
        loop._run(operation, work)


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
    """Return the actions that player 1 has down."""
    return [action for player, action in feed._held if player == 1]


# ---- the state as plain parts, for saves and tools


def event_classes(world: World) -> list[type]:
    """Return the classes of the events that can be sent: those heard in a world, and a loop's."""
    return [*classes_heard(world), *REQUESTS]


def state_of(snapshot: LoopSnapshot) -> RunState:
    """Return a snapshot's parts. They are its own: do not change them."""
    return snapshot._state


def source_of(snapshot: LoopSnapshot) -> str | None:
    """Return the text of the save that a snapshot was read from, if it was."""
    return snapshot._source


def snapshot_from(state: RunState, source: str | None = None) -> LoopSnapshot:
    """Return a snapshot of a state that was built for a loop. What it lacks is as at the start."""
    return LoopSnapshot(state, None, source)


def capture_for_save(loop: Loop, operation: str, world: Snapshot) -> RunState:
    """Return the state around `world`, or raise `LifecycleError` if a task would be lost."""
    loop._state.require(operation, State.IDLE, State.BUSY)
    keeper = loop._keeper
    keeper.require_between_steps(operation)
    loop._guard.arm()
    for phase in keeper.phases.values():
        phase.require_capturable(operation, saving=True)
    return replace(keeper.around(world), sent=tuple(loop._stepper.sent))


def histories_of(snapshot: LoopSnapshot) -> list[tuple[LoopSnapshot, ...]] | None:
    """Return what each `Rewind` held at a snapshot, or None if a `Rewind` took it."""
    return snapshot._histories


def restore_unheard(loop: Loop, snapshot: LoopSnapshot) -> None:
    """Restore a snapshot, and let no interceptor hear of it."""
    with loop.scope:
        loop._keeper.restore("Loop.restore", snapshot, heard=False)
