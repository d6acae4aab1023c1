"""The argument check that the pieces of the pygame layer share."""

from collections.abc import Iterable


def require_size(operation: str, size: tuple[int, int]) -> tuple[int, int]:
    """Return `size` as a tuple, if it is two whole numbers above zero."""
    sides = tuple(size) if isinstance(size, Iterable) else ()
    if len(sides) != 2 or not all(isinstance(side, int) and side > 0 for side in sides):
        raise ValueError(
            f"{operation}: size must be a width and a height in whole pixels, "
            f"such as (320, 180), not {size!r}"
        )
    return sides[0], sides[1]
