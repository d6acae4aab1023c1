import gc
import weakref
from enum import Enum
from itertools import pairwise

import pygame
import pytest

from mini_ecs import (
    Base,
    Fixed,
    Late,
    Loop,
    MissingComponentError,
    Phase,
    Rewind,
    Systems,
    SystemsType,
    World,
)
from mini_ecs.collision import Box, PackedBox
from mini_ecs.motion import Position, remember_positions
from mini_ecs.pygame import (
    Animation,
    Camera,
    Clip,
    PackedSprite,
    Sprite,
    animate_sprites,
    draw_sprites,
    drawn_position,
)

STEP = 1 / 60


def block(color="white", size=(2, 2)):
    image = pygame.Surface(size)
    image.fill(color)
    return image


def drawn(source, **options):
    screen = pygame.Surface((400, 32), pygame.SRCALPHA)
    draw_sprites(source, screen, **options)
    return screen


def left(source):
    return drawn(source).get_bounding_rect().x


def run_right(ctx):
    for box in ctx.world.query(Box):
        box.x += 10
    for position in ctx.world.query(Position):
        position.x += 10


@pytest.fixture
def loop():
    """A loop, half way through a step, in which everything moves by 10 a step."""
    loop = Loop(World())
    Systems[Fixed].add_update(run_right)
    Systems[Base].add_update(animate_sprites)
    Systems[Late].add_update(lambda ctx: drawn(ctx))
    with loop:
        loop.advance(STEP / 2 + 1e-9)
        yield loop


def play(loop, frames=1):
    seen = []
    for _ in range(frames):
        loop.advance(STEP)
        seen.append(left(loop))
    return seen


def test_a_box_is_drawn_where_it_spawned_and_then_between_steps(loop):
    entity = loop.world.spawn(Box(20, 0, 4, 4), Sprite(block()))
    assert [left(loop), *play(loop, 3)] == [20, 25, 35, 45]
    assert drawn_position(loop, entity) == pytest.approx((45, 0), abs=1e-4)
    assert left(loop.world) == 50


def test_drawing_and_animating_leave_the_checksum_alone(loop):
    entity = loop.world.spawn(Box(20, 0, 4, 4))
    before = loop.world.checksum()
    loop.world.add(entity, Sprite(block(), flash=1))
    loop.world.add(entity, Animation(Clip([block()])))
    loop.advance(STEP / 4)
    assert loop.world.checksum() == before


def place_of(kind, x):
    return Position(x, 0) if kind is Position else kind(x, 0, 4, 4)


KINDS = [Position, Box, PackedBox]


class Slow(SystemsType): ...


def path_of(kind, change, frames, phases=None, frame=STEP):
    """Return where an entity is drawn in each frame, with `change(ctx, place)` in each step."""
    loop, xs = Loop(World(), phases or [Phase(Fixed, hz=60), Phase(Late)]), []
    entity = loop.world.spawn(place_of(kind, 0))
    for phase in loop.phases[:-1]:
        Systems[phase.tag].add_update(lambda ctx: change(ctx, ctx.world.get(entity, kind)))
    Systems[Late].add_update(lambda ctx: xs.append(drawn_position(ctx, entity)[0]))
    with loop:
        loop.advance(frame / 2)
        for _ in range(frames):
            loop.advance(frame)
    return xs[1:]


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("order", [1, -1])
@pytest.mark.parametrize("speeds", [{10: 0, 120: 1200}, {10: 300, 120: 0}, {10: 300, 120: 1200}])
def test_movement_is_even_whichever_phases_make_it_and_in_any_order(kind, order, speeds):
    def move(ctx, place):
        place.x += speeds[round(1 / ctx.dt)] * ctx.dt

    phases = [*[Phase(Slow, hz=10), Phase(Fixed, hz=120)][::order], Phase(Late)]
    xs = path_of(kind, move, 60, phases, 1 / 144)[16:]
    assert [b - a for a, b in pairwise(xs)] == pytest.approx([sum(speeds.values()) / 144] * 43)


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize(("jump", "told"), [(-20, True), (-300, False)])
def test_a_teleport_or_a_long_jump_is_not_drawn_on_the_way(kind, jump, told):
    def move(ctx, place):
        if ctx.tick != 1:
            place.x += 10
        elif told:
            place.teleport(jump, 0)
        else:
            place.x = jump

    assert path_of(kind, move, 3) == pytest.approx([5, jump, jump + 5], abs=1e-4)


@pytest.mark.parametrize("kind", KINDS)
def test_steady_movement_is_smooth_at_any_speed(kind):
    def move(ctx, place):
        place.x += 200

    assert path_of(kind, move, 3)[1:] == pytest.approx([300, 500], abs=1e-4)


@pytest.mark.parametrize("kind", [Position, Box])
def test_what_is_moved_between_steps_is_drawn_where_it_is_put(loop, kind):
    loop.world.spawn(place := place_of(kind, 20), Sprite(block()))
    play(loop, 3)
    place.x = 7
    assert left(loop) == 7


def test_a_game_that_remembers_positions_is_drawn_between_steps_from_its_first_frame():
    loop = Loop(World())
    loop.world.spawn(Position(0, 0), Sprite(block()))
    Systems[Fixed].add_update(remember_positions, run_right)
    with loop:
        loop.advance(1.55 * STEP)
        assert [left(loop), *play(loop, 2)] == [5, 15, 25]


def test_a_short_jump_is_not_drawn_on_the_way_if_the_sprite_says_so(loop):
    entity = loop.world.spawn(Box(20, 0, 4, 4), Sprite(block()))
    play(loop)
    loop.world.get(entity, Box).x = 0
    loop.world.get(entity, Sprite).teleported = True
    assert play(loop, 2) == [5, 15]


def test_a_sprite_that_says_so_in_a_step_is_drawn_at_the_end_of_that_step():
    loop = Loop(World())
    entity = loop.world.spawn(Box(20, 0, 4, 4), Sprite(block()))

    def jump(ctx):
        ctx.world.get(entity, Sprite).teleported = ctx.world.get(entity, Box).x == 50

    Systems[Fixed].add_update(run_right, jump)
    with loop:
        loop.advance(1.55 * STEP)
        assert [left(loop), *play(loop, 3)] == [30, 35, 50, 55]


def test_a_restore_between_frames_is_drawn_exactly(loop):
    loop.world.spawn(Box(20, 0, 4, 4), Sprite(block()))
    snapshot = loop.world.snapshot()
    play(loop, 2)
    loop.world.restore(snapshot)
    assert [left(loop), *play(loop)] == [20, 25]


@pytest.mark.parametrize("kind", ["box", "position", "child", "crowd"])
@pytest.mark.parametrize("despawned", [False, True])
def test_the_frames_after_a_restore_are_those_of_the_unbroken_run(kind, despawned):
    loop, clips = Loop(World()), [Clip([block()])]
    entity = loop.world.spawn(
        *{
            "box": [Box(0, 0, 2, 2), Sprite(block())],
            "position": [Position(0, 0), Sprite(block())],
            "child": [Box(0, 0, 2, 2)],
            "crowd": [PackedBox(0, 0, 2, 2), PackedSprite()],
        }[kind]
    )
    if kind == "child":
        loop.world.spawn(Sprite(block()), owner=entity)

    def move_the_crowd(ctx):
        for box in ctx.world.query(PackedBox):
            box.x += 10

    def frames(count):
        for _ in range(count):
            loop.advance(STEP)
            yield drawn(loop, clips=clips).get_bounding_rect().x

    Systems[Fixed].add_update(run_right, move_the_crowd)
    with loop:
        loop.advance(STEP / 2 + 1e-9)
        list(frames(2))
        snapshot = loop.snapshot()
        assert list(frames(3)) == [25, 35, 45]
        if despawned:
            loop.world.despawn(entity)
            list(frames(1))
        loop.restore(snapshot)
        assert list(frames(3)) == [25, 35, 45]


@pytest.mark.parametrize("kind", [Position, Box])
def test_a_rewind_moves_steadily_backwards(loop, kind):
    loop.world.spawn(place_of(kind, 0.5), Sprite(block()))
    snapshots = []
    for _ in range(4):
        snapshots.append(loop.world.snapshot())
        play(loop)
    loop.after_step(lambda: loop.world.restore(snapshots.pop()))
    assert play(loop, 3) == [35, 25, 15]


def test_a_child_follows_an_owner_that_has_only_a_box(loop):
    owner = loop.world.spawn(Box(20, 0, 4, 4))
    child = loop.world.spawn(Sprite(block(), offset=(3, 0)), owner=owner)
    assert play(loop, 3)[1:] == [38, 48]
    assert drawn_position(loop, child) == drawn_position(loop, owner)
    with pytest.raises(MissingComponentError, match="has no place"):
        drawn_position(loop, loop.world.spawn())


def test_an_anchor_joins_the_same_point_of_the_image_and_the_box():
    world = World()
    # 0.1 + 0.2 - 0.3 is a rounding error, as a box that rests on the ground may have.
    world.spawn(
        Box(10, 6 - (0.1 + 0.2 - 0.3) * 100, 4, 14), Sprite(block(size=(8, 16)), anchor="midbottom")
    )
    assert drawn(world).get_bounding_rect() == (8, 4, 8, 16)


def test_a_position_comes_before_a_box():
    world = World()
    world.spawn(Position(7, 0), Box(20, 0, 4, 4), Sprite(block()))
    assert left(world) == 7


def test_both_worlds_share_one_order_and_are_animated(loop):
    loop.effects.spawn(Position(0, 0), Sprite(block("red", (3, 1)), layer=0))
    loop.effects.spawn(Position(0, 0), Sprite(block("green", (1, 1)), layer=1))
    loop.world.spawn(Position(0, 0), Sprite(block("blue", (2, 1)), layer=1))
    screen = drawn(loop)
    assert [screen.get_at((x, 0)) for x in range(3)] == list(
        map(pygame.Color, ["green", "blue", "red"])
    )
    frames = [block(), block()]
    sprite = Sprite(frames[0], flash=0.05)
    loop.effects.spawn(Position(), sprite, Animation(Clip(frames)))
    play(loop, 6)
    assert (sprite.image, sprite.flash) == (frames[1], 0)


def test_a_registry_without_a_loop_draws_its_own_world():
    world, seen = World(), []
    world.spawn(Box(20, 0, 4, 4), Sprite(block()))
    Systems[Late].create(world)
    Systems[Late].add_update(animate_sprites, lambda ctx: seen.append(left(ctx)))
    Systems[Late].initialize()
    Systems[Late].update(STEP)
    assert seen == [20]


@pytest.mark.parametrize("zoom", [1, 1.5, 2])
@pytest.mark.parametrize("place", [lambda: Position(100.2, 20), lambda: Box(100.2, 20, 11, 7)])
@pytest.mark.parametrize("look", [{"offset": (-7.5, -4)}, {"anchor": "center"}])
def test_a_followed_sprite_of_odd_width_stands_still_on_screen(zoom, place, look):
    world, camera, place, seen = World(), Camera((400, 32), zoom=zoom), place(), set()
    entity = world.spawn(place, Sprite(block(size=(15, 8)), **look))

    def walk(ctx):
        place.x += 47.3 * ctx.dt

    def draw(ctx):
        camera.follow(*drawn_position(ctx, entity), ctx.dt)
        seen.add(drawn(ctx, camera=camera).get_bounding_rect().topleft)

    loop = Loop(world)
    Systems[Fixed].add_update(walk)
    Systems[Late].add_update(draw)
    with loop:
        for _ in range(60):
            loop.advance(1 / 75)
    assert len(seen) == 1


def test_drawing_does_not_keep_a_closed_loop_alive():
    with Loop(World()) as loop:
        loop.world.subscribe(int, lambda event, loop=loop: None)
        drawn(loop)
    watcher = weakref.ref(loop)
    del loop
    gc.collect()
    assert watcher() is None


@pytest.mark.parametrize("packed", [False, True])
def test_the_loop_s_own_rewind_is_drawn_between_steps(packed):
    loop, clips = Loop(World()), [Clip([block()])]
    if packed:
        loop.world.spawn(PackedBox(0, 0, 2, 2), PackedSprite())
    else:
        loop.world.spawn(Box(0, 0, 2, 2), Sprite(block()))

    def move(ctx):
        for box in ctx.world.query(PackedBox if packed else Box):
            box.x += 10

    def frames(count):
        for _ in range(count):
            loop.advance(STEP)
            yield drawn(loop, clips=clips).get_bounding_rect().x

    action = Enum("Action", "REWIND").REWIND
    Systems[Fixed].add_update(move)
    Rewind(loop, action=action)
    with loop:
        loop.advance(STEP / 2 + 1e-9)
        assert list(frames(5))[1:] == [15, 25, 35, 45]
        loop.input.press(action)
        assert list(frames(3)) == [45, 35, 25]
