"""What each part of a save file may hold."""

from typing import Annotated, Any, Final, NotRequired

from pydantic import ConfigDict, Field, with_config
from typing_extensions import TypedDict

from mini_ecs._files import Strict
from mini_ecs.systems._internal import MAX_PLAYERS

START: Final = "$start"

# Typed dicts, as models take several times as long to make, and migrations edit plain data.
_strict = with_config(ConfigDict(extra="forbid", strict=True))

# Ticks, and times in the clock's exact units.
_Count = Annotated[int, Field(ge=0, lt=2**126)]
# A time that the clock's tolerance can bring just below zero.
_Moment = Annotated[int, Field(gt=-(2**64), lt=2**126)]


@_strict
class EntityTable(TypedDict):
    id: int
    owner: NotRequired[int | None]
    components: dict[str, Any]
    without: NotRequired[list[str]]


@_strict
class ActionTable(TypedDict):
    module: str
    type: str
    name: str


@_strict
class TimerTable(TypedDict):
    progress: _Moment
    span: _Count
    real_dt: Annotated[float, Field(ge=0, allow_inf_nan=False)]
    pressed: list[ActionTable]
    released: list[ActionTable]
    text: str
    others: NotRequired[Annotated[list["TimerTable"], Field(max_length=MAX_PLAYERS - 1)]]


@_strict
class BatchTable(TypedDict):
    enabled: bool
    timer: NotRequired[TimerTable]


@_strict
class ObjectTable(TypedDict, total=False):
    """An object that is held in several places, or that the game has before a load."""

    at: str  # its place in the game
    or_at: str  # its place in a system, in case the constant or the static data has gone
    named: str  # it is a function, which the seed may have put in another of the game's places
    tuning: bool  # it is static data, so the game's own keeps today's contents
    value: Any
    loose: bool  # only a function or the like holds it, so nothing in the file refers to it
    method: str  # it is this method of `value`
    variable: list[Any]  # it is a closure's variable, with this value unless it has none
    arguments: dict[str, Any]  # it is a partial or a function, which was made with these
    image: dict[str, Any]
    entity: int  # it is a component of this entity that is only for show
    component: str


@_strict
class FieldTable(TypedDict, total=False):
    """One field of a system. Under the name "$start", it is how the system was set up."""

    value: Any
    changed: bool  # since the loop started
    undeclared: bool  # the system did not have it as the loop started
    at: str  # the system's name, as places have it
    same_as: str  # the name under which the same object has its fields
    # Before format 3:
    replaced: bool  # it no longer holds the object that it was set up with
    kept: list[str]  # the paths to the objects inside it that it was set up with
    method: str  # it holds this method of the system
    entity: int
    component: str


@_strict
class EventTable(TypedDict):
    type: str
    value: Any


@_strict
class DelayTable(TypedDict):
    due: _Moment
    event: EventTable
    owner: NotRequired[int]


@_strict
class RowTable(TypedDict):
    """An entity's components before a change. Those in `current` are the ones it holds now."""

    id: int
    components: dict[str, Any]
    current: NotRequired[list[str]]


@_strict
class ChangesTable(TypedDict, total=False):
    entered: list[int]
    previous: list[RowTable]
    exited: list[RowTable]


@_strict
class SystemsTable(TypedDict):
    """What some systems hold, and what their readers and collectors have waiting."""

    fields: dict[str, dict[str, FieldTable]]
    events: dict[str, list[EventTable]]
    changes: dict[str, ChangesTable]
    closed: NotRequired[list[str]]
    inactive: NotRequired[list[str]]


@_strict
class PhaseTable(SystemsTable):
    tick: _Count
    time: _Count
    step_ends: _Count
    batches: dict[str, BatchTable]
    delays: list[DelayTable]
    waiting: NotRequired[TimerTable]  # the presses that are waiting out a freeze


@_strict
class FlowTable(TypedDict):
    """States go by names such as "Mode.BAG"."""

    visits: dict[str, _Count]
    coming: list[str]
    modules: dict[str, str]  # where each enum was, so that a load notices one that has gone
    called: list[str]
    freeze: NotRequired[Annotated[list[_Count], Field(min_length=2, max_length=2)]]


@_strict
class LoopTable(TypedDict):
    ticks: _Count
    time: NotRequired[_Count]  # before format 3
    last_step_ended: _Count
    phases: dict[str, PhaseTable]
    subscribers: NotRequired[SystemsTable]
    cancelled: NotRequired[list[str]]  # the places of the subscriptions that the rules have ended
    sent: NotRequired[list[EventTable]]
    flow: NotRequired[FlowTable]
    senders: NotRequired[list[Annotated[int, Field(ge=1, le=MAX_PLAYERS)]]]  # one for each of those
    time_scale: NotRequired[Annotated[float, Field(ge=0, allow_inf_nan=False)]]


class SaveTable(Strict):
    version: Annotated[int, Field(ge=1)]
    last_id: int
    entities: list[EntityTable]
    shared: list[list[list[int | str]]] = Field(default_factory=list)
    objects: list[ObjectTable] = Field(default_factory=list)
    loop: LoopTable | None = None
