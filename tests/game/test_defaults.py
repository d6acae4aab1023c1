from dataclasses import dataclass, replace
from pathlib import Path

import pygame
import pytest

from mini_ecs import Base, Fixed, Late, Phase, Systems, Unique, World
from mini_ecs.data import Config, SaveFormat, Window
from mini_ecs.game import Button, Draw, Game, Launch, Status, run_game
from mini_ecs.pygame import Assets, Audio, Menu
from mini_ecs.testing import Harness
from tests.game.tapper import CONFIG, Action


@dataclass
class Steps(Unique):
    count: int = 0


def walk(ctx):
    ctx.world.unique(Steps).count += ctx.input.held(Button.RIGHT)


def start(launch):
    loop = launch.loop(World())
    loop.world.set_unique(Steps())
    Systems[Fixed].add_update(walk)
    Systems[Draw].add_update(lambda ctx: ctx.static.screen.fill("white"))
    return loop


def start_or_continue(launch):
    loop, slot = start(launch), launch.slot()
    slot.load(loop)
    Systems[Base].add_update(slot.save_on(Button.CONFIRM))
    return loop


GAME = Game(name="walker", start=start)
SAVING = replace(GAME, start=start_or_continue, saves=SaveFormat({"steps": Steps}))


def test_a_name_and_a_start_make_a_game_with_keys_and_a_screen(ecs):
    assert ecs.load(GAME).status() == Status("playing")
    ecs.run(ticks=3, input={0: Button.RIGHT})
    assert ecs.world.unique(Steps).count == 3
    assert ecs.screen.get_at((639, 359)) == pygame.Color("white")
    assert GAME.config.window.title == "walker"
    assert "right" in GAME.config.bindings[Button.RIGHT]


def test_a_games_own_title_and_bindings_are_left_alone():
    config = replace(CONFIG, window=Window(title="mini_ecs"))
    assert Game(name="walker", start=start, config=config).config == config


@dataclass
class Painting(Draw):
    color: str


class Showing(Late):
    pass


@pytest.mark.parametrize(
    ("listed", "own", "last"),
    [(Late, False, Draw), (Draw, False, Draw), (Late, True, Painting), (Showing, False, Showing)],
)
def test_draw_takes_the_place_of_a_late_phase_that_has_no_data(ecs, listed, own, last):
    def start(launch):
        return launch.loop(World(), *[Painting(launch.screen, launch.bindings, "red")] * own)

    ecs.load(Game(name="x", start=start, config=Config(phases=[Phase(Base), Phase(listed)])))
    assert [phase.tag for phase in ecs.loop.phases] == [Base, last]


def test_a_headless_game_opens_no_sound_device(monkeypatch, tmp_path):
    def start(launch):
        assert Audio(Assets(tmp_path, ".")).available
        assert pygame.mixer.get_driver() == "dummy"
        return launch.loop(World())

    pygame.mixer.quit()
    monkeypatch.setenv("SDL_AUDIODRIVER", "a-real-device")
    with Harness() as ecs:
        ecs.load(Game(name="x", start=start))
    assert pygame.mixer.get_init() is None
    Game(name="x", start=start).start(Launch(screen=ecs.screen, config=CONFIG, headless=True))


# ---- the save slot


def test_the_next_start_continues_from_the_slot(ecs, capsys):
    ecs.load(SAVING)
    ecs.run(ticks=5, input={0: Button.RIGHT, 4: Button.CONFIRM})
    assert capsys.readouterr().err == "mini-ecs: Saved\n"
    ecs.load(SAVING)
    ecs.frame()
    assert ecs.world.unique(Steps).count == 4


def test_a_save_that_cannot_be_written_is_not_called_saved(ecs, capsys):
    ecs.load(SAVING)
    (ecs.data_folder / "save.json").mkdir()
    ecs.run(input={0: Button.CONFIRM})
    [told] = capsys.readouterr().err.splitlines()
    assert told.startswith("mini-ecs: Could not save: save.json cannot be written")


@pytest.mark.usefixtures("_window", "games")
@pytest.mark.parametrize(("frames", "shown"), [(2, True), (400, False)])
def test_a_damaged_save_is_kept_and_the_player_sees_so_for_a_while(frames, shown):
    Path("data/walker").mkdir(parents=True)
    Path("data/walker/save.json").write_text("{")
    game = replace(SAVING, config=Config(window=Window(size=(200, 100), scale=1)))
    assert run_game(game, ["--frames", str(frames), "--screenshot", "end.png"]) == 0
    assert Path("data/walker/save.json.damaged-1").read_text() == "{"
    assert (pygame.image.load("end.png").get_at((0, 99)) != pygame.Color("white")) == shown


def test_a_slot_needs_a_format(ecs):
    with pytest.raises(ValueError, match=r"Game\(saves="):
        ecs.load(replace(SAVING, saves=None))


# ---- the menu scene


def menus(host):
    def title(scenes):
        return host.menu(scenes, {"Play": lambda: scenes.replace(play), "Quit": scenes.clear})

    def pause(scenes):
        return host.menu(scenes, {"Quit": scenes.clear}, title="Paused")

    def play(scenes):
        loop = host.start(None).loop
        Systems[Base].add_update(
            lambda ctx: scenes.push(pause, overlay=True),
            run_if=lambda ctx: ctx.input.pressed(Button.BACK),
        )
        return loop

    return title


def tap(ecs, *actions):
    for action in actions:
        ecs.run(ticks=2, input={0: action, 1: []})


def test_back_closes_a_menu_unless_it_is_the_last_scene(ecs):
    scenes = ecs.load_menus(replace(GAME, menus=menus))
    tap(ecs, Button.BACK, Button.CONFIRM, Button.BACK)
    assert len(scenes) == 2
    tap(ecs, Button.BACK)
    assert (len(scenes), ecs.world.unique(Steps).count) == (1, 0)


def test_a_menu_covers_the_screen_and_an_overlay_only_dims_it(ecs):
    ecs.load_menus(replace(GAME, menus=menus))
    ecs.screen.fill("red")
    assert ecs.frame().get_at((0, 0)) == pygame.Color("#2b2450")
    tap(ecs, Button.CONFIRM, Button.BACK)
    assert ecs.frame().get_at((0, 0)) == pygame.Color(110, 105, 140)


def test_a_game_with_its_own_actions_passes_a_menu_and_a_back_key(ecs):
    def own(host):
        menu = Menu(["Stay"], (9, 9), up=[], down=[], confirm=[])
        return lambda scenes: host.menu(scenes, menu, back=scenes.clear, back_key=Action.TAP)

    with pytest.raises(ValueError, match=r"Add Button\.bindings"):
        ecs.load_menus(replace(GAME, config=CONFIG, menus=menus))
    scenes = ecs.load_menus(replace(GAME, config=CONFIG, menus=own))
    tap(ecs, Action.TAP)
    assert not scenes
