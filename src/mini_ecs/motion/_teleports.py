"""Telling whatever draws between steps that a move was a jump."""

from weakref import WeakSet


class Teleports:
    """Gathers the ids of the positions and boxes that are teleported while it exists."""

    def __init__(self) -> None:
        self.ids: set[int] = set()
        _listeners.add(self)


_listeners: WeakSet[Teleports] = WeakSet()


def note_teleport(place: object) -> None:
    for listener in _listeners:
        listener.ids.add(id(place))
