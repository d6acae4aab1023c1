"""The walk: from some roots to all that they hold, breadth first and a class at a time.

Its cost for each value is that of a few built-in calls, and no depth or cycle troubles it.
"""

from bisect import bisect_right
from collections.abc import Iterable, Sequence
from itertools import accumulate, chain, compress, count, islice, repeat
from operator import countOf, is_
from sys import getrefcount
from typing import Any, NamedTuple

from mini_ecs.state._contents import Columns
from mini_ecs.state._layout import Layout, layout

# An immutable value is read wherever it is held. Below this many levels it is read once, as an
# object is, or parts that are shared at every level would be read for ever.
_DEEPEST_VALUE = 8
_LONGEST_PATH = 12
# Some classes at which a walk stops. Most columns hold nothing else, and cost one look.
_plain: set[type] = set()


class RefusedValueError(TypeError):
    """A value has mutable state that cannot be read."""


class Root(NamedTuple):
    """Values that a walk starts from.

    Attributes:
        values: The values.
        keys: What each goes by, such as its entity.
        title: Names one in a message, with {} in the place of its key.
        kind: The class of them all, if they are known to have one.
    """

    values: Sequence[Any]
    keys: Sequence[object] = ()
    title: str = "{}"
    kind: type | None = None

    def name(self, row: int) -> str:
        """Return what to call one of the values."""
        key = self.keys[row] if len(self.keys) else type(self.values[row]).__name__
        return self.title.replace("{}", str(key))


class Group:
    """Instances of one class that were met in one column, or in a root."""

    __slots__ = ("columns", "depth", "has_identity", "layout", "objects", "source", "via")

    def __init__(
        self, layout: Layout, objects: Sequence[Any], source: "Group | Root", via: str
    ) -> None:
        self.layout = layout
        self.objects = objects
        self.source = source
        self.via = via  # the source's column
        self.columns: Columns  # once it is opened
        self.depth: int = 0  # how many immutable values in a row lead here
        if layout.is_immutable:
            self.depth = source.depth + 1 if type(source) is Group else 1
        self.has_identity = not 0 < self.depth <= _DEEPEST_VALUE


class Walk:
    """Finds each object that the roots hold, once.

    Args:
        operation: Starts the message for a refused value. With None, such a value is a handle.
    """

    def __init__(self, operation: str | None) -> None:
        self.groups: list[Group] = []
        self._operation = operation
        self._done = 0
        self._numbers: dict[type, dict[int, int]] = {}  # by id, in the order met
        self._unnumbered: dict[type, list[Sequence[Any]]] = {}

    def run(self, roots: Iterable[Root]) -> None:
        """Walk from these roots too."""
        for root in roots:
            self._enter(root)
        self._catch_up()

    def place_of(self, value: object) -> tuple[str, str]:
        """Return the name of the root that led to an object, and the path from there."""
        group = next(g for g in self.groups if any(map(is_, g.objects, repeat(value))))
        return _place(group.source, group.via, value)

    def _catch_up(self) -> None:
        for group in islice(self.groups, self._done, None):  # It grows meanwhile.
            self._open(group)
        self._done = len(self.groups)

    def _enter(self, root: Root) -> None:
        if root.kind is None or (found := layout(root.kind)).is_leaf:
            self._meet(root, "", root.values)
        else:  # A component that is held elsewhere too may be read twice, which does no harm here.
            self._unnumbered.setdefault(found.kind, []).append(root.values)
            self.groups.append(Group(found, root.values, root, ""))

    def _open(self, group: Group) -> None:
        group.columns = group.layout.split(group.objects)
        for name, column in group.columns.items():
            values = column if name[:1] != "[" else flat(name, column)
            if not _plain.issuperset(map(type, values)):
                self._meet(group, name, values)

    def _meet(self, source: Group | Root, via: str, values: Sequence[Any]) -> None:
        kinds = classes_in(values)
        for kind in kinds:
            found = layout(kind)
            if not found.is_leaf:
                part = values if len(kinds) == 1 else of_class(kind, values)
                self._follow(Group(found, part, source, via))
            elif found.role == "refused":
                self._refuse(source, via, of_class(kind, values)[0])
            elif len(_plain) < 1024:  # Classes can be made without end.
                _plain.add(kind)

    def _follow(self, group: Group) -> None:
        kind, objects = group.layout.kind, group.objects
        group.objects = self._unseen(kind, objects) if group.has_identity else _distinct(objects)
        if group.objects:
            self.groups.append(group)

    def _unseen(self, kind: type, objects: Sequence[Any]) -> Sequence[Any]:
        """Note the objects that have not been met before, and return them: `objects`, if all."""
        if kind not in self._numbers:  # Most objects are met once, and so need no numbers.
            met = self._unnumbered.setdefault(kind, [])
            # Those that were met are read again, so they must not far outnumber the new ones.
            is_quick = sum(map(len, met)) <= 2 * len(objects)
            if is_quick and not _has_repeats([*chain(*met), *objects] if met else objects):
                met.append(objects)
                return objects
        objects, numbers = _distinct(objects), self._numbered(kind)
        if not numbers.keys().isdisjoint(map(id, objects)):
            objects = tuple(each for each in objects if id(each) not in numbers)
        numbers.update(zip(map(id, objects), count(len(numbers))))
        return objects

    def _numbered(self, kind: type) -> dict[int, int]:
        """Return the number of each object of a class that has been met, by its id."""
        numbers = self._numbers.setdefault(kind, {})
        for objects in self._unnumbered.pop(kind, ()):
            numbers.update(zip(map(id, objects), count(len(numbers))))
        return numbers

    def _refuse(self, source: Group | Root, via: str, value: object) -> None:
        if self._operation is None:
            return
        where = "".join(_place(source, via, value))
        kind = type(value)
        name = f"{kind.__module__.lstrip('_')}.{kind.__name__}".removeprefix("builtins.")
        raise RefusedValueError(
            f"{self._operation}: {where} holds a value of type {name}, whose state "
            f"cannot be read. {_remedy(kind)}. If it is not game state, keep it in static data, or "
            "wrap it in a class whose __deepcopy__ returns self."
        )


def flat(name: str, column: Sequence[Any]) -> Sequence[Any]:
    """Return the values in a column: its entries, or else the items of them all."""
    if name[:1] != "[":
        return column
    return column[0] if len(column) == 1 else tuple(chain.from_iterable(filter(None, column)))


def values_in(source: Group | Root, via: str) -> Sequence[Any]:
    """Return the values in a root, or in one column of a group."""
    return source.values if isinstance(source, Root) else flat(via, source.columns[via])


def classes_in(values: Sequence[Any]) -> Sequence[type]:
    """Return the classes of the values, in the order met."""
    if not values:
        return ()
    first = type(values[0])
    if len(values) == 1 or countOf(map(type, values), first) == len(values):
        return (first,)
    return tuple(dict.fromkeys(map(type, values)))


def of_class(kind: type, values: Sequence[Any]) -> Sequence[Any]:
    """Return the values of exactly this class."""
    return tuple([each for each in values if type(each) is kind])


def locate(source: Group | Root, via: str, index: int) -> tuple[Root, int, str]:
    """Return the root, the row there and the path from it that lead to one value of a column."""
    steps = []
    while isinstance(source, Group):
        row, item = index, 0
        if via.startswith("["):
            ends = [0, *accumulate(map(len, source.columns[via]))]
            row = bisect_right(ends, index) - 1
            item = index - ends[row]
        owner = source.objects[row]
        steps.append(source.layout.steps(owner, source.columns, row, via)[item])
        via, source = source.via, source.source
        index = _index_of(owner, values_in(source, via))
    if len(steps) > _LONGEST_PATH:
        steps[4:-4] = [".."]
    return source, index, "".join(reversed(steps))


def _place(source: Group | Root, via: str, value: object) -> tuple[str, str]:
    root, row, path = locate(source, via, _index_of(value, values_in(source, via)))
    return root.name(row), path


def _has_repeats(values: Sequence[object]) -> bool:
    """Whether an object may be listed twice. This takes a third of the time of a set of ids.

    Dropping a copy of the list takes `n` references from an object that is listed `n` times, so the
    sum of the counts falls by the list's length only if every `n` is 1.
    """
    if len(values) < 32:
        return len(values) > 1 and len(set(map(id, values))) < len(values)
    # All is allocated first, so that no garbage collection runs between the two sums.
    before, after, copy = map(getrefcount, values), map(getrefcount, values), list(values)
    total = sum(before)
    del copy
    return total - sum(after) != len(values)


def _distinct(values: Sequence[Any]) -> Sequence[Any]:
    """Return each object once: `values` itself, if none is listed twice."""
    if len(values) == 1 or (len(values) > 200 and not _has_repeats(values)):
        return values
    by_id = {id(each): each for each in values}
    return values if len(by_id) == len(values) else tuple(by_id.values())


def _index_of(value: object, values: Sequence[Any]) -> int:
    return next(compress(count(), map(is_, values, repeat(value))))


def _remedy(kind: type) -> str:
    if hasattr(kind, "put_nowait"):
        return "Use a collections.deque"
    if kind.__name__.startswith("Weak"):
        return "Use a dict or a set of entity ids"
    if hasattr(kind, "getvalue"):
        return "Use a str or a bytearray"
    if hasattr(kind, "__next__"):
        return "Keep a counter, or a list and an index"
    return "Keep the data in a list, a dict or a dataclass"
