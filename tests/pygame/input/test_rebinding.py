from enum import Enum

import pygame
import pytest

from mini_ecs.data import FileError
from mini_ecs.pygame import Bindings
from tests.pygame.input.devices import Action, Player, button, key, tap

CONTROLS = {Action.JUMP: ["space", "z", "pad a"], Action.FIRE: ["x", "mouse left", "pad b"]}


def stick(tilt):
    axis, value = pygame.CONTROLLER_AXIS_LEFTX, int(tilt * 32767)
    return pygame.Event(pygame.CONTROLLERAXISMOTION, instance_id=0, axis=axis, value=value)


@pytest.mark.parametrize(
    ("event", "controls"),
    [
        (key("j", pygame.KSCAN_J), ("physical j", "pad a")),
        (key("ц", pygame.KSCAN_W), ("physical w", "pad a")),
        (key(pygame.K_LSHIFT), ("left shift", "pad a")),
        (key(1073742085, 261), ("key 1073742085", "pad a")),
        (pygame.Event(pygame.MOUSEBUTTONDOWN, button=3, pos=(0, 0)), ("mouse right", "pad a")),
        (button(0, pygame.CONTROLLER_BUTTON_Y), ("pad y", "space", "z")),
        (stick(-1), ("left stick left", "space", "z")),
        (key(pygame.K_ESCAPE), ("space", "z", "pad a")),
    ],
)
def test_the_next_press_replaces_that_devices_controls_and_fires_nothing(event, controls, tmp_path):
    player = Player(CONTROLS)
    player.bindings.persist(tmp_path / "bindings.json")
    player.bindings.listen(Action.JUMP)
    assert player.frame(event, event).pressed == set()
    assert (player.bindings.listening, player.bindings.controls(Action.JUMP)) == (None, controls)
    next_time = Bindings(CONTROLS)
    next_time.persist(tmp_path / "bindings.json")
    assert next_time.controls(Action.JUMP) == controls


def test_the_new_key_works_and_the_old_one_does_not():
    player = Player(CONTROLS)
    player.bindings.listen(Action.JUMP)
    player.frame(*tap("j"))
    assert player.frame(*tap("z")).pressed == set()
    assert player.frame(*tap("j")).pressed == {"JUMP"}


def test_a_held_key_a_drifting_stick_and_a_nameless_button_are_not_chosen():
    player = Player(CONTROLS).frame(key("x"))
    player.bindings.listen(Action.JUMP)
    assert player.frame(key("x"), stick(0.4), button(0, 19), key(0)).held == set()
    assert player.bindings.listening is Action.JUMP
    player.bindings.listen(None)
    assert player.frame(*tap("z")).pressed == {"JUMP"}


def test_a_control_is_shared_unless_the_actions_swap():
    player = Player(CONTROLS)
    player.bindings.listen(Action.JUMP)
    assert player.frame(*tap("x"), *tap("x")).pressed == {"JUMP", "FIRE"}
    player.bindings.reset()
    player.bindings.listen(Action.JUMP, swap_with=Action)
    assert player.frame(*tap("x"), *tap("x")).pressed == {"JUMP"}
    assert player.bindings.controls(Action.FIRE) == ("space", "mouse left", "pad b")


def test_a_players_action_listens_only_to_that_players_pad():
    player = Player({Action.JUMP: "pad 2 a"}).frame(button(10), button(11))
    player.bindings.listen(Action.JUMP)
    player.frame(button(10, pygame.CONTROLLER_BUTTON_X), button(11, pygame.CONTROLLER_BUTTON_Y))
    assert player.bindings.controls(Action.JUMP) == ("pad 2 y",)


def test_an_action_held_through_a_rebind_is_released_with_its_key():
    player = Player(CONTROLS).frame(key("z"))
    player.bindings.rebind(Action.JUMP, "j")
    assert player.frame(key("z", down=False)).held == set()


def test_new_defaults_reach_only_the_actions_that_the_player_left_alone():
    bindings = Bindings(CONTROLS)
    bindings.rebind(Action.JUMP, "j")
    bindings.set_defaults({Action.JUMP: "k", Action.FIRE: "f"})
    assert [bindings.controls(each) for each in CONTROLS] == [("j",), ("f",)]
    bindings.reset()
    assert bindings.controls(Action.JUMP) == ("k",)


def test_the_file_is_made_by_the_first_change_and_keeps_actions_that_the_game_lacks(tmp_path):
    path, other = tmp_path / "game" / "bindings.json", Enum("Other", "JUMP").JUMP
    for action, name in ((other, "o"), (Action.JUMP, "j")):
        bindings = Bindings({action: "space"})
        bindings.persist(path)
        assert path.exists() == (action is not other)
        bindings.rebind(action, name)
    both = Bindings({other: [], Action.JUMP: []})
    both.persist(path)
    assert (both.controls(other), both.controls(Action.JUMP)) == (("o",), ("j",))


def test_a_damaged_file_is_refused_and_never_overwritten(tmp_path):
    path, writer, reader = tmp_path / "bindings.json", Bindings(CONTROLS), Bindings(CONTROLS)
    writer.persist(path)
    writer.rebind(Action.JUMP, "tab")
    path.write_text(damaged := path.read_text().replace("tab", "spcae"))
    with pytest.raises(FileError, match=r"Action\.JUMP.*did you mean 'space'"):
        reader.persist(path)
    reader.rebind(Action.FIRE, "f")
    assert (path.read_text(), reader.label(Action.JUMP)) == (damaged, "Space")


def test_a_failed_save_is_a_warning_and_the_change_holds(tmp_path):
    bindings = Bindings(CONTROLS)
    bindings.persist(tmp_path / "bindings.json")
    (tmp_path / "bindings.json").mkdir()
    with pytest.warns(RuntimeWarning, match="controls were not saved"):
        bindings.rebind(Action.JUMP, "j")
    assert bindings.label(Action.JUMP) == "J"


def test_mistakes_are_refused():
    bindings = Bindings(CONTROLS)
    with pytest.raises(ValueError, match="no action of Other"):
        bindings.listen(Enum("Other", "JUMP").JUMP)
    with pytest.raises(TypeError, match=r"Bindings\.label: 'jump' is not an action"):
        bindings.label("jump")
    with pytest.raises(ValueError, match="'keyboard' or 'pad'"):
        bindings.label(Action.JUMP, "mouse")
    with pytest.raises(ValueError, match=r"Bindings\.rebind for JUMP"):
        bindings.rebind(Action.JUMP, "spcae")
