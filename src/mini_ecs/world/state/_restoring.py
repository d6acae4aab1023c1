"""Putting a snapshot back into the same objects, and telling what listens to the world."""

from collections.abc import Callable, Iterable, Sequence
from itertools import compress
from operator import is_not
from typing import Any

from mini_ecs.state import Copier, Rows
from mini_ecs.world._collector import ChangeLog, Collector
from mini_ecs.world._decorations import made
from mini_ecs.world._editor import Editor
from mini_ecs.world._entity import Entity
from mini_ecs.world._events import EventBus
from mini_ecs.world._selection import Selection
from mini_ecs.world._shapes import Shape
from mini_ecs.world._storage import Storage
from mini_ecs.world.state._snapshot import Contents, Snapshot, entries, moved


def restore(
    editor: Editor,
    events: EventBus,
    snapshot: Snapshot,
    cancel_tasks: Iterable[Callable[[], object]],
    *,
    for_loop: bool = False,
) -> None:
    """Put the world's state back, with that of any further roots of the snapshot.

    A collector that is no part of the snapshot hears what went and what came. Under a loop's
    restore it hears the rest as changed, and under a world's it starts afresh.
    """
    if snapshot._contents.graph is not editor.graph:
        snapshot = moved(editor, snapshot, Copier())
    contents, storage = snapshot._contents, editor.storage
    editor.dispatcher.queue.clear()  # left over if Ctrl+C stopped a handler
    try:
        # Tasks end first, so that their `finally` blocks cannot alter the restored state.
        for cancel in cancel_tasks:
            cancel()
    finally:
        tables = (table for table in contents.image.tables if table.kind is Collector)
        restored = {collector._log for table in tables for collector in table.objects}
        logs = [
            (log, each.selection, log.known_rows(storage.matches(each.selection)))
            for each in editor.graph.registrations
            if isinstance(log := each.listener(), ChangeLog) and log.active and log not in restored
        ]
        editor.half_done = True
        events.empty_readers()
        _put_entities(storage, contents)
        _unpack_what_is_heard(editor)
        contents.image.restore()
        editor.half_done = False
        try:
            _decorate(editor, contents)
        finally:
            for listener in editor.listeners(editor.graph.registrations):
                if not (isinstance(listener, ChangeLog) and listener in restored):
                    listener.restart()
            for log, selection, known in logs:
                log.compare(known, storage.matches(selection), rest_changed=for_loop)
        for catch_up in editor.after_restore:
            catch_up()
        editor.dispatcher.drain()  # the errors of index keys, if any


def _put_entities(storage: Storage, contents: Contents) -> None:
    """Give each entity the very components that it had. Only those that differ are touched."""
    shapes, stores = storage.shapes, storage.stores
    entities, _ = entries(contents.shapes)
    targets: dict[Entity, Shape | None] = _differing(shapes, contents.shapes)
    if len(shapes) > len(entities) - sum(entity not in shapes for entity in targets):
        targets |= dict.fromkeys(shapes.keys() - entities)
    arrivals = {kind: _differing(stores[kind], rows) for kind, rows in contents.stores.items()}
    # One that was in bulk, and has been given objects since, keeps them.
    surplus = [entity for entity, shape in targets.items() if shape is None]
    for table in contents.tables:
        for entity, kinds, shared in table.bulk_among(surplus):
            shape = targets[entity] = storage.graph.shape(kinds)
            handles = (stores[kind].get(entity) or kind._blank() for kind in shape.packed)
            for component in (*shared, *handles):
                arrivals.setdefault(type(component), {})[entity] = component
    for replaced in arrivals.values():
        targets |= {entity: shapes[entity] for entity in replaced if entity not in targets}

    for entity, target in targets.items():
        if entity in shapes:
            _leave(storage, entity, target)
    for kind, replaced in arrivals.items():
        stores[kind].update(replaced)
    present = {entity: shape for entity, shape in targets.items() if shape is not None}
    shapes.update(present)
    if contents.tables or storage.columns is not None:
        from mini_ecs.world.state._packed_rows import put_tables  # imports numpy

        put_tables(storage, contents.tables, present, surplus)
    for entity, shape in present.items():
        for cache in shape.caches:
            cache.enter(entity)
    _put_owners(
        storage, dict(zip(*entries(contents.owners), strict=True)), targets.keys() - present
    )
    storage.last_id = contents.last_id


def _differing(now: dict[Entity, Any], rows: Rows) -> dict[Entity, Any]:
    """Return the entries of a snapshot that are not the very same in `now`."""
    entities, values = entries(rows)
    if not any(differs := list(map(is_not, map(now.get, entities), values))):
        return {}
    return dict(zip(compress(entities, differs), compress(values, differs), strict=True))


def _leave(storage: Storage, entity: Entity, target: Shape | None) -> None:
    """Take an entity out of its queries, and out of all that `target` does not have."""
    shape = storage.shapes.pop(entity) if target is None else storage.shapes[entity]
    if shape.packed:
        storage.packed().release(entity)
    for kind in shape.order if target is None else shape.kinds - target.kinds:
        del storage.stores[kind][entity]
    for cache in shape.caches:
        cache.exit(entity)


def _put_owners(storage: Storage, wanted: dict[Entity, Entity], gone: Iterable[Entity]) -> None:
    ownership = storage.ownership
    if (owners := ownership.owners()) != wanted:
        for entity, _ in owners.items() ^ wanted.items():
            ownership.set_owner(entity, wanted.get(entity))
    for entity in gone:
        ownership.release((entity,))


def _unpack_what_is_heard(editor: Editor) -> None:
    """Give objects to the bulk entities that a listener or an unfinished loop must see."""
    storage, graph = editor.storage, editor.graph
    if storage.columns is not None and storage.columns.bulk_count():
        for cache in graph.caches:
            cache.expire()
        heard = [each.selection for each in graph.registrations]
        heard += [cache.selection for cache in graph.caches if cache.watched]
        for selection in heard:
            storage.unpack(selection)


def _decorate(editor: Editor, contents: Contents) -> None:
    """Add the extras of the rules that came after the snapshot. No handler hears of them."""
    storage, decorations = editor.storage, editor.decorations
    for (kind, extra), make in list(decorations.rules.items()):
        if (kind, extra) in contents.decorated:
            continue
        lacking = Selection((), frozenset({kind}), frozenset({extra}))
        storage.unpack(lacking)
        for entity in sorted(storage.matches(lacking)):
            if (entity, extra) not in contents.undecorated and entity in storage.stores[kind]:
                added: Sequence[object] = [made(kind, extra, make, storage.stores[kind][entity])]
                shape = storage.shapes[entity]
                extras = decorations.extras(shape.kinds | {extra}, added)
                added = [
                    *added,
                    *(e for e in extras if (entity, type(e)) not in contents.undecorated),
                ]
                target = editor.grown("restore", shape, added, entity)
                storage.cross(entity, editor.graph.edge(shape, target), added, ())
