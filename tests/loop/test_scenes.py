import gc
import weakref
from enum import Enum

import pytest

from mini_ecs import Fixed, Late, LifecycleError, Loop, SceneStack, Systems, World


class Action(Enum):
    GO = 1


class Probe:
    """A scene that logs its life, and runs `action` in its next frame."""

    def __init__(self, name, log, fails_in=""):
        self.name, self.log, self.fails_in = name, log, fails_in
        self.action = None
        self.inputs = {Fixed: [], Late: []}

    def build(self, scenes):
        self.loop = Loop(World())
        Systems[Fixed].add_update(lambda ctx: self.watch(Fixed, ctx))
        Systems[Late].add_update(self)
        return self.loop

    def watch(self, tag, ctx):
        tests = {"h": ctx.input.held, "p": ctx.input.pressed, "r": ctx.input.released}
        self.inputs[tag].append("".join(key for key, test in tests.items() if test(Action.GO)))
        self.pointer = ctx.input.pointer

    def note(self, what):
        self.log.append(f"{what} {self.name}")
        if what == self.fails_in:
            raise KeyError(self.name)

    def init(self, ctx):
        self.note("init")

    def update(self, ctx):
        action, self.action = self.action, None
        if action:
            action()
        self.watch(Late, ctx)
        self.note("draw" if ctx.dt else "still")

    def destroy(self, ctx):
        self.note("destroy")


FRAME = 1 / 60


@pytest.fixture
def log():
    return []


@pytest.fixture
def game(log):
    return Probe("game", log)


@pytest.fixture
def menu(log):
    return Probe("menu", log)


@pytest.fixture
def scenes(game, log):
    with SceneStack(game.build) as scenes:
        log.clear()
        yield scenes


def test_changes_wait_for_the_end_of_the_frame(scenes, game, menu, log):
    game.action = lambda: scenes.push(menu.build)
    menu.action = scenes.pop
    for _ in range(3):
        scenes.advance(FRAME)
    assert log == ["draw game", "init menu", "draw menu", "destroy menu", "draw game"]
    assert game.loop.ticks == 2
    assert game.loop.scope is not menu.loop.scope


def test_replace_closes_before_it_opens(scenes, game, menu, log):
    game.action = lambda: scenes.replace(menu.build)
    scenes.advance(FRAME)
    assert log == ["draw game", "destroy game", "init menu"]
    assert (len(scenes), scenes.top) == (1, menu.loop)


def test_overlays_draw_over_paused_scenes_down_to_an_opaque_one(scenes, menu, log):
    scenes.push(menu.build)
    scenes.input.point(5, 6)
    scenes.push(Probe("options", log).build, overlay=True)
    scenes.push(Probe("confirm", log).build, overlay=True)
    log.clear()
    scenes.input.press(Action.GO)
    scenes.advance(FRAME)
    assert log == ["still menu", "still options", "draw confirm"]
    assert menu.inputs == {Fixed: [], Late: [""]}
    assert menu.pointer == (5, 6)


def test_a_scene_that_paused_itself_stays_paused(scenes, game, menu):
    game.loop.paused = True
    scenes.push(menu.build)
    scenes.pop()
    assert game.loop.paused


def test_the_press_that_opens_a_scene_is_held_there_but_makes_no_edge(scenes, game, menu):
    game.action = lambda: scenes.push(menu.build)
    scenes.input.point(5, 6)
    scenes.input.press(Action.GO)
    for report in (scenes.input.press, scenes.input.press, scenes.input.release) * 2:
        report(Action.GO)
        scenes.advance(FRAME)
    assert menu.inputs[Fixed] == menu.inputs[Late] == ["h", "", "hp", "h", "r"]
    assert menu.pointer == (5, 6)


def test_a_key_let_go_while_covered_is_released_once_on_return(scenes, game, menu):
    scenes.input.press(Action.GO)
    scenes.advance(FRAME)
    scenes.push(menu.build)
    scenes.input.release(Action.GO)
    scenes.pop()
    scenes.advance(FRAME)
    scenes.advance(FRAME)
    assert game.inputs[Fixed] == game.inputs[Late] == ["hp", "r", ""]


def test_the_press_that_closes_a_menu_does_not_reach_the_game(scenes, game, menu):
    scenes.push(menu.build, overlay=True)
    menu.action = scenes.pop
    scenes.input.press(Action.GO)
    scenes.advance(FRAME)
    scenes.advance(FRAME)
    assert (game.inputs[Fixed], game.inputs[Late]) == (["h"], ["", "h"])


def test_closing_destroys_every_scene_from_the_top_even_if_one_raises(scenes, log):
    scenes.push(Probe("menu", log, "destroy").build)
    with pytest.raises(KeyError):
        scenes.close()
    assert log == ["init menu", "destroy menu", "destroy game"]


def test_a_scene_that_fails_to_open_leaves_the_one_beneath_playing(scenes, log):
    with pytest.raises(KeyError):
        scenes.push(Probe("menu", log, "init").build)
    scenes.advance(FRAME)
    assert log == ["init menu", "draw game"]
    scenes.pop()
    assert not scenes


def test_clear_then_push_starts_afresh(scenes, menu, log):
    scenes.push(menu.build)
    menu.action = lambda: (scenes.clear(), scenes.push(Probe("title", log).build))
    scenes.advance(FRAME)
    assert log[2:] == ["destroy menu", "destroy game", "init title"]


def test_a_change_during_a_direct_step_waits_for_the_next_frame(scenes, game, menu, log):
    game.loop.after_step(lambda: scenes.replace(menu.build))
    scenes.top.step()
    assert log == []
    scenes.advance(FRAME)
    assert log == ["destroy game", "init menu", "draw menu"]


def test_misuses_are_refused(scenes, game):
    with pytest.raises(TypeError, match="not a scene"):
        scenes.push(game.loop)
    for returned in (None, game.loop):
        with pytest.raises(TypeError, match="must make a new Loop"):
            scenes.push(lambda scenes, returned=returned: returned)
    scenes.pop()
    for call in (scenes.pop, lambda: scenes.advance(FRAME), lambda: scenes.top):
        with pytest.raises(LifecycleError, match="no scene"):
            call()


def test_scenes_that_replace_one_another_for_ever_are_stopped():
    def restless(scenes):
        scenes.replace(restless)
        return Loop(World())

    scenes = SceneStack(restless)
    with pytest.raises(LifecycleError, match="no frame between"):
        scenes.start()
    assert not scenes


def test_on_open_sees_each_scene_and_closed_scenes_are_freed(scenes, log):
    worlds = []
    scenes.on_open(lambda loop: worlds.append(weakref.ref(loop.world)))
    for _ in range(20):
        scenes.push(Probe("menu", log).build)
        scenes.advance(FRAME)
        scenes.pop()
    gc.collect()
    assert [world() for world in worlds] == [None] * 20


@pytest.mark.parametrize("change", ["push", "replace", "pop", "clear"])
def test_a_scene_beneath_an_overlay_cannot_change_the_stack(scenes, game, menu, log, change):
    arguments = [Probe("other", log).build] if change in ("push", "replace") else []
    scenes.push(menu.build, overlay=True)
    game.action = lambda: getattr(scenes, change)(*arguments)
    scenes.advance(FRAME)
    assert (len(scenes), scenes.top, game.action) == (2, menu.loop, None)


@pytest.mark.parametrize("tag", [Fixed, Late])
def test_a_lasting_condition_opens_one_scene_however_long_the_frames(menu, tag):
    def lost(scenes):
        loop = Loop(World())
        Systems[tag].add_update(lambda ctx: scenes.push(menu.build, overlay=True))
        return loop

    with SceneStack(lost) as scenes:
        for _ in range(3):
            scenes.advance(5 * FRAME)
        assert len(scenes) == 2
