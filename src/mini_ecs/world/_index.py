"""Indexes: a query's entities by a key, in constant time."""

from collections.abc import Callable, Hashable, Sequence
from typing import Any, Generic, TypeVar

from mini_ecs._errors import LifecycleError
from mini_ecs.world._dispatch import Dispatcher, Handler
from mini_ecs.world._editor import Editor
from mini_ecs.world._entity import Entity, plain_id
from mini_ecs.world._follower import Follower
from mini_ecs.world._selection import RowMaker

K = TypeVar("K", bound=Hashable)


class IndexListener:
    """Keeps an index's groups up to date as its query changes."""

    def __init__(
        self,
        key_of: Callable[[Entity], Hashable],
        matches: Callable[[], Sequence[Entity]],
        dispatcher: Dispatcher,
    ) -> None:
        self.groups: dict[Hashable, set[Entity]] = {}
        self.sorted_groups: dict[Hashable, tuple[Entity, ...]] = {}
        self._keys: dict[Entity, Hashable] = {}
        self._key_of = key_of
        self._matches = matches
        self._dispatcher = dispatcher
        for entity in matches():
            self._add(entity)

    def entered(self, entity: Entity) -> None:
        try:
            self._add(entity)
        except Exception as error:
            # Like a handler's error: the change stands, and this surfaces once it is complete.
            error.add_note(f"in the key of an index, which leaves entity {entity} out")
            self._dispatcher.post((Handler(_index_key),), error)

    def exiting(self, entity: Entity) -> None:
        if entity in self._keys:
            key = self._keys.pop(entity)
            self.sorted_groups.pop(key, None)
            self.groups[key].remove(entity)
            if not self.groups[key]:
                del self.groups[key]

    def changed(self, entity: Entity, previous: Any, *, touched: bool) -> None:
        self.exiting(entity)
        self.entered(entity)

    def restart(self) -> None:
        self.groups.clear()
        self.sorted_groups.clear()
        self._keys.clear()
        for entity in self._matches():
            self.entered(entity)

    def _add(self, entity: Entity) -> None:
        key = self._key_of(entity)
        self.groups.setdefault(key, set()).add(plain_id(entity))
        self.sorted_groups.pop(key, None)
        self._keys[entity] = key


def _index_key(error: Exception) -> None:
    raise error


class Index(Follower, Generic[K]):
    """A query's entities by key. Keep a reference: the world holds it weakly."""

    __slots__ = ("_listener",)
    _state_names = ("_open",)
    # Without this, Python would loop over an index by trying 0, 1, 2 ... for ever.
    __iter__ = None

    def __init__(self, editor: Editor, rows: RowMaker, listener: IndexListener) -> None:
        self._listener = listener
        super().__init__(editor, rows, listener)

    def __getitem__(self, key: K) -> tuple[Entity, ...]:
        """The entities with this key, in spawn order; none for an unknown key."""
        listener = self._require_open()
        if key not in listener.groups:
            return ()
        if key not in listener.sorted_groups:
            listener.sorted_groups[key] = tuple(sorted(listener.groups[key]))
        return listener.sorted_groups[key]

    def __contains__(self, key: K) -> bool:
        """Whether any entity has this key."""
        return key in self._require_open().groups

    def one(self, key: K) -> Entity | None:
        """The only entity with this key, or None. Several are a ValueError."""
        entities = self[key]
        if len(entities) > 1:
            raise ValueError(
                f"one({key!r}): {len(entities)} entities have this key, the first two being "
                f"{entities[0]} and {entities[1]}. Use index[key] to get them all."
            )
        return entities[0] if entities else None

    def close(self) -> None:
        """Stop following the world. Any later look-up is an error."""
        self._open = False

    def _require_open(self) -> IndexListener:
        if not self._is_open:
            raise LifecycleError("This index is closed. Call index() for a new one.")
        return self._listener
