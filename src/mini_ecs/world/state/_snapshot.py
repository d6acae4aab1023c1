"""Snapshots: a world's whole state, set aside to be put back any number of times."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, NamedTuple

from mini_ecs.world._decorations import Pair, made
from mini_ecs.world._editor import Editor
from mini_ecs.world._entity import Entity, Unique
from mini_ecs.world._shapes import Shape
from mini_ecs.world.packed._fields import Packed
from mini_ecs.world.state._copying import Memo
from mini_ecs.world.state._deltas import Column
from mini_ecs.world.state._listing import ByEntity, Listing, rows_of

if TYPE_CHECKING:
    from mini_ecs.world.state._packed_rows import PackedRows


class Record(NamedTuple):
    """One entity of a snapshot."""

    entity: Entity
    owner: Entity | None
    components: tuple[object, ...]


class _Contents(NamedTuple):
    last_id: int
    listing: Listing  # every entity but the bulk ones
    owners: ByEntity
    tables: tuple["PackedRows", ...] = ()  # if there are none, the listing has the packed values
    decorated: frozenset[Pair] = frozenset()  # the rules that have been applied
    undecorated: frozenset[tuple[Entity, type]] = frozenset()  # extras that no rule is to add


class Snapshot:
    """The state of a world at one moment, for `World.restore`. Later changes do not reach it."""

    __slots__ = ("_contents",)

    def __init__(self, contents: _Contents) -> None:
        self._contents = contents


def take(editor: Editor, previous: Snapshot | None = None, memo: Memo | None = None) -> Snapshot:
    """A snapshot of the world.

    With `previous`, the two share what has not changed. Both stay valid, and either can be dropped.
    With `memo`, its components hold the copies that have already been made with that.
    """
    contents = _read(editor, {} if memo is None else memo)
    if previous is not None:
        old = previous._contents
        old_tables = {rows.kinds: rows for rows in old.tables}
        contents = contents._replace(
            listing=contents.listing.following(old.listing),
            owners=contents.owners.following(old.owners),
            tables=tuple(rows.following(old_tables.get(rows.kinds)) for rows in contents.tables),
        )
    return Snapshot(contents)


def view(editor: Editor) -> Snapshot:
    """A snapshot that holds the world's own components, to be read before they change."""
    return Snapshot(_read(editor, None))


def prepare(editor: Editor, snapshot: Snapshot, memo: Memo | None = None) -> Snapshot:
    """A copy for `install` to use up. This is the part that runs users' code, and so may fail."""
    contents = snapshot._contents
    memo = {} if memo is None else memo
    tables = tuple(rows.fresh(memo) for rows in contents.tables)
    contents.owners.make_whole()
    contents = contents._replace(listing=contents.listing.fresh(memo), tables=tables)
    if unapplied := [pair for pair in editor.decorations.rules if pair not in contents.decorated]:
        excluded: dict[Entity, set[type]] = {}
        for entity, extra in contents.undecorated:
            excluded.setdefault(entity, set()).add(extra)
        listing = Listing.holding(
            (entity, _decorated(editor, unapplied, components, excluded.get(entity, ())))
            for entity, components in _rows(contents)
        )
        contents = contents._replace(listing=listing, tables=())
    return Snapshot(contents)


def install(editor: Editor, snapshot: Snapshot) -> None:
    """Replace the world's state with a snapshot from `prepare`."""
    storage, graph, contents = editor.storage, editor.graph, snapshot._contents
    storage.wipe()
    storage.last_id = contents.last_id
    entities, kinds = contents.listing.kinds.ids.values(), contents.listing.kinds.objects()
    shape_of = {held: graph.shape(held) for held in dict.fromkeys(kinds)}
    storage.shapes.update(zip(entities, map(shape_of.__getitem__, kinds), strict=True))
    for kind, held in contents.listing.components.items():
        storage.stores[kind].update(held.items())
    for shape, members in _by_shape(storage.shapes, list(shape_of.values())).items():
        if shape.packed and contents.tables:
            continue  # these enter their queries when their rows are unpacked
        for entity in members if shape.packed else ():
            storage.packed().insert(entity, shape)
        for cache in shape.caches:
            cache.enter_many(members)
    for rows in contents.tables:
        heard = graph.shape(rows.kinds).registrations or editor.watchers
        rows.install(storage, keep_bulk=not heard)
    for cache in graph.caches:
        if cache.watched:  # an unfinished loop may have listed entities that are bulk again
            storage.unpack(cache.selection)
    for entity, owner in contents.owners.items():
        storage.ownership.set_owner(entity, owner)
    for listener in editor.listeners(graph.registrations):
        listener.restart()
    editor.dispatcher.drain()  # the errors of index keys, if any


def records(snapshot: Snapshot) -> list[Record]:
    """The snapshot's entities in spawn order. It may keep the components: do not change them."""
    owners = dict(snapshot._contents.owners.items())
    return [Record(e, owners.get(e), components) for e, components in _rows(snapshot._contents)]


def last_id(snapshot: Snapshot) -> int:
    """The highest id that the world had given out."""
    return snapshot._contents.last_id


def snapshot_of(
    last_id: int, records: Iterable[Record], undecorated: Collection[tuple[Entity, type]] = ()
) -> Snapshot:
    """A snapshot that takes these components as its own. A ValueError says what cannot be.

    A restore applies the world's decorations, but for each entity and extra class in `undecorated`.
    """
    rows: dict[Entity, Sequence[object]] = {}
    owners = {}
    if not 0 <= last_id < 2**62:
        raise ValueError(f"the id counter is {last_id}, outside 0 to 2**62")
    for entity, owner, components in records:
        if not 0 < entity <= last_id:
            raise ValueError(f"entity {entity} is outside 1 to the id counter, {last_id}")
        if entity in rows or len(set(map(type, components))) < len(components):
            raise ValueError(f"entity {entity}, or one of its components, is listed twice")
        rows[entity] = components
        if owner is not None:
            owners[entity] = owner
    listing = Listing.holding(rows.items())
    for kind, held in listing.components.items():
        if issubclass(kind, Unique) and len(ids := held.ids.values()) > 1:
            raise ValueError(f"entities {ids[0]} and {ids[1]} hold the unique {kind.__name__}")
    _require_trees(owners, rows.keys())
    contents = _Contents(last_id, listing, ByEntity.of(owners), undecorated=frozenset(undecorated))
    return Snapshot(contents)


def _require_trees(owners: dict[Entity, Entity], entities: Iterable[Entity]) -> None:
    rooted = set(entities) - owners.keys()
    for entity in owners:
        path = set()
        while entity not in rooted:
            if entity in path:
                raise ValueError(f"entity {entity} owns itself, directly or through others")
            if entity not in owners:
                raise ValueError(f"entity {entity} is named as an owner, but is not listed")
            path.add(entity)
            entity = owners[entity]
        rooted |= path


def _read(editor: Editor, memo: Memo | None) -> _Contents:
    """The world's state, whose components are copied if there is a `memo`."""
    storage = editor.storage
    tables: tuple[PackedRows, ...] = ()
    if storage.columns is not None:
        from mini_ecs.world.state._packed_rows import read_table  # imports numpy

        tables = tuple(read_table(table) for table in storage.columns.tables.values() if len(table))
    shapes = storage.shapes
    kinds = ByEntity(Column(tuple(shapes)), Column([shape.kinds for shape in shapes.values()]))
    stores = {k: s for k, s in storage.stores.items() if s and not issubclass(k, Packed)}
    if memo is None:
        listing = Listing(kinds, {kind: ByEntity.of(store) for kind, store in stores.items()})
    else:
        tables = tuple(rows.fresh(memo) for rows in tables)
        listing = Listing.copying(kinds, stores, memo)
    owners = ByEntity.of(storage.ownership.owners())
    return _Contents(storage.last_id, listing, owners, tables, frozenset(editor.decorations.rules))


def _by_shape(shapes: Mapping[Entity, Shape], distinct: list[Shape]) -> dict[Shape, list[Entity]]:
    if len(distinct) == 1:
        return {distinct[0]: list(shapes)}
    members: dict[Shape, list[Entity]] = {shape: [] for shape in distinct}
    for entity, shape in shapes.items():
        members[shape].append(entity)
    return members


def _rows(contents: _Contents) -> list[tuple[Entity, tuple[object, ...]]]:
    kinds: dict[Entity, frozenset[type]] = {}
    stores = contents.listing.stores()
    for rows in contents.tables:
        kinds |= dict.fromkeys(rows.ids.values().tolist(), rows.kinds)
        stores |= {kind: {} for kind in rows.kinds if kind not in stores}
        for entity, component in rows.components():
            stores[type(component)][entity] = component
    kinds.update(contents.listing.kinds.items())  # last, as a table's classes leave out tweens
    return rows_of(kinds, stores)


def _decorated(
    editor: Editor, pairs: list[Pair], components: Sequence[object], excluded: Collection[type]
) -> Sequence[object]:
    """An entity's components, with the extras of rules that came after its snapshot."""
    kinds = frozenset(map(type, components)).union(excluded)
    for kind, extra in pairs:
        if kind in kinds and extra not in kinds and kind not in excluded:
            source = next(component for component in components if type(component) is kind)
            added = [made(kind, extra, editor.decorations.rules[kind, extra], source)]
            added += editor.decorations.extras(kinds | {extra}, added)
            components = [*components, *added]
            kinds = kinds.union(map(type, added))
    return components
