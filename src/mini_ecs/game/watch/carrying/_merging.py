"""Applying to a run what an edit has changed in the game's start: its constants, map and systems.

It is a three-way merge of the old start, the new start and the run. Whatever the run has left as it
began takes the new start's value, and whatever the run has changed stays.
"""

from collections import deque
from collections.abc import Callable, Container, Iterable, Iterator, Mapping, Sequence
from difflib import SequenceMatcher
from enum import Enum
from itertools import repeat
from types import FunctionType
from typing import Any

import pygame

from mini_ecs.pygame._internal import name_of_image
from mini_ecs.state import UNSET, Table, layout
from mini_ecs.world import Entity
from mini_ecs.world._internal import Record

Row = dict[str, Any]  # one object's entry in each column
Pair = tuple[Any, Any]

REMOVED = Entity(0)  # No entity has this id.
_TOGETHER = {"x", "y"}  # Half of a new position is nowhere in particular.


class Moment:
    """What objects held at one time. One that is in none of the tables is read as it is now."""

    def __init__(self, tables: Iterable[Table] = ()) -> None:
        self.objects: dict[int, object] = {}
        self._places: dict[int, tuple[Mapping[str, Sequence[Any]], int]] = {}
        self.add(tables)

    def add(self, tables: Iterable[Table]) -> None:
        """Note what some objects held, in place of anything noted of them before."""
        for table in tables:
            objects, columns = table.objects, table.columns
            self.objects.update(zip(map(id, objects), objects, strict=True))
            self._places.update((id(each), (columns, row)) for row, each in enumerate(objects))

    def row(self, value: object) -> Row:
        """Return what a value held."""
        found = layout(type(value))
        if found.is_leaf:
            return {}
        columns, row = self._places.get(id(value)) or (found.split([value]), 0)
        return {name: each[row] for name, each in columns.items() if each[row] is not UNSET}

    def parts(self, value: object) -> dict[str, object]:
        """Return those of a value's parts that have a place, under the step to each."""
        found, row = layout(type(value)), self.row(value)
        columns = columns_of(row)
        # A generator's state, for one, is read afresh each time, and is no object of the game's.
        read = found.contents.readers if found.contents and found.role != "code" else ()
        parts: dict[str, object] = {}
        for name, entry in row.items():
            if name[0] == "[" and not isinstance(value, set | frozenset):
                parts.update(zip(found.steps(value, columns, 0, name), entry, strict=True))
            elif name not in read:
                parts[name] = entry
        return parts

    def outline(self, value: object, levels: int = 3) -> object:
        """Return something hashable that like values share, in any import of the game."""
        if layout(type(value)).role == "atom":
            return getattr(value, "__name__", value.name if isinstance(value, Enum) else value)
        parts = self.parts(value).items() if levels else ()
        return type(value).__name__, *((step, self.outline(p, levels - 1)) for step, p in parts)


def columns_of(row: Row) -> dict[str, Any]:
    """Return the columns of a table that has just this row."""
    return {name: (entry,) for name, entry in row.items()}


def side_by_side(
    roots: Iterable[Pair], ours: Moment, theirs: Moment, kind: Callable[[type], type | None]
) -> Iterator[Pair]:
    """Yield each of our objects once, with the one of its `kind` that is in its place there."""
    waiting, seen = deque(roots), {}
    while waiting:
        first, second = waiting.popleft()
        if layout(type(first)).role == "atom" or kind(type(first)) is not type(second):
            continue
        if len({each.__qualname__ for each in (first, second) if type(each) is FunctionType}) > 1:
            continue
        if id(first) not in seen:
            seen[id(first)] = first
            yield first, second
            these, those = ours.parts(first), theirs.parts(second)
            waiting += ((part, those[step]) for step, part in these.items() if step in those)


def has_identity(value: object) -> bool:
    """Whether it goes by its place. Equal tuples are shared, and a method or image has a name."""
    if isinstance(value, pygame.Surface):
        return name_of_image(value) is None
    is_code = layout(type(value)).role == "code"
    return isinstance(value, FunctionType) if is_code else type(value) not in (tuple, frozenset)


def is_mutable(value: object) -> bool:
    """Whether a value is one that a restore puts contents back into."""
    return layout(type(value)).role in ("object", "fixture")


class Merge:
    """The run at one moment, beside the old start and the new.

    Args:
        run: What the run's objects hold.
        before: What the old start's objects held.
        now: What the new start's objects held.
        pairs: By the id of each object of the old start, the one in its place in the new.
        roots: Some of the run's objects, each with the one in its place at the old start.
        constants: The ids of the old globals and static data, which nothing else stands for.
    """

    def __init__(
        self,
        run: Moment,
        before: Moment,
        now: Moment,
        pairs: Mapping[int, Any],
        roots: list[Pair],
        constants: Container[int],
    ) -> None:
        self._run, self._before, self._now, self._pairs = run, before, now, pairs
        # An object that was made to replace one of the start's, as by a load, stands for it.
        self._bases = {key: each for key, each in run.objects.items() if key in pairs}
        for ours, base in side_by_side(roots, run, before, lambda kind: kind):
            replaced = id(base) not in run.objects and id(ours) not in before.objects
            if (
                replaced
                and id(ours) in run.objects
                and id(base) in pairs
                and id(base) not in constants
            ):
                self._bases[id(ours)] = base

    def counterparts(self) -> Iterator[Pair]:
        """Yield each of the run's mutable objects that has one in the new start, and that one."""
        for key, base in self._bases.items():
            if is_mutable(base):
                yield self._run.objects[key], self._pairs[id(base)]

    def untouched(self, value: object, row: Row) -> Row:
        """Return the new start's entry, or `UNSET`, in each column that the run has left alone."""
        if (base := self._bases.get(id(value))) is None:
            return {}
        old, new = self._before.row(base), self._now.row(self._pairs[id(base)])
        changed = {n for n in row | old if not self.same(row.get(n, UNSET), old.get(n, UNSET))}
        contents = layout(type(value)).contents
        for together in (_TOGETHER, set(contents.readers if contents else ())):
            if changed & together:
                changed |= together
        return {name: new.get(name, UNSET) for name in new | old if name not in changed}

    def same(self, ours: Any, base: Any, around: frozenset[int] = frozenset()) -> bool:
        """Whether the run holds what the old start held. A paired object is merged by itself."""
        found = layout(type(ours))
        if type(ours) is not type(base):
            return False
        if found.is_leaf or isinstance(ours, FunctionType):
            return ours is base or (found.role == "atom" and bool(ours == base))
        if is_mutable(base) and id(base) in self._pairs:
            return self._bases.get(id(ours)) is base
        if id(ours) in around:
            return True
        if not isinstance(ours, tuple):
            around |= {id(ours)}
            ours, base = tuple(self._run.row(ours).items()), tuple(self._before.row(base).items())
        return len(ours) == len(base) and all(map(self.same, ours, base, repeat(around)))


# ---- entities


class Ids:
    """The id that each entity would have had, had the run begun with the new start."""

    def __init__(self, pairs: Mapping[Entity, Entity], last: int, new_last: int) -> None:
        self.pairs = pairs
        self.shift = new_last - last
        self._last = last

    def __bool__(self) -> bool:
        return bool(self.shift) or any(old != new for old, new in self.pairs.items())

    def of(self, entity: Entity) -> Entity:
        """Return an entity's new id, which is `REMOVED` if the new start lacks it."""
        if entity > self._last:
            return Entity(entity + self.shift)
        return self.pairs.get(entity, entity)


def match_entities(
    old: Sequence[Record], new: Sequence[Record], before: Moment, now: Moment
) -> dict[Entity, Entity]:
    """Pair the entities of two starts: those that are equal, then those of the same classes."""
    pairs = dict.fromkeys((each.entity for each in old), REMOVED)

    def match(old: Sequence[Record], new: Sequence[Record], keys: Sequence[Any]) -> None:
        if not keys:  # What is left has changed classes, if there is as much of it as before.
            alike = zip(old, new, strict=True) if len(old) == len(new) else ()
            pairs.update((a.entity, b.entity) for a, b in alike if _kinds(a) & _kinds(b))
            return
        ours, theirs = [keys[0](r, before) for r in old], [keys[0](r, now) for r in new]
        matcher = SequenceMatcher(None, ours, theirs, autojunk=len(old) > 1000)
        for action, start, end, new_start, new_end in matcher.get_opcodes():
            these, those = old[start:end], new[new_start:new_end]
            if action == "equal":
                pairs.update((a.entity, b.entity) for a, b in zip(these, those, strict=True))
            elif action == "replace":
                match(these, those, keys[1:])

    if list(map(_kinds, old)) == list(map(_kinds, new)):
        return {ours.entity: theirs.entity for ours, theirs in zip(old, new, strict=True)}
    match(old, new, [_contents, _kinds, _first_kind])
    return pairs


def _contents(record: Record, moment: Moment) -> object:
    return frozenset(map(moment.outline, record.components))


def _kinds(record: Record, _: object = None) -> frozenset[str]:
    return frozenset(type(each).__qualname__ for each in record.components)


def _first_kind(record: Record, _: object) -> object:
    return min(_kinds(record), default="")
