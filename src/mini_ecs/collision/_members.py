"""The entities of a crowd, read and written as arrays in spawn order, wherever they are stored."""

from collections.abc import Iterator
from struct import Struct
from typing import Any, TypeVar

import numpy as np
from numpy.typing import ArrayLike, NDArray

from mini_ecs._errors import MissingComponentError, StaleChunkError
from mini_ecs.collision._box import Box, require_box, require_movable
from mini_ecs.collision._bulk_pairs import Floats, Mask, Rows
from mini_ecs.collision._packed_box import PackedBox
from mini_ecs.world import Chunk, Entity, Field, Query, World
from mini_ecs.world._internal import components_of

Scalar = TypeVar("Scalar", bound=np.generic)

_BOX_FIELDS = PackedBox.x, PackedBox.y, PackedBox.width, PackedBox.height


class Members:
    """The matches of a query that have a box, as they were at one moment.

    It keeps only their ids. Every read goes to the world, and checks that they still match.
    """

    def __init__(self, world: World, query: Query[Entity]) -> None:
        self.world = world
        self.query = query.any_of(Box, PackedBox)
        self._plain_query = self.query.without(PackedBox)
        self._plain = list(self._plain_query)
        self._plain_store = components_of(world, Box)
        parts = [chunk.entities for chunk in self.query.having(PackedBox).chunks()]
        plain = np.array(self._plain, np.int64)
        self.entities: NDArray[np.int64] = np.concatenate([plain, *parts])
        self._plain_rows: Rows | slice = slice(len(plain))
        if len(parts) + bool(self._plain) > 1:
            self.entities.sort(kind="stable")
            self._plain_rows = self.entities.searchsorted(plain)
        self.entities.flags.writeable = False
        # By a chunk's first id: its ids as bytes, which compare faster than arrays, and their rows.
        self._known: dict[int, tuple[bytes, Rows | slice]] = {}
        if len(self.entities):
            self._known[self.entities.item(0)] = self.entities.tobytes(), slice(None)

    def boxes(self, operation: str, thinnest: float = 0.0) -> Floats:
        """Return a new array of four rows: the x, y, width and height of the members' boxes."""
        boxes = self.unchecked_boxes(operation)
        # Below this, a sum of a few cannot overflow. A NaN fails the test too.
        moderate = np.abs(boxes).max(initial=0.0) < 1e300
        if not (moderate and boxes[2:].min(initial=thinnest) >= thinnest):
            require = require_movable if thinnest else require_box
            for entity, box in zip(self.entities.tolist(), boxes.T.tolist(), strict=True):
                require(f"{operation}, entity {entity}", Box(*box))
        return boxes

    def unchecked_boxes(self, operation: str) -> Floats:
        """Return the same as `boxes`, whatever numbers they hold."""
        boxes = np.empty((4, len(self.entities)))
        if plain := self._plain_boxes(operation):
            # Comprehensions and `struct` are twice as fast here as `attrgetter` and `fromiter`.
            fields = (
                [box.x for box in plain],
                [box.y for box in plain],
                [box.width for box in plain],
                [box.height for box in plain],
            )
            for array, values in zip(boxes, fields, strict=True):
                array[self._plain_rows] = np.frombuffer(Struct(f"{len(plain)}d").pack(*values))
        for chunk, rows in self._chunks(operation, PackedBox, len(plain)):
            for number, field in enumerate(_BOX_FIELDS):
                boxes[number][rows] = chunk[field]
        return boxes

    def find(self, ids: NDArray[np.int64]) -> tuple[Rows, Mask]:
        """Return the rows of those entities that are members, and which those are."""
        rows = self.entities.searchsorted(ids)
        known = rows < len(self.entities)
        known[known] = self.entities[rows[known]] == ids[known]
        return rows[known], known

    def place(self, operation: str, x: Floats, y: Floats) -> None:
        """Write the top left corner of each box."""
        if plain := self._plain_boxes(operation):
            xs, ys = x[self._plain_rows].tolist(), y[self._plain_rows].tolist()
            for box, left, top in zip(plain, xs, ys, strict=True):
                box.x = left
                box.y = top
        for chunk, rows in self._chunks(operation, PackedBox, len(plain)):
            chunk[PackedBox.x][:] = x[rows]
            chunk[PackedBox.y][:] = y[rows]

    def read(self, field: Field[Any, Scalar]) -> NDArray[Scalar]:
        """Return a new array of a packed field."""
        operation = f"crowd[{field}]"
        if not isinstance(field, Field):
            raise TypeError(
                f"{operation}: the key is a field of a packed class, as in Enemy.speed."
            )
        values: NDArray[Scalar] = np.empty(len(self.entities), field._code)
        for chunk, rows in self._chunks(operation, field._owner):
            values[rows] = chunk[field]
        return values

    def write(self, field: Field[Any, Any], values: ArrayLike) -> None:
        """Fill a packed field. If any value does not fit, none is written."""
        operation = f"crowd[{field}]"
        before = self.read(field)
        try:
            self._fill(operation, field, self.one_each(operation, "values", np.asarray(values)))
        except (TypeError, ValueError):
            self._fill(operation, field, before)
            raise

    def require_fresh(self, operation: str) -> None:
        """Raise `StaleChunkError` if entities have joined or left."""
        if not np.array_equal(Members(self.world, self.query).entities, self.entities):
            raise _stale(operation)

    def one_each(self, operation: str, what: str, array: NDArray[Scalar]) -> NDArray[Scalar]:
        """Return a value for each member, from one value or from one for each."""
        if array.shape == self.entities.shape:
            return array
        if array.ndim:
            raise ValueError(
                f"{operation}: the shape of {what} is {array.shape}. "
                f"Give one value, or one for each of the {len(self.entities)} members."
            )
        return np.full(self.entities.shape, array)

    def _plain_boxes(self, operation: str) -> list[Box]:
        if list(self._plain_query) != self._plain:
            raise _stale(operation)
        return list(map(self._plain_store.__getitem__, self._plain))

    def _fill(self, operation: str, field: Field[Any, Any], values: NDArray[Any]) -> None:
        for chunk, rows in self._chunks(operation, field._owner):
            chunk[field] = values[rows]

    def _chunks(
        self, operation: str, kind: type, others: int = 0
    ) -> Iterator[tuple[Chunk, Rows | slice]]:
        """Yield the chunks of a packed class, with their rows. All but `others` must be in them."""
        missing = len(self.entities) - others
        for chunk in self.query.having(kind).chunks():
            ids = chunk.entities
            missing -= len(ids)
            yield chunk, self._rows_of(operation, ids)
        if missing:
            self.require_fresh(operation)
            raise MissingComponentError(
                f"{operation}: some members have no {kind.__name__}. Name that class in "
                "Crowd(world, ...). For places, crowd.centers() reads both kinds of box."
            )

    def _rows_of(self, operation: str, ids: NDArray[np.int64]) -> Rows | slice:
        key, first = ids.tobytes(), ids.item(0)
        if first not in self._known or self._known[first][0] != key:
            rows, found = self.find(ids)
            if not found.all():
                raise _stale(operation)
            self._known[first] = key, rows
        return self._known[first][1]


def _stale(operation: str) -> StaleChunkError:
    return StaleChunkError(
        f"{operation}: entities have joined or left since this crowd was made, so its rows are "
        "out of date. Make a new Crowd in each step, and after spawning or despawning members."
    )
