"""A run goes on alike after a restore, and in a loop that was set up from another seed."""

from collections import deque
from dataclasses import dataclass
from enum import Enum
from functools import partial, wraps
from types import MappingProxyType

import numpy as np
import pygame
import pytest

from mini_ecs import Fixed, LifecycleError, Loop, Scope, Systems, World
from mini_ecs.data import SaveError, SaveFormat


@dataclass(frozen=True)
class Level:
    number: int


@dataclass
class Holder:
    value: object


class Stats:
    pass


class Kind(Enum):
    ORC = Stats()


LEVELS = [Level(0), Level(1), Level(2)]
SAVES = SaveFormat({"holder": Holder})
heard = []


class Reporter:
    """It holds a value, and reports what `act` makes of that in each step."""

    def __init__(self, value, act):
        self.value, self.act = value, act

    def update(self, ctx):
        heard.append(repr(self.act(self, ctx)))


def show(system, ctx):
    return system.value


def a_tuple(seed):
    return Reporter((seed, tuple(Holder(n) for n in range(4 - seed))), show)


def a_constant(seed):
    return Reporter(LEVELS[seed], lambda s, ctx: (s.value is LEVELS[1], LEVELS[2].number))


def a_members_value(seed):
    def act(system, ctx):
        system.value = system.value or Kind.ORC.value
        return system.value is Kind.ORC.value

    return Reporter(None, act)


def report(first, ctx, second):
    heard.append((first, second))


def a_partial(seed):
    return partial(report, seed, second=(seed, "px"))


def a_default(seed):
    return lambda ctx, wind=seed: heard.append(wind)


def shuffled_functions(seed):
    moves = [report, show] if seed == 1 else [show, report]
    return Reporter(moves, lambda s, ctx: [each.__name__ for each in s.value])


def readers_in_a_list(seed):
    class Listener:
        def init(self, ctx):
            self.readers = [ctx.world.reader(int)]

        def update(self, ctx):
            heard.append(list(self.readers[0]))
            ctx.world.emit(ctx.tick)

    return Listener()


def sizes(seed):
    def act(system, ctx):
        system.value[0].append(ctx.tick)
        system.value[1] += 1
        return system.value

    return Reporter([deque(maxlen=seed), np.zeros(seed)], act)


class Stat(int):
    def boost(self):
        self.boosts = getattr(self, "boosts", 0) + 1
        return self + self.boosts


def a_number_with_attributes(seed):
    return Reporter(Stat(seed), lambda s, ctx: s.value.boost())


class Ball(pygame.Vector2):
    bounces = 0


def a_vector_with_attributes(seed):
    def act(system, ctx):
        system.value.bounces += 1
        return system.value.bounces

    return Reporter(Ball(), act)


def a_read_only_view(seed):
    def act(system, ctx):
        system.value[1] += 1
        return system.value[0]

    row = np.zeros(2)
    return Reporter([np.broadcast_to(row, (2, 2)), row], act)


class Idle:
    def go(self):
        self.__class__ = Busy


class Busy:
    def go(self):
        self.__class__ = Idle


def a_changing_class(seed):
    return Reporter([Idle()], lambda s, ctx: s.value[0].go() or type(s.value[0]))


def a_late_view(seed):
    def act(system, ctx):
        if system.value is None:
            table = np.zeros((3, 2))
            system.value = [table[1:, 0], table[:, ::-1]]
        system.value[0] += 1
        return system.value[1]

    return Reporter(None, act)


def a_late_proxy(seed):
    def act(system, ctx):
        system.value = system.value or (counts := {}, MappingProxyType(counts))
        system.value[0][ctx.tick] = 1
        return system.value[1]

    return Reporter(None, act)


def a_late_wrapper(seed):
    def act(system, ctx):
        calls = []
        system.value = system.value or wraps(show)(lambda: calls.append(1) or len(calls))
        return system.value()

    return Reporter(None, act)


def started(system):
    with Scope():
        loop = Loop(World())
        Systems[Fixed].add_update(system)
        loop.start()
    return loop


def go_on(loop):
    heard.clear()
    loop.step(3)
    return [*heard], loop.checksum()


SAVED = [
    *(a_tuple, a_constant, a_members_value, a_partial, a_default, shuffled_functions),
    *(readers_in_a_list, a_number_with_attributes, a_vector_with_attributes, a_read_only_view),
    *(a_changing_class, sizes),
]


@pytest.mark.parametrize("make", [*SAVED, a_late_view, a_late_proxy, a_late_wrapper])
def test_a_snapshot_goes_on_alike_here_and_in_a_loop_of_another_seed(make):
    first, second = started(make(1)), started(make(2))
    first.step(2)
    snapshot, unbroken = first.snapshot(), go_on(first)
    for loop in (second, first, second):
        loop.restore(snapshot)
        assert go_on(loop) == unbroken


@pytest.mark.parametrize("make", SAVED)
def test_a_save_goes_on_alike_in_a_loop_of_another_seed(make, tmp_path):
    first, second = started(make(1)), started(make(2))
    first.step(2)
    SAVES.save(first, tmp_path / "save.json")
    SAVES.load(second, tmp_path / "save.json")
    assert go_on(second) == go_on(first)


def test_a_view_that_would_load_as_a_copy_is_refused_by_name(tmp_path):
    loop = started(a_late_view(1))
    loop.step()
    with pytest.raises(SaveError, match=r"Reporter.value\[1\] cannot be saved: it shares memory"):
        SAVES.save(loop, tmp_path / "save.json")


def test_the_rows_of_one_table_are_saved_as_they_share_no_item(world, tmp_path):
    for row in np.eye(2):
        world.spawn(Holder(row))
    SAVES.save(world, tmp_path / "save.json")
    SAVES.load(world, tmp_path / "save.json")
    assert [each.value.tolist() for each in world.query(Holder)] == [[1, 0], [0, 1]]


def test_a_clones_view_shows_the_clones_array(world):
    table = np.zeros((2, 2))
    clone = world.clone(world.spawn(Holder([table, table[:, 1]])))
    whole, column = world.get(clone, Holder).value
    column += 1
    assert (whole.tolist(), table.any()) == ([[0, 1], [0, 1]], False)


def test_another_loop_refuses_a_query_of_the_first_ones_world():
    def act(system, ctx):
        system.value = ctx.world.query(Holder)

    first, second = started(Reporter(None, act)), started(Reporter(None, act))
    first.step()
    with pytest.raises(LifecycleError, match="made a Query after it started"):
        second.restore(first.snapshot())
