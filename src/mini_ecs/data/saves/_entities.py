"""A world's entities to and from the plain data of a save, one component class at a time."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import nullcontext, suppress
from functools import cached_property, partial
from typing import Any, NamedTuple, cast

from mini_ecs._files import Place, find_kind, from_data, read_all, write_all
from mini_ecs.data.saves._data import SaveData, SavedEntity, damaged
from mini_ecs.data.saves._errors import SaveError
from mini_ecs.data.saves._schema import ObjectTable
from mini_ecs.data.saves._scripts import SavedScript, Scripts, loaded_script
from mini_ecs.data.saves._view import View, only_warning
from mini_ecs.data.saves._visuals import PREFIX, VISUAL_FORMS
from mini_ecs.data.saves._writer import SaveWriter
from mini_ecs.motion import Lifetime
from mini_ecs.motion._internal import Tweens, VisualTweens
from mini_ecs.state import Root
from mini_ecs.world import Entity, Snapshot, Visual, World
from mini_ecs.world._internal import Disabled, Record, editor_of, snapshot_of

# The library adds these components itself, so a game need not list them.
_BUILT_IN = {
    "$lifetime": Lifetime,
    "$tweens": Tweens,
    "$visual_tweens": VisualTweens,
    "$disabled": Disabled,
    "$script": SavedScript,
}


class Column(NamedTuple):
    """The components of one class, and for each the index of its entity."""

    holders: list[int]
    components: list[Any]


class ComponentNames:
    """What a `SaveFormat` calls each class, and which it leaves out."""

    def __init__(
        self, listed: Mapping[str, type], skip: Collection[type], scripts: Scripts
    ) -> None:
        self.scripts = scripts
        self.listed = dict(listed)
        self.kinds: dict[str, type] = {**_BUILT_IN, **listed}
        self.skip = skip
        # A class that the game lists too is written under the game's name, and read under both.
        self._names = {kind: name for name, kind in self.kinds.items() if kind not in skip}

    def name_of(self, kind: type) -> str:
        """Return what a save calls a class, whether or not the format lists it."""
        unlisted = PREFIX + VISUAL_FORMS[kind].name if kind in VISUAL_FORMS else kind.__name__
        return self._names.get(kind, unlisted)

    def is_listed(self, kind: type) -> bool:
        """Whether the class is saved field by field."""
        return kind in self._names and kind not in VISUAL_FORMS

    def has_form(self, kind: type) -> bool:
        """Whether it is a visual that is saved in a form of its own."""
        return kind in VISUAL_FORMS and kind not in self.skip

    def is_apart(self, kind: type) -> bool:
        """Whether a save is not bound to bring its instances back as they were."""
        return not self.is_listed(kind) and (kind in self.skip or issubclass(kind, Visual))

    def roots(self, columns: Mapping[type, Column], ids: Sequence[int]) -> Iterator[Root]:
        """Yield what must load as it is, in an order that does not depend on the file's."""
        for kind in sorted(filter(self.is_listed, columns), key=self.name_of):
            holders, components = columns[kind]
            title = f"entity {{}}'s {kind.__name__}"
            yield Root(components, list(map(ids.__getitem__, holders)), title, kind)


class EntityWriter:
    """Writes the entities of a world, as they are now."""

    def __init__(self, names: ComponentNames, view: View, records: Sequence[Record]) -> None:
        """Raise `SaveError` if an entity holds a class that the format does not list."""
        self._names = names
        self._view = view
        self._records = records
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
        for kind in sorted(
            self.columns, key=lambda each: (names.has_form(each), names.name_of(each))
        ):
            if names.is_listed(kind) or names.has_form(kind):
                name, is_listed = names.name_of(kind), names.is_listed(kind)
                for index, data in zip(
                    self.columns[kind].holders, self._plain(kind, writer), strict=True
                ):
                    if is_listed or data is not None:
                        entities[index].components[name] = data
        return entities

    def _plain(self, kind: type, writer: SaveWriter) -> list[Any]:
        holders, components = self.columns[kind]
        if self._names.is_listed(kind) and writer.inline(kind, components):
            with suppress(SaveError):  # One at a time finds the entity to name.
                at_once = partial(write_all, writer, kind, components)
                if (plain := writer.labelled(kind.__name__, at_once)) is not None:
                    return cast("list[Any]", plain)
        return [
            writer.labelled(
                f"the script {each.script}"
                if kind is SavedScript
                else f"entity {self.ids[index]}'s {kind.__name__}",
                partial(self._one, index, each, writer),
            )
            for index, each in zip(holders, components, strict=True)
        ]

    def _one(self, index: int, component: object, writer: SaveWriter) -> Any:
        if type(component) not in VISUAL_FORMS:
            return writer.write(component, type(component))
        held = {type(each): each for each in self._records[index].components}
        return self._view.write(component, held, writer)


class EntityReader:
    """Reads the entities of a save.

    Attributes:
        columns: The components, once they have been read.
    """

    def __init__(self, names: ComponentNames, view: View, data: SaveData, place: Place) -> None:
        self._names = names
        self._view = view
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
                if built := read_all(kind, plain):
                    self._add(kind, holders, built)
                    continue
                for index, each in zip(holders, plain, strict=True):
                    with only_warning() if issubclass(kind, Visual) else nullcontext():
                        component = self._component(kind, each, self._place_of(index, name))
                        self._add(kind, [index], [component])

    def read_visuals(self) -> None:
        """Read the rest. A program that draws nothing has no forms for them, and needs none."""
        kinds = {PREFIX + form.name: kind for kind, form in VISUAL_FORMS.items()}
        for name, column in self._plain.items():
            kind = self._names.kinds.get(name) or kinds.get(name)
            if kind is not None and self._names.has_form(kind):
                for index, plain in zip(*column, strict=True):
                    held, place = self._held[index], self._place_of(index, name)
                    if (visual := self._view.read(kind, plain, held, place)) is not None:
                        self._give(index, visual)

    def component(self, entity: int, name: str, *, decorating: bool = True) -> object:
        """Return the component that an entity will have under a name, or None."""
        if (index := self._indexes.get(entity)) is None:
            return None
        held = self._held[index]
        extras = [extra for _, extra in self._view.rules if decorating]
        for kind in (*held, *extras):
            if name in (self._names.name_of(kind), kind.__name__):
                if kind not in held and name not in self._data.entities[index].without:
                    self._give(index, self._view.decoration(kind, held))
                return held.get(kind)
        return None

    def snapshot(self, world: World) -> Snapshot:
        """Return the world that the components make, or raise `FileError`."""
        entities: list[Any] = self._data.entities
        held: list[list[object]] = [[] for _ in entities]
        for kind, (holders, components) in self.columns.items():
            for index, component in zip(holders, components, strict=True):
                if kind is SavedScript:
                    place = self._place / f"entity {self.ids[index]}"
                    component = loaded_script(component, self._names.scripts, place)
                held[index].append(component)
        records = [
            Record(e.id, e.owner, tuple(each)) for e, each in zip(entities, held, strict=True)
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
    def _held(self) -> list[dict[type, Any]]:
        held: list[dict[type, Any]] = [{} for _ in self.ids]
        for kind, column in self.columns.items():
            for index, component in zip(*column, strict=True):
                held[index][kind] = component
        return held

    def _give(self, index: int, component: object) -> None:
        if component is not None:
            self._held[index][type(component)] = component
            self._add(type(component), [index], [component])

    def _add(self, kind: type, holders: list[int], components: list[Any]) -> None:
        column = self.columns.setdefault(kind, Column([], []))
        column.holders.extend(holders)
        column.components.extend(components)

    def _component(self, kind: type, data: object, place: Place) -> object:
        component: object = from_data(kind, data, place)
        if type(component) is not kind:
            raise place.error(f"it is a {type(component).__name__}; it should be a {kind.__name__}")
        return component

    def _place_of(self, index: int, name: str) -> Place:
        return self._place / f"entity {self.ids[index]}" / f"component {name}"
