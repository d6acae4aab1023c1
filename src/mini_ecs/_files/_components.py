"""Components and other values to and from plain data, validated against their annotations."""

import enum
from collections.abc import Mapping
from typing import Any, TypeVar

from pydantic import ValidationError

from mini_ecs._file_errors import Place, show, suggest
from mini_ecs._files._fields import derived_names, is_record, values_of
from mini_ecs._files._plain import Writer
from mini_ecs._files._schemas import construct, read, read_fields
from mini_ecs._files._subclasses import TYPE, UnwritableError, current_listing
from mini_ecs._files._validation import explain

T = TypeVar("T")


def require_listed_class(operation: str, kind: object) -> None:
    """Raise `TypeError` unless an item of a game's list of components is a class."""
    if not isinstance(kind, type):
        raise TypeError(f"{operation}: list component classes, not {show(kind)}")


def find_kind(name: str, kinds: Mapping[str, type], place: Place) -> type:
    """Return the listed class of that name. A file can name no other."""
    if name not in kinds:
        raise place.error(f"unknown component {show(name)}; {suggest(name, kinds)}")
    return kinds[name]


def from_data(hint: object, data: object, place: Place) -> Any:
    """Read plain data as a class or any other annotation, or raise `FileError`."""
    try:
        return read(hint, data)
    except ValidationError as error:
        raise explain(error, data, place) from None


def to_data(component: object) -> Any:
    """Return the plain data that `from_data` turns back into this component.

    Raises:
        UnwritableError: A field has no plain form, as a sound has none.
    """
    try:
        return Writer(current_listing()).write(component, type(component))
    except RecursionError:
        raise UnwritableError("it holds itself, or is nested too deeply") from None


def with_fields(component: T, changes: object, place: Place) -> T:
    """Return a new component with some fields set from plain data, or raise `FileError`.

    It shares the values of the other fields, which need no plain form, with the original.
    """
    try:
        changed: T = _changed(component, changes)
    except ValidationError as error:
        raise explain(error, changes, place) from None
    except ValueError as error:
        raise place.error(f"found {show(changes)}; {error}") from None
    return changed


def _changed(current: Any, changes: object) -> Any:
    kind: Any = type(current)
    if isinstance(current, enum.Enum) or not isinstance(changes, dict):
        return read(kind, changes)
    kept = _arguments(current)
    given = {name: merged(kept.get(name), value) for name, value in changes.items()}
    return construct(kind, kept | read_fields(kind, given))


def merged(current: object, changes: object) -> object:
    """Lay changes over a value. A record or a dict, at any depth, keeps what they leave out.

    Changes that name another class replace the value whole.
    """
    if not isinstance(changes, dict):
        return changes
    kind = type(current)
    if is_record(kind):
        names = kind, kind.__name__, current_listing().names.get(kind, kind)
        if changes.get(TYPE, kind) not in names:
            return changes
        current, changes = _arguments(current), changes | {TYPE: kind}
    elif not isinstance(current, dict) or changes.get(TYPE) not in (None, current.get(TYPE)):
        return changes
    return current | {name: merged(current.get(name), value) for name, value in changes.items()}


def _arguments(record: object) -> dict[str, object]:
    """Return the constructor's arguments. The other fields are worked out afresh."""
    derived = derived_names(type(record))
    return {name: value for name, value in values_of(record).items() if name not in derived}
