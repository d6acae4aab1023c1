"""Where things are: a point in the world, which can be drawn between steps."""

from dataclasses import dataclass, field

from mini_ecs.motion._teleports import note_teleport
from mini_ecs.systems import Context, Fixed


@dataclass(slots=True)
class Position:
    """A place in the world, in pixels, with y pointing down.

    It holds Python floats, not a `Vector2` or an `FRect`, so it is exact far from the origin and
    can be snapshotted, checksummed and saved.
    """

    x: float = 0.0
    y: float = 0.0
    previous: tuple[float, float] | None = field(
        default=None, kw_only=True, compare=False, repr=False
    )
    """Where `remember_positions` last saw it; None just after a spawn or a teleport."""

    def at(self, alpha: float) -> tuple[float, float]:
        """Return the point `alpha` of the way from `previous` to here."""
        if self.previous is None:
            return self.x, self.y
        x, y = self.previous
        behind = 1.0 - alpha
        return self.x - (self.x - x) * behind, self.y - (self.y - y) * behind

    def teleport(self, x: float, y: float) -> None:
        """Move without ever being drawn on the way."""
        self.x = x
        self.y = y
        self.previous = None
        note_teleport(self)


def remember_positions(ctx: Context[Fixed]) -> None:
    """The system that sets `Position.previous`. Add it to `Fixed` before anything that moves.

    It is for drawing without a `Loop`, by `Position.at`. With one, `draw_sprites` and
    `drawn_position` need no system.
    """
    for position in ctx.world.query(Position):
        position.previous = position.x, position.y
