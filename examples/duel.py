"""A duel for two, at one keyboard or online. Nothing in it knows which.

python duel.py                                  WASD and Space, against the arrows and Enter
python duel.py --host 7777                      shows an address and a code
python duel.py --join ADDRESS:7777 --code CODE
"""

from dataclasses import dataclass
from enum import Enum

import pygame

from mini_ecs import Context, Entity, Fixed, Systems, World, on_event
from mini_ecs.collision import Box
from mini_ecs.data import Config, Window
from mini_ecs.game import Draw, Game, Launch, Session, Status, run_game
from mini_ecs.motion import Lifetime, Position
from mini_ecs.online import PlayerLeft
from mini_ecs.pygame import draw_text, drawn_position

Action = Enum("Action", "UP DOWN LEFT RIGHT FIRE")
BINDINGS = {
    Action.UP: ["physical w", "player 2 up", "left stick up"],
    Action.DOWN: ["physical s", "player 2 down", "left stick down"],
    Action.LEFT: ["physical a", "player 2 left", "left stick left"],
    Action.RIGHT: ["physical d", "player 2 right", "left stick right"],
    Action.FIRE: ["space", "player 2 enter", "pad a"],
}
WIDTH, HEIGHT, SIZE = 320, 180, 12
COLORS = {1: "#ffb347", 2: "#6fd3ff"}


@dataclass
class Fighter:
    player: int
    lives: int = 5
    reloaded_at: float = 0


@dataclass
class Bullet:
    player: int


@dataclass
class Hit:
    x: float
    y: float


def fight(ctx: Context[Fixed]) -> None:
    for fighter, box in ctx.world.query(Fighter, Box):
        own, left = ctx.input.player(fighter.player), (fighter.player - 1) * WIDTH / 2
        x = box.x + own.axis(Action.LEFT, Action.RIGHT) * 90 * ctx.dt
        y = box.y + own.axis(Action.UP, Action.DOWN) * 90 * ctx.dt
        box.x, box.y = min(max(x, left), left + WIDTH / 2 - SIZE), min(max(y, 16), HEIGHT - SIZE)
        if own.held(Action.FIRE) and ctx.time >= fighter.reloaded_at:
            fighter.reloaded_at = ctx.time + 0.4
            ctx.world.spawn(Bullet(fighter.player), Box(box.x + 4, box.y + 5, 4, 2), Lifetime(2))


def fly(ctx: Context[Fixed]) -> None:
    for entity, bullet, box in ctx.world.query(Entity, Bullet, Box):
        box.x += (200 if bullet.player == 1 else -200) * ctx.dt
        for fighter, body in ctx.world.query(Fighter, Box):
            if fighter.player != bullet.player and box.overlaps(body):
                fighter.lives -= 1
                ctx.world.despawn(entity)
                ctx.world.emit(Hit(*box.center))


def forfeit(ctx: Context[Fixed], left: PlayerLeft) -> None:
    for fighter in ctx.world.query(Fighter):
        if fighter.player == left.player:
            fighter.lives = 0


def standing(world: World) -> list[int]:
    return [fighter.player for fighter in world.query(Fighter) if fighter.lives > 0]


def spark(ctx: Context[Draw], hit: Hit) -> None:
    ctx.effects.spawn(Position(hit.x, hit.y), Lifetime(0.15))


def draw(ctx: Context[Draw]) -> None:
    screen = ctx.static.screen
    screen.fill("#1b1528")
    pygame.draw.line(screen, "#3a3158", (WIDTH / 2, 16), (WIDTH / 2, HEIGHT))
    for entity, fighter in ctx.world.query(Entity, Fighter):
        color = COLORS[fighter.player]
        pygame.draw.rect(screen, color, (drawn_position(ctx, entity), (SIZE, SIZE)), 0, 3)
        for life in range(fighter.lives):
            pygame.draw.circle(screen, color, (fighter.player * 160 - 100 + life * 10, 8), 3)
    for entity, bullet in ctx.world.query(Entity, Bullet):
        screen.fill(COLORS[bullet.player], (drawn_position(ctx, entity), (4, 2)))
    for at in ctx.effects.query(Position):
        pygame.draw.circle(screen, "white", (at.x, at.y), 9, 2)
    if len(left := standing(ctx.world)) < 2:
        verdict = f"Player {left[0]} wins" if left else "A draw"
        draw_text(screen, verdict, (WIDTH / 2, 40), anchor="center")


def start(launch: Launch) -> Session:
    world = World()
    world.spawn(Fighter(1), Box(30, 90, SIZE, SIZE))
    world.spawn(Fighter(2), Box(WIDTH - 30 - SIZE, 90, SIZE, SIZE))
    loop = launch.loop(world)
    rules = fight, fly, on_event(PlayerLeft, forfeit)
    Systems[Fixed].add_update(*rules, run_if=lambda ctx: len(standing(world)) == 2)
    Systems[Draw].add_update(on_event(Hit, spark), draw)

    def status() -> Status:  # as player 1 sees it
        left = standing(world)
        return Status("playing" if len(left) == 2 else "won" if left == [1] else "lost")

    return Session(loop, status)


CONFIG = Config(window=Window(title="Duel", size=(WIDTH, HEIGHT)), bindings=BINDINGS)
GAME = Game(name="duel", version="1", players=2, config=CONFIG, start=start)

if __name__ == "__main__":
    raise SystemExit(run_game(GAME))
