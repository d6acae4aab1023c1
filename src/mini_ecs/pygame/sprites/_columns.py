"""Reading ordinary components into numpy's arrays."""

from collections.abc import Callable, Sequence
from functools import lru_cache
from itertools import chain
from struct import Struct
from typing import TypeAlias, TypeVar

import numpy as np
from numpy.typing import NDArray

from mini_ecs.collision import Box
from mini_ecs.motion import Position
from mini_ecs.world import Query
from mini_ecs.world._internal import revision_of

Floats: TypeAlias = NDArray[np.float64]
Ids: TypeAlias = NDArray[np.int64]
Row = TypeVar("Row")
Column = TypeVar("Column")


def floats(*rows: Sequence[float]) -> Floats:
    """Return lists of one length as the rows of a read-only array, faster than `np.array` does."""
    pack_row = Struct(f"{len(rows[0])}d").pack
    return np.frombuffer(b"".join([pack_row(*row) for row in rows])).reshape(len(rows), -1)


def transposed(items: Sequence[Sequence[float]], width: int = 2) -> Floats:
    """The same for a list of tuples, such as points: a row of x, and a row of y."""
    numbers = Struct(f"{width * len(items)}d").pack(*chain.from_iterable(items))
    return np.frombuffer(numbers).reshape(-1, width).T


def ids_of(entities: Sequence[int]) -> Ids:
    """The same for one list of entities."""
    return np.frombuffer(Struct(f"{len(entities)}q").pack(*entities), np.int64)


def points_of(places: Sequence[Position | Box]) -> Floats:
    """Return a row of x and a row of y."""
    return floats([each.x for each in places], [each.y for each in places])


def listed(query: Query[Row], make: Callable[[list[Row]], Column]) -> Callable[[], Column]:
    """Return a function that gives `make` of the query's rows, anew only if they have changed."""
    of_revision = lru_cache(maxsize=1)(lambda _: make(list(query)))
    return lambda: of_revision(revision_of(query))
