"""Making new objects from an image: for clones, for prefabs, and for another world."""

from collections.abc import Callable, Container, Sequence
from itertools import repeat
from operator import is_
from types import CellType
from typing import Any

from mini_ecs.state._contents import Columns
from mini_ecs.state._deltas import Rows, take
from mini_ecs.state._image import Image, Table, filling_turn
from mini_ecs.state._layout import Layout, is_constant, layout
from mini_ecs.state._views import copy_together, overlapping
from mini_ecs.state._walk import Group, Root, Walk, flat


class Copier:
    """Gives each object of an image a counterpart: the one that is in `memo`, or else a new one.

    Attributes:
        memo: The counterpart of each object, by the object's id.
        stranded: The fixtures that had no counterpart, and that it therefore left as they are.
    """

    def __init__(self, memo: dict[int, Any] | None = None) -> None:
        self.memo = {} if memo is None else memo
        self.stranded: list[object] = []
        self._then: dict[int, Columns] = {}  # what the image has for each value that is not frozen

    def image(self, image: Image) -> Image:
        """Return the image whose `restore` gives the counterparts their contents."""
        for arrays in overlapping((table.kind, table.objects) for table in image.tables):
            copy_together(arrays, self.memo)
        tables = [table for each in image.tables if (table := self._allocate(each))]
        return Image(
            [
                Table(kind, Rows.of(self.values(objects), self.columns(columns)))
                for kind, objects, columns in tables
            ]
        )

    def _allocate(self, table: Table) -> tuple[type, Sequence[Any], Columns] | None:
        """Make the table's blank objects, and return the part of it that has counterparts."""
        found, objects, columns, memo = layout(table.kind), table.objects, table.columns, self.memo
        rows = [row for row, each in enumerate(objects) if id(each) not in memo]
        if found.role == "object":
            self._make_blanks(found, [objects[row] for row in rows], columns, rows)
        elif rows:  # An immutable one is made when it is needed, if it is.
            self.stranded += [objects[row] for row in rows if found.role == "fixture"]
            for row in rows if found.is_open_value else ():
                self._then[id(objects[row])] = {n: [each[row]] for n, each in columns.items()}
            paired = [row for row, each in enumerate(objects) if id(each) in memo]
            objects = [objects[row] for row in paired]
            columns = {name: [column[row] for row in paired] for name, column in columns.items()}
        return (table.kind, objects, columns) if objects else None

    def _make_blanks(
        self, found: Layout, objects: Sequence[Any], columns: Columns, rows: Sequence[int]
    ) -> None:
        """Give these mutable objects, which are in these rows, blank counterparts."""
        blanks = list(map(self.memo.setdefault, map(id, objects), found.blanks(objects)))
        if _is_hashed_by_value(found.kind):
            found.fill(blanks, {name: take(each, rows) for name, each in columns.items()})

    def columns(self, columns: Columns) -> Columns:
        """Return the columns with the counterpart of each value."""
        return {
            name: [tuple(self.values(items)) for items in column]
            if name[0] == "["
            else self.values(column)
            for name, column in columns.items()
        }

    def values(self, values: Sequence[Any]) -> list[Any]:
        """Return the counterpart of each value. One that holds nothing new is its own."""
        memo = self.memo
        for value in values:
            if id(value) not in memo and not layout(type(value)).is_leaf:
                self._rebuild(value)
        return [memo.get(id(value), value) for value in values]

    def _rebuild(self, root: object) -> None:
        """Find the counterpart of an immutable value, those of its parts first."""
        memo = self.memo
        stack: list[tuple[Any, Columns | None]] = [(root, None)]
        while stack:
            value, columns = stack.pop()
            found = layout(type(value))
            if columns is not None:
                old = [part for name, each in columns.items() for part in flat(name, each)]
                if found.is_open_value or not all(map(is_, old, map(memo.get, map(id, old), old))):
                    memo[id(value)] = found.make(value, self.columns(columns))
            elif id(value) not in memo:
                memo[id(value)] = value  # until it proves to hold something new
                memo.setdefault(id(memo), []).append(value)  # keeps its id in use
                if found.role in ("value", "code") or isinstance(value, CellType):
                    columns = self._then.get(id(value)) or found.split([value])
                    stack.append((value, columns))
                    held = (part for name, each in columns.items() for part in flat(name, each))
                    stack += [(part, None) for part in held if not layout(type(part)).is_leaf]


class _CloningWalk(Walk):
    """Stops where a clone shares: a callback goes on calling the object that it was made for."""

    def __init__(self, operation: str, shared: Container[int]) -> None:
        super().__init__(operation)
        self._shared = shared
        self.copying_themselves: list[Any] = []

    def _follow(self, group: Group) -> None:
        if group.layout.copies_itself:
            self.copying_themselves += group.objects
        elif group.layout.role in ("value", "object"):
            if self._shared and group.has_identity:
                group.objects = [each for each in group.objects if id(each) not in self._shared]
            super()._follow(group)


class Template:
    """Some values as they are now, of which any number of separate copies can be made.

    The copies hold the very objects whose ids are in `shared`.
    """

    def __init__(self, operation: str, values: Sequence[Any], shared: Container[int] = ()) -> None:
        walk = _CloningWalk(operation, shared)
        walk.run([Root(values)])
        self._values = tuple(values)
        self._copying_themselves = walk.copying_themselves
        self._overlapping = overlapping((each.layout.kind, each.objects) for each in walk.groups)
        # What each copy takes is worked out once: its blanks, and then the calls that fill them.
        self._originals: list[tuple[int, Callable[[Any], Any], object]] = []
        self._early: list[tuple[int, Callable[..., object], Sequence[Any]]] = []
        self._writes: list[tuple[int, Callable[..., object], Sequence[Any], bool]] = []
        groups = (group for group in walk.groups if group.layout.role == "object")
        for group in sorted(groups, key=lambda each: filling_turn(each.layout.kind)):
            found, ids = group.layout, list(map(id, group.objects))
            self._originals += zip(ids, repeat(found.blank), group.objects)
            for row, write, arguments in found.writes(group.columns):
                self._writes.append((ids[row], write, arguments, all(map(is_constant, arguments))))
                if _is_hashed_by_value(found.kind):
                    self._early.append((ids[row], write, arguments))

    def copies(self) -> list[Any]:
        """Return a copy of each value. They share among themselves what the values shared."""
        copier = Copier()
        memo = copier.memo
        for arrays in self._overlapping:
            copy_together(arrays, memo)
        for key, blank, original in self._originals:
            if key not in memo:
                memo[key] = blank(original)
        for key, write, arguments in self._early:
            write(memo[key], *arguments)
        for each in self._copying_themselves:
            if id(each) not in memo:
                memo[id(each)] = each.__deepcopy__(memo)
        for key, write, arguments, is_plain in self._writes:
            write(memo[key], *(arguments if is_plain else copier.values(arguments)))
        return copier.values(self._values)


def copies(operation: str, values: Sequence[Any]) -> list[Any]:
    """Return copies that share no mutable data with the values, or raise `RefusedValueError`."""
    return Template(operation, values).copies()


def _is_hashed_by_value(kind: Any) -> bool:
    """Whether an instance must be filled early, as it may be hashed before its turn."""
    return kind.__hash__ not in (None, object.__hash__)
