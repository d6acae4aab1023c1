"""The fixed part of a level: which cells of a grid block movement."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from math import ceil, floor, inf
from typing import Final, NamedTuple, Self

from mini_ecs.collision._box import SKIN
from mini_ecs.collision._grid import Cell
from mini_ecs.collision._paths import shortest_path
from mini_ecs.collision._slopes import Slope
from mini_ecs.collision._sweep import Obstacle
from mini_ecs.collision._tile_shape import TileShape, Trapezoid
from mini_ecs.state import SetUp

# How far around a box tiles are looked for.
MARGIN: Final = 2 * SKIN
# A move that stays within this many tiles each way reads every cell of its bounding rectangle.
SHORT_MOVE: Final = 8
# A shape is listed in every cell that it covers, so its size is limited.
_FARTHEST_CELL: Final = 64


class Edge(NamedTuple):
    """A coordinate relative to a cell. Whole cells are kept apart, so that seams are exact."""

    cells: int
    pixels: float

    def at(self, cell: int, size: float) -> float:
        return (cell + self.cells) * size + self.pixels


class Part(NamedTuple):
    """A convex piece of a tile, relative to its cell."""

    left: Edge
    top: Edge
    right: Edge
    bottom: Edge
    one_way: bool
    slanted: Trapezoid | None


_START, _END = Edge(0, 0.0), Edge(1, 0.0)
_SOLID: Final = (Part(_START, _START, _END, _END, False, None),)
_ONE_WAY: Final = (Part(_START, _START, _END, _END, True, None),)


class TileGrid(SetUp):
    """The cells that block movement, as (column, row). Cell (0, 0) has its top left at the origin.

    A grid never changes, so it is static data and no snapshot copies it. A wall that opens or
    breaks is an entity with a `Solid`. Cells may be negative.

    Args:
        tile_width: The width of a cell.
        tile_height: The height of a cell.
        solid: The cells that block from every side.
        one_way: The cells that stop only what comes from above. A cell in both lists is solid.
        shapes: The partial boxes and slopes of each cell that has some.

    Raises:
        ValueError: A size is not above 0, or a shape reaches over 64 cells from its own.
    """

    __slots__ = (
        "_columns",
        "_extent",
        "_height",
        "_placed",
        "_rows",
        "_span",
        "_walls",
        "_width",
    )
    _counted = ("_width", "_height", "_rows")

    def __init__(
        self,
        tile_width: float,
        tile_height: float,
        *,
        solid: Iterable[Cell] = (),
        one_way: Iterable[Cell] = (),
        shapes: Mapping[Cell, Iterable[TileShape]] | None = None,
    ) -> None:
        if not (0 < tile_width < inf and 0 < tile_height < inf):
            raise ValueError(
                f"TileGrid: the tile size is {tile_width} by {tile_height}; "
                "pass finite sizes above 0."
            )
        self._width, self._height = width, height = float(tile_width), float(tile_height)
        # Cells that are alike share one tuple. A cell's obstacles are made when first needed.
        rows: defaultdict[int, dict[int, tuple[Part, ...]]] = defaultdict(dict)
        for cells, parts in ((one_way, _ONE_WAY), (solid, _SOLID)):
            for column, row in cells:
                rows[row][column] = parts
        if shapes:
            _add_shapes(rows, shapes, width, height)
        self._rows = dict(rows)
        self._placed: dict[Cell, tuple[Obstacle | Slope, ...]] = {}
        self._walls: set[Cell] | None = None
        self._span = min(rows, default=0), max(rows, default=-1)
        self._columns = {row: (min(cells), max(cells)) for row, cells in rows.items()}
        self._extent = (
            (min((first for first, _ in self._columns.values()), default=inf) - 1) * width,
            (self._span[0] - 1) * height,
            (max((last for _, last in self._columns.values()), default=-inf) + 2) * width,
            (self._span[1] + 2) * height,
        )

    @classmethod
    def from_text(
        cls,
        rows: Iterable[str],
        tile_size: float,
        *,
        shapes: Mapping[str, Iterable[TileShape]] | None = None,
    ) -> Self:
        """Make a grid of square tiles from text.

        Args:
            rows: Lines of `#` (solid), `-` (one-way), `/` and a backslash (floors that slope at
                45 degrees), and `.` or a space (empty).
            tile_size: The width and height of a cell.
            shapes: The shapes that other characters stand for.

        Raises:
            ValueError: A character stands for nothing.
        """
        size = tile_size
        legend: dict[str, tuple[TileShape, ...]] = {".": (), " ": ()}
        if 2 * SKIN < size < inf:  # the constructor refuses a bad size in its own words
            legend["/"] = (TileShape([(0, size), (size, 0), (size, size)]),)
            legend["\\"] = (TileShape([(0, 0), (size, size), (0, size)]),)
        for mark, meant in (shapes or {}).items():
            if len(mark) != 1:
                raise ValueError(f"TileGrid.from_text: shapes has {mark!r}; use one character.")
            if isinstance(meant, TileShape):
                raise _bare_shape(f"TileGrid.from_text: {mark!r}")
            legend[mark] = tuple(meant)
        whole: dict[str, list[Cell]] = {"#": [], "-": []}
        shaped: dict[Cell, tuple[TileShape, ...]] = {}
        for row, line in enumerate(rows.splitlines() if isinstance(rows, str) else rows):
            for column, mark in enumerate(line):
                if mark in legend:
                    if legend[mark]:
                        shaped[column, row] = legend[mark]
                elif mark in whole:
                    whole[mark].append((column, row))
                else:
                    raise ValueError(
                        f"TileGrid.from_text: {mark!r} at column {column}, row {row} is no tile; "
                        "use '#' for solid, '-' for one-way, '/' or '\\' for a slope, "
                        "'.' or a space for empty, or give its meaning in shapes=. "
                        f"If it blocks nothing, pass shapes={{{mark!r}: []}}."
                    )
        return cls(size, size, solid=whole["#"], one_way=whole["-"], shapes=shaped)

    def cell_at(self, x: float, y: float) -> Cell:
        """Return the column and row of the cell that holds a point."""
        return floor(x / self._width), floor(y / self._height)

    def is_solid(self, cell: Cell) -> bool:
        """Return whether any of a cell is blocked. One-way tiles do not count."""
        column, row = _whole("TileGrid.is_solid", cell)
        return any(not part.one_way for part in self._rows.get(row, {}).get(column, ()))

    def find_path(self, start: Cell, goal: Cell, *, diagonal: bool = False) -> list[Cell]:
        """Return a shortest way through cells that are not solid: the same one on every run.

        A grid has no edge, so a path may go round the outside of a level that has no border.

        Args:
            start: The column and row to start from.
            goal: The column and row to reach.
            diagonal: Whether to step diagonally too. No step cuts the corner of a solid cell.

        Returns:
            Each cell from `start` to `goal`, both included, or none if there is no way.

        Example:
            >>> from mini_ecs.collision import TileGrid
            >>> TileGrid.from_text(["####", "#..#", "##.#", "####"], 16).find_path((1, 1), (2, 2))
            [(1, 1), (2, 1), (2, 2)]
        """
        start, goal = _whole("TileGrid.find_path", start), _whole("TileGrid.find_path", goal)
        if self._walls is None:
            self._walls = {
                (column, row)
                for row, cells in self._rows.items()
                for column, parts in cells.items()
                if parts is _SOLID or self.is_solid((column, row))
            }
        return shortest_path(self._walls, start, goal, diagonal)

    def _within(
        self, left: float, top: float, right: float, bottom: float
    ) -> list[Obstacle | Slope]:
        """List the tiles in the cells under a small rectangle, row by row."""
        found: list[Obstacle | Slope] = []
        min_x, min_y, max_x, max_y = self._extent
        if right < min_x or left > max_x or bottom < min_y or top > max_y:
            return found
        # Every move comes through here, and `while` is faster than `range` for so few cells.
        row, last_row = floor(top / self._height), bottom / self._height
        first_column, last_column = floor(left / self._width), right / self._width
        while row <= last_row:
            if cells := self._rows.get(row):
                column = first_column
                while column <= last_column:
                    if column in cells:
                        found += self._placed.get((column, row)) or self._place(column, row)
                    column += 1
            row += 1
        return found

    def _along(
        self, left: float, top: float, right: float, bottom: float, dx: float, dy: float
    ) -> list[Obstacle | Slope]:
        """List the tiles that a rectangle may touch on a long move, row by row.

        Only the columns that it crosses within each row are read, so a long diagonal costs its
        length and not its area.
        """
        found: list[Obstacle | Slope] = []
        top, bottom = top - MARGIN, bottom + MARGIN
        height = self._height
        for row in _cells(top + min(dy, 0), bottom + max(dy, 0), height, self._span):
            cells = self._rows.get(row)
            if cells is None:
                continue
            near, far = 0.0, dx
            if dx and dy:
                near = dx * min(max((row * height - bottom) / dy, 0.0), 1.0)
                far = dx * min(max(((row + 1) * height - top) / dy, 0.0), 1.0)
            low, high = left + min(near, far) - MARGIN, right + max(near, far) + MARGIN
            for column in _cells(low, high, self._width, self._columns[row]):
                if column in cells:
                    found += self._placed.get((column, row)) or self._place(column, row)
        return found

    def _place(self, column: int, row: int) -> tuple[Obstacle | Slope, ...]:
        """Make the obstacles of a cell, and keep them for next time."""
        width, height = self._width, self._height
        pieces: list[Obstacle | Slope] = []
        for left, top, right, bottom, one_way, slanted in self._rows[row][column]:
            edges = left.at(column, width), top.at(row, height)
            bounds = Obstacle(
                *edges, right.at(column, width), bottom.at(row, height), one_way, None
            )
            pieces.append(bounds if slanted is None else _slope(bounds, slanted))
        placed = self._placed[column, row] = tuple(pieces)
        return placed


def _whole(operation: str, cell: Cell) -> Cell:
    column, row = cell
    if column % 1 or row % 1:
        raise ValueError(f"{operation}: {cell} is not a cell. For a point, use cell_at(x, y).")
    return int(column), int(row)


def _slope(bounds: Obstacle, shape: Trapezoid) -> Slope:
    width = shape.right - shape.left
    top_drop, bottom_drop = shape.top_right - shape.top_left, shape.bottom_right - shape.bottom_left
    return Slope(
        bounds,
        bounds.top - min(top_drop, 0.0),
        top_drop / width,
        bounds.bottom - max(bottom_drop, 0.0),
        bottom_drop / width,
    )


def _add_shapes(
    rows: defaultdict[int, dict[int, tuple[Part, ...]]],
    shapes: Mapping[Cell, Iterable[TileShape]],
    width: float,
    height: float,
) -> None:
    # By identity, as hashing shapes is slow. Each entry keeps its shapes, and so their ids, alive.
    prepared: dict[tuple[int, ...], tuple[object, list[tuple[Cell, tuple[Part, ...]]]]] = {}
    for (column, row), listed in shapes.items():
        if isinstance(listed, TileShape):
            raise _bare_shape(f"TileGrid: cell {column, row}")
        tile = tuple(listed)
        key = tuple(map(id, tile))
        if key not in prepared:
            prepared[key] = tile, list(_parts_by_cell(tile, width, height).items())
        for (across, down), parts in prepared[key][1]:
            cells = rows[row + down]
            cells[column + across] = cells.get(column + across, ()) + parts


def _bare_shape(subject: str) -> TypeError:
    return TypeError(f"{subject} has a bare TileShape; put it in a list.")


def _parts_by_cell(
    tile: tuple[TileShape, ...], width: float, height: float
) -> dict[Cell, tuple[Part, ...]]:
    """List a tile's parts under each cell that they cover, counted from the tile's own."""
    found: dict[Cell, tuple[Part, ...]] = {}
    for shape in tile:
        if not isinstance(shape, TileShape):
            raise TypeError(f"TileGrid: {shape!r} is in shapes; make it with TileShape(points).")
        if any(max(abs(x) / width, abs(y) / height) > _FARTHEST_CELL for x, y in shape.points):
            raise ValueError(
                f"TileGrid: {shape} reaches over {_FARTHEST_CELL} cells from its own; "
                "give its corners in pixels from the cell's top left."
            )
        for piece in shape._parts:
            top = min(piece.top_left, piece.top_right)
            bottom = max(piece.bottom_left, piece.bottom_right)
            level = piece.top_left == piece.top_right and piece.bottom_left == piece.bottom_right
            for down in range(floor(top / height), ceil(bottom / height)):
                for across in range(floor(piece.left / width), ceil(piece.right / width)):
                    part = Part(
                        _edge(piece.left, width, across),
                        _edge(top, height, down),
                        _edge(piece.right, width, across),
                        _edge(bottom, height, down),
                        shape.one_way,
                        None if level else piece,
                    )
                    found[across, down] = (*found.get((across, down), ()), part)
    return found


def _edge(pixels: float, size: float, origin: int) -> Edge:
    cells, rest = divmod(pixels, size)
    return Edge(int(cells) - origin, rest)


def _cells(low: float, high: float, size: float, span: tuple[int, int]) -> range:
    """Return the cells from low to high, cut to those in use, so that any speed is cheap."""
    first, last = max(low / size, span[0]), min(high / size, span[1])
    return range(floor(first), floor(last) + 1) if first < last + 1 else range(0)
