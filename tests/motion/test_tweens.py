from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple, get_args

import pytest

from mini_ecs import I32, Base, Fixed, Loop, MissingComponentError, Packed, Systems, Visual, World
from mini_ecs.data import SaveFormat
from mini_ecs.motion import Easing, Lifetime, Position, Tween, run_tweens, run_visual_tweens
from mini_ecs.motion._easing import CURVES


@dataclass
class Glow(Visual):
    strength: float = 0
    size: tuple[float, float] = (1, 1)


@dataclass(frozen=True)
class Score:
    points: int


class Ammo(Packed):
    rounds: I32


class Heat(NamedTuple):
    degrees: float


RIGHT = Tween.to(Position, lambda p: p.x, 60, seconds=1)
DOWN = Tween.by(Position, lambda p: p.y, 30, seconds=0.5)
BRIGHTEN = Tween.to(Glow, lambda g: g.strength, 1, seconds=1)


def game():
    loop = Loop(World())
    Systems[Fixed].add_update(run_tweens)
    Systems[Base].add_update(run_visual_tweens)
    return loop


@pytest.fixture
def loop():
    with game() as loop:
        yield loop


def path(loop, /, tween, steps, **options):
    position = Position(0, 0)
    tween.start(loop.world, loop.world.spawn(position), **options)
    places = []
    for count in steps:
        loop.step(count)
        places.append((round(position.x, 6), round(position.y, 6)))
    return places


def test_it_ends_exactly_on_time_and_leaves_nothing_behind(loop):
    entity = loop.world.spawn(Position(0.1, 0))
    RIGHT.start(loop.world, entity)
    loop.step(59)
    assert RIGHT.running(loop.world, entity)
    loop.step()
    assert not RIGHT.running(loop.world, entity)
    assert loop.world.components(entity) == (Position(60, 0),)


def test_a_sequence_plays_in_turn_and_also_plays_together(loop):
    sequence = RIGHT.then(Tween.wait(0.5)).then(DOWN)
    assert path(loop, sequence, [30, 60, 15, 99]) == [(30, 0), (60, 0), (60, 15), (60, 30)]
    assert path(loop, RIGHT.also(DOWN).then(DOWN), [15, 45, 30]) == [(15, 15), (60, 30), (60, 60)]


def test_in_a_loop_to_starts_again_and_by_goes_on(loop):
    assert path(loop, RIGHT.also(DOWN), [75, 60], loop=True) == [(15, 45), (15, 75)]


def test_a_step_longer_than_the_parts_loses_no_time(loop):
    hop = Tween.by(Position, lambda p: p.x, 1, seconds=1 / 600)
    assert path(loop, hop.then(hop).then(hop), [2], loop=True) == [(20, 0)]


def test_starting_replaces_only_changes_to_the_same_field(loop):
    entity = loop.world.spawn(Position(0, 0))
    RIGHT.also(DOWN).start(loop.world, entity)
    loop.step(15)
    Tween.to(Position, lambda p: p.x, 0, seconds=0.1).start(loop.world, entity)
    loop.step(60)
    assert loop.world.get(entity, Position) == Position(0, 30)


def test_stopping_a_loop_leaves_the_field_where_it_is(loop):
    entity = loop.world.spawn(Position(0, 0))
    RIGHT.start(loop.world, entity, loop=True)
    loop.step(30)
    RIGHT.stop(loop.world, entity)
    loop.step(10)
    (position,) = loop.world.components(entity)
    assert position.x == pytest.approx(30)


def test_frozen_packed_whole_and_tuple_fields(loop):
    entity = loop.world.spawn(Score(0), Ammo(0), Heat(0), Glow())
    for tween in (
        Tween.to(Score, lambda s: s.points, 10, seconds=1),
        Tween.to(Ammo, lambda a: a.rounds, 10, seconds=1),
        Tween.to(Heat, lambda h: h.degrees, 10, seconds=1),
        Tween.by(Glow, lambda g: g.size, (3, 6), seconds=1),
    ):
        tween.start(loop.world, entity)
    for _ in range(20):
        loop.advance(1 / 60)
    get = loop.world.get
    assert (get(entity, Score), get(entity, Ammo)) == (Score(3), Ammo(3))
    assert (get(entity, Heat).degrees, *get(entity, Glow).size) == pytest.approx((10 / 3, 2, 3))


def test_the_view_s_part_never_reaches_the_state():
    checksums = set()
    for fps, strength in ((30, 0), (144, 0.7)):
        with game() as loop:
            entity = loop.world.spawn(Position(), Glow(strength))
            RIGHT.also(BRIGHTEN).start(loop.world, entity)
            for _ in range(fps // 2):
                loop.advance(1 / fps)
            assert loop.world.get(entity, Glow).strength == pytest.approx((1 + strength) / 2)
            checksums.add(loop.world.checksum())
    assert len(checksums) == 1


def test_effects_play_in_frames_and_the_world_s_state_does_not(loop):
    entities = [world.spawn(Position(), Lifetime(0.01)) for world in (loop.world, loop.effects)]
    RIGHT.start(loop.world, entities[0])
    RIGHT.start(loop.effects, entities[1])
    loop.advance(0.005)
    assert loop.world.get(entities[0], Position).x == 0
    assert loop.effects.get(entities[1], Position).x == pytest.approx(0.3)
    loop.advance(0.005)
    assert (len(loop.world), len(loop.effects)) == (1, 0)


def test_a_lifetime_ends_on_its_step_with_what_it_owns(loop):
    loop.world.spawn(owner=loop.world.spawn(Lifetime(0.5)))
    loop.step(29)
    assert len(loop.world) == 2
    loop.step()
    assert len(loop.world) == 0


@pytest.mark.parametrize("looping", [False, True])
def test_a_tween_ends_when_its_component_is_removed(loop, looping):
    entity = loop.world.spawn(Position())
    RIGHT.start(loop.world, entity, loop=looping)
    loop.world.remove(entity, Position)
    loop.step()
    assert loop.world.components(entity) == ()


@pytest.mark.parametrize("way", ["restore", "load"])
def test_going_back_and_going_on_equals_never_having_stopped(loop, tmp_path, way):
    world = loop.world
    saves = SaveFormat({"position": Position})
    bounce = Tween.by(Position, lambda p: p.y, 9, seconds=0.3, ease="out_bounce")
    RIGHT.then(bounce).start(world, world.spawn(Position(3, 4), Lifetime(9)), loop=True)
    loop.step(67)
    snapshot = world.snapshot()
    if way == "load":
        saves.save(world, tmp_path / "save.json")
    loop.step(50)
    expected = world.checksum()
    world.restore(snapshot) if way == "restore" else saves.load(world, tmp_path / "save.json")
    loop.step(50)
    assert world.checksum() == expected


@pytest.mark.parametrize("name", get_args(Easing))
def test_every_easing_runs_from_0_to_1_without_a_jump(name):
    values = [CURVES[name](n / 1000) for n in range(1001)]
    assert (values[0], values[-1]) == pytest.approx((0, 1), abs=1e-12)
    assert max(abs(after - before) for before, after in pairwise(values)) < 0.05


def test_the_easings_have_their_usual_shapes():
    halfway = [CURVES[name](0.5) for name in ("in_quad", "out_cubic", "in_out_sine", "out_bounce")]
    assert halfway == pytest.approx([0.25, 0.875, 0.5, 0.765625])
    assert max(CURVES["out_back"](n / 100) for n in range(100)) == pytest.approx(1.1, abs=1e-3)


@pytest.mark.parametrize(
    ("call", "error", "message"),
    [
        (lambda w: Tween.to(Position, "x", 1, seconds=1), TypeError, "must pick one"),
        (lambda w: Tween.to(Position, lambda p: p.x + 1, 1, seconds=1), TypeError, "must pick"),
        (lambda w: Tween.to(Glow, lambda g: g.size.x, 1, seconds=1), TypeError, "must pick"),
        (lambda w: Tween.to(Position(), lambda p: p.x, 1, seconds=1), TypeError, "class first"),
        (lambda w: Tween.to(Position, lambda p: p.x, "1", seconds=1), ValueError, "finite"),
        (lambda w: Tween.to(Position, lambda p: p.x, 1, seconds=-1), ValueError, "seconds"),
        (lambda w: Tween.by(Glow, lambda g: g.size, 1, seconds=1, ease="x"), ValueError, "easing"),
        (lambda w: Tween.to(Glow, lambda g: g.size, 1, seconds=1).start(w, 1), TypeError, "form"),
        (lambda w: BRIGHTEN.also(RIGHT).start(w, 1), MissingComponentError, "no Position"),
        (lambda w: Tween.wait(0).start(w, 1, loop=True), ValueError, "Make it longer"),
    ],
)
def test_mistakes_are_refused_and_change_nothing(call, error, message):
    world = World()
    entity = world.spawn(Glow())
    with pytest.raises(error, match=message):
        call(world)
    assert world.components(entity) == (Glow(),)
