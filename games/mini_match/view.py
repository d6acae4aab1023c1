"""What the player sees. Each piece has a sprite, and a cleared gem leaves a short effect."""

from dataclasses import dataclass, field

import pygame

from mini_ecs import Base, Changes, Context
from mini_ecs.game import Draw
from mini_ecs.motion import Lifetime, Position, Tween
from mini_ecs.pygame import PixelFont, Sprite, draw_sprites, draw_text
from mini_match.art import CREAM, GOLD, INK, NIGHT, SLATE, gem_image
from mini_match.board import CELL_SIZE, COLUMNS, LEFT, ROWS, TOP
from mini_match.rules import GOAL, Popped, Score

_BOARD = pygame.Rect(LEFT, TOP, COLUMNS * CELL_SIZE, ROWS * CELL_SIZE)
_PANEL = pygame.Rect(_BOARD.right + 14, TOP, 100, _BOARD.height)
_SHRINK = Tween.to(Sprite, lambda sprite: sprite.scale, 0, seconds=0.16)


@dataclass
class Drawing(Draw):
    label: pygame.Surface = field(default_factory=lambda: pygame.Surface(_PANEL.size))


def show_pop(ctx: Context[Base], popped: Popped) -> None:
    image = gem_image(popped.color).copy()
    image.fill((120, 120, 120), special_flags=pygame.BLEND_RGB_ADD)
    pop = ctx.effects.spawn(Position(popped.x, popped.y), Sprite(image), Lifetime(_SHRINK.seconds))
    _SHRINK.start(ctx.effects, pop)


def write_label(ctx: Context[Drawing], changes: Changes[Score]) -> None:
    """Draw the side panel. This runs only when the score has changed."""
    label, score = ctx.static.label, ctx.world.unique(Score)
    middle = label.get_width() // 2
    hint = {
        "playing": "Click a gem to\nclear its group.\nBigger groups\nscore far more.",
        "won": "You win!\n\nClick to\nplay again.",
        "lost": "Out of moves.\n\nClick to\ntry again.",
    }[score.outcome]
    label.fill(INK)
    for y, scale, text, color in (
        (2, 2, "Gemfall", GOLD),
        (34, 1, f"Score {GOAL} to win", CREAM),
        (47, 3, str(score.points), CREAM),
        (94, 1, "Moves left", CREAM),
        (107, 2, str(score.moves_left), CREAM),
        (146, 1, hint, "#9d84c8" if score.outcome == "playing" else GOLD),
    ):
        draw_text(label, text, (middle, y), color, anchor="midtop", font=PixelFont(scale))
    label.fill(SLATE, (6, 75, 88, 5))
    label.fill(GOLD, (6, 75, 88 * min(score.points / GOAL, 1), 5))


def draw(ctx: Context[Drawing]) -> None:
    screen = ctx.static.screen
    screen.fill(INK)
    screen.blit(ctx.static.label, _PANEL)
    pygame.draw.rect(screen, SLATE, _BOARD.inflate(6, 6), border_radius=3)
    screen.set_clip(_BOARD)  # New gems come in from behind the frame.
    screen.fill(NIGHT)
    draw_sprites(ctx, screen)
    screen.set_clip(None)
