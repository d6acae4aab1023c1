"""Saving a loop or a world to a file, and loading it back."""

import gc
import time
from collections.abc import Callable, Coroutine, Iterable, Iterator, Mapping
from contextlib import contextmanager
from inspect import iscoroutinefunction
from pathlib import Path
from typing import Any

from mini_ecs._files import (
    MAX_FILE_BYTES,
    Place,
    StrPath,
    decode,
    locate,
    require_listed_class,
    show,
    too_deep,
)
from mini_ecs.data.saves._copies import shared_objects_copied
from mini_ecs.data.saves._data import ParsedSave, SaveData, check_ids, check_loop, parse_save
from mini_ecs.data.saves._loading import Load
from mini_ecs.data.saves._names import ComponentNames
from mini_ecs.data.saves._saving import save_text
from mini_ecs.data.saves._set_up import GameSetUp
from mini_ecs.data.saves._slot import SlotFile
from mini_ecs.data.saves._versions import Versions
from mini_ecs.loop import Loop, LoopSnapshot
from mini_ecs.loop._internal import RunState, State, keeper_of, lifecycle, snapshot_from
from mini_ecs.world import World
from mini_ecs.world._internal import with_tables

_IN_MEMORY = Path("save")  # what an error calls one that has no file


class SaveFormat:
    """What a game's saves hold, and how old ones are brought up to date.

    Args:
        components: The classes and the scripts to save, each under a name that must never change.
        skip: The classes to leave out. A `Visual` needs no listing, and any other class that is
            in neither list is an error.
        version: The game's own number for this format. Raise it with each migration.
        migrations: For each older version, a function that edits its data into the next one's.

    Example:
        >>> from dataclasses import dataclass
        >>> from tempfile import TemporaryDirectory
        >>> from mini_ecs import Loop, World
        >>> from mini_ecs.data import SaveFormat
        >>> @dataclass
        ... class Gold:
        ...     coins: int
        >>> saves = SaveFormat({"gold": Gold})
        >>> with TemporaryDirectory() as folder, Loop(World()) as loop:
        ...     hero = loop.world.spawn(Gold(12))
        ...     saves.save(loop, f"{folder}/slot1.json")
        ...     loop.world.get(hero, Gold).coins = 0
        ...     saves.load(loop, f"{folder}/slot1.json")
        ...     print(loop.world.get(hero, Gold))
        Gold(coins=12)
    """

    def __init__(
        self,
        components: Mapping[str, type | Callable[..., Coroutine[Any, Any, object]]],
        *,
        skip: Iterable[type] = (),
        version: int = 1,
        migrations: Mapping[int, Callable[[SaveData], None]] | None = None,
    ) -> None:
        if not isinstance(components, Mapping) or not all(type(n) is str for n in components):
            raise TypeError("SaveFormat: give each class a name, as in {'health': Health}.")
        skipped = list(skip)
        listed = [*components.values(), *skipped]
        for kind in listed:
            if not iscoroutinefunction(kind):
                require_listed_class("SaveFormat", kind)
            if listed.count(kind) > 1:
                raise ValueError(f"SaveFormat: {kind.__name__} is listed twice. List it once.")
        classes = {name: each for name, each in components.items() if isinstance(each, type)}
        scripts = {name: each for name, each in components.items() if name not in classes}
        self._names = ComponentNames(classes, skipped, scripts)
        self._versions = Versions("SaveFormat", version, migrations)
        self._made = time.time_ns()
        self._files: dict[Path, SlotFile] = {}

    def save(self, world: Loop | World, path: StrPath) -> None:
        """Write a loop's whole state, or a world alone. If that fails, the old file is still whole.

        What another copy of the game has saved there meanwhile is kept, as `NAME.other-1`.

        That stays until the other copy saves again. A read-only file is never overwritten, and a
        killed process may leave a hidden `.tmp` file beside the save.

        Args:
            world: A loop, between its fixed steps, or a world.
            path: The file. Its folder is made if need be.

        Raises:
            SaveError: Something would not load as it is, or an error cut the latest step short.
            LifecycleError: A fixed system is running, or a fixed phase has a task or a
                `ctx.after` call that may not be dropped.
            FileError: The file cannot be written.
        """
        _require_target("save", world)
        self._file(path).write(world, self._text(world, Path(path)))

    def load(self, world: Loop | World, path: StrPath) -> None:
        """Replace the state with a save's, as `Loop.restore` or `World.restore` does.

        A world's save loads into a loop as the start of a run.

        Args:
            world: A loop, or a world. A loop that has not started loads the save as it starts.
            path: The file, which may be the save of a loop or of a world.

        Raises:
            FileError: Something is wrong with the file. Nothing has changed.
            LifecycleError: A fixed system or a handler is running.
        """
        _require_target("load", world)
        self._load(world, self._file(path).read(world), Place(locate(path)))

    def to_bytes(self, world: Loop | World) -> bytes:
        """Return what `save` would write, as for a cloud save. It raises the same errors."""
        _require_target("to_bytes", world)
        return self._text(world, _IN_MEMORY).encode()

    def load_bytes(self, world: Loop | World, data: bytes) -> None:
        """Load what `to_bytes` returned, as `load` does a file."""
        _require_target("load_bytes", world)
        place = Place(_IN_MEMORY)
        if len(data) > MAX_FILE_BYTES:
            raise place.error(f"it is over the limit of {MAX_FILE_BYTES:,} bytes")
        self._load(world, decode(data, place.path), place)

    def delete(self, path: StrPath) -> None:
        """Delete a save, if it is there. Another copy's save stays, or takes its place.

        Raises:
            FileError: The file cannot be deleted.
        """
        self._file(path).delete()

    def _file(self, path: StrPath) -> SlotFile:
        file = locate(path)
        return self._files.setdefault(file.absolute(), SlotFile(file, self._made))

    def _text(self, world: Loop | World, path: Path) -> str:
        with _garbage_collection_paused():
            return save_text(world, self._names, self._versions.current, Place(path))

    def _load(self, world: Loop | World, text: str, place: Place) -> None:
        with _garbage_collection_paused():
            if isinstance(world, World):
                state = self._read(world, text, place)
                world.restore(with_tables(state.world, state.tables))
            elif lifecycle(world) is State.NEW:
                self._load_at_start(world, text, place)
            else:
                world.restore(snapshot_from(self._read(world, text, place), text))

    def _load_at_start(self, loop: Loop, text: str, place: Place) -> None:
        """Read the save now, to check it, and again once every system has been initialized."""
        early = snapshot_from(self._read(loop, text, place), text)

        def complete(snapshot: LoopSnapshot) -> LoopSnapshot:
            waiting.cancel()
            if snapshot is not early:
                return snapshot
            return snapshot_from(self._read(loop, text, place), text)

        loop.restore(early)
        waiting = keeper_of(loop).interceptors.add(complete)

    def _read(self, target: Loop | World, text: str, place: Place) -> RunState:
        try:
            return Load(GameSetUp(target, self._names), self._migrated(text, place), place).state()
        except RecursionError:
            raise too_deep(place.path) from None

    def _migrated(self, text: str, place: Place) -> ParsedSave:
        save = parse_save(place.path, text)
        if save.version != self._versions.current:
            check_ids(place.path, save.data)
            with shared_objects_copied(save.data):
                self._versions.migrate(save.data, save.version, place)
                check_loop(place.path, save.data)
        return save


def read_snapshot(saves: SaveFormat, loop: Loop, text: str, path: Path) -> LoopSnapshot:
    """Return what loading a save's text would restore, for a loop that is starting or has started.

    Raises:
        FileError: Something is wrong with the text. The message names `path`.
    """
    return snapshot_from(saves._read(loop, text, Place(path)), text)


def _require_target(operation: str, target: object) -> None:
    if not isinstance(target, Loop | World):
        raise TypeError(
            f"{operation}: pass a Loop or a World, and then a path, not {show(target)}."
        )


@contextmanager
def _garbage_collection_paused() -> Iterator[None]:
    """A save makes many small containers, which the collector would scan again and again."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()
