"""From pygame's events to a game's own actions."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from enum import Enum
from pathlib import Path
from typing import Literal, NamedTuple, TypeAlias

import pygame

from mini_ecs.loop import InputFeed
from mini_ecs.loop._internal import active_feed, report_unbound
from mini_ecs.pygame.input._controls import Control, character_of, name_of
from mini_ecs.pygame.input._keyboard import key_controls, local_key
from mini_ecs.pygame.input._pads import Pads, as_controller_event, directions
from mini_ecs.pygame.input._table import Action, BindingTable, Names, parse
from mini_ecs.pygame.input._text_entry import TextEntry
from mini_ecs.systems._internal import require_player

_KEYBOARD, _MOUSE = -1, -2  # Device ids. Those of pads are never negative.
_DEAD_ZONE = 0.25  # Worn sticks rest up to about a fifth off centre.
# A stick resting on the dead zone's edge would press and release over and over, so it is released
# a little further in.
_RELEASE_SHARE = 0.8
_MIN_STRENGTH = 0.01
_REBIND_STRENGTH = 0.5  # A stick must be pushed this far to be chosen in a rebind.
_SHORT_LABELS = {"Left": "←", "Right": "→", "Up": "↑", "Down": "↓", "Escape": "Esc"}

_Key: TypeAlias = tuple[int, Enum]  # a player's number, and an action


class _Source(NamedTuple):
    """One key, button or direction of an axis, on one device."""

    device: int
    control: Control


@dataclass(slots=True)
class _Press:
    """A source that is down, and the actions that it holds until it is released."""

    strength: float
    actions: tuple[_Key, ...]


class Bindings:
    """Turns keys, mouse buttons and gamepads into actions, and lets the player change them.

    It reads only events, never `pygame.key.get_pressed`, so posted events drive it too.

    A pad that SDL does not recognise is ignored until the environment variable
    `SDL_GAMECONTROLLERCONFIG` maps it. `SDL_GAMECONTROLLER_USE_BUTTON_LABELS=1` makes a Switch pad
    follow its printed letters.

    Args:
        controls: For each action, one or more names such as `"space"`, `"physical w"`,
            `"mouse left"`, `"pad a"` or `"pad 2 left stick up"`, in any letter case; or
            `pygame.K_` constants. A name such as `"player 2 enter"` says whose the control is.
        players: How many play. Each has the pad of their number, and player 1 has all else.
        dead_zone: The part of a stick's or trigger's travel that does nothing. A direction is
            `held` only once its own axis passes it, so a wobble while running does not crouch.

    Raises:
        ValueError: No control has one of the names.

    Example:
        >>> from enum import Enum
        >>> from mini_ecs.pygame import Bindings
        >>> Action = Enum("Action", "JUMP")
        >>> bindings = Bindings({Action.JUMP: ["space", "pad a"]})
        >>> f"Press {bindings.label(Action.JUMP)} to jump"
        'Press Space to jump'
    """

    def __init__(
        self, controls: Mapping[Action, Names], *, players: int = 1, dead_zone: float = _DEAD_ZONE
    ) -> None:
        require_player("Bindings", players)
        if not 0 <= dead_zone < 1:
            raise ValueError(f"Bindings: dead_zone must be from 0 to below 1, not {dead_zone!r}")
        self._dead_zone = dead_zone
        self._players = players
        self._table = BindingTable(controls)
        self._pads = Pads()
        self._text = TextEntry()
        self._window: pygame.Surface | None = None
        self._down: dict[_Source, _Press] = {}
        self._axes: dict[int, dict[int, int]] = {}  # each pad's latest values
        self._leaning: dict[_Source, _Press] = {}
        self._events: tuple[pygame.event.Event, ...] = ()
        self._listening: Enum | None = None
        self._listening_for = 1  # which player
        self._swap_with: tuple[Enum, ...] = ()
        # Pad numbers, with 0 for the keyboard and mouse. The one used last is at the end.
        self._used: list[int] = [0]

    def feed(self, events: Iterable[pygame.event.Event], into: InputFeed) -> None:
        """Pass a frame's events on to `loop.input`. Call it every frame, even with no events."""
        self._events = tuple(events)
        window = pygame.display.get_surface()
        if window is not self._window:  # Releases were lost when the last window closed.
            self._window = window
            self._release(into, lambda source: True)
            self._text.stop()
        if (self._table.uses_pads or self._listening is not None) and not self._pads.started:
            self._release(into, lambda source: source.control.on_pad)
            self._pads.start()
        self._text.follow(active_feed(into))
        if self._listening is not None:
            self._mute(into, lambda source: True)
        elif self._text.active:
            self._mute(into, lambda source: source.device == _KEYBOARD)
        for event in self._events:
            self._handle(as_controller_event(event), into)
        self._text.repeat(into)
        report_unbound(into, self._table.listed)

    @property
    def events(self) -> Sequence[pygame.event.Event]:
        """This frame's pygame events, for frame phases. Replays do not hold them."""
        return self._events

    @property
    def pads(self) -> Sequence[int]:
        """The numbers of the pads that are plugged in, once a pad control is bound and fed.

        They count from 1, in the order found, and unplugging one renumbers no other. A pad takes
        the lowest free number that its model had before, or else the lowest free one. So two of
        one model swap numbers if both are unplugged and come back in the other order.
        """
        return self._pads.numbers

    def controls(self, action: Enum) -> Sequence[str]:
        """Return the names of an action's controls, with the player's changes."""
        self._table.require("Bindings.controls", action)
        return tuple(map(name_of, self._table.controls(action)))

    def label(
        self,
        action: Enum,
        device: Literal["keyboard", "pad"] | None = None,
        *,
        short: bool = False,
        player: int = 1,
    ) -> str:
        """Return what to call an action's first control on screen, such as "Space" or "Pad A".

        A physical key gets its label in the player's layout: `"physical w"` is "Z" on AZERTY.
        Keys of non-Latin layouts get their Latin labels, which `PixelFont` can draw.

        Args:
            action: The action.
            device: Whose control to name; the keyboard includes the mouse. By default, the one
                that the player used last, among those that the action is bound to.
            short: Whether to give "←", "→", "↑", "↓" and "Esc" in place of words. `PixelFont` has
                the arrows, and pygame's default font does not.
            player: Whose control to name.

        Returns:
            The label, or "" if the action has no such control.
        """
        self._table.require("Bindings.label", action)
        if device not in ("keyboard", "pad", None):
            raise ValueError(f"Bindings.label: device must be 'keyboard' or 'pad', not {device!r}")
        require_player("Bindings.label", player)
        controls = [each.device for each in self._table.controls(action) if each.serves(player)]
        if device is not None:
            controls = [each for each in controls if each.on_pad == (device == "pad")]
        label = _label(max(controls, key=self._last_use)) if controls else ""
        return _SHORT_LABELS.get(label, label) if short else label

    # ---- rebinding

    def listen(
        self, action: Enum | None, *, swap_with: Iterable[Enum] = (), player: int = 1
    ) -> None:
        """Bind an action to whatever the player presses next. Escape cancels.

        A key or mouse button replaces the action's keys and mouse buttons, and a pad control its
        pad controls. No action fires meanwhile, and the chosen press fires none. An action on a
        numbered pad listens only to that pad.

        Args:
            action: The action to rebind, or None to stop listening.
            swap_with: Actions that must not share a control with it. One that has the chosen
                control gets the control that was replaced.
            player: Whose controls to replace.
        """
        require_player("Bindings.listen", player)
        others = tuple(swap_with)
        for each in others if action is None else (action, *others):
            self._table.require("Bindings.listen", each)
        self._listening, self._listening_for, self._swap_with = action, player, others

    @property
    def listening(self) -> Enum | None:
        """The action that waits for a press, if any."""
        return self._listening

    def rebind(self, action: Enum, controls: Names) -> None:
        """Replace all of an action's controls, as a change that the player made."""
        self._table.require("Bindings.rebind", action)
        self._table.change({action: parse("Bindings.rebind", action, controls)})

    def reset(self) -> None:
        """Undo all of the player's changes."""
        self._table.reset()

    def set_defaults(self, controls: Mapping[Action, Names]) -> None:
        """Replace the game's own controls, as after a config reload. The player's changes stay."""
        self._table.set_defaults(controls)

    def persist(self, path: str | Path) -> None:
        """Load the player's changes from a file, if it exists, and save each later change to it.

        The file holds only the actions that the player changed, by class and member name, so new
        defaults reach the others. A failed save is a `RuntimeWarning`.

        Raises:
            FileError: The file is damaged. The bindings and the file stay as they were.
        """
        self._table.persist(path)

    # ---- events

    def _handle(self, event: pygame.event.Event, into: InputFeed) -> None:
        match event.type:
            case pygame.KEYDOWN | pygame.KEYUP:
                self._key(event, into)
            case pygame.TEXTINPUT if self._listening is None:
                self._text.compose("")
                into.type(event.text)
            case pygame.TEXTEDITING:
                self._text.compose(event.text)
            case pygame.MOUSEMOTION:
                into.point(*event.pos)
            case pygame.MOUSEBUTTONDOWN | pygame.MOUSEBUTTONUP:
                into.point(*event.pos)
                button = Control("mouse", event.button)
                down = event.type == pygame.MOUSEBUTTONDOWN
                self._set(into, _Source(_MOUSE, button), [button], down)
            case pygame.CONTROLLERBUTTONDOWN | pygame.CONTROLLERBUTTONUP:
                source = _Source(event.instance_id, Control("pad button", event.button))
                self._set_pad(into, source, event.type == pygame.CONTROLLERBUTTONDOWN)
            case pygame.CONTROLLERAXISMOTION:
                self._tilt(into, event.instance_id, event.axis, event.value)
            case pygame.CONTROLLERDEVICEADDED:
                self._pads.rescan()
            case pygame.CONTROLLERDEVICEREMOVED:
                self._release(into, lambda source: source.device == event.instance_id)
                self._pads.remove(event.instance_id)
            case pygame.WINDOWFOCUSLOST:
                # Releases from now on are reported to another window.
                self._release(into, lambda source: True)
                self._text.interrupt()

    def _key(self, event: pygame.event.Event, into: InputFeed) -> None:
        # A character key is tracked by its place, since the layout can change while it is down.
        controls = key_controls(event)
        source = _Source(_KEYBOARD, controls[0])
        if event.type == pygame.KEYUP:
            self._text.release(event.key)
            self._set(into, source, controls, 0.0)
        elif source not in self._down:
            if self._text.active and self._listening is None:
                self._down[source] = _Press(1.0, ())
                self._text.press(event, into)
            else:
                self._set(into, source, controls, 1.0)

    def _tilt(self, into: InputFeed, pad: int, axis: int, value: int) -> None:
        values = self._axes.setdefault(pad, {})
        values[axis] = value
        for control, tilt, strength in directions(values, axis, self._dead_zone):
            # Only its own axis puts a direction down, or running would crouch at the least wobble.
            source = _Source(pad, control)
            down = tilt > self._dead_zone * (_RELEASE_SHARE if source in self._down else 1)
            self._set_pad(into, source, max(strength, _MIN_STRENGTH) if down else 0.0)
            self._lean(into, source, 0.0 if down or self._listening is not None else strength)

    def _lean(self, into: InputFeed, source: _Source, strength: float) -> None:
        changed = self._leaning.pop(source).actions if source in self._leaning else ()
        if strength:
            actions = self._actions(self._pad_controls(source))
            self._leaning[source] = _Press(strength, actions)
            changed += actions
        for player, action in changed:
            into.lean(action, _strongest(self._leaning.values(), (player, action)), player=player)

    def _actions(self, controls: Sequence[Control]) -> tuple[_Key, ...]:
        pad = controls[0].pad
        return self._table.actions(controls, pad if 1 <= pad <= self._players else 1)

    def _pad_controls(self, source: _Source) -> list[Control]:
        return [source.control._replace(pad=self._pads.number(source.device)), source.control]

    def _set_pad(self, into: InputFeed, source: _Source, strength: float) -> None:
        if strength or source in self._down:
            self._set(into, source, self._pad_controls(source), strength)

    def _set(
        self, into: InputFeed, source: _Source, controls: Sequence[Control], strength: float
    ) -> None:
        """Record the strength of a source that counts as each of `controls`."""
        press = self._down.get(source)
        if press is None:
            if not strength:
                return
            press = self._down[source] = _Press(0.0, ())
            self._used = [*(n for n in self._used if n != controls[0].pad), controls[0].pad]
            if self._listening is None:
                press.actions = self._actions(controls)
        if self._listening is not None and press.strength < _REBIND_STRENGTH <= strength:
            self._choose(self._listening, controls)
        if strength != press.strength:
            press.strength = float(strength)
            if not strength:
                del self._down[source]
            self._send(into, press.actions)

    def _release(self, into: InputFeed, chosen: Callable[[_Source], bool]) -> None:
        self._mute(into, chosen)
        for source in list(filter(chosen, self._down)):
            del self._down[source]
            self._axes.pop(source.device, None)

    def _mute(self, into: InputFeed, chosen: Callable[[_Source], bool]) -> None:
        """Release the actions of sources that stay down."""
        for source, press in self._down.items():
            if chosen(source):
                actions, press.actions = press.actions, ()
                self._send(into, actions)
        for source in list(filter(chosen, self._leaning)):
            self._lean(into, source, 0.0)

    def _send(self, into: InputFeed, actions: Iterable[_Key]) -> None:
        """Make each action as strong as the strongest source that holds it."""
        for player, action in actions:
            into.press(action, _strongest(self._down.values(), (player, action)), player=player)

    def _choose(self, action: Enum, pressed: Sequence[Control]) -> None:
        cancelled = Control("key", pygame.K_ESCAPE) in pressed
        if cancelled or self._table.bind_press(
            action, self._listening_for, pressed, self._swap_with
        ):
            self._listening = None

    def _last_use(self, control: Control) -> int:
        """Rank a control by how lately its device was used."""
        if control.on_pad and not control.pad:
            return max((rank for rank, pad in enumerate(self._used) if pad), default=-1)
        return self._used.index(control.pad) if control.pad in self._used else -1


def _strongest(presses: Iterable[_Press], action: _Key) -> float:
    return max((press.strength for press in presses if action in press.actions), default=0.0)


def _label(control: Control) -> str:
    if control.kind == "physical key":
        control = Control("key", local_key(control.code))
    if control.kind == "key" and (character := character_of(control.code)):
        return character.upper() if len(character.upper()) == 1 else character  # not "SS" for "ß"
    return name_of(control._replace(pad=0)).replace("kp ", "keypad ").title()
