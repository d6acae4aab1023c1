"""What a game has before a load: its systems as they started, its static data and its constants.

A save names such an object by its place, so that it loads as itself.
"""

import random
from collections.abc import Iterator, Sequence
from functools import cached_property
from types import CellType, FunctionType
from typing import Annotated, Any, Final, get_args, get_origin

from mini_ecs._files import attribute_hints
from mini_ecs.data.saves._names import ComponentNames
from mini_ecs.data.saves._paths import follow, has_index, without_module
from mini_ecs.data.saves._systems import Systems
from mini_ecs.data.saves._view import View
from mini_ecs.data.saves._visuals import load_forms
from mini_ecs.loop import Loop
from mini_ecs.loop._internal import State, StateKeeper, keeper_of, lifecycle
from mini_ecs.state import (
    UNSET,
    Places,
    Root,
    Table,
    changed_rows,
    constants,
    difference,
    freeze,
    is_standard,
    layout,
    per_class,
)
from mini_ecs.world import World
from mini_ecs.world._internal import decoration_makers


class GameSetUp:
    """One world or loop, and its places, for the length of one save or load.

    Attributes:
        systems: The systems of a loop.
        state: The fixed systems and the subscribers, with what they held as the loop started.
        modules: The modules that the systems and the listed classes come from.
        packages: The packages of those.
        is_complete: False until every system's `init` has run.
    """

    def __init__(self, game: Loop | World, names: ComponentNames) -> None:
        load_forms()
        keeper = None if isinstance(game, World) else _up_to_date_keeper(game)
        start = None if keeper is None else keeper.start
        kinds = [*names.kinds.values(), *names.scripts.values()]
        self.names = names
        self.world = world = game if isinstance(game, World) else game.world
        self.view = View(decoration_makers(world))
        self.systems = None if keeper is None else Systems(keeper)
        self.is_complete = keeper is None or keeper.started
        self.state = Places({}) if start is None else start.state
        self.modules = {kind.__module__ for kind in kinds} | (start.modules if start else set())
        self._static = Places({"world": world}) if start is None else start.others
        self.packages = {name.partition(".")[0] for name in self.modules}
        self._constants: dict[str | None, Places] = {}
        self._ids: dict[str | None, set[int]] = {}

    def place_of(self, value: object) -> str | None:
        """Return the path to this very object, if it has one."""
        outer, own = self.outer_place(value), self.state.path_of(value)
        # Which constant a system started with may have been drawn from the seed.
        return (
            outer if outer and not (own and has_index(outer) and id(value) in self.changed) else own
        )

    def outer_place(self, value: object) -> str | None:
        """Return the path to an object of the static data or of a constant."""
        paths = (places.path_of(value) for places in self._outer_places(type(value)))
        return next(filter(None, paths), None)

    def at(self, path: str, kind: type = object) -> Any:
        """Return the object in a place, or None. The constants of `kind`'s package count too."""
        paths = dict.fromkeys([path, without_module(path)])  # A constant may have moved.
        found = (follow(places, each) for each in paths for places in self._all_places(kind))
        return next((each for each in found if each is not None), None)

    def function_named(self, name: str, likely: FunctionType) -> FunctionType:
        """Return the one function of this name that the systems started with, or else `likely`."""
        if likely.__qualname__ == name:
            return likely
        tables = (table for table in self.state.image.tables if table.kind is FunctionType)
        named = {each for table in tables for each in table.objects if each.__qualname__ == name}
        return named.pop() if len(named) == 1 else likely

    def ids(self, kind: type) -> set[int]:
        """Return ids, among which is that of each instance that has a place."""
        if (package := self._other_package(kind)) not in self._ids:
            self._ids[package] = set().union(*(each.ids for each in self._all_places(kind)))
        return self._ids[package]

    def is_static(self, value: object) -> bool:
        """Whether it is static data that a system started with, and that is still as it was."""
        is_both = self._static.path_of(value) and self.state.path_of(value)
        return bool(is_both) and self.is_as_set_up(value)

    def entries(self, target: object) -> dict[str, Any] | None:
        """Return what an object held as the loop started, if the state had it then."""
        if (found := self._rows.get(id(target))) is None:
            return None
        columns, row = found
        return {name: column[row] for name, column in columns.items() if column[row] is not UNSET}

    @cached_property
    def changed(self) -> dict[int, object]:
        """The objects of the start, by id, whose own contents are not what they were."""
        return {id(each): each for table in self.state.image.tables for each in _changed(table)}

    @cached_property
    def late_variables(self) -> list[CellType]:
        """The closures' variables that had no value as the loop started."""
        tables = (table for table in self.state.image.tables if table.kind is CellType)
        pairs = (zip(t.objects, t.columns["[variable]"], strict=True) for t in tables)
        return [cell for each in pairs for cell, value in each if not value]

    def is_as_set_up(self, value: object) -> bool:
        """Whether nothing in a value of the start has changed, and none of it is a generator."""
        return not any(
            _is_generator(table.kind) or not self.changed.keys().isdisjoint(map(id, table.objects))
            for table in freeze("save", [Root([value])]).tables
        )

    def classes(self) -> Iterator[type]:
        """Yield the classes that the state had as the loop started, and those of its values."""
        for table in self.state.image.tables:
            yield table.kind
            for name, column in table.columns.items():
                for values in column if name.startswith("[") else [column]:
                    kinds = set(map(type, values))
                    yield from kinds
                    if any(issubclass(kind, type) for kind in kinds):
                        yield from (each for each in values if isinstance(each, type))

    @cached_property
    def _rows(self) -> dict[int, tuple[dict[str, Sequence[Any]], int]]:
        tables = ((table.objects, table.columns) for table in self.state.image.tables)
        return {id(each): (c, row) for objects, c in tables for row, each in enumerate(objects)}

    def _all_places(self, kind: type) -> Iterator[Places]:
        yield self.state
        yield from self._outer_places(kind)

    def _outer_places(self, kind: type) -> Iterator[Places]:
        yield self._static
        for key in dict.fromkeys([None, self._other_package(kind)]):
            if key not in self._constants:
                self._constants[key] = constants(self.modules if key is None else [key])
            yield self._constants[key]

    def _other_package(self, kind: type) -> str | None:
        """Return a class's package, if that may be the game's though nothing else has led to it."""
        package = _package_of(kind)
        return None if package in self.packages else package


@per_class
def _package_of(kind: type) -> str | None:
    package = kind.__module__.partition(".")[0]
    return None if package in ("mini_ecs", "numpy", "pygame") or is_standard(package) else package


def _up_to_date_keeper(loop: Loop) -> StateKeeper:
    keeper = keeper_of(loop)
    if lifecycle(loop) is State.NEW:
        keeper.note_start()  # Systems may have been added since it last looked.
    elif keeper.started:
        keeper.note_subscribers()
    return keeper


def is_tuning(owner: object, name: str) -> bool:
    """Whether an attribute of the start takes the new code's value, unless it has changed."""
    hint = attribute_hints(type(owner)).get(name)
    hint = get_args(hint)[0] if get_origin(hint) is Annotated else hint
    return layout(type(owner)).frozen or Final in (hint, get_origin(hint))


def _changed(table: Table) -> list[object]:
    found, objects, before = layout(table.kind), table.objects, table.columns
    now, unset = found.split(objects), [UNSET] * len(objects)
    names = (before.keys() | now.keys()) - found.caches
    rows: set[int] = set()
    for name in names:
        old, new = before.get(name, unset), now.get(name, unset)
        # A mask's bits and a generator's state are new objects each time that they are read.
        is_copy = found.contents is not None and name in found.contents.readers and name[0] != "["
        rows.update(r for r in changed_rows(old, new) if not is_copy or difference(old[r], new[r]))
    return [objects[row] for row in rows]


def _is_generator(kind: type) -> bool:
    """One that has not been used yet still holds this run's seed."""
    return issubclass(kind, random.Random) or kind.__module__.startswith("numpy.random")
