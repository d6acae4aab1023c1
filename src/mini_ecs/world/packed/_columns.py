"""All the packed tables of a world, and the moves of entities between them."""

from collections.abc import Iterable
from typing import Any

from mini_ecs.world._entity import Entity
from mini_ecs.world._selection import Selection
from mini_ecs.world._shapes import Shape, ShapeGraph
from mini_ecs.world.packed._fields import Packed, detach, handle, values_of
from mini_ecs.world.packed._table import Location, Table


class Columns:
    def __init__(self, shapes: dict[Entity, Shape], graph: ShapeGraph) -> None:
        self.tables: dict[Shape, Table] = {}
        self.locations: dict[Entity, Location] = {}
        self.moves = 0  # Chunk loops compare this count to learn cheaply that nothing happened.
        self._shapes = shapes
        self._graph = graph
        self._stores = graph.stores
        self._homes: dict[Shape, Table] = {}
        self._matching: dict[Selection, list[Table]] = {}

    def table(self, shape: Shape) -> Table:
        """The table for entities of this shape, with columns for all of its classes."""
        if shape not in self._homes:
            self._matching.clear()
            if shape.tabled not in self.tables:
                self.tables[shape.tabled] = Table(shape.tabled)
            table = self.tables[shape.tabled]
            for extra in shape.kinds.difference(table.shape.kinds, table.marks):
                table.admit(extra)
            self._homes[shape] = table
        return self._homes[shape]

    def matching(self, selection: Selection) -> list[Table]:
        """The tables that may hold matches. Where it names one's extra, some rows may not."""
        tables = self._matching.get(selection)
        if tables is None:
            tables = self._matching[selection] = [
                table
                for table in self.tables.values()
                if selection.accepts(table.shape.kinds | (table.marks.keys() - selection.excluded))
            ]
        return tables

    def insert(self, entity: Entity, shape: Shape) -> None:
        """Give a new entity a row, and swap the values in its stores for handles."""
        self.moves += 1
        table = self._homes[shape] if shape in self._homes else self.table(shape)
        row = table.append(entity, shape)
        location = self.locations[entity] = Location(entity, table, row)
        cells = table.cells
        for kind in shape.packed:
            store = self._stores[kind]
            given = store[entity]
            values = given._values if given._location is None else values_of(given)
            for field in kind._fields:  # `zip` takes twice as long
                cells[field][row] = values[field._index]
            component = store[entity] = object.__new__(kind)  # as `handle` does, less a call
            component._location = location

    def delete(self, entity: Entity) -> None:
        """Take away the entity's row. The handles in its stores become plain values."""
        self.moves += 1
        location = self.release(entity)
        location.table.remove((location.row,))

    def release(self, entity: Entity) -> Location:
        """Make the entity's handles plain values, and return where their row is."""
        location = self.locations.pop(entity)
        row = location.find()
        for kind, views in location.table.layout.items():
            if entity in (store := self._stores[kind]):
                values, component = tuple([view[row] for view in views]), store[entity]
                component._location, component._values = None, values
        return location

    def attach(self, entity: Entity, shape: Shape) -> None:
        """Make the values in the entity's stores handles to the row that its table has for it."""
        location = self.locations[entity] = Location(entity, self.table(shape), 0)
        location.epoch = -1  # so that it looks for its row
        for kind in shape.packed:
            self._stores[kind][entity]._location = location

    def carry(self, target: Shape, entity: Entity) -> None:
        """Move the entity's row to the table of a shape, with the values that both tables hold."""
        self.moves += 1
        location = self.locations[entity]
        table = self._homes[target] if target in self._homes else self.table(target)
        old, old_row = location.table, location.find()
        if old is table:
            table.mark(old_row, target)
            return
        row = table.append(entity, target)
        sources = old.cells
        for field, view in table.cells.items():
            if field in sources:
                view[row] = sources[field][old_row]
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
        if entity not in self.locations:
            self.insert(entity, target)
            return
        self.carry(target, entity)
        for component in added:
            if isinstance(component, Packed):
                self.write(entity, component)
                kind = type(component)
                self._stores[kind][entity] = handle(kind, self.locations[entity])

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
        if selection is None:
            return sum([table.bulk for table in self.tables.values()])
        return sum([table.bulk_count(selection) for table in self.matching(selection)])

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
                self.unpack(table, table.bulk_rows(selection).tolist())

    def unpack(self, table: Table, rows: list[int]) -> None:
        """Turn bulk rows into entities like any other. No listener is called: they are not new."""
        stores = self._stores
        for row, shared in zip(rows, table.claim(rows), strict=True):
            entity = table.id_cells[row]
            shape = self._graph.shape(table.kinds_at(row)) if table.marks else table.shape
            self._shapes[entity] = shape
            location = self.locations[entity] = Location(entity, table, row)
            for kind in shape.packed:
                stores[kind][entity] = handle(kind, location)
            for component in shared:
                stores[type(component)][entity] = component
            for cache in shape.caches:
                cache.enter(entity)

    def clear(self) -> None:
        """Empty every table, of which all rows are bulk."""
        self.moves += 1
        for table in self.tables.values():
            table.clear()
