"""A world's entities to and from the plain data of a save, one component class at a time."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import nullcontext, suppress
from functools import cached_property
from typing import Any, NamedTuple

from mini_ecs._files import Place, find_kind, from_data, read_all, write_all
from mini_ecs.data.saves._data import SaveData, SavedEntity, damaged
from mini_ecs.data.saves._errors import SaveError
from mini_ecs.data.saves._names import ComponentNames
from mini_ecs.data.saves._schema import ObjectTable
from mini_ecs.data.saves._scripts import SavedScript, loaded_script, with_saved_scripts
from mini_ecs.data.saves._set_up import GameSetUp
from mini_ecs.data.saves._view import only_warning
from mini_ecs.data.saves._visuals import PREFIX, VISUAL_FORMS
from mini_ecs.data.saves._writer import SaveWriter
from mini_ecs.state import Root
from mini_ecs.world import Entity, Snapshot, Visual, World
from mini_ecs.world._internal import Record, editor_of, snapshot_of


class Column(NamedTuple):
    """The components of one class, and for each the index of its entity."""

    holders: list[int]
    components: list[Any]


def roots_of(
    names: ComponentNames, columns: Mapping[type, Column], ids: Sequence[int]
) -> Iterator[Root]:
    """Yield what must load as it is, in an order that does not depend on the file's."""
    for kind in sorted(filter(names.is_listed, columns), key=names.name_of):
        holders, components = columns[kind]
        title = f"entity {{}}'s {kind.__name__}"
        yield Root(components, list(map(ids.__getitem__, holders)), title, kind)


class EntityWriter:
    """Writes the entities of a world, as they are now."""

    def __init__(self, set_up: GameSetUp) -> None:
        """Raise `SaveError` if an entity holds a class that the format does not list."""
        self._names = names = set_up.names
        self._view = set_up.view
        self._records = records = with_saved_scripts(set_up.world, names.scripts)
        self.ids = [record.entity for record in records]
        self.columns: dict[type, Column] = {}
        for index, record in enumerate(records):
            for component in record.components:
                if (column := self.columns.get(type(component))) is None:
                    column = self.columns[type(component)] = Column([], [])
                column.holders.append(index)
                column.components.append(component)
        for kind, column in self.columns.items():
            if not (names.is_listed(kind) or names.is_apart(kind)):
                raise SaveError(
                    f"save: entity {self.ids[column.holders[0]]} holds a {kind.__name__}, which "
                    "the SaveFormat does not list. Give it a name in `components`. If it is only "
                    "for show, derive it from Visual or put it in `skip`."
                )

    def apart(self) -> dict[int, ObjectTable]:
        """Return, by id, what stands for each component that is not saved field by field."""
        return {
            id(component): {"entity": self.ids[index], "component": self._names.name_of(kind)}
            for kind in filter(self._names.is_apart, self.columns)
            for index, component in zip(*self.columns[kind], strict=True)
        }

    def write(self, writer: SaveWriter) -> list[SavedEntity]:
        """Return the entities as plain data, or raise `SaveError`."""
        names = self._names
        entities = [SavedEntity(entity, owner, {}) for entity, owner, _ in self._records]
        for kind, extra in self._view.rules:
            having = set(self.columns.get(extra, Column([], [])).holders)
            for index in self.columns.get(kind, Column([], [])).holders:
                if index not in having:
                    entities[index].without += (names.name_of(extra),)
        for kind in sorted(filter(names.is_listed, self.columns), key=names.name_of):
            name = names.name_of(kind)
            for index, data in zip(
                self.columns[kind].holders, self._plain(kind, writer), strict=True
            ):
                entities[index].components[name] = data
        for kind in sorted(filter(names.has_form, self.columns), key=names.name_of):
            for index, visual in zip(*self.columns[kind], strict=True):
                held = {type(each): each for each in self._records[index].components}
                with writer.labelled(self._label(index, visual)):
                    if (data := self._view.write(visual, held, writer)) is not None:
                        entities[index].components[names.name_of(kind)] = data
        return entities

    def _plain(self, kind: type, writer: SaveWriter) -> list[Any]:
        holders, components = self.columns[kind]
        if writer.inline(kind, components):
            # After an error, one at a time finds the entity to name.
            with suppress(SaveError), writer.labelled(kind.__name__):
                if (at_once := write_all(writer, kind, components)) is not None:
                    return at_once
        plain = []
        for index, component in zip(holders, components, strict=True):
            with writer.labelled(self._label(index, component)):
                plain.append(writer.write(component, kind))
        return plain

    def _label(self, index: int, component: object) -> str:
        if isinstance(component, SavedScript):
            return f"the script {component.script}"
        return f"entity {self.ids[index]}'s {type(component).__name__}"


class EntityReader:
    """Reads the entities of a save.

    Attributes:
        columns: The components that are saved field by field, once they have been read.
    """

    def __init__(self, set_up: GameSetUp, data: SaveData, place: Place) -> None:
        self._names = names = set_up.names
        self._view = set_up.view
        self._data = data
        self._place = place
        self._plain: dict[str, Column] = {}
        self.ids = [entity.id for entity in data.entities]
        self.columns: dict[type, Column] = {}
        for index, entity in enumerate(data.entities):
            for name, plain in entity.components.items():
                if (column := self._plain.get(name)) is None:
                    if not name.startswith(PREFIX):
                        find_kind(name, names.listed, place / f"entity {entity.id}")
                    column = self._plain[name] = Column([], [])
                column.holders.append(index)
                column.components.append(plain)

    def read(self) -> None:
        """Read the components that are saved field by field, or raise `FileError`."""
        for name, (holders, plain) in sorted(self._plain.items()):
            kind = self._names.kinds.get(name)
            if kind is not None and self._names.is_listed(kind):
                column = self.columns.setdefault(kind, Column([], []))
                if built := read_all(kind, plain):
                    column.holders.extend(holders)
                    column.components.extend(built)
                    continue
                for index, each in zip(holders, plain, strict=True):
                    with only_warning() if issubclass(kind, Visual) else nullcontext():
                        column.components.append(_read(kind, each, self._place_of(index, name)))
                        column.holders.append(index)

    def read_visuals(self) -> None:
        """Read the rest. A program that draws nothing has no forms for them, and needs none."""
        kinds = {PREFIX + form.name: kind for kind, form in VISUAL_FORMS.items()}
        for name, column in self._plain.items():
            kind = self._names.kinds.get(name) or kinds.get(name)
            if kind is not None and self._names.has_form(kind):
                for index, plain in zip(*column, strict=True):
                    held, place = self.held[index], self._place_of(index, name)
                    _give(held, self._view.read(kind, plain, held, place))

    def component(self, entity: int, name: str, *, decorating: bool = True) -> object:
        """Return the component that an entity will have under a name, or None."""
        if (index := self._indexes.get(entity)) is None:
            return None
        held = self.held[index]
        extras = [extra for _, extra in self._view.rules if decorating]
        for kind in (*held, *extras):
            if name in (self._names.name_of(kind), kind.__name__):
                if kind not in held and name not in self._data.entities[index].without:
                    _give(held, self._view.decoration(kind, held))
                return held.get(kind)
        return None

    def snapshot(self, world: World) -> Snapshot:
        """Return the world that the components make, or raise `FileError`."""
        entities: list[Any] = self._data.entities
        for index in self.columns.get(SavedScript, Column([], [])).holders:
            held, place = self.held[index], self._place / f"entity {self.ids[index]}"
            _give(held, loaded_script(held.pop(SavedScript), self._names.scripts, place))
        records = [
            Record(e.id, e.owner, tuple(held.values()))
            for e, held in zip(entities, self.held, strict=True)
        ]
        extras = {extra.__name__: extra for _, extra in self._view.rules}
        extras |= {self._names.name_of(extra): extra for extra in extras.values()}
        removed = [(Entity(e.id), extras[n]) for e in entities for n in e.without if n in extras]
        try:
            return snapshot_of(editor_of(world), self._data.last_id, records, removed)
        except ValueError as error:
            raise damaged(self._place.path, error) from None

    @cached_property
    def _indexes(self) -> dict[int, int]:
        return {entity: index for index, entity in enumerate(self.ids)}

    @cached_property
    def held(self) -> list[dict[type, Any]]:
        """Each entity's components, by class. Ask only after `read`."""
        held: list[dict[type, Any]] = [{} for _ in self.ids]
        for kind, column in self.columns.items():
            for index, component in zip(*column, strict=True):
                held[index][kind] = component
        return held

    def _place_of(self, index: int, name: str) -> Place:
        return self._place / f"entity {self.ids[index]}" / f"component {name}"


def _read(kind: type, data: object, place: Place) -> object:
    component: object = from_data(kind, data, place)
    if type(component) is not kind:
        raise place.error(f"it is a {type(component).__name__}; it should be a {kind.__name__}")
    return component


def _give(held: dict[type, Any], component: object) -> None:
    if component is not None:
        held[type(component)] = component
