"""The library's systems that a loop runs by itself, unless the game adds or calls them."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial, wraps
from typing import Any, TypeAlias, TypeVar, cast
from weakref import WeakSet

from mini_ecs.loop._flow import Flow
from mini_ecs.loop._phase import Phase
from mini_ecs.state import Handle
from mini_ecs.systems import Base, Context, Fixed, Scope
from mini_ecs.systems._internal import Registry, registries
from mini_ecs.world import World
from mini_ecs.world._internal import attached

F = TypeVar("F", bound=Callable[[Any], None])
Named: TypeAlias = tuple[str, Callable[[Any], None]]


@dataclass(eq=False)
class _System(Handle):
    name: str
    run: Callable[[Any], None]
    public: Callable[[Any], None]
    is_needed: Callable[[Context[Any]], object]
    view: bool
    repeatable: bool


# Those of the packages that have been imported, without which a game has nothing for them to do.
_SYSTEMS: list[_System] = []
# The open loops, since a package may be imported while one runs.
_LOOPS: WeakSet["AutomaticSystems"] = WeakSet()


def automatic(
    is_needed: Callable[[Context[Any]], object], *, view: bool = False, repeatable: bool = False
) -> Callable[[F], F]:
    """Have every loop run a system at the end of a phase.

    Args:
        is_needed: Says, at little cost, whether the system has anything to do.
        view: Whether it changes only the view, and so runs once a frame.
        repeatable: Whether it only looks, so a second run does no harm. These run last.
    """

    def register(run: F) -> F:
        @wraps(run)
        def public(source: Context[Any] | World) -> None:
            world = source if isinstance(source, World) else source.world
            is_done = [each.hand_over(system) for each in attached(world, _open_loops)]
            if system.repeatable or not any(is_done):
                system.run(source)

        system = _System(run.__name__, run, public, is_needed, view, repeatable)
        _SYSTEMS.append(system)
        _SYSTEMS.sort(key=lambda each: (each.repeatable, each.name))  # whatever the imports' order
        for each in list(_LOOPS):
            each.plan()
        return cast(F, public)

    return register


def _open_loops(_: World) -> list["AutomaticSystems"]:
    return []


class AutomaticSystems:
    """One loop's automatic systems. `running` has the registry of each of its phases."""

    def __init__(self, phases: Sequence[Phase], running: Sequence[Registry], flow: Flow) -> None:
        self._running = running
        self._flow = flow
        self._open = attached(running[0].ctx.world, _open_loops)
        self._added: set[int] = set()
        self._called: set[str] = set()  # of the view; for the others, this is state
        self._is_guest = False
        fixed = [index for index, phase in enumerate(phases) if phase.hz]
        frames = [index for index, phase in enumerate(phases) if not phase.hz]
        self._fixed = [running[index] for index in fixed]
        rules = max(fixed, key=lambda i: (*_fitness_for_rules(phases[i]), i), default=None)
        view = max(frames, key=lambda i: issubclass(phases[i].tag, Base), default=rules)
        assert view is not None  # A loop has a phase.
        self._homes = {False: view if rules is None else rules, True: view}  # by `_System.view`

    def start(self, scope: Scope) -> None:
        """See what the game has added, which can no longer change."""
        world = self._running[0].ctx.world
        on_world = (each for each in registries(scope) if each.ctx.world is world)
        self._added = {id(member.system) for each in on_world for member in each.members}
        # A menu over another loop's world must not move that world on.
        self._is_guest = bool(self._open) and not any(each.batches for each in self._fixed)
        self._open.append(self)
        self.plan()
        _LOOPS.add(self)

    def plan(self) -> None:
        """Give each phase its systems. One that has none pays nothing."""
        for index, registry in enumerate(self._running):
            systems = [each for each in _SYSTEMS if self._homes[each.view] == index]
            systems = [each for each in systems if id(each.public) not in self._added]
            registry.automatic = partial(self._due, systems, registry.ctx) if systems else None

    def close(self) -> None:
        """Leave the world."""
        if self in self._open:
            self._open.remove(self)
            _LOOPS.remove(self)

    def hand_over(self, system: _System) -> bool:
        """Leave a system to the game, if that is calling it. Return whether it has just run."""
        caller = next((i for i, each in enumerate(self._running) if each.updating), None)
        if caller is None or not self._is_ours(system):
            return False
        if system.view:
            self._called.add(system.name)
        else:
            called = tuple(sorted({*self._flow.state.called, system.name}))
            self._flow.state = replace(self._flow.state, called=called)
        home = self._homes[system.view]
        return home < caller and self._running[home].clock.tick > 0

    def _is_ours(self, system: _System) -> bool:
        if id(system.public) in self._added:
            return False
        if system.view:
            return system.name not in self._called
        return not self._is_guest and system.name not in self._flow.state.called

    def _due(self, systems: Sequence[_System], ctx: Context[Any]) -> Iterator[Named]:
        for system in systems:
            if system.is_needed(ctx) and self._is_ours(system):
                yield system.name, system.run


def _fitness_for_rules(phase: Phase) -> tuple[float, ...]:
    """A phase that can be stopped is more likely the game than the menu over it."""
    return issubclass(phase.tag, Fixed), phase.hz or 0, phase.run_if is not None
