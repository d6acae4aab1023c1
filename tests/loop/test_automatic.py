"""Tweens, lifetimes, animations, flashes and sensors work with no system added."""

import subprocess
import sys

import pygame
import pytest

from mini_ecs import Base, Fixed, Late, Loop, Phase, Profiler, Scope, Systems, SystemsType, World
from mini_ecs.collision import Box, OverlapBegan, Sensor, detect_overlaps
from mini_ecs.data import SaveFormat
from mini_ecs.motion import Lifetime, Position, Tween, run_tweens, run_visual_tweens
from mini_ecs.pygame import Animation, Clip, PackedSprite, Sprite, animate_sprites

IMAGES = [pygame.Surface((1, 1)) for _ in range(2)]


class Menus(Fixed): ...


class Rules(Fixed): ...


class Later(SystemsType): ...


def frames(loop, count):
    for _ in range(count):
        loop.advance(1 / 60)


def spent(world):
    return round((1 - next(iter(world.query(Lifetime))).seconds) * 60, 6)


@pytest.mark.parametrize("where", ["world", "effects"])
@pytest.mark.parametrize(
    "phases", [[Phase(Fixed, hz=60), Phase(Base)], [Phase(Later, hz=60)], [Phase(Late)]]
)
def test_each_component_works_by_itself(where, phases):
    with Loop(World(), phases) as loop:
        world = getattr(loop, where)
        sprite = Sprite(IMAGES[0], flash=0.1)
        door = world.spawn(Position(), sprite, Animation(Clip(IMAGES, loop=False)))
        spark = world.spawn(Lifetime(0.1))
        Tween.to(Position, lambda p: p.x, 5, seconds=0.1).start(world, door)
        Tween.to(Sprite, lambda s: s.angle, 90, seconds=0.1).start(world, door)
        frames(loop, 7)
        assert (world.get(door, Position).x, spark in world) == (5, False)
        assert (sprite.image, sprite.flash, sprite.angle) == (IMAGES[1], 0, 90)


def test_a_crowd_is_animated():
    with Loop(World()) as loop:
        bat = loop.world.spawn(PackedSprite())
        loop.advance(0.25)
        assert loop.world.get(bat, PackedSprite).time == 0.25


def test_a_sensor_sees_where_a_tween_has_put_a_box_in_the_same_step():
    with Loop(World()) as loop:
        began = loop.world.reader(OverlapBegan)
        door = loop.world.spawn(Box(0, 0, 5, 5), Sensor())
        hero = loop.world.spawn(Box(50, 0, 5, 5))
        Tween.to(Box, lambda box: box.x, 0, seconds=0).start(loop.world, hero)
        loop.step()
        assert list(began) == [OverlapBegan(door, hero)]


@pytest.mark.parametrize(
    ("how", "tag"),
    [("added", Menus), ("added", Rules), *(("called", t) for t in (Menus, Rules, Later))],
)
def test_a_system_that_the_game_runs_never_runs_twice(how, tag):
    loop = Loop(World(), [Phase(Menus, hz=60), Phase(Rules, hz=60), Phase(Later, hz=60)])
    loop.world.spawn(Lifetime(1))
    Systems[tag].add_update(run_tweens if how == "added" else lambda ctx: run_tweens(ctx))
    with loop:
        loop.step(10)
        assert spent(loop.world) == 10


@pytest.mark.parametrize("tag", [Base, Late])
def test_nor_does_one_of_the_view(tag):
    loop = Loop(World())
    loop.effects.spawn(Lifetime(1), sprite := Sprite(IMAGES[0], flash=1))
    Systems[tag].add_update(lambda ctx: animate_sprites(ctx) or run_visual_tweens(ctx))
    with loop:
        frames(loop, 6)
        assert (spent(loop.effects), sprite.flash) == (6, pytest.approx(0.9))


def test_a_system_that_is_added_and_switched_off_stays_off():
    loop = Loop(World())
    loop.world.spawn(Lifetime(1), Box(0, 0, 5, 5), sensor := Sensor())
    loop.world.spawn(Box(0, 0, 5, 5))
    Systems[Fixed].add_update(run_tweens, detect_overlaps, run_if=lambda ctx: False)
    with loop:
        loop.step(10)
        assert (spent(loop.world), sensor.touching) == (0, ())


def test_that_the_game_calls_a_system_is_state(tmp_path):
    def game():
        with Scope():
            loop = Loop(World())
            loop.world.spawn(Lifetime(1))
            Systems[Fixed].add_update(lambda ctx: ctx.tick != 3 or run_tweens(ctx))
        return loop

    saves = SaveFormat({"lifetime": Lifetime})
    with game() as loop, game() as other:
        start = loop.snapshot()
        loop.step(5)
        saves.save(loop, tmp_path / "save.json")
        loop.step(5)
        expected = loop.checksum()
        saves.load(other, tmp_path / "save.json")
        other.step(5)
        loop.restore(start)
        loop.step(10)
        assert (spent(loop.world), loop.checksum(), other.checksum()) == (4, expected, expected)


def test_a_call_from_outside_the_loop_takes_nothing_over():
    with Loop(World()) as loop:
        loop.world.spawn(Box(0, 0, 5, 5), sensor := Sensor())
        detect_overlaps(loop.world)
        other = loop.world.spawn(Box(0, 0, 5, 5))
        loop.step()
        assert sensor.touching == (other,)


@pytest.mark.parametrize("order", [1, -1])
def test_they_stand_still_with_the_rules_and_in_a_freeze(order):
    rules = Phase(Rules, hz=60, run_if=lambda ctx: ctx.loop.ticks < 10)
    loop = Loop(World(), [Phase(Menus, hz=60), rules][::order])
    loop.world.spawn(Lifetime(1))
    Systems[Menus].add_update(lambda ctx: ctx.tick or ctx.freeze(0.1))
    with loop:
        loop.step(30)
        assert spent(loop.world) == (3 if order == 1 else 4)  # The first phase counts the ticks.


def test_a_menu_over_the_same_world_does_not_move_it_on():
    with Loop(World()) as game, Scope(), Loop(game.world) as menu:
        game.world.spawn(Lifetime(1))
        frames(menu, 5)
        assert spent(game.world) == 0


def test_they_are_described_and_timed_only_while_they_have_work():
    with Loop(World()) as loop:
        frames(loop, 2)
        assert "automatic" not in Systems[Fixed].describe() + Systems[Base].describe()
        assert not loop.world.stats().queries
        loop.world.spawn(Lifetime(1))
        profiler = Profiler()
        profiler.watch(loop.scope)
        loop.step()
        assert Systems[Fixed].describe().split()[-3:] == ["run_tweens", "update", "automatic"]
        assert "run_tweens" in profiler.report()


def test_a_package_that_is_imported_while_the_loop_runs_works_too():
    program = """
from mini_ecs import Loop, World
with Loop(World()) as loop:
    loop.step()
    from mini_ecs.motion import Lifetime
    loop.world.spawn(Lifetime(0))
    loop.step()
    assert len(loop.world) == 0
"""
    assert subprocess.run([sys.executable, "-c", program], check=False).returncode == 0
