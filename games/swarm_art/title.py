"""The title screen's picture, put together from the sprites."""

import random

import pygame

from mini_ecs.pygame import PixelFont, draw_text
from swarm_art import ASSETS
from swarm_art.palette import COLOURS

MONSTERS = ["slime", "slime", "bat", "toadstool", "skeleton", "slime", "skeleton", "golem"]


def _frame(name: str, number: int, count: int = 4) -> pygame.Surface:
    image = pygame.image.load(ASSETS / "sprites" / f"{name}.png")
    width = image.width // count
    return image.subsurface(number * width, 0, width, image.height)


def picture() -> pygame.Surface:
    dice, scene = random.Random(2), pygame.Surface((320, 180))
    night, dusk = pygame.Color(COLOURS["k"]), pygame.Color(COLOURS["N"])
    for band in range(10):
        scene.fill(night.lerp(dusk, band / 9), (0, band * 15, 320, 15))
    for _ in range(70):
        scene.set_at((dice.randrange(320), dice.randrange(110)), COLOURS[dice.choice("vvVi")])
    for x, y, radius, colour in ((42, 36, 22, "n"), (42, 36, 17, "c"), (36, 31, 3, "e")):
        pygame.draw.circle(scene, COLOURS[colour], (x, y), radius)
    for x, y, radius in ((48, 42, 4), (38, 45, 2), (49, 29, 2)):
        pygame.draw.circle(scene, COLOURS["e"], (x, y), radius)
    tree = pygame.mask.from_surface(pygame.image.load(ASSETS / "map" / "tree.png"))
    outline = tree.to_surface(setcolor=COLOURS["n"], unsetcolor=(0, 0, 0, 0))
    for x in range(-14, 320, 23):
        scene.blit(outline, (x, 100 + dice.randrange(14)))
    scene.fill(COLOURS["f"], (0, 144, 320, 36))
    pygame.draw.ellipse(scene, COLOURS["1"], (104, 147, 112, 30))
    pygame.draw.ellipse(scene, COLOURS["3"], (124, 152, 72, 20))
    for y in range(150, 186, 7):
        for x in (*range(0, 104, 12), *range(222, 330, 12)):
            image = _frame(dice.choice(MONSTERS), dice.randrange(4))
            image = pygame.transform.flip(image, x > 160, False)
            at = x + dice.randrange(-4, 5), y + dice.randrange(-2, 3)
            scene.blit(image, image.get_rect(midbottom=at))
    scene.blit(pygame.transform.flip(_frame("heroes", 8, 16), True, False), (139, 144))
    scene.blit(_frame("heroes", 0, 16), (161, 144))
    for drop, colour in ((2, "k"), (1, "O"), (0, "y")):
        draw_text(
            scene,
            "Dawnwatch",
            (160, 36 + drop),
            COLOURS[colour],
            font=PixelFont(3),
            anchor="center",
        )
    result = pygame.transform.scale_by(scene, 2)
    tagline = "Keep the lantern lit for three minutes"
    draw_text(result, tagline, (320, 108), COLOURS["V"], anchor="center")
    return result
