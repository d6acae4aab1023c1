"""Columns of atoms as bytes that are the same in any process and on any platform.

Replays store checksums, so a change here is a change to their format.
"""

import math
import struct
from collections.abc import Callable, Sequence
from enum import Enum
from functools import lru_cache
from itertools import repeat
from operator import add, attrgetter
from types import NoneType
from typing import Any

from mini_ecs.state._layout import layout

# The last byte of each double that is positive or negative, not tiny, and far below 2**53; or 0.
_ORDINARY = bytes([*range(0x43), *range(0x81, 0xC3)])
_NUMPY_SCALARS = {"bool": bool, "integer": float, "floating": float}


def counts_as(kind: type) -> type:
    """Return the class that a checksum takes this one for: 3 is 3.0, and a handle is None."""
    if layout(kind).role == "handle":
        return NoneType
    if kind is bool or issubclass(kind, Enum) or layout(kind).role != "atom":
        return kind
    for base in kind.__mro__:
        if base in (int, float):
            return float
        if base in (str, bytes, type):
            return base
        if base.__module__ == "numpy" and base.__name__ in _NUMPY_SCALARS:
            return _NUMPY_SCALARS[base.__name__]
        if base.__name__ == "PurePath":  # the same on Windows as elsewhere
            return base
    return kind


@lru_cache(256)
def _form(code: str, length: int) -> struct.Struct:
    return struct.Struct(f"<{length}{code}")  # Its `pack` is twice as fast as `struct.pack`.


def integers(values: Sequence[int]) -> bytes:
    """Return the bytes of numbers that each fit in 64 bits."""
    return _form("q", len(values)).pack(*values)


def encoder(kind: type) -> Callable[[Sequence[Any]], bytes]:
    """Return what gives the bytes of atoms that all count as `kind`."""
    if kind is NoneType:
        return lambda _: b""
    if kind is float:
        return _numbers
    if kind is bool:
        return lambda values: bytes(map(bool, values))
    if kind is bytes:
        return lambda values: integers(list(map(len, values))) + b"".join(values)
    if issubclass(kind, Enum):
        return _members
    if kind is str:
        return _texts
    text_of: Callable[[Any], str] = attrgetter("__name__") if kind is type else str
    if kind.__name__ == "PurePath":
        text_of = _path
    return lambda values: _texts(list(map(text_of, values)))


def _texts(values: Sequence[str]) -> bytes:
    return integers(list(map(len, values))) + "".join(values).encode(errors="surrogatepass")


def _members(values: Sequence[Any]) -> bytes:
    names = [each._name_ for each in values]
    if None in names:  # flags that are combined
        names = [each._name_ or repr(each._value_) for each in values]
    return _texts(names)


def _path(path: Any) -> str:
    """A game may be installed in any folder."""
    text: str = path.name if path.is_absolute() else path.as_posix()
    return text


def _numbers(values: Any) -> bytes:
    form = _form("d", len(values))
    try:
        is_array = hasattr(values, "astype")  # as a packed column is
        data = values.astype("<f8").tobytes() if is_array else form.pack(*values)
    except (OverflowError, struct.error):
        return " ".join(hex(int(n)) if n % 1 == 0 else repr(float(n)) for n in values).encode()
    if not (unusual := data[7::8].translate(None, _ORDINARY)):
        return data
    doubles = form.unpack(data)
    if not unusual.strip(b"\x80"):  # -0.0 is what `-speed * 0` gives, if speed is a float
        return form.pack(*map(add, doubles, repeat(0.0)))
    rounded = [
        n for n, double in zip(values, doubles, strict=True) if double == double and n != double
    ]
    data = form.pack(*(n + 0.0 if n == n else math.nan for n in doubles))
    return data + " ".join(map(hex, rounded)).encode()
