"""A click clears a gem and its neighbours of one colour; the rest fall, and new ones follow."""

from dataclasses import dataclass
from enum import Enum, auto
from typing import Literal

from mini_ecs import Changes, Context, Entity, Fixed, Unique, World
from mini_match.board import ROWS, Blocker, Board, Cell, Gem, cell_under, new_gem

GOAL, MOVES = 500, 20


class Action(Enum):
    CLICK = auto()


@dataclass(frozen=True, slots=True)
class Score(Unique):
    points: int = 0
    moves_left: int = MOVES

    @property
    def outcome(self) -> Literal["playing", "won", "lost"]:
        return "won" if self.points >= GOAL else "playing" if self.moves_left else "lost"


@dataclass(frozen=True, slots=True)
class Cleared:
    """Event: a click took this many gems."""

    count: int


@dataclass(frozen=True, slots=True)
class Restarted:
    """Event: a click after the end asks for another round."""


def clicked(ctx: Context[Fixed]) -> bool:
    return ctx.input.pressed(Action.CLICK)


def group_at(world: World, board: Board, start: Cell) -> list[Entity]:
    """Return the gem in a cell, and all that are joined to it by its colour."""
    gems = world.query(Entity, Gem)
    cells, group = [start], list[Entity]()
    for cell in cells:  # grows as neighbours are found
        piece = board.at(cell)
        row = None if piece is None else gems.get(piece)
        if row is None or (group and row[1].color != world.get(group[0], Gem).color):
            continue
        group.append(row[0])
        sides = [Cell(cell.column + x, cell.row + y) for x, y in ((1, 0), (-1, 0), (0, 1), (0, -1))]
        cells += [side for side in sides if side not in cells]
    return group


def clear_group(ctx: Context[Fixed]) -> None:
    world = ctx.world
    if world.unique(Score).outcome != "playing":
        world.emit(Restarted())
    elif group := group_at(world, ctx.data(Board), cell_under(*ctx.input.pointer)):
        for gem in group:
            world.despawn(gem)
        world.emit(Cleared(len(group)))


def keep_score(ctx: Context[Fixed], cleared: Cleared) -> None:
    score = ctx.world.unique(Score)
    ctx.world.set_unique(Score(score.points + cleared.count**2, score.moves_left - 1))


def restart(ctx: Context[Fixed], _: Restarted) -> None:
    """Sweep the gems away. `fall_and_refill` sees them go, and does the rest."""
    for gem in ctx.world.query(Entity).having(Gem):
        ctx.world.despawn(gem)
    ctx.world.set_unique(Score())


def fall_and_refill(ctx: Context[Fixed], changes: Changes[Cell]) -> None:
    """Close the gaps in each column that has lost a gem."""
    world, board = ctx.world, ctx.data(Board)
    for column in sorted({cell.column for cell in changes.exited}):
        gaps: list[Cell] = []  # lowest first
        for cell in (Cell(column, row) for row in reversed(range(ROWS))):
            piece = board.at(cell)
            if piece is None:
                gaps.append(cell)
            elif gaps and not world.has(piece, Blocker):
                world.replace(piece, gaps.pop(0))
                gaps.append(cell)
        for gap in gaps:
            new_gem(world, gap, gaps[0].row + 1)
