"""A player's saved game."""

from collections.abc import Callable
from dataclasses import dataclass
from enum import Enum
from pathlib import Path

from mini_ecs.data import FileError, SaveFormat, recovering
from mini_ecs.game._messages import say
from mini_ecs.loop import Loop
from mini_ecs.systems import Base, Context


@dataclass(frozen=True, slots=True)
class SaveSlot:
    """A saved game, from `launch.slot()` or `host.slot()`. It tells the player of any trouble.

    Attributes:
        saves: The game's format.
        path: The file, in the data folder.
        tell: Shows the player a message.
    """

    saves: SaveFormat
    path: Path
    tell: Callable[[str], object]

    def exists(self) -> bool:
        """Whether there is a game to continue."""
        return self.path.exists()

    def load(self, loop: Loop) -> bool:
        """Continue from the save, and return whether there was one. A damaged one is set aside."""
        loaded = False
        with recovering(self.path, self._set_aside):
            self.saves.load(loop, self.path)
            loaded = True
            say(f"continuing from {self.path}")
        return loaded

    def save(self, loop: Loop) -> bool:
        """Save the whole run from a frame phase, and return whether the file could be written.

        Raises:
            SaveError: The game holds something that its format cannot.
        """
        try:
            self.saves.save(loop, self.path)
        except FileError as error:
            self.tell(f"Could not save: {self.path.name} {error.problem}")
            return False
        return True

    def save_on(self, action: Enum) -> Callable[[Context[Base]], None]:
        """Return a system that saves when `action` is pressed, and says that it has."""

        def save(ctx: Context[Base]) -> None:
            if ctx.input.pressed(action) and self.save(ctx.loop):
                self.tell("Saved")

        return save

    def delete(self) -> None:
        """Delete the save, as when its game is over. Another window's stays."""
        try:
            self.saves.delete(self.path)
        except FileError as error:
            self.tell(f"{self.path.name} {error.problem}")

    def _set_aside(self, problem: str) -> None:
        say(problem)
        self.tell(f"Could not load the saved game. {problem.rpartition('. ')[2]}")
