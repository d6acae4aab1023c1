"""The half of `World` that hands out queries, kept apart for the length of its signatures."""

from typing import Any, TypeVar, overload

from typing_extensions import TypeForm

from mini_ecs.world._editor import Editor
from mini_ecs.world._query import Queries, Query
from mini_ecs.world._selection import Selection

A = TypeVar("A")
B = TypeVar("B")
C = TypeVar("C")
D = TypeVar("D")
E = TypeVar("E")
F = TypeVar("F")
G = TypeVar("G")
H = TypeVar("H")
View = TypeVar("View", bound=tuple[object, ...])


class Querying:
    def __init__(self, editor: Editor) -> None:
        self._queries = Queries(editor)
        self._by_terms: dict[tuple[object, ...], Query[Any]] = {}
        self._by_view: dict[type, Query[Any]] = {}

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
        """The entities that hold these components. Asking again costs one look-up.

        A term is `Entity`, a component class, or `Class | None` for an optional one.
        One term yields bare values, and more yield tuples.
        """
        try:
            return self._by_terms[terms]
        except (KeyError, TypeError):
            pass
        return self._by_terms.setdefault(terms, self._queries[Selection.of_terms(terms)])

    def view(self, row: type[View]) -> Query[View]:
        """A query whose rows are your own `NamedTuple`, each field of which is a term."""
        try:
            return self._by_view[row]
        except (KeyError, TypeError):
            pass
        return self._by_view.setdefault(row, self._queries[Selection.of_view(row)])
