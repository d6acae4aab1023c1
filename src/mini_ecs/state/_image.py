"""Images: each mutable object that a walk found, with what it held at the time."""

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
    def of(cls, groups: Iterable[Group], old: "Image | None" = None) -> "Image":
        """Return the image of what a walk found. It shares what it can with an earlier one."""
        earlier = {table.met_in: table for table in old.tables} if old else {}
        tables = []
        seen: dict[Hashable, int] = {}
        for group in groups:
            found, source = group.layout, group.source
            if found.can_change or found.role == "object":
                place = found.kind, source.layout.kind if type(source) is Group else None, group.via
                seen[place] = seen.get(place, 0) + 1
                table = earlier.get(met_in := (place, seen[place]))
                rows = Rows.of(group.objects, group.columns, table.rows if table else None)
                if table is None or rows is not table.rows:
                    table = Table(found.kind, rows, table.met_in if table else met_in)
                tables.append(table)
        return cls(tuple(tables))

    def restore(self) -> None:
        """Put the contents back into the same objects."""
        for table in sorted(self.tables, key=lambda each: filling_turn(each.kind)):
            layout(table.kind).put_back(table.objects, table.columns)


def freeze(operation: str, roots: Iterable[Root], old: Image | None = None) -> Image:
    """Return the image of all that the roots hold, or raise `RefusedValueError`."""
    walk = Walk(operation)
    walk.run(roots)
    return Image.of(walk.groups, old)


def filling_turn(kind: type) -> tuple[bool, bool]:
    """Put dicts and sets late, since a key's hash may depend on what the key holds.

    numpy's generators come after them, as each reads its state from a dict.
    """
    return kind.__module__.startswith("numpy.random"), issubclass(kind, dict | set)
