import json
import random
from collections import deque
from dataclasses import dataclass, field
from pathlib import Path

import pygame
import pytest

from mini_ecs import (
    Entity,
    Fixed,
    LifecycleError,
    Loop,
    Phase,
    Scope,
    Systems,
    SystemsType,
    Visual,
    World,
    on_event,
    reactive,
)
from mini_ecs.collision import Space, TileGrid
from mini_ecs.data import FileError, SaveError, SaveFormat
from mini_ecs.data.saves._format import read_snapshot
from mini_ecs.loop._internal import keeper_of, source_of
from tests.data import arena
from tests.data.arena import SAVES, Action, CriticalHit, Fighter, Hit, Score, Spawner
from tests.data.parts import FORMAT, rich_world

FIXTURES = Path(__file__).parents[1] / "fixtures"
FIXTURE_TICK = 36


@pytest.fixture
def path(tmp_path):
    return tmp_path / "save.json"


def run(loop, steps):
    for _ in range(steps):
        if loop.ticks % 11 == 2:
            loop.input.press(Action.CHEER)
            loop.input.release(Action.CHEER)
        loop.step()
    return loop.checksum()


def unbroken(steps):
    with Scope(), arena.new_loop() as loop:
        return run(loop, steps)


def game(*systems, phases=None):
    loop = Loop(World(), phases or [Phase(Fixed, 60)])
    Systems[loop.phases[0].tag].add_update(*systems)
    return loop


def save_after(steps, path, *systems, saves=SAVES, phases=None):
    with Scope(), game(*systems, phases=phases) as loop:
        for _ in range(steps):
            loop.step()
        saves.save(loop, path)
        return loop.checksum()


def edit(path, change):
    data = json.loads(path.read_text())
    change(data)
    path.write_text(json.dumps(data))


def test_loading_into_a_fresh_game_and_going_on_equals_never_stopping(path):
    expected = unbroken(70)
    with arena.new_loop() as first:
        for tick in range(50):
            SAVES.save(first, path)
            with Scope(), arena.new_loop() as second:
                SAVES.load(second, path)
                assert (second.ticks, second.checksum()) == (tick, first.checksum())
                assert run(second, 70 - tick) == expected
            run(first, 1)


def test_a_game_that_has_run_on_goes_back_to_the_save(path):
    with arena.new_loop() as loop:
        run(loop, 20)
        SAVES.save(loop, path)
        later = run(loop, 40)
        SAVES.load(loop, path)
        assert run(loop, 40) == later


def test_a_version_2_save_opens_whole_and_in_a_loop_that_has_yet_to_start():
    loop = arena.new_loop()
    SAVES.load(loop, FIXTURES / "save_v2.json")
    with loop:
        assert loop.ticks == FIXTURE_TICK
        assert run(loop, 40) == unbroken(FIXTURE_TICK + 40)


def test_a_version_1_save_opens_in_a_loop_as_the_start_of_a_run():
    with game(counter := Counter()) as loop:
        loop.step()
        FORMAT.load(loop, FIXTURES / "save_v1.json")
        assert loop.world.checksum() == rich_world().checksum()
        assert (loop.ticks, counter.count) == (0, 0)


def test_a_loops_save_opens_in_a_world():
    SAVES.load(world := World(), FIXTURES / "save_v2.json")
    with arena.new_loop() as loop:
        run(loop, FIXTURE_TICK)
        assert world.checksum() == loop.world.checksum()


def test_a_load_is_its_text(path):
    with arena.new_loop() as loop:
        SAVES.load(loop, FIXTURES / "save_v2.json")
        text, loaded = source_of(keeper_of(loop).last_restored), loop.checksum()
        run(loop, 5)
        loop.restore(read_snapshot(SAVES, loop, text, path))
        assert loop.checksum() == loaded


@dataclass
class Counter:
    step: int = 1
    count: int = 0
    image: pygame.Surface = field(default_factory=lambda: pygame.Surface((1, 1)))

    def update(self, ctx):
        self.count += self.step


def test_a_field_refers_to_its_component_again():
    with arena.new_loop(spawner := Spawner(rng=random.Random(99))) as loop:
        SAVES.load(loop, FIXTURES / "save_v2.json")
        assert spawner.champion is loop.world.get(spawner.spawned[-1], Fighter)


def test_a_schedule_may_have_gained_and_lost_systems_and_phases():
    class Weather(SystemsType):
        pass

    with game(counter := Counter(), phases=[Phase(Fixed, 60), Phase(Weather, 10)]) as loop:
        loop.step()
        with pytest.warns(UserWarning, match="event is left out|no such system"):
            SAVES.load(loop, FIXTURES / "save_v2.json")
        loop.step()
        assert (loop.ticks, counter.count) == (FIXTURE_TICK + 1, 1)


def test_fixed_phases_of_several_rates_keep_their_order(path):
    class Slow(SystemsType):
        pass

    def start(log):
        loop = game(lambda ctx: log.append(ctx.tick), phases=[Phase(Fixed, 60), Phase(Slow, 25)])
        Systems[Slow].add_update(lambda ctx: log.append(-ctx.time))
        return loop

    logs = [], []
    with Scope(), start(logs[0]) as loop:
        loop.advance(0.1)
        SAVES.save(loop, path)
        loop.advance(0.2)
    with start(logs[1]) as loop:
        SAVES.load(loop, path)
        loop.advance(0.2)
    assert logs[0] == logs[1] != []


@dataclass
class Queue:
    waiting: list[Hit] = field(default_factory=list)
    first: Hit | None = None
    scores: tuple[Score, Score] | None = None

    def update(self, ctx):
        self.waiting += [Hit(1), CriticalHit(2)]
        self.scores = (Score(),) * 2


def test_a_field_needs_no_listing_for_its_subclasses_and_keeps_what_it_shares(path):
    save_after(1, path, Queue())
    with game(queue := Queue()) as loop:
        SAVES.load(loop, path)
    assert queue.waiting == [Hit(1), CriticalHit(2)]
    assert queue.scores[0] is queue.scores[1]


class Tally:
    def __init__(self, count: int = 0):
        self.count = count


@dataclass
class Loose:
    trail: deque[int] = field(default_factory=lambda: deque(maxlen=2))
    tally: Tally = field(default_factory=Tally)

    def update(self, ctx):
        self.trail.append(ctx.tick)
        self.tally.count += 1
        self.last = ctx.tick


def test_a_bounded_deque_a_plain_class_and_an_undeclared_attribute_come_back(path):
    expected = save_after(5, path, Loose())
    with game(loose := Loose()) as loop:
        SAVES.load(loop, path)
        assert loop.checksum() == expected
    assert (list(loose.trail), loose.trail.maxlen) == ([3, 4], 2)
    assert (loose.tally.count, loose.last) == (5, 4)


def test_a_file_cannot_replace_a_systems_method(path):
    save_after(1, path, Loose())
    added = {name: {"value": 1, "undeclared": True} for name in ("update", "__class__")}
    edit(path, lambda data: fixed(data)["fields"]["Loose"].update(added))
    with game(loose := Loose()) as loop:
        SAVES.load(loop, path)
    assert sorted(vars(loose)) == ["last", "tally", "trail"]


def test_a_batch_that_was_switched_off_stays_off(path):
    def start():
        return Loop(World()), Systems[Fixed].add_update(Counter())

    with Scope():
        loop, batch = start()
        with loop:
            batch.enabled = False
            SAVES.save(loop, path)
    loop, batch = start()
    with loop:
        SAVES.load(loop, path)
        assert not batch.enabled


@dataclass
class Flash:
    power: int


@dataclass
class Glow(Visual):
    image: pygame.Surface


def test_a_waiting_change_needs_no_listing_and_leaves_out_visuals(path):
    def start(seen):
        loop = Loop(World())
        query = loop.world.query(Entity, Flash, Glow | None)
        Systems[Fixed].add_update(reactive(query, lambda ctx, changes: seen.extend(changes.exited)))
        return loop

    with Scope(), start([]) as loop:
        entity = loop.world.spawn(Flash(7), Glow(pygame.Surface((1, 1))))
        loop.step()
        loop.world.despawn(entity)
        SAVES.save(loop, path)
    with start(seen := []) as loop:
        SAVES.load(loop, path)
        loop.step()
    assert seen == [(entity, Flash(7), None)]


@dataclass
class Halo(Visual):
    pass


@dataclass
class Spotlight:
    halo: Halo | None = None

    def update(self, ctx):
        self.halo = ctx.world.get(ctx.world.spawn(Score()), Halo)


def test_a_field_refers_to_a_visual_that_a_decoration_brings_back(path):
    with game(spotlight := Spotlight()) as loop:
        loop.world.decorate(Score, Halo, lambda score: Halo())
        loop.step()
        SAVES.save(loop, path)
        loop.step()
        SAVES.load(loop, path)
        assert spotlight.halo is loop.world.get(1, Halo)


@dataclass
class Unit:
    life: int


def test_a_migration_reaches_the_components_that_wait_in_changes(path):
    def migrate(data):
        data.rename("fighter", "unit")
        for fields in data.fields("unit"):
            fields["life"] = fields.pop("health")

    def start(kind, seen):
        loop = Loop(World())

        def tally(ctx, changes):
            seen.extend(changes.exited)

        Systems[Fixed].add_update(reactive(loop.world.query(kind), tally))
        return loop

    with Scope(), start(Fighter, []) as loop:
        entity = loop.world.spawn(Fighter(4))
        loop.step()
        loop.world.despawn(entity)
        SAVES.save(loop, path)
    with start(Unit, seen := []) as loop:
        SaveFormat({"unit": Unit}, version=2, migrations={1: migrate}).load(loop, path)
        loop.step()
    assert seen == [Unit(4)]


def whisper(ctx):
    @dataclass
    class Secret:
        pass

    ctx.emit_after(1, Secret())


@dataclass
class Switch:
    """It is set up with one value, and each step puts the result of `make` in its place."""

    held: object
    make: object

    def update(self, ctx):
        self.held = self.make(ctx.world)


@dataclass
class Level:
    tiles: TileGrid


def floor(columns):
    return TileGrid(16, 16, solid=[(column, 0) for column in range(columns)])


def test_a_grid_may_be_replaced_by_an_equal_one(path):
    save_after(1, path, Switch(floor(1), lambda world: floor(1)))
    with game(switch := Switch(grid := floor(1), None)) as loop:
        SAVES.load(loop, path)
    assert switch.held is grid


def subscribe(ctx):
    ctx.world.subscribe(Hit, print)


@pytest.mark.parametrize(
    ("system", "error", "message"),
    [
        (Switch(floor(1), lambda w: floor(2)), SaveError, "Switch.held cannot be saved"),
        (Switch(Level(floor(1)), lambda w: Level(floor(2))), SaveError, "held.tiles .* a TileGrid"),
        (
            Switch(None, lambda w: Space(w, floor(1))),
            SaveError,
            "Switch.held .* would load as None",
        ),
        (Switch(World().query(Score), lambda w: w.query(Fighter)), SaveError, "held .* a Query"),
        (Switch(None, lambda w: w.reader(Hit)), SaveError, "Switch.held .* a Reader that the game"),
        (Switch(None, lambda w: lambda: 1), SaveError, "Switch.held .* a function that the game"),
        (whisper, SaveError, "a delayed Secret cannot be saved.*list it"),
        (subscribe, SaveError, "a fixed system has subscribed print"),
        (lambda ctx: ctx.after(1, print), LifecycleError, "ctx.emit_after"),
        (lambda ctx: SAVES.save(ctx.loop, "unused"), LifecycleError, "between updates"),
    ],
)
def test_what_a_save_would_lose_is_refused_by_name(path, system, error, message):
    with pytest.raises(error, match=message):
        save_after(1, path, system)
    assert not path.exists()


def test_an_event_whose_class_has_gone_is_left_out_with_a_warning(path):
    path.write_text((FIXTURES / "save_v2.json").read_text().replace('"Bell"', '"Gone"'))
    with game(on_event(Hit, lambda ctx, hit: hits.append(hit))) as loop:
        hits = []
        with pytest.warns(UserWarning, match="'Gone' event is left out|no such system") as heard:
            SAVES.load(loop, path)
        assert any("Gone" in str(each.message) for each in heard)
        loop.advance(0.25)
    assert any(isinstance(hit, CriticalHit) for hit in hits)


@dataclass
class Gift:
    contents: list[int]


@dataclass
class Parcel:
    contents: list[int]


def test_a_migration_renames_waiting_events_which_go_on_sharing(path):
    def send(ctx):
        ctx.world.emit(Gift(contents := [1]))
        ctx.emit_after(0.05, Gift(contents))

    def receiver(kind, heard):
        return on_event(kind, lambda ctx, event: heard.append(event))

    save_after(1, path, receiver(Gift, []), send, saves=SaveFormat({}))
    saves = SaveFormat({}, version=2, migrations={1: lambda data: data.rename("Gift", "Parcel")})
    with game(receiver(Parcel, heard := [])) as loop:
        saves.load(loop, path)
        loop.step(6)
    assert heard == [Parcel([1]), Parcel([1])]
    assert heard[0].contents is heard[1].contents


def fixed(data):
    return data["loop"]["phases"]["Fixed"]


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda d: d["loop"].update(ticks=-1), r"loop\.ticks: found -1"),
        (lambda d: fixed(d).pop("delays"), "'delays' is missing"),
        (lambda d: fixed(d)["fields"]["Spawner"].update(rng={}), "Spawner.rng: give a 'value'"),
        (
            lambda d: fixed(d)["fields"]["Spawner"]["spawned"].update(value=3),
            "Spawner.spawned: found 3",
        ),
        (
            lambda d: fixed(d)["delays"][0]["event"].update(value={"x": 1}),
            "event 1, .*unknown key 'x'",
        ),
    ],
)
def test_a_damaged_save_leaves_the_loop_untouched(path, change, message):
    path.write_text((FIXTURES / "save_v2.json").read_text())
    edit(path, change)
    with arena.new_loop() as loop:
        before = run(loop, 9)
        with pytest.raises(FileError, match=message):
            SAVES.load(loop, path)
        assert loop.checksum() == before


def test_only_a_loop_or_a_world_is_saved(path):
    with pytest.raises(TypeError, match="pass a Loop or a World"):
        SAVES.save(path, World())
