"""Events for boxes that begin and cease to overlap."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Generic, TypeVar

from mini_ecs.collision._touches import find_touches
from mini_ecs.collision._trails import Trails
from mini_ecs.loop._internal import automatic, step_closers
from mini_ecs.systems import Context, SystemsType, UpdateSystem, on_event
from mini_ecs.systems._internal import name_of
from mini_ecs.world import Entity, World
from mini_ecs.world._internal import add_restore_listener, attached, components_of, holds_any

A = TypeVar("A")
B = TypeVar("B")
Tag = TypeVar("Tag", bound=SystemsType)


@dataclass(slots=True)
class Sensor:
    """Makes an entity's box report overlaps. `touching` lists them, in spawn order."""

    touching: tuple[Entity, ...] = ()


@dataclass(frozen=True, slots=True)
class OverlapBegan:
    """Event: the box of `other` now overlaps that of `sensor`, or has just passed through it."""

    sensor: Entity
    other: Entity
    repeat: bool = field(default=False, kw_only=True, compare=False, repr=False)
    """Whether `other` has a sensor too, which has reported this overlap already."""


@dataclass(frozen=True, slots=True)
class OverlapEnded:
    """Event: `other` has left `sensor`, lost its box, or been despawned."""

    sensor: Entity
    other: Entity


@dataclass(frozen=True, slots=True)
class Touch(Generic[A, B]):
    """What `on_touch` gives its handler: the two components asked for, and their entities."""

    first: A
    second: B
    first_entity: Entity
    second_entity: Entity


@automatic(lambda ctx: holds_any(ctx.world, Sensor), repeatable=True)
def detect_overlaps(source: Context | World) -> None:
    """Compare every sensor with every other box, and emit what changed since the last call.

    A `Loop` runs it after the rules, so they hear of a touch in the next step. To hear in the same
    step, add it after everything has moved. Without a loop, call it with a world.

    Events come by sensor in spawn order, those that ended first. Every sensor is up to date before
    the first is emitted.
    """
    attached(source if isinstance(source, World) else source.world, Sensing).detect()


def on_touch(
    first: type[A], second: type[B], handle: Callable[[Context[Tag], Touch[A, B]], object]
) -> UpdateSystem[Tag]:
    """Return a system that calls `handle(ctx, touch)` when a `first` begins to overlap a `second`.

    Either of the two entities needs a `Sensor`. A touch is heard once even if both have one, and
    not at all if an earlier handler has despawned either, so a coin is never picked up twice.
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
    return on_event(OverlapBegan, hear)


class Sensing:
    """A world's sensors, and the moves that they have yet to see."""

    updating = False  # it never holds up a restore

    def __init__(self, world: World) -> None:
        self._world = world
        self.sensors = components_of(world, Sensor)
        self.trails = Trails()
        add_restore_listener(world, self)
        attached(world, step_closers).append(self._close_step)

    def world_restored(self) -> None:
        """Forget the moves, which a restore has undone."""
        self.trails.clear()

    def detect(self, *, only_passes: bool = False) -> None:
        """Bring each sensor up to date, and emit what changed."""
        if not self.sensors:
            self.trails.clear()
            return
        world = self._world
        rows = list(world.query(Entity, Sensor))
        overlaps, passes = find_touches(world, [entity for entity, _ in rows], self.trails)
        self.trails.clear()
        events: list[OverlapBegan | OverlapEnded] = []
        for entity, sensor in rows:
            before = sensor.touching
            touching = before if only_passes else tuple(overlaps.get(entity, ()))
            if entity in passes:
                touching = tuple(sorted({*touching, *passes[entity]}))
            if touching != before:
                were, now = set(before), set(touching)
                events += [OverlapEnded(entity, other) for other in before if other not in now]
                events += [
                    OverlapBegan(entity, other, repeat=self._hears(other, entity))
                    for other in touching
                    if other not in were
                ]
                sensor.touching = touching
        for event in events:
            world.emit(event)

    def _hears(self, entity: Entity, other: Entity) -> bool:
        sensor = self._world.try_get(entity, Sensor)
        return sensor is not None and other in sensor.touching

    def _close_step(self) -> None:
        # Trails are not state, so a snapshot between two steps would lose any that were left.
        if self.trails:
            self.detect(only_passes=True)
