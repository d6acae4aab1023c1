"""Events for boxes that begin and cease to overlap."""

from dataclasses import dataclass, field

from mini_ecs.collision._touches import find_touches
from mini_ecs.collision._trails import Trails
from mini_ecs.loop._internal import automatic, step_closers
from mini_ecs.systems import Context
from mini_ecs.world import Entity, World
from mini_ecs.world._internal import add_restore_listener, attached, components_of, holds_any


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


@automatic(lambda ctx: holds_any(ctx.world, Sensor), repeatable=True)
def detect_overlaps(source: Context | World) -> None:
    """Compare every sensor with every other box, and emit what changed since the last call.

    A `Loop` runs it after the rules, so they hear of a touch in the next step. To hear in the same
    step, add it after everything has moved. Without a loop, call it with a world.

    Events come by sensor in spawn order, those that ended first. Every sensor is up to date before
    the first is emitted.
    """
    attached(source if isinstance(source, World) else source.world, Sensing).detect()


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
