"""What the library's other packages need from a world, and users do not."""

# mypy: implicit-reexport

from collections import deque
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from contextlib import AbstractContextManager
from typing import Any, TypeVar

from mini_ecs._errors import LifecycleError
from mini_ecs.world._checks import require_handler, require_handles, require_instance
from mini_ecs.world._collector import ChangeLog, Collector, PendingChanges
from mini_ecs.world._dispatch import Handler, Subscription
from mini_ecs.world._editor import Editor
from mini_ecs.world._entity import Bookkeeping, Disabled, Entity
from mini_ecs.world._events import EventBus, Reader, classes_of_events
from mini_ecs.world._query import Query
from mini_ecs.world._renumbering import hints_in, is_an_id
from mini_ecs.world._selection import Selection
from mini_ecs.world._subscriptions import Attachment
from mini_ecs.world._world import RestoreListener, World
from mini_ecs.world.packed._chunk import Chunk, gathered_chunks
from mini_ecs.world.state import _restoring, _snapshot
from mini_ecs.world.state._checksum import explain, fingerprint
from mini_ecs.world.state._snapshot import (
    Record,
    Snapshot,
    moved,
    records_in,
    snapshot_of,
    tables_of,
    take,
    with_tables,
)

A = TypeVar("A")
Queue = Reader[Any] | Collector[Any]


def editor_of(world: World) -> Editor:
    """Return what the functions that take, move and read snapshots work on."""
    return world._editor


def events_of(world: World) -> EventBus:
    """Return what delivers the world's events."""
    return world._events


def onlookers(
    world: World, snapshot: Snapshot
) -> tuple[list[deque[Any]], dict[ChangeLog, Selection]]:
    """Return what is behind the readers and the collectors that a snapshot does not hold."""
    tables = tables_of(snapshot)
    held = {id(each._unread) for t in tables if t.kind is Reader for each in t.objects}
    held |= {id(each._log) for t in tables if t.kind is Collector for each in t.objects}
    return [queue for queue in world._events.queues() if id(queue) not in held], {
        log: each.selection
        for each in world._editor.graph.registrations
        if isinstance(log := each.listener(), ChangeLog) and id(log) not in held
    }


def attached(world: World, make: Callable[[World], A]) -> A:
    """Return the world's one `make(world)`, such as an index. It is not part of the state."""
    if make not in world._attached:
        world._attached[make] = make(world)
    made: A = world._attached[make]
    return made


def components_of(world: World, kind: type[A]) -> Mapping[Entity, A]:
    """Return a live view of one class's components, less those of entities made in bulk."""
    return world._storage.graph.store(kind)


def holds_any(world: World, *kinds: type) -> bool:
    """Whether some entity has one of these classes, less those of entities made in bulk."""
    return any(map(world._storage.stores.get, kinds))


def revision_of(query: Query[Any]) -> int:
    """Return a number that differs whenever the query's rows do, to tell when a copy is stale."""
    query._storage.unpack(query._selection)
    return query._matches().revision()


def gathered(query: Query[Any]) -> Iterator[Chunk]:
    """Like `Query.chunks`, but a `Visual` splits none, so a column may be a copy until assigned."""
    return gathered_chunks(query._queries.editor, query._selection)


def add_restore_listener(world: World, listener: RestoreListener) -> None:
    """Have `restore` consult and tell `listener`, for as long as something else keeps it alive."""
    world._restore_listeners[id(listener)] = listener


def on_despawn(world: World, entity: Entity, callback: Callable[[], object]) -> Subscription:
    """Call `callback` once the entity is despawned, but not if a restore takes it away."""
    world._storage.require("owner", entity)
    handler = Handler(callback)
    handlers = world._storage.ownership.awaiting(entity)
    handlers[handler] = None

    def cancel() -> None:
        handler.active = False
        del handlers[handler]

    return Subscription(cancel)


def all_or_nothing(world: World) -> AbstractContextManager[None]:
    """Spawn several entities as one change: handlers wait, and an error despawns them all."""
    return world._editor.all_or_nothing()


def records(world: World) -> list[Record]:
    """Return the entities in spawn order, with their very components: do not change those."""
    return _snapshot.records(world._storage)


def decoration_makers(world: World) -> dict[tuple[type, type], Callable[[Any], object]]:
    """Return the function of each `decorate` call, by its two classes."""
    return dict(world._editor.decorations.rules)


def require_restorable(world: World, operation: str, own: Collection[object]) -> None:
    """Raise `LifecycleError` while a handler, or a registry that is not in `own`, is running."""
    others = (each for each in world._restore_listeners.values() if each not in own)
    if world._editor.dispatcher.busy or any(each.updating for each in others):
        raise LifecycleError(
            f"{operation}: a handler, or a system of another loop, is running. Make the call "
            "between updates."
        )


def restore_for_loop(
    world: World,
    snapshot: Snapshot,
    own: Collection[object],
    cancel_tasks: Iterable[Callable[[], object]],
) -> None:
    """Restore a world for a loop, which looks after its `own` registries."""
    others = [each.world_restored for each in world._restore_listeners.values() if each not in own]
    cancel = [*cancel_tasks, *others]
    _restoring.restore(world._editor, world._events, snapshot, cancel, for_loop=True)


def next_entity(world: World) -> Entity:
    """Return the id that the next spawn will get."""
    return Entity(world._storage.last_id + 1)


def queue_classes(queue: Queue) -> tuple[type, ...]:
    """Return the classes of a reader's events, or of the components in a collector's rows."""
    if isinstance(queue, Reader):
        return queue._kinds
    return tuple(term.kind for term in queue._rows.selection.terms if term.kind)


def tap_events(world: World, tap: Callable[[object], object], kinds: tuple[type, ...]) -> None:
    """Have the world's scripts told of each event as it is emitted. They listen for `kinds`."""
    world._events.tap = tap
    world._events.tapped.update(dict.fromkeys(kinds))


def event_classes(world: World) -> list[type]:
    """Return the classes that anything has listened for."""
    return world._events.classes()
