"""Best times, kept in the player's data folder. A level with a time unlocks the next."""

import math
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Annotated

from pydantic import Field

from mini_ecs import World
from mini_ecs.data import FileError, SaveFile, SaveFormat, recovering


@dataclass(slots=True)
class BestTimes:
    seconds: dict[int, Annotated[float, Field(ge=0, le=1e9)]] = field(default_factory=dict)
    """By level number."""


class Records:
    """The save file. It calls `tell` with any trouble."""

    def __init__(self, folder: Path, tell: Callable[[str], None]) -> None:
        self._tell = tell
        self.best = BestTimes()
        self._file = SaveFile(BestTimes, folder / "best_times.json")
        if not self._file.path.exists():
            self._read_0_1(folder.with_name("foxtrail") / "progress.json")
        self.refresh()

    def refresh(self) -> None:
        """Take the times in the file, to which another window may have added."""
        with recovering(self._file.path, self._damaged):
            for level, seconds in self._file.load().seconds.items():
                self.best.seconds[level] = min(seconds, self.best.seconds.get(level, math.inf))

    def finish(self, level: int, seconds: float) -> bool:
        """Note a level's time, and return whether it is the best so far."""
        self.refresh()
        if seconds >= self.best.seconds.get(level, math.inf):
            return False
        self.best.seconds[level] = seconds
        try:
            self._file.save(self.best)
        except FileError as error:
            self._tell(f"Your progress could not be saved. {error}")
        return True

    def _read_0_1(self, path: Path) -> None:
        """Version 0.1 kept the times in a saved world, in a folder beside today's."""
        if path.exists():
            try:
                SaveFormat({"best_times": BestTimes}).load(world := World(), path)
                self.best = world.query(BestTimes).first() or self.best
            except FileError as error:
                self._tell(f"Your save from version 0.1 is damaged. {error}")

    def _damaged(self, problem: str) -> None:
        self._tell(f"Your best times are damaged. {problem.rpartition('. ')[2]}")
