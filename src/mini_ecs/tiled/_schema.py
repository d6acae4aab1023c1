"""What each part of a Tiled file may hold, under the names of the JSON format.

Every default is the format's own. Children stay unvalidated here, and are checked one at a time
as they are built, so that an error can name its layer or object.
"""

import re
from functools import cache, lru_cache
from itertools import islice
from typing import Annotated, ClassVar, Literal, TypeAlias

from pydantic import BeforeValidator, ConfigDict, Field

from mini_ecs._files import FileModel, M, Place, nearest, show, validate

Color: TypeAlias = tuple[int, int, int, int]
Table: TypeAlias = dict[str, object]

# Far beyond any real coordinate, and small enough that sums of them fit pygame's integers.
_FAR = 10**8
# No graphics card takes a larger image, so no tile is larger either.
MAX_IMAGE_SIDE = 32768
# Looking for a misspelling is slow, and no real file has this many kinds of key or element.
MOST_SPELLING_CHECKS = 100


def parse_color(value: object) -> Color | None:
    """Read `#RRGGBB` or `#AARRGGBB` as red, green, blue and alpha. Tiled leaves unset empty."""
    if value is None or value == "":
        return None
    if not isinstance(value, str) or not re.fullmatch(r"#?(?:[0-9a-fA-F]{2}){3,4}", value):
        raise ValueError("write a colour as #RRGGBB or #AARRGGBB")
    alpha, red, green, blue = bytes.fromhex(value.lstrip("#").rjust(8, "f"))
    return red, green, blue, alpha


OptionalColor: TypeAlias = Annotated[Color | None, BeforeValidator(parse_color)]
Number: TypeAlias = Annotated[float, Field(ge=-_FAR, le=_FAR)]
Integer: TypeAlias = Annotated[int, Field(ge=-_FAR, le=_FAR)]
Count: TypeAlias = Annotated[int, Field(ge=0, lt=2**28)]
Side: TypeAlias = Annotated[int, Field(ge=0, le=MAX_IMAGE_SIDE)]
Opacity: TypeAlias = Annotated[float, Field(ge=0, le=1)]


class Part(FileModel):
    # Schemas are built on first use, which keeps importing the package quick.
    model_config = ConfigDict(allow_inf_nan=False, defer_build=True)
    # Keys that Tiled writes and we have no use for, where they resemble one that we read.
    unused: ClassVar[tuple[str, ...]] = ()


def read(model: type[M], data: object, place: Place) -> M:
    """Validate one part. The format says to ignore unknown keys, but a near miss is a typo."""
    if isinstance(data, dict):
        known = _keys_of(model)
        for key in islice(data, MOST_SPELLING_CHECKS):
            if key not in known and (meant := _meant(key, model)) and meant not in data:
                raise place.error(f"unknown key {show(key)}; did you mean {show(meant)}?")
    return validate(model, data, place)


@cache
def _keys_of(model: type[Part]) -> dict[str, None]:
    names = (field.alias or name for name, field in model.model_fields.items())
    return dict.fromkeys((*names, *model.unused))


@lru_cache(maxsize=256)
def _meant(key: str, model: type[Part]) -> str | None:
    return nearest(key, _keys_of(model), cutoff=0.8)


class Described(Part):
    name: str = ""
    class_name: str = Field("", alias="class")
    # Before Tiled 1.2, JSON kept properties as a table, with their types in a second one.
    properties: list[Table] | Table = Field(default_factory=list)
    propertytypes: Table = Field(default_factory=dict)


class Property(Part):
    name: str = ""
    type: Literal["string", "int", "float", "bool", "color", "file", "object", "class", "list"] = (
        "string"
    )
    propertytype: str = ""
    value: object = None


class Point(Part):
    x: Number = 0
    y: Number = 0


class Map(Described):
    orientation: Literal["orthogonal", "isometric", "staggered", "hexagonal", "oblique"] = (
        "orthogonal"
    )
    renderorder: Literal["right-down", "right-up", "left-down", "left-up"] = "right-down"
    width: Count
    height: Count
    tilewidth: Annotated[Side, Field(gt=0)]
    tileheight: Annotated[Side, Field(gt=0)]
    infinite: bool = False
    backgroundcolor: OptionalColor = None
    tiledversion: str | float | None = ""
    parallaxoriginx: Number = 0
    parallaxoriginy: Number = 0
    tilesets: list[Table] = Field(default_factory=list)
    layers: list[Table]


class Pictured(Described):
    image: str = ""
    transparentcolor: OptionalColor = None


class TilesetReference(Part):
    firstgid: Annotated[Count, Field(gt=0)]
    source: str = ""


class Tileset(Pictured):
    unused = ("tilecount",)
    tilewidth: Side = 0
    tileheight: Side = 0
    margin: Side = 0
    spacing: Side = 0
    tileoffset: Point = Field(default_factory=Point)
    objectalignment: Literal[
        "unspecified",
        "topleft",
        "top",
        "topright",
        "left",
        "center",
        "right",
        "bottomleft",
        "bottom",
        "bottomright",
    ] = "unspecified"
    tilerendersize: Literal["tile", "grid"] = "tile"
    fillmode: Literal["stretch", "preserve-aspect-fit"] = "stretch"
    # Before Tiled 1.2, JSON kept tiles by id, with their properties and types apart.
    tiles: list[Table] | dict[str, Table] = Field(default_factory=list)
    tileproperties: dict[str, Table] = Field(default_factory=dict)
    tilepropertytypes: dict[str, Table] = Field(default_factory=dict)


class Frame(Part):
    tileid: Count
    duration: Count


class Tile(Pictured):
    id: Count
    type: str = ""
    x: Side = 0
    y: Side = 0
    width: Side = 0
    height: Side = 0
    animation: list[Frame] = Field(default_factory=list)
    objectgroup: Table | None = None


class Layer(Pictured):
    type: Literal["tilelayer", "objectgroup", "imagelayer", "group"] = "objectgroup"
    id: Count = 0
    visible: bool = True
    opacity: Opacity = 1
    tintcolor: OptionalColor = None
    mode: str = "normal"
    x: Number = 0
    y: Number = 0
    offsetx: Number = 0
    offsety: Number = 0
    parallaxx: Annotated[float, Field(ge=-1000, le=1000)] = 1
    parallaxy: Annotated[float, Field(ge=-1000, le=1000)] = 1
    # Tile layers
    width: Count | None = None
    height: Count | None = None
    encoding: Literal["csv", "base64", ""] = "csv"
    compression: Literal["zlib", "gzip", "zstd", ""] = ""
    data: object = None
    chunks: list[Table] | None = None
    # Object layers
    draworder: Literal["topdown", "index"] = "topdown"
    objects: list[Table] = Field(default_factory=list)
    # Image layers
    repeatx: bool = False
    repeaty: bool = False
    # Groups
    layers: list[Table] = Field(default_factory=list)


class Chunk(Part):
    x: Integer
    y: Integer
    width: Count
    height: Count
    data: object


class Text(Part):
    text: str = ""
    fontfamily: str = "sans-serif"
    pixelsize: Side = 16
    color: OptionalColor = None
    wrap: bool = False
    bold: bool = False
    italic: bool = False
    underline: bool = False
    strikeout: bool = False
    kerning: bool = True
    halign: Literal["left", "center", "right", "justify"] = "left"
    valign: Literal["top", "center", "bottom"] = "top"


class Object(Described):
    id: Count = 0
    type: str = ""
    template: str = ""
    gid: Annotated[int, Field(ge=0, lt=2**32)] = 0
    x: Number = 0
    y: Number = 0
    width: Number = 0
    height: Number = 0
    rotation: Number = 0
    opacity: Opacity = 1
    visible: bool = True
    ellipse: bool = False
    capsule: bool = False
    point: bool = False
    polygon: list[Point] | None = None
    polyline: list[Point] | None = None
    text: Text | None = None


class Template(Part):
    tileset: Table | None = None
    object: Table
