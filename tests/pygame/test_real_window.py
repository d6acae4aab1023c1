"""What only a real window shows, on a private X server. Skipped where its tools are missing."""

import io
import os
import shutil
import subprocess
import time

import pygame
import pytest

from mini_ecs import Base, Loop, Systems, World
from mini_ecs.pygame import App, Bindings, TextBox
from tests.pygame.input.devices import Action, Player

TOOLS = ("Xvfb", "xdotool", "setxkbmap", "import")
pytestmark = pytest.mark.skipif(not all(map(shutil.which, TOOLS)), reason=f"needs {TOOLS}")
W_PLACE, Q_PLACE = "25", "24"  # X11's key codes


@pytest.fixture(scope="module")
def display():
    command = ["Xvfb", "-displayfd", "1", "-noreset", "-screen", "0", "900x600x24"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as server:
        yield f":{int(server.stdout.readline())}"
        pygame.display.quit()
        server.terminate()


@pytest.fixture(autouse=True)
def _on_x11(display, monkeypatch):
    monkeypatch.setenv("DISPLAY", display)
    monkeypatch.setenv("SDL_VIDEODRIVER", "x11")
    monkeypatch.setenv("SDL_VIDEO_WINDOW_POS", "0,0")
    run("setxkbmap us")


def run(command):
    return subprocess.run(command.split(), check=True, capture_output=True).stdout


def window_id():
    # `pygame.display.get_wm_info` reads Wayland's fields under X11 too, and sometimes crashes.
    return int(run(f"xdotool search --onlyvisible --pid {os.getpid()}"))


def events_until(app, done):
    events, deadline = [], time.monotonic() + 10
    while not done(events):
        assert time.monotonic() < deadline
        events += app.events()
        time.sleep(0.005)
    return events


def send(app, command):
    """Return the events of an xdotool command. F12 marks their end."""
    run(f"xdotool windowfocus --sync {window_id()} {command}")
    run("xdotool key F12")
    return events_until(
        app, lambda events: any(e.type == pygame.KEYUP and e.key == pygame.K_F12 for e in events)
    )


def open_app(**options):
    return App("Test", (40, 20), scale=2, **options)


def resize(app, width, height):
    run(f"xdotool windowsize {window_id()} {width} {height}")
    events_until(app, lambda events: pygame.display.get_window_size() == (width, height))


def photograph(app):
    for _ in range(2):
        app.present()
    return pygame.image.load(io.BytesIO(run(f"import -window {window_id()} png24:-")))


def pixels(surface):
    return pygame.image.tobytes(surface, "RGB")


@pytest.mark.parametrize(
    ("layout", "fired", "label"),
    [
        ("us", {"UP", "JUMP", "FIRE"}, "W"),
        ("ru", {"UP", "JUMP", "FIRE"}, "W"),
        ("gr", {"UP", "JUMP", "FIRE"}, "W"),
        ("fr", {"UP"}, "Z"),
    ],
)
def test_keys_and_labels_under_real_layouts(layout, fired, label):
    run("xdotool key F12")  # X takes on the layout of xdotool's keyboard at its first key.
    run(f"setxkbmap {layout}")
    player = Player({Action.UP: "physical w", Action.JUMP: "w", Action.FIRE: "q"})
    with open_app() as app:
        assert player.frame(*send(app, f"key {W_PLACE} {Q_PLACE}")).pressed == fired
        assert player.bindings.label(Action.UP) == label


def test_typing_gives_the_characters_typed():
    box, loop, bindings = TextBox((0, 0, 40, 12)), Loop(World()), Bindings({Action.UP: "e"})
    Systems[Base].add_update(box.update)
    with open_app() as app, loop:
        for _ in range(2):
            app.frame(loop, 0, bindings)
        bindings.feed(send(app, "key Z o x BackSpace e underscore 1 exclam"), loop.input)
        loop.advance(0)
    assert box.text == "Zoe_1!"


def check_picture_and_mouse(app, size, area):
    app.screen.fill("orange")
    app.screen.fill("blue", (2, 2, 6, 4))
    expected = pygame.Surface(size)
    expected.blit(pygame.transform.scale(app.screen, area[2:]), area)
    assert pixels(photograph(app)) == pixels(expected)
    events = send(app, f"mousemove {area[0] + 1} {area[1] + area[3] - 1} click 1")
    assert [e.pos for e in events if e.type == pygame.MOUSEBUTTONDOWN] == [(0, 19)]


@pytest.mark.parametrize(
    ("pixel_perfect", "area"), [(True, (10, 30, 80, 40)), (False, (0, 25, 100, 50))]
)
def test_a_resized_window_shows_the_picture_and_maps_the_mouse(pixel_perfect, area):
    with open_app(pixel_perfect=pixel_perfect) as app:
        assert pygame.display.get_window_size() == (80, 40)
        resize(app, 100, 100)
        check_picture_and_mouse(app, (100, 100), area)


@pytest.fixture
def _needs_a_gpu():
    with open_app(fullscreen=True) as app:
        if not app.gpu:
            pytest.skip("SDL has no accelerated renderer here")


@pytest.mark.usefixtures("_needs_a_gpu")
@pytest.mark.parametrize("gpu", [False, True])
def test_both_scalers_show_the_same_fullscreen_picture_and_map_the_mouse(gpu):
    with open_app(gpu=gpu, fullscreen=True) as app:
        assert app.gpu == gpu
        run(f"xdotool windowsize {window_id()} 900 600")  # as a window manager would
        send(app, "key F1")
        check_picture_and_mouse(app, (900, 600), (10, 80, 880, 440))
        app.fullscreen = False
        assert (app.gpu, pygame.display.get_surface().get_size()) == (False, (80, 40))


@pytest.mark.usefixtures("_needs_a_gpu")
def test_the_inspector_is_drawn_at_the_desktops_resolution():
    with open_app(fullscreen=True, pixel_perfect=False) as app, Loop(World()) as loop:
        assert pygame.display.get_surface().get_size() == (40, 20)
        app.inspect(loop)
        send(app, "key F3")
        corner = photograph(app).subsurface(0, 0, 20, 20)  # less than one pixel of the screen
        assert len({tuple(corner.get_at((x, y))) for x in range(20) for y in range(20)}) > 1


def test_without_an_accelerated_renderer_the_cpu_scales(monkeypatch):
    monkeypatch.setenv("SDL_RENDER_DRIVER", "software")
    with open_app(fullscreen=True) as app:
        assert not app.gpu
        check_picture_and_mouse(app, (900, 600), (10, 80, 880, 440))
