"""What systems hold goes back to the right ones, in a game that may have changed since."""

import random
import re
import sys
from dataclasses import dataclass, field
from functools import partial
from types import SimpleNamespace
from typing import Final

import numpy as np
import pygame
import pytest

from mini_ecs import Base, Fixed, Loop, Scope, Systems, World, on_event
from mini_ecs.collision import Box, SpatialHash
from mini_ecs.data import FileError, SaveError, SaveFormat
from mini_ecs.motion import Tween


@dataclass
class Bag:
    items: list


SAVES = SaveFormat({"bag": Bag})


@pytest.fixture
def path(tmp_path):
    return tmp_path / "save.json"


def started(*systems, set_up=None):
    with Scope():
        loop = Loop(World())
        for system in systems:
            Systems[Fixed].add_update(system)
        if set_up is not None:
            set_up(loop)
        loop.start()
    return loop


def carry(path, old, new, saves=SAVES):
    """Run some systems for three steps, and load their save into a loop of others."""
    first, second = started(*old), started(*new)
    first.step(3)
    SAVES.save(first, path)
    saves.load(second, path)
    return first, second


class Plain:
    def __init__(self, seed):
        self.wind = random.Random(seed).random()
        self.seen = {}
        self.image = pygame.Surface((1, 1))

    def update(self, ctx):
        self.seen[ctx.tick, "tick"] = Bag([ctx.tick])


def test_a_plain_class_is_saved_whole_and_into_the_same_objects(path):
    old, new = Plain(1), Plain(2)
    seen, image = new.seen, new.image
    first, second = carry(path, [old], [new])
    assert (new.wind, new.seen) == (old.wind, old.seen)
    assert (new.seen is seen, new.image is image) == (True, True)
    assert second.checksum() == first.checksum()


def counter(log):
    count = 0

    def update(ctx):
        nonlocal count
        count += 1
        log.append(count)

    return update


def test_a_variable_that_is_assigned_after_the_start_keeps_its_handle(path):
    loop = started(lambda ctx: other.spawn())
    other = World()
    SAVES.save(loop, path)
    SAVES.load(loop, path)
    loop.step()
    assert len(other) == 1


def note(log, ctx):
    log.append(ctx.tick)


def test_closures_and_partials_are_saved(path):
    counts, ticks = [], []
    _, loop = carry(path, [counter([]), partial(note, [])], [counter(counts), partial(note, ticks)])
    loop.step()
    assert (counts, ticks) == ([1, 2, 3, 4], [0, 1, 2, 3])


@dataclass
class Tuned:
    step: Final[int] = 1
    log: Final[list[int]] = field(default_factory=list)
    dice: Final[random.Random] = field(default_factory=random.Random)
    count: int = 0

    def update(self, ctx):
        self.count += self.step
        self.log.append(self.count)


def test_a_final_field_takes_the_new_value_unless_it_has_changed_or_is_a_generator(path):
    old, new = Tuned(), Tuned(step=10)
    carry(path, [old], [new])[1].step()
    assert new.log == [1, 2, 3, 13]
    assert new.dice.random() == old.dice.random()


@dataclass(frozen=True)
class Frozen:
    step: int
    log: list[int] = field(default_factory=list)

    def update(self, ctx):
        self.log.append(self.step)


def test_a_frozen_system_is_tuning_but_for_what_changes_inside_it(path):
    carry(path, [Frozen(1)], [new := Frozen(5)])[1].step()
    assert new.log == [1, 1, 1, 5]


def test_a_field_that_becomes_final_is_retuned_in_older_saves(path):
    def walker(hint, speed):
        namespace = {"__annotations__": {"speed": hint}, "update": lambda self, ctx: None}
        return dataclass(type("Walker", (), namespace))(speed)

    carry(path, [walker(list[int], [1])], [new := walker(Final[list[int]], [2])])
    assert new.speed == [2]


@dataclass
class Speeds:
    walk: int


@dataclass
class Holding:
    held: object

    def update(self, ctx):
        pass


def test_static_data_that_a_system_holds_is_tuning(path):
    def start(speeds):
        return started(Holding(speeds), set_up=lambda _: Systems[Fixed].set_data(speeds))

    SAVES.save(start(Speeds(1)), path)
    SAVES.load(start(speeds := Speeds(2)), path)
    assert speeds.walk == 2


def test_what_has_no_plain_form_may_stay_as_it_was_set_up(path):
    mask = pygame.Mask((2, 2))
    carry(path, [Holding([pygame.Mask((2, 2)), print])], [new := Holding([mask, print])])
    assert new.held[0] is mask


def test_the_librarys_values_and_numpys_generators_are_saved_in_a_system(path):
    def held():
        return [Tween.wait(1), SpatialHash(8), np.random.default_rng()]

    old, new = Holding(held()), Holding(held())
    old.held[1].insert("bat", Box(0, 0, 2, 2))
    first, second = carry(path, [old], [new])
    assert (len(new.held[1]), new.held[2].random()) == (1, old.held[2].random())
    assert first.checksum() == second.checksum()


def test_a_generator_is_saved_through_the_method_that_a_system_keeps_of_it(path):
    old, new = Holding(random.Random(1).uniform), Holding(random.Random(2).uniform)
    carry(path, [old], [new])
    assert new.held(0, 1) == old.held(0, 1)


@dataclass
class Spawner:
    kind: str
    made: list[str] = field(default_factory=list)

    def update(self, ctx):
        self.made.append(self.kind)


@pytest.mark.parametrize(
    "kinds", [["ogre", "bat"], ["slime", "bat", "ogre"], ["ogre", "slime", "bat", "imp"]]
)
def test_progress_follows_its_system_when_others_come_and_move(path, kinds):
    new = list(map(Spawner, kinds))
    carry(path, [Spawner("bat"), Spawner("ogre")], new)
    assert new == [Spawner(k, [k] * 3 if k in ("bat", "ogre") else []) for k in kinds]


def test_a_batchs_switch_follows_its_system(path):
    def start(*kinds):
        batches = {}
        add = lambda _: batches.update({k: Systems[Fixed].add_update(Spawner(k)) for k in kinds})  # noqa: E731
        return started(set_up=add), batches

    loop, batches = start("bat", "ogre")
    batches["bat"].enabled = False
    SAVES.save(loop, path)
    loop, batches = start("ogre", "bat")
    SAVES.load(loop, path)
    assert (batches["bat"].enabled, batches["ogre"].enabled) == (False, True)


def migrating(migration):
    return SaveFormat({}, version=2, migrations={1: migration})


def test_progress_that_no_system_claims_is_refused_with_the_migration_that_drops_it(path):
    with pytest.raises(FileError, match=r"lambda data: data.remove_system\('Spawner'\)"):
        carry(path, [Spawner("bat"), Spawner("ogre")], [Spawner("ogre")])
    saves = migrating(lambda data: data.remove_system("Spawner"))
    saves.load(started(ogre := Spawner("ogre")), path)
    assert ogre.made == ["ogre"] * 3


@dataclass
class Hatcher(Spawner):
    pass


def test_a_renamed_system_gets_its_progress_by_a_migration(path):
    new = [Hatcher("ogre"), Hatcher("bat")]
    made = new[1].made
    saves = migrating(lambda data: data.rename_system("Spawner", "Hatcher"))
    carry(path, [Spawner("bat"), Spawner("ogre")], new, saves)
    assert (new[0].made, made) == (["ogre"] * 3, ["bat"] * 3)


def test_a_system_with_no_progress_may_go(path):
    _, loop = carry(path, [Holding([1]), counter([])], [counter(log := [])])
    assert (loop.ticks, log) == (3, [1, 2, 3])


def test_a_shared_object_is_found_by_whichever_system_now_holds_it_first(path):
    bag = Bag([])
    old, new = Bag([]), bag
    items = bag.items
    carry(
        path, [Holding(old), counter(old.items)], [Frozen(1, [new]), Holding(new), counter(items)]
    )
    assert (bag.items is items, items) == (True, [1, 2, 3])


@dataclass(frozen=True)
class Weapon:
    damage: int


class Potion:
    pass


SWORD, POTION, RACK = Weapon(3), Potion(), [Weapon(1), Weapon(2)]


def test_a_constant_loads_as_itself(path):
    world = World()
    world.spawn(Bag([SWORD, POTION, RACK[1], Weapon(3)]))
    SAVES.save(world, path)
    SAVES.load(later := World(), path)
    pairs = zip(later.get(1, Bag).items, [SWORD, POTION, RACK[1], SWORD], strict=True)
    assert [first is second for first, second in pairs] == [True, True, True, False]


@pytest.mark.parametrize("namesake_at", ["save", "load"])
def test_a_constant_loads_as_itself_when_a_namesake_comes_or_goes(path, monkeypatch, namesake_at):
    world = World()
    world.spawn(Bag([POTION]))
    for name in ("save", "load"):
        with monkeypatch.context() as patch:
            if name == namesake_at:
                patch.setitem(sys.modules, "tests.a_shop", SimpleNamespace(POTION=Potion()))
            getattr(SAVES, name)(world, path)
    assert world.get(1, Bag).items[0] is POTION


def test_a_constant_that_has_moved_to_another_module_loads_as_itself(path, monkeypatch):
    world, sword = World(), SWORD
    world.spawn(Bag([sword]))
    SAVES.save(world, path)
    monkeypatch.delitem(globals(), "SWORD")
    monkeypatch.setitem(sys.modules, "tests.armoury", SimpleNamespace(SWORD=sword))
    SAVES.load(world, path)
    assert world.get(1, Bag).items[0] is sword


def test_a_constant_that_has_gone_or_moved_in_its_list_loads_as_it_was(path, monkeypatch):
    world = World()
    world.spawn(Bag([SWORD, RACK[1]]))
    SAVES.save(world, path)
    monkeypatch.delitem(globals(), "SWORD")
    monkeypatch.setitem(globals(), "RACK", [Weapon(0), *RACK])
    SAVES.load(world, path)
    assert world.get(1, Bag).items == [Weapon(3), Weapon(2)]


def sunny():
    pass


def rainy():
    pass


BAT, OGRE, WEATHERS = Speeds(1), Speeds(2), (sunny, rainy)


@pytest.mark.parametrize(("old", "new"), [(BAT, OGRE), WEATHERS])
def test_the_constant_that_a_system_drew_as_it_was_set_up_is_saved(path, old, new):
    carry(path, [Holding(old)], [system := Holding(new)])
    assert (system.held is old, BAT.walk, OGRE.walk) == (True, 1, 2)


def test_the_static_data_that_a_system_drew_is_saved_but_may_be_retuned(path):
    def start(choices, drawn):
        system = Holding(choices[drawn])
        return started(system, set_up=lambda _: Systems[Fixed].set_data(Bag(choices))), system

    SAVES.save(start([Speeds(1), Speeds(2)], 0)[0], path)
    loop, system = start(choices := [Speeds(10), Speeds(20)], 1)
    SAVES.load(loop, path)
    assert (system.held is choices[0], choices) == (True, [Speeds(10), Speeds(20)])


@dataclass
class Ping:
    number: int


class Tally:
    total = 0

    def hear(self, ping):
        self.total += ping.number


def test_a_subscriber_is_saved_and_so_is_its_cancelling(path):
    def start():
        tally, held = Tally(), []

        def ping(ctx):
            ctx.world.emit(Ping(1))
            if ctx.tick == 1:
                held[0].cancel()

        return started(
            ping, set_up=lambda it: held.append(it.world.subscribe(Ping, tally.hear))
        ), tally

    loop, _ = start()
    loop.step(3)
    SAVES.save(loop, path)
    loop, tally = start()
    SAVES.load(loop, path)
    loop.step()
    assert tally.total == 2


class Listening(Plain):
    def hear(self, ctx, ping):
        pass


def test_an_object_keeps_its_progress_when_one_of_its_methods_is_no_longer_a_system(path):
    old, new = Listening(1), Listening(2)
    carry(path, [on_event(Ping, old.hear), old], [new])
    assert new.seen == old.seen != {}


class Hud:
    def update(self, ctx):
        self.paint = lambda: None

    def hear(self, ping):
        pass


def test_a_frame_phases_subscriber_does_not_prevent_a_save(path):
    def set_up(loop):
        Systems[Base].add_update(hud := Hud())
        loop.world.subscribe(Ping, hud.hear)

    loop = started(set_up=set_up)
    loop.advance(0.1)
    SAVES.save(loop, path)
    assert "Hud" not in path.read_text()


def spawn_bag(ctx, ping):
    ctx.world.spawn(Bag([ping.number]))


def test_sent_events_that_wait_are_saved_and_a_load_replaces_them(path):
    loop = started(on_event(Ping, spawn_bag))
    loop.send(Ping(1))
    SAVES.save(loop, path)
    loop = started(on_event(Ping, spawn_bag))
    loop.send(Ping(2))
    SAVES.load(loop, path)
    loop.step(2)
    assert list(loop.world.query(Bag)) == [Bag([1])]


def slow_down(ctx):
    ctx.loop.time_scale = 0.25


def test_the_time_scale_that_the_rules_set_is_saved(path):
    assert carry(path, [slow_down], [slow_down])[1].time_scale == 0.25


def test_a_step_that_was_cut_short_is_not_saved_until_a_load(path):
    loop = started(lambda ctx: 1 / (1 - ctx.tick))
    SAVES.save(loop, path)
    with pytest.raises(ZeroDivisionError):
        loop.step(2)
    with pytest.raises(SaveError, match="cut the latest step short"):
        SAVES.save(loop, path)
    SAVES.load(loop, path)
    SAVES.save(loop, path)
    assert loop.ticks == 0


class Late:
    """It makes what it holds in `init`, so a load before the start finds none of it."""

    def init(self, ctx):
        self.queries = [ctx.world.query(Bag)]
        self.pings = ctx.world.reader(Ping)

    def update(self, ctx):
        self.chosen = self.queries[0]
        ctx.world.emit(Ping(ctx.tick))


def test_a_loop_that_has_yet_to_start_loads_what_init_makes(path):
    first = started(Late())
    first.step(2)
    SAVES.save(first, path)
    loop = Loop(World())
    Systems[Fixed].add_update(late := Late())
    SAVES.load(loop, path)
    with loop:
        assert (late.chosen is late.queries[0], list(late.pings)) == (True, [Ping(0), Ping(1)])


@dataclass
class Rolled:
    dice: random.Random

    def __post_init__(self):
        self.roll = self.dice.random()


def test_a_constructor_that_a_save_or_a_load_calls_leaves_no_trace(path):
    def start():
        dice = random.Random(1)
        return started(Holding(dice), lambda ctx: ctx.world.spawn(Bag([Rolled(dice)]))), dice

    (first, ours), (second, theirs) = start(), start()
    first.step()
    before = ours.getstate()
    SAVES.save(first, path)
    SAVES.load(second, path)
    assert ours.getstate() == theirs.getstate() == before
    path.write_text(path.read_text().replace('"roll"', '"__roll"'))
    with pytest.raises(FileError, match="cannot have the attribute"):
        SAVES.load(second, path)
    assert theirs.getstate() == before


class Breeder:
    def __init__(self, seed):
        self.seeds = np.random.SeedSequence(np.array([seed, 1]))
        self.dice = np.random.default_rng(seed).spawn(2)[1]
        self.spare = np.random.default_rng(range(seed))

    def update(self, ctx):
        self.drawn = [self.dice.spawn(1)[0].random(), int(self.seeds.spawn(1)[0].pool[0])]


def test_numpys_generators_spawn_the_same_children_after_a_load(path):
    loop = started(first := Breeder(3))
    loop.step(2)
    SAVES.save(loop, path)
    loop.step()
    SAVES.load(other := started(second := Breeder(4)), path)
    other.step()
    assert second.drawn == first.drawn


def test_a_generator_that_was_saved_without_its_seeds_keeps_the_games(path):
    SAVES.save(started(first := Breeder(3)), path)
    path.write_text(re.sub(r', "seeds": \{"entropy": 3,[^}]*\}', "", path.read_text()))
    SAVES.load(started(second := Breeder(4)), path)
    assert second.dice.bit_generator.seed_seq.entropy == 4
    assert second.dice.random() == first.dice.random()
