"""Columns of atoms as bytes that are the same in any process and on any platform.

Replays store checksums, so a change here is a change to their format.
"""

import math
import struct
from collections.abc import Sequence
from enum import Enum
from itertools import repeat
from operator import add, attrgetter
from types import NoneType
from typing import Any

from mini_ecs.state._layout import layout, per_class

# The last byte of each double that is positive or negative, not tiny, and far below 2**53; or 0.
_ORDINARY = bytes([*range(0x43), *range(0x81, 0xC3)])
_NUMPY_SCALARS = {"bool": bool, "integer": float, "floating": float}


@per_class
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


def integers(values: Sequence[int]) -> bytes:
    """Return the bytes of numbers that each fit in 64 bits."""
    return struct.Struct(f"<{len(values)}q").pack(*values)


def encode(kind: type, values: Sequence[Any]) -> bytes:
    """Return the bytes of atoms that all count as `kind`."""
    if kind is NoneType:
        return b""
    if kind is float:
        return _numbers(values)
    if kind is bool:
        return bytes(map(bool, values))
    if kind is bytes:
        return integers(list(map(len, values))) + b"".join(values)
    if issubclass(kind, Enum):
        names = list(map(attrgetter("_name_"), values))
        values = [each._name_ or repr(each._value_) for each in values] if None in names else names
    elif kind is type:
        values = list(map(attrgetter("__name__"), values))
    elif kind.__name__ == "PurePath":  # A game may be installed in any folder.
        values = [each.name if each.is_absolute() else each.as_posix() for each in values]
    elif not issubclass(kind, str):
        values = list(map(str, values))
    return integers(list(map(len, values))) + "".join(values).encode(errors="surrogatepass")


def _numbers(values: Sequence[Any]) -> bytes:
    form = struct.Struct(f"<{len(values)}d")  # Its `pack` is twice as fast as `struct.pack`.
    try:
        astype = getattr(values, "astype", None)  # a packed column is an array
        data = astype("<f8").tobytes() if astype else form.pack(*values)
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
