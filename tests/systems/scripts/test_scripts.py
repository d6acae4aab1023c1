"""Scripts: what each await does, and that a game can go back to the middle of any."""

import asyncio
import json
import random
import sys
import traceback
from dataclasses import dataclass, field

import pytest

from mini_ecs import (
    Base,
    Entity,
    Fixed,
    InvalidSystemError,
    LifecycleError,
    Loop,
    Scope,
    Script,
    Systems,
    Unique,
    World,
)
from mini_ecs.data import Config, FileError, Recorder, SaveError, SaveFormat
from mini_ecs.motion import Position, Tween, run_tweens
from mini_ecs.systems._internal import Playing


@dataclass
class Log(Unique):
    lines: list = field(default_factory=list)
    dice: random.Random = field(default_factory=lambda: random.Random(1))


@dataclass
class Choice:
    buy: bool


class Item:
    pass


POTION = Item()
SLIDE = Tween.by(Position, lambda p: p.x, 10, seconds=0.1)


def say(ctx, *words):
    ctx.world.unique(Log).lines.append([ctx.tick, *words])


def roll(ctx):
    return ctx.world.unique(Log).dice.random()


def is_late(ctx, tick):
    return ctx.tick >= tick


def where(ctx, entity: Entity) -> Position:
    return ctx.world.get(entity, Position)


async def haggle(s, prices):
    while (await s.event(Choice)).buy:
        await s.do(say, "sold", prices.pop(), await s.do(roll))
    return len(prices)


async def shop(s, keeper: Entity, prices: list[int], item: Item):
    before = await s.do(where, keeper)
    await s.tween(SLIDE, keeper)
    await s.do(say, before.x, (await s.do(where, keeper)).x, item is POTION)
    await s.do(say, "left", await haggle(s, prices))
    await s.until(is_late, 25)
    await s.emit(Choice(True))
    await s.wait(0.05)
    await s.do(say, "bye")


SAVES = SaveFormat({"log": Log, "position": Position, "shop": shop})


def game(script, *arguments):
    """A started loop, in which entity 2 has played a script as entity 3."""

    def direct(ctx):
        if ctx.tick == 0:
            ctx.play(script, *arguments, owner=2)
        if ctx.tick in (10, 14, 18):
            ctx.world.emit(Choice(ctx.tick < 18))

    with Scope():
        loop = Loop(World())
        loop.world.set_unique(Log())
        loop.world.spawn(Position(0, 0))
        Systems[Fixed].add_update(run_tweens)
        Systems[Fixed].set_data(direct, key=object)
        Systems[Fixed].add_update(lambda ctx: ctx.data(object)(ctx))
    loop.start()
    return loop


def shopping():
    return game(shop, 2, [1, 2, 3], POTION)


def lines(loop):
    return loop.world.unique(Log).lines


def go_on(loop, until=40):
    loop.step(until - loop.ticks)
    return list(lines(loop)), loop.checksum()


def test_each_await_ends_when_it_should_and_then_the_script_is_gone():
    loop, dice = shopping(), random.Random(1)
    loop.step(28)
    assert 3 in loop.world
    assert go_on(loop)[0] == [
        [6, 0, 10, True],
        [10, "sold", 3, dice.random()],
        [14, "sold", 2, dice.random()],
        [18, "left", 1],
        [28, "bye"],
    ]
    assert list(loop.world) == [1, 2]


@pytest.mark.parametrize("way", ["restore", "another loop", "save"])
def test_a_game_goes_on_from_the_middle_of_any_await(way, tmp_path):
    unbroken, loop = go_on(shopping()), shopping()
    for tick in range(30):
        other, snapshot = loop if way == "restore" else shopping(), loop.snapshot()
        if way == "save":
            SAVES.save(loop, tmp_path / "save.json")
            SAVES.load(other, tmp_path / "save.json")
        else:
            other.step(3)
            other.restore(snapshot)
        assert go_on(other) == unbroken, tick
        loop.restore(snapshot)
        loop.step()


def test_an_event_that_is_sent_straight_after_a_load_is_heard(tmp_path):
    loop, other = shopping(), shopping()
    loop.step(8)
    SAVES.save(loop, tmp_path / "save.json")
    SAVES.load(other, tmp_path / "save.json")
    other.send(Choice(False))
    other.step()
    assert lines(other)[-1] == [8, "left", 3]


async def locked(s):
    try:
        await s.wait(0.5)
    finally:
        await s.do(say, "unlock")


@pytest.mark.parametrize("entity", [2, 3])
def test_despawning_it_or_its_owner_runs_its_finally_but_a_restore_does_not(entity):
    loop = game(locked)
    start = loop.snapshot()
    loop.step(5)
    middle = loop.snapshot()
    loop.restore(start)
    loop.restore(middle)
    assert lines(loop) == []
    loop.world.despawn(entity)
    assert go_on(loop)[0] == [[5, "unlock"]]


def test_a_script_that_despawns_its_owner_runs_on_to_its_next_wait():
    async def leave(s):
        await s.do(lambda ctx: ctx.world.despawn(2))
        await s.do(say, "gone")
        await locked(s)

    assert go_on(game(leave))[0] == [[0, "gone"], [0, "unlock"]]


def test_disabling_its_owner_holds_it_and_it_hears_nothing():
    loop = shopping()
    loop.step(8)
    loop.world.disable(2)
    loop.step(4)
    loop.world.enable(2)
    assert [line[:2] for line in go_on(loop)[0]][1:3] == [[14, "sold"], [18, "left"]]


@pytest.mark.parametrize("loaded", [False, True])
def test_it_waits_out_a_tween_whose_entity_is_disabled_for_a_while(loaded, tmp_path):
    loop = shopping()
    loop.step(2)
    loop.world.set_owner(3, None)
    loop.world.disable(2)
    if loaded:
        SAVES.save(loop, tmp_path / "save.json")
        SAVES.load(loop := shopping(), tmp_path / "save.json")
    loop.step(20)
    assert lines(loop) == []
    loop.world.enable(2)
    assert go_on(loop)[0] == [[26, 0, 10, True]]


def test_a_restore_rebuilds_only_the_scripts_that_moved():
    async def sleeper(s, seconds):
        started.append(seconds)
        while True:
            await s.wait(seconds)

    started, loop = [], Loop(World())
    Systems[Fixed].add_update(lambda ctx: ctx.tick or [ctx.play(SLEEPER[0], n) for n in (0, 9)])
    SLEEPER[:] = [sleeper]
    with loop:
        loop.step(2)
        snapshot = loop.snapshot()
        loop.step(2)
        loop.restore(snapshot)
    assert started == [0, 9, 0]


SLEEPER = []


async def patrol(s):
    while True:
        for point in [1, 2, 1, 3, 1]:
            for _ in range(2):
                await s.wait()
            await s.do(say, point)


async def wander(s):
    while True:
        goal = await s.do(roll)
        await s.wait()
        await s.do(say, goal)


async def count(s):
    for number in range(10_000):
        await s.wait()
        await s.do(say, number)


@pytest.mark.parametrize(("script", "longest"), [(patrol, 60), (wander, 60), (count, 1200)])
def test_a_script_that_repeats_keeps_a_short_record_and_still_goes_back(script, longest):
    longest = longest if sys.version_info < (3, 15) else 1200  # which hides how far a loop has got
    unbroken, loop = go_on(game(script), 600), game(script)
    for _ in range(40):
        loop.step(14)
        assert len(loop.world.get(3, Playing).record.awaits) <= longest
        snapshot = loop.snapshot()
        loop.step()
        loop.restore(snapshot)
    assert go_on(loop, 600) == unbroken


def test_an_error_shows_the_scripts_own_line_and_cannot_be_caught():
    async def careless(s):
        try:
            await s.do(where, 99)
        except Exception:
            await s.do(say, "carried on")

    loop = game(careless)
    with pytest.raises(Exception, match="entity 99") as caught:
        loop.step()
    text = "".join(traceback.format_exception(caught.value))
    assert ("await s.do(where, 99)" in text, "in the script careless" in text) == (True, True)
    assert (lines(loop), 3 in loop.world) == ([], False)


async def foreign(s):
    await asyncio.sleep(0)


async def endless(s):
    while True:
        await s.do(is_late, 0)


async def nested(s):
    await s.do(locked)


@pytest.mark.parametrize(
    ("script", "arguments", "error", "message"),
    [
        (foreign, (), InvalidSystemError, "foreign awaited something that is not"),
        (endless, (), LifecycleError, r"Put `await s.wait\(\)` in its loop"),
        (nested, (), InvalidSystemError, "To run another script, await it"),
        (say, (), InvalidSystemError, "say is not an `async def`"),
        (locked, (1,), TypeError, "locked cannot take these arguments"),
        (haggle, (World(),), TypeError, "haggle is given a World"),
    ],
)
def test_misuse_is_named(script, arguments, error, message):
    with pytest.raises(error, match=message):
        game(script, *arguments).step()


def test_a_frame_phase_cannot_play_one():
    loop = Loop(World())
    Systems[Base].add_update(lambda ctx: ctx.play(locked))
    with loop, pytest.raises(LifecycleError, match="Base is a frame phase"):
        loop.advance(0)


async def rewritten(s, keeper: Entity, prices: list[int], item: Item):
    await s.do(say, "new", prices)
    await s.wait(9)


@pytest.mark.parametrize(
    ("migration", "said"), [("restart_script", [[8, "new", [1, 2, 3]]]), ("drop_script", [])]
)
def test_a_script_that_has_changed_fails_the_load_and_shows_the_migration(
    migration, said, tmp_path
):
    loop, path = shopping(), tmp_path / "save.json"
    loop.step(8)
    SAVES.save(loop, path)
    listed = {"log": Log, "position": Position, "shop": rewritten}
    with pytest.raises(
        FileError, match=rf"was `do where`, and is now `do say`.*{migration}\('shop"
    ):
        SaveFormat(listed).load(loop, path)
    migrations = {1: lambda data: getattr(data, migration)("shop")}
    SaveFormat(listed, version=2, migrations=migrations).load(loop, path)
    assert go_on(loop)[0][1:] == said


async def patrol(s: Script, rounds: int):
    for _ in range(rounds):
        await s.wait(0.1)


def test_a_script_that_says_it_is_one_needs_no_listing():
    loop, saves = game(patrol, 3), SaveFormat({"log": Log, "position": Position})
    loop.step(8)
    data, unbroken = saves.to_bytes(loop), go_on(loop, 15)
    for later in (saves, SaveFormat({"log": Log, "position": Position, "guard": patrol})):
        later.load_bytes(loop, data)
        assert (go_on(loop, 15), 3 in loop.world) == (unbroken, True)
    dropping = {1: lambda data: data.drop_script("patrol")}
    later = SaveFormat({"log": Log, "position": Position}, version=2, migrations=dropping)
    later.load_bytes(loop, data)
    assert 3 not in loop.world


@pytest.mark.parametrize("name", ["locked", f"{__name__}:locked", "asyncio:sleep", "os:system"])
def test_a_save_names_no_other_function(tmp_path, name):
    loop, path = shopping(), tmp_path / "save.json"
    loop.step(8)
    with pytest.raises(SaveError, match=r"the script shop is playing, .* or list it"):
        SaveFormat({"log": Log, "position": Position}).save(loop, path)
    SAVES.save(loop, path)
    data = json.loads(path.read_text())
    data["entities"][2]["components"]["$script"]["script"] = name
    path.write_text(json.dumps(data))
    with pytest.raises(FileError, match=f"unknown script '{name}'"):
        SAVES.load(loop, path)


def test_an_answer_that_no_file_can_hold_is_refused_by_name(tmp_path):
    async def keeps_a_function(s):
        await s.do(lambda ctx: lambda: None)
        await s.wait(1)

    loop = game(keeps_a_function)
    loop.step()
    saves = SaveFormat({"log": Log, "position": Position, "keeps": keeps_a_function})
    with pytest.raises(SaveError, match=r"the script keeps\.answers cannot be saved"):
        saves.save(loop, tmp_path / "save.json")


def test_a_script_that_reads_the_game_behind_its_back_is_refused_by_a_restore():
    async def peek(s):
        if not lines(loop):
            await s.do(say, "first")
        await s.wait()
        await s.wait(1)

    loop = game(peek)
    loop.step()
    snapshot = loop.snapshot()
    loop.step()
    with pytest.raises(LifecycleError, match="peek cannot be rebuilt: its await number 1 was"):
        loop.restore(snapshot)


async def tally(s):
    while True:
        await s.do(say, (await s.event(Choice)).buy)


def test_each_of_several_events_in_one_step_is_heard_even_across_a_save():
    loop, other, saves = game(tally), game(tally), SaveFormat({"l": Log, "p": Position, "t": tally})
    loop.step(2)
    loop.world.emit(Choice(True))
    loop.world.emit(Choice(False))
    saves.load_bytes(other, saves.to_bytes(loop))
    for each in (loop, other):
        each.world.emit(Choice(True))
        assert go_on(each, 5)[0] == [[2, True], [2, False], [2, True]]


def test_a_replay_holds_an_event_that_only_a_script_waits_for():
    loop, other, recorder = game(tally), game(tally), Recorder("test")
    recorder.record(loop, Config())
    loop.step(2)
    loop.send(Choice(True))
    loop.step(2)
    recorder.replay().runs[0].play(other, Config())
    assert go_on(other, 4)[0] == [[2, True]]


def test_every_finally_acts_even_after_one_that_would_wait():
    async def fade(s):
        try:
            await s.wait(9)
        finally:
            await s.wait(1)

    async def scene(s):
        try:
            await fade(s)
        finally:
            await s.do(say, "unlock")

    loop = game(scene)
    loop.step(2)
    loop.world.despawn(2)
    assert lines(loop) == [[2, "unlock"]]


def test_a_clones_script_acts_on_the_clone_and_can_be_cancelled_at_once():
    async def guard(s, body: Entity):
        try:
            await s.wait(9)
        finally:
            await s.do(say, body)

    loop = game(guard, 2)
    loop.step(2)
    loop.world.despawn(copy := loop.world.clone(2))
    loop.world.despawn(2)
    assert lines(loop) == [[2, copy], [2, 2]]


def test_a_loop_inside_an_awaitable_object_is_not_shortened():
    class Walk:
        def __init__(self, s):
            self.s = s

        def __await__(self):
            for _ in range(130):
                yield from self.s.wait().__await__()

    async def walk(s):
        await Walk(s)
        await s.do(say, "there")

    loop = game(walk)
    start = loop.snapshot()
    loop.step(120)
    late = loop.snapshot()
    loop.restore(start)
    loop.restore(late)
    assert go_on(loop, 140)[0] == [[130, "there"]]


@pytest.mark.parametrize("how", ["do", "until"])
def test_changing_a_scripts_variable_from_an_action_is_refused(how):
    async def sly(s):
        ticks = []
        await s.do(lambda ctx: say(ctx, len(ticks)))
        await getattr(s, how)(lambda ctx: ticks.append(ctx.tick) or True)

    loop = game(sly)
    with pytest.raises(InvalidSystemError, match="changed a variable of the script sly"):
        loop.step(2)
    assert lines(loop) == [[0, 0]]


def test_a_condition_is_given_copies():
    async def careful(s):
        ticks = []
        await s.until(lambda ctx, given: given.append(1) or ctx.tick == 3, ticks)
        await s.do(say, ticks)

    assert go_on(game(careful), 5)[0] == [[3, []]]


def test_a_script_that_rolls_the_random_module_just_once_is_reported():
    async def gamble(s):
        await s.wait(0.1)
        await s.do(say, random.random())

    loop = game(gamble)
    loop.snapshot()
    with pytest.warns(RuntimeWarning, match="uses the random module"):
        loop.step(10)
