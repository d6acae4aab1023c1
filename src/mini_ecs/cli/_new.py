"""`mini-ecs new`: write a small game to start from."""

import argparse
import json
import keyword
import os
import re
import shutil
import sys
from importlib.metadata import PackageNotFoundError, distribution
from importlib.util import find_spec
from pathlib import Path
from string import Template

from mini_ecs._files import write_atomically
from mini_ecs.game._internal import CommandError, is_installed

SUMMARY = "Write a small playable game to start from."
EPILOG = """\
example:
  mini-ecs new star_catcher

The folder must be new or empty. Its last part names the game and its package."""

_TEMPLATE = Path(__file__).parent / "template"
_PACKAGE = _TEMPLATE / "src" / "PACKAGE"
_LONGEST_NAME = 30
# Packages that the game will be installed beside, and folders that its tools give a meaning.
_TAKEN = {"esper", "mypy", "numpy", "pydantic", "pygame", "pygame_ce", "pytest", "ruff", "pip"}
_TAKEN |= {"hatchling", "typing_extensions", "src", "tests", "test", "conftest"}
_DEVICES = re.compile(r"con|prn|aux|nul|com\d|lpt\d")  # Windows allows no such folder


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Add the folder."""
    parser.add_argument("folder", type=Path, metavar="NAME", help="the folder to write it in")


def run(options: argparse.Namespace) -> None:
    """Write the game, and say how to run it."""
    folder: Path = options.folder
    # On Windows, the absolute path of a device's name such as nul has no last part.
    name = os.path.basename(os.path.abspath(folder)) or folder.name
    package = _package_name(name)
    if os.path.lexists(folder) and (not folder.is_dir() or any(folder.iterdir())):
        raise CommandError(f"{folder}: it exists and is not an empty folder; choose another")
    values = {
        "package": package,
        "project": package.replace("_", "-"),
        "title": package.replace("_", " ").title(),
        "requirement": json.dumps(_requirement(), ensure_ascii=False),
    }
    try:
        for source in sorted(_TEMPLATE.rglob("*.in")):
            name = source.relative_to(_TEMPLATE).with_suffix("").as_posix()
            name = name.replace("PACKAGE", package).replace("DOT", ".")
            text = Template(source.read_text(encoding="utf-8")).substitute(values)
            write_atomically(folder / name, text)
        for source in _PACKAGE.rglob("*.png"):
            target = folder / "src" / package / source.relative_to(_PACKAGE)
            target.parent.mkdir(exist_ok=True)
            shutil.copyfile(source, target)
    except BaseException:
        for written in list(folder.iterdir()) if folder.is_dir() else ():  # it was empty
            shutil.rmtree(written) if written.is_dir() else written.unlink()
        raise
    print(f"Wrote {folder}. Its README.md says how to play, test and change it.")


def _package_name(name: str) -> str:
    package = name.lower().replace("-", "_")
    if not re.fullmatch(r"[a-z]([a-z0-9_]*[a-z0-9])?", package) or len(package) > _LONGEST_NAME:
        raise CommandError(
            f"{name!r} cannot name a game. Use up to {_LONGEST_NAME} ASCII letters, digits, '_' "
            "and '-', starting with a letter, as in star_catcher."
        )
    reserved = keyword.iskeyword(package) or package in {*sys.stdlib_module_names, *_TAKEN}
    spec = None if reserved else find_spec(package)
    # A bare folder of that name, such as the one to be filled, has no origin and is no clash.
    if reserved or _DEVICES.fullmatch(package) or (spec and spec.origin):
        raise CommandError(f"{name!r} is taken, by Python or by a package. Choose another name.")
    if is_installed(package):
        raise CommandError(f"{name!r} is taken, by an installed game. Choose another name.")
    return package


def _requirement() -> str:
    """Name mini-ecs by where it was installed from: the bare name may be someone else's."""
    try:
        origin = json.loads(distribution("mini-ecs").read_text("direct_url.json") or "{}")
    except PackageNotFoundError:
        origin = {}
    if "url" not in origin:
        raise CommandError(
            "cannot tell where mini-ecs was installed from, so the game could not depend on it. "
            "Install it again from its folder, wheel or git URL: pip install PATH"
        )
    url = origin["url"]
    if vcs := origin.get("vcs_info"):
        url = f"{vcs['vcs']}+{url}@{vcs['commit_id']}"
    if "subdirectory" in origin:
        url += f"#subdirectory={origin['subdirectory']}"
    return f"mini-ecs @ {url}"
