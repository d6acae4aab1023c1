"""Custom properties: the mapping that games read, and how each type is decoded."""

from collections import ChainMap
from collections.abc import Iterator, Mapping
from functools import cache
from pathlib import Path
from typing import Any, NoReturn, TypeAlias, TypeVar, overload

from pydantic import PydanticUserError, TypeAdapter, ValidationError
from typing_extensions import TypeForm

from mini_ecs._files import FileError, Place, explain, from_data, locate_beside, nearest, show
from mini_ecs.state import SetUp
from mini_ecs.tiled import _schema
from mini_ecs.tiled._references import EnumIndex, ObjectId, as_annotated
from mini_ecs.tiled._schema import Color, OptionalColor

T = TypeVar("T")
D = TypeVar("D")
Value: TypeAlias = "str | int | float | bool | Color | Path | Properties | tuple[Value, ...] | None"

_REQUIRED = object()
_SCALARS: dict[str, tuple[object, Value]] = {
    "string": (str, ""),
    "file": (str, ""),
    "int": (int, 0),
    "object": (int, 0),
    "float": (float, 0.0),
    "bool": (bool, False),
    "color": (OptionalColor, None),
}


class Properties(SetUp, Mapping[str, Value]):
    """The custom properties of a map, layer, tileset, tile or object, by name. Read-only."""

    __slots__ = ("_place", "_values")
    _counted = ("_values",)

    def __init__(self, values: Mapping[str, Value], place: Place) -> None:
        self._values = values
        self._place = place

    def __getitem__(self, name: str) -> Value:
        return self._values[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self._values)

    def __len__(self) -> int:
        return len(self._values)

    def __repr__(self) -> str:
        return f"Properties({dict(self)})"

    @overload
    def read(self, name: str, kind: TypeForm[T]) -> T: ...
    @overload
    def read(self, name: str, kind: TypeForm[T], default: D) -> T | D: ...
    def read(self, name: str, kind: object, default: object = _REQUIRED) -> object:
        """Return a property as `kind`, or `default` if it is absent.

        Enums and flags are read by name, and a class property can be read as a dataclass.

        An object property read as `int` is that object's id in the map.

        Raises:
            FileError: It is not a `kind`, or is absent with no default. The error names its owner.
        """
        if name in self:
            return _read_as(kind, plain(self[name]), self._place / f"property {show(name)}")
        if default is not _REQUIRED:
            return default
        similar = nearest(name, self)
        fix = f"is {show(similar)} a misspelling of it?" if similar else "add it in Tiled"
        raise self._place.error(f"the property {show(name)} is missing; {fix}")


def _refuse_entity(place: Place, object_id: int) -> NoReturn:
    raise place.error(
        f"it refers to object {object_id}, which is not an entity; "
        "read its id as an int, or let spawn_objects set it on a component"
    )


def _read_as(kind: object, value: object, place: Place) -> object:
    value = as_annotated(kind, value, _refuse_entity, place)
    try:
        return from_data(kind, value, place)
    except FileError as error:
        # A game may read only some members of a class, which a component's rules would refuse.
        try:
            return _adapter(kind).validate_python(value)
        except (ValidationError, TypeError, PydanticUserError):
            raise error from None


def plain(value: Value) -> object:
    """Return a value with dicts in place of `Properties`, for pydantic."""
    if isinstance(value, Properties):
        return {name: plain(member) for name, member in value.items()}
    return tuple(map(plain, value)) if isinstance(value, tuple) else value


def place_of(properties: Properties) -> Place:
    """Return the place of whatever has these properties."""
    return properties._place


def inherit(own: Properties, parent: Properties) -> Properties:
    """Lay properties over those of a template or tile, without copying them for each object."""
    # ChainMap asks for mutable mappings, though nothing here writes to it.
    layers: list[Any] = [each._values for each in (own, parent) if each._values]
    return Properties(layers[0] if len(layers) == 1 else ChainMap(*layers), own._place)


def read_properties(owner: _schema.Described, place: Place) -> Properties:
    """Decode the properties of one part of a file."""
    entries = owner.properties
    if isinstance(entries, dict):
        types = owner.propertytypes
        entries = [
            {"name": name, "value": value, "type": types.get(name, _type_of(value))}
            for name, value in entries.items()
        ]
    return _table(entries, place, in_class=False)


def _table(entries: list[Any], place: Place, *, in_class: bool) -> Properties:
    values: dict[str, Value] = {}
    for entry in entries:
        name = entry.get("name", "") if isinstance(entry, dict) else ""
        values[str(name)] = _value(entry, place / f"property {show(name)}", in_class=in_class)
    return Properties(values, place)


def _value(entry: object, place: Place, *, in_class: bool) -> Value:
    untyped = isinstance(entry, dict) and "type" not in entry
    if untyped and isinstance(entry, dict):
        entry = entry | {"type": _type_of(entry.get("value"))}
    raw = _schema.read(_schema.Property, entry, place)
    kind, value = raw.type, raw.value
    if kind == "class":
        if not isinstance(value, list):
            members: dict[str, object] = _convert(_schema.Table, value or {}, place)
            value = [{"name": name, "value": member} for name, member in members.items()]
        return _table(value, place, in_class=True)
    if kind == "list":
        items: list[object] = _convert(list[object], value or [], place)
        return tuple(
            _value(item, place / f"item {number}", in_class=in_class)
            for number, item in enumerate(items, 1)
        )
    # JSON does not record the types of a class's members, so neither format may rely on them.
    if in_class and kind in ("color", "file"):
        kind = "string"
    python_type, default = _SCALARS[kind]
    result: Value = default if value in (None, "") else _convert(python_type, value, place)
    if kind == "object" and not in_class and isinstance(result, int):
        return ObjectId(result)
    if kind == "int" and (raw.propertytype or (in_class and untyped)) and isinstance(result, int):
        return EnumIndex(result)
    if kind == "file":
        return locate_beside(place, str(result)) if result else None
    return result


def _type_of(value: object) -> str:
    names = {bool: "bool", int: "int", float: "float", dict: "class", list: "list"}
    return names.get(type(value), "string")


def _convert(kind: object, value: object, place: Place) -> Any:
    try:
        return _adapter(kind).validate_python(value)
    except ValidationError as error:
        raise explain(error, value, place) from None


@cache
def _adapter(kind: Any) -> TypeAdapter[Any]:
    return TypeAdapter(kind)
