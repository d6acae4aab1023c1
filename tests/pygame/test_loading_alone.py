import ast
import subprocess
import sys
from importlib import import_module
from pathlib import Path

import pytest

import mini_ecs.pygame as kit


def run(code):
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done.stdout.splitlines()[-1]


def test_the_light_pieces_load_no_numpy_pydantic_or_tiled():
    pieces = "App, Assets, Audio, Bindings, Camera, Clip, FrameClock, Menu, Sprite, TextBox"
    code = f"""
import sys, pygame
before = set(sys.modules)
from mini_ecs.pygame import {pieces}
print(list({{"numpy", "pydantic", "mini_ecs.tiled"}} & sys.modules.keys() - before))
"""
    assert run(code) == "[]"


def test_tools_that_read_the_source_see_what_a_run_gets():
    tree = ast.parse(Path(kit.__file__).read_text(encoding="utf-8"))
    imports = [node for node in ast.walk(tree) if isinstance(node, ast.ImportFrom)]
    seen = {alias.name: node.module for node in imports for alias in node.names}
    for name in kit.__all__:
        assert getattr(kit, name) is getattr(import_module(seen[name]), name)
    assert set(kit.__all__) <= set(dir(kit))
    with pytest.raises(AttributeError, match="no attribute 'Spirte'"):
        _ = kit.Spirte


def test_a_save_holds_sprites_though_the_kit_loaded_after_its_format_was_made(tmp_path):
    code = f"""
import pygame
from pathlib import Path
from mini_ecs import World
from mini_ecs.data import SaveFormat
saves, world, folder = SaveFormat({{}}), World(), {str(tmp_path)!r}
from mini_ecs.pygame import Assets, Sprite
pygame.image.save(pygame.Surface((3, 3)), folder + "/dot.png")
world.spawn(Sprite(Assets(Path(folder), ".").image("dot.png")))
saves.save(world, folder + "/save.json")
saves.load(later := World(), folder + "/save.json")
print(later.query(Sprite).single().image.get_size())
"""
    assert run(code) == "(3, 3)"
