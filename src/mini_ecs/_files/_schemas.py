"""Reading plain data by its annotation, which is compiled once to a pydantic-core schema.

pydantic's own schemas know neither pygame's values nor packed components, let a misspelt key pass,
and cannot be told which class a value has.
"""

import enum
from collections import Counter, defaultdict, deque
from collections.abc import Callable, Hashable
from functools import partial
from operator import itemgetter
from typing import Annotated, Any, Literal, NotRequired, Required, get_args, get_origin

from pydantic import BaseModel, ConfigDict, GetPydanticSchema, TypeAdapter
from pydantic_core import CoreSchema, SchemaValidator
from pydantic_core import core_schema as cs
from typing_extensions import is_typeddict

from mini_ecs._annotations import Unresolved
from mini_ecs._file_errors import show
from mini_ecs._files._fail_fast import with_known_keys
from mini_ecs._files._fields import (
    attribute_hints,
    attribute_names,
    class_of,
    derived_names,
    field_hints,
    is_record,
    is_table,
    positional_fields,
    required_names,
)
from mini_ecs._files._hints import (
    SCALARS,
    UNIONS,
    concrete_class,
    expected,
    item_hints,
    meaning,
    per_hint,
    tuple_hints,
)
from mini_ecs._files._subclasses import ATTRIBUTES, REFERENCE, TYPE, VALUE, current_listing
from mini_ecs._files._values import form_of, read_enum
from mini_ecs.state import Stateful, attributes, layout

Read = Callable[[Any], Any]

_ANY_CLASS = ConfigDict(arbitrary_types_allowed=True, ser_json_inf_nan="constants")
_MARKS = (TYPE, VALUE, ATTRIBUTES, REFERENCE)

_function = cs.no_info_plain_validator_function


def read(hint: Any, data: object) -> Any:
    """Return the value of plain data, or raise pydantic's `ValidationError`."""
    return _validator(hint).validate_python(data)


def read_all(kind: type, data: list[Any]) -> list[object] | None:
    """Read records of one class a field at a time, or return None if that takes `read`."""
    hints = positional_fields(kind)
    if not hints or set(map(type, data)) != {dict} or set(map(len, data)) != {len(hints)}:
        return None
    try:
        columns = {name: list(map(itemgetter(name), data)) for name in hints}
        for name, column in columns.items():
            if not _are_ready(hints[name], column):
                columns[name] = list(map(_field_validator(hints[name]).validate_python, column))
        return list(map(kind, *columns.values()))
    except Exception:  # A class's own checks may raise anything.
        return None


def read_fields(hint: Any, data: object) -> dict[str, Any]:
    """Like `read`, for a table of any of a record's fields."""
    values: dict[str, Any] = _table_validator((hint, False)).validate_python(data)
    return values


def read_attributes(kind: type, data: object) -> dict[str, Any]:
    """Like `read`, for a value's other attributes. None may hide a method of its class."""
    if not isinstance(data, dict):
        raise ValueError(f"{ATTRIBUTES} should be a table of names and values")
    for name in data:
        if not may_have(kind, name):
            raise ValueError(f"a {kind.__name__} cannot have the attribute {show(name)}; remove it")
    hints = attribute_hints(kind)
    return {name: read(hints.get(name, Any), each) for name, each in data.items()}


def may_have(kind: type, name: str) -> bool:
    """Tell whether a file may give an instance this attribute."""
    member = getattr(kind, name, None)
    if issubclass(kind, Stateful) and name in (kind._state_names or ()):
        return True
    if type(member).__name__ in ("member_descriptor", "cached_property"):
        return True
    return kind.__dictoffset__ != 0 and not name.startswith("__") and not hasattr(member, "__get__")


def class_and_form(hint: Any, data: Any) -> tuple[Any, Any]:
    """Return the annotation that plain data is to be read by, and its form under that."""
    wanted = expected(hint)
    if type(data) is not dict or data.keys().isdisjoint((TYPE, VALUE, ATTRIBUTES)):
        kind = next(iter(wanted.implied)) if len(wanted.implied) == 1 else type(data)
        return wanted.members.get(kind, kind if object in wanted.members else hint), data
    form = {key: each for key, each in data.items() if key not in (TYPE, ATTRIBUTES)}
    form = form[VALUE] if form.keys() == {VALUE} else form
    if TYPE not in data:
        return class_and_form(hint if ATTRIBUTES in data else Any, form)
    # Only `merged` gives a class in the place of a name. No file can.
    name, listing = data[TYPE], current_listing()
    named = listing.class_named(name, hint) if isinstance(name, str) else name
    if not isinstance(named, type):
        raise listing.unknown(name, hint)
    return wanted.members.get(named, named), form


def construct(kind: type, values: dict[str, object]) -> object:
    """Return an instance with these fields, or raise `ValueError`."""
    if kind in current_listing().strangers and not is_record(kind):
        return _blank(kind, values)
    derived = {name: values[name] for name in derived_names(kind) if name in values}
    arguments = {name: each for name, each in values.items() if name not in derived}
    try:
        made = kind.model_validate(arguments) if issubclass(kind, BaseModel) else kind(**arguments)
    except ValueError:
        raise
    except Exception as error:  # A class's own checks may raise anything at a value from a file.
        raise ValueError(f"{kind.__name__} refuses it: {type(error).__name__}: {error}") from error
    if current_listing().exact:  # The constructor may have changed or copied what it was given.
        held, names = attributes(made), attribute_names(kind)
        derived |= {names[key]: each for key, each in values.items() if names[key] in held}
    for name, value in derived.items():
        object.__setattr__(made, name, value)
    return made


@per_hint
def adapter(hint: Any) -> TypeAdapter[Any]:
    """Return pydantic's own reader and writer of an annotation."""
    return TypeAdapter(hint, config=None if is_record(class_of(hint)) else _ANY_CLASS)


def implied_factory(hint: Any) -> type | None:
    """Return the `default_factory` that a `defaultdict` has, if its file names none."""
    kinds = expected(item_hints(hint)[1]).members.keys()
    return next(iter(kinds)) if len(kinds) == 1 and kinds <= _FACTORIES else None


_FACTORIES = {bool, int, float, str, list, tuple, set, frozenset, dict}


# ---- any annotation


@per_hint
def _validator(hint: Any) -> SchemaValidator:
    return SchemaValidator(_schema(hint))


def _schema(hint: Any) -> CoreSchema:
    """Return the schema of a value that may name its class, or refer to another."""
    wanted = expected(hint)
    own = frozenset() if wanted.is_limited else wanted.scalars & {*wanted.members}
    has_notes = get_origin(hint) is Annotated

    def validate(data: Any, untagged: Read) -> object:
        if type(data) in own:
            return data
        if type(data) is not dict or data.keys().isdisjoint(_MARKS):
            return untagged(data)
        listing = current_listing()
        if (value := listing.referred_to(data, hint)) is not data:
            return value
        if listing.exact or (not has_notes and _names_a_class(hint, data)):
            return _tagged(hint, data)
        return untagged(data)

    return cs.no_info_wrap_validator_function(validate, _untagged(hint))


def _names_a_class(hint: Any, data: dict[str, Any]) -> bool:
    """Tell a value that names its class from a table that happens to have that key."""
    name = data.get(TYPE)
    if expected(hint).members.keys().isdisjoint((object, dict)):
        return TYPE in data
    return isinstance(
        current_listing().class_named(name, hint) if type(name) is str else name, type
    )


def _tagged(hint: Any, data: dict[str, Any]) -> object:
    if data.keys() == {VALUE}:
        return read(Any, data[VALUE])
    member, form = class_and_form(hint, data)
    kind = concrete_class(member)
    if ATTRIBUTES in data and is_table(kind) and not is_record(kind):
        value = _plain_object(member, form)
    else:
        value = _form_validator(member).validate_python(form)
    if ATTRIBUTES in data:
        for name, each in read_attributes(type(value), data[ATTRIBUTES]).items():
            try:
                layout(type(value)).set(value, name, each)
            except (AttributeError, TypeError) as error:
                raise ValueError(f"{kind.__name__} refuses its {name}: {error}") from None
    return value


def _plain_object(hint: Any, form: object) -> object:
    """Return an instance of a plain class, which is about to be given its other attributes.

    Its constructor adds what a newer version of the class has.
    """
    kind = class_of(hint)
    if form == {} and required_names(kind):
        return _blank(kind, {})
    values = _table_validator((hint, True)).validate_python(form)
    try:
        return construct(kind, values)
    except ValueError:  # An attribute need not hold what the argument of its name did.
        return _blank(kind, values)


def _blank(kind: type, values: dict[str, object]) -> object:
    blanks = layout(kind).blanks([None])
    layout(kind).fill(
        blanks, {name: [each] for name, each in values.items() if may_have(kind, name)}
    )
    return blanks[0]


@per_hint
def _form_validator(hint: Any) -> SchemaValidator:
    return SchemaValidator(_untagged(hint))


def _untagged(hint: Any) -> CoreSchema:
    origin, arguments = get_origin(hint), get_args(hint)
    if (meant := meaning(hint)) is not hint:  # It is compiled on use, as it may contain itself.
        return _function(partial(read, meant))
    if origin is Annotated:
        return _with_notes(arguments[0], arguments[1:])
    if origin in UNIONS:
        members = [_untagged(each) for each in arguments if each is not type(None)]
        union = members[0] if len(members) == 1 else cs.union_schema([*members])
        return cs.nullable_schema(union) if len(members) < len(arguments) else union
    if origin is Literal:
        by_name = partial(_literal_member, arguments)
        return cs.no_info_before_validator_function(by_name, cs.literal_schema(list(arguments)))
    if isinstance(class_of(hint), Unresolved):
        return _function(partial(_unresolved, hint))
    return _class_schema(concrete_class(hint), hint)


def _with_notes(hint: Any, notes: tuple[object, ...]) -> CoreSchema:
    # The file names the class, so pydantic needs no field to tell a union's members by.
    kept = [note for note in notes if not getattr(note, "discriminator", None)]
    ours = GetPydanticSchema(lambda *_: _schema(hint))
    return TypeAdapter(Annotated[(Any, ours, *kept)]).core_schema


def _literal_member(choices: tuple[object, ...], data: object) -> object:
    members = {each.name: each for each in choices if isinstance(each, enum.Enum)}
    if not isinstance(data, str) or data in choices:
        return data
    folded = {name.casefold(): member for name, member in members.items()}
    return members.get(data) or folded.get(data.casefold(), data)


def _unresolved(hint: Any, data: object) -> object:
    if current_listing().exact:
        return read(Any, data)
    raise TypeError(
        f"A value cannot be read from a file, as its annotation names {hint}; import or define "
        "that at the top level of its module, outside `if TYPE_CHECKING`"
    )


# ---- one class


def _class_schema(kind: type, hint: Any) -> CoreSchema:
    if kind is object:
        return _function(_anything)
    if kind is float:
        return cs.no_info_wrap_validator_function(_float, cs.float_schema())
    if issubclass(kind, type):
        return _function(_class)
    if issubclass(kind, enum.Enum):
        return _form(kind, partial(read_enum, kind))
    if (form := form_of(kind)) is not None:
        return _form(kind, partial(form.read, kind))
    if hasattr(kind, "__get_pydantic_core_schema__") and not is_record(kind):
        return adapter(kind).core_schema
    if is_table(kind):
        return _form(kind, partial(_record, hint))
    if is_typeddict(class_of(hint)):
        return _function(lambda data: _table_validator((hint, True)).validate_python(data))
    if issubclass(kind, dict | list | tuple | set | frozenset | deque):
        # `merged` leaves the values that a file does not change among its plain data.
        kept = class_of(hint) if class_of(hint) is not kind else ()
        return _form(kept, partial(_container, kind, hint, _items_validator(kind, hint)))
    for base in (int, float, str):
        if kind not in SCALARS and issubclass(kind, base):
            return _form(kind, partial(_scalar_subclass, kind, base))
    return adapter(kind).core_schema


def _form(kind: type | tuple[()], from_plain: Read) -> CoreSchema:
    def validate(data: object) -> object:
        is_ready = type(data) not in (dict, list, str) and isinstance(data, kind)
        return data if is_ready else from_plain(data)

    return _function(validate)


def _scalar_subclass(kind: type, base: Any, data: object) -> object:
    return base.__new__(kind, read(base, data))


def _anything(data: object) -> object:
    return read(type(data), data) if type(data) in (dict, list) else data


def _float(data: object, as_float: Read) -> object:
    return data if type(data) is int and current_listing().exact else as_float(data)


def _class(data: object) -> object:
    listing = current_listing()
    kind = listing.class_named(data, Any) if isinstance(data, str) else data
    if not isinstance(kind, type):
        raise listing.unknown(data, Any)
    return kind


# ---- containers


def _items_validator(kind: type, hint: Any) -> SchemaValidator:
    """Return the validator of a container's items, as a list, a dict or a list of pairs."""
    first, second = item_hints(hint)
    if issubclass(kind, dict):
        pair = [_schema(first), _schema(int if kind is Counter and second is Any else second)]
        table = cs.dict_schema(*pair) | {"fail_fast": True}  # pydantic heeds it from 2.12
        forms: dict[Hashable, Any] = {
            "$table": table,
            "$pairs": cs.list_schema(cs.tuple_schema(pair), fail_fast=True),
        }
        return SchemaValidator(
            cs.tagged_union_schema(forms, lambda data: "$pairs" if type(data) is list else "$table")
        )
    if (hints := tuple_hints(hint)) is not None:
        return SchemaValidator(cs.tuple_schema(list(map(_schema, hints))))
    return SchemaValidator(cs.list_schema(_schema(first), fail_fast=True))


def _container(kind: type, hint: Any, items: SchemaValidator, data: Any) -> object:
    limit = None
    if issubclass(kind, deque) and isinstance(data, dict):
        limit = data.get("maxlen")
        if data.keys() != {"maxlen", "items"} or type(limit) is not int or not 0 <= limit < 2**31:
            raise ValueError("write a deque as a list, or as a table of its maxlen and its items")
        data = data["items"]
    is_flat = type(data) is list and not issubclass(kind, dict) and tuple_hints(hint) is None
    values = (
        data if is_flat and _are_ready(item_hints(hint)[0], data) else items.validate_python(data)
    )
    if limit is not None and len(values) > limit:
        raise ValueError(f"it has {len(values)} items, but its maxlen is {limit}")
    base = next(
        each for each in (dict, list, tuple, set, frozenset, deque) if issubclass(kind, each)
    )
    try:
        plain = deque(values, limit) if base is deque else base(values)
    except TypeError as error:  # a list where a key must be
        raise ValueError(error) from None
    return plain if kind is base else _as_subclass(kind, hint, plain)


def _are_ready(hint: Any, values: list[object]) -> bool:
    """Tell whether these are all scalars that `read` would return as they are."""
    wanted = expected(hint)
    ready = wanted.scalars
    if float in wanted.members and not current_listing().exact:
        ready &= wanted.members.keys()
    return not wanted.is_limited and ready.issuperset(map(type, values))


def _as_subclass(kind: type, hint: Any, plain: object) -> object:
    found, columns = layout(kind), layout(type(plain)).split([plain])
    if found.role == "value":
        return found.make(plain, columns)
    if issubclass(kind, defaultdict):
        columns["default_factory"] = [implied_factory(hint)]
    blanks = found.blanks([plain])
    found.fill(blanks, columns)
    return blanks[0]


# ---- records


def _record(hint: Any, data: object) -> object:
    kind = class_of(hint)
    if issubclass(kind, tuple) and isinstance(data, list | tuple):
        names = attribute_names(kind)
        if len(data) > len(names):
            raise ValueError(f"give at most {len(names)} values: {', '.join(names)}")
        data = dict(zip(names, data, strict=False))
    return construct(kind, _table_validator((hint, True)).validate_python(data))


@per_hint
def _table_validator(key: tuple[Any, bool]) -> SchemaValidator:
    """Return the validator of a record's fields, given its annotation and if it must be whole."""
    record, whole = key
    kind = class_of(record)
    required = required_names(kind) if whole else ()
    fields = {}
    for name, hint in field_hints(record).items():
        schema = _field_schema(hint)
        if issubclass(kind, BaseModel) and _pydantic_reads(hint):
            schema = cs.no_info_wrap_validator_function(_left_to_its_model, schema)
        is_required = name in required or get_origin(hint) is Required
        is_required &= get_origin(hint) is not NotRequired
        fields[name] = cs.typed_dict_field(schema, required=is_required)
    return SchemaValidator(with_known_keys(cs.typed_dict_schema(fields)))


def _field_schema(hint: Any) -> CoreSchema:
    schema = _schema(hint)
    is_number = [*expected(hint).members] in ([int], [float])
    return cs.no_info_before_validator_function(_not_a_bool, schema) if is_number else schema


@per_hint
def _field_validator(hint: Any) -> SchemaValidator:
    return SchemaValidator(_field_schema(hint))


def _pydantic_reads(hint: Any, levels: int = 5) -> bool:
    """Tell whether an annotation has no class whose plain form is one of ours."""
    for kind, member in expected(hint).members.items():
        first, second = item_hints(member)
        has_pairs = issubclass(kind, dict) and expected(first).members.keys() - {str, int, object}
        is_ours = is_record(kind) or form_of(kind) or issubclass(kind, enum.Enum | deque)
        if has_pairs or is_ours or is_typeddict(class_of(member)):
            return False
        parts = tuple_hints(member) or {first, second} - {Any}
        if not all(levels and _pydantic_reads(part, levels - 1) for part in parts):
            return False
    return True


def _left_to_its_model(data: object, ours: Read) -> object:
    """A model's own validators may expect the raw value."""
    is_tagged = type(data) is dict and TYPE in data
    return ours(data) if is_tagged or current_listing().exact else data


def _not_a_bool(data: object) -> object:
    if isinstance(data, bool):  # pydantic would take it as 0 or 1
        raise ValueError("it should be a number")
    return data
