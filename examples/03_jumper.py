"""Run with the arrows, and jump with Space. It adds walls, static data and a camera."""

from dataclasses import dataclass

from mini_ecs import Context, Fixed, Loop, Systems, Unique, World
from mini_ecs.collision import Box, Space, TileGrid
from mini_ecs.game import Button, Draw, Game, Launch, run_game
from mini_ecs.pygame import Camera, PixelFont, Sprite, draw_sprites, drawn_position

TILE = 40
LEVEL = [
    "#..............................#",
    "#..............................#",
    "#..............................#",
    "#...............###.......###..#",
    "#..........###.................#",
    "#.....................##.......#",
    "#......##.............##.......#",
    "#.....####.........#####.......#",
    "################################",
]


@dataclass
class Player(Unique):
    vy: float = 0
    grounded: bool = False


@dataclass
class Physics(Fixed):
    """A phase of your own. Its systems read these fields as `ctx.static`."""

    space: Space
    gravity: float = 1800


@dataclass
class View(Draw):
    camera: Camera


def move(ctx: Context[Physics]) -> None:
    for player, box in ctx.world.query(Player, Box):
        if player.grounded and ctx.input.pressed(Button.CONFIRM):
            player.vy = -620
        player.vy += ctx.static.gravity * ctx.dt
        vx = 240 * ctx.input.axis(Button.LEFT, Button.RIGHT)
        hit = ctx.static.space.move(box, vx * ctx.dt, player.vy * ctx.dt)
        player.grounded = hit.below is not None
        if hit.below or hit.above:
            player.vy = 0


def draw(ctx: Context[View]) -> None:
    screen, camera = ctx.static.screen, ctx.static.camera
    camera.follow(*drawn_position(ctx, ctx.world.unique_entity(Player)), ctx.dt)
    screen.fill("midnightblue")
    for row, line in enumerate(LEVEL):
        for column in (column for column, mark in enumerate(line) if mark == "#"):
            corner = camera.to_screen(TILE * column, TILE * row)
            screen.fill("slategray", screen.get_rect().clip(corner, (TILE - 2, TILE - 2)))
    draw_sprites(ctx, screen, camera=camera)


def start(launch: Launch) -> Loop:
    world, heart = World(), PixelFont(6).render("♥", "tomato")
    world.spawn(Player(), Box(80, 200, 30, 30), Sprite(heart, anchor="center"))
    space = Space(world, TileGrid.from_text(LEVEL, TILE))
    bounds = 0, 0, TILE * len(LEVEL[0]), TILE * len(LEVEL)
    camera = Camera(launch.screen.size, bounds=bounds, lag=0.2)

    loop = launch.loop(world, Physics(space), View(launch.screen, launch.bindings, camera))
    Systems[Physics].add_update(move)
    Systems[View].add_update(draw)
    return loop


GAME = Game(name="jumper", start=start)

if __name__ == "__main__":
    raise SystemExit(run_game(GAME))
