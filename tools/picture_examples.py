"""Plays each example for a moment, and saves its picture for the manual."""

import runpy
from pathlib import Path

import pygame

from mini_ecs.game import Button
from mini_ecs.testing import Harness

ROOT = Path(__file__).parent.parent
PICTURES = ROOT / "docs" / "images" / "examples"

# For how many steps each is played, and what is held from which step on.
PLAYS: dict[str, tuple[int, dict[int, list[Button]]]] = {
    "03_jumper": (
        105,
        {
            0: [Button.RIGHT],
            30: [Button.RIGHT, Button.CONFIRM],
            60: [Button.RIGHT],
            90: [Button.RIGHT, Button.CONFIRM],
        },
    ),
    "05_menus": (80, {0: [Button.CONFIRM], 70: [Button.BACK]}),
    "06_scripts_and_tweens": (140, {95: [Button.RIGHT]}),
    "adventure": (80, {0: [Button.LEFT], 45: []}),
}


def take_picture(example: Path) -> None:
    game = runpy.run_path(str(example))["GAME"]
    ticks, script = PLAYS.get(example.stem, (120, {}))
    with Harness() as ecs:
        (ecs.load_menus(game) if game.menus else ecs.load(game).loop).input.point(320, 180)
        for action in game.config.bindings:
            if action.name == "FIRE":  # the duel's
                ecs.loop.input.press(action)
        ecs.run(ticks=ticks, input=script)
        pygame.image.save(ecs.frame(), PICTURES / f"{example.stem}.png")


if __name__ == "__main__":
    PICTURES.mkdir(exist_ok=True)
    for path in sorted((ROOT / "examples").glob("*.py")):
        if path.stem != "embed_in_pygame":
            take_picture(path)
