"""Outlines and words."""

import math
from collections.abc import Sequence

import pygame

from mini_asteroids.rocks import Rock
from mini_asteroids.ship import Bullet, Ship
from mini_asteroids.space import HEIGHT, WIDTH, Body, images_of
from mini_asteroids.tally import WAVES, Tally
from mini_ecs import Context, Late
from mini_ecs.pygame import PixelFont, Position

_SKY, _STONE, _RIM, _CREAM, _GOLD = "#0d0b18", "#2b2450", "#b4bcd4", "#fff1cf", "#ffd04a"
_HULL = ((10, 0), (-7, 7), (-4, 0), (-7, -7))
_CONTROLS = "← → turn   ·   ↑ thrust   ·   Space fire"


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


def clear(ctx: Context[Late]) -> None:
    ctx.data(pygame.Surface).fill(_SKY)


def draw_bodies(ctx: Context[Late]) -> None:
    screen, world = ctx.data(pygame.Surface), ctx.world
    for at, body, rock in world.query(Position, Body, Rock):
        step = math.tau / len(rock.outline)
        corners = [
            pygame.Vector2(body.radius * reach, 0).rotate_rad(step * index)
            for index, reach in enumerate(rock.outline)
        ]
        _draw_shape(screen, corners, at.at(ctx.alpha), body.angle, (_STONE, _RIM))
    for at in world.query(Position).having(Bullet):
        pygame.draw.circle(screen, _GOLD, at.at(ctx.alpha), 2)
    for at, body in world.query(Position, Body).having(Ship):
        _draw_shape(screen, _HULL, at.at(ctx.alpha), body.angle, ("#3b6bbf", "white"))


def draw_tally(ctx: Context[Late]) -> None:
    screen, tally = ctx.data(pygame.Surface), ctx.world.unique(Tally)
    PixelFont(2).draw(screen, str(tally.score), (10, 10), _CREAM, shadow=_SKY)
    for life in range(tally.lives):
        _draw_shape(screen, _HULL, (17 + 19 * life, 42), -math.pi / 2, (_SKY, _CREAM))
    wave = f"Wave {min(tally.wave, WAVES)} of {WAVES}"
    PixelFont(2).draw(screen, wave, (WIDTH - 10, 10), _CREAM, anchor="topright", shadow=_SKY)
    hint = _CONTROLS if tally.outcome == "playing" else "Enter to play again"
    PixelFont().draw(screen, hint, (WIDTH // 2, HEIGHT - 16), _RIM, anchor="midtop", shadow=_SKY)
    if tally.outcome != "playing":
        verdict = "The sky is clear!" if tally.outcome == "won" else "Game over"
        middle = WIDTH // 2, HEIGHT // 3
        PixelFont(4).draw(screen, verdict, middle, _GOLD, anchor="center", shadow=_SKY)
