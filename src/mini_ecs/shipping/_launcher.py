"""The main script of a built game. The build copies this file and adds a call to `launch`."""

import json
import os
import sys
import traceback
from contextlib import redirect_stderr, redirect_stdout
from importlib import import_module
from pathlib import Path

CHECK_VARIABLE = "MINI_ECS_BUILD_CHECK"
"""Names a folder while the build is tested: it holds `imports.json`, and gets the results."""


def launch(entry_point: str) -> int:
    """Play the game at `module:attribute`, and return the exit status."""
    if folder := os.environ.pop(CHECK_VARIABLE, None):
        return _check(entry_point, Path(folder))
    # With no console these are None. `print` allows for that, but `sys.stdout.write` does not.
    for name in ("stdout", "stderr"):
        if getattr(sys, name) is None:
            setattr(sys, name, open(os.devnull, "w", encoding="utf-8"))  # noqa: SIM115
    return _play(entry_point)


def _play(entry_point: str) -> int:
    os.environ.setdefault("PYGAME_HIDE_SUPPORT_PROMPT", "1")
    from mini_ecs.game import run_game  # Here, so that a check reports it if this fails.

    module, _, attribute = entry_point.partition(":")
    return run_game(getattr(import_module(module), attribute))


def _check(entry_point: str, folder: Path) -> int:
    """Play, and then try the imports. Nothing is raised, as on Windows that opens a dialog."""
    with (
        open(folder / "output.txt", "w", encoding="utf-8") as output,
        redirect_stdout(output),
        redirect_stderr(output),
    ):
        try:
            status = _play(entry_point)
        except Exception:
            traceback.print_exc()
            return 1
        failures = {}
        for name in json.loads((folder / "imports.json").read_bytes()):
            try:
                import_module(name)
            except Exception as error:
                failures[name] = str(error)
    (folder / "failures.json").write_text(json.dumps(failures), encoding="utf-8")
    return status
