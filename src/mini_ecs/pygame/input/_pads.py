"""Opens and numbers gamepads. SDL sends events only for those that are open."""

import contextlib
import math
import os
import warnings
from collections.abc import Iterator, Mapping
from dataclasses import dataclass

import pygame

from mini_ecs.pygame.input._controls import Control

try:
    from pygame._sdl2 import controller  # Documented, and the only way to one layout for all pads.
except ImportError:  # Browser builds leave it out. There, the browser gives pads one layout.
    controller = None  # type: ignore[assignment]

_AXIS_MAX = 32767
_STICKS = (
    (pygame.CONTROLLER_AXIS_LEFTX, pygame.CONTROLLER_AXIS_LEFTY),
    (pygame.CONTROLLER_AXIS_RIGHTX, pygame.CONTROLLER_AXIS_RIGHTY),
)

# The browser's "standard gamepad" layout. Its four axes are numbered as SDL's sticks are.
_STANDARD_AXES = 4
_STANDARD_TRIGGERS = {6: pygame.CONTROLLER_AXIS_TRIGGERLEFT, 7: pygame.CONTROLLER_AXIS_TRIGGERRIGHT}
_STANDARD_BUTTONS = {
    0: pygame.CONTROLLER_BUTTON_A,
    1: pygame.CONTROLLER_BUTTON_B,
    2: pygame.CONTROLLER_BUTTON_X,
    3: pygame.CONTROLLER_BUTTON_Y,
    4: pygame.CONTROLLER_BUTTON_LEFTSHOULDER,
    5: pygame.CONTROLLER_BUTTON_RIGHTSHOULDER,
    8: pygame.CONTROLLER_BUTTON_BACK,
    9: pygame.CONTROLLER_BUTTON_START,
    10: pygame.CONTROLLER_BUTTON_LEFTSTICK,
    11: pygame.CONTROLLER_BUTTON_RIGHTSTICK,
    12: pygame.CONTROLLER_BUTTON_DPAD_UP,
    13: pygame.CONTROLLER_BUTTON_DPAD_DOWN,
    14: pygame.CONTROLLER_BUTTON_DPAD_LEFT,
    15: pygame.CONTROLLER_BUTTON_DPAD_RIGHT,
    16: pygame.CONTROLLER_BUTTON_GUIDE,
}


@dataclass(slots=True)
class _Slot:
    """A pad number, and the pad that has it or last had it."""

    model: str
    instance: int | None  # SDL's id, which is new each time a pad is plugged in.


class Pads:
    """The pads that are open, each with a number from 1 that it gets back after a replug."""

    def __init__(self) -> None:
        self.started = False
        self._open: list[object] = []
        self._slots: list[_Slot] = []

    @property
    def numbers(self) -> tuple[int, ...]:
        """The numbers of the pads that are plugged in."""
        return tuple(n for n, slot in enumerate(self._slots, 1) if slot.instance is not None)

    def start(self) -> None:
        """Open the pads. `started` is then true until `pygame.quit()`."""
        self.started = True
        pygame.register_quit(self._stop)
        # Report a Switch pad's face buttons by place, as on an Xbox pad, not by their letters.
        os.environ.setdefault("SDL_GAMECONTROLLER_USE_BUTTON_LABELS", "0")
        self.rescan()

    def rescan(self) -> None:
        """Open every pad that is plugged in now, and close the others."""
        if not self.started:
            return
        try:
            (controller or pygame.joystick).init()
            count = (controller or pygame.joystick).get_count()
        except pygame.error as error:
            warnings.warn(f"Gamepads are unavailable: {error}", RuntimeWarning, stacklevel=4)
            return
        opened: list[object] = []
        models: dict[int, str] = {}
        for index in range(count):
            try:
                if controller:
                    if not controller.is_controller(index):
                        continue
                    opened.append(controller.Controller(index))
            except pygame.error as error:
                warnings.warn(f"Could not open a gamepad: {error}", RuntimeWarning, stacklevel=4)
                continue
            with contextlib.suppress(pygame.error):  # It was unplugged just now.
                opened.append(joystick := pygame.joystick.Joystick(index))
                models[joystick.get_instance_id()] = joystick.get_guid()
        self._open = opened
        self._assign(models)

    def number(self, instance: int) -> int:
        """Return a pad's number. A pad known only from posted events gets the first free one."""
        if not any(slot.instance == instance for slot in self._slots):
            self._take_free_slot(instance, "")
        return next(n for n, slot in enumerate(self._slots, 1) if slot.instance == instance)

    def remove(self, instance: int) -> None:
        """Free the number of a pad that was unplugged."""
        for slot in self._slots:
            if slot.instance == instance:
                slot.instance = None
        self.rescan()

    def _assign(self, models: dict[int, str]) -> None:
        for slot in self._slots:
            if slot.model and slot.instance not in models:
                slot.instance = None
        known = [slot.instance for slot in self._slots]
        new = {instance: model for instance, model in models.items() if instance not in known}
        # Returning pads go first, so that a different one cannot take their numbers.
        for instance, model in list(new.items()):
            for slot in self._slots:
                if slot.instance is None and slot.model == model:
                    slot.instance = instance
                    del new[instance]
                    break
        for instance, model in new.items():
            self._take_free_slot(instance, model)

    def _take_free_slot(self, instance: int, model: str) -> None:
        free = (index for index, slot in enumerate(self._slots) if slot.instance is None)
        index = next(free, len(self._slots))
        self._slots[index : index + 1] = [_Slot(model, instance)]

    def _stop(self) -> None:
        self.started = False
        self._open = []
        if controller:
            # pygame does this at its first `quit` only. After the second, pads could never restart.
            controller.quit()
        for slot in self._slots:
            slot.instance = None


def as_controller_event(event: pygame.event.Event) -> pygame.event.Event:
    """Where pygame has no controller module, turn a joystick event into the controller event."""
    if controller:
        return event
    match event.type:
        case pygame.JOYDEVICEADDED:
            return pygame.Event(pygame.CONTROLLERDEVICEADDED, event.dict)
        case pygame.JOYDEVICEREMOVED:
            return pygame.Event(pygame.CONTROLLERDEVICEREMOVED, event.dict)
        case pygame.JOYAXISMOTION if event.axis < _STANDARD_AXES:
            return _axis_event(event.instance_id, event.axis, event.value)
        case pygame.JOYBUTTONDOWN | pygame.JOYBUTTONUP if event.button in _STANDARD_TRIGGERS:
            down = event.type == pygame.JOYBUTTONDOWN
            return _axis_event(event.instance_id, _STANDARD_TRIGGERS[event.button], down)
        case pygame.JOYBUTTONDOWN | pygame.JOYBUTTONUP if event.button in _STANDARD_BUTTONS:
            down = event.type == pygame.JOYBUTTONDOWN
            kind = pygame.CONTROLLERBUTTONDOWN if down else pygame.CONTROLLERBUTTONUP
            button = _STANDARD_BUTTONS[event.button]
            return pygame.Event(kind, instance_id=event.instance_id, button=button)
    return event


def _axis_event(instance: int, axis: int, tilt: float) -> pygame.event.Event:
    value = round(tilt * _AXIS_MAX)
    return pygame.Event(pygame.CONTROLLERAXISMOTION, instance_id=instance, axis=axis, value=value)


def directions(
    values: Mapping[int, int], moved: int, dead_zone: float
) -> Iterator[tuple[Control, float, float]]:
    """Yield each direction of the stick or trigger that moved, with its tilt and its strength.

    The dead zone is round, so that the strengths keep the stick's angle.
    """
    axes = next((stick for stick in _STICKS if moved in stick), (moved,))
    tilts = [values.get(axis, 0) / _AXIS_MAX for axis in axes]
    length = math.hypot(*tilts)
    reach = max(min(length, 1.0) - dead_zone, 0.0) / (1 - dead_zone)
    for axis, tilt in zip(axes, tilts, strict=True):
        share = tilt / length if length else 0.0
        yield Control("pad axis-", axis), -tilt, reach * max(-share, 0.0)
        yield Control("pad axis+", axis), tilt, reach * max(share, 0.0)
