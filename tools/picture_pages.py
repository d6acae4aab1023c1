"""Saves the pictures of the manual's pages on drawing, text and maps, from the pages' own code."""

import re
from pathlib import Path
from typing import Any

import pygame

from mini_ecs.pygame import Camera, MapRenderer
from mini_ecs.testing import Harness
from mini_ecs.tiled import load_map

ROOT = Path(__file__).parent.parent
DOCS = ROOT / "docs"


def run_page(name: str, blocks: int | None = None) -> dict[str, Any]:
    """Run a page's first Python blocks, or all of them, and return what they define."""
    code = re.findall(r"```python\n(.*?)```", (DOCS / f"{name}.md").read_text("utf-8"), re.DOTALL)
    names: dict[str, Any] = {}
    exec("\n".join(code[:blocks]), names)
    return names


def drawing() -> pygame.Surface:
    with Harness() as ecs:
        ecs.load(run_page("drawing", blocks=1)["GAME"])
        ecs.run()
        return ecs.frame().subsurface(0, 0, 640, 120)


def assets() -> pygame.Surface:
    return pygame.transform.scale_by(run_page("assets")["screen"], 2)


def maps() -> pygame.Surface:
    level = load_map(ROOT / "games/mini_platformer/assets/levels/4.tmx")
    screen = pygame.Surface((640, 216))
    camera = Camera(screen.size, bounds=level.box)
    camera.center_on(360, 244)
    MapRenderer(level).draw(screen, camera)
    return screen


if __name__ == "__main__":
    for picture in (drawing, assets, maps):
        pygame.image.save(picture(), DOCS / "images" / f"{picture.__name__}.png")
