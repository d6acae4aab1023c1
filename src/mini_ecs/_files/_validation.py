"""Validating plain data with pydantic, and saying what is wrong as a `FileError`."""

import re
import typing
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import reduce
from operator import getitem
from typing import Any, TypeVar

from pydantic import BaseModel, ConfigDict, ValidationError

from mini_ecs._annotations import bare
from mini_ecs._file_errors import FileError, Place, nearest, show, suggest
from mini_ecs._files._fail_fast import FileModel
from mini_ecs._files._fields import class_of, field_hints, is_record
from mini_ecs._files._subclasses import current_listing

M = TypeVar("M", bound=BaseModel)

_UNKNOWN_KEY = ("extra_forbidden", "unexpected_keyword_argument")
_MISSING = ("missing", "missing_argument")
_NOT_A_TABLE = ("model_type", "dataclass_type", "dict_type", "model_attributes_type")


class Strict(FileModel):
    """A table with nothing unknown in it, and no value of another type to convert."""

    model_config = ConfigDict(extra="forbid", strict=True, defer_build=True)


def validate(model: type[M], data: object, place: Place) -> M:
    """Return `data` as an instance of `model`, or raise `FileError`."""
    try:
        return model.model_validate(data)
    except ValidationError as error:
        raise explain(error, model, data, place) from None


@contextmanager
def reading_at(place: Place, hint: object, data: object) -> Iterator[None]:
    """Turn a failure to read `data` by an annotation into a `FileError`."""
    try:
        yield
    except ValidationError as error:
        raise explain(error, hint, data, place) from None
    except ValueError as error:
        raise place.error(str(error)) from None


def explain(error: ValidationError, kind: object, data: Any, place: Place) -> FileError:
    """Turn the failure to validate `data` as the type `kind` into one line."""
    faults = error.errors(include_url=False)
    # A misspelt key also shows up as a missing one; the misspelling is the better report.
    fault = next((fault for fault in faults if fault["type"] in _UNKNOWN_KEY), faults[0])
    code, found = fault["type"], fault["input"]
    keys = _keys_in(data, fault["loc"])
    if code in _UNKNOWN_KEY:
        name = str(keys.pop()) if keys else ""
        owners = _named_class(list(_types_at(kind, keys)), reduce(getitem, keys, data))
        known = [field for owner in owners for field in _fields_of(owner)]
        fix = suggest(name, known) if known else "remove it"
        problem = f"unknown key {show(name)}; {fix}"
    elif code in _MISSING:
        last = fault["loc"][-1]
        name = f"item {last + 1}" if isinstance(last, int) else show(last)
        problem = f"{name} is missing; add it"
    elif code in ("enum", "literal_error") and isinstance(found, str):
        expected = str(fault.get("ctx", {}).get("expected", ""))
        match = nearest(found, re.findall(r"'([^']*)'", expected))
        fix = f"did you mean {show(match)}?" if match else f"choose {expected}"
        problem = f"{show(found)} is not allowed; {fix}"
    elif code == "is_instance_of":
        name = fault.get("ctx", {}).get("class", "")
        problem = f"a {name} has no plain form; add this component in code, as with World.decorate"
    elif code in _NOT_A_TABLE:
        problem = f"found {show(found)}; it should be a table of names and values"
    elif code == "value_error" and isinstance(found, dict) and "$type" in found:
        problem = fault["msg"].removeprefix("Value error, ")
    else:
        # A validator's own words need no prefix, and "unable to parse" adds nothing.
        reason = fault["msg"].removeprefix("Value error, ").partition(", unable to")[0]
        if code != "value_error":
            reason = re.sub(r"^input\b", "it", reason[:1].lower() + reason[1:])
        problem = f"found {show(found)}; {reason}"
    return (place / _dotted(keys)).error(problem)


def _named_class(owners: list[object], table: object) -> list[object]:
    """Return the class that a table names, if it does, in the place of those that it may have."""
    name = table.get("$type") if isinstance(table, dict) else None
    if not isinstance(name, str):
        return owners
    named = (current_listing().class_named(name, owner) for owner in owners)
    return [kind for kind in named if kind is not None] or owners


def _fields_of(kind: object) -> dict[str, object]:
    return {} if class_of(kind).__module__ == "builtins" else field_hints(kind)


def _keys_in(data: Any, location: Sequence[int | str]) -> list[int | str]:
    """Keep the steps that exist in the data; pydantic adds others, such as a union's member."""
    keys: list[int | str] = []
    for step in location:
        if isinstance(data, list | tuple):
            present = isinstance(step, int) and 0 <= step < len(data)
        else:
            present = isinstance(data, Mapping) and step in data
        if present:
            data = data[step]
            keys.append(step)
    return keys


def _types_at(kind: object, keys: Sequence[int | str]) -> Iterator[object]:
    """Yield the types that the value at `keys` may have."""
    kind = bare(kind)
    origin, arguments = typing.get_origin(kind), typing.get_args(kind)
    if arguments and not is_record(class_of(kind)):
        is_container = isinstance(origin, type) and hasattr(origin, "__iter__")
        for argument in arguments:
            yield from _types_at(argument, keys[1:] if is_container else keys)
    elif not keys:
        yield kind
    elif (inner := _fields_of(kind).get(str(keys[0]))) is not None:
        yield from _types_at(inner, keys[1:])


def _dotted(keys: Sequence[int | str]) -> str:
    steps = (f"[{key}]" if isinstance(key, int) else f".{key[:60]}" for key in keys)
    return "".join(steps).removeprefix(".")
