"""Where a tile goes once it is scaled, flipped and shifted. Drawing and walls share this."""

from dataclasses import dataclass

from mini_ecs.tiled._model import Point, Tile


@dataclass(frozen=True, slots=True)
class Placement:
    """Where a picture goes: its middle, and the map vectors of one step right and one step down."""

    x: float
    y: float
    right: Point
    down: Point

    def locate(self, x: float, y: float) -> Point:
        """Return where a point of the picture goes, measured from the picture's middle."""
        (a, b), (c, d) = self.right, self.down
        return self.x + x * a + y * c, self.y + x * b + y * d


def cell_box(tile: Tile, cell: tuple[int, int], offset: Point) -> tuple[float, float, float, float]:
    """Return the box that a tile fills in cell (0, 0). They share their bottom left corner."""
    width, height = cell if tile.tileset.fit_grid else tile.area[2:]
    return offset[0], offset[1] + cell[1] - height, width, height


def fit(tile: Tile, size: tuple[int, int], box: tuple[float, float, float, float]) -> Placement:
    """Scale and flip a tile's picture, which has that size, into a box."""
    left, top, width, height = box
    scale_x, scale_y = width / size[0], height / size[1]
    if tile.tileset.keep_aspect:
        scale_x = scale_y = min(scale_x, scale_y)
    x = left + width / 2 + tile.tileset.offset[0] * scale_x
    y = top + height / 2 + tile.tileset.offset[1] * scale_y
    sign_x, sign_y = -1 if tile.flip_x else 1, -1 if tile.flip_y else 1
    if not tile.flip_diagonal:
        return Placement(x, y, (sign_x * scale_x, 0), (0, sign_y * scale_y))
    shift = (height - width) / 2  # Keeps the bottom left corner still as the sides swap.
    return Placement(x + shift, y + shift, (0, sign_y * scale_x), (sign_x * scale_y, 0))
