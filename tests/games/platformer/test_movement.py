from itertools import pairwise

import pytest

from mini_platformer.actions import Action

LEFT, RIGHT, DOWN, JUMP = Action.LEFT, Action.RIGHT, Action.DOWN, Action.JUMP
FLAT = ("..P.................", "####################")
LEDGE = ("P.......", "##......", *["........"] * 9)
SHAFT = (*["#..#"] * 12, "#.P#", "####")


def test_running_takes_a_tenth_of_a_second_to_start_and_to_stop(fox_in):
    fox = fox_in(*FLAT)
    assert fox.trace(7, lambda: fox.body.vx, RIGHT) == [20, 40, 60, 80, 100, 120, 120]
    assert fox.until(lambda: fox.body.vx == 0) == 6


def test_there_is_less_control_in_the_air(fox_in):
    fox = fox_in(*FLAT)
    fox.run(2, JUMP)
    assert fox.trace(2, lambda: fox.body.vx, JUMP, RIGHT) == pytest.approx([13, 26])


def test_a_half_tilted_stick_walks(fox_in):
    fox = fox_in(*FLAT)
    fox.ecs.loop.input.press(RIGHT, 0.5)
    fox.ecs.run(ticks=10)
    assert fox.body.vx == 60


def height_of_jump(fox, ticks_held):
    ground = fox.y
    heights = fox.trace(ticks_held, lambda: fox.y, JUMP) + fox.trace(60, lambda: fox.y)
    return ground - min(heights)


def test_the_longer_jump_is_held_the_higher_it_goes(fox_in):
    fox = fox_in(*FLAT)
    tap, half, full = (height_of_jump(fox, ticks) for ticks in (1, 8, 40))
    assert tap < 16 < half < 48 < full < 64


def test_gravity_is_halved_at_the_apex_of_a_held_jump(fox_in):
    fox = fox_in(*FLAT)
    speeds = fox.trace(34, lambda: fox.body.vy, JUMP)
    pulls = {(abs(a) < 42, round((b - a) * 60)) for a, b in pairwise(speeds)}
    assert pulls == {(True, 500), (False, 1000)}


@pytest.mark.parametrize(("late", "coyote_time", "jumps"), [(6, 0.1, 1), (7, 0.1, 0), (1, 0, 0)])
def test_a_jump_still_works_just_after_a_ledge(fox_in, late, coyote_time, jumps):
    fox = fox_in(*LEDGE, coyote_time=coyote_time, wall_reach=0)
    fox.until(lambda: not fox.body.grounded, RIGHT)
    fox.run(late - 1, RIGHT)
    fox.run(1, RIGHT, JUMP)
    assert (fox.body.vy < 0) == jumps


@pytest.mark.parametrize(("early", "jumps"), [(6, True), (7, False)])
def test_a_jump_pressed_just_before_landing_is_remembered(fox_in, early, jumps):
    high = ("P.", "..", "..", "..", "##")
    fox = fox_in(*high)
    falling = fox.until(lambda: fox.body.grounded)
    fox = fox_in(*high)
    fox.run(falling - early)
    fox.run(early + 1, JUMP)
    assert (fox.body.vy < 0) == jumps


def test_one_press_is_one_jump_however_the_frames_fall(fox_in):
    fox = fox_in(*FLAT)
    cues = fox.world.reader(object)
    fox.ecs.loop.input.press(JUMP)
    for seconds in (0.001, 0.001, 3 / 60, *[0.1] * 20):
        fox.ecs.loop.advance(seconds)
    assert [cue.moment.name for cue in cues] == ["JUMP", "LAND"]


@pytest.mark.parametrize(("overlap", "passes"), [(4, True), (5, False)])
def test_a_jump_is_nudged_round_the_corner_of_a_ceiling(fox_in, overlap, passes):
    fox = fox_in("#..", "...", ".P.", "###")
    fox.box.x = 16 - overlap
    assert (height_of_jump(fox, 40) > 40, fox.box.x) == (passes, 16 if passes else 11)


def test_pushing_against_a_wall_slows_the_fall(fox_in):
    fox = fox_in("#.P#", *SHAFT[:12], "####")
    assert max(fox.trace(40, lambda: fox.body.vy, RIGHT)[12:]) == 60
    assert max(fox.trace(10, lambda: fox.body.vy)) > 200


def test_wall_jumps_climb_a_shaft(fox_in):
    fox = fox_in(*SHAFT)
    ground = fox.y
    for way in (RIGHT, LEFT, RIGHT):
        fox.run(18, way, JUMP)
        fox.run(1, way)
    assert ground - fox.y > 8 * 16


def test_a_wall_jump_pushes_away_even_against_the_steering(fox_in):
    fox = fox_in(*SHAFT)
    fox.run(15, RIGHT, JUMP)
    fox.run(1, RIGHT)
    assert fox.trace(9, lambda: fox.body.vx, RIGHT, JUMP) == [-140] * 9


def test_planks_are_jumped_up_through_and_dropped_through_one_at_a_time(fox_in):
    fox = fox_in("...", "---", "---", ".P.", "###")
    fox.run(60, JUMP)
    assert fox.y == 16
    for floor in (32, 64):
        fox.run(1)
        fox.run(40, DOWN, JUMP)
        assert fox.y == floor


@pytest.mark.parametrize(("dx", "dy"), [(64, 0), (0, -64), (0, 64)])
def test_a_lift_carries_its_rider(fox_in, dx, dy):
    route = "".join(f'<property name="{n}" value="{v}"/>' for n, v in (("dx", dx), ("dy", dy)))
    fox = fox_in("..P.......", "..L.......", *[".........."] * 6, properties=route)
    assert all(fox.trace(118, lambda: fox.body.grounded))
    assert (fox.x, fox.y) == pytest.approx((40 + dx, 16 + dy))


def test_no_speed_tunnels_through_a_thin_wall(fox_in):
    fox = fox_in("P........#..", "############", run_speed=100_000, acceleration=100_000)
    fox.run(30, RIGHT)
    assert fox.box.right == 9 * 16
