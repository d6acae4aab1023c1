"""Running PyInstaller."""

import json
import shutil
import subprocess
import sys
from dataclasses import asdict
from importlib.util import find_spec
from pathlib import Path

from mini_ecs.game._internal import CommandError
from mini_ecs.shipping._listing import say_files
from mini_ecs.shipping._project import Project
from mini_ecs.shipping.desktop._contents import Contents

_HERE = Path(__file__).parent
_ICON_SIDE = 256  # the largest that Windows shows


def require_pyinstaller(project: Project) -> None:
    """Raise `CommandError`, saying what to install, if the build's tools are missing."""
    tools = {"PyInstaller": "pyinstaller"} | ({"PIL": "pillow"} if _embedded_icon(project) else {})
    if missing := " ".join(name for module, name in tools.items() if find_spec(module) is None):
        raise CommandError(
            f"building a download needs the 'build' extra of mini-ecs. Run: pip install {missing}"
        )


def options(project: Project, contents: Contents, script: Path, work: Path) -> dict[str, object]:
    """Return what `game.spec` reads, for a build in `work`."""
    tops = dict.fromkeys(script.parent / name.partition("/")[0] for name in project.files)
    icon = _embedded_icon(project)
    return asdict(contents) | {
        "name": project.name,
        "script": str(script),
        "paths": [str(_HERE.parents[2])],  # PyInstaller cannot follow some editable installs.
        # The source goes in too, so that a traceback shows its lines and `__file__` is a real file.
        "data": [(str(top), top.name if top.is_dir() else ".") for top in tops],
        "windowed": _is_windowed(),
        "icon": icon and str(_square_icon(icon, work / "icon.png")),
    }


def freeze(project: Project, contents: Contents, script: Path, work: Path) -> tuple[Path, Path]:
    """Run PyInstaller, and return the folder that it made and the program in it."""
    (work / "options.json").write_text(json.dumps(options(project, contents, script, work)))
    shutil.copy(_HERE / "game.spec", work)
    done = subprocess.run(
        [sys.executable, "-m", "PyInstaller", "--log-level=WARN", "game.spec"],
        cwd=work,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
    )
    if done.returncode != 0:
        print(done.stdout.decode(errors="replace"), end="", file=sys.stderr)
        raise CommandError("PyInstaller failed, so no zip was written. Its messages are above.")
    say_files("left out of dependencies", json.loads((work / "private.json").read_bytes()))
    if sys.platform == "darwin":
        folder = work / "dist" / f"{project.name}.app"
        return folder, folder / "Contents" / "MacOS" / project.name
    folder = work / "dist" / project.name
    return folder, folder / (project.name + (".exe" if sys.platform == "win32" else ""))


def _is_windowed() -> bool:
    return sys.platform in ("win32", "darwin")


def _embedded_icon(project: Project) -> Path | None:
    return project.game.icon if _is_windowed() else None  # A Linux program has no icon of its own.


def _square_icon(source: Path, target: Path) -> Path:
    """Write the icon at full size, as Pillow would leave out the sizes larger than the picture."""
    import pygame

    from mini_ecs.pygame import Assets

    picture = Assets(source.parent, "").image(source.name)
    side = max(picture.get_size())
    square = pygame.Surface((side, side), pygame.SRCALPHA)
    square.blit(picture, picture.get_rect(center=square.get_rect().center))
    scale = pygame.transform.scale if side < _ICON_SIDE else pygame.transform.smoothscale
    pygame.image.save(scale(square, (_ICON_SIDE, _ICON_SIDE)), target)
    return target
