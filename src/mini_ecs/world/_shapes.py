"""Shapes, the sets of classes that entities hold, and the edges between them.

An edge remembers which queries an add or a remove affects, so a change never looks at the rest.
"""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from functools import partial
from itertools import count
from operator import attrgetter
from typing import Any, Generic, Protocol, TypeVar

from mini_ecs.world._checks import require_class
from mini_ecs.world._entity import Bookkeeping, Entity, Unique, Visual
from mini_ecs.world._rows import RowCache
from mini_ecs.world._selection import RowMaker, Selection
from mini_ecs.world.packed._fields import Packed

Store = dict[Entity, Any]
Call = Callable[[Entity], None]


class QueryListener(Protocol):
    """Called for each change to a query's rows, at a time when the row can be read."""

    def changed(self, entity: Entity, previous: Any, *, touched: bool) -> None: ...
    def restart(self) -> None: ...


@dataclass(frozen=True, slots=True, eq=False)
class Registration:
    """A listener on a query, with what to call for each entity that enters or is about to exit.

    `listener()` gives None once a weakly held one is gone.
    """

    selection: Selection
    rows: RowMaker
    listener: Callable[[], QueryListener | None]
    entered: Call | None = None
    exiting: Call | None = None
    serial: int = field(default_factory=count().__next__)  # keeps its turn if a restore revives it


Follower = TypeVar("Follower", RowCache, Registration)


class Shape:
    __slots__ = (
        "adding",
        "caches",
        "edges",
        "entered",
        "exiting",
        "grown",
        "kinds",
        "order",
        "packed",
        "registrations",
        "removing",
        "replacing",
        "steps",
        "stores",
        "tabled",
    )

    def __init__(self, kinds: frozenset[type], store: Callable[[type], Store]) -> None:
        self.kinds = kinds
        self.order = in_order(kinds)
        self.stores = tuple(map(store, self.order))
        self.packed = tuple(kind for kind in self.order if issubclass(kind, Packed))
        self.tabled = self  # the shape of its packed table, to which its other classes are extras
        self.caches: tuple[RowCache, ...] = ()
        self.listen(())
        self.grown: dict[type, Shape] = {}  # this shape with one more class
        # Those that add a class which is not unique or decorated, with that class's store.
        self.steps: dict[type, tuple[Shape, Store]] = {}
        self.edges: dict[Shape, Edge] = {}
        # The fast paths that are known, by class. None means that the change needs the `Editor`.
        self.adding: dict[type, Shortcut | None] = {}
        self.removing: dict[type, Shortcut | None] = {}
        self.replacing: dict[type, tuple[RowCache, ...] | None] = {}

    def listen(self, registrations: Iterable[Registration]) -> None:
        self.registrations = tuple(registrations)
        self.entered = tuple(each.entered for each in self.registrations if each.entered)
        self.exiting = tuple(each.exiting for each in self.registrations if each.exiting)


class Effect(Generic[Follower]):
    """The queries that an entity leaves, joins, and stays in with another row."""

    __slots__ = ("enters", "exits", "renews")

    def __init__(
        self, before: tuple[Follower, ...], after: tuple[Follower, ...], moved: frozenset[type]
    ) -> None:
        self.exits: tuple[Follower, ...] = tuple(f for f in before if f not in after)
        self.enters: tuple[Follower, ...] = tuple(f for f in after if f not in before)
        self.renews: tuple[Follower, ...] = tuple(
            f for f in before if f in after and any(map(f.selection.shows, moved))
        )


class Edge:
    __slots__ = ("caches", "calls", "registrations", "target")

    def __init__(self, source: Shape, target: Shape) -> None:
        moved = source.kinds ^ target.kinds
        caches = self.caches = Effect(source.caches, target.caches, moved)
        self.target = target
        self.registrations = Effect(source.registrations, target.registrations, moved)
        self.calls: tuple[Call, ...] = (
            *(cache.exit for cache in caches.exits),
            *(cache.enter for cache in caches.enters),
            *(cache.renew for cache in caches.renews),
        )


class Shortcut:
    """An edge that adds or removes one ordinary component, with no listener to call."""

    __slots__ = ("calls", "enters", "exits", "store", "target")

    def __init__(self, edge: Edge, store: Store, carry: Callable[[Shape, Entity], None]) -> None:
        self.target = edge.target
        self.store = store
        self.enters = edge.caches.enters
        self.exits = edge.caches.exits
        self.calls: tuple[Call, ...] = (
            *([partial(carry, edge.target)] if edge.target.packed else []),
            *(cache.renew for cache in edge.caches.renews),
        )


class ShapeGraph:
    """Every shape that a world has seen, each with the queries that match it."""

    def __init__(self, carry: Callable[[Shape, Entity], None]) -> None:
        self._carry = carry  # moves an entity's packed values to the table of a shape
        self.stores: dict[type, Store] = {}
        self.caches: list[RowCache] = []
        self.registrations: list[Registration] = []
        self._special: set[type] = set()
        self._all_special = False
        self._shapes: dict[frozenset[type], Shape] = {}
        self.empty = self.shape(frozenset())

    def store(self, kind: type, operation: str = "query") -> Store:
        """The components of one class, by entity. The dict lasts as long as the world."""
        if require_class(operation, kind) not in self.stores:
            self.stores[kind] = {}
            if issubclass(kind, Unique):
                self._special.add(kind)
        return self.stores[kind]

    def shape(self, kinds: frozenset[type]) -> Shape:
        shape = self._shapes.get(kinds)
        if shape is None:
            shape = Shape(kinds, self.store)
            if shape.packed and (
                extras := {k for k in kinds if issubclass(k, Visual | Bookkeeping)}
            ):
                shape.tabled = self.shape(kinds - extras)
            self._shapes[kinds] = shape
            shape.caches = tuple(c for c in self.caches if c.selection.accepts(kinds))
            shape.listen(each for each in self.registrations if each.selection.accepts(kinds))
        return shape

    def grow(self, shape: Shape, kind: type) -> Shape:
        if kind not in shape.grown:
            shape.grown[kind] = self.shape(shape.kinds | {kind})
        if kind not in shape.steps and kind not in self._special:
            shape.steps[kind] = shape.grown[kind], self.stores[kind]
        return shape.grown[kind]

    def edge(self, source: Shape, target: Shape) -> Edge:
        edge = source.edges.get(target)
        if edge is None:
            edge = source.edges[target] = Edge(source, target)
            moved = source.kinds ^ target.kinds
            listened_to = (
                edge.registrations.exits or edge.registrations.enters or edge.registrations.renews
            )
            quiet = not (listened_to or self._all_special or moved & self._special)
            if len(moved) == 1:
                (kind,) = moved
                fast = quiet and source.packed == target.packed
                known = source.removing if kind in source.kinds else source.adding
                known[kind] = Shortcut(edge, self.stores[kind], self._carry) if fast else None
        return edge

    def matching(self, selection: Selection) -> list[Shape]:
        return [shape for shape in self._shapes.values() if selection.accepts(shape.kinds)]

    def add_cache(self, cache: RowCache) -> None:
        self.caches.append(cache)
        for shape in self.matching(cache.selection):
            shape.caches += (cache,)
        self._forget_edges()

    def register(self, registration: Registration) -> None:
        by_age = attrgetter("serial")
        self.registrations = sorted([*self.registrations, registration], key=by_age)
        for shape in self.matching(registration.selection):
            shape.listen(tuple(sorted([*shape.registrations, registration], key=by_age)))
        self.unregister(None)

    def unregister(self, registration: Registration | None) -> None:
        """Drop `registration`, and with it those whose listeners were garbage collected."""
        gone = {
            other
            for other in self.registrations
            if other is registration or other.listener() is None
        }
        self.registrations = [other for other in self.registrations if other not in gone]
        for shape in self._shapes.values() if gone else ():
            shape.listen(other for other in shape.registrations if other not in gone)
        self._forget_edges()

    def mark_special(self, kind: type) -> None:
        """Keep changes to this class off the fast path."""
        self._special.add(kind)
        for shape in self._shapes.values():
            shape.steps.pop(kind, None)
        self._forget_edges()

    def mark_all_special(self, special: bool) -> None:
        self._all_special = special
        self._forget_edges()

    def _forget_edges(self) -> None:
        for shape in self._shapes.values():
            shape.edges.clear()
            shape.adding.clear()
            shape.removing.clear()
            shape.replacing.clear()


def in_order(kinds: Iterable[type]) -> tuple[type, ...]:
    """Classes by name: an order that does not depend on what the world has been through."""
    return tuple(
        sorted(kinds, key=lambda kind: (kind.__name__, kind.__module__, kind.__qualname__))
    )
