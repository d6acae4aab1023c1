import itertools
import random
from dataclasses import dataclass, field
from enum import Enum

import pytest

from mini_ecs import (
    F64,
    Base,
    Fixed,
    LifecycleError,
    Packed,
    Phase,
    Rewind,
    Systems,
    SystemsType,
    Visual,
    on_event,
)
from mini_ecs.testing import Harness, NondeterminismError, check_determinism

Action = Enum("Action", "JUMP")


class Slow(SystemsType):
    pass


@dataclass
class Walker:
    dice: random.Random = field(default_factory=lambda: random.Random(1))
    path: list[float] = field(default_factory=list)


class Spark(Packed):
    x: F64


def test_it_catches_the_global_random_and_names_the_field(ecs):
    def wander(ctx):
        ctx.world.get(2, Walker).path.append(random.random() if ctx.tick == 20 else 0)

    ecs.world.spawn()
    ecs.world.spawn(Walker())
    Systems[Fixed].add_update(wander)
    message = r"Tick 21 did not repeat: Walker\.path\[20\] of entity 2 was 0\.\d+, then 0\.\d+"
    with pytest.raises(NondeterminismError, match=message):
        check_determinism(ecs.loop)


def test_world_state_input_time_and_several_rates_all_pass():
    def wander(ctx):
        for walker in ctx.world.query(Walker):
            walker.path += [
                walker.dice.random(),
                ctx.time,
                ctx.tick,
                ctx.input.pressed(Action.JUMP),
            ]

    with Harness([Phase(Fixed, 60), Phase(Slow, 7)]) as ecs:
        ecs.world.spawn(Walker())
        Systems[Fixed].add_update(lambda ctx: wander(ctx), every=0.05)
        Systems[Slow].add_update(wander)
        check_determinism(ecs.loop, 60, input={3: Action.JUMP, 9: [], 30: Action.JUMP})
        path = ecs.world.get(1, Walker).path
        assert (ecs.loop.ticks, len(path), sum(path[3::4])) == (60, 4 * (20 + 7), 4)


def write_column(world, number):
    next(world.query(Spark).chunks())[Spark.x] = number


@pytest.mark.parametrize(
    ("leak", "message"),
    [
        (write_column, r"Spark\.x of entity 1 was 0\.0, then 8\.0"),
        (lambda world, n: n or world.spawn(), "entity 3 was alive only the first time"),
        (lambda world, n: n or world.add(2, "flag"), "held a str only the first time"),
        (lambda world, n: n or world.set_owner(2, 1), "entity 2 had an owner only the first time"),
        (lambda world, n: n or world.despawn(world.spawn()), "last id given out was 3, then 2"),
    ],
)
def test_it_catches_state_that_a_system_keeps_in_static_data(ecs, leak, message):
    ecs.world.spawn(Spark(0))
    ecs.world.spawn()
    Systems[Fixed].set_data(itertools.count())
    Systems[Fixed].add_update(lambda ctx: leak(ctx.world, next(ctx.data(itertools.count))))
    with pytest.raises(NondeterminismError, match=message):
        check_determinism(ecs.loop)


def test_ignored_classes_may_differ(ecs):
    ecs.world.spawn(Spark(0))
    Systems[Fixed].add_update(lambda ctx: write_column(ctx.world, random.random()))
    check_determinism(ecs.loop, 10, ignore=[Spark])
    assert ecs.loop.ticks == 10


def test_delays_unread_events_and_a_rewind_key_are_all_checked(ecs):
    def hear(ctx, event):
        ctx.world.spawn()

    def start_and_emit(ctx):
        ctx.after(0.1, ctx.world.spawn)
        ctx.emit_after(0.2, 2)
        ctx.world.emit(1)

    Systems[Fixed].add_update(on_event(int, hear), start_and_emit)
    Rewind(ecs.loop, action=Action.JUMP)
    check_determinism(ecs.loop, 50, input={20: Action.JUMP, 35: []})
    assert (ecs.loop.ticks, len(ecs.world)) == (20, 19 + 14 + 7)


def test_it_warns_of_steps_that_a_task_kept_it_from_checking(ecs):
    async def cutscene(ctx):
        await ctx.wait(0.3)
        ctx.world.spawn()

    Systems[Fixed].add_update(lambda ctx: ctx.tick == 3 and ctx.start(cutscene(ctx)))
    with pytest.warns(RuntimeWarning, match="lost the task cutscene"):
        check_determinism(ecs.loop, 40)
    assert (ecs.loop.ticks, len(ecs.world)) == (40, 1)


def test_it_names_the_field_of_a_system_that_differs(ecs):
    @dataclass
    class Spawner:
        luck: float = 0.0

        def update(self, ctx):
            self.luck = random.random()

    Systems[Fixed].add_update(Spawner())
    with pytest.raises(NondeterminismError, match=r"Spawner\.luck in Fixed was 0\.\d+, then"):
        check_determinism(ecs.loop)


@pytest.mark.parametrize("first_tick", [0, 130])
def test_it_names_a_frame_system_that_changes_the_state(ecs, first_tick):
    def bob(ctx):
        if ctx.loop.ticks >= first_tick:
            ctx.world.get(1, Walker).path = [ctx.time]

    ecs.world.spawn(Walker())
    Systems[Base].add_update(lambda ctx: None, bob)
    with pytest.raises(NondeterminismError, match=r"bob in Base, a frame phase.*Walker\.path"):
        check_determinism(ecs.loop, 150)


def test_it_names_a_frame_system_that_tells_the_simulation_something_directly(ecs):
    def menu(ctx):
        if ctx.input.pressed(Action.JUMP):
            ctx.world.emit(1)

    Systems[Fixed].add_update(on_event(int, lambda ctx, event: None))
    Systems[Base].add_update(menu)
    with pytest.raises(NondeterminismError, match=r"menu in Base.*use loop\.send"):
        check_determinism(ecs.loop, 20, input={10: Action.JUMP})


def test_frame_phases_may_change_the_view_pause_and_send(ecs):
    @dataclass
    class Glow(Visual):
        time: float = 0.0

    def show(ctx):
        ctx.world.replace(1, Glow(ctx.time))
        ctx.effects.spawn(Walker())
        ctx.loop.send(1)
        ctx.loop.paused = True

    ecs.world.spawn()
    Systems[Fixed].add_update(on_event(int, lambda ctx, event: ctx.world.spawn()))
    Systems[Base].add_update(show)
    check_determinism(ecs.loop, 20)
    assert (ecs.loop.ticks, len(ecs.world), ecs.loop.paused) == (20, 1, False)


class Camera:
    x = 0.0

    def to_world(self, x, y):
        return x + self.x, y

    def follow(self, ctx):
        self.x += (ctx.loop.ticks - self.x) * ctx.dt


@pytest.mark.parametrize("through_input", [True, False])
def test_aiming_through_the_camera_fails_and_input_aim_passes(ecs, through_input):
    camera = Camera()

    def shoot(ctx):
        target = ctx.input.aim if through_input else ctx.data(Camera).to_world(*ctx.input.pointer)
        ctx.world.get(1, Walker).path.append(target[0])

    ecs.world.spawn(Walker())
    Systems[Fixed].set_data(camera)
    Systems[Fixed].add_update(shoot)
    Systems[Base].add_update(camera.follow)
    if through_input:
        check_determinism(ecs.loop, 40)
        assert ecs.world.get(1, Walker).path[-1] > 0
    else:
        with pytest.raises(NondeterminismError, match=r"Walker\.path.*read ctx\.input\.aim"):
            check_determinism(ecs.loop, 40)


def test_a_closure_that_holds_a_component_passes(ecs):
    walker = Walker()
    ecs.world.spawn(walker)
    Systems[Fixed].add_update(lambda ctx: walker.path.append(ctx.tick))
    check_determinism(ecs.loop, 8)
    assert walker.path == list(range(8))


def test_it_fails_a_flag_in_static_data_that_only_the_first_run_finds_unset(ecs):
    def once(ctx):
        if not ctx.data(set):
            ctx.data(set).add(ctx.world.spawn())

    Systems[Fixed].set_data(set())
    Systems[Fixed].add_update(once)
    with pytest.raises(NondeterminismError, match=r"entity 1 was alive.*has been restored"):
        check_determinism(ecs.loop, 8)


def test_it_needs_a_loop_with_a_fixed_phase():
    with Harness([Phase(Base)]) as ecs:
        with pytest.raises(TypeError, match=r"is not a Loop\. Pass one, such as ecs\.loop"):
            check_determinism(ecs)
        with pytest.raises(LifecycleError, match="check_determinism: the loop has no fixed phase"):
            check_determinism(ecs.loop)
