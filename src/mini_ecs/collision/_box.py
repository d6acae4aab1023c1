"""The one shape that collides: an upright rectangle."""

from dataclasses import dataclass
from math import inf, isfinite
from typing import Final, TypeAlias

from mini_ecs.collision._packed_box import PackedBox
from mini_ecs.motion._internal import note_teleport

# A box set flush against a wall can end a rounding error inside it, so boxes that overlap by no
# more than this only touch. It is above that error for coordinates up to a billion.
SKIN: Final = 1e-6
# A box thinner than the skin would fit into the seam between two tiles.
THINNEST: Final = 0.001


@dataclass(slots=True)
class Box:
    """An upright rectangle: its top left corner and its size. Also the hitbox component."""

    x: float
    y: float
    width: float
    height: float

    @property
    def right(self) -> float:
        """The x of the right edge."""
        return self.x + self.width

    @property
    def bottom(self) -> float:
        """The y of the bottom edge."""
        return self.y + self.height

    @property
    def center(self) -> tuple[float, float]:
        """The x and y of the middle."""
        return self.x + self.width / 2, self.y + self.height / 2

    def moved(self, dx: float, dy: float) -> "Box":
        """Return a shifted copy, as for asking what lies one pixel ahead."""
        return Box(self.x + dx, self.y + dy, self.width, self.height)

    def teleport(self, x: float, y: float) -> None:
        """Put the top left corner somewhere, without ever being drawn on the way."""
        self.x, self.y = x, y
        note_teleport(self)

    def overlaps(self, other: "Box | PackedBox") -> bool:
        """Return whether the boxes share some area. Edges that only touch do not count."""
        return (
            self.x + self.width - SKIN > other.x
            and other.x + other.width - SKIN > self.x
            and self.y + self.height - SKIN > other.y
            and other.y + other.height - SKIN > self.y
        )


AnyBox: TypeAlias = Box | PackedBox


def require_box(operation: str, box: AnyBox) -> None:
    """Refuse a negative size, an infinity or a NaN. A box with a NaN would collide with nothing."""
    if not (isfinite(box.x) and isfinite(box.y) and 0 <= box.width < inf and 0 <= box.height < inf):
        raise ValueError(
            f"{operation}: cannot place {box}; give it a finite position and a size of 0 or more."
        )


def require_movable(operation: str, box: AnyBox) -> None:
    """Refuse, as well, a box so thin that it would slip between tiles."""
    require_box(operation, box)
    if box.width < THINNEST or box.height < THINNEST:
        raise ValueError(
            f"{operation}: {box} is too thin to collide; make each side at least {THINNEST}, "
            "or use Space.raycast for a point."
        )


def require_finite(operation: str, what: str, x: float, y: float) -> None:
    """Refuse a point or a motion with an infinity or a NaN in it."""
    if not (isfinite(x) and isfinite(y)):
        raise ValueError(f"{operation}: the {what} is ({x}, {y}); pass finite numbers.")
