"""A running tween leaves its entity in the chunk that it was in."""

from dataclasses import dataclass

import numpy as np
import pytest

from mini_ecs import F64, Base, Fixed, Loop, Packed, Systems, Visual, World
from mini_ecs.data import SaveFormat
from mini_ecs.motion import Tween, run_tweens, run_visual_tweens


class Bat(Packed):
    speed: F64
    height: F64


class Glow(Packed, Visual):
    strength: F64


@dataclass
class Leader:
    pass


FLASH = Tween.to(Glow, lambda glow: glow.strength, 1, seconds=0.11)
CLIMB = Tween.to(Bat, lambda bat: bat.height, 60, seconds=1)


def number_the_rows(ctx):
    for chunk in ctx.world.query(Bat).chunks():
        chunk[Bat.speed] += np.arange(len(chunk))


@pytest.fixture(params=["unwatched", "watched"])
def loop(request):
    loop = Loop(World())
    loop.world.spawn_many(4, Bat(0, 0), Glow(0))
    if request.param == "watched":  # which takes every change off the fast path
        loop.world.watch(lambda change: None)
    Systems[Fixed].add_update(run_tweens, number_the_rows)
    Systems[Base].add_update(run_visual_tweens)
    with loop:
        yield loop


def bats(loop):
    return [(round(bat.speed), round(bat.height)) for bat in loop.world.query(Bat)]


@pytest.mark.parametrize("fps", [10, 60, 144])
def test_a_tween_of_the_view_does_not_change_what_a_chunk_loop_computes(loop, fps):
    FLASH.start(loop.world, 2)
    while loop.ticks < 60:
        loop.advance(1 / fps)
    assert bats(loop) == [(0, 0), (60, 0), (120, 0), (180, 0)]
    assert [glow.strength for glow in loop.world.query(Glow)] == [0, 1, 0, 0]


def test_a_tween_may_start_inside_a_chunk_loop(loop):
    for chunk in loop.world.query(Bat).chunks():
        for entity in chunk.entities[1:3]:
            CLIMB.start(loop.world, entity)
        chunk[Bat.speed] = 5
    loop.step(60)
    assert bats(loop) == [(5, 0), (65, 60), (125, 60), (185, 0)]


@pytest.mark.parametrize("by", ["restore", "load"])
def test_a_tween_goes_on_after_going_back(loop, by, tmp_path):
    saves, path = SaveFormat({"bat": Bat}), tmp_path / "save.json"
    CLIMB.start(loop.world, 2)
    loop.step(30)
    snapshot = loop.snapshot()
    saves.save(loop, path)
    loop.step(30)
    unbroken = loop.checksum()
    loop.restore(snapshot) if by == "restore" else saves.load(loop, path)
    assert bats(loop) == [(0, 0), (30, 30), (60, 0), (90, 0)]
    loop.step(30)
    assert (bats(loop)[1], loop.checksum()) == ((60, 60), unbroken)


def test_a_tweened_entity_still_changes_chunk_and_despawns(loop):
    world = loop.world
    CLIMB.start(world, 2)
    CLIMB.start(world, 3)
    world.add(2, Leader())
    assert [chunk.entities.tolist() for chunk in world.query(Bat).chunks()] == [[1, 3, 4], [2]]
    for chunk in world.query(Bat).chunks():
        chunk.despawn(chunk.entities == 3)
    loop.step(60)
    assert bats(loop) == [(0, 0), (0, 60), (60, 0)]
