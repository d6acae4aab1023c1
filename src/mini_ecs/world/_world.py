"""The world: entities, their components, and the ways to hear about changes.

The commonest changes have a fast path here, written out inline because a Python call would add a
fifth to their cost. `Editor` handles whatever is unique, decorated, owned or mistaken, and
adds and removes that are listened to.
"""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterator, Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Protocol, TypeVar, overload
from weakref import WeakValueDictionary

from mini_ecs._errors import LifecycleError, MissingComponentError
from mini_ecs.world import _cloning
from mini_ecs.world._checks import require_class, require_instance, union_members
from mini_ecs.world._dispatch import Subscription
from mini_ecs.world._editor import Editor, WorldChange
from mini_ecs.world._entity import Bookkeeping, Disabled, Entity, Unique, Visual, plain_id
from mini_ecs.world._events import EventBus, Reader
from mini_ecs.world._query import Queries, Query
from mini_ecs.world._selection import Selection
from mini_ecs.world._shapes import Store, in_order
from mini_ecs.world._storage import Storage
from mini_ecs.world.packed._chunk import Chunk
from mini_ecs.world.state import _checksum, _restoring, _snapshot
from mini_ecs.world.state._snapshot import Snapshot

if TYPE_CHECKING:
    from typing_extensions import TypeForm

A = TypeVar("A")
B = TypeVar("B")
C = TypeVar("C")
D = TypeVar("D")
E = TypeVar("E")
F = TypeVar("F")
G = TypeVar("G")
H = TypeVar("H")
U = TypeVar("U", bound=Unique)
View = TypeVar("View", bound=tuple[object, ...])


class RestoreListener(Protocol):
    """Something that runs on a world, and must know when it is restored."""

    @property
    def updating(self) -> bool: ...
    def world_restored(self) -> None: ...


@dataclass(frozen=True, slots=True)
class WorldStats:
    """Counts for tools, from `World.stats`."""

    entities: int
    """How many entities are alive."""
    components: Mapping[type, int]
    """How many entities hold each class."""
    queries: Mapping[str, int]
    """How many entities match each query that the world keeps up to date."""
    events: Mapping[type, int]
    """How many events of each class were ever emitted."""


class World:
    """Holds entities and their components. Use it from one thread at a time.

    An entity is an id, and a component is an instance of any class. An entity holds at most one
    component of each class. `len(world)` counts the living entities, `entity in world` tests one,
    and a loop over the world yields them in spawn order.

    A call that is refused changes nothing. Passing a class where an instance is needed, or the
    reverse, raises `TypeError`. Ctrl+C during a spawn, despawn, add or remove leaves it made whole
    or not made, though listeners may not hear of it.

    Example:
        >>> from dataclasses import dataclass
        >>> from mini_ecs import World
        >>> @dataclass
        ... class Health:
        ...     points: int
        >>> world = World()
        >>> hero = world.spawn(Health(10))
        >>> for health in world.query(Health):
        ...     health.points -= 1
        >>> world.get(hero, Health)
        Health(points=9)
    """

    def __init__(self) -> None:
        self._storage = Storage()
        self._editor = Editor(self._storage)
        self._events = EventBus(self._editor.dispatcher, self._editor.subscriptions)
        self._restore_listeners: WeakValueDictionary[int, RestoreListener] = WeakValueDictionary()
        self._attached: dict[object, Any] = {}
        self._queries = Queries(self._editor)
        self._by_terms: dict[tuple[object, ...], Query[Any]] = {}
        self._by_view: dict[type, Query[Any]] = {}
        # The fast paths reach these without going through the storage.
        self._shapes = self._storage.shapes
        self._stores = self._storage.stores
        self._ties = self._storage.ownership.ties
        self._disabled = self._editor.disabled
        self._empty = self._storage.graph.empty

    def __len__(self) -> int:
        columns = self._storage.columns
        return len(self._shapes) + (columns.bulk_count() if columns else 0)

    def __bool__(self) -> bool:
        return True  # so that `world or World()` keeps an empty world

    def __iter__(self) -> Iterator[Entity]:
        """The entities in spawn order, less any that are despawned before their turn."""
        return filter(self.__contains__, self._storage.entities())

    def __contains__(self, entity: Entity) -> bool:
        if entity in self._shapes:
            return True
        columns = self._storage.columns
        return columns is not None and columns.locate_bulk(entity) is not None

    def __repr__(self) -> str:
        return f"<World of {len(self)} entities>"

    # ---- entities

    def spawn(self, *components: object, owner: Entity | None = None) -> Entity:
        """Create an entity that holds these components.

        Args:
            *components: Instances of different classes. The world keeps these very objects,
                except packed ones, whose values it copies.
            owner: An entity whose despawn will despawn this one too.

        Returns:
            The new id. Ids ascend, and are not reused.

        Raises:
            DuplicateComponentError: Two components have one class, or one is `Unique` and
                another entity holds it.
            DeadEntityError: The owner is dead.
            TypeError: A component is a class, a bare list or None.

        Example:
            >>> from dataclasses import dataclass
            >>> from mini_ecs import World
            >>> @dataclass
            ... class Health:
            ...     points: int
            >>> class Enemy: ...
            >>> world = World()
            >>> slime = world.spawn(Health(3), Enemy())
            >>> world.has(slime, Enemy)
            True
        """
        shape = self._empty
        if owner is not None and (
            type(owner) is not int or owner not in self._shapes or owner in self._disabled
        ):
            return self._editor.spawn(components, owner, "spawn")
        storage = self._storage
        entity: Entity = storage.last_id + 1
        try:
            try:
                for component in components:
                    shape, store = shape.steps[type(component)]
                    store[entity] = component
            except KeyError:
                for store in shape.stores:  # take back what was stored so far
                    del store[entity]
            else:
                storage.last_id = entity
                self._shapes[entity] = shape
                if shape.packed:
                    storage.packed().insert(entity, shape)
                if owner is not None:
                    storage.ownership.adopt(entity, owner)
                for cache in shape.caches:
                    cache.entered[entity] = None
                    if cache.watched:
                        cache.show(entity)
                if not shape.entered:
                    return entity
        except BaseException:
            self._shapes.pop(entity, None)
            storage.repair(entity)
            raise
        if storage.last_id != entity:
            return self._editor.spawn(components, owner, "spawn")
        for call in shape.entered:
            call(entity)
        self._editor.dispatcher.drain()
        return entity

    def spawn_many(self, count: int, *components: object) -> Chunk:
        """Create many entities with equal components, much faster than `spawn` does.

        Args:
            count: How many to create.
            *components: Each is packed, has no fields, or is frozen.

        Returns:
            The new entities as a chunk, whose columns you can fill.

        Raises:
            TypeError: The entities would share a mutable component.
            ValueError: The count is negative.

        Example:
            >>> from mini_ecs import F32, Packed, World
            >>> class Spark(Packed):
            ...     x: F32
            >>> world = World()
            >>> world.spawn_many(3, Spark(0))[Spark.x] = [1, 2, 3]
            >>> [spark.x for spark in world.query(Spark)]
            [1.0, 2.0, 3.0]
        """
        from mini_ecs.world.packed._bulk import spawn_many  # imports numpy

        return spawn_many(self._editor, count, components)

    def clone(self, template: Entity, *overrides: object) -> Entity:
        """Copy an entity and all that it owns.

        Fields annotated `Entity` that point inside the tree point at the copies. The copy has the
        same owner as the template. No handler runs until the whole tree exists.

        Args:
            template: The entity to copy.
            *overrides: Components for the copy, added or in place of the template's.

        Returns:
            The copy of `template`.

        Raises:
            DeadEntityError: The template is dead.
            DuplicateComponentError: The tree holds a `Unique` component.

        Example:
            >>> from dataclasses import dataclass
            >>> from mini_ecs import World
            >>> @dataclass
            ... class Health:
            ...     points: int
            >>> class Enemy: ...
            >>> world = World()
            >>> slime = world.spawn(Health(3), Enemy())
            >>> boss = world.clone(slime, Health(30))
            >>> world.get(boss, Health), world.has(boss, Enemy)
            (Health(points=30), True)
        """
        return _cloning.clone(self._editor, template, overrides)

    def despawn(self, entity: Entity) -> bool:
        """Remove an entity and all that it owns from the world. This is safe inside a loop.

        Returns:
            False if the entity was already dead, and True otherwise.

        Example:
            >>> from mini_ecs import World
            >>> world = World()
            >>> hero = world.spawn()
            >>> sword = world.spawn(owner=hero)
            >>> world.despawn(hero), sword in world
            (True, False)
        """
        try:
            shape = self._shapes[entity]
        except (KeyError, TypeError):
            shape = None
        if shape is None or entity in self._ties:
            return self._editor.despawn(entity)
        exiting = shape.exiting
        if exiting:
            for call in exiting:
                call(entity)
        try:
            del self._shapes[entity]
            if shape.packed:
                self._storage.packed().delete(entity)
            for store in shape.stores:
                del store[entity]
            for cache in shape.caches:
                if cache.entered.pop(entity, True):
                    cache.exited[entity] = None
                if cache.watched:
                    cache.blank(entity)
        except BaseException:
            self._storage.repair(entity)
            raise
        if exiting:
            self._editor.dispatcher.drain()
        return True

    def disable(self, entity: Entity) -> None:
        """Take an entity and all that it owns out of every query, until `enable`.

        So nothing moves, hits or draws them, and their tweens, lifetimes and tasks wait. They stay
        alive, and the calls that take an entity work as before.

        Raises:
            DeadEntityError: The entity is dead.

        Example:
            >>> from mini_ecs import World
            >>> world = World()
            >>> cellar = world.spawn()
            >>> rat = world.spawn("rat", owner=cellar)
            >>> world.disable(cellar)
            >>> list(world.query(str)), world.get(rat, str)
            ([], 'rat')
        """
        self._storage.require("disable", entity)
        self._editor.set_disabled(entity, True)

    def enable(self, entity: Entity) -> None:
        """Undo this entity's `disable`. Any entity stays disabled for as long as its owner is.

        Raises:
            DeadEntityError: The entity is dead.
        """
        self._storage.require("enable", entity)
        self._editor.set_disabled(entity, False)

    def is_enabled(self, entity: Entity) -> bool:
        """Return whether the entity is alive, and neither it nor any owner is disabled."""
        shape = self._storage.find_id("is_enabled", entity)
        return shape is not None and Disabled not in shape.kinds

    def clear(self) -> None:
        """Despawn every entity. Queries, handlers and decorations stay, and ids are not reused."""
        self._editor.clear()

    def compact(self) -> None:
        """Free the memory that despawned entities have left behind."""
        self._storage.compact()

    # ---- components

    def add(self, entity: Entity, component: object) -> None:
        """Give an entity a component of a class that it does not hold yet.

        Raises:
            DuplicateComponentError: It holds one already, or the class is `Unique` and another
                entity holds it. To overwrite, use `replace`.
            DeadEntityError: The entity is dead.

        Example:
            >>> from dataclasses import dataclass
            >>> from mini_ecs import World
            >>> @dataclass
            ... class Health:
            ...     points: int
            >>> world = World()
            >>> hero = world.spawn()
            >>> world.add(hero, Health(10))
            >>> world.components(hero)
            (Health(points=10),)
        """
        try:
            edge = self._shapes[entity].adding[type(component)]
        except (KeyError, TypeError):
            edge = None
        if edge is None:
            self._editor.add(entity, component, "add")
            return
        try:
            edge.store[entity] = component
            self._shapes[entity] = edge.target
            if edge.calls:
                for call in edge.calls:
                    call(entity)
            if edge.exits:
                for cache in edge.exits:
                    if cache.entered.pop(entity, True):
                        cache.exited[entity] = None
                    if cache.watched:
                        cache.blank(entity)
            if edge.enters:
                for cache in edge.enters:
                    cache.entered[entity] = None
                    if cache.watched:
                        cache.show(entity)
        except BaseException:
            self._storage.repair(entity)
            raise

    def replace(self, entity: Entity, component: object) -> None:
        """Overwrite an entity's component of this class, or add it if there is none.

        Observers, collectors and indexes are notified, which writing to a field does not do.

        Raises:
            DuplicateComponentError: The class is `Unique`, and another entity holds it.
            DeadEntityError: The entity is dead.

        Example:
            >>> from dataclasses import dataclass
            >>> from mini_ecs import World
            >>> @dataclass
            ... class Health:
            ...     points: int
            >>> world = World()
            >>> hero = world.spawn(Health(10))
            >>> world.replace(hero, Health(4))
            >>> world.get(hero, Health)
            Health(points=4)
        """
        try:
            caches = self._shapes[entity].replacing[type(component)]
        except (KeyError, TypeError):
            caches = None
        if caches is None:
            self._editor.replace(entity, component)
            return
        try:
            self._stores[type(component)][entity] = component
            for cache in caches:
                cache.renew(entity)
        except BaseException:
            self._storage.repair(entity)
            raise

    def touch(self, entity: Entity, kind: type) -> None:
        """Notify observers, collectors and indexes that a component was edited in place.

        Raises:
            MissingComponentError: The entity holds no component of this class.
            DeadEntityError: The entity is dead.
        """
        self._editor.touch(entity, kind)

    def remove(self, entity: Entity, kind: type[A]) -> A:
        """Take a component from an entity. The entity stays alive, even with none left.

        Returns:
            The component that it held.

        Raises:
            MissingComponentError: It holds no component of this class. `discard` allows that.
            DeadEntityError: The entity is dead.

        Example:
            >>> from dataclasses import dataclass
            >>> from mini_ecs import World
            >>> @dataclass
            ... class Health:
            ...     points: int
            >>> world = World()
            >>> hero = world.spawn(Health(10))
            >>> world.remove(hero, Health)
            Health(points=10)
        """
        component: A
        try:
            edge = self._shapes[entity].removing[kind]
        except (KeyError, TypeError):
            edge = None
        if edge is None:
            component = self._editor.remove(entity, kind, "remove")
            return component
        try:
            self._shapes[entity] = edge.target
            component = edge.store.pop(entity)
            if edge.calls:
                for call in edge.calls:
                    call(entity)
            if edge.exits:
                for cache in edge.exits:
                    if cache.entered.pop(entity, True):
                        cache.exited[entity] = None
                    if cache.watched:
                        cache.blank(entity)
            if edge.enters:
                for cache in edge.enters:
                    cache.entered[entity] = None
                    if cache.watched:
                        cache.show(entity)
        except BaseException:
            self._storage.repair(entity)
            raise
        return component

    def discard(self, entity: Entity, kind: type[A]) -> A | None:
        """Like `remove`, but return None if the entity lacks the component or is dead."""
        return self.remove(entity, kind) if self.has(entity, kind) else None

    def get(self, entity: Entity, kind: type[A]) -> A:
        """Return an entity's component of exactly this class. A subclass does not count.

        Raises:
            MissingComponentError: It holds no component of this class. `try_get` allows that.
            DeadEntityError: The entity is dead.

        Example:
            >>> from dataclasses import dataclass
            >>> from mini_ecs import World
            >>> @dataclass
            ... class Health:
            ...     points: int
            >>> world = World()
            >>> hero = world.spawn(Health(10))
            >>> world.get(hero, Health).points
            10
        """
        try:
            return self._stores[kind][entity]  # type: ignore[no-any-return]
        except (KeyError, TypeError):
            pass
        self._storage.require_holder("get", entity, kind)  # raises, unless it is a bulk entity
        return self.get(entity, kind)

    def try_get(self, entity: Entity, kind: type[A]) -> A | None:
        """Like `get`, but return None if the entity lacks the component or is dead."""
        try:
            component: A | None = self._stores[kind].get(entity)
            if component is not None or entity in self._shapes:
                return component
        except (KeyError, TypeError):
            pass
        store = self._storage.graph.store(kind, "try_get")
        return store.get(entity) if self._storage.find_id("try_get", entity) else None

    def has(self, entity: Entity, kind: type) -> bool:
        """Return whether the entity is alive and holds a component of exactly this class."""
        try:
            if kind in self._stores and entity in self._shapes:
                return entity in self._stores[kind]
        except TypeError:
            pass
        require_class("has", kind)
        shape = self._storage.find_id("has", entity)
        return shape is not None and kind in shape.kinds

    def components(self, entity: Entity) -> tuple[object, ...]:
        """Return all that an entity holds, ordered by class name.

        Raises:
            DeadEntityError: The entity is dead.
        """
        return self._storage.components(entity, self._storage.require("components", entity))

    def component_types(self, base: TypeForm[A]) -> tuple[type[A], ...]:
        """Return the subclasses of `base`, itself included, that some entity holds, by name."""
        bases = tuple(require_class("component_types", member) for member in union_members(base))
        return in_order(kind for kind in self._storage.counts() if issubclass(kind, bases))

    def decorate(self, kind: type[A], extra: type[B], make: Callable[[A], B]) -> None:
        """Give every present and future holder of one component an extra one.

        The extra is removed when `kind` is. Several kinds may give the same class of extra: an
        entity gets one, from the rule stated first if it arrives with both. When it loses a kind,
        the extra is made again from a kind that stays.

        Args:
            kind: The class whose holders get the extra.
            extra: The class of the extra.
            make: Takes the holder's `kind`, and returns exactly an `extra`.

        Raises:
            ValueError: The rule is already stated, or `kind` would decorate itself.
            TypeError: `make` returned another class.

        Example:
            >>> from dataclasses import dataclass
            >>> from mini_ecs import World
            >>> @dataclass
            ... class Health:
            ...     points: int
            >>> class Enemy: ...
            >>> world = World()
            >>> world.decorate(Enemy, Health, lambda enemy: Health(3))
            >>> world.get(world.spawn(Enemy()), Health)
            Health(points=3)
        """
        self._editor.decorate(kind, extra, make)

    # ---- queries

    @overload
    def query(self, a: TypeForm[A], /) -> Query[A]: ...
    @overload
    def query(self, a: TypeForm[A], b: TypeForm[B], /) -> Query[tuple[A, B]]: ...
    @overload
    def query(self, a: TypeForm[A], b: TypeForm[B], c: TypeForm[C], /) -> Query[tuple[A, B, C]]: ...
    @overload
    def query(
        self, a: TypeForm[A], b: TypeForm[B], c: TypeForm[C], d: TypeForm[D], /
    ) -> Query[tuple[A, B, C, D]]: ...
    @overload
    def query(
        self, a: TypeForm[A], b: TypeForm[B], c: TypeForm[C], d: TypeForm[D], e: TypeForm[E], /
    ) -> Query[tuple[A, B, C, D, E]]: ...
    @overload
    def query(
        self,
        a: TypeForm[A],
        b: TypeForm[B],
        c: TypeForm[C],
        d: TypeForm[D],
        e: TypeForm[E],
        f: TypeForm[F],
        /,
    ) -> Query[tuple[A, B, C, D, E, F]]: ...
    @overload
    def query(
        self,
        a: TypeForm[A],
        b: TypeForm[B],
        c: TypeForm[C],
        d: TypeForm[D],
        e: TypeForm[E],
        f: TypeForm[F],
        g: TypeForm[G],
        /,
    ) -> Query[tuple[A, B, C, D, E, F, G]]: ...
    @overload
    def query(
        self,
        a: TypeForm[A],
        b: TypeForm[B],
        c: TypeForm[C],
        d: TypeForm[D],
        e: TypeForm[E],
        f: TypeForm[F],
        g: TypeForm[G],
        h: TypeForm[H],
        /,
    ) -> Query[tuple[A, B, C, D, E, F, G, H]]: ...
    def query(self, *terms: object) -> Query[Any]:
        """Return the entities that hold these components, as rows to loop over.

        The query is kept up to date, and asking for it again costs one look-up.

        Args:
            *terms: Each is `Entity`, a component class, or `Class | None` for an optional one.

        Returns:
            A query whose rows are bare values for one term, and tuples for more.

        Raises:
            TypeError: A term is none of those, or the only term is optional.

        Example:
            >>> from dataclasses import dataclass
            >>> from mini_ecs import Entity, World
            >>> @dataclass
            ... class Health:
            ...     points: int
            >>> world = World()
            >>> hero, slime = world.spawn(Health(10)), world.spawn(Health(0))
            >>> for entity, health in world.query(Entity, Health):
            ...     if health.points == 0:
            ...         _ = world.despawn(entity)
            >>> list(world.query(Health))
            [Health(points=10)]
        """
        try:
            return self._by_terms[terms]
        except (KeyError, TypeError):
            pass
        return self._by_terms.setdefault(terms, self._queries[Selection.of_terms(terms)])

    def view(self, row: type[View]) -> Query[View]:
        """Return a query whose rows have names.

        Args:
            row: A `NamedTuple` class, each of whose fields is annotated with a term.

        Raises:
            TypeError: It is not such a class, or an annotation cannot be resolved.

        Example:
            >>> from dataclasses import dataclass
            >>> from mini_ecs import Entity, World
            >>> @dataclass
            ... class Health:
            ...     points: int
            >>> world = World()
            >>> from typing import NamedTuple
            >>> class Fighter(NamedTuple):
            ...     entity: Entity
            ...     health: Health
            >>> hero = world.spawn(Health(10))
            >>> world.view(Fighter).single()
            Fighter(entity=1, health=Health(points=10))
        """
        try:
            return self._by_view[row]
        except (KeyError, TypeError):
            pass
        return self._by_view.setdefault(row, self._queries[Selection.of_view(row)])

    # ---- unique components

    def set_unique(self, component: Unique) -> Entity:
        """Replace the world's one component of this class, or spawn an entity to hold it.

        Returns:
            The entity that holds it.

        Raises:
            TypeError: The class does not derive from `Unique`.

        Example:
            >>> from dataclasses import dataclass
            >>> from mini_ecs import Unique, World
            >>> @dataclass
            ... class Score(Unique):
            ...     points: int
            >>> world = World()
            >>> holder = world.set_unique(Score(0))
            >>> world.unique(Score).points += 5
            >>> world.get(holder, Score)
            Score(points=5)
        """
        require_instance("set_unique", "component", component)
        for entity in self._unique_store("set_unique", type(component)):
            self._editor.replace(entity, component)
            return plain_id(entity)
        return self._editor.spawn((component,), None, "set_unique")

    def unique(self, kind: type[U]) -> U:
        """Return the world's one component of this class.

        Raises:
            MissingComponentError: No entity holds one.
            TypeError: The class does not derive from `Unique`.
        """
        component: U
        for component in self._unique_store("unique", kind).values():
            return component
        raise _no_unique("unique", kind)

    def unique_entity(self, kind: type[Unique]) -> Entity:
        """Return the entity that holds the world's one component of this class.

        Raises:
            MissingComponentError: No entity holds one.
            TypeError: The class does not derive from `Unique`.
        """
        for entity in self._unique_store("unique_entity", kind):
            return plain_id(entity)
        raise _no_unique("unique_entity", kind)

    def try_unique(self, kind: type[U]) -> U | None:
        """Like `unique`, but return None if no entity holds one."""
        return next(iter(self._unique_store("try_unique", kind).values()), None)

    def discard_unique(self, kind: type[U]) -> U | None:
        """Remove and return the world's one component of this class, if any.

        Its entity is despawned too, unless it has an owner, owns another, or holds a further
        component that is not `Visual`.
        """
        for entity in self._unique_store("discard_unique", kind):
            with self._editor.dispatcher.held():
                component = self.remove(entity, kind)
                held = self.components(entity)
                empty = all(isinstance(each, Visual | Bookkeeping | Disabled) for each in held)
                if empty and self.owner(entity) is None and not self.owned(entity):
                    self.despawn(entity)
            return component
        return None

    def _unique_store(self, operation: str, kind: type) -> Store:
        if not issubclass(require_class(operation, kind), Unique):
            raise TypeError(
                f"{operation}: {kind.__name__} is not unique. "
                f"Declare it as `class {kind.__name__}(Unique)`, or use a query."
            )
        return self._stores.get(kind, {})

    # ---- ownership

    def owner(self, entity: Entity) -> Entity | None:
        """Return the entity's owner, or None.

        Raises:
            DeadEntityError: The entity is dead.
        """
        self._storage.require("owner", entity)
        return self._storage.ownership.owner(entity)

    def set_owner(self, entity: Entity, owner: Entity | None) -> None:
        """Have an entity despawned when `owner` is, or with None, take away its owner.

        Raises:
            ValueError: The entity would own itself, directly or through others.
            DeadEntityError: Either entity is dead.

        Example:
            >>> from mini_ecs import World
            >>> world = World()
            >>> hero, sword = world.spawn(), world.spawn()
            >>> world.set_owner(sword, hero)
            >>> world.owned(hero) == (sword,)
            True
        """
        self._storage.require("set_owner", entity)
        if owner is not None:
            self._storage.require("set_owner: owner", owner)
            if self._storage.ownership.is_within(owner, entity):
                raise ValueError(
                    f"set_owner(entity {entity}, {owner}): entity {entity} would own itself, in a "
                    f"cycle. Choose an owner outside its tree, or first set entity {owner} free."
                )
        self._storage.ownership.set_owner(entity, owner)
        if entity in self._disabled or owner in self._disabled:
            self._editor.set_disabled(entity, self._editor.is_itself_disabled(entity))

    def owned(self, entity: Entity) -> tuple[Entity, ...]:
        """Return the entities that this one owns directly, in spawn order.

        Raises:
            DeadEntityError: The entity is dead.
        """
        self._storage.require("owned", entity)
        return tuple(self._storage.ownership.owned(entity))

    # ---- events

    def emit(self, event: object) -> None:
        """Give an event to the readers and subscribers of its class and of its base classes.

        Subscribers run before this returns. Inside a handler, they run after that handler.

        Args:
            event: An instance of any class.

        Example:
            >>> from dataclasses import dataclass
            >>> from mini_ecs import World
            >>> @dataclass
            ... class Hit:
            ...     damage: int
            >>> world = World()
            >>> hits = world.reader(Hit)
            >>> world.emit(Hit(2))
            >>> list(hits), list(hits)
            ([Hit(damage=2)], [])
        """
        self._events.emit(event)

    def reader(self, kind: TypeForm[A], *, maxlen: int | None = None) -> Reader[A]:
        """Return a queue of the events emitted from now on. Looping over it empties it.

        Args:
            kind: An event class, or a union of them.
            maxlen: How many unread events to keep, dropping the oldest. By default, all.

        Raises:
            ValueError: `maxlen` is below 1.
        """
        return self._events.reader(kind, maxlen)

    def subscribe(
        self, kind: TypeForm[A], handler: Callable[[A], object], *, order: int = 0
    ) -> Subscription:
        """Call `handler(event)` for each such event, as it is emitted.

        Args:
            kind: An event class, or a union of them.
            handler: It may return `STOP` to hide the event from later handlers.
            order: Lower runs first. Equal ones run in the order of subscribing.

        Returns:
            The subscription, which lasts until its `cancel` is called.

        Raises:
            TypeError: The handler is async or a generator.

        Example:
            >>> from dataclasses import dataclass
            >>> from mini_ecs import World
            >>> @dataclass
            ... class Hit:
            ...     damage: int
            >>> world = World()
            >>> subscription = world.subscribe(Hit, print)
            >>> world.emit(Hit(2))
            Hit(damage=2)
        """
        return self._events.subscribe(kind, handler, order)

    def watch(self, handler: Callable[[WorldChange], object]) -> Subscription:
        """Call `handler(change)` for every spawn, despawn, add and remove.

        It is meant for tools, and slows every change until the subscription is cancelled.
        """
        return self._editor.watch(handler)

    # ---- the whole state

    def snapshot(self) -> Snapshot:
        """Set aside the entities, their components, their owners and the id counter.

        Raises:
            TypeError: A component holds a value whose state cannot be read.

        Example:
            >>> from dataclasses import dataclass
            >>> from mini_ecs import World
            >>> @dataclass
            ... class Health:
            ...     points: int
            >>> world = World()
            >>> hero = world.spawn(Health(10))
            >>> before = world.snapshot()
            >>> world.get(hero, Health).points = 0
            >>> world.restore(before)
            >>> world.get(hero, Health)
            Health(points=10)
        """
        return _snapshot.take(self._editor, "snapshot")

    def restore(self, snapshot: Snapshot) -> None:
        """Go back to a snapshot, which can be used again. No handler runs.

        The old values go back into the same objects; another world's snapshot gives new ones.
        Tasks are cancelled, readers emptied and indexes rebuilt. Collectors report the entities
        that went and came. To go back in a whole game, timers included, use `Loop.restore`.

        Raises:
            LifecycleError: A system or a handler is running.
        """
        if not isinstance(snapshot, Snapshot):
            raise TypeError(f"restore: {snapshot!r} is no Snapshot. Take one with snapshot().")
        listeners = list(self._restore_listeners.values())
        if self._editor.dispatcher.busy or any(listener.updating for listener in listeners):
            raise LifecycleError(
                "restore: a system or a handler is running. Restore between updates, "
                "as in a loop.before_step() callback."
            )
        cancel_tasks = [listener.world_restored for listener in listeners]
        _restoring.restore(self._editor, self._events, snapshot, cancel_tasks)

    def checksum(self, *, ignore: Collection[type] = ()) -> str:
        """Return a digest of the state, which is equal for equal worlds in any process.

        It leaves out `Visual` components.

        Args:
            ignore: Further component classes to leave out.
        """
        return _checksum.fingerprint(self._storage, "checksum", ignore)[1]

    def stats(self) -> WorldStats:
        """Return counts of entities, components, query matches and events."""
        counts = self._storage.counts()
        selections = [cache.selection for cache in self._storage.graph.caches]
        return WorldStats(
            entities=len(self),
            components={kind: counts[kind] for kind in in_order(counts)},
            queries={str(selection): len(self._queries[selection]) for selection in selections},
            events=dict(self._events.emitted),
        )


def _no_unique(operation: str, kind: type) -> MissingComponentError:
    return MissingComponentError(
        f"{operation}({kind.__name__}): no entity holds one. "
        "Call set_unique() first, or use try_unique()."
    )
