"""The three things that a system can do. A system needs no base class, only the methods."""

from abc import abstractmethod
from collections.abc import Sized
from typing import Protocol, SupportsFloat, TypeAlias

from mini_ecs.systems._context import Context
from mini_ecs.systems._tags import Tag_contra

# What a `run_if` returns. No type can allow `Thing | None` and yet refuse None alone.
Truth: TypeAlias = bool | SupportsFloat | Sized


class InitSystem(Protocol[Tag_contra]):
    """A system that sets something up."""

    __slots__ = ()

    @abstractmethod
    def init(self, ctx: Context[Tag_contra], /) -> None:
        """Run once, when the registry is initialized."""


class UpdateSystem(Protocol[Tag_contra]):
    """A system that runs in each update."""

    __slots__ = ()

    @abstractmethod
    def update(self, ctx: Context[Tag_contra], /) -> None:
        """Run once in each update of the registry."""


class DestroySystem(Protocol[Tag_contra]):
    """A system that cleans something up."""

    __slots__ = ()

    @abstractmethod
    def destroy(self, ctx: Context[Tag_contra], /) -> None:
        """Run once, when the registry is destroyed."""
