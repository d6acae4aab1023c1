"""What the screens share: a loop with a menu in it, and scenery behind it."""

from collections.abc import Callable, Mapping
from pathlib import Path

import pygame

from mini_ecs import Base, Context, Loop, Phase, Systems, World
from mini_ecs.game import Host
from mini_ecs.pygame import Camera, Menu
from mini_ecs.tiled import ImageLayer, load_map
from mini_platformer.actions import Action
from mini_platformer.tags import Drawing
from mini_platformer.tuning import Tuning
from mini_platformer.view.drawing import DrawMap
from mini_platformer.view.hud import FONT, GOLD, INK, caption

Items = Mapping[str, Callable[[], object]]

MUTED = "#b4bcd4"
_DRIFT = 24  # pixels a second


def screen_loop(host: Host[Tuning]) -> Loop:
    """Nothing is simulated on these screens, so they have no fixed phase."""
    drawing = Drawing(host.screen, Camera(host.screen.get_size()), host.bindings)
    return Loop(World(), [Phase(Base), Phase(drawing)])


def add_scenery(level: Path) -> None:
    """Drift past a level's backdrops."""
    tiled = load_map(level)

    def drift(ctx: Context[Drawing]) -> None:
        ctx.static.camera.x = ctx.time * _DRIFT
        ctx.static.camera.y = tiled.box[3] - ctx.static.screen.get_height()

    Systems[Drawing].add_update(drift, DrawMap(tiled, ImageLayer))


def add_menu(
    items: Items, center: tuple[int, int], back: Callable[[], object] | None = None
) -> Menu:
    """Add a menu, drawn over whatever was added before. The pause key calls `back`."""
    menu = Menu(
        items,
        center,
        up=Action.UP,
        down=Action.DOWN,
        confirm=Action.CONFIRM,
        click=Action.CLICK,
    )

    def choose(ctx: Context[Base]) -> None:
        if back is not None and ctx.input.pressed(Action.PAUSE):
            back()
        else:
            menu.update(ctx.input)

    def draw_menu(ctx: Context[Drawing]) -> None:
        screen = ctx.static.screen
        pygame.draw.rect(screen, INK, menu.area.inflate(14, 8), border_radius=4)
        menu.draw(screen, MUTED, GOLD)

    Systems[Base].add_update(choose)
    Systems[Drawing].add_update(draw_menu)
    return menu


def draw_trouble(screen: pygame.Surface, trouble: str) -> None:
    if trouble:
        caption(screen, trouble, 6, FONT, "#f29a9a")
