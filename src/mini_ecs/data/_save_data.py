"""A save as plain data: the form in which it is stored, checked and migrated."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import chain
from pathlib import Path
from typing import Any, cast

from pydantic import JsonValue

from mini_ecs._control_names import plain
from mini_ecs._files import FileError, Place, seal, unseal, validate
from mini_ecs.data._save_schema import LoopPart, LoopTable, PhaseTable, RowTable, SaveTable
from mini_ecs.world import Entity
from mini_ecs.world._internal import Record, snapshot_of

FORMAT_VERSION = 2


@dataclass(slots=True)
class SavedEntity:
    """One entity of a save.

    Attributes:
        id: The entity.
        owner: The entity that owns it, if any.
        components: The plain data of each component, under its saved name.
        without: The names of the decorations that had been removed from it.
    """

    id: int
    owner: int | None
    components: dict[str, JsonValue]
    without: tuple[str, ...] = ()


@dataclass(slots=True)
class SaveData:
    """A save as plain data, for a migration to change in place.

    Attributes:
        last_id: The world's id counter. Raise it to give a new entity an id.
        entities: The entities, in spawn order.
        shared: For each object that was held in several places, the paths to them. A path is
            the entity's id as text, the component's saved name, and then fields and indexes.
        loop: The file's `"loop"` table, or None in the save of a world.
    """

    last_id: int
    entities: list[SavedEntity]
    shared: list[list[list[int | str]]] = field(default_factory=list)
    loop: LoopTable | None = None

    def fields(self, component: str) -> Iterator[dict[str, JsonValue]]:
        """Yield the fields of each component that is saved under this name."""
        self._refuse_misspelling(component)
        rows = [row["components"] for row in self._rows()]
        for components in [entity.components for entity in self.entities] + rows:
            fields = components.get(component)
            if isinstance(fields, dict):
                yield fields

    def rename(self, component: str, to: str) -> None:
        """Give a class another saved name, as a component, an event, or a value in a field."""
        self._refuse_misspelling(component)
        for entity in self.entities:
            if component in entity.components:
                if to in entity.components:
                    raise ValueError(f"entity {entity.id} holds both {component!r} and {to!r}")
                entity.components[to] = entity.components.pop(component)
            entity.without = tuple(to if name == component else name for name in entity.without)
        for path in (path for paths in self.shared for path in paths):
            # It is the name, or the label of something waiting in the loop, which ends with it.
            name = path[1] if len(path) > 1 else None
            if isinstance(name, str) and name.rpartition(", ")[2] == component:
                path[1] = name.removesuffix(component) + to
        for row in self._rows():
            row["components"] = {
                to if n == component else n: v for n, v in row["components"].items()
            }
            row["current"] = [to if name == component else name for name in row.get("current", ())]
        for phase in self._phases():
            for each in (each for fields in phase["fields"].values() for each in fields.values()):
                if each.get("component") == component:
                    each["component"] = to
            delayed = (delay["event"] for delay in phase["delays"])
            for event in chain(delayed, *phase["events"].values()):
                if event["type"] == component:
                    event["type"] = to
        _rename_type([self.loop, *(entity.components for entity in self.entities)], component, to)

    def _phases(self) -> list[PhaseTable]:
        return [] if self.loop is None else list(self.loop["phases"].values())

    def _rows(self) -> list[RowTable]:
        """Return the earlier components that reactive systems have yet to hear of."""
        changes = (each for phase in self._phases() for each in phase["changes"].values())
        return [
            row for each in changes for row in each.get("previous", []) + each.get("exited", [])
        ]

    def _refuse_misspelling(self, component: str) -> None:
        """Any component may be absent, so only a name that differs in case or marks is refused."""
        names = {name for entity in self.entities for name in entity.components}
        for name in sorted(names) if component not in names else ():
            if plain(name) == plain(component):
                raise ValueError(f"nothing is saved as {component!r}; did you mean {name!r}?")


def _rename_type(waiting: list[Any], old: str, new: str) -> None:
    while waiting:
        value = waiting.pop()
        if isinstance(value, dict):
            if value.get("$type") == old:
                value["$type"] = new
            waiting += value.values()
        elif isinstance(value, list):
            waiting += value


def to_text(version: int, data: SaveData) -> str:
    """Return the text of a save file."""
    body: dict[str, object] = {"version": version, "last_id": data.last_id}
    body["entities"] = list(map(_entity_table, data.entities))
    if data.shared:
        body["shared"] = data.shared
    if data.loop is not None:
        body["loop"] = data.loop
    return seal("save", FORMAT_VERSION, body, depth=2, deeper={"loop": 4})


def _entity_table(entity: SavedEntity) -> dict[str, object]:
    table: dict[str, object] = {"id": entity.id}
    if entity.owner is not None:
        table["owner"] = entity.owner
    table["components"] = entity.components
    if entity.without:
        table["without"] = entity.without
    return table


def parse_save(path: Path, text: str | None = None) -> tuple[int, SaveData]:
    """Return the game's version of a save, and its content. Given `text`, no file is read."""
    file = validate(SaveTable, unseal(path, "save", FORMAT_VERSION, text), Place(path))
    entities = [
        SavedEntity(e["id"], e.get("owner"), e["components"], tuple(e.get("without", ())))
        for e in file.entities
    ]
    return file.version, SaveData(file.last_id, entities, file.shared, file.loop)


def read_save(path: Path) -> tuple[int, SaveData]:
    """Like `parse_save`, and check all else that can be checked without the game's classes."""
    version, data = parse_save(path)
    check_ids(path, data)
    return version, data


def check_ids(path: Path, data: SaveData) -> None:
    """Raise `FileError` unless the ids and the owners could be those of a world."""
    try:
        bare = [Record(Entity(e.id), cast("Entity | None", e.owner), ()) for e in data.entities]
        snapshot_of(data.last_id, bare)
    except ValueError as error:
        raise damaged(path, error) from None


def check_loop(path: Path, data: SaveData) -> None:
    """Raise `FileError` if a migration has left the loop's table in the wrong shape."""
    if data.loop is not None:
        validate(LoopPart, {"loop": data.loop}, Place(path))


def damaged(path: Path, reason: ValueError) -> FileError:
    """Return the error for a save whose entities cannot make a world."""
    return FileError(path, "entities", f"{reason}; restore the file from a backup")
