"""What each sensor overlaps, and what it has met on the way."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Final, TypeAlias

from mini_ecs.collision._box import Box, require_box
from mini_ecs.collision._packed_box import PackedBox
from mini_ecs.collision._solid import Solid
from mini_ecs.collision._trails import Trails, Way, met_on_the_way
from mini_ecs.world import Entity, World

Touches: TypeAlias = defaultdict[Entity, list[Entity]]

# Up to this many sensors times boxes, testing every pair is quicker than numpy.
_FEW_PAIRS: Final = 2000


def find_touches(
    world: World, sensors: Sequence[Entity], trails: Trails
) -> tuple[Touches, Touches]:
    """Return, by sensor, the boxes that overlap it now, and the others that passed through it."""
    few = len(sensors) * len(world.query(Box)) <= _FEW_PAIRS
    if few and not trails.crowd_legs and not len(world.query(PackedBox)):
        overlapping, close = _test_every_pair(world, sensors, trails)
    else:
        from mini_ecs.collision._bulk_touches import search_pairs  # it loads numpy

        overlapping, close = search_pairs(world, sensors, trails)
    overlaps: Touches = defaultdict(list)
    passes: Touches = defaultdict(list)
    for sensor, entity in overlapping:
        overlaps[sensor].append(entity)
    for own, other in close:
        # A lift and its rider move in turn and stay apart, which an even pace would not show.
        has_solid = world.has(own.entity, Solid) or world.has(other.entity, Solid)
        if not (has_solid and own.legs and other.legs) and met_on_the_way(own, other):
            passes[own.entity].append(other.entity)
    return overlaps, passes


def _test_every_pair(
    world: World, sensors: Sequence[Entity], trails: Trails
) -> tuple[list[tuple[Entity, Entity]], list[tuple[Way, Way]]]:
    """Return each sensor with each box that overlaps it, and with each that may have met it."""
    boxes, legs = dict(world.query(Entity, Box)), trails.legs_by_entity(world)
    for box in boxes.values():
        require_box("detect_overlaps", box)

    def way_of(entity: Entity) -> Way:
        return Way(entity, boxes[entity], legs.get(entity, ()))

    areas = boxes | {entity: way_of(entity).area() for entity in legs if entity in boxes}
    overlapping, close = [], []
    for sensor in filter(boxes.__contains__, sensors):
        overlaps_area = areas[sensor].overlaps
        for other, area in areas.items():
            if overlaps_area(area) and other != sensor:
                if boxes[sensor].overlaps(boxes[other]):
                    overlapping.append((sensor, other))
                else:
                    close.append((way_of(sensor), way_of(other)))
    return overlapping, close
