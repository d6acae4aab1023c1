"""What a query asks for: which entities match, and what a row shows of each."""

import reprlib
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from operator import index
from types import NoneType
from typing import Any, NamedTuple, Self

from mini_ecs._annotations import class_hints, unresolved_names
from mini_ecs.world._checks import require_class, union_members
from mini_ecs.world._entity import Disabled, Entity
from mini_ecs.world.packed._fields import Packed, plain_value, values_of


class Term(NamedTuple):
    """One column of a row: a component class, or the entity itself where `kind` is None."""

    kind: type | None
    optional: bool = False

    @classmethod
    def parse(cls, operation: str, form: object) -> Self:
        members = union_members(form)
        if members == (Entity,):
            return cls(None)
        if len(members) == 1:
            return cls(require_class(operation, members[0]))
        kinds = [member for member in members if member is not NoneType]
        if len(kinds) == 1 and isinstance(kinds[0], type):
            return cls(kinds[0], optional=True)
        raise TypeError(
            f"{operation}: {form} is not a term. A term is Entity, a component class, or "
            "`Class | None`. For one of several, make each optional and add .any_of(A, B)."
        )

    def __str__(self) -> str:
        name = "Entity" if self.kind is None else self.kind.__name__
        return f"{name} | None" if self.optional else name


@dataclass(frozen=True, slots=True)
class Selection:
    terms: tuple[Term, ...]
    required: frozenset[type]
    excluded: frozenset[type] = frozenset()
    choices: frozenset[frozenset[type]] = frozenset()
    view: type | None = None
    # Worked out once, since every chunk loop needs them.
    named: frozenset[type] = field(init=False, compare=False)  # in a term or in a filter
    packed: bool = field(init=False, compare=False)
    _hash: int = field(init=False, compare=False)

    def __post_init__(self) -> None:
        parts = self.terms, self.required, self.excluded, self.choices, self.view
        object.__setattr__(self, "_hash", hash(parts))
        shown = [term.kind for term in self.terms if term.kind is not None]
        object.__setattr__(self, "named", self.required.union(shown, self.excluded, *self.choices))
        object.__setattr__(self, "packed", any(issubclass(kind, Packed) for kind in self.required))

    def __hash__(self) -> int:
        return self._hash

    @classmethod
    def of_terms(cls, forms: tuple[object, ...]) -> Self:
        terms = tuple(Term.parse("query", form) for form in forms)
        if not terms:
            raise TypeError("query: name at least one term. query(Entity) yields every entity.")
        if len(terms) == 1 and terms[0].optional:
            raise TypeError(
                f"query: `{terms[0]}` cannot stand alone. Write query(Entity, {terms[0]}), "
                "or drop `| None`."
            )
        return cls(terms, _required(terms), frozenset({Disabled}))

    @classmethod
    def of_view(cls, view: type) -> Self:
        fields = getattr(view, "_fields", None)
        if not (isinstance(view, type) and issubclass(view, tuple) and fields):
            raise TypeError(
                f"view: {reprlib.repr(view)} is not a NamedTuple class with fields. "
                "Declare one with a field for each term."
            )
        hints = class_hints(view, fallbacks={"Entity": Entity})
        for name in fields:
            for unknown in unresolved_names(hints[name]) if name in hints else [name]:
                raise TypeError(
                    f"view({view.__name__}): cannot resolve the annotation ({unknown!r}). Annotate "
                    "each field with a class that its module can see at run time."
                )
        terms = tuple(Term.parse(f"view({view.__name__}).{f}", hints[f]) for f in fields)
        return cls(terms, _required(terms), frozenset({Disabled}), view=view)

    def accepts(self, kinds: frozenset[type]) -> bool:
        """Whether an entity that holds exactly `kinds` matches."""
        return (
            self.required <= kinds
            and self.excluded.isdisjoint(kinds)
            and not any(map(kinds.isdisjoint, self.choices))
        )

    def shows(self, kind: type) -> bool:
        """Whether rows hold the component of this class."""
        return any(term.kind is kind for term in self.terms)

    def __str__(self) -> str:
        terms = ", ".join(map(str, self.terms))
        text = f"view({self.view.__name__})" if self.view else f"query({terms})"
        text += "" if Disabled in self.excluded else ".including_disabled()"
        filters = [("having", self.required - _required(self.terms))]
        filters += [("without", self.excluded - {Disabled})]
        filters += [("any_of", choice) for choice in sorted(self.choices, key=names)]
        return text + "".join(f".{word}({names(kinds)})" for word, kinds in filters if kinds)


class RowMaker:
    """Builds a selection's rows from the world's stores."""

    __slots__ = ("_bare", "_columns", "_view", "one", "packed", "selection", "truthy")

    def __init__(self, selection: Selection, store: Callable[[type], dict[Entity, Any]]) -> None:
        def column(term: Term) -> Callable[[Entity], Any]:
            if term.kind is None:
                return index  # which makes a Python int of an id that came from numpy
            return store(term.kind).get if term.optional else store(term.kind).__getitem__

        kinds = [term.kind for term in selection.terms if term.kind is not None]
        self.selection = selection
        self._columns = [column(term) for term in selection.terms]
        self._view: Any = selection.view
        self._bare = len(self._columns) == 1 and selection.view is None
        self.packed = any(issubclass(kind, Packed) for kind in kinds)
        self.truthy = _always_true(selection.view or (kinds[0] if self._bare and kinds else object))
        self.one: Callable[[Entity], Any] = self._one_maker()

    def many(self, entities: list[Entity]) -> list[Any]:
        columns = [map(column, entities) for column in self._columns]
        if self._view is not None:
            return list(map(self._view, *columns))
        return list(columns[0] if self._bare else zip(*columns, strict=True))

    def previous(self, entity: Entity) -> Any:
        """The row as it is now. Packed values are copied, so a later `replace` cannot alter it."""
        row = self.one(entity)
        return self.mapped(row, _detached) if self.packed else row

    def showing(self, entity: Entity, components: Iterable[object]) -> Any:
        """A row of these components. It takes a required one that they lack from the world."""
        given: dict[type | None, object] = {type(each): each for each in components}
        return self._row(
            given.get(term.kind) if term.kind in given or term.optional else column(entity)
            for term, column in zip(self.selection.terms, self._columns, strict=True)
        )

    def values(self, row: Any) -> tuple[Any, ...]:
        """What a row shows for each term."""
        return (row,) if self._bare else row

    def mapped(self, row: Any, change: Callable[[Any], Any]) -> Any:
        """A row like this one, with each value passed through `change`."""
        return self._row(map(change, self.values(row)))

    def _row(self, values: Iterable[object]) -> Any:
        if self._view is not None:
            return self._view(*values)
        return next(iter(values)) if self._bare else tuple(values)

    def _one_maker(self) -> Callable[[Entity], Any]:
        columns, view = self._columns, self._view
        if view is not None:
            return lambda entity: view(*[column(entity) for column in columns])
        match columns:  # The common widths are written out, which is twice as fast.
            case [a]:
                return a
            case [a, b]:
                return lambda entity: (a(entity), b(entity))
            case [a, b, c]:
                return lambda entity: (a(entity), b(entity), c(entity))
        return lambda entity: tuple([column(entity) for column in columns])


def _always_true(kind: type) -> bool:
    if hasattr(kind, "__bool__"):
        return False
    length = getattr(kind, "__len__", None)
    return length is None or (length is tuple.__len__ and bool(getattr(kind, "_fields", ())))


def _detached(value: object) -> object:
    return plain_value(type(value), values_of(value)) if isinstance(value, Packed) else value


def names(kinds: Iterable[type]) -> str:
    """Class names for a message, in a stable order."""
    return ", ".join(sorted(kind.__name__ for kind in kinds))


def _required(terms: tuple[Term, ...]) -> frozenset[type]:
    return frozenset(term.kind for term in terms if term.kind is not None and not term.optional)
