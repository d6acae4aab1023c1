from dataclasses import dataclass, replace

import pytest

from mini_ecs import (
    Context,
    Fixed,
    Late,
    LifecycleError,
    Loop,
    MissingDataError,
    Phase,
    SceneStack,
    Systems,
    World,
)
from mini_ecs.systems._internal import replace_static, static_values


@dataclass
class Physics(Fixed):
    gravity: float


@dataclass
class Drawing(Late):
    zoom: int = 2


def test_each_phase_reads_its_own_instance(world):
    physics, seen = Physics(900), []
    loop = Loop(world, [Phase(physics, hz=60), Phase(Drawing)])
    Systems[Physics].add_update(lambda ctx: seen.append(ctx.static))
    Systems[Drawing].add_update(lambda ctx: seen.append(ctx.static))
    with loop:
        loop.advance(1 / 60)
    assert seen == [physics, Drawing(2)]
    assert seen[0] is physics


def test_a_registry_without_a_loop_takes_an_instance(world):
    seen = []
    Systems[Physics].create(world, Physics(5))
    Systems[Physics].add_update(lambda ctx: seen.append(ctx.static.gravity))
    Systems[Physics].initialize()
    Systems[Physics].update()
    assert seen == [5]


def test_each_scene_has_its_own_static_data():
    seen = []

    def scene(gravity):
        def build(scenes):
            loop = Loop(World(), [Phase(Physics(gravity), hz=60)])
            Systems[Physics].add_update(lambda ctx: seen.append(ctx.static.gravity))
            return loop

        return build

    with SceneStack(scene(1)) as scenes:
        for change in (lambda: scenes.push(scene(2)), scenes.pop, scenes.pop):
            scenes.advance(1 / 60)
            change()
    assert seen == [1, 2, 1]


def test_required_fields_with_no_instance_are_refused_at_the_start(world):
    loop = Loop(world, [Phase(Physics, hz=60)])
    with pytest.raises(MissingDataError, match=r"Physics needs its static data \(gravity\)"):
        loop.start()


def test_another_tags_instance_is_refused(world):
    with pytest.raises(TypeError, match="must be an instance of Physics"):
        Systems[Physics].create(world, Drawing())


def test_using_the_parent_tag_names_the_subtag(world):
    def fall(ctx: Context[Fixed]): ...

    Loop(world, [Phase(Physics(1), hz=60)])
    with pytest.raises(LifecycleError, match=r"Write Systems\[Physics\]"):
        Systems[Fixed].add_update(fall)
    assert Systems[Physics].add_update(fall).tag is Physics


def test_alpha_finds_a_subtag_of_fixed(world):
    with Loop(world, [Phase(Physics(1), hz=10)]) as loop:
        loop.advance(0.025)
        assert loop.alpha() == pytest.approx(0.25)


def test_a_phase_keeps_its_instance_when_its_rate_is_replaced():
    phase = replace(Phase(Physics(3), hz=60), hz=30)
    assert (phase.tag, phase.hz, phase.static) == (Physics, 30, Physics(3))


def test_tools_find_and_replace_values_in_frozen_tags_and_set_data(world):
    @dataclass(frozen=True, slots=True)
    class Tuned(Fixed):
        tuning: list
        other: list

    old, new = [1], [2]
    loop = Loop(world, [Phase(Tuned(old, [3]), hz=60), Phase(Late)])
    Systems[Late].set_data(old, key=list[int])
    replace_static(loop.scope, old, new)
    assert sorted(static_values(loop.scope)) == [new, new, [3]]
