"""A save as plain data: the form in which it is stored, checked and migrated."""

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import chain, count
from pathlib import Path
from typing import Any, NamedTuple, cast

from pydantic import JsonValue
from pydantic_core import PydanticSerializationError, to_json

from mini_ecs._control_names import plain
from mini_ecs._files import FileError, Place, json_text, open_envelope, seal, validate
from mini_ecs.data.saves._schema import (
    EventTable,
    LoopTable,
    ObjectTable,
    PhaseTable,
    RowTable,
    SaveTable,
    SystemsTable,
)
from mini_ecs.world import Entity, World
from mini_ecs.world._internal import Record, editor_of, snapshot_of

FORMAT_VERSION = 3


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

    A removed system that had made no progress needs no migration. A system's field, an action or an
    event class that is renamed without one counts as removed and added.

    Each place that holds a shared object shows its own copy. Copies that end up alike load as one
    object, and the others as separate ones. A component that something else holds is edited on its
    entity alone: elsewhere it is `{"$ref": index}`, as is a cycle, or an object that is more than
    seven references away.

    Attributes:
        last_id: The world's id counter. Raise it to give a new entity an id.
        entities: The entities, in spawn order.
        shared: In a save from before mini_ecs 0.3, the paths to each object that was held in
            several places: the entity's id as text, the component's saved name, and then fields.
        loop: The file's `"loop"` table, or None in the save of a world.
        objects: The file's `"objects"`, to which `{"$ref": index}` refers.
    """

    last_id: int
    entities: list[SavedEntity]
    shared: list[list[list[int | str]]] = field(default_factory=list)
    loop: LoopTable | None = None
    objects: list[ObjectTable] = field(default_factory=list)

    def fields(self, component: str) -> Iterator[dict[str, JsonValue]]:
        """Yield the fields of each component that is saved under this name."""
        self._refuse_misspelling(component)
        rows = [row["components"] for row in self._rows()]
        for components in [entity.components for entity in self.entities] + rows:
            fields = components.get(component)
            if isinstance(fields, dict):
                yield fields

    def rename(self, component: str, to: str) -> None:
        """Give a class another saved name, as a component, an event, or a value in a field.

        It renames a script too.
        """
        self._refuse_misspelling(component)
        for script in self._scripts(component).values():
            script["script"] = to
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
        fields = (each for table in self._systems() for each in table["fields"].values())
        for each in chain(self.objects, *(table.values() for table in fields)):
            if each.get("component") == component:
                each["component"] = to
        for event in self._events():
            if _names(event["type"], component):
                event["type"] = to
        held = [entity.components for entity in self.entities]
        _rename_type([self.loop, self.objects, held], component, to)

    def rename_system(self, system: str, to: str) -> None:
        """Hand what is saved for a system's class or function to one of another name."""
        word = re.compile(rf"(?<!\w){re.escape(system)}(?!\w)")
        for part in self._by_system():
            for name in list(filter(word.search, part)):
                new = word.sub(lambda _: to, name)
                numbered = (new if n == 1 else f"{new} #{n}" for n in count(1))
                part[next(each for each in numbered if each not in part)] = part.pop(name)

    def remove_system(self, system: str) -> None:
        """Drop what is saved for one system, such as "Spawner #2", which the game no longer has."""
        for part in self._by_system():
            for name in [each for each in part if system in (each, each.rpartition(".")[0])]:
                del part[name]

    def restart_script(self, script: str) -> None:
        """Have each script that is saved under this name start again, with the same arguments."""
        for fields in self._scripts(script).values():
            fields.update(awaits=[], answers=[], left=0.0, heard=[])

    def drop_script(self, script: str) -> None:
        """Leave out each script that is saved under this name."""
        dropped = self._scripts(script)
        self.entities[:] = [entity for entity in self.entities if entity.id not in dropped]

    def _scripts(self, name: str) -> dict[int, dict[str, JsonValue]]:
        held = ((entity.id, entity.components.get("$script")) for entity in self.entities)
        return {
            id: each
            for id, each in held
            if isinstance(each, dict) and _names(each.get("script"), name)
        }

    def _by_system(self) -> Iterator[dict[str, Any]]:
        for table in self._systems():
            yield from (table["fields"], table["events"], table["changes"])
        yield from (phase["batches"] for phase in self._phases())

    def _phases(self) -> list[PhaseTable]:
        return [] if self.loop is None else list(self.loop["phases"].values())

    def _systems(self) -> list[SystemsTable]:
        subscribers = self.loop and self.loop.get("subscribers")
        return [*self._phases(), *([subscribers] if subscribers else [])]

    def _events(self) -> Iterator[EventTable]:
        yield from self.loop.get("sent", ()) if self.loop else ()
        yield from (delay["event"] for phase in self._phases() for delay in phase["delays"])
        yield from chain(*(each for table in self._systems() for each in table["events"].values()))

    def _rows(self) -> list[RowTable]:
        """Return the earlier components that reactive systems have yet to hear of."""
        changes = (each for table in self._systems() for each in table["changes"].values())
        return [
            row for each in changes for row in each.get("previous", []) + each.get("exited", [])
        ]

    def _refuse_misspelling(self, component: str) -> None:
        """Any component may be absent, so only a name that differs in case or marks is refused."""
        names = {name for entity in self.entities for name in entity.components}
        for name in sorted(names) if component not in names else ():
            if plain(name) == plain(component):
                raise ValueError(f"nothing is saved as {component!r}; did you mean {name!r}?")


def _names(saved: object, name: str) -> bool:
    """Whether a saved name is this one, with or without its module."""
    return isinstance(saved, str) and name in (saved, saved.rpartition(":")[2])


def _rename_type(waiting: list[Any], old: str, new: str) -> None:
    while waiting:
        value = waiting.pop()
        if isinstance(value, dict):
            if _names(value.get("$type"), old):
                value["$type"] = new
            waiting += value.values()
        elif isinstance(value, list):
            waiting += value


def to_text(version: int, data: SaveData) -> str:
    """Return the text of a save file."""
    body: dict[str, object] = {"version": version, "last_id": data.last_id}
    body["entities"] = []
    if data.objects:
        body["objects"] = data.objects
    if data.loop is not None:
        body["loop"] = data.loop
    text = seal("save", FORMAT_VERSION, body, depth=2, deeper={"loop": 4})
    rows = _lines(list(map(_entity_table, data.entities)))
    return text.replace('"entities": []', f'"entities": [\n  {rows}\n ]', 1) if rows else text


def _lines(tables: list[dict[str, object]]) -> str:
    """Return each table as a line of JSON. pydantic writes those four times as fast, if it can."""
    with suppress(PydanticSerializationError):  # Some text is not Unicode.
        lines = b",\n  ".join(map(to_json, tables))
        marks = lines.translate(bytes.maketrans(b"123456789", b"0" * 9))
        if not any(each in marks for each in (b"Infinity", b"NaN", b"0" * 4000)):
            return lines.decode()
    return ",\n  ".join(json_text(table, 0).rstrip() for table in tables)


def _entity_table(entity: SavedEntity) -> dict[str, object]:
    table: dict[str, object] = {"id": entity.id}
    if entity.owner is not None:
        table["owner"] = entity.owner
    table["components"] = entity.components
    if entity.without:
        table["without"] = entity.without
    return table


class ParsedSave(NamedTuple):
    """A save's content, with the library's version of its format and the game's."""

    format_version: int
    version: int
    data: SaveData


def parse_save(path: Path, text: str | None = None) -> ParsedSave:
    """Return what a save holds, or raise `FileError`. Given `text`, no file is read."""
    format_version, body = open_envelope(path, "save", FORMAT_VERSION, text)
    file = validate(SaveTable, body, Place(path))
    entities = [
        SavedEntity(e["id"], e.get("owner"), e["components"], tuple(e.get("without", ())))
        for e in file.entities
    ]
    data = SaveData(file.last_id, entities, file.shared, file.loop, file.objects)
    return ParsedSave(format_version, file.version, data)


def read_save(path: Path) -> tuple[int, SaveData]:
    """Return the game's version of a save and its content, checked without the game's classes."""
    _, version, data = parse_save(path)
    check_ids(path, data)
    return version, data


def check_ids(path: Path, data: SaveData) -> None:
    """Raise `FileError` unless the ids and the owners could be those of a world."""
    try:
        bare = [Record(Entity(e.id), cast("Entity | None", e.owner), ()) for e in data.entities]
        snapshot_of(editor_of(World()), data.last_id, bare)
    except ValueError as error:
        raise damaged(path, error) from None


def check_loop(path: Path, data: SaveData) -> None:
    """Raise `FileError` if a migration has left the loop's table in the wrong shape."""
    validate(
        SaveTable, {"version": 1, "last_id": 0, "entities": [], "loop": data.loop}, Place(path)
    )


def damaged(path: Path, reason: ValueError) -> FileError:
    """Return the error for a save whose entities cannot make a world."""
    return FileError(path, "entities", f"{reason}; restore the file from a backup")
