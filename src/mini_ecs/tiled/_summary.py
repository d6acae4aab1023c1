"""A map as plain data, leaving out whatever depends on its format or folder."""

import dataclasses
import math
import zlib
from collections.abc import Iterable, Mapping
from pathlib import Path

from mini_ecs.tiled._grid import TileLayer
from mini_ecs.tiled._model import ImageLayer, Layer, MapObject, ObjectLayer, Tile, Tileset
from mini_ecs.tiled._references import EnumIndex, ObjectId


def summarize(
    level: object,
    tilesets: Iterable[Tileset],
    layers: Iterable[TileLayer | ObjectLayer | ImageLayer],
) -> dict[str, object]:
    """Describe a map with dicts, lists, strings, finite numbers, booleans and None alone."""
    return {
        "kind": "map",
        **_pick(level, "class_name columns rows first_cell tile_width tile_height infinite"),
        **_pick(level, "background render_order parallax_origin properties"),
        "tilesets": [_tileset(tileset) for tileset in tilesets],
        "layers": [_layer(layer) for layer in layers],
    }


def _tileset(tileset: Tileset) -> dict[str, object]:
    # A collection's tile size is left out, since Tiled works it out afresh when it saves.
    return _pick(tileset, "name class_name offset properties") | {"tiles": len(tileset.tiles)}


def _layer(layer: TileLayer | ObjectLayer | ImageLayer) -> dict[str, object]:
    groups: list[str] = []
    outer: Layer = layer
    while outer.group is not None:
        outer = outer.group
        groups.insert(0, outer.name)
    shared = _pick(layer, "name class_name visible opacity tint offset parallax properties")
    shared["groups"] = groups
    if isinstance(layer, ObjectLayer):
        return {"kind": "objects", **shared, "objects": [_object(each) for each in layer.objects]}
    if isinstance(layer, ImageLayer):
        size = [layer.image.width, layer.image.height] if layer.image else None
        return {"kind": "image", **shared, "size": size, **_pick(layer, "repeat_x repeat_y")}
    count = checksum = 0
    names: dict[Tile, str] = {}
    for column, row, tile in layer.cells():
        if tile not in names:
            names[tile] = ascii(_tile(tile))
        count += 1
        checksum = zlib.crc32(f"{column},{row},{names[tile]}".encode(), checksum)
    return {"kind": "tiles", **shared, "tiles": count, "checksum": f"{checksum:08x}"}


def _object(each: MapObject) -> dict[str, object]:
    result = _pick(each, "id name class_name shape x y width height rotation visible properties")
    if each.tile is not None:
        result["tile"] = _tile(each.tile)
    if each.text is not None:
        result["text"] = _plain(dataclasses.asdict(each.text))
    if each.shape in ("polygon", "polyline"):
        result["points"] = _plain(each.points)
    return result


def _tile(tile: Tile) -> dict[str, object]:
    # Not its gid: Tiled renumbers tilesets when it saves.
    return {"tileset": tile.tileset.name, **_pick(tile, "id flip_x flip_y flip_diagonal")}


def _pick(owner: object, names: str) -> dict[str, object]:
    return {name: _plain(getattr(owner, name)) for name in names.split()}


def _plain(value: object) -> object:
    if isinstance(value, Mapping):
        return {name: _plain(value[name]) for name in sorted(value)}
    if isinstance(value, tuple):
        return [_plain(item) for item in value]
    if isinstance(value, ObjectId | EnumIndex):
        return int(value)
    if isinstance(value, Path):
        return value.name
    if isinstance(value, float):
        if not math.isfinite(value):
            return str(value)
        # The two formats print different numbers of digits, and JSON writes 1.0 as 1.
        rounded = float(f"{value:.12g}")
        return int(rounded) if rounded.is_integer() else rounded
    return value
