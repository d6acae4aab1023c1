"""One module for each contender, with a function for each workload that it can do.

Each function takes a size, sets up, and returns a `Case`. Each is written in its library's fastest
idiom, and leaves the same result.
"""

from importlib import import_module
from importlib.metadata import distributions
from types import ModuleType

# For each name: its module here, and the package that it needs.
_KNOWN = {
    "mini_ecs": ("objects", "mini-ecs"),
    "mini_ecs packed": ("packed", "mini-ecs"),
    "esper": ("with_esper", "esper"),
    "tcod-ecs": ("with_tcod", "tcod-ecs"),
    "keelpy": ("with_keel", "keelpy"),
    "microecs": ("with_microecs", "microecs"),
    "bare loop": ("bare", "mini-ecs"),
    "raw numpy": ("raw_numpy", "numpy"),
    "pygame.sprite": ("with_groups", "pygame-ce"),
}
_INSTALLED = {each.name.replace("_", "-") for each in distributions()}
MISSING = [name for name, (_, package) in _KNOWN.items() if package not in _INSTALLED]
CONTENDERS: dict[str, ModuleType] = {
    name: import_module(f"{__name__}.{module}")
    for name, (module, _) in _KNOWN.items()
    if name not in MISSING
}
