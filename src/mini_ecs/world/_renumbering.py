"""Changing the entity ids inside values. Only an annotation tells an id from any other number."""

from collections.abc import Callable, Iterable
from itertools import repeat
from typing import Any, get_args, get_origin

from mini_ecs._annotations import class_hints
from mini_ecs.state import is_constant, layout, per_class
from mini_ecs.world._checks import union_members
from mini_ecs.world._entity import Entity


class Renumbering:
    """Rewrites, in fresh copies, the ids that are annotated `Entity`."""

    def __init__(self, new_id: Callable[[Entity], Entity]) -> None:
        self._new_id = new_id
        # By the ids of a value and its annotation: both of them, and what the value has become.
        self._done: dict[tuple[int, int], tuple[object, object, object]] = {}
        self._opened: set[tuple[int, int]] = set()
        self._waiting: list[tuple[object, object]] = []

    def rewrite(self, value: Any, annotation: object = None) -> Any:
        """Return the value, or a new one if it is immutable and held an id that has changed."""
        self._waiting = [(value, annotation)]
        while self._waiting:  # a stack, since values may be linked to any depth
            self._visit(*self._waiting.pop())
        return self._result(value, annotation)

    def _visit(self, value: Any, annotation: object) -> None:
        found = layout(type(value))
        key = _key(value, annotation)
        if found.role not in ("object", "value") or key in self._done:
            return
        columns = found.split([value])
        held = {}
        for name, (entry,) in columns.items():
            if name[0] != "[" and is_constant(entry) and name not in _id_fields(type(value)):
                continue
            items = entry if name[0] == "[" else (entry,)
            hints = hints_in(type(value), annotation, name, len(items))
            held[name] = list(zip(items, hints, strict=False))
        if not held:
            return
        pairs = [pair for each in held.values() for pair in each]
        # An immutable part is replaced, so it must be done before what holds it.
        parts = [
            p for p in pairs if layout(type(p[0])).role == "value" and _key(*p) not in self._done
        ]
        if parts and key not in self._opened:  # Only a cycle brings it back before they are done.
            self._opened.add(key)
            self._waiting += [(value, annotation), *parts]
            return
        result = value
        if any(self._result(*pair) is not pair[0] for pair in pairs):
            for name, each in held.items():
                new = tuple(self._result(*pair) for pair in each)
                columns[name] = (new,) if name[0] == "[" else new
            if found.role == "value":
                result = found.make(value, columns)
            else:
                found.put_back([value], columns)
        self._done[key] = value, annotation, result
        self._waiting += [pair for pair in pairs if layout(type(pair[0])).role == "object"]

    def _result(self, value: Any, annotation: object) -> Any:
        if type(value) is int:
            return self._new_id(Entity(value)) if is_an_id(annotation) else value
        return self._done.get(_key(value, annotation), (value,))[-1]


def _key(value: object, annotation: object) -> tuple[int, int]:
    """A mutable object is rewritten once, however it is annotated."""
    return id(value), id(annotation) if layout(type(value)).role == "value" else 0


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
def _id_fields(kind: type) -> set[str]:
    """Return the fields whose annotations say that they are ids, or that their items are."""
    return {
        name
        for name, hint in _hints(kind).items()
        for member in union_members(hint)
        if any(map(is_an_id, (member, *get_args(member))))
    }


@per_class
def _hints(kind: type) -> dict[str, Any]:
    return class_hints(kind, fallbacks={"Entity": Entity})
