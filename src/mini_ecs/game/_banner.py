"""A line of news along the bottom of the screen."""

import pygame

from mini_ecs.game._messages import say
from mini_ecs.pygame import PixelFont, wrap_text

_SECONDS = 2
_LETTERS_A_SECOND = 20  # a slow reader's


class Banner:
    """Shows the latest message for long enough to read it."""

    def __init__(self) -> None:
        self._text = ""
        self._seconds = 0.0

    def tell(self, message: str) -> None:
        """Show a message, and print it."""
        say(message)
        self._text, self._seconds = message, _SECONDS + len(message) / _LETTERS_A_SECOND

    def advance(self, seconds: float) -> None:
        self._seconds -= seconds

    def draw(self, screen: pygame.Surface) -> None:
        if self._seconds > 0:
            draw_banner(screen, self._text, "#33507c")


def draw_banner(screen: pygame.Surface, text: str, color: str) -> None:
    """Draw wrapped text on a band of colour."""
    width, height = screen.get_size()
    text = "\n".join(wrap_text(text, max(60, width - 8)))
    top = height - PixelFont().size(text)[1] - 6
    screen.fill(color, (0, top, width, height))
    PixelFont().draw(screen, text, (4, top + 3))
