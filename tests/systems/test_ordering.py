import random

import pytest

from mini_ecs import Base, InvalidSystemError, Late, Scope, Systems
from mini_ecs.systems._internal import constraints_of

add = Systems[Base].add_update


@pytest.fixture
def log():
    Systems[Base].create()
    return []


@pytest.fixture
def system(log):
    def make(name):
        def update(ctx):
            log.append(name)

        update.__qualname__ = name
        return update

    return make


def ran(log):
    Systems[Base].initialize()
    Systems[Base].update()
    return "".join(log)


def test_the_system_that_asks_to_be_earlier_is_the_one_that_moves(log, system):
    a, b, c = map(system, "abc")
    add(a), add(b), add(c, before=a)
    assert ran(log) == "cab"


def test_a_target_may_be_added_later(log, system):
    a, b, c = map(system, "abc")
    add(a, after=c), add(b), add(c)
    assert ran(log) == "bca"


def test_several_systems_and_batches_can_be_named(log, system):
    a, b, c, d, e = map(system, "abcde")
    first = add(a, b)
    add(c), add(d), add(e, before=[first, c], after=d)
    assert ran(log) == "deabc"


def test_naming_one_system_of_a_batch_keeps_the_batch_whole(log, system):
    a, b, c = map(system, "abc")
    add(a, b), add(c, before=b)
    assert ran(log) == "cab"


def test_a_bound_method_is_found_though_each_look_up_is_new(log, system):
    class Mover:
        def move(self, ctx):
            log.append("m")

    mover = Mover()
    add(mover.move), add(system("a"), before=mover.move)
    assert ran(log) == "am"


def test_call_once_systems_are_ordered_among_all_the_inits(log):
    class Once:
        def __init__(self, name):
            self.name = name

        def init(self, ctx):
            log.append(self.name)

    class Always(Once):
        def update(self, ctx): ...

    a, b, c = Always("a"), Once("b"), Once("c")
    add(a)
    Systems[Base].add_call_once(b, after=c)
    Systems[Base].add_call_once(c, before=a)
    assert ran(log) == "cab"


def test_a_constraint_that_order_already_meets_changes_nothing(log, system):
    a, b = map(system, "ab")
    add(a, order=1, after=b), add(b)
    assert ran(log) == "ba"


def test_a_conflict_with_order_names_both(log, system):
    a, b = map(system, ["steer", "move"])
    add(a, order=1, before=b), add(b)
    with pytest.raises(InvalidSystemError, match=r"steer is to run before move.* 1 and 0"):
        Systems[Base].initialize()


def test_a_long_chain_added_backwards_runs_forwards(log, system):
    names = [f"{number} " for number in range(500)]
    later = ()
    for name in reversed(names):
        later = add(system(name), before=later)
    assert ran(log) == "".join(names)


def test_a_cycle_is_spelt_out(log, system):
    a, b, c = map(system, "abc")
    add(a, before=b), add(b, before=c), add(c, before=a), add(system("bystander"))
    with pytest.raises(InvalidSystemError, match=r"cycle: a before b before c before a\."):
        Systems[Base].initialize()


def test_nothing_can_run_inside_a_batch(log, system):
    a, b, c = map(system, "abc")
    add(a, b), add(c, after=a, before=b)
    with pytest.raises(InvalidSystemError, match=r"a \+ b before c before a \+ b"):
        Systems[Base].initialize()


def test_a_system_cannot_name_its_own_batch(log, system):
    a, b = map(system, "ab")
    add(a, b, after=a)
    with pytest.raises(InvalidSystemError, match="added in one call"):
        Systems[Base].initialize()


def test_a_target_in_another_registry_is_an_error_that_adding_it_mends(log, system):
    a, b = map(system, ["a", "draw"])
    Systems[Late].create()
    Systems[Late].add_update(b)
    add(a, after=b)
    with pytest.raises(InvalidSystemError, match="a is to run after draw, which was never added"):
        Systems[Base].initialize()
    add(b)
    assert ran(log) == "drawa"


@pytest.mark.parametrize(
    ("target", "problem"),
    [("move", "not a system"), (None, "not a system"), (dict, "is a class"), ([3], "not a system")],
)
def test_what_is_not_a_system_is_refused_at_once(log, system, target, problem):
    with pytest.raises(InvalidSystemError, match=problem):
        add(system("a"), after=target)
    assert ran(log) == ""


def test_describe_and_batches_show_the_result_before_the_start(log, system, scope):
    a, b = map(system, ["move", "steer"])
    add(a), add(b, before=a)
    assert [(each.names, constraints_of(each)) for each in scope.batches()] == [
        (("steer",), "before move"),
        (("move",), ""),
    ]
    assert Systems[Base].describe().splitlines()[2].split() == [
        *("0", "1", "steer", "update", "before", "move")
    ]


@pytest.mark.parametrize("seed", range(50))
def test_any_constraints_that_can_hold_do(seed, system, log):
    dice = random.Random(seed)
    possible = dice.sample("abcdefgh", 8)
    pairs = [sorted(dice.sample(possible, 2), key=possible.index) for _ in range(6)]
    systems = {name: system(name) for name in sorted(possible)}
    with Scope():
        Systems[Base].create()
        for name, each in systems.items():
            add(each, after=[systems[earlier] for earlier, later in pairs if later == name])
        order = ran(log)
    assert sorted(order) == sorted(possible)
    assert all(order.index(earlier) < order.index(later) for earlier, later in pairs)
    free = [name for name in order if name not in {later for _, later in pairs}]
    assert free == sorted(free)
