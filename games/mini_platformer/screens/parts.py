"""What the screens share: a loop with a menu in it, and scenery to stand it on."""

from collections.abc import Callable, Mapping
from pathlib import Path

import pygame

from mini_ecs import Base, Context, Late, Loop, Phase, Systems, World
from mini_ecs.pygame import Camera, Menu
from mini_ecs.tiled import ImageLayer, load_map
from mini_platformer.actions import Action
from mini_platformer.view.drawing import DrawMap
from mini_platformer.view.hud import FONT, GOLD, INK, caption

Items = Mapping[str, Callable[[], object]]

MUTED = "#b4bcd4"
_DRIFT = 24  # pixels a second


def screen_loop(screen: pygame.Surface) -> Loop:
    """Nothing is simulated on these screens, so they have no fixed phase."""
    loop = Loop(World(), [Phase(Base), Phase(Late)])
    Systems[Late].set_data(screen)
    return loop


def add_scenery(screen: pygame.Surface, level: Path) -> None:
    """Drift past a level's backdrops."""
    tiled = load_map(level)
    camera = Camera(screen.get_size())
    camera.y = tiled.box[3] - screen.get_height()

    def drift(ctx: Context[Base]) -> None:
        camera.x = ctx.time * _DRIFT

    Systems[Base].add_update(drift)
    Systems[Late].set_data(camera)
    Systems[Late].add_update(DrawMap(tiled, ImageLayer))


def add_menu(
    items: Items, center: tuple[int, int], back: Callable[[], object] | None = None
) -> Menu:
    """Add a menu, drawn over whatever was added before. The pause key calls `back`."""
    menu = Menu(
        items, center, up=Action.UP, down=Action.DOWN, confirm=Action.CONFIRM, click=Action.CLICK
    )

    def choose(ctx: Context[Base]) -> None:
        if back is not None and ctx.input.pressed(Action.PAUSE):
            back()
        else:
            menu.update(ctx.input)

    def draw_menu(ctx: Context[Late]) -> None:
        screen = ctx.data(pygame.Surface)
        pygame.draw.rect(screen, INK, menu.area.inflate(14, 8), border_radius=4)
        menu.draw(screen, MUTED, GOLD)

    Systems[Base].add_update(choose)
    Systems[Late].add_update(draw_menu)
    return menu


def draw_trouble(screen: pygame.Surface, trouble: str) -> None:
    if trouble:
        caption(screen, trouble, 6, FONT, "#f29a9a")
