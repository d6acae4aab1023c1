"""A world done the slow and obvious way, for the real one to be held against."""

import copy
from dataclasses import dataclass, field

from mini_ecs import I32, Entity, Packed, Unique, Visual


@dataclass
class Plain:
    value: int


@dataclass(frozen=True)
class Frozen:
    value: int


@dataclass
class Falsy:
    value: int

    def __bool__(self):
        return False


@dataclass
class Single(Unique):
    value: int


class Column(Packed):
    value: I32


class Other(Packed):
    value: I32


@dataclass(frozen=True)
class Shine(Visual):
    value: int


class Shade(Packed, Visual):
    value: I32


KINDS = (Plain, Frozen, Falsy, Single, Column, Other, Shine, Shade)


@dataclass(frozen=True)
class Ask:
    """A query, written as data."""

    terms: tuple
    optional: tuple = ()
    having: tuple = ()
    without: tuple = ()
    any_of: tuple = ()
    disabled_too: bool = False

    def of(self, world):
        query = world.query(*self.terms, *(kind | None for kind in self.optional))
        query = query.having(*self.having).without(*self.without)
        query = query.including_disabled() if self.disabled_too else query
        return query.any_of(*self.any_of) if self.any_of else query

    def row(self, entity, held):
        """The row as plain numbers, or None where the entity does not match."""
        needed = [kind for kind in (*self.terms, *self.having) if kind is not Entity]
        if held is None or any(kind not in held for kind in needed):
            return None
        if any(kind in held for kind in self.without):
            return None
        if self.any_of and not any(kind in held for kind in self.any_of):
            return None
        return tuple(entity if k is Entity else held.get(k) for k in self.terms + self.optional)


def numbers(row):
    """A real row as plain numbers."""
    return tuple(getattr(term, "value", term) for term in (row if type(row) is tuple else (row,)))


@dataclass
class Model:
    entities: dict = field(default_factory=dict)  # id -> class -> value
    owners: dict = field(default_factory=dict)
    disabled: set = field(default_factory=set)  # those that were themselves disabled
    last_id: int = 0

    def rows(self, ask):
        rows = {entity: self.row(ask, entity) for entity in sorted(self.entities)}
        return {entity: row for entity, row in rows.items() if row is not None}

    def row(self, ask, entity):
        seen = ask.disabled_too or self.is_enabled(entity)
        return ask.row(entity, self.entities.get(entity)) if seen else None

    def is_enabled(self, entity):
        owner = self.owners.get(entity)
        return entity not in self.disabled and (owner is None or self.is_enabled(owner))

    def owned(self, owner):
        return sorted(entity for entity in self.owners if self.owners[entity] == owner)

    def tree(self, root):
        """Children first."""
        return [entity for child in self.owned(root) for entity in self.tree(child)] + [root]

    def holds_single(self):
        return any(Single in held for held in self.entities.values())

    def copy(self):
        return copy.deepcopy(self)
