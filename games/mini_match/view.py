"""What is seen. Sprites live in a world of their own, which reacts to the game's."""

from dataclasses import dataclass, field

import pygame

from mini_ecs import Base, Changes, Context, Entity, Late, Task, World
from mini_ecs.pygame import PixelFont, Position, Sprite, draw_sprites
from mini_match.art import CREAM, GOLD, INK, NIGHT, SLATE, blocker_image, gem_image
from mini_match.board import CELL_SIZE, COLUMNS, LEFT, ROWS, TOP, Cell, Gem, corner_of
from mini_match.rules import GOAL, Score

_BOARD = pygame.Rect(LEFT, TOP, COLUMNS * CELL_SIZE, ROWS * CELL_SIZE)
_PANEL = pygame.Rect(_BOARD.right + 14, TOP, 100, _BOARD.height)
_GRAVITY = 1500  # pixels a second, each second
_POP_SECONDS = 0.16


@dataclass(slots=True)
class Stage:
    world: World = field(default_factory=World)
    puppets: dict[Entity, Entity] = field(default_factory=dict)
    falls: dict[Entity, Task[None]] = field(default_factory=dict)
    label: pygame.Surface = field(default_factory=lambda: pygame.Surface(_PANEL.size))


def follow_pieces(ctx: Context[Base], changes: Changes[tuple[Entity, Cell, Gem | None]]) -> None:
    stage = ctx.data(Stage)
    for piece, _, _ in changes.exited:
        stage.falls.pop(piece).cancel()
        ctx.start(_pop(ctx, stage.world, stage.puppets.pop(piece)))
    for piece, cell, gem in changes.entered:
        x, y = corner_of(cell)
        sprite = Sprite(gem_image(gem.color)) if gem else Sprite(blocker_image(), layer=1)
        start = Position(x, y - (gem.height * CELL_SIZE if gem else 0))
        stage.puppets[piece] = stage.world.spawn(start, sprite)
    for piece, cell, _ in (*changes.entered, *changes.changed):
        if piece in stage.falls:
            stage.falls[piece].cancel()
        position = stage.world.get(stage.puppets[piece], Position)
        stage.falls[piece] = ctx.start(_fall(ctx, position, corner_of(cell)[1]))


async def _fall(ctx: Context[Base], position: Position, floor: float) -> None:
    speed = 0.0
    while position.y < floor:
        await ctx.wait()
        speed += _GRAVITY * ctx.dt
        position.y = min(position.y + speed * ctx.dt, floor)


async def _pop(ctx: Context[Base], world: World, puppet: Entity) -> None:
    sprite, end = world.get(puppet, Sprite), ctx.time + _POP_SECONDS
    flash = sprite.image.copy()
    flash.fill((120, 120, 120), special_flags=pygame.BLEND_RGB_ADD)
    while ctx.time < end:
        side = round(CELL_SIZE * (end - ctx.time) / _POP_SECONDS)
        sprite.image = pygame.transform.scale(flash, (side, side))
        sprite.offset = (CELL_SIZE - side) / 2, (CELL_SIZE - side) / 2
        await ctx.wait()
    world.despawn(puppet)


def write_label(ctx: Context[Base], changes: Changes[Score]) -> None:
    """Draw the side panel. This runs only when the score has changed."""
    label, score = ctx.data(Stage).label, ctx.world.unique(Score)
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
        PixelFont(scale).draw(label, text, (middle, y), color, anchor="midtop")
    label.fill(SLATE, (6, 75, 88, 5))
    label.fill(GOLD, (6, 75, 88 * min(score.points / GOAL, 1), 5))


def draw(ctx: Context[Late]) -> None:
    screen, stage = ctx.data(pygame.Surface), ctx.data(Stage)
    screen.fill(INK)
    screen.blit(stage.label, _PANEL)
    pygame.draw.rect(screen, SLATE, _BOARD.inflate(6, 6), border_radius=3)
    screen.set_clip(_BOARD)  # New gems come in from behind the frame.
    screen.fill(NIGHT)
    draw_sprites(stage.world, screen)
    screen.set_clip(None)
