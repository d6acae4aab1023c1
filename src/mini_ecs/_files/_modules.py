"""Classes and functions by the names of their modules. Such a name imports nothing."""

import sys
from functools import reduce
from pathlib import Path
from typing import Any


def full_name(thing: Any) -> str:
    """Return a name such as `pong:Cheat`. The main module goes by its file, as when imported."""
    module = _main() if thing.__module__ == "__main__" else thing.__module__
    return f"{module}:{thing.__qualname__}"


def find_named(name: str) -> object:
    """Undo `full_name`, or return None."""
    module, _, qualname = name.rpartition(":")
    # A launcher may have the name of the module that it imports.
    homes = ["__main__", module] if module == _main() else [module]
    found = (reduce(_member, qualname.split("."), sys.modules.get(home)) for home in homes)
    return next((each for each in found if each is not None), None)


def _member(owner: Any, name: str) -> Any:
    return getattr(owner, "__dict__", {}).get(name)


def _main() -> str:
    main = sys.modules["__main__"]
    path = Path(getattr(main, "__file__", "__main__"))
    return getattr(_member(main, "__spec__"), "name", "") or path.stem
