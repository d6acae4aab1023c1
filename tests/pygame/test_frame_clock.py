import pytest

from mini_ecs.pygame import FrameClock


class Time:
    """A clock whose sleeps, like real ones, end late."""

    def __init__(self, oversleep=0.0):
        self.seconds = 1000.0
        self.oversleep = oversleep
        self.sleeps = 0

    def now(self):
        return self.seconds

    def sleep(self, seconds):
        self.sleeps += 1
        self.seconds += seconds + self.oversleep


def clock_on(time, fps):
    clock = FrameClock(fps, now=time.now, sleep=time.sleep)
    clock.tick()
    return clock


@pytest.mark.parametrize("fps", [30, 60, 144])
def test_the_cap_is_accurate_with_one_sleep_a_frame_though_sleeps_run_over(fps):
    time = Time(oversleep=0.0015)
    clock = clock_on(time, fps)
    total = 0.0
    for _ in range(10 * fps):
        time.seconds += 0.002
        total += clock.tick()
    assert total == pytest.approx(10.0015)
    assert time.sleeps == 10 * fps


def test_time_spent_loading_is_not_played():
    time = Time()
    clock = FrameClock(60, now=time.now, sleep=time.sleep)
    time.seconds += 3
    assert clock.tick() == 0
    assert time.sleeps == 0


def test_a_stall_is_reported_and_the_next_frames_do_not_rush():
    time = Time()
    clock = clock_on(time, 60)
    time.seconds += 5
    assert [clock.tick() for _ in range(3)] == pytest.approx([5, 1 / 60, 1 / 60])


@pytest.mark.parametrize("fps", [None, 60])
def test_slow_frames_never_wait(fps):
    time = Time()
    clock = clock_on(time, fps)
    for _ in range(20):
        time.seconds += 0.04
        assert clock.tick() == pytest.approx(0.04)
    assert time.sleeps == 0


def test_a_loop_that_waits_for_itself_is_not_made_to_wait_again():
    time = Time()
    clock = clock_on(time, 50)
    time.seconds += 0.005
    assert clock.remaining == pytest.approx(0.015)
    time.seconds += 0.016
    assert clock.tick() == pytest.approx(0.021)
    assert time.sleeps == 0


@pytest.mark.parametrize("fps", [0, -1, float("inf"), float("nan")])
def test_an_impossible_rate_is_refused(fps):
    with pytest.raises(ValueError, match="fps must be"):
        FrameClock(fps)
