import json
import math
from pathlib import Path

import pytest

from mini_asteroids import GAME
from mini_asteroids.rocks import Rock, spawn_rock
from mini_asteroids.ship import ROOM, Action, Bullet, Ship
from mini_asteroids.space import HEIGHT, WIDTH, Body, Dice, within
from mini_asteroids.tally import Blast, Tally
from mini_ecs import Entity
from mini_ecs.data import SaveFormat
from mini_ecs.game import run_game
from mini_ecs.motion import Position
from mini_ecs.testing import check_determinism


def still_rock(world, x, y, size):
    rock = spawn_rock(world, x, y, size)
    world.replace(rock, Body(world.get(rock, Body).radius))
    return rock


@pytest.fixture
def game(ecs):
    """The ship in the middle, pointing up, and one rock far out of the way."""
    ecs.load(GAME)
    still_rock(ecs.world, 60, 60, 0)
    ecs.run()
    return ecs


def ship(game):
    return game.world.query(Position, Body).having(Ship).single()


def test_the_ship_turns_thrusts_and_wraps_round(game):
    game.run(ticks=60, input={0: Action.RIGHT})
    at, body = ship(game)
    assert body.angle == pytest.approx(4.2 - math.pi / 2)
    body.angle = 0
    game.run(ticks=130, input={0: Action.THRUST})
    assert (0 < at.x < WIDTH / 2, at.y, body.vx > 200) == (True, HEIGHT / 2, True)


def test_the_gun_cools_down_and_bullets_expire(game):
    game.run(ticks=34, input={0: Action.FIRE})
    assert len(game.world.query(Bullet)) == 4
    game.run(ticks=50, input={0: []})
    assert len(game.world.query(Bullet)) == 0


@pytest.mark.parametrize(("size", "left", "score"), [(2, [1, 1], 20), (0, [], 100)])
def test_a_shot_rock_splits_until_it_is_the_smallest(game, size, left, score):
    still_rock(game.world, WIDTH / 2, 60, size)
    game.run(ticks=20, input={0: Action.FIRE, 1: []})
    assert [rock.size for rock in game.world.query(Rock)] == [0, *left]
    assert (game.world.unique(Tally).score, len(game.world.query(Bullet))) == (score, 0)


def test_two_bullets_across_an_edge_hit_one_rock_once(game):
    still_rock(game.world, 2, 200, 0)
    for _ in range(2):
        game.world.spawn(Position(WIDTH - 3, 200), Body(2), Bullet(1))
    game.run()
    assert (game.world.unique(Tally).score, len(game.world.query(Bullet))) == (100, 1)


def test_a_crash_costs_a_life_and_the_ship_returns_where_there_is_room(game):
    still_rock(game.world, WIDTH / 2, HEIGHT / 2, 0)
    game.run()
    assert (game.world.try_unique(Ship), game.world.unique(Tally).lives) == (None, 2)
    blocker = game.world.get(still_rock(game.world, WIDTH / 2, HEIGHT / 2, 2), Position)
    game.run(ticks=95)
    assert not within(ROOM + 30, ship(game)[0], blocker)


def test_the_last_life_loses_and_a_key_starts_again(game):
    game.world.unique(Tally).lives = 1
    still_rock(game.world, WIDTH / 2, HEIGHT / 2, 0)
    game.run(ticks=100)
    assert (game.world.unique(Tally).outcome, game.world.try_unique(Ship)) == ("lost", None)
    game.run(input={0: Action.RESTART})
    assert (game.world.unique(Tally), len(game.world.query(Entity, Rock))) == (Tally(wave=1), 3)


def test_thousands_of_specks_are_drawn_and_fade_without_touching_the_game(game):
    specks, empty, entities = game.loop.effects, game.frame(), len(game.world)
    for _ in range(4):
        game.world.emit(Blast(200, 200, 0, 0, 30, hot=False))
    game.run(ticks=5)
    assert (len(specks) > 10_000, len(game.world)) == (True, entities)
    assert game.frame().get_at((200, 200)) != empty.get_at((200, 200))
    for _ in range(48):
        game.loop.advance(0.25)
    assert len(specks) == 0


def test_every_step_repeats(ecs):
    check_determinism(ecs.load(GAME).loop, 160, input={0: [Action.FIRE, Action.LEFT]})
    assert ecs.world.unique(Tally).score > 0


def test_a_loaded_save_goes_on_as_the_unbroken_run(ecs, tmp_path):
    saves = SaveFormat({k.__name__: k for k in (Position, Body, Rock, Ship, Bullet, Tally, Dice)})
    held = {0: [Action.FIRE, Action.LEFT]}
    ecs.load(GAME, seed=1)
    ecs.run(ticks=100, input=held)
    saves.save(ecs.loop, tmp_path / "save.json")
    ecs.run(ticks=100)
    unbroken = ecs.loop.checksum()

    saves.load(ecs.load(GAME, seed=2).loop, tmp_path / "save.json")
    ecs.run(ticks=100, input=held)
    assert ecs.loop.checksum() == unbroken


def test_a_replay_from_0_1_ends_as_it_did(capsys):
    """Its random input loses the game and starts another."""
    replay = Path(__file__).parent / "replays_0_1" / "random.json"
    assert run_game(GAME, ["--replay", str(replay), "--headless", "--fps", "5"]) == 0
    out, err = capsys.readouterr()
    assert "checksums were not compared" in err
    result = json.loads(out)
    assert (result["ticks"], result["outcome"], result["score"]) == (2400, "playing", 440)


@pytest.mark.parametrize("error", [0, 1e-15, -1e-15])
def test_the_demo_wins_even_where_sines_differ(capsys, monkeypatch, error):
    sin, cos = math.sin, math.cos
    monkeypatch.setattr(math, "sin", lambda angle: sin(angle) * (1 + error))
    monkeypatch.setattr(math, "cos", lambda angle: cos(angle) * (1 - error))
    assert run_game(GAME, ["--demo", "--headless", "--fps", "5"]) == 0
    assert json.loads(capsys.readouterr().out)["outcome"] == "won"


def test_a_pause_stops_the_rocks_until_it_is_pressed_again(game):
    spawn_rock(game.world, 500, 60, 0)

    def places():
        return [(at.x, at.y) for at in game.world.query(Position)]

    game.run(ticks=5, input={2: Action.PAUSE, 3: []})
    before = places()
    game.run(ticks=30)
    assert places() == before
    game.run(ticks=3, input={0: Action.PAUSE})
    assert places() != before
