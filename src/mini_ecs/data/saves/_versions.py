"""A game's own version numbers for a file, and the migrations between them."""

from collections.abc import Callable, Mapping
from typing import Generic, TypeVar

from mini_ecs._files import Place, show

Data = TypeVar("Data")


class Versions(Generic[Data]):
    """The current version, and a function from each older one to the next."""

    def __init__(
        self, operation: str, current: int, migrations: Mapping[int, Callable[[Data], None]] | None
    ) -> None:
        if type(current) is not int or current < 1:
            raise ValueError(
                f"{operation}: version must be a whole number from 1, not {current!r}."
            )
        self.current = current
        self._migrations = dict(migrations or {})
        oldest = max(1, current - len(self._migrations))
        if set(self._migrations) != set(range(oldest, current)):
            raise ValueError(
                f"{operation}: there are migrations from versions {sorted(self._migrations)}. "
                f"Give one from each older version, up to {current - 1}, with no gap."
            )

    def migrate(self, data: Data, version: int, place: Place) -> None:
        """Bring data of that version up to date, in place, or raise `FileError`."""
        place /= "version"
        if version > self.current:
            raise place.error(
                f"version {show(version)} is newer than this game reads ({self.current}); "
                "update the game"
            )
        for old in range(version, self.current):
            if old not in self._migrations:
                raise place.error(f"version {old} is too old; the game has no migration from it")
            try:
                self._migrations[old](data)
            except Exception as error:  # Damage can make a correct migration fail in any way.
                problem = f"the migration from version {old} failed with {error!r}"
                raise place.error(f"{problem}; mend it, or restore the file") from error
