"""Make every picture, sound and level again: python -m platformer_art"""

from platformer_art import ASSETS, backdrops, creatures, levels, props, sounds, terrain
from platformer_art.canvas import sheet, window_icon
from platformer_art.plan import MARKS, PLANS, read_plan

SPRITES = {
    "player": creatures.fox,
    "beetle": creatures.beetle,
    "wasp": creatures.wasp,
    "coin": props.coin,
    "spikes": props.spikes,
    "spring": props.spring,
    "checkpoint": props.checkpoint,
    "key": props.key,
    "door": props.door,
    "goal": props.goal,
    "lift": props.lift,
    "sign": props.sign,
    "dust": props.dust,
    "sparkle": props.sparkle,
    "icons": props.icons,
}


def main() -> None:
    for name, draw in SPRITES.items():
        sheet(draw()).save(ASSETS / "sprites" / f"{name}.png")
    window_icon(creatures.fox()[0]).save(ASSETS / "icon.png")
    for name, notes in sounds.SOUNDS.items():
        sounds.save_sound(notes, ASSETS / "sounds" / f"{name}.wav")
    for theme in terrain.THEMES:
        tiles = terrain.tile_sheet(theme)
        tiles.save(ASSETS / "tiles" / f"{theme.name}.png")
        levels.save_terrain_tileset(theme, tiles, ASSETS / "tiles" / f"{theme.name}.tsx")
        for name, (paint, _) in backdrops.LAYERS.items():
            paint(theme.name).save(ASSETS / "backdrops" / f"{theme.name}_{name}.png")
    icons = {name: SPRITES[name]()[0] for name in MARKS.values()}
    levels.save_object_tileset(icons, ASSETS / "tiles" / "objects.tsx")
    for path in PLANS:
        levels.save_map(read_plan(path), icons, ASSETS / "levels" / f"{path.stem}.tmx")


if __name__ == "__main__":
    main()
