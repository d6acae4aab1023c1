"""The system's window, and scaling a game's screen to it."""

import ctypes
import math
import os
import sys
import warnings
from collections.abc import Callable
from typing import TypeAlias

import pygame

from mini_ecs.pygame._browser import browser_screen, in_browser

# With no display SDL does not fail: it falls back on one of these, which show nothing.
INVISIBLE_DRIVERS = ("offscreen", "dummy", "evdev")
_MAX_TEXTURE = 4096  # Old graphics cards stop here, and pygame then shows black with no error.

Size: TypeAlias = tuple[int, int]
Overlay: TypeAlias = Callable[[pygame.Surface, pygame.Rect], object]
"""Draws on a window-sized surface, given the area of it that shows the screen."""


def init_display() -> None:
    """Start SDL's video, with the hints that it reads only then. The environment overrides them."""
    os.environ.setdefault("SDL_IME_SHOW_UI", "1")  # Or Windows hides an input method's candidates.
    if sys.platform == "win32" and "SDL_WINDOWS_DPI_AWARENESS" not in os.environ:
        # Or Windows stretches the window by its display scaling, such as 150%, and blurs it.
        os.environ["SDL_WINDOWS_DPI_AWARENESS"] = "permonitorv2"
        if pygame.display.get_init():  # Too late for the hint, so tell Windows directly.
            user32 = ctypes.windll.user32
            if hasattr(user32, "SetProcessDpiAwarenessContext"):
                user32.SetProcessDpiAwarenessContext(ctypes.c_void_p(-4))  # per monitor, version 2
    pygame.display.init()
    driver = pygame.display.get_driver()
    asked_for = os.environ.get("SDL_VIDEODRIVER", "").lower().split(",")
    if driver in INVISIBLE_DRIVERS and driver not in asked_for:
        warnings.warn(
            f"App: SDL found no display and is using its {driver!r} driver, so nothing will be "
            "shown. Run the game on a desktop, or set SDL_VIDEODRIVER=dummy to run without one.",
            RuntimeWarning,
            stacklevel=3,
        )


class ScaledWindow:
    """Opens the one window, and shows a surface of `screen_size` in the middle of it."""

    current: "ScaledWindow | None" = None

    def __init__(
        self,
        screen_size: Size,
        window_size: Size,
        *,
        vsync: bool,
        fullscreen: bool,
        pixel_perfect: bool,
        gpu: bool,
    ) -> None:
        self.fullscreen = fullscreen
        self._screen_size = screen_size
        self._windowed_size = window_size
        self._vsync = vsync
        self._pixel_perfect = pixel_perfect
        self._wants_gpu = gpu
        self._gpu_size: Size | None = None  # that of the display surface, while SDL stretches it
        self._set_mode()
        ScaledWindow.current = self

    @property
    def on_gpu(self) -> bool:
        return _display().get_size() == self._gpu_size  # A game's own `set_mode` ends it.

    def new_screen(self) -> pygame.Surface:
        """Return a surface of the screen's size, in the format that is quickest here."""
        if in_browser():
            return browser_screen(self._screen_size)
        return pygame.Surface(self._screen_size).convert()

    def set_fullscreen(self, on: bool) -> None:
        if on == self.fullscreen:
            return
        if on:
            self._windowed_size = pygame.display.get_window_size()
        self.fullscreen = on
        if not in_browser():  # There the page reads `fullscreen`, and switches.
            self._set_mode()

    def viewport(self) -> pygame.Rect:
        """Return the part of the display surface that shows the screen."""
        return self._fit(_display().get_size())

    def to_screen(self, x: int, y: int) -> tuple[int, int]:
        """Return the screen's pixel under a point of the display surface."""
        area, (width, height) = self.viewport(), self._screen_size
        return (x - area.x) * width // area.w, (y - area.y) * height // area.h

    def present(self, screen: pygame.Surface, overlay: Overlay | None = None) -> None:
        """Show the screen, with an overlay at the window's resolution."""
        if overlay is not None and self._wants_gpu:
            self._wants_gpu = False  # for good, since each switch flickers
            if self.on_gpu:
                self._set_mode()
        target, area = _display(), self.viewport()
        width, height = target.get_size()
        target.fill("black", (0, 0, width, area.top))
        target.fill("black", (0, area.bottom, width, height - area.bottom))
        target.fill("black", (0, 0, area.left, height))
        target.fill("black", (area.right, 0, width - area.right, height))
        if area.size == screen.get_size():
            target.blit(screen, area)
        else:
            same_format = screen.get_masks() == target.get_masks()
            source = screen if same_format else screen.convert(target)
            pygame.transform.scale(source, area.size, target.subsurface(area))
        if overlay is not None:
            overlay(target, area)
        pygame.display.flip()

    def close(self) -> None:
        ScaledWindow.current = None
        pygame.display.quit()

    def _fit(self, window_size: Size) -> pygame.Rect:
        (across, down), (width, height) = window_size, self._screen_size
        scale = min(across / width, down / height)
        if self._pixel_perfect and scale >= 1:
            scale = int(scale)
        width, height = max(1, round(width * scale)), max(1, round(height * scale))
        return pygame.Rect((across - width) // 2, (down - height) // 2, width, height)

    def _set_mode(self) -> None:
        self._gpu_size = None
        if in_browser():  # The page scales the canvas, at no cost to the game.
            pygame.display.set_mode(self._screen_size)
        elif not self.fullscreen:
            # Not `SCALED`, which chooses the size itself, and stretches unevenly once maximized.
            self._open(self._windowed_size, pygame.RESIZABLE)
        elif (size := self._size_to_stretch()) and self._open_on_gpu(size):
            self._gpu_size = size
        else:
            self._open((0, 0), pygame.FULLSCREEN)

    def _size_to_stretch(self) -> Size | None:
        """Return the smallest picture that looks right once SDL has stretched it to the desktop."""
        desktop, *others = set(pygame.display.get_desktop_sizes())
        if not self._wants_gpu or others or pygame.display.get_driver() in INVISIBLE_DRIVERS:
            return None
        size = self._screen_size
        if self._pixel_perfect:  # It takes in the black bars, and divides the desktop exactly.
            factor = math.gcd(*desktop, self._fit(desktop).w // size[0] or 1)
            size = desktop[0] // factor, desktop[1] // factor
        return size if size != desktop and max(size) <= _MAX_TEXTURE else None

    def _open_on_gpu(self, size: Size) -> bool:
        with warnings.catch_warnings(record=True) as complaints:
            warnings.simplefilter("always")
            try:
                self._open(size, pygame.FULLSCREEN | pygame.SCALED)
            except pygame.error:
                return False
        return not any("no fast renderer" in str(each.message) for each in complaints)

    def _open(self, size: Size, flags: int) -> None:
        try:
            pygame.display.set_mode(size, flags, vsync=self._vsync)
        except pygame.error:
            if not self._vsync:
                raise
            pygame.display.set_mode(size, flags, vsync=False)  # The frame cap still holds.


def to_window(area: pygame.Rect) -> pygame.Rect:
    """Return where an area of the app's screen is in its window. With no app, that is the same."""
    window = ScaledWindow.current
    if window is None or pygame.display.get_surface() is None:
        return area
    viewport = window.viewport()
    scale = viewport.w / window._screen_size[0]
    x, y, width, height = (round(each * scale) for each in area)
    return pygame.Rect(viewport.x + x, viewport.y + y, width, height)


def _display() -> pygame.Surface:
    surface = pygame.display.get_surface()
    if surface is None:
        raise pygame.error("the window is closed")
    return surface
