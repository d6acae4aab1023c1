"""Keeping what frame phases do to `Visual` components, which a rollback would undo.

Their edits are noted between steps, and made again at the same points as the steps run again. So
an animation goes on, and what only the corrected steps do to a sprite still shows.
"""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import Any, NamedTuple

from mini_ecs.loop import Loop
from mini_ecs.loop._internal import holder_of, keeper_of
from mini_ecs.state import Root, Table, aligned, changed_rows, freeze, layout, runs_between
from mini_ecs.world import Entity, Packed, Visual
from mini_ecs.world._internal import components_of, editor_of, gathered, next_entity

Edit = Callable[[], None]


class _Look(NamedTuple):
    """The view at one moment."""

    stores: dict[type, dict[Entity, object]]
    tables: dict[object, Table]  # all that those components hold
    columns: dict[Any, tuple[Any, Any]]  # for each packed field, its entities and its values


class VisualEdits:
    """The edits that were made while steps were unconfirmed, by the step that they came before."""

    def __init__(self, loop: Loop) -> None:
        self._loop, self._world = loop, loop.world
        self._edits: dict[int, list[Edit]] = {}
        self._last = _Look({}, {}, {})
        self._first_new = 0  # From this id on, an entity is spawned anew by each rollback.

    def note_checkpoint(self) -> None:
        """Note that rollbacks go back to the present from now on."""
        self._first_new = next_entity(self._world)

    def look(self) -> None:
        """Note how the steps have left the view."""
        world = self._world
        kinds: Sequence[Any] = world.component_types(Visual)
        stores = {k: dict(components_of(world, k)) for k in kinds if not issubclass(k, Packed)}
        roots = [Root(tuple(store.values()), kind=kind) for kind, store in stores.items() if store]
        keeper = keeper_of(self._loop)  # A frame phase's system goes back too, if it subscribes.
        roots.append(Root(list(filter(keeper.is_view, map(holder_of, keeper.subscribers())))))
        tables = {table.met_in: table for table in freeze("Match", roots).tables}
        columns = {f: self._column(k, f) for k in kinds if k not in stores for f in k._fields}
        self._last = _Look(stores, tables, columns)

    def note_edits(self, step: int) -> None:
        """Note what has been done since the last look."""
        old = self._last
        self.look()
        self._edits.setdefault(step, []).extend(self._edits_since(old))

    def redo(self, step: int) -> None:
        """Make again the edits that came before a step."""
        for edit in self._edits.get(step, ()):
            edit()

    def forget(self, step: int) -> None:
        """Let go of a step that will not run again."""
        self._edits.pop(step, None)

    def _edits_since(self, old: _Look) -> Iterator[Edit]:
        new, respawned = self._last, {}
        for kind in old.stores | new.stores:
            before, after = old.stores.get(kind, {}), new.stores.get(kind, {})
            for entity in before | after:
                if before.get(entity) is not (component := after.get(entity)):
                    yield partial(self._place, entity, self._kinds(entity), kind, component)
                elif entity >= self._first_new:
                    respawned[id(component)] = entity, self._kinds(entity)
        for where, table in new.tables.items():
            if (earlier := old.tables.get(where)) is not None:
                yield from self._cells(earlier, table, respawned)
        for field, (entities, values) in new.columns.items():
            if field in old.columns:
                yield self._packed_cells(field, entities, values, *old.columns[field])

    def _cells(self, old: Table, new: Table, respawned: dict[int, Any]) -> Iterator[Edit]:
        objects, columns, before = new.objects, new.columns, old.columns
        runs = runs_between(objects, old.objects)
        changed = {
            name: changed_rows(aligned(before[name], runs), column) if name in before else ()
            for name, column in columns.items()
        }
        # A container's columns, such as a dict's keys and values, go together.
        groups = [list(columns)] if layout(new.kind).contents else [[name] for name in columns]
        for names in groups:
            if rows := sorted({row for name in names for row in changed[name]}):
                values = {name: [columns[name][row] for row in rows] for name in names}
                yield partial(self._put, new.kind, [objects[r] for r in rows], values, respawned)

    def _put(
        self, kind: type, objects: list[Any], values: dict[str, Any], respawned: dict[int, Any]
    ) -> None:
        store = components_of(self._world, kind) if issubclass(kind, Visual) else {}
        objects = list(objects)
        for row, each in enumerate(objects if respawned and store else ()):
            entity, kinds = respawned.get(id(each), (None, None))
            if entity in store and self._kinds(entity) == kinds:
                objects[row] = store[entity]
        layout(kind).fill(objects, values)

    def _place(self, entity: Entity, kinds: object, kind: type, component: object) -> None:
        world = self._world
        if entity not in world or self._kinds(entity) != kinds:
            return
        if component is None:
            world.discard(entity, kind)
        elif (present := world.try_get(entity, kind)) is not component:
            (world.add if present is None else world.replace)(entity, component)

    def _kinds(self, entity: Entity) -> object:
        """Return what sort of thing an entity is, as a correction may give its id to another."""
        shape = editor_of(self._world).storage.find(entity)
        return shape and {kind for kind in shape.kinds if not issubclass(kind, Visual)}

    # ---- packed components

    def _column(self, kind: Any, field: Any) -> tuple[Any, Any]:
        import numpy as np  # which a packed component has loaded

        chunks = gathered(self._world.query(kind))
        parts: list[Any] = [(chunk.entities, chunk[field]) for chunk in chunks]
        entities, values = map(np.concatenate, zip(*parts or [([], [])], strict=True))
        order = entities.argsort(kind="stable")
        return entities[order], values[order]

    def _packed_cells(self, field: Any, entities: Any, values: Any, known: Any, old: Any) -> Edit:
        if len(known):
            changed = old[known.searchsorted(entities).clip(max=len(known) - 1)] != values
            entities, values = entities[changed], values[changed]

        def put() -> None:
            for chunk in gathered(self._world.query(field._owner)) if len(entities) else ():
                rows = entities.searchsorted(chunk.entities).clip(max=len(entities) - 1)
                found, column = entities[rows] == chunk.entities, chunk[field]
                column[found] = values[rows[found]]
                chunk[field] = column

        return put
