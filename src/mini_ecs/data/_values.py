"""The plain forms of enums and of pygame's value types, which are known by name alone."""

import enum
import operator
from dataclasses import dataclass
from functools import reduce
from typing import Any

from mini_ecs.data._errors import suggest


@dataclass(frozen=True, slots=True)
class _Numbers:
    """A type that is written as a list of numbers."""

    names: tuple[str, ...]
    whole: bool = False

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
    def read(self, kind: type, data: object) -> object:
        try:
            if isinstance(data, str | list | tuple):
                return kind(data)
        except (ValueError, TypeError, OverflowError):
            pass
        raise ValueError('write a Color as a name, "#RRGGBB", or [red, green, blue] up to 255')


VALUE_TYPES: dict[str, _Numbers | _Color] = {
    "pygame.Vector2": _Numbers(("x", "y")),
    "pygame.Vector3": _Numbers(("x", "y", "z")),
    "pygame.Rect": _Numbers(("x", "y", "width", "height"), whole=True),
    "pygame.FRect": _Numbers(("x", "y", "width", "height")),
    "pygame.Color": _Color(),
}


def value_type_name(kind: type) -> str:
    """Return the key that a class, or the class it extends, would have in `VALUE_TYPES`."""
    names = (f"{base.__module__.partition('.')[0]}.{base.__name__}" for base in kind.__mro__)
    return next((name for name in names if name in VALUE_TYPES), "")


def read_enum(kind: type[enum.Enum], data: object) -> enum.Enum:
    """Return a member by name, in any letter case, or by value. A flag takes a list of them."""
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
    raise ValueError(f"not a member of {kind.__name__}; {suggest(str(data), members)}")


def write_enum(member: enum.Enum) -> object:
    """Return a member's name, which outlives a renumbering; for a flag, a list of names."""
    return [flag.name for flag in member] if isinstance(member, enum.Flag) else member.name
