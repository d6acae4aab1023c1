"""Images: each mutable object that a walk found, with what it held at the time."""

from collections.abc import Hashable, Iterable, Mapping, Sequence
from typing import Any, NamedTuple

from mini_ecs.state._contents import Columns
from mini_ecs.state._deltas import Rows
from mini_ecs.state._layout import layout
from mini_ecs.state._walk import Group, Root, Walk


class Table(Rows):
    """Instances of one class, and their columns.

    Attributes:
        kind: The class.
        met_in: Where the walk met them, by which the next snapshot finds this table.
    """

    __slots__ = ("kind", "met_in")

    def __init__(
        self, kind: type, objects: Sequence[Any], columns: Columns, met_in: Hashable = None
    ) -> None:
        Rows.__init__(self, objects, columns)
        self.kind, self.met_in = kind, met_in

    @classmethod
    def of(cls, target: object, entries: Mapping[str, object]) -> "Table":
        """Return the table that gives one object this entry in each of its columns."""
        return cls(type(target), (target,), {name: (each,) for name, each in entries.items()})

    objects = Rows.keys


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
            if found.can_change:
                place = found.kind, source.layout.kind if type(source) is Group else None, group.via
                seen[place] = number = seen.get(place, 0) + 1
                table = Table(found.kind, group.objects, group.columns, (place, number))
                if before := earlier.get(table.met_in):
                    table.met_in = before.met_in  # one tuple for the whole history
                    table = table.following(before)
                tables.append(table)
        return cls(tuple(tables))

    def restore(self) -> None:
        """Put the contents back into the same objects."""
        for table in sorted(self.tables, key=lambda each: layout(each.kind).turn):
            layout(table.kind).put_back(table.objects, table.columns)


def freeze(operation: str, roots: Iterable[Root], old: Image | None = None) -> Image:
    """Return the image of all that the roots hold, or raise `RefusedValueError`."""
    walk = Walk(operation)
    walk.run(roots)
    return Image.of(walk.groups, old)
