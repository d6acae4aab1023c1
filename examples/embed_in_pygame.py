"""mini_ecs inside a pygame loop of your own. Steer the square with the arrow keys."""

from enum import Enum, auto

import pygame

from mini_ecs import Context, Fixed, Loop, Systems, World
from mini_ecs.motion import Position
from mini_ecs.pygame import Bindings, FrameClock, Sprite, draw_sprites

SPEED = 240  # pixels a second


class Action(Enum):
    LEFT = auto()
    RIGHT = auto()


class Player:
    """Marks the entity that the keys steer."""


def steer(ctx: Context[Fixed]) -> None:
    for position in ctx.world.query(Position).having(Player):
        position.x += ctx.input.axis(Action.LEFT, Action.RIGHT) * SPEED * ctx.dt


def main() -> None:
    pygame.init()
    screen = pygame.display.set_mode((640, 360))
    square = pygame.Surface((32, 32))
    square.fill("gold")

    world = World()
    world.spawn(Player(), Position(304, 164), Sprite(square))
    loop = Loop(world)
    Systems[Fixed].add_update(steer)
    bindings = Bindings({Action.LEFT: "left", Action.RIGHT: "right"})
    clock = FrameClock(60)

    with loop:
        running = True
        while running:  # The window, the events and the loop are all still yours.
            seconds = clock.tick()
            events = pygame.event.get()
            running = not any(event.type == pygame.QUIT for event in events)
            bindings.feed(events, loop.input)
            loop.advance(seconds)

            screen.fill("midnightblue")
            draw_sprites(loop, screen)
            pygame.display.flip()
    pygame.quit()


if __name__ == "__main__":
    main()
