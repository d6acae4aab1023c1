"""Dodge the arrows, and take back a hit. It adds actions of your own, rewinding and a save."""

from dataclasses import dataclass
from enum import Enum
from random import Random

from mini_ecs import Base, Context, Fixed, Loop, Rewind, Systems, Unique, World
from mini_ecs.collision import Box, Sensor, Touch, on_touch
from mini_ecs.data import Config, SaveFormat
from mini_ecs.game import Button, Draw, Game, Launch, run_game
from mini_ecs.motion import Lifetime
from mini_ecs.pygame import PixelFont, Sprite, draw_sprites, draw_text

Action = Enum("Action", "REWIND SAVE")


@dataclass
class Player(Unique):
    seconds: float = 0  # since the last hit


class Arrow:
    """Marks an entity that falls."""


@dataclass
class Archer:
    """A system may be an object. Its fields rewind and save with the world."""

    dice: Random

    def update(self, ctx: Context[Fixed]) -> None:
        ctx.world.spawn(Arrow(), Box(self.dice.randrange(630), -30, 10, 24), Lifetime(2))


def move(ctx: Context[Fixed]) -> None:
    for player, box in ctx.world.query(Player, Box):
        box.x = min(max(box.x + 4 * ctx.input.axis(Button.LEFT, Button.RIGHT), 0), 610)
        player.seconds += ctx.dt
    for box in ctx.world.query(Box).having(Arrow):
        box.y += 220 * ctx.dt


def hurt(ctx: Context[Fixed], touch: Touch[Player, Arrow]) -> None:
    touch.first.seconds = 0
    ctx.world.despawn(touch.second_entity)


def draw(ctx: Context[Draw]) -> None:
    screen, label = ctx.static.screen, ctx.static.bindings.label
    screen.fill("midnightblue")
    draw_sprites(ctx, screen)
    hint = f"{label(Action.REWIND)} rewinds, {label(Action.SAVE)} saves"
    seconds = ctx.world.unique(Player).seconds
    draw_text(screen, f"{seconds:.1f} s unhurt\n{hint}", (12, 12), font=PixelFont(2))


def start(launch: Launch) -> Loop:
    world, slot = World(), launch.slot()
    heart, arrow = PixelFont(6).render("♥", "tomato"), PixelFont(4).render("↓", "skyblue")
    world.decorate(Player, Sprite, lambda _: Sprite(heart, anchor="center"))  # loaded ones too
    world.decorate(Arrow, Sprite, lambda _: Sprite(arrow, anchor="center"))
    world.spawn(Player(), Box(305, 310, 30, 30), Sensor())

    loop = launch.loop(world)
    Systems[Fixed].add_update(Archer(Random(launch.seed)), every=0.1)
    Systems[Fixed].add_update(move, on_touch(Player, Arrow, hurt))
    Systems[Base].add_update(slot.save_on(Action.SAVE))
    Systems[Draw].add_update(draw)
    Rewind(loop, action=Action.REWIND)
    slot.load(loop)
    return loop


GAME = Game(
    name="dodger",
    config=Config(bindings=Button.bindings() | {Action.REWIND: "r", Action.SAVE: "tab"}),
    start=start,
    saves=SaveFormat({"player": Player, "arrow": Arrow, "box": Box, "sensor": Sensor}),
)

if __name__ == "__main__":
    raise SystemExit(run_game(GAME))
