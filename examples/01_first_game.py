"""A sprite that the arrow keys move."""

from mini_ecs import Context, Fixed, Loop, Systems, World
from mini_ecs.game import Button, Draw, Game, Launch, run_game
from mini_ecs.motion import Position
from mini_ecs.pygame import PixelFont, Sprite, draw_sprites


def steer(ctx: Context[Fixed]) -> None:
    for position in ctx.world.query(Position):
        position.x += 200 * ctx.dt * ctx.input.axis(Button.LEFT, Button.RIGHT)
        position.y += 200 * ctx.dt * ctx.input.axis(Button.UP, Button.DOWN)


def draw(ctx: Context[Draw]) -> None:
    ctx.static.screen.fill("midnightblue")
    draw_sprites(ctx, ctx.static.screen)


def start(launch: Launch) -> Loop:
    loop = launch.loop(World())
    loop.world.spawn(Position(300, 160), Sprite(PixelFont(6).render("♥", "tomato")))
    Systems[Fixed].add_update(steer)
    Systems[Draw].add_update(draw)
    return loop


GAME = Game(name="first_game", start=start)

if __name__ == "__main__":
    raise SystemExit(run_game(GAME))
