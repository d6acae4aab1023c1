"""The steps from a project to a zip."""

import platform
import sys
import sysconfig
import tempfile
from collections.abc import Sequence
from pathlib import Path

from mini_ecs.game._internal import CommandError, say
from mini_ecs.shipping._project import Project
from mini_ecs.shipping._trial import TrialError, run, stage, try_source
from mini_ecs.shipping.desktop._archive import write_zip
from mini_ecs.shipping.desktop._contents import Contents, choose_contents
from mini_ecs.shipping.desktop._freeze import freeze, require_pyinstaller
from mini_ecs.shipping.desktop._linux import drop_system_libraries, strip_python

_SYSTEMS = {"win32": "windows", "darwin": "macos"}
_PROCESSORS = {"amd64": "x86_64", "win32": "x86", "aarch64": "arm64"}


def build_desktop(project: Project, output: Path, *, include: Sequence[str] = ()) -> Path:
    """Write `NAME-VERSION-PLATFORM.zip` in a folder, saying how it goes, and return its path.

    An earlier zip of that name is replaced only once the new one has passed its checks.

    Args:
        project: The game's project.
        output: The folder, which is made if need be.
        include: Modules to keep, though the game's code does not name them.

    Raises:
        CommandError: If a tool is missing, or the game does not run before or after it is built.
    """
    require_pyinstaller(project)
    contents = choose_contents(project, include)
    archive = output / f"{project.name}-{project.version}-{platform_name()}.zip"
    try:
        output.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(prefix="mini_ecs-", ignore_cleanup_errors=True) as work:
            folder = _make_program(project, contents, Path(work))
            top = folder.name if folder.suffix == ".app" else archive.stem
            unpacked = write_zip(folder, top, archive)
    except OSError as error:
        where = error.filename or archive
        raise CommandError(f"{where}: cannot write the build: {error.strerror}") from error
    say(f"{archive.stat().st_size / 1e6:.0f} MB zipped, {unpacked / 1e6:.0f} MB unpacked")
    return archive


def platform_name() -> str:
    """Return the system and processor that this Python builds for, such as `linux-x86_64`."""
    # On Windows, `machine` is the computer's, which may be emulating Python's.
    machine = sysconfig.get_platform() if sys.platform == "win32" else platform.machine()
    processor = machine.lower().removeprefix("win-")
    return f"{_SYSTEMS.get(sys.platform, sys.platform)}-{_PROCESSORS.get(processor, processor)}"


def _make_program(project: Project, contents: Contents, work: Path) -> Path:
    """Return the folder of a program that has been seen to run."""
    imports = try_source(project, contents.imports)
    say("running PyInstaller, which takes a minute or so")
    folder, program = freeze(project, contents, stage(project, work / "game"), work)
    originals: dict[Path, Path] = {}
    if sys.platform == "linux":
        drop_system_libraries(folder)
        originals = strip_python(folder, work / "unstripped")
    say("running the result headless")
    while True:
        try:
            if failures := run([str(program)], project, imports):
                output = "".join(f"import {name}: {error}\n" for name, error in failures.items())
                raise TrialError(f"cannot import {', '.join(failures)}", output)
            return folder
        except TrialError as error:
            if not originals:
                print(error.output, end="", file=sys.stderr)
                raise CommandError(
                    f"the built game {error}, so no new zip was written. "
                    "If a module is missing, add it with --include MODULE."
                ) from None
        while originals:  # Some builds of Python do not survive `strip`.
            file, original = originals.popitem()
            original.replace(file)
