"""What the timeline finds out about the selected entity: who changed a field, and its path."""

from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

from mini_ecs.game.watch.timeline._timeline import Timeline
from mini_ecs.loop import Loop
from mini_ecs.loop._internal import Field
from mini_ecs.pygame._internal import center_of
from mini_ecs.state import Fingerprint, Root
from mini_ecs.systems._internal import probe
from mini_ecs.world import Entity, Subscription

OUTSIDE = "no system"  # an edit, a rewind, a load, or a handler of a sent event
_TRAIL_SECONDS = 3

Point = tuple[float, float]


class Change(NamedTuple):
    """The system that changed a field, and the position just after it."""

    system: str
    position: int


class Blame:
    """Finds the last change to a field, by watching each system as the run plays.

    Attributes:
        change: The last change at or before the present, once it has been found.
        searched: Whether `change` can be trusted. With no change, the field is as at the start.
    """

    def __init__(self, timeline: Timeline, field: Field) -> None:
        self.field = field
        self.change: Change | None = None
        self.searched = False
        self._timeline = timeline
        self._probe: Subscription | None = None
        self._value = ""
        self._position = timeline.position
        self._attach(timeline.loop)
        timeline.on_loop.append(self._attach)
        timeline.on_tick.append(self._on_tick)

    def close(self) -> None:
        """Stop watching."""
        self._timeline.on_loop.remove(self._attach)
        self._timeline.on_tick.remove(self._on_tick)
        if self._probe:
            self._probe.cancel()

    def search(self) -> Iterator[None]:
        """Play back from keyframe to keyframe until a change turns up, and then come back."""
        timeline = self._timeline
        here = end = timeline.position
        found = None
        while found is None and end > 0:
            earlier = timeline.keyframes.back_from(end - 1)
            start = earlier[0].mark.ticks if earlier else 0
            yield from timeline.seek(start)
            self.change, self._value = None, self._read()
            yield from timeline.play_to(end)
            self._compare(OUTSIDE, end)
            found, end = self.change, start
        yield from timeline.seek(here)
        self.change, self.searched = found, True
        self._value, self._position = self._read(), timeline.position

    def _attach(self, loop: Loop) -> None:
        fixed = {phase.tag for phase in loop.phases if phase.hz}

        def watch(tag: type, name: str, call: Callable[[Any], object]) -> Callable[[Any], object]:
            def watched(ctx: object) -> None:
                position = self._timeline.position
                self._compare(OUTSIDE, position)
                call(ctx)
                self._compare(name, position + (tag in fixed))

            return watched

        self._probe, self._value = probe(loop.scope, watch), self._read()

    def _on_tick(self) -> None:
        position = self._timeline.position
        if position - self._position in (0, 1):
            self._compare(OUTSIDE, position)
        else:  # a jump
            self._value = self._read()
            if not (self.change.position if self.change else 0) <= position <= self._position:
                self.change, self.searched = None, False
        self._position = position

    def _compare(self, system: str, position: int) -> None:
        if (value := self._read()) != self._value:
            self._value = value
            self.change, self.searched = Change(system, position), True

    def _read(self) -> str:
        return Fingerprint(None).digest([Root([self.field.read(self._timeline.loop.world)])])


class Trail:
    """Where an entity is at each position: over the looped stretch, or the last few seconds.

    Attributes:
        before: Its path over the looped stretch before the latest edit.
    """

    def __init__(self, timeline: Timeline, entity: Entity) -> None:
        self.entity = entity
        self.before: list[Point] = []
        self._timeline = timeline
        self._points: dict[int, Point] = {}
        timeline.on_tick.append(self._note)
        self._note()

    def close(self) -> None:
        """Stop following the entity."""
        self._timeline.on_tick.remove(self._note)

    @property
    def path(self) -> list[Point]:
        """Its known places, in order."""
        first, last = self._span()
        return [self._points[each] for each in range(first, last + 1) if each in self._points]

    def outdate(self) -> None:
        """Note an edit: the present path becomes the one `before`."""
        self.before, self._points = self.path if self._timeline.looped else [], {}

    def _span(self) -> tuple[int, int]:
        timeline = self._timeline
        recent = timeline.position - round(_TRAIL_SECONDS * timeline.hz), timeline.position
        return timeline.looped or recent

    def _note(self) -> None:
        position, (first, last) = self._timeline.position, self._span()
        if point := center_of(self._timeline.loop.world, self.entity):
            self._points[position] = point
        else:
            self._points.pop(position, None)
        if len(self._points) > 2 * (last - first + 1):
            self._points = {at: each for at, each in self._points.items() if first <= at <= last}
