"""Making the counterparts of a game's objects, with the classes and functions of a new import."""

from collections import defaultdict, deque
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import replace
from itertools import repeat
from operator import is_
from types import CellType, CodeType, FunctionType, MethodType
from typing import Any

import pygame

from mini_ecs.collision import Space
from mini_ecs.game.watch.carrying._merging import Ids, Merge, Moment, Row, columns_of, is_mutable
from mini_ecs.game.watch.carrying._renaming import CarryError, Renaming
from mini_ecs.pygame import Clip
from mini_ecs.pygame._internal import image_named, name_of_image
from mini_ecs.state import UNSET, Table, is_local, layout
from mini_ecs.systems._internal import ScriptRecord, hints_of
from mini_ecs.world._internal import hints_in, is_an_id

# The objects of these packages are tied to the old loop, or hold the old classes.
_TIED = tuple(f"mini_ecs.{name}." for name in ("world", "systems", "loop", "data", "game"))


class Carrier:
    """Gives objects counterparts. It takes only what it is asked for, so the rest may be gone.

    Args:
        names: The two imports.
        moment: What the objects hold.
        ids: The entities' new ids.
        merge: Says which fields take the new start's values.

    Attributes:
        memo: The counterpart of each object, by the object's id.
        examples: For a class, an instance that has a value for any field that needs one.
        cells: By name, the cell for a variable that a closure has newly come to use.
    """

    def __init__(
        self, names: Renaming, moment: Moment, ids: Ids | None = None, merge: Merge | None = None
    ) -> None:
        self.names = names
        self.moment = moment
        self.memo: dict[int, Any] = {}
        self.examples: Mapping[type, object] = {}
        self.cells: Mapping[str, CellType] = {}
        self._ids = ids or None
        self._merge = merge
        self._waiting: deque[object] = deque()
        self._hints: dict[int, object] = {}  # the annotation of each mutable object, by its id
        self._read: list[Row] = []  # keeps the ids in `memo` in use
        self._blanks: set[int] = set()

    def value(self, old: Any, hint: object = None) -> Any:
        """Return the counterpart of a value with this annotation. It is whole after `finish`."""
        if id(old) in self.memo:
            return self.memo[id(old)]
        if type(old) is int:
            return self._ids.of(old) if self._ids and is_an_id(hint) else old  # type: ignore[arg-type]
        role = layout(type(old)).role
        if role == "atom":
            return self.names.atom(old)
        found = layout(self.names.required(type(old)))
        if layout(type(old)).is_leaf or role == "fixture":
            new = self._handle(old)
        elif isinstance(old, FunctionType):
            new = self._function(old)
        elif isinstance(old, MethodType):
            new = MethodType(self.value(old.__func__), self.value(old.__self__))
        elif found.role == "object":
            (new,) = found.blanks([old])
            self._blanks.add(id(new))
            self._waiting.append(old)
            self._hints[id(old)] = hint
        else:
            new = self._immutable(old, hint)
        if not isinstance(old, tuple | frozenset):  # Python shares equal ones, whatever they mean.
            self.memo[id(old)] = new
        return new

    def pair(self, old: object, new: object) -> None:
        """Have `finish` give an object that exists already the contents of an old one."""
        self.memo[id(old)] = new
        self._waiting.append(old)

    def finish(self) -> list[Table]:
        """Fill the new objects, and return the tables that fill those and the paired ones."""
        groups: dict[tuple[Any, ...], list[tuple[object, Row]]] = defaultdict(list)
        fresh = []
        while self._waiting:
            old = self._waiting.popleft()
            new, row = self.memo[id(old)], self._row(old, self._hints.get(id(old)))
            groups[type(new), *row].append((new, row))
            if id(new) in self._blanks:
                fresh.append((new, row))
        # Containers come last and from the inside out, as they may hash or read what they hold.
        fresh.reverse()
        for new, row in sorted(fresh, key=lambda each: bool(layout(type(each[0])).contents)):
            layout(type(new)).fill([new], columns_of(row))
        return [
            Table(kind, [e for e, _ in rows], {n: [r[n] for _, r in rows] for n in names})
            for (kind, *names), rows in groups.items()
        ]

    # ---- fields

    def _row(self, old: object, hint: object) -> Row:
        """Return what an object's counterpart is to hold."""
        kind, row = self.names.required(type(old)), self.moment.row(old)
        self._read.append(row)
        before, now = self.names.fields(type(old))
        named = isinstance(old, tuple) and hasattr(old, "_fields") and kind is not type(old)
        if named:
            row = dict(zip(old._fields, row["[]"], strict=True))  # type: ignore[attr-defined]
        # What a `cached_property` has worked out is left for the new code to work out.
        stale = {n for n in layout(kind).caches if not n.startswith("__")}
        kept = {n: e for n, e in row.items() if (n in now or n not in before) and n not in stale}
        result = self._merge.untouched(old, kept) if self._merge else {}
        if self._ids:
            self._note_hints(kind, hint, kept)
        example = self.examples.get(kind)
        for name in [name for name in kept if name not in result]:
            try:
                result[name] = self._entry(kind, hint, name, kept[name])
            except CarryError:
                if not hasattr(example, name):
                    raise
                result[name] = getattr(example, name)
        for name, default in now.items():
            if name in result or name in before:
                continue
            if not (default or hasattr(example, name)):
                raise CarryError(f"the new field {kind.__name__}.{name} has no default")
            result[name] = default() if default else getattr(example, name)
        if named and issubclass(kind, tuple):
            return {"[]": tuple(result[name] for name in kind._fields)}
        return {name: each for name, each in result.items() if each is not UNSET}

    def _note_hints(self, kind: type, hint: object, row: Row) -> None:
        """Remember how a row's parts are annotated, for those that are paired and not copied."""
        for column, entry in row.items():
            items = entry if column[0] == "[" else (entry,)
            for item, each in zip(items, hints_in(kind, hint, column, len(items)), strict=False):
                if is_mutable(item):
                    self._hints.setdefault(id(item), each)
                elif layout(type(item)).role == "value":
                    self._note_hints(type(item), each, self.moment.row(item))

    def _entry(self, kind: type, hint: object, column: str, entry: Any) -> object:
        items = entry if column[0] == "[" else (entry,)
        hints = hints_in(kind, hint, column, len(items)) if self._ids else repeat(None)
        carried = tuple(map(self.value, items, hints))
        if column[0] != "[":
            return carried[0]
        return entry if all(map(is_, carried, entry)) else carried

    # ---- what is made whole

    def _immutable(self, old: object, hint: object) -> object:
        kind, row = self.names.required(type(old)), self._row(old, hint)
        before = self.moment.row(old)
        unchanged = kind is type(old) and all(_identical(row[n], before[n]) for n in row)
        return old if unchanged else layout(kind).make(old, columns_of(row))

    def _function(self, old: FunctionType) -> object:
        module = old.__globals__.get("__name__", "")
        code = self.names.function(old)
        if not isinstance(code, CodeType):
            return code
        is_closure = old.__closure__ and is_local(old)
        if module not in self.names.old.modules and not is_closure:
            return old
        variables = variables_of(old)
        for name in set(code.co_freevars) - variables.keys() - self.cells.keys():
            raise CarryError(f"{code.co_qualname} now uses {name}, which has no value yet")
        cells = [
            self.value(variables[n]) if n in variables else self.cells[n] for n in code.co_freevars
        ]
        home = self.names.new.modules.get(module)
        new = FunctionType(code, vars(home) if home else old.__globals__, closure=tuple(cells))
        new.__name__, new.__qualname__ = old.__name__, old.__qualname__
        new.__defaults__, new.__kwdefaults__, new.__dict__ = map(
            self.value, (old.__defaults__, old.__kwdefaults__, vars(old))
        )
        return new

    def _handle(self, old: Any) -> object:
        """Return the counterpart of something that is not copied, and that no start has made."""
        kind = type(old)
        if isinstance(old, pygame.Surface) and (name := name_of_image(old)):
            with suppress(ValueError):  # Its file or its frame is gone, so it stays as it was.
                return image_named(name)
        if isinstance(old, ScriptRecord):
            arguments, answers = hints_of(old) if self._ids else (repeat(None), repeat(None))
            return ScriptRecord(
                self.value(old.function),
                tuple(map(self.value, old.arguments, arguments)),
                old.awaits,
                tuple(map(self.value, old.answers, answers)),
            )
        if isinstance(old, Clip):
            return replace(old, frames=tuple(map(self.value, old.frames)))
        if self.names.kind(kind) is not kind or kind.__module__.startswith(_TIED) or kind is Space:
            raise CarryError(f"it holds a {kind.__name__}, which belongs to the old code")
        return old


@contextmanager
def fitting() -> Iterator[None]:
    """Turn any error into a `CarryError`, as an edit may have changed a class in any way."""
    try:
        yield
    except CarryError:
        raise
    except Exception as error:
        raise CarryError(f"it does not fit the new code ({error})") from error


def variables_of(value: object) -> dict[str, CellType]:
    """Return the cells of a closure by name, and none for anything else."""
    if not isinstance(value, FunctionType):
        return {}
    return dict(zip(value.__code__.co_freevars, value.__closure__ or (), strict=True))


def _identical(first: object, second: object) -> bool:
    if type(first) is tuple and type(second) is tuple:
        return len(first) == len(second) and all(map(is_, first, second))
    return first is second
