"""How the game stands, and the one event that the rules send to the view."""

from dataclasses import dataclass
from typing import Literal

from mini_ecs import Unique

WAVES = 3


@dataclass(slots=True)
class Tally(Unique):
    score: int = 0
    lives: int = 3
    wave: int = 0
    respawn_in: float = 0.0

    @property
    def outcome(self) -> Literal["playing", "won", "lost"]:
        return "won" if self.wave > WAVES else "playing" if self.lives else "lost"


@dataclass(frozen=True, slots=True)
class Blast:
    """Event: something of this radius, moving at this speed, has been blown apart."""

    x: float
    y: float
    vx: float
    vy: float
    radius: float
    hot: bool
