"""Shapes, the sets of classes that entities hold, and the edges between them.

An edge remembers which queries an add or a remove affects, so a change never looks at the rest.
"""

from collections.abc import Callable, Iterable
from functools import partial
from itertools import count
from operator import attrgetter
from typing import Any, Protocol, TypeVar

from mini_ecs.world._checks import require_class
from mini_ecs.world._dispatch import Handler
from mini_ecs.world._entity import Bookkeeping, Entity, Unique, Visual
from mini_ecs.world._rows import RowCache
from mini_ecs.world._selection import RowMaker, Selection
from mini_ecs.world.packed._fields import Packed

Store = dict[Entity, Any]
Call = Callable[[Entity], None]

_serials = count()


class QueryListener(Protocol):
    """Called for each change to a query's rows, at a time when the row can be read."""

    def changed(self, entity: Entity, previous: Any, *, touched: bool) -> None: ...
    def restart(self) -> None: ...


class Registration:
    """A listener on a query, with what to call for each entity that enters or is about to exit.

    `listener()` gives None once a weakly held one is gone.
    """

    __slots__ = ("entered", "exiting", "listener", "rows", "selection", "serial")

    def __init__(
        self,
        rows: RowMaker,
        listener: Callable[[], QueryListener | None],
        entered: Call | None,
        exiting: Call | None,
    ) -> None:
        self.selection = rows.selection
        self.rows = rows
        self.listener = listener
        self.entered = entered
        self.exiting = exiting
        self.serial = next(_serials)  # keeps its turn if a restore revives it


class Shape:
    __slots__ = (
        "adding",
        "caches",
        "edges",
        "entered",
        "exiting",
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
        # This shape with one more class that is not unique or decorated, and that class's store.
        self.steps: dict[type, tuple[Shape, Store]] = {}
        self.edges: dict[Shape, Edge] = {}
        # The fast paths that are known, by class. None means that the change needs the `Editor`.
        self.adding: dict[type, Edge | None] = {}
        self.removing: dict[type, Edge | None] = {}
        self.replacing: dict[type, tuple[RowCache, ...] | None] = {}

    def listen(self, registrations: Iterable[Registration]) -> None:
        self.registrations = tuple(registrations)
        self.entered = tuple(each.entered for each in self.registrations if each.entered)
        self.exiting = tuple(each.exiting for each in self.registrations if each.exiting)

    def showing(self, kind: type) -> list[Registration]:
        """The listeners whose rows hold the component of this class."""
        return [each for each in self.registrations if each.selection.shows(kind)]


class Edge:
    """The queries, and the listeners, that an entity exits, enters, and stays in with a new row."""

    __slots__ = ("calls", "enters", "exits", "heard", "renews", "store", "target")
    # For the fast paths, where just one class comes or goes.
    store: Store
    calls: tuple[Call, ...]  # all that is to do besides the exits and the entries

    def __init__(self, source: Shape, target: Shape) -> None:
        moved = source.kinds ^ target.kinds
        self.target = target
        self.exits, self.enters, self.renews = _effect(source.caches, target.caches, moved)
        self.heard = _effect(source.registrations, target.registrations, moved)


F = TypeVar("F", RowCache, Registration)


def _effect(
    before: tuple[F, ...], after: tuple[F, ...], moved: frozenset[type]
) -> tuple[tuple[F, ...], tuple[F, ...], tuple[F, ...]]:
    return (
        tuple(each for each in before if each not in after),
        tuple(each for each in after if each not in before),
        tuple(each for each in before if each in after and any(map(each.selection.shows, moved))),
    )


class ShapeGraph:
    """Every shape that a world has seen, each with the queries that match it."""

    def __init__(self, packed: Callable[[], Any]) -> None:
        self._packed = packed  # gives the world's `Columns`
        self.stores: dict[type, Store] = {}
        self.caches: list[RowCache] = []
        self.registrations: list[Registration] = []
        self.watchers: list[Handler] = []  # They hear every add and remove.
        self._special: set[type] = set()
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
        target = self.shape(shape.kinds | {kind})
        if kind not in self._special:
            shape.steps[kind] = target, self.stores[kind]
        return target

    def edge(self, source: Shape, target: Shape) -> Edge:
        edge = source.edges.get(target)
        if edge is None:
            edge = source.edges[target] = Edge(source, target)
            if len(moved := source.kinds ^ target.kinds) == 1:
                (kind,) = moved
                edge.store = self.stores[kind]
                carry = [partial(self._packed().carry, target)] if target.packed else []
                edge.calls = (*carry, *(cache.renew for cache in edge.renews))
                heard = any(edge.heard) or self.watchers
                slow = heard or kind in self._special or source.packed != target.packed
                known = source.removing if kind in source.kinds else source.adding
                known[kind] = None if slow else edge
        return edge

    def matching(self, selection: Selection) -> list[Shape]:
        return [shape for shape in self._shapes.values() if selection.accepts(shape.kinds)]

    def add_cache(self, cache: RowCache) -> None:
        self.caches.append(cache)
        for shape in self.matching(cache.selection):
            shape.caches += (cache,)
        self._forget_edges()

    def register(self, registration: Registration) -> None:
        self.registrations = sorted([*self.registrations, registration], key=attrgetter("serial"))
        for shape in self.matching(registration.selection):
            shape.listen(sorted([*shape.registrations, registration], key=attrgetter("serial")))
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
