"""The timeline as the inspector shows it: the bar, its keys, the trail and a field's rows."""

from collections.abc import Callable, Iterator
from functools import partial
from math import isfinite

import pygame

from mini_ecs.game.watch._messages import Messages
from mini_ecs.game.watch.timeline._controls import Controls
from mini_ecs.loop import Loop
from mini_ecs.loop._internal import Edit
from mini_ecs.pygame import PixelFont, draw_text
from mini_ecs.pygame._internal import (
    ACCENT,
    ALERT,
    BACKGROUND,
    BAR,
    DIM,
    HEADING,
    HOVER,
    TEXT,
    Row,
    View,
    draw_button,
)

_FAR = 100_000  # pixels: pygame takes long over a line that is much longer
_LOOPED = "#2f7a68"


class TimelineBar:
    """The inspector's `Tool`.

    Attributes:
        controls: The controls of the run that is being played, if there is one.
    """

    bar_height = 52

    def __init__(
        self, messages: Messages, play: Callable[[], object], take_over: Callable[[], object]
    ) -> None:
        """`play` and `take_over` are what those buttons do."""
        self.controls: Controls | None = None
        self._messages = messages
        self._play = play
        self._take_over = take_over
        self._track = pygame.Rect(0, 0, 0, 0)
        self._buttons: list[tuple[pygame.Rect, Callable[[], object]]] = []
        self._scrubbing = False
        self._marking: tuple[int, int] | None = None

    @property
    def has_message(self) -> bool:
        return bool(self._messages)

    def drives(self, loop: Loop) -> bool:
        timeline = self.controls and self.controls.timeline
        return timeline is not None and timeline.loop is loop and not timeline.tape.broken

    def edit(self, loop: Loop, change: Edit) -> None:
        if self.controls and self.drives(loop):
            self.controls.edit(change)
        else:
            change.make(loop)

    # ---- keys and the mouse

    def handle(self, event: pygame.event.Event) -> bool:
        controls = self.controls
        assert controls is not None  # The inspector has asked `drives`.
        if event.type == pygame.KEYDOWN:
            back = getattr(event, "mod", 0) & pygame.KMOD_SHIFT
            actions: dict[int, Callable[[], object]] = {
                pygame.K_F5: self._play,
                pygame.K_F6: partial(controls.step, -1 if back else 1),
                pygame.K_F8: self._take_over,
                pygame.K_F9: controls.toggle_loop,
            }
            if action := actions.get(event.key):
                action()
            return action is not None
        if event.type == pygame.MOUSEBUTTONDOWN:
            return self._press(controls, event.pos, event.button)
        if event.type not in (pygame.MOUSEMOTION, pygame.MOUSEBUTTONUP):
            return False
        position, dragging = self._position_at(controls, event.pos[0]), self._dragging
        if self._marking:
            self._marking = self._marking[0], position
        elif self._scrubbing and event.type == pygame.MOUSEMOTION:
            controls.seek(position)
        if event.type == pygame.MOUSEBUTTONUP:
            if self._marking:
                controls.loop(*self._marking)
            self._scrubbing, self._marking = False, None
        return dragging

    @property
    def _dragging(self) -> bool:
        return self._scrubbing or self._marking is not None

    def _press(self, controls: Controls, point: tuple[int, int], button: int) -> bool:
        position = self._position_at(controls, point[0])
        if self._track.inflate(12, 6).collidepoint(point):
            if button == pygame.BUTTON_RIGHT or pygame.key.get_mods() & pygame.KMOD_SHIFT:
                self._marking = position, position
                controls.seek(controls.timeline.position)  # so that the bar holds still
            elif button == pygame.BUTTON_LEFT:
                self._scrubbing = True
                controls.seek(position)
            return True
        for area, action in self._buttons:
            if button == pygame.BUTTON_LEFT and area.collidepoint(point):
                action()
                return True
        return False

    def _position_at(self, controls: Controls, x: int) -> int:
        share = (x - self._track.x) / max(self._track.width, 1)
        return round(min(max(share, 0), 1) * controls.timeline.tape.length)

    # ---- drawing

    def draw_bar(
        self,
        loop: Loop,
        surface: pygame.Surface,
        area: pygame.Rect,
        scale: int,
        pointer: tuple[int, int],
    ) -> None:
        font, controls = PixelFont(scale), self.controls
        inner = area.inflate(-16 * scale, -8 * scale)
        write = partial(draw_text, surface, font=font)
        if controls is None or not self.drives(loop):
            broken = controls.timeline.tape.broken if controls else ""
            text = f"No timeline, as {broken}" if broken else "This scene has no timeline"
            write(text, inner.topleft, DIM, width=max(inner.width, 20 * scale))
            return
        timeline = controls.timeline
        length, hz = timeline.tape.length, timeline.hz
        where = f"Tick {timeline.position} of {length}    {timeline.position / hz:.2f} s"
        write(where, inner.topleft, HEADING)
        state, color = _state_of(controls)
        write(state, inner.topright, color, anchor="topright")
        self._track = pygame.Rect(inner.x, inner.y + 13 * scale, inner.width, 11 * scale)
        self._draw_track(controls, surface, scale)
        self._buttons, x = [], inner.x
        for label, chosen, action in self._actions(controls):
            width = max(font.size(label)[0] + 12 * scale, 52 * scale if "F5" in label else 0)
            button = pygame.Rect(x, inner.bottom - 14 * scale, width, 14 * scale)
            draw_button(surface, button, label, font, chosen=chosen, pointer=pointer)
            self._buttons.append((button, action))
            x = button.right + 3 * scale
        hint = "Right-drag to loop"
        if x + font.size(hint)[0] < inner.right:
            write(hint, (inner.right, inner.bottom - 10 * scale), DIM, anchor="topright")

    def _actions(self, controls: Controls) -> Iterator[tuple[str, bool, Callable[[], object]]]:
        yield "←", False, partial(controls.step, -1)
        yield "F5 Pause" if controls.running else "F5 Play", False, self._play
        yield "F6 →", False, partial(controls.step, 1)
        yield "F8 Take over", controls.live, self._take_over
        yield "F9 Loop", controls.timeline.looped is not None, controls.toggle_loop

    def _draw_track(self, controls: Controls, surface: pygame.Surface, scale: int) -> None:
        track, timeline = self._track, controls.timeline

        def x_of(position: int) -> int:
            return track.x + track.width * position // max(timeline.tape.length, 1)

        def fill(color: str, first: int, last: int) -> None:
            surface.fill(
                color, (x_of(first), track.y, max(x_of(last) - x_of(first), scale), track.h)
            )

        surface.fill(HOVER, track)
        fill(BAR, 0, timeline.position)
        if stretch := self._marking or timeline.looped:
            fill(_LOOPED, min(stretch), max(stretch))
        for keyframe in timeline.keyframes:
            surface.fill(
                DIM, (x_of(keyframe.mark.ticks), track.bottom - 2 * scale, scale, 2 * scale)
            )
        if diverged := min(timeline.tape.divergences, default=None):
            surface.fill(ALERT, (x_of(diverged), track.y, track.right - x_of(diverged), 3 * scale))
            fill(ALERT, diverged, diverged)
        for position, color in ((controls.target, DIM), (timeline.position, HEADING)):
            if position is not None:
                head = x_of(position) - scale, track.y - 2 * scale, 3 * scale, track.h + 4 * scale
                surface.fill(color, head)

    def draw_trail(self, loop: Loop, picture: pygame.Surface, view: View, scale: int) -> None:
        controls = self.controls
        if not (controls and controls.trail and self.drives(loop)):
            return
        left, top = picture.get_offset()
        before = controls.trail.before if controls.timeline.looped else []
        for path, color in ((before, TEXT), (controls.trail.path, HEADING)):
            placed = ((x - left, y - top) for x, y in (view.place(*point) for point in path))
            points = [(x, y) for x, y in placed if isfinite(x + y) and abs(x) + abs(y) < _FAR]
            if color == TEXT:
                for point in points:
                    pygame.draw.circle(picture, BACKGROUND, point, 2 * scale)
                    pygame.draw.circle(picture, color, point, scale)
            elif len(points) > 1:
                pygame.draw.lines(picture, BACKGROUND, False, points, 4 * scale)
                pygame.draw.lines(picture, color, False, points, 2 * scale)

    def draw_message(self, surface: pygame.Surface, area: pygame.Rect, scale: int) -> None:
        self._messages.draw(surface, area, scale)

    def field_rows(self, loop: Loop) -> Iterator[Row]:
        controls = self.controls
        if not (controls and (blame := controls.blame) and self.drives(loop)):
            return
        if controls.busy and not controls.playing:
            yield Row("Searching...", color=DIM)
        elif not blame.searched:
            yield Row("▶ Find its last change", color=HEADING, click=controls.search)
        elif blame.change is None:
            yield Row("Unchanged since the start", color=ACCENT)
        else:
            system, position = blame.change
            yield Row(f"Set by {system}", color=ACCENT)
            yield Row(
                f"▶ Go to tick {position}", color=HEADING, click=partial(controls.seek, position)
            )


def _state_of(controls: Controls) -> tuple[str, str]:
    timeline = controls.timeline
    if timeline.tape.divergences:
        return f"The replay diverged at tick {min(timeline.tape.divergences)}", ALERT
    if controls.busy and controls.target is not None:
        return f"Seeking tick {controls.target}...", TEXT
    if timeline.looped:
        return "Looping ticks {} to {}".format(*timeline.looped), ACCENT
    if controls.live:
        return "Live", ACCENT
    return "Recorded input", TEXT
