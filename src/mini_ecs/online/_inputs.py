"""Each player's input for each step: as it travels, as it is known, and as it is guessed."""

import json
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from enum import Enum
from pathlib import Path

from mini_ecs._files import Place, event_from_data
from mini_ecs.data._internal import Controls, controls_of, input_of
from mini_ecs.loop import Loop
from mini_ecs.loop._internal import event_classes
from mini_ecs.systems import InputState
from mini_ecs.systems._internal import NO_INPUT, action_name, joined, steady

MAX_INPUT = 4096  # bytes of JSON, for one player in one step
_MAX_COORDINATE = 1e12


@dataclass(frozen=True)
class PlayerLeft:
    """Emitted in the same step on every machine, once a player has left or been dropped."""

    player: int


class InputCodec:
    """Turns one player's input, with its sent events, into bytes and back, for netcode of your own.

    Args:
        loop: The events that its world listens for are the only ones that can be named.
        actions: Every action that a player can press, such as the game's enum.

    Example:
        >>> from enum import Enum
        >>> from mini_ecs import InputState, Loop, World
        >>> from mini_ecs.online import InputCodec
        >>> Action = Enum("Action", "JUMP")
        >>> codec = InputCodec(Loop(World()), Action)
        >>> codec.to_bytes(InputState(pressed=(Action.JUMP,)))
        b'{"pressed": ["Action.JUMP"]}'
        >>> codec.from_bytes(_).pressed
        (<Action.JUMP: 1>,)
    """

    def __init__(self, loop: Loop, actions: Iterable[Enum]) -> None:
        self._world = loop.world
        self._actions = {action_name(action): action for action in actions}

    def to_bytes(self, state: InputState) -> bytes:
        """Return player 1's input as JSON, or raise `ValueError` for what cannot travel."""
        controls = controls_of(state, self._name, event_classes(self._world))
        data = json.dumps(controls.model_dump(exclude_defaults=True)).encode()
        if len(data) > MAX_INPUT:
            raise ValueError(
                f"The input of one step is over {MAX_INPUT:,} bytes. Send smaller events."
            )
        return data

    def from_bytes(self, data: bytes) -> InputState:
        """Return that input, or raise `ValueError`. An event that is not valid is left out."""
        if len(data) > MAX_INPUT:
            raise ValueError(f"the input is over {MAX_INPUT:,} bytes")
        try:
            controls = Controls.model_validate(json.loads(data))
        except RecursionError:
            raise ValueError("the input is nested too deeply") from None
        if any(name not in self._actions for name in controls.actions):
            raise ValueError("the input names an action that the game lacks")
        if max(map(abs, [*controls.pointer, *(controls.aim or ())])) > _MAX_COORDINATE:
            raise ValueError("the input points too far")
        events = []
        for table in controls.events:
            # Machines may know different classes, but only where nothing listens for them.
            with suppress(Exception):  # The class's own checks may raise anything.
                events.append(event_from_data(table, event_classes(self._world), Place(Path())))
        own = (event for event in events if not isinstance(event, PlayerLeft))
        return input_of(controls, self._actions, own)

    def _name(self, action: Enum) -> str:
        if self._actions.get(name := action_name(action)) is not action:
            raise ValueError(
                f"{name} was pressed, but is not among the actions that can be sent. Add it to "
                "the game's bindings, with an empty list if only code presses it."
            )
        return name


class Inputs:
    """The input of a match, by player and step. A step that is not known repeats the last one."""

    def __init__(self, codec: InputCodec, players: int) -> None:
        self._codec = codec
        self.counts = dict.fromkeys(range(1, players + 1), 0)
        """For each player who is still here, how many steps are known."""
        self._left: dict[int, int] = {}
        self._known: dict[tuple[int, int], InputState | bytes] = {}
        self._latest = dict.fromkeys(self.counts, NO_INPUT)

    def add(self, player: int, data: bytes) -> None:
        """Note a player's next step, or raise `ValueError` if it is no input of this game."""
        state = self._codec.from_bytes(data)
        # Events are built anew for each run of their step, as a system may keep or change them.
        self._known[player, self.counts[player]] = data if "events" in json.loads(data) else state
        self._latest[player] = steady(state)
        self.counts[player] += 1

    def drop(self, player: int) -> None:
        """Have a player leave in the step after their last one."""
        self._left[player] = self.counts.pop(player)

    def forget(self, step: int) -> None:
        """Let go of a step that will not run again."""
        for player in self._latest:
            self._known.pop((player, step), None)

    def at(self, step: int) -> InputState:
        """Return every player's input."""
        return joined([self._of(player, step) for player in self._latest])

    def _of(self, player: int, step: int) -> InputState:
        if (known := self._known.get((player, step))) is not None:
            return self._codec.from_bytes(known) if isinstance(known, bytes) else known
        latest, left = self._latest[player], self._left.get(player, step + 1)
        if step == left:
            return InputState(released=tuple(latest.held), events=(PlayerLeft(player),))
        return latest if step < left else NO_INPUT
