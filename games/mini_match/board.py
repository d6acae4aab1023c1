"""The board: pieces in cells, found through an index."""

import random
from dataclasses import dataclass
from typing import NamedTuple

from mini_ecs import Entity, Index, Unique, World

COLUMNS, ROWS, COLORS = 8, 8, 4
_BLOCKERS = 5
CELL_SIZE, LEFT, TOP = 24, 16, 12  # where the board is on the screen


class Cell(NamedTuple):
    """Row 0 is the top. It cannot be edited, so every move is a `replace`, which is announced."""

    column: int
    row: int


@dataclass(frozen=True, slots=True)
class Gem:
    """A piece that can be clicked away. `height` is how far above its first cell it came in."""

    color: int
    height: int = 0


@dataclass(frozen=True, slots=True)
class Blocker:
    """A piece that ignores clicks and stays put. Gems fall past it."""


@dataclass(slots=True)
class Dice(Unique):
    """In the world, so that a snapshot or a checksum covers what will fall next."""

    random: random.Random


class Board:
    """Static data: which entity is in which cell."""

    def __init__(self, world: World) -> None:
        self._cells: Index[Cell] = world.query(Entity).index(Cell, lambda cell: cell)

    def at(self, cell: Cell) -> Entity | None:
        return self._cells.one(cell)


def cell_under(x: float, y: float) -> Cell:
    return Cell(int((x - LEFT) // CELL_SIZE), int((y - TOP) // CELL_SIZE))


def corner_of(cell: Cell) -> tuple[int, int]:
    return LEFT + cell.column * CELL_SIZE, TOP + cell.row * CELL_SIZE


def new_gem(world: World, cell: Cell, height: int) -> None:
    world.spawn(cell, Gem(int(world.unique(Dice).random.random() * COLORS), height))


def deal(world: World, seed: int) -> None:
    """Fill the board. It uses only `random()`, whose results Python keeps between versions."""
    dice = random.Random(seed)
    world.set_unique(Dice(dice))
    cells = [Cell(column, row) for row in range(ROWS) for column in range(COLUMNS)]
    blocked = sorted(cells[COLUMNS:], key=lambda cell: dice.random())[:_BLOCKERS]
    for cell in cells:
        if cell in blocked:
            world.spawn(cell, Blocker())
        else:
            new_gem(world, cell, ROWS + cell.column // 2)
