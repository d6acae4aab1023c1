"""Movement among tiles and solid entities."""

from dataclasses import dataclass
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
from mini_ecs.collision._packed_box import PackedBox
from mini_ecs.collision._slope_move import SlopeMove
from mini_ecs.collision._slopes import (
    Slope,
    as_slope,
    ground_under,
    penetrates_slope,
    slope_ray_hit,
)
from mini_ecs.collision._sweep import (
    Contacts,
    Obstacle,
    RayHit,
    first_impact,
    first_ray_hit,
    penetrates,
)
from mini_ecs.collision._tiles import MARGIN, SHORT_MOVE, TileGrid
from mini_ecs.state import SetUp
from mini_ecs.world import Entity, World

_NO_CONTACTS: Final = Contacts()


@dataclass(frozen=True, slots=True)
class Solid:
    """Makes an entity's `Box` an obstacle. A one-way solid stops only what comes from above."""

    one_way: bool = False


@dataclass(frozen=True, slots=True)
class Actor:
    """Marks an entity whose box moving solids carry and push."""


class Space(SetUp):
    """The obstacles of a level: a tile grid, and the world's entities with `Box` and `Solid`.

    It holds no game state. It sees solids as they are now, after an edit in place or a restore too.

    Args:
        world: Where the solids and actors are.
        tiles: The fixed walls, if there are any.
    """

    __slots__ = ("_actors", "_short_x", "_short_y", "_solids", "_tiles", "_world")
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
        self._solids = BoxIndex(world, world.query(Entity, Box).having(Solid))
        self._actors = BoxIndex(world, world.query(Entity, Box).having(Actor))
        self._refuse_packed_solids("Space")

    def move(self, box: Box | PackedBox, dx: float, dy: float, *, drop: bool = False) -> Contacts:
        """Move the box in a straight line until it meets an obstacle, then slide along it.

        On a slope, the box covers all of `dx` and climbs as it must. It follows the ground
        downhill if `dy` is above 0, as it is under gravity. A box that starts inside an obstacle
        is not held by that one, so it can get out.

        Args:
            box: The box to move, which is changed in place.
            dx: How far to go right.
            dy: How far to go down.
            drop: Whether to fall through one-way obstacles.

        Returns:
            What stopped each side.

        Raises:
            ValueError: A number is not finite, or a side of the box is under 0.001.
        """
        width, height = box.width, box.height
        total = box.x + box.y + width + height + dx + dy
        if not (width >= THINNEST and height >= THINNEST and isfinite(total)):
            require_movable("Space.move", box)
            require_finite("Space.move", "motion", dx, dy)
        if not (dx or dy):
            return _NO_CONTACTS
        if nearby := self._along(box, dx, dy, drop, None):
            return self._slide(box, dx, dy, drop, None, nearby)
        box.x += dx
        box.y += dy
        return _NO_CONTACTS

    def move_solid(self, entity: Entity, dx: float, dy: float) -> list[Entity]:
        """Move a solid along x and then y, carrying the actors on it and pushing those in its way.

        Nothing stops a solid. A one-way solid only carries and lifts.

        Returns:
            The actors that it crushed against another obstacle, in spawn order. They stay against
            that obstacle.
        """
        box = self._world.get(entity, Box)
        one_way = self._world.get(entity, Solid).one_way
        require_movable("Space.move_solid", box)
        require_finite("Space.move_solid", "motion", dx, dy)
        crushed = self._push_actors(entity, box, one_way, dx, 0.0) if dx else []
        if dy:
            crushed += self._push_actors(entity, box, one_way, 0.0, dy)
        return sorted(set(crushed))

    def blocked(self, box: Box | PackedBox) -> bool:
        """Return whether the box is inside an obstacle. One-way obstacles do not count."""
        require_box("Space.blocked", box)
        return any(
            penetrates_slope(box, piece) if isinstance(piece, Slope) else penetrates(box, piece)
            for piece in self._along(box, 0.0, 0.0, True, None)
        )

    def ground(self, box: Box | PackedBox) -> Obstacle | None:
        """Return what the box stands on. It is one-way only if everything underfoot is."""
        require_box("Space.ground", box)
        nearby = self._along(box, 0.0, SKIN, False, None)
        rectangles = _if_rectangles(nearby)
        if rectangles is None:
            return ground_under(box, map(as_slope, nearby))
        impact = first_impact(box, 0.0, SKIN, rectangles)
        return None if impact is None else impact.obstacle

    def raycast(self, x: float, y: float, dx: float, dy: float) -> RayHit | None:
        """Return the first hit on the line from (x, y) to (x + dx, y + dy), if any."""
        require_finite("Space.raycast", "start", x, y)
        require_finite("Space.raycast", "direction", dx, dy)
        nearby = self._along(Box(x, y, 0.0, 0.0), dx, dy, False, None)
        hits = [slope_ray_hit(x, y, dx, dy, piece) for piece in nearby if isinstance(piece, Slope)]
        hits.append(first_ray_hit(x, y, dx, dy, [o for o in nearby if isinstance(o, Obstacle)]))
        return min(filter(None, hits), key=lambda hit: hit.fraction, default=None)

    def _along(
        self, box: AnyBox, dx: float, dy: float, drop: bool, ignore: Entity | None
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
        for entity, other in self._solids.touching(left, top, right, bottom):
            if other is not box and entity != ignore:
                found.append(_obstacle(entity, other, self._world.get(entity, Solid).one_way))
        return _without_one_way(found) if drop else found

    def _slide(
        self,
        box: AnyBox,
        dx: float,
        dy: float,
        drop: bool,
        ignore: Entity | None,
        nearby: list[Obstacle | Slope] | None = None,
    ) -> Contacts:
        """Move a box. `nearby` is the result of `_along` for this motion, if that is known."""
        left = right = above = below = None
        while dx or dy:  # Each impact ends the motion on one axis, so this runs at most twice.
            rectangles = _if_rectangles(nearby or self._along(box, dx, dy, drop, ignore))
            nearby = None
            if rectangles is None:
                along = partial(self._along, box, drop=drop, ignore=ignore)
                return SlopeMove(box, dx, dy, Contacts(left, right, above, below), along).run()
            impact = first_impact(box, dx, dy, rectangles)
            if impact is None:
                box.x += dx
                box.y += dy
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
        return Contacts(left, right, above, below)

    def _push_actors(
        self, solid: Entity, box: Box, one_way: bool, dx: float, dy: float
    ) -> list[Entity]:
        """Move a solid along one axis, and return the actors that it crushed."""
        before = _obstacle(solid, box, one_way)
        after = box.moved(dx, dy)
        crushed: list[Entity] = []
        for entity, actor in self._actors_between(box, after):
            if actor is box:
                continue
            # Seen from the solid, it is the actor that moves, the opposite way.
            if first_impact(actor, -dx, -dy, (before,)):
                push_x = after.right - actor.x if dx > 0 else after.x - actor.right if dx else 0.0
                push_y = after.bottom - actor.y if dy > 0 else after.y - actor.bottom if dy else 0.0
                goal_x, goal_y = actor.x + push_x, actor.y + push_y
                self._slide(actor, push_x, push_y, False, solid)
                # A slope may turn the actor aside, so only the solid's own axis counts.
                if not one_way and abs(goal_x - actor.x if dx else goal_y - actor.y) > SKIN:
                    crushed.append(entity)
            elif abs(actor.bottom - box.y) <= SKIN:
                ground = self.ground(actor)
                if ground is not None and ground.entity == solid:
                    self._slide(actor, dx, dy, False, solid)
        box.x, box.y = after.x, after.y
        return crushed

    def _actors_between(self, start: Box, end: Box) -> list[tuple[Entity, AnyBox]]:
        """List the actors that touch the area which a solid sweeps, in spawn order."""
        left, right = min(start.x, end.x), max(start.right, end.right)
        top, bottom = min(start.y, end.y) - MARGIN, max(start.bottom, end.bottom) + MARGIN
        found: list[tuple[Entity, AnyBox]] = [*self._actors.touching(left, top, right, bottom)]
        packed = self._world.query(PackedBox).having(Actor)
        if len(packed):
            for chunk in packed.chunks():
                x, y = chunk[PackedBox.x], chunk[PackedBox.y]
                near = (x <= right) & (x + chunk[PackedBox.width] >= left)
                near &= (y <= bottom) & (y + chunk[PackedBox.height] >= top)
                found += [(e, self._world.get(e, PackedBox)) for e in chunk.entities[near].tolist()]
            found.sort(key=lambda row: row[0])
        return found

    def _refuse_packed_solids(self, operation: str) -> None:
        if len(self._world.query(PackedBox).having(Solid).without(Box)):
            raise TypeError(
                f"{operation}: an entity has Solid and a PackedBox, which cannot be an obstacle; "
                "give it a Box instead, or remove Solid and use Crowd.push_apart."
            )


def _obstacle(entity: Entity, box: Box, one_way: bool) -> Obstacle:
    return Obstacle(box.x, box.y, box.right, box.bottom, one_way, entity)


def _without_one_way(pieces: list[Obstacle | Slope]) -> list[Obstacle | Slope]:
    return [piece for piece in pieces if not piece.one_way]


def _if_rectangles(pieces: list[Obstacle | Slope]) -> list[Obstacle] | None:
    """Return the same list if it holds no slope, and otherwise None."""
    return None if Slope in map(type, pieces) else cast("list[Obstacle]", pieces)
