"""Running tweens: the plain data that an entity holds, and how it advances."""

from dataclasses import dataclass, field, is_dataclass, replace
from typing import Any, Final, get_args, get_origin

from mini_ecs._annotations import bare, class_hints
from mini_ecs.motion._easing import CURVES, Easing
from mini_ecs.state import per_class
from mini_ecs.world import I32, I64, U8, Entity, Visual, World
from mini_ecs.world._internal import Bookkeeping

# A sum of steps can be a rounding error short of the time that it stands for.
TOLERANCE: Final = 1e-9


@dataclass(frozen=True, slots=True)
class Track:
    """The change of one field. It names its component's class, so that it can be saved."""

    component: str
    attribute: str
    value: tuple[float, ...]
    relative: bool
    begin: float
    seconds: float
    ease: Easing


@dataclass(slots=True)
class Progress:
    """A track on one entity. `origin` is the field's value when the track began."""

    track: Track
    origin: tuple[float, ...] | None = None
    done: bool = False


@dataclass(slots=True)
class Playback:
    """The tracks of one started tween, in the order that they begin."""

    tracks: list[Progress]
    seconds: float
    loop: bool
    time: float = 0.0


@dataclass(slots=True)
class Tweens(Bookkeeping):
    """An entity's running tweens of state."""

    playing: list[Playback] = field(default_factory=list)


@dataclass(slots=True)
class VisualTweens(Bookkeeping, Visual):
    """An entity's running tweens of its `Visual` components."""

    playing: list[Playback] = field(default_factory=list)


def advance(world: World, entity: Entity, playback: Playback, dt: float) -> bool:
    """Play for `dt` seconds, and return whether there is more to play."""
    playback.time += dt
    while True:
        for progress in playback.tracks:
            if not progress.done and playback.time + TOLERANCE >= progress.track.begin:
                _apply(world, entity, playback, progress)
        if not playback.loop or playback.seconds <= TOLERANCE:
            return not all(progress.done for progress in playback.tracks)
        if playback.time + TOLERANCE < playback.seconds:
            return bool(playback.tracks)
        playback.time -= playback.seconds
        for progress in playback.tracks:
            progress.done = False
            if progress.track.relative:  # it goes on from where it is; the others start again
                progress.origin = None


def _apply(world: World, entity: Entity, playback: Playback, progress: Progress) -> None:
    track = progress.track
    component = _component_named(world, entity, track.component)
    if component is None:
        playback.tracks = [each for each in playback.tracks if each is not progress]
        return
    elapsed = playback.time - track.begin
    progress.done = elapsed + TOLERANCE >= track.seconds
    if progress.origin is None:
        progress.origin = numbers_in(entity, component, track)
    if progress.done and not track.relative:
        numbers = list(track.value)  # exactly, with no rounding error
    else:
        share = 1.0 if progress.done else CURVES[track.ease](max(elapsed, 0.0) / track.seconds)
        numbers = [
            start + (value if track.relative else value - start) * share
            for start, value in zip(progress.origin, track.value, strict=True)
        ]
    _write(world, entity, component, track.attribute, numbers)


def numbers_in(entity: Entity, component: object, track: Track) -> tuple[float, ...]:
    """Return the numbers in a track's field, or raise `TypeError` if they do not fit its value."""
    value = getattr(component, track.attribute)
    parts = value if isinstance(value, tuple) else (value,)
    numeric = all(hasattr(part, "__float__") and not isinstance(part, bool) for part in parts)
    if not numeric or len(parts) != len(track.value):
        wanted = "a number" if len(track.value) == 1 else f"a tuple of {len(track.value)} numbers"
        raise TypeError(
            f"Tween: {track.component}.{track.attribute} of entity {entity} holds {value!r}, but "
            f"the tween's value is {wanted}. Give the field and the tween the same form."
        )
    return tuple(map(float, parts))


def _write(world: World, entity: Entity, component: Any, name: str, numbers: list[float]) -> None:
    kind = type(component)
    if name in _whole_fields(kind):
        numbers = [round(number) for number in numbers]
    value = tuple(numbers) if isinstance(getattr(component, name), tuple) else numbers[0]
    if is_dataclass(kind) and component.__dataclass_params__.frozen:
        world.replace(entity, replace(component, **{name: value}))
    elif hasattr(component, "_replace"):  # a NamedTuple
        world.replace(entity, component._replace(**{name: value}))
    else:
        setattr(component, name, value)


@per_class
def _whole_fields(kind: type) -> frozenset[str]:
    """The fields declared as integers. A value cannot tell: a float field may start as 0."""
    return frozenset(name for name, hint in class_hints(kind).items() if _is_whole(bare(hint)))


def _is_whole(hint: object) -> bool:
    if get_origin(hint) is tuple:
        return all(part in (int, ...) for part in get_args(hint))
    return hint in (int, U8, I32, I64)


_classes_seen: dict[str, type] = {}  # only a short cut: it saves searching an entity's components


def _component_named(world: World, entity: Entity, name: str) -> object | None:
    if name in _classes_seen:
        component: object = world.try_get(entity, _classes_seen[name])
        if component is not None:
            return component
    for component in world.components(entity) if entity in world else ():
        if type(component).__name__ == name:
            _classes_seen[name] = type(component)
            return component
    return None
