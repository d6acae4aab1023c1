"""Which classes a file may name where an annotation gives only their base."""

import sys
from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar

from mini_ecs._files._fields import is_record
from mini_ecs.collision import RayHit


class Listing:
    """The classes that a format lists, by the names that its files use.

    Attributes:
        and_subclasses: Whether files may also name any record that derives from the base.
        missing: Classes that were met while writing, and could be written if they were listed.
    """

    def __init__(self, kinds: Mapping[str, type], *, and_subclasses: bool) -> None:
        self.and_subclasses = and_subclasses
        self.kinds = kinds
        self.names = {kind: name for name, kind in kinds.items()}
        self.missing: list[type] = []


_NO_LISTING = Listing({}, and_subclasses=True)
# Not an argument, because it would have to pass through pydantic and users' own validators.
_listing = ContextVar("listing", default=_NO_LISTING)


@contextmanager
def using_classes(kinds: Mapping[str, type], *, and_subclasses: bool = False) -> Iterator[Listing]:
    """Let files name these classes, by these names. Outside this, any derived record will do."""
    listing = Listing(kinds, and_subclasses=and_subclasses)
    token = _listing.set(listing)
    try:
        yield listing
    finally:
        _listing.reset(token)


def listed_name(kind: type) -> str | None:
    """Return the name that the format gives a class, if it lists it."""
    return _listing.get().names.get(kind)


def subclass_name(kind: type, bases: Collection[type]) -> str | None:
    """Return the name that a file gives a class in place of one of these, if it may."""
    listing = _listing.get()
    name = listing.names.get(kind, kind.__name__)
    if subclass_named(name, bases) is kind:
        return name
    if not listing.and_subclasses and is_record(kind) and _derives(kind, bases):
        listing.missing.append(kind)
    return None


def subclass_named(name: str, bases: Collection[type]) -> type | None:
    """Return `subclasses(bases).get(name)`, without going through a long listing."""
    kind = _listing.get().kinds.get(name)
    return kind if kind is not None and _derives(kind, bases) else _unlisted(bases).get(name)


def subclasses(bases: Collection[type]) -> dict[str, type]:
    """Return the classes that a file may name in place of these, by name."""
    listed = _listing.get().kinds.items()
    return _unlisted(bases) | {name: kind for name, kind in listed if _derives(kind, bases)}


def _unlisted(bases: Collection[type]) -> dict[str, type]:
    if not _listing.get().and_subclasses:
        return {"SlopeHit": RayHit} if RayHit in bases else {}  # as 0.2.0's files name it
    named = with_subclasses(bases).items()
    return {name: kind for name, (kind, *others) in named if not others and is_record(kind)}


def with_subclasses(classes: Iterable[type]) -> dict[str, list[type]]:
    """Return these classes and all that derive from them, grouped by `__name__`."""
    given = list(dict.fromkeys(classes))
    taken = {(kind.__module__, kind.__qualname__) for kind in given}
    derived: dict[tuple[str, str], type] = {}
    # The subclasses of `object` or `Exception` would let a file construct nearly anything.
    waiting = [kind for kind in given if not is_standard(kind)]
    for kind in waiting:  # grows as it goes
        children: list[type] = type.__subclasses__(kind)
        for subclass in children:
            # `dataclass(slots=True)` and reloading leave an older class of the same name behind.
            key = (subclass.__module__, subclass.__qualname__)
            if key not in taken:
                derived[key] = subclass
            waiting.append(subclass)
    named: dict[str, list[type]] = {}
    for kind in (*given, *derived.values()):
        named.setdefault(kind.__name__, []).append(kind)
    return named


def is_standard(kind: type) -> bool:
    """Tell whether a class comes with Python."""
    module = sys.modules.get(kind.__module__)
    # `make_dataclass` and `ABCMeta` give their own module's name to the classes that they make.
    defined_there = getattr(module, kind.__name__, None) is kind or kind.__module__ == "builtins"
    return defined_there and kind.__module__.partition(".")[0] in sys.stdlib_module_names


def _derives(kind: type, bases: Iterable[type]) -> bool:
    # A class need not name a protocol to fit it, and `issubclass` refuses most protocols.
    return any(getattr(base, "_is_protocol", False) or issubclass(kind, base) for base in bases)
