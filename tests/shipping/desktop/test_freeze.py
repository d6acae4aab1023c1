import sys
from types import SimpleNamespace

import pygame
import pytest

from mini_ecs.game._internal import CommandError
from mini_ecs.shipping import _launcher, find_project
from mini_ecs.shipping.desktop import _freeze
from mini_ecs.shipping.desktop._contents import Contents
from tests.shipping.conftest import game_source

NOTHING = Contents(modules=[], imports=[], included=[], packages=[], distributions=[], excluded=[])


@pytest.fixture
def project(files, folder):
    picture = pygame.Surface((8, 4))
    picture.fill("red")
    pygame.image.save(picture, folder / "icon.png")
    files({"solo.py": game_source(fields='icon=HERE / "icon.png"')})
    return find_project(folder)


def test_on_windows_there_is_no_console_and_the_icon_is_a_full_square(
    project, tmp_path, monkeypatch
):
    monkeypatch.setattr(_freeze, "sys", SimpleNamespace(platform="win32"))
    options = _freeze.options(project, NOTHING, tmp_path / "main.py", tmp_path)
    assert (options["windowed"], options["icon"]) == (True, str(tmp_path / "icon.png"))
    icon = pygame.image.load(tmp_path / "icon.png")
    assert icon.get_size() == (256, 256)
    assert icon.get_bounding_rect() == (0, 64, 256, 128)


@pytest.mark.parametrize(
    ("platform", "missing"), [("linux", "pyinstaller"), ("win32", "pyinstaller pillow")]
)
def test_missing_tools_are_named(project, monkeypatch, platform, missing):
    monkeypatch.setattr(_freeze, "sys", SimpleNamespace(platform=platform))
    monkeypatch.setattr(_freeze, "find_spec", lambda name: None)
    with pytest.raises(CommandError, match=f"pip install {missing}$"):
        _freeze.require_pyinstaller(project)


def test_a_game_can_write_to_a_console_that_is_not_there(files, folder, monkeypatch):
    files({"solo.py": game_source(start="import sys; sys.stdout.write('☃'); sys.stderr.flush()")})
    sys.path.append(str(folder))
    with monkeypatch.context() as patch:
        patch.setattr(sys, "argv", ["solo", "--headless", "--frames", "1"])
        patch.setattr(sys, "stdout", None)
        patch.setattr(sys, "stderr", None)
        status = _launcher.launch("solo:GAME")
        sys.stdout.close()
        sys.stderr.close()
    assert status == 0
