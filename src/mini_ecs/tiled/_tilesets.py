"""Reading tilesets, and finding the tile that a number in a map stands for."""

import os
from bisect import bisect_right
from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace
from typing import TypeAlias

from mini_ecs._files import FileError, Place, locate_beside, require_beside, show
from mini_ecs.state import SetUp
from mini_ecs.tiled import _schema
from mini_ecs.tiled._documents import read_document
from mini_ecs.tiled._images import read_image
from mini_ecs.tiled._model import Image, MapObject, Tile, Tileset
from mini_ecs.tiled._properties import Properties, inherit, read_properties
from mini_ecs.tiled._schema import Table

ShapeReader: TypeAlias = Callable[[Table, Place], tuple[MapObject, ...]]

# The top four bits of a tile number are flags. The fourth only means something on hexagonal maps.
GID_MASK = 0x0FFFFFFF
_FLIP_X, _FLIP_Y, _FLIP_DIAGONAL = 0x80000000, 0x40000000, 0x20000000


class Tilesets:
    """The tilesets of one map."""

    def __init__(self, read_shapes: ShapeReader) -> None:
        self.all: list[Tileset] = []
        # While this is set, a shape must not lead to a tileset, which could be the same one.
        self.reading = False
        self._next_gid = 1
        self._read_shapes = read_shapes
        self._by_file: dict[str, Tileset] = {}
        self._numbering: list[tuple[int, Tileset]] = []
        self._missing: dict[Tileset, dict[int | None, FileError]] = {}
        self._placed: dict[tuple[Tileset, int, int], Tile] = {}

    def add(self, entry: Table, place: Place) -> None:
        """Read a tileset that the map lists."""
        reference = _schema.read(_schema.TilesetReference, entry, place)
        at = bisect_right(self._numbering, reference.firstgid, key=lambda pair: pair[0])
        # Tiled gives an empty tileset the same firstgid as the next one, which then wins.
        if (
            at
            and self._numbering[at - 1][0] == reference.firstgid
            and self._numbering[at - 1][1].tiles
        ):
            raise place.error(f"another tileset has firstgid {reference.firstgid}; renumber one")
        if reference.source:
            tileset = self.external(reference.source, place, reference.firstgid)
        else:
            tileset = self._build(entry, place, reference.firstgid)
        self._numbering.insert(at, (reference.firstgid, tileset))

    def external(self, source: str, place: Place, first_gid: int | None = None) -> Tileset:
        """Return the tileset in a file, read once. One that only a template uses comes last."""
        path = require_beside(place, source, "tileset")
        key = os.path.normcase(os.path.realpath(path))
        if key not in self._by_file:
            entry = read_document(path, "tileset")
            self._by_file[key] = self._build(entry, Place(path), first_gid or self._next_gid)
        return self._by_file[key]

    def unusable(self) -> list[FileError]:
        """Return the error of each missing image. It is raised only if the map uses the image."""
        return list(dict.fromkeys(e for errors in self._missing.values() for e in errors.values()))

    def find(self, number: int, place: Place) -> Tile:
        """Return the tile for a number in the map."""
        at = bisect_right(self._numbering, number & GID_MASK, key=lambda pair: pair[0])
        if not at:
            raise place.error(f"tile {number & GID_MASK} is in no tileset; add its tileset")
        first_gid, tileset = self._numbering[at - 1]
        return self.find_in(tileset, first_gid, number, place)

    def find_in(self, tileset: Tileset, first_gid: int, number: int, place: Place) -> Tile:
        """Return the tile for a number, in a file that numbers `tileset` from `first_gid`."""
        tile_id = (number & GID_MASK) - first_gid
        key = tileset, tile_id, number & ~GID_MASK
        if key not in self._placed:
            if tile_id not in tileset.tiles:
                missing = self._missing[tileset]
                if error := missing.get(tile_id) or missing.get(None):
                    raise error
                raise place.error(
                    f"tile {number & GID_MASK} would be id {tile_id} of the tileset "
                    f"{show(tileset.name)}, which has no such tile; erase it or restore the tile"
                )
            tile = tileset.tiles[tile_id]
            if number & ~GID_MASK:
                tile = replace(
                    tile,
                    flip_x=bool(number & _FLIP_X),
                    flip_y=bool(number & _FLIP_Y),
                    flip_diagonal=bool(number & _FLIP_DIAGONAL),
                )
            self._placed[key] = tile
        return self._placed[key]

    def _build(self, entry: Table, place: Place, first_gid: int) -> Tileset:
        raw = _schema.read(_schema.Tileset, entry, place)
        tiles = _Tiles(raw, first_gid, place)
        side = "bottomleft" if raw.objectalignment == "unspecified" else raw.objectalignment
        tiles.tileset = Tileset(
            name=raw.name,
            class_name=raw.class_name,
            properties=read_properties(raw, place),
            tile_width=raw.tilewidth,
            tile_height=raw.tileheight,
            tiles=tiles,
            offset=(raw.tileoffset.x, raw.tileoffset.y),
            anchor=(
                0.0 if "left" in side else 1.0 if "right" in side else 0.5,
                0.0 if "top" in side else 1.0 if "bottom" in side else 0.5,
            ),
            fit_grid=raw.tilerendersize == "grid",
            keep_aspect=raw.fillmode == "preserve-aspect-fit",
        )
        self._missing[tiles.tileset] = tiles.missing
        self.reading = True
        tiles.describe(self._read_shapes)
        self.reading = False
        self._next_gid = max(self._next_gid, tiles.gid_after())
        self.all.append(tiles.tileset)
        return tiles.tileset


class _Tiles(SetUp, Mapping[int, Tile]):
    """A tileset's tiles. The plain ones of a sheet, of which there may be many, are made on use."""

    tileset: Tileset
    _counted = ("_raw", "_first_gid", "_sheet")  # and not which tiles have been asked for

    def __init__(self, raw: _schema.Tileset, first_gid: int, place: Place) -> None:
        self._raw = raw
        self._first_gid = first_gid
        self._place = place
        self._made: dict[int, Tile] = {}
        # Why a tile has no image, by its id. The key None stands for the whole sheet.
        self.missing: dict[int | None, FileError] = {}
        self._sheet = self._image(raw, None, place)
        self._columns = self._count = 0
        self._extra_ids: list[int] = []
        if self._sheet is not None:
            if not (raw.tilewidth and raw.tileheight):
                raise place.error("tilewidth and tileheight must be at least 1; set them")
            # Tiled needs a margin only at the left and top.
            spare = raw.spacing - raw.margin
            self._columns = max(0, (self._sheet.width + spare) // (raw.tilewidth + raw.spacing))
            rows = max(0, (self._sheet.height + spare) // (raw.tileheight + raw.spacing))
            self._count = self._columns * rows

    def __getitem__(self, tile_id: int) -> Tile:
        if tile_id not in self._made:
            if self._sheet is None or not 0 <= tile_id < self._count:
                raise KeyError(tile_id)
            self._made[tile_id] = self._plain(tile_id, self._sheet, self._sheet_area(tile_id))
        return self._made[tile_id]

    def __iter__(self) -> Iterator[int]:
        yield from range(self._count)
        yield from self._extra_ids

    def __len__(self) -> int:
        return self._count + len(self._extra_ids)

    def gid_after(self) -> int:
        """Return the first number that is free for another tileset."""
        return self._first_gid + max(self._count, max(self._extra_ids, default=0) + 1)

    def describe(self, read_shapes: ShapeReader) -> None:
        """Make the tiles that the file says something about."""
        for entry in _tile_entries(self._raw):
            place = self._place / f"tile {str(entry.get('id', 'without an id'))[:20]}"
            raw = _schema.read(_schema.Tile, entry, place)
            if image := self._image(raw, raw.id, place):
                tile = self._plain(raw.id, image, _cut(raw, image, place))
            elif raw.id in self.missing or None in self.missing:
                continue
            elif raw.id in self:
                tile = self[raw.id]
            elif self._sheet is None:
                raise place.error("it has no image; give it one, or remove the tile")
            else:
                continue  # Tiled keeps the notes on tiles that a smaller image has cut off.
            self._made[raw.id] = replace(
                tile,
                class_name=raw.class_name or raw.type,
                properties=_tile_properties(raw, place),
                frames=tuple((frame.tileid, frame.duration) for frame in raw.animation),
                shapes=read_shapes(raw.objectgroup, place) if raw.objectgroup else (),
            )
        self._check_animations()
        self._extra_ids = sorted(tile_id for tile_id in self._made if tile_id >= self._count)

    def _check_animations(self) -> None:
        users: dict[int, list[int]] = {}
        for tile in list(self._made.values()):
            for frame_id, _ in tile.frames:
                users.setdefault(frame_id, []).append(tile.id)
                if frame_id not in self and frame_id not in self.missing:
                    raise (self._place / f"tile {tile.id}").error(
                        f"its animation shows tile {frame_id}, which the tileset does not have; "
                        "remove that frame"
                    )
        # A tile cannot be used if one of its frames cannot.
        waiting = [tile_id for tile_id in self.missing if tile_id is not None]
        while waiting:
            frame_id = waiting.pop()
            for tile_id in users.pop(frame_id, ()):
                if tile_id < self._count:
                    raise self.missing[frame_id]
                self._made.pop(tile_id, None)
                self.missing.setdefault(tile_id, self.missing[frame_id])
                waiting.append(tile_id)

    def _image(self, raw: _schema.Pictured, tile_id: int | None, place: Place) -> Image | None:
        # Looking for a similar name is slow, so only the first that is missing gets that help.
        if self.missing and raw.image and not os.path.isfile(locate_beside(place, raw.image)):
            self.missing[tile_id] = place.error(
                f"the image {show(raw.image)} is missing; put it there, or correct the path"
            )
            return None
        try:
            return read_image(raw, place)
        except FileError as error:
            self.missing[tile_id] = error
            return None

    def _plain(self, tile_id: int, image: Image, area: tuple[int, int, int, int]) -> Tile:
        return Tile(
            tileset=self.tileset,
            id=tile_id,
            gid=self._first_gid + tile_id,
            class_name="",
            properties=Properties({}, self._place / f"tile {tile_id}"),
            image=image,
            area=area,
        )

    def _sheet_area(self, tile_id: int) -> tuple[int, int, int, int]:
        raw = self._raw
        row, column = divmod(tile_id, self._columns)
        left = raw.margin + column * (raw.tilewidth + raw.spacing)
        top = raw.margin + row * (raw.tileheight + raw.spacing)
        return left, top, raw.tilewidth, raw.tileheight


def _tile_properties(raw: _schema.Tile, place: Place) -> Properties:
    own = read_properties(raw, place)
    if not (raw.objectgroup and raw.objectgroup.get("properties")):
        return own
    # Before Tiled 1.1, a tile's group of shapes had properties. Tiled now gives them to the tile.
    return inherit(own, read_properties(_schema.read(_schema.Layer, raw.objectgroup, place), place))


def _cut(raw: _schema.Tile, image: Image, place: Place) -> tuple[int, int, int, int]:
    width, height = raw.width or image.width - raw.x, raw.height or image.height - raw.y
    if not (0 < width <= image.width - raw.x and 0 < height <= image.height - raw.y):
        raise place.error(
            f"its rectangle leaves the {image.width} x {image.height} image; "
            "correct its Image Rect in Tiled"
        )
    return raw.x, raw.y, width, height


def _tile_entries(raw: _schema.Tileset) -> list[Table]:
    if isinstance(raw.tiles, list) and not raw.tileproperties:
        return raw.tiles
    by_id = raw.tiles if isinstance(raw.tiles, dict) else {str(t.get("id")): t for t in raw.tiles}
    return [
        {
            "id": key,
            "properties": raw.tileproperties.get(key, {}),
            "propertytypes": raw.tilepropertytypes.get(key, {}),
            **by_id.get(key, {}),
        }
        for key in by_id | raw.tileproperties
    ]
