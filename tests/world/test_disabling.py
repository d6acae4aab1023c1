"""A disabled entity, with all that it owns, is out of the game until it is enabled."""

import pytest

from mini_ecs import Entity, Fixed, Loop, Phase, Systems, on_event, reactive
from mini_ecs.motion import Lifetime, Position, Tween, run_tweens
from tests.world.parts import Health, Hit, Score


def test_enabling_an_owner_leaves_what_was_itself_disabled(world):
    room = world.spawn()
    rat, secret = world.spawn(owner=room), world.spawn(owner=room)
    world.disable(secret)
    world.disable(room)
    world.enable(rat)
    assert list(world.query(Entity)) == []
    world.enable(room)
    assert list(world.query(Entity)) == [room, rat]


def test_an_entity_is_disabled_while_it_has_a_disabled_owner(world):
    bag, hero = world.spawn(), world.spawn()
    world.disable(bag)
    coin = world.spawn(Health(), owner=bag)
    assert not world.is_enabled(coin)
    world.set_owner(coin, hero)
    assert world.is_enabled(coin)


def test_the_calls_that_take_an_entity_still_reach_it(world):
    changes = []
    entity = world.spawn(Score(1))
    world.disable(entity)
    world.decorate(Score, Health, lambda score: Health(score.points))
    assert (world.get(entity, Health), world.unique(Score), len(world)) == (Health(1), Score(1), 1)
    world.watch(lambda change: changes.append(change.action))
    assert world.despawn(entity)
    assert (changes, world.is_enabled(entity)) == (["despawn"], False)


def test_a_query_says_that_it_includes_them(world):
    query = world.query(Health).without(Score)
    assert repr(query) == "query(Health).without(Score)"
    assert repr(query.including_disabled()) == "query(Health).including_disabled().without(Score)"


def test_a_reactive_system_hears_them_leave_and_enter(world):
    loop, heard, rat = Loop(world), [], world.spawn(Health())
    Systems[Fixed].add_update(
        reactive(world.query(Entity), lambda ctx, c: heard.append((c.entered, c.exited)))
    )
    with loop:
        for switch in (world.enable, world.disable, world.enable):
            switch(rat)
            loop.step()
    assert heard == [([rat], []), ([], [rat]), ([rat], [])]


async def hit_later(ctx):
    await ctx.wait(0.4)
    ctx.world.emit(Hit())


@pytest.mark.parametrize("pause", [0, 1, 7])
def test_tweens_lifetimes_delays_and_tasks_stand_still(world, pause):
    loop, hits, room = Loop(world, [Phase(Fixed, hz=10)]), [], world.spawn()
    rat = world.spawn(Position(0, 0), Lifetime(1), owner=room)
    Tween.to(Position, lambda at: at.x, 10, seconds=1).start(world, rat)

    def direct(ctx):
        if ctx.tick == 0:
            ctx.after(0.4, lambda: world.emit(Hit()), owner=rat)
            ctx.start(hit_later(ctx), owner=rat)
        (world.disable if 2 <= ctx.tick < 2 + pause else world.enable)(room)

    Systems[Fixed].add_update(
        direct, run_tweens, on_event(Hit, lambda ctx, _: hits.append(ctx.tick))
    )
    with loop:
        loop.step(6 + pause)
    assert hits == [5 + pause] * 2
    assert world.get(rat, Position).x == pytest.approx(6)
    assert world.get(rat, Lifetime).seconds == pytest.approx(0.4)
