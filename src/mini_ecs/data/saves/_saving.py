"""Writing the text of a save, and trying that it loads as the same."""

import copy
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from functools import partial
from itertools import zip_longest

from mini_ecs._files import FileError, Place
from mini_ecs.data.saves._data import FORMAT_VERSION, ParsedSave, SaveData, check_loop, to_text
from mini_ecs.data.saves._entities import EntityWriter, roots_of
from mini_ecs.data.saves._errors import SaveError, require_loadable_size, unsavable, would_not_load
from mini_ecs.data.saves._loading import Load
from mini_ecs.data.saves._loop_writer import LoopWriter
from mini_ecs.data.saves._names import ComponentNames
from mini_ecs.data.saves._set_up import GameSetUp
from mini_ecs.data.saves._systems import entries_of
from mini_ecs.data.saves._visuals import VISUAL_FORMS
from mini_ecs.data.saves._writer import SaveWriter
from mini_ecs.loop import Loop
from mini_ecs.loop._internal import capture_for_save
from mini_ecs.state import (
    Copier,
    Fingerprint,
    Fixture,
    Image,
    RefusedValueError,
    Root,
    freeze,
    layout,
    overlapping,
)
from mini_ecs.world import World
from mini_ecs.world._internal import editor_of, next_entity, snapshot_of


def save_text(source: Loop | World, names: ComponentNames, version: int, place: Place) -> str:
    """Return the text of a save, or raise `SaveError` or `LifecycleError`."""
    try:
        return _Save(source, names, place).text(version)
    except RefusedValueError as error:
        raise SaveError(str(error)) from None
    except RecursionError:
        raise SaveError(
            "save: a deque holds itself, or frozen values are nested hundreds deep. Use a list."
        ) from None


def _overlapping(walk: Fingerprint) -> list[list[object]]:
    return overlapping((group.layout.kind, group.objects) for group in walk.groups)


class _Save:
    def __init__(self, source: Loop | World, names: ComponentNames, place: Place) -> None:
        world = source if isinstance(source, World) else source.world
        self._nothing = snapshot_of(editor_of(world), 0, ())
        self._state = (
            None if isinstance(source, World) else capture_for_save(source, "save", self._nothing)
        )
        if editor_of(world).half_done:
            raise SaveError(
                "save: an error cut the latest step short, so the game is in a state that it could "
                "never have reached. Keep the last save, or restore a snapshot first."
            )
        self._names = names
        self._place = place
        self._set_up = set_up = GameSetUp(source, names)
        self._entities = EntityWriter(set_up)
        self._roots = list(roots_of(names, self._entities.columns, self._entities.ids))
        if (systems := set_up.systems) is not None and self._state is not None:
            pending = {path: entries_of(each)["_pending"] for path, each in systems.queues.items()}
            self._roots += systems.roots(
                [*systems.saved.values()], self._state, pending, names.is_apart
            )

    def text(self, version: int) -> str:
        set_up, walk = self._set_up, self._walked(self._roots)
        writer = SaveWriter(set_up, walk, self._roots)
        writer.elsewhere = self._entities.apart()
        data = SaveData(next_entity(set_up.world) - 1, [], objects=writer.objects)
        if set_up.systems is not None and self._state is not None:
            writer.elsewhere |= set_up.systems.with_fields()
            data.loop = LoopWriter(set_up.systems, writer).write(self._state)
        with self._decorations_undone():
            data.entities = self._entities.write(writer)
        try:
            text = to_text(version, data)
        except ValueError:
            raise SaveError("save: a number has thousands of digits. Keep it smaller.") from None
        require_loadable_size(text, "Keep particles and the like in `loop.effects`.")
        try:
            loaded = self._walked(
                self._trial(ParsedSave(FORMAT_VERSION, version, data), writer.placed)
            )
        except FileError as error:
            raise would_not_load(error) from error
        if found := walk.difference(loaded):
            reason = "{} would load as {}".format(*found.shown())
            raise unsavable(found.root.name(found.row), found.path, reason)
        for arrays, copies in zip_longest(_overlapping(walk), _overlapping(loaded), fillvalue=()):
            if arrays and len(arrays) != len(copies):
                reason = "it shares memory with another array, and would load as a copy"
                raise unsavable(*walk.place_of(arrays[-1]), reason)
        return text

    def _walked(self, roots: list[Root]) -> Fingerprint:
        def hidden(kind: type) -> bool:
            return self._names.is_apart(kind) or issubclass(kind, Fixture)

        walk = Fingerprint("save", hidden, exact=True)
        walk.digest(roots)
        return walk

    @contextmanager
    def _decorations_undone(self) -> Iterator[None]:
        """Visuals are compared with new decorations, and making one may draw a random number."""
        is_needed = any(extra in VISUAL_FORMS for _, extra in self._set_up.view.rules)
        before = freeze("save", self._roots if is_needed else ())
        try:
            yield
        finally:
            before.restore()

    def _trial(self, save: ParsedSave, placed: Iterable[object]) -> list[Root]:
        """Load the data into copies of the game's own objects, and return what it came to."""
        set_up, systems = self._set_up, self._set_up.systems
        saved = [] if systems is None else list(systems.saved.values())
        frozen = (each for each in saved if layout(type(each)).frozen)
        copier = Copier({id(each): layout(type(each)).blanks([each])[0] for each in frozen})
        partials = (table for table in set_up.state.image.tables if issubclass(table.kind, partial))
        copier.memo |= {id(each): copy.copy(each) for table in partials for each in table.objects}
        constants = [each for each in placed if set_up.state.path_of(each) is None]
        image = freeze("save", [Root(constants)])
        copier.image(Image([*image.tables, *set_up.state.image.tables])).restore()
        check_loop(self._place.path, save.data)
        load = Load(self._set_up, save, self._place, copier)
        tables = [each for each in load.reader.tables() if layout(each.kind).role != "fixture"]
        Image(tables).restore()
        roots = list(roots_of(self._names, load.entities.columns, load.entities.ids))
        if systems is not None and load.loop is not None:
            state = load.loop.state(self._nothing)
            roots += systems.roots(
                copier.values(saved), state, load.loop.pending, self._names.is_apart
            )
        return roots
