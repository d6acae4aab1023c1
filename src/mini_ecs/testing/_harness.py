"""A scope, a world and a loop for one test."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self, TypeVar

from mini_ecs._errors import LifecycleError
from mini_ecs.loop import Loop, Phase
from mini_ecs.loop._loop import State
from mini_ecs.loop._phase import DEFAULT_PHASES
from mini_ecs.systems import Context, Scope, UpdateSystem, systems_for
from mini_ecs.systems._admission import tag_of
from mini_ecs.testing._script import Script, checked, hold
from mini_ecs.world import World

if TYPE_CHECKING:
    import pygame

    from mini_ecs.cli import Game, Session

T = TypeVar("T")

_SCREEN_SIZE = (320, 180)
_FRAME_RATE = 60  # for a loop with no fixed phase


class Harness:
    """A fresh scope with a world and an unstarted loop. Use it in a `with` block.

    Under pytest, the fixture `ecs` is one. The loop starts at the first `run` or `frame`.
    """

    def __init__(self, phases: Sequence[Phase] = DEFAULT_PHASES) -> None:
        self._scope = Scope()
        self._added: list[object] = []
        self._screen: pygame.Surface | None = None
        with self._scope:
            self._loop = Loop(World(), phases)

    def __enter__(self) -> Self:
        self._scope.__enter__()
        return self

    def __exit__(self, *exc: object) -> None:
        try:
            self._loop.close()
        finally:
            self._scope.__exit__()

    @property
    def world(self) -> World:
        """The world under test."""
        return self._loop.world

    @property
    def loop(self) -> Loop:
        """The loop under test."""
        return self._loop

    @property
    def screen(self) -> pygame.Surface:
        """A surface to draw on: 320 by 180, or a loaded game's size. It needs no window."""
        if self._screen is None:
            import pygame

            self._screen = pygame.Surface(_SCREEN_SIZE)
        return self._screen

    def load(
        self, game: Game[T], *, level: Path | None = None, seed: int = 0, tuning: T | None = None
    ) -> Session:
        """Close the loop, and put a headless run of a whole game in its place."""
        import pygame

        from mini_ecs.cli import Launch

        config = game.config if tuning is None else replace(game.config, tuning=tuning)
        level = level or next(iter(game.levels), None)
        self._loop.close()
        self._added = []
        self._screen = screen = pygame.Surface(config.window.size)
        with self._scope:
            launch = Launch(screen=screen, config=config, level=level, seed=seed, headless=True)
            session = game.start(launch)
        self._loop = session.loop
        return session

    def run(
        self,
        *systems: UpdateSystem[Any] | Callable[[Context[Any]], None],
        ticks: int = 1,
        input: Script | None = None,
    ) -> None:
        """Run frames of one fixed step each.

        Args:
            systems: Added first, each to the phase that its context's annotation names, or else
                to the first phase. Those that an earlier call added go on running.
            ticks: How many frames.
            input: For a tick of this call, counted from 0, the actions held from then on, as in
                `{0: Action.JUMP, 5: []}`.
        """
        script = checked("Harness.run", input, ticks)
        for system in systems:
            if system not in self._added:
                self._add(system)
        self._start()
        rate = next((phase.hz for phase in self._loop.phases if phase.hz), _FRAME_RATE)
        for tick in range(ticks):
            hold(self._loop.input, script.get(tick))
            self._loop.advance(1 / rate)

    def frame(self) -> pygame.Surface:
        """Draw a frame in which no time passes, and return a copy of `screen`."""
        self._start()
        self._loop.advance(0)
        return self.screen.copy()

    def _add(self, system: Any) -> None:
        if self._loop._state is not State.NEW:
            raise LifecycleError("Harness.run: the loop has started. Give every system at once.")
        with self._scope:
            systems_for(tag_of(system) or self._loop.phases[0].tag).add_update(system)
        self._added.append(system)

    def _start(self) -> None:
        if self._loop._state is State.NEW:
            self._loop.start()
