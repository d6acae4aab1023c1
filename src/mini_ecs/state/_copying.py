"""Making new objects from an image: for clones, for prefabs, and for another world."""

from collections.abc import Callable, Container, Sequence
from operator import is_
from types import CellType
from typing import Any

from mini_ecs.state._contents import Columns
from mini_ecs.state._deltas import take
from mini_ecs.state._image import Image, Table
from mini_ecs.state._layout import Layout, Write, layout
from mini_ecs.state._views import copy_together, overlapping
from mini_ecs.state._walk import Root, Walk, flat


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
                Table(kind, self.values(objects), self.columns(columns))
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
        if found.kind.__hash__ not in (None, object.__hash__):  # It may be hashed before its turn.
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
        return [
            memo[key]
            if (key := id(each)) in memo
            else (each if layout(type(each)).is_leaf else self._rebuild(each))
            for each in values
        ]

    def _rebuild(self, root: object) -> object:
        """Return the counterpart of an immutable value, having found those of its parts."""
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
                if found.is_immutable or isinstance(value, CellType):
                    columns = self._then.get(id(value)) or found.split([value])
                    stack.append((value, columns))
                    held = (part for name, each in columns.items() for part in flat(name, each))
                    stack += [(part, None) for part in held if not layout(type(part)).is_leaf]
        return memo[id(root)]


class Template:
    """Some values as they are now, of which any number of separate copies can be made.

    The copies hold the very objects whose ids are in `shared`. A callback goes on calling the
    object that it was made for, unless that is copied too.
    """

    def __init__(self, operation: str, values: Sequence[Any], shared: Container[int] = ()) -> None:
        self._values = tuple(values)
        self._constant: dict[int, Any] = {}  # the immutable values that are their own copies
        self._copying_themselves: list[Any] = []
        # A copy starts with the original's parts, so that it can be hashed. Then it gets its own.
        self._shallow: list[tuple[Callable[[Any], Any], object, list[Write]]] = []
        self._deep: list[tuple[Layout, int, Columns]] = []
        waiting, seen, arrays = list(values), set(), []
        for value in waiting:  # An object at a time, as a template has few of any one class.
            found = layout(type(value))
            if found.role == "refused":
                Walk(operation).run([Root(values)])  # which says where it is
            if found.role not in ("value", "object") or id(value) in seen:
                continue
            seen.add(id(value))
            if found.copies_itself:
                self._copying_themselves.append(value)
            elif found.is_immutable or id(value) not in shared:
                waiting += self._plan(found, value)
                if found.contents:
                    arrays.append((found.kind, (value,)))
        self._deep.sort(key=lambda each: each[0].turn)
        self._overlapping = overlapping(arrays) if len(arrays) > 1 else ()

    def _plan(self, found: Layout, value: object) -> list[object]:
        """Note what a copy of one value takes, and return its parts, but for the plain ones."""
        columns, held = found.split((value,)), []
        deep: Columns = {}
        for name, column in columns.items():
            for part in flat(name, column):
                if layout(type(part)).role not in ("atom", "handle", "set-up"):
                    deep[name] = column
                    held.append(part)
        if found.is_immutable:
            if not (deep or found.is_open_value):
                self._constant[id(value)] = value
            return held
        self._shallow.append((found.blank, value, found.writes(columns)))
        if deep:  # A container's columns go together.
            self._deep.append((found, id(value), columns if found.contents else deep))
        return held

    def copies(self) -> list[Any]:
        """Return a copy of each value. They share among themselves what the values shared."""
        memo = self._constant.copy()
        copier = Copier(memo)
        for arrays in self._overlapping:
            copy_together(arrays, memo)
        for blank, original, writes in self._shallow:
            new = memo.setdefault(id(original), blank(original))
            for write, arguments in writes:
                write(new, *arguments)
        for each in self._copying_themselves:
            if id(each) not in memo:
                memo[id(each)] = each.__deepcopy__(memo)
        for found, key, columns in self._deep:
            for write, arguments in found.writes(copier.columns(columns)):
                write(memo[key], *arguments)
        return copier.values(self._values)


def copies(operation: str, values: Sequence[Any]) -> list[Any]:
    """Return copies that share no mutable data with the values, or raise `RefusedValueError`."""
    return Template(operation, values).copies()
