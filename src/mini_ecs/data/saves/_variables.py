"""The objects that a game keeps in global variables and class attributes, singletons among them.

Unlike a constant, a variable may come to name another object, which a load must not overwrite. So
a save notes all the names of an object, and a load is sure of one only if it has no other name.
"""

from collections.abc import Iterable
from functools import cached_property
from types import SimpleNamespace

from mini_ecs._files import is_table
from mini_ecs.data.saves._paths import beginnings, follow, has_index, without_module
from mini_ecs.data.saves._schema import VariableTable
from mini_ecs.state import constants, is_standard, layout, parts, per_class
from mini_ecs.world import World
from mini_ecs.world._internal import records

_MOST_PATHS = 8


class Variables:
    """The data and constants in some modules, beside the world that is being saved or loaded."""

    def __init__(self, modules: Iterable[str], world: World) -> None:
        self.places = constants(modules, _is_wanted)
        self._world = world

    def describe(self, value: object) -> VariableTable:
        """Return what `find` knows an object by. It must be in `places`."""
        paths = self._paths[id(value)]
        way = [self.places.by_path.get(each) for each in beginnings(paths[0])]
        return {
            "paths": paths,
            "holders": [path for each in way[1:] for path in self._paths.get(id(each), ())],
            "spawned": any(id(each) in self._components and _can_change(each) for each in way),
        }

    def find(self, saved: VariableTable, kind: type) -> tuple[object, bool]:
        """Return today's object, or None, and whether it is surely the one that was saved."""
        names, likely = _names(saved), None
        for path in saved["paths"][:_MOST_PATHS]:
            has_moved = path.partition(":")[0] not in self._modules
            own = follow(self.places, without_module(path) if has_moved else path)
            if type(own) is not kind:
                continue
            today = self.describe(own)
            if saved["spawned"] and not today["spawned"]:  # It may be another world's component.
                continue
            if _names(today) <= names and not has_index(path) and layout(kind).role == "object":
                return own, True
            likely = own if likely is None else likely
        return likely, False

    @cached_property
    def _modules(self) -> set[str]:
        return {name.partition(":")[0] for name in self.places.named}

    @cached_property
    def _paths(self) -> dict[int, list[str]]:
        paths: dict[int, list[str]] = {}
        for path, each in self.places.by_path.items():
            if without_module(path) != path and len(paths.setdefault(id(each), [])) < _MOST_PATHS:
                paths[id(each)].append(path)
        return paths

    @cached_property
    def _components(self) -> dict[int, object]:
        return {id(each): each for record in records(self._world) for each in record.components}


def _is_wanted(name: str, value: object) -> bool:
    return name.isupper() or (not name.startswith("__") and _is_data(type(value)))


@per_class
def _is_data(kind: type) -> bool:
    """Whether it is the game's to save. `os.environ` is not, even if the game imports it."""
    is_pythons = is_table(kind) and is_standard(kind.__module__) and kind is not SimpleNamespace
    return layout(kind).role in ("value", "object") and not is_pythons


def _can_change(value: object) -> bool:
    return layout(type(value)).role == "object" and bool(parts(value))


def _names(table: VariableTable) -> set[str]:
    return set(map(without_module, table["paths"] + table["holders"]))
