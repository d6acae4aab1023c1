"""Ordinary Python is carried into the new code, and what the run has left alone is retuned."""

import pygame
import pytest

RIGHT = pygame.K_RIGHT


@pytest.fixture
def play(bench, capsys):
    """Starts a game with some additions. No reload in the test may fall back on the input."""

    def play(definitions, setup, frames=10):
        bench.write("# definitions", definitions, "# setup", setup)
        bench.open().frames(frames)
        return bench

    yield play
    assert set(capsys.readouterr().err.splitlines()) == {"mini-ecs: reloaded hopper.py"}


def test_a_plain_system_keeps_its_progress_and_gains_loses_and_retunes_attributes(play):
    definitions = """
class Clock:
    def __init__(self):
        self.time, self.rate = 0, 1
        self.spare = []

    def update(self, ctx):
        self.time += self.rate
"""
    bench = play(definitions, "global CLOCK; CLOCK = Clock(); Systems[Fixed].add_update(CLOCK)")
    bench.save("0, 1", "500, 100", "self.spare = []", "self.name = str(7)")
    bench.frames()
    assert vars(bench.module.CLOCK) == {"time": 110, "rate": 100, "name": "7"}


def test_spawned_objects_of_any_sort_of_class_gain_and_lose_fields(play):
    definitions = """
from typing import NamedTuple
from pydantic import BaseModel

class Plain:
    def __init__(self):
        self.kept = Mood.KEEN
        self.old = 1

class Pair(NamedTuple):
    kept: Mood
    old: int = 1

@dataclass(frozen=True)
class Frozen:
    kept: Mood
    old: int = 1

class Model(BaseModel):
    kept: Mood
    old: int = 1

def lay(ctx):
    if ctx.tick == 2:
        ctx.world.spawn(Plain(), Pair(Mood.KEEN), Frozen(Mood.KEEN), Model(kept=Mood.KEEN))
"""
    bench = play(definitions, "Systems[Fixed].add_update(lay)")
    bench.save("self.old = 1", "self.new = 5", *("old: int = 1", "new: int = 5") * 3)
    held = bench.loop.world.components(2)
    assert [type(each) for each in held] == [getattr(bench.module, type(e).__name__) for e in held]
    keen = bench.module.Mood.KEEN
    assert [(e.kept, e.new, hasattr(e, "old")) for e in held] == [(keen, 5, False)] * 4


def test_a_closures_variables_go_on_under_its_new_code(play):
    definitions = """
def stepper(by):
    total = 0

    def step(ctx):
        nonlocal total
        total += by
        ctx.world.unique(Hero).steps = total

    return step
"""
    bench = play(definitions, "Systems[Fixed].add_update(stepper(1))")
    bench.save("stepper(1)", "stepper(5)", "steps = total", "steps = -total")
    bench.frames()
    assert bench.part("Hero").steps == -15


@pytest.mark.parametrize(
    "callback", ["door.unlock", "partial(Door.unlock, door)", "lambda: door.unlock()"]
)
def test_a_waiting_call_runs_the_new_code_on_the_same_object(play, callback):
    definitions = f"""
from functools import partial

@dataclass
class Door:
    state: str = "locked"

    def unlock(self):
        self.state = "old"

def build(ctx):
    if ctx.tick == 2:
        door = Door()
        ctx.after(0.25, {callback}, owner=ctx.world.spawn(door))
"""
    bench = play(definitions, "Systems[Fixed].add_update(build)")
    bench.save('"old"', '"new"', "# before the hero", "world.spawn(Box(1, 1, 1, 1))")
    bench.frames(5)
    assert bench.part("Door").state == "locked"
    bench.frames(5)
    assert bench.part("Door").state == "new"
    assert bench.loop.world.get(3, bench.module.Door)


def test_a_held_lambda_is_not_mistaken_for_one_that_an_edit_puts_before_it(play):
    definitions = """
@dataclass
class Button:
    press: object

def build(ctx):
    spare = None
    if ctx.tick == 2:
        ctx.world.spawn(Button(lambda: SPEED))
"""
    bench = play(definitions, "Systems[Fixed].add_update(build)")
    bench.save("spare = None", "spare = lambda: 'wrong'", "SPEED = 1", "SPEED = 4")
    assert bench.part("Button").press() == 4


@pytest.mark.parametrize("decorator", ["@dataclass(frozen=True)", "@dataclass(eq=False)"])
def test_a_constant_that_the_run_holds_is_the_new_codes_constant(play, decorator):
    definitions = f"""
{decorator}
class Item:
    power: int

POTION, SWORD = Item(1), Item(2)

@dataclass
class Bag:
    worn: Item
    items: list = field(default_factory=list)

def loot(ctx):
    if ctx.tick == 2:
        for bag in ctx.world.query(Bag):
            bag.items.append(POTION)
"""
    bench = play(definitions, "world.spawn(Bag(POTION)); Systems[Fixed].add_update(loot)")
    bench.save("Item(1)", "Item(9)", "Bag(POTION)", "Bag(SWORD)")
    game, bag = bench.module, bench.part("Bag")
    assert (bag.items[0] is game.POTION, bag.worn is game.SWORD) == (True, True)
    assert game.POTION.power == 9


def test_an_object_that_replaces_a_constant_is_not_taken_for_it(play):
    definitions = """
@dataclass
class Item:
    power: int

FISTS = Item(1)

@dataclass
class Hand:
    item: Item

def arm(ctx):
    for hand in ctx.world.query(Hand):
        hand.item = Item(50)
"""
    bench = play(definitions, "world.spawn(Hand(FISTS)); Systems[Fixed].add_update(arm)")
    bench.save("Item(1)", "Item(2)")
    assert (bench.part("Hand").item.power, bench.module.FISTS.power) == (50, 2)


def test_ids_shift_in_the_containers_that_the_start_made(play):
    definitions = """
@dataclass
class Nest:
    eggs: list[Entity]
    broods: tuple[list[Entity], list[int]]
    by_name: dict[str, set[Entity]]

def lay(ctx):
    for nest in ctx.world.query(Nest) if ctx.tick == 2 else ():
        egg = ctx.world.spawn()
        for each in (nest.eggs, *nest.broods):
            each.append(egg)
        nest.by_name["a"].add(egg)
"""
    setup = "world.spawn(Nest([], ([], []), {'a': set()})); Systems[Fixed].add_update(lay)"
    bench = play(definitions, setup)
    bench.save("# before the hero", "world.spawn(Box(1, 1, 1, 1))")
    assert bench.part("Nest") == bench.module.Nest([4], ([4], [3]), {"a": {4}})


def test_an_edit_to_one_tuple_leaves_the_equal_ones_that_python_shares(play):
    definitions = """
@dataclass
class Pin:
    at: tuple

def pin(ctx):
    if ctx.tick == 2:
        ctx.world.spawn(Pin((3, 4)))
"""
    bench = play(definitions, "world.spawn(Pin((3, 4)));  Systems[Fixed].add_update(pin)")
    bench.save("(3, 4)));  ", "(5, 6)));  ")
    assert [pin.at for pin in bench.loop.world.query(bench.module.Pin)] == [(5, 6), (3, 4)]


def test_a_reload_changes_nothing_of_sets_generators_cycles_and_packed_handles(play):
    definitions = """
import numpy as np

class Spark(Packed):
    heat: F32

class Node:
    def __init__(self):
        self.count, self.me = 0, self

@dataclass
class Tangle:
    spark: Spark
    nodes: set = field(default_factory=lambda: {Node()})
    dice: object = field(default_factory=lambda: np.random.default_rng(1))
    rolls: dict = field(default_factory=dict)

    def update(self, ctx):
        self.spark.heat += 1
        for node in self.nodes:
            node.count += 1
        self.rolls[Mood.KEEN, ctx.tick] = [np.random.default_rng(ctx.tick), self.dice.random()]
        ctx.world.spawn(pygame.Vector2(ctx.tick, 1), np.arange(ctx.tick))
"""
    setup = """world.spawn_many(3, Spark(5))
    Systems[Fixed].add_update(Tangle(world.get(world.spawn(Spark(0)), Spark)))"""
    bench = play(definitions, setup)
    unbroken = bench.loop.checksum()
    bench.seek(5)
    bench.save("SPEED = 1", "SPEED = 1 ")
    bench.seek(10)
    assert bench.loop.checksum() == unbroken
    assert [each.heat for each in bench.loop.world.query(bench.module.Spark)] == [5, 5, 5, 10]


def test_a_new_field_with_no_default_takes_its_value_from_the_start(play):
    bench = play("", "pass", 0)
    bench.key(RIGHT, 10)
    bench.save("    mood:", "    age: int\n    mood:", "Hero()", "Hero(3)")
    assert bench.part("Hero") == bench.module.Hero(3, bench.module.Mood.KEEN, 10)


def test_a_waiting_event_whose_class_is_gone_is_dropped(play):
    definitions = """
class Bell: ...

def ring(ctx):
    ctx.world.emit(Bell()); ctx.emit_after(1, Bell())
"""
    setup = "Systems[Fixed].add_update(on_event(Bell, lambda ctx, _: 1 / (ctx.tick - 10)), ring)"
    bench = play(definitions, setup)
    bench.file.write_text(bench.file.read_text().replace("Bell", "Gong"))
    bench.wait_for_reload()
    bench.frames(2)
    assert bench.loop.ticks == 12


@pytest.mark.parametrize(
    ("systems", "totals"),
    [
        ("Tally('new'), Tally('a', 1), Tally('b', 2)", {"new": 1, "a": 11, "b": 22}),
        ("Tally('b', 2), Tally('a', 1)", {"a": 11, "b": 22}),
        ("Tally('b', 2)", {"b": 22}),
        ("Tally('a', 1), Tally('b', 5)", {"a": 11, "b": 25}),
    ],
)
def test_each_system_of_one_class_keeps_its_own_progress(play, systems, totals):
    definitions = """
TOTALS = {}

@dataclass
class Tally:
    name: str
    by: int = 1
    total: int = 0

    def update(self, ctx):
        self.total += self.by
        TOTALS[self.name] = self.total
"""
    first = "Tally('a', 1), Tally('b', 2)"
    bench = play(definitions, f"Systems[Fixed].add_update({first})")
    bench.save(first, systems)
    bench.frames()
    assert totals == bench.module.TOTALS
