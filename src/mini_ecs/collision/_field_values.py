"""What `crowd[field]` gives.

The members may be in several chunks, so no numpy view covers them. A plain copy would lose
`crowd[field][rows] = 0`, and a read-only one would refuse `crowd[field] -= 1`.
"""

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
from numpy.lib.mixins import NDArrayOperatorsMixin
from numpy.typing import ArrayLike, DTypeLike, NDArray

from mini_ecs.collision._members import Members
from mini_ecs.world import Field


class FieldValues(NDArrayOperatorsMixin):
    """Reads as an array. A write to its rows goes to the field, and arithmetic makes new arrays."""

    __slots__ = ("_field", "_members", "_values")

    def __init__(self, members: Members, field: Field[Any, Any]) -> None:
        self._members, self._field = members, field
        self._read()

    def _read(self) -> None:
        self._values = self._members.read(self._field)
        self._values.flags.writeable = False

    def _change(self, change: Callable[[NDArray[Any]], object], *new: ArrayLike) -> None:
        values = self._members.read(self._field)
        if values.dtype.kind in "iu":  # With room to spare, so that what does not fit is refused.
            values = values.astype(
                np.result_type(np.int64, *(np.asarray(n) for n in new if np.size(n)))
            )
        change(values)
        self._members.write(self._field, values)
        self._read()

    def __setitem__(self, rows: Any, new: ArrayLike) -> None:
        self._change(lambda values: values.__setitem__(rows, new), new)

    def __array_ufunc__(self, ufunc: np.ufunc, method: str, *inputs: Any, **options: Any) -> Any:
        if method == "at" and inputs[0] is self:
            return self._change(
                lambda values: ufunc.at(values, *map(_plain, inputs[1:])), *inputs[2:]
            )
        if "out" in options:
            options["out"] = tuple(map(_plain, options["out"]))
        options = {name: _plain(value) for name, value in options.items()}
        return getattr(ufunc, method)(*map(_plain, inputs), **options)

    def __array__(self, dtype: DTypeLike | None = None, copy: bool | None = None) -> NDArray[Any]:
        return np.asarray(self._values.copy() if copy else self._values, dtype)

    def __getattr__(self, name: str) -> Any:
        return getattr(object.__getattribute__(self, "_values"), name)

    def __reduce__(self) -> tuple[Any, ...]:
        return np.array, (self._values,)

    def __getitem__(self, rows: Any) -> Any:
        return self._values[rows]

    def __iter__(self) -> Iterator[Any]:
        return iter(self._values)

    def __len__(self) -> int:
        return len(self._values)

    def __bool__(self) -> bool:
        return bool(self._values)

    def __repr__(self) -> str:
        return repr(self._values)


def _plain(value: Any) -> Any:
    return value._values if isinstance(value, FieldValues) else value


# As for a number, `-=` makes a new value, which `crowd[field] -= 1` then assigns.
for _name in ("add", "sub", "mul", "truediv", "floordiv", "mod", "pow", "and", "or", "xor"):
    setattr(FieldValues, f"__i{_name}__", getattr(FieldValues, f"__{_name}__"))
