"""Refuse the arguments that people pass by mistake, and say what to pass instead."""

import reprlib
from collections.abc import Callable
from functools import partial
from inspect import isasyncgenfunction, iscoroutinefunction, isgeneratorfunction, isroutine
from types import UnionType
from typing import Any, Union, get_args, get_origin, is_typeddict

from mini_ecs._annotations import Unresolved, bare, parameter_hint, signature
from mini_ecs.world._entity import Entity


def require_instance(operation: str, role: str, value: object) -> None:
    """Raise TypeError unless `value` can be stored as a `role`: component, event or data."""
    if isinstance(value, type):
        name = value.__name__
        raise TypeError(
            f"{operation}: {name} is a class, but the {role} must be an instance. Write {name}()."
        )
    if type(value) is list:
        raise TypeError(
            f"{operation}: a bare list cannot be the {role}. "
            "Pass its items one by one (with *), or wrap it in a class of your own."
        )
    if role == "component" and (remedy := getattr(type(value), "_instead_of_component", None)):
        raise TypeError(f"{operation}: a {type(value).__name__} is not a component. {remedy}")
    if value is None:
        raise TypeError(f"{operation}: None cannot be the {role}. Pass an instance of a class.")


def require_class(operation: str, kind: object) -> type:
    """Return `kind` if it is a class, and raise TypeError otherwise."""
    if isinstance(kind, type):
        return kind
    if kind is Entity:
        raise TypeError(f"{operation}: Entity is not a component class. Use it as a query term.")
    if get_origin(kind) is not None or isinstance(kind, str | list | tuple):
        raise TypeError(f"{operation}: {reprlib.repr(kind)} is not a class. Pass one plain class.")
    raise TypeError(
        f"{operation}: {reprlib.repr(kind)} is an instance, but a class is needed. "
        f"Write {type(kind).__name__}, without brackets."
    )


def require_handler(
    operation: str, handler: object, name: str = "", error: type[TypeError] = TypeError
) -> None:
    """Raise `error` unless calling `handler` runs its body. `name` is what to call it."""
    if not callable(handler):
        raise error(
            f"{operation}: {name or 'it'} must be a function, not {reprlib.repr(handler)}. "
            "Pass it without calling it, or write `lambda: ...`."
        )
    function: object = handler
    while isinstance(function, partial):
        function = function.func
    tests = (iscoroutinefunction, isgeneratorfunction, isasyncgenfunction)
    if any(test(function if isroutine(function) else type(function).__call__) for test in tests):
        raise error(
            f"{operation}: {name or name_of(handler)} is a generator or async function, so calling "
            "it would run nothing. Pass a plain function. To run a task, use ctx.start. "
            "To run another script, await it: `await other(s)`."
        )


def require_handles(
    operation: str,
    handler: Callable[..., object],
    position: int,
    events: object,
    error: type[TypeError] = TypeError,
) -> None:
    """Raise `error` if the parameter at `position` is annotated for other events than `events`."""
    try:
        # A decorator may supply arguments, and then the positions are unknown.
        parameters = list(signature(handler).parameters.values())
        if hasattr(handler, "__wrapped__") and len(parameters) != position + 1:
            return
        hint = parameter_hint(handler, parameters[position])
    except (ValueError, IndexError):  # Some built-in functions have no signature.
        return
    taken = [get_origin(each) or each for each in union_members(hint)]
    classes = [each for each in taken if isinstance(each, type) and _is_nominal(each)]
    for kind in union_members(events) if classes == taken else ():
        if isinstance(kind, type) and not any(_are_related(kind, each) for each in classes):
            raise error(
                f"{operation}: {name_of(handler)} takes a "
                f"{' or a '.join(each.__name__ for each in classes)}, but would be given a "
                f"{kind.__name__}. Change the event's class, or the annotation."
            )


def _is_nominal(kind: type) -> bool:
    """Whether only its subclasses fit it. A protocol, `Any` or a missing name fits more."""
    is_protocol = any(base.__name__ == "Protocol" for base in kind.__bases__)
    return not (kind is Any or isinstance(kind, Unresolved) or is_protocol or is_typeddict(kind))


def _are_related(first: type, second: type) -> bool:
    return not _is_nominal(first) or issubclass(first, second) or issubclass(second, first)


def union_members(form: object) -> tuple[object, ...]:
    """The members of `A | B`, or `form` alone if it is no union. Aliases are expanded."""
    form = bare(form)
    if get_origin(form) not in (Union, UnionType):
        return (form,)
    return tuple(member for part in get_args(form) for member in union_members(part))


def name_of(function: object) -> str:
    """A function's name for a message, with its place where that is known."""
    name = getattr(function, "__qualname__", None) or repr(function)
    code = getattr(function, "__code__", None)
    return f"{name} ({code.co_filename}:{code.co_firstlineno})" if code else name
