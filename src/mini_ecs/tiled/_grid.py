"""Tile layers. Cells are kept in square chunks, so an infinite map costs only what it holds."""

from array import array
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from itertools import groupby
from typing import Literal, TypeAlias

from mini_ecs._files import show
from mini_ecs.collision import TileGrid
from mini_ecs.tiled._model import Layer, Tile
from mini_ecs.tiled._walls import build_walls

# Tiled's own chunk size, which also decides how large it draws an infinite map.
CHUNK = 16

Chunks: TypeAlias = "dict[tuple[int, int], array[int]]"


@dataclass(frozen=True, slots=True, kw_only=True, eq=False)
class TileLayer(Layer):
    """A grid of tiles. Columns and rows can be negative on an infinite map."""

    _chunks: Chunks = field(repr=False)
    _tiles: Mapping[int, Tile] = field(repr=False)
    _cell_size: tuple[int, int] = field(repr=False)

    def get(self, column: int, row: int) -> Tile | None:
        """Return the tile in a cell, or None if the cell is empty or off the map."""
        chunk = self._chunks.get((column // CHUNK, row // CHUNK))
        if chunk is None:
            return None
        return self._tiles.get(chunk[row % CHUNK * CHUNK + column % CHUNK])

    def cells(self) -> Iterator[tuple[int, int, Tile]]:
        """Yield the column, row and tile of each filled cell, row by row from the top left."""
        keys = sorted(self._chunks, key=lambda key: (key[1], key[0]))
        for chunk_y, band in groupby(keys, key=lambda key: key[1]):
            chunks = [(key[0] * CHUNK, self._chunks[key]) for key in band]
            for y in range(CHUNK):
                for left, chunk in chunks:
                    for column, number in enumerate(chunk[y * CHUNK : (y + 1) * CHUNK], left):
                        if tile := self._tiles.get(number):
                            yield column, chunk_y * CHUNK + y, tile

    def walls(self, *, shapeless: Literal["solid", "empty"] = "solid") -> TileGrid:
        """Make a collision grid from the tiles' collision shapes, placed as the tiles are drawn.

        A shape, a tile or the layer is one-way if its class is `one_way`, or if it has a bool
        property `one_way` that is true. The shape's property wins, and then the tile's.

        Rectangles, polygons and closed polylines keep their outlines. An ellipse or a capsule gets
        four edges to each quarter turn, and another polyline or a flat shape is a wall one pixel
        thick. Points, text and shapes under a pixel are left out. Corners drawn without snapping
        are moved to meet the cell's edge or other shapes, by less than a pixel or a 32nd of a cell.

        Args:
            shapeless: Whether a tile without collision shapes fills its cell or leaves it empty.

        Raises:
            FileError: A shape's edges cross, or the layer has parallax.
        """
        if shapeless not in ("solid", "empty"):
            raise ValueError(f"walls: shapeless is {show(shapeless)}; pass 'solid' or 'empty'")
        fill = shapeless == "solid"
        return build_walls(self, used_tiles(self), self.cells(), self._cell_size, fill=fill)


def used_tiles(layer: TileLayer) -> list[Tile]:
    """Return each tile that the layer uses, once for each way it is flipped."""
    return list(layer._tiles.values())


def chunks_covering(left: int, top: int, width: int, height: int) -> int:
    """Count the chunks that a rectangle of cells touches."""
    across = (left + width - 1) // CHUNK - left // CHUNK + 1
    down = (top + height - 1) // CHUNK - top // CHUNK + 1
    return across * down


def paste(chunks: Chunks, numbers: "array[int]", left: int, top: int, width: int) -> None:
    """Copy a rectangle of tile numbers into the chunks, making only those that get a tile."""
    for row, start in enumerate(range(0, len(numbers), width or 1), top):
        column = left
        while column < left + width:
            count = min(CHUNK - column % CHUNK, left + width - column)
            first = start + column - left
            run = numbers[first : first + count]
            if any(run):
                key = column // CHUNK, row // CHUNK
                if key not in chunks:
                    chunks[key] = array("I", [0]) * CHUNK**2
                at = row % CHUNK * CHUNK + column % CHUNK
                chunks[key][at : at + count] = run
            column += count
