"""The words and numbers on top: the tally, signs, the controls, and the end of a level."""

import textwrap
from dataclasses import dataclass

import pygame

from mini_ecs import Context
from mini_ecs.collision import Sensor
from mini_ecs.game import Draw
from mini_ecs.pygame import PixelFont, draw_text
from mini_platformer.actions import Action
from mini_platformer.files import ASSETS
from mini_platformer.labels import Sign
from mini_platformer.progress import Progress
from mini_platformer.view.clips import clip

INK, CREAM, GOLD = "#1b1528", "#fff1cf", "#ffd04a"
FONT, LARGE_FONT = PixelFont(), PixelFont(2)

_NAME_TIME, _CONTROLS_TIME = 2.5, 12.0


def clock(seconds: float) -> str:
    minutes, tenths = divmod(int(seconds * 10), 600)
    return f"{minutes}:{tenths / 10:04.1f}"


def draw_controls(ctx: Context[Draw]) -> None:
    """Name a control for each action, as it is labelled on the player's keyboard or pad."""

    def key(action: Action) -> str:
        return ctx.static.bindings.label(action, short=True) or "?"

    run = f"{key(Action.LEFT)} {key(Action.RIGHT)} run"
    others = (f"{key(a)} {a.name.lower()}" for a in (Action.JUMP, Action.REWIND, Action.PAUSE))
    screen = ctx.static.screen
    caption(screen, "   ·   ".join([run, *others]), screen.get_height() - 15, FONT, CREAM)


def _plate(screen: pygame.Surface, area: pygame.Rect) -> None:
    pygame.draw.rect(screen, INK, area, border_radius=3)


def caption(screen: pygame.Surface, text: str, y: int, font: PixelFont, color: str) -> None:
    area = pygame.Rect((0, 0), font.size(text))
    area.midtop = screen.get_width() // 2, y
    _plate(screen, area.inflate(12, 6).move(0, -1))
    draw_text(screen, text, area.midtop, color, font=font, anchor="midtop")


def _counter(screen: pygame.Surface, x: int, icon: pygame.Surface, text: str, room: int) -> int:
    """Draw an icon and its number, and return where the next one goes."""
    area = pygame.Rect(x, 4, icon.get_width() + room + 7, 14)
    _plate(screen, area)
    screen.blit(icon, icon.get_rect(midleft=(x + 1, area.centery)))
    draw_text(screen, text, (x + icon.get_width() + 3, 8), CREAM)
    return area.right + 3


def draw_tally(ctx: Context[Draw]) -> None:
    screen, progress = ctx.static.screen, ctx.world.unique(Progress)
    watch, skull = ASSETS.frames("sprites/icons.png", (12, 12))
    counters = [(clip("coin").frames[0], f"{progress.coins}/{progress.all_coins}")]
    if progress.deaths:
        counters.append((skull, str(progress.deaths)))
    if progress.keys:
        counters.append((clip("key").frames[1], str(progress.keys)))
    x = 4
    for icon, text in counters:
        x = _counter(screen, x, icon, text, FONT.size(text)[0])
    time = clock(progress.seconds)
    room = FONT.size("".join("0" if mark.isdigit() else mark for mark in time))[0]  # No jitter.
    _counter(screen, screen.get_width() - room - 23, watch, time, room)


def draw_signs(ctx: Context[Draw]) -> None:
    for sensor in ctx.world.query(Sensor):
        for entity in sensor.touching:
            sign = ctx.world.try_get(entity, Sign)
            if sign and sign.text:
                caption(ctx.static.screen, textwrap.fill(sign.text, 60), 56, FONT, CREAM)


@dataclass(frozen=True, slots=True)
class DrawOpening:
    """Names the level, and shows the controls, for its first seconds."""

    name: str

    def update(self, ctx: Context[Draw]) -> None:
        screen, seconds = ctx.static.screen, ctx.world.unique(Progress).seconds
        if seconds < _NAME_TIME:
            caption(screen, self.name, 26, LARGE_FONT, GOLD)
        if seconds < _CONTROLS_TIME:
            draw_controls(ctx)


def draw_rewind(ctx: Context[Draw]) -> None:
    """Tint the picture, and run lines down it like an old tape."""
    screen = ctx.static.screen
    screen.fill((170, 160, 235), special_flags=pygame.BLEND_RGB_MULT)
    for y in range(int(ctx.time * 120) % 54, screen.get_height(), 54):
        screen.fill((30, 30, 40), (0, y, screen.get_width(), 2), pygame.BLEND_RGB_ADD)
    caption(screen, "←← rewinding", 8, FONT, CREAM)


def draw_victory(ctx: Context[Draw]) -> None:
    screen, progress = ctx.static.screen, ctx.world.unique(Progress)
    if progress.won:
        caption(screen, "Level complete!", 30, LARGE_FONT, GOLD)
        coins = f"{progress.coins}/{progress.all_coins}"
        tally = f"Time {clock(progress.seconds)}   Coins {coins}   Deaths {progress.deaths}"
        caption(screen, tally, 58, FONT, CREAM)
