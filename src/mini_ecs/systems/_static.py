"""Finding and replacing a scope's static data, for tools that do not know the game's tags."""

from collections.abc import Iterator

from mini_ecs.state import attributes
from mini_ecs.systems._scope import Scope, registries


def static_values(scope: Scope) -> Iterator[object]:
    """Yield, phase by phase, each field of the tag's instance and each value of `set_data`."""
    for registry in registries(scope):
        yield from attributes(registry.static).values()
        yield from registry.static_data.values()


def replace_static(scope: Scope, old: object, new: object) -> None:
    """Put `new` wherever the static data holds `old` or a copy of it, or is keyed by its class."""
    if new is None:
        return
    for registry in registries(scope):
        for name, value in attributes(registry.static).items():
            if old is not None and (value is old or (type(value) is type(old) and value == old)):
                object.__setattr__(registry.static, name, new)  # the tag may be frozen
        for key, value in registry.static_data.items():
            if value is old or key is type(new):
                registry.static_data[key] = new
