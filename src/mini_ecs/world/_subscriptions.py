"""A world's subscribers and observers. A restore undoes what the rules have done to them."""

from collections.abc import Callable, Mapping
from itertools import count
from typing import Literal

from mini_ecs.world._dispatch import Subscription

# Who is at work on a world: a fixed phase, a frame phase, or anything else.
Actor = Literal["rules", "view", "set-up"]

_serials = count()


class Attachment(Subscription):
    """A subscription that a restore can bring back."""

    __slots__ = ("_maker", "_owner", "_revivable", "_switch", "call", "serial")

    def __init__(
        self, owner: "Subscriptions", call: Callable[..., object], switch: Callable[[bool], object]
    ) -> None:
        super().__init__(None)
        self.call = call
        self.serial = next(_serials)
        self._owner = owner
        self._switch = switch
        self._maker = owner.actor
        self._revivable = True

    def cancel(self) -> None:
        owner = self._owner
        if owner.actor != "rules":
            self._set_live(False)
            self._revivable = False
            owner.ruled.pop(self, None)
        elif self in owner.live:
            self._set_live(False)
            if owner.ruled.pop(self, None) is None:
                owner.ruled[self] = False

    def _set_live(self, live: bool) -> None:
        listed = self._owner.live
        if self._revivable and live != (self in listed):
            self._switch(live)
            if live:
                listed[self] = None
            else:
                del listed[self]


class Subscriptions:
    """The live subscriptions of one world.

    Attributes:
        actor: Who is at work now. A loop sets it.
        ruled: True for each that the rules have made, and False for each other that they cancelled.
    """

    def __init__(self) -> None:
        self.actor: Actor = "set-up"
        self.live: dict[Attachment, None] = {}
        self.ruled: dict[Attachment, bool] = {}

    def add(self, call: Callable[..., object], switch: Callable[[bool], object]) -> Subscription:
        """Subscribe `call`, which `switch(True)` connects and `switch(False)` disconnects."""
        attachment = Attachment(self, call, switch)
        attachment._set_live(True)
        if self.actor == "rules":
            self.ruled[attachment] = True
        return attachment

    def set_up(self) -> list[Attachment]:
        """Return those that no phase made, but for an `init`, even if the rules have ended them."""
        listed = (each for each in self.live | self.ruled if each._maker == "set-up")
        return sorted(listed, key=lambda each: each.serial)

    def go_back_to(self, ruled: Mapping[Attachment, bool]) -> None:
        """Make `ruled` what it was, leaving those that others have made or cancelled since."""
        for attachment, made in self.ruled.items():
            if attachment not in ruled:
                attachment._set_live(not made)
        for attachment, made in ruled.items():
            attachment._set_live(made)
        self.ruled = {each: made for each, made in ruled.items() if each._revivable}
