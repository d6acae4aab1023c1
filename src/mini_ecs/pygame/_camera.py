"""The part of the world that is on screen."""

from math import ceil, cos, exp, floor, sin

import pygame

from mini_ecs.pygame._checks import require_size
from mini_ecs.systems._internal import require_number

# Dividing by the zoom and multiplying again can leave a whole pixel a rounding error short.
_ROUNDING = 1e-6


class Camera:
    """A view of `size` screen pixels, whose top left corner is at (`x`, `y`) in the world.

    A camera is not game state: keep it out of the world, and move it in a frame phase.

    Args:
        size: Width and height of the view, usually `screen.get_size()`.
        bounds: Left, top, width and height of the area that `follow` and `center_on` keep the
            view inside. An area smaller than the view is centred.
        lag: Seconds in which `follow` closes 63% of the gap. 0 locks on to the target.
        slack: How many screen pixels the target may stray from the centre, across and down, before
            `follow` moves.
        zoom: Screen pixels for each world pixel. 2 shows half as much, twice as large.

    Example:
        >>> from mini_ecs.pygame import Camera
        >>> camera = Camera((320, 180), zoom=2)
        >>> camera.center_on(500, 500)
        >>> camera.to_screen(510, 500)
        (180, 90)
        >>> camera.to_world(180, 90)
        (510.0, 500.0)
    """

    def __init__(
        self,
        size: tuple[int, int],
        *,
        bounds: tuple[float, float, float, float] | pygame.Rect | None = None,
        lag: float = 0.0,
        slack: tuple[float, float] = (0.0, 0.0),
        zoom: float = 1.0,
    ) -> None:
        self.size = require_size("Camera", size)
        self.bounds = bounds
        self.lag = require_number("Camera", "lag", lag)
        self.slack = slack
        self.x = 0.0
        self.y = 0.0
        self._zoom = require_number("Camera", "zoom", zoom, positive=True)
        self._tracks_a_point = False
        # `follow` stops on whole screen pixels; these hold the fractions that it rounded off.
        self._remainder_x = self._remainder_y = 0.0
        self._shake_pixels = self._shake_left = 0.0
        self._shake_seconds = 1.0

    @property
    def zoom(self) -> float:
        """Screen pixels for each world pixel. A change keeps the centre, within the bounds."""
        return self._zoom

    @zoom.setter
    def zoom(self, zoom: float) -> None:
        old, new = self._zoom, require_number("Camera", "zoom", zoom, positive=True)
        if new != old:
            self._zoom = new
            across, down = self.size[0] // 2, self.size[1] // 2
            self.x = self._confine(0, (self.x + across / old) * new - across) / new
            self.y = self._confine(1, (self.y + down / old) * new - down) / new

    @property
    def offset(self) -> tuple[int, int]:
        """The scroll in screen pixels, shake included: `x` is drawn at `x * zoom - offset[0]`."""
        amplitude = self._shake_amplitude()
        # Two unrelated rates look random, and leave the game's random numbers alone.
        across = round(amplitude * cos(self._shake_left * 97))
        down = round(amplitude * sin(self._shake_left * 71))
        return self._pixel(self.x) + across, self._pixel(self.y) + down

    @property
    def view(self) -> pygame.Rect:
        """The area of the world that is on screen, as a new rectangle."""
        left, top = map(floor, self.to_world(0, 0))
        right, bottom = map(ceil, self.to_world(*self.size))
        return pygame.Rect(left, top, right - left, bottom - top)

    def to_screen(self, x: float, y: float) -> tuple[int, int]:
        """The screen pixel at which a point of the world is drawn."""
        left, top = self.offset
        return floor(x * self._zoom) - left, floor(y * self._zoom) - top

    def to_world(self, x: float, y: float) -> tuple[float, float]:
        """The point of the world under a screen position, such as the pointer's."""
        left, top = self.offset
        return (x + left) / self._zoom, (y + top) / self._zoom

    def center_on(self, x: float, y: float) -> None:
        """Cut straight to a point, as at the start of a level."""
        zoom, self._tracks_a_point = self._zoom, True
        self.x = self._confine(0, floor(x * zoom) - self.size[0] // 2) / zoom
        self.y = self._confine(1, floor(y * zoom) - self.size[1] // 2) / zoom
        self._remainder_x = self._remainder_y = 0.0

    def follow(self, x: float, y: float, dt: float) -> None:
        """Move towards a point for `dt` seconds, and `update` by as much. Call it once a frame.

        Pass the point as it is drawn, `drawn_position(ctx, entity)`, or the target will judder.
        """
        self.update(dt)
        self._tracks_a_point = True
        pull = 1 - exp(-dt / self.lag) if self.lag else 1.0
        self.x, self._remainder_x = self._follow_axis(0, self.x, self._remainder_x, x, pull)
        self.y, self._remainder_y = self._follow_axis(1, self.y, self._remainder_y, y, pull)

    def shake(self, pixels: float, seconds: float = 0.25) -> None:
        """Shake by up to `pixels`, fading over `seconds`, unless a stronger shake is under way.

        The default length suits a single impact.

        A shake may look past `bounds`.
        """
        require_number("Camera.shake", "pixels", pixels)
        require_number("Camera.shake", "seconds", seconds, positive=True)
        if pixels >= self._shake_amplitude():
            self._shake_pixels = pixels
            self._shake_left = self._shake_seconds = seconds

    def update(self, dt: float) -> None:
        """Let a shake run for `dt` seconds. Only a camera that does not `follow` needs this."""
        require_number("Camera", "dt", dt)
        self._shake_left = max(0.0, self._shake_left - dt)

    def _shake_amplitude(self) -> float:
        return self._shake_pixels * self._shake_left / self._shake_seconds

    def _pixel(self, edge: float) -> int:
        return floor(edge * self._zoom + _ROUNDING)

    def _follow_axis(
        self, axis: int, edge: float, remainder: float, target: float, pull: float
    ) -> tuple[float, float]:
        """Return the view's new edge in the world, and the part of a screen pixel left over."""
        shown, target = edge * self._zoom, target * self._zoom
        start = shown + remainder
        centred = target - self.size[axis] // 2
        goal = min(max(start, centred - self.slack[axis]), centred + self.slack[axis])
        exact = self._confine(axis, start + (goal - start) * pull)
        # Rounding the distance to the target, not the position, holds a moving target steady on
        # screen. Refusing to step backwards holds the scenery steady while that distance changes.
        pixel = floor(target) - round(target - exact)
        if (pixel - shown) * (exact - start) > 0:
            shown = pixel
        shown = self._confine(axis, shown)
        if self.bounds is not None and exact != start + (goal - start) * pull:
            shown = exact  # Against the bounds: show the level's very last pixel.
        return shown / self._zoom, exact - shown

    def _confine(self, axis: int, edge: float) -> float:
        """Keep an edge of the view, given in screen pixels, within the bounds."""
        if self.bounds is None:
            return float(edge)
        low = self.bounds[axis] * self._zoom
        room = self.bounds[axis + 2] * self._zoom - self.size[axis]
        return float(low + room // 2 if room < 0 else min(max(edge, low), low + room))
