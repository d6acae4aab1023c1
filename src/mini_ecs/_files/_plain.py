"""Writing values as plain data, which says whatever their annotations leave open."""

import enum
from collections import defaultdict, deque
from collections.abc import Collection, Mapping
from itertools import repeat
from types import NoneType
from typing import Any

from pydantic import PydanticUserError
from typing_extensions import is_typeddict

from mini_ecs._files._fields import (
    attribute_hints,
    attribute_names,
    class_of,
    field_hints,
    is_record,
    is_table,
    other_attributes,
    positional_fields,
    required_names,
    values_of,
)
from mini_ecs._files._hints import SCALARS, expected, item_hints, tuple_hints
from mini_ecs._files._schemas import adapter, implied_factory
from mini_ecs._files._subclasses import ATTRIBUTES, TYPE, VALUE, Listing, UnwritableError
from mini_ecs._files._values import form_of, python_number, write_enum
from mini_ecs.state import UNSET, is_standard, layout


class Writer:
    """Turns values into the plain data that `from_data` reads under the same listing."""

    def __init__(self, listing: Listing) -> None:
        self.listing = listing

    def write(self, value: object, hint: Any) -> Any:
        """Return the plain data, or raise `UnwritableError`."""
        value = python_number(value)
        kind, wanted = type(value), expected(hint)
        if wanted.is_custom and value is not None:
            return _by_pydantic(value, hint)
        if kind in SCALARS:
            return value if kind in wanted.scalars or not self.listing.exact else {VALUE: value}
        member = wanted.members.get(kind, kind)
        if self.listing.exact and not _fits(value, member):
            return {VALUE: Writer.write(self, value, Any)}
        name = None if kind in wanted.implied else self._name(kind, hint)
        data = self._untagged(value, member)
        rest = self._attributes(value, member, data) if self.listing.exact else None
        if kind is dict and type(data) is list and wanted.members.keys() - {NoneType} != {dict}:
            name = self._name(kind, hint)  # or its pairs would be taken for a list
        if name is None and rest is None:
            return data
        table = {} if name is None else {TYPE: name}
        table |= data if is_table(kind) else {VALUE: data}
        return table if rest is None else table | {ATTRIBUTES: rest}

    def fields(self, values: Mapping[str, object], hints: Mapping[str, Any]) -> dict[str, Any]:
        """Return the plain data of each of some named values."""
        table = {}
        for name, value in values.items():
            try:
                table[name] = self.write(value, hints.get(name, Any))
            except UnwritableError as error:
                error.path = f".{name}{error.path}"
                raise
        return table

    def keeps(self, owner: object, name: str, value: object) -> bool:
        """Whether an attribute is written, and not left to whatever makes its owner."""
        return True

    def _name(self, kind: type, hint: Any) -> str | None:
        if not self.listing.exact and is_standard(kind.__module__) and form_of(kind) is None:
            return None  # The annotation decides, as in a file that someone has typed.
        return self.listing.name_of(kind, hint)

    def _untagged(self, value: Any, hint: Any) -> Any:
        kind = type(value)
        if is_table(kind):
            return self.fields(self._arguments(value), field_hints(hint))
        if isinstance(value, enum.Enum):
            return write_enum(value)
        if isinstance(value, type):
            return self._name(value, Any)
        if (form := form_of(kind)) is not None:
            return form.write(value)
        if isinstance(value, dict):
            return self._mapping(value, hint)
        if (hints := tuple_hints(hint)) is not None and len(hints) == len(value):
            return list(map(self.write, value, hints))
        if isinstance(value, list | tuple | set | frozenset | deque):
            items = self.items(value, item_hints(hint)[0])
            limit = getattr(value, "maxlen", None)
            return items if limit is None else {"maxlen": limit, "items": items}
        for base in (int, float, str):
            if isinstance(value, base):
                return base.__str__(value) if base is str else base(value)
        if layout(kind).role == "atom":
            return _by_pydantic(value, kind)
        raise UnwritableError(f"a {kind.__name__} has no plain form")

    def _arguments(self, record: object) -> dict[str, object]:
        """Return the constructor's arguments; none if a load will not be able to call it."""
        kind, values = type(record), values_of(record)
        if not is_record(kind) and not values.keys() >= set(required_names(kind)):
            return {}
        names = attribute_names(kind)
        return {key: each for key, each in values.items() if self.keeps(record, names[key], each)}

    def _attributes(self, value: object, hint: Any, data: Any) -> dict[str, Any] | None:
        """Return the attributes that `data` lacks. A plain class has this table even if empty."""
        kind = type(value)
        rest = other_attributes(value, data if is_table(kind) else ())
        if isinstance(value, defaultdict) and value.default_factory is not implied_factory(hint):
            rest["default_factory"] = value.default_factory
        rest = {name: each for name, each in rest.items() if self.keeps(value, name, each)}
        if rest or (is_table(kind) and not is_record(kind) and attribute_names(kind)):
            return self.fields(rest, attribute_hints(kind))
        return None

    def items(self, items: Collection[object], hint: Any) -> list[Any]:
        """Return the plain data of values that have one annotation."""
        wanted = expected(hint)
        if not wanted.is_custom and wanted.scalars.issuperset(map(type, items)):
            return list(items)
        return [self.write(item, hint) for item in items]

    def _mapping(self, mapping: dict[Any, Any], hint: Any) -> Any:
        if is_typeddict(class_of(hint)):
            return self.fields(mapping, field_hints(hint))
        key_hint, value_hint = item_hints(hint)
        values, wanted = self.items(mapping.values(), value_hint), expected(key_hint)
        kinds = set(map(type, mapping))
        if kinds <= {int} and wanted.members.keys() == {int}:
            return dict(zip(map(str, mapping), values, strict=True))
        is_text = kinds <= {str} and str in wanted.scalars
        if is_text and not any(key.startswith("$") for key in mapping):
            return dict(zip(mapping, values, strict=True))
        return list(map(list, zip(self.items(mapping, key_hint), values, strict=True)))


def write_all(writer: Writer, kind: type, records: list[Any]) -> list[Any] | None:
    """Write records of one class a field at a time, or return None if they need more than that."""
    hints = positional_fields(kind)
    columns = layout(kind).split(records) if hints else {}
    if not hints or columns.keys() != hints.keys():
        return None
    plain = []
    for name, hint in hints.items():
        kinds = set(map(type, columns[name]))
        if type(UNSET) in kinds or any(layout(each).role not in _DATA for each in kinds):
            return None
        plain.append(writer.items(columns[name], hint))
    return list(map(dict, map(zip, repeat(hints), zip(*plain, strict=True))))


_DATA = ("atom", "value", "object")


def _fits(value: Any, hint: Any) -> bool:
    """Whether a tuple has as many items as its annotation."""
    hints = tuple_hints(hint)
    return hints is None or len(hints) == len(value)


def _by_pydantic(value: object, hint: Any) -> Any:
    try:
        return adapter(hint).dump_python(value, mode="json", warnings="error")
    except (ValueError, PydanticUserError):
        raise UnwritableError(f"a {type(value).__name__} has no plain form here") from None
