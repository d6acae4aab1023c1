from dataclasses import make_dataclass
from functools import partial
from pathlib import Path

import numpy as np
import pygame
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from mini_ecs import Visual, World
from mini_ecs.state import difference
from tests.state import strategies
from tests.state.values import Holder, Name, Plain, Slotted, Spark, Team, samples


def world_of(values):
    world = World()
    for value in values:
        world.spawn(Holder(value))
    return world


def test_the_checksum_is_the_same_in_any_release():
    world = world_of([value for name, value in samples().items() if name not in ("resources",)])
    world.spawn_many(3, Spark(0.5, 1), Team(1))
    world.set_owner(2, 1)
    # Replays store checksums, so this value is part of their format.
    assert world.checksum() == "4a2b35b9924c0ec9cafe435663c93a68"


def test_the_checksum_takes_equal_numbers_as_equal():
    other_nan = np.frombuffer(b"\x01\0\0\0\0\0\xf8\xff").item()
    pairs = [
        *((3, 3.0), (0, -0.0), (float("nan"), other_nan), (2**60, 2.0**60), (2**49, 2.0**49)),
        *((np.float32(0.5), 0.5), (np.int64(3), 3), (np.True_, True), (Name("a"), "a")),
        (list(range(50)), list(map(float, range(50)))),
        (pygame.Vector2(-0.0, 1), pygame.Vector2(0, 1)),
        (Team(1), make_dataclass("Team", ["number"], slots=True)(1)),
    ]
    for one, other in pairs:
        assert world_of([0, one]).checksum() == world_of([0, other]).checksum(), other
    assert len({world_of(side).checksum() for side in zip(*pairs, strict=True)}) == 1


def test_the_checksum_tells_different_columns_apart():
    columns = [
        *([value] for name, value in samples().items() if name != "wrapped"),
        *([0], [False], [None], [""], [2**53], [2**53 + 1], [10**400], [-5e-324], [float("inf")]),
        *([1, None], [None, 1], ["ab", ""], ["a", "b"], [[1], []], [[], [1]], ["\ud800"]),
        *([[0] * 33], [[0] * 32 + [1]], [pygame.Rect(1, 1, 1, 1)], [pygame.FRect(1, 1, 1, 1)]),
    ]
    assert len({world_of(column).checksum() for column in columns}) == len(columns)


def test_the_checksum_covers_ids_ownership_and_columns_but_no_visual(world):
    class Glow(Visual):
        pass

    first, second = world.spawn(Spark(0, 0), Team(1)), world.spawn()
    seen = [world.checksum()]
    for change in (
        lambda: world.despawn(world.spawn()),
        lambda: world.set_owner(second, first),
        lambda: (world.set_owner(second, None), world.set_owner(first, second)),
        lambda: setattr(world.get(first, Spark), "x", 1),
        lambda: world.add(second, world.remove(first, Team)),
    ):
        change()
        seen.append(world.checksum())
    assert len(set(seen)) == 6
    world.add(first, Glow())
    world.add(first, Holder(1))
    assert world.checksum(ignore=[Holder]) == seen[-1]


def test_the_checksum_does_not_depend_on_history():
    one, other = World(), World()
    one.spawn_many(4, Spark(1, 2), Team(1))
    for _ in range(4):
        other.spawn()
    for entity in (3, 1, 4, 2):
        other.add(entity, Team(1))
        other.add(entity, Spark(1, 2))
    before = one.checksum()
    one.get(2, Team)
    assert before == one.checksum() == other.checksum()


def burn():
    return lambda target: target


def freeze():
    return lambda target: target


def shared_and_apart(make):
    one = make()
    return [one, one], [make(), make()]


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ({1: 1, 2: 2}, {2: 2, 1: 1}),
        (Slotted(1, None), Slotted(None, 1)),
        ([1, 2], (1, 2)),
        ([].append, [].extend),
        (Plain().method, Plain().__init__),
        (partial(print, 1), partial(print, 2)),
        ((lambda n: lambda: n)(1), (lambda n: lambda: n)(2)),
        (burn(), freeze()),
        (lambda: 1, lambda: 2),
        (lambda n: n + 1, lambda n: n - 1),
        (lambda n: n < 1, lambda n: n > 1),
        (lambda: [n * 2.5 for n in "a"], lambda: [n * 2.5 for n in "b"]),
        (Team, Holder),
        (Path("a/1.tmx"), Path("b/1.tmx")),
        shared_and_apart(list),
    ],
)
def test_whatever_could_make_two_runs_differ_counts(one, other):
    assert world_of([one]).checksum() != world_of([other]).checksum()


@pytest.mark.parametrize(
    ("one", "other"),
    [
        (Path("here/1.tmx").absolute(), Path("there/1.tmx").absolute()),
        (pygame.Surface((1, 1)), None),
        shared_and_apart(lambda: Team((1, [2][0]))),
        ({Team(1), Team(9), "a", 2}, {2, "a", Team(9), Team(1)}),
    ],
)
def test_folders_handles_and_who_shares_a_value_do_not_count(one, other):
    assert world_of([one]).checksum() == world_of([other]).checksum()


def test_a_component_that_two_entities_share_counts_unless_it_is_a_tag():
    def checksums(make):
        for components in shared_and_apart(make):
            world = World()
            for component in components:
                world.spawn(component)
            yield world.checksum()

    assert len(set(checksums(lambda: Holder(1)))) == 2
    assert len(set(checksums(type("Enemy", (), {})))) == 1


@pytest.mark.parametrize(
    ("one", "other", "path", "shown"),
    [
        ({"a": [1, 2]}, {"a": [1, 3]}, "['a'][1]", ("2", "3")),
        (Holder([1]), Holder([1, 2]), ".value", ("[1]", "[1, 2]")),
        (Slotted(1, 2), strategies.irregular(1, "unset"), ".a1", ("2", "nothing")),
        (Holder(1), strategies.irregular(1, "extra"), ".extra", ("nothing", "1")),
        (Holder(1), Holder(1.0), ".value", ("1", "1.0")),
    ],
)
def test_a_difference_names_its_place(one, other, path, shown):
    found = difference(one, other, exact=True)
    assert (found.path, found.shown()) == (path, shown)


@settings(max_examples=150)
@given(st.data())
def test_two_columns_differ_just_when_their_real_values_do(data):
    column = data.draw(strategies.columns())
    changed = [*column]
    changed[data.draw(st.integers(0, len(column) - 1))] = data.draw(
        st.sampled_from(column) | strategies.VALUES
    )
    same = strategies.describe(column, {}) == strategies.describe(changed, {})
    found = difference(column, changed)
    assert (found is None) == (world_of([column]).checksum() == world_of([changed]).checksum())
    assert found is None or not same
