"""What the player sees and hears. Nothing here changes the state."""

import math
from dataclasses import dataclass
from functools import cache

import pygame

from mini_ecs import Base, Context, Entity, Loop
from mini_ecs.game import Draw
from mini_ecs.motion import Lifetime, Position, Tween
from mini_ecs.pygame import (
    Animation,
    Audio,
    Camera,
    Clip,
    MapRenderer,
    PackedSprite,
    PixelFont,
    Sprite,
    draw_sprites,
    draw_text,
    drawn_position,
)
from mini_ecs.tiled import TiledMap
from mini_swarm.arena import ASSETS
from mini_swarm.controls import Keys, Pad1, Ui
from mini_swarm.state import DAWN, Flare, Hero, Hit, Monster, Night, Sound, Upgrade

INK, CREAM, GOLD, LILAC = "#1b1528", "#fff1cf", "#ffd04a", "#9d84c8"
SMALL, LARGE = PixelFont(), PixelFont(2)
SHEETS = {"slime": (14, 16), "bat": (18, 16), "toadstool": (16, 16), "skeleton": (14, 18)}
SHEETS |= {"golem": (24, 22), "gem": (7, 7)}
ICONS = {upgrade: number for number, upgrade in enumerate(Upgrade)}
HEART, NO_HEART, SKULL, CROSSHAIR = range(7, 11)
RISE = Tween.by(Position, lambda p: p.y, -14, seconds=0.5, ease="out_cubic")
FADE = Tween.to(Sprite, lambda s: s.opacity, 0, seconds=0.5, ease="in_cubic")


class Art:
    def __init__(self) -> None:
        sheets = [ASSETS.frames(f"sprites/{name}.png", size) for name, size in SHEETS.items()]
        self.crowd = [Clip(frames, fps=8) for frames in sheets]
        cats = ASSETS.frames("sprites/heroes.png", (20, 22))
        self.heroes = [Clip(cats[n : n + 4], fps=10 if n % 8 else 4) for n in range(0, 16, 4)]
        self.puff = Clip(ASSETS.frames("sprites/puff.png", (18, 18)), fps=20, loop=False)


@cache
def icon(number: int, scale: int = 2) -> pygame.Surface:
    return pygame.transform.scale_by(ASSETS.frames("sprites/icons.png", (11, 11))[number], scale)


@cache  # Sprites that share an image share its faded copies too.
def number(value: int, color: str) -> pygame.Surface:
    width, height = SMALL.size(str(value))
    image = pygame.Surface((width + 1, height + 1), pygame.SRCALPHA)
    draw_text(image, str(value), (0, 0), color, shadow=INK)
    return image


@dataclass
class Effects(Base):
    art: Art
    camera: Camera
    audio: Audio
    toggled: bool = False


@dataclass
class Drawing(Draw):
    light: pygame.Surface
    art: Art
    camera: Camera
    renderer: MapRenderer
    lamps: list[tuple[float, float]]


def dress(loop: Loop, level: TiledMap, renderer: MapRenderer, art: Art) -> None:
    """Give the heroes sprites, and make the map's props sprites too, so that all sort by y."""
    image = art.heroes[0].frames[0]
    loop.world.decorate(Hero, Sprite, lambda hero: Sprite(image, layer=1, anchor="midbottom"))
    loop.world.decorate(Hero, Animation, lambda hero: Animation(art.heroes[2 * hero.player]))
    image_of = cache(renderer.tile_image)  # Sprites that share an image draw faster.
    for prop in level.objects(layer="props"):
        if prop.tile:
            sprite = Sprite(image_of(prop.tile), layer=1, anchor="midbottom")
            loop.effects.spawn(Position(prop.center[0], prop.y + prop.height), sprite)


def pose_heroes(ctx: Context[Effects]) -> None:
    now = ctx.world.unique(Night).seconds
    for hero, sprite, animation in ctx.world.query(Hero, Sprite, Animation):
        animation.play(ctx.static.art.heroes[2 * hero.player + any(hero.heading)])
        sprite.flip_x = hero.aim[0] < 0
        sprite.opacity = 0.5 if now < hero.safe_until and now % 0.16 < 0.08 else 1


def follow_heroes(ctx: Context[Effects]) -> None:
    """Start close, and pull back as the swarm grows or the heroes part."""
    view, camera = ctx.static, ctx.static.camera
    view.toggled ^= ctx.input.pressed(Ui.ZOOM)
    if spots := [drawn_position(ctx, hero) for hero in ctx.world.query(Entity).having(Hero)]:
        (x, y), (x2, y2) = spots[0], spots[-1]
        zoom = 2 if (ctx.world.unique(Night).seconds < 45) != view.toggled else 1
        goal = min(zoom, 640 / (abs(x - x2) + 120), 360 / (abs(y - y2) + 100))
        camera.zoom = max(pygame.math.clamp(goal, camera.zoom - ctx.dt, camera.zoom + ctx.dt), 0.5)
        camera.follow((x + x2) / 2, (y + y2) / 2, ctx.dt)
    else:
        camera.update(ctx.dt)


def banish_monsters(ctx: Context[Effects]) -> None:
    """At dawn, each flashes and vanishes in its turn."""
    if ctx.world.unique(Night).outcome == "won":
        for chunk in ctx.world.query(Monster, PackedSprite).chunks():
            left = DAWN + (chunk.entities % 60) / 60 - ctx.loop.ticks / 60
            chunk[PackedSprite.visible], chunk[PackedSprite.flash] = left > 0, left < 0.15


def show_hit(ctx: Context[Effects], hit: Hit) -> None:
    effects, (x, y), puff = ctx.effects, hit.at, ctx.static.art.puff
    if len(effects.query(Lifetime)) > 30:  # More would hide the monsters.
        return
    sprite = Sprite(number(hit.damage, GOLD if hit.fatal else CREAM), layer=3, anchor="center")
    RISE.also(FADE).start(effects, effects.spawn(Position(x, y - 12), sprite, Lifetime(0.5)))
    if hit.fatal:
        sprite = Sprite(puff.frames[0], layer=2, anchor="center")
        effects.spawn(Position(x, y - 3), sprite, Animation(puff), Lifetime(puff.seconds))
    play_sound(ctx, Sound("pop" if hit.fatal else "hit"))


def show_flare(ctx: Context[Effects], flare: Flare) -> None:
    sprite = Sprite(ASSETS.image("sprites/flare.png"), layer=2, anchor="center", scale=0.3)
    grow = Tween.to(Sprite, lambda s: s.scale, flare.radius / 48, seconds=0.2, ease="out_cubic")
    grow.start(ctx.effects, ctx.effects.spawn(Position(*flare.at), sprite, Lifetime(0.25)))
    play_sound(ctx, Sound("flare"))


def play_sound(ctx: Context[Effects], sound: Sound) -> None:
    if sound.name == "hurt":
        ctx.static.camera.shake(5)
    rare = sound.name not in ("shoot", "hit", "pop", "gem")
    ctx.static.audio.play(f"sounds/{sound.name}.wav", priority=rare)


def draw_garden(ctx: Context[Drawing]) -> None:
    view, screen, camera = ctx.static, ctx.static.screen, ctx.static.camera
    if camera.zoom < 1:  # The view may be wider than the map.
        screen.fill(INK)
    view.renderer.draw(screen, camera, layers=["ground", "walls"])
    # The night darkens only the ground, so that monsters stand out from it.
    light, dawn = view.light, (ctx.world.unique(Night).seconds / DAWN) ** 6
    light.fill(pygame.Color("#7078c0").lerp("#ffe8d0", min(dawn, 1)))
    glow = ASSETS.image("sprites/glow.png")
    glow = glow if camera.zoom == 1 else pygame.transform.scale_by(glow, camera.zoom)
    heroes = [drawn_position(ctx, hero) for hero in ctx.world.query(Entity).having(Hero)]
    for spot in view.lamps + heroes:
        light.blit(glow, glow.get_rect(center=camera.to_screen(*spot)), None, pygame.BLEND_RGB_ADD)
    screen.blit(light, (0, 0), special_flags=pygame.BLEND_RGB_MULT)
    draw_sprites(ctx, screen, camera=camera, clips=view.art.crowd, y_sort={1})


def draw_status(ctx: Context[Drawing]) -> None:
    screen, night, label = ctx.static.screen, ctx.world.unique(Night), ctx.static.bindings.label
    screen.fill(INK, (0, 0, 640, 6))
    screen.fill("#6ab4ec", (1, 1, 638 * min(night.gems / night.gems_needed(), 1), 4))
    for area in ((288, 9, 64, 24), (544, 9, 93, 24)):
        pygame.draw.rect(screen, INK, area, border_radius=4)
    for hero in ctx.world.query(Hero):
        top = 9 + 26 * hero.player
        pygame.draw.rect(screen, INK, (3, top, 21 * night.hearts() + 7, 24), border_radius=4)
        for n in range(night.hearts()):
            screen.blit(icon(HEART if n < hero.health else NO_HEART), (6 + 21 * n, top))
        if hero.stick_took_over_at is None:
            screen.blit(icon(CROSSHAIR, 1), pygame.Vector2(ctx.input.pointer) - (5, 5))
    minutes, seconds = divmod(math.ceil(DAWN - night.seconds), 60)
    draw_text(screen, f"{minutes}:{seconds:02}", (320, 14), CREAM, font=LARGE, anchor="midtop")
    draw_text(screen, str(night.kills), (608, 14), CREAM, font=LARGE, anchor="topright")
    screen.blit(icon(SKULL), (612, 10))
    screen.fill(INK, (0, 347, 12 * len(night.taken), 13))
    screen.fblits((icon(ICONS[each], 1), (12 * n, 348)) for n, each in enumerate(night.taken))
    if night.outcome != "playing":
        text = "Dawn at last!" if night.outcome == "won" else "The lantern is out"
        draw_text(screen, text, (320, 52), GOLD, anchor="center", shadow=INK, font=PixelFont(3))
    elif night.seconds < 10:
        run = " ".join(
            label(key, short=True) for key in (Keys.UP, Keys.LEFT, Keys.DOWN, Keys.RIGHT)
        )
        text = f"{run}: run  ·  Mouse or right stick: aim  ·  {label(Keys.DASH)}: dash\n"
        text += f"{label(Ui.ZOOM)}: zoom  ·  {label(Pad1.JOIN)}: a second player joins"
        draw_text(screen, text, (320, 336), CREAM, anchor="midbottom", shadow=INK)
