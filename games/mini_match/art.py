"""The pictures, drawn from a few polygons. Each colour has its own shape, for colour-blind eyes."""

from functools import cache

import pygame

from mini_match.board import CELL_SIZE

INK, NIGHT, SLATE, CREAM, GOLD = "#1b1528", "#2b2450", "#433a78", "#fff1cf", "#ffd04a"

# Dark, main and light shades, and the corners of the outline.
_GEMS = (
    ("#922a43", "#dc3f45", "#f29a9a", ((11, 1), (21, 11), (11, 21), (1, 11))),
    ("#2f8553", "#62b84c", "#b5e05a", ((3, 3), (19, 3), (19, 19), (3, 19))),
    ("#3b6bbf", "#6ab4ec", "#d3f0f7", ((6, 2), (16, 2), (21, 11), (16, 20), (6, 20), (1, 11))),
    ("#e9a23b", "#ffd04a", "#fff1cf", ((11, 1), (21, 19), (1, 19))),
)  # fmt: skip


@cache
def gem_image(color: int) -> pygame.Surface:
    dark, main, light, corners = _GEMS[color]
    image = pygame.Surface((CELL_SIZE, CELL_SIZE), pygame.SRCALPHA)
    middle = sum(map(pygame.Vector2, corners), pygame.Vector2()) / len(corners)
    for start, end in zip(corners, (*corners[1:], corners[0]), strict=True):
        facing = (pygame.Vector2(start) + end) / 2 - middle
        pygame.draw.polygon(
            image, light if facing.x + 2 * facing.y < 0 else dark, (middle, start, end)
        )
    pygame.draw.polygon(image, main, [middle.lerp(corner, 0.6) for corner in corners])
    pygame.draw.polygon(image, INK, corners, 1)
    return image


@cache
def blocker_image() -> pygame.Surface:
    image = pygame.Surface((CELL_SIZE, CELL_SIZE))
    image.fill("#4e5278")
    image.fill("#b4bcd4", (1, 1, CELL_SIZE - 3, CELL_SIZE - 3))
    image.fill("#7c83a6", (2, 2, CELL_SIZE - 4, CELL_SIZE - 4))
    for x in (4, CELL_SIZE - 6):
        for y in (4, CELL_SIZE - 6):
            image.fill("#4e5278", (x, y, 2, 2))
    return image
