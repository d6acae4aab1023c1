"""Changing the entity ids inside values. Only an annotation tells an id from any other number."""

from collections.abc import Callable, Iterable, Sequence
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
            return self._new_id(Entity(value)) if is_an_id(annotation) else value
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
            old = entry if name[0] == "[" else (entry,)
            new = tuple(map(self._apply, old, hints_in(type(value), annotation, name, len(old))))
            changed = changed or any(a is not b for a, b in zip(old, new, strict=True))
            columns[name] = (new,) if name[0] == "[" else new
        return columns if changed else None


def is_an_id(annotation: object) -> bool:
    """Whether a whole number with this annotation is an entity."""
    return Entity in union_members(annotation)


def hints_in(kind: type, annotation: object, column: str, count: int) -> Iterable[object]:
    """Return the annotation of each of the `count` things in one column of an annotated value."""
    if column[0] != "[":
        return (_hints(kind).get(column),)
    if issubclass(kind, tuple) and hasattr(kind, "_fields"):
        return map(_hints(kind).get, kind._fields)
    origins = ((each, get_origin(each)) for each in union_members(annotation))
    fitting = (each for each, base in origins if isinstance(base, type) and issubclass(kind, base))
    arguments = get_args(next(fitting, None))
    if issubclass(kind, tuple) and len(arguments) == count and ... not in arguments:
        return arguments
    is_value = column == "[]" and hasattr(kind, "keys")
    return repeat((*arguments, None, None)[is_value])


@per_class
def _hints(kind: type) -> dict[str, Any]:
    return class_hints(kind, fallbacks={"Entity": Entity})
