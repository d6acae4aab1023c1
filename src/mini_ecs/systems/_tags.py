"""Tags: the classes that name registries, and whose fields are their static data."""

from typing import TYPE_CHECKING, TypeVar

from mini_ecs._annotations import signature
from mini_ecs.state import Handle


class SystemsType(Handle):
    """Base of a tag: a class that names one registry.

    A tag's fields are the static data of its systems, which read them from `ctx.static`.

    Example:
        >>> from dataclasses import dataclass
        >>> from mini_ecs import Context, Fixed, Loop, Phase, Systems, World
        >>> @dataclass
        ... class Physics(Fixed):
        ...     gravity: float
        >>> def fall(ctx: Context[Physics]) -> None:
        ...     print(ctx.static.gravity)
        >>> loop = Loop(World(), [Phase(Physics(gravity=900), hz=60)])
        >>> _ = Systems[Physics].add_update(fall)
        >>> with loop:
        ...     loop.step()
        900
    """


class Base(SystemsType):
    """The tag of systems that run once a frame, such as animation and the camera."""


class Fixed(SystemsType):
    """The tag of systems that run at a fixed rate: the simulation."""


class Late(SystemsType):
    """The tag of systems that run last in a frame: drawing."""


class ReadOnly(SystemsType):
    """A second base for a tag whose systems only show the game: `class Show(Late, ReadOnly)`.

    To a type checker, their `ctx.world` cannot spawn or despawn, and can add and remove only
    `Visual` components. At run time it is the same world.
    """


Tag = TypeVar("Tag", bound=SystemsType)
Tag_contra = TypeVar("Tag_contra", bound=SystemsType, contravariant=True)
if TYPE_CHECKING:  # The default makes a bare `Context` mean "any tag". It is slow to import.
    import typing_extensions

    Tag_co = typing_extensions.TypeVar(
        "Tag_co", bound=SystemsType, covariant=True, default=SystemsType
    )
else:
    Tag_co = TypeVar("Tag_co", bound=SystemsType, covariant=True)


def require_tag(operation: str, tag: object) -> None:
    """Raise `TypeError` unless `tag` is a tag class."""
    if isinstance(tag, SystemsType):
        name = type(tag).__name__
        raise TypeError(f"{operation}: an instance of {name} is not a tag. Pass the class, {name}.")
    if not (isinstance(tag, type) and issubclass(tag, SystemsType)) or tag is SystemsType:
        raise TypeError(
            f"{operation}: {tag!r} is not a tag. Use Base, Fixed, Late or a subclass of "
            "SystemsType of your own."
        )


def require_static(operation: str, tag: type[SystemsType], static: object) -> None:
    """Raise `TypeError` unless `static` is None or an instance of `tag`."""
    if static is not None and not isinstance(static, tag):
        raise TypeError(
            f"{operation}: the static data must be an instance of {tag.__name__}, not {static!r}. "
            f"Pass {tag.__name__}(...)."
        )


def required_fields(tag: type[SystemsType]) -> list[str]:
    """Return the arguments without which the tag cannot be instantiated."""
    if tag.__init__ is object.__init__:
        return []
    return [
        name
        for name, each in signature(tag).parameters.items()
        if each.default is each.empty and each.kind not in (each.VAR_POSITIONAL, each.VAR_KEYWORD)
    ]
