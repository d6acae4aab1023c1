import gc
import weakref
from math import floor

import pygame
import pytest
from hypothesis import given
from hypothesis import strategies as st

from mini_ecs import Base, Fixed, Loop, MissingComponentError, Systems, World
from mini_ecs.motion import Position, remember_positions
from mini_ecs.pygame import Animation, Camera, Clip, Sprite, animate_sprites, draw_sprites


def block(color="white", size=(2, 2)):
    image = pygame.Surface(size)
    image.fill(color)
    return image


def drawn(world, **options):
    screen = pygame.Surface((32, 32), pygame.SRCALPHA)
    draw_sprites(world, screen, **options)
    return screen


def covered(world, **options):
    return drawn(world, **options).get_bounding_rect()


def loop_that(world, change):
    def move(ctx):
        for position in ctx.world.query(Position):
            change(position)

    loop = Loop(world)
    Systems[Fixed].add_update(remember_positions, move)
    return loop


def run_right(position):
    position.x += 10


def test_half_way_through_a_step_it_is_drawn_at_5_and_stored_as_10():
    world = World()
    entity = world.spawn(Position(0, 0), Sprite(block()))
    with loop_that(world, run_right) as loop:
        loop.advance(1.5 / 60)
        assert loop.alpha() == pytest.approx(0.5)
    assert covered(world, alpha=0.5).x == 5
    assert world.get(entity, Position).at(0.5) == (5, 0)
    assert world.get(entity, Position).x == 10


@pytest.mark.parametrize("alpha", [0, 0.5, 0.99])
def test_a_teleport_is_never_drawn_in_between(alpha):
    world = World()
    world.spawn(Position(0, 0), Sprite(block()))
    with loop_that(world, lambda position: position.teleport(20, 10)) as loop:
        loop.step()
    assert covered(world, alpha=alpha).topleft == (20, 10)


def test_before_the_first_step_sprites_are_where_they_spawned():
    world = World()
    world.spawn(Position(7, 9), Sprite(block()))
    with loop_that(world, run_right) as loop:
        loop.advance(0.5 / 60)
        assert covered(world, alpha=loop.alpha()).topleft == (7, 9)


def test_minus_a_half_is_drawn_at_minus_one():
    world = World()
    world.spawn(Position(-0.5, -0.5), Sprite(block(size=(3, 3))))
    assert covered(world) == (0, 0, 2, 2)


def test_a_far_position_keeps_its_precision():
    world = World()
    entity = world.spawn(Position(100000.01, 2**30 + 3.5), Sprite(block()))
    camera = Camera((32, 32))
    camera.x, camera.y = 99990, 2**30
    assert covered(world, camera=camera).topleft == (10, 3)
    assert world.get(entity, Position).at(0.3)[0] == 100000.01


def test_positions_that_no_blit_could_take_are_culled():
    world = World()
    for far in (1e30, -1e30, float("inf"), float("-inf"), float("nan")):
        world.spawn(Position(far, -1), Sprite(block()))
        world.spawn(Position(-1, far), Sprite(block()))
    assert covered(world).size == (0, 0)


eighths = st.integers(-160, 400).map(lambda n: n / 8)
points = st.tuples(eighths, eighths)
sprites = st.tuples(points, st.none() | points, st.integers(-1, 1), *[st.booleans()] * 3)


@given(st.lists(sprites, max_size=12), st.sampled_from([0, 0.25, 1]), st.integers(-9, 9))
def test_the_batches_match_drawing_each_sprite_in_turn(specs, alpha, scroll):
    world = World()
    camera = Camera((32, 32))
    camera.x, camera.y = scroll, -scroll
    rows = []
    for number, (place, previous, layer, flip_x, flip_y, visible) in enumerate(specs):
        image = block((20 * number, 0, 255), (15, 12))
        image.set_at((0, 0), "red")
        sprite = Sprite(
            image, layer=layer, offset=(-3, 1.5), flip_x=flip_x, flip_y=flip_y, visible=visible
        )
        rows.append((Position(*place, previous=previous), sprite))
        world.spawn(*rows[-1])
    expected = pygame.Surface((32, 32), pygame.SRCALPHA)
    for position, sprite in sorted(rows, key=lambda row: row[1].layer):
        x, y = position.at(alpha)
        if sprite.visible:
            image = pygame.transform.flip(sprite.image, sprite.flip_x, sprite.flip_y)
            expected.blit(image, (floor(x - 3) - scroll, floor(y + 1.5) + scroll))
    assert drawn(world, alpha=alpha, camera=camera).get_buffer().raw == expected.get_buffer().raw


def test_only_the_layers_asked_for_are_drawn():
    world = World()
    world.spawn(Position(), Sprite(block("red"), layer=1))
    world.spawn(Position(), Sprite(block("blue"), layer=5))
    assert drawn(world, layers=range(5)).get_at((0, 0)) == pygame.Color("red")


def test_a_childs_sprite_follows_its_owner_through_the_tree():
    world = World()
    body = world.spawn(Position(0, 0), Sprite(block(), offset=(9, 9), visible=False))
    hand = world.spawn(Sprite(block(), offset=(2, 3), visible=False), owner=body)
    world.spawn(Sprite(block(), offset=(1, 1)), owner=hand)
    with loop_that(world, run_right) as loop:
        loop.step()
    assert covered(world, alpha=0.5).topleft == (8, 4)


def test_a_child_with_its_own_position_stays_there():
    world = World()
    world.spawn(Position(1, 2), Sprite(block()), owner=world.spawn(Position(20, 20)))
    assert covered(world).topleft == (1, 2)


def test_a_sprite_with_nowhere_to_be_is_an_error():
    world = World()
    world.spawn(Sprite(block()))
    with pytest.raises(MissingComponentError, match="entity 1 has a Sprite but nowhere"):
        drawn(world)


def test_a_flipped_sprite_fades_with_its_image_and_does_not_keep_it_alive():
    world = World()
    image = block()
    world.spawn(Position(), Sprite(image, flip_x=True))
    drawn(world)
    image.set_alpha(128)
    screen = block("black")
    draw_sprites(world, screen)
    assert screen.get_at((0, 0)).r == pytest.approx(128, abs=2)
    watcher = weakref.ref(image)
    del world, image
    gc.collect()
    assert watcher() is None


def test_an_image_that_no_sprite_shows_any_more_is_let_go():
    world = World()
    entity = world.spawn(Position(), Sprite(block(), flip_x=True))
    drawn(world)
    watcher = weakref.ref(world.get(entity, Sprite).image)
    world.despawn(entity)
    drawn(world)
    gc.collect()
    assert watcher() is None


def test_a_snapshot_brings_back_position_and_sprite():
    world = World()
    entity = world.spawn(Position(3, 4), Sprite(block()))
    before, snapshot = world.checksum(ignore=(Sprite,)), world.snapshot()
    world.get(entity, Position).x = 20
    assert world.checksum(ignore=(Sprite,)) != before
    world.restore(snapshot)
    assert world.checksum(ignore=(Sprite,)) == before
    assert covered(world).topleft == (3, 4)


@pytest.mark.parametrize(("repeat", "order"), [(True, [0, 1, 2, 0, 1]), (False, [0, 1, 2, 2, 2])])
def test_a_clip_shows_each_image_for_the_same_time(repeat, order):
    frames = [block(), block(), block()]
    world = World()
    sprite, animation = Sprite(frames[0]), Animation(Clip(frames, fps=10, loop=repeat))
    world.spawn(sprite, animation)
    loop = Loop(world)
    Systems[Base].add_update(animate_sprites)
    shown, finished = [], []
    with loop:
        for _ in range(30):
            shown.append(frames.index(sprite.image))
            finished.append(animation.finished)
            loop.advance(1 / 60)
    assert shown == [index for index in order for _ in range(6)]
    assert sum(finished) == (0 if repeat else 12)


def test_playing_the_same_clip_carries_on_even_after_a_restore():
    run, jump = Clip([block()]), Clip([block()])
    world = World()
    entity = world.spawn(Animation(run, time=0.3))
    world.restore(world.snapshot())
    animation = world.get(entity, Animation)
    animation.play(run)
    assert animation.time == 0.3
    animation.play(jump)
    assert (animation.clip, animation.time) == (jump, 0)


def test_a_one_shot_clip_turns_round_at_once_and_can_be_restarted():
    frames, world = [block(), block(), block()], World()
    clip = Clip(frames, fps=10, loop=False)
    world.spawn(sprite := Sprite(frames[0]), animation := Animation(clip))
    loop = Loop(world)
    Systems[Base].add_update(animate_sprites)

    def run(seconds):
        for _ in range(round(seconds * 20)):
            loop.advance(1 / 20)
        return frames.index(sprite.image), animation.finished

    with loop:
        assert run(2) == (2, True)
        animation.speed = -1
        assert [run(0.15), run(2)] == [(1, False), (0, True)]
        animation.play(clip, restart=True)
        assert [run(0.05), run(2)] == [(2, False), (0, True)]
        animation.speed = 1
        assert [run(0.15), run(2)] == [(1, False), (2, True)]
        animation.play(clip, restart=True)
        assert run(0.05) == (0, False)


def test_a_clip_needs_images_and_a_rate():
    with pytest.raises(ValueError, match="frames is empty"):
        Clip([])
    with pytest.raises(ValueError, match="fps must be"):
        Clip([block()], fps=0)
