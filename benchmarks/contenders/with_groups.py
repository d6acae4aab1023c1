"""pygame's own sprites."""

import pygame

from benchmarks.common import PASSES, SCREEN, Case, sprite_starts


class _Plain(pygame.sprite.Sprite):
    """Moves its rectangle and nothing more: it is never drawn between two steps."""

    def __init__(self, image, x, y, vx, vy):
        super().__init__()
        self.image, self.rect, self.vx, self.vy = image, pygame.FRect(x, y, 16, 16), vx, vy

    def update(self, dt):
        self.rect.move_ip(self.vx * dt, self.vy * dt)


def sprites(size):
    screen, image = pygame.Surface(SCREEN), pygame.Surface((16, 16))
    image.fill("gold")
    group = pygame.sprite.Group(_Plain(image, *start) for start in sprite_starts(size))
    group.update(-0.5 / 64)  # to end where the interpolated sprites are drawn

    def run():
        for _ in range(PASSES):
            group.update(1 / 64)
            screen.fill("black")
            group.draw(screen)

    return Case(run, lambda: hash(pygame.image.tobytes(screen, "RGB")))
