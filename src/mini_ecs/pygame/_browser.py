"""Drawing in a browser, where pygame's own alpha blending is many times slower than SDL's."""

import sys
from typing import Any

import pygame

_WEB_ASSEMBLY = sys.platform == "emscripten"
_XRGB = (0xFF0000, 0xFF00, 0xFF, 0)  # the order of loaded images; a browser's display is XBGR


class _SdlBlendedSurface(pygame.Surface):
    """Leaves plain blits to SDL.

    The two agree on an opaque target. On a transparent one SDL darkens the edges, which is why
    this is not switched on for every surface with `PYGAME_BLEND_ALPHA_SDL2`.
    """

    def blit(
        self, source: pygame.Surface, dest: Any = (0, 0), area: Any = None, special_flags: int = 0
    ) -> pygame.Rect:
        return super().blit(source, dest, area, special_flags or self._plain_flags())

    def fblits(self, blit_sequence: Any, special_flags: int = 0, /) -> None:
        super().fblits(blit_sequence, special_flags or self._plain_flags())

    def _plain_flags(self) -> int:
        # `convert_alpha` and `copy` return this class too.
        return 0 if self.get_masks()[3] else pygame.BLEND_ALPHA_SDL2


def in_browser() -> bool:
    """Whether the open display is a web page's canvas."""
    return pygame.display.get_driver() == "emscripten"


def browser_screen(size: tuple[int, int]) -> pygame.Surface:
    """Return an opaque surface that is quick to draw on."""
    return _SdlBlendedSurface(size, 0, 32, _XRGB)


def prepare_premultiplied(image: pygame.Surface) -> None:
    """Change a premultiplied image in place, to be blitted with `premultiplied_flags()`."""
    if _WEB_ASSEMBLY:
        unpremultiply(image)


def unpremultiply(image: pygame.Surface) -> None:
    """Give a premultiplied image plain alpha, in place."""
    alpha = pygame.surfarray.pixels_alpha(image)
    translucent = ((alpha != 0) & (alpha != 255)).nonzero()
    if translucent[0].size:
        colors, share = pygame.surfarray.pixels3d(image), alpha[translucent][:, None] / 255
        colors[translucent] = (colors[translucent] / share).round().clip(max=255)


def premultiplied_flags() -> int:
    """Return the quickest flags for an image that `prepare_premultiplied` has seen."""
    return pygame.BLEND_ALPHA_SDL2 if _WEB_ASSEMBLY else pygame.BLEND_PREMULTIPLIED
