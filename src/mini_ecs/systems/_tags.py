"""Tags: the empty classes that name registries."""

from typing_extensions import TypeVar


class SystemsType:
    """Base of a tag: an empty class that names one registry."""


class Base(SystemsType):
    """The tag of systems that run once a frame, such as animation and the camera."""


class Fixed(SystemsType):
    """The tag of systems that run at a fixed rate: the simulation."""


class Late(SystemsType):
    """The tag of systems that run last in a frame: drawing."""


Tag = TypeVar("Tag", bound=SystemsType)
# The default makes a bare `Context` mean "any tag".
Tag_co = TypeVar("Tag_co", bound=SystemsType, covariant=True, default=SystemsType)
Tag_contra = TypeVar("Tag_contra", bound=SystemsType, contravariant=True)


def require_tag(operation: str, tag: object) -> None:
    """Raise `TypeError` unless `tag` is a tag class."""
    if not (isinstance(tag, type) and issubclass(tag, SystemsType)) or tag is SystemsType:
        raise TypeError(
            f"{operation}: {tag!r} is not a tag. Use Base, Fixed, Late or a subclass of "
            "SystemsType of your own."
        )
