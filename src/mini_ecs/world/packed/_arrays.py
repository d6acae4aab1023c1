"""The parts of `Chunk` that need numpy, kept apart so that `import mini_ecs` does not load it."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from mini_ecs.world._editor import Editor
from mini_ecs.world.packed._table import AnyField, Table


def fill(field: AnyField, column: NDArray[Any], values: ArrayLike) -> None:
    """Write `values` to a column, unless numpy would silently truncate or wrap them."""
    array = np.asarray(values)
    if array.ndim > 1 or array.size not in (1, len(column)):
        raise ValueError(
            f"chunk[{field}]: the values have shape {array.shape}. "
            f"Give one value, or one for each of the {len(column)} rows."
        )
    if array.size == 0:
        return
    if array.dtype.kind not in {"f": "fiub", "b": "b"}.get(column.dtype.kind, "iub"):
        raise TypeError(
            f"chunk[{field}]: {array.dtype} values do not fit a {column.dtype} column. "
            "Round or convert them first, with .astype()."
        )
    if column.dtype.kind in "iu" and not np.can_cast(array.dtype, column.dtype):
        field._checked(array.min().item())
        field._checked(array.max().item())
    column[...] = array


def despawn_rows(editor: Editor, table: Table, span: slice, where: ArrayLike) -> None:
    mask = np.asarray(where)
    count = span.stop - span.start
    if mask.dtype != np.bool_ or mask.shape != (count,):
        raise (ValueError if mask.dtype == np.bool_ else TypeError)(
            f"chunk.despawn: the mask is {mask.dtype} with shape {mask.shape}. "
            f"Give one bool for each of the {count} rows, as in chunk[Life.left] <= 0."
        )
    rows = np.flatnonzero(mask) + span.start
    if len(rows) == 0:
        return
    bulk = table.is_bulk(rows)
    entities = table.ids[rows[~bulk]].tolist()
    tables = editor.storage.packed().tables.values()
    versions = {each: each.version for each in tables}
    bulk_rows = rows[bulk].tolist()
    editor.storage.packed().moves += 1
    table.claim(bulk_rows)
    table.remove(bulk_rows)
    try:
        with editor.dispatcher.held():
            for entity in entities:
                editor.despawn(entity)
    finally:
        for each in tables:  # owned entities, and what handlers do, may be in any table
            each.allowed_changes += each.version - versions.get(each, 0)
