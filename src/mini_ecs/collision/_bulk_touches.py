"""The boxes that are at or near each sensor, in a world of many."""

from collections.abc import Sequence

import numpy as np

from mini_ecs.collision._box import SKIN, Box
from mini_ecs.collision._bulk_pairs import Edges, overlapping_pairs
from mini_ecs.collision._members import Members
from mini_ecs.collision._trails import Trails, Way
from mini_ecs.world import Entity, World


def search_pairs(
    world: World, sensors: Sequence[Entity], trails: Trails
) -> tuple[list[tuple[Entity, Entity]], list[tuple[Way, Way]]]:
    """Return each sensor with each box that overlaps it, and with each that may have met it."""
    members = Members(world, world.query(Entity))
    ids, boxes = members.entities, members.boxes("detect_overlaps")
    single = [(entity, *leg) for entity, own in trails.legs_by_entity(world).items() for leg in own]
    legs = np.concatenate([np.array(single).reshape(-1, 5).T, *trails.crowd_legs], axis=1)
    movers, known = members.find(legs[0].astype(np.int64))
    legs = legs[1:].compress(known, axis=1)

    # Candidates are found by the rectangle around each box's whole way.
    low, high = boxes[:2].copy(), boxes[:2].copy()
    for axis in (0, 1):
        np.minimum.at(low[axis], movers, np.minimum(legs[axis], legs[axis + 2]))
        np.maximum.at(high[axis], movers, np.maximum(legs[axis], legs[axis + 2]))
    areas = Edges(*low, *(high + boxes[2:]))
    sensor_rows, _ = members.find(np.array(sensors, np.int64))
    first, second = overlapping_pairs(areas.take(sensor_rows), areas)
    pairs = np.array([sensor_rows[first], second])
    pairs = pairs[:, pairs[0] != pairs[1]]
    a, b = boxes[:, pairs[0]], boxes[:, pairs[1]]
    now = ((a[:2] + a[2:] - SKIN > b[:2]) & (b[:2] + b[2:] - SKIN > a[:2])).all(axis=0)
    order = movers.argsort(kind="stable")
    movers = movers[order]

    def way_of(row: int) -> Way:
        own = order[movers.searchsorted(row) : movers.searchsorted(row, "right")]
        return Way(Entity(ids.item(row)), Box(*boxes[:, row].tolist()), legs[:, own].T.tolist())

    close = [(way_of(sensor), way_of(other)) for sensor, other in pairs[:, ~now].T.tolist()]
    return ids[pairs[:, now]].T.tolist(), close
