import json

import pygame
import pytest

from mini_ecs import Base, Entity, Systems
from mini_ecs.cli import run_game
from mini_ecs.pygame import Position
from mini_ecs.testing import check_determinism
from mini_match import GAME
from mini_match.board import Blocker, Cell, Gem, corner_of
from mini_match.rules import GOAL, Action, Score
from mini_match.view import Stage


@pytest.fixture
def game(ecs):
    """A board of two colours like a chessboard, with one blocker, in column 0 and row 3."""
    ecs.load(GAME)
    for entity, cell in ecs.world.query(Entity, Cell):
        ecs.world.despawn(entity)
        ecs.world.spawn(cell, Blocker() if cell == (0, 3) else Gem(sum(cell) % 2))
    ecs.run()
    return ecs


def pieces(ecs):
    return {cell: entity for entity, cell in ecs.world.query(Entity, Cell)}


def click(ecs, column, row):
    ecs.loop.input.point(*corner_of(Cell(column, row)))
    ecs.run(ticks=2, input={0: Action.CLICK, 1: []})


def test_a_clicked_gem_goes_and_those_above_fall_past_the_blocker(game):
    before = pieces(game)
    click(game, 0, 5)
    after = pieces(game)
    assert [after[0, row] for row in range(1, 8)] == [before[0, r] for r in (0, 1, 3, 2, 4, 6, 7)]
    assert (len(after), after[0, 0] in before.values()) == (64, False)


def test_a_group_goes_together_and_scores_its_size_squared(game):
    game.world.replace(pieces(game)[4, 4], Gem(1))
    click(game, 4, 4)
    assert game.world.unique(Score) == Score(25, 19)


@pytest.mark.parametrize("cell", [(0, 3), (-1, 0), (8, 8)])
def test_a_blocker_or_a_miss_changes_nothing(game, cell):
    before = game.world.checksum()
    click(game, *cell)
    assert game.world.checksum() == before


def test_gems_are_seen_to_fall_and_come_to_rest_in_their_cells(game):
    stage, falling = Systems[Base].data(Stage), pieces(game)[1, 0]
    click(game, 1, 7)
    game.run(ticks=3)
    position = stage.world.get(stage.puppets[falling], Position)
    assert corner_of(Cell(1, 0))[1] < position.y < corner_of(Cell(1, 1))[1]
    click(game, 1, 6)
    game.run(ticks=60)
    resting = sorted((at.x, at.y) for at in stage.world.query(Position))
    assert resting == sorted(map(corner_of, pieces(game)))


def test_the_label_is_redrawn_when_the_score_changes_and_only_then(game):
    label = Systems[Base].data(Stage).label
    label.fill("magenta")
    game.run(ticks=5)
    assert label.get_at((0, 0)) == pygame.Color("magenta")
    click(game, 1, 1)
    assert label.get_at((0, 0)) != pygame.Color("magenta")


@pytest.mark.parametrize(("score", "outcome"), [(Score(0, 1), "lost"), (Score(GOAL - 1, 1), "won")])
def test_the_last_move_ends_the_round_and_a_click_begins_another(game, score, outcome):
    game.world.set_unique(score)
    click(game, 1, 1)
    assert game.world.unique(Score).outcome == outcome
    click(game, 1, 1)
    assert (game.world.unique(Score), len(pieces(game))) == (Score(), 64)


def test_every_step_repeats(game):
    game.loop.input.point(*corner_of(Cell(2, 7)))
    check_determinism(game.loop, 60, input={t: [Action.CLICK][: t % 2] for t in range(0, 60, 5)})
    assert game.world.unique(Score).moves_left == 14


def test_the_demo_wins_and_is_a_true_replay(capsys):
    assert run_game(GAME, ["--demo", "--headless", "--fps", "9"]) == 0
    assert run_game(GAME, ["--replay", str(GAME.demos[0]), "--headless"]) == 0
    demo, replay = map(json.loads, capsys.readouterr().out.splitlines())
    assert (demo["outcome"], demo) == ("won", replay)
