"""The screens before an online match: the one that asks where to join, and the one that waits."""

from collections.abc import Callable

import pygame

from mini_ecs.game._game import Host
from mini_ecs.game._online import Online
from mini_ecs.loop import Loop, Scene, SceneStack
from mini_ecs.pygame import PixelFont, TextBox, draw_text
from mini_ecs.systems import Base, Context, Late, Systems
from mini_ecs.world import World

_BACKGROUND, _DIM, _BRIGHT, _FIELD = "#14161f", "#9aa0b5", "#ffd866", "#2b3046"


def waiting_screen(host: Host[object], online: Online, play: Scene, scenes: SceneStack) -> Loop:
    """Show what the others need, until `play` can take its place. Escape gives up."""
    lobby = online.lobby

    def wait(ctx: Context[Base]) -> None:
        lobby.update()
        if lobby.ready:
            scenes.replace(play)
        elif _escaped(host):
            scenes.pop()

    def draw(ctx: Context[Late]) -> None:
        places = [(each, _BRIGHT) for each in online.addresses[:3]]
        if lobby.player == 1:
            title = f"Waiting for players: {lobby.present} of {lobby.players}"
            lines = [("Address", _DIM), *places, ("Code", _DIM), (lobby.code, _BRIGHT)]
        else:
            title, lines = "Waiting for players" if lobby.present else "Calling the host", places
        _draw_lines(host.screen, [(title, "white"), ("", _DIM), *lines])

    loop = Loop(World())
    Systems[Base].add_update(wait)
    Systems[Late].add_update(draw)
    return online.wait_in(loop)


def question_screen(
    host: Host[object], question: str, answer: Callable[[str], object], scenes: SceneStack
) -> Loop:
    """Ask for a line of text."""
    font = _font(host.screen)
    area = pygame.Rect(0, 0, host.screen.width * 3 // 4, font.size("A")[1] * 2)
    area.center = host.screen.get_rect().center
    box = TextBox(area, submit=answer, cancel=scenes.pop, font=font)

    def draw(ctx: Context[Late]) -> None:
        _draw_lines(host.screen, [(question, "white"), *[("", _DIM)] * 3])
        box.draw(host.screen, _BRIGHT, _FIELD)

    loop = Loop(World())
    Systems[Base].add_update(box.update)
    Systems[Late].add_update(draw)
    return loop


def _escaped(host: Host[object]) -> bool:
    return any(e.type == pygame.KEYDOWN and e.key == pygame.K_ESCAPE for e in host.bindings.events)


def _font(screen: pygame.Surface) -> PixelFont:
    return PixelFont(max(1, min(screen.width // 300, screen.height // 170)))


def _draw_lines(screen: pygame.Surface, lines: list[tuple[str, str]]) -> None:
    font = _font(screen)
    (x, y), pitch = screen.get_rect().center, font.size("A")[1] * 3 // 2
    screen.fill(_BACKGROUND)
    for row, (text, color) in enumerate(lines):
        at = x, y + (row - (len(lines) - 1) / 2) * pitch
        draw_text(screen, text, at, color, font=font, anchor="center")
    hint = x, screen.height - pitch
    draw_text(screen, "Esc to go back", hint, _DIM, font=font, anchor="center")
