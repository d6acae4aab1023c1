"""Each player's input for each step: as it travels, as it is known, and as it is guessed."""

import json
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from enum import Enum
from pathlib import Path
from typing import Any

from mini_ecs._files import Place, event_from_data
from mini_ecs.data._internal import Controls, controls_of, input_of
from mini_ecs.loop import Loop
from mini_ecs.loop._internal import event_classes, stepper_of
from mini_ecs.systems import InputState
from mini_ecs.systems._internal import NO_INPUT, action_name, joined, steady

MAX_INPUT = 4096  # bytes of JSON, for one player in one step
_MAX_COORDINATE = 1e12


@dataclass(frozen=True)
class PlayerLeft:
    """Emitted in the same step on every machine, once a player has left or been dropped."""

    player: int


class Inputs:
    """The input of a match, by player and step. A step that is not known repeats the last one."""

    def __init__(self, loop: Loop, players: int, names: Mapping[Enum, str]) -> None:
        self._loop = loop
        self._names = names
        self._actions = {name: action for action, name in names.items()}
        self.counts = dict.fromkeys(range(1, players + 1), 0)
        """For each player who is still here, how many steps are known."""
        self._left: dict[int, int] = {}
        self._known: dict[tuple[int, int], tuple[InputState, list[Any]]] = {}
        self._latest = dict.fromkeys(self.counts, NO_INPUT)

    def encode(self, state: InputState) -> object:
        """Return this machine's input as plain data, or raise `ValueError`."""
        data = controls_of(state, self._name, self._heard()).model_dump(exclude_defaults=True)
        if len(text := json.dumps(data)) > MAX_INPUT:
            raise ValueError(
                f"Match: the input of one step is over {MAX_INPUT:,} bytes. Send smaller events."
            )
        return json.loads(text)

    def add(self, player: int, data: object) -> None:
        """Note a player's next step, or raise `ValueError` if it is no input of this game."""
        controls = Controls.model_validate(data)
        if any(name not in self._actions for name in controls.actions):
            raise ValueError("it named an action that the game lacks")
        far = max(map(abs, [*controls.pointer, *(controls.aim or ())])) > _MAX_COORDINATE
        if far or len(json.dumps(data)) > MAX_INPUT:
            raise ValueError("its input was too large")
        # Rewinding is off, and a replay would rewind if it held the action.
        off = stepper_of(self._loop).rewind_actions
        state = input_of(controls, {n: a for n, a in self._actions.items() if a not in off}, ())
        self._known[player, self.counts[player]] = state, controls.events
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
        """Return every player's input. Its events are new objects, as a system may keep them."""
        return joined([self._of(player, step) for player in self._latest])

    def _of(self, player: int, step: int) -> InputState:
        if (player, step) in self._known:
            state, events = self._known[player, step]
            return replace(state, events=self._events(events)) if events else state
        latest, left = self._latest[player], self._left.get(player, step + 1)
        if step == left:
            return InputState(released=tuple(latest.held), events=(PlayerLeft(player),))
        return latest if step < left else NO_INPUT

    def _events(self, tables: list[Any]) -> tuple[object, ...]:
        """Build those that are the game's own. Every machine leaves out the same others."""
        events = []
        for table in tables:
            with suppress(Exception):  # The class's own checks may raise anything.
                events.append(event_from_data(table, self._heard(), Place(Path())))
        return tuple(event for event in events if not isinstance(event, PlayerLeft))

    def _heard(self) -> list[type]:
        return event_classes(self._loop.world)

    def _name(self, action: Enum) -> str:
        if action not in self._names:
            raise ValueError(
                f"Match: {action_name(action)} was pressed, but is not among the match's actions. "
                "Add it to the game's bindings, with an empty list if only code presses it."
            )
        return self._names[action]
