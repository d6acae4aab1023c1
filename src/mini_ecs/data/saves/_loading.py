"""Reading a save for a world or a loop, into the state that a restore puts in place."""

from functools import partial

from mini_ecs._files import Place, using
from mini_ecs.data.saves._data import ParsedSave
from mini_ecs.data.saves._entities import EntityReader
from mini_ecs.data.saves._format2 import join_copies
from mini_ecs.data.saves._loop_reader import LoopReader
from mini_ecs.data.saves._reader import SaveReader
from mini_ecs.data.saves._set_up import GameSetUp
from mini_ecs.loop._internal import RunState
from mini_ecs.state import Copier


class Load:
    """The values of a save. Making it changes nothing in the game, and may raise `FileError`.

    Args:
        set_up: The game.
        save: The save, after any migrations.
        place: The file.
        stand_ins: For a trial, what pairs the game's objects with copies. It reads no visuals.
    """

    def __init__(
        self, set_up: GameSetUp, save: ParsedSave, place: Place, stand_ins: Copier | None = None
    ) -> None:
        self.reader = reader = SaveReader(set_up, save, stand_ins)
        self.entities = entities = EntityReader(set_up, save.data, place)
        self.loop = loop = None
        if set_up.systems is not None and save.data.loop is not None:
            self.loop = loop = LoopReader(set_up.systems, reader, save.data.loop, place)
        with using(reader), reader.leaving_no_trace():
            entities.read()
            if stand_ins is None:
                entities.read_visuals()
            reader.component = partial(entities.component, decorating=stand_ins is None)
            if loop is not None:
                loop.read()
            if not reader.exact:
                join_copies(save.data, reader, entities, loop)
            reader.finish(place)

    def state(self) -> RunState:
        """Return what to restore."""
        world = self.entities.snapshot(self.reader.set_up.world)
        if self.loop is None:
            return RunState(world, sent=(), tables=self.reader.tables())
        return self.loop.state(world)
