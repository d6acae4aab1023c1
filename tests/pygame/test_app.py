import gc
import os
import subprocess
import sys
from enum import Enum

import pygame
import pytest
from pygame.event import Event

from mini_ecs import Late, LifecycleError, Loop, Systems, World
from mini_ecs.pygame import App, Bindings


def resize(size):
    return pygame.display.set_mode(size, pygame.RESIZABLE)


def lit_area(window):
    copy = window.copy()
    copy.set_colorkey("black")
    return copy.get_bounding_rect()


@pytest.mark.parametrize(
    ("window_size", "pixel_perfect", "area"),
    [
        ((120, 60), True, (0, 0, 120, 60)),
        ((100, 100), True, (10, 30, 80, 40)),
        ((100, 100), False, (0, 25, 100, 50)),
        ((20, 30), True, (0, 10, 20, 10)),
        ((1, 1), True, (0, 0, 1, 1)),
    ],
)
def test_the_screen_is_scaled_and_centred_between_black_bars(window_size, pixel_perfect, area):
    with App("Test", (40, 20), scale=1, pixel_perfect=pixel_perfect) as app:
        window = resize(window_size)
        window.fill("red")
        app.screen.fill("white")
        app.present()
        assert lit_area(window) == area
        assert app.screen.get_size() == (40, 20)


def test_the_first_window_is_the_largest_whole_multiple_that_fits(monkeypatch):
    monkeypatch.setattr(pygame.display, "get_desktop_sizes", lambda: [(1920, 1080)])
    with App("Title", (320, 180)):
        assert pygame.display.get_window_size() == (1280, 720)
        assert pygame.display.get_caption()[0] == "Title"


def test_the_mouse_is_reported_in_game_pixels():
    with App("Test", (40, 20), scale=1) as app:
        resize((100, 100))
        app.events()
        pygame.event.post(Event(pygame.MOUSEBUTTONDOWN, button=1, pos=(89, 69)))
        pygame.event.post(Event(pygame.MOUSEMOTION, pos=(9, 30), rel=(-1, 0)))
        click, motion = app.events()
    assert (click.pos, click.button) == ((39, 19), 1)
    assert (motion.pos, motion.rel) == ((-1, 0), (-1, 0))


@pytest.mark.parametrize(("key", "mod"), [(pygame.K_F11, 0), (pygame.K_RETURN, pygame.KMOD_LALT)])
def test_fullscreen_switches_and_back_without_the_game_seeing_the_key(key, mod):
    with App("Test", (40, 20), scale=2) as app:
        screen = app.screen
        for fullscreen in (True, False):
            pygame.event.post(Event(pygame.KEYDOWN, key=key, mod=mod))
            assert pygame.KEYDOWN not in [event.type for event in app.events()]
            assert app.fullscreen == pygame.display.is_fullscreen() == fullscreen
            app.present()
        assert pygame.display.get_window_size() == (80, 40)
        assert app.screen is screen


@pytest.mark.parametrize("refused", [False, True])
def test_the_cap_holds_when_vsync_is_ignored_or_refused(monkeypatch, refused):
    set_mode = pygame.display.set_mode

    def without_vsync(size, flags, vsync):
        if vsync and refused:
            raise pygame.error("no vsync")
        return set_mode(size, flags)

    monkeypatch.setattr(pygame.display, "set_mode", without_vsync)
    with App("Test", (40, 20), fps=0.001, vsync=True) as app:
        app.clock.tick()
        app.present()
        assert app.clock.remaining > 500


def test_there_is_one_window_at_a_time():
    with App("First", (40, 20), scale=1) as first:
        with pytest.raises(LifecycleError, match="open already"):
            App("Second", (40, 20))
        first.present()
    with App("Second", (40, 20), scale=1) as second:
        first.close()
        second.present()
        with pytest.raises(LifecycleError, match="window is closed"):
            first.present()


def test_run_feeds_input_and_ends_when_the_window_is_closed():
    action = Enum("Action", "JUMP").JUMP
    seen = []

    def watch(ctx):
        seen.append(ctx.input.held(action))
        last = len(seen) == 2
        pygame.event.post(Event(pygame.QUIT) if last else Event(pygame.KEYDOWN, key=pygame.K_z))

    loop = Loop(World())
    Systems[Late].add_update(watch)
    with App("Test", (40, 20), scale=1, fps=None) as app, loop:
        app.run(loop, Bindings({action: "z"}))
    assert seen == [False, True, True]


@pytest.mark.parametrize("options", [{"size": (0, 1)}, {"scale": 1.5}, {"fps": 0}])
def test_bad_settings_open_no_window(options):
    with pytest.raises(ValueError, match=f"{next(iter(options))} must be"):
        App("Test", **{"size": (40, 20)} | options)
    assert pygame.display.get_surface() is None


def test_plain_pygame_gets_the_commands_that_mend_it():
    code = "import pygame; del pygame.IS_CE; import mini_ecs.pygame"
    result = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True)
    assert "pip uninstall -y pygame pygame-ce" in result.stderr
    assert "pip install pygame-ce" in result.stderr


def test_a_driver_that_shows_nothing_is_a_warning_unless_it_was_asked_for(monkeypatch):
    App("Asked for", (8, 8)).close()
    pygame.display.init()
    monkeypatch.delenv("SDL_VIDEODRIVER")
    with pytest.warns(RuntimeWarning, match="'dummy' driver, so nothing will be shown") as caught:
        App("Fallen back", (8, 8)).close()
    assert caught[0].filename == __file__


def test_on_windows_the_app_declares_that_it_handles_display_scaling(monkeypatch):
    hint, at_init, init = "SDL_WINDOWS_DPI_AWARENESS", [], pygame.display.init
    monkeypatch.setenv(hint, "")
    monkeypatch.delenv(hint)
    monkeypatch.setattr(sys, "platform", "win32")
    monkeypatch.setattr(pygame.display, "init", lambda: (at_init.append(os.getenv(hint)), init()))
    App("Test", (8, 8)).close()
    assert at_init == ["permonitorv2"]


def test_garbage_collections_pass_over_what_was_there_before_the_window():
    old = [[]]
    with App("Test", (32, 18)):
        new = [[]]
        walked = set(map(id, gc.get_objects()))
    assert (id(old) in walked, id(new) in walked) == (False, True)
    assert gc.get_freeze_count() == 0
