"""Reading annotations: strings, `type` aliases, and the deferred annotations of Python 3.14.

A name that does not exist at run time, such as one imported under `TYPE_CHECKING`, never raises
here. It becomes an `Unresolved` class, and the rest of the annotation keeps its meaning.
"""

import inspect
import sys
import typing
from collections.abc import Callable, Mapping
from functools import partial
from types import MappingProxyType
from typing import Annotated, Any, ClassVar, get_args, get_origin

if sys.version_info >= (3, 14):
    from annotationlib import Format

    _WITHOUT_FAILING: dict[str, Any] = {"format": Format.FORWARDREF}
    _SIGNATURE_OPTIONS: dict[str, Any] = {"annotation_format": Format.FORWARDREF}
else:
    _WITHOUT_FAILING: dict[str, Any] = {}
    _SIGNATURE_OPTIONS: dict[str, Any] = {}

_NO_NAMES: Mapping[str, object] = MappingProxyType({})


class Unresolved(type):
    """Stands in for a name that cannot be found. Test with `isinstance(hint, Unresolved)`.

    Its `__name__` is the name as written, such as "pygame.Surface".
    """

    _fallbacks: Mapping[str, object]

    def __getattr__(cls, name: str) -> object:
        if name.startswith("_"):
            raise AttributeError(name)
        return cls._fallbacks.get(name) or _unresolved(f"{cls.__name__}.{name}", cls._fallbacks)

    def __getitem__(cls, arguments: object) -> "Unresolved":
        return cls

    def __repr__(cls) -> str:
        return cls.__name__


def class_hints(
    kind: type, *, inherited: bool = True, fallbacks: Mapping[str, object] = _NO_NAMES
) -> dict[str, Any]:
    """Return the annotations of a class's fields, those of its bases first.

    `ClassVar`s are left out and `Annotated` is kept. An alias is expanded where it is the whole
    annotation; call `unalias` on the parts.

    Args:
        kind: Any class, including a dataclass, a `NamedTuple` or a `TypedDict`.
        inherited: Whether to include the fields that the bases declare.
        fallbacks: What a name means if the class's module does not define it.
    """
    hints: dict[str, Any] = {}
    for base in reversed(kind.__mro__) if inherited else (kind,):
        # A field's default must not hide a type of the same name, so only types are taken.
        inner = {k: v for k, v in vars(base).items() if isinstance(v, type) or _is_alias(v)}
        names = {**inner, **_module_names(base), base.__name__: base, **_type_parameters(base)}
        for name, annotation in inspect.get_annotations(base, **_WITHOUT_FAILING).items():
            hints[name] = unalias(_resolve(annotation, names, {"ClassVar": ClassVar, **fallbacks}))
    return {name: hint for name, hint in hints.items() if ClassVar not in (hint, get_origin(hint))}


def signature(function: Callable[..., object], *, follow_wrapped: bool = True) -> inspect.Signature:
    """Return `inspect.signature(function)`, without failing on a name in an annotation."""
    return inspect.signature(function, follow_wrapped=follow_wrapped, **_SIGNATURE_OPTIONS)


def parameter_hint(function: Callable[..., object], parameter: inspect.Parameter) -> Any:
    """Return the annotation of one parameter of `signature(function)`, or None if it has none."""
    if parameter.annotation is parameter.empty:
        return None
    source: Any = inspect.unwrap(function)
    while isinstance(source, partial):
        source = inspect.unwrap(source.func)
    if not hasattr(source, "__globals__"):
        method = "__init__" if isinstance(source, type) else "__call__"
        source = inspect.unwrap(getattr(source, method))
    names = {**getattr(source, "__globals__", {}), **_type_parameters(source)}
    return unalias(_resolve(parameter.annotation, names, _NO_NAMES))


def return_hint(function: Callable[..., object]) -> Any:
    """Return what a function is annotated to return, as `parameter_hint` does for a parameter."""
    returned = signature(function).return_annotation
    kind = inspect.Parameter.POSITIONAL_ONLY
    return parameter_hint(function, inspect.Parameter("result", kind, annotation=returned))


def unalias(hint: Any) -> Any:
    """Return what a `type` alias stands for, with its arguments put in. Other hints pass through.

    Only the outermost alias is expanded, because an alias may contain itself.
    """
    seen = []
    while _is_alias(alias := get_origin(hint) or hint) and hint not in seen:
        seen.append(hint)
        try:
            value: Any = _resolve(alias.__value__, _module_names(alias), _NO_NAMES)
        except NameError as error:
            return _unresolved(error.name or alias.__name__, _NO_NAMES)
        given = dict(zip(alias.__type_params__, get_args(hint), strict=False))
        if isinstance(value, typing.TypeVar):
            value = given.get(value, value)
        elif given and getattr(value, "__parameters__", None):
            value = value[tuple(given.get(each, each) for each in value.__parameters__)]
        hint = value
    return hint


def bare(hint: Any) -> Any:
    """Return a hint without the aliases, `Annotated` and `Final` around it."""
    while get_origin(hint := unalias(hint)) in (Annotated, typing.Final):
        hint = get_args(hint)[0]
    return hint


def unresolved_names(hint: Any) -> list[str]:
    """Return the names that could not be found, anywhere in a hint. Aliases are not entered."""
    if isinstance(hint, Unresolved):
        return [hint.__name__]
    parts = hint if isinstance(hint, list) else get_args(hint)
    return [name for part in parts for name in unresolved_names(part)]


def _resolve(annotation: object, names: dict[str, Any], fallbacks: Mapping[str, object]) -> Any:
    # One annotation at a time, so that a bad one does not hide the others.
    holder = type("Holder", (), {"__annotations__": {"hint": annotation}})
    missing: dict[str, object] = {}
    while True:
        try:
            return typing.get_type_hints(holder, names, missing, include_extras=True)["hint"]
        except NameError as error:
            if error.name is None or error.name in missing:
                break
            missing[error.name] = fallbacks.get(error.name) or _unresolved(error.name, fallbacks)
        except Exception:  # a string may hold any expression, or none
            break
    return _unresolved(str(getattr(annotation, "__forward_arg__", annotation)), fallbacks)


def _unresolved(name: str, fallbacks: Mapping[str, object]) -> Unresolved:
    return Unresolved(name, (), {"_fallbacks": fallbacks})


def _is_alias(hint: object) -> bool:
    # By name, since typing_extensions has a class of its own, and Python 3.11 has none.
    return type(hint).__name__ == "TypeAliasType"


def _module_names(owner: object) -> dict[str, Any]:
    return dict(getattr(sys.modules.get(owner.__module__), "__dict__", {}))


def _type_parameters(owner: object) -> dict[str, object]:
    parameters = getattr(owner, "__type_params__", ())
    return {each.__name__: each for each in parameters} if isinstance(parameters, tuple) else {}
