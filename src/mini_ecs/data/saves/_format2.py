"""Which objects are one, in a save of format 2. It has a full copy at each place."""

from collections.abc import Iterator
from typing import Any

from mini_ecs._files import find_copies, substitute
from mini_ecs.data.saves._data import SaveData
from mini_ecs.data.saves._entities import EntityReader
from mini_ecs.data.saves._loop_reader import LoopReader
from mini_ecs.data.saves._reader import SaveReader
from mini_ecs.data.saves._systems import entries_of
from mini_ecs.state import fits, layout, parts


def join_copies(
    data: SaveData, reader: SaveReader, entities: EntityReader, loop: LoopReader | None
) -> None:
    """Make each shared object one again, and the game's own if it was that."""
    loaded: list[object] = [entities.held, *(entries for _, entries in reader.given)]
    loaded += [] if loop is None else [loop.values, loop.sent, loop.phases]
    if data.shared:
        name_of = reader.set_up.names.name_of
        root = {
            str(entity): {name_of(kind): each for kind, each in held.items()}
            for entity, held in zip(entities.ids, entities.held, strict=True)
        }
        substitute(loaded, find_copies(root | {"loop": loop and loop.values}, data.shared))
    pairs = {id(copy): (copy, own) for copy, own in _own_objects(loop, reader)} if loop else {}
    substitute(loaded, {key: own for key, (_, own) in pairs.items()})
    for copy, own in pairs.values():
        reader.give(own, entries_of(copy))


def _own_objects(loop: LoopReader, reader: SaveReader) -> Iterator[tuple[object, object]]:
    """Yield each copy that stands for an object that a system started with, and that object."""
    for label, system, name, field in loop.fields():
        start = reader.set_up.entries(system) or {}
        for path in [*([] if field.get("replaced") else [""]), *field.get("kept", ())]:
            copy, own = _follow(loop.values.get(label), path), _follow(start.get(name), path)
            if layout(type(copy)).role == "object" and fits(own, copy):
                yield copy, own


def _follow(value: Any, path: str) -> object:
    for step in filter(None, path.split(".")):
        if isinstance(value, tuple) and step.isdecimal():
            value = value[int(step)] if int(step) < len(value) else None
        else:
            value = parts(value).get(f".{step}")
    return value
