"""A world's state, and the basic steps that change it. Nothing here validates or notifies."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from mini_ecs._errors import DeadEntityError, EcsError, MissingComponentError
from mini_ecs.world._checks import require_class
from mini_ecs.world._entity import Entity
from mini_ecs.world._ownership import Ownership
from mini_ecs.world._selection import Selection, names
from mini_ecs.world._shapes import Edge, Shape, ShapeGraph

if TYPE_CHECKING:
    from mini_ecs.world.packed._columns import Columns


class Storage:
    __slots__ = ("columns", "graph", "last_id", "ownership", "shapes", "stores")

    def __init__(self) -> None:
        self.graph = ShapeGraph(self.packed)
        self.stores = self.graph.stores
        self.shapes: dict[Entity, Shape] = {}  # every entity but the bulk ones
        self.ownership = Ownership()
        self.last_id: Any = 0  # an int, which becomes an Entity without the cost of a call
        self.columns: Columns | None = None

    def packed(self) -> "Columns":
        """The packed tables. The first call imports numpy."""
        if self.columns is None:
            from mini_ecs.world.packed._columns import Columns

            self.columns = Columns(self.shapes, self.graph)
        return self.columns

    # ---- reading

    def find(self, entity: Entity) -> Shape | None:
        """The shape of a live entity. A bulk one gets its Python objects now."""
        is_id = type(entity) is int or hasattr(entity, "__index__")
        shape = self.shapes.get(entity) if is_id else None
        if shape is None and self.columns and (place := self.columns.locate_bulk(entity)):
            table, row = place
            self.columns.unpack(table, [row])
            return self.shapes[entity]
        return shape

    def find_id(self, operation: str, entity: Entity) -> Shape | None:
        """Like `find`, for a call that tolerates a dead entity but not something that is no id."""
        if entity is not None and not hasattr(entity, "__index__"):
            raise self.dead(operation, entity)
        return self.find(entity)

    def require(self, operation: str, entity: Entity, kind: type | None = None) -> Shape:
        """The shape of an entity that must be alive."""
        shape = self.find(entity)
        if shape is None:
            raise self.dead(operation, entity, kind)
        return shape

    def require_holder(self, operation: str, entity: Entity, kind: type) -> Shape:
        """The shape of an entity that must hold `kind`."""
        shape = self.require(operation, entity, require_class(operation, kind))
        if kind not in shape.kinds:
            raise self.missing(operation, entity, kind, shape)
        return shape

    def components(self, entity: Entity, shape: Shape) -> tuple[object, ...]:
        return tuple([store[entity] for store in shape.stores])

    def entities(self) -> list[Entity]:
        return sorted([*self.shapes, *(self.columns.bulk_ids() if self.columns else ())])

    def matches(self, selection: Selection) -> list[Entity]:
        """The entities that match, found by a scan. Bulk ones are left out."""
        shapes = set(self.graph.matching(selection))
        return [entity for entity, shape in self.shapes.items() if shape in shapes]

    def counts(self) -> dict[type, int]:
        """How many entities hold each class that any holds."""
        counts = {kind: len(store) for kind, store in self.stores.items()}
        for table in self.columns.tables.values() if self.columns else ():
            for kind in (*table.shape.order, *table.marks) if table.bulk else ():
                counts[kind] += table.bulk_count(Selection((), frozenset({kind})))
        return {kind: count for kind, count in counts.items() if count}

    def unpack(self, selection: Selection | None) -> None:
        if self.columns is not None:
            self.columns.unpack_matching(selection)

    # ---- changing

    def cross(
        self, entity: Entity, edge: Edge, added: Sequence[object], removed: Sequence[type]
    ) -> list[Any]:
        """Move the entity along `edge`, and return the components that it lost."""
        was_packed = self.shapes[entity].packed
        try:
            for component in added:
                self.stores[type(component)][entity] = component
            self.shapes[entity] = edge.target
            lost = [self.stores[kind].pop(entity) for kind in removed]
            if was_packed or edge.target.packed:
                self.packed().move(entity, edge.target, added, lost)
            for cache in edge.exits:
                cache.exit(entity)
            for cache in edge.enters:
                cache.enter(entity)
            for cache in edge.renews:
                cache.renew(entity)
        except BaseException:
            self.repair(entity)
            raise
        return lost

    def repair(self, *entities: Entity) -> None:
        """Finish or undo a change that Ctrl+C has cut short.

        Each change stores what is new, then sets the entity's shape, then drops what is old. So
        the shape says which way to go, and all that it names is stored.
        """
        for entity in entities:
            shape = self.shapes.get(entity)
            if self.columns is not None or (shape and shape.packed):
                self.packed().repair(entity, shape)
            for kind, store in self.stores.items():
                if shape is None or kind not in shape.kinds:
                    store.pop(entity, None)
            if shape is None:
                self.ownership.release((entity,))
        for cache in self.graph.caches:
            cache.repair()

    def wipe(self) -> None:
        """Forget the bulk entities, once no others are left, and free the memory of all."""
        if self.columns is not None:
            self.columns.clear()
        for container in self._dicts():
            container.clear()
        for cache in self.graph.caches:
            cache.empty()

    def compact(self) -> None:
        dicts = self._dicts()
        if self.columns is not None:
            dicts.append(self.columns.locations)
            for table in self.columns.tables.values():
                table.compact()
        for container in dicts:
            # A dict never shrinks by itself, and these must stay the same objects.
            items = list(container.items())
            container.clear()
            container.update(items)
        for cache in self.graph.caches:
            cache.compact()

    def _dicts(self) -> list[dict[Entity, Any]]:
        return [self.shapes, *self.ownership.dicts(), *self.stores.values()]

    # ---- errors

    def dead(self, operation: str, entity: object, kind: type | None = None) -> Exception:
        if not hasattr(entity, "__index__"):
            return TypeError(
                f"{operation}: {entity!r} is not an entity. Pass the id that spawn() returned."
            )
        call = f"{operation}(entity {entity}{f', {kind.__name__}' if kind else ''})"
        if 0 < entity.__index__() <= self.last_id:
            return DeadEntityError(
                f"{call}: it was despawned. Check `entity in world` before using a stored id."
            )
        return DeadEntityError(
            f"{call}: this world has not spawned it. Is the id from another world?"
        )

    def missing(self, operation: str, entity: Entity, kind: type, shape: Shape) -> EcsError:
        subclasses = [other for other in shape.order if issubclass(other, kind)]
        if subclasses:
            remedy = f"Components are keyed by exact class, so ask for {subclasses[0].__name__}."
        else:
            alternative = {"get": "try_get", "remove": "discard"}.get(operation, "has")
            remedy = f"Add one first, or use {alternative}()."
        return MissingComponentError(
            f"{operation}(entity {entity}, {kind.__name__}): it has no {kind.__name__}, "
            f"and holds {names(shape.order) or 'nothing'}. {remedy}"
        )
