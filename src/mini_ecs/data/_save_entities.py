"""A world's entities to and from the plain data of a save, one component class at a time."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import Any, NamedTuple, cast

from mini_ecs._files import (
    UNWRITABLE,
    FileError,
    Listing,
    Place,
    all_from_data,
    all_to_data,
    find_kind,
    first_difference,
    from_data,
    to_data,
    using_classes,
    why_unwritable,
    with_subclasses,
)
from mini_ecs.data._save_data import SaveData, SavedEntity, damaged
from mini_ecs.data._save_errors import SaveError
from mini_ecs.data._visuals import PREFIX, visual_forms
from mini_ecs.motion import Lifetime
from mini_ecs.motion._internal import Tweens, VisualTweens
from mini_ecs.world import Entity, Snapshot, Visual
from mini_ecs.world._internal import Record, snapshot_of

# The library adds these components itself, so a game need not list them.
_BUILT_IN = {"$lifetime": Lifetime, "$tweens": Tweens, "$visual_tweens": VisualTweens}

Rules = Sequence[tuple[type, type]]  # each decoration's class, and its extra


class Column(NamedTuple):
    """The components of one class, and for each the index of its entity."""

    holders: list[int]
    components: list[Any]


class EntityCodec:
    """Writes and reads the classes that a `SaveFormat` lists."""

    def __init__(self, kinds: Mapping[str, type], skip: Collection[type]) -> None:
        self.kinds: dict[str, type] = {**_BUILT_IN, **kinds}
        # A class that the game lists too is written under the game's name, and read under both.
        self._names = {kind: name for name, kind in self.kinds.items() if kind not in skip}
        self._listed = dict(kinds)
        self._skip = skip

    def columns(self, records: Sequence[Record]) -> dict[str, Column]:
        """Return the components to save, by name, or raise `SaveError` for an unlisted class."""
        found: dict[type, Column] = defaultdict(lambda: Column([], []))
        for index, record in enumerate(records):
            for component in record.components:
                holders, components = found[type(component)]
                holders.append(index)
                components.append(component)
        named = {}
        for kind, column in found.items():
            if (name := self._saved_name(kind)) is not None:
                named[name] = column
            elif not self.leaves_out(kind):
                raise SaveError(
                    f"save: entity {records[column.holders[0]].entity} holds a {kind.__name__}, "
                    "which the SaveFormat does not list. Give it a name in `components`. If it is "
                    "only for show, derive it from Visual or put it in `skip`."
                )
        return dict(sorted(named.items()))

    def write(
        self, records: Sequence[Record], columns: Mapping[str, Column], rules: Rules
    ) -> list[SavedEntity]:
        """Return the entities as plain data, or raise `SaveError`."""
        entities = [SavedEntity(entity, owner, {}) for entity, owner, _ in records]
        held = [set(map(type, record.components)) for record in records] if rules else []
        for kind, extra in rules:
            for entity, kinds in zip(entities, held, strict=True):
                if kind in kinds and extra not in kinds:
                    entity.without += (self.name_of(extra),)
        for name, (holders, components) in columns.items():
            form = visual_forms().get(type(components[0]))
            plain = (
                self._plain(records, columns[name]) if form is None else map(form.save, components)
            )
            for index, data in zip(holders, plain, strict=True):
                if data is not None or form is None:
                    entities[index].components[name] = data
        return entities

    def read(self, entities: Sequence[SavedEntity], place: Place) -> dict[str, Column]:
        """Return the entities' components, by name, or raise `FileError`."""
        found: dict[str, Column] = {}
        for index, entity in enumerate(entities):
            for name, data in entity.components.items():
                if name not in found:
                    if not name.startswith(PREFIX):
                        find_kind(name, self._listed, place / f"entity {entity.id}")
                    found[name] = Column([], [])
                holders, plain = found[name]
                holders.append(index)
                plain.append(data)
        kinds = {form.name: kind for kind, form in visual_forms().items()} | self.kinds
        columns = {}
        for name, (holders, plain) in found.items():
            # A program that draws nothing has not registered the visuals, and needs none.
            if name in kinds and kinds[name] not in self._skip:
                places = (place / f"entity {entities[i].id}" / f"component {name}" for i in holders)
                columns[name] = Column(holders, self._built(kinds[name], plain, places))
        return columns

    def require_same(
        self, records: Sequence[Record], saved: Mapping[str, Column], loaded: Mapping[str, Column]
    ) -> None:
        """Raise `SaveError` if a component would load as anything but what was saved."""
        for name, (holders, components) in saved.items():
            kind = type(components[0])
            if kind not in visual_forms() and (
                found := first_difference(components, loaded[name].components)
            ):
                index, (field, was, now) = found
                entity = records[holders[index]].entity
                raise _unsavable(entity, kind.__name__ + field, f"{was} would load as {now}")

    def snapshot(
        self, data: SaveData, columns: Mapping[str, Column], rules: Rules, place: Place
    ) -> Snapshot:
        """Return the world that these components make, or raise `FileError`."""
        held: list[list[object]] = [[] for _ in data.entities]
        for holders, components in columns.values():
            for index, component in zip(holders, components, strict=True):
                held[index].append(component)
        pairs = zip(data.entities, held, strict=True)
        records = [
            Record(cast("Any", e.id), cast("Any", e.owner), tuple(each)) for e, each in pairs
        ]
        extras = {self.name_of(extra): extra for _, extra in rules}
        removed = [
            (Entity(e.id), extras[n]) for e in data.entities for n in e.without if n in extras
        ]
        try:
            return snapshot_of(data.last_id, records, removed)
        except ValueError as error:
            raise damaged(place.path, error) from None

    def name_of(self, kind: type) -> str:
        """Return what a save calls a class, whether or not the format lists it."""
        return self._names.get(kind, kind.__name__)

    def class_named(self, name: str) -> type | None:
        """Undo `name_of`, for a class that an entity can hold after a load."""
        if name in self.kinds:
            return self.kinds[name]
        return next(iter(with_subclasses([*self._skip, Visual]).get(name, ())), None)

    def leaves_out(self, kind: type) -> bool:
        """Tell whether a save omits every component of this class."""
        return self._saved_name(kind) is None and (kind in self._skip or issubclass(kind, Visual))

    def _saved_name(self, kind: type) -> str | None:
        if kind in self._names:
            return self._names[kind]
        return (
            visual_forms()[kind].name if kind in visual_forms() and kind not in self._skip else None
        )

    def _plain(self, records: Sequence[Record], column: Column) -> Sequence[Any]:
        kind = type(column.components[0])
        with using_classes(self.kinds) as listing:
            try:
                plain = all_to_data(kind, column.components)
                if not listing.missing:
                    return plain
            except UNWRITABLE:
                pass
            # One at a time, to find the entity to name.
            pairs = zip(column.holders, column.components, strict=True)
            return [_written(records[index].entity, each, listing) for index, each in pairs]

    def _built(self, kind: type, plain: list[Any], places: Iterable[Place]) -> list[object]:
        pairs = zip(plain, places, strict=True)
        with using_classes(self.kinds):
            built = None if kind in visual_forms() else all_from_data(kind, plain)
            return built or [read_component(kind, *pair) for pair in pairs]


def _written(entity: Entity, component: object, listing: Listing) -> object:
    listing.missing.clear()
    try:
        data = to_data(component)
    except UNWRITABLE as error:
        if not listing.missing:
            field, reason = why_unwritable(component)
            raise _unsavable(entity, type(component).__name__ + field, reason) from error
    if listing.missing:
        raise SaveError(
            f"save: {type(component).__name__} of entity {entity} holds a "
            f"{listing.missing[0].__name__} in a field that is annotated with another class. "
            "Give it a name in `components`, or add it to the field's annotation."
        )
    return data


def read_component(kind: type, data: object, place: Place) -> object:
    """Build a component from plain data, or raise `FileError`."""
    if kind not in visual_forms():
        return from_data(kind, data, place)
    try:
        return visual_forms()[kind].load(data)
    except ValueError as error:
        raise place.error(str(error)) from None
    except FileError as error:
        raise (place / error.place).error(error.problem) from None


def _unsavable(entity: Entity, name: str, reason: str) -> SaveError:
    return SaveError(
        f"save: {name} of entity {entity} cannot be saved: {reason}. Make it an annotated field "
        "of a type that can be, or put its class in `skip`."
    )
