"""A world's scripts. Each is an entity, so it is owned, disabled, rewound and saved as any is."""

import inspect
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from functools import partial
from types import CodeType
from typing import Any, Final

from mini_ecs._annotations import parameter_hint, return_hint
from mini_ecs._errors import InvalidSystemError, LifecycleError
from mini_ecs.state import Template, constants, layout
from mini_ecs.systems._callables import name_of
from mini_ecs.systems.scripts._run import Run
from mini_ecs.systems.scripts._script import MisfitError, Record
from mini_ecs.systems.scripts._shortening import is_due, shortened
from mini_ecs.world import Entity, Subscription, World
from mini_ecs.world._internal import components_of, editor_of, on_despawn, tap_events

# A sum of steps can be a rounding error short of the time that it stands for.
_TOLERANCE: Final = 1e-9


@dataclass(slots=True)
class Playing:
    """The component of a script's entity.

    Attributes:
        record: What the script has been told.
        phase: The name of the tag whose registry plays it.
        left: The seconds until it goes on, or None while it waits for an event.
        heard: Those events that have come since it last ran.
    """

    record: Record
    phase: str
    left: float | None = 0.0
    heard: tuple[object, ...] = ()


def _is_unique(kind: Any) -> bool:
    """Whether an instance equals nothing but itself, so that a copy would not do."""
    return kind.__eq__ is object.__eq__


class Copying:
    """Copies what passes into and out of one module's scripts. Its constants stay themselves."""

    def __init__(self, module: str) -> None:
        self._module = module
        self._constants: dict[int, object] | None = None

    def __call__(self, value: Any) -> Any:
        if layout(type(value)).is_leaf:
            return value
        if self._constants is None:
            found = constants([self._module]).by_path.values()
            self._constants = {id(each): each for each in found if _is_unique(type(each))}
        return Template("script", [value], shared=self._constants).copies()[0]


class ScriptStage:
    """The coroutines of one world's scripts. They are a cache: the components are the state.

    Attributes:
        playing: A live view of the components.
        contexts: The context of each registry, by the name of its tag.
        functions: Every script function that has run, by its code.
    """

    def __init__(self, world: World) -> None:
        self.playing = components_of(world, Playing)
        self.contexts: dict[str, Any] = {}
        self.functions: dict[CodeType, object] = {}
        self._world = world
        self._editor = editor_of(world)
        self._runs: dict[Entity, tuple[Run, Subscription, Playing]] = {}
        self._listening: dict[Entity, tuple[type, ...]] = {}
        self._copying: dict[str, Copying] = {}
        self._running: Entity | None = None
        self._editor.after_restore.append(self._catch_up)
        self._editor.after_clone.append(self._adopt)

    def play(
        self,
        phase: str,
        function: Any,
        arguments: tuple[object, ...],
        owner: Entity | None,
    ) -> Entity:
        """Spawn a script's entity."""
        name = name_of(function)
        if inspect.iscoroutine(function):
            function.close()  # or Python warns that it was never awaited
        if self._editor.subscriptions.actor == "view":
            raise LifecycleError(
                f"ctx.play: {phase} is a frame phase, and a script such as {name} is state. Play "
                "it from a fixed phase, or run a task with ctx.start."
            )
        if not (inspect.isfunction(function) and inspect.iscoroutinefunction(function)):
            raise InvalidSystemError(
                f"ctx.play: {name} is not an `async def` function. Pass one without calling it, "
                "and then its arguments: ctx.play(shop, 10). A method could reach its object."
            )
        for value in arguments:
            if layout(type(value)).role == "handle" and type(value).__module__[:9] == "mini_ecs.":
                raise TypeError(
                    f"ctx.play: {name} is given a {type(value).__name__}, which no file can hold. "
                    "A script reaches the game through `await s.do(...)`."
                )
        try:
            inspect.signature(function).bind(None, *arguments)
        except TypeError as error:
            raise TypeError(f"ctx.play: {name} cannot take these arguments: {error}.") from None
        record = Record(function, self._copy(function)(arguments))
        return self._world.spawn(Playing(record, phase), owner=owner)

    def update(self, ctx: Any) -> None:
        """Run each of a registry's scripts that is due to its next wait."""
        phase, dt, disabled = ctx._phase, ctx.dt, self._editor.disabled
        if self._editor.subscriptions.actor == "view" or self.contexts.get(phase) is not ctx:
            return
        for entity, playing in self._world.query(Entity, Playing):
            if playing.phase != phase:
                if playing.phase in self.contexts:
                    continue
                playing.phase = phase  # Its own has been renamed since it was saved.
            if (left := playing.left) is not None and not (disabled and self._is_held(entity)):
                playing.left = left = left - dt
                if left <= _TOLERANCE:
                    self._resume(entity, playing, ctx)

    def _is_held(self, entity: Entity) -> bool:
        return entity in self._runs and self._runs[entity][0].wait.held_by in self._editor.disabled

    def _resume(self, entity: Entity, playing: Playing, ctx: Any) -> None:
        run, self._running = self._run_of(entity, playing), entity
        heard, playing.heard = playing.heard, ()
        self._listening.pop(entity, None)
        goes_on = False
        try:
            is_waiting = run.resume(ctx, heard[0] if heard else None)
            for event in heard[1:]:  # One that counts kills must not miss two in a step.
                is_on = is_waiting and self._world.is_enabled(entity)
                if is_on and isinstance(event, run.wait.events):
                    is_waiting = run.resume(ctx, event)
            goes_on = is_waiting
        except BaseException as error:
            error.add_note(f"in the script {playing.record.name}, at tick {ctx.tick}")
            raise
        finally:
            self._running = None
            if not goes_on:
                self._drop(entity)
                self._world.despawn(entity)
        if goes_on and self.playing.get(entity) is not playing:  # It has ended itself.
            self._ended(entity, playing)
        elif goes_on:
            if is_due(len(playing.record.awaits), len(run.record.awaits), entity):
                run.forget(shortened(run.record, self._copy(run.record.function)))
            playing.record, playing.left = run.record, run.wait.seconds
            self._listen(entity, playing, run)

    # ---- keeping the coroutines in step with the components

    def _run_of(self, entity: Entity, playing: Playing) -> Run:
        """Return a script's coroutine, having rebuilt it if its record is another."""
        run, _, holder = self._runs.get(entity) or (None, None, None)
        if run is not None and run.record is playing.record and holder is playing:
            return run
        self._drop(entity)
        self.functions[playing.record.function.__code__] = playing.record.function
        copy = self._copy(playing.record.function)
        try:
            run = Run(playing.record, copy)
        except MisfitError as error:
            raise LifecycleError(
                f"The script {playing.record.name} cannot be rebuilt: {error}. It must read the "
                "game only through its arguments and `await s.do(...)`, not a global variable."
            ) from None
        ending = partial(self._ended, entity, playing)
        self._runs[entity] = run, on_despawn(self._world, entity, ending), playing
        return run

    def _catch_up(self) -> None:
        """After a restore, rebuild the scripts that have moved."""
        for entity in self._runs.keys() - self.playing.keys():
            self._drop(entity)
        for entity, playing in self.playing.items():
            self._listen(entity, playing, self._run_of(entity, playing))

    def _adopt(self, clones: Iterable[Entity], renumbered: Callable[..., object]) -> None:
        """Have each script that was cloned go on, with the copies of the entities that it knew."""
        for entity in filter(self.playing.__contains__, clones):
            playing = self.playing[entity]
            record, hints = playing.record, hints_of(playing.record)
            arguments, answers = self._copy(record.function)((record.arguments, record.answers))
            playing.record = replace(
                record,
                arguments=tuple(map(renumbered, arguments, hints[0])),
                answers=tuple(map(renumbered, answers, hints[1])),
            )
            self._listen(entity, playing, self._run_of(entity, playing))

    def _ended(self, entity: Entity, playing: Playing) -> None:
        if entity != self._running and entity in self._runs:  # or else it runs on to its next wait
            run = self._runs[entity][0]
            self._drop(entity)
            if playing.phase in self.contexts:
                run.cancel(self.contexts[playing.phase])

    def _drop(self, entity: Entity) -> None:
        self._listening.pop(entity, None)
        if entity in self._runs:
            self._runs.pop(entity)[1].cancel()

    def _copy(self, function: Callable[..., object]) -> Copying:
        if function.__module__ not in self._copying:
            self._copying[function.__module__] = Copying(function.__module__)
        return self._copying[function.__module__]

    # ---- events

    def _listen(self, entity: Entity, playing: Playing, run: Run) -> None:
        if playing.left is None or playing.heard:
            self._listening[entity] = run.wait.events
            tap_events(self._world, self._hear, run.wait.events)
        elif self._listening:
            self._listening.pop(entity, None)

    def _hear(self, event: object) -> None:
        wanted = {kinds for kinds in set(self._listening.values()) if isinstance(event, kinds)}
        for entity in (
            [e for e, kinds in self._listening.items() if kinds in wanted] if wanted else ()
        ):
            playing = self.playing.get(entity)
            if playing is not None and self._world.is_enabled(entity):
                playing.left = 0.0
                playing.heard += (self._copy(playing.record.function)(event),)


def misfit(record: Record) -> str | None:
    """Say why a record cannot be of its script as that is now, if it cannot."""
    try:
        inspect.signature(record.function).bind(None, *record.arguments)
        if len(record.answers) != max(len(record.awaits) - 1, 0):
            return "its awaits and their answers are not as many"
        Run(record, Copying(record.function.__module__))
    except (MisfitError, TypeError) as error:
        return str(error)
    return None


def hints_of(record: Record) -> tuple[list[object], list[object]]:
    """Return the annotation of each argument and of each answer, or None where there is none."""
    function = record.function
    _, *parameters = inspect.signature(function).parameters.values()
    hints = [parameter_hint(function, each) for each in parameters]
    run = Run(record, Copying(function.__module__))
    answers = [each and return_hint(each) for each in run.actions[: len(record.answers)]]
    return (hints + hints[-1:] * len(record.arguments))[: len(record.arguments)], answers
