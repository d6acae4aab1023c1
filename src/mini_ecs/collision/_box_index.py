"""Finding the solids or actors near a place, in a world that may have thousands.

A game edits boxes in place and announces nothing. A few boxes are simply all read on each search.
Many are kept in a grid, and for as long as any grid is in use, `Box` has a `__setattr__` that
reports the edits. Games with few solids never pay for that hook.
"""

from typing import Final
from weakref import finalize

from mini_ecs.collision._box import Box
from mini_ecs.collision._grid import Edges, Grid, typical_cell_size
from mini_ecs.world import Entity, Query, World
from mini_ecs.world._internal import add_restore_listener

# Reading this many boxes costs about as much as a search in a grid.
_FEW_BOXES: Final = 64
# Filling a grid costs about as much as reading every box this many times.
_SCANS_BEFORE_GRID: Final = 32
# Calling a slot's own setter is quicker than `object.__setattr__`.
_SETTERS: Final = {name: vars(Box)[name].__set__ for name in ("x", "y", "width", "height")}

# By the id of a box: the sets in which to note its edits, and the entity to note.
_watchers: dict[int, list[tuple[set[Entity], Entity]]] = {}


class BoxIndex:
    """The entities of a query, by place."""

    __slots__ = ("__weakref__", "_filed", "_query", "_scans", "_world")

    def __init__(self, world: World, query: Query[tuple[Entity, Box]]) -> None:
        self._world = world
        self._query = query
        self._filed: _FiledBoxes | None = None
        self._scans = 0

    def touching(
        self, left: float, top: float, right: float, bottom: float
    ) -> list[tuple[Entity, Box]]:
        """Return the rows whose boxes touch or overlap the rectangle, in spawn order."""
        filed = self._filed
        found = []
        count = 0
        for row in self._query if filed is None else filed.near((left, top, right, bottom)):
            box = row[1]
            count += 1
            if (
                box.x <= right
                and box.x + box.width >= left
                and box.y <= bottom
                and box.y + box.height >= top
            ):
                found.append(row)
        if filed is None:
            if count > _FEW_BOXES:
                self._scans += 1
                if self._scans >= _SCANS_BEFORE_GRID:
                    self._filed = _FiledBoxes(self._query)
                    add_restore_listener(self._world, self)
        elif len(filed.boxes) < _FEW_BOXES // 2:
            self.world_restored()
        return found

    @property
    def updating(self) -> bool:
        """An index never stands in the way of a restore."""
        return False

    def world_restored(self) -> None:
        """Drop the grid: a restore changes boxes without reporting it."""
        self._filed, self._scans = None, 0


class _FiledBoxes:
    """A query's boxes in a grid, which catches up with their edits before each search."""

    __slots__ = ("__weakref__", "_changes", "_edited", "_grid", "_query", "boxes")

    def __init__(self, query: Query[tuple[Entity, Box]]) -> None:
        self._query = query
        self._grid = Grid(typical_cell_size([max(box.width, box.height) for _, box in query]))
        self._changes = query.collect()
        self._edited: set[Entity] = set()
        self.boxes: dict[Entity, Box] = {}
        finalize(self, _unwatch_all, self.boxes, self._edited)
        for entity, box in query:
            self._add(entity, box)

    def near(self, edges: Edges) -> list[tuple[Entity, Box]]:
        if self._changes.pending:
            changes = self._changes.drain()
            for entity, _ in (*changes.exited, *changes.changed, *changes.entered):
                if entity in self.boxes:
                    self._grid.remove(entity)
                    _unwatch(self.boxes.pop(entity), entity, self._edited)
                if row := self._query.get(entity):
                    self._add(*row)
        while self._edited:  # in any order, as results are sorted
            entity = self._edited.pop()
            if box := self.boxes.get(entity):
                self._grid.remove(entity)
                self._grid.add(entity, (box.x, box.y, box.right, box.bottom))
        return [
            (entity, self.boxes[entity]) for entity in map(Entity, sorted(self._grid.near(edges)))
        ]

    def _add(self, entity: Entity, box: Box) -> None:
        self._grid.add(entity, (box.x, box.y, box.right, box.bottom))
        self.boxes[entity] = box
        _watch(box, entity, self._edited)


def _set_and_report(box: Box, name: str, value: object) -> None:
    if name in _SETTERS:
        _SETTERS[name](box, value)
    else:
        object.__setattr__(box, name, value)
    if id(box) in _watchers:
        for edited, entity in _watchers.get(id(box), ()):
            edited.add(entity)


def _watch(box: Box, entity: Entity, edited: set[Entity]) -> None:
    # Lists are replaced, not changed, because a finalizer can run in the middle of a loop.
    _watchers[id(box)] = [*_watchers.get(id(box), ()), (edited, entity)]
    if "__setattr__" not in vars(Box):
        Box.__setattr__ = _set_and_report  # type: ignore[method-assign, assignment]


def _unwatch(box: Box, entity: Entity, edited: set[Entity]) -> None:
    others = [w for w in _watchers.pop(id(box), ()) if w[0] is not edited or w[1] != entity]
    if others:
        _watchers[id(box)] = others
    if not _watchers and "__setattr__" in vars(Box):
        del Box.__setattr__


def _unwatch_all(boxes: dict[Entity, Box], edited: set[Entity]) -> None:
    for entity, box in boxes.items():
        _unwatch(box, entity, edited)
