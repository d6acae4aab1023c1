"""The end screen: time, coins and deaths, level by level."""

from collections.abc import Sequence
from dataclasses import dataclass

import pygame

from mini_ecs import Context
from mini_ecs.game import Draw
from mini_ecs.pygame import draw_text
from mini_platformer.progress import Progress
from mini_platformer.screens.title import draw_fox
from mini_platformer.view.hud import CREAM, GOLD, INK, LARGE_FONT, clock

_COLUMNS = (112, 160, 208)  # the right edges of time, coins and deaths


@dataclass(frozen=True, slots=True)
class Result:
    name: str
    progress: Progress
    is_best: bool


def _cells(runs: Sequence[Progress]) -> tuple[str, str, str]:
    coins = f"{sum(run.coins for run in runs)}/{sum(run.all_coins for run in runs)}"
    return clock(sum(run.seconds for run in runs)), coins, str(sum(run.deaths for run in runs))


class DrawResults:
    def __init__(self, results: Sequence[Result], middle: int) -> None:
        rows = [("", ("Time", "Coins", "Deaths"), "#b4bcd4", False)]
        rows += [(each.name[:12], _cells([each.progress]), CREAM, each.is_best) for each in results]
        if len(results) > 1:
            rows.append(("Total", _cells([each.progress for each in results]), GOLD, False))
        self.rows, self.board = rows, pygame.Rect(middle - 128, 56, 256, 40 + 13 * len(rows))

    def update(self, ctx: Context[Draw]) -> None:
        screen, board = ctx.static.screen, self.board
        pygame.draw.rect(screen, INK, board, border_radius=5)
        draw_fox(ctx, "cheer", board.midtop)
        draw_text(
            screen, "Home at last!", board.move(0, 9).midtop, GOLD, font=LARGE_FONT, anchor="midtop"
        )
        for line, (name, cells, color, is_best) in enumerate(self.rows):
            y = board.y + 35 + 13 * line
            draw_text(screen, name, (board.x + 12, y), color)
            for right, cell in zip(_COLUMNS, cells, strict=True):
                draw_text(screen, cell, (board.x + right, y), color, anchor="topright")
            if is_best:
                draw_text(screen, "best!", (board.x + 220, y), "#b5e05a")
