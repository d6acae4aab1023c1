"""Entities, components, queries and reacting. Import these names from `mini_ecs`."""

from mini_ecs.world._collector import Changes, Collector
from mini_ecs.world._dispatch import STOP, Propagation, Subscription
from mini_ecs.world._editor import WorldChange
from mini_ecs.world._entity import Entity, Unique, Visual
from mini_ecs.world._events import Reader
from mini_ecs.world._index import Index
from mini_ecs.world._query import Query
from mini_ecs.world._world import World, WorldStats
from mini_ecs.world.packed._chunk import Chunk
from mini_ecs.world.packed._fields import F32, F64, I32, I64, U8, Bool, Field, Packed, default
from mini_ecs.world.state._snapshot import Snapshot

__all__ = [
    "F32",
    "F64",
    "I32",
    "I64",
    "STOP",
    "U8",
    "Bool",
    "Changes",
    "Chunk",
    "Collector",
    "Entity",
    "Field",
    "Index",
    "Packed",
    "Propagation",
    "Query",
    "Reader",
    "Snapshot",
    "Subscription",
    "Unique",
    "Visual",
    "World",
    "WorldChange",
    "WorldStats",
    "default",
]
