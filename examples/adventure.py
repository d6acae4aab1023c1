"""Two rooms, a shopkeeper and a bat. Gather three coins, buy the sword, and face the bat.

Escape saves at any moment, even in the middle of a talk, and the next launch goes on from there.
"""

from dataclasses import dataclass
from enum import Enum, auto

import pygame

from mini_ecs import (
    Base,
    Context,
    Entity,
    Fixed,
    Script,
    Systems,
    Unique,
    World,
    in_state,
    on_state,
)
from mini_ecs.collision import Box, Sensor, Space, TileGrid, Touch, on_touch
from mini_ecs.data import Config, SaveFormat, Window
from mini_ecs.game import Button, Draw, Game, Launch, Session, Status, run_game
from mini_ecs.motion import Tween
from mini_ecs.pygame import Menu, Sprite, draw_sprites, draw_text


class Room(Enum):
    SHOP = auto()
    CAVE = auto()


class Mode(Enum):
    WALK = auto()
    TALK = auto()


TILE, PRICE = 20, 3
MAPS = {
    Room.SHOP: ["################", "#..............#", "#.K............#", "#...............",
                "#..............#", "################"],
    Room.CAVE: ["################", "#....#....o...B#", "#.o..#..###....#", "........#......#",
                "#....#..#...o..#", "################"],
}  # fmt: skip
FLOOR = dict.fromkeys("KBo", ())  # These marks are for things, and block nothing.
GRIDS = {room: TileGrid.from_text(rows, TILE, shapes=FLOOR) for room, rows in MAPS.items()}
HOP = Tween.by(Box, lambda box: box.y, -8, seconds=0.15, ease="out_quad").then(
    Tween.by(Box, lambda box: box.y, 8, seconds=0.15, ease="in_quad")
)


@dataclass
class Hero(Unique):
    coins: int = 0
    has_sword: bool = False
    has_won: bool = False


@dataclass
class Speech(Unique):
    text: str = ""


@dataclass
class Choice:
    label: str


class Keeper: ...


class Bat: ...


class Coin: ...


@dataclass
class Rules(Fixed):
    spaces: dict[Room, Space]


def walk(ctx: Context[Rules]) -> None:
    box, step = ctx.world.query(Box).having(Hero).single(), 90 * ctx.dt
    dx, dy = ctx.input.axis(Button.LEFT, Button.RIGHT), ctx.input.axis(Button.UP, Button.DOWN)
    ctx.static.spaces[ctx.state(Room)].move(box, dx * step, dy * step)
    if not -box.width < box.x < 16 * TILE:
        ctx.set_state(Room.CAVE if box.x > 0 else Room.SHOP)
        box.teleport(0 if box.x > 0 else 16 * TILE - box.width, box.y)


def chase(ctx: Context[Rules]) -> None:
    grid, hero = GRIDS[Room.CAVE], ctx.world.query(Box).having(Hero).single()
    for box in ctx.world.query(Box).having(Bat):  # none while the cave is disabled
        path = grid.find_path(grid.cell_at(*box.center), grid.cell_at(*hero.center))
        goal = [(n + 0.5) * TILE for n in path[1]] if len(path) > 1 else hero.center
        move = pygame.Vector2(box.center).move_towards(goal, 35 * ctx.dt) - box.center
        box.x, box.y = box.x + move.x, box.y + move.y


def take(ctx: Context[Rules], touch: Touch[Hero, Coin]) -> None:
    touch.first.coins += 1
    ctx.world.despawn(touch.second_entity)


def fight(ctx: Context[Rules], touch: Touch[Hero, Bat]) -> None:
    ctx.freeze(0.2)
    if touch.first.has_sword:
        touch.first.has_won = ctx.world.despawn(touch.second_entity)
    else:  # The hero flees to the door, and the bat to its corner.
        ctx.world.get(touch.first_entity, Box).teleport(4, 3 * TILE + 4)
        ctx.world.get(touch.second_entity, Box).teleport(14 * TILE + 4, TILE + 4)


def meet(ctx: Context[Rules], touch: Touch[Hero, Keeper]) -> None:
    if ctx.state(Mode) is Mode.WALK:
        ctx.set_state(Mode.TALK)
        ctx.play(shop, touch.second_entity, PRICE, owner=touch.second_entity)


async def shop(s: Script, keeper: Entity, price: int) -> None:
    try:
        await s.tween(HOP, keeper)
        if await ask(s, f"A sword, for {price} coins?", "Buy it", "Leave") == "Buy it":
            await ask(s, "Mind the bat!" if await s.do(sell, price) else "Come back richer.", "Bye")
    finally:
        await s.do(end_talk)


async def ask(s: Script, text: str, *labels: str) -> str:
    await s.do(say, text, labels)
    return (await s.event(Choice)).label


def say(ctx: Context[Rules], text: str, labels: tuple[str, ...]) -> None:
    ctx.world.unique(Speech).text = text
    ctx.world.spawn(
        Menu(labels, (160, 160), up=Button.UP, down=Button.DOWN, confirm=Button.CONFIRM)
    )


def choose(ctx: Context[Rules]) -> None:
    for entity, menu in ctx.world.query(Entity, Menu):
        if menu.update(ctx.input):
            ctx.world.despawn(entity)
            ctx.world.emit(Choice(menu.selected))


def sell(ctx: Context[Rules], price: int) -> bool:
    hero = ctx.world.unique(Hero)
    if hero.coins >= price:
        hero.coins, hero.has_sword = hero.coins - price, True
    return hero.has_sword


def end_talk(ctx: Context[Rules]) -> None:
    ctx.world.unique(Speech).text = ""
    ctx.set_state(Mode.WALK)


def show_room(ctx: Context[Rules]) -> None:
    for entity, room in ctx.world.query(Entity, Room).including_disabled():
        (ctx.world.enable if room is ctx.state(Room) else ctx.world.disable)(entity)


def draw(ctx: Context[Draw]) -> None:
    screen, hero = ctx.static.screen, ctx.world.unique(Hero)
    screen.fill("#1b1528")
    for cell in ((column, row) for column in range(16) for row in range(6)):
        color = "#4a4066" if GRIDS[ctx.state(Room)].is_solid(cell) else "#2a2340"
        screen.fill(color, (cell[0] * TILE, cell[1] * TILE, TILE, TILE))
    draw_sprites(ctx, screen)
    bag = (
        f"Coins: {hero.coins}" + "   Sword" * hero.has_sword + "   The bat is gone!" * hero.has_won
    )
    draw_text(screen, bag, (6, 6))
    draw_text(screen, ctx.world.unique(Speech).text, (160, 132), "#ffd04a", anchor="center")
    for menu in ctx.world.query(Menu):
        menu.draw(screen)


def dress(world: World, kind: type, color: str, radius: int) -> None:
    image = pygame.Surface((12, 12), pygame.SRCALPHA)
    pygame.draw.circle(image, color, (6, 6), radius)
    world.decorate(kind, Sprite, lambda _: Sprite(image))


def start(launch: Launch) -> Session:
    world = World()
    for look in (
        (Hero, "#7ee0c3", 6),
        (Keeper, "#e89ad0", 6),
        (Bat, "#e05a5a", 5),
        (Coin, "gold", 3),
    ):
        dress(world, *look)
    for room, rows in MAPS.items():
        owner = world.spawn(room)  # Disabling it puts all that is in the room to sleep.
        for row, line in enumerate(rows):
            for column, mark in enumerate(line):
                if kind := {"K": Keeper, "B": Bat, "o": Coin}.get(mark):
                    box = Box(column * TILE + 4, row * TILE + 4, 12, 12)
                    world.spawn(kind(), box, owner=owner)
    world.spawn(Hero(), Box(104, 44, 12, 12), Sensor(), Speech())

    spaces = {room: Space(world, grid) for room, grid in GRIDS.items()}
    loop, slot = launch.loop(world, Rules(spaces)), launch.slot()
    Systems[Rules].add_update(*(on_state(room, enter=show_room) for room in Room))
    Systems[Rules].add_update(walk, chase, run_if=in_state(Mode.WALK))
    Systems[Rules].add_update(on_touch(Hero, Coin, take), on_touch(Hero, Bat, fight))
    Systems[Rules].add_update(on_touch(Hero, Keeper, meet), choose)
    Systems[Base].add_update(slot.save_on(Button.BACK))
    Systems[Draw].add_update(draw)
    slot.load(loop)
    return Session(loop, lambda: Status("won" if world.unique(Hero).has_won else "playing"))


SAVED = Hero, Speech, Keeper, Bat, Coin, Room, Box, Sensor, Menu, shop
GAME = Game(
    name="adventure",
    config=Config(window=Window(size=(320, 180))),
    start=start,
    saves=SaveFormat({each.__name__: each for each in SAVED}),
)

if __name__ == "__main__":
    raise SystemExit(run_game(GAME))
