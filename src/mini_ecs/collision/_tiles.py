"""The fixed part of a level: which cells of a grid block movement."""

from collections.abc import Iterable
from math import floor, inf
from typing import Self

from mini_ecs.collision._box import SKIN, Box
from mini_ecs.collision._sweep import Obstacle


class TileGrid:
    """Solid and one-way cells, as (column, row); cell (0, 0) has its top left at the origin.

    A grid never changes, so it is static data and no snapshot copies it. A wall that opens or
    breaks is an entity with a `Solid`. Cells may be negative; a cell listed as both is solid.
    """

    __slots__ = ("_columns", "_height", "_rows", "_span", "_width")

    def __init__(
        self,
        tile_width: float,
        tile_height: float,
        *,
        solid: Iterable[tuple[int, int]] = (),
        one_way: Iterable[tuple[int, int]] = (),
    ) -> None:
        if not (0 < tile_width < inf and 0 < tile_height < inf):
            raise ValueError(
                f"TileGrid: the tile size is {tile_width} by {tile_height}; "
                "pass finite sizes above 0."
            )
        self._width, self._height = width, height = float(tile_width), float(tile_height)
        self._rows: dict[int, dict[int, Obstacle]] = {}
        for cells, is_one_way in ((one_way, True), (solid, False)):
            for column, row in cells:
                edges = column * width, row * height, (column + 1) * width, (row + 1) * height
                self._rows.setdefault(row, {})[column] = Obstacle(*edges, is_one_way, None)
        self._span = min(self._rows, default=0), max(self._rows, default=-1)
        self._columns = {row: (min(cells), max(cells)) for row, cells in self._rows.items()}

    @classmethod
    def from_text(cls, rows: Iterable[str], tile_size: float) -> Self:
        """Make a grid of square tiles from rows of `#` (solid), `-` (one-way), `.` or space."""
        cells: dict[str, list[tuple[int, int]]] = {"#": [], "-": [], ".": [], " ": []}
        for row, line in enumerate(rows.splitlines() if isinstance(rows, str) else rows):
            for column, mark in enumerate(line):
                if mark not in cells:
                    raise ValueError(
                        f"TileGrid.from_text: {mark!r} at column {column}, row {row} is no tile; "
                        "use '#' for solid, '-' for one-way, and '.' or a space for empty."
                    )
                cells[mark].append((column, row))
        return cls(tile_size, tile_size, solid=cells["#"], one_way=cells["-"])

    def _along(self, box: Box, dx: float, dy: float) -> list[Obstacle]:
        """List the tiles that the box may touch on its way, row by row.

        Only the columns that it crosses within each row are read, so a long diagonal costs its
        length and not its area.
        """
        found: list[Obstacle] = []
        top, bottom = box.y - 2 * SKIN, box.bottom + 2 * SKIN
        height = self._height
        for row in _cells(top + min(dy, 0), bottom + max(dy, 0), height, self._span):
            cells = self._rows.get(row)
            if cells is None:
                continue
            near, far = 0.0, dx
            if dx and dy:
                near = dx * min(max((row * height - bottom) / dy, 0.0), 1.0)
                far = dx * min(max(((row + 1) * height - top) / dy, 0.0), 1.0)
            left, right = box.x + min(near, far) - 2 * SKIN, box.right + max(near, far) + 2 * SKIN
            for column in _cells(left, right, self._width, self._columns[row]):
                if column in cells:
                    found.append(cells[column])
        return found


def _cells(low: float, high: float, size: float, span: tuple[int, int]) -> range:
    """Return the cells from low to high, cut to those in use, so that any speed is cheap."""
    first, last = max(low / size, span[0]), min(high / size, span[1])
    return range(floor(first), floor(last) + 1) if first < last + 1 else range(0)
