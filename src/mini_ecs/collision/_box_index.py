"""Finding the solids or actors near a place, in a world that may have thousands.

A game edits boxes in place and announces nothing. A few boxes are simply all read on each search.
Many are kept in a grid, and for as long as any grid is in use, `Box` has a `__setattr__` that
reports the edits. Games with few solids never pay for that hook.
"""

from collections.abc import Iterable, Sized
from operator import itemgetter
from typing import Final
from weakref import finalize

from mini_ecs.collision._box import AnyBox, Box
from mini_ecs.collision._grid import Edges, Grid, typical_cell_size
from mini_ecs.collision._packed_box import PackedBox
from mini_ecs.collision._solid import Solid
from mini_ecs.world import Entity, Query, World
from mini_ecs.world._internal import add_restore_listener, components_of

# Reading this many boxes costs about as much as a search in a grid.
_FEW_BOXES: Final = 64
# Calling a slot's own setter is quicker than `object.__setattr__`.
_SETTERS: Final = {name: vars(Box)[name].__set__ for name in ("x", "y", "width", "height")}

# By the id of a box: the sets in which to note its edits, and the entity to note.
_watchers: dict[int, list[tuple[set[Entity], Entity]]] = {}


class BoxIndex:
    """The entities that have a box of either kind and some other component, by place."""

    def __init__(self, world: World, kind: type) -> None:
        self._world = world
        # Actors move all the time, so filing them pays only if many solids may look for them.
        self._solids: Sized = components_of(world, Solid)
        self._plain = world.query(Entity, Box).having(kind).without(PackedBox)
        self._packed = world.query(PackedBox).having(kind)
        self._filed: _FiledBoxes | None = None

    def touching(
        self, left: float, top: float, right: float, bottom: float
    ) -> list[tuple[Entity, AnyBox]]:
        """Return those whose boxes touch or overlap the rectangle, in spawn order."""
        found: list[tuple[Entity, AnyBox]] = []
        rows: Iterable[tuple[Entity, Box]] = self._plain
        if len(self._solids) > _FEW_BOXES and (self._filed or len(self._plain) > _FEW_BOXES):
            self._filed = self._filed or _FiledBoxes(self._world, self._plain)
            rows = self._filed.near((left, top, right, bottom))
        for row in rows:
            box = row[1]
            if (
                box.x <= right
                and box.x + box.width >= left
                and box.y <= bottom
                and box.y + box.height >= top
            ):
                found.append(row)
        for _ in self._packed:  # the quickest way to ask whether there are any
            for chunk in self._packed.chunks():
                x, y = chunk[PackedBox.x], chunk[PackedBox.y]
                near = (x <= right) & (x + chunk[PackedBox.width] >= left)
                near &= (y <= bottom) & (y + chunk[PackedBox.height] >= top)
                found += [(e, self._world.get(e, PackedBox)) for e in chunk.entities[near].tolist()]
            return sorted(found, key=itemgetter(0))
        return found


class _FiledBoxes:
    """A query's boxes in a grid, which catches up with them before each search."""

    updating = False  # it never holds up a restore

    def __init__(self, world: World, query: Query[tuple[Entity, Box]]) -> None:
        self._query = query
        self._grid: Grid[Entity] = Grid(
            typical_cell_size([max(box.width, box.height) for _, box in query])
        )
        self._changes = query.collect(existing=True)
        self._boxes: dict[Entity, Box] = {}
        self._edited: set[Entity] = set()
        self._restored = False
        finalize(self, _unwatch_all, self._boxes, self._edited)
        add_restore_listener(world, self)

    def world_restored(self) -> None:
        """Note a restore, which changes boxes without reporting it."""
        self._restored = True

    def near(self, edges: Edges) -> list[tuple[Entity, Box]]:
        if self._restored:
            self._compare_all()
        elif self._changes.pending:
            changes = self._changes.drain()
            for entity, _ in changes.exited:
                self._refile(entity, None)
            for entity, box in (*changes.changed, *changes.entered):
                self._refile(entity, box)
        while self._edited:  # in any order, as results are sorted
            entity = self._edited.pop()
            self._refile(entity, self._boxes.get(entity))
        near = self._grid.near(edges)
        return [(entity, self._boxes[entity]) for entity in sorted(near)] if near else []

    def _compare_all(self) -> None:
        self._restored = False
        self._changes.drain()
        now = dict(self._query)
        for entity in self._boxes.keys() | now.keys():
            self._refile(entity, now.get(entity))

    def _refile(self, entity: Entity, box: Box | None) -> None:
        old = self._boxes.get(entity)
        if old is not box:
            if old is not None:
                _unwatch(self._boxes.pop(entity), entity, self._edited)
            if box is not None:
                self._boxes[entity] = box
                _watch(box, entity, self._edited)
        edges = None if box is None else (box.x, box.y, box.x + box.width, box.y + box.height)
        if edges != self._grid.edges.get(entity):
            if old is not None:
                self._grid.remove(entity)
            if edges is not None:
                self._grid.add(entity, edges)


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
