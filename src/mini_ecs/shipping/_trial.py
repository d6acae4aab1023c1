"""Running a game headless, from the files that will ship or as built."""

import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Sequence
from pathlib import Path

from mini_ecs.game._internal import CommandError
from mini_ecs.shipping._launcher import CHECK_VARIABLE
from mini_ecs.shipping._project import Project
from mini_ecs.shipping._rule import MEDIA, Reason, is_key
from mini_ecs.shipping._source import read_usage

_FRAMES = 300
_TIMEOUT_SECONDS = 300


class TrialError(Exception):
    """The game did not run. The message says how it ended, and `output` is what it printed."""

    def __init__(self, problem: str, output: str = "") -> None:
        super().__init__(problem)
        self.output = output


def stage(project: Project, folder: Path) -> Path:
    """Copy the game's files into a new folder, and return a main script that is put with them."""
    folder.mkdir()
    for name, source in project.files.items():
        target = folder / name
        target.parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(source, target)
        target.chmod(0o755 if source.stat().st_mode & 0o100 else 0o644)
    script = folder / "_mini_ecs_main.py"
    launcher = Path(__file__).with_name("_launcher.py").read_text(encoding="utf-8")
    call = f'\n\nif __name__ == "__main__":\n    sys.exit(launch({project.entry_point!r}))\n'
    script.write_text(launcher + call, encoding="utf-8")
    return script


def try_source(project: Project, imports: Sequence[str] = (), *, inside: bool = False) -> list[str]:
    """Run a copy of the files that will ship, and return those of the imports that work.

    The copy is thrown away, so that nothing that the run writes can ship. With `inside`, the run
    starts in the copy's folder, as a web page does.

    Raises:
        CommandError: If the game fails, or its code names a file that it would lack.
    """
    with tempfile.TemporaryDirectory(prefix="mini_ecs-", ignore_cleanup_errors=True) as work:
        script = stage(project, Path(work, "game"))
        block = f"import sys; sys.modules.update(dict.fromkeys({project.withheld!r}))\n"
        script.write_bytes(block.encode() + script.read_bytes())
        command = [sys.executable, "-B", str(script)]
        try:
            failures = run(command, project, imports, script.parent if inside else None)
        except TrialError as error:
            print(error.output, end="", file=sys.stderr)
            advice = _advice(project, _named_in_output(project, error.output))
            raise CommandError(f"in a trial run, the game {error}. {advice}") from None
    if lacking := _named_in_code(project):
        raise CommandError(f"the game's code names a file. {_advice(project, lacking)}")
    return [name for name in imports if name not in failures]


def run(
    command: list[str], project: Project, imports: Sequence[str], start: Path | None = None
) -> dict[str, str]:
    """Play, by default from an empty folder. Return the error of each import that then fails."""
    flags = ["--headless", "--frames", str(_FRAMES), *(["--demo"] if project.game.demos else [])]
    with tempfile.TemporaryDirectory(prefix="mini_ecs-check-", ignore_cleanup_errors=True) as name:
        folder = Path(name)
        (folder / "imports.json").write_text(json.dumps(list(imports)), encoding="utf-8")
        try:
            done = subprocess.run(
                [*command, *flags],
                cwd=start or folder,
                env=os.environ | {CHECK_VARIABLE: name, "XDG_DATA_HOME": name},
                stdin=subprocess.DEVNULL,
                stdout=subprocess.PIPE,
                stderr=subprocess.STDOUT,
                timeout=_TIMEOUT_SECONDS,
            )
        except subprocess.TimeoutExpired:
            raise TrialError(f"had not ended after {_TIMEOUT_SECONDS} s") from None
        except OSError as error:
            raise TrialError(f"could not be started ({error.strerror})") from error
        printed, report = folder / "output.txt", folder / "failures.json"
        if done.returncode != 0 or not report.exists():
            output = (printed.read_bytes() if printed.exists() else b"") + done.stdout
            problem = f"ended early, with status {done.returncode}"
            raise TrialError(problem, output.decode(errors="replace"))
        failures: dict[str, str] = json.loads(report.read_bytes())
        return failures


def _named_in_output(project: Project, output: str) -> list[Path]:
    """Return the left-out files that an error names, or else those in a folder that it names."""

    def is_named(path: Path) -> bool:
        name = path.stem if path.suffix == ".py" else path.name
        return bool(
            re.search(rf"[/\\'\" .]{re.escape(name)}(['\":,]| halted|$)", output, re.MULTILINE)
        )

    kept = {parent for path in project.files.values() for parent in path.parents}
    return [path for path in project.left_out if is_named(path)] or [
        path for path in project.left_out if path.parent not in kept and is_named(path.parent)
    ]


def _named_in_code(project: Project) -> list[Path]:
    """Return the left-out assets that the code names, since a run does not reach every menu.

    Ignored data, such as a developer's settings, is taken to be optional.
    """
    usage = read_usage(project.files.values())
    # A whole name that a shipped file has is taken to mean that file.
    patterns = [
        pattern
        for pattern in usage.paths
        if re.search(r"\.\w+$", pattern)
        and ("*" in pattern or not any(path.match(pattern) for path in project.files.values()))
    ]
    modules = {part for name in usage.imports | usage.members for part in name.split(".")}

    def is_needed(path: Path, reason: Reason) -> bool:
        if path.suffix == ".py":
            return reason is Reason.KEY and path.stem in modules
        if reason is Reason.IGNORED and path.suffix.lower() in MEDIA:
            return any(path.match(pattern) for pattern in patterns if "*" not in pattern)
        return reason in (Reason.UNKNOWN, Reason.UNUSED) and any(map(path.match, patterns))

    return [path for path, reason in project.left_out.items() if is_needed(path, reason)]


def _advice(project: Project, lacking: list[Path]) -> str:
    if not lacking:
        return (
            "Its files must be in its package or beside its one file, and be found through Assets "
            "or __file__. To ship one that is left out above, add this line under "
            f"[tool.mini-ecs] in pyproject.toml: {_include_line(project, ['PATH'])}"
        )
    names = [project.relative(path) for path in lacking]
    for name, path in zip(names, lacking, strict=True):
        if (reason := project.left_out[path]) is Reason.NEVER or (path.is_file() and is_key(path)):
            reason = reason if reason is Reason.NEVER else Reason.KEY
            return f"{name} is {reason}, so it never ships. Make the game do without it."
    patterns = ["/" + re.sub(r"[][*?\\]", r"\\\g<0>", name) for name in names]
    return (
        f"The build lacks {', '.join(names)}. To ship it, put this line under [tool.mini-ecs] in "
        f"{project.folder / 'pyproject.toml'} (or to do without, put ! before its path): "
        + _include_line(project, patterns)
    )


def _include_line(project: Project, patterns: list[str]) -> str:
    return f"include = {json.dumps([*project.settings.include, *patterns], ensure_ascii=False)}"
