"""The plain forms of values that pydantic lacks. Other libraries' types are known by name alone."""

import base64
import enum
import json
import operator
import re
import struct
from collections.abc import Callable, Container
from functools import reduce
from typing import Any, NamedTuple

from mini_ecs._file_errors import suggest
from mini_ecs.state import numpy_json, per_class

_NAME = re.compile(r"[^,|\s]+")
_MALFORMED = (ArithmeticError, AttributeError, LookupError, TypeError, ValueError, struct.error)
_WORDS = struct.Struct("<625I")  # the Mersenne Twister's state, and its place in it
_NO_SEEDS: Any = {"entropy": []}  # those of a numpy generator from format 2, which saved none
_LARGEST_POOL = 256  # words of a SeedSequence; numpy's default is 4


class Form(NamedTuple):
    """How one type is written in a file.

    Attributes:
        write: Returns a value's plain data.
        make: Given the class and plain data, returns a value, or fails in any usual way.
        advice: What a file should have, for the error. `{}` stands for the class's name.
    """

    write: Callable[[Any], object]
    make: Callable[[Any, Any], object]
    advice: str

    def read(self, kind: type, data: object) -> object:
        """Return the value, or raise `ValueError`."""
        try:
            return self.make(kind, data)
        except _MALFORMED:
            raise ValueError(f"write {self.advice.format(kind.__name__)}") from None


def _only(kinds: Container[type], data: Any) -> Any:
    """Return data of one of these classes. A constructor would take others for something else."""
    if type(data) not in kinds:
        raise TypeError
    return data


def _numbers(*names: str, whole: bool = False) -> Form:
    def make(kind: type, data: Any) -> object:
        if isinstance(data, dict) and sorted(data) == sorted(names):
            data = [data[name] for name in names]
        pairs = zip(_only((list, tuple), data), names, strict=True)
        return kind(*(_only((int,) if whole else (int, float), number) for number, _ in pairs))

    numbers = "whole numbers" if whole else "numbers"
    return Form(list, make, f"a {{}} as the {numbers} [{', '.join(names)}], none too large for it")


def _write_random(value: Any) -> object:
    _, words, spare = value.getstate()
    return {"state": base64.b64encode(_WORDS.pack(*words)).decode(), "gauss": spare}


def _make_random(kind: Any, data: Any) -> object:
    generator = kind(data if type(data) is int else 0)
    if type(data) is not int:
        spare = None if data["gauss"] is None else float(data["gauss"])
        generator.setstate((3, _WORDS.unpack(base64.b64decode(data["state"])), spare))
    return generator


def _write_generator(value: Any) -> object:
    return value.bit_generator.state | {"seeds": _write_seeds(value.bit_generator.seed_seq)}


def _make_generator(kind: type, data: Any) -> object:
    import numpy as np

    if type(data) is int:
        return np.random.default_rng(data)
    generator = np.random.default_rng(_make_seeds(kind, data.get("seeds", _NO_SEEDS)))
    generator.bit_generator.state = data
    return generator


def _write_seeds(value: object) -> object:
    return json.loads(numpy_json(getattr(value, "state", _NO_SEEDS)))


def _make_seeds(_: type, data: Any) -> Any:
    import numpy as np

    if data["entropy"] is None or data.get("pool_size", 0) > _LARGEST_POOL:
        raise ValueError
    return np.random.SeedSequence(**data)


def _write_array(value: Any) -> object:
    return {"dtype": value.dtype.name, "shape": list(value.shape), "values": value.ravel().tolist()}


def _make_array(kind: type, data: Any) -> object:
    import numpy as np

    if data["dtype"].rstrip("0123456789") not in ("bool", "int", "uint", "float"):
        raise TypeError
    with np.errstate(over="raise"):
        return np.array(data["values"], data["dtype"]).reshape(data["shape"])


_BYTES = Form(
    lambda value: base64.b64encode(value).decode(),
    lambda kind, data: kind(base64.b64decode(data, validate=True)),
    "bytes as base64 text",
)
VALUE_TYPES: dict[str, Form] = {
    "builtins.range": Form(
        lambda value: [value.start, value.stop, value.step],
        lambda kind, data: range(*data),
        "a range as the whole numbers [start, stop, step]",
    ),
    "builtins.bytes": _BYTES,
    "builtins.bytearray": _BYTES,
    "random.Random": Form(
        _write_random, _make_random, "a Random as a whole number, its seed, or as saved"
    ),
    "numpy.Generator": Form(
        _write_generator, _make_generator, "a Generator as a seed, or the state of a default_rng"
    ),
    "numpy.SeedSequence": Form(
        _write_seeds, _make_seeds, "a SeedSequence as a table of its arguments"
    ),
    "numpy.generic": Form(
        operator.methodcaller("item"),
        lambda kind, data: kind(_only((bool, int, float), data)),
        "a {} as a number that it can hold",
    ),
    "numpy.ndarray": Form(
        _write_array,
        _make_array,
        "an array as a table of a numeric dtype, its shape and its values",
    ),
    "pygame.Vector2": _numbers("x", "y"),
    "pygame.Vector3": _numbers("x", "y", "z"),
    "pygame.Rect": _numbers("x", "y", "width", "height", whole=True),
    "pygame.FRect": _numbers("x", "y", "width", "height"),
    "pygame.Color": Form(
        list,
        lambda kind, data: kind(_only((str, list, tuple), data)),
        'a Color as a name, "#RRGGBB", or [red, green, blue] up to 255',
    ),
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
