"""Draws the debris, the outlines and the text."""

import math
from collections.abc import Sequence

import pygame

from mini_asteroids.debris import Hot, Speck
from mini_asteroids.rocks import Rock
from mini_asteroids.ship import Action, Bullet, Ship
from mini_asteroids.space import HEIGHT, WIDTH, Body, images_of
from mini_asteroids.tally import WAVES, Tally
from mini_ecs import Context, Entity
from mini_ecs.game import Draw
from mini_ecs.pygame import PixelFont, draw_particles, draw_text, drawn_position

_SKY, _STONE, _RIM, _CREAM, _GOLD = "#0d0b18", "#433a78", "#d3f0f7", "#fff1cf", "#ffd04a"
_DUST = ("#120f21", "#171329", "#1c1833", "#231d40", "#2b2450", "#433a78", "#6a56a0", "#9d84c8")
_FIRE = ("#24121f", "#402734", "#922a43", "#dc3f45", "#f2812f", "#e9a23b", "#ffd04a", "#fff1cf")
_HULL = ((10, 0), (-7, 7), (-4, 0), (-7, -7))
_CONTROLS = "{LEFT} {RIGHT} turn   ·   {THRUST} thrust   ·   {FIRE} fire   ·   {PAUSE} pause"


def _draw_shape(
    screen: pygame.Surface,
    corners: Sequence[tuple[float, float] | pygame.Vector2],
    at: tuple[float, float],
    angle: float,
    colors: tuple[str, str],
) -> None:
    turned = [pygame.Vector2(corner).rotate_rad(angle) for corner in corners]
    for image in images_of(*at, max(corner.length() for corner in turned)):
        points = [corner + image for corner in turned]
        pygame.draw.polygon(screen, colors[0], points)
        pygame.draw.aalines(screen, colors[1], True, points)


def draw_sky(ctx: Context[Draw]) -> None:
    screen, specks = ctx.static.screen, ctx.effects.query(Speck)
    screen.fill(_SKY)
    for query, palette in ((specks.without(Hot), _DUST), (specks.having(Hot), _FIRE)):
        draw_particles(query, screen, Speck.x, Speck.y, palette=palette, shade=Speck.glow)


def draw_bodies(ctx: Context[Draw]) -> None:
    screen, world = ctx.static.screen, ctx.world
    for entity, body, rock in world.query(Entity, Body, Rock):
        step = math.tau / len(rock.outline)
        corners = [
            pygame.Vector2(body.radius * reach, 0).rotate_rad(step * index)
            for index, reach in enumerate(rock.outline)
        ]
        _draw_shape(screen, corners, drawn_position(ctx, entity), body.angle, (_STONE, _RIM))
    for entity in world.query(Entity).having(Bullet):
        pygame.draw.circle(screen, _GOLD, drawn_position(ctx, entity), 2)
    for entity, body in world.query(Entity, Body).having(Ship):
        _draw_shape(screen, _HULL, drawn_position(ctx, entity), body.angle, ("#3b6bbf", "white"))


def draw_tally(ctx: Context[Draw]) -> None:
    screen, tally = ctx.static.screen, ctx.world.unique(Tally)
    draw_text(screen, str(tally.score), (10, 10), _CREAM, font=PixelFont(2), shadow=_SKY)
    for life in range(tally.lives):
        _draw_shape(screen, _HULL, (17 + 19 * life, 42), -math.pi / 2, (_SKY, _CREAM))
    wave = f"Wave {min(tally.wave, WAVES)} of {WAVES}"
    draw_text(
        screen, wave, (WIDTH - 10, 10), _CREAM, font=PixelFont(2), anchor="topright", shadow=_SKY
    )
    hint = _CONTROLS if tally.outcome == "playing" else "{RESTART} to play again"
    label = ctx.static.bindings.label
    hint = hint.format_map({action.name: label(action, short=True) for action in Action})
    draw_text(screen, hint, (WIDTH // 2, HEIGHT - 16), _RIM, anchor="midtop", shadow=_SKY)
    if tally.outcome != "playing":
        verdict = "The sky is clear!" if tally.outcome == "won" else "Game over"
        middle = WIDTH // 2, HEIGHT // 3
        draw_text(screen, verdict, middle, _GOLD, font=PixelFont(4), anchor="center", shadow=_SKY)


def draw_pause(ctx: Context[Draw]) -> None:
    middle = WIDTH // 2, HEIGHT * 2 // 3
    draw_text(
        ctx.static.screen, "Paused", middle, _CREAM, font=PixelFont(4), anchor="center", shadow=_SKY
    )
