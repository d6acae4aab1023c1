"""Objects that are held in several places, in a value file or in a save of format 2.

Such a file has a full copy at each place, and beside them the paths of those places.
"""

from collections import deque
from collections.abc import Iterable, Sequence
from typing import Any, TypeAlias

from mini_ecs.state import difference, layout, parts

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


def share(root: object, groups: Iterable[Sequence[SharedPath]]) -> None:
    """Make the places of each group hold one object.

    A place that a migration has removed, or has given another value, is left as it is.
    """
    places = _Places(root)
    done: set[tuple[int | str, ...]] = set()
    for paths in groups:
        first = None
        for path in paths:
            holders = places.follow(path)
            if holders is None or tuple(path) in done or not _is_mutable(holders[-1]):
                continue
            done.add(tuple(path))
            if first is None:
                first = holders[-1]
            elif first is not holders[-1] and not difference(first, holders[-1]):
                places.put(holders[:-1], path, first)


class _Places:
    """Reads and replaces values by path, listing the parts of each holder only once."""

    def __init__(self, root: object) -> None:
        self._root = root
        # The holder is kept too, so that its id is not reused.
        self._known: dict[int, tuple[object, dict[int | str, object], list[object]]] = {}

    def follow(self, path: SharedPath) -> list[Any] | None:
        """Return the root and the value after each step, or None if there is no such place."""
        values = [self._root]
        for step in path:
            held = self._listed(values[-1])[0]
            if step not in held:
                return None
            values.append(held[step])
        return values if path else None

    def put(self, holders: list[Any], path: SharedPath, value: object) -> None:
        for holder, step in reversed(list(zip(holders, path, strict=True))):
            held, keys = self._listed(holder)
            if isinstance(holder, tuple):  # cannot change, so its own holder gets a new one
                value = tuple.__new__(type(holder), (held | {step: value}).values())
                continue
            held[step] = value
            if isinstance(holder, dict):
                holder[step if isinstance(step, str) else keys[step]] = value
            elif isinstance(step, int):
                holder[step] = value
            else:
                object.__setattr__(holder, step, value)
            return

    def _listed(self, holder: object) -> tuple[dict[int | str, object], list[object]]:
        if id(holder) not in self._known:
            keys = list(holder) if isinstance(holder, dict) else []
            self._known[id(holder)] = (holder, _parts(holder), keys)
        return self._known[id(holder)][1:]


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
