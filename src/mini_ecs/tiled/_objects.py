"""Reading objects, and the templates that they are made from."""

from dataclasses import dataclass
from pathlib import Path

from mini_ecs._files import Place, require_beside, show
from mini_ecs.tiled import _schema
from mini_ecs.tiled._documents import read_document
from mini_ecs.tiled._model import MapObject, Point, Shape, Text, Tile
from mini_ecs.tiled._properties import Properties, inherit, read_properties
from mini_ecs.tiled._schema import Table
from mini_ecs.tiled._tilesets import GID_MASK, Tilesets

_BLACK = (0, 0, 0, 255)


@dataclass(frozen=True, slots=True)
class _Draft:
    """An object as one file gives it, laid over its template."""

    raw: _schema.Object
    class_name: str
    properties: Properties
    tile: Tile | None
    shape: Shape
    outline: tuple[Point, ...]


class Objects:
    """Reads the objects of one map. It holds the tilesets, since tiles have objects too."""

    def __init__(self) -> None:
        self.tilesets = Tilesets(self._read_shapes)
        self._templates: dict[tuple[Path, str], _Draft] = {}

    def read(
        self, entries: list[Table], layer_name: str, offset: Point, place: Place
    ) -> tuple[MapObject, ...]:
        """Read the objects of a layer that is shifted by `offset`."""
        objects = []
        for number, entry in enumerate(entries, 1):
            here = place / _label(entry, number)
            raw = _schema.read(_schema.Object, entry, here)
            tile = self.tilesets.find(raw.gid, here) if raw.gid & GID_MASK else None
            draft = _draft(raw, tile, here)
            if raw.template:
                draft = _over(draft, self._template(raw.template, here))
            objects.append(_finish(draft, layer_name, offset))
        return tuple(objects)

    def _read_shapes(self, entry: Table, place: Place) -> tuple[MapObject, ...]:
        layer = _schema.read(_schema.Layer, entry, place)
        return self.read(layer.objects, layer.name, (layer.offsetx, layer.offsety), place)

    def _template(self, source: str, place: Place) -> _Draft:
        # Most maps use a few templates many times, and asking the file system is slow.
        key = place.path, source
        if key not in self._templates:
            path = require_beside(place, source, "template")
            self._templates[key] = self._read_template(path, place)
        return self._templates[key]

    def _read_template(self, path: Path, user: Place) -> _Draft:
        place = Place(path)
        template = _schema.read(_schema.Template, read_document(path, "template"), place)
        raw = _schema.read(_schema.Object, template.object, place / "object")
        # Tiled never nests templates, and refusing to rules out every cycle of them.
        if raw.template:
            raise (place / "object").error(
                f"a template cannot use the template {show(raw.template)}; detach it in Tiled"
            )
        tile = None
        if raw.gid & GID_MASK:
            if self.tilesets.reading:
                raise user.error("a collision shape cannot be a tile; remove it")
            here = place / "tileset"
            reference = _schema.read(_schema.TilesetReference, template.tileset or {}, here)
            if not reference.source:
                raise here.error("'source' is missing; a template's tileset must be its own file")
            tileset = self.tilesets.external(reference.source, here)
            tile = self.tilesets.find_in(tileset, reference.firstgid, raw.gid, place / "object")
        return _draft(raw, tile, place / "object")


def _label(entry: Table, number: int) -> str:
    identity = str(entry["id"])[:20] if "id" in entry else f"number {number}"
    return f"object {identity}" + (f" {show(entry['name'])}" if entry.get("name") else "")


def _draft(raw: _schema.Object, tile: Tile | None, place: Place) -> _Draft:
    shapes: dict[Shape, object] = {
        "tile": tile,
        "text": raw.text,
        "polygon": raw.polygon is not None,
        "polyline": raw.polyline is not None,
        "ellipse": raw.ellipse,
        "capsule": raw.capsule,
        "point": raw.point,
        "rectangle": True,
    }
    return _Draft(
        raw,
        raw.class_name or raw.type,  # Tiled 1.9 alone wrote "class".
        read_properties(raw, place),
        tile,
        next(shape for shape, present in shapes.items() if present),
        tuple((point.x, point.y) for point in raw.polygon or raw.polyline or ()),
    )


def _over(own: _Draft, template: _Draft) -> _Draft:
    given = own.raw.model_fields_set | {"id", "x", "y"}
    shaped = template if own.shape == "rectangle" else own
    return _Draft(
        template.raw.model_copy(update={name: getattr(own.raw, name) for name in given}),
        own.class_name or template.class_name,
        inherit(own.properties, template.properties),
        shaped.tile,
        shaped.shape,
        shaped.outline,
    )


def _finish(draft: _Draft, layer_name: str, offset: Point) -> MapObject:
    raw, tile = draft.raw, draft.tile
    x, y = pivot = raw.x + offset[0], raw.y + offset[1]
    width, height = float(raw.width), float(raw.height)
    class_name, properties = draft.class_name, draft.properties
    if tile is not None:
        width, height = width or float(tile.area[2]), height or float(tile.area[3])
        x -= tile.tileset.anchor[0] * width
        y -= tile.tileset.anchor[1] * height
        class_name = class_name or tile.class_name
        properties = inherit(properties, tile.properties)
    return MapObject(
        id=raw.id,
        name=raw.name,
        class_name=class_name,
        properties=properties,
        shape=draft.shape,
        x=float(x),
        y=float(y),
        width=width,
        height=height,
        rotation=float(raw.rotation),
        pivot=pivot,
        visible=raw.visible,
        opacity=float(raw.opacity),
        tile=tile,
        text=_text(raw.text) if raw.text and draft.shape == "text" else None,
        layer_name=layer_name,
        _outline=draft.outline,
    )


def _text(raw: _schema.Text) -> Text:
    style = raw.model_dump(exclude={"fontfamily", "pixelsize", "color"})
    return Text(font=raw.fontfamily, size=raw.pixelsize, color=raw.color or _BLACK, **style)
