"""Writes a game's page, as a folder and as a zip with `index.html` at its top."""

import hashlib
import html
import io
import json
import shutil
import tempfile
import zipfile
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from string import Template

from mini_ecs.data import FileError
from mini_ecs.game._internal import CommandError
from mini_ecs.shipping._game_files import WEB_PARTS
from mini_ecs.shipping._project import Project
from mini_ecs.shipping.web._dependencies import find_dependencies
from mini_ecs.shipping.web._runtime import LocalRuntime, PublishedRuntime, Runtime

_HERE = Path(__file__).parent
_LIBRARY = _HERE.parent.parent
_DRIVER = "_mini_ecs_driver"
# itch.io takes no larger file or page, and GitHub Pages no file over 100 MB.
_PART_BYTES, _FILE_BYTES, _PAGE_BYTES = 95_000_000, 199_000_000, 500_000_000


@dataclass(frozen=True, slots=True)
class WebBuild:
    """The two forms of a page: a folder to serve, and a zip to upload."""

    folder: Path
    archive: Path


def build_web(project: Project, output: Path, *, runtime: Path | None = None) -> WebBuild:
    """Write `NAME-VERSION-web` and its zip. Files that others put in that folder stay.

    Args:
        project: The game.
        output: The folder to write them in.
        runtime: A Pyodide folder to bundle. By default, the page loads the published one.

    Raises:
        CommandError: If the runtime is unusable, a dependency cannot run in a browser, or the game
            is too large.
        FileError: If the build cannot be written.
    """
    name = f"{project.name}-{project.version}-web"
    build = WebBuild(output / name, output / f"{name}.zip")
    site = _site(project, LocalRuntime(runtime) if runtime else PublishedRuntime())
    for file in () if any(build.folder.glob(WEB_PARTS)) else site:
        if (path := build.folder / file).exists():
            raise FileError(path, "", "no build wrote it, and it is in the way; move it")
    try:
        _write(build, site)
    except OSError as error:
        raise FileError(output, "", f"cannot write the build there: {error.strerror}") from error
    return build


def _site(project: Project, runtime: Runtime) -> dict[str, bytes]:
    """Return the page's files, by path."""
    dependencies = find_dependencies(project, runtime)
    packages = sorted(dependencies.packages)
    download = runtime.download(packages)
    sources = {**dependencies.files, **project.files, **_library_files()}
    # Named by their content, so that no cache can give a player an older game.
    parts = {
        f"game-{hashlib.sha256(part).hexdigest()[:12]}.zip": part
        for part in _parts(sources, _PAGE_BYTES - sum(map(len, download.files.values())))
    }
    settings = {
        "name": project.game.name,
        "game": project.entry_point,
        "driver": _DRIVER,
        "archives": list(parts),
        "runtime": download.url,
        "packages": packages,
        "bytes": download.size + sum(map(len, parts.values())),
    }
    site = {path.name: path.read_bytes() for path in (_HERE / "page").iterdir() if path.is_file()}
    icon = "data:,"  # or the browser asks for a favicon.ico
    if project.game.icon:
        icon = f"icon{project.game.icon.suffix.lower()}"
        site[icon] = project.game.icon.read_bytes()
    page = Template(site["index.html"].decode()).substitute(
        title=html.escape(project.title),
        summary=html.escape(project.game.summary),
        icon=html.escape(icon),
        settings=json.dumps(settings).replace("<", r"\u003c"),
    )
    return {**site, "index.html": page.encode(), **parts, **download.files}


def _parts(sources: Mapping[str, Path], room: int) -> Iterator[bytes]:
    """Zip files into as few archives as hosts accept."""
    sizes = {name: sources[name].stat().st_size for name in sorted(sources)}
    largest, total = max(sizes, key=sizes.__getitem__), sum(sizes.values())
    if sizes[largest] > _FILE_BYTES or total > room:
        raise CommandError(
            f"the game has {total / 1e6:.0f} MB, of which {largest} is {sizes[largest] / 1e6:.0f}. "
            "itch.io takes 500 MB in all, and under 200 MB in a file. Make it smaller."
        )
    part: dict[str, bytes] = {}
    filled = 0
    for name, size in sizes.items():
        if part and filled + size > _PART_BYTES:
            yield _zip(part)
            part, filled = {}, 0
        part[name] = sources[name].read_bytes()
        filled += size
    yield _zip(part)


def _library_files() -> dict[str, Path]:
    files = {
        f"mini_ecs/{path.relative_to(_LIBRARY).as_posix()}": path
        for path in _LIBRARY.rglob("*.py")
        if not path.is_relative_to(_HERE.parent)
    }
    return files | {f"{_DRIVER}.py": _HERE / "_driver.py"}


def _zip(files: Mapping[str, bytes]) -> bytes:
    """Zip files in order and without their dates, so that the same game gives the same bytes."""
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name in sorted(files):
            entry = zipfile.ZipInfo(name)
            entry.create_system, entry.external_attr = 3, 0o100644 << 16  # Unix: a readable file
            archive.writestr(entry, files[name], zipfile.ZIP_DEFLATED)
    return buffer.getvalue()


def _write(build: WebBuild, site: Mapping[str, bytes]) -> None:
    """Write both under other names first, so that a full disk leaves the last build whole."""
    build.folder.parent.mkdir(parents=True, exist_ok=True)
    earlier = {path.name for path in build.folder.glob(WEB_PARTS)}
    with suppress(OSError, zipfile.BadZipFile), zipfile.ZipFile(build.archive) as zipped:
        earlier.update(zipped.namelist())
    with tempfile.TemporaryDirectory(prefix=".web-", dir=build.folder.parent) as temporary:
        files = {build.folder / name: data for name, data in site.items()}
        drafts: dict[Path, Path] = {}
        for path, data in (files | {build.archive: _zip(site)}).items():
            drafts[path] = Path(temporary, str(len(drafts)))
            drafts[path].write_bytes(data)
        for path, draft in drafts.items():
            path.parent.mkdir(parents=True, exist_ok=True)
            shutil.move(draft, path)
    for path in list(build.folder.rglob("*")):
        if path.relative_to(build.folder).as_posix() in earlier - site.keys() and path.is_file():
            path.unlink()
