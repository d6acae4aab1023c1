"""What one update sees of the player's input."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from enum import Enum
from types import MappingProxyType
from typing import Final

MAX_PLAYERS: Final = 8


@dataclass(frozen=True, slots=True)
class InputState:
    """All the input of one update, as a value that can be recorded and replayed.

    All but the last attribute are player 1's.

    Attributes:
        held: Each action that is down, with its strength in (0, 1].
        pressed: The actions that went down since the phase's last update, in the order they did.
        released: The same, for those that went up.
        pointer: Where the mouse or finger last pointed, on the screen.
        aim: The pointer's place in the world, or None if the loop has no camera.
        text: What was typed since the phase's last update.
        events: What was given to `Loop.send`, to be emitted as this step begins.
        leaning: The strength of each action that a stick leans towards too little to put it down.
        others: The input of players 2, 3 and so on.
    """

    held: Mapping[Enum, float] = field(default_factory=dict, hash=False)
    pressed: tuple[Enum, ...] = ()
    released: tuple[Enum, ...] = ()
    pointer: tuple[float, float] = (0.0, 0.0)
    aim: tuple[float, float] | None = None
    text: str = ""
    events: tuple[object, ...] = field(default=(), hash=False)
    leaning: Mapping[Enum, float] = field(default_factory=dict, hash=False)
    others: tuple["InputState", ...] = ()

    def __post_init__(self) -> None:
        object.__setattr__(self, "held", MappingProxyType(dict(self.held)))
        object.__setattr__(self, "pressed", tuple(self.pressed))
        object.__setattr__(self, "released", tuple(self.released))
        object.__setattr__(self, "pointer", tuple(self.pointer))
        object.__setattr__(self, "aim", None if self.aim is None else tuple(self.aim))
        object.__setattr__(self, "events", tuple(self.events))
        object.__setattr__(self, "leaning", MappingProxyType(dict(self.leaning)))
        object.__setattr__(self, "others", tuple(self.others))
        for action in (*self.held, *self.pressed, *self.released, *self.leaning):
            require_action("InputState", action)
        for action, strength in (*self.held.items(), *self.leaning.items()):
            if not 0 < strength <= 1:
                raise ValueError(
                    f"InputState: the strength of {action} must be above 0 and at most 1, not "
                    f"{strength!r}. Leave out an action that is up."
                )

    def __reduce__(self) -> tuple[object, ...]:
        # A read-only mapping cannot be copied or pickled as it is.
        rest = self.pressed, self.released, self.pointer, self.aim, self.text, self.events
        return InputState, (dict(self.held), *rest, dict(self.leaning), self.others)


NO_INPUT: Final = InputState()


def joined(players: Sequence[InputState]) -> InputState:
    """Return one state that holds each player's."""
    return replace(players[0], others=tuple(players[1:])) if len(players) > 1 else players[0]


def steady(state: InputState) -> InputState:
    """Return the input that follows if no player does anything new."""
    if not any(s.pressed or s.released or s.text or s.events for s in (state, *state.others)):
        return state
    others = tuple(map(steady, state.others))
    return replace(state, pressed=(), released=(), text="", events=(), others=others)


def merged(earlier: InputState, later: InputState) -> InputState:
    """Return `later`, with the presses, releases, text and events of input that no update saw."""
    if steady(earlier) is earlier:
        return later
    numbers = range(2, 2 + max(len(earlier.others), len(later.others)))
    return replace(
        later,
        pressed=tuple(dict.fromkeys(earlier.pressed + later.pressed)),
        released=tuple(dict.fromkeys(earlier.released + later.released)),
        text=earlier.text + later.text,
        events=earlier.events + later.events,
        others=tuple(merged(_player(earlier, n), _player(later, n)) for n in numbers),
    )


def anyone(state: InputState) -> InputState:
    """Return the input of all the players as if it were one player's."""
    if not state.others:
        return state
    players = state, *state.others
    # In rising order of strength, so that the strongest is kept.
    held = dict(sorted((i for s in players for i in s.held.items()), key=lambda i: i[1]))
    leaning = dict(sorted((i for s in players for i in s.leaning.items()), key=lambda i: i[1]))
    return InputState(
        held,
        tuple(dict.fromkeys(action for each in players for action in each.pressed)),
        tuple(dict.fromkeys(action for each in players for action in each.released)),
        state.pointer,
        state.aim,
        "".join(each.text for each in players),
        tuple(event for each in players for event in each.events),
        leaning,
    )


def _player(state: InputState, number: int) -> InputState:
    if number == 1:
        return state
    return state.others[number - 2] if number - 2 < len(state.others) else NO_INPUT


def require_player(operation: str, number: object) -> None:
    """Raise `ValueError` unless `number` can be a player's."""
    if type(number) is not int or not 1 <= number <= MAX_PLAYERS:
        raise ValueError(
            f"{operation}: there is no player {number!r}. Pass a number from 1 to {MAX_PLAYERS}."
        )


def require_action(operation: str, action: object) -> None:
    """Raise `TypeError` unless `action` is a member of an enum."""
    if not isinstance(action, Enum):
        raise TypeError(
            f"{operation}: {action!r} is not an action. Pass a member of your own Enum, such as "
            "Action.JUMP."
        )


def action_name(action: Enum) -> str:
    """Return what files and messages call an action, such as "Action.JUMP"."""
    return f"{type(action).__name__}.{action.name}"


class Input:
    """`ctx.input`: the input of the update that is running. It never changes during an update.

    It answers for any player, and `player(number)` for one. Its pointer is player 1's.
    """

    __slots__ = ("_actions_read", "_aim_was_read", "_all", "_source", "_state", "_whole")

    def __init__(self) -> None:
        self._state = self._all = NO_INPUT  # what it answers from, and each player's apart
        self._whole = self  # the `ctx.input` that it is a part of
        self._aim_was_read = False  # lets a replay leave out an aim that nothing depends on
        self._actions_read: set[Enum | str] = set()  # lets one that nothing binds be reported
        self._source: object = None

    def player(self, number: int) -> "Input":
        """Return this update's input from one player, counted from 1."""
        require_player("input.player", number)
        one = Input()
        one._state, one._all, one._whole = _player(self._all, number), self._all, self._whole
        one._actions_read, one._source = self._actions_read, self._source
        return one

    def sender(self, event: object) -> int:
        """Return the player who gave an event to `Loop.send`. Ask in the step that emits it.

        Raises:
            ValueError: No player sent that object in this step, or several did.
        """
        players = enumerate((self._all, *self._all.others), 1)
        found = [number for number, each in players if any(e is event for e in each.events)]
        if len(found) != 1:
            raise ValueError(
                f"input.sender: {len(found) or 'no'} players sent {event!r} in this step. Send a "
                "new object each time, and ask in an on_event system of the first fixed phase."
            )
        return found[0]

    def held(self, action: Enum) -> bool:
        """Whether the action is down."""
        self._read("input.held", action)
        return action in self._state.held

    def pressed(self, action: Enum) -> bool:
        """Whether the action went down since this phase last ran, even if it is up again."""
        self._read("input.pressed", action)
        return action in self._state.pressed

    def released(self, action: Enum) -> bool:
        """Whether the action went up since this phase last ran."""
        self._read("input.released", action)
        return action in self._state.released

    def strength(self, action: Enum) -> float:
        """0 or 1 for a key. For a stick, anything between, even before the action is `held`.

        Of an action's several controls, the strongest counts.
        """
        self._read("input.strength", action)
        return self._state.held.get(action) or self._state.leaning.get(action, 0.0)

    def axis(self, negative: Enum, positive: Enum) -> float:
        """The strength of `positive` less that of `negative`, from -1 to 1."""
        return self.strength(positive) - self.strength(negative)

    @property
    def pointer(self) -> tuple[float, float]:
        """Where the mouse or finger last pointed, on the screen."""
        return self._state.pointer

    @property
    def aim(self) -> tuple[float, float]:
        """The pointer's place in the world, as the loop's camera showed it. Replays hold it.

        With no camera, it is the same as `pointer`.
        """
        self._whole._aim_was_read = True
        return self._state.aim or self._state.pointer

    @property
    def text(self) -> str:
        r"""What was typed since this phase last ran, while `loop.input.text_area` was set.

        Editing keys are in it too, in order: Backspace as `\b`, Delete `\x7f`, Enter `\n`, Escape
        `\x1b`, Tab `\t`, Left `\x02`, Right `\x06`, Home `\x01` and End `\x05`.
        """
        return self._state.text

    def _read(self, operation: str, action: Enum) -> None:
        require_action(operation, action)
        self._actions_read.add(action)


def give_input(input: Input, state: InputState) -> None:
    """Make `state` what the input answers from."""
    input._all, input._state = state, anyone(state)


def aim_was_read(input: Input) -> bool:
    """Whether any system has ever read this input's `aim`."""
    return input._aim_was_read


def actions_read(input: Input) -> set[str]:
    """Return the names of the actions that systems have asked about."""
    return {action_name(each) if isinstance(each, Enum) else each for each in input._actions_read}


def pressed_now(input: Input) -> tuple[Enum, ...]:
    """Return the pressed actions, which do not count as read for that."""
    return input._state.pressed


def pressed_among(input: Input, names: Collection[str]) -> list[Enum]:
    """Return the pressed actions that have one of these names."""
    input._actions_read.update(names)
    return [action for action in input._state.pressed if action_name(action) in names]


def connect_input(input: Input, source: object) -> None:
    """Note what fills this input, for a widget that is given only the input."""
    input._source = source


def source_of_input(input: Input) -> object:
    """Return what `connect_input` was given, or None."""
    return input._source
