"""The title screen, and the scenery that drifts behind it."""

from pathlib import Path

import pygame

from mini_ecs import Context, Systems
from mini_ecs.game import Draw
from mini_ecs.pygame import Animation, Camera, PixelFont, draw_text
from mini_ecs.tiled import ImageLayer, load_map
from mini_platformer.view.clips import clip
from mini_platformer.view.drawing import DrawMap
from mini_platformer.view.hud import INK

_LOGO = PixelFont(5)
_DRIFT = 24  # pixels a second


def add_scenery(level: Path, size: tuple[int, int]) -> None:
    """Drift past a level's backdrops."""
    tiled, camera = load_map(level), Camera(size)

    def drift(ctx: Context[Draw]) -> None:
        camera.x, camera.y = ctx.time * _DRIFT, tiled.box[3] - size[1]

    Systems[Draw].add_update(drift, DrawMap(tiled, ImageLayer, camera))


def draw_fox(ctx: Context[Draw], pose: str, feet: tuple[int, int]) -> None:
    fox = pygame.transform.scale_by(Animation(clip("player", pose), time=ctx.time).image, 2)
    ctx.static.screen.blit(fox, fox.get_rect(midbottom=feet))


def draw_title(ctx: Context[Draw]) -> None:
    screen, middle = ctx.static.screen, ctx.static.screen.width // 2
    for dx, dy in ((-1, 0), (1, 0), (0, -1), (-1, 1), (1, 1), (0, 2)):
        draw_text(screen, "Foxtrail", (middle + dx, 62 + dy), INK, font=_LOGO, anchor="midtop")
    draw_text(screen, "Foxtrail", (middle, 62), "#f2812f", font=_LOGO, anchor="midtop")
    draw_fox(ctx, "run", (middle, 64))
