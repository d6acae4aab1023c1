"""Telling the developer which files a build holds, and which it does not."""

from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path

from mini_ecs.game._internal import say

_NAMED_ONE_BY_ONE = 5


def say_files(heading: str, names: Iterable[str]) -> None:
    """Print files in one line, if there are any. Many of a kind in one folder are counted."""
    groups = defaultdict(list)
    for name in sorted(names):
        groups[(Path(name).parent / f"*{Path(name).suffix}").as_posix()].append(name)
    parts = [
        ", ".join(group) if len(group) <= _NAMED_ONE_BY_ONE else f"{pattern} ({len(group)})"
        for pattern, group in groups.items()
    ]
    if parts:
        say(f"{heading}: {', '.join(parts)}")
