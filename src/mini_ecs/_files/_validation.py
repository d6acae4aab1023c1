"""Validating plain data with pydantic, and saying what is wrong as a `FileError`."""

import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any, TypeVar

from pydantic import BaseModel, ConfigDict, ValidationError

from mini_ecs._file_errors import FileError, Place, nearest, show, suggest
from mini_ecs._files._fail_fast import UNKNOWN_KEY, FileModel

M = TypeVar("M", bound=BaseModel)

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
        raise explain(error, data, place) from None


@contextmanager
def reading_at(place: Place, data: object) -> Iterator[None]:
    """Turn a failure to read `data` into a `FileError`."""
    try:
        yield
    except ValidationError as error:
        raise explain(error, data, place) from None
    except ValueError as error:
        raise place.error(str(error)) from None


def explain(error: ValidationError, data: Any, place: Place) -> FileError:
    """Turn the failure to validate `data` into one line."""
    faults = error.errors(include_url=False)
    # Of a union's members, one that has got as far as the keys of its table gives the best report.
    unknown = [fault for fault in faults if fault["type"] == UNKNOWN_KEY]
    fault = (unknown or faults)[0]
    code, found = fault["type"], fault["input"]
    if unknown:
        name = str(next(key for key in found if key not in fault["ctx"]["known"]))
        known = [key for each in unknown if each["input"] is found for key in each["ctx"]["known"]]
        problem = f"unknown key {show(name)}; {suggest(name, known) if known else 'remove it'}"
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
    return (place / _dotted(_keys_in(data, fault["loc"]))).error(problem)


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


def _dotted(keys: Sequence[int | str]) -> str:
    steps = (f"[{key}]" if isinstance(key, int) else f".{key[:60]}" for key in keys)
    return "".join(steps).removeprefix(".")
