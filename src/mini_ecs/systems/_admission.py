"""Checking a system as it is added, so that a mistake shows there and not mid-game."""

import dis
import inspect
import itertools
import typing
from collections.abc import Callable, Sequence
from functools import partial
from typing import NamedTuple

from mini_ecs._annotations import parameter_hint
from mini_ecs._annotations import signature as signature_of
from mini_ecs._errors import InvalidSystemError
from mini_ecs.systems._callables import name_of
from mini_ecs.systems._context import Context
from mini_ecs.systems._fuse import Call
from mini_ecs.systems._reacting import Listener
from mini_ecs.systems._tags import SystemsType
from mini_ecs.world import World
from mini_ecs.world._internal import require_handler


class Member(NamedTuple):
    """A system that passed the checks, with those of its methods that it has."""

    system: object
    name: str
    methods: dict[str, Call]


def admit(
    operation: str,
    tag: type[SystemsType],
    system: object,
    others: Sequence[Member],
    *,
    updates: bool,
) -> Member:
    """Return a system as a member under a name of its own, or raise `InvalidSystemError`."""
    methods = _methods_of(operation, tag, system, updates=updates)
    name = plain = name_of(system)
    if identity(system) in [identity(other.system) for other in others]:
        raise InvalidSystemError(
            f"{operation}: this {name} is added twice. Add it once, or make a second one."
        )
    if isinstance(system, Listener) and system.queues:
        raise InvalidSystemError(
            f"{operation}: this {name} is in another registry. Make one for each."
        )
    taken = {other.name for other in others}
    numbers = itertools.count(2)
    while name in taken:
        name = f"{plain} #{next(numbers)}"
    return Member(system, name, methods)


def identity(system: object) -> object:
    """Return what tells a system from others. Each look-up of a method makes a new object."""
    return system if inspect.ismethod(system) else id(system)


def _methods_of(
    operation: str, tag: type[SystemsType], system: object, *, updates: bool
) -> dict[str, Call]:
    name = name_of(system)
    if isinstance(system, type):
        raise InvalidSystemError(f"{operation}: {name} is a class. Pass an instance: {name}().")
    if isinstance(system, list | tuple | set | dict):
        raise InvalidSystemError(f"{operation}: a {name} is not a system. Unpack it: *systems.")
    if inspect.iscoroutine(system):
        system.close()  # or Python warns that it was never awaited
        raise InvalidSystemError(f"{operation}: {name} is a coroutine. Run it with ctx.start.")

    methods: dict[str, Call] = {
        method: getattr(system, method)
        for method in ("init", "update", "destroy")
        if callable(getattr(system, method, None))
    }
    for method, function in methods.items():
        check_call(operation, tag, f"{name}.{method}", function)
    if callable(system) and "update" not in methods:
        check_call(operation, tag, name, system)
        methods["update"] = system
    if isinstance(system, Listener):
        check_call(operation, tag, name_of(system.handler), system.handler, system.parameters)

    if not methods:
        raise InvalidSystemError(
            f"{operation}: {name} has no init, update or destroy method. Check the spelling of "
            f"`def {'update' if updates else 'init'}(self, ctx)`."
        )
    if updates and "update" not in methods:
        raise InvalidSystemError(
            f"{operation}: {name} has no update method. Give it one, or use add_call_once."
        )
    if not updates and "update" in methods:
        raise InvalidSystemError(
            f"{operation}: {name} is an update system, and would never be updated. Use add_update, "
            "which calls init and destroy too."
        )
    return methods


def check_call(
    operation: str,
    tag: type[SystemsType],
    name: str,
    function: Callable[..., object],
    parameters: tuple[str, ...] = ("ctx",),
) -> None:
    """Raise `InvalidSystemError` unless `function` runs when called with `parameters`."""
    require_handler(operation, function, name, InvalidSystemError)
    try:
        # A decorator may supply arguments, so it is the wrapper that must fit the call.
        signature = signature_of(function, follow_wrapped=False)
    except ValueError:  # some built-in functions have none
        return
    try:
        signature.bind(*parameters)
        if _passes_arguments_on(signature):
            signature = signature_of(function)
    except TypeError:
        raise InvalidSystemError(
            f"{operation}: {name} takes ({', '.join(signature.parameters)}), but is called with "
            f"({', '.join(parameters)}). Change its parameters to match."
        ) from None
    except ValueError:
        return
    hint = _first_hint(function, signature)
    if hint is World:
        raise InvalidSystemError(
            f"{operation}: {name} takes a World, but is given a Context. Use ctx.world inside it."
        )
    wanted = _tag_in(hint)
    if wanted is not None and not issubclass(tag, wanted):
        raise InvalidSystemError(
            f"{operation}: {name} takes Context[{wanted.__name__}]. Add it to "
            f"Systems[{wanted.__name__}], or annotate its context as Context[{tag.__name__}]."
        )


def check_condition(operation: str, tag: type[SystemsType], run_if: Call) -> None:
    """Raise `InvalidSystemError` unless `run_if` takes the context, and can say yes."""
    check_call(operation, tag, "run_if", run_if)
    if _returns_nothing(run_if):
        raise InvalidSystemError(
            f"{operation}: the run_if {name_of(run_if)} returns nothing, so nothing would ever "
            "run. Make it return True or False."
        )


def tag_of(system: object) -> type[SystemsType] | None:
    """Return the tag that an update system's annotation names, if it names one."""
    update = system.handler if isinstance(system, Listener) else getattr(system, "update", system)
    if not callable(update) or isinstance(system, type):
        return None
    tag = _tag_in(_first_hint(update, signature_of(update)))
    return None if tag is SystemsType else tag


def _returns_nothing(function: Callable[..., object]) -> bool:
    """Whether it is annotated `-> None` or, with no annotation, has no other way to return."""
    while isinstance(function, partial):
        function = function.func
    function = function if inspect.isroutine(function) else type(function).__call__
    if not hasattr(function, "__code__"):
        return False
    declared = signature_of(function, follow_wrapped=False).return_annotation
    if declared is not inspect.Signature.empty:
        return declared in (None, "None")
    gives_none = [
        step.argval is None
        if step.opname == "RETURN_CONST"
        else (earlier.opname, earlier.argval, step.is_jump_target) == ("LOAD_CONST", None, False)
        for earlier, step in itertools.pairwise(dis.get_instructions(function))
        if step.opname in ("RETURN_CONST", "RETURN_VALUE")
    ]
    return bool(gives_none) and all(gives_none)


def _passes_arguments_on(signature: inspect.Signature) -> bool:
    return any(each.kind is each.VAR_POSITIONAL for each in signature.parameters.values())


def _first_hint(function: Callable[..., object], signature: inspect.Signature) -> object:
    """Return the first parameter's annotation, where there is one to resolve."""
    first = next(iter(signature.parameters.values()), None)
    return None if first is None else parameter_hint(function, first)


def _tag_in(hint: object) -> type[SystemsType] | None:
    if typing.get_origin(hint) is not Context:
        return None
    (tag,) = typing.get_args(hint)
    return tag if isinstance(tag, type) and issubclass(tag, SystemsType) else None
