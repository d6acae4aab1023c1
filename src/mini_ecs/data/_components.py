"""Component classes to and from plain data, validated by pydantic against their annotations.

pydantic knows neither pygame's value types nor packed components, and lets a misspelt key pass.
So each annotation is first rewritten into one that says how to read and write it.
"""

import enum
import operator
import types
import typing
from collections.abc import Callable, Iterable, Mapping
from functools import cache, reduce
from typing import Annotated, Any, NotRequired, TypeVar

from pydantic import (
    BaseModel,
    BeforeValidator,
    ConfigDict,
    PlainSerializer,
    PlainValidator,
    TypeAdapter,
    ValidationError,
    with_config,
)
from pydantic_core import PydanticSerializationUnexpectedValue
from typing_extensions import TypedDict

from mini_ecs.data._errors import Place, show, suggest
from mini_ecs.data._fields import (
    derived_names,
    field_names,
    field_types,
    is_record,
    required_names,
)
from mini_ecs.data._validation import explain
from mini_ecs.data._values import VALUE_TYPES, read_enum, value_type_name, write_enum
from mini_ecs.world._copying import per_class

T = TypeVar("T")

_CONFIG = ConfigDict(extra="forbid", arbitrary_types_allowed=True, ser_json_inf_nan="constants")


def by_name(operation: str, kinds: Iterable[type]) -> dict[str, type]:
    """Return the component classes that a game lists, by the names that files use."""
    named: dict[str, type] = {}
    for kind in kinds:
        _require_class(operation, kind)
        if named.setdefault(kind.__name__, kind) is not kind:
            raise ValueError(
                f"{operation}: two component classes are called {kind.__name__}; rename one"
            )
    return named


def find_kind(name: str, kinds: Mapping[str, type], place: Place) -> type:
    """Return the listed class of that name. A file can reach no other."""
    if name not in kinds:
        raise place.error(f"unknown component {show(name)}; {suggest(name, kinds)}")
    return kinds[name]


def from_data(kind: type[T], data: object, place: Place) -> T:
    """Build a component from plain data, or raise `FileError`."""
    try:
        component: T = _adapter(kind).validate_python(data)
    except ValidationError as error:
        raise explain(error, kind, data, place) from None
    return component


def to_data(component: object) -> object:
    """Return the plain data that `from_data` turns back into this component.

    Raises `PydanticSerializationError` for a field with no plain form, such as a surface.
    """
    return _adapter(type(component)).dump_python(component, mode="json", warnings="error")


def unwritable_field(component: object) -> str:
    """Return the field that makes `to_data` fail, as `.name`, or nothing if none is to blame."""
    for name, value in _values_of(component).items():
        try:
            table = _table(type(component), partial=True, typed=True)  # type: ignore[arg-type]
        except TypeError:
            break
        try:
            table.dump_python({name: value}, mode="json", warnings="error")
        except (ValueError, RecursionError):
            return f".{name}"
    return ""


def with_fields(component: T, changes: object, place: Place) -> T:
    """Return a new component with some fields set from plain data, or raise `FileError`.

    It shares the values of the other fields, which need no plain form, with the original.
    """
    try:
        changed: T = _changed(component, changes)
    except ValidationError as error:
        raise explain(error, type(component), changes, place) from None
    except ValueError as error:
        raise place.error(f"found {show(changes)}; {error}") from None
    return changed


def _require_class(operation: str, kind: object) -> None:
    if not isinstance(kind, type):
        raise TypeError(f"{operation}: list component classes, not {show(kind)}")


def _changed(current: Any, changes: object) -> Any:
    kind: Any = type(current)
    if isinstance(current, enum.Enum) or not isinstance(changes, dict):
        return _adapter(kind).validate_python(changes)
    # Fields outside the constructor are worked out afresh, unless they are among the changes.
    kept = {n: v for n, v in _values_of(current).items() if n not in derived_names(kind)}
    # A nested record keeps the fields that its table leaves out.
    merged = {
        name: _values_of(kept[name]) | value
        if isinstance(value, dict) and is_record(type(kept.get(name)))
        else value
        for name, value in changes.items()
    }
    return _construct(kind, kept | _table(kind, partial=True).validate_python(merged))


@per_class
def _adapter(kind: type) -> TypeAdapter[Any]:
    # A listed class is a record whatever its base; a class inside a field may be a mere handle.
    special = issubclass(kind, enum.Enum) or value_type_name(kind) or kind.__module__ == "builtins"
    return TypeAdapter(_rewrite(kind) if special else _record(kind), config=_CONFIG)


def _rewrite(hint: Any) -> Any:
    """Return an annotation that pydantic can read from plain data, and write back."""
    origin, arguments = typing.get_origin(hint), typing.get_args(hint)
    if origin is Annotated:
        return Annotated[(_rewrite(arguments[0]), *arguments[1:])]
    if origin in (typing.Union, types.UnionType):
        return reduce(operator.or_, map(_rewrite, arguments))
    if isinstance(origin, type) and (is_record(origin) or value_type_name(origin)):
        return _rewrite(origin)
    if value_type_name(aliased := _aliased(origin)):  # as numpy's NDArray is
        return _rewrite(aliased)
    if origin in (dict, Mapping) and arguments and _base(arguments[0]) not in (str, int):
        return _pairs(*arguments)
    if isinstance(origin, type) and issubclass(origin, Iterable):
        return origin[tuple(map(_rewrite, arguments))]  # type: ignore[index]
    if not isinstance(hint, type):
        return hint
    if issubclass(hint, enum.Enum):
        return _custom(hint, lambda data: read_enum(hint, data), write_enum)
    if form := VALUE_TYPES.get(value_type_name(hint)):
        return _custom(hint, lambda data: form.read(hint, data), form.write)
    return _record(hint) if is_record(hint) else hint


def _aliased(alias: object) -> type:
    origin = typing.get_origin(getattr(alias, "__value__", None))
    return origin if isinstance(origin, type) else object


def _base(hint: Any) -> object:
    """Return the class behind a `NewType` or an `Annotated`."""
    if typing.get_origin(hint) is Annotated:
        return _base(typing.get_args(hint)[0])
    return _base(hint.__supertype__) if isinstance(hint, typing.NewType) else hint


def _pairs(key: Any, value: Any) -> Any:
    """Return the annotation of a dict written as a list of pairs, since JSON's keys are text."""
    hint: Any = types.GenericAlias(list, types.GenericAlias(tuple, (key, value)))
    pairs: TypeAdapter[Any] = TypeAdapter(_rewrite(hint), config=_CONFIG)

    def read(data: object) -> object:
        return dict(pairs.validate_python(list(data.items()) if isinstance(data, dict) else data))

    def write(table: dict[object, object]) -> object:
        return pairs.dump_python(list(table.items()), mode="json", warnings="error")

    return _custom(dict, read, write)


def _not_a_bool(data: object) -> object:
    if isinstance(data, bool):  # pydantic would take it as 0 or 1
        raise ValueError("it should be a number")
    return data


def _custom(kind: type, read: Callable[[Any], object], write: Callable[[Any], object]) -> Any:
    def validate(data: object) -> object:
        return data if isinstance(data, kind) and kind is not dict else read(data)

    def serialize(value: object) -> object:
        if not isinstance(value, kind):  # Tells a union to try its next member.
            raise PydanticSerializationUnexpectedValue(f"expected {kind.__name__}")
        return write(value)

    return Annotated[object, PlainValidator(validate), PlainSerializer(serialize)]


@per_class
def _record(kind: type) -> Any:
    # The table is looked up on use, which lets a class refer to itself.
    def read(data: object) -> object:
        if issubclass(kind, tuple) and isinstance(data, list | tuple):
            names = field_names(kind)
            if len(data) > len(names):
                raise ValueError(f"give at most {len(names)} values: {', '.join(names)}")
            data = dict(zip(names, data, strict=False))
        return _construct(kind, _table(kind, partial=False).validate_python(data))

    def write(value: object) -> object:
        table = _table(kind, partial=True, typed=True)
        return table.dump_python(_values_of(value), mode="json", warnings="error")

    return _custom(kind, read, write)


@cache
def _table(kind: type, *, partial: bool, typed: bool = False) -> TypeAdapter[dict[str, object]]:
    """Return the validator of the constructor's arguments."""
    required = () if partial else required_names(kind)
    fields: dict[str, Any] = {}
    for name, hint in field_types(kind).items():
        rewritten = _rewrite(hint)
        # A model's own validators may expect the raw value, so it gets what it can read itself.
        if issubclass(kind, BaseModel) and rewritten == hint and not typed:
            rewritten = object
        elif _base(hint) in (int, float) and not typed:
            rewritten = Annotated[rewritten, BeforeValidator(_not_a_bool)]
        fields[name] = rewritten if name in required else NotRequired[rewritten]
    table = typing.cast("Any", TypedDict)(kind.__name__, fields)
    return TypeAdapter(with_config(_CONFIG)(table))


def _construct(kind: type, values: dict[str, object]) -> object:
    derived = {name: values.pop(name) for name in derived_names(kind) if name in values}
    try:
        made = kind.model_validate(values) if issubclass(kind, BaseModel) else kind(**values)
    except (TypeError, ArithmeticError) as error:  # pydantic reports a ValueError by itself.
        raise ValueError(f"{kind.__name__} refuses it: {error}") from error
    for name, value in derived.items():
        object.__setattr__(made, name, value)
    return made


def _values_of(record: object) -> dict[str, object]:
    if isinstance(record, BaseModel):
        fields = type(record).model_fields
        return {field.alias or name: getattr(record, name) for name, field in fields.items()}
    names = field_names(type(record))
    return {name: getattr(record, name) for name in names if hasattr(record, name)}
