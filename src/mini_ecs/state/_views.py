"""numpy arrays that show the same memory, as a table and one of its columns do."""

import sys
from collections.abc import Iterable, Sequence
from typing import Any


def overlapping(groups: Iterable[tuple[type, Sequence[Any]]]) -> list[list[Any]]:
    """Return each list of arrays, among these instances of some classes, that has one base."""
    array = getattr(sys.modules.get("numpy"), "ndarray", None)
    by_base: dict[int, dict[int, Any]] = {}
    for each in (each for kind, objects in groups if kind is array for each in objects):
        by_base.setdefault(id(_base(each)), {})[id(each)] = each
    families = (list(each.values()) for each in by_base.values() if len(each) > 1)
    return [each for each in families if _overlap(each)]


def copy_together(arrays: Sequence[Any], memo: dict[int, Any]) -> None:
    """Give arrays of one base counterparts that overlap in the same way, where they have none."""
    import numpy as np  # loaded already, as there are arrays

    base = _base(arrays[0])
    if base.dtype.hasobject or not base.flags.owndata:
        return  # numpy lays no new array over those
    if id(base) not in memo:
        memo[id(base)] = base.copy("K")
    memory = memo[id(base)].ravel("K")
    for each in arrays:
        if id(each) not in memo and memory.nbytes == base.nbytes:
            offset = each.ctypes.data - base.ctypes.data
            memo[id(each)] = view = np.ndarray(each.shape, each.dtype, memory, offset, each.strides)
            view.flags.writeable &= each.flags.writeable


def _base(array: Any) -> Any:
    while isinstance(array.base, type(array)):
        array = array.base
    return array


def _overlap(arrays: Sequence[Any]) -> bool:
    """Whether any item is in two of them. The rows of one table are apart, for example."""
    import numpy as np

    if any(each.flags.owndata for each in arrays):
        return True
    addresses = []
    for each in arrays:
        steps = (np.arange(n) * stride for n, stride in zip(each.shape, each.strides, strict=True))
        addresses.append(np.unique(sum(np.ix_(*steps), each.ctypes.data)))
    return len(np.unique(np.concatenate(addresses))) < sum(map(len, addresses))
