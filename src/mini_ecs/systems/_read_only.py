"""What a type checker takes the world of a `ReadOnly` phase to be. It is never instantiated."""

# The overrides narrow on purpose. It is a subclass so that whatever reads a `World` takes it.
# mypy: disable-error-code="assignment, empty-body, override"
# pyright: reportIncompatibleMethodOverride=false

from collections.abc import Callable
from typing import TypeVar

from mini_ecs.world import Entity, Visual, World

A = TypeVar("A")
V = TypeVar("V", bound=Visual)


class NotInAReadOnlyPhase:
    """Stands in for a method that changes the state, so that a checker's message says why."""


class ReadOnlyWorld(World):
    """A world in which only `Visual` components come and go."""

    clear: NotInAReadOnlyPhase
    clone: NotInAReadOnlyPhase
    despawn: NotInAReadOnlyPhase
    disable: NotInAReadOnlyPhase
    discard_unique: NotInAReadOnlyPhase
    enable: NotInAReadOnlyPhase
    restore: NotInAReadOnlyPhase
    set_owner: NotInAReadOnlyPhase
    set_unique: NotInAReadOnlyPhase
    spawn: NotInAReadOnlyPhase
    spawn_many: NotInAReadOnlyPhase

    def add(self, entity: Entity, component: Visual) -> None: ...
    def replace(self, entity: Entity, component: Visual) -> None: ...
    def remove(self, entity: Entity, kind: type[V]) -> V: ...
    def discard(self, entity: Entity, kind: type[V]) -> V | None: ...
    def decorate(self, kind: type[A], extra: type[V], make: Callable[[A], V]) -> None: ...
