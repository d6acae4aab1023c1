"""Maps drawn in the Tiled editor, read from TMX or JSON. Needs no window."""

from mini_ecs.tiled._grid import TileLayer
from mini_ecs.tiled._loading import load_map
from mini_ecs.tiled._map import TiledMap
from mini_ecs.tiled._model import (
    Image,
    ImageLayer,
    Layer,
    MapObject,
    ObjectLayer,
    Text,
    Tile,
    Tileset,
)
from mini_ecs.tiled._properties import Properties
from mini_ecs.tiled._spawning import spawn_objects

__all__ = [
    "Image",
    "ImageLayer",
    "Layer",
    "MapObject",
    "ObjectLayer",
    "Properties",
    "Text",
    "Tile",
    "TileLayer",
    "TiledMap",
    "Tileset",
    "load_map",
    "spawn_objects",
]
