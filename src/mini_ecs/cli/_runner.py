"""Plays a game, in a window or headless."""

import json
from contextlib import ExitStack
from dataclasses import dataclass, replace
from enum import Enum
from pathlib import Path

import pygame

from mini_ecs.cli._display import has_display, no_devices
from mini_ecs.cli._game import Game, Launch, Session
from mini_ecs.cli._messages import CommandError, say
from mini_ecs.cli._referee import Referee
from mini_ecs.data import FileError
from mini_ecs.pygame import App, Bindings
from mini_ecs.systems import Scope

# A headless run that nothing is playing might never end, so it gets this many simulated seconds.
_IDLE_SECONDS = 60
# A demo in a window stays up this long after it ends, so that the ending can be seen.
_LINGER_SECONDS = 2


@dataclass(frozen=True, slots=True, kw_only=True)
class Request:
    """The flags of `mini-ecs play`, checked."""

    level: Path | None
    demo: bool
    headless: bool
    frames: int | None
    fps: float
    screenshot: Path | None


def play(game: Game[Enum], request: Request) -> None:
    """Play to the end, and print the result unless a person decided when to stop."""
    no_display = not request.headless and not has_display()
    if no_display:
        request = replace(request, headless=True, demo=game.demo is not None)
    if request.level is None and game.levels and (request.demo or request.headless):
        request = replace(request, level=game.levels[0])
    try:
        with ExitStack() as stack:
            if request.headless:
                stack.enter_context(no_devices())
            stack.callback(pygame.quit)
            scale = 1 if request.headless else None
            app = stack.enter_context(App(game.title, game.size, scale=scale, fps=request.fps))
            stack.enter_context(Scope())
            session = game.start(
                Launch(
                    screen=app.screen,
                    level=request.level,
                    demo=request.demo,
                    headless=request.headless,
                )
            )
            script = game.demo(request.level) if request.demo and game.demo else None
            referee = Referee(session, script)
            stack.enter_context(session.loop)
            if no_display:  # Said only now, so that a broken level gets its one line and no more.
                say(f"no display found, so running {'the demo ' if request.demo else ''}headless")
            if request.headless:
                _simulate(app, session, referee, request)
            else:
                _show(app, session, referee, request, Bindings(game.controls))
            if request.headless or request.demo or request.frames:
                print(json.dumps(referee.report()))
            if request.screenshot:
                _save(app.screen, request.screenshot)
    except FileError as error:
        raise CommandError(str(error)) from error


def _simulate(app: App, session: Session, referee: Referee, request: Request) -> None:
    frames = idle_frames = 0
    while app.running and session.loop and not referee.over and frames != request.frames:
        if request.frames is None and idle_frames >= _IDLE_SECONDS * request.fps:
            say(f"stopped after {_IDLE_SECONDS} s with no input; use --demo or --frames")
            return
        ticks = referee.ticks
        session.loop.advance(1 / request.fps)
        app.events()  # The game may have posted QUIT.
        frames += 1
        idle_frames = 0 if request.demo and referee.ticks > ticks else idle_frames + 1


def _show(
    app: App, session: Session, referee: Referee, request: Request, bindings: Bindings
) -> None:
    frames = 0
    lingered = 0.0
    while app.running and session.loop and frames != request.frames and lingered < _LINGER_SECONDS:
        seconds = app.clock.tick()
        events = app.events()
        if not request.demo:
            bindings.feed(events, session.loop.input)
        elif referee.over:
            lingered += seconds
        session.loop.advance(seconds)
        app.present()
        frames += 1


def _save(screen: pygame.Surface, path: Path) -> None:
    try:
        with path.open("wb") as file:
            pygame.image.save(screen, file, "png")
    except (OSError, pygame.error) as error:
        reason = getattr(error, "strerror", error)
        raise FileError(path, "", f"cannot save the screenshot: {reason}") from error
