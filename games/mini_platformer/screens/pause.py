"""The pause menu, drawn over the level that waits beneath it."""

from collections.abc import Callable

import pygame

from mini_ecs import Context, Late, Loop, Systems
from mini_ecs.cli import Host
from mini_platformer.screens.parts import Items, add_menu, screen_loop
from mini_platformer.tuning import Tuning
from mini_platformer.view.hud import CREAM, FONT, INK, LARGE_FONT, caption, controls_text


def pause_screen(host: Host[Tuning], items: Items, back: Callable[[], object]) -> Loop:
    loop = screen_loop(host.screen)
    middle, height = host.screen.get_width() // 2, host.screen.get_height()
    controls = controls_text(host.config)

    def dim(ctx: Context[Late]) -> None:
        screen = ctx.data(pygame.Surface)
        screen.fill((90, 85, 125), special_flags=pygame.BLEND_RGB_MULT)
        LARGE_FONT.draw(screen, "Paused", (middle, 72), CREAM, anchor="midtop", shadow=INK)
        caption(screen, controls, height - 15, FONT, CREAM)

    Systems[Late].add_update(dim)
    add_menu(items, (middle, 124), back)
    return loop
