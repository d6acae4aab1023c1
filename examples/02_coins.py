"""Collect every coin. It adds components of your own, touches, and a game that can be won."""

from dataclasses import dataclass
from random import Random

from mini_ecs import Context, Fixed, Systems, Unique, World
from mini_ecs.collision import Box, Sensor, Touch, on_touch
from mini_ecs.game import Button, Draw, Game, Launch, Session, Status, run_game
from mini_ecs.pygame import PixelFont, Sprite, draw_sprites, draw_text

COINS = 12


@dataclass
class Player(Unique):
    coins: int = 0


class Coin:
    """A component with no fields is a flag."""


def steer(ctx: Context[Fixed]) -> None:
    for box in ctx.world.query(Box).having(Player):
        box.x += 200 * ctx.dt * ctx.input.axis(Button.LEFT, Button.RIGHT)
        box.y += 200 * ctx.dt * ctx.input.axis(Button.UP, Button.DOWN)


def collect(ctx: Context[Fixed], touch: Touch[Player, Coin]) -> None:
    touch.first.coins += 1
    ctx.world.despawn(touch.second_entity)


def draw(ctx: Context[Draw]) -> None:
    screen, left = ctx.static.screen, len(ctx.world.query(Coin))
    screen.fill("midnightblue")
    draw_sprites(ctx, screen)
    draw_text(screen, f"{left} to go" if left else "You win!", (12, 12), font=PixelFont(2))


def start(launch: Launch) -> Session:
    world, dice, player = World(), Random(launch.seed), Player()
    heart, coin = PixelFont(6).render("♥", "tomato"), PixelFont(4).render("$", "gold")
    world.spawn(player, Box(300, 160, 30, 30), Sensor(), Sprite(heart, anchor="center"))
    for _ in range(COINS):
        box = Box(dice.randrange(20, 600), dice.randrange(40, 320), 20, 20)
        world.spawn(Coin(), box, Sprite(coin, anchor="center"))

    loop = launch.loop(world)
    Systems[Fixed].add_update(steer, on_touch(Player, Coin, collect))
    Systems[Draw].add_update(draw)
    return Session(loop, lambda: Status("playing" if player.coins < COINS else "won", player.coins))


GAME = Game(name="coins", start=start)

if __name__ == "__main__":
    raise SystemExit(run_game(GAME))
