"""Images: each mutable object that a walk found, with what it held at the time."""

from collections import Counter
from collections.abc import Hashable, Iterable, Mapping, Sequence
from typing import Any, NamedTuple

from mini_ecs.state._contents import Columns
from mini_ecs.state._deltas import Rows
from mini_ecs.state._layout import layout
from mini_ecs.state._walk import Group, Root, Walk


class Table(NamedTuple):
    """Instances of one class, and their columns.

    Attributes:
        kind: The class.
        rows: The instances, with their columns.
        met_in: Where the walk met them, by which the next snapshot finds this table.
    """

    kind: type
    rows: Rows
    met_in: Hashable = None

    @classmethod
    def of(cls, target: object, entries: Mapping[str, object]) -> "Table":
        """Return the table that gives one object this entry in each of its columns."""
        return cls(type(target), Rows.of((target,), {n: (each,) for n, each in entries.items()}))

    @property
    def objects(self) -> Sequence[Any]:
        """The instances."""
        objects: Sequence[Any] = self.rows.keys.values()
        return objects

    @property
    def columns(self) -> Columns:
        """What they held."""
        return {name: column.values() for name, column in self.rows.columns.items()}


class Image(NamedTuple):
    """Mutable objects and their contents at one moment. Of two tables, the later counts."""

    tables: Sequence[Table] = ()

    @classmethod
    def of(cls, groups: Iterable[Group]) -> "Image":
        """Return the image of what a walk found."""
        tables = []
        seen: Counter[Hashable] = Counter()
        for group in groups:
            if group.layout.can_change or group.layout.role == "object":
                source = group.source
                holder = source.layout.kind if isinstance(source, Group) else None
                where = group.layout.kind, holder, group.via
                seen[where] += 1
                rows = Rows.of(group.objects, group.columns)
                tables.append(Table(group.layout.kind, rows, (*where, seen[where])))
        return cls(tables)

    def restore(self) -> None:
        """Put the contents back into the same objects."""
        for table in sorted(self.tables, key=lambda each: filling_turn(each.kind)):
            layout(table.kind).put_back(table.objects, table.columns)

    def following(self, old: "Image") -> "Image":
        """Return the same image, sharing what it can with an earlier one. Both stay valid."""
        earlier = {table.met_in: table for table in old.tables}
        tables = []
        for table in self.tables:
            if (before := earlier.get(table.met_in)) is not None:
                rows = table.rows.following(before.rows)
                table = before if rows is before.rows else Table(table.kind, rows, before.met_in)
            tables.append(table)
        return Image(tuple(tables))


def freeze(operation: str, roots: Iterable[Root]) -> Image:
    """Return the image of all that the roots hold, or raise `RefusedValueError`."""
    walk = Walk(operation)
    walk.run(roots)
    return Image.of(walk.groups)


def filling_turn(kind: type) -> tuple[bool, bool]:
    """Put dicts and sets late, since a key's hash may depend on what the key holds.

    numpy's generators come after them, as each reads its state from a dict.
    """
    return kind.__module__.startswith("numpy.random"), issubclass(kind, dict | set)
