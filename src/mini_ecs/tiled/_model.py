"""The parts of a loaded map. All are read-only, and all lengths are pixels unless stated."""

import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal, TypeAlias

from mini_ecs.state import SetUp
from mini_ecs.tiled._properties import Properties
from mini_ecs.tiled._schema import Color

Point: TypeAlias = tuple[float, float]
Shape: TypeAlias = Literal[
    "rectangle", "ellipse", "capsule", "point", "polygon", "polyline", "text", "tile"
]


@dataclass(frozen=True, slots=True, kw_only=True)
class Image:
    """An image file. Pixels of `color_key`, if there is one, are transparent."""

    path: Path
    width: int
    height: int
    color_key: Color | None


@dataclass(frozen=True, slots=True, kw_only=True, eq=False)
class Tileset(SetUp):
    """A sheet of tiles, or a collection of images."""

    name: str
    class_name: str
    properties: Properties
    tile_width: int
    tile_height: int
    tiles: "Mapping[int, Tile]" = field(repr=False)
    """Every tile, by its id in this tileset."""
    offset: Point
    """How far every tile is shifted when drawn."""
    anchor: Point
    """The point of a tile object that Tiled positions: (0, 1) is its bottom left corner."""
    fit_grid: bool
    """Whether tile layers scale these tiles to the map's cells."""
    keep_aspect: bool
    """Whether scaling keeps a tile's proportions."""


@dataclass(frozen=True, slots=True, kw_only=True, eq=False)
class Tile(SetUp):
    """A tile, with the flips that it has where it was placed. The diagonal flip applies first."""

    tileset: Tileset = field(repr=False)
    id: int
    """Its number in the tileset, from 0."""
    gid: int
    """Its number in the map, from 1, without the flips."""
    class_name: str
    properties: Properties
    image: Image = field(repr=False)
    area: tuple[int, int, int, int]
    """Its part of the image: left, top, width and height."""
    frames: tuple[tuple[int, int], ...] = ()
    """Its animation: the id of each frame's tile, and the milliseconds that it shows for."""
    shapes: "tuple[MapObject, ...]" = ()
    """Its collision shapes, measured from the top left of the unflipped tile."""
    flip_x: bool = False
    flip_y: bool = False
    flip_diagonal: bool = False


@dataclass(frozen=True, slots=True, kw_only=True)
class Text:
    """The words and style of a text object."""

    text: str
    font: str
    size: int
    color: Color
    wrap: bool
    bold: bool
    italic: bool
    underline: bool
    strikeout: bool
    kerning: bool
    halign: Literal["left", "center", "right", "justify"]
    valign: Literal["top", "center", "bottom"]


@dataclass(frozen=True, slots=True, kw_only=True, eq=False)
class MapObject(SetUp):
    """An object, with what it inherits from its template and tile, and its layer's offset."""

    id: int
    name: str
    class_name: str
    properties: Properties
    shape: Shape
    x: float
    """Its left edge before rotation. For a polygon or polyline, the origin of its points."""
    y: float
    """Its top edge before rotation, for tile objects too."""
    width: float
    height: float
    rotation: float
    """Degrees clockwise around `pivot`."""
    pivot: Point
    """The position that Tiled shows for it."""
    visible: bool
    opacity: float
    tile: Tile | None
    text: Text | None
    layer_name: str = ""
    """The name of its object layer."""
    _outline: tuple[Point, ...] = field(repr=False)

    @property
    def points(self) -> tuple[Point, ...]:
        """The corners of a polygon or polyline, or else of its rectangle, on the map, rotated."""
        width, height = self.width, self.height
        outline = self._outline or ((0.0, 0.0), (width, 0.0), (width, height), (0.0, height))
        if not self.rotation:
            return tuple((self.x + x, self.y + y) for x, y in outline)
        cos, sin = cos_and_sin(self.rotation)
        pivot_x, pivot_y = self.pivot
        arms = ((self.x + x - pivot_x, self.y + y - pivot_y) for x, y in outline)
        return tuple((pivot_x + x * cos - y * sin, pivot_y + x * sin + y * cos) for x, y in arms)

    @property
    def box(self) -> tuple[float, float, float, float]:
        """The upright box around `points`: left, top, width and height."""
        if not self.rotation and not self._outline:
            return self.x, self.y, self.width, self.height
        xs, ys = zip(*self.points, strict=True)
        return min(xs), min(ys), max(xs) - min(xs), max(ys) - min(ys)

    @property
    def center(self) -> Point:
        """The middle of `box`."""
        left, top, width, height = self.box
        return left + width / 2, top + height / 2


@dataclass(frozen=True, slots=True, kw_only=True, eq=False)
class Layer(SetUp):
    """What all layers have. Visibility, opacity, tint, offset and parallax include its groups'."""

    id: int
    name: str
    class_name: str
    properties: Properties
    group: "Layer | None" = field(repr=False)
    """The group layer that holds it."""
    visible: bool
    opacity: float
    tint: Color
    offset: Point
    parallax: Point


@dataclass(frozen=True, slots=True, kw_only=True, eq=False)
class ObjectLayer(Layer):
    """A layer of objects, in the order of the file."""

    objects: tuple[MapObject, ...] = field(repr=False)
    draw_order: Literal["topdown", "index"]


@dataclass(frozen=True, slots=True, kw_only=True, eq=False)
class ImageLayer(Layer):
    """A layer of one image, or of none if none was chosen."""

    image: Image | None
    repeat_x: bool
    repeat_y: bool


def layer_and_groups(layer: Layer | None) -> Iterator[Layer]:
    """Yield a layer, and then the groups around it from the inside out."""
    while layer is not None:
        yield layer
        layer = layer.group


def cos_and_sin(degrees: float) -> tuple[float, float]:
    """Return both, rounded so that quarter turns are exact."""
    angle = math.radians(degrees)
    return round(math.cos(angle), 15), round(math.sin(angle), 15)
