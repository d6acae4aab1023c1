"""The plain forms of values that pydantic lacks. Other libraries' types are known by name alone."""

import base64
import enum
import operator
import re
import struct
from dataclasses import dataclass
from functools import reduce
from typing import Any, Protocol

from mini_ecs._file_errors import suggest
from mini_ecs.state import per_class

_NAME = re.compile(r"[^,|\s]+")


class Form(Protocol):
    """How one type is written in a file. `read` raises `ValueError` for anything else."""

    def read(self, kind: Any, data: Any) -> object: ...
    def write(self, value: Any) -> object: ...


@dataclass(frozen=True, slots=True)
class _Numbers:
    """A type that is written as a list of numbers."""

    names: tuple[str, ...]
    whole: bool = False

    def write(self, value: Any) -> object:
        return list(value)

    def read(self, kind: type, data: object) -> object:
        if isinstance(data, dict) and sorted(data) == sorted(self.names):
            data = [data[name] for name in self.names]
        allowed = (int,) if self.whole else (int, float)
        if isinstance(data, list | tuple) and len(data) == len(self.names):
            try:
                if all(type(number) in allowed for number in data):
                    return kind(*data)
            except (TypeError, OverflowError):
                raise ValueError(f"a number is too large for a {kind.__name__}") from None
        numbers = "whole numbers" if self.whole else "numbers"
        raise ValueError(f"write a {kind.__name__} as the {numbers} [{', '.join(self.names)}]")


class _Color:
    def write(self, value: Any) -> object:
        return list(value)

    def read(self, kind: type, data: object) -> object:
        try:
            if isinstance(data, str | list | tuple):
                return kind(data)
        except (ValueError, TypeError, OverflowError):
            pass
        raise ValueError('write a Color as a name, "#RRGGBB", or [red, green, blue] up to 255')


_MALFORMED = (ArithmeticError, AttributeError, LookupError, TypeError, ValueError, struct.error)


class _Bytes:
    def write(self, value: Any) -> object:
        return base64.b64encode(value).decode()

    def read(self, kind: Any, data: Any) -> object:
        try:
            return kind(base64.b64decode(data, validate=True))
        except _MALFORMED:
            raise ValueError("write bytes as base64 text") from None


class _Random:
    _WORDS = struct.Struct("<625I")  # the Mersenne Twister's state, and its place in it

    def write(self, value: Any) -> object:
        _, words, spare = value.getstate()
        return {"state": base64.b64encode(self._WORDS.pack(*words)).decode(), "gauss": spare}

    def read(self, kind: Any, data: Any) -> object:
        try:
            generator = kind(data if type(data) is int else 0)
            if type(data) is not int:
                spare = None if data["gauss"] is None else float(data["gauss"])
                generator.setstate((3, self._WORDS.unpack(base64.b64decode(data["state"])), spare))
        except _MALFORMED:
            raise ValueError("write a Random as a whole number, its seed, or as saved") from None
        return generator


class _Generator:
    def write(self, value: Any) -> object:
        return value.bit_generator.state

    def read(self, kind: Any, data: Any) -> object:
        import numpy as np

        try:
            generator = np.random.default_rng(data if type(data) is int else 0)
            if type(data) is not int:
                generator.bit_generator.state = data
        except _MALFORMED:
            raise ValueError("write a Generator as a seed, or the state of a default_rng") from None
        return generator


class _Array:
    def write(self, value: Any) -> object:
        values = value.ravel().tolist()
        return {"dtype": value.dtype.name, "shape": list(value.shape), "values": values}

    def read(self, kind: Any, data: Any) -> object:
        import numpy as np

        try:
            if data["dtype"].rstrip("0123456789") in ("bool", "int", "uint", "float"):
                with np.errstate(over="raise"):
                    return np.array(data["values"], data["dtype"]).reshape(data["shape"])
        except _MALFORMED:
            pass
        raise ValueError("write an array as a table of a numeric dtype, its shape and its values")


class _Scalar:
    def write(self, value: Any) -> object:
        return value.item()

    def read(self, kind: Any, data: Any) -> object:
        try:
            if type(data) in (bool, int, float):
                return kind(data)
        except _MALFORMED:
            pass
        raise ValueError(f"write a {kind.__name__} as a number that it can hold")


class _Range:
    def write(self, value: Any) -> object:
        return [value.start, value.stop, value.step]

    def read(self, kind: Any, data: Any) -> object:
        try:
            return range(*data)
        except _MALFORMED:
            raise ValueError("write a range as the whole numbers [start, stop, step]") from None


VALUE_TYPES: dict[str, Form] = {
    "builtins.range": _Range(),
    "builtins.bytes": _Bytes(),
    "builtins.bytearray": _Bytes(),
    "random.Random": _Random(),
    "numpy.Generator": _Generator(),
    "numpy.generic": _Scalar(),
    "numpy.ndarray": _Array(),
    "pygame.Vector2": _Numbers(("x", "y")),
    "pygame.Vector3": _Numbers(("x", "y", "z")),
    "pygame.Rect": _Numbers(("x", "y", "width", "height"), whole=True),
    "pygame.FRect": _Numbers(("x", "y", "width", "height")),
    "pygame.Color": _Color(),
}


def form_of(kind: type) -> Form | None:
    """Return the form of a class, or of the class that it extends, if that has one."""
    return VALUE_TYPES.get(_form_name(kind))


@per_class
def _form_name(kind: type) -> str:
    names = (f"{base.__module__.partition('.')[0]}.{base.__name__}" for base in kind.__mro__)
    return next((name for name in names if name in VALUE_TYPES), "")


def python_number(value: Any) -> Any:
    """Return one of numpy's numbers as Python's, and any other value as it is.

    Arithmetic on arrays leaves those in fields. A `float32` stays, as it rounds differently.
    """
    if _form_name(type(value)) != "numpy.generic":
        return value
    return value.item() if value.dtype.kind in "iub" or value.dtype.name == "float64" else value


def read_enum(kind: type[enum.Enum], data: object) -> enum.Enum:
    """Return a member by name, in any letter case, or by value.

    A flag takes a list of them, or names joined by commas, as Tiled writes them, or by `|`.
    """
    if (
        issubclass(kind, enum.Flag)
        and isinstance(data, str)
        and (names := _NAME.findall(data)) != [data]
    ):
        data = names
    if issubclass(kind, enum.Flag) and isinstance(data, list):
        flags: list[Any] = [read_enum(kind, item) for item in data]
        combined: enum.Enum = reduce(operator.or_, flags, kind(0))
        return combined
    members = kind.__members__
    if isinstance(data, str) and data in members:
        return members[data]
    try:
        return kind(data)
    except (ValueError, TypeError):
        pass
    for name, member in members.items():
        if isinstance(data, str) and name.casefold() == data.casefold():
            return member
    for member in members.values():  # The keys of a table are always text.
        if type(member.value) is int and data == str(member.value):
            return member
    fix = suggest(data if isinstance(data, str) else "", members)
    raise ValueError(f"not a member of {kind.__name__}; {fix}")


def write_enum(member: enum.Enum) -> object:
    """Return a member's name, which outlives a renumbering; for a flag, a list of names."""
    if not isinstance(member, enum.Flag):
        return member.name
    is_named = sum(flag.value for flag in member) == member.value
    return [flag.name for flag in member] if is_named else member.value
