"""What ordinary systems keep in their fields survives a restore, and a save into a fresh game."""

import json
import random
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property, partial

import numpy as np
import pygame
import pytest

from mini_ecs import Fixed, Loop, Reader, Scope, Systems, World, on_event
from mini_ecs.data import FileError, SaveFormat


@dataclass
class Log:
    lines: list[str] = field(default_factory=list)


@dataclass
class Stats:
    score: int = 0


@dataclass
class Team:
    stats: Stats


@dataclass
class Dice:
    rng: random.Random


@dataclass
class Trail:
    points: deque[int] = field(default_factory=lambda: deque(maxlen=3))


SAVES = SaveFormat({kind.__name__: kind for kind in (Log, Stats, Team, Dice, Trail)})
GAMES = []


def game(set_up):
    GAMES.append(set_up)
    return set_up


def add(*systems):
    Systems[Fixed].add_update(*systems)


def log(ctx, value):
    ctx.world.query(Log).single().lines.append(repr(value))


def started(set_up):
    with Scope():
        loop = Loop(World())
        loop.world.spawn(Log())
        set_up(loop.world)
        loop.start()
    return loop


def go_on(loop):
    loop.step(15)
    return list(loop.world.query(Log).single().lines), loop.checksum()


@dataclass
class Counter:
    count: int = 0

    def update(self, ctx, event=None, by=1):
        self.count += by
        log(ctx, self.count)


@game
def partials_of_methods(world):
    add(partial(Counter().update, by=2), lambda ctx: ctx.world.emit(Stats()))
    add(on_event(Stats, partial(Counter().update, by=3)))


@dataclass
class Guard:
    state: Callable | None = None

    def init(self, ctx):
        self.state = self.patrol

    def patrol(self, ctx):
        log(ctx, "patrol")
        self.state = self.chase if ctx.tick % 7 == 6 else self.patrol

    def chase(self, ctx):
        log(ctx, "chase")
        self.state = self.patrol if ctx.tick % 7 == 6 else self.chase

    def update(self, ctx):
        self.state(ctx)


@game
def a_method_as_the_state(world):
    add(Guard())


@dataclass
class Once:
    action: Callable | None

    def update(self, ctx):
        if self.action:
            self.action(ctx)
        self.action = None


@game
def a_function_that_is_used_up(world):
    add(Once(lambda ctx: log(ctx, "once")))


@dataclass
class Group:
    members: list[Counter]

    def __post_init__(self):
        self.first = self.members[0].update

    def update(self, ctx):
        self.first(ctx)
        for member in self.members:
            member.update(ctx)


@game
def a_system_inside_another(world):
    counter = Counter()
    add(counter, Group([counter]))


@dataclass
class Purse:
    counter: Counter
    gold: int = 0


@dataclass
class Earner:
    purse: Purse

    def update(self, ctx):
        self.purse.gold += self.purse.counter.count
        log(ctx, self.purse)


@game
def a_system_inside_a_field_that_changes(world):
    counter = Counter()
    add(counter, Earner(Purse(counter)))


@dataclass
class LateRoll:
    dice: Dice

    def update(self, ctx):
        if ctx.tick > 15:
            log(ctx, self.dice.rng.random())


@game
def a_nested_generator_that_is_unused_so_far(world):
    add(LateRoll(Dice(random.Random())))


@dataclass
class Scorer:
    teams: tuple[Team, ...]

    def update(self, ctx):
        self.teams[0].stats.score += 1


@game
def a_nested_object_in_the_static_data(world):
    stats = Stats()
    Systems[Fixed].set_data(stats)
    add(Scorer((Team(stats),)), lambda ctx: log(ctx, ctx.data(Stats)))


@dataclass
class Spawner:
    rng: random.Random

    def update(self, ctx):
        ctx.world.spawn(Dice(self.rng))
        log(ctx, [self.rng.random(), *(dice.rng.random() for dice in ctx.world.query(Dice))])


@game
def a_generator_handed_to_components(world):
    add(Spawner(random.Random(1)))


@dataclass
class Watcher:
    watched: list[Stats] | Stats

    def update(self, ctx):
        log(ctx, self.watched)


@game
def a_part_of_a_component(world):
    team = Team(Stats())
    world.spawn(team)

    def score(ctx):
        ctx.world.query(Team).single().stats.score += 1

    add(score, Watcher(team.stats))


@game
def components_that_change_only_later(world):
    stats = Stats()
    world.spawn(stats)

    def score(ctx):
        ctx.world.query(Stats).single().score += ctx.tick > 11

    add(score, Watcher([stats]))


@dataclass
class Chooser:
    options: list[Stats]
    chosen: Stats | None = None

    def update(self, ctx):
        self.chosen = self.chosen or self.options[1]
        self.options[1].score += ctx.tick > 11
        log(ctx, self.chosen)


@game
def an_item_of_a_field_that_has_not_changed(world):
    add(Chooser([Stats(), Stats(5)]))


@dataclass
class Turns:
    order: dict[str, int] = field(default_factory=lambda: {"a": 1, "b": 2, "c": 3})

    def update(self, ctx):
        first = next(iter(self.order))
        self.order[first] = self.order.pop(first)
        log(ctx, first)


@game
def a_dict_that_changes_only_in_order(world):
    add(Turns())


@game
def a_deque_with_a_limit_in_a_component(world):
    def walk(ctx):
        trail = ctx.world.query(Trail).single()
        trail.points.append(ctx.tick)
        log(ctx, trail)

    world.spawn(Trail())
    add(walk)


@dataclass
class Arrays:
    grid: np.ndarray = field(default_factory=lambda: np.zeros((2, 2), int))
    row: np.ndarray = field(default_factory=lambda: np.zeros(2, int))
    total: int = 0
    mask: pygame.Mask = field(default_factory=lambda: pygame.Mask((2, 2)))

    @cached_property
    def first_total(self):
        return int(self.total)

    def update(self, ctx):
        self.grid += 1
        self.row += 2
        self.total += self.grid.sum()
        log(ctx, (self.grid.tolist(), self.row.tolist(), int(self.total), self.first_total))


@game
def arrays_numpy_integers_and_a_mask(world):
    add(Arrays())


@game
def a_reader_in_the_static_data(world):
    Systems[Fixed].set_data(world.reader(Stats))
    add(lambda ctx: log(ctx, list(ctx.data(Reader))), lambda ctx: ctx.world.emit(Stats(ctx.tick)))


@pytest.mark.parametrize("set_up", GAMES)
@pytest.mark.parametrize("way", ["restore", "restore into another", "save"])
def test_going_back_and_going_on_equals_never_stopping(set_up, way, tmp_path):
    loop = started(set_up)
    loop.step(10)
    snapshot = loop.snapshot()
    SAVES.save(loop, tmp_path / "save.json")
    unbroken = go_on(loop)
    other = loop if way == "restore" else started(set_up)
    for _ in range(2):
        if way == "save":
            SAVES.load(other, tmp_path / "save.json")
        else:
            other.restore(snapshot)
        assert go_on(other) == unbroken


@dataclass
class Waves:
    kind: type = Stats

    def update(self, ctx):
        self.kind = Team


def test_a_save_keeps_a_field_that_has_changed_to_another_class(tmp_path):
    old, waves = started(lambda world: add(Waves())), Waves()
    old.step()
    SAVES.save(old, tmp_path / "save.json")
    SAVES.load(started(lambda world: add(waves)), tmp_path / "save.json")
    assert waves.kind is Team


def test_a_save_keeps_a_changed_list_that_holds_a_system(tmp_path):
    ours, theirs = Counter(), Counter()
    group = Group([theirs, other := Counter()])
    old = started(lambda world: add(ours, Group([ours, Counter()])))
    old.step()
    SAVES.save(old, tmp_path / "save.json")
    SAVES.load(new := started(lambda world: add(theirs, group)), tmp_path / "save.json")
    assert list(map(id, group.members)) == [id(theirs), id(other)]
    assert new.checksum() == old.checksum()


def test_a_new_system_does_not_reset_an_object_that_the_save_holds(tmp_path):
    old = started(lambda world: add(Scorer((Team(Stats()),))))
    old.step(10)
    SAVES.save(old, tmp_path / "save.json")
    stats = Stats()
    new = started(lambda world: add(Scorer((Team(stats),)), Watcher(stats)))
    SAVES.load(new, tmp_path / "save.json")
    assert stats.score == 10


@pytest.mark.parametrize(
    ("set_up", "good", "bad", "message"),
    [
        (a_method_as_the_state, '"method": "chase"', '"method": "flee"', "no method"),
        (a_deque_with_a_limit_in_a_component, '"maxlen": 3', '"maxlen": 2', "maxlen is 2"),
        (a_deque_with_a_limit_in_a_component, '"maxlen": 3', '"maxlen": -1', "write a deque"),
    ],
)
def test_a_damaged_method_or_deque_is_refused(set_up, good, bad, message, tmp_path):
    loop, path = started(set_up), tmp_path / "save.json"
    loop.step(10)
    SAVES.save(loop, path)
    path.write_text(json.dumps(json.loads(path.read_text())).replace(good, bad))
    with pytest.raises(FileError, match=message):
        SAVES.load(loop, path)
