"""Turning the collision shapes of tiles into a `TileGrid`."""

import math
from collections.abc import Iterable, Iterator

from mini_ecs._files import Place, show
from mini_ecs.collision import TileGrid, TileShape
from mini_ecs.tiled._model import Layer, MapObject, Point, Tile
from mini_ecs.tiled._outlines import Guides, rounded, strokes
from mini_ecs.tiled._placement import cell_box, fit
from mini_ecs.tiled._properties import place_of

# `TileGrid` refuses a shape that reaches further than this from its cell.
_FARTHEST_CELL = 64
_WHERE = "in Tiled's Tile Collision Editor"


def build_walls(
    layer: Layer,
    tiles: Iterable[Tile],
    cells: Iterable[tuple[int, int, Tile]],
    size: tuple[int, int],
    *,
    fill: bool,
) -> TileGrid:
    """Return the grid of a layer's cells. With `fill`, a tile without shapes fills its cell."""
    place = place_of(layer.properties)
    if any(factor != 1 for factor in layer.parallax):
        raise place.error(
            "a layer with parallax is not drawn where it would collide; "
            "set its Parallax Factor to 1, and those of its groups"
        )
    first_column, left = divmod(layer.offset[0], size[0])
    first_row, top = divmod(layer.offset[1], size[1])
    drawn = {tile: dict(_drawn_shapes(tile, size)) for tile in tiles}
    corners = [point for shapes in drawn.values() for each in shapes.values() for point in each]
    across, down = (Guides((point[axis] for point in corners), size[axis]) for axis in (0, 1))

    def walls_of(tile: Tile, cell: Place) -> Iterator[TileShape]:
        one_way = _is_one_way(tile, default=_is_one_way(layer, default=False))
        if fill and not drawn[tile]:
            yield TileShape.box(left, top, *size, one_way=one_way)
        for shape, points in drawn[tile].items():
            here = cell / f"tile {tile.id} of the tileset {show(tile.tileset.name)}"
            subject = f"its collision shape {shape.id}"
            points = [(left + across.snap(x), top + down.snap(y)) for x, y in points]
            if any(max(abs(x) / size[0], abs(y) / size[1]) >= _FARTHEST_CELL for x, y in points):
                raise here.error(
                    f"{subject} reaches over {_FARTHEST_CELL} cells away; move it {_WHERE}"
                )
            for outline in _polygons(shape, points):
                try:
                    yield TileShape(outline, one_way=_is_one_way(shape, default=one_way))
                except ValueError:
                    problem = f"{subject} has edges that cross; redraw it {_WHERE}"
                    raise here.error(problem) from None

    known: dict[Tile, tuple[TileShape, ...]] = {}
    shapes: dict[tuple[int, int], tuple[TileShape, ...]] = {}
    for column, row, tile in cells:
        if tile not in known:
            known[tile] = tuple(walls_of(tile, place / f"column {column}, row {row}"))
        if found := known[tile]:
            shapes[int(first_column) + column, int(first_row) + row] = found
    return TileGrid(*size, shapes=shapes)


def _is_one_way(part: Layer | Tile | MapObject, *, default: bool) -> bool:
    return part.properties.read("one_way", bool, default or part.class_name == "one_way")


def _drawn_shapes(tile: Tile, size: tuple[int, int]) -> Iterator[tuple[MapObject, list[Point]]]:
    """Yield each shape with its corners in the cell. Markers and stray clicks are left out."""
    width, height = tile.area[2:]
    at = fit(tile, (width, height), cell_box(tile, size, (0, 0)))
    for shape in tile.shapes:
        if shape.shape not in ("point", "text") and max(shape.box[2:]) >= 1:
            yield shape, [at.locate(x - width / 2, y - height / 2) for x, y in shape.points]


def _polygons(shape: MapObject, points: list[Point]) -> list[list[Point]]:
    first, last = min(points), max(points)
    (x, y), run, rise = first, last[0] - first[0], last[1] - first[1]
    if all(math.isclose((px - x) * rise, (py - y) * run, abs_tol=1e-6) for px, py in points):
        return strokes([first, last])
    if shape.shape == "polyline" and points[0] != points[-1]:
        return strokes(points)
    if shape.shape in ("ellipse", "capsule"):
        return [rounded(points, capsule=shape.shape == "capsule")]
    return [points]
