"""The in-game inspector: its state, its keys, and where its panels go."""

import time
from collections import deque
from collections.abc import Iterable, Iterator
from functools import partial
from weakref import WeakKeyDictionary

import pygame

from mini_ecs.loop import Loop, SceneStack
from mini_ecs.loop._internal import Edit, stepper_of
from mini_ecs.pygame._camera import Camera
from mini_ecs.pygame._panel import ACCENT, BACKGROUND, TEXT, Panel, Row
from mini_ecs.pygame.inspector._rows import count_rows, frame_rows, system_rows
from mini_ecs.pygame.inspector._selection import Selection
from mini_ecs.pygame.inspector._shapes import View
from mini_ecs.pygame.inspector._tool import Tool
from mini_ecs.systems import Batch, Profiler, SystemsType
from mini_ecs.world import Subscription

_PANEL_WIDTH = 200  # in the font's pixels
_SPEEDS = (1.0, 0.5, 0.25, 0.1)
_FRAMES_PER_READING = 20  # Timings that changed every frame could not be read.
_PAGES = ("Entities", "Systems", "Counts")
_MOUSE_EVENTS = (pygame.MOUSEMOTION, pygame.MOUSEBUTTONDOWN, pygame.MOUSEBUTTONUP)


class Inspector:
    """Shows the loop that it is given. While closed, it only checks for F3.

    Alone, it is a panel over the game. With a `tool`, the game shrinks to sit beside the panel and
    above the tool's bar, and the panel shows one page at a time.

    Attributes:
        has_panels: Whether F3 has opened it.
        tool: The timeline, if there is one.
        selection: The entity and the field that are picked.
    """

    def __init__(self) -> None:
        self.has_panels = False
        self.tool: Tool | None = None
        self.selection = Selection()
        self._hitboxes = True
        self._page = _PAGES[0]
        self._panel = Panel()
        self._pointer = (-1, -1)
        self._view: View | None = None
        self._moved: tuple[pygame.Rect, pygame.Rect] | None = None  # the game's area: was, and is
        self._state: _LoopState | None = None

    @property
    def is_open(self) -> bool:
        """Whether `draw` would draw anything."""
        return self.has_panels or (self.tool is not None and self.tool.has_message)

    def follow(self, loop: Loop) -> None:
        """Keep the selection and the scroll in a loop that replaces the one on show."""
        if self._state is not None:
            self._state.timing.cancel()
            self._state = _LoopState(loop)

    def handle(
        self, game: Loop | SceneStack, events: Iterable[pygame.event.Event]
    ) -> list[pygame.event.Event]:
        """Act on a frame's events, between updates, and return those meant for the game."""
        return [self._as_if_unmoved(event) for event in events if not self._consume(game, event)]

    def draw(
        self,
        game: Loop | SceneStack,
        surface: pygame.Surface,
        area: pygame.Rect,
        zoom: float,
        camera: Camera | None = None,
    ) -> None:
        """Draw over a surface on which `area` shows the game, `zoom` times as large."""
        width, height = surface.get_size()
        scale = max(1, min(width // (3 * _PANEL_WIDTH + 100), height // 360))
        free = surface.get_rect()
        if self.has_panels and game:
            loop = _top(game)
            state = self._state_of(loop)
            state.count_frame()
            column = pygame.Rect(0, 0, min(_PANEL_WIDTH * scale, width * 2 // 3), height)
            if self.tool:
                bar = pygame.Rect(column.right, 0, width - column.w, self.tool.bar_height * scale)
                bar.bottom = height
                free = pygame.Rect(column.right, 0, bar.w, max(bar.top, 1))
                self._moved = area, _move_game(surface, area, free)
                area, zoom = self._moved[1], zoom * self._moved[1].w / area.w
                self.tool.draw_bar(loop, surface, bar, scale, self._pointer)
            self._view = View(loop, area, zoom, camera)
            self._view.outline(loop.world, surface, self.selection.entity, hitboxes=self._hitboxes)
            if self.tool:
                self.tool.draw_trail(loop, surface.subsurface(area), self._view, scale)
            self._panel.draw(surface, column, list(self._rows(loop, state)), scale, self._pointer)
        if self.tool:
            self.tool.draw_message(surface, free, scale)

    def _rows(self, loop: Loop, state: "_LoopState") -> Iterator[Row]:
        yield from frame_rows(loop, list(state.frames))
        yield from self._buttons(loop)
        pages = {
            "Entities": self.selection.rows(loop, self.tool),
            "Systems": system_rows(loop, state.means, partial(self._switch, loop)),
            "Counts": count_rows(loop.world),
        }
        if self.tool:
            yield Row()
            yield Row(
                tabs=[(name, name == self._page, partial(self._show, name)) for name in pages]
            )
        for name, rows in pages.items():
            if not self.tool or name == self._page:
                yield from rows

    def _show(self, page: str) -> None:
        self._page, self._panel.scroll = page, 0

    def _switch(self, loop: Loop, batch: Batch) -> None:
        change = Edit(batch.tag.__name__, batch.names[0], (), int(not batch.enabled))
        if not any(phase.hz and phase.tag is batch.tag for phase in loop.phases):
            change.apply(loop)
        elif self.tool:
            self.tool.edit(loop, change)
        else:
            change.make(loop)

    def _buttons(self, loop: Loop) -> Iterator[Row]:
        labels = {
            pygame.K_F4: ("F4  Hitboxes", "on" if self._hitboxes else "off"),
            pygame.K_F5: ("F5  Pause", "paused" if loop.paused else ""),
            pygame.K_F6: ("F6  Step one tick", ""),
            pygame.K_F7: ("F7  Speed", f"x {loop.time_scale:g}"),
        }
        if pilot := stepper_of(loop).pilot:  # The time is not this machine's to control.
            labels = {pygame.K_F4: labels[pygame.K_F4]}
            yield Row("Ping", f"{pilot.ping * 1000:.0f} ms")
            yield Row("Rollback depth", str(pilot.depth))
            yield Row("Input delay", str(pilot.delay))
        elif self.tool and self.tool.drives(loop):  # Its bar has these.
            del labels[pygame.K_F5], labels[pygame.K_F6]
        for key, (label, state) in labels.items():
            color = TEXT if state in ("", "off", "x 1") else ACCENT
            yield Row(label, state, color, partial(self._press, loop, key))

    def _press(self, loop: Loop, key: int) -> None:
        if key == pygame.K_F4:
            self._hitboxes = not self._hitboxes
        elif stepper_of(loop).pilot:
            return
        elif key == pygame.K_F5:
            loop.paused = not loop.paused
        elif key == pygame.K_F6 and any(phase.hz for phase in loop.phases):
            loop.paused = True
            loop.step()
        elif key == pygame.K_F7:
            loop.time_scale = next((s for s in _SPEEDS if s < loop.time_scale), _SPEEDS[0])

    def _consume(self, game: Loop | SceneStack, event: pygame.event.Event) -> bool:
        if event.type == pygame.KEYDOWN and event.key == pygame.K_F3:
            self.has_panels = not self.has_panels
            self._reset()
            return True
        if not self.has_panels or not game:
            return False
        loop = _top(game)
        self._state_of(loop)
        if event.type in _MOUSE_EVENTS:
            self._pointer = event.pos
        if self.selection.type(loop, event, self.tool):
            return True
        if self.tool and self.tool.drives(loop) and self.tool.handle(event):
            return True
        if event.type == pygame.KEYDOWN and pygame.K_F4 <= event.key <= pygame.K_F7:
            self._press(loop, event.key)
            return True
        on_panel = self._panel.area.collidepoint(self._pointer)
        if event.type == pygame.MOUSEWHEEL and on_panel:
            self._panel.scroll -= 3 * event.y
            return True
        if event.type != pygame.MOUSEBUTTONDOWN:
            return False
        if event.button == pygame.BUTTON_LEFT and on_panel:
            self._panel.click(event.pos)
        elif self._moved and not self._moved[1].collidepoint(event.pos):
            return True
        elif event.button == pygame.BUTTON_LEFT and self._view:
            self.selection.pick(self._view.pick(loop.world, event.pos))
            if self.selection.entity is not None:
                self._show(_PAGES[0])
        return on_panel

    def _as_if_unmoved(self, event: pygame.event.Event) -> pygame.event.Event:
        """Return a mouse event as it would be if the game still filled the window."""
        if self._moved is None or event.type not in _MOUSE_EVENTS:
            return event
        (was, now), (x, y) = self._moved, event.pos
        position = was.x + (x - now.x) * was.w // now.w, was.y + (y - now.y) * was.h // now.h
        return pygame.event.Event(event.type, event.dict | {"pos": position})

    def _state_of(self, loop: Loop) -> "_LoopState":
        if self._state is None or self._state.loop is not loop:
            self._reset()
            self._state = _LoopState(loop)
        return self._state

    def _reset(self) -> None:
        if self._state is not None:
            self._state.timing.cancel()
        self._state = self._view = self._moved = None
        self._panel, self.selection = Panel(), Selection()


def _move_game(surface: pygame.Surface, area: pygame.Rect, free: pygame.Rect) -> pygame.Rect:
    """Clear the surface, and put the game's picture in the middle of `free`. Return where."""
    target = (
        area.move_to(center=free.center)
        if area.w <= free.w and area.h <= free.h
        else area.fit(free)
    )
    target = pygame.Rect(target.topleft, (max(target.w, 1), max(target.h, 1))).clip(
        surface.get_rect()
    )
    scale = pygame.transform.smoothscale if surface.get_bitsize() >= 24 else pygame.transform.scale
    picture = scale(surface.subsurface(area), target.size)
    surface.fill(BACKGROUND)
    surface.fill("black", free)
    surface.blit(picture, target)
    return target


class _LoopState:
    """The timings of one loop, kept while the inspector is open on it."""

    def __init__(self, loop: Loop) -> None:
        self.loop = loop
        self.frames: deque[float] = deque(maxlen=240)
        self.means: dict[tuple[type[SystemsType], str], float] = {}
        self._profiler = Profiler(trace_limit=0)
        self.timing: Subscription = self._profiler.watch(loop.scope)
        self._count = 0
        self._last = 0.0

    def count_frame(self) -> None:
        now = time.perf_counter()
        if self._count:
            self.frames.append(now - self._last)
        if self._count % _FRAMES_PER_READING == 1:
            self.means |= {(each.tag, each.name): each.mean for each in self._profiler.timings()}
            self._profiler.reset()
        self._count, self._last = self._count + 1, now


def _top(game: Loop | SceneStack) -> Loop:
    return game.top if isinstance(game, SceneStack) else game


# By surface, so that it stays open when the game goes on to another loop.
_inspectors: WeakKeyDictionary[pygame.Surface, Inspector] = WeakKeyDictionary()


def show_inspector(
    loop: Loop | SceneStack,
    screen: pygame.Surface,
    events: Iterable[pygame.event.Event],
    *,
    camera: Camera | None = None,
) -> None:
    """Let F3 open the inspector in a loop of your own. Call it each frame, after drawing.

    `camera` places the hitboxes. By default it is the one in the loop's static data, if any.

    While it is closed, it only looks for F3. The mouse picks by box, or else by `Position`.
    """
    if screen not in _inspectors:
        _inspectors[screen] = Inspector()
    inspector = _inspectors[screen]
    inspector.handle(loop, events)
    inspector.draw(loop, screen, screen.get_rect(), 1, camera)
