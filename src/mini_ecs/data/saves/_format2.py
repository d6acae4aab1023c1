"""Which objects are one, in a save of format 2. It has a full copy at each place."""

from typing import Any

from mini_ecs._files import share
from mini_ecs.data.saves._data import SaveData
from mini_ecs.data.saves._entities import ComponentNames, EntityReader
from mini_ecs.data.saves._loop_reader import LoopReader
from mini_ecs.data.saves._reader import SaveReader
from mini_ecs.state import Copier, Root, freeze, layout, parts


def join_copies(
    data: SaveData,
    names: ComponentNames,
    entities: EntityReader,
    loop: LoopReader | None,
    reader: SaveReader,
) -> None:
    """Make each shared object one again, and the game's own if it was that."""
    if not data.shared and loop is None:
        return
    root: dict[str, dict[str, object]] = {str(entity): {} for entity in entities.ids}
    columns = {names.name_of(kind): column for kind, column in entities.columns.items()}
    for name, column in columns.items():
        for index, component in zip(*column, strict=True):
            root[str(entities.ids[index])][name] = component
    root["loop"] = {} if loop is None else loop.values
    share(root, data.shared)
    if loop is not None and (own := _own_objects(loop, reader)):
        image = freeze("load", [Root([each for table in root.values() for each in table.values()])])
        copier = Copier({id(each): each for table in image.tables for each in table.objects} | own)
        reader.tables += copier.image(image).tables
        for table in root.values():
            table.update(zip(table, copier.values(list(table.values())), strict=True))
    for name, (holders, components) in columns.items():
        components[:] = [root[str(entities.ids[index])][name] for index in holders]


def _own_objects(loop: LoopReader, reader: SaveReader) -> dict[int, object]:
    """Return, by the id of each copy that stands for one, an object that a system started with."""
    own: dict[int, object] = {}
    for label, system, name, field in loop.fields():
        start = reader.set_up.entries(system) or {}
        for path in [*([] if field.get("replaced") else [""]), *field.get("kept", ())]:
            copy, target = _follow(loop.values.get(label), path), _follow(start.get(name), path)
            is_alike = type(copy) is type(target) and _shape(copy) == _shape(target)
            if is_alike and layout(type(copy)).role == "object":
                own.setdefault(id(copy), target)
    return own


def _follow(value: Any, path: str) -> object:
    for step in filter(None, path.split(".")):
        if isinstance(value, tuple) and step.isdecimal():
            value = value[int(step)] if int(step) < len(value) else None
        else:
            value = parts(value).get(f".{step}")
    return value


def _shape(value: object) -> object:
    return getattr(value, "dtype", None), getattr(value, "shape", None)
