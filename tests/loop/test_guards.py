"""Warnings while a game plays, of what would keep it from rewinding, saving or replaying."""

import cProfile
import io
import logging
import random
import sys
import time
import warnings
from dataclasses import dataclass, field
from datetime import datetime
from enum import Enum, auto
from functools import partial
from random import randint
from time import perf_counter

import pygame
import pytest

from mini_ecs import (
    F32,
    Base,
    Fixed,
    Late,
    Loop,
    Packed,
    Phase,
    Rewind,
    Systems,
    Unique,
    Visual,
    World,
    on_event,
)
from mini_ecs.data import Config, Recorder, SaveFormat
from mini_ecs.game import Game, Session, Status
from mini_ecs.testing import Harness, check_determinism


class Action(Enum):
    BUY = auto()


@dataclass
class Purse(Unique):
    coins: float = 0

    def gamble(self):
        self.coins += random.gauss(0, 1)


@dataclass
class Glow(Visual):
    level: float = 0


class Hit: ...


class Marked: ...


@pytest.fixture
def ecs():
    with Harness() as harness:
        harness.world.set_unique(Purse())
        yield harness


def heard(ecs, ticks=120, **options):
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        ecs.run(ticks=ticks, **options)
    return [str(each.message) for each in caught]


def idle(ctx): ...


def earn(ctx):
    ctx.world.unique(Purse).coins += 1


def hit_at_70(ctx):
    if ctx.tick == 70:
        ctx.world.emit(Hit())


# ---- frame phases


def buy(ctx):
    if ctx.input.pressed(Action.BUY):
        earn(ctx)


def earn_later(ctx):
    if ctx.tick > 20:
        earn(ctx)


def spawn_once(ctx):
    if ctx.tick == 50:
        ctx.world.spawn(Glow())


def mark_once(ctx):
    if ctx.tick == 50:
        ctx.world.add(ctx.world.unique_entity(Purse), Marked())


def reward(ctx, hit):
    earn(ctx)


@pytest.mark.parametrize(
    ("system", "options", "change"),
    [
        (earn, {}, "Purse.coins of entity 1 was written"),
        (earn_later, {}, "Purse.coins"),
        (earn, {"every": 0.9}, "Purse.coins"),
        (buy, {}, "Purse.coins"),
        (reward, {}, "Purse.coins"),
        (spawn_once, {}, "it spawned an entity"),
        (mark_once, {}, "it added a Marked"),
    ],
)
def test_a_frame_system_that_changes_the_state_is_named_once(ecs, system, options, change):
    Rewind(ecs.loop)
    Systems[Fixed].add_update(hit_at_70)
    Systems[Base].add_update(idle)
    Systems[Late].add_update(on_event(Hit, system) if system is reward else system, **options)
    Systems[Late].add_update(idle)
    (message,) = heard(ecs, input={40: Action.BUY, 45: []})
    assert system.__name__ in message.partition(" in Late, a frame phase, changed the state")[0]
    assert change in message
    assert "loop.send" in message
    assert heard(ecs, 300) == []


def test_a_change_that_does_not_come_again_is_reported_without_its_system(ecs):
    Rewind(ecs.loop)
    Systems[Late].add_update(lambda ctx: earn(ctx) if ctx.tick <= 16 else None, idle)
    (message,) = heard(ecs)
    assert message.startswith("A frame phase changed the state: Purse.coins")


def test_a_frame_phase_may_change_the_view_send_events_and_go_back(ecs):
    rewind, lamp = Rewind(ecs.loop), ecs.world.spawn()

    def show(ctx):
        ctx.world.discard(lamp, Glow) if ctx.tick % 2 else ctx.world.add(lamp, Glow(time.time()))
        ctx.effects.spawn(Marked())
        ctx.loop.send(Hit())
        rewind.back(ctx.tick % 2)

    Systems[Fixed].add_update(on_event(Hit, reward), lambda ctx: ctx.world.spawn(Marked()))
    Systems[Late].add_update(idle, show)
    assert heard(ecs, 240) == []


def test_drawing_entities_that_were_made_in_bulk_is_no_change(ecs):
    class Spark(Packed):
        x: F32

    Rewind(ecs.loop)
    Systems[Fixed].add_update(lambda ctx: ctx.world.spawn_many(3, Spark(1)), every=0.1)
    Systems[Late].add_update(lambda ctx: list(ctx.world.query(Spark)))
    assert heard(ecs) == []


# ---- fixed phases


@dataclass
class Spawner:
    wait: int = 70

    def update(self, ctx):
        self.wait -= 1
        if self.wait == 0:
            self.roll()

    def roll(self):
        return randint(1, 6)


def gamble_once(ctx):
    if ctx.tick == 77:
        ctx.world.unique(Purse).gamble()


def call_once(function, ctx):
    if ctx.tick == 77:
        function()


HIDDEN = {"clock": time.monotonic}


@pytest.mark.parametrize(
    ("system", "source"),
    [
        (lambda ctx: time.time(), "time.time"),
        (lambda ctx: perf_counter(), "time.perf_counter"),
        (lambda ctx: datetime.now(), "datetime.now"),
        (lambda ctx: pygame.time.get_ticks(), "pygame.time.get_ticks"),
        (lambda ctx: HIDDEN["clock"](), "time.monotonic"),
        (partial(call_once, time.time_ns), "time.time_ns"),
        (lambda ctx: random.random(), "the random module"),
        (Spawner(), "the random module"),
        (gamble_once, "the random module"),
        (on_event(Hit, lambda ctx, hit: random.choice("ab")), "the random module"),
    ],
)
def test_a_fixed_system_that_reads_outside_the_state_is_named_once(ecs, system, source):
    Rewind(ecs.loop)
    Systems[Fixed].add_update(hit_at_70)
    (name,) = Systems[Fixed].add_update(system).names
    (message,) = heard(ecs)
    assert message.startswith(f"{name} in Fixed, a fixed phase, uses ")
    assert source in message
    assert "test_guards.py, line" in message
    assert ("random.Random(seed)" if "random" in source else "ctx.time") in message
    assert heard(ecs, 300) == []


def test_a_system_that_seemed_right_is_followed_again(ecs):
    Rewind(ecs.loop)
    Systems[Fixed].add_update(lambda ctx: ctx.tick > 300 and HIDDEN["clock"]())
    assert heard(ecs, 300) == []
    assert len(heard(ecs, 120)) == 1


def test_a_condition_is_watched_too_and_still_decides(ecs):
    Rewind(ecs.loop)
    Systems[Fixed].add_update(earn, run_if=lambda ctx: random.random() < 2 and ctx.tick < 7)
    (message,) = heard(ecs)
    assert message.startswith("run_if of earn in Fixed")
    assert ecs.world.unique(Purse).coins == 7


def test_a_phases_condition_is_watched():
    with Harness([Phase(Fixed, hz=60, run_if=lambda ctx: time.time() > 0)]) as ecs:
        Rewind(ecs.loop)
        (message,) = heard(ecs)
    assert message.startswith("run_if in Fixed")


def test_a_correct_game_hears_nothing_and_each_effect_happens_once():
    log, text = logging.Logger("game"), io.StringIO()
    log.addHandler(logging.StreamHandler(text))
    write = log.warning

    @dataclass
    class Dice:
        dice: random.Random = field(default_factory=random.Random)
        debug: bool = False

        def update(self, ctx):
            ctx.world.unique(Purse).coins += self.dice.randint(1, 6) + random.Random(1).random()
            if self.debug:
                print(time.time())

    with Harness() as ecs:
        ecs.world.set_unique(Purse())
        Rewind(ecs.loop)
        Systems[Fixed].set_data(write)
        Systems[Fixed].add_update(Dice(), lambda ctx: ctx.data(type(log.warning))("step"))
        Systems[Late].add_update(lambda ctx: write("frame"))
        shared = random.getstate()
        assert heard(ecs, 240) == []
    assert text.getvalue() == "step\nframe\n" * 240
    assert random.getstate() == shared
    assert sys.getprofile() is None


def test_a_running_profiler_is_left_alone(ecs):
    Rewind(ecs.loop)
    Systems[Fixed].add_update(earn)
    with cProfile.Profile() as profile:
        heard(ecs)
    assert [each.callcount for each in profile.getstats() if each.code is earn.__code__] == [120]


# ---- which games are watched

SAVES = SaveFormat({"purse": Purse})


def add_faults():
    Systems[Fixed].add_update(lambda ctx: time.time())
    Systems[Late].add_update(earn)


@pytest.mark.parametrize(
    ("use", "count"),
    [
        (lambda loop, folder: None, 0),
        (lambda loop, folder: Rewind(loop), 2),
        (lambda loop, folder: loop.snapshot(), 2),
        (lambda loop, folder: SAVES.save(loop, folder / "save.json"), 2),
        (lambda loop, folder: Recorder("game").record(loop, Config()), 2),
        (lambda loop, folder: Recorder("game", background=True).record(loop, Config()), 0),
    ],
)
def test_only_a_game_that_relies_on_repeating_is_watched(ecs, tmp_path, use, count):
    add_faults()
    ecs.loop.start()
    use(ecs.loop, tmp_path)
    assert len(heard(ecs)) == count


@pytest.mark.parametrize(("visual", "count"), [((), 2), ((Purse,), 1)])
def test_a_game_with_saves_is_watched_from_its_start(ecs, visual, count):
    def start(launch):
        loop = launch.config.loop(World())
        loop.world.set_unique(Purse())
        add_faults()
        return Session(loop, lambda: Status("playing"))

    ecs.load(Game(name="shop", config=Config(), start=start, saves=SAVES, visual=visual))
    assert len(heard(ecs)) == count


@pytest.mark.parametrize(("name", "value"), [("frozen", True), ("platform", "emscripten")])
def test_a_built_game_is_not_watched(monkeypatch, name, value):
    monkeypatch.setattr(sys, name, value, raising=False)
    with Harness() as ecs:
        ecs.world.set_unique(Purse())
        Rewind(ecs.loop)
        add_faults()
        assert heard(ecs) == []


def test_the_determinism_check_leaves_a_watched_game_watched(ecs):
    Rewind(ecs.loop)
    Systems[Fixed].add_update(lambda ctx: time.time())
    check_determinism(ecs.loop, 8)
    assert len(heard(ecs)) == 1


def test_a_closed_loop_no_longer_watches_its_scope(ecs):
    Rewind(ecs.loop)
    ecs.loop.close()
    loop = Loop(World())
    Systems[Fixed].add_update(lambda ctx: time.time())
    with loop, warnings.catch_warnings(action="error"):
        loop.step(120)
    assert loop.ticks == 120
