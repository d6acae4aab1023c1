"""The winning runs that `--demo` plays."""

from collections.abc import Iterator
from pathlib import Path

from mini_ecs import InputState
from mini_platformer.actions import Action
from mini_platformer.files import ASSETS, LEVELS


def demo_for(level: Path | None) -> Iterator[InputState]:
    """Yield the input for each step. Any level that is not the game's own gets the first's run.

    Each line of a demo is a number of steps, then the actions held for that long.
    """
    number = next((n for n, own in enumerate(LEVELS, 1) if level and level.samefile(own)), 1)
    before: list[Action] = []
    for line in ASSETS.path(f"demos/{number}.txt").read_text(encoding="utf-8").splitlines():
        steps, *names = line.split()
        held = [Action[name] for name in names]
        for _ in range(int(steps)):
            yield InputState(
                held=dict.fromkeys(held, 1.0),
                pressed=tuple(action for action in held if action not in before),
                released=tuple(action for action in before if action not in held),
            )
            before = held
