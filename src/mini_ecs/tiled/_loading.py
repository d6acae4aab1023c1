"""Reading a map and its layers."""

import re
import warnings
from array import array
from collections.abc import Iterator
from typing import Any

from mini_ecs._files import FileError, Place, StrPath, locate, show
from mini_ecs.tiled import _schema
from mini_ecs.tiled._decoding import decode
from mini_ecs.tiled._documents import read_document
from mini_ecs.tiled._grid import CHUNK, Chunks, TileLayer, chunks_covering, paste
from mini_ecs.tiled._images import read_image
from mini_ecs.tiled._map import TiledMap
from mini_ecs.tiled._model import ImageLayer, Layer, ObjectLayer, Tile
from mini_ecs.tiled._objects import Objects
from mini_ecs.tiled._properties import read_properties
from mini_ecs.tiled._schema import Table
from mini_ecs.tiled._tilesets import GID_MASK

# In all layers together: sixteen of 1024 x 1024, which take 64 MiB.
MAX_CELLS = 2**24

_SLICE = 2**16
_WHITE = (255, 255, 255, 255)


def load_map(path: StrPath) -> TiledMap:
    """Read an orthogonal map in TMX or JSON, with the tilesets and templates that it names.

    A missing image that the map does not use gives a warning, and its tiles are left out.

    Raises:
        FileError: Anything else is wrong with any of those files.
    """
    place = Place(locate(path))
    raw = _schema.read(_schema.Map, read_document(place.path, "map"), place)
    if raw.orientation != "orthogonal":
        raise (place / "orientation").error(
            f"{raw.orientation} maps are not read; "
            "in Tiled's Map Properties, set Orientation to Orthogonal"
        )
    reader = _LayerReader(raw)
    for number, entry in enumerate(raw.tilesets, 1):
        name = entry.get("name") or entry.get("source")
        reader.objects.tilesets.add(entry, place / f"tileset {show(name or number)}")
    layers = tuple(reader.read(raw.layers, None, place))
    if unusable := reader.objects.tilesets.unusable():
        more = f" ({len(unusable) - 1} more like it)" if len(unusable) > 1 else ""
        warnings.warn(f"{unusable[0]} (the map does not use it){more}", stacklevel=2)
    left, top, columns, rows = _extent(layers) if raw.infinite else (0, 0, raw.width, raw.height)
    return TiledMap(
        path=place.path,
        class_name=raw.class_name,
        properties=read_properties(raw, place),
        columns=columns,
        rows=rows,
        first_cell=(left, top),
        tile_width=raw.tilewidth,
        tile_height=raw.tileheight,
        infinite=raw.infinite,
        background=raw.backgroundcolor,
        render_order=raw.renderorder,
        parallax_origin=_parallax_origin(raw),
        tilesets=tuple(reader.objects.tilesets.all),
        layers=layers,
    )


def _parallax_origin(raw: _schema.Map) -> tuple[float, float]:
    # Tiled subtracted the origin from the view's centre, as its manual says. From 1.10.91 it adds.
    if tuple(map(int, re.findall(r"\d{1,4}", f"{raw.tiledversion}"))) >= (1, 10, 91):
        return 0 - raw.parallaxoriginx, 0 - raw.parallaxoriginy
    return raw.parallaxoriginx, raw.parallaxoriginy


def _extent(layers: tuple[Layer, ...]) -> tuple[int, int, int, int]:
    keys = [key for layer in layers if isinstance(layer, TileLayer) for key in layer._chunks]
    if not keys:
        return 0, 0, 1, 1  # As Tiled measures an empty infinite map.
    xs, ys = zip(*keys, strict=True)
    left, top = min(xs), min(ys)
    return left * CHUNK, top * CHUNK, (max(xs) - left + 1) * CHUNK, (max(ys) - top + 1) * CHUNK


def _distinct(numbers: "array[int]") -> Iterator[int]:
    # A slice at a time: in damaged data, millions of numbers may all differ.
    for start in range(0, len(numbers), _SLICE):
        yield from dict.fromkeys(numbers[start : start + _SLICE])


class _LayerReader:
    def __init__(self, raw: _schema.Map) -> None:
        self.objects = Objects()
        self._map = raw
        self._cells = 0

    def read(
        self, entries: list[Table], group: Layer | None, place: Place
    ) -> Iterator[TileLayer | ObjectLayer | ImageLayer]:
        """Yield layers from back to front, those inside groups too."""
        for number, entry in enumerate(entries, 1):
            here = place / f"layer {show(entry.get('name') or number)}"
            raw = _schema.read(_schema.Layer, entry, here)
            if "type" not in entry:
                raise here.error("'type' is missing; add it")
            shared = self._shared(raw, group, here)
            if raw.type == "group":
                yield from self.read(raw.layers, Layer(**shared), here)
            elif raw.type == "objectgroup":
                objects = self.objects.read(raw.objects, raw.name, shared["offset"], here)
                yield ObjectLayer(**shared, objects=objects, draw_order=raw.draworder)
            elif raw.type == "imagelayer":
                image = read_image(raw, here)
                yield ImageLayer(**shared, image=image, repeat_x=raw.repeatx, repeat_y=raw.repeaty)
            else:
                chunks, tiles = self._grid(raw, here)
                size = self._map.tilewidth, self._map.tileheight
                yield TileLayer(**shared, _chunks=chunks, _tiles=tiles, _cell_size=size)

    def _shared(self, raw: _schema.Layer, group: Layer | None, place: Place) -> dict[str, Any]:
        """Return the fields of `Layer`, combined with those of the group."""
        if raw.mode != "normal":
            raise place.error(
                f"the blend mode {show(raw.mode)} is not supported; set it to Normal in Tiled"
            )
        visible, opacity, tint = raw.visible, float(raw.opacity), raw.tintcolor or _WHITE
        x, y = float(raw.offsetx), float(raw.offsety)
        parallax_x, parallax_y = float(raw.parallaxx), float(raw.parallaxy)
        if raw.type == "imagelayer" and "offsetx" not in raw.model_fields_set:
            x, y = x + raw.x, y + raw.y  # How Tiled placed an image before 0.15.
        if group is not None:
            visible, opacity = visible and group.visible, opacity * group.opacity
            red, green, blue, alpha = (
                round(own * outer / 255) for own, outer in zip(tint, group.tint, strict=True)
            )
            tint = red, green, blue, alpha
            x, y = x + group.offset[0], y + group.offset[1]
            parallax_x, parallax_y = parallax_x * group.parallax[0], parallax_y * group.parallax[1]
        return {
            "id": raw.id,
            "name": raw.name,
            "class_name": raw.class_name,
            "properties": read_properties(raw, place),
            "group": group,
            "visible": visible,
            "opacity": opacity,
            "tint": tint,
            "offset": (x, y),
            "parallax": (parallax_x, parallax_y),
        }

    def _grid(self, raw: _schema.Layer, place: Place) -> tuple[Chunks, dict[int, Tile]]:
        chunks: Chunks = {}
        tiles: dict[int, Tile] = {}
        for piece, here in self._pieces(raw, place):
            left, top = piece.x + int(raw.x), piece.y + int(raw.y)
            self._cells += chunks_covering(left, top, piece.width, piece.height) * CHUNK**2
            if self._cells > MAX_CELLS:
                raise here.error(
                    f"the map is over the limit of {MAX_CELLS:,} cells in all layers; split it up"
                )
            numbers = decode(piece.data, raw, piece.width * piece.height, here)
            for number in _distinct(numbers):
                if number & GID_MASK and number not in tiles:
                    try:
                        tiles[number] = self.objects.tilesets.find(number, here)
                    except FileError as error:
                        # Searching for the cell is slow, so it waits until one is wrong.
                        row, column = divmod(numbers.index(number), piece.width)
                        cell = place / f"column {left + column}, row {top + row}"
                        raise cell.error(error.problem) from None
            paste(chunks, numbers, left, top, piece.width)
        return chunks, tiles

    def _pieces(self, raw: _schema.Layer, place: Place) -> Iterator[tuple[_schema.Chunk, Place]]:
        if raw.chunks is not None:
            for number, entry in enumerate(raw.chunks, 1):
                here = place / f"chunk {number}"
                yield _schema.read(_schema.Chunk, entry, here), here
        elif not self._map.infinite or str(raw.data or "").strip():
            width = self._map.width if raw.width is None else raw.width
            height = self._map.height if raw.height is None else raw.height
            yield _schema.Chunk(x=0, y=0, width=width, height=height, data=raw.data), place
