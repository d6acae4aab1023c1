"""A click clears a gem and its neighbours of one colour; the rest fall, and new ones follow."""

import math
from dataclasses import dataclass, field
from typing import Literal

from mini_ecs import Changes, Context, Entity, Fixed, Index, Unique, World
from mini_ecs.motion import Position, Tween
from mini_match.board import ROWS, Blocker, Cell, Gem, cell_under, corner_of, new_gem

GOAL, MOVES = 500, 20
_GRAVITY = 1500  # pixels a second, each second
_DOUBLE_CLICK_SECONDS = 0.6


@dataclass
class Rules(Fixed):
    board: Index[Cell]  # which entity is in which cell


@dataclass(frozen=True, slots=True)
class Score(Unique):
    points: int = 0
    moves_left: int = MOVES
    last_move: tuple[float, Cell] | None = field(default=None, compare=False)  # when, and where

    @property
    def outcome(self) -> Literal["playing", "won", "lost"]:
        return "won" if self.points >= GOAL else "playing" if self.moves_left else "lost"


@dataclass(frozen=True, slots=True)
class Cleared:
    """Event: a click took this many gems."""

    count: int


@dataclass(frozen=True, slots=True)
class Popped:
    """Event: a gem has gone from this place on the screen."""

    color: int
    x: float
    y: float


def pop(world: World, gem: Entity) -> None:
    at = world.get(gem, Position)
    world.emit(Popped(world.get(gem, Gem).color, at.x, at.y))
    world.despawn(gem)


def group_at(world: World, board: Index[Cell], start: Cell) -> list[Entity]:
    """Return the gem in a cell, and all that are joined to it by its colour."""
    gems = world.query(Entity, Gem)
    cells, group = [start], list[Entity]()
    for cell in cells:  # grows as neighbours are found
        piece = board.one(cell)
        row = None if piece is None else gems.get(piece)
        if row is None or (group and row[1].color != world.get(group[0], Gem).color):
            continue
        group.append(row[0])
        sides = [Cell(cell.column + x, cell.row + y) for x, y in ((1, 0), (-1, 0), (0, 1), (0, -1))]
        cells += [side for side in sides if side not in cells]
    return group


def click(ctx: Context[Rules]) -> None:
    """Clear the group under the pointer or, once the round is over, every gem."""
    world, score, cell = ctx.world, ctx.world.unique(Score), cell_under(*ctx.input.pointer)
    if score.outcome != "playing":
        when, where = score.last_move or (0, None)
        if cell == where and ctx.time - when < _DOUBLE_CLICK_SECONDS:
            return  # A double click on the last move must not wipe the result.
        for gem in world.query(Entity).having(Gem):
            pop(world, gem)
        world.set_unique(Score())
    elif group := group_at(world, ctx.static.board, cell):
        for gem in group:
            pop(world, gem)
        world.emit(Cleared(len(group)))


def keep_score(ctx: Context[Rules], cleared: Cleared) -> None:
    score, move = ctx.world.unique(Score), (ctx.time, cell_under(*ctx.input.pointer))
    ctx.world.set_unique(Score(score.points + cleared.count**2, score.moves_left - 1, move))


def fall_and_refill(ctx: Context[Rules], changes: Changes[Cell]) -> None:
    """Close the gaps in each column that has lost a gem."""
    world, board = ctx.world, ctx.static.board
    for column in sorted({cell.column for cell in changes.exited}):
        gaps: list[Cell] = []  # lowest first
        for cell in (Cell(column, row) for row in reversed(range(ROWS))):
            piece = board.one(cell)
            if piece is None:
                gaps.append(cell)
            elif gaps and not world.has(piece, Blocker):
                world.replace(piece, gaps.pop(0))
                gaps.append(cell)
        for gap in gaps:
            new_gem(world, gap, gaps[0].row + 1)


def start_falls(ctx: Context[Rules], changes: Changes[tuple[Entity, Cell, Position]]) -> None:
    """Let each piece that has a new cell fall into it. A click need not wait for that."""
    for piece, cell, at in (*changes.entered, *changes.changed):
        _, floor = corner_of(cell)
        seconds = math.sqrt(2 * abs(floor - at.y) / _GRAVITY)
        fall = Tween.to(Position, lambda at: at.y, floor, seconds=seconds, ease="in_quad")
        fall.start(ctx.world, piece)
