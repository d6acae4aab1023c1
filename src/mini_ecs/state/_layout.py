"""Taking the instances of a class apart into columns, and putting columns into instances."""

import copy
from collections import defaultdict, deque
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from enum import Enum
from functools import cached_property, lru_cache, partial
from itertools import chain, repeat
from keyword import iskeyword
from operator import countOf, is_
from types import FunctionType, SimpleNamespace
from typing import Any, Final, TypeVar

from mini_ecs.state._contents import Columns, contents_of
from mini_ecs.state._deltas import changed_rows, same_items, take
from mini_ecs.state._markers import Stateful
from mini_ecs.state._roles import (
    Role,
    coordinates,
    copies_itself,
    is_frozen,
    is_pure_python,
    role_of,
    slot_names,
)

A = TypeVar("A")
Write = tuple[Callable[..., object], Sequence[Any]]
"""A function to call with an instance, and its other arguments."""


class _Unset(Enum):
    UNSET = "unset"

    def __repr__(self) -> str:
        return "nothing"


UNSET: Final = _Unset.UNSET
"""The entry of an object that lacks an attribute which others in its column have."""

_run: Callable[[Iterable[object]], object] = partial(deque, maxlen=0)
# What `Generic` and pydantic note on an instance, which no program's course depends on; and a
# numpy generator's entropy, which is random in one that was given its state, or that has jumped.
_NOTES = ("__orig_class__", "__pydantic_fields_set__", "__seeds__")
# The columns that cannot be changed in an object that others refer to.
_SET_ONCE = ("dtype", "maxlen", "shape", "typecode")


def per_class(function: Callable[[type], A]) -> Callable[[type], A]:
    """Cache a function's answer for each class. The cache is bounded, as classes can be made."""
    return lru_cache(4096)(function)


class Layout:
    """How the instances of one class come apart: into their contents, and their attributes.

    A column has one entry for each instance. If its name is in brackets, each is a tuple of items.

    Attributes:
        role: The part that they play.
        is_leaf: Whether a walk stops at them, so that they are never copied.
        is_immutable: Whether they are values or code, which have no identity of their own.
        can_change: Whether a restore has anything to put back in them.
        is_open_value: Whether they are tuples or the like, whose attributes can change.
        frozen: Whether the class is a frozen dataclass or model.
        copies_itself: Whether a clone is made by the class's own `__deepcopy__`.
        caches: The attributes that a restore brings back, but that no checksum or save includes.
        turn: Dicts and sets are filled last, since a key's hash may depend on what it holds.
        set: Sets one attribute of an instance, and passes by its class's own `__setattr__`.
    """

    def __init__(self, kind: Any) -> None:
        self.kind = kind
        self.role: Role = role_of(kind)
        self.is_leaf = self.role in ("atom", "handle", "set-up", "refused")
        self.is_immutable = self.role in ("value", "code")
        self.contents = None if self.is_leaf else contents_of(kind)
        self.frozen = is_frozen(kind)
        self.copies_itself = not self.is_leaf and copies_itself(kind)
        members = {n: m for base in reversed(kind.__mro__) for n, m in vars(base).items()}
        self.caches = {*_NOTES, *(n for n, m in members.items() if isinstance(m, cached_property))}
        declared = kind._state_names if issubclass(kind, Stateful) else None
        factory = ("default_factory",) if issubclass(kind, defaultdict) else ()
        own = () if self.role == "code" else (*coordinates(kind), *factory, *slot_names(kind))
        self._names: tuple[str, ...] = own if declared is None else declared
        self._read = _reader(self._names)
        self._has_dict = declared is None and self.role != "code" and kind.__dictoffset__ != 0
        self._descriptors = {n for n, m in members.items() if hasattr(type(m), "__set__")}
        self._descriptors -= set(self._names)
        # A class's own `__setattr__` must not run, and without one the built-in is faster.
        guarded = kind.__setattr__ is not object.__setattr__ and not coordinates(kind)
        self.set: Callable[[Any, str, Any], None] = object.__setattr__ if guarded else setattr
        self._delete = delattr if coordinates(kind) else object.__delattr__
        self._contained = self.contents.readers if self.contents else {}
        self._refill = self.contents.refill if self.contents else None
        self.turn = issubclass(kind, dict | set)
        has_parts = bool(self._refill or self._has_dict or self._names) or self.role == "object"
        self.can_change = has_parts and not self.is_leaf
        self.is_open_value = self.role == "value" and self._has_dict and not self.frozen

    # ---- reading

    def split(self, objects: Sequence[Any]) -> Columns:
        """Return the columns of one or more instances. It runs none of the game's code."""
        try:
            columns = self._read(objects) if self._names else {}
        except AttributeError:
            columns = {n: tuple(getattr(each, n, UNSET) for each in objects) for n in self._names}
        if self.contents:
            attributes, columns = columns, {}
            for name, read in self._contained.items():
                columns[name] = tuple(map(read, objects))
            columns |= attributes
        if self._has_dict:
            columns |= _dict_columns(objects)
        return columns

    def steps(self, owner: Any, columns: Columns, row: int, name: str) -> list[str]:
        """Return the step that reaches each thing in one entry, such as `.x`, `[2]` or `['a']`."""
        if not name.startswith("["):
            return [f".{name}"]
        length = len(columns[name][row])
        if name == "[variable]":
            return [""] * length
        if name == "[closure]" and isinstance(owner, FunctionType):
            return [f".{variable}" for variable in owner.__code__.co_freevars]
        if name == "[]" and "[keys]" in columns:
            return [f"[{_key_text(key, n)}]" for n, key in enumerate(columns["[keys]"][row])]
        if name == "[]" and isinstance(owner, tuple) and hasattr(owner, "_fields"):
            return [f".{field}" for field in owner._fields]
        prefix = "" if name == "[]" else f".{name[1:-1]}"
        return [f"{prefix}[{index}]" for index in range(length)]

    # ---- making

    def blanks(self, originals: Sequence[Any]) -> list[Any]:
        """Return an instance to `fill` for each mutable original, whatever its class."""
        return list(map(self.blank, originals))

    @cached_property
    def blank(self) -> Callable[[Any], Any]:
        """The function that does that for one."""
        kind = self.kind
        if self.contents and self.contents.blank:
            return partial(self.contents.blank, kind)
        if coordinates(kind):
            return copy.copy
        if issubclass(kind, Stateful):
            return lambda _: kind._blank()
        new = (
            object.__new__ if is_pure_python(kind) and kind is not SimpleNamespace else kind.__new__
        )
        return lambda _: new(kind)

    def make(self, original: Any, columns: Columns) -> Any:
        """Return an immutable instance like `original`, from columns of one row."""
        if self.contents and self.contents.make:
            entries = (columns[name][0] for name in self.contents.readers)
            result = self.contents.make(self.kind, original, *entries)
        else:
            result = self.blank(original)
        for put, arguments in self._attribute_writes(columns):
            put(result, *arguments)
        return result

    # ---- writing

    def fill(self, blanks: Sequence[Any], columns: Columns) -> None:
        """Give new instances these columns."""
        for name, column in columns.items():
            if name not in self._contained:
                self._put(blanks, name, column, None)
        if self._refill:
            _run(map(self._refill, blanks, *(columns[name] for name in self._contained)))

    def writes(self, columns: Columns) -> list[Write]:
        """Return the calls that give one new instance these columns of one row."""
        writes = self._attribute_writes(columns)
        if self._refill:
            writes.append((self._refill, [columns[name][0] for name in self._contained]))
        return writes

    def put_back(self, objects: Sequence[Any], columns: Columns) -> None:
        """Make instances hold these columns and no other attribute, touching only what differs."""
        if countOf(map(type, objects), self.kind) != len(objects):  # a state machine's trick
            _run(map(object.__setattr__, objects, repeat("__class__"), repeat(self.kind)))
        now, readers = self.split(objects), self._contained
        for name in [*columns, *(name for name in now if name not in columns)]:
            if name not in readers:
                self._put(objects, name, columns.get(name) or [UNSET] * len(objects), now.get(name))
        if self._refill:
            names = (n for n in readers if n[0] != "[" or not same_items(columns[n], now[n]))
            rows = sorted({row for n in names for row in changed_rows(columns[n], now[n])})
            entries = (take(columns[name], rows) for name in readers)
            _run(map(self._refill, take(objects, rows), *entries))

    def _attribute_writes(self, columns: Columns) -> list[Write]:
        return [
            (_set_in_dict if name in self._descriptors else self.set, (name, value))
            for name, (value,) in columns.items()
            if value is not UNSET and name not in self._contained
        ]

    def _put(
        self, objects: Sequence[Any], name: str, column: Sequence[Any], now: Sequence[Any] | None
    ) -> None:
        if now is not None and all(map(is_, column, now)):
            return
        put = _set_in_dict if name in self._descriptors else self.set
        if not any(map(is_, column, repeat(UNSET))):
            _run(map(put, objects, repeat(name), column))
            return
        for each, value, present in zip(objects, column, now or repeat(UNSET), strict=False):
            if value is not UNSET:
                put(each, name, value)
            elif present is not UNSET:
                with suppress(AttributeError):  # two entities may share the object
                    self._delete(each, name)


layout: Callable[[type], Layout] = per_class(Layout)
"""Return how the instances of a class come apart."""


def parts(value: object) -> dict[str, object]:
    """Return what one value holds, each part under the step that reaches it."""
    found = layout(type(value))
    columns = {} if found.is_leaf else found.split([value])
    return {
        step: part
        for name, (entry,) in columns.items()
        if name != "[keys]" and name not in found.caches
        for step, part in zip(
            found.steps(value, columns, 0, name), entry if name[0] == "[" else [entry], strict=True
        )
        if part is not UNSET
    }


def is_constant(value: object) -> bool:
    """Whether a walk finds no object in a value: it is a leaf, or a plain tuple of leaves."""
    if type(value) is not tuple:
        return layout(type(value)).is_leaf
    return all(layout(kind).is_leaf for kind in set(map(type, value)))


def fits(one: object, other: object) -> bool:
    """Whether one object can be given the contents of another: an array, only at its own size."""
    if type(one) is not type(other):
        return False
    contents = layout(type(one)).contents
    readers = contents.readers.items() if contents else ()
    return all(read(one) == read(other) for name, read in readers if name in _SET_ONCE)


def attributes(thing: object) -> dict[str, Any]:
    """Return the slots and attributes that are set on any instance."""
    slots = {name: getattr(thing, name) for name in _slots(type(thing)) if hasattr(thing, name)}
    return slots | getattr(thing, "__dict__", {})


_slots = per_class(slot_names)


@lru_cache(4096)
def _reader(names: tuple[str, ...]) -> Callable[[Sequence[Any]], Columns]:
    """Return what reads attributes of many objects, twice as fast as `attrgetter` does."""
    cells = {n: f"each.{n}" if _is_plain_name(n) else f"getattr(each, {n!r})" for n in names}
    of_one = ", ".join(f"{name!r}: ({cell},)" for name, cell in cells.items())
    of_many = ", ".join(f"{n!r}: tuple([{c} for each in objects])" for n, c in cells.items())
    space: dict[str, Any] = {}
    exec(
        f"""def read(objects):
    if len(objects) == 1:
        (each,) = objects
        return {{{of_one}}}
    return {{{of_many}}}""",
        space,
    )
    read: Callable[[Sequence[Any]], Columns] = space["read"]
    return read


def _is_plain_name(name: str) -> bool:
    return name.isascii() and name.isidentifier() and not iskeyword(name)


def _dict_columns(objects: Sequence[Any]) -> Columns:
    if len(objects) == 1:
        return {name: (value,) for name, value in objects[0].__dict__.items()}
    dicts = [each.__dict__ for each in objects]
    if sum(map(len, dicts)) == len(dicts) * len(dicts[0]):
        try:
            return {name: tuple([each[name] for each in dicts]) for name in dicts[0]}
        except KeyError:
            pass
    names = dict.fromkeys(chain.from_iterable(dicts))
    return {name: tuple(map(dict.get, dicts, repeat(name), repeat(UNSET))) for name in names}


def _set_in_dict(target: object, name: str, value: object) -> None:
    vars(target)[name] = value  # and not through the property of the same name


def _key_text(key: object, index: int) -> str:
    is_plain = layout(type(key)).role == "atom" or type(key) is tuple
    return repr(key) if is_plain else f"#{index}"
