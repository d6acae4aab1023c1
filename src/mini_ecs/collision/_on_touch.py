"""Hearing two kinds of entity meet."""

import warnings
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

from mini_ecs.collision._box import Box
from mini_ecs.collision._overlaps import OverlapBegan, Sensor
from mini_ecs.collision._packed_box import PackedBox
from mini_ecs.systems import Context, SystemsType, UpdateSystem
from mini_ecs.systems._internal import OnEvent, name_of
from mini_ecs.world import Entity, World

A = TypeVar("A")
B = TypeVar("B")
Tag = TypeVar("Tag", bound=SystemsType)


@dataclass(frozen=True, slots=True)
class Touch(Generic[A, B]):
    """What `on_touch` gives its handler: the two components asked for, and their entities."""

    first: A
    second: B
    first_entity: Entity
    second_entity: Entity


def on_touch(
    first: type[A], second: type[B], handle: Callable[[Context[Tag], Touch[A, B]], object]
) -> UpdateSystem[Tag]:
    """Return a system that calls `handle(ctx, touch)` when a `first` begins to overlap a `second`.

    Either of the two entities needs a `Sensor`. A touch is heard once even if both have one, and
    not at all if an earlier handler has despawned either, so a coin is never picked up twice.

    Removing a sensor switches its touches off. It warns once if both kinds are there before either
    has had one.
    """

    def hear(ctx: Context[Tag], began: OverlapBegan) -> None:
        world, ids = ctx.world, (began.sensor, began.other)
        if began.repeat or began.sensor not in world or began.other not in world:
            return
        for one, other in (ids, ids[::-1]):
            if world.has(one, first) and world.has(other, second):
                handle(ctx, Touch(world.get(one, first), world.get(other, second), one, other))
                return

    if not (isinstance(first, type) and isinstance(second, type) and callable(handle)):
        raise TypeError("on_touch: pass two classes and a function: on_touch(Player, Coin, take).")
    hear.__qualname__ = f"{name_of(handle)} of {first.__name__} and {second.__name__}"
    return _OnTouch(first, second, hear)


class _OnTouch(OnEvent):
    """Looks for a sensor, until it has seen one or has warned."""

    def __init__(self, first: type, second: type, hear: Callable[..., object]) -> None:
        super().__init__(OverlapBegan, hear)
        self._kinds = first, second
        self._looking = True

    def update(self, ctx: Context[Any]) -> None:
        if self._looking:
            self._look_for_sensor(ctx.world)
        super().update(ctx)

    def _look_for_sensor(self, world: World) -> None:
        boxed = world.query(Entity).any_of(Box, PackedBox)
        either = boxed.any_of(*self._kinds)
        if len(either.having(Sensor)):
            self._looking = False
        elif len(either) > 1 and all(len(boxed.having(kind)) for kind in self._kinds):
            self._looking = False
            first, second = (kind.__name__ for kind in self._kinds)
            warnings.warn(
                f"on_touch: no {first} and no {second} has a Sensor, so no touch is heard yet. "
                f"Unless one is added later, give each {first} a Sensor() beside its box.",
                RuntimeWarning,
                stacklevel=1,
            )
