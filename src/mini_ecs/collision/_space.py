"""Movement among tiles and solid entities."""

from collections.abc import Container
from functools import partial
from math import isfinite
from typing import Final, cast

from mini_ecs.collision._box import (
    SKIN,
    THINNEST,
    AnyBox,
    Box,
    require_box,
    require_finite,
    require_movable,
)
from mini_ecs.collision._box_index import BoxIndex
from mini_ecs.collision._overlaps import Sensing
from mini_ecs.collision._packed_box import PackedBox
from mini_ecs.collision._slope_move import SlopeMove
from mini_ecs.collision._slopes import Slope, as_slope, first_ray_hit, ground_under, penetrates
from mini_ecs.collision._solid import Actor, Solid
from mini_ecs.collision._sweep import Contacts, Obstacle, RayHit, first_impact
from mini_ecs.collision._tiles import MARGIN, SHORT_MOVE, TileGrid
from mini_ecs.state import SetUp
from mini_ecs.world import Entity, World
from mini_ecs.world._internal import attached

_NO_CONTACTS: Final = Contacts()


class Space(SetUp):
    """The obstacles of a level: a tile grid, and the world's entities with a box and a `Solid`.

    It holds no game state. It sees solids as they are now, after an edit in place or a restore too.

    Where a method takes `through`, it ignores those solids: a set of entities, or a query.

    Args:
        world: Where the solids and actors are.
        tiles: The fixed walls, if there are any.
    """

    __slots__ = (
        "_actors",
        "_any_solids",
        "_sensing",
        "_short_x",
        "_short_y",
        "_solids",
        "_tiles",
        "_world",
    )
    _counted = ("_tiles",)

    def __init__(self, world: World, tiles: TileGrid | None = None) -> None:
        if not isinstance(tiles, TileGrid | None):
            raise TypeError(
                f"Space: the tiles are a {type(tiles).__name__}, not a TileGrid; "
                "pass TileGrid.from_text(rows, size), or a map layer's walls()."
            )
        self._world = world
        self._tiles = tiles = TileGrid(1, 1) if tiles is None else tiles
        self._short_x, self._short_y = SHORT_MOVE * tiles._width, SHORT_MOVE * tiles._height
        self._solids, self._actors = attached(world, _indexes)
        self._any_solids = world.query(Solid)
        self._sensing = attached(world, Sensing)

    def move(
        self,
        box: Box | PackedBox,
        dx: float,
        dy: float,
        *,
        drop: bool = False,
        through: Container[Entity] = (),
    ) -> Contacts:
        """Move the box in a straight line until it meets an obstacle, then slide along it.

        On a slope, the box covers all of `dx` and climbs as it must. It follows the ground
        downhill if `dy` is above 0, as it is under gravity. A box that starts inside an obstacle
        is not held by that one, so it can get out.

        A slope steeper than 2 in 1 stops it as a wall does, and it slides along that with `dy`. A
        gentler ceiling stops it rising, and it slides along that and reports `above`.

        Args:
            box: The box to move, which is changed in place.
            dx: How far to go right.
            dy: How far to go down.
            drop: Whether to fall through one-way obstacles.
            through: The solids to pass through, such as `world.query(Door)`.

        Returns:
            What stopped each side.

        Raises:
            ValueError: A number is not finite, or a side of the box is under 0.001.
        """
        x, y, width, height = box.x, box.y, box.width, box.height
        total = x + y + width + height + dx + dy
        if not (width >= THINNEST and height >= THINNEST and isfinite(total)):
            require_movable("Space.move", box)
            require_finite("Space.move", "motion", dx, dy)
        if not (dx or dy):
            return _NO_CONTACTS
        if nearby := self._along(box, dx, dy, drop, through):
            return self._slide(box, dx, dy, drop, through, nearby)
        box.x, box.y = x + dx, y + dy
        if self._sensing.sensors:
            self._note(box, x, y)
        return _NO_CONTACTS

    def move_solid(self, entity: Entity, dx: float, dy: float) -> list[Entity]:
        """Move a solid along x and then y, carrying the actors on it and pushing those in its way.

        Nothing stops a solid. A one-way solid only carries and lifts.

        Returns:
            The actors that it crushed against another obstacle, in spawn order. They stay against
            that obstacle.
        """
        box = self._world.try_get(entity, PackedBox) or self._world.get(entity, Box)
        one_way = self._world.get(entity, Solid).one_way
        require_movable("Space.move_solid", box)
        require_finite("Space.move_solid", "motion", dx, dy)
        crushed = self._push_actors(entity, box, one_way, dx, 0.0) if dx else []
        if dy:
            crushed += self._push_actors(entity, box, one_way, 0.0, dy)
        return sorted(set(crushed))

    def blocked(self, box: Box | PackedBox, *, through: Container[Entity] = ()) -> bool:
        """Return whether the box is inside an obstacle. One-way obstacles do not count.

        Slopes do. To ask whether a wall is beside a box, `move` a copy and read `left` or `right`.
        """
        require_box("Space.blocked", box)
        return any(
            penetrates(box, as_slope(each)) for each in self._along(box, 0, 0, True, through)
        )

    def ground(self, box: Box | PackedBox, *, through: Container[Entity] = ()) -> Obstacle | None:
        """Return what the box stands on. It is one-way only if everything underfoot is."""
        require_box("Space.ground", box)
        return ground_under(box, map(as_slope, self._along(box, 0.0, SKIN, False, through)))

    def raycast(
        self, x: float, y: float, dx: float, dy: float, *, through: Container[Entity] = ()
    ) -> RayHit | None:
        """Return the first hit on the line from (x, y) to (x + dx, y + dy), if any."""
        require_finite("Space.raycast", "start", x, y)
        require_finite("Space.raycast", "direction", dx, dy)
        nearby = self._along(Box(x, y, 0.0, 0.0), dx, dy, False, through)
        return first_ray_hit(x, y, dx, dy, nearby) if nearby else None

    def _along(
        self, box: AnyBox, dx: float, dy: float, drop: bool, through: Container[Entity]
    ) -> list[Obstacle | Slope]:
        """List what the box may touch on its way: tiles, then solids in spawn order."""
        x, y = box.x, box.y
        if dx < 0:
            left, right = x + dx - MARGIN, x + box.width + MARGIN
        else:
            left, right = x - MARGIN, x + box.width + dx + MARGIN
        if dy < 0:
            top, bottom = y + dy - MARGIN, y + box.height + MARGIN
        else:
            top, bottom = y - MARGIN, y + box.height + dy + MARGIN
        if right - left < self._short_x and bottom - top < self._short_y:
            found = self._tiles._within(left, top, right, bottom)
        else:
            found = self._tiles._along(x, y, box.right, box.bottom, dx, dy)
        for _ in self._any_solids:  # the quickest way to ask whether there are any
            for entity, other in self._solids.touching(left, top, right, bottom):
                if other is not box and entity not in through:
                    found.append(_obstacle(entity, other, self._world.get(entity, Solid).one_way))
            break
        return [piece for piece in found if not piece.one_way] if drop else found

    def _slide(
        self,
        box: AnyBox,
        dx: float,
        dy: float,
        drop: bool,
        through: Container[Entity],
        nearby: list[Obstacle | Slope] | None = None,
    ) -> Contacts:
        """Move a box. `nearby` is the result of `_along` for this motion, if that is known."""
        left = right = above = below = None
        while dx or dy:  # Each impact ends the motion on one axis, so this runs at most twice.
            pieces, nearby = nearby or self._along(box, dx, dy, drop, through), None
            if Slope in map(type, pieces):
                along = partial(self._along, box, drop=drop, through=through)
                contacts = Contacts(left, right, above, below)
                return SlopeMove(box, dx, dy, contacts, along, partial(self._note, box)).run()
            x, y = box.x, box.y
            impact = first_impact(box, dx, dy, cast("list[Obstacle]", pieces))
            if impact is None:
                box.x, box.y = x + dx, y + dy
                self._note(box, x, y)
                break
            time, sideways, obstacle = impact
            # The box is set flush from the obstacle's edge, which is exact; dx * time is not.
            if sideways:
                if dx > 0:
                    box.x, right = max(box.x, obstacle.left - box.width), obstacle
                else:
                    box.x, left = min(box.x, obstacle.right), obstacle
                box.y += dy * time
                dx, dy = 0.0, dy * (1 - time)
            else:
                if dy > 0:
                    box.y, below = max(box.y, obstacle.top - box.height), obstacle
                else:
                    box.y, above = min(box.y, obstacle.bottom), obstacle
                box.x += dx * time
                dx, dy = dx * (1 - time), 0.0
            self._note(box, x, y)
        return Contacts(left, right, above, below)

    def _note(self, box: AnyBox, x: float, y: float) -> None:
        """Let the sensors know that a box has come straight from (x, y)."""
        if self._sensing.sensors:
            self._sensing.trails.legs.append((box, (x, y, box.x, box.y)))

    def _push_actors(
        self, solid: Entity, box: AnyBox, one_way: bool, dx: float, dy: float
    ) -> list[Entity]:
        """Move a solid along one axis, and return the actors that it crushed."""
        before = _obstacle(solid, box, one_way)
        after = Box(box.x + dx, box.y + dy, box.width, box.height)
        left, right = min(box.x, after.x), max(box.right, after.right)
        top, bottom = min(box.y, after.y) - MARGIN, max(box.bottom, after.bottom) + MARGIN
        crushed: list[Entity] = []
        for entity, actor in self._actors.touching(left, top, right, bottom):
            if actor is box:
                continue
            # Seen from the solid, it is the actor that moves, the opposite way.
            if first_impact(actor, -dx, -dy, (before,)):
                push_x = after.right - actor.x if dx > 0 else after.x - actor.right if dx else 0.0
                push_y = after.bottom - actor.y if dy > 0 else after.y - actor.bottom if dy else 0.0
                goal_x, goal_y = actor.x + push_x, actor.y + push_y
                self._slide(actor, push_x, push_y, False, (solid,))
                # A slope may turn the actor aside, so only the solid's own axis counts.
                if not one_way and abs(goal_x - actor.x if dx else goal_y - actor.y) > SKIN:
                    crushed.append(entity)
            elif abs(actor.bottom - box.y) <= SKIN:
                ground = self.ground(actor)
                if ground is not None and ground.entity == solid:
                    self._slide(actor, dx, dy, False, (solid,))
        box.x, box.y = after.x, after.y
        self._note(box, before.left, before.top)
        return crushed


def _indexes(world: World) -> tuple[BoxIndex, BoxIndex]:
    return BoxIndex(world, Solid), BoxIndex(world, Actor)


def _obstacle(entity: Entity, box: AnyBox, one_way: bool) -> Obstacle:
    return Obstacle(box.x, box.y, box.right, box.bottom, one_way, entity)
