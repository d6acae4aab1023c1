"""Reading a save for a world or a loop, into the state that a restore puts in place."""

from functools import partial

from mini_ecs._files import Place, using
from mini_ecs.data.saves._data import ParsedSave
from mini_ecs.data.saves._entities import ComponentNames, EntityReader
from mini_ecs.data.saves._format2 import join_copies
from mini_ecs.data.saves._loop_reader import LoopReader
from mini_ecs.data.saves._reader import SaveReader
from mini_ecs.data.saves._set_up import GameSetUp
from mini_ecs.data.saves._systems import Systems
from mini_ecs.data.saves._view import View
from mini_ecs.data.saves._visuals import load_forms
from mini_ecs.loop import Loop
from mini_ecs.loop._internal import RunState, State, event_classes, keeper_of, lifecycle
from mini_ecs.state import Copier
from mini_ecs.world import World
from mini_ecs.world._internal import decoration_makers


class Target:
    """A world or a loop, as one save or load sees it."""

    def __init__(self, source: Loop | World, names: ComponentNames) -> None:
        load_forms()
        keeper = None if isinstance(source, World) else keeper_of(source)
        if keeper and isinstance(source, Loop) and lifecycle(source) is State.NEW:
            keeper.note_start()  # Systems may have been added since it last looked.
        elif keeper and keeper.started:
            keeper.note_subscribers()
        self.names = names
        self.world = source if isinstance(source, World) else source.world
        self.systems = None if keeper is None else Systems(keeper)
        self.set_up = GameSetUp(
            self.world, keeper, [*names.kinds.values(), *names.scripts.values()]
        )
        self.view = View(decoration_makers(self.world))
        self.heard = event_classes(self.world)


class Load:
    """The values of a save. Making it changes nothing in the game, and may raise `FileError`.

    Args:
        target: The game.
        save: The save, after any migrations.
        place: The file.
        stand_ins: For a trial, what pairs the game's objects with copies. It reads no visuals.
    """

    def __init__(
        self, target: Target, save: ParsedSave, place: Place, stand_ins: Copier | None = None
    ) -> None:
        names, data, exact = target.names, save.data, save.format_version >= 3
        self._world = target.world
        self.reader = reader = SaveReader(names.kinds, target.set_up, target.heard, exact=exact)
        reader.objects, reader.stand_ins = data.objects, stand_ins
        reader.keep_late_variables()
        self.entities = entities = EntityReader(names, target.view, data, place)
        self.loop = loop = None
        if target.systems is not None and data.loop is not None:
            self.loop = loop = LoopReader(target.systems, names, reader, data.loop, place)
        with using(reader), reader.leaving_no_trace():
            entities.read()
            if not exact:
                if loop is not None:
                    loop.read()
                join_copies(data, names, entities, loop, reader)
            if stand_ins is None:
                entities.read_visuals()
            reader.component = partial(entities.component, decorating=stand_ins is None)
            if loop is not None:
                if exact:
                    loop.read()
                loop.hand_out()
            reader.finish(place)

    def state(self) -> RunState:
        """Return what to restore."""
        world = self.entities.snapshot(self._world)
        if self.loop is None:
            return RunState(world, sent=(), tables=self.reader.tables)
        return self.loop.state(world)
