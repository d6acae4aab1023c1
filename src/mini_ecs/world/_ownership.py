"""Who owns whom, and what else must happen when an entity is despawned."""

from collections.abc import Sequence
from typing import Any

from mini_ecs.world._dispatch import Handler
from mini_ecs.world._entity import Entity, plain_id


class Ownership:
    def __init__(self) -> None:
        # The owner, or None, of each entity that has an owner or dependants. Most entities have
        # neither, and one look here lets them despawn on the fast path.
        self.ties: dict[Entity, Entity | None] = {}
        self._owned: dict[Entity, dict[Entity, None]] = {}
        self._awaiting: dict[Entity, dict[Handler, None]] = {}

    def dicts(self) -> list[dict[Entity, Any]]:
        """All that this stores, for clearing and compacting."""
        return [self.ties, self._owned, self._awaiting]

    def awaiting(self, entity: Entity) -> dict[Handler, None]:
        """The handlers to call when the entity is despawned, for the caller to change."""
        self.ties.setdefault(plain_id(entity))
        return self._awaiting.setdefault(plain_id(entity), {})

    def owner(self, entity: Entity) -> Entity | None:
        return self.ties.get(entity)

    def owned(self, entity: Entity) -> list[Entity]:
        return sorted(self._owned.get(entity, ()))

    def owners(self) -> dict[Entity, Entity]:
        return {entity: owner for entity, owner in self.ties.items() if owner is not None}

    def is_within(self, entity: Entity | None, root: Entity) -> bool:
        """Whether `entity` is `root`, or is owned by it at any depth."""
        if not self._owned.get(root):
            return entity == root  # spares a walk up from the tip of a long chain
        while entity is not None and entity != root:
            entity = self.ties.get(entity)
        return entity is not None

    def adopt(self, entity: Entity, owner: Entity) -> None:
        """Give an owner to an entity that has none. Both ids are Python ints."""
        if owner not in self._owned:
            self.ties.setdefault(owner)
            self._owned[owner] = {}
        self.ties[entity] = owner
        self._owned[owner][entity] = None

    def set_owner(self, entity: Entity, owner: Entity | None) -> None:
        if (old := self.ties.get(entity)) is not None:
            self._owned.get(old, {}).pop(entity, None)  # after Ctrl+C, either may be gone
            self.ties[entity] = None
        if owner is not None:
            self.adopt(plain_id(entity), plain_id(owner))

    def tree(self, root: Entity) -> list[Entity]:
        """`root` and all that it owns: children before their owner, siblings in spawn order."""
        visited, stack, owned = [], [root], self._owned
        while stack:
            entity = stack.pop()
            visited.append(entity)
            if entity in owned:
                stack += sorted(owned[entity])
        visited.reverse()
        return visited

    def release(self, tree: Sequence[Entity]) -> list[Handler]:
        """Forget a whole tree, and return the handlers that await its end."""
        ties, owned, awaiting = self.ties, self._owned, self._awaiting
        if ties.get(tree[-1]) is not None:
            self.set_owner(tree[-1], None)
        handlers: list[Handler] = []
        for entity in tree:
            if entity in ties:
                del ties[entity]
            if entity in owned:
                del owned[entity]
            if entity in awaiting:
                handlers += awaiting.pop(entity)
        return handlers
