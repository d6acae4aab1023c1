"""A press that a menu or a text box uses is kept from the fixed phases."""

from enum import Enum

import pytest

from mini_ecs import Base, Fixed, Loop, SceneStack, Scope, Systems, World
from mini_ecs.data import Config, Recorder
from mini_ecs.pygame import Menu, TextBox

Action = Enum("Action", "UP DOWN JUMP FIRE")
ACTIONS = {"up": Action.UP, "down": Action.DOWN, "confirm": Action.JUMP, "click": Action.FIRE}
ON_MENU, ELSEWHERE = (50, 50), (200, 200)
WHOLE_PRESS = {"pressed", "held", "released"}

each_rate = pytest.mark.parametrize("fps", [20, 60, 144])
each_pick = pytest.mark.parametrize("action", [Action.JUMP, Action.FIRE])


def game(seen):
    def look(ctx):
        for way in ("pressed", "held", "released"):
            seen.extend(way for action in Action if getattr(ctx.input, way)(action))

    loop = Loop(World())
    Systems[Fixed].add_update(look)
    return loop


def show_menu(pick, when=lambda ctx: True):
    menu = Menu({"Resume": pick}, ON_MENU, **ACTIONS)
    Systems[Base].add_update(lambda ctx: menu.update(ctx.input), run_if=when)


def play(driven, fps=60, frames=6):
    for _ in range(frames):
        driven.advance(1 / fps)


def tap(driven, action, at=ON_MENU, fps=60, frames=6):
    driven.input.point(*at)
    driven.input.press(action)
    play(driven, fps, frames)
    driven.input.release(action)
    play(driven, fps)


@each_rate
@each_pick
@pytest.mark.parametrize("frames", [0, 6])
def test_a_pick_over_a_running_game_reaches_only_the_menu(fps, action, frames):
    seen, picks = [], []
    loop = game(seen)
    show_menu(lambda: picks.append(1))
    with loop:
        play(loop, fps)
        for _ in range(3):
            tap(loop, action, fps=fps, frames=frames)
    assert (seen, picks) == ([], [1, 1, 1])


@each_rate
@pytest.mark.parametrize(("action", "at"), [(Action.FIRE, ELSEWHERE), (Action.UP, ON_MENU)])
def test_a_press_that_picks_nothing_reaches_the_game(fps, action, at):
    seen = []
    loop = game(seen)
    show_menu(pytest.fail)
    with loop:
        play(loop, fps)
        tap(loop, action, at, fps)
    assert (seen[0], seen[-1], set(seen[1:-1])) == ("pressed", "released", {"held"})


@each_pick
def test_a_pick_from_a_menu_that_is_not_exclusive_reaches_the_game_too(action):
    seen, picks = [], []
    loop, menu = (
        game(seen),
        Menu({"Resume": lambda: picks.append(1)}, ON_MENU, exclusive=False, **ACTIONS),
    )
    Systems[Base].add_update(lambda ctx: menu.update(ctx.input))
    with loop:
        play(loop)
        tap(loop, action)
    assert (set(seen), picks) == (WHOLE_PRESS, [1])


def test_a_button_that_is_dragged_onto_the_menu_stays_down():
    seen = []
    loop = game(seen)
    show_menu(pytest.fail)
    with loop:
        loop.input.press(Action.FIRE)
        loop.advance(1 / 600)  # too short for a step
        loop.input.point(*ON_MENU)
        play(loop, frames=2)
    assert seen == ["pressed", "held", "held"]


@each_rate
@each_pick
def test_resuming_does_not_fire_and_the_next_press_does(fps, action):
    seen = []
    loop = game(seen)
    show_menu(lambda: setattr(loop, "paused", False), when=lambda ctx: loop.paused)
    with loop:
        loop.paused = True
        tap(loop, action, fps=fps)
        assert (seen, loop.paused) == ([], False)
        tap(loop, action, fps=fps)
    assert set(seen) == WHOLE_PRESS


@pytest.mark.parametrize("frames", [0, 6])
def test_a_press_just_after_the_menu_has_closed_is_not_lost(frames):
    seen = []
    loop = game(seen)
    show_menu(pytest.fail, when=lambda ctx: ctx.tick == 0)
    with loop:
        loop.advance(1 / 60)
        tap(loop, Action.JUMP, frames=frames)
    assert (seen[0], seen[-1], seen.count("pressed")) == ("pressed", "released", 1)


@each_pick
@pytest.mark.parametrize("leave", ["pop", "replace", "push"])
def test_a_pick_stays_taken_in_the_next_scene(action, leave):
    seen = []

    def level(scenes):
        return game(seen)

    def menu(scenes):
        loop = Loop(World())
        show_menu(scenes.pop if leave == "pop" else lambda: getattr(scenes, leave)(level))
        return loop

    with SceneStack(level) as scenes:
        scenes.push(menu, overlay=True)
        tap(scenes, action)
        assert seen == []
        tap(scenes, action)
    assert set(seen) == WHOLE_PRESS


def test_a_button_that_was_down_before_the_menu_opened_is_released_by_the_pick():
    seen = []

    def menu(scenes):
        loop = Loop(World())
        show_menu(scenes.pop)
        return loop

    with SceneStack(lambda scenes: game(seen)) as scenes:
        scenes.input.press(Action.FIRE)
        scenes.advance(1 / 60)
        scenes.push(menu)
        scenes.input.release(Action.FIRE)
        tap(scenes, Action.FIRE)
    assert seen == ["pressed", "held", "released"]


def test_a_click_on_a_text_box_reaches_only_the_box():
    seen = []
    loop, box = game(seen), TextBox((40, 40, 40, 20), click=Action.FIRE, focused=False)
    Systems[Base].add_update(box.update)
    with loop:
        play(loop)
        tap(loop, Action.FIRE)
        assert (seen, box.focused) == ([], True)
        tap(loop, Action.FIRE, ELSEWHERE)
    assert (set(seen), box.focused) == (WHOLE_PRESS, False)


@pytest.fixture
def pressed_in_a_pause_menu():
    """A paused loop whose menu has yet to see a press of its confirm key, and what Fixed saw."""
    seen = []
    loop = game(seen)
    show_menu(pytest.fail, when=lambda ctx: loop.paused)
    with loop:
        loop.paused = True
        play(loop)
        loop.input.press(Action.JUMP)
        yield loop, seen


def test_a_press_reaches_steps_that_run_without_frames(pressed_in_a_pause_menu):
    loop, seen = pressed_in_a_pause_menu
    loop.step(2)
    assert seen == ["pressed", "held", "held"]


def test_a_key_that_is_down_when_the_game_closes_the_menu_is_held(pressed_in_a_pause_menu):
    loop, seen = pressed_in_a_pause_menu
    loop.paused = False
    play(loop, frames=4)
    assert seen == ["held"] * 3


def test_a_menu_under_an_overlay_piles_up_no_claims():
    def level(scenes):
        loop = Loop(World())
        show_menu(pytest.fail)
        return loop

    with SceneStack(level) as scenes:
        covered = scenes.top
        scenes.push(lambda scenes: Loop(World()), overlay=True)
        play(scenes, frames=50)
        assert sum(len(phase.view.claims) for phase in covered._running) == 1


def test_a_replay_holds_what_the_fixed_phases_saw():
    config, recorder, live, again = Config(bindings={Action.FIRE: "f"}), Recorder(), [], []
    loop = game(live)
    show_menu(lambda: None)
    with loop:
        recorder.record(loop, config)
        play(loop)
        tap(loop, Action.FIRE)
        tap(loop, Action.FIRE, ELSEWHERE)
        (run,) = recorder.replay().runs
    with Scope():
        loop = game(again)
        show_menu(pytest.fail)
        with loop:
            playback = run.play(loop, config)
            while not playback.finished:
                loop.advance(1 / 144)
    assert again == live
    assert live.count("pressed") == 1
