"""A space keeps many solids in a grid. Reading them all is the oracle."""

import gc
import math
import random
from unittest.mock import patch

import pytest

from mini_ecs import Entity, Loop, Scope, World
from mini_ecs.collision import Actor, Box, Solid, Space
from mini_ecs.collision._grid import Grid


def somewhere(dice):
    sizes = [dice.choice([4, 10, 10, 30, 30, 400]), dice.choice([4, 10, 30])]
    return Box(dice.uniform(0, 500), dice.uniform(0, 500), *sizes)


def level(seed, count=120):
    dice, world = random.Random(seed), World()
    for _ in range(count):
        world.spawn(somewhere(dice), Solid(dice.random() < 0.2))
        world.spawn(Box(dice.uniform(0, 500), dice.uniform(0, 500), 8, 8), Actor())
    return dice, world


def warm(space):
    space.blocked(Box(0, 0, 1, 1))
    assert space._solids._filed is not None


def reading_all():
    return patch("mini_ecs.collision._box_index._FEW_BOXES", math.inf)


@pytest.mark.parametrize("seed", range(4))
def test_every_kind_of_change_is_seen_by_the_next_move(seed):
    dice, world = level(seed)
    space, saved = Space(world), world.snapshot()
    for _ in range(120):
        warm(space)
        entity, box = dice.choice(list(world.query(Entity, Box).having(Solid)))
        match dice.randrange(9):
            case 0:
                box.x, box.y = dice.uniform(0, 500), dice.uniform(0, 500)
            case 1:
                box.width = dice.choice([1, 90, 1e9])
            case 2:
                world.replace(entity, box := somewhere(dice))
            case 3:
                world.replace(entity, Solid(not world.get(entity, Solid).one_way))
            case 4:
                world.despawn(entity)
            case 5:
                world.remove(entity, Solid)
            case 6:
                world.spawn(box := somewhere(dice), Solid())
            case 7:
                space.move(box, 30, 30)
            case 8:
                world.restore(saved)
        for probe in (Box(box.x, box.y - 9, 8, 8), somewhere(dice)):
            twin, dx, dy = probe.moved(0, 0), dice.uniform(-9, 9), dice.uniform(-9, 60)
            with reading_all():
                expected = space.move(twin, dx, dy)
            assert space.move(probe, dx, dy) == expected
            assert probe == twin


def test_many_lifts_carry_many_actors_as_a_few_would():
    (dice, world), (_, twin) = level(1), level(1)
    space = Space(world)
    for entity in list(world.query(Entity).having(Solid)) * 2:
        dx, dy = dice.uniform(-20, 20), dice.uniform(-20, 20)
        with reading_all():
            expected = Space(twin).move_solid(entity, dx, dy)
        assert space.move_solid(entity, dx, dy) == expected
    assert space._actors._filed is not None
    assert world.checksum() == twin.checksum()


def test_many_actors_on_a_few_solids_leave_boxes_plain():
    _, world = level(1)
    lift, *others = world.query(Entity).having(Solid)
    for entity in others:
        world.despawn(entity)
    gc.collect()  # the worlds of other tests
    Space(world).move_solid(lift, 1, 1)
    assert "__setattr__" not in vars(Box)


def test_a_solid_spawned_inside_a_handler_blocks_at_once():
    _, world = level(2)
    space, seen = Space(world), []
    warm(space)

    def build(name):
        world.spawn(Box(-100, -100, 8, 8), Solid())
        seen.append(space.blocked(Box(-99, -99, 2, 2)))

    world.query(str).on_enter(build)
    world.spawn("builder")
    assert seen == [True]


def test_two_spaces_see_one_edit_and_boxes_are_plain_again_afterwards():
    _, world = level(3)
    spaces = [Space(world), Space(world)]
    before = world.checksum()
    warm(spaces[0])
    warm(spaces[1])
    assert world.checksum() == before
    world.query(Box).having(Solid).first().__init__(-100, -100, 8, 8)
    assert [space.blocked(Box(-99, -99, 2, 2)) for space in spaces] == [True, True]
    del spaces, world
    gc.collect()
    assert "__setattr__" not in vars(Box)


def test_solids_are_back_in_place_after_the_loop_is_restored():
    _, world = level(4)
    space = Space(world)
    with Scope(), Loop(world) as loop:
        warm(space)
        saved = loop.snapshot()
        box = world.query(Box).having(Solid).first()
        home = box.moved(0, 0)
        box.x = box.y = -100
        assert space.raycast(-99, -200, 0, 150)
        loop.restore(saved)
        assert not space.raycast(-99, -200, 0, 150)
        ray = home.x + 1, home.y - 1, 0, 2
        with reading_all():
            expected = space.raycast(*ray)
        assert space.raycast(*ray) == expected is not None


def test_after_a_restore_only_the_solids_that_differ_are_filed_again():
    _, world = level(5)
    space, saved = Space(world), world.snapshot()
    world.query(Box).having(Solid).first().x += 50
    warm(space)
    world.restore(saved)
    with patch.object(Grid, "add", autospec=True, side_effect=Grid.add) as add:
        warm(space)
    assert add.call_count == 1
