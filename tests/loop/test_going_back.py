"""A restored run matches the unbroken one, in games made at random."""

import json
import os
import subprocess
import sys
from functools import cache
from pathlib import Path

import pytest

from mini_ecs import Rewind, Visual
from tests.loop.random_game import POTION, SAVES, Bag, Journal, build

TICKS = 24
LOOK_AHEAD = 14  # longer than any delay or timer in these games
seeds = pytest.mark.parametrize("seed", range(6))


def outcome(loop):
    # The real values and the journal tell whether the checksum itself has missed something.
    world = loop.world
    values = [
        (entity, world.owner(entity), *map(shown, world.components(entity))) for entity in world
    ]
    values = repr([[part for part in row if part] for row in values])
    return [loop.ticks, loop.checksum(), values, world.unique(Journal).total]


def shown(component):
    if isinstance(component, Bag):
        return [item is POTION for item in component.items], component.counts, component.is_open
    return None if isinstance(component, Visual) else component


def go_on(loop, steps):
    outcomes = [outcome(loop)]
    for _ in range(steps):
        loop.advance(1 / 60)
        outcomes.append(outcome(loop))
    return outcomes


@cache
def unbroken(seed, *, with_calls):
    outcomes = go_on(build(seed, with_calls=with_calls), TICKS + LOOK_AHEAD)
    assert len({total for *_, total in outcomes}) > TICKS // 2
    return outcomes


@seeds
def test_a_restore_at_any_tick(seed):
    expected, loop, snapshots = unbroken(seed, with_calls=True), build(seed, with_calls=True), []
    for _ in range(TICKS):
        snapshots.append(loop.snapshot())
        loop.advance(1 / 60)
    for tick in sorted(range(TICKS), key=lambda tick: tick * 7 % TICKS):  # both back and forth
        loop.restore(snapshots[tick])
        assert go_on(loop, LOOK_AHEAD) == expected[tick : tick + LOOK_AHEAD + 1]


@seeds
def test_a_restore_into_a_fresh_game_at_any_tick(seed):
    expected, loop = unbroken(seed, with_calls=False), build(seed, with_calls=False)
    for tick in range(TICKS):
        fresh = build(seed, with_calls=False)
        fresh.restore(loop.snapshot())
        assert go_on(fresh, LOOK_AHEAD) == expected[tick : tick + LOOK_AHEAD + 1]
        loop.advance(1 / 60)


@seeds
def test_a_save_at_any_tick_loaded_into_a_fresh_game(seed, tmp_path):
    expected, loop = unbroken(seed, with_calls=False), build(seed, with_calls=False)
    for tick in range(TICKS):
        SAVES.save(loop, tmp_path / "save.json")
        fresh = build(seed, with_calls=False)
        fresh.step(tick % 3 * 5)  # a game that is under way can load too
        SAVES.load(fresh, tmp_path / "save.json")
        assert go_on(fresh, LOOK_AHEAD) == expected[tick : tick + LOOK_AHEAD + 1]
        loop.advance(1 / 60)


def test_saves_go_on_in_a_new_process(tmp_path):
    expected = []
    for seed in range(6):
        loop = build(seed, with_calls=False)
        for tick in (7, 16):
            go_on(loop, tick - loop.ticks)
            SAVES.save(loop, tmp_path / f"{seed} {tick:02}.json")
            expected.append(unbroken(seed, with_calls=False)[tick : tick + LOOK_AHEAD + 1])
    program = """
import json, pathlib, sys
from tests.loop.test_going_back import LOOK_AHEAD, SAVES, build, go_on
outcomes = []
for path in sorted(pathlib.Path(sys.argv[1]).iterdir()):
    SAVES.load(loop := build(int(path.name[0]), with_calls=False), path)
    outcomes.append(go_on(loop, LOOK_AHEAD))
print(json.dumps(outcomes))
"""
    found = subprocess.check_output(
        [sys.executable, "-c", program, tmp_path],
        cwd=Path(__file__).parents[2],
        env=os.environ | {"PYTHONHASHSEED": "random"},
    )
    assert json.loads(found) == expected


@seeds
@pytest.mark.parametrize("hook", ["before_step", "after_step"])
def test_a_rewind_from_a_step_hook_in_the_middle_of_a_frame(seed, hook):
    def outcomes_by_tick(loop):
        seen = []
        loop.after_step(lambda: seen.append(outcome(loop)))
        return seen

    plain = build(seed, with_calls=True)
    expected = outcomes_by_tick(plain)
    plain.step(TICKS + 5)
    loop, calls = build(seed, with_calls=True), iter(range(1000))
    seen, rewind = outcomes_by_tick(loop), Rewind(loop)
    getattr(loop, hook)(lambda: next(calls) % 7 == 6 and rewind.back(3))
    while loop.ticks < TICKS:
        loop.advance(1 / 23)
    assert len(seen) > TICKS + 10
    assert seen == [expected[tick - 1] for tick, *_ in seen]
