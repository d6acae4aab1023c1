"""A game's settings, from code or from a file."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from enum import Enum
from typing import TYPE_CHECKING, Annotated, Generic

from pydantic import ConfigDict, Field, field_validator
from typing_extensions import TypeVar

from mini_ecs._control_names import control_name
from mini_ecs._files import FileModel
from mini_ecs.loop import Loop, Phase
from mini_ecs.loop._internal import DEFAULT_PHASES, check_phases, with_statics
from mini_ecs.state import Handle
from mini_ecs.systems import SystemsType
from mini_ecs.systems._internal import require_action, require_number, require_tag
from mini_ecs.world import World

Action = TypeVar("Action", bound=Enum)
Tuning_co = TypeVar("Tuning_co", covariant=True, default=None)

# Beyond these, a frame is either many seconds long or too short to get anywhere.
SLOWEST_FPS, FASTEST_FPS = 0.1, 10_000
# The largest texture of most graphics cards; a window beyond it cannot be shown.
_MAX_SIDE = 16_384
Side = Annotated[int, Field(strict=True, ge=1, le=_MAX_SIDE)]


class Window(FileModel):
    """The game's window. `App` opens it."""

    model_config = ConfigDict(extra="forbid", frozen=True, defer_build=True)

    title: Annotated[str, Field(pattern=r"^[^\x00]*$")] = Field(
        default="mini_ecs", description="The text of the title bar."
    )
    size: tuple[Side, Side] = Field(
        default=(640, 360),  # scales to 720p, 1080p and 4K by whole numbers
        description="The width and height of the screen, in the game's own pixels.",
    )
    scale: Annotated[int, Field(strict=True, ge=1, le=32)] | None = Field(
        default=None, description="Window pixels per game pixel. By default, the most that fit."
    )
    fps: Annotated[float, Field(strict=True, ge=0, le=FASTEST_FPS)] = Field(
        default=60.0,  # the usual refresh rate
        description="The frame cap, or 0 for none. It holds even where vsync is ignored.",
    )
    vsync: Annotated[bool, Field(strict=True)] = Field(
        default=False, description="Ask to wait for the monitor. It adds a little input delay."
    )
    fullscreen: Annotated[bool, Field(strict=True)] = Field(
        default=False, description="Start in fullscreen."
    )
    pixel_perfect: Annotated[bool, Field(strict=True)] = Field(
        default=True, description="Scale by whole numbers only, which keeps pixel art even."
    )

    @field_validator("fps")
    @classmethod
    def _fast_enough(cls, fps: float) -> float:
        if 0 < fps < SLOWEST_FPS:
            raise ValueError(f"it should be at least {SLOWEST_FPS}, or 0 for no cap")
        return fps


@dataclass(frozen=True, kw_only=True)
class Config(Handle, Generic[Tuning_co]):
    """A game's settings. Write its defaults in code; `load_config` lays a file over them.

    Attributes:
        window: The window.
        phases: The loop's phases, in order. A file can reorder them and change their rates.
        optional_tags: The tags of further phases that a file may add.
        max_frame_time: As for `Loop`.
        bindings: For each action, the names of its keys, mouse buttons and pad controls.
        tuning: The game's own numbers: an instance of a dataclass or a pydantic model.
    """

    window: Window = field(default_factory=Window)
    phases: Sequence[Phase] = DEFAULT_PHASES
    optional_tags: Sequence[type[SystemsType]] = ()
    max_frame_time: float = 0.25
    bindings: Mapping[Enum, Sequence[str]] = field(default_factory=dict)
    tuning: Tuning_co = None  # type: ignore[assignment]  # the type variable defaults to None

    if TYPE_CHECKING:
        # As generated, but a mapping's keys are invariant, so a dict[Action, ...] would be refused.
        def __init__(
            self,
            *,
            window: Window = ...,
            phases: Sequence[Phase] = ...,
            optional_tags: Sequence[type[SystemsType]] = ...,
            max_frame_time: float = ...,
            bindings: Mapping[Action, Sequence[str]] = ...,
            tuning: Tuning_co = ...,
        ) -> None: ...

    def __post_init__(self) -> None:
        if not isinstance(self.window, Window):
            raise TypeError(f"Config: window must be a Window, not {self.window!r}.")
        if isinstance(self.tuning, type):
            raise TypeError(f"Config: tuning must be an instance. Write {self.tuning.__name__}().")
        check_phases(self.phases)
        require_number("Config", "max_frame_time", self.max_frame_time, positive=True)
        for tag in self.optional_tags:
            require_tag("Config", tag)
        bindings = {}
        for action, names in self.bindings.items():
            require_action("Config", action)
            try:
                listed = [names] if isinstance(names, str) else names
                bindings[action] = tuple(map(control_name, listed))
            except ValueError as error:
                raise ValueError(f"Config: bindings for {action.name}: {error}") from None
        object.__setattr__(self, "bindings", bindings)
        object.__setattr__(self, "phases", tuple(self.phases))
        object.__setattr__(self, "optional_tags", tuple(self.optional_tags))

    def loop(self, world: World, *statics: SystemsType) -> Loop:
        """Make a loop with these phases, in the current scope.

        Args:
            world: The world to run.
            statics: Instances of tags. Each takes the place of the phase whose tag it is or
                derives from, at that phase's rate, and is its `ctx.static`.

        Raises:
            ValueError: If an instance fits no phase, or two fit the same one.

        Example:
            >>> from dataclasses import dataclass
            >>> from mini_ecs import Fixed, World
            >>> from mini_ecs.data import Config
            >>> @dataclass
            ... class Physics(Fixed):
            ...     gravity: float
            >>> phase = Config().loop(World(), Physics(gravity=900)).phases[0]
            >>> phase.static, phase.hz
            (Physics(gravity=900), 60)
        """
        return Loop(world, with_statics(self.phases, statics), max_frame_time=self.max_frame_time)


def tags_of(config: Config[object]) -> list[type[SystemsType]]:
    """Return the tags that a file may name."""
    return list(dict.fromkeys([*(phase.tag for phase in config.phases), *config.optional_tags]))


def action_names(config: Config[object]) -> dict[Enum, str]:
    """Return the name in files of every member of the enums in the bindings, bound or not.

    Members of two enums that share a name get their enum's name in front, as in `P2_LEFT`.
    """
    kinds = dict.fromkeys(type(action) for action in config.bindings)
    actions = [action for kind in kinds for action in kind]
    uses = Counter(action.name for action in actions)
    return {a: a.name if uses[a.name] == 1 else f"{type(a).__name__}_{a.name}" for a in actions}


def actions_of(config: Config[object]) -> dict[str, Enum]:
    """Return the actions by name. A shared name alone stands for the last enum that has it."""
    names = action_names(config)
    return {action.name: action for action in names} | {n: action for action, n in names.items()}
