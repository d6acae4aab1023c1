"""A scene that is one menu."""

from collections.abc import Callable
from enum import Enum

import pygame

from mini_ecs.game._draw import Draw
from mini_ecs.loop import Loop, Phase, SceneStack
from mini_ecs.loop._internal import is_overlay
from mini_ecs.pygame import Menu, PixelFont, draw_text
from mini_ecs.systems import Base, Context, Systems
from mini_ecs.world import World

_INK, _MUTED, _CREAM, _GOLD = "#1b1528", "#b4bcd4", "#fff1cf", "#ffd04a"
_BACKDROP, _DIM = "#2b2450", (110, 105, 140)


def menu_loop(
    draw: Draw,
    scenes: SceneStack,
    menu: Menu,
    title: str,
    back: Callable[[], object] | None,
    back_key: Enum,
) -> Loop:
    """Make the loop of `Host.menu`."""
    loop, screen = Loop(World(), [Phase(Base), Phase(draw)]), draw.screen

    def choose(ctx: Context[Base]) -> None:
        if back and ctx.input.pressed(back_key):
            back()
        else:
            menu.update(ctx.input)

    def draw_backdrop(ctx: Context[Draw]) -> None:
        if is_overlay(scenes, ctx.loop):
            screen.fill(_DIM, special_flags=pygame.BLEND_RGB_MULT)
        else:
            screen.fill(_BACKDROP)

    def draw_menu(ctx: Context[Draw]) -> None:
        panel = menu.area.inflate(14, 8)
        pygame.draw.rect(screen, _INK, panel, border_radius=4)
        above = panel.centerx, panel.top - 6
        font = PixelFont(2 * max(1, screen.height // 180))
        draw_text(screen, title, above, _CREAM, font=font, anchor="midbottom", shadow=_INK)
        menu.draw(screen, _MUTED, _GOLD)

    Systems[Base].add_update(choose)
    Systems[Draw].add_update(draw_backdrop, order=-1)
    Systems[Draw].add_update(draw_menu, order=1)
    return loop
