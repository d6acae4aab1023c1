"""A game's data folder, the player's own or a temporary one, and the crash replays in it."""

import atexit
import re
import shutil
import tempfile
import traceback
from contextlib import suppress
from functools import cache
from pathlib import Path

from mini_ecs.data import Recorder, user_data_folder

_CRASHES_KEPT = 5


def player_folder(game: str) -> Path:
    """Return the player's data folder for a game of any name."""
    return user_data_folder(re.sub(r'[/\\:*?"<>|\0]|^[. ]*$', "_", game))


def temporary_folder() -> Path:
    """Make an empty folder that goes when the process ends."""
    return Path(tempfile.mkdtemp(dir=_temporary_root()))


@cache
def _temporary_root() -> str:
    root = tempfile.mkdtemp(prefix="mini_ecs-")
    atexit.register(shutil.rmtree, root, ignore_errors=True)
    return root


def crash_folder(game: str) -> Path:
    """Return the folder for a game's crash replays."""
    return player_folder(game) / "crashes"


def save_crash(recorder: Recorder, game: str, error: BaseException) -> Path:
    """Write the newest crash's replay and traceback, and delete all but the last few."""
    folder = crash_folder(game)
    # Numbered and not dated, as a clock may be set back.
    matches = (re.fullmatch(r"crash-(\d+)", path.stem) for path in folder.glob("crash-*.json"))
    earlier = sorted(int(match[1]) for match in matches if match)
    path = folder / f"crash-{max(earlier, default=0) + 1}.json"
    recorder.save(path)
    with suppress(OSError):
        text = "".join(traceback.format_exception(error))
        path.with_suffix(".txt").write_text(text, encoding="utf-8", errors="backslashreplace")
    for number in earlier[: 1 - _CRASHES_KEPT]:
        with suppress(OSError):
            (folder / f"crash-{number}.json").unlink()
            (folder / f"crash-{number}.txt").unlink()
    return path
