"""Writing the values of a save. What is shared or has a place is written once, in `objects`."""

from collections import Counter, deque
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from types import CellType, FunctionType, MethodType, NoneType
from typing import Any, Final

from mini_ecs._files import (
    REFERENCE,
    UnwritableError,
    Writer,
    expected,
    form_of,
    is_table,
    required_names,
)
from mini_ecs.data.saves._classes import SaveListing, games_method
from mini_ecs.data.saves._errors import unsavable
from mini_ecs.data.saves._schema import ObjectTable
from mini_ecs.data.saves._set_up import GameSetUp, is_tuning
from mini_ecs.data.saves._visuals import IMAGE_FORMS
from mini_ecs.state import Fingerprint, Root, classes_in, flat, is_local, layout, parts

# A deeper value goes into `objects`, so that a long chain stays within every reader's limits.
_DEEPEST: Final = 16
# An immutable value of this many atoms or fewer is written wherever it is held.
_FEW: Final = 16
_ARGUMENTS: Final = ".args[", ".defaults[", "["  # how the steps to those start


class SaveWriter(Writer):
    """Writes values, and gathers the objects that they refer to.

    Args:
        set_up: The game.
        walk: A walk of all that is to be written.
        roots: Where that began.

    Attributes:
        objects: The file's table of objects.
        placed: The objects that have been written with their places.
        elsewhere: By id, what stands for the objects whose contents another part of the file has.
    """

    listing: SaveListing

    def __init__(self, set_up: GameSetUp, walk: Fingerprint, roots: Iterable[Root]) -> None:
        super().__init__(SaveListing(set_up))
        self.objects: list[ObjectTable] = []
        self.placed: list[object] = []
        self.elsewhere: dict[int, ObjectTable] = {}
        self.set_up = set_up
        columns = [*(root.values for root in roots), *_columns(walk)]
        self._cached = set()  # Any other is worked out again after a load.
        for value, inside in _caches(walk):
            self._cached.add(id(value))
            columns += inside
        self._shared = _met_twice(columns)
        self._numbers: dict[int, int] = {}
        self._values: list[object] = []  # kept alive, so that no id is used again
        self._hints: list[Any] = []
        self._waiting: list[tuple[object, str]] = []
        self._entered: dict[int, object] = {}
        self._label = ""
        self._depth = 0

    @contextmanager
    def labelled(self, label: str) -> Iterator[None]:
        """After the block, write all that it referred to. A `SaveError` names the label."""
        self._label = label
        try:
            yield
            while self._waiting:
                value, self._label = self._waiting.pop()
                self._fill(value)
        except UnwritableError as error:
            raise unsavable(self._label, error.path, str(error)) from None

    def write(self, value: object, hint: Any) -> Any:
        if layout(type(value)).role == "atom":
            return super().write(value, hint)
        if self._is_referred_to(value):
            return self._refer(value, hint)
        self._depth += 1
        try:
            return super().write(value, hint)
        finally:
            self._depth -= 1

    def inline(self, kind: type, values: Collection[object]) -> bool:
        """Whether none of these instances of a class is to be referred to."""
        ids = set(map(id, values))
        return ids.isdisjoint(self._shared) and ids.isdisjoint(self.set_up.ids(kind))

    def keeps(self, owner: object, name: str, value: object) -> bool:
        if name in layout(type(owner)).caches:
            return id(value) in self._cached
        is_filled_in_place = _is_mutable(owner) or id(owner) in self.elsewhere
        start = self.set_up.entries(owner) if is_filled_in_place else None
        if start is not None and start.get(name, start) is value:
            return self._differs_between_runs(owner, name, value)
        if self._has_form(value) or self.set_up.place_of(value) is not None:
            return True
        # The read-back tells whether the set-up, or the constructor, gives it one like this.
        if start is None:
            return is_table(type(owner)) and name in required_names(type(owner))
        return not _is_replaceable(value)

    def enter(self, value: object) -> None:
        """Write the objects of the start that are inside a function or the like."""
        found = layout(type(value))
        if found.is_leaf or found.role == "fixture" or id(value) in self._entered:
            return
        self._entered[id(value)] = value
        if id(value) in self.set_up.changed or self._is_worth_a_place(value):
            self.objects[self._refer(value, Any)[REFERENCE]]["loose"] = True
        else:
            for part in parts(value).values():
                self.enter(part)

    def _is_worth_a_place(self, value: Any) -> bool:
        if isinstance(value, CellType):
            return any(map(self._is_known_apart_from_its_holder, parts(value).values()))
        if layout(type(value)).role == "code":
            return bool(self._arguments_of(value))
        is_empty = type(value) is dict and not value  # as every function's attributes are
        return self.set_up.entries(value) is not None and not is_empty and _is_mutable(value)

    def _arguments_of(self, value: object) -> dict[str, object]:
        """Return the data that a partial or a local function of the start was made with."""
        is_code = isinstance(value, FunctionType) and not is_local(value)
        if is_code or self.set_up.entries(value) is None:
            return {}
        given = (pair for pair in parts(value).items() if pair[0].startswith(_ARGUMENTS))
        return {step: each for step, each in given if self._is_known_apart_from_its_holder(each)}

    def _differs_between_runs(self, owner: object, name: str, value: object) -> bool:
        """Whether to write an attribute that still holds what it did as the loop started."""
        if id(value) in self.elsewhere:
            return True
        if not self._is_known_apart_from_its_holder(value):
            self.enter(value)
            return False
        return not (is_tuning(owner, name) and self.set_up.is_as_set_up(value))

    def _is_known_apart_from_its_holder(self, value: object) -> bool:
        is_data = self._has_form(value) and type(value) not in IMAGE_FORMS
        return is_data or self.set_up.outer_place(value) is not None

    def _has_form(self, value: object) -> bool:
        if isinstance(value, MethodType):
            owner = value.__self__
            return (
                self._has_form(owner)
                and games_method(owner, getattr(value, "__name__", "")) == value
            )
        return layout(type(value)).role in ("atom", "value", "object") or type(value) in IMAGE_FORMS

    def _is_referred_to(self, value: object) -> bool:
        found = layout(type(value))
        if found.role not in ("value", "object") or id(value) in self.elsewhere:
            return True
        if self._depth >= _DEEPEST or id(value) in self._numbers:
            return True
        if id(value) in self._shared and (found.role == "object" or not _is_small(value)):
            return True
        return id(value) in self.set_up.ids(type(value)) and self._place_of(value) is not None

    def _place_of(self, value: object) -> str | None:
        """An immutable value that a system started with counts by what it holds."""
        if type(value) in (tuple, frozenset):  # Python shares equal ones at will.
            return None
        found = layout(type(value))
        is_record = found.is_open_value or (found.role == "value" and is_table(type(value)))
        return self.set_up.outer_place(value) if is_record else self.set_up.place_of(value)

    def _refer(self, value: object, hint: Any) -> dict[str, int]:
        if not (self._has_form(value) or id(value) in self.elsewhere or self._place_of(value)):
            raise _not_set_up(value)
        number = self._numbers.setdefault(id(value), len(self.objects))
        if number == len(self.objects):
            self.objects.append({})
            self._hints.append(hint)
            self._values.append(value)
            self._waiting.append((value, self._label))
        elif self._hints[number] is not Any and _meaning(self._hints[number]) != _meaning(hint):
            self._hints[number] = Any  # so that it reads the same from whichever holds it
            self._waiting.append((value, self._label))
        return {REFERENCE: number}

    def _fill(self, value: Any) -> None:
        number, set_up = self._numbers[id(value)], self.set_up
        entry = self.objects[number]
        if id(value) in self.elsewhere:
            entry.update(self.elsewhere[id(value)])
            return
        if (place := self._place_of(value)) is not None:
            entry["at"] = place
            if (own := set_up.state.path_of(value)) and own != place:
                entry["or_at"] = own
            if set_up.is_static(value):
                entry["tuning"] = True
            if isinstance(value, FunctionType):
                entry["named"] = value.__qualname__
            self.placed.append(value)
            self._label = place
        try:
            entry.update(self._contents(value, self._hints[number]))
        except UnwritableError:
            is_late = any(value is each for each in set_up.late_variables)
            has_changed = id(value) in set_up.changed and not is_late
            if place is None or set_up.at(entry.get("or_at", place)) is not value or has_changed:
                raise
            for part in parts(value).values():
                self.enter(part)

    def _contents(self, value: Any, hint: Any) -> ObjectTable:
        if type(value) in IMAGE_FORMS:
            return {"image": IMAGE_FORMS[type(value)].save(value)}
        if isinstance(value, MethodType) and self._has_form(value):
            return {"method": value.__name__, "value": self.write(value.__self__, Any)}
        if isinstance(value, CellType):
            return {"variable": [self.write(each, Any) for each in parts(value).values()]}
        if layout(type(value)).role == "fixture" and self.set_up.state.path_of(value):
            return {}  # The loop's part of the file has what waits in it.
        if layout(type(value)).role == "code" and (arguments := self._arguments_of(value)):
            for step, part in parts(value).items():
                if step not in arguments:
                    self.enter(part)
            return {"arguments": self.fields(arguments, {})}
        if not self._has_form(value):
            raise _not_set_up(value)
        return {"value": super().write(value, hint)}


def _columns(walk: Fingerprint) -> list[Sequence[object]]:
    return [flat(name, each) for group in walk.groups for name, each in group.columns.items()]


def _caches(walk: Fingerprint) -> Iterator[tuple[object, list[Sequence[object]]]]:
    """Yield each value of a `cached_property` that is plain data, with the columns in it."""
    for group in walk.groups:
        for name in (each for each in group.layout.caches if not each.startswith("__")):
            for value in (vars(each)[name] for each in group.objects if name in vars(each)):
                inside = Fingerprint(None)
                inside.digest([Root([value])])
                columns = [[value], *_columns(inside)]
                if all(_is_data(kind) for each in columns for kind in classes_in(each)):
                    yield value, columns


def _is_data(kind: type) -> bool:
    is_container = issubclass(kind, dict | list | tuple | set | frozenset | deque)
    has_form = is_container or is_table(kind) or form_of(kind) is not None
    return layout(kind).role == "atom" or (has_form and not layout(kind).is_leaf)


def _met_twice(columns: Iterable[Sequence[object]]) -> set[int]:
    """Return the ids of the values, other than atoms, that are in several places."""
    met: list[int] = []
    for values in columns:
        if not all(layout(kind).is_leaf for kind in classes_in(values)):
            met += map(id, values)
    if len(set(met)) == len(met):
        return set()
    return {key for key, count in Counter(met).items() if count > 1}


def _not_set_up(value: object) -> UnwritableError:
    kind = "function" if layout(type(value)).role == "code" else type(value).__name__
    return UnwritableError(f"it holds a {kind} that the game was not set up with")


def _meaning(hint: Any) -> Mapping[type, Any]:
    return {kind: each for kind, each in expected(hint).members.items() if kind is not NoneType}


def _is_mutable(value: object) -> bool:
    return layout(type(value)).role == "object"


def _is_small(value: object) -> bool:
    held = parts(value).values()
    return len(held) <= _FEW and all(layout(type(each)).role == "atom" for each in held)


def _is_replaceable(value: object) -> bool:
    """Whether another like it would do, as another sound would but another query would not."""
    role, module = layout(type(value)).role, type(value).__module__
    return role == "set-up" or (role == "handle" and "pygame" in module.split("."))
