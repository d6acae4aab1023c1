"""Best times, kept in the player's data folder. A level with a time unlocks the next."""

import sys
from dataclasses import dataclass, field
from pathlib import Path
from typing import Annotated

from pydantic import Field

from mini_ecs import Unique, World
from mini_ecs.data import FileError, SaveFormat, set_aside


@dataclass(slots=True)
class BestTimes(Unique):
    seconds: dict[int, Annotated[float, Field(ge=0, le=1e9)]] = field(default_factory=dict)
    """By level number."""


_FORMAT = SaveFormat({"best_times": BestTimes})


class Records:
    """The save file. `trouble` is what the player should be told about it, if anything."""

    def __init__(self, path: Path) -> None:
        self.trouble = ""
        self._path: Path | None = path
        self._world = World()
        try:
            if path.exists():
                _FORMAT.load(self._world, path)
        except (FileError, OSError) as error:
            self._rescue(path, error)
        self.best = self._world.try_unique(BestTimes) or BestTimes()
        self._world.set_unique(self.best)

    def finish(self, level: int, seconds: float) -> bool:
        """Note a level's time, and return whether it is the best so far."""
        if seconds >= self.best.seconds.get(level, float("inf")):
            return False
        self.best.seconds[level] = seconds
        try:
            if self._path is not None:
                _FORMAT.save(self._world, self._path)
        except FileError as error:
            self._tell("Your progress could not be saved.", error)
        return True

    def _rescue(self, path: Path, error: Exception) -> None:
        try:
            self._tell(f"Your save is damaged. It was kept as {set_aside(path).name}.", error)
        except FileError:
            self._path = None  # It cannot be moved, so it must not be written over.
            self._tell("Your save cannot be read, so progress will not be saved.", error)

    def _tell(self, trouble: str, error: Exception) -> None:
        self.trouble = trouble
        print(f"{trouble} {error}", file=sys.stderr)
