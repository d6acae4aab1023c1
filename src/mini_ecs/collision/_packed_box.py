"""The hitbox of a crowd's members, stored in numpy columns. Declaring it loads no numpy."""

from mini_ecs.motion._internal import note_teleport
from mini_ecs.world import F64, Packed


class PackedBox(Packed):
    """A `Box` whose fields live in columns, for entities that come in thousands.

    The fields are the top left corner and the size. A `Crowd` moves and compares many at once.

    Example:
        >>> from mini_ecs.collision import PackedBox
        >>> PackedBox(10, 20, 8, 8).center
        (14.0, 24.0)
    """

    x: F64
    y: F64
    width: F64
    height: F64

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

    def teleport(self, x: float, y: float) -> None:
        """Put the top left corner somewhere, without ever being drawn on the way."""
        self.x, self.y = x, y
        note_teleport(self)
