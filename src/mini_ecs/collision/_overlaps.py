"""Events for boxes that begin and cease to overlap."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Final

from mini_ecs.collision._box import Box, require_box
from mini_ecs.collision._spatial_hash import SpatialHash
from mini_ecs.systems import Context
from mini_ecs.world import Entity, World

# Filing a box in a hash costs about as much as this many direct tests of it.
_FEW_SENSORS: Final = 16


@dataclass(slots=True)
class Sensor:
    """Makes an entity's `Box` report overlaps. `touching` lists them, in spawn order.

    That list is all the memory that `detect_overlaps` has, so it rewinds with the world.
    """

    touching: tuple[Entity, ...] = ()


@dataclass(frozen=True, slots=True)
class OverlapBegan:
    """Event: the box of `other` now overlaps that of `sensor`."""

    sensor: Entity
    other: Entity


@dataclass(frozen=True, slots=True)
class OverlapEnded:
    """Event: `other` has left `sensor`, lost its box, or been despawned."""

    sensor: Entity
    other: Entity


def detect_overlaps(source: Context | World) -> None:
    """Compare every sensor with every other box, and emit what changed since the last call.

    Add it as a system after everything has moved, or call it with a world. Events come by sensor in
    spawn order, those that ended first. Every sensor is up to date before the first is emitted.
    """
    world = source if isinstance(source, World) else source.world
    events: list[OverlapBegan | OverlapEnded] = []
    sensors = list(world.query(Entity, Box, Sensor))
    found = _overlapping([box for _, box, _ in sensors], world.query(Entity, Box))
    for (entity, _, sensor), others in zip(sensors, found, strict=True):
        touching = tuple(other for other in others if other != entity)
        if touching != sensor.touching:
            before, now = set(sensor.touching), set(touching)
            events += [OverlapEnded(entity, other) for other in sensor.touching if other not in now]
            events += [OverlapBegan(entity, other) for other in touching if other not in before]
            sensor.touching = touching
    for event in events:
        world.emit(event)


def _overlapping(sensors: list[Box], boxes: Iterable[tuple[Entity, Box]]) -> list[list[Entity]]:
    """For each sensor's box, list the entities whose boxes overlap it."""
    for box in sensors:
        require_box("detect_overlaps", box)
    if len(sensors) <= _FEW_SENSORS:
        return [[entity for entity, other in boxes if box.overlaps(other)] for box in sensors]
    sizes = sorted(max(box.width, box.height) for box in sensors)
    grid = SpatialHash[Entity](2 * sizes[len(sizes) // 2] or 1.0)
    for entity, box in boxes:
        grid.insert(entity, box)
    return [grid.query(box) for box in sensors]
