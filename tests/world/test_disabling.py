"""A disabled entity, with all that it owns, is out of the game until it is enabled."""

import pygame
import pytest

from mini_ecs import Entity, Fixed, Loop, Phase, Systems, on_event, reactive
from mini_ecs.collision import Box, PackedBox, Sensor, Solid, Space, detect_overlaps
from mini_ecs.data import SaveFormat
from mini_ecs.motion import Lifetime, Position, Tween, run_tweens
from mini_ecs.pygame import Clip, PackedSprite, Sprite, draw_sprites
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


@pytest.mark.parametrize("walls", [1, 100])
@pytest.mark.parametrize("kind", [Box, PackedBox])
def test_a_disabled_solid_stops_nothing(world, kind, walls):
    space, room = Space(world), world.spawn()
    for number in range(walls):
        world.spawn(kind(20, 10 * number, 10, 10), Solid(), owner=room)
    stopped = []
    for switch in (world.enable, world.disable, world.enable):
        switch(room)
        stopped.append(space.move(Box(0, 0, 10, 10), 50, 0).right is not None)
    assert stopped == [True, False, True]


@pytest.mark.parametrize("dx", [25, 70], ids=["inside", "swept through"])
def test_a_sensor_misses_a_disabled_box(world, dx):
    loop, space, sensor, box = Loop(world), Space(world), Sensor(), Box(5, 0, 10, 10)
    world.spawn(Box(10, 0, 10, 10), sensor)
    ghost = world.spawn(box)
    Systems[Fixed].add_update(lambda ctx: space.move(box, dx, 0), detect_overlaps)
    touching = []
    with loop:
        for switch in (world.enable, world.disable, world.enable):
            switch(ghost)
            box.x = -20
            loop.step()
            touching.append(sensor.touching)
    assert touching[1:] == [(), (ghost,)]


def test_only_the_enabled_are_drawn(world):
    screen, dot = pygame.Surface((6, 1)), pygame.Surface((1, 1))
    dot.fill("white")
    plain = [world.spawn(Position(x, 0), Sprite(dot)) for x in range(2)]
    packed = [world.spawn(PackedBox(x, 0, 1, 1), PackedSprite()) for x in range(2, 6)]
    world.remove(packed[1], PackedSprite)  # so that those left to draw lie apart
    world.disable(plain[1])
    world.disable(packed[3])
    draw_sprites(world, screen, clips=[Clip([dot], fps=1)])
    assert [x for x in range(6) if screen.get_at((x, 0)).r] == [0, 2, 4]


def test_a_save_knows_which_were_themselves_disabled(world, tmp_path):
    saves, room = SaveFormat({}), world.spawn()
    rat, secret = world.spawn(owner=room), world.spawn(owner=room)
    world.disable(secret)
    world.disable(room)
    with Loop(world) as loop:
        saves.save(loop, tmp_path / "slot.json")
        world.clear()
        saves.load(loop, tmp_path / "slot.json")
    assert list(world.query(Entity)) == []
    world.enable(room)
    assert list(world.query(Entity)) == [room, rat]
