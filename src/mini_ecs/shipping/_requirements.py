"""Following a game's requirements through what is installed."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator, Mapping
from importlib.metadata import Distribution, PackageNotFoundError, distribution

from packaging.requirements import InvalidRequirement, Requirement
from packaging.utils import canonicalize_name

from mini_ecs.game._internal import CommandError

LIBRARY = ("graphemeu", "numpy", "pydantic", "pygame-ce", "typing-extensions")
"""What the library needs while a game is played. Its other dependencies serve its tools."""


def follow(
    requirements: Iterable[str],
    platform: Mapping[str, str],
    descend: Callable[[Distribution], bool] = lambda installed: True,
) -> Iterator[tuple[str, Requirement, Distribution | None]]:
    """Yield each requirement that applies, with its normal name and what is installed of it.

    Args:
        requirements: Those to start from. mini-ecs is skipped, as its extras are tools.
        platform: The values of markers, where they differ from this Python's.
        descend: Whether to follow a distribution's own requirements.
    """
    waiting = deque((text, "") for text in requirements)
    followed: set[tuple[str, str]] = set()
    while waiting:
        text, extra = waiting.popleft()
        requirement = _parse(text)
        name, marker = canonicalize_name(requirement.name), requirement.marker
        if name == "mini-ecs" or (marker and not marker.evaluate({**platform, "extra": extra})):
            continue
        installed = _installed(name)
        yield name, requirement, installed
        for extra in ("", *sorted(requirement.extras)):
            if installed and (name, extra) not in followed and descend(installed):
                followed.add((name, extra))
                waiting += ((text, extra) for text in installed.requires or ())


def _parse(text: str) -> Requirement:
    try:
        return Requirement(text)
    except InvalidRequirement as error:
        problem = str(error).splitlines()[0]
        raise CommandError(f"the dependency {text!r} cannot be read: {problem}") from None


def _installed(name: str) -> Distribution | None:
    try:
        return distribution(name)
    except PackageNotFoundError:
        return None
