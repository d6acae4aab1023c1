import random

import pygame
import pytest

from mini_ecs import Entity, World
from mini_ecs.collision import Box
from mini_ecs.motion import Position
from mini_ecs.pygame import Camera, Sprite, draw_sprites


def picture(world, **options):
    screen = pygame.Surface((60, 60))
    draw_sprites(world, screen, **options)
    return pygame.image.tobytes(screen, "RGB")


def image(color):
    surface = pygame.Surface((6, 4))
    surface.fill(color)
    surface.set_at((0, 0), "white")
    return surface


CHOICES = {
    "image": [image("red"), image("gold"), image("blue")],
    "layer": [0, 1],
    "offset": [(0, 0), (3, -2)],
    "flip_x": [False, True],
    "flip_y": [False, True],
    "visible": [True, True, False],
    "anchor": [None, "midbottom"],
    "angle": [0, 30],
    "scale": [1, (2, 1)],
    "tint": ["white", pygame.Color("green")],
    "opacity": [1, 0.5],
    "flash": [0, 1],
    "flash_color": ["white", "pink"],
}


@pytest.mark.parametrize("seed", range(4))
def test_a_world_that_was_drawn_before_looks_like_one_that_never_was(world, seed):
    dice = random.Random(seed)

    def sprite():
        return Sprite(**{name: dice.choice(values) for name, values in CHOICES.items()})

    for _ in range(40):
        for _ in range(dice.choice([0, 0, 1, 8])):
            x, y = dice.uniform(-5, 60), dice.uniform(-5, 60)
            world.spawn(dice.choice([Position(x, y), Box(x, y, 5, 5)]), sprite())
        for entity, held in world.query(Entity, Sprite):
            luck, name = dice.random(), dice.choice(list(CHOICES))
            if luck < 0.05:
                world.despawn(entity)
            elif luck < 0.1:
                world.replace(entity, sprite())
            elif luck < 0.3:
                setattr(held, name, dice.choice(CHOICES[name]))
        fresh = World()
        for entity in world.query(Entity):
            fresh.spawn(*world.components(entity))
        options = {"camera": Camera((60, 60), zoom=dice.choice([1, 1, 2])), "y_sort": {1}}
        assert picture(world, **options) == picture(fresh, **options)


def test_after_an_error_the_mended_sprite_and_its_neighbour_are_drawn_as_they_are(world):
    first, second = Sprite(CHOICES["image"][0]), Sprite(CHOICES["image"][0])
    world.spawn(Position(10, 10), first)
    world.spawn(Position(30, 10), second)
    before = picture(world)
    first.flip_x, second.anchor = True, "middle"
    with pytest.raises(ValueError, match="no anchor called 'middle'"):
        picture(world)
    second.anchor = None
    assert picture(world) != before
    first.flip_x = False
    assert picture(world) == before
