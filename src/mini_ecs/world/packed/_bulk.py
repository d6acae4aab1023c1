"""Spawning many packed rows at once, with no Python object for each."""

from collections.abc import Sequence
from operator import index

import numpy as np

from mini_ecs._errors import DuplicateComponentError
from mini_ecs.state import attributes, layout
from mini_ecs.world._editor import Editor
from mini_ecs.world._entity import Unique
from mini_ecs.world.packed._chunk import Chunk
from mini_ecs.world.packed._fields import Packed
from mini_ecs.world.packed._table import Table

# Spawning one entity by itself costs about as much as sorting this many rows of a table.
_ROWS_SORTED_PER_SPAWN = 200


def spawn_many(editor: Editor, count: int, components: Sequence[object]) -> Chunk:
    count = _checked_count(count)
    shape = editor.grown("spawn_many", editor.graph.empty, components)
    for component in components:
        _require_shareable(component, count)
    listened_to = editor.listeners(shape.registrations)
    decorated = any(kind in shape.kinds for kind, _ in editor.decorations.rules)
    unique = any(issubclass(kind, Unique) for kind in shape.order)
    if count == 0:
        return Chunk(editor, Table(shape), 0)
    if listened_to or decorated or unique or not shape.packed:
        return _spawn_each(editor, count, components)

    storage = editor.storage
    columns = storage.packed()
    table = columns.table(shape)
    if table.ordered < table.size and count * _ROWS_SORTED_PER_SPAWN < table.size:
        return _spawn_each(editor, count, components)  # cheaper than sorting the table
    ids = np.arange(storage.last_id + 1, storage.last_id + 1 + count, dtype=np.int64)
    storage.last_id += count
    columns.moves += 1
    for cache in shape.caches:
        cache.expire()
    # This comes last and adds the rows in one step, so that Ctrl+C leaves all of them or none.
    table.append_bulk(ids, components)
    return Chunk(editor, table, count)


def _spawn_each(editor: Editor, count: int, components: Sequence[object]) -> Chunk:
    """Spawn entities that need Python objects from the start."""
    storage = editor.storage
    with editor.all_or_nothing():
        entities = [editor.spawn(components, None, "spawn_many") for _ in range(count)]
        shape = storage.shapes[entities[0]]
        if shape.packed:
            table = storage.packed().table(shape)
        else:  # no table holds them, so the chunk gets one of ids alone
            table = Table(shape)
            for entity in entities:
                table.append(entity, shape)
        return Chunk(editor, table, count)


def _checked_count(count: int) -> int:
    if not hasattr(count, "__index__"):
        raise TypeError(f"spawn_many: the count is {count!r}. Pass an int first, then components.")
    if count < 0:
        raise ValueError(f"spawn_many: the count is {count}. Pass 0 or more.")
    return index(count)


def _require_shareable(component: object, count: int) -> None:
    kind = type(component)
    if isinstance(component, Unique) and count > 1:
        raise DuplicateComponentError(
            f"spawn_many: {kind.__name__} is unique, so {count} entities cannot hold it. "
            "Use set_unique()."
        )
    if (
        isinstance(component, Packed)
        or layout(kind).frozen
        or layout(kind).role in ("atom", "value")
    ):
        return
    if attributes(component) or kind.__new__ is not object.__new__:
        raise TypeError(
            f"spawn_many: every entity would share one mutable {kind.__name__}. "
            "Make it Packed or frozen, or call spawn() for each."
        )
