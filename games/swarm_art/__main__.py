"""Make every picture and sound, and the map, again: python -m swarm_art"""

import pygame

from platformer_art.canvas import sheet, window_icon
from platformer_art.sounds import save_sound
from swarm_art import ASSETS, creatures, garden, props, title
from swarm_art.palette import save
from swarm_art.sounds import SOUNDS

SPRITES = {
    "heroes": creatures.heroes,
    "slime": creatures.slime,
    "bat": creatures.bat,
    "toadstool": creatures.toadstool,
    "skeleton": creatures.skeleton,
    "golem": creatures.golem,
    "gem": props.gem,
    "bolt": props.bolt,
    "puff": props.puff,
    "flare": props.flare,
    "icons": props.icons,
}


def main() -> None:
    for name, draw in SPRITES.items():
        save(sheet(draw()), ASSETS / "sprites" / f"{name}.png")
    save(window_icon(creatures.heroes()[0]), ASSETS / "icon.png")
    pygame.image.save(props.glow(), ASSETS / "sprites" / "glow.png")
    for name, notes in SOUNDS.items():
        save_sound(notes, ASSETS / "sounds" / f"{name}.wav")
    garden.save_map(ASSETS / "map")
    pygame.image.save(title.picture(), ASSETS / "title.png")


if __name__ == "__main__":
    main()
