"""Teaching pydantic to read and write any annotation.

pydantic knows neither pygame's value types nor packed components, lets a misspelt key pass, and
does not write which class of a union a value has. So each annotation is first rewritten into one
that says how to read and write it.
"""

import enum
import operator
import types
import typing
from collections import Counter, OrderedDict, defaultdict, deque
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache, reduce
from typing import (
    Annotated,
    Any,
    Final,
    Literal,
    NotRequired,
    Required,
    TypeVar,
    get_args,
    get_origin,
)

from pydantic import (
    BaseModel,
    BeforeValidator,
    ConfigDict,
    PlainSerializer,
    PlainValidator,
    TypeAdapter,
    WrapSerializer,
    WrapValidator,
    with_config,
)
from pydantic_core import PydanticSerializationUnexpectedValue, SchemaValidator
from typing_extensions import TypedDict, is_typeddict

from mini_ecs._annotations import bare, unalias
from mini_ecs._file_errors import show, suggest
from mini_ecs._files._fail_fast import fail_fast, model_validator
from mini_ecs._files._fields import (
    class_of,
    derived_names,
    field_names,
    field_types,
    is_record,
    require_resolved,
    required_names,
    values_of,
)
from mini_ecs._files._subclasses import (
    is_standard,
    listed_name,
    subclass_name,
    subclass_named,
    subclasses,
)
from mini_ecs._files._values import (
    VALUE_TYPES,
    read_enum,
    value_type_name,
    without_numpy_scalars,
    write_enum,
)

# The keys that say which class a value has, and hold its plain form if that is not a table.
TYPE, VALUE = "$type", "$value"

_OTHER_DICTS = (defaultdict, OrderedDict, Counter)
_CONFIG = ConfigDict(extra="forbid", arbitrary_types_allowed=True, ser_json_inf_nan="constants")
_F = TypeVar("_F", bound=Callable[..., object])


def _per_hint(function: _F) -> _F:
    return typing.cast("_F", lru_cache(4096)(function))


class Adapter:
    """Reads values of one rewritten annotation from plain data, and writes them back."""

    def __init__(self, rewritten: Any) -> None:
        # In a list, since only then does the setting that keeps infinities reach nested values.
        hint: Any = types.GenericAlias(list, (rewritten,))
        self._list: TypeAdapter[list[Any]] = TypeAdapter(hint, config=_CONFIG)
        own_config = is_typeddict(rewritten)
        one: TypeAdapter[Any] = TypeAdapter(rewritten, config=None if own_config else _CONFIG)
        self._one: SchemaValidator = fail_fast(one.core_schema)
        self._many: SchemaValidator = fail_fast(self._list.core_schema)

    def read(self, data: object) -> Any:
        """Return the value, or raise pydantic's `ValidationError`."""
        return self._one.validate_python(data)

    def read_all(self, data: list[Any]) -> list[Any]:
        """Like `read`, for many values in one call."""
        values: list[Any] = self._many.validate_python(data)
        return values

    def write(self, value: object) -> Any:
        """Return the plain data, or raise `ValueError`."""
        return self.write_all([value])[0]

    def write_all(self, values: list[Any]) -> list[Any]:
        """Like `write`, for many values in one call."""
        try:
            data: list[Any] = self._list.dump_python(values, mode="json", warnings="error")
        except ValueError:
            if (plain := without_numpy_scalars(values)) is values:
                raise
            return self.write_all(plain)
        return data


@_per_hint
def component_adapter(kind: type) -> Adapter:
    """Return the adapter of a class that a game lists, which is a record whatever its base."""
    return Adapter(_record(kind) if is_table(kind) else _Rewriter().rewrite(kind))


def is_table(kind: type) -> bool:
    """Tell whether a listed class is written as a table of its fields."""
    special = issubclass(kind, enum.Enum) or value_type_name(kind) or kind.__module__ == "builtins"
    return not special


def is_number(hint: Any) -> bool:
    """Tell whether an annotation stands for `int` or `float`."""
    return _base(hint) in (int, float)


def hint_adapter(hint: Any) -> Adapter:
    """Return the adapter of an annotation. Raises `TypeError` if that cannot be resolved."""
    try:
        hash(hint)
    except TypeError:  # as `Annotated[int, []]` is
        return Adapter(_Rewriter().rewrite(hint))
    return _hint_adapter(hint)


@_per_hint
def _hint_adapter(hint: Any) -> Adapter:
    return Adapter(_Rewriter().rewrite(hint))


@_per_hint
def fields_adapter(record: Any, *, partial: bool) -> Adapter:
    """Return the adapter of a table of a record's fields. A partial one may lack any of them."""
    kind = class_of(record)
    required = () if partial else required_names(kind)
    fields: dict[str, Any] = {}
    for name, hint in field_types(record).items():
        rewritten = _Rewriter().rewrite(hint)
        # A model's own validators may expect the raw value, so it gets what it can read itself.
        if issubclass(kind, BaseModel) and _Rewriter(any_class=False).rewrite(hint) == hint:
            rewritten = Annotated[rewritten, WrapValidator(_unless_tagged)]
        elif is_number(hint):
            rewritten = Annotated[rewritten, BeforeValidator(_not_a_bool)]
        fields[name] = rewritten if name in required else NotRequired[rewritten]
    return Adapter(_typed_dict(kind, fields))


def construct(kind: type, values: dict[str, object]) -> object:
    """Return an instance with these fields, or raise `ValueError`."""
    derived = {name: values.pop(name) for name in derived_names(kind) if name in values}
    try:
        is_model = issubclass(kind, BaseModel)
        made = model_validator(kind).validate_python(values) if is_model else kind(**values)
    except ValueError:
        raise
    except Exception as error:  # A class's own checks may raise anything at a value from a file.
        raise ValueError(f"{kind.__name__} refuses it: {type(error).__name__}: {error}") from error
    for name, value in derived.items():
        object.__setattr__(made, name, value)
    return made


@dataclass(frozen=True)
class _Rewriter:
    """Rewrites annotations into ones that pydantic can read from plain data, and write back."""

    # Whether a field of an unknown class, or of `object`, may hold a record that names its class.
    any_class: bool = True
    # The aliases and typed dicts that are being rewritten, as they may contain themselves.
    inside: tuple[object, ...] = ()

    def rewrite(self, hint: Any) -> Any:
        if hint in self.inside:
            return _recursive(hint)
        if (meant := unalias(hint)) is not hint:
            return replace(self, inside=(*self.inside, hint)).rewrite(meant)
        origin, arguments = get_origin(hint), get_args(hint)
        if origin is Annotated:
            # The file names the class, so pydantic needs no field to tell a union's members by.
            notes = [note for note in arguments[1:] if not getattr(note, "discriminator", None)]
            return Annotated[(self.rewrite(arguments[0]), *notes)] if notes else self._first(hint)
        if origin is Final:
            return self._first(hint)
        if origin in (Required, NotRequired):
            return origin[self._first(hint)]
        if origin in (typing.Union, types.UnionType):
            return self._union(arguments)
        if origin is Literal:
            return _literal(hint)
        if isinstance(hint, typing.NewType):
            rewritten = self.rewrite(hint.__supertype__)
            return hint if rewritten == hint.__supertype__ else rewritten
        if isinstance(hint, TypeVar):
            bound = hint.__bound__ or reduce(operator.or_, hint.__constraints__ or (Any,))
            return self.rewrite(Any if isinstance(bound, typing.ForwardRef) else bound)
        return self._class(hint) if isinstance(origin or hint, type) else hint

    def _first(self, hint: Any) -> Any:
        return self.rewrite(get_args(hint)[0])

    def _class(self, hint: Any) -> Any:
        require_resolved("A value", hint)
        kind, arguments = class_of(hint), get_args(hint)
        if issubclass(kind, enum.Enum):
            return _custom(kind, lambda data: read_enum(kind, data), write_enum)
        if form := VALUE_TYPES.get(value_type_name(kind)):
            return _custom(kind, lambda data: form.read(kind, data), form.write)
        if is_record(kind):
            return _tagged(_record(hint), [hint])
        if is_typeddict(kind):
            return replace(self, inside=(*self.inside, hint))._typed_dict(hint)
        if kind in (dict, Mapping) and arguments and _base(arguments[0]) not in (str, int):
            return _pairs(*arguments)
        if kind in _OTHER_DICTS and arguments and _base(arguments[0]) not in (str, int):
            # pydantic makes the class, and works out a defaultdict's factory from its values.
            whole = Adapter(types.GenericAlias(kind, (object, *map(self.rewrite, arguments[1:]))))
            return _pairs(arguments[0], arguments[1] if arguments[1:] else int, whole.read)
        if kind is deque:
            return _deque(arguments[0] if arguments else Any)
        if arguments and issubclass(kind, Iterable) and is_standard(kind):
            return kind[tuple(map(self.rewrite, arguments))]  # type: ignore[index]
        if self.any_class and (base := _open_base(hint)):
            return _tagged(object if getattr(base, "_is_protocol", False) else base, [base])
        return hint

    def _typed_dict(self, hint: Any) -> Any:
        kind: Any = class_of(hint)
        fields = {}
        for name, field in field_types(hint).items():
            optional = name in kind.__optional_keys__ and get_origin(field) not in (
                Required,
                NotRequired,
            )
            fields[name] = NotRequired[self.rewrite(field)] if optional else self.rewrite(field)
        return _typed_dict(kind, fields)

    def _union(self, members: Sequence[Any]) -> Any:
        members = _flattened(members, self.inside)
        union = reduce(operator.or_, map(self.rewrite, members))
        classes = [member for member in members if _has_own_form(member)]
        if not classes or len([member for member in members if member is not type(None)]) < 2:
            return union
        return _tagged(union, classes, always=True)


def _flattened(members: Sequence[Any], inside: tuple[object, ...]) -> list[Any]:
    """Return a union's members, with those of any alias of a union in the place of the alias."""
    flat = []
    for member in members:
        meant = member if member in inside else unalias(member)
        if meant is not member and get_origin(meant) in (typing.Union, types.UnionType):
            flat += _flattened(get_args(meant), (*inside, member))
        else:
            flat.append(member)
    return flat


def _base(hint: Any) -> Any:
    """Return what an alias, a `NewType` or an `Annotated` stands for."""
    hint = bare(hint)
    return _base(hint.__supertype__) if isinstance(hint, typing.NewType) else hint


def _has_own_form(hint: Any) -> bool:
    kind = class_of(_base(hint))
    return is_record(kind) or issubclass(kind, enum.Enum) or bool(value_type_name(kind))


def _open_base(hint: Any) -> type | None:
    """Return the class of an annotation that has no plain form, though its subclasses may."""
    if hint in (object, Any):
        return object
    kind = class_of(hint)
    return None if is_standard(kind) or hasattr(kind, "__get_pydantic_core_schema__") else kind


def _tagged(inner: Any, members: Sequence[Any], *, always: bool = False) -> Any:
    """Return `inner`, for values that name their class when it is not the one to expect.

    Args:
        inner: The rewritten annotation, which handles the values that name no class.
        members: The annotations of the classes to expect.
        always: Whether even those are named, as a union needs.
    """
    hints = {class_of(_base(member)): member for member in members}
    names = [kind.__name__ for kind in hints]
    own_names = {k: k.__name__ if names.count(k.__name__) == 1 else k.__qualname__ for k in hints}
    named = {name: kind for kind, name in own_names.items() if _has_own_form(kind)}

    def adapter(kind: type) -> Adapter:
        return hint_adapter(hints[kind]) if kind in named.values() else component_adapter(kind)

    def validate(data: Any, untagged: Callable[[object], object]) -> object:
        if type(data) is not dict or TYPE not in data:
            return untagged(data)
        fields = dict(data)
        name = fields.pop(TYPE)
        # Only `merged` gives a class in the place of a name. No file can.
        kind = name if isinstance(name, type) else None
        if isinstance(name, str):
            kind = subclass_named(name, hints) or named.get(name)
        if kind is not None:
            return adapter(kind).read(fields[VALUE] if fields.keys() == {VALUE} else fields)
        if object in hints:  # It is a table that happens to have that key.
            return untagged(data)
        choices = suggest(str(name)[:100], [*named, *subclasses(hints)])
        raise ValueError(f"{show(name)} is not a class that it can hold; {choices}")

    def serialize(value: object, untagged: Callable[[object], object]) -> object:
        kind, name = type(value), None
        if kind in named.values():
            name = (listed_name(kind) or own_names[kind]) if always else None
        elif kind.__module__ != "builtins":
            name = subclass_name(kind, hints)
        if name is None:
            return untagged(value)
        data = adapter(kind).write(value)
        return {TYPE: name, **data} if is_table(kind) else {TYPE: name, VALUE: data}

    return Annotated[inner, WrapValidator(validate), WrapSerializer(serialize)]


def _unless_tagged(data: object, tagged: Callable[[object], object]) -> object:
    return tagged(data) if type(data) is dict and TYPE in data else data


def _recursive(hint: Any) -> Any:
    return Annotated[
        object,
        PlainValidator(lambda data: hint_adapter(hint).read(data)),
        PlainSerializer(lambda value: hint_adapter(hint).write(value)),
    ]


def _literal(hint: Any) -> Any:
    """Return the annotation of a `Literal`, whose enum members go by name."""
    members = {item.name: item for item in get_args(hint) if isinstance(item, enum.Enum)}
    if not members:
        return hint
    folded = {name.casefold(): member for name, member in members.items()}

    def read(data: object) -> object:
        is_name = isinstance(data, str) and data not in get_args(hint)
        return (
            (members.get(str(data)) or folded.get(str(data).casefold(), data)) if is_name else data
        )

    def write(value: object, otherwise: Callable[[object], object]) -> object:
        return value.name if isinstance(value, enum.Enum) else otherwise(value)

    return Annotated[hint, BeforeValidator(read), WrapSerializer(write)]


def _pairs(key: Any, value: Any, make: Callable[[Any], object] = dict) -> Any:
    """Return the annotation of a dict written as a list of pairs, since JSON's keys are text."""
    pairs: Any = types.GenericAlias(list, types.GenericAlias(tuple, (key, value)))

    def read(data: object) -> object:
        items = list(data.items()) if isinstance(data, dict) else data
        return make(dict(hint_adapter(pairs).read(items)))

    return _custom(dict, read, lambda table: hint_adapter(pairs).write(list(table.items())))


def _deque(item: Any) -> Any:
    """Return the annotation of a deque: a list, or a table if it has a `maxlen`."""
    items: Any = types.GenericAlias(list, item)

    def read(data: object) -> object:
        if not isinstance(data, dict):
            return deque(hint_adapter(items).read(data))
        limit = data.get("maxlen")
        if data.keys() != {"maxlen", "items"} or type(limit) is not int or not 0 <= limit < 2**31:
            raise ValueError("write a deque as a list, or as a table of its maxlen and its items")
        values = hint_adapter(items).read(data["items"])
        if len(values) > limit:
            raise ValueError(f"it has {len(values)} items, but its maxlen is {limit}")
        return deque(values, limit)

    def write(value: deque[object]) -> object:
        data = hint_adapter(items).write(list(value))
        return data if value.maxlen is None else {"maxlen": value.maxlen, "items": data}

    return _custom(deque, read, write)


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


def _record(hint: Any) -> Any:
    kind = class_of(hint)

    # The fields are looked up on use, which lets a class refer to itself.
    def read(data: object) -> object:
        if issubclass(kind, tuple) and isinstance(data, list | tuple):
            names = field_names(kind)
            if len(data) > len(names):
                raise ValueError(f"give at most {len(names)} values: {', '.join(names)}")
            data = dict(zip(names, data, strict=False))
        return construct(kind, fields_adapter(hint, partial=False).read(data))

    def write(value: object) -> object:
        return fields_adapter(hint, partial=True).write(values_of(value))

    return _custom(kind, read, write)


def _typed_dict(kind: type, fields: Mapping[str, object]) -> Any:
    return with_config(_CONFIG)(typing.cast("Any", TypedDict)(kind.__name__, fields))
