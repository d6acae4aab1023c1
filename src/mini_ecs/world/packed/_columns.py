"""All the packed tables of a world, and the moves of entities between them."""

from collections.abc import Iterable
from typing import Any

from mini_ecs.world._entity import Entity
from mini_ecs.world._selection import Selection
from mini_ecs.world._shapes import Shape, Store
from mini_ecs.world.packed._fields import Packed, detach, handle, values_of
from mini_ecs.world.packed._table import Location, Table


class Columns:
    def __init__(self, shapes: dict[Entity, Shape], stores: dict[type, Store]) -> None:
        self.tables: dict[Shape, Table] = {}
        self.locations: dict[Entity, Location] = {}
        self.moves = 0  # Chunk loops compare this count to learn cheaply that nothing happened.
        self._shapes = shapes
        self._stores = stores
        self._matching: dict[Selection, list[Table]] = {}

    def table(self, shape: Shape) -> Table:
        shape = shape.tabled
        if shape not in self.tables:
            self.tables[shape] = Table(shape)
            self._matching.clear()
        return self.tables[shape]

    def matching(self, selection: Selection) -> list[Table]:
        tables = self._matching.get(selection)
        if tables is None:
            tables = [t for t in self.tables.values() if selection.accepts(t.shape.kinds)]
            self._matching[selection] = tables
        return tables

    def insert(self, entity: Entity, shape: Shape) -> None:
        """Give a new entity a row, and swap the values in its stores for handles."""
        self.moves += 1
        table = self.table(shape)
        row = table.append(entity)
        location = self.locations[entity] = Location(entity, table, row)
        for kind, views in table.layout:
            store = self._stores[kind]
            given = store[entity]
            values = given._values if given._location is None else values_of(given)
            for view, value in zip(views, values):  # noqa: B905  (strict doubles its cost)
                view[row] = value
            store[entity] = handle(kind, location)

    def delete(self, entity: Entity) -> None:
        """Take away the entity's row. The handles in its stores become plain values."""
        self.moves += 1
        location = self.release(entity)
        location.table.remove((location.row,))

    def release(self, entity: Entity) -> Location:
        """Make the entity's handles plain values, and return where their row is."""
        location = self.locations.pop(entity)
        row = location.find()
        for kind, views in location.table.layout:
            component = self._stores[kind][entity]
            component._location, component._values = None, [view[row] for view in views]
        return location

    def attach(self, entity: Entity, shape: Shape) -> None:
        """Make the values in the entity's stores handles to the row that its table has for it."""
        location = self.locations[entity] = Location(entity, self.table(shape), 0)
        location.epoch = -1  # so that it looks for its row
        for kind in shape.packed:
            self._stores[kind][entity]._location = location

    def carry(self, target: Shape, entity: Entity) -> None:
        """Move the entity's row to the table of a shape with the same packed classes."""
        location, table = self.locations[entity], self.table(target)
        if location.table is table:
            return
        self.moves += 1
        old, old_row, row = location.table, location.find(), table.append(entity)
        for view, source in zip(table.views, old.views):  # noqa: B905
            view[row] = source[old_row]
        location.table, location.row, location.epoch = table, row, table.epoch
        old.remove((old_row,))

    def move(
        self, entity: Entity, target: Shape, added: Iterable[object], removed: Iterable[object]
    ) -> None:
        """Move the entity's packed values to the table of any shape, and store new handles."""
        self.moves += 1
        for component in removed:
            if isinstance(component, Packed):
                detach(component)
        if not target.packed:
            location = self.locations.pop(entity)
            location.table.remove((location.find(),))
            return
        table = self.table(target)
        location = self._relocate(entity, table)
        for component in added:
            if isinstance(component, Packed):
                self.write(entity, component)
                self._stores[type(component)][entity] = handle(type(component), location)

    def write(self, entity: Entity, component: Packed) -> None:
        location = self.locations[entity]
        row, cells = location.find(), location.table.cells
        for field, value in zip(component._fields, values_of(component), strict=True):
            cells[field][row] = value

    def repair(self, entity: Entity, shape: Shape | None) -> None:
        """After Ctrl+C, leave the entity one row in the table of its shape, and none elsewhere."""
        self.moves += 1
        for store in self._stores.values():
            component: Any = store.get(entity)
            location = component._location if isinstance(component, Packed) else None
            if isinstance(location, Location) and location.entity == entity:
                detach(component)
        self.locations.pop(entity, None)
        for table in self.tables.values():
            if rows := table.rows_of(entity):
                table.remove(rows)
        if shape is not None and shape.packed:
            self.insert(entity, shape)

    def bulk_count(self, selection: Selection | None = None) -> int:
        tables = self.tables.values() if selection is None else self.matching(selection)
        return sum([table.bulk for table in tables])

    def bulk_ids(self) -> list[Entity]:
        return [e for table in self.tables.values() for e in table.ids[table.bulk_rows()].tolist()]

    def locate_bulk(self, entity: Entity) -> tuple[Table, int] | None:
        for table in self.tables.values() if hasattr(entity, "__index__") else ():
            if table.bulk and (row := table.bulk_row(entity)) is not None:
                return table, row
        return None

    def unpack_matching(self, selection: Selection | None) -> None:
        """Give Python objects to the bulk entities that match, or to all of them."""
        for table in self.tables.values() if selection is None else self.matching(selection):
            if table.bulk:
                self.unpack(table, table.bulk_rows().tolist())

    def unpack(self, table: Table, rows: list[int]) -> None:
        """Turn bulk rows into entities like any other. No listener is called: they are not new."""
        stores = self._stores
        for row, shared in zip(rows, table.claim(rows), strict=True):
            entity = table.id_cells[row]
            shape = self._shapes.setdefault(entity, table.shape)  # a restore may have set it
            location = self.locations[entity] = Location(entity, table, row)
            for kind in shape.packed:
                stores[kind][entity] = handle(kind, location)
            for component in shared:
                stores[type(component)][entity] = component
            for cache in shape.caches:
                cache.enter(entity)

    def clear(self) -> None:
        """Empty every table. Handles that users still hold keep their last values."""
        for entity, location in self.locations.items():
            for kind in location.table.shape.packed:
                detach(self._stores[kind][entity])
        self.locations.clear()
        self.moves += 1
        for table in self.tables.values():
            table.clear()

    def _relocate(self, entity: Entity, table: Table) -> Location:
        location = self.locations.get(entity)
        if location is not None and location.table is table:
            return location
        row = table.append(entity)
        if location is None:
            location = self.locations[entity] = Location(entity, table, row)
            return location
        old, old_row = location.table, location.find()
        cells: dict[Any, Any] = table.cells
        for field, source in old.cells.items():
            if field in cells:
                cells[field][row] = source[old_row]
        location.table, location.row, location.epoch = table, row, table.epoch
        old.remove((old_row,))
        return location
