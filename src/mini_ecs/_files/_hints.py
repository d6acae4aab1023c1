"""What an annotation lets a file leave unsaid."""

import enum
import operator
import types
import typing
from collections import abc
from collections.abc import Callable, Iterator, Mapping
from functools import lru_cache, reduce, wraps
from pathlib import Path
from typing import Annotated, Any, Final, Literal, NamedTuple, TypeVar, get_args, get_origin

from pydantic import PlainSerializer, WrapSerializer
from typing_extensions import is_protocol, is_typeddict

from mini_ecs._annotations import Unresolved, unalias
from mini_ecs._files._fields import class_of, is_record
from mini_ecs.state import is_standard

A = TypeVar("A")

SCALARS: Final = frozenset({types.NoneType, bool, int, float, str})
UNIONS: Final = (typing.Union, types.UnionType)
# The class that plain data becomes, under an annotation that is only its base.
_CONCRETE: Final[dict[object, type]] = {
    **dict.fromkeys((abc.Iterable, abc.Collection, abc.Sequence, abc.MutableSequence), list),
    **dict.fromkeys((abc.Mapping, abc.MutableMapping), dict),
    abc.Set: frozenset,
    abc.MutableSet: set,
    Path: type(Path()),
}


class Expected(NamedTuple):
    """The values that an annotation leads a reader to expect.

    Attributes:
        members: Each class that it names, with the part of it that does. `object` stands for any.
        scalars: Which of JSON's scalars it allows.
        implied: The other classes whose plain form need not name them.
        is_limited: Whether it has `Annotated` notes or a `Literal`, which must check each value.
        is_custom: Whether the game has told pydantic how to write it.
    """

    members: Mapping[type, Any]
    scalars: frozenset[type]
    implied: frozenset[type]
    is_limited: bool
    is_custom: bool


def per_hint(function: Callable[[Any], A]) -> Callable[[Any], A]:
    """Cache a function's answer for each annotation that can be hashed."""
    cached = lru_cache(4096)(function)

    @wraps(function)
    def answer(hint: Any) -> A:
        try:
            return cached(hint)
        except TypeError:  # as for `Annotated[int, []]`
            return function(hint)

    vars(answer)["cache_clear"] = cached.cache_clear  # for a reload
    return answer


@per_hint
def expected(hint: Any) -> Expected:
    """Return what an annotation says about the classes of its values."""
    notes: list[object] = []
    members: dict[type, Any] = {}
    for member in _members(hint, notes, ()):
        kind = concrete_class(member)
        # Of `list[int] | list[str]`, each item has to say for itself what it is.
        members[kind] = member if members.get(kind, member) == member else kind
    others = members.keys() - {types.NoneType}
    implied: set[type]
    if object in members:
        scalars, implied = SCALARS, {list, dict} if len(others) == 1 else set()
    else:
        scalars = SCALARS & {*members, *([int] if float in members else [])}
        # A union's list or table is plain too, if no other member could be taken for it.
        is_clear = all(kind in (*SCALARS, list, dict) or _is_plain_enum(kind) for kind in others)
        implied = others if len(others) == 1 else others & {list, dict} if is_clear else set()
    is_custom = any(isinstance(note, PlainSerializer | WrapSerializer) for note in notes) or any(
        hasattr(kind, "__get_pydantic_core_schema__") and not is_record(kind) for kind in implied
    )
    return Expected(members, scalars, frozenset(implied), bool(notes), is_custom)


def meaning(hint: Any) -> Any:
    """Return what an alias, a `NewType`, a type variable or a qualifier stands for, or `hint`."""
    if isinstance(hint, typing.NewType):
        return hint.__supertype__
    if isinstance(hint, TypeVar):
        bound = hint.__bound__ or reduce(operator.or_, hint.__constraints__ or (Any,))
        return Any if isinstance(bound, typing.ForwardRef) else bound
    if get_origin(hint) in (Final, typing.Required, typing.NotRequired):
        return get_args(hint)[0]
    return types.NoneType if hint is None else unalias(hint)


def concrete_class(hint: Any) -> type:
    """Return the class that plain data becomes under a hint that is no union, or else `object`."""
    kind = class_of(hint)
    if kind is Any or isinstance(kind, Unresolved) or is_protocol(kind):
        return object
    return dict if is_typeddict(kind) else _CONCRETE.get(kind, kind)


def item_hints(hint: Any) -> tuple[Any, Any]:
    """Return the annotations of a container's items, or of its keys and its values."""
    arguments: tuple[object, ...] = get_args(hint) if is_standard(class_of(hint).__module__) else ()
    first, second, *_ = (*(each for each in arguments if each is not ...), Any, Any)
    return first, second


def tuple_hints(hint: Any) -> tuple[Any, ...] | None:
    """Return the annotation of each item, if this is that of a tuple of one length."""
    arguments = get_args(hint) if get_origin(hint) is tuple else ()
    return arguments if arguments and ... not in arguments else None


def _is_plain_enum(kind: type) -> bool:
    return issubclass(kind, enum.Enum) and not issubclass(kind, enum.Flag)


def _members(hint: Any, notes: list[object], inside: tuple[object, ...]) -> Iterator[Any]:
    origin, arguments = get_origin(hint), get_args(hint)
    if hint in inside:
        return
    if (meant := meaning(hint)) is not hint:
        yield from _members(meant, notes, (*inside, hint))
    elif origin is Annotated:
        notes += arguments[1:]
        yield from _members(arguments[0], notes, inside)
    elif origin in UNIONS:
        for member in arguments:
            yield from _members(member, notes, inside)
    elif origin is Literal:
        notes.append(hint)
        yield from (type(each) for each in arguments if isinstance(each, (enum.Enum, *SCALARS)))
    else:
        yield hint
