"""Phases: which registries a loop runs, in what order and how often."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Final, TypeVar, overload

from mini_ecs.systems import Base, Context, Fixed, Late, SystemsType
from mini_ecs.systems._internal import (
    Truth,
    check_condition,
    require_number,
    require_static,
    require_tag,
)

# Python cannot step faster than this, so a higher rate could only freeze the game.
MAX_HZ: Final = 100_000

Tag = TypeVar("Tag", bound=SystemsType)


@dataclass(frozen=True, init=False)
class Phase:
    """One registry's place in a loop.

    Attributes:
        tag: The tag's class. Pass an instance in its place to give the phase its static data.
        hz: Steps a second, up to 100,000, for a fixed phase. Without it, the phase runs once a
            frame. A tag that derives from `Fixed` must have one.
        static: The tag's instance, if the phase has one. `Phase(Physics(900))` is short for
            `Phase(Physics, static=Physics(900))`. If `Config.loop` is to supply it, say
            `static=None`, or a type checker takes it to be forgotten.
        run_if: Asked before each update. While it says no, the phase's time, delays and tasks
            stand still, its events wait, and its presses are dropped.
        real_time: Whether a frame phase's time goes on through a pause and slow motion.

    Example:
        >>> from dataclasses import dataclass
        >>> from mini_ecs import Fixed, Phase
        >>> @dataclass
        ... class Physics(Fixed):
        ...     gravity: float
        >>> phase = Phase(Physics(900), hz=60)
        >>> phase.tag is Physics, phase.static
        (True, Physics(gravity=900))
    """

    tag: type[SystemsType]
    hz: float | None = None
    static: SystemsType | None = field(default=None, hash=False, repr=False, kw_only=True)
    run_if: Callable[[Context[Any]], object] | None = field(default=None, hash=False, kw_only=True)
    real_time: bool = field(default=False, kw_only=True)

    @overload
    def __init__(
        self,
        tag: Tag | Callable[[], Tag],  # an instance, or a class that needs no data
        hz: float | None = None,
        *,
        run_if: Callable[[Context[Tag]], Truth] | None = None,
        real_time: bool = False,
    ) -> None: ...
    @overload
    def __init__(
        self,
        tag: type[Tag] | Tag,
        hz: float | None = None,
        *,
        static: Tag | None,
        run_if: Callable[[Context[Tag]], Truth] | None = None,
        real_time: bool = False,
    ) -> None: ...
    def __init__(
        self,
        tag: Any,
        hz: float | None = None,
        *,
        static: SystemsType | None = None,
        run_if: Callable[[Context[Any]], object] | None = None,
        real_time: bool = False,
    ) -> None:
        if isinstance(tag, SystemsType):
            static, tag = tag, type(tag)
        require_tag("Phase", tag)
        operation = f"Phase({tag.__name__})"
        require_static(operation, tag, static)
        if hz is not None and require_number(operation, "hz", hz, positive=True) > MAX_HZ:
            raise ValueError(f"{operation}: hz must be at most {MAX_HZ:,}, not {hz!r}.")
        if run_if is not None:
            check_condition(operation, tag, run_if)
        if real_time and hz is not None:
            raise ValueError(
                f"{operation}: a fixed phase cannot run on real time, or no run could be repeated. "
                "Leave out hz or real_time; to keep a menu going, stop the others with run_if."
            )
        vars(self).update(tag=tag, hz=hz, static=static, run_if=run_if, real_time=bool(real_time))


# Simulate at the rate of most displays, then animate, then draw.
DEFAULT_PHASES: Final = (Phase(Fixed, hz=60), Phase(Base), Phase(Late))


def check_phases(phases: Sequence[Phase]) -> None:
    """Raise unless `phases` can make a loop."""
    if not phases:
        raise ValueError("Loop: there are no phases. List at least one, such as Phase(Base).")
    for index, phase in enumerate(phases):
        if not isinstance(phase, Phase):
            raise TypeError(f"Loop: {phase!r} is not a phase. Wrap each tag: Phase(Base).")
        if any(earlier.tag is phase.tag for earlier in phases[:index]):
            raise ValueError(
                f"Loop: {phase.tag.__name__} is listed twice. Give each phase a tag of its own."
            )
        if phase.hz is None and issubclass(phase.tag, Fixed):
            raise ValueError(
                f"Loop: {phase.tag.__name__} runs at a fixed rate; give it one, such as hz = 60"
            )
    fixed = [index for index, phase in enumerate(phases) if phase.hz is not None]
    for phase in phases[fixed[0] : fixed[-1]] if fixed else ():
        if phase.hz is None:
            raise ValueError(
                f"Loop: {phase.tag.__name__} runs once a frame, but is between fixed phases, whose "
                "steps interleave. List it before or after them all."
            )


def with_statics(phases: Sequence[Phase], statics: Sequence[object]) -> list[Phase]:
    """Put each instance in the place of the phase whose tag it is, or most nearly derives from."""
    placed: dict[int, Phase] = {}
    tags = [phase.tag for phase in phases]
    for static in statics:
        if isinstance(static, Phase):
            raise TypeError(
                f"Config.loop: the Phase of {static.tag.__name__} is not static data. List every "
                "phase in Config(phases=[...]), and pass only instances of tags here."
            )
        if not isinstance(static, SystemsType):
            fix = f"Write {static.__name__}(...)." if isinstance(static, type) else "Pass one."
            raise TypeError(f"Config.loop: {static!r} is not an instance of a tag. {fix}")
        name = type(static).__name__
        index = next((tags.index(base) for base in type(static).__mro__ if base in tags), None)
        if index is None:
            raise ValueError(
                f"Config.loop: {name} neither is nor derives from the tag of any phase (they are "
                f"{', '.join(tag.__name__ for tag in tags)}). Derive it from one, or add its phase."
            )
        if index in placed:
            raise ValueError(
                f"Config.loop: {placed[index].tag.__name__} and {name} would both replace the "
                f"phase {tags[index].__name__}. List a phase for each in the config."
            )
        placed[index] = replace(phases[index], tag=type(static), static=static)
    return [placed.get(index, phase) for index, phase in enumerate(phases)]
