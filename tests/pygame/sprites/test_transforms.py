import gc
import weakref
from functools import partial

import pygame
import pytest

from mini_ecs import World
from mini_ecs.collision import Box
from mini_ecs.motion import Position
from mini_ecs.pygame import Camera, Sprite, draw_sprites
from mini_ecs.pygame.sprites._transforms import Transform, TransformCache

RED, BLUE, CLEAR = (255, 0, 0, 255), (0, 0, 255, 255), (0, 0, 0, 0)


def bar(size=(8, 2)):
    """Blue, with a red right end."""
    image = pygame.Surface(size)
    image.fill(BLUE)
    image.fill(RED, (size[0] - 2, 0, 2, size[1]))
    return image


def drawn(world, **options):
    screen = pygame.Surface((64, 64), pygame.SRCALPHA)
    draw_sprites(world, screen, **options)
    return screen


def area(screen, color):
    return pygame.mask.from_threshold(screen, color, (1, 1, 1, 255)).get_bounding_rects()[0]


def alone(sprite, **options):
    world = World()
    world.spawn(Position(20, 20), sprite)
    return drawn(world, **options)


@pytest.mark.parametrize(
    ("look", "whole", "red"),
    [
        ({"angle": 90}, (23, 17, 2, 8), (23, 23, 2, 2)),
        ({"angle": 90, "anchor": "midleft"}, (19, 20, 2, 8), (19, 26, 2, 2)),
        ({"angle": -90, "anchor": (0.25, 0)}, (20, 14, 2, 8), (20, 14, 2, 2)),
        ({"scale": 2}, (16, 19, 16, 4), (28, 19, 4, 4)),
        ({"scale": (1, 3), "anchor": "midbottom"}, (16, 14, 8, 6), (22, 14, 2, 6)),
        ({"scale": (-1, 1)}, (20, 20, 8, 2), (20, 20, 2, 2)),
        ({"flip_x": True, "anchor": "topleft"}, (12, 20, 8, 2), (12, 20, 2, 2)),
    ],
)
def test_an_image_turns_scales_and_flips_about_its_anchor(look, whole, red):
    screen = alone(Sprite(bar(), **look))
    assert (screen.get_bounding_rect(), area(screen, RED)) == (whole, red)


@pytest.mark.parametrize(
    ("look", "color"),
    [
        ({"tint": (0, 0, 128)}, (0, 0, 128, 255)),
        ({"tint": pygame.Color("red")}, (0, 0, 0, 255)),
        ({"opacity": 0.4}, (0, 0, 255, 100)),
        ({"opacity": 1.2}, BLUE),
        ({"opacity": -0.2}, CLEAR),
        ({"scale": 0}, CLEAR),
        ({"flash": 0.1, "tint": "red"}, (255, 255, 255, 255)),
        ({"flash": 0.1, "flash_color": "lime"}, (0, 255, 0, 255)),
    ],
)
def test_colours_change_the_copy_and_leave_clear_pixels_clear(look, color):
    image = bar()
    image.set_colorkey(RED)
    screen = alone(Sprite(image, **look))
    assert (screen.get_at((20, 20)), screen.get_at((27, 20)).a) == (color, 0)
    assert image.get_at((0, 0)) == BLUE


def test_the_corners_of_a_turned_opaque_image_are_clear():
    screen = alone(Sprite(bar((10, 10)), angle=45))
    assert screen.get_at(screen.get_bounding_rect().topleft).a == 0


def test_children_turn_and_scale_with_their_owners():
    world = World()
    body = world.spawn(Position(20, 20), Sprite(bar(), anchor="center", angle=90, visible=False))
    arm = Sprite(bar(), offset=(10, 0), anchor="midleft", scale=2, angle=-90, visible=False)
    world.spawn(Sprite(bar(), offset=(5, 0), anchor="midleft"), owner=world.spawn(arm, owner=body))
    screen = drawn(world)
    assert (screen.get_bounding_rect(), area(screen, RED).x) == ((30, 28, 16, 4), 42)


def test_a_sorted_layer_goes_by_the_position_or_the_box_s_bottom():
    world = World()
    world.spawn(Box(0, 0, 2, 9), Sprite(bar((2, 20))))
    world.spawn(Position(0, 8), Sprite(bar()))
    assert drawn(world).get_at((0, 8)) == BLUE
    assert drawn(world, y_sort={0}).get_at((0, 8)) == RED
    world.spawn(Position(0, 0), Sprite(bar((8, 20)), layer=1))
    assert drawn(world, y_sort={0, 1}).get_at((0, 8)) == BLUE


@pytest.mark.parametrize("zoom", [0.7, 1.3, 2])
def test_sprites_that_touch_leave_no_gap_under_zoom(zoom):
    world = World()
    for x in range(0, 100, 5):
        world.spawn(Position(x, 0), Sprite(bar((5, 5))))
    screen = drawn(world, camera=Camera((64, 64), zoom=zoom))
    assert all(screen.get_at((x, 0)).a for x in range(64))


@pytest.mark.parametrize(("flip_x", "edge"), [(False, 3998), (True, 2)])
@pytest.mark.parametrize("zoom", [8, 100_000])
def test_only_the_visible_part_of_a_huge_image_is_scaled(flip_x, edge, zoom):
    world, camera = World(), Camera((64, 64), zoom=zoom)
    world.spawn(Position(), Sprite(bar((4000, 100)), flip_x=flip_x))
    camera.center_on(edge, 50)
    screen = drawn(world, camera=camera)
    assert screen.get_at((24, 9)) == (RED if flip_x else BLUE)
    assert screen.get_at((40, 9)) == (BLUE if flip_x else RED)


@pytest.mark.parametrize(
    "look", [{"flip_x": True}, {"angle": 90}, {"scale": 2}, {"tint": "magenta"}, {"opacity": 0.9}]
)
@pytest.mark.parametrize("from_a_sheet", [False, True])
def test_painting_on_an_image_reaches_its_copies(look, from_a_sheet):
    sheet, world = pygame.Surface((8, 8)), World()
    image = sheet.subsurface(4, 4, 4, 4) if from_a_sheet else sheet
    world.spawn(Position(20, 20), Sprite(image, anchor="center", **look))
    for color in (RED, BLUE):
        sheet.fill(color)
        assert drawn(world).get_at((20, 20))[:3] == color[:3]
    image.set_colorkey(BLUE)
    assert drawn(world).get_at((20, 20)).a == 0


def test_a_new_palette_reaches_a_copy():
    image, world = pygame.Surface((4, 4), depth=8), World()
    world.spawn(Position(0, 0), Sprite(image, flip_x=True))
    for color in (RED, BLUE):
        image.set_palette_at(0, color)
        assert drawn(world).get_at((0, 0)) == color


def test_a_change_to_any_field_shows_in_the_next_frame():
    sprite = Sprite(bar(), tint=pygame.Color("white"), offset=pygame.Vector2())
    world = World()
    world.spawn(Position(20, 20), sprite)
    world.spawn(Position(22, 20), Sprite(bar((4, 4))))
    changes = {"layer": 1, "flip_x": True, "anchor": "topleft", "flip_y": True, "angle": 30}
    changes |= {"scale": 2, "opacity": 0.5, "image": bar((9, 3)), "flash": 1, "flash_color": "red"}
    edits = [lambda: sprite.tint.update("gray"), lambda: sprite.offset.update(1, 0)]
    edits += [
        partial(setattr, sprite, *change) for change in [*changes.items(), ("visible", False)]
    ]
    for edit in edits:
        before = drawn(world).get_buffer().raw
        edit()
        assert drawn(world).get_buffer().raw != before


def test_the_cache_stays_within_its_bound_and_keeps_what_is_in_use():
    cache, image, copies = TransformCache(1_000_000), bar((50, 50)), weakref.WeakSet()
    in_use = cache.get(image, Transform(50, 50, flip_x=True))
    for angle in range(1, 360):
        copies.add(cache.get(image, Transform(50, 50, angle=angle)))
        assert cache.get(image, Transform(50, 50, flip_x=True)) is in_use
    gc.collect()
    assert 400_000 < sum(copy.get_pitch() * copy.get_height() for copy in copies) <= 1_000_000


@pytest.mark.parametrize(
    ("look", "message"),
    [
        ({"anchor": "middle"}, "no anchor called 'middle'"),
        ({"tint": "reed"}, "'reed' is not a colour"),
        ({"angle": float("nan")}, "finite numbers"),
        ({"angle": float("inf"), "anchor": "center"}, "finite numbers"),
        ({"angle": 10, "scale": 1e5}, "cannot turn an image of"),
    ],
)
def test_a_look_that_cannot_be_drawn_is_explained(look, message):
    with pytest.raises(ValueError, match=message):
        alone(Sprite(bar(), **look))


def test_a_misspelt_colour_is_refused_before_the_sprite_comes_into_view(world):
    world.spawn(Position(9000, 0), Sprite(pygame.Surface((4, 4)), tint="reed"))
    with pytest.raises(ValueError, match="'reed' is not a colour"):
        draw_sprites(world, pygame.Surface((20, 20)))
