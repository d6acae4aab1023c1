"""Which classes a file may name, and by what names."""

from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any

from mini_ecs._file_errors import show, suggest
from mini_ecs._files._fields import is_record
from mini_ecs._files._hints import SCALARS, expected
from mini_ecs.state import is_standard

TYPE = "$type"  # which class a value has
VALUE = "$value"  # its plain form, if that is not a table
ATTRIBUTES = "$attributes"  # what it holds besides
REFERENCE = "$ref"  # where it is to be found, in a format that has such a place

# The library's classes that the files of earlier releases name otherwise.
_FORMER_NAMES = {"SlopeHit": "RayHit"}


class UnwritableError(ValueError):
    """A value has no plain form. `path` leads to it from the value that was to be written."""

    path = ""


class Listing:
    """The classes that a file may name, beyond those in the annotations.

    Args:
        kinds: The classes that a format lists, by the names that its files use.
        and_subclasses: Whether files may also name any record that derives from an annotation.

    Attributes:
        exact: Whether values come back just as they were, whatever their annotations say.
        strangers: The classes that only the file has vouched for. A plain one is not called.
    """

    exact = False

    def __init__(self, kinds: Mapping[str, type], *, and_subclasses: bool = True) -> None:
        self.kinds = kinds
        self.names = {kind: name for name, kind in kinds.items()}
        self.strangers: set[type] = set()
        self._and_subclasses = and_subclasses

    def name_of(self, kind: type, hint: Any) -> str:
        """Return what a file calls a class, where it has this annotation."""
        for name in (self.names.get(kind), kind.__name__, kind.__qualname__):
            if name is not None and self.class_named(name, hint) is kind:
                return name
        return self.name_elsewhere(kind)

    def class_named(self, name: str, hint: Any) -> type | None:
        """Undo `name_of`."""
        members, listed = expected(hint).members, self.kinds.get(name)
        if listed is not None and (self.exact or issubclass(listed, tuple(members))):
            return listed
        own = [kind for kind in members if name in (kind.__name__, kind.__qualname__)]
        if len(own) == 1 and own[0] is not object:
            return own[0]
        if (found := self._subclasses(members).get(name) or self.class_elsewhere(name)) is not None:
            return found
        return self.class_named(_FORMER_NAMES[name], hint) if name in _FORMER_NAMES else None

    def unknown(self, name: object, hint: Any) -> ValueError:
        """Return the error for a name that `class_named` does not know."""
        members = expected(hint).members
        choices = [kind.__name__ for kind in members if kind not in (object, *SCALARS)]
        choices += self._subclasses(members)
        choices += [name for name, kind in self.kinds.items() if issubclass(kind, tuple(members))]
        fix = suggest(str(name)[:100], choices)
        return ValueError(f"{show(name)} is not a class that it can hold; {fix}")

    def name_elsewhere(self, kind: type) -> str:
        """Return a name for a class that neither the format nor the annotation leads to."""
        raise UnwritableError(f"its annotation does not allow a {kind.__name__}")

    def class_elsewhere(self, name: str) -> type | None:
        """Undo `name_elsewhere`."""
        return None

    def referred_to(self, data: dict[str, Any], hint: Any) -> object:
        """Return what a table stands for if it is a reference, and otherwise `data` itself."""
        return data

    def _subclasses(self, bases: Collection[type]) -> dict[str, type]:
        named = with_subclasses(bases if self._and_subclasses else ()).items()
        return {
            name: kind
            for name, (kind, *others) in named
            if not others and (is_record(kind) or (self.exact and not is_standard(kind.__module__)))
        }


# Not an argument, because it would have to pass through pydantic and users' own validators.
_listing = ContextVar("listing", default=Listing({}))  # noqa: B039
current_listing = _listing.get


@contextmanager
def using(listing: Listing) -> Iterator[None]:
    """Read by this listing. Outside this, a file may name any record that derives from a base."""
    token = _listing.set(listing)
    try:
        yield
    finally:
        _listing.reset(token)


def with_subclasses(classes: Iterable[type]) -> dict[str, list[type]]:
    """Return these classes and all that derive from them, grouped by `__name__`."""
    given = list(dict.fromkeys(classes))
    taken = {(kind.__module__, kind.__qualname__) for kind in given}
    derived: dict[tuple[str, str], type] = {}
    # The subclasses of `object` or `Exception` would let a file construct nearly anything.
    waiting = [kind for kind in given if not is_standard(kind.__module__)]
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
