"""The input feed: devices write to it, and each phase reads its own view of it."""

import math
import warnings
from collections.abc import Callable, Iterable
from enum import Enum
from typing import Any, Protocol, TypeAlias
from weakref import WeakSet

from mini_ecs.systems import Input, InputState
from mini_ecs.systems._internal import (
    NO_INPUT,
    action_name,
    actions_read,
    connect_input,
    joined,
    require_action,
    require_number,
    require_player,
    source_of_input,
)


class Viewpoint(Protocol):
    """What `Loop.camera` takes: a `Camera`, or any other object with this method."""

    def to_world(self, x: float, y: float, /) -> tuple[float, float]:
        """Return the place in the world that a point of the screen shows."""


Key: TypeAlias = tuple[int, Enum]
"""A player's number, and an action."""
Area: TypeAlias = tuple[int, int, int, int]
Claim: TypeAlias = Callable[[Enum, tuple[float, float]], bool]
"""Given an action and the pointer, says whether a menu or a text box would take its press."""

new_boxes: WeakSet[object] = WeakSet()
"""The text boxes that have yet to be updated, and so to say which feed they take text from."""


class InputFeed:
    """Where input enters a loop: from key bindings, a script or a test."""

    def __init__(self) -> None:
        self.composition: str = ""
        """The text that an input method is still composing. It is for display, and not recorded."""
        self._held: dict[Key, float] = {}
        self._leaning: dict[Key, float] = {}
        self._pointer = (0.0, 0.0)
        self._text_area: Area | None = None
        self._waiting_text = ""  # It reaches the fixed phases unless a new box takes it.
        self._views: list[InputView] = []
        # Held since before this feed's scene came on top. It saw no press, so it gets no release.
        self._inherited: set[Key] = set()
        # Held by a press that a menu took. To the fixed phases, it is up.
        self._taken: set[Key] = set()
        # The names of the actions that were bound, pressed by code, or reported as unbound.
        self._known: set[str] = set()

    @property
    def text_area(self) -> tuple[int, int, int, int] | None:
        """Where on the screen text is being typed, or None during play.

        While it is set, `Bindings` turns keys into `ctx.input.text`, and not into actions.
        Input methods are on, and open their candidates beside it. Under a `SceneStack`, set it on
        the scene's own loop; it counts while that scene is on top.
        """
        return next(filter(None, (view.text_area() for view in self._views)), self._text_area)

    @text_area.setter
    def text_area(self, area: tuple[int, int, int, int] | None) -> None:
        self._text_area = area

    def press(self, action: Enum, strength: float = 1.0, *, player: int = 1) -> None:
        """Put an action down: fully by default, as a key does.

        If it is down already, only its strength changes. A strength of 0 releases it.
        """
        self._press((player, action), self._checked("InputFeed.press", action, strength, player))

    def lean(self, action: Enum, strength: float, *, player: int = 1) -> None:
        """Give an action a strength without putting it down, as a stick at a shallow angle does."""
        self._lean((player, action), self._checked("InputFeed.lean", action, strength, player))

    def release(self, action: Enum, *, player: int = 1) -> None:
        """Let an action up, if it is down."""
        self._press((player, action), self._checked("InputFeed.release", action, 0, player))

    def release_all(self) -> None:
        """Let every player's actions up, as when the window loses focus."""
        for key in list(self._held):
            self._press(key, 0)
        for key in list(self._leaning):
            self._lean(key, 0)

    def point(self, x: float, y: float) -> None:
        """Move the pointer."""
        if not (math.isfinite(x) and math.isfinite(y)):
            raise ValueError(f"InputFeed.point: the position must be finite, not ({x}, {y}).")
        self._pointer = (float(x), float(y))
        self._changed()

    def type(self, text: str) -> None:
        """Report typed text, which each phase then reads once from `ctx.input.text`."""
        if not isinstance(text, str):
            raise TypeError(f"InputFeed.type: {text!r} is not text. Pass a str.")
        private = any(view.text_area() for view in self._views if not view.fixed)
        for view in self._views:
            if not view.fixed:
                view.stale = True
                view.text += text
        if not private:
            self._waiting_text += text
            if not new_boxes or all(view.fixed for view in self._views):
                self._pass_on_text()

    def _pass_on_text(self) -> None:
        for view in self._views:
            if view.fixed and self._waiting_text:
                view.stale = True
                view.text += self._waiting_text
        self._waiting_text = ""

    def _checked(self, operation: str, action: Enum, strength: float, player: int) -> float:
        require_action(operation, action)
        require_player(operation, player)
        strength = require_number(operation, "strength", strength)
        if strength > 1:
            raise ValueError(f"{operation}: strength must be from 0 to 1, not {strength}.")
        return strength

    def _press(self, key: Key, strength: float) -> None:
        """Put an action down or, with a strength of 0, let it up."""
        was_down = key in self._held
        if not (strength or was_down):
            return
        self._known.add(action_name(key[1]))
        for view in self._views:
            view.stale = True
            if not was_down:
                view.pressed[key] = None
            elif not (strength or key in self._inherited or (view.fixed and key in self._taken)):
                view.released[key] = None
        if strength:
            self._held[key] = strength
        else:
            del self._held[key]
            self._inherited.discard(key)
            self._taken.discard(key)

    def _lean(self, key: Key, strength: float) -> None:
        if strength:
            self._known.add(action_name(key[1]))
            self._leaning[key] = strength
        else:
            self._leaning.pop(key, None)
        self._changed()

    def _changed(self) -> None:
        for view in self._views:
            view.stale = True

    def _active(self) -> "InputFeed":
        """Return the feed that input reaches now: this one, or the top scene's in a stack."""
        return self

    def _checkpoint(self) -> Callable[[], None]:
        """Return a function that puts back what is held, and what each phase has yet to see."""
        held, taken, pointer = dict(self._held), set(self._taken), self._pointer
        leaning = dict(self._leaning)
        unseen = [
            (view, dict(view.pressed), dict(view.released), view.text) for view in self._views
        ]

        def put_back() -> None:
            self._held, self._taken, self._pointer = dict(held), set(taken), pointer
            self._leaning = dict(leaning)
            for view, pressed, released, text in unseen:
                view.pressed, view.released, view.text = dict(pressed), dict(released), text
                view.stale = True

        return put_back

    def _inherit(self, key: Key, strength: float) -> None:
        """Hold an action without a press."""
        if key not in self._held:
            self._inherited.add(key)
        self._held[key] = strength
        self._changed()

    def _take(self, key: Key) -> None:
        """Keep an action's latest press from the fixed phases, with its holding and its release."""
        if key in self._held:
            self._taken.add(key)
        for view in self._views:
            if view.fixed:
                view.forget(key)


class InputView:
    """The presses, releases and text that one phase has yet to see."""

    def __init__(self, feed: InputFeed, input: Input, *, fixed: bool) -> None:
        self.fixed = fixed
        self.input = input
        # What the widgets asked for in the phase's latest update. It lapses with the next.
        self.claims: list[Claim] = []
        self._boxes: list[Callable[[], Area | None]] = []
        self._feed = feed
        self._state = NO_INPUT
        self._down: set[Key] = set()  # what that state holds
        self.pressed: dict[Key, None] = {}
        self.released: dict[Key, None] = {}
        self.text = ""
        self.stale = True  # most updates see what the last one saw, and share its state
        feed._views.append(self)
        connect_input(input, self)

    def take_press(self, action: Enum) -> None:
        """Keep a press that this frame phase has used from the fixed phases."""
        if not self.fixed:
            all_players = (self._state, *self._state.others)
            for number, state in enumerate(all_players, 1):
                if action in state.pressed:
                    self._feed._take((number, action))

    def take_keyboard(self, area: Callable[[], Area | None]) -> None:
        """Have keys type until the next update, while `area` returns where.

        What is typed for a frame phase never reaches a fixed one, and so no recording holds it.
        """
        self._boxes.append(area)
        for view in self._feed._views:
            if view.fixed and not self.fixed:
                view.text = ""

    def text_area(self) -> Area | None:
        """Return where a text box of this phase is being typed into, if one is."""
        return next(filter(None, (area() for area in self._boxes)), None)

    def take(self, camera: Viewpoint | None) -> InputState:
        """Return the input for the phase's next update. No later update sees its edges."""
        feed = self._feed
        if feed._waiting_text and not self.fixed:
            feed._pass_on_text()
            new_boxes.clear()  # So one that is never updated delays no more text.
        aim = None
        if camera is not None:
            x, y = camera.to_world(*feed._pointer)
            aim = float(x), float(y)
        if self.claims or self._boxes:
            self.claims, self._boxes = [], []
        if self.stale or aim != self._state.aim:
            self.stale = bool(self.pressed or self.released or self.text)
            held, hidden = feed._held, self._hidden() if self.fixed else ()
            if hidden:
                held = {action: held[action] for action in held if action not in hidden}
                self.stale = True  # The menu may close without taking the press.
            pressed = tuple(action for action in self.pressed if action not in hidden)
            released = tuple(a for a in self.released if a not in hidden or a in self._down)
            last = max((n for n, _ in (*held, *pressed, *released, *feed._leaning)), default=1)
            first_only: dict[str, Any] = {"pointer": feed._pointer, "aim": aim, "text": self.text}
            players = [
                InputState(
                    {action: each for (n, action), each in held.items() if n == number},
                    tuple(action for n, action in pressed if n == number),
                    tuple(action for n, action in released if n == number),
                    **(first_only if number == 1 else {}),
                    leaning={a: each for (n, a), each in feed._leaning.items() if n == number},
                )
                for number in range(1, last + 1)
            ]
            self._state, self._down = joined(players), set(held)
            for key in pressed:
                del self.pressed[key]
            for key in released:
                del self.released[key]
            self.text = ""
        return self._state

    def _hidden(self) -> set[Key]:
        """Return the actions that a menu has taken, or is about to.

        Fixed phases run before the menu does, so such a press waits. If the menu turns out to have
        closed, they see it a frame late.
        """
        feed = self._feed
        return feed._taken | {
            key
            for view in feed._views
            if not view.fixed
            for claim in view.claims
            for key in view.pressed
            if claim(key[1], feed._pointer)
        }

    def forget(self, key: Key) -> None:
        """Drop an action's unseen press. If the phase last saw it down, it now sees it go up."""
        self.stale = True
        self.pressed.pop(key, None)
        self.released.pop(key, None)
        if key in self._down:
            self.released[key] = None

    def idle(self) -> InputState:
        """Return the input for a covered scene: nothing down, and the pointer where it was."""
        self.claims, self._boxes = [], []
        return InputState(pointer=self._feed._pointer)

    def drop_edges(self) -> None:
        """Forget the presses, releases and text not yet seen."""
        self.pressed.clear()
        self.released.clear()
        self.text = ""


def view_of(input: Input) -> InputView | None:
    """Return the view behind a `ctx.input`, or None if the game updates that registry itself."""
    source = source_of_input(input)
    return source if isinstance(source, InputView) else None


def report_unbound(feed: InputFeed, bound: Iterable[str]) -> None:
    """Warn, once each, of the actions that systems have read and nothing can press.

    `bound` adds to the names given before, as a loop may be fed by several sets of bindings.
    """
    active = feed._active()
    feed._known.update(bound, active._known)
    for view in active._views:
        for name in sorted(actions_read(view.input) - feed._known):
            feed._known.add(name)
            warnings.warn(
                f"ctx.input: a system reads {name}, but no control is bound to it. Add it to the "
                "game's bindings, with an empty list if it starts unbound or only code presses it.",
                RuntimeWarning,
                stacklevel=3,
            )
