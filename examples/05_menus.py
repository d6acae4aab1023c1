"""Keep the ball up; Escape pauses. It adds scenes: a title, a pause menu and an ending."""

from dataclasses import dataclass
from functools import partial

import pygame

from mini_ecs import Base, Context, Fixed, Loop, SceneStack, Systems, Unique, World
from mini_ecs.game import Button, Draw, Game, Host, Launch, run_game
from mini_ecs.pygame import PixelFont, draw_text


@dataclass
class Rally(Unique):
    ball: pygame.Vector2
    speed: pygame.Vector2
    bat: float = 320
    hits: int = 0


def bounce(ctx: Context[Fixed]) -> None:
    rally = ctx.world.unique(Rally)
    ball, speed = rally.ball, rally.speed
    rally.bat = min(max(rally.bat + 7 * ctx.input.axis(Button.LEFT, Button.RIGHT), 50), 590)
    ball += speed * ctx.dt
    if not 8 < ball.x < 632:
        speed.x = abs(speed.x) * (1 if ball.x < 320 else -1)
    if ball.y < 8:
        speed.y = abs(speed.y)
    if speed.y > 0 and 322 < ball.y < 345 and abs(ball.x - rally.bat) < 58:
        speed.update(5 * (ball.x - rally.bat), -speed.y - 15)
        rally.hits += 1


def draw(ctx: Context[Draw]) -> None:
    screen, rally = ctx.static.screen, ctx.world.unique(Rally)
    screen.fill("midnightblue")
    draw_text(screen, str(rally.hits), (12, 12), font=PixelFont(4))
    pygame.draw.rect(screen, "tomato", (rally.bat - 50, 330, 100, 12), border_radius=6)
    pygame.draw.circle(screen, "gold", rally.ball, 8)


def start(launch: Launch) -> Loop:
    loop = launch.loop(World())
    loop.world.set_unique(Rally(pygame.Vector2(120, 40), pygame.Vector2(140, 200)))
    Systems[Fixed].add_update(bounce)
    Systems[Draw].add_update(draw)
    return loop


# A scene is a function of the stack that returns a loop. `partial` gives it the host.


def title(host: Host, heading: str, scenes: SceneStack) -> Loop:
    items = {"Play": lambda: scenes.replace(partial(play, host)), "Quit": scenes.clear}
    return host.menu(scenes, items, title=heading)


def play(host: Host, scenes: SceneStack) -> Loop:
    def change_scene(ctx: Context[Base]) -> None:
        rally = ctx.world.unique(Rally)
        if rally.ball.y > 400:
            scenes.replace(partial(title, host, f"You scored {rally.hits}"))
        elif ctx.input.pressed(Button.BACK):
            scenes.push(partial(pause, host), overlay=True)

    loop = host.start(None).loop
    Systems[Base].add_update(change_scene)
    return loop


def pause(host: Host, scenes: SceneStack) -> Loop:
    return host.menu(scenes, {"Resume": scenes.pop, "Quit": scenes.clear}, title="Paused")


GAME = Game(name="rally", start=start, menus=lambda host: partial(title, host, "Rally"))

if __name__ == "__main__":
    raise SystemExit(run_game(GAME))
