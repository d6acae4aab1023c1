"""Argument checks that the pieces of the pygame layer share."""

from collections.abc import Iterable
from math import isfinite


def require_size(operation: str, size: tuple[int, int]) -> tuple[int, int]:
    """Return `size` as a tuple, if it is two whole numbers above zero."""
    sides = tuple(size) if isinstance(size, Iterable) else ()
    if len(sides) != 2 or not all(isinstance(side, int) and side > 0 for side in sides):
        raise ValueError(
            f"{operation}: size must be a width and a height in whole pixels, "
            f"such as (320, 180), not {size!r}"
        )
    return sides[0], sides[1]


def require_positive(operation: str, name: str, value: float) -> float:
    """Return `value`, if it is finite and above zero."""
    if not (isfinite(value) and value > 0):
        raise ValueError(f"{operation}: {name} must be a finite number above 0, not {value!r}")
    return value


def require_not_negative(operation: str, name: str, value: float) -> float:
    """Return `value`, if it is finite and zero or more."""
    if not (isfinite(value) and value >= 0):
        raise ValueError(f"{operation}: {name} must be a finite number, 0 or more, not {value!r}")
    return value
