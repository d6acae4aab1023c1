"""A scope, a world and a loop for one test."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from contextlib import ExitStack
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self, TypeVar

from mini_ecs._errors import LifecycleError
from mini_ecs.loop import Loop, Phase, SceneStack
from mini_ecs.loop._internal import DEFAULT_PHASES, State, lifecycle, max_frame_time, with_statics
from mini_ecs.systems import Context, Scope, SystemsType, UpdateSystem, systems_for
from mini_ecs.systems._internal import tag_of
from mini_ecs.testing._script import Script, checked, hold
from mini_ecs.world import World

if TYPE_CHECKING:
    import pygame

    from mini_ecs.game import Game, Host, Session

T = TypeVar("T")

_SCREEN_SIZE = (320, 180)
_FRAME_RATE = 60  # for a loop with no fixed phase


class Harness:
    """A fresh scope with a world and an unstarted loop. Use it in a `with` block.

    Under pytest, the fixture `ecs` is one. The loop starts at the first `run` or `frame`.

    Args:
        phases: The loop's phases. Their tags may be instances, as for any `Phase`.

    Example:
        >>> from dataclasses import dataclass
        >>> from mini_ecs import Context, Fixed
        >>> from mini_ecs.testing import Harness
        >>> @dataclass
        ... class Physics(Fixed):
        ...     gravity: float
        >>> def fall(ctx: Context[Physics]) -> None:
        ...     print(ctx.static.gravity * ctx.dt)
        >>> with Harness() as ecs:
        ...     ecs.set_static(Physics(gravity=900))
        ...     ecs.run(fall)
        15.0
    """

    def __init__(self, phases: Sequence[Phase] = DEFAULT_PHASES) -> None:
        self._scope = Scope()
        self._cleanup = ExitStack()
        self._added: list[object] = []
        self._screen: pygame.Surface | None = None
        with self._scope:
            self._game: Loop | SceneStack = Loop(World(), phases)

    def __enter__(self) -> Self:
        self._cleanup.enter_context(self._scope)
        return self

    def __exit__(self, *exc: object) -> None:
        with self._cleanup:
            self._game.close()

    @property
    def world(self) -> World:
        """The world under test."""
        return self.loop.world

    @property
    def loop(self) -> Loop:
        """The loop under test."""
        return self._game.top if isinstance(self._game, SceneStack) else self._game

    @property
    def screen(self) -> pygame.Surface:
        """A surface to draw on: 320 by 180, or a loaded game's size. It needs no window."""
        if self._screen is None:
            import pygame

            self._screen = pygame.Surface(_SCREEN_SIZE)
        return self._screen

    @cached_property
    def data_folder(self) -> Path:
        """The temporary `Launch.data_folder` of every game that this harness loads."""
        from mini_ecs.game._internal import temporary_folder

        return temporary_folder()

    def set_static(self, *statics: SystemsType) -> None:
        """Give phases their static data, as `Config.loop` does. Call it before using `loop`.

        Each instance takes the place of the phase whose tag it is or derives from. The loop is
        made anew, on the same world.

        Raises:
            LifecycleError: If the loop has started or has systems.
        """
        if lifecycle(self._game) is not State.NEW or self._scope.batches():
            raise LifecycleError("Harness.set_static: the loop is in use. Call this first.")
        world, phases = self.world, with_statics(self.loop.phases, statics)
        with self._scope:
            self._game.close()
            self._game = Loop(world, phases)

    def load(
        self,
        game: Game[T],
        *,
        level: int | Path | None = None,
        seed: int = 0,
        tuning: T | None = None,
    ) -> Session:
        """Close the loop, and put a headless run of a whole game in its place."""
        host = self._host(game, seed, tuning)
        with self._scope:
            session = host.start(level)
        self._game = session.loop
        return session

    def load_menus(self, game: Game[T], *, seed: int = 0, tuning: T | None = None) -> SceneStack:
        """Like `load`, but begin at the game's first scene. `loop` is then the top scene's."""
        from mini_ecs.game._internal import first_scene

        scenes = self._game = SceneStack(first_scene(game, self._host(game, seed, tuning)))
        scenes.start()
        return scenes

    def run(
        self,
        *systems: UpdateSystem[Any] | Callable[[Context[Any]], None],
        ticks: int = 1,
        input: Script | None = None,
    ) -> None:
        """Run frames of one fixed step each.

        Args:
            systems: Added first, each to the phase whose tag its context's annotation names, or
                else to the first whose tag derives from that. One with no annotation goes to the
                first phase. Those that an earlier call added go on running.
            ticks: How many frames.
            input: For a tick of this call, counted from 0, the actions held from then on, as in
                `{0: Action.JUMP, 5: []}`. In a variable, annotate it `dict[int, list[Action]]`.
        """
        script = checked("Harness.run", input, ticks)
        for system in [system for system in systems if system not in self._added]:
            self._add(system)
        self._start()
        for tick in range(ticks):
            hold(self._game.input, script.get(tick))
            step = 1 / next((phase.hz for phase in self.loop.phases if phase.hz), _FRAME_RATE)
            frames = math.ceil(step / max_frame_time(self.loop))  # or a slow step would be cut
            for _ in range(frames):
                self._game.advance(step / frames)
            if not self._game:  # the last scene has closed
                return

    def frame(self) -> pygame.Surface:
        """Draw a frame in which no time passes, and return a copy of `screen`."""
        self._start()
        self._game.advance(0)
        return self.screen.copy()

    def _host(self, game: Game[T], seed: int, tuning: T | None) -> Host[T]:
        """Close the loop, and return a host for `game`. The imports are slow, so they are here."""
        import pygame

        from mini_ecs.data import load_config
        from mini_ecs.game import Host
        from mini_ecs.game._internal import launch_from, level_file, silence

        config = load_config(game.config_file, game.config) if game.config_file else game.config
        config = config if tuning is None else replace(config, tuning=tuning)
        self._game.close()
        self._cleanup.enter_context(silence())
        self._added = []
        self._screen = pygame.Surface(config.window.size)

        def start(level: int | Path | None) -> Session:
            return game.start(launch_from(host, level_file(game, level), seed, headless=True))

        host = Host(
            screen=self._screen,
            config=config,
            level=None,
            start=start,
            data_folder=self.data_folder,
            saves=game.saves,
        )
        return host

    def _add(self, system: Any) -> None:
        if lifecycle(self._game) is not State.NEW:
            raise LifecycleError("Harness.run: the loop has started. Give every system at once.")
        with self._scope:
            systems_for(self._phase_for(system)).add_update(system)
        self._added.append(system)

    def _phase_for(self, system: object) -> type[SystemsType]:
        tags, wanted = [phase.tag for phase in self.loop.phases], tag_of(system)
        if wanted is None or wanted in tags:
            return wanted or tags[0]
        # With no such phase, `systems_for` gives the error.
        return next((tag for tag in tags if issubclass(tag, wanted)), wanted)

    def _start(self) -> None:
        if lifecycle(self._game) is State.NEW:
            self._game.start()
