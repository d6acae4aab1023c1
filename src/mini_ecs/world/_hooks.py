"""What the library's other layers need from a world, and users do not."""

from collections.abc import Callable

from mini_ecs.world._checks import require_instance
from mini_ecs.world._difference import difference
from mini_ecs.world._dispatch import Handler, Subscription
from mini_ecs.world._entity import Entity
from mini_ecs.world._snapshot import Record, last_id, records, snapshot_of
from mini_ecs.world._world import Guest, World

__all__ = [
    "Guest",
    "Record",
    "Subscription",
    "attach",
    "difference",
    "last_id",
    "records",
    "require_instance",
    "snapshot_of",
    "when_despawned",
]


def attach(world: World, guest: Guest) -> None:
    """Have `restore` consult and tell `guest`, for as long as something else keeps it alive."""
    world._guests[id(guest)] = guest


def when_despawned(world: World, entity: Entity, callback: Callable[[], object]) -> Subscription:
    """Call `callback` once the entity is despawned. A restore forgets it, uncalled."""
    world._storage.require("owner", entity)
    handler = Handler(callback)
    farewells = world._storage.ownership.of(entity).farewells
    farewells[handler] = None

    def cancel() -> None:
        handler.active = False
        del farewells[handler]

    return Subscription(cancel)
