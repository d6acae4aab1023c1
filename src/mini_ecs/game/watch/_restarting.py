"""Building a running game again, with its open scenes, from the same code or from new code."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any

from mini_ecs.data import Config
from mini_ecs.game._game import Game, Session, first_scene
from mini_ecs.game._run import Run
from mini_ecs.game._runner import GameRunner
from mini_ecs.game._scenes import TrackedScenes
from mini_ecs.game.watch._carrier import Carrier, fitting, variables_of
from mini_ecs.game.watch._merging import Moment, has_identity, side_by_side
from mini_ecs.game.watch._origin import globals_of
from mini_ecs.game.watch._renaming import CarryError, Renaming
from mini_ecs.game.watch._source import Code
from mini_ecs.loop import Loop, Scene, SceneStack
from mini_ecs.pygame import Menu
from mini_ecs.state import Places
from mini_ecs.systems._internal import registries, static_values


class Restart:
    """What is open in a runner, and how to open it again inside `GameRunner.replacing`.

    Args:
        runner: The runner.
        run: The run that is being played, if there is one.
        old: The code that is running.
        new: The code that is to run.

    Attributes:
        carrier: Carries the scenes, with all that they hold.
        notice: What could not be opened again, for the user.
        problem: Why the run's state could not be carried, if it could not.
    """

    def __init__(self, runner: GameRunner, run: Run | None, old: Code, new: Code) -> None:
        self.carrier = Carrier(Renaming(old, new), Moment())
        self.notice = self.problem = ""
        self._runner, self._run = runner, run
        self._given = _given(runner)
        self._selected = [[menu.selected for menu in menus] for menus in _menus(runner)]
        self._scenes = runner.loop.opened() if isinstance(runner.loop, TrackedScenes) else []
        self._above: Iterator[tuple[Scene, bool]] = iter(())

    def open(self, game: Game[Any], config: Config[Any]) -> None:
        """Open the scenes up to the run's, or else the run alone. `config` is for the run."""
        runner, run = self._runner, self._run
        if run:
            runner.repeat(run, config)
        if not (self._scenes and game.menus):
            runner.host = None
            runner.open_run(run.launch.level if run else runner.options.level, None)
            return
        first = first_scene(game, runner.new_host())
        scenes = runner.loop = runner.new_scenes(None)
        loops = [each.loop for each in self._scenes]
        count = loops.index(run.session.loop) + 1 if run and run.session.loop in loops else 1
        self._above = self._carried(first)
        try:
            wanted = [next(self._above) for _ in range(count)]
        except CarryError as error:
            self._above, wanted = iter(()), [(self._in_place_of_scenes(first), False)]
            self.notice = f"the menus start again, as {error}"
        for scene, overlay in wanted:
            scenes.push(scene, overlay=overlay)
        runner.start_loop(scenes)
        while run and len(scenes) > len(wanted):  # An opening banner has been seen already.
            scenes.pop()

    def open_the_rest(self) -> str:
        """Once the run's state is back, open the scenes that covered it, and select as before.

        Returns:
            A notice if one could not be opened, or else "".
        """
        scenes, notice = self._runner.loop, ""
        try:
            for scene, overlay in self._above:
                assert isinstance(scenes, SceneStack)
                scenes.push(scene, overlay=overlay)
        except CarryError as error:
            notice = f"a scene was closed, as {error}"
        for menus, labels in zip(_menus(self._runner), self._selected, strict=False):
            for menu, label in zip(menus, labels, strict=False):
                with suppress(ValueError):  # The edit has taken that item away.
                    menu.selected = label
        return notice

    def _carried(self, first: Scene) -> Iterator[tuple[Scene, bool]]:
        """Yield each scene for the new code. `first` has values for what the edit has added."""
        carrier, names = self.carrier, self.carrier.names
        old, new = self._given | globals_of(names.old), _given(self._runner) | globals_of(names.new)
        roots = [(value, new.get(name)) for name, value in old.items()]
        pairs = side_by_side(roots, Moment(), Moment(), names.kind)
        carrier.memo |= {id(ours): theirs for ours, theirs in pairs if has_identity(ours)}
        held = _reachable([first])[::-1]
        carrier.examples = {type(e): e for e in held if type(e).__module__ in names.new.modules}
        carrier.cells = {name: cell for each in held for name, cell in variables_of(each).items()}
        for opened in self._scenes:
            with fitting():
                scene = carrier.value(opened.scene)
                carrier.finish()
            yield scene, opened.overlay

    def _in_place_of_scenes(self, first: Scene) -> Scene:
        host, run = self._runner.host, self._run
        if run is None or host is None:
            return first
        return partial(_play_alone, host.start, run.launch.level)


def _given(runner: GameRunner) -> dict[str, object]:
    """Return what a runner gives to a game's menus."""
    return {
        "bindings": runner.settings.bindings,
        "config": runner.config,
        "host": runner.host,
        "scenes": runner.loop,
    }


def _play_alone(start: Callable[[Path], Session], level: Path, scenes: SceneStack) -> Loop:
    return start(level).loop


def _reachable(roots: Iterable[object]) -> list[object]:
    """Return the roots and all that they hold, the nearest first."""
    found = Places({str(index): each for index, each in enumerate(roots)}).by_path.values()
    return list({id(each): each for each in found}.values())


def _menus(runner: GameRunner) -> list[list[Menu]]:
    """Return the menus that each open loop's systems and static data hold, from the bottom up."""
    top = runner.loop
    loops = [each.loop for each in top.opened()] if isinstance(top, TrackedScenes) else [top]
    menus = []
    for loop in loops:
        if isinstance(loop, Loop):
            systems = [each.system for phase in registries(loop.scope) for each in phase.members]
            held = _reachable([*systems, *static_values(loop.scope)])
            menus.append([each for each in held if isinstance(each, Menu)])
    return menus


def copy_view(old: Loop, new: Loop) -> None:
    """Put the new loop's camera, speed and frame phases' time where the old one's were."""
    new.time_scale = old.time_scale
    if old.camera is not None and new.camera is not None:
        for name in ("x", "y"):
            if isinstance(value := getattr(old.camera, name, None), int | float):
                setattr(new.camera, name, value)
    fixed = {phase.tag.__name__ for phase in (*old.phases, *new.phases) if phase.hz}
    clocks = {each.tag.__name__: each.clock for each in registries(old.scope)}
    for registry in registries(new.scope):
        if (name := registry.tag.__name__) in clocks and name not in fixed:
            registry.clock.tick, registry.clock.now = clocks[name].tick, clocks[name].now
