"""Where a page gets Pyodide: its published distribution, or a folder that is bundled."""

import hashlib
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path

from packaging.utils import canonicalize_name
from pydantic import BaseModel, ValidationError

from mini_ecs.game._internal import CommandError
from mini_ecs.shipping._requirements import LIBRARY

PYODIDE_VERSION = "314.0.8"
# From that version's pyodide-lock.json: what the library needs, and what that needs in turn.
PUBLISHED_VERSIONS = {
    "annotated-types": "0.7.0",
    "numpy": "2.4.6",
    "pydantic": "2.12.5",
    "pydantic-core": "2.41.5",
    "pygame-ce": "2.5.7",
    "typing-extensions": "4.15.0",
    "typing-inspection": "0.4.2",
}

_LOCK_FILE = "pyodide-lock.json"
_MODULES = ("pyodide.mjs", "pyodide.asm.mjs")  # imported, so the progress bar cannot count them
_FETCHED = ("pyodide.asm.wasm", "python_stdlib.zip")
_REMEDY = f"Pass the unpacked folder of Pyodide {PYODIDE_VERSION}'s full distribution."

_PUBLISHED_URL = f"https://cdn.jsdelivr.net/pyodide/v{PYODIDE_VERSION}/full/"
_PUBLISHED_BYTES = 20_000_000  # roughly; it only scales the progress bar


class _Package(BaseModel):
    name: str
    version: str
    file_name: str
    sha256: str
    depends: list[str]


class _Info(BaseModel):
    python: str


class _Lock(BaseModel):
    info: _Info
    packages: dict[str, _Package]


@dataclass(frozen=True, slots=True)
class Download:
    """What a page downloads of a runtime.

    Attributes:
        url: Its folder, which may be relative to the page.
        files: What to put beside the page, by path.
        size: The bytes that the progress bar will count.
    """

    url: str
    files: Mapping[str, bytes]
    size: int


class PublishedRuntime:
    """The pinned distribution, which the player's browser fetches. A build does not."""

    python = "3.14.2"
    versions = PUBLISHED_VERSIONS

    def download(self, packages: Iterable[str]) -> Download:
        return Download(_PUBLISHED_URL, {}, _PUBLISHED_BYTES)


class LocalRuntime:
    """A Pyodide folder. Only the packages that a game needs are bundled from it."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        if not folder.is_dir():
            raise CommandError(f"--runtime {folder}: there is no such folder. {_REMEDY}")
        try:
            self._lock = _Lock.model_validate_json(self._read(_LOCK_FILE))
        except ValidationError as error:
            first = error.errors()[0]
            problem = ": ".join(filter(None, [".".join(map(str, first["loc"])), first["msg"]]))
            raise self._error(f"its {_LOCK_FILE} is damaged ({problem})") from None
        self._packages: dict[str, _Package] = {
            canonicalize_name(name): package for name, package in self._lock.packages.items()
        }
        self.python = self._lock.info.python
        self.versions = {name: package.version for name, package in self._packages.items()}
        for name in LIBRARY:
            if name in PUBLISHED_VERSIONS and name not in self.versions:
                raise self._error(f"it has no {name}")

    def download(self, packages: Iterable[str]) -> Download:
        files = {name: self._read(name) for name in (_LOCK_FILE, *_MODULES, *_FETCHED)}
        waiting = list(packages)
        while waiting:
            name = waiting.pop()
            package = self._packages.get(canonicalize_name(name))
            if package is None:
                raise self._error(f"it has no {name}")
            if package.file_name not in files:
                files[package.file_name] = self._read_package(package)
                waiting += package.depends
        size = sum(len(data) for name, data in files.items() if name not in _MODULES)
        return Download("pyodide/", {f"pyodide/{name}": data for name, data in files.items()}, size)

    def _read_package(self, package: _Package) -> bytes:
        if any(mark in package.file_name for mark in "/\\:\0"):
            raise self._error(f"its {package.name} is outside it, at {package.file_name!r}")
        data = self._read(package.file_name)
        if hashlib.sha256(data).hexdigest() != package.sha256:  # A browser would refuse it.
            raise self._error(f"its {package.file_name} does not match {_LOCK_FILE}")
        return data

    def _read(self, name: str) -> bytes:
        try:
            return (self._folder / name).read_bytes()
        except OSError as error:
            raise self._error(f"its {name} cannot be read ({error.strerror})") from None

    def _error(self, problem: str) -> CommandError:
        return CommandError(f"--runtime {self._folder}: {problem}. {_REMEDY}")


Runtime = PublishedRuntime | LocalRuntime
