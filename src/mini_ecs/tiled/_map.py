"""A loaded map, and looking things up in it."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal, TypeVar

from mini_ecs._files import FileError, show, suggest
from mini_ecs.state import SetUp
from mini_ecs.tiled._grid import TileLayer
from mini_ecs.tiled._model import (
    ImageLayer,
    Layer,
    MapObject,
    ObjectLayer,
    Point,
    Tileset,
    layer_and_groups,
)
from mini_ecs.tiled._properties import Properties
from mini_ecs.tiled._schema import Color

L = TypeVar("L", bound=Layer)


@dataclass(frozen=True, slots=True, kw_only=True, eq=False)
class TiledMap(SetUp):
    """An orthogonal map, as `load_map` returns it. Read-only."""

    path: Path
    class_name: str
    properties: Properties
    columns: int
    """Its width in cells. An infinite map spans the 16 x 16 chunks that hold its tiles."""
    rows: int
    first_cell: tuple[int, int]
    """The column and row of its top left cell: (0, 0) unless it is infinite."""
    tile_width: int
    tile_height: int
    infinite: bool
    background: Color | None
    render_order: Literal["right-down", "right-up", "left-down", "left-up"]
    parallax_origin: Point
    """The centre of the view at which layers with parallax line up with the others."""
    tilesets: tuple[Tileset, ...] = field(repr=False)
    layers: tuple[TileLayer | ObjectLayer | ImageLayer, ...] = field(repr=False)
    """From back to front. A group is replaced by the layers in it."""

    @property
    def box(self) -> tuple[int, int, int, int]:
        """The pixels that its cells cover: left, top, width and height."""
        width, height = self.tile_width, self.tile_height
        column, row = self.first_cell
        return column * width, row * height, self.columns * width, self.rows * height

    def tile_layer(self, name: str) -> TileLayer:
        """Return the one tile layer of that name, or raise `FileError`."""
        return self._layer(name, TileLayer, "tile layer")

    def object_layer(self, name: str) -> ObjectLayer:
        """Return the one object layer of that name, or raise `FileError`."""
        return self._layer(name, ObjectLayer, "object layer")

    def objects(
        self, class_name: str | None = None, *, layer: str | None = None
    ) -> tuple[MapObject, ...]:
        """Return the map's objects in the order of the file, hidden ones too.

        Args:
            class_name: Return only the objects of this class.
            layer: Return only the objects in the layers or groups of this name.

        Raises:
            FileError: No object layer, and no group that holds one, is called `layer`.
        """
        layers = [each for each in self.layers if isinstance(each, ObjectLayer)]
        if layer is not None:
            names = {each: [outer.name for outer in layer_and_groups(each)] for each in layers}
            layers = [each for each in layers if layer in names[each]]
            if not layers:
                fix = suggest(layer, (name for known in names.values() for name in known))
                raise FileError(self.path, "", f"no object layer is called {show(layer)}; {fix}")
        return tuple(
            each
            for holder in layers
            for each in holder.objects
            if class_name is None or each.class_name == class_name
        )

    def _layer(self, name: str, kind: type[L], noun: str) -> L:
        layers = [layer for layer in self.layers if isinstance(layer, kind)]
        found = [layer for layer in layers if layer.name == name]
        if len(found) > 1:
            raise FileError(
                self.path, "", f"{len(found)} {noun}s are called {show(name)}; rename all but one"
            )
        if not found:
            fix = suggest(name, (layer.name for layer in layers)) if layers else "add one in Tiled"
            raise FileError(self.path, "", f"no {noun} is called {show(name)}; {fix}")
        return found[0]
