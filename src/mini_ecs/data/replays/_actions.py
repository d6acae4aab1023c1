"""The names in replays of actions whose enum is not in the config's bindings."""

import sys
from enum import Enum
from pathlib import Path


def full_name(action: Enum) -> str:
    """Return a name such as `pong:Cheat.WIN`. A script goes by its file, as when it is imported."""
    kind = type(action)
    module = _script() if kind.__module__ == "__main__" else kind.__module__
    return f"{module}:{kind.__qualname__}.{action.name}"


class ActionsByName(dict[str, Enum]):
    """A game's actions, which also finds one by its full name. It imports nothing."""

    def __contains__(self, name: object) -> bool:
        if not super().__contains__(name) and (action := _find(str(name))) is not None:
            self[str(name)] = action
        return super().__contains__(name)


def _find(name: str) -> Enum | None:
    module, _, path = name.partition(":")
    found: object = sys.modules.get("__main__" if module == _script() else module)
    for step in path.split("."):
        found = _member(found, step)
    return found if isinstance(found, Enum) else None


def _member(owner: object, name: str) -> object:
    members = owner.__members__ if isinstance(owner, type(Enum)) else getattr(owner, "__dict__", {})
    return members.get(name)


def _script() -> str:
    main = sys.modules["__main__"]
    return getattr(main.__spec__, "name", "") or Path(getattr(main, "__file__", "")).stem
