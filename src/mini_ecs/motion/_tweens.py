"""Tweens, which change a component's field over time, and lifetimes, which end an entity."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from math import isfinite
from typing import Any, TypeVar, overload

from mini_ecs._errors import MissingComponentError
from mini_ecs.loop._internal import automatic
from mini_ecs.motion._easing import CURVES, Easing
from mini_ecs.motion._tracks import (
    TOLERANCE,
    Playback,
    Progress,
    Track,
    Tweens,
    VisualTweens,
    advance,
    numbers_in,
)
from mini_ecs.motion._worlds import loop_of
from mini_ecs.systems import Context, Fixed
from mini_ecs.systems._internal import require_number
from mini_ecs.world import Entity, Visual, World
from mini_ecs.world._internal import holds_any

C = TypeVar("C")
Numbers = tuple[float, ...]


@dataclass(frozen=True, slots=True)
class Tween:
    """A plan for changing fields over time. Make one with `to` or `by`, and `start` it anywhere.

    A started tween is plain data on its entity, so it rewinds and saves. A `Loop` plays it.

    The component may be frozen or packed. If it is removed, its part of the tween ends.

    Example:
        >>> from mini_ecs import Loop, World
        >>> from mini_ecs.motion import Position, Tween
        >>> right = Tween.to(Position, lambda p: p.x, 100, seconds=1, ease="out_quad")
        >>> down = Tween.by(Position, lambda p: p.y, 50, seconds=0.5)
        >>> world = World()
        >>> door = world.spawn(Position(0, 0))
        >>> right.then(down).start(world, door)
        >>> with Loop(world) as loop:
        ...     loop.step(90)
        >>> world.get(door, Position)
        Position(x=100.0, y=50.0)
    """

    _tracks: tuple[tuple[type, Track], ...]
    seconds: float
    """How long it takes to play once."""

    @overload
    @staticmethod
    def to(
        kind: type[C],
        field: Callable[[C], float | Numbers],
        value: float,
        *,
        seconds: float,
        ease: Easing = "linear",
    ) -> "Tween": ...
    @overload
    @staticmethod
    def to(
        kind: type[C],
        field: Callable[[C], object],
        value: Numbers,
        *,
        seconds: float,
        ease: Easing = "linear",
    ) -> "Tween": ...
    @staticmethod
    def to(
        kind: type[C],
        field: Callable[[C], object],
        value: float | Numbers,
        *,
        seconds: float,
        ease: Easing = "linear",
    ) -> "Tween":
        """Return a tween of one field, from whatever it holds then to `value`.

        Args:
            kind: The component's class.
            field: Picks the field, as `lambda position: position.x` does. It holds a number or a
                tuple of numbers. A field that is declared `int` gets whole numbers.
            value: Where the field ends.
            seconds: How long it takes. 0 sets the field at once.
            ease: How the change follows the time.
        """
        return _tween("Tween.to", kind, field, value, seconds, ease, relative=False)

    @staticmethod
    def by(
        kind: type[C],
        field: Callable[[C], float | Numbers],
        amount: float | Numbers,
        *,
        seconds: float,
        ease: Easing = "linear",
    ) -> "Tween":
        """Like `to`, but the field ends `amount` away from where it began."""
        return _tween("Tween.by", kind, field, amount, seconds, ease, relative=True)

    @staticmethod
    def wait(seconds: float) -> "Tween":
        """Return a tween that changes nothing, to make a pause in a sequence."""
        return Tween((), require_number("Tween.wait", "seconds", seconds))

    def then(self, other: "Tween") -> "Tween":
        """Return a sequence: this tween, and when it has ended, `other`."""
        later = [(kind, replace(t, begin=t.begin + self.seconds)) for kind, t in other._tracks]
        return Tween((*self._tracks, *later), self.seconds + other.seconds)

    def also(self, other: "Tween") -> "Tween":
        """Return both tweens, begun together. It ends when the longer one does."""
        tracks = sorted(self._tracks + other._tracks, key=lambda pair: pair[1].begin)
        return Tween(tuple(tracks), max(self.seconds, other.seconds))

    def start(self, world: World, entity: Entity, *, loop: bool = False) -> None:
        """Start it on an entity, in place of any running changes to the same fields.

        In a loop, `to` plays from the same start each time, and `by` goes on from where it got to.

        Args:
            world: The entity's world: `ctx.world` or `ctx.effects`.
            entity: It must hold each component that the tween changes.
            loop: Whether to play it again and again, until `stop`.

        Raises:
            MissingComponentError: The entity lacks one of the components.
            TypeError: A field does not hold the same kind of value as the tween.
        """
        if loop and self.seconds < 0.001:
            raise ValueError("Tween.start: a loop must last a millisecond or more. Make it longer.")
        for kind, track in self._tracks:
            component: object = world.try_get(entity, kind)
            if component is None:
                raise MissingComponentError(
                    f"Tween.start: entity {entity} is dead or has no {kind.__name__}. Give it one "
                    "before starting the tween."
                )
            numbers_in(entity, component, track)
        self.stop(world, entity)
        for holder, tracks in self._by_holder().items():
            if not world.has(entity, holder):
                world.add(entity, holder())
            playback = Playback([Progress(track) for track in tracks], self.seconds, loop)
            _playing(world, entity, holder).append(playback)

    def stop(self, world: World, entity: Entity) -> None:
        """Stop any running changes to this tween's fields, which keep their present values."""
        for holder, tracks in self._by_holder().items():
            fields = set(map(_field_of, tracks))
            for playback in _playing(world, entity, holder):
                playback.tracks = [p for p in playback.tracks if _field_of(p.track) not in fields]

    def running(self, world: World, entity: Entity) -> bool:
        """Return whether some change to this tween's fields is running or still to come."""
        return any(
            (playback.loop or not progress.done)
            and _field_of(progress.track) in map(_field_of, tracks)
            for holder, tracks in self._by_holder().items()
            for playback in _playing(world, entity, holder)
            for progress in playback.tracks
        )

    def _by_holder(self) -> dict[type[Tweens | VisualTweens], list[Track]]:
        """Split the tracks, so that a change to the view leaves no trace in the state."""
        split: dict[type[Tweens | VisualTweens], list[Track]] = {}
        for kind, track in self._tracks:
            split.setdefault(VisualTweens if issubclass(kind, Visual) else Tweens, []).append(track)
        return split


@dataclass(slots=True)
class Lifetime:
    """Despawns its entity when `seconds` have run out, in the world or in the loop's effects."""

    seconds: float


@automatic(lambda ctx: holds_any(ctx.world, Tweens, Lifetime))
def run_tweens(ctx: Context[Fixed]) -> None:
    """The system that plays tweens of state and counts lifetimes down.

    A `Loop` runs it after the rules. Add it yourself to give it another place.
    """
    _play(ctx.world, Tweens, ctx.dt)
    _count_down(ctx.world, ctx.dt)


def _has_visual_tweens(ctx: Context) -> bool:
    effects = ctx.effects
    return holds_any(ctx.world, VisualTweens) or holds_any(effects, VisualTweens, Tweens, Lifetime)


@automatic(_has_visual_tweens, view=True)
def run_visual_tweens(ctx: Context) -> None:
    """The system that plays tweens of the view. A `Loop` runs it each frame, unless you add it.

    Those are tweens of `Visual` components, and every tween and lifetime in the loop's effects.
    """
    _play(ctx.world, VisualTweens, ctx.dt)
    if (loop := loop_of(ctx)) is not None:
        _play(loop.effects, VisualTweens, ctx.dt)
        _play(loop.effects, Tweens, ctx.dt)
        _count_down(loop.effects, ctx.dt)


def _play(world: World, holder: type[Tweens | VisualTweens], dt: float) -> None:
    for entity, tweens in world.query(Entity, holder):
        # A frozen component's handlers may start more, so this loops over a copy.
        ended = [id(each) for each in tuple(tweens.playing) if not advance(world, entity, each, dt)]
        if ended:
            tweens.playing = [each for each in tweens.playing if id(each) not in ended]
            if not tweens.playing:
                world.discard(entity, holder)


def _count_down(world: World, dt: float) -> None:
    for entity, lifetime in world.query(Entity, Lifetime):
        lifetime.seconds -= dt
        if lifetime.seconds <= TOLERANCE:
            world.despawn(entity)


def _playing(world: World, entity: Entity, holder: type[Tweens | VisualTweens]) -> list[Playback]:
    tweens = world.try_get(entity, holder)
    return [] if tweens is None else tweens.playing


def _field_of(track: Track) -> tuple[str, str]:
    return track.component, track.attribute


@dataclass(frozen=True, slots=True)
class _Picked:
    _name: str


class _FieldRecorder:
    """Stands in for a component, to learn which field a function picks."""

    def __getattr__(self, name: str) -> _Picked:
        return _Picked(name)


def _tween(
    operation: str,
    kind: type,
    field: Callable[[Any], object],
    value: float | Numbers,
    seconds: float,
    ease: Easing,
    *,
    relative: bool,
) -> Tween:
    if not isinstance(kind, type):
        raise TypeError(f"{operation}: pass the component's class first, not {kind!r}.")
    try:
        picked = field(_FieldRecorder())
    except (AttributeError, TypeError):
        picked = None
    if not isinstance(picked, _Picked):
        raise TypeError(
            f"{operation}: the second argument must pick one of {kind.__name__}'s own fields and "
            "do nothing else, as `lambda position: position.x` does."
        )
    parts = value if isinstance(value, tuple) else (value,)
    if not parts or not all(hasattr(part, "__float__") and isfinite(part) for part in parts):
        raise ValueError(f"{operation}: {value!r} is not a finite number or a tuple of them.")
    if ease not in CURVES:
        raise ValueError(
            f"{operation}: there is no easing {ease!r}. Use one of {', '.join(CURVES)}."
        )
    seconds = require_number(operation, "seconds", seconds)
    numbers = tuple(map(float, parts))
    track = Track(kind.__name__, picked._name, numbers, relative, 0.0, seconds, ease)
    return Tween(((kind, track),), seconds)
