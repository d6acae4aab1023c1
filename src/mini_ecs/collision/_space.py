"""Movement among tiles and solid entities."""

from dataclasses import dataclass
from typing import Final, NamedTuple

from mini_ecs.collision._box import SKIN, Box, require_box, require_finite
from mini_ecs.collision._sweep import Obstacle, RayHit, first_impact, first_ray_hit, penetrates
from mini_ecs.collision._tiles import TileGrid
from mini_ecs.world import Entity, World

# A box thinner than the skin would fit into the seam between two tiles.
_THINNEST: Final = 0.001


@dataclass(frozen=True, slots=True)
class Solid:
    """Makes an entity's `Box` an obstacle. A one-way solid stops only what comes from above."""

    one_way: bool = False


@dataclass(frozen=True, slots=True)
class Actor:
    """Marks an entity whose `Box` moving solids carry and push."""


class Contacts(NamedTuple):
    """What stopped a move, on each side of the box; None where nothing did."""

    left: Obstacle | None = None
    right: Obstacle | None = None
    above: Obstacle | None = None
    below: Obstacle | None = None


class Space:
    """The obstacles of a level: a tile grid, and the world's entities with `Box` and `Solid`.

    It keeps no state of its own, so it stays right when the world is restored.
    """

    __slots__ = ("_actors", "_solids", "_tiles", "_world")

    def __init__(self, world: World, tiles: TileGrid | None = None) -> None:
        self._world = world
        self._tiles = TileGrid(1, 1) if tiles is None else tiles
        self._solids = world.query(Entity, Box, Solid)
        self._actors = world.query(Entity, Box).having(Actor)

    def move(self, box: Box, dx: float, dy: float, *, drop: bool = False) -> Contacts:
        """Move the box in a straight line until it meets an obstacle, then slide along it.

        With `drop` it falls through one-way obstacles. A box that starts inside an obstacle is
        not held by that one, so it can get out.
        """
        _require_movable("Space.move", box)
        require_finite("Space.move", "motion", dx, dy)
        return self._slide(box, dx, dy, drop, None)

    def move_solid(self, entity: Entity, dx: float, dy: float) -> list[Entity]:
        """Move a solid along x and then y, carrying the actors on it and pushing those in its way.

        Nothing stops a solid. Returns the actors that it crushed against another obstacle, in
        spawn order; they stay against that obstacle. A one-way solid only carries and lifts.
        """
        box = self._world.get(entity, Box)
        one_way = self._world.get(entity, Solid).one_way
        _require_movable("Space.move_solid", box)
        require_finite("Space.move_solid", "motion", dx, dy)
        crushed = self._shove(entity, box, one_way, dx, 0.0) if dx else []
        if dy:
            crushed += self._shove(entity, box, one_way, 0.0, dy)
        return sorted(set(crushed))

    def blocked(self, box: Box) -> bool:
        """Return whether the box is inside an obstacle. One-way obstacles do not count."""
        require_box("Space.blocked", box)
        nearby = self._along(box, 0.0, 0.0, None)
        return any(not obstacle.one_way and penetrates(box, obstacle) for obstacle in nearby)

    def ground(self, box: Box) -> Obstacle | None:
        """Return what the box stands on. It is one-way only if everything underfoot is."""
        require_box("Space.ground", box)
        impact = first_impact(box, 0.0, SKIN, self._along(box, 0.0, SKIN, None))
        return None if impact is None else impact.obstacle

    def raycast(self, x: float, y: float, dx: float, dy: float) -> RayHit | None:
        """Return the first hit on the line from (x, y) to (x + dx, y + dy), if any."""
        require_finite("Space.raycast", "start", x, y)
        require_finite("Space.raycast", "direction", dx, dy)
        return first_ray_hit(x, y, dx, dy, self._along(Box(x, y, 0.0, 0.0), dx, dy, None))

    def _along(self, box: Box, dx: float, dy: float, ignore: Entity | None) -> list[Obstacle]:
        """List what the box may touch on its way: tiles, then solids in spawn order."""
        found = self._tiles._along(box, dx, dy)
        left, right = box.x + min(dx, 0) - SKIN, box.right + max(dx, 0) + SKIN
        for entity, other, solid in self._solids:
            near = other.x <= right and other.x + other.width >= left
            if near and other is not box and entity != ignore:
                found.append(_obstacle(entity, other, solid.one_way))
        return found

    def _slide(self, box: Box, dx: float, dy: float, drop: bool, ignore: Entity | None) -> Contacts:
        left = right = above = below = None
        while dx or dy:  # Each impact ends the motion on one axis, so this runs at most twice.
            nearby = self._along(box, dx, dy, ignore)
            impact = first_impact(box, dx, dy, [o for o in nearby if not (drop and o.one_way)])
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

    def _shove(self, solid: Entity, box: Box, one_way: bool, dx: float, dy: float) -> list[Entity]:
        """Move a solid along one axis, and return the actors that it crushed."""
        before = _obstacle(solid, box, one_way)
        after = box.moved(dx, dy)
        crushed: list[Entity] = []
        reach_left, reach_right = min(box.x, after.x), max(box.right, after.right)
        for entity, actor in self._actors:
            if actor is box or actor.x > reach_right or actor.x + actor.width < reach_left:
                continue
            # Seen from the solid, it is the actor that moves, the opposite way.
            if first_impact(actor, -dx, -dy, (before,)):
                push_x = after.right - actor.x if dx > 0 else after.x - actor.right if dx else 0.0
                push_y = after.bottom - actor.y if dy > 0 else after.y - actor.bottom if dy else 0.0
                goal = actor.moved(push_x, push_y)
                self._slide(actor, push_x, push_y, False, solid)
                if not one_way and abs(goal.x - actor.x) + abs(goal.y - actor.y) > SKIN:
                    crushed.append(entity)
            elif abs(actor.bottom - box.y) <= SKIN:
                ground = self.ground(actor)
                if ground is not None and ground.entity == solid:
                    self._slide(actor, dx, dy, False, solid)
        box.x, box.y = after.x, after.y
        return crushed


def _obstacle(entity: Entity, box: Box, one_way: bool) -> Obstacle:
    return Obstacle(box.x, box.y, box.right, box.bottom, one_way, entity)


def _require_movable(operation: str, box: Box) -> None:
    require_box(operation, box)
    if box.width < _THINNEST or box.height < _THINNEST:
        raise ValueError(
            f"{operation}: {box} is too thin to collide; make each side at least {_THINNEST}, "
            "or use Space.raycast for a point."
        )
