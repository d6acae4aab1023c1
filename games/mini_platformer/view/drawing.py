"""Drawing the map, and the stage in front of it."""

from types import UnionType

import pygame

from mini_ecs import Context, Late
from mini_ecs.pygame import Camera, MapRenderer, draw_sprites
from mini_ecs.tiled import TiledMap
from mini_platformer.view.stage import Stage

_SKY = "#6ab4ec"  # for a map that sets no background colour


class DrawMap:
    """Draws the visible layers of some kinds. Objects are never drawn: they become entities."""

    def __init__(self, tiled: TiledMap, kinds: type | UnionType) -> None:
        self._renderer = MapRenderer(tiled, smooth=False)
        self._background = tiled.background or _SKY
        self._layers = [
            layer.name for layer in tiled.layers if layer.visible and isinstance(layer, kinds)
        ]

    def update(self, ctx: Context[Late]) -> None:
        screen = ctx.data(pygame.Surface)
        screen.fill(self._background)
        self._renderer.draw(screen, ctx.data(Camera), time=ctx.time, layers=self._layers)


def draw_stage(ctx: Context[Late]) -> None:
    draw_sprites(ctx.data(Stage).world, ctx.data(pygame.Surface), camera=ctx.data(Camera))
