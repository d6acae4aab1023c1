"""What part each class plays in the state."""

import dataclasses
import io
import os
import random
import sys
from collections.abc import AsyncIterator, Coroutine, Hashable, Iterator, MappingView
from enum import Enum
from functools import partial
from types import (
    BuiltinMethodType,
    FunctionType,
    MemberDescriptorType,
    MethodType,
    NoneType,
    SimpleNamespace,
)
from typing import Any, Literal

from mini_ecs.state._contents import contents_of
from mini_ecs.state._markers import Fixture, Handle, SetUp, Stateful

Role = Literal[
    "atom",  # immutable, with no parts
    "handle",  # refers to something outside the state
    "set-up",  # the library's, and never changes
    "value",  # immutable, but its parts may not be
    "code",  # a function with what it is bound to; a clone does not copy that
    "object",  # mutable
    "fixture",  # mutable, and tied to one world
    "refused",  # mutable, with state that cannot be read
]

_ATOMS = (NoneType, int, float, complex, str, bytes, range, Enum, type)
_CODE = (FunctionType, MethodType, BuiltinMethodType, partial)
# pygame's values, by the attributes that say all about them. Its other classes are handles.
_COORDINATES = {
    "Vector2": ("x", "y"),
    "Vector3": ("x", "y", "z"),
    "Rect": ("x", "y", "w", "h"),
    "FRect": ("x", "y", "w", "h"),
    "Color": ("r", "g", "b", "a"),
    "Circle": ("x", "y", "radius"),
    "Line": ("ax", "ay", "bx", "by"),
}
# Standard modules of immutable values whose text is their whole state.
_TEXTUAL_MODULES = {"datetime", "decimal", "fractions", "pathlib", "uuid"}
# Standard modules whose objects are resources, code or constants.
_HANDLE_MODULES = {
    *("asyncio", "concurrent", "multiprocessing", "subprocess", "threading"),
    *("ftplib", "http", "selectors", "socket", "socketserver", "ssl", "urllib"),
    *("dbm", "mmap", "shelve", "sqlite3", "tarfile", "tempfile", "wave", "zipfile"),
    *("contextlib", "dataclasses", "functools", "importlib", "inspect", "typing", "unittest"),
    *("gettext", "ipaddress", "logging", "re", "string", "tkinter", "weakref", "zoneinfo"),
}
# Classes, with their subclasses, that look like handles or plain objects but cannot be read.
_REFUSED_CLASSES = {
    *("queue.Queue", "_queue.SimpleQueue", "asyncio.queues.Queue", "_ctypes._CData"),
    *("weakref.WeakKeyDictionary", "weakref.WeakValueDictionary", "_weakrefset.WeakSet"),
    *("_io.StringIO", "_io.BytesIO"),
}


def role_of(kind: type) -> Role:
    """Return the part that instances of a class play."""
    bases = [(_package(base), base.__name__) for base in kind.__mro__]
    if ("numpy", "generic") in bases or (issubclass(kind, _ATOMS) and not _has_attributes(kind)):
        return "atom"
    if _standard_package(kind) in _TEXTUAL_MODULES:
        return "atom"
    if issubclass(kind, Stateful):
        return "fixture" if issubclass(kind, Fixture) else "object"
    if issubclass(kind, SetUp) and _package(kind) == "mini_ecs":  # a game's subclass may change
        return "set-up"
    if issubclass(kind, Handle | random.SystemRandom) or _shares_itself(kind):
        return "handle"
    if issubclass(kind, _CODE):
        return "code"
    if (contents := contents_of(kind)) is not None:
        return "value" if contents.blank is None else "object"
    if any(package == "pygame" for package, _ in bases):
        return "object" if coordinates(kind) else "handle"
    if dataclasses.is_dataclass(kind) or hasattr(kind, "__pydantic_fields_set__"):
        return "value" if is_frozen(kind) and kind.__eq__ is not object.__eq__ else "object"
    return "object" if kind is SimpleNamespace else _other_role(kind)


def _has_attributes(kind: type) -> bool:
    """Whether it is a number or a text whose own methods may give it more to hold."""
    if not issubclass(kind, int | float | str) or issubclass(kind, Enum) or not kind.__dictoffset__:
        return False
    members = (each for base in kind.__mro__ for each in vars(base).values())
    return any(isinstance(getattr(each, "__func__", each), FunctionType) for each in members)


def _other_role(kind: type) -> Role:
    """Return the role of a class that is not a known value, a container or a dataclass."""
    if _REFUSED_CLASSES.intersection(f"{b.__module__}.{b.__name__}" for b in kind.__mro__):
        return "refused"
    standard = _standard_package(kind)
    if standard in _HANDLE_MODULES or (_is_the_librarys(kind) and not issubclass(kind, SetUp)):
        return "handle"
    if issubclass(kind, io.IOBase) and (standard or not is_pure_python(kind)):
        return "handle"
    if standard and issubclass(kind, MappingView):
        return "refused"
    if is_pure_python(kind):
        return "object"
    # Nothing shows what a class written in C holds, so go by how it behaves.
    running = issubclass(kind, Iterator | AsyncIterator | Coroutine)
    unhashable = not issubclass(kind, Hashable | slice)
    mutable = (unhashable or hasattr(kind, "__setitem__")) and not hasattr(kind, "close")
    return "refused" if running or mutable else "handle"


def coordinates(kind: type) -> tuple[str, ...]:
    """Return the attributes of a vector, a rectangle or the like; none for any other class."""
    names = (base.__name__ for base in kind.__mro__ if _package(base) == "pygame")
    return next((_COORDINATES[name] for name in names if name in _COORDINATES), ())


def slot_names(kind: type) -> tuple[str, ...]:
    """Return the slots that the class and its bases declare."""
    return tuple(
        name
        for base in reversed(kind.__mro__)
        if "__slots__" in vars(base)
        for name, member in vars(base).items()
        if isinstance(member, MemberDescriptorType)
    )


def is_frozen(kind: Any) -> bool:
    """Whether it is a frozen dataclass or a frozen pydantic model."""
    if dataclasses.is_dataclass(kind):
        return bool(kind.__dataclass_params__.frozen)  # type: ignore[union-attr]
    return bool(getattr(kind, "model_config", {}).get("frozen"))


def is_pure_python(kind: type) -> bool:
    """Whether all of an instance's state is in its attributes, with none hidden in C."""
    return (
        all(not hasattr(vars(base).get("__new__"), "__self__") for base in kind.__mro__[:-1])
        and kind.__flags__ & (3 << 8) == 1 << 9
    )  # a heap type, and not an immutable one


def copies_itself(kind: type) -> bool:
    """Whether the game has given the class a `__deepcopy__`."""
    owner = next((base for base in kind.__mro__ if "__deepcopy__" in vars(base)), None)
    if owner is None or _package(owner) in ("numpy", "pydantic", "pygame"):
        return False
    return not _standard_package(owner)


def _shares_itself(kind: Any) -> bool:
    """Whether the class's `__deepcopy__` returns `self`, which is how a game declares a handle."""
    if not copies_itself(kind):
        return False
    try:
        blank = object.__new__(kind) if is_pure_python(kind) else kind.__new__(kind)
        return blank.__deepcopy__({}) is blank
    except Exception:  # It read the attributes, so it makes a real copy.
        return False


def _is_the_librarys(kind: type) -> bool:
    """Whether this is a class such as `World` or `Camera`, or a subclass of one."""
    # A base that only marks a class, as `Unique` or a protocol does, has no constructor.
    constructors = (vars(base).get("__init__") for base in kind.__mro__)
    return any(getattr(each, "__module__", "").startswith("mini_ecs.") for each in constructors)


def is_standard(module: str) -> bool:
    """Whether a module is Python's own, going by where it is: a game may have a wave.py."""
    package = module.partition(".")[0]
    origin = getattr(getattr(sys.modules.get(package), "__spec__", None), "origin", None) or ""
    homes = "built-in", "frozen", os.path.dirname(dataclasses.__file__)
    return package in sys.stdlib_module_names and origin.startswith(homes)


def _standard_package(kind: type) -> str | None:
    return _package(kind) if is_standard(kind.__module__) else None


def _package(kind: type) -> str:
    return kind.__module__.partition(".")[0]
