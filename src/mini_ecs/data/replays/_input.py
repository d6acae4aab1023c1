"""A run's input, as spans of steps that are alike."""

from bisect import bisect_right
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from enum import Enum, EnumType
from itertools import accumulate
from typing import Annotated, Any

from pydantic import Field

from mini_ecs._files import (
    FileError,
    Place,
    Strict,
    event_to_data,
    find_named,
    json_text,
    parse_json,
    validate,
)
from mini_ecs.data.replays._packing import pack, unpack
from mini_ecs.systems import InputState
from mini_ecs.systems._internal import MAX_PLAYERS

# Nineteen days at 60 Hz. Without a limit, a file of one line could play for ever.
MAX_STEPS = 100_000_000

_Coordinate = Annotated[float, Field(allow_inf_nan=False)]
_Point = Annotated[list[_Coordinate], Field(min_length=2, max_length=2)]


class Controls(Strict):
    """What a player is doing in one step. Actions go by name."""

    # Factories, as pydantic is slow to copy a default, and a replay has many of these.
    held: dict[str, Annotated[float, Field(gt=0, le=1)]] = Field(default_factory=dict)
    leaning: dict[str, Annotated[float, Field(gt=0, le=1)]] = Field(default_factory=dict)
    pressed: list[str] = Field(default_factory=list)
    released: list[str] = Field(default_factory=list)
    pointer: _Point = Field(default_factory=lambda: [0.0, 0.0])
    aim: _Point | None = None
    text: str = ""
    events: list[dict[str, Any]] = Field(default_factory=list)

    @property
    def actions(self) -> list[str]:
        """The name of each action that it mentions."""
        return [*self.held, *self.leaning, *self.pressed, *self.released]


def controls_of(state: InputState, name: Callable[[Enum], str], heard: Sequence[type]) -> Controls:
    """Return player 1's input as plain data, or raise `ValueError` for an event that has none.

    It leaves out the events that are not of a class in `heard`, since those change nothing.
    """
    return Controls(
        held={name(action): strength for action, strength in state.held.items()},
        leaning={name(action): strength for action, strength in state.leaning.items()},
        pressed=list(map(name, state.pressed)),
        released=list(map(name, state.released)),
        pointer=list(state.pointer),
        aim=list(state.aim) if state.aim and state.aim != state.pointer else None,
        text=state.text,
        events=[event_to_data(e, heard) for e in state.events if isinstance(e, tuple(heard))],
    )


def input_of(
    controls: Controls, actions: Mapping[str, Enum], events: Iterable[object]
) -> InputState:
    """Return one player's input, with these events. It leaves out an action that is not listed."""
    return InputState(
        {actions[name]: each for name, each in controls.held.items() if name in actions},
        tuple(actions[name] for name in controls.pressed if name in actions),
        tuple(actions[name] for name in controls.released if name in actions),
        (controls.pointer[0], controls.pointer[1]),
        None if controls.aim is None else (controls.aim[0], controls.aim[1]),
        controls.text,
        tuple(events),
        {actions[name]: each for name, each in controls.leaning.items() if name in actions},
    )


class ActionsByName(dict[str, Enum]):
    """A game's actions, which also finds one that no config binds, such as `pong:Cheat.WIN`."""

    def __contains__(self, name: object) -> bool:
        if not super().__contains__(name):
            enum_name, _, member = str(name).rpartition(".")
            kind = find_named(enum_name)
            if isinstance(kind, EnumType) and member in kind.__members__:
                self[str(name)] = kind[member]
        return super().__contains__(name)


class InputSpan(Controls):
    """The input of `steps` steps in a row or, with `packed`, other spans that are that long."""

    steps: Annotated[int, Field(ge=1, le=MAX_STEPS)]
    # From player 2 on. The span's own controls are player 1's.
    players: Annotated[list[Controls], Field(max_length=MAX_PLAYERS - 1)] = Field(
        default_factory=list
    )
    packed: str = ""

    @property
    def everyone(self) -> list[Controls]:
        """The controls of each player."""
        return [self, *self.players]

    def without_aim(self) -> "InputSpan":
        """Return a copy in which no player aims."""
        players = [each.model_copy(update={"aim": None}) for each in self.players]
        return self.model_copy(update={"aim": None, "players": players})


class _Block(Strict):
    input: list[InputSpan]


def pack_spans(spans: list[InputSpan]) -> InputSpan:
    """Return one span that holds these."""
    text = json_text(_Block(input=spans).model_dump(exclude_defaults=True), depth=0)
    return InputSpan(steps=sum(span.steps for span in spans), packed=pack(text))


class InputReader:
    """Finds each step's input. It keeps one packed span open at a time, so a long run is small."""

    def __init__(self, spans: Sequence[InputSpan], place: Place) -> None:
        self._spans = spans
        self._place = place
        self._starts = _starts(spans, 0)
        self._open: list[InputSpan] = []
        self._open_starts = [0]
        self.length = self._starts[-1]

    def __iter__(self) -> Iterator[InputSpan]:
        for number in range(len(self._spans)):
            yield from self._unpacked(number)

    def at(self, step: int) -> InputSpan:
        """Return the span of a step, counted from 0."""
        if not self._open_starts[0] <= step < self._open_starts[-1]:
            number = bisect_right(self._starts, step) - 1
            self._open = self._unpacked(number)
            self._open_starts = _starts(self._open, self._starts[number])
        return self._open[bisect_right(self._open_starts, step) - 1]

    def first(self, steps: int) -> list[InputSpan]:
        """Return the spans of the first so many steps."""
        whole = bisect_right(self._starts, steps) - 1
        spans, rest = list(self._spans[:whole]), steps - self._starts[whole]
        for span in self._unpacked(whole) if rest else ():
            if rest > 0:
                spans.append(span.model_copy(update={"steps": min(span.steps, rest)}))
            rest -= span.steps
        return spans

    def _unpacked(self, number: int) -> list[InputSpan]:
        span = self._spans[number]
        if not span.packed:
            return [span]
        place = self._place / f"input[{number}]"
        text = unpack(span.packed, place)
        try:
            table = parse_json(text, place.path, spelt_floats=True)
        except FileError as error:
            raise place.error(error.problem) from None
        spans = validate(_Block, table, place).input
        alone = span == InputSpan(steps=span.steps, packed=span.packed)
        if not alone or _starts(spans, 0)[-1] != span.steps or any(each.packed for each in spans):
            raise place.error("it does not match the spans that are packed in it; record it again")
        return spans


def _starts(spans: Sequence[InputSpan], first: int) -> list[int]:
    """Return the step at which each span begins, and then the one after the last."""
    return list(accumulate((span.steps for span in spans), initial=first))
