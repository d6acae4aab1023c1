"""A window that scales a game's pixels to any size."""

import gc
from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING, Self

import pygame

from mini_ecs._errors import LifecycleError
from mini_ecs.loop import Loop, SceneStack
from mini_ecs.loop._internal import report_unbound
from mini_ecs.pygame._checks import require_size
from mini_ecs.pygame._clock import FrameClock
from mini_ecs.pygame._overload import OverloadGuard
from mini_ecs.pygame._window import ScaledWindow, init_display
from mini_ecs.pygame.input._bindings import Bindings

if TYPE_CHECKING:
    from mini_ecs.data import Window
    from mini_ecs.pygame.inspector._inspector import Inspector

_MOUSE_EVENTS = (pygame.MOUSEMOTION, pygame.MOUSEBUTTONDOWN, pygame.MOUSEBUTTONUP)
_DESKTOP_SHARE = 0.8  # Leaves room for the title bar and the task bar.


class App:
    """Opens the game's one window. Draw on `screen`, and the app scales it to fit.

    The player can resize the window, and F11 or Alt+Enter switches to fullscreen and back.

    On Windows it declares that the game handles display scaling, so a setting such as 150% does not
    make pixels uneven. `SDL_WINDOWS_DPI_AWARENESS` overrides that. With no display it gives a
    `RuntimeWarning`, unless `SDL_VIDEODRIVER` names the driver that SDL fell back to.

    Args:
        title: The window's title.
        size: Width and height of `screen`, in the game's own pixels.
        scale: Window pixels per game pixel at first. By default, the most that fit the desktop.
        fps: The frame cap, or None for none. It holds even where `vsync` is ignored.
        vsync: Ask to wait for the monitor's refresh. Off by default, as it adds input delay.
        fullscreen: Start in fullscreen.
        pixel_perfect: Scale by whole numbers only, which keeps pixel art even. Otherwise fill as
            much of the window as the shape of `screen` allows.
        gpu: In fullscreen, scale on the graphics card where SDL can.

    Raises:
        LifecycleError: A window is open already.

    Example:
        >>> from mini_ecs.pygame import App
        >>> with App("My game", (320, 180)) as app:
        ...     _ = app.screen.fill("midnightblue")
        ...     app.present()
    """

    def __init__(
        self,
        title: str,
        size: tuple[int, int],
        *,
        scale: int | None = None,
        fps: float | None = 60.0,
        vsync: bool = False,
        fullscreen: bool = False,
        pixel_perfect: bool = True,
        gpu: bool = True,
    ) -> None:
        width, height = require_size("App", size)
        if scale is not None and not (isinstance(scale, int) and scale > 0):
            raise ValueError(f"App: scale must be a whole number above 0, not {scale!r}")
        self.clock = FrameClock(fps)
        """The frame cap. `clock.tick()` waits for the next frame and returns its seconds."""
        if pygame.display.get_surface() is not None:
            raise LifecycleError(
                "App: a window is open already. Make one App and share its screen between scenes, "
                "or close the other window first."
            )
        init_display()
        if scale is None:
            across, down = pygame.display.get_desktop_sizes()[0]
            scale = max(1, int(_DESKTOP_SHARE * min(across / width, down / height)))
        self._running = self._open = True
        self._playing = False
        self._overload = OverloadGuard()
        self._inspected: tuple[Inspector, Loop | SceneStack] | None = None
        pygame.display.set_caption(title)
        self._scaled = ScaledWindow(
            (width, height),
            (width * scale, height * scale),
            vsync=vsync,
            fullscreen=fullscreen,
            pixel_perfect=pixel_perfect,
            gpu=gpu,
        )
        self._screen = self._scaled.new_screen()
        # What the imports made lives for ever, and would lengthen each collection's pause.
        gc.freeze()

    @classmethod
    def from_config(cls, window: "Window") -> Self:
        """Open the window that a config describes."""
        return cls(
            window.title,
            window.size,
            scale=window.scale,
            fps=window.fps or None,
            vsync=window.vsync,
            fullscreen=window.fullscreen,
            pixel_perfect=window.pixel_perfect,
        )

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exc: object) -> None:
        self.close()

    @property
    def screen(self) -> pygame.Surface:
        """The surface to draw on. It stays the same one, and the same size, for the app's life."""
        return self._screen

    @property
    def running(self) -> bool:
        """True until the player closes the window, or `quit` is called."""
        return self._running

    @property
    def fullscreen(self) -> bool:
        """Whether the game covers the desktop, at the desktop's resolution. Set it to switch."""
        return self._scaled.fullscreen

    @fullscreen.setter
    def fullscreen(self, on: bool) -> None:
        self._window("fullscreen").set_fullscreen(on)

    @property
    def gpu(self) -> bool:
        """Whether the graphics card scales the screen. Otherwise the CPU does.

        The card scales only in fullscreen, through `pygame.SCALED`, and only with an accelerated
        renderer. It does not if the monitors differ in size, if the picture would be over 4,096
        pixels a side, if a `pixel_perfect` scale shares no factor with the desktop's width and
        height, or once the inspector has been opened.

        While it does, `pygame.display.get_surface()` is smaller than the desktop. To draw at the
        desktop's resolution, pass `gpu=False`. `convert` and `convert_alpha` work either way.
        """
        return self._window("gpu").on_gpu

    def run(self, loop: Loop | SceneStack, bindings: Bindings | None = None) -> None:
        """Play frames of a started loop until the window closes, `quit`, or the last scene ends."""
        while self._running and loop:
            self.frame(loop, self.clock.tick(), bindings)
            if bindings is None:
                report_unbound(loop.input, ())

    def frame(
        self,
        loop: Loop | SceneStack,
        seconds: float,
        bindings: Bindings | None = None,
        *,
        overlays: Iterable[Callable[[pygame.Surface], object]] = (),
        headless: bool = False,
    ) -> None:
        """Play one frame without waiting: take the events, advance the loop, and show `screen`.

        While fixed steps cost about as much time as they cover, or more, the game slows down
        instead of catching up, so that it goes on drawing and taking input.

        Args:
            loop: A started loop or scene stack.
            seconds: The time since the last frame, as from `clock.tick()`.
            bindings: Turns the events into the loop's input. Without it, they are dropped.
            overlays: Functions that draw on `screen` after the loop has.
            headless: Simulate exactly `seconds`, however long it takes, and show nothing.
        """
        events = self.events()
        if not self._playing:
            self._playing = True
            pygame.key.stop_text_input()  # Or held keys bring up input methods and accent menus.
        if bindings:
            bindings.feed(events, loop.input)
        if headless:
            loop.advance(seconds)
        else:
            self._overload.advance(loop, seconds, self.clock._now)
        for draw in overlays:
            draw(self._screen)
        if not headless:
            self.present()
        elif pygame.event.peek(pygame.QUIT):  # so that a result ends with the frame that quit
            self.quit()

    def inspect(self, loop: Loop | SceneStack) -> None:
        """Let F3 open the inspector on this game. It is drawn at the window's resolution."""
        from mini_ecs.pygame.inspector._inspector import Inspector  # It brings numpy.

        self._inspected = (self._inspected[0] if self._inspected else Inspector()), loop

    def events(self) -> list[pygame.event.Event]:
        """Take the waiting events, in place of `pygame.event.get`, with the mouse in game pixels.

        Over the black bars, a mouse position lies outside `screen`.

        `pygame.mouse.get_pos()` is in the pixels of `pygame.display.get_surface()` instead. In a
        loop without `run` or `frame`, call `pygame.key.stop_text_input()`, or held keys bring up
        input methods.
        """
        self._window("events")
        waiting, events = pygame.event.get(), []
        if self._inspected:
            inspector, loop = self._inspected
            waiting = inspector.handle(loop, waiting)
        for event in waiting:
            if event.type == pygame.KEYDOWN and _switches_fullscreen(event):
                self.fullscreen = not self.fullscreen
                continue
            if event.type == pygame.QUIT:
                self.quit()
            events.append(self._in_game_pixels(event) if event.type in _MOUSE_EVENTS else event)
        return events

    def present(self) -> None:
        """Show `screen` in the window, in place of `pygame.display.flip`."""
        window = self._window("present")
        inspecting = self._inspected is not None and self._inspected[0].is_open
        window.present(self._screen, self._draw_inspector if inspecting else None)

    def quit(self) -> None:
        """Make `running` false, so that the game ends after this frame."""
        self._running = False

    def close(self) -> None:
        """Close the window. Leaving the app's `with` block does this."""
        if self._open:
            self._running = self._open = False
            gc.unfreeze()
            self._scaled.close()

    def _window(self, operation: str) -> ScaledWindow:
        if not self._open or pygame.display.get_surface() is None:
            raise LifecycleError(f"App.{operation}: the window is closed. Make a new App.")
        return self._scaled

    def _draw_inspector(self, surface: pygame.Surface, area: pygame.Rect) -> None:
        if self._inspected:
            inspector, loop = self._inspected
            inspector.draw(loop, surface, area, area.width / self._screen.get_width())

    def _in_game_pixels(self, event: pygame.event.Event) -> pygame.event.Event:
        mapped = self._scaled.to_screen
        x, y = event.pos
        fields = event.dict | {"pos": mapped(x, y)}
        if "rel" in fields:
            # From two mapped points, so that slow movement is not rounded away.
            from_x, from_y = mapped(x - event.rel[0], y - event.rel[1])
            fields["rel"] = fields["pos"][0] - from_x, fields["pos"][1] - from_y
        return pygame.event.Event(event.type, fields)


def _switches_fullscreen(event: pygame.event.Event) -> bool:
    alt = getattr(event, "mod", 0) & pygame.KMOD_ALT
    return bool(event.key == pygame.K_F11 or (event.key == pygame.K_RETURN and alt))
