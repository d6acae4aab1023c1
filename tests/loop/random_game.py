"""Games made at random from every feature whose state a loop keeps."""

import random
from collections import Counter
from dataclasses import dataclass, field
from enum import Enum
from functools import partial

from mini_ecs import (
    F64,
    Base,
    Entity,
    Fixed,
    InputState,
    Loop,
    Packed,
    Phase,
    Reader,
    Scope,
    SystemsType,
    Unique,
    Visual,
    World,
    on_event,
    reactive,
    systems_for,
)
from mini_ecs.data import SaveFormat


class Action(Enum):
    FIRE = 1
    DUCK = 2


class Slow(SystemsType):
    pass


class Fast(SystemsType):
    pass


@dataclass
class Health:
    points: int


@dataclass(frozen=True)
class Armour:
    plates: int


class Spark(Packed):
    x: F64


@dataclass
class Glow(Visual):
    time: float


@dataclass
class Journal(Unique):
    """All that any system has seen, folded into a number, so that any slip shows for good."""

    total: int = 0

    def note(self, *numbers):
        for number in numbers:
            self.total = (self.total * 31 + round(number * 1000)) % 1_000_003


@dataclass
class Hit:
    damage: int


@dataclass
class CriticalHit(Hit):
    pass


@dataclass
class Stats:
    spawned: int = 0


class Item:
    def __init__(self, worth):
        self.worth = worth


POTION, ELIXIR = Item(3), Item(5)


@dataclass
class Bag:
    items: list[Item]
    counts: dict[str, int] = field(default_factory=Counter)
    is_open: bool = False

    def toggle(self):
        self.is_open = not self.is_open


SAVES = SaveFormat(
    {"health": Health, "armour": Armour, "spark": Spark, "journal": Journal, "bag": Bag}
)


def note(ctx, *numbers):
    ctx.world.unique(Journal).note(*numbers)


def someone(ctx, dice):
    living = list(ctx.world.query(Entity).having(Health))
    return dice.choice(living) if living else None


@dataclass
class Spawner:
    dice: random.Random
    stats: Stats  # shared with other systems
    recent: list[Entity] = field(default_factory=list)

    def update(self, ctx):
        extras = self.dice.sample([Armour(2), Spark(ctx.time)], self.dice.randrange(3))
        owner = someone(ctx, self.dice) if self.dice.random() < 0.3 else None
        self.recent.append(ctx.world.spawn(Health(self.dice.randrange(9)), *extras, owner=owner))
        self.stats.spawned += 1
        if len(self.recent) > 3:
            ctx.world.despawn(self.recent.pop(self.dice.randrange(3)))
        note(ctx, self.stats.spawned)


@dataclass
class Editor:
    dice: random.Random

    def update(self, ctx):
        world, entity, choice = ctx.world, someone(ctx, self.dice), self.dice.randrange(6)
        if entity is None:
            return
        if choice == 0:
            world.replace(entity, Health(self.dice.randrange(9)))
        elif choice == 1:
            world.get(entity, Health).points += 1  # unannounced, but it shows in pending rows
        elif choice == 2:
            world.touch(entity, Health)
        elif choice == 3:
            world.replace(entity, Armour(self.dice.randrange(3)))
        elif choice == 4:
            world.replace(entity, Spark(ctx.tick))
        else:
            world.discard(entity, Armour)


@dataclass
class Attacker:
    dice: random.Random
    with_calls: bool

    def update(self, ctx):
        hit = self.dice.choice([Hit, CriticalHit])(self.dice.randrange(100))
        owner, delay = self.dice.choice([None, someone(ctx, self.dice)]), self.dice.random() / 5
        choice = self.dice.randrange(3)
        if choice == 0:
            ctx.world.emit(hit)
        elif choice == 1 and self.with_calls:
            ctx.after(delay, lambda: note(ctx, ctx.tick, hit.damage), owner=owner)
        else:
            ctx.emit_after(delay, hit, owner)


@dataclass
class Scorer:
    hits: int = 0
    journal: Journal | None = None  # a component of the world
    unread: Reader | None = None

    def init(self, ctx):
        self.journal = ctx.world.unique(Journal)
        self.unread = ctx.world.reader(Hit)

    def update(self, ctx):
        for hit in self.unread:
            self.hits += 1
            self.journal.note(self.hits, hit.damage)


class Looter:
    """A plain class: a state machine that holds a component, and tells constants by identity."""

    def __init__(self, seed, with_calls):
        self.dice = random.Random(seed)
        self.with_calls = with_calls
        self.state = self.search
        self.bag = None

    def update(self, ctx):
        self.state(ctx)

    def search(self, ctx):
        self.bag = Bag([self.dice.choice([POTION, ELIXIR])])
        self.entity = ctx.world.spawn(self.bag)
        if self.with_calls:
            ctx.after(self.dice.random() / 20, self.bag.toggle)
        self.state = self.fill

    def fill(self, ctx):
        self.bag.items.append(self.dice.choice([POTION, ELIXIR]))
        self.bag.counts.update(self.dice.choice("abc"))
        bag = ctx.world.get(self.entity, Bag)
        note(ctx, bag.items.count(POTION), bag.is_open, *bag.counts.values())
        if len(bag.items) > 3:
            ctx.world.despawn(self.entity)
            self.state = self.search


def countdown(start):
    left, history = start, []

    def count(ctx):
        nonlocal left
        left = left - 1 or start
        history[:] = [*history[-2:], left]
        note(ctx, *history)

    return count


def tally(counts, ctx):
    counts[ctx.tick % 3] = counts.pop(ctx.tick % 3, 0) + 1
    note(ctx, *counts, *counts.values())


class Listener:
    def __init__(self, journal):
        self.journal, self.heard = journal, 0

    def hear(self, hit):
        self.heard += 1
        self.journal.note(self.heard)


def clock_watcher():
    def watch(ctx):
        input = ctx.input
        note(ctx, ctx.tick, ctx.time, ctx.dt, ctx.real_dt, len(input.text))
        note(ctx, input.pressed(Action.FIRE), input.released(Action.FIRE), input.held(Action.DUCK))

    return watch


def hear(ctx, hit):
    note(ctx, hit.damage, isinstance(hit, CriticalHit))


def react(ctx, changes, sparks):
    for rows in (changes.entered, changes.changed, changes.previous, changes.exited):
        for entity, health, armour in rows:
            note(ctx, entity, health.points, armour.plates if armour else -1)
        note(ctx, len(rows))
    note(ctx, *(spark.x for spark in (*sparks.entered, *sparks.previous, *sparks.exited)))


def glow(ctx):
    for entity in ctx.world.query(Entity).having(Health):
        ctx.world.replace(entity, Glow(ctx.time))


def build(seed, *, with_calls):
    """Return the started loop of game number `seed`."""
    dice, world, stats = random.Random(seed), World(), Stats()
    world.set_unique(journal := Journal())
    world.subscribe(Hit, Listener(journal).hear)
    others = dice.sample([Phase(Slow, dice.choice([7, 20, 60])), Phase(Fast, 100)], seed % 3)
    fixed = [Phase(Fixed, 60), *others]
    queries = world.query(Entity, Health, Armour | None), world.query(Spark)
    makers = [
        lambda: Spawner(random.Random(dice.random()), stats),
        lambda: Editor(random.Random(dice.random())),
        lambda: Attacker(random.Random(dice.random()), with_calls),
        lambda: on_event(Hit, hear),
        lambda: reactive(queries, react),
        Scorer,
        clock_watcher,
        lambda: Looter(dice.random(), with_calls),
        lambda: countdown(dice.randrange(2, 6)),
        lambda: partial(tally, {}),
    ]
    with Scope():
        loop, batches = Loop(world, [*fixed, Phase(Base)]), []
        for make in dice.sample(makers * 2, 2 * len(makers)):
            options = {
                "every": dice.choice([None, None, 0.04, 0.09]),
                "run_if": dice.choice([None, None, lambda ctx: ctx.tick % 5 < 3]),
            }
            batches.append(systems_for(dice.choice(fixed).tag).add_update(make(), **options))

        def switch(ctx):
            batch = batches[ctx.world.unique(Journal).total % len(batches)]
            batch.enabled = not batch.enabled

        systems_for(Fixed).add_update(switch, every=0.1)
        systems_for(Base).add_update(glow)
    loop.intercept_input(lambda live: input_at(loop.ticks))
    loop.start()
    return loop


def input_at(tick):
    dice = random.Random(tick)
    pressed, released, held = (dice.sample(list(Action), dice.randrange(2)) for _ in range(3))
    return InputState(dict.fromkeys(held, 1.0), pressed, released, text="x" * dice.randrange(2))
