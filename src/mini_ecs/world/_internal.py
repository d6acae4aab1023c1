"""What the library's other packages need from a world, and users do not."""

from collections.abc import Callable, Collection, Iterable, Mapping
from contextlib import AbstractContextManager
from typing import Any, TypeVar

from mini_ecs._errors import LifecycleError
from mini_ecs.world._checks import require_class, require_instance
from mini_ecs.world._collector import Collector
from mini_ecs.world._dispatch import Handler, Subscription
from mini_ecs.world._entity import Bookkeeping, Entity
from mini_ecs.world._world import RestoreListener, World
from mini_ecs.world.state import _checksum, _pending, _restoring, _snapshot
from mini_ecs.world.state._copying import copy_value
from mini_ecs.world.state._difference import difference, parts_of
from mini_ecs.world.state._fingerprint import field_digest, fingerprint
from mini_ecs.world.state._in_place import can_overwrite, overwrite
from mini_ecs.world.state._nature import (
    attribute_names,
    is_service,
    is_service_class,
    is_textual,
    nature,
    per_class,
)
from mini_ecs.world.state._pending import CURRENT, Pending, PendingChanges, Queue
from mini_ecs.world.state._refusal import RefusedValueError, refusal
from mini_ecs.world.state._snapshot import Record, Snapshot, last_id, records, snapshot_of

__all__ = [
    "CURRENT",
    "Bookkeeping",
    "Pending",
    "PendingChanges",
    "Queue",
    "Record",
    "RefusedValueError",
    "RestoreListener",
    "Subscription",
    "add_restore_listener",
    "all_or_nothing",
    "attached",
    "attribute_names",
    "can_overwrite",
    "checksum_with",
    "components_of",
    "copied_components",
    "copy_value",
    "decoration_makers",
    "decoration_rules",
    "difference",
    "event_classes",
    "field_digest",
    "fingerprint",
    "holder_of",
    "is_service",
    "is_service_class",
    "is_textual",
    "last_id",
    "nature",
    "next_entity",
    "on_despawn",
    "overwrite",
    "parts_of",
    "pending",
    "per_class",
    "queue_classes",
    "records",
    "refusal",
    "require_instance",
    "require_restorable",
    "restore_for_loop",
    "set_pending",
    "snapshot_of",
    "state_checksum",
    "take_snapshot",
    "view",
]

A = TypeVar("A")


def attached(world: World, make: Callable[[World], A]) -> A:
    """Return the world's one `make(world)`, such as an index. It is not part of the state."""
    if make not in world._attached:
        world._attached[make] = make(world)
    made: A = world._attached[make]
    return made


def components_of(world: World, kind: type[A]) -> Mapping[Entity, A]:
    """Return a live view of one class's components, less those of entities made in bulk."""
    return world._storage.graph.store(kind)


def add_restore_listener(world: World, listener: RestoreListener) -> None:
    """Have `restore` consult and tell `listener`, for as long as something else keeps it alive."""
    world._restore_listeners[id(listener)] = listener


def on_despawn(world: World, entity: Entity, callback: Callable[[], object]) -> Subscription:
    """Call `callback` once the entity is despawned. A restore forgets it, uncalled."""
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


def view(world: World) -> Snapshot:
    """Return a snapshot that holds the world's own components, to be read before they change."""
    return _snapshot.view(world._editor)


def decoration_makers(world: World) -> dict[tuple[type, type], Callable[[Any], object]]:
    """Return the function of each `decorate` call, by its two classes."""
    return dict(world._editor.decorations.rules)


def decoration_rules(world: World) -> list[tuple[type, type]]:
    """Return the two classes of each `decorate` call."""
    return list(world._editor.decorations.rules)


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
    queues: Iterable[Queue],
    memo: dict[int, object] | None = None,
) -> None:
    """Restore a world for a loop, which looks after its `own` registries and its `queues`."""
    others = [each.world_restored for each in world._restore_listeners.values() if each not in own]
    skip = [queue._log for queue in queues if isinstance(queue, Collector)]
    cancel = [*cancel_tasks, *others]
    _restoring.restore(
        world._editor, world._events, snapshot, cancel, for_loop=True, skip=skip, memo=memo
    )


def take_snapshot(
    world: World, previous: Snapshot | None, memo: dict[int, object] | None = None
) -> Snapshot:
    """Like `World.snapshot`, but it shares with `previous` what has not changed."""
    return _snapshot.take(world._editor, previous, memo)


def state_checksum(world: World, operation: str, ignore: Collection[type]) -> str:
    """Return the world's part of a loop's checksum."""
    kinds = {require_class(operation, kind) for kind in ignore}
    return _checksum.state_checksum(world._storage, kinds)


def checksum_with(world: World, ignore: Collection[type], text_of: Callable[[object], str]) -> str:
    """Like `World.checksum`, with another text for each component. `Visual` ones count too."""
    return _checksum.checksum_with(world._storage, ignore, text_of)


def next_entity(world: World) -> Entity:
    """Return the id that the next spawn will get."""
    return Entity(world._storage.last_id + 1)


def holder_of(world: World, value: object) -> Entity | None:
    """Return the entity that holds this very object as a component, if one does."""
    store = world._storage.stores.get(type(value), {})
    return next((entity for entity, component in store.items() if component is value), None)


def copied_components(world: World, memo: Mapping[int, object]) -> list[tuple[object, Entity]]:
    """Return the copies in a `copy_value` memo that are of components, with their entities."""
    stores = world._storage.stores
    return [
        (memo[id(component)], entity)
        for kind in dict.fromkeys(map(type, memo.values()))
        for entity, component in stores.get(kind, {}).items()
        if id(component) in memo
    ]


def pending(world: World, queue: Queue) -> Pending:
    """Return what a reader or a collector holds. The events and components are not copies."""
    return _pending.pending(world._editor, queue)


def set_pending(world: World, queue: Queue, content: Pending | None) -> None:
    """Make a reader or a collector hold `content`. With None, it is as if new."""
    _pending.set_pending(world._editor, queue, content)


def queue_classes(world: World, queue: Queue) -> tuple[type, ...]:
    """Return the classes of a reader's events, or of the components in a collector's rows."""
    if not isinstance(queue, Collector):
        return queue._kinds
    selection = _pending.selection_of(world._editor, queue)
    return tuple(term.kind for term in selection.terms if term.kind) if selection else ()


def event_classes(world: World) -> list[type]:
    """Return the classes that anything has listened for."""
    return world._events.classes()
