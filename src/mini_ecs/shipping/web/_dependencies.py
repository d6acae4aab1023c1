"""A game's other dependencies: bundled if they are pure Python, or else taken from the runtime."""

import json
import sys
from collections.abc import Iterable
from dataclasses import dataclass, field
from importlib.metadata import Distribution, packages_distributions
from pathlib import Path

from packaging.specifiers import InvalidSpecifier, SpecifierSet
from packaging.utils import canonicalize_name

from mini_ecs.game._internal import CommandError, say
from mini_ecs.shipping._listing import say_files
from mini_ecs.shipping._project import Project
from mini_ecs.shipping._requirements import LIBRARY, follow
from mini_ecs.shipping._rule import CODE, is_private
from mini_ecs.shipping._source import read_usage
from mini_ecs.shipping.web._runtime import PUBLISHED_VERSIONS, Runtime

_DESKTOP_ONLY = "If the game can do without it there, add \"; sys_platform != 'emscripten'\" to it."
_IN_RUNTIME = "in the runtime. Loosen the requirement, or pass another with --runtime"


@dataclass(slots=True)
class Dependencies:
    """What a page needs besides the game and the library.

    Attributes:
        packages: The names to load from the runtime.
        files: The files to bundle, by their paths on `sys.path`.
    """

    packages: set[str] = field(default_factory=set)
    files: dict[str, Path] = field(default_factory=dict)


def find_dependencies(project: Project, runtime: Runtime) -> Dependencies:
    """Return what a project declares or, if it declares nothing, what it imports.

    Raises:
        CommandError: If one of them is not installed, or cannot run in a browser.
    """
    _require_version("Python", project.settings.python, runtime.python, _IN_RUNTIME)
    imported, declared = _imported_distributions(project), project.settings.dependencies
    found, names = Dependencies(), set()
    wanted = [*LIBRARY, *(declared or imported.values())]
    for name, requirement, installed in follow(wanted, _markers(runtime), _is_bundled):
        names.add(name)
        if installed and _is_bundled(installed):
            remedy = "installed. Install one that fits"
            _require_version(name, str(requirement.specifier), installed.version, remedy)
            found.files |= _files(name, installed)
        elif name in runtime.versions:
            _require_version(name, str(requirement.specifier), runtime.versions[name], _IN_RUNTIME)
            found.packages.add(name)
        elif installed:
            raise CommandError(
                f"{name} has compiled code, so this copy cannot run in a browser. If Pyodide has a "
                f"build of it, pass a distribution that holds it with --runtime. {_DESKTOP_ONLY}"
            )
        else:
            raise CommandError(f"the game needs {name}, which is not installed. Install it.")
    private = [name for name, path in found.files.items() if is_private(name, path)]
    say_files("left out of dependencies", private)
    found.files = {name: path for name, path in found.files.items() if name not in private}
    for module, name in imported.items():
        if name not in names and not any(name in canonicalize_name(each) for each in declared):
            say(
                f"warning: the game imports {module}, which the page will lack. "
                f"If it is needed there, add {name} to the dependencies in pyproject.toml."
            )
    return found


def _imported_distributions(project: Project) -> dict[str, str]:
    """Return the installed distribution behind each module that the game takes from elsewhere."""
    known = {*sys.stdlib_module_names, *_top_names(project.files), "mini_ecs", "pygame", "numpy"}
    modules = [name for name in read_usage(project.files.values()).packages if name not in known]
    installed = packages_distributions() if modules else {}
    return {name: canonicalize_name(installed[name][0]) for name in modules if name in installed}


def _top_names(files: Iterable[str]) -> set[str]:
    return {name.partition("/")[0].removesuffix(".py") for name in files}


def _markers(runtime: Runtime) -> dict[str, str]:
    return {
        "os_name": "posix",
        "sys_platform": "emscripten",
        "platform_system": "Emscripten",
        "platform_machine": "wasm32",
        "python_version": ".".join(runtime.python.split(".")[:2]),
        "python_full_version": runtime.python,
        "implementation_version": runtime.python,
    }


def _is_bundled(installed: Distribution) -> bool:
    """The runtime's pydantic needs the runtime's own helpers, so those never are."""
    return canonicalize_name(installed.name) not in PUBLISHED_VERSIONS and not any(
        file.suffix in CODE - {".py"} for file in installed.files or ()
    )


def _require_version(name: str, wanted: str, version: str, remedy: str) -> None:
    try:
        if not SpecifierSet(wanted).contains(version, prereleases=True):
            raise CommandError(f"the game needs {name}{wanted}, but {version} is {remedy}.")
    except InvalidSpecifier:
        raise CommandError(f"the requirement {name}{wanted} cannot be read; mend it") from None


def _files(name: str, installed: Distribution) -> dict[str, Path]:
    files = {
        file.as_posix(): Path(str(file.locate()))
        for file in installed.files or ()
        if file.parts[0] != ".." and file.suffix != ".pyc"  # ".." leads to its scripts
    }
    origin = json.loads(installed.read_text("direct_url.json") or "{}")
    if origin.get("dir_info", {}).get("editable") or not files:
        raise CommandError(
            f"{name} is installed without a list of its files, as with 'pip install -e', so it "
            "cannot be bundled. Install it without -e."
        )
    return files
