"""The classes that a save may name."""

import sys
from collections.abc import Iterable
from functools import cached_property
from types import MethodType, SimpleNamespace

from mini_ecs._files import Listing, UnwritableError, find_named, is_table, with_subclasses
from mini_ecs.data.saves._set_up import GameSetUp
from mini_ecs.loop._internal import event_classes
from mini_ecs.state import is_standard, layout

_LIBRARIES = ("numpy", "pygame")


class SaveListing(Listing):
    """Names a class that no annotation leads to by its module too, as in "game.weapons:Bullet".

    Such a name imports nothing. It can stand for a class of the game's own, or for plain values.

    Args:
        set_up: The game.
        exact: False for a file from before format 3, which left more to the annotations.
    """

    def __init__(self, set_up: GameSetUp, *, exact: bool = True) -> None:
        super().__init__(set_up.names.kinds)
        self.exact = exact
        self.set_up = set_up
        self._heard = event_classes(set_up.world)
        self._found: dict[str, type | None] = {}

    def name_elsewhere(self, kind: type) -> str:
        package = kind.__module__.partition(".")[0]
        # A library's inner modules come and go, and a path's class depends on the system.
        own = "Path" if package == "pathlib" and "Pure" not in kind.__name__ else kind.__qualname__
        is_library = is_standard(package) or package in _LIBRARIES
        module = package if is_library and hasattr(sys.modules[package], own) else kind.__module__
        name = own if module == "builtins" else f"{module}:{own}"
        found = self.class_elsewhere(name)
        if found is None or not (found is kind or (is_library and issubclass(kind, found))):
            raise UnwritableError(
                f"a load could not find the class {kind.__name__}; list it by a name"
            )
        return name

    def class_elsewhere(self, name: str) -> type | None:
        if not self.exact:
            return None
        if name not in self._found:
            self._found[name] = self.find(name if ":" in name else f"builtins:{name}")
        return self._found[name]

    def event_class(self, name: str, among: Iterable[type] = ()) -> type | None:
        """Return the class of an event, which is most likely one of these."""
        if self.exact and (listed := self.kinds.get(name)) is not None:
            return listed
        for named in map(with_subclasses, (among, self._heard)):
            if len(named.get(name, ())) == 1:
                return named[name][0]
        return self.kinds.get(name) or self.class_elsewhere(name) or self.find(name)

    def find(self, name: str) -> type | None:
        """Return a class by its name, with or without its module."""
        module, _, own = name.rpartition(":")
        known = self._known.get(own.rpartition(".")[2], [])
        for kind in known:
            if (kind.__module__, kind.__qualname__) == (module, own):
                return kind
        if (found := self._in_module(module, own)) is not None or is_standard(module):
            return found
        # Its module may have moved, or have been run as `__main__`, and older saves named none.
        moved = (self._in_module(each, own) for each in sorted(self.set_up.modules))
        return known[0] if len(known) == 1 else next(filter(None, moved), None)

    @cached_property
    def _known(self) -> dict[str, list[type]]:
        named = with_subclasses([*self.kinds.values(), *self._heard])
        for kind in set(self.set_up.classes()):
            if kind not in named.setdefault(kind.__name__, []):
                named[kind.__name__].append(kind)
        return named

    def _in_module(self, module: str, qualname: str) -> type | None:
        found = find_named(f"{module}:{qualname}")
        if not isinstance(found, type) or layout(found).role not in ("atom", "value", "object"):
            return None
        package, _, inner = found.__module__.partition(".")
        if is_standard(package) or package in _LIBRARIES:
            return found if found is SimpleNamespace or not is_table(found) else None
        is_own = package in self.set_up.packages or package == "mini_ecs" or not inner
        if is_own and [found] != self._known.get(found.__name__):
            self.strangers.add(found)
        return found if is_own or layout(found).role == "atom" else None


def games_method(owner: object, name: str) -> MethodType | None:
    """Return a method, if a save may name it. Python's own could delete a file, for one."""
    method = None if name.startswith("__") else getattr(owner, name, None)
    if not isinstance(method, MethodType) or isinstance(owner, type):
        return None
    package = (method.__module__ or "").partition(".")[0]
    return None if is_standard(package) or package in (*_LIBRARIES, "pydantic") else method
