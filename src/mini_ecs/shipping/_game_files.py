"""The files of a game that go into a build, laid out as an installed game has them."""

import os
from collections.abc import Callable, Iterator, Mapping, Sequence
from fnmatch import fnmatch
from importlib.util import find_spec
from pathlib import Path

from mini_ecs.data import FileError
from mini_ecs.game._internal import CommandError
from mini_ecs.shipping._source import read_usage

_NEVER = (".*", "__pycache__", "*.pyc", "*~", "Thumbs.db")
# What lies beside a one-file game without being part of it.
_WORKING_FILES = (
    *("build", "dist", "node_modules", "*.egg-info", "*.spec", "pyproject.toml", "*.lock"),
    *("tests", "test", "test_*.py", "*_test.py", "conftest.py", "setup.py"),
)
# What follows a game's name in those of its builds, and what such a folder holds.
_ZIPS = ("-*-web.zip", "-*-linux-*.zip", "-*-macos-*.zip", "-*-windows-*.zip")
_BUILD_FOLDERS = {
    "-*-web": "game-*.zip",
    "-*-linux-*": "_internal",
    "-*-windows-*": "_internal",
    ".app": "Contents",
}


def game_files(
    source: Path,
    *,
    build_name: str,
    siblings: list[Path],
    extra: Mapping[str, Path],
    output: Path | None,
    include: Sequence[str],
) -> dict[str, Path]:
    """Return a game's files, each under its path from a folder on `sys.path`.

    Args:
        source: The game's top-level package or module.
        build_name: How the names of its builds begin. Earlier ones are left out, wherever they are.
        siblings: The project's folders of packages. Those that the game imports are included.
            It is empty for an installed game.
        extra: Files and folders that the project's wheel takes from elsewhere, by their new path.
        output: The folder that the build is written to. It is left out, unless it is the game's.
        include: Modules to treat as imported.
    """
    output = None if output == source.resolve() else output

    def left_out(path: Path) -> bool:
        return Path(os.path.realpath(path)) == output or _is_build(path, build_name)

    if source.is_dir() or not siblings:
        files = dict(_walk(source, source.name, left_out))
    else:
        files = dict(_beside_script(source, left_out))
    seen = {"mini_ecs"}
    asked_for = {name.partition(".")[0] for name in include}
    while new := sorted({*read_usage(files.values()).packages, *asked_for} - seen):
        seen.update(new)
        for found in filter(None, (find_source(name, siblings) for name in new)):
            files.update(_walk(found, found.name, left_out))
    tops = {name.partition("/")[0] for name in files}
    for name, path in extra.items():
        top = name.partition("/")[0]
        if top in tops or not find_source(top, siblings):  # not another game's
            files.update(_walk(path, name, left_out))
    return dict(sorted(files.items()))


def _is_build(path: Path, name: str) -> bool:
    """Whether this is the zip or the folder of a build of the game."""
    return _matches(path, tuple(name + ending for ending in _ZIPS)) or any(
        _matches(path, (name + ending,)) and any(path.glob(content))
        for ending, content in _BUILD_FOLDERS.items()
    )


def find_source(name: str, folders: list[Path]) -> Path | None:
    """Return the package or module of a top-level name in the first folder that has it."""
    for folder in folders:
        if (folder / name / "__init__.py").is_file():
            return folder / name
        if (folder / f"{name}.py").is_file():
            return folder / f"{name}.py"
    # Python takes a folder with no __init__.py for a package only if nothing else has its name.
    bare = next((folder / name for folder in folders if any((folder / name).glob("*.py"))), None)
    spec = find_spec(name) if bare and name.isidentifier() else None
    return None if spec and spec.origin else bare


def _beside_script(script: Path, left_out: Callable[[Path], bool]) -> Iterator[tuple[str, Path]]:
    folder = script.parent
    if folder in (Path.home(), *(Path.home() / each for each in ("Desktop", "Downloads"))):
        raise CommandError(
            f"{script}: a one-file game ships with everything beside it, which here is all of "
            f"{folder}. Move the game to a folder of its own."
        )
    for path in sorted(folder.iterdir()):
        if path == script or not _matches(path, (*_NEVER, *_WORKING_FILES)):
            yield from _walk(path, path.name, left_out)


def _walk(
    path: Path, name: str, left_out: Callable[[Path], bool], parents: tuple[Path, ...] = ()
) -> Iterator[tuple[str, Path]]:
    """Yield the files at or under a path. Links are followed, as a player lacks their targets."""
    real = Path(os.path.realpath(path))
    if not os.path.exists(path):
        problem = "it links to nothing" if path.is_symlink() else "no such file"
        raise FileError(path, "", f"{problem}, so it cannot go into the build; mend or remove it")
    if left_out(path):
        return
    if path.is_file():
        yield name, path
    elif path.is_dir() and real not in parents and not _is_environment(path):
        for child in sorted(path.iterdir()):
            if not _matches(child, _NEVER):
                yield from _walk(child, f"{name}/{child.name}", left_out, (*parents, real))


def _is_environment(folder: Path) -> bool:
    return (folder / "pyvenv.cfg").exists() or (folder / "conda-meta").exists()


def _matches(path: Path, patterns: tuple[str, ...]) -> bool:
    return any(fnmatch(path.name, pattern) for pattern in patterns)
