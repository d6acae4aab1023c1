"""How the library's own classes say what they hold.

With none of these bases, its dataclasses are state, and its other classes are handles.
"""

from typing import ClassVar, Self


class Handle:
    """It refers to something outside the state. Copies share it, and no checksum sees it."""

    __slots__ = ()


class SetUp:
    """It never changes once it is made. Copies share it, and a checksum reads it just once."""

    __slots__ = ("__weakref__",)
    # The attributes that tell one from another. None means all of them.
    _counted: ClassVar[tuple[str, ...] | None] = None


class Stateful:
    """Some of its attributes, which may be properties, are state."""

    __slots__ = ()
    # None means all of its attributes.
    _state_names: ClassVar[tuple[str, ...] | None] = None

    @classmethod
    def _blank(cls) -> Self:
        """Return an instance that is ready to be given its state."""
        return object.__new__(cls)


class Fixture(Stateful):
    """It is tied to one world, so it is restored in place, but never copied."""

    __slots__ = ()
