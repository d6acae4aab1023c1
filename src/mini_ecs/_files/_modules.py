"""Classes and functions by the names of their modules. Such a name imports nothing."""

import sys
from pathlib import Path
from typing import Any


def full_name(thing: Any) -> str:
    """Return a name such as `pong:Cheat`. The main module goes by its file, as when imported."""
    module = _main() if thing.__module__ == "__main__" else thing.__module__
    return f"{module}:{thing.__qualname__}"


def find_named(name: str) -> object:
    """Undo `full_name`, or return None."""
    module, _, qualname = name.rpartition(":")
    found: object = sys.modules.get("__main__" if module == _main() else module)
    for step in qualname.split("."):
        found = getattr(found, "__dict__", {}).get(step)
    return found


def _main() -> str:
    main = sys.modules["__main__"]
    path = Path(getattr(main, "__file__", "__main__"))
    return getattr(main.__spec__, "name", "") or path.stem
