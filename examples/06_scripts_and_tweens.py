"""Slip past the crushers. It adds scripts, tweens, effects and hit-stop."""

import pygame

from mini_ecs import Context, Entity, Fixed, Loop, Script, Systems, World
from mini_ecs.collision import Box, Sensor, Touch, on_touch
from mini_ecs.game import Button, Draw, Game, Launch, run_game
from mini_ecs.motion import Lifetime, Position, Tween
from mini_ecs.pygame import PixelFont, Sprite, draw_sprites

FLOOR = 300
SLAM = Tween.to(Box, lambda box: box.y, 0, seconds=0.5, ease="out_bounce")
LIFT = Tween.to(Box, lambda box: box.y, -200, seconds=1, ease="in_out_quad")
RISE = Tween.by(Position, lambda position: position.y, -60, seconds=1, ease="out_cubic")
FADE = Tween.to(Sprite, lambda sprite: sprite.opacity, 0, seconds=1, ease="in_cubic")


class Player:
    """Marks the entity that the keys move."""


class Crusher:
    """Marks what sends it back."""


async def crush(s: Script, crusher: Entity, delay: float) -> None:
    await s.wait(delay)
    while True:
        await s.tween(SLAM, crusher)
        await s.tween(LIFT, crusher)
        await s.wait(0.4)


class BuildCrushers:
    def init(self, ctx: Context[Fixed]) -> None:
        image = pygame.Surface((56, FLOOR), pygame.SRCALPHA)
        image.fill("slategray", (22, 0, 12, FLOOR))
        image.fill("lightsteelblue", (0, FLOOR - 50, 56, 50))
        for number in range(4):
            box = Box(120 + 120 * number, -200, *image.size)
            crusher = ctx.world.spawn(Crusher(), box, Sprite(image))
            ctx.play(crush, crusher, 0.45 * number, owner=crusher)


def send_back(ctx: Context[Fixed], box: Box, cry: str) -> None:
    """The cry is only for show, so it lives in `ctx.effects`, outside the game's state."""
    sprite = Sprite(PixelFont(3).render(cry, "gold"), anchor="midright", layer=1)
    effect = ctx.effects.spawn(Position(box.x, box.y), sprite, Lifetime(FADE.seconds))
    RISE.also(FADE).start(ctx.effects, effect)
    box.teleport(30, box.y)


def walk(ctx: Context[Fixed]) -> None:
    for box in ctx.world.query(Box).having(Player):
        box.x = max(box.x + 200 * ctx.dt * ctx.input.axis(Button.LEFT, Button.RIGHT), 0)
        if box.right > 640:
            send_back(ctx, box, "Made it!")


def hurt(ctx: Context[Fixed], touch: Touch[Player, Crusher]) -> None:
    send_back(ctx, ctx.world.get(touch.first_entity, Box), "Ouch!")
    ctx.freeze(0.15)


def draw(ctx: Context[Draw]) -> None:
    ctx.static.screen.fill("midnightblue")
    ctx.static.screen.fill("slategray", (0, FLOOR, 640, 60))
    draw_sprites(ctx, ctx.static.screen)


def start(launch: Launch) -> Loop:
    loop, heart = launch.loop(World()), PixelFont(6).render("♥", "tomato")
    loop.world.spawn(Player(), Box(30, 270, 30, 30), Sensor(), Sprite(heart, anchor="center"))
    Systems[Fixed].add_call_once(BuildCrushers())
    Systems[Fixed].add_update(walk, on_touch(Player, Crusher, hurt))
    Systems[Draw].add_update(draw)
    return loop


GAME = Game(name="crushers", start=start)

if __name__ == "__main__":
    raise SystemExit(run_game(GAME))
