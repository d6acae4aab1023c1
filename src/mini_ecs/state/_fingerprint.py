"""What a checksum reads of a walk, and where two of those readings differ.

It depends on values alone: not on hash seeds, addresses, module names or a world's history.
"""

import reprlib
import weakref
from collections.abc import Callable, Iterable, Sequence
from functools import lru_cache
from itertools import compress, count, repeat, zip_longest
from operator import eq, is_, ne
from types import BuiltinMethodType, CellType, FunctionType, NoneType
from typing import Any, NamedTuple

from mini_ecs.state._contents import variable
from mini_ecs.state._encoding import counts_as, encoder, integers
from mini_ecs.state._layout import UNSET, Layout, attributes, layout, parts
from mini_ecs.state._walk import Group, Root, Walk, classes_in, flat, locate, values_in


class _Mark(NamedTuple):
    """The bytes of one column. A walk keeps plain tuples, which are quicker to make."""

    source: Group | Root
    via: str
    data: bytes


class _Reading(NamedTuple):
    """How a checksum reads one class.

    Attributes:
        layout: That of the class which it counts as.
        label: That class's name, with a place for the number of values.
        encode: Gives the bytes of its values, unless they hold more.
    """

    layout: Layout
    label: bytes
    encode: Callable[[Sequence[Any]], bytes] | None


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
        self._marks: list[tuple[Group | Root, str, bytes]] = []
        self._readings: dict[type, _Reading] = {}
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

        marks, self._digested = self._marks[self._digested :], len(self._marks)
        result = sha256(" ".join([via for _, via, _ in marks]).encode())
        result.update(integers([len(marks), *[len(data) for _, _, data in marks]]))
        for _, _, data in marks:
            result.update(data)
        return result.hexdigest()[:32]

    def difference(self, other: "Fingerprint") -> Difference | None:
        """Return where this first differs from another, which began from like roots."""
        for ours, theirs in zip_longest(self._marks, other._marks):
            if ours is None or theirs is None or ours[1:] != theirs[1:]:
                return self._explain(ours and _Mark(*ours), theirs and _Mark(*theirs), other)
        return None

    # ---- walking

    def _enter(self, root: Root) -> None:
        kinds = (root.kind,) if root.kind and len(root.values) else classes_in(root.values)
        self._note(root, "", root.values, kinds)

    def _open(self, group: Group) -> None:
        found = group.layout
        columns = found.split(group.objects)
        group.columns = {n: columns[n] for n in sorted(columns) if n not in found.caches}
        if found.contents and issubclass(found.kind, set | frozenset):
            self._sets.append(group)
        else:
            self._read(group)

    def _read(self, group: Group) -> None:
        for name, column in group.columns.items():
            if name[:1] == "[":
                values, lengths = flat(name, column), integers(list(map(len, column)))
                self._note(group, name, values, classes_in(values), lengths)
            else:
                self._note(group, name, column, classes_in(column))

    def _note(
        self,
        source: Group | Root,
        via: str,
        values: Sequence[Any],
        kinds: Sequence[type],
        data: bytes = b"",
    ) -> None:
        if len(kinds) == 1:
            data += self._bytes(kinds[0], values, source, via)
        elif kinds:
            by_class, choices = self._by_class(kinds, values)
            held = [self._bytes(kind, part, source, via) for kind, part in by_class.items()]
            data = b"".join([data, choices, *held])
        self._marks.append((source, via, data))

    def _by_class(
        self, kinds: Sequence[type], values: Sequence[Any]
    ) -> tuple[dict[type, Sequence[Any]], bytes]:
        """Part the values by the class that each counts as. The bytes say which went where."""
        counted = {kind: self._reading(kind).layout.kind for kind in kinds}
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

    def _reading(self, kind: type) -> _Reading:
        reading = _reading(NoneType if self._hidden(kind) else kind, self._exact)
        self._readings[kind] = reading
        return reading

    def _bytes(self, kind: type, values: Sequence[Any], source: Group | Root, via: str) -> bytes:
        """Return the bytes for values that count as one class, and queue those that hold more."""
        found, label, encode = self._readings.get(kind) or self._reading(kind)
        label %= len(values)
        if encode is not None:
            if found.role == "refused":
                self._refuse(source, via, values[0])
            return label + encode(values)
        group = Group(found, values, source, via)
        # It is all one whether entities share a tag.
        if group.has_identity and not (type(source) is Root and _is_tag(found, values[0])):
            group.objects = self._unseen(found.kind, values)
        if group.objects:
            self.groups.append(group)
        if group.objects is values:
            return label
        return label + integers(list(map(self._numbered(found.kind).__getitem__, map(id, values))))

    def _in_order(self, items: tuple[Any, ...]) -> tuple[Any, ...]:
        """Sort a set's items by something that is the same in every process."""
        if classes_in(items) in ((int,), (str,)):
            return tuple(sorted(items))
        return tuple(sorted(items, key=self._outline))

    def _outline(self, value: Any, levels: int = 4) -> bytes:
        found, name, encode = self._reading(type(value))
        if encode is not None:
            return name + encode([value])
        if (number := self._numbered(found.kind).get(id(value))) is not None:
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
    if isinstance(value, FunctionType):
        held = [*(value.__closure__ or ()), *(value.__defaults__ or ()), value.__kwdefaults__]
        held += vars(value).values()
    elif isinstance(value, CellType):
        held = list(variable(value))
    elif found.role == "code" or found.contents is None:
        is_named = isinstance(value, BuiltinMethodType)
        held = [each for step, each in parts(value).items() if not (is_named and step == ".name")]
    else:
        return False
    return all(map(is_inert, held, repeat(levels - 1)))


def _is_tag(found: Layout, value: object) -> bool:
    return not found.contents and found.split((value,)).keys() <= found.caches


@lru_cache(4096)
def _reading(kind: type, exact: bool) -> _Reading:
    found = layout(_exactly(kind) if exact else counts_as(kind))
    label = found.kind.__name__.encode().replace(b"%", b"%%") + b" %d "
    if found.role == "set-up":
        return _Reading(found, label, lambda values: "".join(map(_digest_once, values)).encode())
    counted = counts_as(found.kind) if found.role == "atom" else NoneType
    return _Reading(found, label, encoder(counted) if found.is_leaf else None)


def _exactly(kind: type) -> type:
    """Arithmetic on arrays leaves numpy's numbers in fields, and a file holds them as Python's."""
    name = kind.__name__.rstrip("_0123456789") if kind.__module__ == "numpy" else ""
    is_double = name == "float" and issubclass(kind, float)
    return float if is_double else {"int": int, "uint": int, "bool": bool}.get(name, kind)


def _entries(mark: _Mark) -> Sequence[Any]:
    return mark.source.values if isinstance(mark.source, Root) else mark.source.columns[mark.via]


_digests: dict[int, str] = {}  # of the set-up objects that are alive, by id


def _digest_once(value: Any) -> str:
    if id(value) not in _digests:
        _digests[id(value)] = ""  # for a part that refers back to it
        weakref.finalize(value, _digests.pop, id(value)).atexit = False
        names = sorted(attributes(value)) if value._counted is None else value._counted
        _digests[id(value)] = Fingerprint(None).digest([Root([getattr(value, n) for n in names])])
    return _digests[id(value)]
