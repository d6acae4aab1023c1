"""Subscribers and observers across a restore: their objects, and the subscriptions themselves."""

from dataclasses import dataclass, field

import pytest

from mini_ecs import Base, Fixed, LifecycleError, Loop, Scope, Systems, World
from mini_ecs.data import SaveFormat


@dataclass
class Tally:
    heard: list = field(default_factory=list)

    def hear(self, event):
        self.heard.append(event)

    def update(self, ctx):
        self.heard.append("frame")


@dataclass
class Journal:
    lines: list = field(default_factory=list)


def emit_tick(ctx):
    ctx.world.emit(ctx.tick)
    ctx.world.spawn(ctx.tick)


WAYS = pytest.mark.parametrize(
    "listen",
    [
        lambda world, call: world.subscribe(int, call),
        lambda world, call: world.query(int).on_enter(call),
    ],
)


@WAYS
def test_a_subscribers_object_is_state(world, listen):
    loop, tally = Loop(world), Tally()
    listen(world, tally.hear)
    Systems[Fixed].add_update(emit_tick)
    with loop:
        loop.step()
        snapshot, checksum = loop.snapshot(), loop.checksum()
        tally.heard.append("more")
        assert loop.checksum() != checksum
        loop.restore(snapshot)
        assert (tally.heard, loop.checksum()) == ([0], checksum)


def test_a_subscriber_in_static_data_does_not_go_back(world):
    loop, tally = Loop(world), Tally()
    world.subscribe(int, tally.hear)
    Systems[Base].set_data(tally)
    Systems[Fixed].add_update(emit_tick)
    with loop:
        snapshot = loop.snapshot()
        loop.step(2)
        loop.restore(snapshot)
    assert tally.heard == [0, 1]


def test_a_frame_system_that_subscribes_does_not_change_the_checksum(world):
    loop, tally = Loop(world), Tally()
    world.subscribe(int, tally.hear)
    Systems[Base].add_update(tally)
    with loop:
        checksum = loop.checksum()
        loop.advance(0)
        assert (tally.heard, loop.checksum()) == (["frame"], checksum)


def comings_and_goings(listen):
    with Scope():
        loop = Loop(World())
        world, journal = loop.world, Journal()
        world.spawn(journal)
        subscriptions = {
            name: listen(world, lambda n, name=name: journal.lines.append((name, n)))
            for name in ("first", "second")
        }

        def switch(ctx):
            if ctx.tick == 2:
                subscriptions["first"].cancel()
            if ctx.tick == 4:
                subscriptions["late"] = listen(world, lambda n: journal.lines.append(("late", n)))
            if ctx.tick == 6:
                subscriptions["late"].cancel()

        Systems[Fixed].add_update(switch, emit_tick)
    loop.start()
    return loop, journal


@WAYS
def test_what_the_rules_subscribe_and_cancel_goes_back_and_forth(listen):
    (loop, journal), snapshots = comings_and_goings(listen), []
    for _ in range(8):
        snapshots.append(loop.snapshot())
        loop.step()
    unbroken = list(journal.lines), loop.checksum()
    assert [n for name, n in journal.lines if name != "second"] == [0, 1, 4, 5]
    for tick in (1, 7, 5, 3, 0, 6):
        loop.restore(snapshots[5])
        loop.restore(snapshots[tick])
        loop.step(8 - tick)
        assert (journal.lines, loop.checksum()) == unbroken


@WAYS
def test_another_loop_follows_a_cancelling_but_refuses_a_late_subscription(listen):
    (loop, _), (other, journal) = comings_and_goings(listen), comings_and_goings(listen)
    loop.step(3)
    other.restore(loop.snapshot())
    other.step()
    assert journal.lines[-2:] == [("second", 2), ("second", 3)]
    loop.step(2)
    with pytest.raises(LifecycleError, match="made a subscription after it started"):
        other.restore(loop.snapshot())


def test_what_others_subscribe_and_cancel_stays(world):
    loop, early, late = Loop(world), Tally(), Tally()
    subscription = world.subscribe(int, early.hear)
    Systems[Fixed].add_update(emit_tick)
    with loop:
        snapshot = loop.snapshot()
        subscription.cancel()
        world.subscribe(int, late.hear)
        loop.restore(snapshot)
        loop.step()
    assert (early.heard, late.heard) == ([], [0])


def test_a_time_scale_that_the_rules_set_goes_back_with_them(world):
    loop = Loop(world)
    Systems[Fixed].add_update(lambda ctx: ctx.tick == 1 and setattr(ctx.loop, "time_scale", 0.25))
    with loop:
        loop.time_scale, before = 2, loop.snapshot()
        loop.step(2)
        after = loop.snapshot()
        loop.restore(before)
        assert loop.time_scale == 2
        loop.restore(after)
        assert loop.time_scale == 0.25


@pytest.mark.parametrize("way", ["another loop", "save"])
def test_a_subscriber_that_came_after_the_start_goes_to_its_like(way, tmp_path):
    def game():
        with Scope():
            loop, tally = Loop(World()), Tally()
            Systems[Fixed].add_update(lambda ctx: ctx.world.emit(ctx.tick))
        loop.start()
        loop.world.subscribe(int, tally.hear)
        return loop, tally

    (loop, _), (other, tally) = game(), game()
    loop.step(2)
    if way == "save":
        SaveFormat({}).save(loop, tmp_path / "save.json")
        SaveFormat({}).load(other, tmp_path / "save.json")
    else:
        other.restore(loop.snapshot())
    other.step()
    assert tally.heard == [0, 1, 2]
