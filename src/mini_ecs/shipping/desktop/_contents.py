"""Choosing which modules a build holds, and which it leaves out.

PyInstaller follows every import, optional ones too, so by itself it takes whatever happens to be
installed. What the game needs is read from its source and never from a run, since a run does not
reach every menu.
"""

import sys
from collections.abc import Sequence
from dataclasses import dataclass
from importlib import metadata
from importlib.util import find_spec

from packaging.utils import canonicalize_name

from mini_ecs.game._internal import CommandError
from mini_ecs.shipping._project import Project
from mini_ecs.shipping._requirements import LIBRARY, follow
from mini_ecs.shipping._source import read_usage

# Strings that can be taken for modules' names, and whose import does something.
_NEVER_IMPORTED = {"antigravity", "this", "idlelib", "turtledemo", "test", "__main__", "__hello__"}


@dataclass(frozen=True, kw_only=True)
class Contents:
    """What a build holds besides the game's files and what the library imports.

    Attributes:
        modules: The game's own modules.
        imports: What the game imports from elsewhere. Some are a module's members.
        included: The modules that were asked for, which go in with all their submodules.
        packages: The top-level modules of its other dependencies, whose data files go in too.
        distributions: The installed distributions whose metadata, with their licences, goes in.
        excluded: The modules that are left out.
    """

    modules: list[str]
    imports: list[str]
    included: list[str]
    packages: list[str]
    distributions: list[str]
    excluded: list[str]


def choose_contents(project: Project, include: Sequence[str] = ()) -> Contents:
    """Decide what a build of the project holds. `include` names modules to keep in any case."""
    usage = read_usage(project.files.values())
    for name in include:
        if not _exists(name):
            raise CommandError(f"cannot include {name!r}: no such module is installed")
        usage.imports.add(name)
    own = {name.partition("/")[0].removesuffix(".py") for name in project.files}
    own.update(project.withheld)
    owners = {
        top: {canonicalize_name(name) for name in names if name}
        for top, names in sorted(metadata.packages_distributions().items())
        if top.isidentifier() and top not in own and top not in sys.stdlib_module_names
    }
    outside = [top for top in usage.packages if top not in own | _NEVER_IMPORTED and _exists(top)]
    imported = [name for top in outside for name in sorted(owners.get(top, ()))]
    library = _with_requirements(LIBRARY)
    needed = library | _with_requirements([*project.settings.dependencies, *imported])
    known = {top for top, names in owners.items() if names & library}
    known |= {"mini_ecs", *sys.stdlib_module_names}
    others = {top for top, names in owners.items() if names & needed}.union(outside) - known
    modules = [name for name in project.files if name.endswith(".py") and name.count(".") == 1]
    return Contents(
        modules=[name[:-3].removesuffix("/__init__").replace("/", ".") for name in modules],
        imports=sorted(
            name
            for name in usage.imports | usage.members
            if name.partition(".")[0] in outside and not name.endswith(("*", "__main__"))
        ),
        included=[name for name in include if name.partition(".")[0] not in own],
        packages=sorted(others),
        distributions=sorted(needed),
        excluded=["mini_ecs.shipping", *project.withheld, *sorted(owners.keys() - known - others)],
    )


def _with_requirements(requirements: Sequence[str]) -> set[str]:
    """One that is not installed may be optional. If it is not, a trial run shows that."""
    return {name for name, _, installed in follow(requirements, {}) if installed}


def _exists(module: str) -> bool:
    try:
        return find_spec(module) is not None
    except (ImportError, ValueError):
        return False
