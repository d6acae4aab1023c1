"""Which controls each action has: the game's defaults, and the player's changes over them."""

import warnings
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from enum import Enum
from pathlib import Path
from typing import TYPE_CHECKING, TypeAlias, TypeVar

from mini_ecs._file_errors import FileError
from mini_ecs.pygame.input._controls import Control, find_control, has_name, name_of
from mini_ecs.systems._internal import action_name, require_action

if TYPE_CHECKING:
    from mini_ecs.data import SaveFile

Action = TypeVar("Action", bound=Enum)
Names: TypeAlias = str | int | Iterable[str | int]


@dataclass
class SavedBindings:
    """The names of the controls of each action that the player changed, by `Class.MEMBER`."""

    controls: dict[str, list[str]] = field(default_factory=dict)


class BindingTable:
    """Looks up controls by action and actions by control, and keeps the player's file."""

    def __init__(self, defaults: Mapping[Action, Names]) -> None:
        # By name, so that a file's entries for actions that this game lacks are not lost.
        self._changes: dict[str, tuple[Control, ...]] = {}
        self._file: SaveFile[SavedBindings] | None = None
        self.set_defaults(defaults)

    def controls(self, action: Enum) -> tuple[Control, ...]:
        return self._changes.get(action_name(action), self._defaults.get(action, ()))

    def actions(self, controls: Iterable[Control], player: int) -> tuple[tuple[int, Enum], ...]:
        """Return what these controls press, and for whom: `player`, unless a name says."""
        found = (each for control in controls for each in self._actions.get(control, ()))
        return tuple(dict.fromkeys((named or player, action) for named, action in found))

    def require(self, operation: str, action: Enum) -> None:
        """Raise unless the action is of an enum that the defaults use."""
        require_action(operation, action)
        if type(action) not in self._enums:
            raise ValueError(
                f"{operation}: these bindings have no action of {type(action).__name__}. "
                f"Add {action_name(action)} to them, with an empty list if it starts unbound."
            )

    def set_defaults(self, defaults: Mapping[Action, Names]) -> None:
        self._defaults: dict[Enum, tuple[Control, ...]] = {
            action: parse("Bindings", action, names) for action, names in defaults.items()
        }
        self._enums: list[type[Enum]] = list(dict.fromkeys(map(type, self._defaults)))
        self._index()

    def change(self, changes: Mapping[Enum, tuple[Control, ...]]) -> None:
        self._changes |= {action_name(action): each for action, each in changes.items()}
        self._index()
        self._save()

    def bind_press(
        self, action: Enum, player: int, pressed: Sequence[Control], others: Iterable[Enum]
    ) -> bool:
        """Bind an action to a press that counts as each of `pressed`, and swap with `others`.

        Returns False if the press cannot be bound, such as one on another player's pad.
        """
        new = pressed[0]
        if not has_name(new):
            return False
        current = self.controls(action)
        listed = (*current, *self._defaults.get(action, ()))
        alike = [each for each in listed if each.on_pad == new.on_pad and each.serves(player)]
        if any(each.player for each in alike) or not new.serves(player):
            new = new._replace(player=player)
        if new.on_pad:
            own = [each.pad for each in alike if each.pad]
            if own and new.pad not in own:
                return False
            new = new if own else new._replace(pad=0)
        replaced = [each for each in current if each in alike]
        changes = {action: (new, *(each for each in current if each not in replaced))}
        for other in others:
            theirs = self.controls(other)
            lost = [each for each in theirs if each.device in pressed]
            if other is not action and lost:
                freed = [each for each in replaced if each.device not in pressed][:1]
                swapped = [each._replace(player=lost[0].player) for each in freed]
                kept = [each for each in theirs if each not in lost]
                changes[other] = tuple(dict.fromkeys([*swapped, *kept]))
        self.change(changes)
        return True

    def reset(self) -> None:
        self._changes = {}
        self._index()
        self._save()

    def persist(self, path: str | Path) -> None:
        from mini_ecs.data import SaveFile  # It brings pydantic, which nothing else here needs.

        file = SaveFile(SavedBindings, path)
        saved = {}
        for action, names in file.load().controls.items():
            try:
                saved[action] = tuple(map(find_control, names))
            except ValueError as error:
                raise FileError(file.path, f"value.controls.{action}", str(error)) from None
        self._changes |= saved
        self._file = file
        self._index()

    def _index(self) -> None:
        self._actions: dict[Control, list[tuple[int, Enum]]] = {}
        members = (action for enum in self._enums for action in enum)
        for action in dict.fromkeys([*self._defaults, *members]):
            for control in self.controls(action):
                self._actions.setdefault(control.device, []).append((control.player, action))
        self.listed = {*map(action_name, self._defaults), *self._changes}
        self.uses_pads = any(control.on_pad for control in self._actions)

    def _save(self) -> None:
        if self._file is None:
            return
        names = {action: list(map(name_of, each)) for action, each in self._changes.items()}
        try:
            self._file.save(SavedBindings(names))
        except FileError as error:  # A full disk must not end the game.
            warnings.warn(f"The controls were not saved: {error}", RuntimeWarning, stacklevel=4)


def parse(operation: str, action: Enum, names: Names) -> tuple[Control, ...]:
    """Return the controls with these names, or raise an error that names the action."""
    require_action(operation, action)
    try:
        return tuple(map(find_control, [names] if isinstance(names, str | int) else names))
    except ValueError as error:
        raise ValueError(f"{operation} for {action.name}: {error}") from None
