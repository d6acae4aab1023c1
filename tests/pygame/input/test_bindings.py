import math
from enum import Enum, auto

import pygame
import pytest
from pygame._sdl2 import controller
from pygame.event import Event

from mini_ecs import Base, Fixed, Loop, SceneStack, Scope, Systems, World
from mini_ecs._control_names import CONTROLS as NAMES
from mini_ecs.data import Config, Recorder
from mini_ecs.pygame import App, Bindings, Menu
from mini_ecs.pygame.input import _controls


class Action(Enum):
    LEFT = auto()
    RIGHT = auto()
    HIGH_JUMP = auto()


JUMP = Action.HIGH_JUMP
CONTROLS = {
    Action.LEFT: ["left", "left stick left"],
    Action.RIGHT: ["right", "left stick right"],
    JUMP: ["space", pygame.K_z, "mouse left", "pad a"],
}


class Player:
    """Plays one frame of events, and keeps what a system saw in it."""

    def __init__(self, bindings=None):
        self.bindings = bindings or Bindings(CONTROLS)
        self.loop = Loop(World())
        Systems[Base].add_update(self)
        self.loop.start()

    def update(self, ctx):
        states = ("pressed", "held", "released")
        self.jump = " ".join(state for state in states if getattr(ctx.input, state)(JUMP))
        self.axis = ctx.input.axis(Action.LEFT, Action.RIGHT)
        self.pointer = ctx.input.pointer

    def frame(self, *events):
        self.bindings.feed(events, self.loop.input)
        self.loop.advance(1 / 60)
        return self


def key(code, down=True):
    return Event(pygame.KEYDOWN if down else pygame.KEYUP, key=code)


def button_a(pad, down=True):
    kind = pygame.CONTROLLERBUTTONDOWN if down else pygame.CONTROLLERBUTTONUP
    return Event(kind, instance_id=pad, button=pygame.CONTROLLER_BUTTON_A)


def stick(tilt, pad=0):
    value = max(-32768, min(32767, round(tilt * 32768)))
    axis = pygame.CONTROLLER_AXIS_LEFTX
    return Event(pygame.CONTROLLERAXISMOTION, instance_id=pad, axis=axis, value=value)


def test_losing_focus_releases_once():
    player = Player()
    assert player.frame(key(pygame.K_SPACE)).jump == "pressed held"
    assert player.frame(Event(pygame.WINDOWFOCUSLOST)).jump == "released"
    assert player.frame(key(pygame.K_SPACE, False)).jump == ""


def test_an_action_is_held_until_its_last_key_is_released():
    player = Player()
    player.frame(key(pygame.K_SPACE))
    assert player.frame(key(pygame.K_z)).jump == "held"
    assert player.frame(key(pygame.K_SPACE, False)).jump == "held"
    assert player.frame(key(pygame.K_z, False)).jump == "released"


def test_key_repeat_is_not_a_new_press():
    player = Player()
    player.frame(key(pygame.K_SPACE))
    assert player.frame(key(pygame.K_SPACE)).jump == "held"


def test_posted_events_drive_it():
    pygame.display.init()
    pygame.event.post(key(pygame.K_SPACE))
    assert Player().frame(*pygame.event.get()).jump == "pressed held"


def test_a_click_points_as_well_as_presses():
    player = Player()
    assert player.frame(Event(pygame.MOUSEMOTION, pos=(1, 2))).pointer == (1, 2)
    player.frame(Event(pygame.MOUSEBUTTONDOWN, button=1, pos=(30, 40)))
    assert (player.jump, player.pointer) == ("pressed held", (30, 40))


def test_one_key_can_serve_two_actions():
    player = Player(Bindings({JUMP: "up", Action.RIGHT: "up"})).frame(key(pygame.K_UP))
    assert (player.jump, player.axis) == ("pressed held", 1)


@pytest.mark.parametrize(
    ("name", "code"),
    [
        ("SPACE", pygame.K_SPACE),
        ("Left_Shift", pygame.K_LSHIFT),
        (" page-up ", pygame.K_PAGEUP),
        ("Enter", pygame.K_RETURN),
        ("KP 7", pygame.K_KP_7),
        ("W", pygame.K_w),
        ("-", pygame.K_MINUS),
        ("É", ord("é")),
    ],
)
def test_names_ignore_case_and_spacing(name, code):
    bindings = Bindings({Action.HIGH_JUMP: name})
    assert Player(bindings).frame(key(code)).jump == "pressed held"


@pytest.mark.parametrize(
    ("controls", "message"),
    [
        ({Action.LEFT: "Spcae"}, "Bindings for LEFT: .*'Spcae'; did you mean 'space'"),
        ({Action.LEFT: ["pad strat"]}, "did you mean 'pad start'"),
        ({Action.LEFT: ""}, "names look like"),
    ],
)
def test_a_wrong_name_gets_a_suggestion(controls, message):
    with pytest.raises(ValueError, match=message):
        Bindings(controls)


def test_every_key_that_pygame_names_and_every_name_that_a_config_allows_can_be_bound():
    constants = {n[2:]: code for n, code in vars(pygame).items() if n.startswith("K_") and code}
    for side in ("left ", "right "):
        for modifier in ("SHIFT", "CTRL", "ALT", "META"):
            constants[side + modifier] = constants.pop(side[0].upper() + modifier)
    assert {name: _controls.find_control(name).code for name in constants} == constants
    assert sorted(NAMES) == sorted(_controls.CONTROLS)


def test_actions_must_be_enum_members_and_the_dead_zone_must_leave_some_travel():
    with pytest.raises(TypeError, match="'jump' is not an action"):
        Bindings({"jump": "space"})
    with pytest.raises(ValueError, match="dead_zone"):
        Bindings(CONTROLS, dead_zone=1)


@pytest.mark.parametrize(("tilt", "axis"), [(0.2, 0), (0.625, 0.5), (1, 1), (-1, -1), (-0.24, 0)])
def test_a_stick_is_analogue_beyond_its_dead_zone(tilt, axis):
    assert Player().frame(stick(tilt)).axis == pytest.approx(axis, abs=1e-3)


def test_a_stick_flicked_across_the_centre_lets_go_of_the_first_side():
    assert Player().frame(stick(1)).frame(stick(-1)).axis == -1


def test_a_stick_trembling_on_the_dead_zones_edge_presses_once():
    player = Player(Bindings(CONTROLS | {JUMP: "left stick right"}))
    seen = [player.frame(stick(tilt)).jump for tilt in (0.26, 0.24, 0.26, 0.1)]
    assert seen == ["pressed held", "held", "held", "released"]


def test_the_strongest_of_a_key_and_a_stick_counts():
    player = Player()
    assert player.frame(key(pygame.K_RIGHT), stick(0.625)).axis == 1
    assert player.frame(key(pygame.K_RIGHT, False)).axis == pytest.approx(0.5, abs=1e-3)


def test_a_pad_added_twice_and_removed_twice_comes_back_with_a_new_id(monkeypatch):
    plugged_in, opened = [], []
    monkeypatch.setattr(controller, "get_count", lambda: len(plugged_in))
    monkeypatch.setattr(controller, "is_controller", lambda index: True)
    monkeypatch.setattr(controller, "Controller", lambda index: opened.append(plugged_in[index]))
    added = Event(pygame.CONTROLLERDEVICEADDED, device_index=0)
    removed = Event(pygame.CONTROLLERDEVICEREMOVED, instance_id=0)
    player = Player().frame()

    plugged_in[:] = [0]
    player.frame(added, added, button_a(0), stick(1))
    assert (opened[-1], player.jump, player.axis) == (0, "pressed held", 1)
    plugged_in[:] = []
    player.frame(removed, removed)
    assert (player.jump, player.axis) == ("released", 0)
    plugged_in[:] = [1]
    player.frame(added, button_a(1))
    assert (opened[-1], player.jump) == (1, "pressed held")


def test_unplugging_one_pad_leaves_the_other_pressed():
    player = Player().frame(button_a(0), button_a(1))
    assert player.frame(Event(pygame.CONTROLLERDEVICEREMOVED, instance_id=0)).jump == "held"
    assert player.frame(button_a(1, False)).jump == "released"


def test_a_pad_that_will_not_open_is_a_warning(monkeypatch):
    def refuse(index):
        raise pygame.error("gone")

    monkeypatch.setattr(controller, "get_count", lambda: 1)
    monkeypatch.setattr(controller, "is_controller", refuse)
    with pytest.warns(RuntimeWarning, match="Could not open a gamepad: gone"):
        player = Player().frame(key(pygame.K_SPACE))
    assert player.jump == "pressed held"


Aim = Enum("Aim", "LEFT RIGHT UP DOWN")
AIMING = {aim: f"right stick {aim.name.lower()}" for aim in Aim}


def aiming(seen):
    def look(ctx):
        x, y = ctx.input.axis(Aim.LEFT, Aim.RIGHT), ctx.input.axis(Aim.UP, Aim.DOWN)
        down = {aim.name for aim in Aim if ctx.input.held(aim) or ctx.input.pressed(aim)}
        seen.append((math.degrees(math.atan2(y, x)), math.hypot(x, y), down))

    loop = Loop(World())
    Systems[Fixed].add_update(look)
    return loop


def aim(degrees, tilt=1):
    tilts = {
        pygame.CONTROLLER_AXIS_RIGHTX: tilt * math.cos(math.radians(degrees)),
        pygame.CONTROLLER_AXIS_RIGHTY: tilt * math.sin(math.radians(degrees)),
    }
    return [
        Event(pygame.CONTROLLERAXISMOTION, instance_id=0, axis=axis, value=round(32767 * each))
        for axis, each in tilts.items()
    ]


@pytest.mark.parametrize(("tilt", "length"), [(1, 1), (0.625, 0.5), (0.28, 0.04)])
@pytest.mark.parametrize("degrees", [3, 10, 30, 45, 100, -170])
def test_a_stick_keeps_its_angle(degrees, tilt, length):
    seen = []
    with aiming(seen) as loop:
        Bindings(AIMING).feed(aim(degrees, tilt), loop.input)
        loop.step()
    assert seen[0][:2] == pytest.approx((degrees, length), rel=0.01)


@pytest.mark.parametrize(
    "end",
    [aim(0, 0), [Event(pygame.CONTROLLERDEVICEREMOVED, instance_id=0)]],
    ids=["rests", "goes"],
)
def test_a_wobble_puts_no_second_direction_down_and_leaves_nothing_behind(end):
    seen, bindings = [], Bindings(AIMING)
    with SceneStack(lambda scenes: aiming(seen)) as scenes:
        for events in (aim(10), aim(-10), aim(40), aim(5), end):
            bindings.feed(events, scenes.input)
            scenes.advance(1 / 60)
    right = {"RIGHT"}
    assert [down for _, _, down in seen] == [right, right, {"RIGHT", "DOWN"}, right, set()]
    assert seen[-1][1] == 0


def test_a_replay_holds_a_shallow_angle():
    config, recorder, live, again = Config(bindings=AIMING), Recorder(), [], []
    with aiming(live) as loop:
        recorder.record(loop, config)
        Bindings(AIMING).feed(aim(10), loop.input)
        loop.step()
        (run,) = recorder.replay().runs
    with Scope(), aiming(again) as loop:
        run.play(loop, config)
        loop.step()
    assert again == live


def test_an_action_that_is_read_and_not_bound_is_reported_once():
    def level(scenes):
        loop, menu = Loop(World()), Menu(["Yes"], (0, 0), up=Aim.UP, down=[], confirm=JUMP)
        Systems[Fixed].add_update(lambda ctx: [ctx.input.held(each) for each in Action])
        Systems[Base].add_update(lambda ctx: (ctx.input.held(Aim.DOWN), menu.update(ctx.input)))
        return loop

    # One is bound by each of two players' bindings, one starts unbound, and code presses one.
    players = Bindings({Action.LEFT: "a"}), Bindings({JUMP: []})
    with SceneStack(level) as scenes, pytest.warns(RuntimeWarning) as warned:  # noqa: PT031
        scenes.input.press(Aim.DOWN)
        for _ in range(3):
            for bindings in players:
                bindings.feed([], scenes.input)
            scenes.advance(1 / 60)
            for bindings in players:
                bindings.feed([], scenes.input)
            scenes.replace(level)
    assert [str(each.message).split(",")[0] for each in warned] == [
        "ctx.input: a system reads Action.RIGHT",
        "ctx.input: a system reads Aim.UP",
    ]


def test_running_an_app_with_no_bindings_reports_what_is_read():
    with App("Test", (8, 8)) as app, Scope():
        loop = Loop(World())
        Systems[Base].add_update(lambda ctx: ctx.input.held(JUMP) or app.quit())
        with loop, pytest.warns(RuntimeWarning, match="reads Action.HIGH_JUMP, but no control"):
            app.run(loop)
