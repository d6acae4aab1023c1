"""Finding the parts of a property that stand for entities, or for members of enums."""

from collections.abc import Callable, Mapping
from enum import Enum, Flag
from types import NoneType, UnionType
from typing import Any, Union, get_args, get_origin

from mini_ecs._annotations import bare
from mini_ecs._files import Place, field_hints, is_record
from mini_ecs.world import Entity


class ObjectId(int):
    """The value of a property of Tiled's type `object`. An unset one is 0."""

    __slots__ = ()


class EnumIndex(int):
    """A number that may be an enum's: Tiled saves the place of its value, counted from 0."""

    __slots__ = ()


def as_annotated(
    hint: Any,
    value: object,
    resolve: Callable[[Place, int], Entity],
    place: Place,
    *,
    any_field: bool = False,
) -> object:
    """Return plain data in which numbers are the entities and enum members that they stand for.

    The annotation decides, because JSON does not record the types of a class's members.
    With `any_field`, an object property is also resolved for an int or an untyped field.
    """
    options = _options(hint)
    loose = any_field and any(each is object or each is Any for each in options)

    def convert(key: str | int, item: object) -> object:
        return as_annotated(_part(options, key, loose), item, resolve, place, any_field=any_field)

    if isinstance(value, dict):
        return {key: convert(key, item) for key, item in value.items()}
    if isinstance(value, tuple):
        return tuple(convert(index, item) for index, item in enumerate(value))
    if isinstance(value, EnumIndex):
        value = _member(options, int(value), place)
    if isinstance(value, ObjectId):
        object_id = int(value)
        if not (loose or Entity in options or (any_field and int in options)):
            return object_id
    elif Entity in options and int not in options and (number := _id_in(value)) is not None:
        if isinstance(value, str) and str in options:
            return value
        object_id = number
    else:
        return value
    if object_id:
        return resolve(place, object_id)
    if loose or NoneType in options:
        return None
    if int in options:
        return 0
    raise place.error("it refers to no object; choose one in Tiled, or allow `Entity | None`")


def _member(options: list[Any], index: int, place: Place) -> object:
    enums = [each for each in options if isinstance(each, type) and issubclass(each, Enum)]
    # Flags, and an enum whose values start at 0, are numbered as Tiled numbers them.
    if int in options or not enums or issubclass(kind := enums[0], Flag):
        return index
    members = list(kind)
    if any(member.value == 0 for member in members):
        return index
    if not 0 <= index < len(members):
        raise place.error(
            f"it is value {index} counted from 0, but {kind.__name__} has {len(members)} members; "
            "save the enum as a string in Tiled's Custom Types Editor"
        )
    return members[index].name


def _id_in(value: object) -> int | None:
    # Before Tiled had object properties, maps gave the id as a number or as text.
    if isinstance(value, str | float):
        try:
            number = float(value)
        except ValueError:
            return None
        return int(number) if number.is_integer() else None
    return value if isinstance(value, int) else None


def _options(hint: Any) -> list[Any]:
    hint = bare(hint)
    if get_origin(hint) in (Union, UnionType):
        return [option for each in get_args(hint) for option in _options(each)]
    if hint is not Entity and hasattr(hint, "__supertype__"):
        return _options(hint.__supertype__)
    return [hint]


def _part(options: list[Any], key: str | int, loose: bool) -> Any:
    """Return the annotation of a member of a class, or of an item of a list."""
    for option in options:
        kind, arguments = get_origin(option) or option, get_args(option)
        if not isinstance(kind, type) or kind is object:
            continue
        if is_record(kind) or hasattr(kind, "__total__"):
            hints = field_hints(option)
            name = key if isinstance(key, str) else dict(enumerate(hints)).get(key, "")
            if name in hints:
                return hints[name]
        elif arguments and issubclass(kind, Mapping) == isinstance(key, str):
            if isinstance(key, str):
                return arguments[-1]
            by_position = kind is tuple and ... not in arguments and key < len(arguments)
            return arguments[key if by_position else 0]
    return object if loose else None
