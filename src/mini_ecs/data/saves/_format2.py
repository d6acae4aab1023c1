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
    firsts = find_copies(_by_label(reader, entities, loop), data.shared) if data.shared else {}
    pairs = {id(c): (c, own) for c, own in _own_objects(loop, reader, firsts)} if loop else {}
    others = {key: own for key, (_, own) in pairs.items()}
    others |= {key: others.get(id(first), first) for key, first in firsts.items()}
    loaded = [entities.held, [entries for _, entries in reader.given]]
    substitute([loaded, loop and (loop.values, loop.sent, loop.phases)], others)
    for copy, own in pairs.values():
        reader.give(own, entries_of(copy))


def _by_label(reader: SaveReader, entities: EntityReader, loop: LoopReader | None) -> object:
    """Return what the paths of shared objects start from."""
    name_of = reader.set_up.names.name_of
    return {"loop": loop and loop.values} | {
        str(entity): {name_of(kind): each for kind, each in held.items()}
        for entity, held in zip(entities.ids, entities.held, strict=True)
    }


def _own_objects(
    loop: LoopReader, reader: SaveReader, firsts: dict[int, object]
) -> Iterator[tuple[object, object]]:
    """Yield each copy that stands for an object that a system started with, and that object."""
    for label, system, name, field in loop.fields():
        start = reader.set_up.entries(system) or {}
        for path in [*([] if field.get("replaced") else [""]), *field.get("kept", ())]:
            copy = _follow(loop.values.get(label), path, firsts)
            own = _follow(start.get(name), path, {})
            if layout(type(copy)).role == "object" and fits(own, copy):
                yield copy, own


def _follow(value: Any, path: str, firsts: dict[int, object]) -> object:
    for step in filter(None, path.split(".")):
        value = firsts.get(id(value), value)
        if isinstance(value, tuple) and step.isdecimal():
            value = value[int(step)] if int(step) < len(value) else None
        else:
            value = parts(value).get(f".{step}")
    return firsts.get(id(value), value)
