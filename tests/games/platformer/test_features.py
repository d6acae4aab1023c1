from itertools import pairwise

import pytest

from mini_ecs.data import FileError
from mini_platformer.actions import Action
from mini_platformer.enemies import Enemy, Patrol
from mini_platformer.lives import Dying
from mini_platformer.physics import Body

RIGHT, JUMP, REWIND = Action.RIGHT, Action.JUMP, Action.REWIND


def test_coins_score_and_the_goal_wins_and_stops_the_clock(fox_in):
    fox = fox_in("P.oo.G.o", "########")
    fox.until(lambda: fox.progress.won, RIGHT)
    seconds = fox.progress.seconds
    fox.run(30, RIGHT, REWIND)
    status = fox.session.status()
    assert (status.outcome, status.score, fox.progress.seconds) == ("won", 2, seconds)


@pytest.mark.parametrize("danger", ["^", "b", "w"])
def test_danger_from_the_side_kills_and_the_checkpoint_brings_back(fox_in, danger):
    fox = fox_in(f"P.C....{danger}.....", "#############")
    fox.until(lambda: fox.world.has(fox.entity, Dying), RIGHT)
    assert fox.until(lambda: fox.world.has(fox.entity, Body)) == 35
    assert (fox.x, fox.y, fox.progress.deaths) == (40, 16, 1)


def test_a_pit_kills_and_the_start_brings_back(fox_in):
    fox = fox_in("P....", "#....")
    fox.until(lambda: fox.progress.deaths, RIGHT)
    fox.run(60)
    assert (fox.x, fox.progress.deaths) == (8, 1)


@pytest.mark.parametrize("enemy", ["b", "w"])
def test_landing_on_an_enemy_squashes_it_and_bounces(fox_in, enemy):
    fox = fox_in(".P.", "...", f"#{enemy}#", "###")
    fox.until(lambda: not fox.world.query(Enemy))
    assert (fox.body.vy, fox.progress.deaths) == (-240, 0)


def test_a_beetle_turns_at_walls_and_ledges(fox_in):
    fox = fox_in("P#.b...", "#####..")
    ways = fox.trace(600, lambda: fox.world.query(Patrol).single().direction)
    assert sum(a != b for a, b in pairwise(ways)) >= 6


def test_a_spring_throws_far_higher_than_a_jump(fox_in):
    fox = fox_in("P.S.", "####")
    assert 16 - min(fox.trace(60, lambda: fox.y, RIGHT)) > 7 * 16


@pytest.mark.parametrize(("row", "passes"), [("P.K.D..", True), ("P...D..", False)])
def test_a_door_opens_only_for_a_key(fox_in, row, passes):
    fox = fox_in(row, "#######")
    fox.run(90, RIGHT)
    assert (fox.x > 5 * 16, fox.progress.keys) == (passes, 0)


def test_rewinding_undoes_a_coin_and_a_death_exactly(fox_in):
    fox = fox_in("P.o.^..", "#######")
    before = fox.world.checksum()
    ticks = fox.until(lambda: fox.progress.deaths, RIGHT)
    fox.run(ticks, REWIND)
    assert (fox.world.checksum(), fox.progress.coins) == (before, 0)
    fox.until(lambda: fox.progress.coins, RIGHT)


def test_rewinding_stops_ten_seconds_back(fox_in):
    fox = fox_in("P", "#")
    fox.run(658)
    fox.run(700, REWIND)
    assert fox.progress.seconds == pytest.approx(1)


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        (("..", "##"), "the level has no player"),
        (("PP", "##"), "object 2: object 1 is the player already"),
    ],
)
def test_a_level_that_cannot_be_played_says_why(fox_in, rows, message):
    with pytest.raises(FileError, match=message):
        fox_in(*rows)


def test_a_misspelt_property_in_a_level_is_named(fox_in):
    with pytest.raises(FileError, match=r"property 'secnds'.*did you mean 'seconds'"):
        fox_in("PL", "##", properties='<property name="secnds" value="1"/>')
