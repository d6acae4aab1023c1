"""The general way to change a world: validate, apply, then notify.

`World` has fast paths for where a change is known to need none of this.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from typing import Any, Literal

from mini_ecs._errors import DuplicateComponentError
from mini_ecs.world._checks import require_handler, require_instance
from mini_ecs.world._decorations import Decorations, made
from mini_ecs.world._dispatch import Dispatcher, Handler, Subscription
from mini_ecs.world._entity import Disabled, Entity, Unique, plain_id
from mini_ecs.world._observers import Observer
from mini_ecs.world._selection import RowMaker, Selection, Term
from mini_ecs.world._shapes import QueryListener, Registration, Shape
from mini_ecs.world._storage import Storage
from mini_ecs.world._subscriptions import Subscriptions
from mini_ecs.world.packed._fields import Packed, plain_value, values_of

Action = Literal["spawn", "despawn", "add", "remove"]


@dataclass(frozen=True, slots=True)
class WorldChange:
    """One structural change, as `World.watch` reports it, with the components that came or went."""

    action: Action
    entity: Entity
    components: tuple[object, ...]


class Editor:
    def __init__(self, storage: Storage) -> None:
        self.storage = storage
        self.graph = storage.graph
        self.dispatcher = Dispatcher()
        self.decorations = Decorations()
        self.subscriptions = Subscriptions()
        self.disabled: dict[Entity, Disabled] = self.graph.store(Disabled)
        # Each is given the new entities, and what renumbers an annotated value for them.
        self.after_clone: list[Callable[[Iterable[Entity], Callable[..., object]], object]] = []
        self.after_restore: list[Callable[[], object]] = []
        self.half_done = False  # whether an error has cut the latest step or restore short

    def spawn(self, components: Sequence[object], owner: Entity | None, operation: str) -> Entity:
        storage = self.storage
        shape = self.grown(operation, self.graph.empty, components)
        if self.decorations.rules and (extras := self.decorations.extras(shape.kinds, components)):
            shape = self.grown(operation, shape, extras)
            components = [*components, *extras]
        if owner is not None:
            storage.require(f"{operation}: owner", owner)
            if owner in self.disabled and Disabled not in shape.kinds:
                shape = self.graph.grow(shape, Disabled)
                components = [*components, Disabled(itself=False)]
        storage.last_id += 1
        entity: Entity = storage.last_id
        self.create(entity, shape, components, owner)
        self.dispatcher.drain()
        return entity

    def create(
        self, entity: Entity, shape: Shape, components: Sequence[object], owner: Entity | None
    ) -> None:
        """Store an entity that has passed every check, and queue its notifications."""
        storage = self.storage
        try:
            for component in components:
                storage.stores[type(component)][entity] = component
            storage.shapes[entity] = shape
            if shape.packed:
                storage.packed().insert(entity, shape)
            for cache in shape.caches:
                cache.enter(entity)
            if owner is not None:
                storage.ownership.set_owner(entity, owner)
        except BaseException:
            storage.shapes.pop(entity, None)
            storage.repair(entity)
            raise
        for call in shape.entered:
            call(entity)

    @contextmanager
    def all_or_nothing(self) -> Iterator[None]:
        """Spawn several entities as one change.

        No handler runs until the block ends. If the block raises, what it spawned is despawned.
        """
        last_id = self.storage.last_id
        with self.dispatcher.held():
            try:
                yield
            except BaseException:
                for entity in range(last_id + 1, self.storage.last_id + 1):
                    self.despawn(Entity(entity))
                raise

    def despawn(self, root: Entity) -> bool:
        storage = self.storage
        if storage.find(root) is None:
            if not hasattr(root, "__index__"):
                raise storage.dead("despawn", root)
            return False
        shapes, ownership = storage.shapes, storage.ownership
        tree = ownership.tree(root)
        try:
            for entity in tree:
                shape = shapes[entity]
                for call in shape.exiting:
                    call(entity)
                del shapes[entity]
                if shape.packed:
                    storage.packed().delete(entity)
                for store in shape.stores:
                    del store[entity]
                for cache in shape.caches:
                    cache.exit(entity)
            for handler in ownership.release(tree):
                self.dispatcher.post((handler,))
        except BaseException:
            for entity in tree:
                shapes.pop(entity, None)
            storage.repair(*tree)
            raise
        if self.dispatcher.queue:
            self.dispatcher.drain()
        return True

    def clear(self) -> None:
        with self.dispatcher.held():
            for entity in sorted(self.storage.shapes):
                if self.storage.ownership.owner(entity) is None:
                    self.despawn(entity)
            self.storage.wipe()  # the bulk entities, which have no ties and no listeners

    def add(self, entity: Entity, component: object, operation: str) -> None:
        require_instance(operation, "component", component)
        shape = self.storage.require(operation, entity, type(component))
        added = [component]
        if self.decorations.rules and type(component) not in shape.kinds:
            added += self.decorations.extras(shape.kinds | {type(component)}, added)
            self.storage.require(operation, entity, type(component))  # `make` ran
        self._cross(operation, entity, added)

    def remove(self, entity: Entity, kind: type, operation: str) -> Any:
        storage = self.storage
        held = storage.require_holder(operation, entity, kind).kinds
        removed = self.decorations.with_dependants(kind, held)
        if len(removed) == 1:
            return self._cross(operation, entity, removed=removed)[0]
        kept = held.difference(removed)
        added = self.decorations.remade(removed[1:], kept, lambda k: storage.stores[k][entity])
        held = storage.require_holder(operation, entity, kind).kinds  # `make` ran
        with self.dispatcher.held():
            lost = self._cross(operation, entity, removed=[k for k in removed if k in held])
            if added:
                self._cross(operation, entity, added)
        return lost[0]

    def replace(self, entity: Entity, component: object) -> None:
        kind = type(component)
        shape = self.storage.find(entity)
        if shape is not None:
            shape.replacing[kind] = None
        if shape is None or kind not in shape.kinds:
            self.add(entity, component, "replace")
            return
        store = self.storage.stores[kind]
        previous = _rows_before(entity, shape.showing(kind))
        if isinstance(component, Packed):
            # The handle stays and takes the new values, so queued rows get a copy of the old.
            handle = store[entity]
            for swap in self.dispatcher.queued_handles.pop(id(handle), ()):
                swap(handle, plain_value(type(component), values_of(handle)))
            self.storage.packed().write(entity, component)
        else:
            caches = tuple([cache for cache in shape.caches if cache.selection.shows(kind)])
            shape.replacing[kind] = None if previous else caches
            store[entity] = component
            for cache in caches:
                cache.renew(entity)
        if previous:
            self._announce(entity, previous, touched=False)
            self.dispatcher.drain()

    def touch(self, entity: Entity, kind: type) -> None:
        shape = self.storage.require_holder("touch", entity, kind)
        self._announce(entity, _rows_before(entity, shape.showing(kind)), touched=True)
        self.dispatcher.drain()

    def set_disabled(self, root: Entity, disabled: bool) -> None:
        """Say whether an entity is itself disabled, and bring all that it owns into line."""
        ownership = self.storage.ownership
        tree = ownership.tree(plain_id(root))
        wanted: dict[Entity | None, Disabled] = {}
        if ownership.owner(root) in self.disabled:
            wanted[ownership.owner(root)] = Disabled(itself=False)
        for entity in reversed(tree):  # owners first
            itself = disabled if entity == root else self.is_itself_disabled(entity)
            if itself or ownership.owner(entity) in wanted:
                wanted[entity] = Disabled(itself)
        with self.dispatcher.held():
            for entity in tree:
                if entity in wanted:
                    self.replace(entity, wanted[entity])
                elif entity in self.disabled:
                    self.remove(entity, Disabled, "enable")

    def is_itself_disabled(self, entity: Entity) -> bool:
        return entity in self.disabled and self.disabled[entity].itself

    def decorate(self, kind: type, extra: type, make: Callable[[Any], object]) -> None:
        self.decorations.check(kind, extra, make)
        storage = self.storage
        lacking = Selection((), frozenset({kind}), frozenset({extra}))
        storage.unpack(lacking)
        # Every extra is made before any is added, so that a failing `make` changes nothing.
        plans = []
        for entity in sorted(storage.matches(lacking)):
            if entity not in storage.stores[kind]:  # an earlier `make` changed the world
                continue
            added = [made(kind, extra, make, storage.stores[kind][entity])]
            added += self.decorations.extras(storage.shapes[entity].kinds | {extra}, added)
            self.grown("decorate", storage.shapes[entity], added, entity)
            plans.append((entity, added))
        self.decorations.rules[kind, extra] = make
        self.graph.mark_special(kind)
        with self.dispatcher.held():
            for entity, added in plans:
                if entity in storage.stores[kind]:
                    self._cross("decorate", entity, added)

    def watch(self, call: Callable[[WorldChange], object]) -> Subscription:
        require_handler("watch", call)
        storage, watcher = self.storage, Handler(call, unstoppable="watch")

        def report(action: Action, entity: Entity) -> None:
            components = storage.components(entity, storage.shapes[entity])
            self.dispatcher.post((watcher,), WorldChange(action, entity, components))

        everything = Selection((Term(None),), frozenset())
        observer = Observer(watcher, RowMaker(everything, self.graph.store), self.dispatcher)
        calls = partial(report, "spawn"), partial(report, "despawn")
        registration = Registration(observer.rows, lambda: observer, *calls)
        self.graph.watchers.append(watcher)
        self.listen(registration, True)

        def cancel() -> None:
            watcher.active = False
            self.graph.watchers.remove(watcher)
            self.listen(registration, False)

        return Subscription(cancel)

    def listen(self, registration: Registration, on: bool) -> None:
        """Connect a listener, or disconnect it."""
        if on:
            # Bulk entities come and go without notifications, so none may match a listener.
            self.storage.unpack(registration.selection)
            self.graph.register(registration)
        else:
            self.graph.unregister(registration)

    def grown(
        self, operation: str, shape: Shape, added: Iterable[object], entity: Entity | None = None
    ) -> Shape:
        """`shape` with the classes of `added`, each of which must be new and allowed."""
        for component in added:
            kind = type(component)
            if kind in shape.steps:
                shape, _ = shape.steps[kind]
                continue
            require_instance(operation, "component", component)
            if kind in shape.kinds:
                raise _duplicate(operation, entity, kind.__name__)
            shape = self.graph.grow(shape, kind)
            if isinstance(component, Unique):
                for holder in self.storage.stores[kind]:
                    raise DuplicateComponentError(
                        f"{operation}: {kind.__name__} is unique, and entity {holder} holds it. "
                        "Use set_unique() to overwrite it, or remove it there first."
                    )
        return shape

    def listeners(self, registrations: Sequence[Registration]) -> Sequence[QueryListener]:
        """The listeners that are still alive. Any that were garbage collected are unregistered."""
        alive = []
        for registration in registrations:
            if (listener := registration.listener()) is not None:
                alive.append(listener)
        if len(alive) < len(registrations):
            self.graph.unregister(None)
        return alive

    def _cross(
        self,
        operation: str,
        entity: Entity,
        added: Sequence[object] = (),
        removed: Sequence[type] = (),
    ) -> list[Any]:
        """Add some components or remove some, tell the listeners, and return those removed."""
        source = self.storage.shapes[entity]
        if added:
            target = self.grown(operation, source, added, entity)
        else:
            target = self.graph.shape(source.kinds.difference(removed))
        edge = self.graph.edge(source, target)
        if not (source.registrations or target.registrations):
            return self.storage.cross(entity, edge, added, removed)
        exits, enters, renews = edge.heard
        for registration in exits:
            if registration.exiting:
                registration.exiting(entity)
        previous = _rows_before(entity, renews)
        lost = self.storage.cross(entity, edge, added, removed)
        for registration in enters:
            if registration.entered:
                registration.entered(entity)
        self._announce(entity, previous, touched=False)
        for watcher in self.graph.watchers:
            gained = [self.storage.stores[type(component)][entity] for component in added]
            change = WorldChange("add" if added else "remove", entity, (*gained, *lost))
            self.dispatcher.post((watcher,), change)
        self.dispatcher.drain()
        return lost

    def _announce(
        self, entity: Entity, previous: dict[Registration, Any], *, touched: bool
    ) -> None:
        for registration, row in previous.items():
            for listener in self.listeners((registration,)):
                listener.changed(entity, row, touched=touched)


def _rows_before(entity: Entity, registrations: Sequence[Registration]) -> dict[Registration, Any]:
    return {each: each.rows.previous(entity) for each in registrations}


def _duplicate(operation: str, entity: Entity | None, name: str) -> DuplicateComponentError:
    if entity is None:
        return DuplicateComponentError(
            f"{operation}: {name} is given twice. An entity holds one component of each class."
        )
    return DuplicateComponentError(
        f"{operation}(entity {entity}, {name}): it already has a {name}. "
        "Use replace() to overwrite it."
    )
