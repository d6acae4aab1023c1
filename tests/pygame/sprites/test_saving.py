import random
import shutil
import subprocess
import sys
from dataclasses import dataclass

import pygame
import pytest

from mini_ecs import World
from mini_ecs.collision import PackedBox
from mini_ecs.data import SaveFormat
from mini_ecs.motion import Position
from mini_ecs.pygame import Animation, Assets, Clip, PackedSprite, Sprite

SAVES = SaveFormat({"position": Position, "box": PackedBox})


@pytest.fixture
def assets(tmp_path):
    (tmp_path / "game/assets").mkdir(parents=True)
    sheet = pygame.Surface((4, 2))
    sheet.fill("red", (2, 0, 2, 2))
    pygame.image.save(sheet, tmp_path / "game/assets" / f"{tmp_path.name}.png")
    return Assets(tmp_path / "game")


def reloaded(world, path):
    SAVES.save(world, path / "save.json")
    fresh = World()
    SAVES.load(fresh, path / "save.json")
    return fresh


def test_every_field_of_a_sprite_and_its_animation_comes_back(assets, tmp_path):
    frames = assets.frames(f"{tmp_path.name}.png", (2, 2))
    look = {"layer": 3, "offset": (1.5, 2), "flip_x": True, "flip_y": True, "visible": False}
    look |= {"anchor": (0.25, 1), "angle": 30, "scale": (2, 3), "opacity": 0.5, "flash": 0.1}
    sprite = Sprite(frames[1], tint=(255, 0, 0), flash_color=(1, 2, 3), **look)
    animation = Animation(Clip(list(frames), loop=False, durations=[1, 2]), time=1.5, speed=2)
    world = World()
    entity = world.spawn(Position(), sprite, animation)
    fresh = reloaded(world, tmp_path)
    assert (fresh.get(entity, Sprite), fresh.get(entity, Animation)) == (sprite, animation)


def test_a_sprite_loads_in_a_fresh_process_after_the_game_is_moved(assets, tmp_path):
    world = World()
    image = assets.frames(f"{tmp_path.name}.png", (2, 2))[1]
    world.spawn(Position(), Sprite(image, tint="gold", offset=pygame.Vector2(1, 2)))
    SAVES.save(world, tmp_path / "save.json")
    shutil.move(tmp_path / "game", tmp_path / "moved")
    program = """
from pathlib import Path
from mini_ecs import World
from mini_ecs.data import SaveFormat
from mini_ecs.motion import Position
from mini_ecs.pygame import Assets, Sprite
Assets(Path("moved"))
world = World()
SaveFormat({"position": Position}).load(world, "save.json")
sprite = world.query(Sprite).single()
print(tuple(sprite.image.get_at((0, 0))), sprite.tint, sprite.offset)
"""
    run = subprocess.run(
        [sys.executable, "-c", program], cwd=tmp_path, capture_output=True, text=True
    )
    assert run.stdout.endswith("(255, 0, 0, 255) gold [1, 2]\n"), run.stderr


def pixels(image):
    return image.size, image.get_alpha(), pygame.image.tobytes(image, "RGBA")


def test_an_image_made_in_code_comes_back_as_one_image(tmp_path):
    world, image = World(), pygame.Surface((3, 2), pygame.SRCALPHA)
    image.fill((1, 2, 3, 4), (0, 0, 1, 1))
    image.set_alpha(99)
    world.spawn(Position(), Sprite(image), Animation(Clip([image])))
    later = reloaded(world, tmp_path)
    assert pixels(later.get(1, Sprite).image) == pixels(image)
    assert later.get(1, Animation).clip.frames == (later.get(1, Sprite).image,)


def test_a_colour_key_stays_clear(tmp_path):
    world, image = World(), pygame.Surface((1, 1))
    image.set_colorkey("black")
    world.spawn(Sprite(image))
    assert reloaded(world, tmp_path).get(1, Sprite).image.get_at((0, 0)).a == 0


def decorated(make):
    world = World()
    world.decorate(Position, Sprite, make)
    return world


def test_a_decoration_follows_the_new_code_but_for_what_changed_in_play(tmp_path):
    world = decorated(lambda _: Sprite(pygame.Surface((1, 1)), layer=1))
    turned, untouched = world.spawn(Position()), world.spawn(Position())
    world.get(turned, Sprite).flip_x = True
    SAVES.save(world, tmp_path / "save.json")
    image = pygame.Surface((5, 5))
    SAVES.load(later := decorated(lambda _: Sprite(image, layer=2)), tmp_path / "save.json")
    assert later.get(turned, Sprite) == Sprite(image, layer=2, flip_x=True)
    assert later.get(untouched, Sprite) == Sprite(image, layer=2)


@dataclass
class Dice:
    dice: random.Random


def test_saving_does_not_use_up_the_numbers_that_a_decoration_draws(tmp_path):
    dice, image = random.Random(1), pygame.Surface((1, 1))
    world = decorated(lambda _: Sprite(image, angle=dice.random()))
    world.spawn(Position(), Dice(dice))
    before = dice.getstate()
    SaveFormat({"position": Position, "dice": Dice}).save(world, tmp_path / "save.json")
    assert dice.getstate() == before


def test_a_crowd_keeps_its_sprites(tmp_path):
    world = World()
    world.spawn_many(3, PackedBox(0, 0, 2, 2), PackedSprite())[PackedSprite.clip] = [2, 0, 1]
    assert [sprite.clip for sprite in reloaded(world, tmp_path).query(PackedSprite)] == [2, 0, 1]


def damaged(assets, tmp_path, old, new):
    world, path = World(), tmp_path / "save.json"
    world.spawn(Position(), Sprite(assets.frames(f"{tmp_path.name}.png", (2, 2))[1], layer=3))
    SAVES.save(world, path)
    path.write_text(path.read_text().replace(old, new))
    return path


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        (".png", ".gif", "is in no Assets folder"),
        ('"frame": 1', '"frame": 9', "frame 9 of .* which now has 2"),
    ],
)
def test_art_that_has_gone_gets_a_stand_in_and_keeps_its_name(assets, tmp_path, old, new, message):
    path = damaged(assets, tmp_path, old, new)
    with pytest.warns(UserWarning, match=message):
        SAVES.load(world := World(), path)
    sprite = world.get(1, Sprite)
    assert (sprite.layer, sprite.image.get_at((0, 0))) == (3, pygame.Color("magenta"))
    SAVES.save(world, path)
    assert new in path.read_text()


def test_art_that_has_gone_gives_way_to_the_decorations(assets, tmp_path):
    path, image = damaged(assets, tmp_path, ".png", ".gif"), pygame.Surface((1, 1))
    with pytest.warns(UserWarning, match="is in no Assets folder"):
        SAVES.load(world := decorated(lambda _: Sprite(image)), path)
    assert world.get(1, Sprite) == Sprite(image, layer=3)


def test_a_damaged_sprite_does_not_fail_the_load(assets, tmp_path):
    path = damaged(assets, tmp_path, '"layer":3', '"layer":"top"')
    with pytest.warns(UserWarning, match=r"entity 1, component \$sprite, layer"):
        SAVES.load(world := World(), path)
    assert world.components(1) == (Position(),)
