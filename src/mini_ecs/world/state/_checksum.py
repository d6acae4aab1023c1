"""The roots from which a checksum reads a world, in an order that its history does not affect."""

from collections.abc import Collection, Iterator, Sequence
from typing import TYPE_CHECKING, Any

from mini_ecs.state import UNSET, Difference, Fingerprint, Root
from mini_ecs.world._checks import require_class
from mini_ecs.world._entity import Entity, Visual
from mini_ecs.world._shapes import in_order
from mini_ecs.world._storage import Storage
from mini_ecs.world.packed._fields import Packed
from mini_ecs.world.state._snapshot import components_root, packed_rows

if TYPE_CHECKING:
    from mini_ecs.world.state._packed_rows import PackedRows

_ALIVE, _OWNED, _HOLDING, _CLASSES = "was alive", "had an owner", "held a ", "classes"


def fingerprint(
    storage: Storage, operation: str, ignore: Collection[type]
) -> tuple[Fingerprint, str]:
    """Return a walk that has read the world, and the world's digits."""
    ignored = {require_class(operation, kind) for kind in ignore}

    def hidden(kind: type) -> bool:
        return kind in ignored or issubclass(kind, Visual)

    walk = Fingerprint(operation, hidden)
    kinds = in_order(kind for kind in storage.counts() if not hidden(kind))
    return walk, walk.digest(_roots(storage, kinds))


def explain(found: Difference, *, values: bool = True) -> str:
    """Put a difference in words, such as "Health.points of entity 2 was 3, then 4".

    Without `values`, that is "Health.points of entity 2 was written".
    """
    title = found.root.title
    if title == _CLASSES:
        kind = in_order(each for each in (found.first, found.second) if isinstance(each, type))[0]
        return f"an entity held a {kind.__name__} only the {_which(kind, found)} time"
    if title in (_ALIVE, _OWNED) or title.startswith(_HOLDING):  # two ascending lists of ids
        ids: tuple[Any, Any] = found.first, found.second
        entity = min(each for each in ids if each is not UNSET)
        return f"entity {entity} {title} only the {_which(entity, found)} time"
    holder, _, thing = found.root.name(found.row).rpartition("'s ")
    where = f" {'of' if holder.startswith('entity') else 'in'} {holder}" if holder else ""
    how = "{}, then {}".format(*found.shown()) if values else "written"
    return f"{thing}{found.path}{where} was {how}"


def _which(value: object, found: Difference) -> str:
    return "first" if value == found.first else "second"


def _roots(storage: Storage, kinds: Sequence[type]) -> Iterator[Root]:
    entities, owners = storage.entities(), storage.ownership.owners()
    yield Root(entities, (), _ALIVE, int)
    yield Root([storage.last_id], (), "the last id given out")
    owned = sorted(owners)
    yield Root(owned, (), _OWNED, int)
    yield Root(list(map(owners.get, owned)), owned, "the owner of entity {}")
    yield Root(kinds, (), _CLASSES)
    tables = packed_rows(storage)
    for kind in kinds:
        if issubclass(kind, Packed):
            from mini_ecs.world.state._packed_rows import merged  # imports numpy

            holders, columns = merged(kind, tables)
            title = f"entity {{}}'s {kind.__name__}."
            held = [Root(column, holders, title + name, float) for name, column in columns.items()]
        else:
            holders, components = _holders(storage, kind, tables)
            held = [components_root(kind, holders, components)]
        yield Root(holders, (), _HOLDING + kind.__name__, int)
        yield from held


def _holders(
    storage: Storage, kind: type, tables: Sequence["PackedRows"]
) -> tuple[list[Entity], list[object]]:
    """Return the entities that hold an ordinary class, bulk ones too, and their components."""
    store = storage.stores[kind]
    in_bulk: dict[Entity, object] = {}
    for entities, shared in (run for table in tables for run in table.bulk_runs()):
        for component in shared:
            if type(component) is kind:
                in_bulk |= dict.fromkeys(entities, component)
    store = store | in_bulk if in_bulk else store
    listed = list(store)
    entities = sorted(listed)
    return entities, list(store.values() if entities == listed else map(store.get, entities))
