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
from mini_ecs.world import Chunk, Entity, Field, Packed, Query, World

Scalar = TypeVar("Scalar", bound=np.generic)

_BOX_FIELDS = PackedBox.x, PackedBox.y, PackedBox.width, PackedBox.height
# The rows of this many chunks are remembered.
_MOST_KNOWN = 32


class Members:
    """The entities that have a box and some other components, as they were at one moment.

    It keeps only their ids. Every read goes to the world, and checks that they still match.
    """

    def __init__(self, world: World, having: tuple[type, ...], without: tuple[type, ...]) -> None:
        self.world = world
        self.query = world.query(Entity).having(*having).without(*without).any_of(Box, PackedBox)
        self._packed = world.query(PackedBox).having(*having).without(*without)
        self._plain_ids = world.query(Entity).having(Box, *having).without(PackedBox, *without)
        self._plain = world.query(Box).having(*having).without(PackedBox, *without)
        # The chunks that hold every member. There are such chunks for a `Box` only if the crowd
        # is chosen by a packed class.
        kind = next((k for k in having if isinstance(k, type) and issubclass(k, Packed)), PackedBox)
        self._columns = world.query(kind).having(*having).without(*without).any_of(Box, PackedBox)
        self._plain_entities = list(self._plain_ids)
        plain = np.array(self._plain_entities, np.int64)
        parts = [chunk.entities for chunk in self._packed.chunks()]
        self._plain_rows: Rows | slice = slice(None)
        self.entities: NDArray[np.int64] = plain
        if len(parts) == 1 and not len(plain):
            self.entities = parts[0]
        elif parts:
            self.entities = np.sort(np.concatenate([plain, *parts]), kind="stable")
            self._plain_rows = self.entities.searchsorted(plain)
        self.entities.flags.writeable = False
        self._known_rows: list[tuple[bytes, Rows | slice]] = [
            (self.entities.tobytes(), slice(None))
        ]
        self._packed_count = len(self.entities) - len(plain)

    def boxes(self, operation: str, thinnest: float = 0.0) -> Floats:
        """Return a new array of four rows: the x, y, width and height of the members' boxes."""
        boxes = self.read_boxes(operation)
        # Below this, a sum of a few cannot overflow. A NaN fails the test too.
        moderate = np.abs(boxes).max(initial=0.0) < 1e300
        if not (moderate and boxes[2:].min(initial=thinnest) >= thinnest):
            require = require_movable if thinnest else require_box
            for entity, box in zip(self.entities.tolist(), boxes.T.tolist(), strict=True):
                require(f"{operation}, entity {entity}", Box(*box))
        return boxes

    def find(self, ids: NDArray[np.int64]) -> tuple[Rows, Mask]:
        """Return the rows of those entities that are members, and which those are."""
        rows = self.entities.searchsorted(ids)
        known = rows != self.entities.searchsorted(ids, "right")
        return rows[known], known

    def read_boxes(self, operation: str) -> Floats:
        """Return the same as `boxes`, unchecked."""
        arrays = np.empty((4, len(self.entities)))
        if plain := self.plain_boxes(operation):
            # Comprehensions and `struct` are twice as fast here as `attrgetter` and `fromiter`.
            fields = (
                [box.x for box in plain],
                [box.y for box in plain],
                [box.width for box in plain],
                [box.height for box in plain],
            )
            for array, values in zip(arrays, fields, strict=True):
                array[self._plain_rows] = np.frombuffer(Struct(f"{len(plain)}d").pack(*values))
        for chunk, rows in self._chunks(operation, self._packed, self._packed_count):
            for number, field in enumerate(_BOX_FIELDS):
                arrays[number][rows] = chunk[field]
        return arrays

    def plain_boxes(self, operation: str) -> list[Box]:
        """Return the boxes that are not packed."""
        if not self._plain_entities and not len(self._plain_ids):
            return []
        if list(self._plain_ids) != self._plain_entities:
            raise _stale(operation)
        return list(self._plain)

    def place(self, operation: str, x: Floats, y: Floats) -> None:
        """Write the top left corner of each box."""
        if plain := self.plain_boxes(operation):
            xs, ys = x[self._plain_rows].tolist(), y[self._plain_rows].tolist()
            for box, left, top in zip(plain, xs, ys, strict=True):
                box.x = left
                box.y = top
        for chunk, rows in self._chunks(operation, self._packed, self._packed_count):
            chunk[PackedBox.x][:] = x[rows]
            chunk[PackedBox.y][:] = y[rows]

    def read(self, field: Field[Any, Scalar]) -> NDArray[Scalar]:
        """Return a new array of a packed field."""
        operation = f"crowd[{field}]"
        if not isinstance(field, Field):
            raise TypeError(
                f"{operation}: the key is a field of a packed class, as in Enemy.speed."
            )
        if self._plain_entities and self._columns is self._packed.any_of(Box, PackedBox):
            raise MissingComponentError(
                f"{operation}: some members have a Box, not a PackedBox. Use crowd.centers() for "
                "places, and name the packed class of any other field in Crowd(world, ...)."
            )
        values: NDArray[Scalar] = np.empty(len(self.entities), field._code)
        for chunk, rows in self._chunks(operation, self._columns, len(self.entities)):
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

    def despawn(self, operation: str, where: Mask) -> None:
        self.read_boxes(operation)  # raises before anything goes, if the members have changed
        for entity in self.entities[where].tolist():
            if entity in self.world:  # it may have gone with its owner
                self.world.despawn(entity)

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

    def _fill(self, operation: str, field: Field[Any, Any], values: NDArray[Any]) -> None:
        for chunk, rows in self._chunks(operation, self._columns, len(self.entities)):
            chunk[field] = values[rows]

    def _chunks(
        self, operation: str, query: Query[Any], count: int
    ) -> Iterator[tuple[Chunk, Rows | slice]]:
        """Yield each chunk with the rows of its entities. They must be `count` of the members."""
        for chunk in query.chunks():
            ids = chunk.entities
            count -= len(ids)
            if count < 0:
                raise _stale(operation)
            yield chunk, self._rows_of(operation, ids)
        if count:
            raise _stale(operation)

    def _rows_of(self, operation: str, ids: NDArray[np.int64]) -> Rows | slice:
        key = ids.tobytes()  # Bytes are compared much faster than arrays.
        for known, known_rows in self._known_rows:
            if key == known:
                return known_rows
        rows, found = self.find(ids)
        if not found.all():
            raise _stale(operation)
        self._known_rows = [*self._known_rows[-_MOST_KNOWN:], (key, rows)]
        return rows


def _stale(operation: str) -> StaleChunkError:
    return StaleChunkError(
        f"{operation}: entities have joined or left since this crowd was made, so its rows are "
        "out of date. Make a new Crowd in each step, and after spawning or despawning members."
    )
