"""Building a running game again, with its open scenes, from the same code or from new code."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from types import CellType, FunctionType, MethodType
from typing import Any

from mini_ecs.data import Config
from mini_ecs.game._game import Game, Session, first_scene
from mini_ecs.game._run import Run
from mini_ecs.game._runner import GameRunner
from mini_ecs.game._scenes import OpenedScene, TrackedScenes
from mini_ecs.game.watch._named_objects import NamedObjects
from mini_ecs.game.watch._pickling import pickle_by_name
from mini_ecs.game.watch._source import Code
from mini_ecs.game.watch._unpickling import CarryError, Unpickler
from mini_ecs.loop import Loop, Scene, SceneStack
from mini_ecs.loop._internal import static_values
from mini_ecs.pygame import Menu
from mini_ecs.systems._internal import attributes, registries


def _add_runner(objects: NamedObjects, runner: GameRunner) -> None:
    given = {"screen": runner.app.screen, "bindings": runner.settings.bindings}
    given |= {"config": runner.config, "host": runner.host, "scenes": runner.loop}
    for name, value in given.items():
        if value is not None and not isinstance(value, Loop):
            objects.add(name, value)


@dataclass
class Restart:
    """What is open in a runner, and how to open it again inside `GameRunner.replacing`.

    Attributes:
        run: The run that is being played, if there is one.
        notice: What could not be opened again, for the user.
    """

    runner: GameRunner
    run: Run | None
    code: Code
    objects: NamedObjects
    notice: str = ""
    _scenes: list[OpenedScene] = field(default_factory=list)
    _above: Iterator[tuple[Scene, bool]] = field(default_factory=lambda: iter(()))

    def __post_init__(self) -> None:
        self._selected = [[m.selected for m in menus] for menus in _menus(self.runner, self.code)]
        self._new_code = self.code
        if isinstance(stack := self.runner.loop, TrackedScenes):
            self._scenes = stack.opened()
        _add_runner(self.objects, self.runner)

    def open(self, game: Game[Any], code: Code, objects: NamedObjects, config: Config[Any]) -> None:
        """Open the scenes up to the run's, or else the run alone. `config` is for the run."""
        runner, run, self._new_code = self.runner, self.run, code
        if run:
            runner.repeat(run, config)
        if not (self._scenes and game.menus):
            runner.host = None
            _add_runner(objects, runner)
            runner.open_run(run.launch.level if run else runner.options.level, None)
            return
        first = first_scene(game, runner.new_host())
        scenes = runner.loop = runner.new_scenes(None)
        _add_runner(objects, runner)
        loops = [each.loop for each in self._scenes]
        count = loops.index(run.session.loop) + 1 if run and run.session.loop in loops else 1
        self._above = self._unpickled(first, code, objects)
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

    def restore(self, put_back: Callable[[], object]) -> None:
        """Carry the state of a run that has no recorded input to fall back on."""
        try:
            put_back()
        except CarryError as error:
            self.notice = f"the run starts again, as {error}"

    def open_the_rest(self) -> str:
        """Once the run's state is back, open the scenes that covered it, and select as before.

        Returns:
            A notice if one could not be opened, or else "".
        """
        scenes, notice = self.runner.loop, ""
        try:
            for scene, overlay in self._above:
                assert isinstance(scenes, SceneStack)
                scenes.push(scene, overlay=overlay)
        except CarryError as error:
            notice = f"a scene was closed, as {error}"
        for menus, labels in zip(_menus(self.runner, self._new_code), self._selected, strict=False):
            for menu, label in zip(menus, labels, strict=False):
                with suppress(ValueError):  # The edit has taken that item away.
                    menu.selected = label
        return notice

    def _unpickled(
        self, first: Scene, code: Code, objects: NamedObjects
    ) -> Iterator[tuple[Scene, bool]]:
        pickled = pickle_by_name((each.scene for each in self._scenes), self.code, self.objects)
        unpickler = Unpickler(pickled, code, objects)
        unpickler.examples, unpickler.cells = _examples(first, code)
        for opened in self._scenes:
            scene = unpickler.unpickle()
            unpickler.require_whole()
            yield scene, opened.overlay

    def _in_place_of_scenes(self, first: Scene) -> Scene:
        host, run = self.runner.host, self.run
        if run is None or host is None:
            return first
        return partial(_play_alone, host.start, run.launch.level)


def _play_alone(start: Callable[[Path], Session], level: Path, scenes: SceneStack) -> Loop:
    return start(level).loop


def _reachable(roots: Iterable[object], code: Code) -> Iterator[object]:
    """Yield the roots, and what they hold through closures and through the game's own objects."""
    waiting, seen = list(roots), set()
    for value in waiting:  # grows as it goes
        if id(value) in seen:
            continue
        seen.add(id(value))
        yield value
        if isinstance(value, partial):
            waiting += [value.func, *value.args, *value.keywords.values()]
        elif isinstance(value, MethodType):
            waiting.append(value.__self__)
        elif isinstance(value, FunctionType):
            waiting += [c.cell_contents for c in value.__closure__ or () if c != CellType()]
        elif _is_own_object(value, code):
            waiting += attributes(value).values()


def _is_own_object(value: object, code: Code) -> bool:
    return type(value).__module__ in code.modules and not isinstance(value, type)


def _examples(scene: Scene, code: Code) -> tuple[dict[type, object], dict[str, CellType]]:
    """Return the game's objects, and the variables, that a new scene refers to."""
    examples: dict[type, object] = {}
    cells: dict[str, CellType] = {}
    for value in _reachable([scene], code):
        if isinstance(value, FunctionType):
            cells = (
                dict(zip(value.__code__.co_freevars, value.__closure__ or (), strict=True)) | cells
            )
        elif _is_own_object(value, code):
            examples.setdefault(type(value), value)
    return examples, cells


def _menus(runner: GameRunner, code: Code) -> list[list[Menu]]:
    """Return the menus that each open loop's systems and static data hold, from the bottom up."""
    top = runner.loop
    loops = [each.loop for each in top.opened()] if isinstance(top, TrackedScenes) else [top]
    menus = []
    for loop in loops:
        if isinstance(loop, Loop):
            systems = [each.system for phase in registries(loop.scope) for each in phase.members]
            held = _reachable([*systems, *static_values(loop)], code)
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
