"""The fields that a class is constructed from, whichever way it was declared."""

import dataclasses
import enum
import operator
import types
from collections.abc import Iterable, Mapping
from functools import lru_cache, reduce
from typing import Any, TypeVar, get_args, get_origin

from pydantic import BaseModel
from pydantic.fields import FieldInfo
from typing_extensions import is_typeddict

from mini_ecs._annotations import class_hints, parameter_hint, signature
from mini_ecs._files._values import form_of
from mini_ecs.state import UNSET, layout, per_class
from mini_ecs.world import Packed

_PACKED_TYPES = {"f": float, "d": float, "?": bool}


def class_of(hint: Any) -> type:
    """Return `Stack` for `Stack` or `Stack[int]`, and `object` for what is not a class."""
    kind = get_origin(hint) or hint
    return kind if isinstance(kind, type) else object


@per_class
def is_record(kind: type) -> bool:
    """Tell whether a class is just its fields, as opposed to a handle such as a surface."""
    return (
        dataclasses.is_dataclass(kind)
        or issubclass(kind, BaseModel | Packed)
        or (issubclass(kind, tuple) and hasattr(kind, "_fields"))
    )


@per_class
def is_table(kind: type) -> bool:
    """Tell whether a class is written as a table of its fields: a record, or a plain class."""
    found = layout(kind)
    is_plain = found.role == "object" and found.contents is None and form_of(kind) is None
    return is_plain or (is_record(kind) and not issubclass(kind, enum.Enum))


def field_names(kind: type) -> list[str]:
    """Return the keys that a table for this class may have."""
    return list(_parameters(kind))


@per_class
def derived_names(kind: type) -> tuple[str, ...]:
    """Return a dataclass's `init=False` fields: state that is set after construction."""
    fields = dataclasses.fields(kind) if dataclasses.is_dataclass(kind) else ()
    return tuple(field.name for field in fields if not field.init)


def required_names(kind: type) -> list[str]:
    """Return the keys that have no default."""
    return [name for name, required in _parameters(kind).items() if required]


@per_class
def attribute_names(kind: type) -> dict[str, str]:
    """Return the attribute that each key of a table stands for."""
    if issubclass(kind, BaseModel):
        return {_model_key(name, field): name for name, field in kind.model_fields.items()}
    return {name: name for name in _parameters(kind)}


def values_of(record: object) -> dict[str, object]:
    """Return an instance's fields, under the names that files use."""
    names = attribute_names(type(record)).items()
    return {key: getattr(record, name) for key, name in names if hasattr(record, name)}


def other_attributes(value: object, keys: Iterable[str]) -> dict[str, object]:
    """Return the state that is in a value's attributes, but for the fields with these keys."""
    found = layout(type(value))
    if found.is_leaf or form_of(type(value)) is not None:
        held = dict(getattr(value, "__dict__", {})) if not found.is_leaf else {}
        held.pop("gauss_next", None)  # A generator's form has it.
    else:
        held = {n: each for n, (each,) in found.split([value]).items() if each is not UNSET}
        for name in (*found.contents.readers, "default_factory") if found.contents else ():
            held.pop(name, None)
    notes = (name for name in found.caches if name.startswith("__"))
    for name in (*(attribute_names(type(value))[key] for key in keys), *notes):
        held.pop(name, None)
    # A model has None for private attributes, and for extra ones, that its class does not have.
    return {
        n: each for n, each in held.items() if each is not None or not n.startswith("__pydantic")
    }


@per_class
def attribute_hints(kind: type) -> dict[str, Any]:
    """Return the annotations in a class's body, but for pydantic's own."""
    return {name: hint for name, hint in class_hints(kind).items() if not name.startswith("__")}


@per_class
def positional_fields(kind: type) -> dict[str, Any]:
    """Return the fields' annotations if passing them in order just sets them, or else none."""
    if issubclass(kind, Packed):
        return field_hints(kind)
    if not dataclasses.is_dataclass(kind) or hasattr(kind, "__post_init__") or derived_names(kind):
        return {}
    parameters = signature(kind).parameters.values()
    in_order = all(each.kind is each.POSITIONAL_OR_KEYWORD for each in parameters)
    return field_hints(kind) if in_order and is_table(kind) else {}


@lru_cache(4096)
def field_hints(record: Any) -> dict[str, Any]:
    """Return each key with its annotation, for a class or for one with type arguments."""
    kind = class_of(record)
    if issubclass(kind, BaseModel):
        kind.model_rebuild(raise_errors=False)
        return {
            _model_key(name, field): field.annotation for name, field in kind.model_fields.items()
        }
    if issubclass(kind, Packed):
        return {field._name: _PACKED_TYPES.get(field._code, int) for field in kind._fields}
    arguments = _type_arguments(record)
    hints: dict[str, Any] = {}
    for base in reversed(kind.__mro__[:-1]):
        if is_record(kind) or is_typeddict(kind):
            own = class_hints(base, inherited=False, fallbacks={kind.__name__: kind})
        elif isinstance(method := vars(base).get("__init__"), types.FunctionType):
            parameters = signature(method).parameters
            own = {name: parameter_hint(method, p) or object for name, p in parameters.items()}
        else:
            continue
        for name, hint in own.items():
            declared = hint.type if isinstance(hint, dataclasses.InitVar) else hint
            hints[name] = _substituted(declared, arguments.get(base, {}))
    return {name: hints.get(name, object) for name in _parameters(kind)}


def _type_arguments(hint: Any) -> dict[type, dict[object, Any]]:
    """Return what the type variables stand for, in a class and in each of its generic bases."""
    kind = class_of(hint)
    own = dict(zip(getattr(kind, "__parameters__", ()), get_args(hint), strict=False))
    found = {kind: own}
    for base in vars(kind).get("__orig_bases__", kind.__bases__):
        if class_of(base) in kind.__bases__ and class_of(base) is not object:
            for generic, given in _type_arguments(_substituted(base, own)).items():
                found[generic] = found.get(generic) or given
    return found


def _substituted(hint: Any, arguments: Mapping[object, Any]) -> Any:
    if isinstance(hint, TypeVar):
        return arguments.get(hint, hint)
    variables = getattr(hint, "__parameters__", ()) if get_origin(hint) else ()
    if not any(variable in arguments for variable in variables):
        return hint
    if isinstance(hint, types.UnionType):
        return reduce(operator.or_, (_substituted(member, arguments) for member in get_args(hint)))
    if get_origin(hint).__name__ in ("Generic", "Protocol"):  # these take only type variables
        return hint
    return hint[tuple(arguments.get(variable, variable) for variable in variables)]


def _model_key(name: str, field: FieldInfo) -> str:
    """Return the key under which a pydantic model reads a field."""
    return field.validation_alias if isinstance(field.validation_alias, str) else name


@per_class
def _parameters(kind: type) -> dict[str, bool]:
    """Map each keyword of the constructor to whether it is required."""
    if issubclass(kind, BaseModel):
        # A model reports its own missing fields.
        return {_model_key(name, field): False for name, field in kind.model_fields.items()}
    if issubclass(kind, Packed):
        return {field._name: field._required for field in kind._fields}
    if is_typeddict(kind):
        required = vars(kind)["__required_keys__"]
        return {name: name in required for name in class_hints(kind)}
    try:
        parameters = signature(kind).parameters.values()
    except ValueError:  # A class written in C.
        return {}
    return {
        each.name: each.default is each.empty
        for each in parameters
        if each.kind in (each.POSITIONAL_OR_KEYWORD, each.KEYWORD_ONLY)
    } | dict.fromkeys(derived_names(kind), False)
