"""Draw the map."""

from types import UnionType

from mini_ecs import Context
from mini_ecs.game import Draw
from mini_ecs.pygame import Camera, MapRenderer
from mini_ecs.tiled import TiledMap

_SKY = "#6ab4ec"  # for a map that sets no background colour


class DrawMap:
    """Draws the visible layers of some kinds. Objects are never drawn: they become entities."""

    def __init__(self, tiled: TiledMap, kinds: type | UnionType, camera: Camera) -> None:
        self._camera = camera
        self._renderer = MapRenderer(tiled, smooth=False)
        self._background = tiled.background or _SKY
        self._layers = [
            layer.name for layer in tiled.layers if layer.visible and isinstance(layer, kinds)
        ]

    def update(self, ctx: Context[Draw]) -> None:
        screen = ctx.static.screen
        screen.fill(self._background)
        self._renderer.draw(screen, self._camera, time=ctx.time, layers=self._layers)
