"""Changes made by hand, named so that they can be made again after a seek, a reload or a replay."""

import copy
from collections.abc import Callable, Mapping
from numbers import Real
from typing import Any, NamedTuple

from mini_ecs import state
from mini_ecs.loop._callbacks import Callbacks
from mini_ecs.loop._loop import Loop
from mini_ecs.world import Entity, World
from mini_ecs.world._internal import attached


class Field(NamedTuple):
    """`path` holds steps such as `.speed` and `[0]`, from the component whose class is `kind`."""

    entity: Entity
    kind: str
    path: tuple[str, ...]

    def read(self, world: World) -> object:
        """Return its value, or None if the world has no such field."""
        value = self._component(world)
        for step in self.path:
            value = parts(value).get(step)
        return value

    def write(self, world: World, value: object) -> None:
        """Set it, if the world has it. A frozen component is replaced."""
        if is_number(self.read(world)):
            component = self._component(world)
            if (changed := _with(component, self.path, value)) is not component:
                world.replace(self.entity, changed)

    def _component(self, world: World) -> object:
        held = world.components(self.entity) if self.entity in world else ()
        return next((each for each in held if type(each).__name__ == self.kind), None)


class Edit(NamedTuple):
    """A number for an entity's field or, where `owner` is a tag's name, a system on or off."""

    owner: int | str
    name: str
    path: tuple[str, ...]
    value: float

    def apply(self, loop: Loop) -> None:
        """Change the loop, if it has such a field or system."""
        if isinstance(self.owner, int):
            Field(Entity(self.owner), self.name, self.path).write(loop.world, self.value)
        for batch in loop.scope.batches():
            if batch.tag.__name__ == self.owner and self.name in batch.names:
                batch.enabled = bool(self.value)

    def make(self, loop: Loop) -> None:
        """Change the loop, and tell whatever records it."""
        self.apply(loop)
        for watcher in attached(loop.world, edit_watchers):
            watcher(self)


def edit_watchers(_: World) -> Callbacks[Callable[[Edit], object]]:
    """Attached to a world: what to tell of each edit of its loop."""
    return Callbacks()


def parts(value: object) -> Mapping[str, object]:
    """Return a value's fields or items, each under the step that reaches it."""
    found = state.layout(type(value))
    named = found.contents is None and found.role in ("object", "value")
    short = isinstance(value, tuple | list) and len(value) <= 40
    held = state.parts(value) if named or short else {}
    # A class keeps its slots in alphabetical order.
    bases = reversed(type(value).__mro__)
    declared = [f".{name}" for base in bases for name in vars(base).get("__slots__", ())]
    return {step: held[step] for step in (*declared, *held) if step in held}


def is_number(value: object) -> bool:
    """Whether a value can be typed in."""
    return type(value) in (int, float) or (isinstance(value, Real) and hasattr(value, "dtype"))


def _with(holder: Any, path: tuple[str, ...], value: object) -> object:
    """Return `holder` with the value at `path`: itself if it can change, or else a copy."""
    step = path[0]
    if path[1:]:
        inner = parts(holder)[step]
        if (value := _with(inner, path[1:], value)) is inner:
            return holder
    if step.startswith("["):
        items = holder if isinstance(holder, list) else list(holder)
        items[int(step[1:-1])] = value
        return holder if items is holder else tuple.__new__(type(holder), items)
    try:
        setattr(holder, step[1:], value)
    except AttributeError:  # frozen, and so perhaps shared
        holder = copy.copy(holder)
        object.__setattr__(holder, step[1:], value)
    return holder
