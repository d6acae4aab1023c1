import json
from pathlib import Path

import pygame
import pytest

from mini_ecs import Entity
from mini_ecs.data import SaveFormat, load_replay
from mini_ecs.game import Button, run_game
from mini_ecs.motion import Position
from mini_ecs.pygame import Sprite
from mini_ecs.testing import check_determinism
from mini_match import GAME
from mini_match.board import Blocker, Cell, Dice, Gem, corner_of
from mini_match.rules import GOAL, Score

SAVES = SaveFormat({k.__name__: k for k in (Cell, Gem, Blocker, Position, Dice, Score)})


@pytest.fixture
def game(ecs):
    """A board of two colours like a chessboard, with one blocker, in column 0 and row 3."""
    ecs.load(GAME)
    for entity, cell in ecs.world.query(Entity, Cell):
        ecs.world.despawn(entity)
        piece = Blocker() if cell == (0, 3) else Gem(sum(cell) % 2)
        ecs.world.spawn(cell, piece, Position(*corner_of(cell)))
    ecs.run()
    return ecs


def pieces(ecs):
    return {cell: entity for entity, cell in ecs.world.query(Entity, Cell)}


def click(ecs, column, row):
    ecs.loop.input.point(*corner_of(Cell(column, row)))
    ecs.run(ticks=2, input={0: Button.CLICK, 1: []})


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
    falling = pieces(game)[1, 0]
    click(game, 1, 7)
    game.run(ticks=3)
    position = game.world.get(falling, Position)
    assert corner_of(Cell(1, 0))[1] < position.y < corner_of(Cell(1, 1))[1]
    click(game, 1, 6)
    game.run(ticks=60)
    resting = sorted((at.x, at.y) for at in game.world.query(Position))
    assert resting == sorted(map(corner_of, pieces(game)))


def test_a_cleared_gem_shrinks_away_as_an_effect(game):
    click(game, 1, 7)
    at, sprite = game.loop.effects.query(Position, Sprite).single()
    assert ((at.x, at.y), 0 < sprite.scale < 1) == (corner_of(Cell(1, 7)), True)
    game.run(ticks=10)
    assert len(game.loop.effects) == 0


@pytest.mark.parametrize("way", ["restore", "load", "load in a new game"])
def test_going_back_in_mid_fall_shows_the_same_64_pieces(game, tmp_path, way):
    def picture_at_rest():
        game.run(ticks=40)
        return pygame.image.tobytes(game.frame(), "RGB"), game.loop.checksum()

    click(game, 1, 7)
    snapshot = game.loop.snapshot()
    SAVES.save(game.loop, tmp_path / "save.json")
    unbroken = picture_at_rest()
    click(game, 5, 5)
    assert picture_at_rest()[0] != unbroken[0]

    if way == "load in a new game":
        game.load(GAME, seed=9)
    if way == "restore":
        game.loop.restore(snapshot)
    else:
        SAVES.load(game.loop, tmp_path / "save.json")
    game.frame()
    assert (len(game.world.query(Sprite)), len(game.loop.effects)) == (64, 0)
    assert picture_at_rest() == unbroken


def test_the_label_is_redrawn_when_the_score_changes_and_only_then(game):
    label = game.loop.phases[-1].static.label
    label.fill("magenta")
    game.run(ticks=5)
    assert label.get_at((0, 0)) == pygame.Color("magenta")
    click(game, 1, 1)
    assert label.get_at((0, 0)) != pygame.Color("magenta")


@pytest.mark.parametrize(("score", "outcome"), [(Score(0, 1), "lost"), (Score(GOAL - 1, 1), "won")])
def test_the_last_move_ends_the_round_and_a_click_begins_another(game, score, outcome):
    game.world.set_unique(score)
    click(game, 1, 1)
    click(game, 1, 1)  # a double click
    assert game.world.unique(Score).outcome == outcome
    game.run(ticks=40)
    click(game, 1, 1)
    assert (game.world.unique(Score), len(pieces(game))) == (Score(), 64)


def test_every_step_repeats(game):
    game.loop.input.point(*corner_of(Cell(2, 7)))
    check_determinism(game.loop, 60, input={t: [Button.CLICK][: t % 2] for t in range(0, 60, 5)})
    assert game.world.unique(Score).moves_left == 14


def test_the_demo_wins_and_is_a_true_replay(capsys):
    assert run_game(GAME, ["--demo", "--headless", "--fps", "9"]) == 0
    assert run_game(GAME, ["--replay", str(GAME.demos[0]), "--headless"]) == 0
    out, err = capsys.readouterr()
    demo, replay = map(json.loads, out.splitlines())
    assert (demo["outcome"], demo, "not compared" in err) == ("won", replay, False)


@pytest.mark.parametrize(
    ("name", "score", "rows"),
    [
        ("demo", 536, "02211101 20132121 32033312 10000203 0#202201 012#0131 #30003#0 3122#023"),
        ("random", 30, "11133013 323033#0 #2300101 22202#10 22312121 3##00012 11102300 23220332"),
    ],
)
def test_a_replay_from_0_1_ends_with_the_score_and_board_that_it_did(
    ecs, capsys, name, score, rows
):
    """The random one wins a round, loses the next and starts a third."""
    path = Path(__file__).parent / "replays_0_1" / f"{name}.json"
    assert run_game(GAME, ["--replay", str(path), "--headless", "--fps", "9"]) == 0
    assert json.loads(capsys.readouterr().out)["score"] == score

    (run,) = load_replay(path).runs
    playback = run.play(ecs.load(GAME, seed=run.seed).loop, GAME.config, verify=False)
    ecs.run(ticks=playback.length)
    colors = {cell: str(gem.color) for cell, gem in ecs.world.query(Cell, Gem)}
    assert ["".join(colors.get((x, y), "#") for x in range(8)) for y in range(8)] == rows.split()
