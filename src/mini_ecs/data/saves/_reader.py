"""Reading the values of a save. It changes none of the game's objects, but lists their contents."""

from collections import deque
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from functools import partial
from types import CellType, FunctionType
from typing import Any, Final

from mini_ecs._files import (
    ATTRIBUTES,
    REFERENCE,
    Place,
    attribute_names,
    class_and_form,
    concrete_class,
    form_of,
    is_table,
    read,
    read_attributes,
    read_fields,
    reading_at,
    show,
)
from mini_ecs.data.saves._classes import SaveListing, games_method
from mini_ecs.data.saves._data import ParsedSave
from mini_ecs.data.saves._paths import has_index
from mini_ecs.data.saves._schema import ObjectTable
from mini_ecs.data.saves._set_up import GameSetUp
from mini_ecs.data.saves._systems import entries_of
from mini_ecs.data.saves._visuals import IMAGE_FORMS
from mini_ecs.state import Copier, Image, Root, Stateful, Table, Walk, difference, fits, layout

# Objects that are reached through more references than this are filled in later.
_DEEPEST: Final = 4


class SaveReader(SaveListing):
    """Follows the references of one save.

    Args:
        set_up: The game.
        save: The save, after any migrations.
        stand_ins: For a trial, what pairs the game's objects with copies to use in their place.

    Attributes:
        given: Each of the game's own objects, with what it is to hold.
        renamed: Turns the path of a place as the save has it into the one that it has today.
        component: Finds a component that is not part of the state, once the entities are read.
    """

    def __init__(self, set_up: GameSetUp, save: ParsedSave, stand_ins: Copier | None) -> None:
        super().__init__(set_up, exact=save.format_version >= 3)
        self._objects = save.data.objects
        self._stand_ins = stand_ins
        self.given: list[tuple[object, dict[str, object]]] = []
        self.renamed: Callable[[str], str] = str
        self.component: Callable[[int, str], object] | None = None
        self._values: dict[int, object] = {}
        self._open: list[int] = []
        self._waiting: list[tuple[int, Any, object]] = []
        self._blanks = 0  # how many objects have been handed out before they were read
        self._made: list[Table] = []
        self._taken: set[int] = set()
        self._lent = Walk(None)  # the game's own objects, as they were before it handed them out
        for cell in set_up.late_variables:  # Unless the save has one, it stays as it is.
            self.give(self.stand_in(cell), entries_of(cell))

    def referred_to(self, data: dict[str, Any], hint: Any) -> object:
        if not self.exact or data.keys() != {REFERENCE}:
            return data
        number = data[REFERENCE]
        if type(number) is not int or not 0 <= number < len(self._objects):
            raise ValueError("the file has no such object; restore it from a backup")
        if number not in self._values:
            self._values[number] = self._object(number, hint)
        return self._values[number]

    def _own(self, entry: ObjectTable, kind: type = object) -> tuple[Any, bool]:
        """Return the game's object in an entry's place, or None, and if it is surely the same."""
        for key in ("at", "or_at"):
            path = self.renamed(str(entry.get(key, "")))
            if path and (own := self.set_up.at(path, kind)) is not None:
                if isinstance(own, FunctionType) and "named" in entry:
                    own = self.set_up.function_named(entry["named"], own)
                is_certain = not has_index(path) or path in self.set_up.state.by_path
                return self.stand_in(own), is_certain
        return None, False

    def stand_in(self, own: object) -> object:
        """Return what takes the place of one of the game's objects: itself, but in a trial."""
        if self._stand_ins is not None:
            return self._stand_ins.values([own])[0]
        self._lent.run([Root([own])])
        return own

    @contextmanager
    def leaving_no_trace(self) -> Iterator[None]:
        """Undo what constructors do to the game's objects, as by drawing a random number."""
        try:
            yield
        finally:
            Image.of(self._lent.groups).restore()

    def give(self, target: object, entries: Mapping[str, object]) -> None:
        """Note what one of the game's objects is to hold. The rest of it is as at the start."""
        start = self.set_up.entries(target)  # None for a stand-in, which is as at the start
        self.given.append((target, {**(start or entries_of(target)), **entries}))

    def tables(self) -> list[Table]:
        """Return what gives the game's own objects their contents."""
        return [Table.of(target, entries) for target, entries in self.given]

    def finish(self, place: Place) -> None:
        """Read what was left for later, and what only the game's own objects hold."""
        self._catch_up(place)
        for number, entry in enumerate(self._objects):
            is_unread = entry.get("loose") and number not in self._values
            if is_unread and self._own(entry)[0] is not None:
                with reading_at(place / entry.get("at", ""), entry):
                    self.referred_to({REFERENCE: number}, Any)
                self._catch_up(place)
        Image(self._made).restore()  # A constructor may have changed an object that it was given.

    def _catch_up(self, place: Place) -> None:
        while self._waiting:
            number, hint, target = self._waiting.pop()
            entry = self._objects[number]
            with reading_at(place / entry.get("at", f"object {number}"), entry.get("value")):
                if id(target) in self._taken:
                    self.give(target, self._entries(entry, hint, target))
                else:
                    self._made.append(Table.of(target, entries_of(read(hint, entry["value"]))))

    def _object(self, number: int, hint: Any) -> object:
        entry = self._objects[number]
        if "entity" in entry:
            if self.component is None:
                raise ValueError("it holds a component that is not saved; hold its entity instead")
            return self.component(entry["entity"], entry.get("component", ""))
        if "method" in entry:
            return method_of(read(Any, entry.get("value")), entry["method"])
        if isinstance(entry.get("value"), dict) and REFERENCE in entry["value"]:
            raise ValueError("its object is only a reference; restore the file from a backup")
        if "value" in entry:
            return self._value(
                number, hint, concrete_class(class_and_form(hint, entry["value"])[0])
            )
        found, _ = self._own(entry)
        if "image" in entry:
            return next((form.load(entry["image"], found) for form in IMAGE_FORMS.values()), None)
        if found is None and self.set_up.is_complete:
            raise ValueError(f"the game is no longer set up with {show(entry.get('at'))}")
        has_variable = "variable" in entry and isinstance(found, CellType)
        if has_variable or ("arguments" in entry and isinstance(found, partial | FunctionType)):
            self._take(number, hint, found)
        return found

    def _value(self, number: int, hint: Any, kind: type) -> object:
        entry, found = self._objects[number], layout(kind)
        own, is_certain = self._own(entry, kind)
        if type(own) is not kind or id(own) in self._taken:
            own = None
        elif entry.get("tuning"):
            return own
        # An array or a deque may have another size by now.
        is_read_first = form_of(kind) is not None or issubclass(kind, deque)
        if found.role == "object" and not is_read_first:
            if own is not None and is_certain:
                return self._take(number, hint, own)
            # Only reading it can tell whether it is `own`, so that is worth going deeper for.
            if number in self._open or len(self._open) >= _DEEPEST * (1 if own is None else 4):
                return self._blank(number, hint, kind)
        blanks = self._blanks
        self._open.append(number)
        try:
            value = read(hint, entry["value"])
        finally:
            self._open.pop()
        if is_read_first and fits(own, value):
            self._taken.add(id(own))
            self.give(own, entries_of(value))
            return own
        is_whole = blanks == self._blanks
        is_constant = is_certain and not is_read_first  # so it takes the new code's value
        if own is not None and (
            is_constant or (is_whole and not difference(own, value, exact=True))
        ):
            return own
        target = self._values.get(number, value)  # a blank, if it holds itself
        if found.role == "object":
            self._made.append(Table.of(target, entries_of(value)))
        return target

    def _blank(self, number: int, hint: Any, kind: type) -> object:
        self._blanks += 1
        blank = layout(kind).blanks([None])[0]
        if number not in self._open:
            self._waiting.append((number, hint, blank))
        return blank

    def _take(self, number: int, hint: Any, target: object) -> object:
        self._taken.add(id(target))
        self._waiting.append((number, hint, target))
        return target

    def _entries(self, entry: ObjectTable, hint: Any, target: object) -> dict[str, object]:
        """Return what the save has for one of the game's objects, without making another."""
        kind, data = type(target), entry.get("value")
        if layout(kind).role == "code":
            return _arguments(target, entry["arguments"])
        if kind is CellType:
            return {"[variable]": tuple(read(Any, each) for each in entry["variable"][:1])}
        rest = data.get(ATTRIBUTES, {}) if isinstance(data, dict) else {}
        if not is_table(kind) or issubclass(kind, Stateful):  # Its setters check what they get.
            entries = entries_of(read(hint, data))
            if entries.get("default_factory") is None and "default_factory" not in rest:
                entries.pop("default_factory", None)
            return entries
        fields, names = read_fields(*class_and_form(hint, data)), attribute_names(kind)
        held = entries_of(target).keys()
        saved = {names[key]: each for key, each in fields.items() if names[key] in held}
        return saved | read_attributes(kind, rest)


def method_of(owner: object, name: str) -> object:
    """Return a method that the game has written, or raise `ValueError`."""
    if (method := games_method(owner, name)) is None:
        raise ValueError(f"a {type(owner).__name__} has no method {show(name)}")
    return method


def _arguments(function: object, saved: Mapping[str, Any]) -> dict[str, object]:
    """Return the arguments of a partial, or a function's defaults, with those that were saved."""
    found = layout(type(function))
    columns = found.split([function])
    return {
        name: tuple(
            read(Any, saved[step]) if step in saved else each
            for step, each in zip(found.steps(function, columns, 0, name), items, strict=True)
        )
        for name, (items,) in columns.items()
        if name in ("[args]", "[defaults]", "[]")
    }
