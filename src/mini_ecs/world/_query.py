"""Queries: live views of the entities that hold certain components."""

from collections.abc import Callable, Hashable, Iterator
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, Any, Generic, Self, TypeVar

from mini_ecs._errors import DuplicateComponentError, MissingComponentError
from mini_ecs.world._checks import require_class, require_handler
from mini_ecs.world._collector import ChangeLog, Collector
from mini_ecs.world._dispatch import Handler, Subscription
from mini_ecs.world._editor import Editor
from mini_ecs.world._entity import Disabled, Entity
from mini_ecs.world._index import Index, IndexListener
from mini_ecs.world._observers import Observer, OnChange, OnDistinctChange
from mini_ecs.world._rows import Loopable, RowCache
from mini_ecs.world._selection import RowMaker, Selection, Term
from mini_ecs.world._shapes import Registration
from mini_ecs.world.packed._chunk import Chunk, chunks_of

A = TypeVar("A")
K = TypeVar("K", bound=Hashable)
Row = TypeVar("Row")


class Queries(dict[Selection, "Query[Any]"]):
    """A world's queries: one for each selection, made when first asked for."""

    def __init__(self, editor: Editor) -> None:
        self.editor = editor

    def __missing__(self, selection: Selection) -> "Query[Any]":
        query = self[selection] = Query(self, selection)
        return query


class Query(Loopable, Generic[Row]):
    """The rows of the entities that match, always current and in spawn order.

    Get one from `World.query` or `World.view`, and loop over it. `len(query)` counts the matches,
    and `entity in query` tests one.

    Any change to the world is safe inside a loop. The loop takes the matches as it starts, and
    yields each that still matches when its turn comes, with its current components.
    """

    __slots__ = (
        "_any_of",
        "_cache",
        "_having",
        "_including_disabled",
        "_queries",
        "_rows",
        "_selection",
        "_storage",
        "_without",
    )

    if TYPE_CHECKING:

        def __iter__(self) -> Iterator[Row]: ...

    def __init__(self, queries: Queries, selection: Selection) -> None:
        self._queries = queries
        self._storage = queries.editor.storage
        self._selection = selection
        self._rows = RowMaker(selection, self._storage.graph.store)
        # Made on first use, so that a query which is only narrowed or chunked costs nothing.
        self._cache: RowCache | None = None
        self._having: dict[tuple[type, ...], Self] = {}
        self._without: dict[tuple[type, ...], Self] = {}
        self._any_of: dict[tuple[type, ...], Self] = {}
        self._including_disabled: Self | None = None
        self.__iter__ = self._start  # type: ignore[method-assign]

    def __len__(self) -> int:
        columns = self._storage.columns
        return len(self._matches()) + (columns.bulk_count(self._selection) if columns else 0)

    def __contains__(self, entity: Entity) -> bool:
        shape = self._storage.find(entity)
        return shape is not None and self._selection.accepts(shape.kinds)

    def __repr__(self) -> str:
        return str(self._selection)

    # ---- narrowing

    def having(self, *kinds: type) -> Self:
        """Return a query of the matches that also hold all of these classes. Rows do not change.

        Example:
            >>> from dataclasses import dataclass
            >>> from mini_ecs import World
            >>> @dataclass
            ... class Health:
            ...     points: int
            >>> class Enemy: ...
            >>> world = World()
            >>> hero, slime = world.spawn(Health(10)), world.spawn(Health(3), Enemy())
            >>> list(world.query(Health).having(Enemy))
            [Health(points=3)]
        """
        try:
            return self._having[kinds]
        except (KeyError, TypeError):
            required = self._selection.required | _classes("having", kinds)
        return self._having.setdefault(kinds, self._but(required=required))

    def without(self, *kinds: type) -> Self:
        """Return a query of the matches that hold none of these classes.

        Example:
            >>> from dataclasses import dataclass
            >>> from mini_ecs import World
            >>> @dataclass
            ... class Health:
            ...     points: int
            >>> class Enemy: ...
            >>> world = World()
            >>> hero, slime = world.spawn(Health(10)), world.spawn(Health(3), Enemy())
            >>> list(world.query(Health).without(Enemy))
            [Health(points=10)]
        """
        try:
            return self._without[kinds]
        except (KeyError, TypeError):
            excluded = self._selection.excluded | _classes("without", kinds)
        return self._without.setdefault(kinds, self._but(excluded=excluded))

    def any_of(self, *kinds: type) -> Self:
        """Return a query of the matches that hold at least one of these classes.

        Each call adds a condition of its own.

        Raises:
            TypeError: No class is given.
        """
        try:
            return self._any_of[kinds]
        except (KeyError, TypeError):
            choices = self._selection.choices | {_classes("any_of", kinds)}
        if not kinds:
            raise TypeError("any_of: name at least one class, or nothing could match.")
        return self._any_of.setdefault(kinds, self._but(choices=choices))

    def including_disabled(self) -> Self:
        """Return a query that also matches the entities that `World.disable` has set aside."""
        if self._including_disabled is None:
            query: Self = self._but(excluded=self._selection.excluded - {Disabled})
            self._including_disabled = query
        return self._including_disabled

    # ---- reading

    def get(self, entity: Entity) -> Row | None:
        """Return the entity's row, or None if it does not match or is dead."""
        return self._rows.one(entity) if entity in self else None

    def first(self) -> Row | None:
        """Return the row of the oldest match, or None if there is none."""
        self._storage.unpack(self._selection)
        entity = self._matches().first()
        return None if entity is None else self._rows.one(entity)

    def single(self) -> Row:
        """Return the row of the only match.

        Raises:
            MissingComponentError: Nothing matches.
            DuplicateComponentError: Several entities match.

        Example:
            >>> from dataclasses import dataclass
            >>> from mini_ecs import World
            >>> @dataclass
            ... class Health:
            ...     points: int
            >>> world = World()
            >>> hero = world.spawn(Health(10))
            >>> world.query(Health).single()
            Health(points=10)
        """
        count = len(self)
        if count != 1:
            raise (DuplicateComponentError if count else MissingComponentError)(
                f"{self}.single(): {count} entities match, not 1. Use first(), or a loop."
            )
        return next(iter(self))

    def chunks(self) -> Iterator[Chunk]:
        """Return the matches as numpy arrays, in one chunk for each set of components.

        Chunks come by lowest id, and their rows in spawn order. A `Visual` component counts only
        if the query names it, and then a chunk ends wherever the next row differs in holding it.

        Raises:
            TypeError: The query requires no `Packed` class.
            StaleChunkError: Inside the loop, matches came, went or changed their set of
                components, other than by `Chunk.despawn`.

        Example:
            >>> from mini_ecs import F32, Packed, World
            >>> class Spark(Packed):
            ...     x: F32
            >>> world = World()
            >>> spark = world.spawn(Spark(1))
            >>> for chunk in world.query(Spark).chunks():
            ...     chunk[Spark.x] += 2
            >>> world.get(spark, Spark)
            Spark(x=3.0)
        """
        if not self._selection.packed:
            raise TypeError(
                f"{self}.chunks(): it needs a term that subclasses Packed and is not optional. "
                "Loop over the query itself for ordinary components."
            )
        return chunks_of(self._queries.editor, self._selection)

    # ---- reacting

    def on_enter(self, handler: Callable[[Row], object]) -> Subscription:
        """Call `handler(row)` whenever an entity begins to match, from now on.

        It runs once the change is complete, before the call that made the change returns.

        Returns:
            The subscription, which lasts until its `cancel` is called.

        Raises:
            TypeError: The handler is async or a generator.

        Example:
            >>> from dataclasses import dataclass
            >>> from mini_ecs import World
            >>> @dataclass
            ... class Health:
            ...     points: int
            >>> world = World()
            >>> subscription = world.query(Health).on_enter(print)
            >>> hero = world.spawn(Health(10))
            Health(points=10)
        """
        return self._observe("on_enter", Observer, handler)

    def on_exit(self, handler: Callable[[Row], object]) -> Subscription:
        """Call `handler(row)`, with the row as it was, whenever an entity ceases to match.

        Returns:
            The subscription, which lasts until its `cancel` is called.

        Raises:
            TypeError: The handler is async or a generator.
        """
        return self._observe("on_exit", Observer, handler)

    def on_change(
        self, handler: Callable[[Row, Row], object], *, distinct: bool = False
    ) -> Subscription:
        """Call `handler(previous, current)` when a term is replaced or touched.

        An optional term that comes or goes is a change too. Writing to a field is not.

        Args:
            handler: Takes the row before the change, and the row after it.
            distinct: Whether to ignore a replacement by an equal value.

        Returns:
            The subscription, which lasts until its `cancel` is called.

        Raises:
            TypeError: The handler is async or a generator.
        """
        return self._observe("on_change", OnDistinctChange if distinct else OnChange, handler)

    def collect(self, *, existing: bool = False) -> Collector[Row]:
        """Start gathering the entities that enter, change and exit, to handle them later.

        Args:
            existing: Whether the present matches count as having entered.

        Returns:
            The collector. Keep a reference to it, since the world holds it weakly.

        Example:
            >>> from dataclasses import dataclass
            >>> from mini_ecs import World
            >>> @dataclass
            ... class Health:
            ...     points: int
            >>> world = World()
            >>> collector = world.query(Health).collect()
            >>> hero = world.spawn(Health(10))
            >>> collector.drain().entered
            [Health(points=10)]
        """
        log = ChangeLog(self._rows, self._ids if existing else tuple)
        return Collector(self._queries.editor, self._rows, log)

    def index(self, kind: type[A], key: Callable[[A], K]) -> Index[K]:
        """Start keeping the matches grouped by a key, to look them up in constant time.

        It follows `replace` and `touch`, but not a write to a field.

        Args:
            kind: The class of the component that has the key.
            key: Takes that component, and returns a hashable value.

        Returns:
            The index. Keep a reference to it, since the world holds it weakly.

        Example:
            >>> from dataclasses import dataclass
            >>> from mini_ecs import World
            >>> @dataclass
            ... class Health:
            ...     points: int
            >>> world = World()
            >>> by_points = world.query(Health).index(Health, lambda health: health.points)
            >>> hero = world.spawn(Health(10))
            >>> by_points[10] == (hero,)
            True
        """
        required = self._selection.required | _classes("index", (kind,))
        require_handler("index", key)
        source = self._but(terms=(Term(kind),), required=required, view=None)
        editor, rows = self._queries.editor, source._rows
        listener = IndexListener(lambda e: key(rows.one(e)), source._ids, editor.dispatcher)
        return Index(editor, rows, listener)

    # ---- internals

    def _but(self, **changes: Any) -> Any:
        return self._queries[replace(self._selection, **changes)]

    def _matches(self) -> RowCache:
        if self._cache is None:
            scan = partial(self._storage.matches, self._selection)
            cache = RowCache(self._rows, self, scan)
            self._storage.graph.add_cache(cache)
            self._cache = cache
        return self._cache

    def _start(self) -> Iterator[Row]:
        self._storage.unpack(self._selection)
        return self._matches().start()

    def _ids(self) -> list[Entity]:
        self._storage.unpack(self._selection)
        return sorted(self._storage.matches(self._selection))

    def _observe(
        self, operation: str, kind: type[Observer], call: Callable[..., object]
    ) -> Subscription:
        require_handler(operation, call)
        editor, handler = self._queries.editor, Handler(call, unstoppable=operation)
        observer = kind(handler, self._rows, editor.dispatcher)
        entered = observer.post_row if operation == "on_enter" else None
        exiting = observer.post_row if operation == "on_exit" else None
        registration = Registration(self._rows, lambda: observer, entered, exiting)

        def switch(on: bool) -> None:
            handler.active = on
            editor.listen(registration, on)

        return editor.subscriptions.add(call, switch)


def _classes(operation: str, kinds: tuple[type, ...]) -> frozenset[type]:
    return frozenset(require_class(operation, kind) for kind in kinds)
