"""Objects that are held in several places, in a value file or in a save of format 2.

Such a file has a full copy at each place, and beside them the paths of those places.
"""

from collections import deque
from collections.abc import Iterable, Sequence
from typing import TypeAlias, TypeVar

from mini_ecs.state import Copier, Image, Root, Walk, difference, layout, parts

T = TypeVar("T")

# Each step is a field's name, a text key, or a position in a list or among other keys.
SharedPath: TypeAlias = list[int | str]


def find_shared(root: object) -> list[list[SharedPath]]:
    """Return the paths to each mutable object that is held more than once inside `root`."""
    paths: dict[int, list[SharedPath]] = {}
    waiting: list[tuple[object, SharedPath]] = [(root, [])]
    for value, path in waiting:  # grows as it goes
        if _is_mutable(value):
            paths.setdefault(id(value), []).append(path)
            if len(paths[id(value)]) > 1:
                continue
        held = _parts(value).items()
        waiting += [(p, [*path, step]) for step, p in held if not layout(type(p)).is_leaf]
    return [places for places in paths.values() if len(places) > 1]


def find_copies(root: object, groups: Iterable[Sequence[SharedPath]]) -> dict[int, object]:
    """Return, by the id of each copy in a group of places, the first of them.

    One that a migration has given another value stands for itself.
    """
    known: dict[int, dict[int | str, object]] = {}  # so that a long list is read only once

    def follow(path: SharedPath) -> object:
        value = root if path else None
        for step in path:
            if id(value) not in known:
                known[id(value)] = _parts(value)
            value = known[id(value)].get(step)
        return value

    firsts: dict[int, object] = {}
    for paths in groups:
        copies = [each for each in map(follow, paths) if _is_mutable(each)]
        for copy in copies:
            if id(copy) not in firsts:
                first = firsts.get(id(copies[0]), copy)
                firsts[id(copy)] = copy if first is copy or difference(first, copy) else first
    return firsts


def substitute(root: T, others: dict[int, object]) -> T:
    """Put these objects wherever `root` holds those with their ids. A tuple is made anew."""
    if not others:
        return root
    walk = Walk(None)
    walk.run([Root([root])])
    tables = Image.of(walk.groups).tables
    copier = Copier({id(each): each for table in tables for each in table.objects} | others)
    for table in tables:
        layout(table.kind).put_back(table.objects, copier.columns(table.columns))
    changed: T = copier.values([root])[0]
    return changed


def _parts(value: object) -> dict[int | str, object]:
    if isinstance(value, list | tuple | deque):
        return dict(enumerate(value))
    if isinstance(value, dict):
        items = enumerate(value.items())
        return {key if type(key) is str else index: part for index, (key, part) in items}
    named = parts(value).items()
    return {step[1:]: part for step, part in named if step.startswith(".")}


def _is_mutable(value: object) -> bool:
    return layout(type(value)).role == "object"
