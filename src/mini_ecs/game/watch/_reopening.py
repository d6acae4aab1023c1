"""Opening a running game's scenes again, from the same code or from new code."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any

from mini_ecs.game._director import Director
from mini_ecs.game._game import Host, first_scene
from mini_ecs.game._run import Run
from mini_ecs.game._scenes import TrackedScenes
from mini_ecs.game.watch.carrying._carrier import Carrier, fitting, variables_of
from mini_ecs.game.watch.carrying._merging import Moment, has_identity, side_by_side
from mini_ecs.game.watch.carrying._origin import globals_of
from mini_ecs.game.watch.carrying._renaming import CarryError, Renaming
from mini_ecs.loop import Loop, Scene, SceneStack
from mini_ecs.pygame import Menu
from mini_ecs.state import Places
from mini_ecs.systems._internal import registries, static_values


class Reopening:
    """Has a new director open what an old one has open.

    Attributes:
        carrier: Carries the scenes, with all that they hold.
    """

    def __init__(self, old: Director, new: Director, names: Renaming) -> None:
        self.carrier = Carrier(names, Moment())
        self._old, self._new = old, new
        self._selected = [[menu.selected for menu in menus] for menus in _menus(old)]
        self._scenes = old.loop.opened() if isinstance(old.loop, TrackedScenes) else []
        self._above: Iterator[tuple[Scene, bool]] = iter(())

    def open(self, run: Run | None) -> str:
        """Open the scenes up to that of the old `run`, or else the run alone.

        Returns:
            A notice if the menus start again, or else "".
        """
        director, notice = self._new, ""
        if not (self._scenes and director.game.menus):
            director.start_run(run.launch.level if run else director.options.level)
            return notice
        first, scenes = first_scene(director.game, director.host), TrackedScenes(None)
        loops = [each.loop for each in self._scenes]
        count = loops.index(run.session.loop) + 1 if run and run.session.loop in loops else 1
        self._above = self._carried(first, scenes)
        try:
            wanted = [next(self._above) for _ in range(count)]
        except CarryError as error:
            scene = partial(_play_alone, director.host, run.launch.level) if run else first
            wanted, notice = [(scene, False)], f"the menus start again, as {error}"
        for scene, overlay in wanted:
            scenes.push(scene, overlay=overlay)
        director.start_loop(scenes)
        while run and len(scenes) > len(wanted):  # An opening banner has been seen already.
            scenes.pop()
        return notice

    def open_the_rest(self) -> str:
        """Once the run's state is back, open the scenes that covered it, and select as before.

        Returns:
            A notice if one could not be opened, or else "".
        """
        scenes, notice = self._new.loop, ""
        try:
            for scene, overlay in self._above:
                assert isinstance(scenes, SceneStack)
                scenes.push(scene, overlay=overlay)
        except CarryError as error:
            notice = f"a scene was closed, as {error}"
        for menus, labels in zip(_menus(self._new), self._selected, strict=False):
            for menu, label in zip(menus, labels, strict=False):
                with suppress(ValueError):  # The edit has taken that item away.
                    menu.selected = label
        return notice

    def _carried(self, first: Scene, scenes: SceneStack) -> Iterator[tuple[Scene, bool]]:
        """Yield each scene for the new code. `first` has values for what the edit has added."""
        carrier, names = self.carrier, self.carrier.names
        old = _given(self._old, self._old.loop) | globals_of(names.old)
        new = _given(self._new, scenes) | globals_of(names.new)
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


def _given(director: Director, scenes: object) -> dict[str, object]:
    """Return what a game's menus are given, and what the host's methods are bound to."""
    host = director.host
    given = {"host": host, "bindings": host.bindings, "config": host.config}
    return given | {"scenes": scenes, "director": director}


def _play_alone(host: Host[Any], level: Path, scenes: SceneStack) -> Loop:
    return host.start(level).loop


def _reachable(roots: Iterable[object]) -> list[object]:
    """Return the roots and all that they hold, the nearest first."""
    found = Places({str(index): each for index, each in enumerate(roots)}).by_path.values()
    return list({id(each): each for each in found}.values())


def _menus(director: Director) -> list[list[Menu]]:
    """Return the menus that each open loop's systems and static data hold, from the bottom up."""
    top = director.loop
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
