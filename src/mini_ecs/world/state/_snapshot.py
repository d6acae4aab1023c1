"""Snapshots: a world's whole state, set aside to be put back any number of times."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

from mini_ecs.state import Copier, Handle, Image, Root, Rows, Table, classes_in, flat, freeze
from mini_ecs.world._decorations import Pair
from mini_ecs.world._editor import Editor
from mini_ecs.world._entity import Entity, Unique
from mini_ecs.world._query import Query
from mini_ecs.world._shapes import Shape, ShapeGraph
from mini_ecs.world._storage import Storage
from mini_ecs.world.packed._fields import Packed

if TYPE_CHECKING:
    from mini_ecs.world.state._packed_rows import PackedRows


class Record(NamedTuple):
    """One entity, with all that it holds."""

    entity: Entity
    owner: Entity | None
    components: tuple[object, ...]


class Contents(NamedTuple):
    """What a snapshot holds. Each `Rows` has one column, by entity.

    A rewind keeps hundreds of these. An object for each entity would make the garbage collector's
    pauses long enough to drop frames.
    """

    graph: ShapeGraph  # tells the world that it is of
    last_id: int
    shapes: Rows  # every entity but the bulk ones
    stores: Mapping[type, Rows]
    owners: Rows
    tables: Sequence["PackedRows"]
    image: Image
    decorated: frozenset[Pair] = frozenset()  # the rules that have been applied
    undecorated: Collection[tuple[Entity, type]] = ()  # extras that no rule is to add


class Snapshot(Handle):
    """The state of a world at one moment, for `World.restore`. Later changes do not reach it."""

    __slots__ = ("_contents",)

    def __init__(self, contents: Contents) -> None:
        self._contents = contents


def take(
    editor: Editor, operation: str, previous: Snapshot | None = None, also: Iterable[Root] = ()
) -> Snapshot:
    """Return a snapshot of the world, and of what some further roots hold.

    With `previous`, the two share what has not changed. Both stay valid, and either can be dropped.
    """
    storage = editor.storage
    old = previous._contents if previous else None
    held = old.stores if old else {}
    stores = {k: _rows(store, held.get(k)) for k, store in storage.stores.items() if store}
    earlier = {rows.kinds: rows for rows in old.tables} if old else {}
    tables = tuple(rows.following(earlier.get(rows.kinds)) for rows in packed_rows(storage))
    decorated = frozenset(editor.decorations.rules)
    contents = Contents(
        storage.graph,
        storage.last_id,
        _rows(storage.shapes, old.shapes if old else None),
        held if stores == held else stores,
        _rows(storage.ownership.owners(), old.owners if old else None),
        tables,
        freeze(operation, [*_roots(stores, tables), *also], old.image if old else None),
        old.decorated if old and decorated == old.decorated else decorated,
    )
    return Snapshot(contents)


def snapshot_of(
    editor: Editor,
    last_id: int,
    records: Iterable[Record],
    undecorated: Collection[tuple[Entity, type]] = (),
) -> Snapshot:
    """Return a snapshot that takes these components as its own. A ValueError says what cannot be.

    A restore applies the world's decorations, but for each entity and extra class in `undecorated`.
    """
    if not 0 <= last_id < 2**62:
        raise ValueError(f"the id counter is {last_id}, outside 0 to 2**62")
    shapes: dict[Entity, Shape] = {}
    known: dict[tuple[type, ...], Shape] = {}
    stores: dict[type, dict[Entity, Any]] = {}
    owners = {}
    for entity, owner, components in records:
        if not 0 < entity <= last_id:
            raise ValueError(f"entity {entity} is outside 1 to the id counter, {last_id}")
        if (kinds := tuple(map(type, components))) not in known:
            known[kinds] = editor.graph.shape(frozenset(kinds))
            stores |= {kind: {} for kind in kinds if kind not in stores}
        if entity in shapes or len(known[kinds].kinds) < len(kinds):
            raise ValueError(f"entity {entity}, or one of its components, is listed twice")
        shapes[entity] = known[kinds]
        for component in components:
            stores[type(component)][entity] = component
        if owner is not None:
            owners[entity] = owner
    for kind, store in stores.items():
        if issubclass(kind, Unique) and len(store) > 1:
            first, second, *_ = store
            raise ValueError(f"entities {first} and {second} hold the unique {kind.__name__}")
    _require_trees(owners, shapes)
    tables: Sequence[PackedRows] = ()
    if any(shape.packed for shape in known.values()):
        from mini_ecs.world.state._packed_rows import tabulate  # imports numpy

        tables = tabulate(shapes, stores)
    held = {kind: _rows(store) for kind, store in stores.items()}
    image = freeze("load", _roots(held, ()))
    contents = Contents(editor.graph, last_id, _rows(shapes), held, _rows(owners), tables, image)
    return Snapshot(contents._replace(undecorated=frozenset(undecorated)))


def moved(editor: Editor, snapshot: Snapshot, copier: Copier) -> Snapshot:
    """Return another world's snapshot as this one's, with the counterparts of its objects."""
    old = snapshot._contents
    image = copier.image(old.image)
    for name, column in (pair for table in image.tables for pair in table.columns.items()):
        if Query in classes_in(values := flat(name, column)):
            queries = (each for each in values if type(each) is Query)
            copier.stranded += [each for each in queries if each._storage.graph is old.graph]
    stores = {}
    for kind, rows in old.stores.items():
        entities, components = entries(rows)
        if issubclass(kind, Packed):  # The tables have their values.
            copier.memo |= {id(c): kind._blank() for c in components if id(c) not in copier.memo}
        stores[kind] = Rows(entities, {"": copier.values(components)})
    entities, shapes = entries(old.shapes)
    ours = {shape: editor.graph.shape(shape.kinds) for shape in set(shapes)}
    return Snapshot(
        old._replace(
            graph=editor.graph,
            shapes=Rows(entities, {"": list(map(ours.__getitem__, shapes))}),
            stores=stores,
            tables=[rows.moved(copier) for rows in old.tables],
            image=image,
        )
    )


def tables_of(snapshot: Snapshot) -> Sequence[Table]:
    """Return the tables of a snapshot's image."""
    return snapshot._contents.image.tables


def with_tables(snapshot: Snapshot, tables: Iterable[Table]) -> Snapshot:
    """Return a snapshot that restores these tables too, after its own."""
    contents = snapshot._contents
    return Snapshot(contents._replace(image=Image([*contents.image.tables, *tables])))


def records(storage: Storage) -> list[Record]:
    """Return a world's entities in spawn order, with their very components."""
    rows = {e: storage.components(e, shape) for e, shape in storage.shapes.items()}
    for table in packed_rows(storage):
        rows.update(table.bulk_components())
    return [Record(e, storage.ownership.owner(e), rows[e]) for e in sorted(rows)]


def records_in(snapshot: Snapshot) -> tuple[list[Record], list[Table], int]:
    """Return a snapshot's entities in spawn order, what its objects held, and its latest id."""
    contents = snapshot._contents
    held: dict[Entity, dict[type, object]] = {e: {} for e in entries(contents.shapes)[0]}
    for kind, store in contents.stores.items():
        for entity, component in zip(*entries(store), strict=True):
            held[entity][kind] = component
    tables = list(contents.image.tables)
    for packed in contents.tables:
        held |= {e: {type(each): each for each in row} for e, row in packed.bulk_components()}
        entities, columns = packed.rows.keys.tolist(), packed.rows.columns
        for kind in (*packed.kinds, *packed.extras()):
            if issubclass(kind, Packed):
                rows = [row for row, entity in enumerate(entities) if kind in held[entity]]
                fields = {f._name: columns[f][rows].tolist() for f in kind._fields}
                tables.append(Table(kind, [held[entities[r]][kind] for r in rows], fields))
    owners = dict(zip(*entries(contents.owners), strict=True))
    listed = [Record(e, owners.get(e), tuple(held[e].values())) for e in sorted(held)]
    return listed, tables, contents.last_id


def packed_rows(storage: Storage) -> Sequence["PackedRows"]:
    """Return a copy of each packed table that has rows."""
    if storage.columns is None:
        return ()
    from mini_ecs.world.state._packed_rows import read_table  # imports numpy

    return tuple(read_table(table) for table in storage.columns.tables.values() if len(table))


def components_root(kind: type, entities: Sequence[Entity], components: Sequence[object]) -> Root:
    """Return the root for components of one class."""
    return Root(components, entities, f"entity {{}}'s {kind.__name__}", kind)


def entries(rows: Rows) -> tuple[Sequence[Entity], Sequence[Any]]:
    """Return the entities of one of a snapshot's `Rows`, and the value for each."""
    return rows.keys, rows.columns[""]


def _rows(by_entity: Mapping[Entity, object], old: Rows | None = None) -> Rows:
    return Rows(tuple(by_entity), {"": tuple(by_entity.values())}).following(old)


def _roots(stores: Mapping[type, Rows], tables: Iterable["PackedRows"]) -> list[Root]:
    roots = [
        components_root(kind, rows.keys, rows.columns[""])
        for kind, rows in stores.items()
        if not issubclass(kind, Packed)
    ]
    for table in tables:
        for entities, shared in table.bulk_runs():
            roots += [components_root(type(each), entities[:1], [each]) for each in shared]
    return roots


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
