"""Sprites and the like, to and from the plain data of a save. They never fail a load.

Of one that a decoration made, a save holds only what has changed since. So the rest follows the
game's present code and art.
"""

import dataclasses
import warnings
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from typing import Any

from mini_ecs._files import FileError, Place, Writer, field_hints, read_fields, reading_at
from mini_ecs.data.saves._visuals import IMAGE_FORMS, VISUAL_FORMS
from mini_ecs.world import Visual

_DECORATED = "$decorated"


class View:
    """Visuals under a world's decorations. `held` is always one entity's components, by class."""

    def __init__(self, rules: Mapping[tuple[type, type], Callable[[Any], object]]) -> None:
        self.rules = rules

    def decoration(self, extra: type, held: dict[type, Any]) -> Any:
        """Return a new `extra`, if the decorations would give the entity one."""
        for (kind, given), make in self.rules.items():
            if given is extra:
                source = held.get(kind)
                if source is None and issubclass(kind, Visual):
                    source = self.decoration(kind, held)
                if source is not None:
                    return make(source)
        return None

    def write(self, component: object, held: dict[type, Any], writer: Writer) -> Any:
        """Return the plain data, or None if the decorations give the same."""
        form = VISUAL_FORMS[type(component)]
        fresh = self.decoration(type(component), held)
        usual = _defaults(form.record) if fresh is None else form.fields(fresh)
        fields = form.fields(component).items()
        changed = {n: each for n, each in fields if n not in usual or not _alike(usual[n], each)}
        data = writer.fields(changed, field_hints(form.record))
        if fresh is None:
            return data
        return {_DECORATED: True, **data} if data else None

    def read(self, kind: type, data: Any, held: dict[type, Any], place: Place) -> object:
        """Return the component, or else warn and return the decoration, if any."""
        form = VISUAL_FORMS[kind]
        fresh = self.decoration(kind, held)
        usual = {} if fresh is None else form.fields(fresh)
        is_decorated = isinstance(data, dict) and _DECORATED in data
        if is_decorated:
            data = {name: each for name, each in data.items() if name != _DECORATED}
        component = fresh
        with only_warning(), reading_at(place, data):
            saved = read_fields(form.record, data)
            try:
                component = form.make(usual | saved if is_decorated else saved, usual)
            except TypeError as error:
                raise ValueError(error) from None
        return component


@contextmanager
def only_warning() -> Iterator[None]:
    """Turn a `FileError` about something that is only for show into a warning."""
    try:
        yield
    except FileError as error:
        warnings.warn(f"{error}. The save loads without it.", stacklevel=1)


def _defaults(record: type) -> dict[str, object]:
    fields = dataclasses.fields(record) if dataclasses.is_dataclass(record) else ()
    return {each.name: each.default for each in fields if each.default is not dataclasses.MISSING}


def _alike(first: Any, second: Any) -> bool:
    if first is second:
        return True
    if type(first) is not type(second):
        return False
    if type(first) in IMAGE_FORMS:
        return IMAGE_FORMS[type(first)].alike(first, second)
    if isinstance(first, tuple):
        return len(first) == len(second) and all(map(_alike, first, second))
    return bool(first == second)
