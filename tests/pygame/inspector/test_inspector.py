from dataclasses import dataclass
from enum import Enum

import pygame
import pytest

from mini_ecs import Base, Fixed, Late, Loop, Phase, SceneStack, Systems, World, in_state
from mini_ecs.collision import Box, PackedBox
from mini_ecs.motion import Position
from mini_ecs.pygame import App, Camera, Sprite, _panel, show_inspector


@dataclass
class Health:
    points: int


def key(code):
    return pygame.event.Event(pygame.KEYDOWN, key=code)


def click(*point):
    return pygame.event.Event(pygame.MOUSEBUTTONDOWN, pos=point, button=1)


def heal(ctx):
    for health in ctx.world.query(Health):
        health.points += 1
    ctx.world.emit("healed")


class Viewer:
    """A game in a loop of its own. It reads the inspector's rows as they are drawn."""

    def __init__(self, loop, size, monkeypatch):
        self.loop, self.screen, self.rows = loop, pygame.Surface(size), {}
        draw_row = _panel._draw_row

        def spy(surface, line, row, font):
            self.rows[row.text.strip()] = row.value, line.center
            draw_row(surface, line, row, font)

        monkeypatch.setattr(_panel, "_draw_row", spy)

    def frame(self, *events):
        self.rows.clear()
        self.loop.advance(1 / 60)
        self.screen.fill("black")
        show_inspector(self.loop, self.screen, events)
        return {text: value for text, (value, _) in self.rows.items()}

    def press(self, text):
        return self.frame(click(*self.rows[text][1]))


@pytest.fixture
def viewer(ecs, monkeypatch):
    ecs.world.spawn(Box(400, 0, 300, 300))
    ecs.world.spawn(Box(500, 100, 20, 20), Health(0))
    ecs.world.spawn(Position(600, 400), Sprite(pygame.Surface((10, 10)), offset=(-10, -10)))
    camera = Camera((900, 600))
    camera.x = 100
    Systems[Late].set_data(camera)
    Systems[Fixed].add_update(heal)
    ecs.loop.start()
    return Viewer(ecs.loop, (900, 600), monkeypatch)


def test_closed_it_draws_nothing_and_leaves_no_cost_behind(viewer, ecs):
    assert viewer.frame(key(pygame.K_F5)) == {}
    queries = list(ecs.world.stats().queries)
    viewer.frame(key(pygame.K_F3))
    assert viewer.frame(key(pygame.K_F3)) == {}
    assert pygame.transform.average_color(viewer.screen)[:3] == (0, 0, 0)
    assert (ecs.loop.paused, ecs.loop.scope._probes) == (False, [])
    assert list(ecs.world.stats().queries) == queries


def test_it_shows_systems_timings_and_counts(viewer):
    viewer.frame(key(pygame.K_F3))
    rows = viewer.frame()
    assert float(rows["[x] heal"]) > 0
    assert rows["Fixed  60 Hz"].endswith(" ms")
    assert (rows["Entities"], rows["(Health)"], rows["str"], rows["Box"]) == ("3", "1", "2", "2")


def test_a_click_switches_a_batch_off_and_on(viewer, ecs):
    viewer.frame(key(pygame.K_F3))
    viewer.press("[x] heal")
    before = ecs.world.get(2, Health).points
    assert viewer.frame()["[  ] heal"] == "off"
    assert ecs.world.get(2, Health).points == before
    assert "[x] heal" in viewer.press("[  ] heal")


def test_it_pauses_steps_and_slows(viewer, ecs):
    viewer.frame(key(pygame.K_F3), key(pygame.K_F5))
    viewer.frame()
    assert ecs.loop.ticks == 1
    viewer.press("F6  Step one tick")
    viewer.frame(key(pygame.K_F5), key(pygame.K_F7))
    assert (ecs.loop.ticks, ecs.loop.paused, ecs.loop.time_scale) == (2, False, 0.5)
    assert viewer.frame(*[key(pygame.K_F7)] * 3)["F7  Speed"] == "x 1"


def test_an_entity_is_picked_from_the_list_and_shown_live(viewer, ecs):
    viewer.frame(key(pygame.K_F3))
    assert [viewer.press("2  Box Health")["points"], viewer.frame()["points"]] == ["2", "3"]
    ecs.world.despawn(2)
    assert viewer.frame()["Entity 2"] == "despawned"


@pytest.mark.parametrize(("point", "entity"), [((410, 110), 2), ((350, 50), 1), ((495, 395), 3)])
def test_the_mouse_picks_the_smallest_thing_under_it_through_the_camera(viewer, point, entity):
    viewer.frame(key(pygame.K_F3))
    assert f"Entity {entity}" in viewer.frame(click(*point))


def test_hitboxes_are_outlined_until_switched_off(viewer, ecs):
    ecs.world.spawn(Box(-1e30, float("nan"), 1e99, 1))
    viewer.frame(key(pygame.K_F3))
    assert viewer.screen.get_at((400, 110)) == pygame.Color(_panel.ALERT)
    viewer.frame(key(pygame.K_F4))
    assert viewer.screen.get_at((400, 110)) == pygame.Color("black")


def test_a_small_screen_scrolls_to_the_rest(viewer):
    viewer.screen = pygame.Surface((320, 180))
    assert "Components" not in viewer.frame(key(pygame.K_F3))
    hover = pygame.event.Event(pygame.MOUSEMOTION, pos=(5, 5))
    assert "Components" in viewer.frame(hover, pygame.event.Event(pygame.MOUSEWHEEL, y=-99))


def test_in_an_app_it_follows_the_top_scene_and_keeps_its_events_from_the_game():
    def scene(scenes):
        return Loop(World(), [Phase(Base)])

    with App("test", (300, 200), scale=3) as app, SceneStack(scene) as scenes:
        app.inspect(scenes)
        pygame.event.post(key(pygame.K_F3))
        app.events()
        app.present()
        first = scenes.top
        scenes.push(scene)
        app.present()
        assert (len(first.scope._probes), len(scenes.top.scope._probes)) == (0, 1)
        for event in (key(pygame.K_F6), click(5, 5), click(450, 300)):
            pygame.event.post(event)
        kinds = (pygame.KEYDOWN, pygame.MOUSEBUTTONDOWN)
        assert [event.pos for event in app.events() if event.type in kinds] == [(150, 100)]


@dataclass
class Drawing(Late):
    camera: Camera


def test_it_picks_boxes_and_crowds_through_a_zoomed_camera_in_a_tag_s_field(monkeypatch):
    world, camera = World(), Camera((900, 600), zoom=2)
    camera.x = 100
    world.spawn(Box(300, 100, 10, 10))
    world.spawn_many(2, PackedBox(300, 200, 10, 10))
    with Loop(world, [Phase(Drawing(camera))]) as loop:
        viewer = Viewer(loop, (900, 600), monkeypatch)
        viewer.frame(key(pygame.K_F3))
        assert "Entity 1" in viewer.frame(click(419, 219))
        assert "Entity 3" in viewer.frame(click(419, 419))


def test_it_shows_ordering_constraints(ecs, monkeypatch):
    def hurt(ctx):
        pass

    Systems[Fixed].add_update(heal, after=hurt)
    Systems[Fixed].add_update(hurt)
    ecs.loop.start()
    rows = list(Viewer(ecs.loop, (900, 600), monkeypatch).frame(key(pygame.K_F3)))
    assert rows[rows.index("[x] hurt") :][:3] == ["[x] hurt", "[x] heal", "after hurt"]


def test_it_picks_through_the_camera_that_the_loop_was_given(monkeypatch):
    world, chosen = World(), Camera((900, 600))
    chosen.x = -200
    world.spawn(Box(300, 100, 10, 10))
    with Loop(world, [Phase(Drawing(Camera((900, 600))))]) as loop:
        loop.camera = chosen
        viewer = Viewer(loop, (900, 600), monkeypatch)
        viewer.frame(key(pygame.K_F3))
        assert "Entity 1" in viewer.frame(click(505, 105))


def test_it_shows_states_a_freeze_and_a_stopped_phase(monkeypatch):
    mode = Enum("Mode", "PLAY BAG")
    loop = Loop(World(), [Phase(Fixed, hz=60), Phase(Base, run_if=in_state(mode.PLAY))])
    Systems[Fixed].add_update(lambda ctx: ctx.set_state(mode.BAG) or ctx.freeze(1))
    Systems[Base].add_update(heal)
    with loop:
        viewer = Viewer(loop, (900, 600), monkeypatch)
        viewer.frame(key(pygame.K_F3))
        rows = viewer.frame()
    assert (rows["Mode"], rows["if in_state(Mode.PLAY)"], "Frozen" in rows) == ("BAG", "stopped", 1)
