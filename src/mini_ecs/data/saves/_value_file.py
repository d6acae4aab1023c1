"""Keeping one dataclass, such as settings or best times, in a file of its own."""

import os
from collections.abc import Callable, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Annotated, Any, Generic, TypeVar, cast

from pydantic import Field

from mini_ecs._files import (
    FileError,
    Place,
    Strict,
    StrPath,
    UnwritableError,
    find_copies,
    find_shared,
    free_name,
    from_data,
    is_record,
    locate,
    locked,
    open_envelope,
    read_text,
    seal,
    show,
    substitute,
    to_data,
    validate,
    write_atomically,
)
from mini_ecs.data.saves._errors import SaveError, require_loadable_size, would_not_load
from mini_ecs.data.saves._merging import merge
from mini_ecs.data.saves._versions import Versions
from mini_ecs.state import difference

T = TypeVar("T")

FORMAT_VERSION = 1


class _File(Strict):
    version: Annotated[int, Field(ge=1)]
    value: dict[str, Any]
    shared: list[list[list[int | str]]] = Field(default_factory=list)


class SaveFile(Generic[T]):
    """A file that holds one dataclass, such as settings or best times.

    Args:
        kind: A dataclass, a pydantic model or a `NamedTuple`.
        path: The file. The first save makes it, and its folder.
        version: The game's own number for this file's format. Raise it with each migration.
        migrations: For each older version, a function that edits the table of its fields, in
            place, into the next version's.

    Example:
        >>> from dataclasses import dataclass
        >>> from tempfile import TemporaryDirectory
        >>> from mini_ecs.data import SaveFile
        >>> @dataclass
        ... class Settings:
        ...     volume: float = 1.0
        >>> with TemporaryDirectory() as folder:
        ...     file = SaveFile(Settings, f"{folder}/settings.json")
        ...     print(file.load())
        ...     file.save(Settings(volume=0.5))
        ...     print(file.load())
        Settings(volume=1.0)
        Settings(volume=0.5)
    """

    def __init__(
        self,
        kind: type[T],
        path: StrPath,
        *,
        version: int = 1,
        migrations: Mapping[int, Callable[[dict[str, Any]], None]] | None = None,
    ) -> None:
        if not (isinstance(kind, type) and is_record(kind)):
            raise TypeError(f"SaveFile: pass a dataclass and then a path, not {show(kind)}.")
        self._kind: type[T] = kind
        self._path = Path(path)
        self._versions = Versions("SaveFile", version, migrations)
        self._known: object = None  # the plain form of the value as last loaded or saved

    @property
    def path(self) -> Path:
        """Where the file is, or will be."""
        return locate(self._path)

    def save(self, value: T) -> None:
        """Write the value. If that fails, the old file is still whole.

        What another copy of the game has saved since this one's `load` stays in the file, unless
        both changed the same thing. Then this value wins, and that file is kept as `NAME.other-1`.

        Changes merge field by field and key by key, and a list or a set keeps what both added.

        Raises:
            SaveError: A field would not load as it is.
            FileError: The file cannot be written.
        """
        if type(value) is not self._kind:
            raise TypeError(f"SaveFile.save: pass a {self._kind.__name__}, not {show(value)}.")
        try:
            body: dict[str, Any] = {"version": self._versions.current, "value": to_data(value)}
        except UnwritableError as error:
            raise self._unsavable(error.path, str(error)) from None
        if shared := find_shared(value):
            body["shared"] = shared
        text = seal("value", FORMAT_VERSION, body, depth=3)
        require_loadable_size(text, "Split the data between several files.")
        try:
            copy = self._read(text)
        except FileError as error:
            raise would_not_load(error) from error
        if found := difference(value, copy):
            raise self._unsavable(found.path, "{} would load as {}".format(*found.shown()))
        with locked(self.path):
            if self._known is not None and os.path.isfile(self.path):
                text = self._merged(body) or text
            write_atomically(self.path, text)
        self._known = body["value"]

    def _merged(self, body: dict[str, Any]) -> str | None:
        """Return the text with the changes that are in the file, and keep that if any are lost."""
        theirs = read_text(self.path)
        try:
            value, whole = merge(self._known, body["value"], to_data(self._read(theirs)))
            text = seal("value", FORMAT_VERSION, body | {"value": value}, depth=3)
            self._read(text)
        except FileError:
            text, whole = None, False
        if not whole:
            write_atomically(free_name(self.path, "other"), theirs)
        return text

    def load(self) -> T:
        """Return the saved value or, if there is no file yet, one with the class's defaults.

        Raises:
            FileError: Something is wrong with the file, or there is none and a field has no
                default.
        """
        value = self._load()
        with suppress(UnwritableError):  # `save` says what is wrong with the class.
            self._known = to_data(value)
        return value

    def _load(self) -> T:
        if not os.path.lexists(self.path):
            try:
                return cast("T", from_data(self._kind, {}, Place(self.path)))
            except FileError:  # The class has no defaults, so report the missing file.
                pass
        return self._read(None)

    def _read(self, text: str | None) -> T:
        place = Place(self.path)
        file = _parse(place.path, text)
        self._versions.migrate(file.value, file.version, place)
        value: T = from_data(self._kind, file.value, place / "value")
        return substitute(value, find_copies(value, file.shared))

    def _unsavable(self, field: str, reason: str) -> SaveError:
        return SaveError(
            f"save: {self._kind.__name__}{field} cannot be saved: {reason}. "
            "Make it an annotated field of a type that can be."
        )


def read_value(path: Path) -> dict[str, Any]:
    """Return the content of a `SaveFile`, checked as far as it can be without its class."""
    return _parse(path, None).model_dump(exclude_defaults=True)


def _parse(path: Path, text: str | None) -> _File:
    return validate(_File, open_envelope(path, "value", FORMAT_VERSION, text)[1], Place(path))
