"""Places: paths that name the same object in two runs which were set up in the same way."""

import sys
from collections.abc import Iterable, Iterator, Mapping
from enum import Enum
from functools import cached_property
from itertools import chain
from typing import Any

from mini_ecs.state._image import Image
from mini_ecs.state._layout import layout
from mini_ecs.state._roles import is_standard
from mini_ecs.state._walk import Group, Root, Walk, classes_in, flat


class Places:
    """All that some named values hold at this moment, but for atoms and the items of sets.

    Attributes:
        named: The values.
        image: The mutable objects among them, with what they held.
    """

    def __init__(self, named: Mapping[str, object]) -> None:
        self._walk = Walk(None)  # A value that is refused is refused when a snapshot is taken.
        self.named: dict[str, object] = {}
        self.add(named)

    def add(self, named: Mapping[str, object]) -> None:
        """Take in more values, as they are now. Those that it has stay as they were then."""
        self._walk.run([Root(tuple(named.values()))])
        self.image = Image.of(self._walk.groups)
        self.named |= named
        for cached in ("ids", "by_path", "_paths"):
            vars(self).pop(cached, None)

    @cached_property
    def ids(self) -> set[int]:
        """The id of all that may have a place. This is far quicker to work out than the paths."""
        columns = (flat(*each) for group in self._walk.groups for each in group.columns.items())
        return set(map(id, chain(self.named.values(), *columns)))

    @cached_property
    def by_path(self) -> dict[str, Any]:
        """Each object under each path to it that goes by way of its holder's first path."""
        found = {path: each for path, each in self.named.items() if _has_identity(type(each))}
        first = {id(each): path for path, each in reversed(found.items())}
        for group in self._walk.groups:
            for path, each in _held_by(group, first):
                found[path] = each
                first.setdefault(id(each), path)
        return found

    @cached_property
    def _paths(self) -> dict[int, str]:
        return {id(each): path for path, each in reversed(self.by_path.items())}

    def path_of(self, value: object) -> str | None:
        """Return the first path to this very object, if it has a place."""
        return self._paths.get(id(value)) if id(value) in self.ids else None


def constants(modules: Iterable[str]) -> Places:
    """Return the places of the UPPER_CASE names in these modules' packages and their classes.

    The first path to each names its module, as `items:Item.POTION` does. It also has a path without
    that part, to be found by once it has moved. What an enum's member holds is a constant too.
    """
    packages = {name.partition(".")[0] for name in modules if not is_standard(name)}
    packages -= {"mini_ecs", "numpy", "pydantic", "pygame"}
    named: dict[str, object] = {}
    bare: dict[str, object] = {}
    for module_name, module in sorted(sys.modules.items(), key=lambda pair: pair[0]):
        if module_name.partition(".")[0] in packages:
            for name, value in _constants_in(module_name, getattr(module, "__dict__", {})):
                named[f"{module_name}:{name}"] = value
                bare.setdefault(name, value)
    return Places(named | bare)


def _constants_in(module: str, names: Mapping[str, object]) -> Iterator[tuple[str, object]]:
    for name, value in list(names.items()):
        if isinstance(value, type) and value.__module__ == module:
            yield from ((f"{name}.{n}", v) for n, v in vars(value).items() if n.isupper())
            for key, member in value.__members__.items() if issubclass(value, Enum) else ():
                held = {n: each for n, each in vars(member).items() if not n.startswith("__")}
                yield from ((f"{name}.{key}.{n}", each) for n, each in held.items())
        elif name.isupper():
            yield name, value


def _held_by(group: Group, paths: Mapping[int, str]) -> Iterable[tuple[str, object]]:
    if issubclass(group.layout.kind, set | frozenset):
        return
    for name, column in group.columns.items():
        if not any(map(_has_identity, classes_in(flat(name, column)))):
            continue
        for row, (owner, entry) in enumerate(zip(group.objects, column, strict=True)):
            if id(owner) in paths:
                steps = group.layout.steps(owner, group.columns, row, name)
                for step, each in zip(steps, entry if name[0] == "[" else [entry], strict=True):
                    if _has_identity(type(each)):
                        yield paths[id(owner)] + (step or "'"), each


def _has_identity(kind: type) -> bool:
    return layout(kind).role != "atom"
