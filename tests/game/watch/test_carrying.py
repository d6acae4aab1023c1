"""A save takes effect at the same moment of the same run."""

import gc
import os
import random
import sys
import typing
import weakref
from enum import Enum
from itertools import count
from pathlib import Path
from types import SimpleNamespace

import pygame
import pytest

from mini_ecs import Entity
from mini_ecs.collision import Box
from mini_ecs.game import Launch
from mini_ecs.game.watch import _file_watcher
from mini_ecs.game.watch._memory import forget_classes
from mini_ecs.game.watch.timeline import _controls

RIGHT = pygame.K_RIGHT
LAY = "Systems[Fixed].add_update(lambda ctx: ctx.tick or world.spawn(Egg()))"
TASK = """
async def script(ctx):
    while True:
        await ctx.wait(0.1)
        ctx.world.unique(Hero).steps += 1000

class Director:
    def init(self, ctx):
        ctx.start(script(ctx))
"""


def test_new_code_goes_on_from_the_same_state(bench):
    bench.open(seed=5).key(RIGHT, 30)
    before, screen = bench.loop.checksum(), bench.runner.app.screen
    bench.save("SPEED = 1", "SPEED = 5")
    assert (bench.loop.checksum(), bench.runner.app.screen) == (before, screen)
    assert bench.part("Hero").mood is bench.module.Mood.KEEN
    bench.key(RIGHT, 2)
    assert (bench.x, bench.score, bench.loop.ticks) == (40, 32, 32)


def test_a_reloaded_run_equals_one_that_never_stopped(bench):
    bench.open(seed=5).frames(10)
    bench.save("SPEED = 1", "SPEED = 1 ")
    bench.frames(10)
    dice = random.Random(5)
    rolls = [dice.randrange(1000) for _ in range(20)]
    assert bench.loop._keeper.phases["Fixed"].systems["Counter"].roll == rolls[-1]


def test_fields_come_and_go_and_an_untouched_system_field_is_retuned(bench):
    bench.open().key(RIGHT, 10)
    bench.save(
        *("    mood: Mood = Mood.CALM\n", "    bag: list[int] = field(default_factory=list)\n"),
        *("            hero.mood = Mood.KEEN\n", ""),
        *("class Mood(Enum)", "class Other(Enum)"),
        *("by: int = 1", "by: int = 100"),
    )
    bench.frames()
    assert (bench.part("Hero"), bench.score) == (bench.module.Hero([], 10), 110)


def test_systems_come_go_and_change_places(bench):
    bench.open().key(RIGHT, 10)
    double = "def double(ctx):\n    ctx.world.unique(Hero).steps *= 2"
    bench.save("# definitions", double, "(walk, counter)", "(double, walk)")
    bench.key(RIGHT, 1)
    assert bench.part("Hero").steps == 21
    bench.save("(double, walk)", "(walk, double)")
    bench.key(RIGHT, 1)
    assert bench.part("Hero").steps == 44


def test_packed_components_events_and_pending_rows_are_carried(bench):
    definitions = """
class Spark(Packed):
    heat: F32
    old: I32 = default(0)

@dataclass(frozen=True)
class Ring:
    mood: Mood

@dataclass
class Doomed:
    mood: Mood

HEARD = []

def ring(ctx):
    if ctx.tick == 4:
        ctx.world.emit(Ring(Mood.CALM))
        ctx.emit_after(0.1, Ring(Mood.KEEN))
        ctx.world.spawn_many(3, Spark(2.5, 9))
        ctx.world.despawn(2)

def mourn(ctx, changes):
    HEARD.extend(changes.exited)
"""
    setup = """world.spawn(Doomed(Mood.KEEN))
    Systems[Fixed].add_update(on_event(Ring, lambda ctx, e: HEARD.append(e)))
    Systems[Fixed].add_update(reactive(world.query(Doomed), mourn), ring)"""
    bench.write("# definitions", definitions, "# setup", setup)
    bench.open().frames(5)
    bench.save("old: I32 = default(0)", "new: I32 = default(7)")
    bench.frames(10)
    game = bench.module
    assert list(bench.loop.world.query(game.Spark)) == [game.Spark(2.5, 7)] * 3
    calm, keen = game.Mood
    assert [game.Ring(calm), game.Doomed(keen), game.Ring(keen)] == game.HEARD


def test_a_removed_component_class_is_dropped(bench):
    bench.write("# definitions", "class Hat: ...", "Hero(), Box", "Hero(), Hat(), Box")
    bench.open().key(RIGHT, 5)
    bench.save("class Hat: ...", "", "Hat(), ", "", "SPEED = 1", "SPEED = 9")
    assert (len(bench.loop.world.components(1)), bench.x) == (2, 5)


def test_the_rewind_buffer_survives_two_reloads(bench):
    bench.write("# setup", "Rewind(loop, action=Action.BACK)")
    bench.open().key(RIGHT, 30)
    bench.save("SPEED = 1", "SPEED = 2")
    bench.key(RIGHT, 5)
    bench.save("    steps: int = 0", "    steps: int = 0\n    hats: int = 3")
    bench.key(pygame.K_r, 25)
    assert (bench.x, bench.loop.ticks, bench.part("Hero").hats) == (10, 10, 3)


@pytest.mark.parametrize(
    ("first", "edit", "reason"),
    [
        (
            ("# definitions", TASK, "# setup", "Systems[Fixed].add_call_once(Director())"),
            (),
            "task",
        ),
        (
            ("# definitions", "@dataclass\nclass Egg: ...", "# setup", LAY),
            ("Egg: ...", "Egg:\n    age: int", "Egg()", "Egg(3)"),
            "Egg.age has no default",
        ),
        (
            ("# definitions", "class Egg:\n    def __init__(self): ...", "# setup", LAY),
            ("(self): ...", "(self): self.age = len('abc')"),
            "Egg.age has no default",
        ),
        (
            ("# setup", LAY.replace("Egg()", "world.query(Box, Hero)")),
            (),
            "it holds a Query",
        ),
        ((), ("KEEN = auto", "EAGER = auto", "Mood.KEEN", "Mood.EAGER"), "Mood.KEEN is gone"),
    ],
)
def test_what_cannot_be_carried_is_played_again_and_says_so(bench, capsys, first, edit, reason):
    bench.write(*first)
    bench.open().key(RIGHT, 30)
    bench.frames(5)
    steps = bench.part("Hero").steps
    bench.save("SPEED = 1", "SPEED = 2", *edit)
    assert (bench.x, bench.loop.ticks, bench.part("Hero").steps) == (60, 35, steps)
    message = capsys.readouterr().err
    assert "playing the recorded input through the new code" in message
    assert reason in message
    bench.key(RIGHT, 1)
    assert bench.x == 62


def test_an_edit_to_the_start_reaches_what_the_run_has_not_changed(bench):
    bench.open().key(RIGHT, 10)
    bench.save("Box(0, 0, 10, 10)", "Box(50, 50, 20, 10), Sprite(pygame.Surface((3, 3)))")
    assert bench.loop.world.get(1, Box) == Box(10, 0, 20, 10)
    assert bench.part("Sprite").image.get_size() == (3, 3)


def test_entities_added_to_the_start_shift_every_id(bench):
    definitions = """
@dataclass
class Pet:
    friends: dict[Entity, int]
    leader: Entity | None

def adopt(ctx):
    if ctx.tick == 2:
        hero = ctx.world.unique_entity(Hero)
        ctx.world.spawn(Pet({hero: 1}, hero), owner=hero)
"""
    bench.write("# definitions", definitions, "# setup", "Systems[Fixed].add_update(adopt)")
    bench.open().key(RIGHT, 10)
    bench.save("# before the hero", "world.spawn(Box(1, 1, 1, 1))")
    world = bench.loop.world
    assert (bench.hero, bench.x, world.get(1, Box), world.owner(3)) == (2, 10, Box(1, 1, 1, 1), 2)
    assert world.get(3, bench.module.Pet) == bench.module.Pet({2: 1}, 2)
    bench.save("world.spawn(Box(1, 1, 1, 1))", "")
    assert (bench.hero, bench.x, len(bench.loop.world), bench.part("Pet").leader) == (1, 10, 2, 1)


def paint(color):
    image = pygame.Surface((4, 4))
    image.fill(color)
    Path("assets").mkdir(exist_ok=True)
    pygame.image.save(image, "assets/dot.png")


def test_a_saved_image_shows_on_sprites_that_the_run_spawned(bench):
    paint("red")
    spawn = 'lambda ctx: ctx.tick or world.spawn(Sprite(ASSETS.image("dot.png")))'
    bench.write("# definitions", "ASSETS = Assets(__name__)")
    bench.write("# setup", f"Systems[Fixed].add_update({spawn})")
    bench.open().frames(3)
    paint("blue")
    bench.wait_for_reload()
    assert bench.part("Sprite").image.get_at((0, 0)) == pygame.Color("blue")


def test_a_game_that_continued_from_a_save_keeps_its_state_and_takes_new_constants(bench):
    load = """path = launch.data_folder / "save.json"
    if path.exists():
        SAVES.load(loop, path)"""
    saves = 'SAVES = SaveFormat({"hero": Hero, "box": Box})'
    bench.write("# definitions", saves, "# setup", load, "# options", "saves=SAVES,")
    bench.open().key(RIGHT, 10)
    path = bench.runner.director.data_folder / "save.json"
    bench.module.SAVES.save(bench.loop, path)
    bench.close()
    bench.open().key(RIGHT, 5)
    bench.module.SAVES.save(bench.loop, path)
    bench.save("by: int = 1", "by: int = 100")
    bench.frames()
    assert (bench.x, bench.score) == (15, 115)
    bench.seek(0)
    assert bench.x == 10


MENUS = """
class Flow:
    def __init__(self, host):
        self.host = host
        self.visits = []

    def title(self, scenes):
        self.visits.append("title")
        loop = Loop(World())
        go = lambda ctx: ctx.input.pressed(Action.BACK) and scenes.replace(self.level)
        Systems[Base].add_update(go)
        return loop

    def level(self, scenes):
        loop = self.host.start(None).loop

        def pause(scenes):
            menu = Loop(World())
            menu.world.spawn(loop.world.unique(Hero).steps, tuple(self.visits), "old")
            Systems[Base].add_update(lambda ctx: ctx.input.pressed(Action.BACK) and scenes.pop())
            return menu

        Systems[Base].add_update(lambda ctx: ctx.input.pressed(Action.BACK) and scenes.push(pause))
        return loop
"""


def test_a_game_under_menus_reloads_on_any_screen_and_goes_on_to_the_next(bench):
    bench.write("# definitions", MENUS, "# options", "menus=lambda host: Flow(host).title,")
    bench.open().frames(2)
    bench.save("SPEED = 1", "SPEED = 2")
    bench.key(pygame.K_r)
    bench.key(RIGHT, 10)
    bench.save("SPEED = 2", "SPEED = 3", "self.visits = []", "self.visits, self.more = [], 1")
    bench.key(RIGHT, 1)
    bench.key(pygame.K_r)
    bench.save('"old"', '"new"')
    scenes = bench.runner.director.loop
    assert scenes.top.world.components(1) == (11, "new", ("title", "title"))
    bench.frames()
    bench.key(pygame.K_r)
    bench.key(RIGHT, 1)
    assert (len(scenes), bench.x) == (1, 26)


def test_a_scene_that_cannot_be_opened_again_says_so(bench, capsys):
    bench.write("# definitions", MENUS, "# options", "menus=lambda host: Flow(host).level,")
    bench.open().key(pygame.K_r, 2)
    bench.save("def pause(", "def paused(", "push(pause)", "push(paused)")
    assert len(bench.runner.director.loop) == 1
    assert "a scene was closed, as Flow.level.<locals>.pause is gone" in capsys.readouterr().err


@pytest.mark.parametrize("first", ["choose", "level"])
def test_a_menu_keeps_its_selection_while_it_has_that_item(bench, first):
    menus = """
from mini_ecs.pygame import Menu
MADE = []

def menus(host):
    def choose(scenes):
        loop, items = Loop(World()), dict.fromkeys(["one", "two"], print)
        menu = Menu(items, (9, 9), up=Mood.CALM, down=Action.RIGHT, confirm=Mood.KEEN)
        Systems[Base].add_update(lambda ctx: menu.update(ctx.input))
        MADE.append(menu)
        return loop

    def level(scenes):
        loop = host.start(None).loop
        Systems[Base].add_update(lambda ctx: ctx.input.pressed(Action.BACK) and scenes.push(choose))
        return loop

    return FIRST
"""
    bench.write("# definitions", menus, "FIRST", first, "# options", "menus=menus,")
    bench.open().key(pygame.K_r, 2)
    bench.key(RIGHT, 2)
    bench.save('["one", "two"]', '["zero", "one", "two"]')
    assert [menu.selected for menu in bench.module.MADE] == ["two"]
    bench.save('"two"', '"three"')
    assert [menu.selected for menu in bench.module.MADE] == ["zero"]


def test_a_game_with_no_fixed_phase_is_carried_too(bench):
    bench.write("tuning=Tuning(),", "tuning=Tuning(), phases=[Phase(Base), Phase(Late)],")
    bench.file.write_text(bench.file.read_text().replace("Systems[Fixed]", "Systems[Base]"))
    bench.open().key(RIGHT, 10)
    bench.save("SPEED = 1", "SPEED = 2")
    assert bench.x == 10


def test_a_save_within_the_same_second_and_one_by_rename_are_seen(bench):
    bench.open().frames()
    status = bench.file.stat()
    bench.write("SPEED = 1", "SPEED = 2")
    os.utime(bench.file, ns=(status.st_atime_ns, status.st_mtime_ns + 1000))
    bench.wait_for_reload()
    assert bench.module.SPEED == 2
    Path("draft").write_text(bench.file.read_text().replace("SPEED = 2", "SPEED = 3"))
    Path("draft").replace(bench.file)
    bench.wait_for_reload()
    assert bench.module.SPEED == 3


def test_a_save_in_two_writes_shows_no_error(bench, capsys, monkeypatch):
    monkeypatch.setattr(_file_watcher, "_PATIENCE_SECONDS", 60)  # so that a slow machine passes too
    bench.open().frames()
    text = bench.file.read_text()
    bench.file.write_text("")
    for _ in range(10):
        pygame.time.wait(20)
        bench.frames()
    bench.file.write_text(text.replace("SPEED = 1", "SPEED = 2"))
    bench.wait_for_reload()
    assert capsys.readouterr().err == "mini-ecs: reloaded hopper.py\n"


def test_a_file_that_each_start_writes_does_not_reload_for_ever(bench, capsys, monkeypatch):
    clock = count(step=0.06)
    monkeypatch.setattr(_file_watcher, "time", SimpleNamespace(monotonic=lambda: next(clock)))
    Path("log.txt").write_text("")
    bench.write("# setup", 'with open("log.txt", "a") as log: log.write("started")')
    bench.open().frames(50)
    assert capsys.readouterr().err == "mini-ecs: reloaded log.txt\n" * 2


def test_a_stall_as_a_reload_ends_costs_no_frame(bench, monkeypatch):
    bench.open().frames(5)
    monkeypatch.setattr(_controls, "time", SimpleNamespace(perf_counter=count().__next__))
    bench.dev_runner.reload(["hopper.py"])
    bench.dev_runner.frame(1 / 60)
    assert bench.loop.ticks == 6


def test_reloads_leave_no_old_code_but_what_a_rewind_needs_and_flat_memory(bench, monkeypatch):
    bench.write("# setup", "Rewind(loop, 2, action=Action.BACK)", "# definitions", MENUS)
    bench.write("# options", "menus=lambda host: Flow(host).level,")
    bench.open().frames(30)
    monkeypatch.setattr(bench.dev_runner._saves, "poll", lambda any_python: [])  # reloaded by hand
    classes, used = [], []
    for number in range(1, 31):
        bench.write(f"SPEED = {number}\n", f"SPEED = {number + 1}\n")
        bench.dev_runner.reload(["hopper.py"])
        bench.frames()
        assert bench.loop.ticks == bench.timeline.position >= 30
        classes += [weakref.ref(bench.module.Hero), weakref.ref(bench.module.walk)]
        if number in (10, 30):
            bench.dev_runner._tidier._due = 0
            bench.dev_runner._tidier.has_old_code = True
            bench.dev_runner._tidier.update()
            used.append(sys.getallocatedblocks())
    assert min(index for index, each in enumerate(classes) if each()) >= 2 * (30 - 4)
    assert used[1] - used[0] < 20 * 100  # An import of this game takes over 1,000 blocks.
    assert (bench.loop.ticks, bench.module.SPEED) == (60, 31)


@pytest.mark.parametrize(
    "hint",
    [
        *("Launch[Tuning]", "Optional[Tuning]", "Entity | Tuning", "ClassVar[Tuning]"),
        *("List[Tuning]", "Tuple[Tuning]", "Callable[[Tuning], None]", "Literal[Mood.CALM]"),
        *("Annotated[Tuning, 1]", "List[AnyStr][Tuning]"),
    ],
)
def test_an_annotation_keeps_no_old_code_alive(hint):
    names = {**vars(typing), "Launch": Launch, "Entity": Entity}
    names |= {"Tuning": type("Tuning", (), {}), "Mood": Enum("Mood", "CALM")}
    eval(hint, names)
    classes = [weakref.ref(names.pop(name)) for name in ("Tuning", "Mood")]
    forget_classes()
    gc.collect()
    assert [each() for each in classes] == [None, None]


def test_a_state_a_freeze_and_the_presses_that_wait_for_it_are_carried(bench):
    rules = """
def stun(ctx):
    if ctx.tick == 2:
        ctx.set_state(Mood.KEEN)
    if ctx.input.pressed(Action.BACK):
        ctx.world.unique(Hero).steps += 1

def wake(ctx):
    ctx.world.unique(Hero).steps += 100
    ctx.freeze(0.5)
"""
    bench.write(
        "# definitions", rules, "(walk, counter)", "(stun, on_state(Mood.KEEN, enter=wake))"
    )
    bench.open().frames(10)
    bench.key(pygame.K_r, 2)
    before = bench.loop.checksum()
    bench.save("SPEED = 1", "SPEED = 5")
    assert (bench.loop.checksum(), bench.loop.frozen) == (before, True)
    assert bench.loop.state(bench.module.Mood) is bench.module.Mood.KEEN
    bench.frames(30)
    assert bench.part("Hero").steps == 101
