"""Finding, in a new import of a game, the classes, members, functions and fields of an old one."""

import ast
import dataclasses
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from enum import Enum, Flag
from functools import lru_cache, partial, reduce
from numbers import Real
from operator import or_
from types import CodeType, FunctionType
from typing import Any

from mini_ecs._errors import EcsError
from mini_ecs.game.watch._source import Code
from mini_ecs.world import Packed

# Under each field's name, what makes its default, if it has one.
Fields = Mapping[str, Callable[[], object] | None]


class CarryError(EcsError):
    """Some state has no counterpart in the new code. The message says which."""


class Renaming:
    """From one import of a game to another. Whatever is not the game's own stays as it is."""

    def __init__(self, old: Code, new: Code) -> None:
        self.old = old
        self.new = new
        self._classes: dict[type, type | None] = {}
        self._fields: dict[type, tuple[Fields, Fields]] = {}

    def kind(self, old: type) -> type | None:
        """Return the class of the same name, or None if there is none."""
        if old not in self._classes:
            found: object = old
            if old.__module__ in self.old.modules and "<locals>" in old.__qualname__:
                # Each call of `start` makes it anew, so take the latest.
                made = [each for each in _subclasses(object) if _same_name(each, old)]
                found = made[-1]
            elif old.__module__ in self.old.modules:
                found = self._named(old.__module__, old.__qualname__)
            self._classes[old] = found if isinstance(found, type) else None
        return self._classes[old]

    def required(self, old: type) -> Any:
        """Return the class of the same name, or raise `CarryError`."""
        if (kind := self.kind(old)) is None:
            raise CarryError(f"{old.__qualname__} is gone")
        return kind

    def atom(self, value: Any) -> object:
        """Return the counterpart of a class, an enum member, a number or the like."""
        if isinstance(value, type):
            return self.required(value)
        if (kind := self.required(type(value))) is type(value):
            return value
        if isinstance(value, Flag):
            return reduce(or_, (kind[f.name] for f in value if f.name in kind.__members__), kind(0))
        if isinstance(value, Enum) and value.name not in kind.__members__:
            raise CarryError(f"{kind.__name__}.{value.name} is gone")
        return kind[value.name] if isinstance(value, Enum) else kind(value)

    def function(self, old: FunctionType) -> object:
        """Return the function of the same name or, for a closure or a lambda, its new code."""
        module = self.old.modules.get(old.__module__)
        if module and _attribute(module, old.__qualname__) is old:
            found = self._named(old.__module__, old.__qualname__)
        else:
            found = self._code(old.__globals__.get("__name__", ""), old.__code__)
        if found is None:
            raise CarryError(f"{old.__qualname__} is gone")
        return found

    def fields(self, old: type) -> tuple[Fields, Fields]:
        """Return the fields that a class had, and those that it has now."""
        if old not in self._fields:
            new = self.required(old)
            same = new is old
            self._fields[old] = ({}, {}) if same else (_of(old, self.old), _of(new, self.new))
        return self._fields[old]

    def _named(self, module: str, qualname: str) -> object:
        """Look where it was, and then in the game's other modules."""
        holders = (self.new.modules.get(module), *self.new.modules.values())
        found = (_attribute(each, qualname) for each in holders)
        return next((each for each in found if each is not None), None)

    def _code(self, module: str, old: CodeType) -> CodeType | None:
        if module not in self.old.sources:
            return old
        before, now = (
            list(_namesakes(each.sources[module][1], old)) if module in each.sources else []
            for each in (self.old, self.new)
        )
        # Lambdas share a name. They go by their order or, if some came or went, by what they say.
        same = [each for each in now if _body(each) == _body(old)]
        if len(same) != 1 and len(before) == len(now) and old in before:
            return now[before.index(old)]
        return same[0] if same else None


def _attribute(module: object, qualname: str) -> object:
    found = reduce(lambda holder, name: getattr(holder, name, None), qualname.split("."), module)
    return getattr(found, "__func__", found)


def _same_name(first: type, second: type) -> bool:
    return (first.__qualname__, first.__module__) == (second.__qualname__, second.__module__)


def _subclasses(kind: type) -> Iterator[type]:
    children: Callable[[type], list[type]] = type.__subclasses__
    for child in children(kind):
        yield child
        yield from _subclasses(child)


def _namesakes(holder: CodeType, code: CodeType) -> Iterator[CodeType]:
    """Yield the functions that have the name of `code`, in the order written."""
    for each in holder.co_consts:
        if isinstance(each, CodeType):
            if each.co_qualname == code.co_qualname:
                yield each
            yield from _namesakes(each, code)


def _body(code: CodeType) -> object:
    return code.co_code, code.co_consts, code.co_names, code.co_freevars


# ---- fields


def _of(kind: Any, code: Code) -> Fields:
    """Return what a class declares, and what its constructors assign to `self`."""
    fields = dict(_assigned(kind, code))
    if dataclasses.is_dataclass(kind):
        for field in dataclasses.fields(kind):
            factory = field.default_factory
            made = fields.get(field.name) if factory is dataclasses.MISSING else factory
            fields[field.name] = (
                made if field.default is dataclasses.MISSING else _is(field.default)
            )
    elif issubclass(kind, Packed):
        fields |= {
            f._name: _is(f._default) if isinstance(f._default, Real) else None for f in kind._fields
        }
    elif issubclass(kind, tuple):
        fields |= dict.fromkeys(getattr(kind, "_fields", ()))
        fields |= {n: _is(value) for n, value in getattr(kind, "_field_defaults", {}).items()}
    for name, each in getattr(kind, "model_fields", {}).items():
        fields[name] = partial(each.get_default, call_default_factory=True)
        if each.is_required():
            fields[name] = None
    return fields


def _is(value: object) -> Callable[[], object]:
    return lambda: value


def _assigned(kind: type, code: Code) -> Iterator[tuple[str, Callable[[], object] | None]]:
    """Yield each `self.name = ...` that a constructor always runs. A literal is its default."""
    for base in reversed(kind.__mro__):
        for method in filter(None, map(vars(base).get, ("__init__", "__post_init__"))):
            for statement in _statements(method, code):
                yield from _assignments(statement)


def _statements(function: Any, code: Code) -> list[ast.stmt]:
    source, compiled = (
        code.sources.get(getattr(function, "__module__", "")),
        getattr(function, "__code__", None),
    )
    if not (source and compiled) or compiled.co_filename != source[1].co_filename:
        return []
    return _bodies(source[0]).get((compiled.co_name, compiled.co_firstlineno), [])


@lru_cache(32)
def _bodies(text: bytes) -> dict[tuple[str, int], list[ast.stmt]]:
    functions = (each for each in ast.walk(ast.parse(text)) if isinstance(each, ast.FunctionDef))
    return {(each.name, each.lineno): each.body for each in functions}


def _assignments(statement: ast.stmt) -> Iterator[tuple[str, Callable[[], object] | None]]:
    match statement:
        case ast.Assign([ast.Tuple(targets)], ast.Tuple(values)) if len(targets) == len(values):
            pairs = list(zip(targets, values, strict=True))
        case ast.Assign(targets, value):
            pairs = [(each, value) for each in targets]
        case ast.AnnAssign(target, _, ast.expr() as value):
            pairs = [(target, value)]
        case _:
            pairs = []
    for place, expression in pairs:
        match place:
            case ast.Attribute(ast.Name("self"), name) if not name.startswith("__"):
                default = None
                with suppress(ValueError, TypeError):
                    ast.literal_eval(expression)
                    default = partial(ast.literal_eval, expression)
                yield name, default
