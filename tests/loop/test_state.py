import itertools
import random
from dataclasses import dataclass, field
from enum import Enum

import pytest

from mini_ecs import (
    F64,
    Base,
    Entity,
    Fixed,
    LifecycleError,
    Loop,
    Packed,
    Rewind,
    Scope,
    Systems,
    Visual,
    World,
    on_event,
    reactive,
)
from mini_ecs.collision import Space
from mini_ecs.data import SaveFormat

Action = Enum("Action", "REWIND")


@dataclass
class Gem:
    colour: int = 0


@dataclass
class Shine(Visual):
    level: float


class Spark(Packed):
    x: F64


@pytest.fixture
def loop(world):
    return Loop(world)


def once(tag, action):
    class Once:
        def init(self, ctx):
            action(ctx)

    Systems[tag].add_call_once(Once())


async def forever(ctx, log):
    try:
        while True:
            await ctx.wait()
            log.append("running")
    finally:
        log.append("ended")


def test_a_live_task_is_refused_by_name_with_the_remedies(loop):
    once(Fixed, lambda ctx: ctx.start(forever(ctx, [])))
    with loop, pytest.raises(LifecycleError, match=r"task forever.*ctx.play.*droppable=True"):
        loop.snapshot()


def test_a_droppable_task_ends_at_a_restore_and_a_frame_task_goes_on(loop):
    fixed, frame = [], []
    owner = loop.world.spawn()
    once(Fixed, lambda ctx: ctx.start(forever(ctx, fixed), droppable=True))
    once(Base, lambda ctx: ctx.start(forever(ctx, frame), owner=owner))
    with loop:
        loop.advance(1 / 60)
        loop.restore(loop.snapshot())
        loop.advance(1 / 60)
        assert (fixed, frame) == (["ended"], ["running"])
        loop.world.despawn(owner)
        assert frame == ["running", "ended"]


@pytest.mark.filterwarnings("ignore:.*a frame phase, changed the state")
def test_a_frame_task_ends_if_its_owner_is_not_in_the_snapshot(loop):
    log = []
    Systems[Base].add_update(lambda ctx: ctx.start(forever(ctx, log), owner=ctx.world.spawn()))
    with loop:
        empty = loop.snapshot()
        loop.advance(0)
        loop.restore(empty)
        assert log == ["ended"]


def test_the_task_of_a_restored_call_can_still_cancel_it(loop):
    tasks = []
    once(Fixed, lambda ctx: tasks.append(ctx.after(0.1, ctx.world.spawn)))
    with loop:
        start = loop.snapshot()
        loop.step(10)
        assert (tasks[0].done, len(loop.world)) == (True, 1)
        loop.restore(start)
        assert not tasks[0].done
        tasks[0].cancel()
        loop.step(10)
        assert len(loop.world) == 0


def test_frame_phases_hear_what_went_what_came_and_the_rest_as_changed(loop, world):
    heard = []
    Systems[Base].add_update(
        reactive(world.query(Entity, Gem, Spark), lambda ctx, changes: heard.append(changes))
    )
    kept, lost = world.spawn(Gem(1), Spark(1)), world.spawn(Gem(2), Spark(2))
    with loop:
        start = loop.snapshot()
        world.despawn(lost)
        world.replace(kept, Gem(5))
        new = world.spawn(Gem(3), Spark(3))
        loop.advance(0)
        world.spawn(Gem(4), Spark(4))  # it never hears of this one
        loop.restore(start)
        loop.advance(0)
    changes = heard[-1]
    assert list(changes.entered) == [(lost, Gem(2), Spark(2))]
    assert list(changes.exited) == [(new, Gem(3), Spark(3))]
    assert list(changes.changed) == [(kept, Gem(1), Spark(1))]
    assert list(changes.previous) == [(kept, Gem(5), Spark(1))]


def test_a_worlds_restore_tells_a_collector_what_went_and_what_came(world):
    lost = world.spawn(Gem(1))
    start, collector = world.snapshot(), world.query(Gem).collect()
    world.despawn(lost)
    world.spawn(Gem(2))
    collector.drain()
    world.restore(start)
    changes = collector.drain()
    assert (list(changes.entered), list(changes.exited)) == ([Gem(1)], [Gem(2)])


def test_fields_go_back_in_the_objects_that_others_share(loop, world):
    @dataclass
    class Waves:
        waves: list
        dice: random.Random
        space: Space
        current: Gem | None = None

        def update(self, ctx):
            self.current = self.waves[ctx.tick % 2]
            self.current.colour += self.dice.randrange(1, 9)

    waves, dice, space = [Gem(), Gem()], random.Random(1), Space(world)
    system = Waves(waves, dice, space)
    Systems[Fixed].add_update(system)
    with loop:
        loop.step()
        snapshot, then = loop.snapshot(), ([gem.colour for gem in waves], dice.getstate())
        loop.step(3)
        loop.restore(snapshot)
    assert ([gem.colour for gem in waves], dice.getstate()) == then
    assert system.current is waves[0]
    assert [id(system.waves), id(system.dice), id(system.space)] == [id(waves), id(dice), id(space)]


def test_the_dataclass_behind_a_bound_handler_is_state(loop):
    @dataclass
    class Score:
        hits: int = 0

        def count(self, ctx, event):
            self.hits += 1

    score = Score()
    Systems[Fixed].add_update(on_event(int, score.count))
    with loop:
        start, checksum = loop.snapshot(), loop.checksum()
        loop.send(1)
        loop.step()
        assert score.hits == 1
        loop.restore(start)
        assert (score.hits, loop.checksum()) == (0, checksum)


def test_a_field_that_cannot_be_copied_runs_but_is_refused_by_name(loop):
    @dataclass
    class Namer:
        ids: object = field(default_factory=itertools.count)

        def update(self, ctx):
            next(self.ids)

    Systems[Fixed].add_update(Namer())
    with loop:
        loop.step()
        assert len(loop.checksum()) == 32
        with pytest.raises(TypeError, match=r"Namer\.ids holds a value of type itertools\.count"):
            loop.snapshot()


def test_the_view_is_in_no_checksum_and_visuals_come_back_with_their_entities(loop, world):
    gem = world.spawn(Gem())
    with loop:
        checksum = loop.checksum()
        world.add(gem, Shine(1))
        spark = loop.effects.spawn(Gem())
        assert loop.checksum() == checksum
        snapshot = loop.snapshot()
        world.despawn(gem)
        loop.restore(snapshot)
        assert (world.get(gem, Shine), spark in loop.effects) == (Shine(1), True)


@pytest.mark.parametrize(
    "change",
    [
        lambda ctx, batch: ctx.world.emit(1),
        lambda ctx, batch: ctx.emit_after(1, "later"),
        lambda ctx, batch: setattr(batch, "enabled", False),
    ],
)
def test_the_checksum_sees_state_outside_the_world(loop, change):
    contexts, batch = [], Systems[Fixed].add_update(on_event(int, lambda ctx, event: None))
    once(Fixed, contexts.append)
    with loop:
        before = loop.checksum()
        change(contexts[0], batch)
        assert loop.checksum() != before


def test_a_frame_system_may_restore_and_a_fixed_one_may_not(loop):
    snapshots = []
    Systems[Base].add_update(lambda ctx: loop.restore(snapshots[0]))
    Systems[Fixed].add_update(lambda ctx: ctx.tick == 5 and loop.snapshot())
    with loop:
        snapshots.append(loop.snapshot())
        loop.advance(3 / 60)
        assert loop.ticks == 0
        with pytest.raises(LifecycleError, match="a fixed system is running"):
            loop.step(9)


def test_a_restore_before_the_start_takes_effect_after_init(loop):
    with Scope(), Loop(World()) as other:
        other.step(7)
        snapshot = other.snapshot()
    once(Fixed, lambda ctx: ctx.world.spawn())
    loop.restore(snapshot)
    with loop:
        assert (loop.ticks, len(loop.world)) == (7, 0)


def test_a_worlds_snapshot_is_not_a_loops(loop):
    with loop, pytest.raises(TypeError, match=r"loop\.snapshot\(\)"):
        loop.restore(loop.world.snapshot())


def test_holding_the_action_goes_back_a_step_for_each_step(loop):
    allowed, heard = [True], []
    Systems[Fixed].add_update(lambda ctx: ctx.world.spawn())
    Systems[Fixed].add_update(on_event(str, lambda ctx, event: heard.append(ctx.tick)))
    rewind = Rewind(loop, action=Action.REWIND, allow=lambda: allowed[0])
    with loop:
        loop.step(10)
        loop.input.press(Action.REWIND)
        loop.send("kept until a real step")
        loop.advance(4 / 60)
        assert (loop.ticks, len(loop.world), len(rewind), rewind.rewinding) == (6, 6, 6, True)
        loop.step(20)
        assert (loop.ticks, heard) == (0, [])
        allowed[0] = False
        loop.step(2)
        assert (loop.ticks, len(rewind), rewind.rewinding, heard) == (2, 2, False, [0])


def test_a_snapshot_brings_back_the_past_that_a_rewind_could_reach(loop):
    rewind = Rewind(loop, capacity=5)
    with loop:
        loop.step(8)
        snapshot = loop.snapshot()
        loop.step(20)
        loop.restore(snapshot)
        assert (rewind.back(99), loop.ticks) == (5, 3)


def test_recording_by_hand_too_does_not_double_a_loops_history(loop):
    rewind = Rewind(loop)
    loop.after_step(rewind.record)
    with loop:
        loop.step(5)
        assert (rewind.back(2), loop.ticks) == (2, 3)


def test_an_action_needs_a_loop(world):
    with pytest.raises(TypeError, match="pass the loop"):
        Rewind(world, action=Action.REWIND)


@dataclass
class Polish:
    gem: Gem


@pytest.mark.parametrize("through_a_file", [False, True])
def test_components_held_in_lists_and_events_stay_the_worlds_own(
    loop, world, through_a_file, tmp_path
):
    @dataclass
    class Jeweller:
        gems: list[Gem] = field(default_factory=list)

        def update(self, ctx):
            for gem in self.gems:
                gem.colour += 1
            self.gems.append(Gem())
            ctx.world.spawn(self.gems[-1])
            ctx.world.emit(Polish(self.gems[0]))
            ctx.emit_after(0.03, Polish(self.gems[-1]))

    def polish(ctx, event):
        event.gem.colour += 100

    Systems[Fixed].add_update(on_event(Polish, polish), Jeweller())
    saves = SaveFormat({"gem": Gem})
    with loop:
        loop.step(3)
        snapshot = loop.snapshot()
        saves.save(loop, tmp_path / "save.json")
        loop.step(4)
        unbroken = [gem.colour for gem in world.query(Gem)]
        saves.load(loop, tmp_path / "save.json") if through_a_file else loop.restore(snapshot)
        loop.step(4)
        assert [gem.colour for gem in world.query(Gem)] == unbroken
