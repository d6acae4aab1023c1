"""Packed components: classes whose fields live in columns. Declaring one needs no numpy."""

import struct
from collections.abc import Callable, Iterable
from types import SimpleNamespace
from typing import (
    TYPE_CHECKING,
    Any,
    ClassVar,
    Generic,
    Protocol,
    Self,
    TypeAlias,
    TypeVar,
    dataclass_transform,
    overload,
)

from mini_ecs._annotations import bare, class_hints
from mini_ecs.state import Stateful

if TYPE_CHECKING:
    import numpy as np
else:  # Empty classes of the same names, so that annotations resolve without loading numpy.
    _SCALARS = ("bool_", "float32", "float64", "generic", "int32", "int64", "uint8")
    np = SimpleNamespace(**{name: type(name, (), {}) for name in _SCALARS})

A = TypeVar("A")
P = TypeVar("P", bound="Packed")
Scalar = TypeVar("Scalar", bound=np.generic)

_NO_DEFAULT: Any = object()


class HasRow(Protocol):
    """What a handle needs of its entity's `Location`."""

    @property
    def table(self) -> Any: ...
    def find(self) -> int: ...


class Field(Generic[A, Scalar]):
    """A field of a packed class: a number on an instance, and a column's key on the class."""

    __slots__ = ("_code", "_default", "_index", "_name", "_owner")

    def __init__(self, owner: type, name: str, index: int, code: str, default: object) -> None:
        self._owner = owner
        self._name = name
        self._index = index
        self._code = code
        self._default = default if default is _NO_DEFAULT else self._checked(default)

    @overload
    def __get__(self, instance: None, owner: type) -> Self: ...
    @overload
    def __get__(self, instance: object, owner: type) -> A: ...
    def __get__(self, instance: Any, owner: type) -> Any:
        if instance is None:
            return self
        location = instance._location
        if location is None:
            return instance._values[self._index]
        table = location.table
        return table.cells[self][location.row if location.epoch == table.epoch else location.find()]

    def __set__(self, instance: object, value: A) -> None:
        handle: Any = instance
        location = handle._location
        if location is None:
            values = list(handle._values)
            values[self._index] = self._checked(value)
            handle._values = tuple(values)
            return
        table = location.table
        row = location.row if location.epoch == table.epoch else location.find()
        try:
            table.cells[self][row] = value
        except (TypeError, ValueError):
            self._checked(value)  # raises the clearer error
            raise

    def __repr__(self) -> str:
        return f"{self._owner.__name__}.{self._name}"

    @property
    def _required(self) -> bool:
        return self._default is _NO_DEFAULT

    def _checked(self, value: Any) -> Any:
        """`value` as the column would give it back, so that it is the same in or out of a world."""
        try:
            return struct.unpack(self._code, struct.pack(self._code, value))[0]
        except (struct.error, OverflowError, TypeError):
            kind = ValueError if hasattr(value, "__index__") else TypeError
            raise kind(f"{self} cannot hold {value!r}. Give it {_HOLDS[self._code]}.") from None


F32: TypeAlias = Field[float, np.float32]
"""A 32-bit float field."""
F64: TypeAlias = Field[float, np.float64]
"""A 64-bit float field: exactly a Python float."""
U8: TypeAlias = Field[int, np.uint8]
"""An integer field from 0 to 255."""
I32: TypeAlias = Field[int, np.int32]
"""A signed 32-bit integer field."""
I64: TypeAlias = Field[int, np.int64]
"""A signed 64-bit integer field."""
Bool: TypeAlias = Field[bool, np.bool_]
"""A true or false field."""

_ALIASES = {"F32": F32, "F64": F64, "U8": U8, "I32": I32, "I64": I64, "Bool": Bool}
# Format characters, which struct, memoryview and numpy all read alike.
_CODES: dict[object, str] = {F32: "f", F64: "d", U8: "B", I32: "i", I64: "q", Bool: "?"}
_HOLDS = {
    "f": "a float",
    "d": "a float",
    "B": "an int from 0 to 255",
    "i": "an int that fits in 32 bits",
    "q": "an int that fits in 64 bits",
    "?": "a bool",
}


def default(value: A) -> Field[A, Any]:
    """Give a packed field a default: `life: F32 = default(1.0)`."""
    # The return type is for the type checker. The class turns the value into a field.
    return value  # type: ignore[return-value]


class _Slotted(type):
    """Gives every packed class empty slots, so that setting a misspelt field is an error."""

    def __new__(cls, name: str, bases: tuple[type, ...], body: dict[str, Any]) -> "_Slotted":
        return super().__new__(cls, name, bases, {"__slots__": (), **body})


@dataclass_transform()
class Packed(Stateful, metaclass=_Slotted):
    """Base of a component whose fields live in columns, for `Query.chunks` to give as arrays.

    An instance that you make is a plain value, which the world copies in. One that the world
    gives you is a handle: it reads and writes the columns, and becomes a plain value on removal.

    Assigning a value that does not fit an integer field is refused. Arithmetic on a column is
    numpy's own, so an integer that overflows wraps round. Writing to a column notifies no observer.
    """

    __slots__ = ("_location", "_values")
    _fields: ClassVar[tuple[Field[Any, Any], ...]] = ()
    _layout: ClassVar[struct.Struct] = struct.Struct("")

    def __init_subclass__(cls) -> None:
        super().__init_subclass__()
        declared: dict[str, tuple[str, object]] = {}
        for base in reversed(cls.__mro__[1:]):
            for field in vars(base).get("_fields", ()):
                declared[field._name] = (field._code, field._default)
        for name, code in _declared_codes(cls).items():
            declared[name] = (code, vars(cls).get(name, _NO_DEFAULT))
        # Inherited fields are made anew, so that Position.x and Velocity.x name two columns.
        cls._fields = tuple(
            Field(cls, name, index, *declared[name]) for index, name in enumerate(declared)
        )
        cls._layout = struct.Struct("".join(field._code for field in cls._fields))
        cls._state_names = tuple(declared)
        cls.__match_args__ = tuple(declared)  # type: ignore[attr-defined, misc]
        for field in cls._fields:
            setattr(cls, field._name, field)

    @classmethod
    def _blank(cls) -> Self:
        return plain_value(cls, cls._layout.unpack(bytes(cls._layout.size)))

    def __init__(self, *values: object, **named: object) -> None:
        self._location: HasRow | None = None
        layout = self._layout
        if named or len(values) != len(self._fields):
            values = _bind(type(self), values, named)
        try:
            self._values: tuple[Any, ...] = layout.unpack(layout.pack(*values))
        except (struct.error, OverflowError, TypeError):
            self._values = tuple(map(Field._checked, self._fields, values))

    def __eq__(self, other: object) -> bool:
        if isinstance(other, Packed) and type(other) is type(self):
            return values_of(self) == values_of(other)
        return NotImplemented

    def __repr__(self) -> str:
        pairs = zip(self._fields, values_of(self), strict=True)
        return f"{type(self).__name__}({', '.join(f'{f._name}={v!r}' for f, v in pairs)})"

    def __reduce__(self) -> tuple[Callable[..., object], tuple[object, ...]]:
        # A copy of a handle is a plain value, not a second handle or a copy of the table.
        return plain_value, (type(self), values_of(self))


def values_of(component: Packed) -> tuple[Any, ...]:
    """The component's field values, in declared order."""
    location = component._location
    if location is None:
        return component._values
    row, cells = location.find(), location.table.cells
    return tuple([cells[field][row] for field in component._fields])


def plain_value(kind: type[P], values: Iterable[Any]) -> P:
    """An instance outside any world, from values that are known to fit."""
    component = object.__new__(kind)
    component._location = None
    component._values = tuple(values)
    return component


def handle(kind: type[P], location: HasRow) -> P:
    """An instance that reads and writes the row of `location`."""
    component = object.__new__(kind)
    component._location = location
    return component


def detach(component: Packed) -> None:
    """Turn a handle into a plain value."""
    component._values = values_of(component)
    component._location = None


def _bind(
    kind: type[Packed], values: tuple[object, ...], named: dict[str, object]
) -> tuple[object, ...]:
    rest = kind._fields[len(values) :]
    bound = (*values, *(named.pop(field._name, field._default) for field in rest))
    missing = [f._name for f, v in zip(kind._fields, bound, strict=False) if v is _NO_DEFAULT]
    if named:
        fault = f"{next(iter(named))!r} is not a field, or is given twice"
    elif missing:
        fault = f"{missing[0]!r} needs a value"
    elif len(values) > len(kind._fields):
        fault = f"{len(values)} values are too many"
    else:
        return bound
    fields = ", ".join(field._name for field in kind._fields) or "none"
    raise TypeError(f"{kind.__name__}(): {fault}. Its fields are: {fields}.")


def _declared_codes(kind: type) -> dict[str, str]:
    codes = {}
    for name, hint in class_hints(kind, inherited=False, fallbacks=_ALIASES).items():
        annotation = bare(hint)
        if annotation not in _CODES:
            raise TypeError(
                f"{kind.__name__}.{name} is annotated {annotation!r}, which cannot be packed. "
                f"Use one of {', '.join(_ALIASES)}, or move the field to an ordinary component."
            )
        if hasattr(Packed, name):
            raise TypeError(f"{kind.__name__}.{name}: Packed uses this name. Rename the field.")
        codes[name] = _CODES[annotation]
    return codes
