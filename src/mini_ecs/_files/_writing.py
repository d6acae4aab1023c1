"""Writing files so that a crash or a full disk never costs the old one."""

import contextlib
import json
import math
import os
import secrets
import shutil
import stat
import sys
import time
from collections.abc import Callable, Iterator, Mapping
from itertools import count
from pathlib import Path
from typing import Any

from mini_ecs._file_errors import FileError
from mini_ecs._files._parsing import FLOAT
from mini_ecs._paths import StrPath, locate

# Seconds to wait before each further try at a rename that Windows has refused.
_RENAME_WAITS = (0.01, 0.02, 0.05, 0.1, 0.2, 0.4)

# A write takes far less than this, so an older lock is that of a process that was killed.
_LOCK_SECONDS = 2

_WRITABLE = stat.S_IWUSR | stat.S_IWGRP | stat.S_IWOTH

_encode = json.JSONEncoder(allow_nan=False, check_circular=False).encode


def write_atomically(path: Path, text: str) -> None:
    """Replace a file with `text` in one step, making its folder if need be."""
    draft = None
    try:
        target = Path(os.path.realpath(path))  # through a link, not over it
        if target.exists() and not target.is_file():
            raise FileError(path, "", "cannot be written, as it is a folder or device; name a file")
        # A rename asks only whether the folder may be written.
        if target.exists() and not (
            target.stat().st_mode & _WRITABLE and os.access(target, os.W_OK)
        ):
            raise FileError(path, "", "cannot be written, as it is read-only; allow writing to it")
        target.parent.mkdir(parents=True, exist_ok=True)
        draft = target.with_name(f".{target.name[:50]}.{secrets.token_hex(4)}.tmp")
        with draft.open("x", encoding="utf-8", newline="\n") as file:
            file.write(text)
            file.flush()
            os.fsync(file.fileno())  # or a power cut could leave the new name on an empty file
        if target.exists():
            shutil.copymode(target, draft)
        _rename(draft, target)
    except (OSError, ValueError) as error:
        reason = getattr(error, "strerror", None) or error
        fix = "check the path, its permissions and the free space"
        raise FileError(path, "", f"cannot be written ({reason}); {fix}") from error
    finally:
        if draft is not None:
            with contextlib.suppress(OSError, ValueError):
                draft.unlink()


def _rename(source: Path, target: Path) -> None:
    # On Windows, a virus scanner or an indexer may hold a new file open for a moment.
    for seconds in _RENAME_WAITS if sys.platform == "win32" else ():
        try:
            return os.replace(source, target)
        except PermissionError:
            time.sleep(seconds)
    return os.replace(source, target)


@contextlib.contextmanager
def locked(path: Path) -> Iterator[None]:
    """Within the block, no other process is in such a block for this file."""
    lock = path.with_name(f".{path.name[:50]}.lock")  # a folder, as every system has those
    with contextlib.suppress(OSError, ValueError):  # The write itself will say what is wrong.
        path.parent.mkdir(parents=True, exist_ok=True)
        while True:
            with contextlib.suppress(FileExistsError):
                lock.mkdir()
                break
            with contextlib.suppress(FileNotFoundError):
                if abs(time.time() - lock.stat().st_mtime) > _LOCK_SECONDS:
                    lock.rmdir()
            time.sleep(0.001)
    try:
        yield
    finally:
        with contextlib.suppress(OSError, ValueError):
            lock.rmdir()


def spell_floats(data: Any) -> Any:
    """Return plain data with each infinity and NaN spelt out, since JSON has neither."""
    if isinstance(data, float) and not math.isfinite(data):
        return {FLOAT: str(data)}
    if isinstance(data, Mapping):
        return {key: spell_floats(value) for key, value in data.items()}
    return [spell_floats(item) for item in data] if isinstance(data, list | tuple) else data


def json_text(value: object, depth: int, deeper: Mapping[str, int] | None = None) -> str:
    """Return strict JSON, with one item a line for the outer `depth` levels, so that it diffs.

    `deeper` gives some keys of the outermost table another number of such levels inside them.
    """
    return _indented(value, depth, "", deeper) + "\n"


def _indented(
    value: object, depth: int, margin: str, deeper: Mapping[str, int] | None = None
) -> str:
    if depth == 0 or not value or not isinstance(value, Mapping | list | tuple):
        try:
            return _encode(value)
        except (ValueError, TypeError):
            return _encode(spell_floats(value))
    inner = margin + " "
    if not isinstance(value, Mapping):
        lines = [inner + _indented(item, depth - 1, inner) for item in value]
        return "[\n" + ",\n".join(lines) + f"\n{margin}]"
    lines = [
        f"{inner}{json.dumps(key)}: {_indented(item, (deeper or {}).get(key, depth - 1), inner)}"
        for key, item in value.items()
    ]
    return "{\n" + ",\n".join(lines) + f"\n{margin}}}"


def set_aside(path: StrPath) -> Path:
    """Rename a file that failed to load, so that the next save does not overwrite it.

    Returns:
        Its new path, which ends in `.damaged-1`, or in the first number that is free.

    Raises:
        FileError: It is not there, or cannot be renamed.
    """
    source = locate(path)
    target = free_name(source, "damaged")
    try:
        _rename(source, target)
    except OSError as error:
        raise FileError(path, "", f"cannot be set aside ({error.strerror}); move it") from error
    return target


def free_name(path: Path, label: str) -> Path:
    """Return the first of `NAME.label-1`, `NAME.label-2` and so on that no file has."""
    names = (path.with_name(f"{path.name}.{label}-{number}") for number in count(1))
    return next(name for name in names if not os.path.lexists(name))


def _print_problem(problem: str) -> None:
    print(problem, file=sys.stderr)


@contextlib.contextmanager
def recovering(path: StrPath, report: Callable[[str], object] = _print_problem) -> Iterator[None]:
    """Load a player's file in this block, and go on without it if it is missing or damaged.

    A `FileError` ends the block. A damaged file is `set_aside`, so that no save overwrites it.

    Args:
        path: The file.
        report: Given one line that says what is wrong, and where the file is now. By default it is
            printed on standard error. A missing file is not reported.

    Example:
        >>> from pathlib import Path
        >>> from mini_ecs import World
        >>> from mini_ecs.data import SaveFormat, recovering
        >>> path = Path("slot.json")
        >>> _ = path.write_text("")
        >>> with recovering(path, print):
        ...     SaveFormat({}).load(World(), path)
        slot.json: the file is empty; ... It was kept as slot.json.damaged-1.
    """
    try:
        yield
    except FileError as error:
        if not os.path.lexists(locate(path)):
            return
        try:
            outcome = f"It was kept as {set_aside(path).name}."
        except FileError as refusal:
            outcome = f"It {refusal.problem}."
        report(f"{str(error).rstrip('.?')}. {outcome}")


def user_data_folder(game: str) -> Path:
    """Return where this system keeps a game's saves for this user. A first save makes the folder.

    `XDG_DATA_HOME` overrides the place on every system.
    """
    if not game.strip(". ") or any(mark in game for mark in '/\\:*?"<>|\0'):
        raise ValueError(f"user_data_folder: {game!r} cannot name a folder. Pass a plain name.")
    homes = {
        "win32": os.environ.get("APPDATA") or "~/AppData/Roaming",
        "darwin": "~/Library/Application Support",
    }
    chosen = os.environ.get("XDG_DATA_HOME", "")
    home = chosen if os.path.isabs(chosen) else homes.get(sys.platform, "~/.local/share")
    return Path(home).expanduser() / game
