"""Changing the entity ids inside values. Only an annotation tells an id from any other number."""

from collections.abc import Callable, Sequence
from itertools import repeat
from typing import Any, get_args, get_origin

from mini_ecs._annotations import class_hints
from mini_ecs.state import layout, per_class
from mini_ecs.world._checks import union_members
from mini_ecs.world._entity import Entity


class Renumbering:
    """Rewrites, in fresh copies, the ids that are annotated `Entity`."""

    def __init__(self, new_id: Callable[[Entity], Entity]) -> None:
        self._new_id = new_id
        self._seen: dict[int, object] = {}
        # A work list, since mutable objects may be linked to any depth.
        self._waiting: list[tuple[object, object]] = []

    def rewrite(self, value: Any) -> Any:
        """Return the value, or a new one if it is immutable and held an id that has changed."""
        result = self._apply(value, None)
        while self._waiting:
            target, annotation = self._waiting.pop()
            if columns := self._changed_columns(target, annotation):
                layout(type(target)).put_back([target], columns)
        return result

    def _apply(self, value: Any, annotation: object) -> Any:
        if type(value) is int:
            return self._new_id(Entity(value)) if Entity in union_members(annotation) else value
        found = layout(type(value))
        if found.role == "object" and id(value) not in self._seen:
            self._seen[id(value)] = value
            self._waiting.append((value, annotation))
        elif found.role == "value" and (columns := self._changed_columns(value, annotation)):
            return found.make(value, columns)
        return value

    def _changed_columns(self, value: Any, annotation: object) -> dict[str, Sequence[Any]] | None:
        """Return the value's columns with the new ids, or None if it holds none of them."""
        columns, changed = layout(type(value)).split([value]), False
        for name, (entry,) in columns.items():
            if name[0] == "[":
                old = entry
                new = tuple(map(self._apply, old, _item_hints(value, annotation, name)))
            else:
                old, new = (entry,), (self._apply(entry, _hints(type(value)).get(name)),)
            changed = changed or any(a is not b for a, b in zip(old, new, strict=True))
            columns[name] = (new,) if name[0] == "[" else new
        return columns if changed else None


def _item_hints(value: Any, annotation: object, column: str) -> Any:
    """Return the annotation of each item in one column of a container."""
    if isinstance(value, tuple) and hasattr(value, "_fields"):
        return map(_hints(type(value)).get, value._fields)
    origins = ((each, get_origin(each)) for each in union_members(annotation))
    fitting = (each for each, kind in origins if isinstance(kind, type) and isinstance(value, kind))
    arguments = get_args(next(fitting, None))
    if isinstance(value, tuple) and len(arguments) == len(value) and ... not in arguments:
        return arguments
    is_value = column == "[]" and hasattr(value, "keys")
    return repeat((*arguments, None, None)[is_value])


@per_class
def _hints(kind: type) -> dict[str, Any]:
    return class_hints(kind, fallbacks={"Entity": Entity})
