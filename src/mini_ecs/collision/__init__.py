"""Swept boxes against tiles, slopes and solids; overlap events, ray casts and crowds.

Nothing here needs pygame, and numpy is loaded only when first needed. The y axis points down, and
every result comes in a fixed order.
"""

from typing import TYPE_CHECKING

from mini_ecs.collision._box import Box
from mini_ecs.collision._on_touch import Touch, on_touch
from mini_ecs.collision._overlaps import OverlapBegan, OverlapEnded, Sensor, detect_overlaps
from mini_ecs.collision._packed_box import PackedBox
from mini_ecs.collision._solid import Actor, Solid
from mini_ecs.collision._space import Space
from mini_ecs.collision._spatial_hash import SpatialHash
from mini_ecs.collision._sweep import Contacts, Obstacle, RayHit
from mini_ecs.collision._tile_shape import TileShape
from mini_ecs.collision._tiles import TileGrid

if TYPE_CHECKING:
    from mini_ecs.collision._crowd import Crowd, CrowdContacts
else:

    def __getattr__(name):
        """Import crowds on first use, because they load numpy."""
        if name in ("Crowd", "CrowdContacts"):
            from mini_ecs.collision import _crowd

            return getattr(_crowd, name)
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


__all__ = [
    "Actor",
    "Box",
    "Contacts",
    "Crowd",
    "CrowdContacts",
    "Obstacle",
    "OverlapBegan",
    "OverlapEnded",
    "PackedBox",
    "RayHit",
    "Sensor",
    "Solid",
    "Space",
    "SpatialHash",
    "TileGrid",
    "TileShape",
    "Touch",
    "detect_overlaps",
    "on_touch",
]
