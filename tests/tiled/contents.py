"""A loaded map as plain data, without what depends on its format or folder."""

from collections.abc import Mapping
from dataclasses import fields, is_dataclass
from pathlib import Path

from mini_ecs.tiled import MapObject, Tile, TileLayer, Tileset, load_map


def contents(path):
    return plain(load_map(path)) | {"path": None}


def plain(value):
    if isinstance(value, Tile):  # Not its gid: Tiled renumbers tilesets when it saves.
        return value.tileset.name, value.id, value.flip_x, value.flip_y, value.flip_diagonal
    if isinstance(value, Tileset):
        return value.name, value.offset, len(value.tiles), plain(value.properties)
    if is_dataclass(value):
        names = [each.name for each in fields(value) if not each.name.startswith("_")]
        parts = {name: getattr(value, name) for name in names}
        if isinstance(value, TileLayer):
            parts |= {"id": None, "cells": tuple(value.cells())}
        return plain(parts | ({"points": value.points} if isinstance(value, MapObject) else {}))
    if isinstance(value, Mapping):
        return {name: plain(member) for name, member in value.items()}
    if isinstance(value, tuple):
        return [plain(item) for item in value]
    if isinstance(value, Path):
        return value.name
    return round(value, 6) if isinstance(value, float) else value
