"""How far each drawn box moved in the latest step, so that it can be drawn between steps.

This is kept beside the loop and not on the boxes, because a box is state and this is view.
"""

from typing import Final
from weakref import WeakKeyDictionary, ref

import numpy as np
from numpy.typing import NDArray

from mini_ecs.collision import Box, PackedBox
from mini_ecs.loop import Loop
from mini_ecs.loop._internal import between_steps, watch_steps
from mini_ecs.motion import Position
from mini_ecs.pygame.sprites._sprite import PackedSprite, Sprite
from mini_ecs.world import Entity, World
from mini_ecs.world._internal import add_restore_listener

# In pixels a second. The eye cannot follow a faster move, so it is drawn as a jump.
TELEPORT_SPEED: Final = 3000.0

Floats = NDArray[np.float64]


class History:
    """Follows the boxes that have been drawn. A run that draws nothing pays nothing."""

    updating = False  # it never holds up a restore

    def __init__(self, world: World, hz: float) -> None:
        self._world = world
        self._longest_move = TELEPORT_SPEED / hz
        self._boxes: dict[Entity, list[float]] = {}  # x, y, dx and dy
        self._crowd: _CrowdHistory | None = None
        self._restored = False
        self.rewound = False
        """Whether the world was restored in or after the latest step."""

    def of(self, entity: Entity, box: Box | PackedBox) -> list[float]:
        """Return the x and y at which the latest step left a box, and how far it moved in each."""
        entry = self._boxes.get(entity)
        if entry is None:
            entry = self._boxes[entity] = [box.x, box.y, 0.0, 0.0]
        return entry

    def crowd_motion(self, ids: NDArray[np.int64]) -> tuple[Floats, Floats]:
        """Return how far each of some packed sprites moved in the latest step."""
        if self._crowd is None:
            self._crowd = _CrowdHistory(self._world)
        rows, known = self._crowd.find(ids)
        dx, dy = self._crowd.dx[rows], self._crowd.dy[rows]
        return (dx, dy) if known.all() else (dx * known, dy * known)

    def world_restored(self) -> None:
        """Note a restore. One that a step's hook makes is drawn as that step's movement."""
        self._restored = True

    def catch_up(self) -> None:
        """After a restore between steps, start again from where it put the boxes."""
        if not self._restored:
            return
        self._restored, self.rewound = False, True
        world, followed, self._boxes = self._world, self._boxes, {}
        for entity in (*followed, *world.query(Entity).having(Sprite).without(Position)):
            holder: Entity | None = entity if entity in world else None
            while holder is not None:  # a sprite with no box of its own follows an owner's
                if box := world.try_get(holder, Box) or world.try_get(holder, PackedBox):
                    self.of(holder, box)
                    break
                holder = world.owner(holder)
        if self._crowd is not None:
            self._crowd = _CrowdHistory(world)

    def after_step(self) -> None:
        """Measure the step that has just ended."""
        self._restored, self.rewound = False, self._restored
        try_get, longest = self._world.try_get, self._longest_move
        gone = []
        for entity, entry in self._boxes.items():
            box = try_get(entity, Box) or try_get(entity, PackedBox)
            if box is None:
                gone.append(entity)
                continue
            x, y = box.x, box.y
            dx, dy = x - entry[0], y - entry[1]
            sprite = try_get(entity, Sprite)
            if sprite is not None and sprite.teleported:
                sprite.teleported = False
                dx = dy = 0.0
            elif not (abs(dx) <= longest and abs(dy) <= longest):
                dx = dy = 0.0
            entry[:] = x, y, dx, dy
        for entity in gone:
            del self._boxes[entity]
        if self._crowd is not None:
            before, self._crowd = self._crowd, _CrowdHistory(self._world)
            self._crowd.measure_from(before, longest)


class _CrowdHistory:
    """Where the packed sprites were at one moment, in the order of their ids."""

    def __init__(self, world: World) -> None:
        # Each array starts with a row for id 0, which no entity has, so that none is empty.
        ids, xs, ys = [np.zeros(1, np.int64)], [np.zeros(1)], [np.zeros(1)]
        for chunk in world.query(PackedBox, PackedSprite).chunks():
            ids.append(chunk.entities)
            xs.append(chunk[PackedBox.x])
            ys.append(chunk[PackedBox.y])
        self.ids, self.x, self.y = np.concatenate(ids), np.concatenate(xs), np.concatenate(ys)
        if len(ids) > 2:
            order = self.ids.argsort(kind="stable")
            self.ids, self.x, self.y = self.ids[order], self.x[order], self.y[order]
        self.dx = self.dy = np.zeros(len(self.ids))

    def find(self, ids: NDArray[np.int64]) -> tuple[NDArray[np.intp] | slice, NDArray[np.bool_]]:
        """Return the row of each id, and whether the id is really there."""
        last = slice(-len(ids), None)
        if len(ids) <= len(self.ids) and (same := self.ids[last] == ids).all():
            return last, same
        rows = self.ids.searchsorted(ids).clip(max=len(self.ids) - 1)
        return rows, self.ids[rows] == ids

    def measure_from(self, before: "_CrowdHistory", longest: float) -> None:
        rows, known = before.find(self.ids)
        with np.errstate(invalid="ignore"):
            dx, dy = self.x - before.x[rows], self.y - before.y[rows]
        smooth = known & (abs(dx) <= longest) & (abs(dy) <= longest)
        self.dx, self.dy = np.where(smooth, dx, 0.0), np.where(smooth, dy, 0.0)


# The loop's hook keeps its history alive. A strong value here could keep the loop alive.
_histories: WeakKeyDictionary[Loop, ref[History]] = WeakKeyDictionary()


def history_of(loop: Loop, hz: float) -> History:
    """Return the history of a loop whose first fixed phase runs at `hz`, starting it if need be."""
    history = _histories[loop]() if loop in _histories else None
    if history is None:
        history = History(loop.world, hz)
        between_steps(loop, history.catch_up)
        watch_steps(loop, history.after_step)
        add_restore_listener(loop.world, history)
        _histories[loop] = ref(history)
    return history
