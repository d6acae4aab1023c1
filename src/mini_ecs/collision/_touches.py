"""What each sensor overlaps, and what it has met on the way."""

from collections import defaultdict
from collections.abc import Mapping, Sequence

import numpy as np

from mini_ecs.collision._box import SKIN, Box
from mini_ecs.collision._bulk_pairs import Edges, Floats, overlapping_pairs
from mini_ecs.collision._members import Members
from mini_ecs.collision._packed_box import PackedBox
from mini_ecs.collision._solid import Solid
from mini_ecs.collision._trails import Leg, Trails, met_on_the_way
from mini_ecs.world import Entity, World
from mini_ecs.world._internal import components_of

Touches = Mapping[Entity, list[Entity]]


def find_touches(
    world: World, sensors: Sequence[Entity], trails: Trails
) -> tuple[Touches, Touches]:
    """Return, by sensor, the boxes that overlap it now, and the others that passed through it."""
    members = Members(world, (), ())
    ids, boxes = members.entities, members.boxes("detect_overlaps")
    overlaps: defaultdict[Entity, list[Entity]] = defaultdict(list)
    passes: defaultdict[Entity, list[Entity]] = defaultdict(list)
    sensor_rows, _ = members.find(np.array(sensors, np.int64))

    # Candidates are found by the rectangle around each box's whole way.
    low, high = boxes[:2].copy(), boxes[:2].copy()
    legs = _legs_of(world, trails)
    movers, known = members.find(legs[0].astype(np.int64))
    legs = legs[1:].compress(known, axis=1)
    lowest, highest = np.minimum(legs[:2], legs[2:]), np.maximum(legs[:2], legs[2:])
    for axis in (0, 1):
        np.minimum.at(low[axis], movers, lowest[axis])
        np.maximum.at(high[axis], movers, highest[axis])
    high += boxes[2:]
    areas = Edges(low[0], low[1], high[0], high[1])
    first, second = overlapping_pairs(areas.take(sensor_rows), areas)
    first = sensor_rows[first]
    (kept,) = (first != second).nonzero()
    if not len(kept):
        return overlaps, passes
    first, second = first[kept], second[kept]
    order = movers.argsort(kind="stable")
    movers, legs = movers[order], legs.take(order, axis=1)

    a, b = boxes[:, first], boxes[:, second]
    now = ((a[:2] + a[2:] - SKIN > b[:2]) & (b[:2] + b[2:] - SKIN > a[:2])).all(axis=0)
    for sensor, other in zip(ids[first[now]].tolist(), ids[second[now]].tolist(), strict=True):
        overlaps[sensor].append(other)

    def way_of(row: int) -> tuple[Entity, Box, list[Leg]]:
        own = legs[:, movers.searchsorted(row) : movers.searchsorted(row, "right")]
        return Entity(ids.item(row)), Box(*boxes[:, row].tolist()), own.T.tolist()

    for row, other_row in zip(first[~now].tolist(), second[~now].tolist(), strict=True):
        (sensor, box, own), (other, other_box, others) = way_of(row), way_of(other_row)
        # A lift and its rider move in turn and stay apart, which an even pace would not show.
        if own and others and (world.has(sensor, Solid) or world.has(other, Solid)):
            continue
        if met_on_the_way(box, own, other_box, others):
            passes[sensor].append(other)
    return overlaps, passes


def _legs_of(world: World, trails: Trails) -> Floats:
    """Return five rows: the entities that have moved, and their legs."""
    legs = []
    if trails.legs:
        holders = {id(box): entity for entity, box in components_of(world, Box).items()}
        holders |= {id(box): entity for entity, box in components_of(world, PackedBox).items()}
        legs = [
            (mover if isinstance(mover, int) else holders.get(id(mover), 0), x, y, end_x, end_y)
            for mover, x, y, end_x, end_y in trails.legs
        ]
    return np.concatenate([np.array(legs, np.float64).reshape(-1, 5).T, *trails.crowd_legs], axis=1)
