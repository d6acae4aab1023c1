"""For a migration, each place that holds a shared object has a copy of its plain data.

Afterwards the copies that are still alike are one object again.
"""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, Final

from mini_ecs._files import REFERENCE
from mini_ecs.data.saves._data import SaveData

# Past either limit a reference stays as it is, since objects may hold each other without end.
_DEEPEST: Final = 8
_MOST_COPIES: Final = 1_000_000


@contextmanager
def shared_objects_copied(data: SaveData) -> Iterator[None]:
    """Put a copy in the place of each reference for a while.

    A component is copied only for its entities, so whatever else holds it follows their changes.
    """
    if not data.objects:
        yield
        return
    copies = _Copies(data)
    for entity in data.entities:
        entity.components = {n: copies.make(each, ()) for n, each in entity.components.items()}
    data.loop = copies.make(data.loop, (None,))
    yield
    data.loop = copies.join(data.loop)
    for entity in data.entities:
        entity.components = copies.join(entity.components)


class _Copies:
    def __init__(self, data: SaveData) -> None:
        self._objects = data.objects
        held = (each for entity in data.entities for each in entity.components.values())
        self._components = set(map(self._number, held))
        self._made: dict[int, tuple[object, int]] = {}  # by id, each copy and what it is of
        self._joined: dict[int, dict[str, int]] = {}  # for each object, its versions by their text
        self._count = 0

    def make(self, node: Any, inside: tuple[int | None, ...]) -> Any:
        if (number := self._number(node)) is not None:
            is_wanted = number not in inside and number not in self._components
            if inside and not (is_wanted and len(inside) < _DEEPEST and self._count < _MOST_COPIES):
                return node
            copy = self.make(self._objects[number]["value"], (*inside, number))
            self._made[id(copy)] = copy, number
            return copy
        self._count += type(node) in (dict, list)
        if type(node) is dict:
            return {key: self.make(each, inside or (None,)) for key, each in node.items()}
        return [self.make(each, inside or (None,)) for each in node] if type(node) is list else node

    def join(self, node: Any) -> Any:
        if type(node) is dict:
            joined: Any = {key: self.join(each) for key, each in node.items()}
        else:
            joined = list(map(self.join, node)) if type(node) is list else node
        if id(node) not in self._made:
            return joined
        number, text = self._made[id(node)][1], json.dumps(joined, default=repr)
        versions = self._joined.setdefault(number, {})
        if not versions:
            self._objects[number]["value"] = joined
            versions[text] = number
        elif text not in versions:
            versions[text] = len(self._objects)
            self._objects.append({"value": joined})
        return {REFERENCE: versions[text]}

    def _number(self, node: Any) -> int | None:
        """Return the object that a node refers to, if that has plain data to edit."""
        number = node.get(REFERENCE) if type(node) is dict else None
        if type(number) is not int or not 0 <= number < len(self._objects):
            return None
        entry = self._objects[number]
        return (
            number if type(entry.get("value")) in (dict, list) and "method" not in entry else None
        )
