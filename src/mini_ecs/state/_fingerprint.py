"""What a checksum reads of a walk, and where two of those readings differ.

It depends on values alone: not on hash seeds, addresses, module names or a world's history.
"""

import reprlib
import weakref
from collections.abc import Callable, Iterable, Sequence
from itertools import compress, count, repeat, zip_longest
from operator import eq, is_, ne
from types import CellType, FunctionType, NoneType
from typing import Any, NamedTuple

from mini_ecs.state._encoding import counts_as, encode, integers
from mini_ecs.state._layout import UNSET, Layout, attributes, layout, parts
from mini_ecs.state._walk import Group, Root, Walk, classes_in, flat, locate, values_in


class _Mark(NamedTuple):
    """The bytes of one column."""

    source: Group | Root
    via: str
    data: bytes


class Difference(NamedTuple):
    """The first place where two states differ, and what each has there."""

    root: Root
    row: int
    path: str
    first: object
    second: object

    def shown(self) -> tuple[str, str]:
        """Return the two values as short texts."""
        values: tuple[Any, Any] = self.first, self.second
        # A packed column's cell is one of numpy's numbers.
        first, second = (
            reprlib.repr(v.item() if getattr(v, "ndim", 1) == 0 else v) for v in values
        )
        return first, second if first != second else f"another {second}"


class Fingerprint(Walk):
    """A walk that notes the bytes of each column.

    Args:
        operation: Starts the message for a refused value. With None, such a value is a handle.
        hidden: Says which classes count as None, as handles do.
        exact: Whether 3 differs from 3.0, and a handle from None.
    """

    def __init__(
        self,
        operation: str | None,
        hidden: Callable[[type], bool] = lambda kind: False,
        *,
        exact: bool = False,
    ) -> None:
        super().__init__(operation)
        self._hidden = hidden
        self._exact = exact
        self._marks: list[_Mark] = []
        self._counted: dict[type, type] = {}
        self._digested = 0
        self._sets: list[Group] = []

    def digest(self, roots: Iterable[Root], *, lenient: bool = False) -> str:
        """Walk from these roots too, and return 32 hexadecimal digits for what that added.

        With `lenient`, a refused value counts by its class from now on.
        """
        if lenient:
            self._operation = None
        self.run(roots)
        # Sets wait, so that an object in one has a number from somewhere else if it can.
        while self._sets:
            waiting, self._sets = self._sets, []
            for group in waiting:
                group.columns["[]"] = [self._in_order(items) for items in group.columns["[]"]]
                self._read(group)
            self._catch_up()
        from hashlib import sha256  # here, since loading OpenSSL slows every start

        result = sha256()
        for _, via, data in self._marks[self._digested :]:
            result.update(f"{via} {len(data)} ".encode())
            result.update(data)
        self._digested = len(self._marks)
        return result.hexdigest()[:32]

    def difference(self, other: "Fingerprint") -> Difference | None:
        """Return where this first differs from another, which began from like roots."""
        for ours, theirs in zip_longest(self._marks, other._marks):
            if ours is None or theirs is None or ours[1:] != theirs[1:]:
                return self._explain(ours, theirs, other)
        return None

    # ---- walking

    def _enter(self, root: Root) -> None:
        self._meet(root, "", root.values)

    def _open(self, group: Group) -> None:
        found = group.layout
        columns = found.split(group.objects)
        group.columns = {name: columns[name] for name in sorted(columns.keys() - found.caches)}
        if issubclass(found.kind, set | frozenset):
            self._sets.append(group)
        else:
            self._read(group)

    def _read(self, group: Group) -> None:
        for name, column in group.columns.items():
            self._meet(group, name, flat(name, column))

    def _meet(self, source: Group | Root, via: str, values: Sequence[Any]) -> None:
        data = []
        if isinstance(source, Group) and via[0] == "[":
            data.append(integers(list(map(len, source.columns[via]))))
        known = source.kind if isinstance(source, Root) else None
        kinds = (known,) if known and len(values) else classes_in(values)
        by_class = {self._counts_as(kinds[0]): values} if kinds else {}
        if len(kinds) > 1:
            by_class, choices = self._by_class(kinds, values)
            data.append(choices)
        for kind, part in by_class.items():
            data += [f"{kind.__name__} {len(part)} ".encode(), self._bytes(kind, part, source, via)]
        self._marks.append(_Mark(source, via, b"".join(data)))

    def _by_class(
        self, kinds: Sequence[type], values: Sequence[Any]
    ) -> tuple[dict[type, Sequence[Any]], bytes]:
        """Part the values by the class that each counts as. The bytes say which went where."""
        counted = {kind: self._counts_as(kind) for kind in kinds}
        order = dict(zip(dict.fromkeys(counted.values()), count()))
        if len(order) == 1:
            return dict.fromkeys(order, values), b""
        number_of = {kind: order[each] for kind, each in counted.items()}
        choices = list(map(number_of.__getitem__, map(type, values)))
        return (
            {
                kind: tuple(compress(values, map(eq, choices, repeat(n))))
                for kind, n in order.items()
            },
            bytes(choices) if len(order) <= 256 else integers(choices),
        )

    def _counts_as(self, kind: type) -> type:
        if kind not in self._counted:
            counted = _exactly(kind) if self._exact else counts_as(kind)
            self._counted[kind] = NoneType if self._hidden(kind) else counted
        return self._counted[kind]

    def _bytes(self, kind: type, values: Sequence[Any], source: Group | Root, via: str) -> bytes:
        """Return the bytes for values of one class, and queue those that hold more."""
        found = layout(kind)
        if found.role == "refused":
            self._refuse(source, via, values[0])
        if found.is_leaf:
            return _leaf_bytes(found, values)
        group = Group(found, values, source, via)
        # It is all one whether entities share a tag.
        is_tag = isinstance(source, Root) and not found.contents and not parts(values[0])
        if group.has_identity and not is_tag:
            group.objects = self._unseen(kind, values)
        if group.objects:
            self.groups.append(group)
        if group.objects is values:
            return b""
        return integers(list(map(self._numbered(kind).__getitem__, map(id, values))))

    def _in_order(self, items: tuple[Any, ...]) -> tuple[Any, ...]:
        """Sort a set's items by something that is the same in every process."""
        if classes_in(items) in ((int,), (str,)):
            return tuple(sorted(items))
        return tuple(sorted(items, key=self._outline))

    def _outline(self, value: Any, levels: int = 4) -> bytes:
        kind = self._counts_as(type(value))
        found, name = layout(kind), kind.__name__.encode()
        if found.is_leaf:
            return name + _leaf_bytes(found, [value])
        if (number := self._numbered(kind).get(id(value))) is not None:
            return name + integers([number])
        held = parts(value).items() if levels else ()
        if isinstance(value, set | frozenset):
            return name + b"".join(sorted(self._outline(part, 0) for _, part in held))
        return name + b"".join(sorted(s.encode() + self._outline(p, levels - 1) for s, p in held))

    # ---- explaining

    def _explain(
        self, ours: _Mark | None, theirs: _Mark | None, other: "Fingerprint"
    ) -> Difference:
        """Find the first row that differs in the first column that does."""
        mark = min(filter(None, (ours, theirs)), key=lambda each: self._rank(each, other))
        columns = [
            _entries(each) if each and self._rank(each, other) == self._rank(mark, other) else ()
            for each in (ours, theirs)
        ]
        if mark.via[:1] == "[" and isinstance(mark.source, Group):
            lengths = (map(len, each) for each in columns)
            for row in compress(count(), map(ne, *lengths)):
                owner, first, second = mark.source.objects[row], columns[0][row], columns[1][row]
                source, via = mark.source.source, mark.source.via
                index = next(compress(count(), map(is_, values_in(source, via), repeat(owner))))
                return Difference(*locate(source, via, index), [*first], [*second])
            columns = [flat(mark.via, each) for each in columns]
        pairs = list(zip_longest(*columns, fillvalue=UNSET))
        for index, (first, second) in enumerate(pairs):
            if self._outline(first, 0) != other._outline(second, 0):
                holder = ours if ours and index < len(columns[0]) else theirs
                assert holder is not None
                return Difference(*locate(holder.source, holder.via, index), first, second)
        return Difference(*locate(mark.source, mark.via, 0), *pairs[0])

    def _rank(self, mark: _Mark, other: "Fingerprint") -> tuple[int, str]:
        """Order marks as the walks made them, where one has a column that the other lacks."""
        for walk in (self, other):
            if isinstance(mark.source, Group) and mark.source in walk.groups:
                return walk.groups.index(mark.source), mark.via
        return -1, mark.via


def difference(first: object, second: object, *, exact: bool = False) -> Difference | None:
    """Return where two values first differ, as a checksum sees them."""
    ours, theirs = Fingerprint(None, exact=exact), Fingerprint(None, exact=exact)
    ours.digest([Root([first])])
    theirs.digest([Root([second])])
    return ours.difference(theirs)


def is_inert(value: object, levels: int = 6) -> bool:
    """Whether a system or a handler holds nothing but handles and functions."""
    found = layout(type(value))
    if found.is_leaf or levels == 0:
        return value is None or found.role == "handle" or isinstance(value, type)
    if found.role != "code" and found.contents is not None and not isinstance(value, CellType):
        return False
    for name, column in found.split([value]).items():
        if name in found.caches or name == "[keys]" or (name == "name" and found.role == "code"):
            continue
        held: Iterable[object] = flat(name, column)
        if name == "attributes" and isinstance(value, FunctionType):
            held = column[0].values()
        for part in held:
            if not (part is None or part is UNSET or is_inert(part, levels - 1)):
                return False
    return True


def _exactly(kind: type) -> type:
    """Arithmetic on arrays leaves numpy's numbers in fields, and a file holds them as Python's."""
    name = kind.__name__.rstrip("_0123456789") if kind.__module__ == "numpy" else ""
    is_double = name == "float" and issubclass(kind, float)
    return float if is_double else {"int": int, "uint": int, "bool": bool}.get(name, kind)


def _entries(mark: _Mark) -> Sequence[Any]:
    return mark.source.values if isinstance(mark.source, Root) else mark.source.columns[mark.via]


def _leaf_bytes(found: Layout, values: Sequence[Any]) -> bytes:
    if found.role == "set-up":
        return "".join(map(_digest_once, values)).encode()
    return encode(counts_as(found.kind), values) if found.role == "atom" else b""


_digests: dict[int, str] = {}  # of the set-up objects that are alive, by id


def _digest_once(value: Any) -> str:
    if id(value) not in _digests:
        _digests[id(value)] = ""  # for a part that refers back to it
        weakref.finalize(value, _digests.pop, id(value)).atexit = False
        names = sorted(attributes(value)) if value._counted is None else value._counted
        _digests[id(value)] = Fingerprint(None).digest([Root([getattr(value, n) for n in names])])
    return _digests[id(value)]
