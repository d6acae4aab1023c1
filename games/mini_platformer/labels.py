"""What a thing looks like and says, as plain data. Only the view acts on it."""

from dataclasses import dataclass
from typing import Literal

Sheet = Literal[
    "player", "beetle", "wasp", "coin", "spikes", "spring",
    "checkpoint", "key", "door", "goal", "lift", "sign",
]  # fmt: skip


@dataclass(frozen=True, slots=True)
class Look:
    """Names the entity's sprite sheet."""

    sheet: Sheet


@dataclass(frozen=True, slots=True)
class Sign:
    """Shown while the player is near."""

    text: str = ""
